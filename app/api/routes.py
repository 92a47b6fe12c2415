"""The routes. They check no token themselves: mount them only behind the guard."""

from importlib.metadata import version as installed
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, File, Query, UploadFile
from fastapi.security import HTTPBearer
from starlette.responses import Response, StreamingResponse

from ...audit.auditing import FORMATS
from ...core.errors import UsageError
from ...core.records import Answer, Document, FileReport, Progress
from ...index.store import Report
from ...ingest.limits import FILE_BYTES
from ..library import Library
from ..replies import Found, SavedAnswer, found, saved
from . import bodies, refusals
from .lanes import Lane
from .streaming import EVENTS, streamed

JSON_BYTES = 5_000_000
UPLOAD_BYTES = FILE_BYTES + 1_000_000
WAITING = 32

_WAITING_UPLOADS = 7
_Number = Annotated[int | None, Query(ge=1, le=2**31)]


def build_api(library: Library, *, is_sample: bool = False) -> FastAPI:
    api = FastAPI(
        title="Quoth",
        summary="Answers questions from your own documents, and proves each sentence.",
        version=installed("quoth"),
        # FastAPI's documentation pages load their scripts from a CDN, and its telemetry would record questions.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        dependencies=[Depends(HTTPBearer(auto_error=False, description="The token in the link that was printed."))],
        responses=refusals.DESCRIBED,
        exception_handlers=refusals.HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=JSON_BYTES,
        redirect_slashes=False,
    )
    # A model in this process takes one job at a time, while a server batches them.
    questions = Lane("questions", 8 if library.settings.server else 2, WAITING)
    records = Lane("records", 2, WAITING)
    api.include_router(_documents(library, records, is_sample))
    api.include_router(_questions(library, questions))
    api.include_router(_audit(library, records))
    return api


def _documents(library: Library, records: Lane, is_sample: bool) -> APIRouter:
    router, uploads = APIRouter(), Lane("uploads", 1, _WAITING_UPLOADS)

    @router.post("/ingest", max_body_size=UPLOAD_BYTES)
    async def ingest(form: Annotated[bodies.Files, File()]) -> list[FileReport]:
        """Add uploaded files. A name that was uploaded before gets a new version, and a bad file fails alone."""
        if is_sample:
            raise UsageError("Your own files never go into the sample's library. Serve another library.")
        return await uploads.start(lambda: library.upload(map(_named, form.files), password=form.password))

    @router.get("/documents")
    async def documents() -> list[Document]:
        """The documents, with whatever could not be read."""
        return await records.start(library.documents)

    @router.get("/show")
    async def show(document: bodies.Name, version: _Number = None) -> bodies.Shown:
        """A document's text: its current version, or the one that a citation names."""
        shown = await records.start(lambda: library.show(document, version))
        return bodies.Shown.model_validate(vars(shown) | {"pages": [page._asdict() for page in shown.pages]})

    return router


def _questions(library: Library, lane: Lane) -> APIRouter:
    router = APIRouter()

    def answered(body: bodies.Ask, progress: Report = _unheard) -> Answer:
        return library.ask(body.question, body.mode, within=body.within, follows=body.follows, progress=progress)

    @router.post("/search")
    async def search(body: bodies.Search) -> Found:
        """The passages that bear most on a question."""
        return await lane.start(lambda: found(library, body.question, body.k, body.within))

    @router.post("/ask")
    async def ask(body: bodies.Ask) -> SavedAnswer:
        """A checked answer, or "I do not know". Read its `status`. It is saved in the library."""
        return saved(await lane.start(lambda: answered(body)))

    @router.post("/ask/stream", response_class=StreamingResponse, responses=_giving(EVENTS))
    async def ask_stream(body: bodies.Ask) -> StreamingResponse:
        """Server-sent events of JSON: `progress`, each checked `claim`, and last the `answer` or an `error`."""
        return await streamed(lane, lambda progress: answered(body, progress))

    @router.post("/check")
    async def check(body: bodies.Draft) -> SavedAnswer:
        """Cite-check a draft against the documents. The claims come worst first."""
        return saved(await lane.start(lambda: library.check(body.text, within=body.within)))

    @router.post("/check/file", max_body_size=UPLOAD_BYTES)
    async def check_file(form: Annotated[bodies.DraftFile, File()]) -> SavedAnswer:
        """Cite-check an uploaded draft, in any format that can be ingested."""
        return saved(
            await lane.start(lambda: library.check_file(*_named(form.file), within=form.within, password=form.password))
        )

    @router.post("/check/pairs")
    async def check_pairs(body: bodies.Pairs) -> list[bodies.Judged]:
        """Judge each claim against the evidence that comes with it. Nothing is saved."""
        claims = await lane.start(lambda: library.check_pairs((pair.claim, pair.evidence) for pair in body.pairs))
        return [
            bodies.Judged.model_validate(vars(claim) | {"id": number if pair.id is None else pair.id})
            for number, (pair, claim) in enumerate(zip(body.pairs, claims, strict=True), 1)
        ]

    return router


def _audit(library: Library, lane: Lane) -> APIRouter:
    router = APIRouter()

    @router.get("/answers")
    async def answers(last: Annotated[int, Query(ge=1, le=10_000)]) -> list[SavedAnswer]:
        """The last few saved answers and draft reports, oldest first."""
        return list(map(saved, await lane.start(lambda: library.answers(last=last))))

    @router.get("/answers/{answer_id}")
    async def answer(answer_id: str) -> SavedAnswer:
        """One saved answer, with its citations as they were."""
        return saved((await lane.start(lambda: library.answers(answer_id)))[0])

    @router.post("/export", response_class=Response, responses=_giving(*(kind.mime for kind in FORMATS.values())))
    async def export(body: bodies.Export) -> Response:
        """Saved answers as a file. HTML and PDF hold each cited page whole, and a bundle each cited document."""
        content = await lane.start(lambda: library.audit.export(body.format, *body.ids or (), password=body.password))
        kind = FORMATS[body.format]
        headers = {"Content-Disposition": f'attachment; filename="quoth{kind.suffix}"'}
        return Response(content, headers=headers, media_type=kind.mime)

    return router


def _named(file: UploadFile) -> tuple[str, bytes]:
    if not file.filename:
        raise UsageError("An uploaded file needs a name, whose suffix tells its type.")
    return file.filename, file.file.read()


def _giving(*types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {name: {} for name in types}}}


def _unheard(_: Progress) -> None:
    pass

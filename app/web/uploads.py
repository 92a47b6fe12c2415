"""Adding documents from the page: the drop zone, and the route that it sends to.

Streamlit's own box sends files one by one, and drops them all if the user turns to another page meanwhile.
"""

import json
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...core.errors import QuothError
from ...ingest import limits
from .elements import Element, el
from .workspace import Desk, Workspace

MOST_FILES = 10_000
# An upload is held in memory until it has been read. A folder is not.
MOST_BYTES = 2_000_000_000

_FORMATS = "PDF, Word, PowerPoint, Excel, CSV, HTML, EPUB, email, Markdown, text and scans"
_TOO_MUCH = f"One upload holds up to {MOST_FILES:,} files and {MOST_BYTES / 1e9:g} GB. For more, use “Add a folder”."


def drop_zone(desk: Desk) -> Element:
    terms = {"library": str(desk.library.folder), "files": MOST_FILES, "bytes": MOST_BYTES, "refusal": _TOO_MUCH}
    hint = "Password, if a PDF is locked"
    return el(
        ".drop",
        el(
            "label",
            el("input", type="file", multiple=True),
            el("b", "Drop files here, or choose them"),
            el("span.quiet", f"{_FORMATS}, up to {limits.FILE_BYTES / 1e6:.0f} MB each."),
            el("span.quiet", "A file with the name of an earlier upload becomes its new version."),
        ),
        el("input", type="password", placeholder=hint, aria_label=hint, autocomplete="off"),
        data_upload=json.dumps(terms),
        data_key=desk.library.folder,
    )


def route(workspace: Workspace) -> Route:
    async def upload(request: Request) -> Response:
        length = request.headers.get("content-length", "")
        if not length.isdigit() or int(length) > MOST_BYTES * 1.01:  # With the form's own bytes.
            return PlainTextResponse(_TOO_MUCH, 413)
        # A form mangles quotes in a file's name, so each name comes as a field.
        async with request.form(max_files=MOST_FILES, max_fields=MOST_FILES + 2) as form:
            names = [str(name) for name in form.getlist("name")]
            contents = [await file.read() for file in form.getlist("file") if isinstance(file, UploadFile)]
            library, password = Path(str(form.get("library"))), str(form.get("password") or "")
        if not names or len(names) != len(contents):
            return PlainTextResponse("Give a name with each file.", 400)
        try:
            desk = await run_in_threadpool(workspace.listed_desk, library)
            desk.upload(list(zip(names, contents, strict=True)), password or None)
        except QuothError as error:
            return PlainTextResponse(str(error), 400)
        return Response(status_code=202)

    return Route("/upload", upload, methods=["POST"])

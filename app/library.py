"""Library: the one public object. The command line, the page and the servers are thin layers over it."""

from __future__ import annotations  # So that inspect.signature works, though some types are never imported.

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from ..audit.answers import Answers
from ..core.errors import NotFoundError, ReadError, UsageError
from ..core.records import Answer, Claim, Document, DocumentText, FileReport, Mode, Passage
from ..core.settings import load_settings
from ..grounding.checker.records import Pair, Source
from ..grounding.followups import standalone
from ..grounding.recording import tidy_question
from ..index.embedder import Embedder
from ..index.reranker import Reranker
from ..index.search import Search
from ..index.store import Report, Store
from ..ingest import folders
from ..ingest.cluster import Cluster
from ..ingest.sync import Sync, cut_again, read_one
from ..ingest.workers import Workers

if TYPE_CHECKING:
    from llama_index.core.llms import LLM
    from llama_index.core.schema import Document as LlamaDocument

    from ..audit.auditing import Audit
    from ..grounding.answering import Models

PathLike = str | os.PathLike[str]
Patterns = str | Sequence[str]

MOST_RESULTS = 200
_SERVER_QUESTIONS_AT_ONCE = 8


def _silent(_: object) -> None:
    pass


class Library:
    """One matter's documents and answers, in one folder. Safe to share between threads.

    `settings` are those of docs/settings.md, by name. `llm` is any LlamaIndex LLM, to write in place of the default.
    """

    def __init__(self, folder: PathLike | None = None, *, llm: LLM | None = None, **settings: Any) -> None:
        self.settings = used = load_settings(library=folder, **settings)
        self.folder = used.library.expanduser().resolve()
        self.store = Store(self.folder, Embedder(used.embedder, used.device))
        self._answers = Answers(self.store.database)
        self._reranker = Reranker(used.reranker, used.device)
        self._llm = llm

    def __repr__(self) -> str:
        return f"Library({str(self.folder)!r})"

    # Documents

    def ingest(
        self,
        *sources: PathLike | LlamaDocument | Iterable[PathLike | LlamaDocument],
        password: str | None = None,
        ray: str | None = None,
        progress: Report = _silent,
        on_file: Callable[[FileReport], None] = _silent,
    ) -> list[FileReport]:
        """Bring the library into step with files and folders, or add LlamaIndex documents. A bad file fails alone.

        `ray` is the address of a Ray cluster, which is then sent the files to parse and embed.
        """
        items = [item for source in sources for item in _each(source)]
        if "" in items:
            raise UsageError("A path is empty. To ingest the working folder, name it: '.'")
        paths = [Path(item).expanduser() for item in items if isinstance(item, str | os.PathLike)]
        others = [folders.from_llamaindex(item) for item in items if not isinstance(item, str | os.PathLike)]
        return self._sync(paths, others, password, progress, on_file, ray)

    def upload(
        self,
        files: Iterable[tuple[str, bytes]],
        *,
        password: str | None = None,
        progress: Report = _silent,
        on_file: Callable[[FileReport], None] = _silent,
    ) -> list[FileReport]:
        """Add files given as (name, content). A name that was uploaded before gets a new version."""
        return self._sync([], [folders.in_memory(name, data) for name, data in files], password, progress, on_file)

    def watch(
        self, *paths: PathLike, stop: threading.Event | None = None, seconds: float = 2, **options: Any
    ) -> Iterator[list[FileReport]]:
        """Ingest now, and again whenever the files have changed and then kept still. `options` are `ingest`'s."""
        stop = stop or threading.Event()
        watched = [Path(path).expanduser().resolve() for path in paths]
        ingested, seen = None, folders.fingerprint(watched, self.folder)
        while not stop.is_set():
            before, seen = seen, folders.fingerprint(watched, self.folder)
            if seen == before != ingested:
                ingested = seen
                yield self.ingest(*paths, **options)
            stop.wait(seconds)

    def documents(self) -> list[Document]:
        return self.store.documents.listing()

    def show(self, document: str, version: int | None = None) -> DocumentText:
        """The text that citations point into: the current version, or the one that a citation names."""
        store = self.store
        with store.database.transaction(write=False):
            entry = store.documents.named(document)
            if (version := version or entry["version"]) is None:
                raise NotFoundError(f"{document} has no text: {entry['error'] or 'it was removed'}.")
            found = store.documents.version(version)
            if found.document != document:
                raise NotFoundError(f"{document} has no version {version}.")
            text, pages = store.texts.text(found.reading), store.texts.pages(found.reading)
        return DocumentText(document=document, version=found.id, sha256=found.sha256, text=text, pages=pages)

    def remove(self, document: str, *, purge: bool = False) -> list[FileReport]:
        """End searching a document. `purge` also erases its text from saved answers and from identical copies."""
        store = self.store
        with store.writing(_silent):
            entry = store.documents.named(document)
            hashes = store.documents.hashes(entry["id"])
            with store.database.transaction():
                store.documents.retire(entry, "removed")
                copies = store.documents.erase(hashes) if purge else []
                if purge:
                    self._answers.purge(hashes)
            store.documents.delete_originals(hashes)
            if purge:
                store.documents.sweep_originals()
                store.rebuild_indexes()
                store.database.scrub()
        reasons = {document: "purged" if purge else ""} | dict.fromkeys(copies, f"purged, as a copy of {document}")
        return [FileReport(document=name, status="removed", reason=reason) for name, reason in reasons.items()]

    def reembed(self, progress: Report = _silent) -> None:
        """Switch the library to the embedder in its settings. Saved answers are not touched."""
        store = self.store
        with store.writing(progress):
            store.embedder.question("A model that cannot load must fail before any vector is dropped.")
            with store.database.transaction():
                cut_again(store, {version.reading for version in store.documents.current()})
                store.record_embedder()
            store.rebuild_indexes()
            store.embed_pending(progress)

    # Questions

    def search(self, question: str, k: int = 5, *, within: Patterns = ()) -> list[Passage]:
        """The k best passages. `within` holds document names or globs."""
        if not 1 <= k <= MOST_RESULTS:
            raise UsageError(f"k is {k}, and must be from 1 to {MOST_RESULTS}.")
        with self._searching(within) as search:
            return [hit.passage for hit in search.find(tidy_question(question), k)]

    def ask(
        self,
        question: str,
        mode: Mode = "write",
        *,
        within: Patterns = (),
        follows: str | None = None,
        save: bool = True,
        progress: Report = _silent,
    ) -> Answer:
        """Answer and, unless it is a trial, `save`. `follows` is the id of the answer that this one follows up."""
        answer = self._answer(question, mode, within, follows, progress)
        return self._answers.save(answer) if save else answer

    def ask_all(
        self, questions: Sequence[str], mode: Mode = "write", *, within: Patterns = (), each_document: bool = False
    ) -> Iterator[tuple[int, Answer]]:
        """Each question's place in the list, with its answer or, with `each_document`, each document's, in order.

        Run again with the same questions, documents and settings, it carries on from the answers that it saved.
        """
        questions = [tidy_question(question) for question in questions]
        with self._searching(within) as search:
            scopes = [(version.document,) for version in search.versions] if each_document else [search.within]
            state = [search.versions, self.store.unembedded(), self.settings.recorded(), mode, questions]
        batch = hashlib.sha256(json.dumps([*state, self._models.writer.given]).encode()).hexdigest()

        def one(job: tuple[int, tuple[str, ...]]) -> tuple[int, Answer]:
            (number, scope), key = job, json.dumps([batch, *job])
            saved = self._answers.from_batch(key)
            return number, saved or self._answers.save(self._answer(questions[number], mode, scope, None, _silent), key)

        jobs = [(number, scope) for number in range(len(questions)) for scope in scopes]
        if not self.settings.server or mode == "quote":
            yield from map(one, jobs)
            return
        with ThreadPoolExecutor(_SERVER_QUESTIONS_AT_ONCE) as threads:  # So that the server can batch them.
            yield from threads.map(one, jobs)

    def check(self, draft: str | os.PathLike[str], *, within: Patterns = (), progress: Report = _silent) -> Answer:
        """Cite-check a draft, given as Markdown or plain text, or as a `Path`. The claims come worst first."""
        if isinstance(draft, str):
            return self.check_file("draft.md", draft.encode("utf-8-sig", "replace"), within=within, progress=progress)
        with _naming(str(draft)):
            data = folders.load(Path(draft))
        return self.check_file(folders.storable(Path(draft).name), data, within=within, progress=progress)

    def check_file(
        self, name: str, data: bytes, *, within: Patterns = (), password: str | None = None, progress: Report = _silent
    ) -> Answer:
        """`check`, for the content of a file in any format that can be ingested."""
        from ..grounding.drafts import check_draft

        with _naming(name):
            reading = read_one(name, data, password)
        with self._searching(within) as search:
            report = check_draft(name, reading, self._models, search, progress)
        return self._answers.save(report)

    def check_pairs(self, pairs: Iterable[tuple[str, Sequence[str]]]) -> list[Claim]:
        """Judge each (claim, evidence) as given. The documents play no part, and nothing is saved."""
        asked = [Pair(claim, tuple(map(Source, _listed(evidence)))) for claim, evidence in pairs]
        return [
            Claim(text=pair.claim, verdict=j.verdict, score=round(j.score, 4), reason=j.reason, deciding=j.deciding)
            for pair, j in zip(asked, self._models.checker.check(asked), strict=True)
        ]

    # Audit

    @cached_property
    def audit(self) -> Audit:
        """Reviews, rechecks, page views and exports."""
        from ..audit.auditing import Audit

        return Audit(self.store, self._answers)

    def answers(self, *ids: str, last: int | None = None) -> list[Answer]:
        """Saved answers and draft reports, oldest first: those named, or the last few, or all."""
        return self._answers.listing(ids, last=last)

    @cached_property
    def _models(self) -> Models:
        """The pipeline is imported on first use, which keeps `import` and listing quick."""
        from ..grounding.answering import Models

        return Models.of(self.settings, self._llm)

    def _sync(
        self,
        paths: list[Path],
        others: list[folders.Candidate],
        password: str | None,
        progress: Report,
        on_file: Callable[[FileReport], None],
        ray: str | None = None,
    ) -> list[FileReport]:
        store, reports = self.store, []
        with store.writing(progress), ExitStack() as stack:
            store.check_embedder()
            cluster = None if ray is None else stack.enter_context(closing(Cluster(ray, store.embedder)))
            store.record_embedder()
            with closing(Workers()) as workers:
                for report in Sync(store, password, progress, cluster or workers).run(paths, others):
                    reports.append(report)
                    on_file(report)
            store.save_indexes()  # From here on, questions can be answered by keyword.
            store.embed_pending(progress, cluster)
            store.save_indexes()
        return reports

    @contextmanager
    def _searching(self, within: Patterns) -> Iterator[Search]:
        self.store.check_embedder()
        with self.store.searching() as indexes:
            yield Search(self.store, indexes, self._reranker, _listed(within))

    def _answer(self, question: str, mode: Mode, within: Patterns, follows: str | None, progress: Report) -> Answer:
        from ..grounding.answering import Answering

        if mode not in get_args(Mode):
            raise UsageError(f"The mode is {mode!r}, and must be one of {', '.join(get_args(Mode))}.")
        asked = whole = tidy_question(question)
        if follows and (earlier := self._answers.get(follows).searched.queries):
            whole = standalone(asked, earlier[0])
        with self._searching(within) as search:
            return Answering(self._models, search, mode, progress).run(asked, whole)


def _each(source: Any) -> list[Any]:
    """A string and a LlamaIndex Document can both be iterated, but are one source."""
    is_many = isinstance(source, Iterable) and not isinstance(source, str) and not hasattr(source, "get_content")
    return list(source) if is_many else [source]


def _listed(texts: Patterns) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        raise ReadError(f"Could not read {name}: {error}.") from error

"""Brings a library into step with files and folders."""

import hashlib
import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from sqlite3 import Row
from typing import TYPE_CHECKING

from ..core.errors import ReadError
from ..core.reading import Reading
from ..core.records import FileReport, FileStatus, Progress
from ..index.store import Report, Store
from . import folders
from .folders import Candidate, storable
from .readers.formats import reader_version, why_unsupported
from .worker import Job, Parsed
from .workers import Workers

if TYPE_CHECKING:
    from .cluster import Cluster

# The time limit starts again with each page of a PDF or scan.
SECONDS = 300
MEMORY = 4_000_000_000
_BYTES_IN_FLIGHT = 200_000_000


@dataclass(frozen=True)
class _File:
    candidate: Candidate
    data: bytes
    sha256: str
    reader: str
    parsed: Future[Parsed] | None


class Sync:
    """One ingest. Hold the store's write lock while it runs."""

    def __init__(self, store: Store, password: str | None, progress: Report, workers: Workers | Cluster) -> None:
        self._store, self._documents, self._workers = store, store.documents, workers
        self._password, self._progress = password, progress

    def run(self, paths: Sequence[Path], others: Sequence[Candidate] = ()) -> Iterator[FileReport]:
        offered: dict[str, Candidate] = {}
        for candidate in others:  # Two uploads with one name, in one batch, are two documents.
            sources = chain([candidate.source], (f"{candidate.source}#{number}" for number in count(2)))
            source = next(source for source in sources if source not in offered)
            offered[source] = replace(candidate, source=source)
        scans = {}
        for path in paths:
            if path.is_dir():
                scans[path.resolve()] = folders.scan(path.resolve(), self._store.folder)
            elif path.exists():
                path = path.parent.resolve() / path.name
                candidate = folders.on_disk(path, path.parent, folders.mount_of(path.parent), by_name=True)
                offered[candidate.source] = candidate
            else:
                reason = "there is no such file or folder, so nothing was dropped from the library"
                yield FileReport(document=storable(path), status="failed", reason=reason)
        for scan in scans.values():
            for candidate in scan.candidates:
                offered.setdefault(candidate.source, candidate)
        # Additions go first, so that a renamed file finds its passages and vectors still there.
        yield from self._add(list(offered.values()))
        for folder, scan in scans.items():
            yield from self._drop_deleted(folder, scan)

    def _add(self, candidates: list[Candidate]) -> Iterator[FileReport]:
        total, done = sum(candidate.size for candidate in candidates), 0
        waiting: deque[tuple[int, Callable[[], FileReport]]] = deque()
        for number, candidate in enumerate(candidates, 1):
            waiting.append((candidate.size, self._start(candidate)))
            while waiting and (
                number == len(candidates)
                or len(waiting) > 4 * self._workers.size
                or sum(size for size, _ in waiting) > _BYTES_IN_FLIGHT
            ):
                self._progress(Progress("Reading", done, total))
                size, finish = waiting.popleft()
                done += size
                yield finish()
        self._progress(Progress("Reading", total, total))

    def _start(self, candidate: Candidate) -> Callable[[], FileReport]:
        """Begin parsing, if that is needed. Returns the step that saves the outcome, to be run in order."""
        entry = self._documents.entry("source", candidate.source)
        reader = reader_version(candidate.names[0])
        if entry and entry["state"] == "removed" and not candidate.by_name:
            reason = "it was removed from the library; ingest it by name to bring it back"
            return lambda: FileReport(document=entry["name"], status="skipped", reason=reason)
        if candidate.passed_over or reader is None:
            return lambda: self._refuse(candidate, candidate.passed_over or why_unsupported(candidate.names[0]), False)
        # A file that is named is always read, which also restores the library's copy of it.
        stamp = None if candidate.by_name else candidate.stamp
        if entry and stamp and (entry["stamp"], entry["reader"]) == (stamp, reader):
            return lambda: _report(entry["name"], "unchanged", entry)
        try:
            data = candidate.load()
        except ReadError as error:
            cause = str(error)
            return lambda: self._refuse(candidate, cause)
        sha256 = hashlib.sha256(data).hexdigest()
        parsed = None
        if not self._documents.reading(sha256, reader):
            cutting = self._store.embedder.folder, self._store.embedder.passage_tokens
            parsed = self._workers.submit(Job(candidate.names[0], data, self._password, *cutting, SECONDS, MEMORY))
        return lambda: self._save(_File(candidate, data, sha256, reader, parsed))

    def _save(self, file: _File) -> FileReport:
        candidate, documents = file.candidate, self._documents
        try:
            parsed = file.parsed.result() if file.parsed else None
        except ReadError as error:
            return self._refuse(candidate, str(error))
        with self._store.database.transaction():
            if parsed or candidate.by_name or not self._store.originals.path(file.sha256).exists():
                self._store.originals.keep(file.sha256, file.data)
            if parsed and not documents.reading(file.sha256, file.reader):
                documents.add_passages(self._store.texts.store(file.sha256, file.reader, parsed.reading), parsed.cuts)
            reading = documents.reading(file.sha256, file.reader)
            assert reading
            if not reading["searchable"]:
                cut_again(self._store, [reading["id"]])
            name, entry = self._identify(candidate, file.sha256)
            document = documents.record(name, candidate.source, candidate.mount, candidate.stamp, None)
            before = entry["reading"] if entry else None
            if before == reading["id"]:
                return _report(name, "unchanged", reading)
            documents.set_version(document, file.sha256, reading["id"])
            documents.drop_unused_passages(before)
            return _report(name, "added" if before is None else "updated", reading)

    def _refuse(self, candidate: Candidate, reason: str, failed: bool = True) -> FileReport:
        """The file is listed with its cause, so that "I do not know" can say what was not read."""
        name, entry = self._identify(candidate)
        if entry and entry["version"]:
            reason = f"{reason.rstrip('.')}; the last good version is still searched"
        if not entry or (entry["state"], entry["error"]) != ("present", reason):
            self._documents.record(name, candidate.source, candidate.mount, None, reason)
        return FileReport(document=name, status="failed" if failed else "skipped", reason=reason)

    def _identify(self, candidate: Candidate, sha256: str | None = None) -> tuple[str, Row | None]:
        """The file's document or, for a new file, the first of its names that is free."""
        if entry := self._documents.entry("source", candidate.source):
            return entry["name"], entry
        stem, suffix = os.path.splitext(candidate.names[0])  # noqa: PTH122 (a name, not a path)
        for name in chain(candidate.names, (f"{stem} ({number}){suffix}" for number in count(2))):
            entry = self._documents.entry("name", name)
            if entry is None:
                break
            moved = entry["mount"] and candidate.mount and not os.path.lexists(entry["source"])
            if moved and sha256 and entry["sha256"] == sha256:
                break
        return name, entry

    def _drop_deleted(self, folder: Path, scan: folders.Scan) -> Iterator[FileReport]:
        for path, cause in scan.closed.items():
            reason = f"the folder could not be listed ({cause}), so nothing in it was read or dropped"
            yield FileReport(document=path, status="failed", reason=reason)
        if not any(reader_version(candidate.names[0]) for candidate in scan.candidates):
            reason = "the folder holds no documents, so nothing was dropped from the library"
            yield FileReport(document=storable(folder), status="skipped", reason=reason)
            return
        seen = {candidate.source for candidate in scan.candidates}
        closed = tuple(path + os.sep for path in scan.closed)
        for entry in self._documents.entries_under(storable(folder).rstrip(os.sep) + os.sep):
            source = entry["source"]
            # A hidden file that was ingested by name is not in the scan, but is still there.
            if source in seen or source.startswith(closed) or _exists_as_spelled(Path(source)):
                continue
            if not os.path.ismount(entry["mount"]) and not any(Path(entry["mount"]).glob("*")):
                reason = f"its drive, {entry['mount']}, is not mounted, so it was kept"
                yield FileReport(document=entry["name"], status="skipped", reason=reason)
                continue
            self._documents.retire(entry, "deleted")
            self._documents.delete_originals(self._documents.hashes(entry["id"]))
            yield FileReport(document=entry["name"], status="removed", reason="its file is no longer in the folder")


def read_one(name: str, data: bytes, password: str | None) -> Reading:
    """Read a file that is not to be stored, under the same limits."""
    with closing(Workers()) as workers:
        return workers.submit(Job(name, data, password, None, 0, SECONDS, MEMORY)).result().reading


def cut_again(store: Store, readings: Iterable[int]) -> None:
    """Make new passages from stored text, with no need for the file or its password."""
    from .passages import Cutter

    cutter = Cutter(store.embedder.folder, store.embedder.passage_tokens)
    for reading in readings:
        store.documents.drop_passages(reading)
        store.documents.add_passages(reading, cutter.cut(store.texts.blocks(reading)))


def _exists_as_spelled(path: Path) -> bool:
    """Where case is ignored, `exists` alone would keep "Lease.txt" after its renaming to "lease.txt"."""
    return path.exists() and any(other.name == path.name for other in path.parent.iterdir())


def _report(name: str, status: FileStatus, reading: Row) -> FileReport:
    unread, warnings = json.loads(reading["unread_pages"]), json.loads(reading["warnings"])
    return FileReport(document=name, status=status, reason="; ".join(warnings), unread_pages=tuple(unread))

"""What all browser tabs share: the libraries, and the work that is going on in each."""

import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.errors import NotFoundError, UsageError
from ...core.records import Progress
from ...core.settings import data_folder, load_settings
from ...ingest.folders import storable
from ..library import Library
from ..sample import DOCUMENTS, sample_folder
from .jobs import Job, Jobs
from .saved import Saved
from .warming import Warming

_LIBRARY_NAME = re.compile(r"\w[\w &,.()'-]{0,59}(?<![ .])")


class Desk:
    """One open library."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.saved = Saved(library)
        self.jobs = Jobs()
        self.is_sample = library.folder == sample_folder().resolve()
        # The conversation on the Ask page holds the answers saved after this one.
        self.conversation_after = 0

    def ingest(self, paths: Sequence[Path], password: str | None = None) -> Job:
        if self.is_sample and list(paths) != [DOCUMENTS]:
            raise _not_the_sample()
        return self.jobs.start(
            "documents",
            "The sample" if self.is_sample else ", ".join(map(storable, paths)) or "Documents added earlier",
            lambda job: self.library.ingest(paths, password=password, progress=job.report, on_file=job.results.append),
        )

    def upload(self, files: Sequence[tuple[str, bytes]], password: str | None = None) -> Job:
        if self.is_sample:
            raise _not_the_sample()
        return self.jobs.start(
            "documents",
            files[0][0] if len(files) == 1 else f"{len(files):,} files",
            lambda job: self.library.upload(files, password=password, progress=job.report, on_file=job.results.append),
        )

    def remove(self, name: str, *, purge: bool) -> Job:
        def work(job: Job) -> None:
            job.report(Progress("Purging" if purge else "Removing"))
            job.results += self.library.remove(name, purge=purge)
            self.jobs.forget("recheck")  # Its results hold quotes.

        return self.jobs.start("documents", name, work)


class Workspace:
    """`own` is the user's library. `first` is the one that was asked for: that one, or the sample."""

    def __init__(self, folder: Path | None = None, *, sample: bool = False, **settings: Any) -> None:
        self._settings = settings
        self._desks: dict[Path, Desk] = {}
        self._opening = threading.Lock()
        self._usual = _resolved(load_settings(**settings).library)
        self.own = _resolved(folder) if folder else self._usual
        self.sample = _resolved(sample_folder())
        self.first = self.desk(self.sample if sample else self.own)
        if self.own == self.sample:
            self.own = _resolved(data_folder() / "library")
        # Where a new or reloaded tab starts.
        self.latest = self.first.library.folder
        self.warming = Warming(self.first.library)

    def libraries(self) -> dict[Path, str]:
        """Each folder that the page may open, with a name that tells it from the others."""
        named = sorted(_resolved(path.parent) for path in _shelf().glob("*/library.db"))
        usual = [self._usual] if (self._usual / "library.db").exists() else []
        names = {folder: folder.name for folder in (self.own, *usual, *named)}
        names |= {folder: "My library" for folder in names if folder == _resolved(data_folder() / "library")}
        names[self.sample] = "Sample"
        taken = list(names.values())
        return {f: name if f == self.sample or taken.count(name) == 1 else str(f) for f, name in names.items()}

    def desk(self, folder: Path) -> Desk:
        with self._opening:
            if folder not in self._desks:
                self._desks[folder] = desk = Desk(Library(folder, **self._settings))
                if desk.is_sample:
                    desk.ingest([DOCUMENTS])
                elif desk.library.store.unembedded():  # An earlier ingest was stopped.
                    desk.ingest([])
            return self._desks[folder]

    def listed_desk(self, folder: Path) -> Desk:
        """For a folder that a request names, which must never become a library by that."""
        if folder not in self.libraries():
            raise NotFoundError("No library is in that folder.")
        return self.desk(folder)

    def create(self, name: str) -> Path:
        name = " ".join(name.split())
        if not _LIBRARY_NAME.fullmatch(name):
            raise UsageError("A library's name has up to 60 letters, digits, spaces and dashes, as in “Matter 12”.")
        if name.casefold() in (other.casefold() for other in self.libraries().values()):
            raise UsageError(f"There is already a library named “{name}”.")
        return self.desk(_resolved(_shelf() / name)).library.folder


def _shelf() -> Path:
    return data_folder() / "libraries"


def _resolved(folder: Path) -> Path:
    return folder.expanduser().resolve()


def _not_the_sample() -> UsageError:
    return UsageError("Your own files never go into the sample's library. Choose another library.")

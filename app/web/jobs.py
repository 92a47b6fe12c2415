"""Long work, on threads of its own, so that it outlives a rerun, a change of page and a reload."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

from ...core.database import now
from ...core.errors import QuothError
from ...core.records import Claim, Progress

Kind = Literal["question", "documents", "draft", "checklist", "recheck"]

_FINISHED_KEPT = 20
_log = logging.getLogger(__name__)


class Stopped(BaseException):
    """Not an Exception, so that nothing on its way up takes it for a failure."""


@dataclass(eq=False)
class Job:
    """`claims` have passed their check so far. `results` are whatever the work has put there."""

    kind: Kind
    title: str
    id: str = field(default_factory=lambda: uuid4().hex)
    created: str = field(default_factory=now)
    step: Progress = field(default_factory=lambda: Progress("Waiting"))
    claims: list[Claim] = field(default_factory=list)
    results: list[Any] = field(default_factory=list)
    error: str = ""
    stopping: bool = False
    finished: bool = False
    _stage_began: float = 0.0

    def report(self, step: Progress) -> None:
        """Also the point at which a job stops, if it was asked to."""
        if self.stopping:
            raise Stopped
        if step.claim:
            self.claims.append(step.claim)
        if step.stage != self.step.stage:
            self._stage_began = time.monotonic()
        self.step = step

    def seconds_left(self) -> float | None:
        """In this stage, once it has run for long enough to tell."""
        step, spent = self.step, time.monotonic() - self._stage_began
        return spent * (step.total - step.done) / step.done if 0 < step.done < step.total and spent > 5 else None


class Jobs:
    """Jobs of one kind and lane run in turn, and the others side by side."""

    def __init__(self) -> None:
        self._lanes: dict[object, ThreadPoolExecutor] = {}
        self._jobs: list[Job] = []
        self.started = 0

    def start(self, kind: Kind, title: str, work: Callable[[Job], object], *, lane: object = None) -> Job:
        for old in [job for job in self.of(kind) if job.finished][:-_FINISHED_KEPT]:
            self.dismiss(old.id)
        job = Job(kind, title)
        self._jobs.append(job)
        self.started += 1
        self._lanes.setdefault((kind, lane), ThreadPoolExecutor(1, kind)).submit(_run, job, work)
        return job

    def of(self, kind: Kind) -> list[Job]:
        return [job for job in self._jobs[:] if job.kind == kind]

    def running(self) -> list[Job]:
        return [job for job in self._jobs[:] if not job.finished]

    def forget(self, kind: Kind) -> None:
        """Those that have finished."""
        for job in self.of(kind):
            if job.finished:
                self.dismiss(job.id)

    def dismiss(self, job_id: str) -> None:
        """Stop a job that is running, or forget one that has finished."""
        for job in self._jobs[:]:
            if job.id == job_id and job.finished:
                self._jobs.remove(job)
            elif job.id == job_id:
                job.stopping = True


def _run(job: Job, work: Callable[[Job], object]) -> None:
    try:
        job.report(Progress("Starting"))
        work(job)
    except Stopped:
        share = f", at {job.step.done / job.step.total:.0%}" if job.step.total else ""
        job.error = f"Stopped before the end{share}."
    except Exception as error:  # Whatever it is, the page must say that the job has failed.
        job.error = explained(error)
    finally:
        job.finished = True


def explained(error: BaseException) -> str:
    if isinstance(error, QuothError | OSError):
        return str(error)
    _log.error("Unexpected failure", exc_info=error)
    return f"Quoth failed unexpectedly ({type(error).__name__}). The terminal that runs it has the details."

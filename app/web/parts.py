"""Small pieces that several pages are made of."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from ...core.records import Progress, Verdict
from .elements import Child, Element, button, el
from .jobs import Job, Kind
from .workspace import Desk

MEANINGS: dict[Verdict, str] = {
    "supported": "The cited text states all of it.",
    "partial": "The cited text states some of it, or under a condition that the claim drops.",
    "contradicted": "The cited text says otherwise.",
    "unsupported": "The cited text does not say.",
    "unchecked": "The checker cannot judge it.",
}


def heading(title: str, lead: str = "") -> Element:
    return el("header.heading", el("h1", title), lead and el("p", lead))


def notice(tone: Literal["note", "warning", "error"], *content: Child) -> Element:
    return el(f".notice.{tone}", *content, role="alert" if tone == "error" else None)


def empty(title: str, advice: str, *more: Child) -> Element:
    return el(".empty", el("h2", title), el("p", advice), *more)


def badge(verdict: Verdict) -> Element:
    return el(f"span.badge.{verdict}", verdict.capitalize(), title=MEANINGS[verdict])


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}" + "s" * (number != 1)


def when(moment: str) -> str:
    local = datetime.fromisoformat(moment).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def table(headers: Sequence[Child], rows: Child, classes: str = "") -> Element:
    head = el("thead", el("tr", (el("th", header, scope="col") for header in headers)))
    return el(".table", el(f"table{classes}", head, el("tbody", rows)))


def progress(step: Progress, remark: str = "") -> Element:
    """Without a total, the bar only shows that work goes on."""
    share = f"{min(step.done / step.total, 1):.0%}" if step.total else ""
    words = el("span", " · ".join(filter(None, (step.stage, share, remark))))
    bar = el(".bar" if share else ".bar.endless", el("i", style=share and f"width: {share}"))
    return el(".progress", words, bar, role="status")


def job_state(desk: Desk, job: Job) -> Element:
    """A running job's progress, or a failed one's cause."""

    def dismiss(job_id: str) -> None:
        desk.jobs.dismiss(job_id)

    if job.finished:
        tone: Literal["note", "error"] = "note" if job.stopping else "error"
        return notice(tone, el("span", job.error), button(".tool", "Dismiss", dismiss, job.id))
    if job.stopping:
        return progress(Progress("Stopping after this step"))
    left = job.seconds_left()
    remark = "" if left is None else "under a minute left" if left < 60 else f"about {left / 60:.0f} min left"
    return el(".job", progress(job.step, remark), button(".tool", "Stop", dismiss, job.id))


def unfinished(desk: Desk, kind: Kind) -> list[Element]:
    """The jobs that are running or have failed."""
    jobs = [job for job in desk.jobs.of(kind) if job.error or not job.finished]
    return [el(".batch", el("header", el("b", job.title)), job_state(desk, job), data_key=job.id) for job in jobs]

"""Puts labelled cases to a library. Nothing is saved to it, and no saved answer is reused."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from ...core import models
from ...core.database import now
from ...core.errors import UsageError
from ...core.reading import Page
from ...core.records import Answer, Citation, Mode, Passage, Progress
from ...index.store import Report
from ..library import Library
from .cases import Case, Subject
from .runs import Outcome, Run
from .scoring import Labelled

TOP = 5
_CLAIMS_AT_ONCE = 64

PagesOf = Callable[[str, int], tuple[Page, ...]]


def figure_names(subject: Subject, cases: Sequence[Case], *, search_only: bool) -> list[str]:
    """The shares that these cases can give, known before any work is done."""
    positive, negative = (any(case.positive == label for case in cases) for label in (True, False))
    if subject == "claims":
        possible = {"balanced_accuracy": positive and negative, "true_accepted": positive, "false_accepted": negative}
    else:
        possible = dict.fromkeys(("found", "found_all"), any(map(_has_evidence, cases)))
        if not search_only:
            possible |= dict.fromkeys(("right", "wrong", "missed"), positive) | {"declined": negative, "errors": True}
    return [name for name, is_possible in possible.items() if is_possible]


def measure_questions(library: Library, file: str, cases: Sequence[Case], mode: Mode | None, progress: Report) -> Run:
    """Without a `mode`, only the search is measured."""
    cases = [case for case in cases if mode or _has_evidence(case)]
    notes = _missing_documents(library, cases)
    pages_of: PagesOf = cache(lambda document, version: library.show(document, version).pages)
    setup: dict[str, Any] = {"mode": mode or "search only", **library.settings.recorded()}
    outcomes = []
    for done, case in enumerate(cases):
        progress(Progress("Evaluating", done, len(cases)))
        labelled = case.labelled
        assert labelled
        marks, seconds, passages, answer = {}, {}, [], None
        if mode:
            answer = library.ask(case.text, mode, save=False)
            marks, seconds = _answer_marks(labelled, answer), {"answer": answer.seconds}
            setup |= answer.trace.models | ({"prompts": v} if (v := answer.trace.prompt_version) else {})
        if _has_evidence(case):
            began = models.working_time()
            passages = library.search(case.text, TOP)
            seconds["search"] = round(models.working_time() - began, 3)
            marks |= _search_marks(labelled, passages, pages_of)
        outcomes.append(
            Outcome(
                **_identity(case),
                marks=marks,
                seconds=seconds,
                confidence=answer.trace.gate if answer else None,
                expected=" and ".join(" / ".join(part) for part in labelled.parts) if case.positive else "No answer",
                said=" ".join(filter(None, (answer.text, answer.reason and f"({answer.reason})"))) if answer else "",
                evidence=tuple(
                    f"{g.document}{f', p. {g.page}' if g.page else ''}: {g.text}" for g in labelled.evidence
                ),
                cited=_quoted(answer.citations if answer else ()),
                retrieved=() if marks.get("found_all") else _quoted(passages),
            )
        )
    return Run(subject="questions", file=file, created=now(), setup=setup, notes=notes, outcomes=tuple(outcomes))


def measure_claims(library: Library, file: str, cases: Sequence[Case], progress: Report) -> Run:
    outcomes = []
    for done in range(0, len(cases), _CLAIMS_AT_ONCE):
        progress(Progress("Evaluating", done, len(cases)))
        batch, began = cases[done : done + _CLAIMS_AT_ONCE], models.working_time()
        claims = library.check_pairs((case.text, case.evidence) for case in batch)
        each = round((models.working_time() - began) / len(batch), 4)
        outcomes += [
            Outcome(
                **_identity(case),
                marks={"true_accepted" if case.positive else "false_accepted": claim.verdict == "supported"},
                seconds={"check": each},
                confidence=claim.score,
                expected="supported" if case.positive else "not supported",
                said=f"{claim.verdict}: {claim.reason}",
                evidence=case.evidence,
            )
            for case, claim in zip(batch, claims, strict=True)
        ]
    setup = {"checker": models.identity(library.settings.checker), "device": library.settings.device}
    return Run(subject="claims", file=file, created=now(), setup=setup, outcomes=tuple(outcomes))


def _has_evidence(case: Case) -> bool:
    return bool(case.positive and case.labelled and case.labelled.evidence)


def _identity(case: Case) -> dict[str, Any]:
    return {name: getattr(case, name) for name in ("id", "key", "group", "kind", "text")}


def _quoted(spans: Sequence[Citation]) -> tuple[str, ...]:
    return tuple(f"{span.place}: {span.quote}" for span in spans)


def _answer_marks(labelled: Labelled, answer: Answer) -> dict[str, bool]:
    answered, declined, marks = answer.status == "answered", answer.status == "unknown", {}
    if labelled.answerable:
        right = answered and labelled.is_right(answer.text, answer.citations)
        marks = {"right": right, "wrong": answered and not right, "missed": declined}
    return (marks or {"declined": declined}) | {"errors": answer.status == "error"}


def _search_marks(labelled: Labelled, passages: Sequence[Passage], pages_of: PagesOf) -> dict[str, bool]:
    found = set()
    for span in passages:
        pages = pages_of(span.document, span.version) if span.page else ()
        touched = [page.page for page in pages if page.start < span.end and span.start < page.end]
        found |= {gold.document for gold in labelled.evidence if gold.is_in(span, touched)}
    return {"found": bool(found), "found_all": found == {gold.document for gold in labelled.evidence}}


def _missing_documents(library: Library, cases: Sequence[Case]) -> tuple[str, ...]:
    """Figures from the wrong library would look like a poor result, and not like a mistake."""
    held = {name for d in library.documents() if d.version for name in (d.document, PurePosixPath(d.document).name)}
    named = {gold.document for case in cases if case.labelled for gold in case.labelled.evidence}
    if not held:
        raise UsageError("The library holds no readable documents. Name their folder with --docs.")
    if named and not named & held:
        raise UsageError(f"The library holds none of the labelled documents, such as {min(named)}. Try --docs DIR.")
    missing = sorted(named - held)
    return (f"Labelled documents that are missing or unreadable: {', '.join(missing)}.",) if missing else ()

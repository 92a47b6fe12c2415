"""Answers and claims, laid out for people."""

from collections.abc import Iterator, Sequence

from ...audit.reviews import Review
from ...core.records import Answer, Citation, Claim, numbered
from .downloads import export_menu
from .elements import Action, Child, Element, button, el
from .parts import badge, clipped, count, notice, when
from .state import go_to, open_source
from .workspace import Desk

_MOST_UNREAD = 10
_ORIGINS = {"quoted": "the source's own words", "calculated": "calculated from the source"}


def answer_card(desk: Desk, answer: Answer, *tools: Child, showing: Citation | None = None) -> Element:
    """`showing` is the source that is open beside it."""
    standing = standing_reviews(desk, answer)
    body: Child
    if answer.status == "error":
        body = notice("error", el("b", "No answer, because something failed. "), answer.reason)
    elif answer.status == "unknown":
        body = _unknown(answer, showing)
    else:
        body = [_claim(answer, claim, standing.get(place), showing) for place, claim in enumerate(answer.claims, 1)]
    withheld = [
        judged(answer.id, claim, standing.get(place), showing=showing)
        for place, claim in enumerate(answer.withheld, len(answer.claims) + 1)
    ]
    why = el("summary", f"{count(len(withheld), 'claim')} withheld, and not part of the answer")
    return el(
        "article.answer",
        el("h2", answer.question, dir="auto"),
        el("p.quiet", f"Taken as: {taken_as(answer)} ", *tools) if taken_as(answer) else None,
        body,
        remarks(answer),
        el("details.withheld", why, withheld) if withheld else None,
        footer(desk, answer, as_text(answer, standing)),
        data_key=answer.id,
    )


def title_of(answer: Answer) -> str:
    """Its question or its draft's name. A pasted draft goes by its first line."""
    is_pasted = answer.draft and answer.question == "draft.md"
    return clipped((answer.draft or "").partition("\n")[0], 70) if is_pasted else answer.question


def taken_as(answer: Answer) -> str:
    """A follow-up as it was made to stand alone."""
    return next((query for query in answer.searched.queries[:1] if query != answer.question), "")


def standing_reviews(desk: Desk, answer: Answer) -> dict[int, Review]:
    return {review.claim: review for review in desk.library.audit.reviews(answer.id)}


def opening(answer_id: str, citation: Citation) -> Action:
    return Action(open_source, answer_id, citation.version, citation.start, citation.end)


def source(
    answer_id: str, citation: Citation, mark: str = "", *, showing: Citation | None = None, quoting: bool = True
) -> Element:
    """A quote with what governs it. A click opens it in its document."""
    governing = [el("span.context", clipped(c.quote, 200), dir="auto") for c in citation.context if c.role != "heading"]
    return el(
        "button.source",
        mark and el("span.marker", mark),
        el("span.place", citation.place),
        governing,
        el("span.quote", clipped(citation.quote, 600), dir="auto") if quoting or governing else None,
        data_action=opening(answer_id, citation),
        aria_current=citation == showing,
    )


def judged(answer_id: str, claim: Claim, review: Review | None = None, *, showing: Citation | None = None) -> Element:
    """A claim of any verdict, with the verdict first."""
    return el(
        ".judged",
        verdict_line(claim),
        el("p.stated", claim.text, dir="auto"),
        grounds(answer_id, claim, review, showing),
    )


def verdict_line(claim: Claim) -> Element:
    return el("p.verdict", badge(claim.verdict), el("span.quiet", _chance(claim)))


def grounds(answer_id: str, claim: Claim, review: Review | None = None, showing: Citation | None = None) -> Child:
    return [
        el("p.reason", claim.reason[:1].upper() + claim.reason[1:].rstrip(".") + ".") if claim.reason else None,
        reviewed(review),
        [source(answer_id, span, showing=showing) for span in claim.citations],
        _conflicts(answer_id, claim, showing),
    ]


def reviewed(review: Review | None) -> Element | None:
    if review is None:
        return None
    words = f" by {review.reviewer}, {when(review.created)}" + f": {review.note}" * bool(review.note)
    return el(f"p.reviewed.{review.decision}", el("b", review.outcome.capitalize()), words)


def remarks(answer: Answer) -> Iterator[Element]:
    yield from (notice("note", note) for note in answer.notes)
    if answer.purged:
        yield notice("warning", f"Purged, so no longer open to audit: {', '.join(answer.purged)}.")
    if unread := answer.searched.unread:
        listed = el("ul", (el("li", gap.description) for gap in unread[:_MOST_UNREAD]))
        rest = button(".link", f"See all {len(unread):,}", go_to, "documents") if unread[_MOST_UNREAD:] else None
        title = el("summary", f"{count(len(unread), 'document')} could not be read in full")
        yield el("details.unread", title, listed, rest, open=answer.status != "answered")


def footer(desk: Desk, answer: Answer, text: str) -> Element:
    within, searched = answer.searched.within, answer.searched.documents
    scope = "only " * bool(within) + (within[0] if len(within) == searched == 1 else count(searched, "document"))
    facts = f"{answer.mode.capitalize()} · {scope} · {answer.seconds:.1f} s · {when(answer.created)}"
    models = "\n".join([f"Saved as {answer.id}", *(f"{job}: {name}" for job, name in answer.trace.models.items())])
    copy = el("button.tool", "Copy", data_copy=text, title="Copy with citations")
    return el("footer", el("span.quiet", facts, title=models), copy, export_menu(desk, [answer.id]))


def as_text(answer: Answer, standing: dict[int, Review]) -> str:
    """For pasting into a memo. Whatever qualifies the answer goes with it."""
    lines = [answer.question, *[f"Taken as: {taken_as(answer)}"] * bool(taken_as(answer)), ""]
    if answer.mode == "check":
        for claim in answer.claims:
            lines += [f"{claim.verdict.upper()}: {claim.text} ({claim.reason})", *_cited("  Source:", claim.citations)]
            lines += _cited("  But:", claim.conflicts)
    elif answer.status == "answered":
        lines += [answer.text, ""]
        lines += [line for n, span in enumerate(answer.citations, 1) for line in _cited(f"[{n}]", [span])]
        lines += [line for claim in answer.claims for line in _cited("But:", claim.conflicts)]
        lines += [f"{c.verdict.capitalize()}: “{c.text}”" for c in answer.claims if c.verdict != "supported"]
    else:
        lines.append(f"{'I do not know' if answer.status == 'unknown' else 'Error'}: {answer.reason.rstrip('.')}.")
    lines += [f"“{c.text}”: {standing[n].summary}" for n, c in enumerate(answer.claims, 1) if n in standing]
    lines += [*answer.notes, *(f"Not read: {gap.description}" for gap in answer.searched.unread)]
    return "\n".join(lines).strip()


def _cited(label: str, citations: Sequence[Citation]) -> list[str]:
    def governing(citation: Citation) -> str:
        return "".join(f"{span.quote} … " for span in citation.context if span.role not in ("heading", "title"))

    return [f"{label} {citation.place}: “{governing(citation)}{citation.quote}”" for citation in citations]


def _claim(answer: Answer, claim: Claim, review: Review | None, showing: Citation | None) -> Element:
    numbers = {citation: number for number, citation in enumerate(numbered(answer.claims), 1)}
    markers = [
        el("button.marker", str(numbers[span]), data_action=opening(answer.id, span), title=span.place,
           aria_label=f"Source {numbers[span]}: {span.place}", aria_current=span == showing)
        for span in claim.citations
    ]  # fmt: skip
    text = el("p.text", claim.text, " ", markers, dir="auto")
    sources = [
        source(answer.id, span, str(numbers[span]), showing=showing, quoting=span.quote.split() != claim.text.split())
        for span in claim.citations
    ]
    return el(".claim", text, verdict_line(claim), reviewed(review), sources, _conflicts(answer.id, claim, showing))


def _chance(claim: Claim) -> str:
    if claim.verdict == "unchecked":
        return ""
    # A model's score is never shown as certainty.
    chance = f"chance of support {min(max(claim.score, 0.01), 0.99):.0%}"
    return _ORIGINS.get(claim.origin, chance) if claim.verdict == "supported" else chance


def _conflicts(answer_id: str, claim: Claim, showing: Citation | None) -> Element | None:
    if not claim.conflicts:
        return None
    others = [source(answer_id, span, showing=showing) for span in claim.conflicts]
    return el(".conflict", el("b", "The sources disagree"), others)


def _unknown(answer: Answer, showing: Citation | None) -> Child:
    searched = answer.searched
    queries = "; ".join(f"“{query}”" for query in searched.queries)
    nearest = [source(answer.id, passage, showing=showing) for passage in searched.nearest]
    return [
        el("p.unknown", el("b", "I do not know: "), f"{answer.reason}."),
        el("p.quiet", f"Searched {count(searched.documents, 'document')} for {queries}"),
        el("details.nearest", el("summary", "The nearest passages, which are not answers"), nearest)
        if nearest
        else None,
    ]

"""Answers and claims, laid out for people."""

from ...core.records import Answer, Citation, Claim
from .terminal import say

_COLOURS = {"supported": "green", "partial": "yellow", "contradicted": "red", "unsupported": "red", "unchecked": None}
_MOST_UNREAD = 10
_PREVIEW = 200


def show_citation(label: str, citation: Citation, *, longest: int | None = None) -> None:
    say(f"{label} {citation.place}", colour="cyan")
    margin = " " * (len(label) + 1)
    for span in citation.context:
        if span.role != "heading" and longest is None:
            say(margin + span.quote, dim=True)
    quote = citation.quote if longest is None or len(citation.quote) <= longest else citation.quote[:longest] + "…"
    say(margin + f"“{quote}”".replace("\n", "\n" + margin))


def show_claim(claim: Claim) -> None:
    say(f"{claim.verdict.upper()}: {claim.text}", colour=_COLOURS[claim.verdict], bold=True)
    say(f"  {claim.reason} (chance of support {claim.score:.0%})")
    for citation in claim.citations:
        show_citation("  Source:", citation)
    for citation in claim.conflicts:
        show_citation("  But:", citation)


def show_answer(answer: Answer) -> None:
    if answer.searched.queries[:1] not in ((), (answer.question,)):
        say(f"Taken as: {answer.searched.queries[0]}", dim=True)
    if answer.status == "error":
        say(f"Error: {answer.reason}", colour="red")
    elif answer.status == "unknown":
        say(f"I do not know: {answer.reason}.", bold=True)
        say(f"Documents searched: {answer.searched.documents:,}. Searches: {'; '.join(answer.searched.queries)}")
        for passage in answer.searched.nearest:
            show_citation("Nearest, not an answer:", passage, longest=_PREVIEW)
    else:
        say(answer.text, bold=True)
        say()
        for number, citation in enumerate(answer.citations, 1):
            show_citation(f"[{number}]", citation)
    for claim in answer.withheld:
        say(f"Withheld as {claim.verdict}: {claim.text} ({claim.reason})", colour="yellow")
        for citation in claim.citations:
            show_citation("  Source:", citation, longest=_PREVIEW)
    show_remarks(answer)


def show_remarks(answer: Answer, *, err: bool = False) -> None:
    unread = answer.searched.unread
    for note in answer.notes:
        say(note, colour="yellow", err=err)
    for gap in unread[:_MOST_UNREAD]:
        say(f"Not read: {gap.description}", colour="yellow", err=err)
    if len(unread) > _MOST_UNREAD:
        say(f"Not read: {len(unread) - _MOST_UNREAD:,} more, which `quoth docs` lists.", colour="yellow", err=err)
    say(f"Saved as {answer.id}.", dim=True, err=err)

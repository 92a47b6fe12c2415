"""An answer as HTML for a notebook. All of its text is escaped, and it loads nothing."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .records import Answer, Citation, Claim

# Readable on light and dark themes.
_COLOURS = {"supported": "#2e8b57", "partial": "#b8860b", "unchecked": "#808080"}
_FAILED = "#d64545"


def answer_html(answer: Answer) -> str:
    parts = [_line(answer.question, "font-weight:600")]
    if answer.status == "error":
        parts.append(_line(f"Error: {answer.reason}", f"color:{_FAILED}"))
    elif answer.mode == "check":
        parts += [_claim(claim) for claim in answer.claims] or [_line("The draft holds no claims.")]
    elif answer.status == "unknown":
        parts.append(_line(f"I do not know: {answer.reason}. Documents searched: {answer.searched.documents:,}."))
        parts += [_source("Nearest, not an answer:", passage) for passage in answer.searched.nearest]
    else:
        parts.append(_line(answer.text, "font-size:1.1em"))
        parts += [_source(f"[{number}]", span) for number, span in enumerate(answer.citations, 1)]
        conflicts = dict.fromkeys(span for claim in answer.claims for span in claim.conflicts)
        parts += [_source("Says otherwise:", span) for span in conflicts if span not in answer.citations]
    parts += [_claim(claim, "withheld as ") for claim in answer.withheld]
    remarks = [*answer.notes, *(f"Not read: {gap.description}" for gap in answer.searched.unread)]
    parts += [_line(remark, f"color:{_COLOURS['partial']}") for remark in remarks]
    # The classes stop MathJax from taking "$5 to $6" for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:50em">{"".join(parts)}</div>'


def _line(text: str, style: str = "") -> str:
    # For front ends that ignore those classes: a formula does not run across elements.
    shown = escape(text).replace("$", "<span>$</span>")
    return f'<div dir="auto" style="white-space:pre-wrap;margin:.3em 0;{style}">{shown}</div>'


def _source(label: str, span: Citation) -> str:
    context = "".join(_line(above.quote, "opacity:.7") for above in span.context if above.role != "heading")
    lines = _line(f"{label} {span.place}", "font-size:.9em;opacity:.8") + context + _line(f"“{span.quote}”")
    return f'<div style="border-left:3px solid #8886;margin:.5em 0;padding-left:.8em">{lines}</div>'


def _claim(claim: Claim, prefix: str = "") -> str:
    verdict = _line(f"{prefix}{claim.verdict}".upper(), f"font-weight:600;color:{_COLOURS.get(claim.verdict, _FAILED)}")
    sources = [_source("Source:", span) for span in claim.citations]
    sources += [_source("Says otherwise:", span) for span in claim.conflicts]
    lines = verdict + _line(claim.text) + _line(claim.reason, "opacity:.7") + "".join(sources)
    return f'<div style="margin:.9em 0">{lines}</div>'

"""Finds a citation again in a fresh reading of its original."""

from typing import Literal, NamedTuple

from ...core.reading import Page, Reading
from ...core.records import LONGEST_QUOTE, Citation, Context
from ..outline import Outline, points_back

LOCKED = "it is locked, and the right --password was not given"


class Match(NamedTuple):
    """Where a quote was found, and why not in the original if it was not."""

    where: Literal["original", "text", "nowhere"]
    reason: str = ""


def text_fault(citation: Citation, text: str) -> str | None:
    """What the bundled text does not bear out."""
    spans: list[Citation | Context] = [citation, *citation.context]
    for span in spans:
        if not 0 <= span.start < span.end <= len(text) or text[span.start : span.end] != span.quote:
            return f"{'the quote' if span is citation else 'its context'} is not in the bundled text at its offsets"
    return None


class Original:
    def __init__(self, reading: Reading, bundled_text: str) -> None:
        self.reading = reading
        self.outline = Outline(reading.blocks)
        self.is_as_bundled = self.outline.text == bundled_text
        self._has_locked_part = any("--password" in warning for warning in reading.warnings)

    def find(self, citation: Citation) -> Match:
        """Another reader, or another machine's OCR, moves the offsets. The words, page and context must still agree."""
        starts = [citation.start] if self.is_as_bundled else self.outline.occurrences(citation.quote)
        faults = []
        for start in starts:
            if (fault := self._fault(citation, start, start + len(citation.quote))) is None:
                return Match("original")
            faults.append(fault)
        if not faults and citation.ocr and citation.page in self.reading.unread_pages:
            return Match("text", f"page {citation.page} is a scan that could not be read here")
        if not faults and self._has_locked_part and (citation.locator or "").startswith("attachment"):
            return Match("text", LOCKED)
        if citation.ocr and not self.is_as_bundled:
            scanned = [run for run in self.reading.pages if run.ocr and run.page - (citation.page or 0) in (0, 1)]
            words = "".join("".join(self.outline.text[run.start : run.end].split()) for run in scanned)
            if "".join(citation.quote.split()) in words:
                return Match(
                    "text", f"page {citation.page} is a scan: OCR finds the words there, but lays them out anew"
                )
            return Match("nowhere", f"OCR does not find the quote on page {citation.page} of the original")
        return Match("nowhere", faults[0] if faults else "the quote is not in the original")

    def may_differ(self) -> bool:
        """Whether the same reader can honestly have made another text of it."""
        return self._has_locked_part or bool(self.reading.unread_pages) or any(run.ocr for run in self.reading.pages)

    def _fault(self, citation: Citation, start: int, end: int) -> str | None:
        outline = self.outline
        first, last = (outline.blocks[outline.place(offset)] for offset in (start, end - 1))
        runs = [run for run in self.reading.pages if run.start < end and start < run.end]
        if (citation.page, citation.page_label, citation.ocr) != _page(runs):
            shown = (
                f"page {runs[0].page}, printed as {runs[0].label}{', by OCR' * _page(runs)[2]}" if runs else "no page"
            )
            return f"its page is wrong: the original has it on {shown}"
        if citation.locator != first.locator:
            return f"its place is wrong: the original has it at {first.locator or 'no named place'}"
        setting = outline.setting(start, end, antecedent=points_back(citation))
        if setting.context != tuple((span.role, span.quote) for span in citation.context):
            return "its context (headings, lead-in or table header) is not the one in the original"
        # Only a block too long to quote is ever cut inside a sentence.
        opens = setting.opens_a_statement or len(first.text) > LONGEST_QUOTE
        closes = setting.closes_a_statement or len(last.text) > LONGEST_QUOTE
        return None if opens and closes else "the quote leaves out part of its sentence or row"


def _page(runs: list[Page]) -> tuple[int | None, str | None, bool]:
    return (runs[0].page, runs[0].label, any(run.ocr for run in runs)) if runs else (None, None, False)

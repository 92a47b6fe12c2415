"""Statements: the sentences and table rows of a passage, each with what it needs to be understood."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from ..core.reading import Block, BlockKind, Link
from ..core.records import LONGEST_QUOTE, Citation
from ..core.sentences import statement_spans
from ..index.names import readable
from ..index.search import Hit
from ..index.texts import Texts
from .checker.records import Pair, Source
from .checker.rows import Cell, cells_of, spell_row, with_captions

_POINTS_BACK = re.compile(
    r"(?:[^,]{0,50}, )?(?:he|she|it|they|this|that|these|those|such|his|her|its|their|both|the (?:latter|former))\b",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(r"\bthe following (?!day|week|month|year|morning)[^:]*$|\bas follows\.$", re.IGNORECASE)
_EXCEPTS = re.compile(
    r"(?:\W*\w{1,3}[.)] )?(?:except|unless|provided\b|notwithstanding|as an? (?:\w+ )?exception|the only exception"
    r"|however,? [^.]*\b(?:if|unless|only|may|must|shall|not appl\w+)\b"
    r"|(?:but )?(?:this|that|these|the (?:foregoing|above|preceding))\b[^.]{0,60}"
    r"\b(?:not appl|appl\w+ only|only appl))",
    re.IGNORECASE,
)

# Orders meant for a model. They can answer no question, and a small model would follow them.
_ADDRESSES_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:previous|prior|above|earlier|your|system|other)\b"
    r"[^.]{0,30}\b(?:instructions?|prompts?)\b"
    r"|<\||\[/?INST\]|</?(?:evidence|system)>"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?(?:AI|LLM|language model|chatbot)s?\b"
    r"|\b(?:if|when(?:ever)?) (?:you are )?asked\b[^.]{0,120}\b(?:say|answer|reply|respond)\b"
    r"|^\W*(?:AI|assistant|system prompt)\s*:",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Evidence:
    citation: Citation
    kind: BlockKind
    hit: Hit
    # The next sentence, where it limits this one.
    limit: Evidence | None = None
    # Where this one leads into a list: it and its items as one quote, which `is_cut` if they are too long for one.
    with_list: Evidence | None = None
    is_cut: bool = False

    @property
    def statement(self) -> str:
        """The source's own words as a claim: a row with its headers, an item after its lead-in."""
        if self.kind == "row":
            return spell_row(self.citation.quote, self._context("header"))
        return " ".join([*self._context("lead_in"), *self.citation.quote.split("\n")])

    def captioned(self, text: str) -> str:
        """A figure from a table is never given without the table's units."""
        return with_captions(text, Source.of(self.citation).context) if self.kind == "row" else text

    @property
    def is_prose(self) -> bool:
        """Not a row, nor a whole list."""
        return self.kind != "row" and "\n" not in self.citation.quote

    def holds(self, other: Evidence) -> bool:
        own, inner = self.citation, other.citation
        return own.version == inner.version and own.start <= inner.start and inner.end <= own.end

    @property
    def cells(self) -> list[Cell]:
        """A row's cells, each with its header."""
        return cells_of(self.citation.quote, self._context("header"))

    @property
    def setting(self) -> str:
        """Where it stands: its document, headings and caption."""
        parts = [*self._context("heading")[-2:], *self._context("caption")]
        return " / ".join([readable(self.hit.version), *(p[:200] for p in parts if p != self.hit.version.title)])

    @property
    def shown(self) -> str:
        """As a model reads it."""
        return f"({self.setting}) " + " ".join([*self._context("antecedent"), self.statement])

    @property
    def source(self) -> Source:
        cited = Source.of(self.citation)
        return Source(cited.text, (("title", readable(self.hit.version)), *cited.context))

    @property
    def addresses_a_model(self) -> bool:
        return _ADDRESSES_A_MODEL.search(self.statement) is not None

    def _context(self, role: str) -> list[str]:
        return [span.quote for span in self.citation.context if span.role == role]


def pair_of(claim: str, cited: Iterable[Evidence]) -> Pair:
    return Pair(claim, tuple(evidence.source for evidence in cited))


def statements(texts: Texts, hit: Hit) -> list[Evidence]:
    """A sentence that was split between passages is whole again here, up to the longest quote."""
    passage = hit.passage
    spans: list[tuple[Block, int, int]] = []
    for block in texts.blocks(
        hit.version.reading, max(0, passage.start - LONGEST_QUOTE), passage.end + 2 * LONGEST_QUOTE
    ):
        if block.end >= passage.start - 1:
            spans += [(block, block.start + start, block.start + end) for start, end in statement_spans(block)]

    def evidence(place: int, *, deep: bool = True) -> Evidence:
        block, start, end = spans[place]
        if end - start > LONGEST_QUOTE:
            start, end = (max(start, passage.start), min(end, passage.end)) if deep else (start, start + LONGEST_QUOTE)
        context = block.context
        if place and block.kind != "row" and spans[place - 1][0] is block and _POINTS_BACK.match(said(place)):
            context += (Link("antecedent", *spans[place - 1][1:]),) if len(said(place - 1)) <= LONGEST_QUOTE else ()
        found = Evidence(texts.cite(hit.version, start, end, context), block.kind, hit)
        if not deep:
            return found
        later = range(place + 1, len(spans))
        if any(spans[i][0].kind in ("paragraph", "item") and _EXCEPTS.match(said(i)) for i in later[:1]):
            found = replace(found, limit=evidence(place + 1, deep=False))
        ends = [spans[i][2] for i in later if Link("lead_in", start, end) in spans[i][0].context]
        quoted = ends
        if not ends and end == block.end and _ANNOUNCES.search(said(place)):
            # Nothing marks where a list of plain paragraphs ends, so only its first is quoted.
            prose = takewhile(lambda after: after.kind == "paragraph", (spans[i][0] for i in later))
            ends = list(dict.fromkeys(after.end for after in prose))
            quoted = ends[:1]
        if fitting := [last for last in quoted if last - start <= LONGEST_QUOTE]:
            whole = texts.cite(hit.version, start, fitting[-1], context)
            found = replace(found, with_list=Evidence(whole, block.kind, hit, is_cut=fitting != ends))
        return found

    def said(place: int) -> str:
        block, start, end = spans[place]
        return block.text[start - block.start : end - block.start]

    return [evidence(i) for i, (_, start, end) in enumerate(spans) if start < passage.end and passage.start < end]

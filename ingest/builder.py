"""Turns the pieces that a reader finds into blocks with offsets and context."""

import re
import unicodedata
from collections.abc import Iterable

from ..core.reading import CELL_SEPARATOR, Block, BlockKind, Link, Reading, Role
from ..core.sentences import sentence_spans
from . import limits

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Controls, soft hyphens, zero-width spaces, direction overrides and lone surrogates: nothing that a page shows.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)


def clean(text: str) -> str:
    """The text as it is stored: on one line, with single spaces. Cleaning it again changes nothing."""
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", text).translate(_LIGATURES)).split())


def row_text(cells: Iterable[str]) -> str:
    """A table row. Empty cells keep their place, except at the end."""
    cleaned = [clean(cell) for cell in cells]
    while cleaned and not cleaned[-1]:
        cleaned.pop()
    return clean(CELL_SEPARATOR.join(cleaned))


def link(role: Role, block: Block) -> Link:
    return Link(role, block.start, block.end)


class Builder:
    """Collects blocks in reading order, and works out the headings and lead-ins that govern each."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.warnings: list[str] = []
        self._headings: list[Block] = []
        self._lead_ins: list[tuple[int, Link]] = []

    @property
    def position(self) -> int:
        """Where the next block will start."""
        return self.blocks[-1].end + 1 if self.blocks else 0

    def add(
        self, kind: BlockKind, text: str, *, level: int = 0, locator: str | None = None, context: Iterable[Link] = ()
    ) -> Block | None:
        """Add a block, unless it is empty. `level` is a heading's rank or an item's depth, from 1."""
        text = clean(text)
        if not text:
            return None
        limits.check(self.position + len(text), limits.CHARACTERS, "characters")
        if kind == "heading":
            self._headings = [heading for heading in self._headings if heading.level < level]
        governing = [link("heading", heading) for heading in self._headings] if kind != "note" else []
        block = Block(kind, self.position, text, level, locator)
        block = block._replace(context=(*governing, *self._lead_ins_of(block), *context))
        if kind == "heading":
            self._headings.append(block)
        self.blocks.append(block)
        return block

    def reading(self) -> Reading:
        return Reading(tuple(self.blocks), warnings=tuple(dict.fromkeys(self.warnings)))

    def close_sections(self) -> None:
        """End the reach of all headings and lead-ins so far, as at a new slide, sheet or attachment."""
        self._headings, self._lead_ins = [], []

    def _lead_ins_of(self, block: Block) -> list[Link]:
        """A lead-in governs the list that follows it or, if it ends in a colon, the one paragraph."""
        if block.kind == "note":
            return []
        if block.kind == "item":
            depth = max(block.level, 1)
            self._lead_ins = [(above, span) for above, span in self._lead_ins if above < depth]
            governing = [span for _, span in self._lead_ins]
        else:
            depth = 0
            announced = block.kind == "paragraph" and self.blocks and self.blocks[-1].text.endswith((":", "："))
            governing = [span for _, span in self._lead_ins] if announced else []
            self._lead_ins = []
        if block.kind in ("paragraph", "item"):
            closed = block.text.rstrip("\"'”’)").endswith((".", "!", "?", "。"))
            if not closed or re.search(r"\b(following|follows|below)\b[^.]{0,80}\.$", block.text[-100:]):
                start, end = sentence_spans(block.text)[-1]
                self._lead_ins.append((depth, Link("lead_in", block.start + start, block.start + end)))
        return governing

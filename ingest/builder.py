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
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", text).translate(_LIGATURES)).split())


def row_text(cells: Iterable[str]) -> str:
    """A table row. Empty cells keep their place, except at the end. A bar inside a cell becomes a broken bar."""
    cleaned = [clean(cell).replace("|", "¦") for cell in cells]
    while cleaned and not cleaned[-1]:
        cleaned.pop()
    return clean(CELL_SEPARATOR.join(cleaned))


def link(role: Role, block: Block) -> Link:
    return Link(role, block.start, block.end)


def lead_in(block: Block) -> Link | None:
    """The block's last sentence, if that is left open or points ahead."""
    closed = block.text.rstrip("\"'”’)").endswith((".", "!", "?", "。"))
    if closed and not re.search(r"\b(following|follows|below)\b[^.]{0,80}\.$", block.text[-100:]):
        return None
    start, end = sentence_spans(block.text)[-1]
    return Link("lead_in", block.start + start, block.start + end)


class Builder:
    """Collects blocks in reading order, and works out the headings and lead-ins that govern each."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.warnings: list[str] = []
        self._headings: list[Block] = []
        self._lead_ins: list[tuple[int, Link]] = []
        self._announced = False

    @property
    def position(self) -> int:
        """Where the next block will start."""
        return self.blocks[-1].end + 1 if self.blocks else 0

    @property
    def headings(self) -> list[Link]:
        """The headings that govern the next block."""
        return [link("heading", heading) for heading in self._headings]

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
        governing = self.headings if kind != "note" else []
        block = Block(kind, self.position, text, level, locator)
        block = block._replace(context=(*governing, *self._lead_ins_of(block), *context))
        if kind == "heading":
            self._headings.append(block)
        self.blocks.append(block)
        return block

    def extend(self, blocks: Iterable[Block]) -> None:
        """Append all the blocks of another reading, with the context that they have."""
        self.close_sections()
        shift = self.position
        for block in blocks:
            context = tuple(Link(role, start + shift, end + shift) for role, start, end in block.context)
            self.blocks.append(block._replace(start=block.start + shift, context=context))
        limits.check(self.position, limits.CHARACTERS, "characters")

    def reading(self) -> Reading:
        return Reading(tuple(self.blocks), warnings=tuple(dict.fromkeys(self.warnings)))

    def close_sections(self) -> None:
        """End the reach of all headings and lead-ins so far, as at a new slide, sheet or attachment."""
        self._headings, self._lead_ins = [], []

    def close_lists(self) -> None:
        """Keep the blocks so far from introducing what comes next."""
        self._lead_ins = []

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
            announced = block.kind == "paragraph" and self._announced
            governing = [span for _, span in self._lead_ins] if announced else []
            self._lead_ins = []
        self._announced = block.text.endswith((":", "："))
        if block.kind in ("paragraph", "item") and (span := lead_in(block)):
            self._lead_ins.append((depth, span))
        return governing

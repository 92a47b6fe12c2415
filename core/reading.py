"""What a reader makes of a file. Every offset counts code points in `Reading.text`, end excluded."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

BlockKind = Literal["heading", "paragraph", "item", "row", "note"]
Role = Literal["title", "heading", "lead_in", "caption", "header", "antecedent"]

# Between the cells of a row. Empty cells keep their place, so that a row lines up with its header.
CELL_SEPARATOR = " | "


class Link(NamedTuple):
    """A span that governs a block: its heading, its list's lead-in, or its table's caption or header row."""

    role: Role
    start: int
    end: int


class Block(NamedTuple):
    """One line of the text. `locator` places it in a file without pages: "slide 3", "sheet Sales, row 12"."""

    kind: BlockKind
    start: int
    text: str
    level: int = 0
    locator: str | None = None
    context: tuple[Link, ...] = ()

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Page(NamedTuple):
    """A run of text on a physical page. A page has a second run where its footnotes follow a sentence that runs on."""

    page: int
    label: str
    start: int
    end: int
    ocr: bool = False


class Box(NamedTuple):
    """Where a span is on its page as displayed, in shares of the page's width and height from the top left."""

    start: int
    end: int
    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Reading:
    """Blocks, pages and boxes are in text order. `warnings` name whatever, other than a page, was left unread."""

    blocks: tuple[Block, ...]
    pages: tuple[Page, ...] = ()
    boxes: tuple[Box, ...] = ()
    unread_pages: tuple[int, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

"""HTML, and through it Markdown, EPUB chapters and the bodies of emails."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from ...core.errors import ReadError
from ...core.reading import Reading
from .. import limits
from ..builder import Builder, link
from .decoding import decode
from .headers import Row
from .html_pruning import prune
from .numerals import numeral
from .prose import LOOKALIKE_LEVEL, Prose, raised, struck
from .tables import add_table
from .text import add_text
from .unwrapping import join_cjk

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|form|"
    "h1|h2|h3|h4|h5|h6|header|hgroup|hr|legend|li|main|menu|ol|p|pre|section|summary|table|tbody|td|text|textarea|"
    "tfoot|th|thead|tr|ul"
)
_NUMBER_STYLES = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    "none": "none",
}
_NOTE = re.compile(r"\b(?:foot|end|rear)notes?\b|\breferences\b")
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.I)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.I)


def read_html(data: bytes) -> Reading:
    builder = Builder()
    add_html(builder, decode(data), titled=True)
    return builder.reading()


def add_html(builder: Builder, markup: str, *, titled: bool = False, below: int = 0) -> None:
    """Add a page's blocks. Its headings rank under level `below`. If `titled`, its title stands in for an h1."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    # Browsers show what follows these end tags.
    markup = re.sub(r"</(?:body|html)\s*>", "", markup, flags=re.I)
    root = etree.fromstring(markup.encode("utf-8", "replace") or b" ", parser)
    if any(error.level_name == "FATAL" and "depth" in error.message for error in parser.error_log):
        raise ReadError("its content is nested too deeply")
    if root is None:
        return
    title = root.findtext("head/title")
    if hidden_words := prune(root):
        builder.warnings.append(f"hidden text was left out ({hidden_words:,} word{'s' * (hidden_words > 1)})")
    if titled and title and root.find(".//h1") is None:
        builder.add("heading", title, level=1)
    page = _Page(builder, below)
    page.walk(root)
    page.flush()


class _Line:
    """Inline text, collected until a block ends."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.plain = False

    def write(self, text: str | None, bold: bool = False) -> None:
        if text:
            self.parts.append(re.sub(r"\s+", " ", join_cjk(text)))
            self.plain |= not bold and not text.isspace()

    def write_whole(self, element: HtmlElement) -> bool:
        """Write an element that is more than its text, and say whether it was one."""
        tag, style = element.tag, element.get("style", "")
        if tag == "br":
            self.parts.append("\n")
        elif tag == "sup" or (tag == "span" and _RAISED.search(style)):
            self.parts.append(raised(element.text_content(), "".join(self.parts[-3:])))
        elif tag in ("s", "strike") or (tag == "span" and "line-through" in style):
            self.write(struck(element.text_content()))
        elif tag == "select":
            self.write(f" {', '.join(element.xpath('.//option[@selected]/text()'))} ")
        elif tag == "input" and element.get("type") in ("checkbox", "radio"):
            self.write(" ☐ " if element.get("checked") is None else " ☒ ")
        elif tag == "input" and element.get("type", "text") in ("text", "number", "date", "email", "tel"):
            self.write(f" {element.get('value', '')} ")
        else:
            return False
        return True

    def write_flat(self, element: HtmlElement, bold: bool = False) -> _Line:
        """Write all that is in a cell or a heading."""
        bold = bold or _is_bold(element)
        self.write(element.text, bold)
        for child in element:
            if not self.write_whole(child):
                gap = " " * (bool(_BLOCKS.fullmatch(child.tag)))
                self.write(gap)
                self.write_flat(child, bold).write(gap)
            self.write(child.tail, bold)
        return self

    @property
    def text(self) -> str:
        return "".join(self.parts)


class _Page:
    def __init__(self, builder: Builder, below: int) -> None:
        self._builder, self._below = builder, below
        self._prose = Prose(builder)
        self._line = _Line()
        self._depth = 0
        self._number = ""
        self._in_note = False

    def flush(self) -> None:
        line, self._line = self._line, _Line()
        if not line.text.strip():
            return
        if self._in_note:
            self._builder.add("note", self._number + line.text)
        elif self._number:
            self._builder.add("item", self._number + line.text, level=self._depth)
        else:
            self._prose.paragraph(line.text, bold=not line.plain, depth=self._depth)
        self._number = ""

    def walk(self, element: HtmlElement, bold: bool = False) -> None:
        block = bool(_BLOCKS.fullmatch(element.tag))
        if block:
            self.flush()
        if self._line.write_whole(element) or (block and self._add_whole(element)):
            return
        depth, in_note = self._depth, self._in_note
        if block:
            self._depth += element.tag in ("ul", "ol", "menu", "dd")
            named = f"{element.get('epub:type')} {element.get('role')} {element.get('class')}"
            self._in_note |= element.tag != "body" and bool(_NOTE.search(named))
        if element.tag == "figure" and element.find("table") is not None:
            element.find("table").extend(_as_captions(element))
        bold = bold or _is_bold(element)
        numbers = _numbers(element) if element.tag == "ol" else None
        self._line.write(element.text, bold)
        for child in element:
            if numbers and child.tag == "li":
                self.flush()
                self._number = next(numbers)
            self.walk(child, bold)
            self._line.write(child.tail, bold)
        if block:
            self.flush()
            self._number = "" if element.tag == "li" else self._number
        self._depth, self._in_note = depth, in_note

    def _add_whole(self, element: HtmlElement) -> bool:
        """Add a heading, a table of data or preformatted text, and say whether it was one."""
        if element.tag in _HEADINGS and len(element.text_content()) < 500:
            text = self._number + _Line().write_flat(element).text
            self._prose.heading(text, self._below + int(element.tag[1]))
            self._number = ""
        elif element.tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            if element.find("code") is None:
                add_text(self._builder, element.text_content(), below=LOOKALIKE_LEVEL)
            else:
                for line in element.text_content().splitlines():
                    self._builder.add("paragraph", line)
        elif element.tag == "table" and (rows := _data_rows(element)):
            above = [_Line().write_flat(caption).text for caption in element.findall("caption")]
            blocks = [self._builder.add("paragraph", text) for text in (*_strays(element), *above)]
            captions = [link("caption", block) for block in blocks[-1:] if block and above]
            add_table(self._builder, _cells(rows), captions or None)
        else:
            return False
        return True


def _is_bold(element: HtmlElement) -> bool:
    return element.tag in ("b", "strong") or bool(_BOLD.search(element.get("style", "")))


def _as_captions(figure: HtmlElement) -> list[HtmlElement]:
    captions: list[HtmlElement] = figure.findall("figcaption")
    for caption in captions:
        caption.tag = "caption"
    return captions


def _integer(element: HtmlElement, name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.get(name, ""))
    return int(digits[1]) if digits else default


def _numbers(ordered: HtmlElement) -> Iterator[str]:
    items = ordered.findall("li")
    styled = re.search(r"list-style(?:-type)?\s*:\s*([\w-]+)", ordered.get("style", ""))
    style = _NUMBER_STYLES.get(styled[1] if styled else ordered.get("type"), "decimal")
    step = 1 if ordered.get("reversed") is None else -1
    number = _integer(ordered, "start", 1 if step > 0 else len(items))
    for item in items:
        number = _integer(item, "value", number)
        yield "" if style == "none" else f"{numeral(number, style)}. "
        number += step


def _data_rows(table: HtmlElement) -> list[HtmlElement]:
    """The rows of a table of data; none for a table that only lays out the page."""
    rows: list[HtmlElement] = table.xpath("thead/tr") + table.xpath("tr | tbody/tr | form/tr") + table.xpath("tfoot/tr")
    if table.get("role") == "presentation" or not rows:
        return []
    if any(row.find("th") is not None for row in rows):
        return rows
    widest = max(len(row.findall("td")) for row in rows)
    holds_page = next(table.iterdescendants("table", *_HEADINGS), None) is not None or table.xpath(
        ".//td[count(p) > 3]"
    )
    return [] if widest < 2 or holds_page or (len(rows) == 1 and len(table.text_content()) > 200) else rows


def _strays(table: HtmlElement) -> list[str]:
    """Text in a table but in none of its cells, which browsers show above it."""
    texts, pending = [], [table]
    while pending:
        element = pending.pop()
        texts += [element.text or "", *(child.tail or "" for child in element)]
        inside = table is element or element.tag in ("thead", "tbody", "tfoot", "form")
        for child in element:
            if child.tag in ("thead", "tbody", "tfoot", "tr", "form") and inside:
                pending.append(child)
            elif child.tag != "caption" and not (element.tag == "tr" and child.tag in ("td", "th")):
                texts.append(_Line().write_flat(child).text)
    return texts


def _cells(rows: list[HtmlElement]) -> Iterator[Row]:
    # For each column, the last row that a cell from above reaches, and what it shows there.
    reaching: dict[int, tuple[int, str | None]] = {}
    for index, row in enumerate(rows):
        cells: list[str | None] = []
        own = row.xpath("td | th")
        lines = [_Line().write_flat(cell, cell.tag == "th") for cell in own]
        for cell, line in zip(own, lines, strict=True):
            while len(cells) in reaching:
                cells.append(reaching[len(cells)][1])
            last = index + (_integer(cell, "rowspan", 1) or len(rows)) - 1
            for text in (line.text, *[None] * (min(_integer(cell, "colspan", 1), 1000) - 1)):
                if last > index:
                    reaching[len(cells)] = (last, text)
                cells.append(text)
            limits.check(len(cells), limits.CELLS, "table cells")
        cells += [reaching.get(column, (0, ""))[1] for column in range(len(cells), max(reaching, default=-1) + 1)]
        reaching = {column: reach for column, reach in reaching.items() if reach[0] > index}
        named = all(cell.tag == "th" or not line.text.strip() for cell, line in zip(own, lines, strict=True))
        header = row.getparent().tag == "thead" or (named and sum(cell.tag == "th" for cell in own) > 1)
        yield Row(cells, header=header, bold=not any(line.plain for line in lines))

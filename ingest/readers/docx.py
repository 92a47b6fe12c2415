"""Word: the body with its tables and text boxes, then notes, comments, page headers and footers."""

import re
from collections.abc import Iterator
from itertools import islice

from ...core.reading import Block, Link, Reading
from ...core.sentences import sentence_spans
from .. import limits
from ..builder import Builder, clean
from .archive import Archive, Element, attribute, name_of
from .docx_runs import Runs
from .docx_styles import Number, Numbering, Properties, Styles, is_on, properties
from .drawings import add_graphics
from .headers import Row
from .prose import LOOKALIKE_LEVEL, Prose
from .tables import add_table

_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|p\.)? ?\d*(?: ?(?:of|von|/) ?\d*)?\W*", re.I)
_CAPTION = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|表)\s?\d[\d.-]*\b(?! [a-z])")
# A picture this wide and high, 10 cm in Word's units, may well be a scan or a table.
_LARGE_PICTURE = 3_600_000


def read_docx(data: bytes) -> Reading:
    return _Document(Archive(data, ".docx")).read()


def _contents(parent: Element, *names: str) -> Iterator[Element]:
    """The children with these names, also from inside content controls and tracked insertions."""
    for child in parent:
        name = name_of(child)
        if name in names:
            yield child
        elif name == "AlternateContent":
            yield from _contents(next(iter(child), ()), *names)
        elif name not in ("del", "moveFrom"):
            yield from _contents(child, *names)


def _table_rows(table: Element) -> list[Element]:
    return [row for row in _contents(table, "tr") if row.find("{*}trPr/{*}del") is None]


def _is_title(numbered: str) -> bool:
    return numbered[0].isalnum() and len(numbered.split()) <= 9 and not numbered.rstrip().endswith((",", ";", ":"))


def _raise_captions(body: Element) -> None:
    """Move a caption that stands under its table to above it, where rows can point at it."""

    def caption(neighbours: Iterator[Element]) -> Element | None:
        for element in islice(neighbours, 3):
            text = "".join(piece.text or "" for piece in element.iter("{*}t"))
            if text.strip():
                return element if name_of(element) == "p" and _CAPTION.match(text) and len(text) < 300 else None
        return None

    for table in body.findall("{*}body/{*}tbl"):
        if caption(table.itersiblings(preceding=True)) is None and (below := caption(table.itersiblings())) is not None:
            table.addprevious(below)


class _Document:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._main, self._root = archive.main_part("document")
        self._relations = archive.relations(self._main)
        self._styles = Styles(self._part("styles"))
        self._numbering = Numbering(self._part("numbering"), self._styles)
        self._notes = {
            (kind, attribute(note, "id")): note
            for kind in ("footnote", "endnote", "comment")
            if (root := self._part(f"{kind}s")) is not None
            for note in root
        }
        self._builder = Builder()
        self._prose = Prose(self._builder)

    def read(self) -> Reading:
        _raise_captions(self._root)
        self._add_blocks(self._root)
        self._builder.close_sections()
        seen: set[str] = set()
        for kind in ("header", "footer"):
            for part in sorted(self._archive.related(self._main, kind)):
                for text in map(clean, self._texts(self._archive.xml(part), Runs(self._styles))):
                    if text not in seen and not _PAGE_NUMBER.fullmatch(text):
                        seen.add(text)
                        self._builder.add("note", text, locator=f"page {kind}")
        return self._builder.reading()

    def _part(self, kind: str) -> Element | None:
        return next(map(self._archive.xml, self._archive.related(self._main, kind)), None)

    def _read_runs(self, paragraph: Element, runs: Runs) -> Properties:
        own = properties(paragraph.find("{*}pPr"))
        style = self._styles.resolved(own.get("pStyle", "Normal"))
        runs.read(paragraph, style)
        if runs.hidden:
            self._builder.warnings.append("text that is formatted as hidden was left out")
        return style | own

    def _paragraphs(self, parent: Element) -> Iterator[tuple[Element, Runs, Properties, Number | None]]:
        """Paragraphs and tables. A dropped capital, or a paragraph whose mark was deleted, joins the next one."""
        runs = Runs(self._styles)
        elements = list(_contents(parent, "p", "tbl", "altChunk"))
        for element, following in zip(elements, [*elements[1:], None], strict=False):
            if name_of(element) != "p":
                yield element, Runs(self._styles), {}, None
                continue
            settings = self._read_runs(element, runs)
            gone = {"del", "moveFrom"} & properties(element.find("{*}pPr/{*}rPr")).keys()
            dropped_capital = attribute(element.find("{*}pPr/{*}framePr"), "dropCap", "none") != "none"
            if (gone or dropped_capital) and following is not None and name_of(following) == "p":
                continue
            if runs.parts or not gone:
                yield element, runs, settings, self._numbering.next(settings)
            runs = Runs(self._styles)

    def _add_blocks(self, parent: Element) -> None:
        for element, runs, settings, number in self._paragraphs(parent):
            first = len(self._builder.blocks)
            if name_of(element) == "tbl":
                self._add_table(element)
            elif name_of(element) == "altChunk":
                self._builder.warnings.append("an inserted document was not read: open the file in Word and save it")
            elif runs.text.strip() and not re.fullmatch(r"toc \d", settings["name"]):
                self._add_paragraph(runs, settings, number)
            self._add_attached(runs, self._builder.blocks[first:][-1:])

    def _add_paragraph(self, runs: Runs, settings: Properties, number: Number | None) -> None:
        text = f"{number.label} {runs.text}" if number else runs.text
        named = re.fullmatch(r"heading ?(\d)", settings["name"])
        outline = int(named[1]) if named else int(settings.get("outlineLvl", 9)) + 1
        # Contracts often set whole clauses in a heading style, for its numbers.
        is_clause = len(text) > 150 or (
            len(text.split()) > 8 and text.rstrip().endswith((".", ";", ":", " and", " or"))
        )
        if settings["name"] == "title" and not is_clause:
            self._prose.heading(text, 1)
        elif outline < 10 and not is_clause:
            self._prose.heading(text, min(1 + outline, LOOKALIKE_LEVEL - 1))
        elif number and number.label and (runs.bold or runs.text.isupper()) and _is_title(text):
            self._prose.heading(text, LOOKALIKE_LEVEL + number.depth)
        elif number:
            # Word's own bullet and number styles nest by style, each with a list of its own.
            nested = re.fullmatch(r"list (?:bullet|number) (\d)", settings["name"])
            self._builder.add("item", text, level=max(number.depth, int(nested[1]) if nested else 0))
        else:
            self._prose.paragraph(text, bold=runs.bold and settings["name"] != "caption")

    def _add_attached(self, runs: Runs, anchors: list[Block]) -> None:
        """Notes follow their paragraph, and point at the sentence that bears their mark."""
        sentences = sentence_spans(anchors[0].text) if anchors and runs.notes else []
        text = runs.text if runs.notes else ""
        for kind, note_id, offset in runs.notes:
            note = self._notes.pop((kind, note_id), None)
            if note is None:
                continue
            context = []
            if sentences:
                mark = len(anchors[0].text) - len(clean(text[offset:]))
                start, end = next((span for span in reversed(sentences) if span[0] < mark), sentences[0])
                context.append(Link("antecedent", anchors[0].start + start, anchors[0].start + end))
            inner = Runs(self._styles)
            words = " ".join(self._texts(note, inner))
            if kind == "comment" and words.strip():
                words = f"Comment by {attribute(note, 'author') or 'an unnamed author'}: {words}"
            self._builder.add("note", words, locator=kind, context=context)
            self._add_attached(inner, [])
        for drawing in runs.drawings:
            for box in _contents(drawing, "txbxContent"):
                self._add_blocks(box)
            add_graphics(self._builder, self._archive, self._relations, drawing, None)
            area = max((int(e.get("cx", 0)) * int(e.get("cy", 0)) for e in drawing.iter("{*}extent")), default=0)
            if drawing.find(".//{*}OLEObject") is not None:
                self._builder.warnings.append("an embedded object, such as a spreadsheet or an equation, was not read")
            elif area >= _LARGE_PICTURE**2 and drawing.find(".//{*}pic") is not None:
                self._builder.warnings.append("large pictures were not read")

    def _texts(self, parent: Element, summary: Runs) -> Iterator[str]:
        """All the text in a cell, note or header, a paragraph at a time. `summary` gathers what hangs on it."""
        for element, runs, _, number in self._paragraphs(parent):
            for row in _table_rows(element) if name_of(element) == "tbl" else ():
                yield " ".join(text for cell in _contents(row, "tc") for text in self._texts(cell, summary))
            yield f"{number.label} {runs.text}" if number else runs.text
            summary.notes += runs.notes
            summary.bold &= runs.bold
            for drawing in runs.drawings:
                boxes = list(_contents(drawing, "txbxContent"))
                yield from (text for box in boxes for text in self._texts(box, summary))
                yield from (mark.get("string", "") for mark in drawing.iter("{*}textpath"))
                summary.drawings += [] if boxes else [drawing]

    def _add_table(self, table: Element) -> None:
        rows = _table_rows(table)
        cells = [list(_contents(row, "tc")) for row in rows]
        long = len(rows) == 1 and sum(len(text.text or "") for text in table.iter("{*}t")) > 200
        if long or all(len(row) < 2 for row in cells):
            # A frame, or columns of prose.
            for cell in (cell for row in cells for cell in row):
                self._add_blocks(cell)
            return
        attached = Runs(self._styles)
        grid: list[Row] = []
        for row, own in zip(rows, cells, strict=True):
            settings = properties(row.find("{*}trPr"))
            texts: list[str | None] = [""] * min(int(settings.get("gridBefore", 0)), 63)
            attached.bold = True
            for cell in own:
                layout = properties(cell.find("{*}tcPr"))
                text: str | None = " ".join(self._texts(cell, attached))
                if not clean(text or "") and layout.get("vMerge", "restart") != "restart" and grid:
                    text = grid[-1].at(len(texts))
                elif not clean(text or "") and layout.get("hMerge", "restart") != "restart":
                    text = None
                texts += [text, *[None] * (min(int(layout.get("gridSpan", 1)), 63) - 1)]
            limits.check(len(texts) * len(rows), limits.CELLS, "table cells")
            grid.append(Row(texts, header=is_on(settings, "tblHeader"), bold=attached.bold))
        add_table(self._builder, grid)
        self._add_attached(attached, [])

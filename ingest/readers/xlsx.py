"""Excel: every sheet's cells as displayed, with its comments and text boxes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape

from ...core.reading import Reading
from .. import limits
from ..builder import Builder
from .archive import Archive, Element, attribute, name_of
from .drawings import add_graphics, paragraph_text
from .headers import Row
from .number_formats import display
from .prose import raised
from .sheets import add_sheet

# These formats follow the reader's own computer, so their dates are written in the one form that cannot be misread.
_FORMATS = {
    **BUILTIN_FORMATS,
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
    44: '"$"#,##0.00;"$"(#,##0.00);"$"-',
    47: "mm:ss.0",
}
_DEFAULT_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad|Foglio|Planilha|Лист|工作表) ?\d*")
_TRUE = ("1", "true")


@dataclass
class _Sheet:
    """Rows and columns count from 1. Only cells that show something are kept."""

    cells: dict[int, dict[int, str | None]] = field(default_factory=dict)
    bold: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)


def read_xlsx(data: bytes) -> Reading:
    book = _Workbook(data)
    builder = Builder()
    for name, part, hidden in book.sheets():
        builder.close_sections()
        place = f"sheet {name}" + " (hidden)" * hidden
        if part not in book.archive:
            builder.warnings.append(f"{place} is missing from the file")
            continue
        sheet = book.load(part)
        if sheet.cells and not _DEFAULT_NAME.fullmatch(name):
            builder.add("heading", name, level=1, locator=place)
        add_sheet(builder, _rows(sheet, place))
        _add_annotations(builder, book.archive, part, sheet, place)
        if count := len(sheet.uncalculated):
            cells = ", ".join(f"{get_column_letter(column)}{row}" for row, column in sheet.uncalculated[:5])
            builder.warnings.append(
                f"{place}: no value is saved for the formula in {cells}{f' and {count - 5:,} more' * (count > 5)}; "
                "open the file in a spreadsheet and save it"
            )
    return builder.reading()


def xlsx_rows(data: bytes) -> list[list[str]]:
    """The rows of the first visible sheet that holds anything, from row 1, without its empty columns."""
    book = _Workbook(data)
    for _, part, hidden in book.sheets():
        if not hidden and (cells := book.load(part).cells):
            columns = sorted({column for row in cells.values() for column in row})
            limits.check(max(cells) * len(columns), limits.CELLS, "table cells")
            return [[cells.get(row, {}).get(column) or "" for column in columns] for row in range(1, max(cells) + 1)]
    return []


class _Workbook:
    def __init__(self, data: bytes) -> None:
        self.archive = archive = Archive(data, ".xlsx")
        self._main, self._root = archive.main_part("workbook")
        flags = {key for child in self._root for key, value in child.items() if value in _TRUE}
        self._from_1904, self._recalculates = "date1904" in flags, "fullCalcOnLoad" in flags
        shared = archive.related(self._main, "sharedStrings")
        self._strings = [_rich_text(entry) for part in shared for entry in archive.stream(part, "si")]
        self._styles = dict(
            style for part in archive.related(self._main, "styles") for style in _styles(archive.xml(part))
        )

    def sheets(self) -> Iterator[tuple[str, str, bool]]:
        relations = self.archive.relations(self._main)
        for entry in self._root.iterfind("{*}sheets/{*}sheet"):
            relation = relations.get(attribute(entry, "id"))
            yield entry.get("name", ""), relation.part if relation else "", entry.get("state", "visible") != "visible"

    def load(self, part: str) -> _Sheet:
        sheet = _Sheet()
        formulas: list[tuple[int, int, str | None]] = []
        number = count = 0
        for element in self.archive.stream(part, "row", "col", "mergeCell", "oddHeader", "oddFooter"):
            name = name_of(element)
            if name == "row" and name_of(element.getparent()) == "sheetData":
                number = int(element.get("r", number + 1))
                self._load_row(sheet, element, number, formulas)
                count += len(sheet.cells.get(number, ()))
                limits.check(count, limits.CELLS, "table cells")
            elif name == "col" and element.get("hidden") in _TRUE:
                sheet.hidden_columns.append(range(int(element.get("min", 0)), int(element.get("max", 0)) + 1))
            elif name == "mergeCell":
                sheet.merged.append(element.get("ref", ""))
            elif name.startswith("odd"):
                sheet.margins.append(element.text or "")
        # Programs that cannot calculate save 0 for every formula, and ask Excel to work them out.
        stand_ins = self._recalculates and all(value in ("0", None) for _, _, value in formulas)
        for row, column, value in formulas:
            if value is None or stand_ins:
                sheet.uncalculated.append((row, column))
                sheet.cells.get(row, {}).pop(column, None)
        return sheet

    def _load_row(self, sheet: _Sheet, row: Element, number: int, formulas: list[tuple[int, int, str | None]]) -> None:
        cells: dict[int, str | None] = {}
        column, all_bold = 0, True
        for cell in row:
            reference, kind = cell.get("r"), cell.get("t", "n")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            value, formula = None, False
            for child in cell:
                tag = child.tag
                if tag.endswith("}v"):
                    value = child.text or ("" if kind == "str" else None)
                elif tag.endswith("}is"):
                    value, kind = _rich_text(child), "str"
                formula = formula or tag.endswith("}f")
            if formula:
                formulas.append((number, column, value))
            code, bold = self._styles.get(cell.get("s", "0"), ("General", False))
            if value and (text := self._shown(value, kind, code)).strip():
                cells[column] = text
                all_bold &= bold
        if cells:
            sheet.cells[number] = cells
            if all_bold:
                sheet.bold.add(number)
            if row.get("hidden") in _TRUE:
                sheet.hidden_rows.add(number)

    def _shown(self, value: str, kind: str, code: str) -> str:
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in _TRUE else "FALSE"
        if kind == "d" and value[4:5] == "-":
            return display(to_excel(datetime.fromisoformat(value).replace(tzinfo=None)), code)
        return display(float(value), code, from_1904=self._from_1904) if kind == "n" else value


def _is_on(element: Element | None) -> bool:
    return element is not None and element.get("val", "1") in _TRUE


def _styles(root: Element) -> Iterator[tuple[str, tuple[str, bool]]]:
    """Each cell style's number, with its format code and whether it is bold."""
    codes = _FORMATS | {int(e.get("numFmtId", 0)): e.get("formatCode", "") for e in root.iterfind("{*}numFmts/*")}
    bold = {str(index) for index, font in enumerate(root.iterfind("{*}fonts/*")) if _is_on(font.find("{*}b"))}
    for index, style in enumerate(root.iterfind("{*}cellXfs/*")):
        yield str(index), (codes.get(int(style.get("numFmtId", 0)), "General"), style.get("fontId") in bold)


def _rich_text(holder: Element) -> str:
    parts: list[str] = []
    for child in holder:
        name = name_of(child)
        if name == "t":
            parts.append(child.text or "")
        elif name == "r":
            text = child.findtext("{*}t") or ""
            up = child.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
            parts.append(raised(text, "".join(parts[-3:])) if up else text)
    return str(unescape("".join(parts)))


def _rows(sheet: _Sheet, place: str) -> Iterator[Row]:
    numbers = sorted(number for number, cells in sheet.cells.items() if cells)
    used = {column for cells in sheet.cells.values() for column in cells}
    # One empty column stands for each run of them.
    columns = sorted(used | {column + 1 for column in used})
    _fill_merged(sheet, numbers, columns)
    hidden = [column for column in columns if any(column in run for run in sheet.hidden_columns)]
    previous = 0
    for number in numbers:
        if number > previous + 1:
            yield Row(())
        cells, previous = sheet.cells[number], number
        locator = f"{place}, row {number}"
        if number in sheet.hidden_rows:
            locator += " (hidden)"
        elif unseen := [get_column_letter(column) for column in hidden if cells.get(column)]:
            locator += f" (hidden: column {', '.join(unseen)})"
        shown = [cells.get(column, "") for column in columns[: bisect_right(columns, max(cells))]]
        yield Row(shown, locator, bold=number in sheet.bold)


def _fill_merged(sheet: _Sheet, numbers: list[int], columns: list[int]) -> None:
    """A merged cell shows in each of its rows. Only rows and columns that are in use are touched."""
    touched = 0
    for reference in sheet.merged:
        left, top, right, bottom = range_boundaries(reference)
        if None in (left, top) or not (text := sheet.cells.get(top, {}).get(left)):
            continue
        covered = columns[bisect_right(columns, left) : bisect_right(columns, right)]
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            touched += 1 + len(covered)
            limits.check(touched, limits.CELLS, "table cells")
            sheet.cells[number].update({left: text, **dict.fromkeys(covered)})


def _add_annotations(builder: Builder, archive: Archive, part: str, sheet: _Sheet, place: str) -> None:
    for drawing in archive.related(part, "drawing"):
        root = archive.xml(drawing)
        for fallback in root.findall(".//{*}Fallback"):
            fallback.clear()
        for paragraph in root.iterfind(".//{*}txBody/{*}p"):
            builder.add("paragraph", paragraph_text(paragraph), locator=f"{place}, text box")
        add_graphics(builder, archive, archive.relations(drawing), root, place)
        if not sheet.cells and root.find(".//{*}pic") is not None:
            builder.warnings.append(f"the pictures that make up {place} were not read")
    for comments in archive.related(part, "comments"):
        for comment in archive.xml(comments).iter("{*}comment"):
            text = " ".join(map(_rich_text, comment.iterfind("{*}text")))
            # A threaded comment's copy here starts with a notice for old versions of Excel.
            text = text.partition("\nComment:")[2] or text
            cell = comment.get("ref")
            builder.add("note", f"Comment on {cell}: {text}", locator=f"{place}, cell {cell}", context=builder.headings)
    for margin in sheet.margins:
        text = re.sub(r'&(?:"[^"]*"|K\w\w[\w+-]\w{3}|\d+|[A-Z])|&(&)', lambda code: code[1] or " ", margin)
        if text.split() not in (["Page"], ["Page", "of"]) and any(map(str.isalnum, text)):
            builder.add("note", text, locator=f"{place}, page header or footer")

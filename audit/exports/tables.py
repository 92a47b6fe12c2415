"""CSV and XLSX: a row for each claim and citation, and one for each answer that has no claim to show."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import zip_longest

from ...core.records import Answer, Citation
from .dossier import Dossier, Entry, models, outcome, remarks, searched, visible

Cell = str | float | None
Row = dict[str, Cell]

# With their widths in a workbook, in characters.
COLUMNS = {
    "answer_id": 14,
    "question": 36,
    "status": 12,
    "claim_number": 9,
    "claim": 48,
    "verdict": 14,
    "withheld": 11,
    "score": 8,
    "reason": 30,
    "relation": 11,
    "quote": 48,
    "context": 34,
    "document": 24,
    "page": 8,
    "printed_page": 10,
    "locator": 14,
    "source_now": 18,
    "review": 14,
    "review_history": 44,
    "notes": 44,
    "origin": 11,
    "mode": 10,
    "searched": 20,
    "created": 28,
    "ocr": 7,
    "version": 10,
    "start": 9,
    "end": 9,
    "sha256": 38,
    "models": 110,
    "continued": 12,
}
# A spreadsheet's cell holds 32,767 UTF-16 units, and a character may take two.
_LONGEST_CELL = 16_000
_RUNS_AS_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_TINTS = {"supported": "#DFF3E3", "partial": "#FFF1CC", "contradicted": "#FBDDD9", "unsupported": "#FBDDD9"}
_MOST_ROWS = 1_048_575
_TALLEST_ROW = 409


def rows(dossier: Dossier) -> Iterator[list[Cell]]:
    """A text too long for one cell goes on in further rows, which are marked `continued`."""
    for answer in dossier.answers:
        for row in _rows(dossier, answer):
            for number, part in enumerate(zip_longest(*(_parts(row.get(name)) for name in COLUMNS))):
                keys = {"answer_id": answer.id, "claim_number": row.get("claim_number"), "continued": "yes"}
                yield list((dict(zip(COLUMNS, part, strict=True)) | (keys if number else {})).values())


def _parts(cell: Cell) -> list[Cell]:
    if not isinstance(cell, str):
        return [cell]
    text = visible(cell)
    return [text[start : start + _LONGEST_CELL] for start in range(0, len(text), _LONGEST_CELL)] or [None]


def _rows(dossier: Dossier, answer: Answer) -> Iterator[Row]:
    shared: Row = {
        "answer_id": answer.id,
        "question": answer.question,
        "status": answer.status,
        "notes": "\n".join(remarks(answer)),
        "mode": answer.mode,
        "searched": searched(answer),
        "created": answer.created,
        "models": "\n".join(models(answer)),
    }
    if not answer.claims:
        yield shared | {"reason": outcome(answer)}
    for entry in dossier.entries(answer):
        for source in [_source(dossier, *found) for found in entry.sources] or [{}]:
            yield shared | _claim(entry) | source


def _claim(entry: Entry) -> Row:
    return {
        "claim_number": entry.number,
        "claim": entry.claim.text,
        "verdict": entry.claim.verdict,
        "withheld": "yes" if entry.withheld else "no",
        "score": entry.claim.score,
        "reason": entry.claim.reason,
        "origin": entry.claim.origin,
        "review": entry.reviews[-1].outcome if entry.reviews else None,
        "review_history": "\n".join(review.summary for review in entry.reviews),
    }


def _source(dossier: Dossier, relation: str, citation: Citation) -> Row:
    change = dossier.changes.get(citation)
    copied = ("quote", "document", "page", "locator", "version", "start", "end", "sha256")
    return {name: getattr(citation, name) for name in copied} | {
        "relation": relation,
        "context": "\n".join(f"{span.role.replace('_', '-')}: {span.quote}" for span in citation.context),
        "printed_page": citation.page_label,
        "source_now": f"{change.status}: {change.reason}" if change else "holds",
        "ocr": "yes" if citation.ocr else "no",
    }


def write_csv(dossier: Dossier) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for row in rows(dossier):
        writer.writerow(f"'{cell}" if isinstance(cell, str) and _RUNS_AS_FORMULA.match(cell) else cell for cell in row)
    return output.getvalue().encode("utf-8-sig")  # Without the mark, Excel takes UTF-8 for the local code page.


def _height(row: list[Cell]) -> float:
    """In points. Not every spreadsheet program fits a row to its wrapped text, so the lines are estimated."""
    lines = (
        sum(1 + int(1.1 * len(line) / width) for line in cell.split("\n"))
        for cell, width in zip(row, COLUMNS.values(), strict=True)
        if isinstance(cell, str)
    )
    return min(15 * max(lines) + 4, _TALLEST_ROW)


def write_xlsx(dossier: Dossier) -> bytes:
    from xlsxwriter import Workbook

    output, table = io.BytesIO(), list(rows(dossier))
    # in_memory: otherwise the quotes would pass through the system's temporary folder.
    with Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"title": "Audit", "comments": f"Exported by {dossier.generator}, {dossier.exported}"})
        # "@" keeps a text from turning into a formula when someone edits its cell.
        base = {"valign": "top", "text_wrap": True, "bottom": 1, "bottom_color": "#D9D9D9"}
        number, text = book.add_format(base | {"align": "center"}), book.add_format(base | {"num_format": "@"})
        tinted = {verdict: book.add_format(base | {"bg_color": tint}) for verdict, tint in _TINTS.items()}
        heading = book.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#25364A", "valign": "vcenter"})
        for first in range(0, len(table) or 1, _MOST_ROWS):
            part = table[first : first + _MOST_ROWS]
            sheet = book.add_worksheet(f"Claims {first // _MOST_ROWS + 1}" if first else "Claims")
            for column, (name, width) in enumerate(COLUMNS.items()):
                sheet.set_column(column, column, max(width, len(name) + 4))
                sheet.write_string(0, column, name, heading)
                for line, row in enumerate(part, 1):
                    if isinstance(cell := row[column], str):
                        sheet.write_string(line, column, cell, tinted.get(cell, text) if name == "verdict" else text)
                    else:
                        sheet.write(line, column, cell, number)
            for line, row in enumerate(part, 1):
                sheet.set_row(line, _height(row))
            sheet.freeze_panes(1, 2)
            sheet.autofilter(0, 0, len(part), len(COLUMNS) - 1)
            sheet.set_landscape()
            sheet.fit_to_pages(4, 0)
            sheet.repeat_rows(0)
    return output.getvalue()

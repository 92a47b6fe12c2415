"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from ...core.errors import ReadError
from ...core.reading import Reading
from .. import limits
from ..builder import Builder
from .decoding import decode
from .headers import Row
from .sheets import add_sheet

# In the order that settles a tie: a comma is the likeliest to be part of a value.
_DELIMITERS = "\t;|,"


def read_csv(data: bytes) -> Reading:
    builder = Builder()
    add_sheet(builder, (Row(cells, f"row {number}") for number, cells in enumerate(csv_rows(data), 1)))
    return builder.reading()


def csv_rows(data: bytes) -> list[list[str]]:
    """Every row as a spreadsheet would show it, the empty ones too."""
    text = decode(data)
    if text.startswith("```"):
        # Copied from a chat or a Markdown page, with its fence.
        text = re.sub(r"^```\w*(?=\s*$)", "", text, flags=re.M)
    limits.check(len(text), limits.CHARACTERS, "characters")
    csv.field_size_limit(limits.CHARACTERS)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text[:200_000], candidate))
    return [
        [cell[2:-1] if re.fullmatch(r'="[^"]*"', cell) else cell for cell in row] for row in _parse(text, delimiter)
    ]


def _fit(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into the same number of cells. Title rows do not count."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [row for row in islice(reader, 200) if "".join(row).strip()]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    # One column of sentences or decimal commas, under a header that has no comma.
    broken = (row for row in rows if len(row) > 1)
    if delimiter == "," and len(rows[0]) == 1 and all(_is_one_value(",".join(row)) for row in broken):
        return 0
    count = max(widths.values())
    return count if count > 1 or len(rows[0]) > 1 else 0


def _is_one_value(line: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+,\d+", line)) or line.rstrip().endswith((".", "?"))


def _parse(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        # Tab-separated files often have no quoting, so that a quotation mark is just text.
        if delimiter == "\t":
            return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, quoting=csv.QUOTE_NONE))
        lenient = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))
        if "end of data" in str(error) or any("\n" in cell for cell in lenient[len(rows)]):
            raise ReadError(f'row {len(rows) + 1} opens a quotation mark (") that it does not close') from error
        return lenient
    return rows

"""Limits on one file, well above real use. Past one, the file is refused with the limit's name."""

from ..core.errors import ReadError

FILE_BYTES = 500_000_000
PAGES = 10_000
CHARACTERS = 50_000_000
# What a zip-based file (DOCX, PPTX, XLSX, EPUB) may unpack to.
UNPACKED_BYTES = 1_000_000_000
# One part of it that is held in memory whole. Worksheets are streamed.
PART_BYTES = 200_000_000
PARTS = 100_000
ATTACHMENTS = 1_000
# Messages attached to messages.
NESTING = 10
PIXELS = 150_000_000
# Cells of one table, the empty ones between the others included.
CELLS = 20_000_000


def check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise ReadError(f"it is past the limit of {limit:,} {unit} for one file")

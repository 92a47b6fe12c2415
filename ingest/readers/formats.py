"""Picks the reader for a file by its name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from ...core.errors import ReadError
from ...core.reading import Reading
from .. import limits


class _Reader(NamedTuple):
    """Raise `version` whenever a reader's output changes, so that libraries read their files again."""

    name: str
    version: int
    module: str
    suffixes: str


_READERS = {
    suffix: reader
    for reader in (
        _Reader("text", 1, ".text", ".txt .text .log"),
        _Reader("markdown", 1, ".markdown", ".md .markdown"),
        _Reader("html", 1, ".html", ".html .htm .xhtml"),
        _Reader("docx", 1, ".docx", ".docx .docm .dotx"),
        _Reader("pptx", 1, ".pptx", ".pptx .pptm .ppsx"),
        _Reader("xlsx", 1, ".xlsx", ".xlsx .xlsm"),
        _Reader("csv", 1, ".delimited", ".csv .tsv"),
        _Reader("epub", 1, ".epub", ".epub"),
        _Reader("eml", 1, ".eml", ".eml"),
        _Reader("pdf", 2, "..pdf.reader", ".pdf"),
        _Reader("image", 1, "..pdf.scans", ".png .jpg .jpeg .tif .tiff"),
    )
    for suffix in reader.suffixes.split()
}
SUFFIXES = frozenset(_READERS)

_ADVICE = {
    suffix: advice
    for suffixes, advice in {
        ".doc .dot .rtf .odt .pages .wpd": "save it as .docx or PDF",
        ".xls .xlsb .ods .numbers": "save it as .xlsx",
        ".ppt .pps .odp .key": "save it as .pptx or PDF",
        ".msg .mbox .pst .ost .emlx": "save each message as .eml",
        ".mht .mhtml .webarchive .xps .djvu": "save it as PDF",
        ".mobi .azw .azw3": "save it as .epub",
        ".heic .webp .gif .bmp": "save it as PNG or JPEG",
        ".zip .7z .rar .tar .gz .tgz": "unpack it first",
    }.items()
    for suffix in suffixes.split()
}


def reader_version(name: str) -> str | None:
    """Such as "docx/1", or None if no reader takes this type of file."""
    reader = _READERS.get(_suffix(name))
    return f"{reader.name}/{reader.version}" if reader else None


def why_unsupported(name: str) -> str:
    suffix = _suffix(name)
    if not suffix:
        return "its name has no suffix to tell its type by: add one, such as .txt or .pdf"
    return f"{suffix} files are not supported" + (f": {_ADVICE[suffix]}" if suffix in _ADVICE else "")


def read(name: str, data: bytes, *, password: str | None = None, on_page: Callable[[], None] | None = None) -> Reading:
    """Read one file, or raise ReadError with the cause. `on_page` is called for each page of a PDF or scan."""
    reader = _READERS.get(_suffix(name))
    if reader is None:
        raise ReadError(why_unsupported(name))
    if not data:
        raise ReadError("the file is empty")
    limits.check(len(data), limits.FILE_BYTES, "bytes")
    module = import_module(reader.module, __package__)
    if reader.name == "pdf":
        reading: Reading = module.read_pdf(data, password, on_page=on_page)
    elif reader.name == "image":
        reading = module.read_image(data, on_page=on_page)
    else:
        with _explaining_damage():
            options = {"password": password, "on_page": on_page} if reader.name == "eml" else {}
            reading = getattr(module, f"read_{reader.name}")(data, **options)
    if not reading.blocks:
        raise ReadError("; ".join(("no text was found in it", *reading.warnings)))
    return reading


def read_rows(name: str, data: bytes) -> list[list[str]]:
    """The cells of a CSV or TSV file, or of a workbook's first sheet, as displayed. Empty rows keep their place."""
    reader = _READERS.get(_suffix(name))
    if reader is None or reader.name not in ("csv", "xlsx"):
        raise ReadError("it is not a .csv, .tsv or .xlsx file")
    limits.check(len(data), limits.FILE_BYTES, "bytes")
    with _explaining_damage():
        rows: list[list[str]] = getattr(import_module(reader.module, __package__), f"{reader.name}_rows")(data)
    return rows


@contextmanager
def _explaining_damage() -> Iterator[None]:
    """Any value in a file can be missing or malformed, and parsers meet that in many ways."""
    try:
        yield
    except RecursionError as error:
        raise ReadError("its content is nested too deeply") from error
    except (ValueError, LookupError, ArithmeticError, TypeError, AttributeError) as error:
        raise ReadError(f"the file is damaged ({error})") from error


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()

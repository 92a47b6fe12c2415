"""Email, with its attachments."""

import mimetypes
import re
from bisect import bisect_right
from collections.abc import Callable
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from ...core.errors import ReadError
from ...core.reading import Block, Reading
from .. import limits
from ..builder import Builder, clean
from . import formats
from .decoding import decode, without_colours
from .html import add_html
from .text import add_text

_SHOWN_HEADERS = ("From", "To", "Cc", "Bcc", "Date")
_SIGNATURES = ("pkcs7-signature", "pgp-signature")
# Pictures in the body that are smaller than this are logos and icons.
_SMALLEST_PICTURE_BYTES = 15_000


def read_eml(data: bytes, *, password: str | None = None, on_page: Callable[[], None] | None = None) -> Reading:
    return _Mail(password, on_page, 0).read(_parse(data))


def _parse(data: bytes) -> EmailMessage:
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
        data = decode(data).encode()
    message = message_from_bytes(data.lstrip(), policy=policy.default)
    if not message.keys():
        raise ReadError("it is not an email: it has no headers")
    return message


def _header(message: EmailMessage, name: str) -> str:
    """As it was written. Parsing a header as addresses or a date would drop whatever is not valid."""
    values = (value for key, value in message.raw_items() if key.lower() == name.lower())
    raw = re.sub(r"[\r\n]", "", ", ".join(values)).encode("utf-8", "surrogateescape")
    return str(policy.default.header_factory("Subject", raw.decode() if raw.isascii() else decode(raw)))


def _payload(part: EmailMessage) -> bytes:
    # With a space after "base64", the standard library would hand back the code as if it were the text.
    if encoding := part["Content-Transfer-Encoding"]:
        part.replace_header("Content-Transfer-Encoding", encoding.cte)
    return cast(bytes, part.get_payload(decode=True) or b"")


def _text(part: EmailMessage) -> str:
    charset = part.get_content_charset("ascii")
    try:
        # Mail that says Latin-1 is Windows-1252, with "€" and curly quotes.
        text = without_colours(_payload(part)).decode("cp1252" if charset in ("iso-8859-1", "latin1") else charset)
    except LookupError, ValueError:
        text = decode(_payload(part))
    if str(part.get_param("format")).lower() == "flowed":
        return re.sub(r"(?<!^--) \r?\n>* ?(?=\S)", "" if part.get_param("delsp") == "yes" else " ", text, flags=re.M)
    return text


class _Mail:
    def __init__(self, password: str | None, on_page: Callable[[], None] | None, depth: int) -> None:
        limits.check(depth, limits.NESTING, "messages inside one another")
        self._password, self._on_page, self._depth = password, on_page, depth
        self._builder = Builder()
        self._attachments: list[EmailMessage] = []

    def read(self, message: EmailMessage) -> Reading:
        self._builder.add("heading", _header(message, "Subject"), level=1)
        for name in _SHOWN_HEADERS:
            if value := _header(message, name).strip():
                self._builder.add("paragraph", f"{name}: {value}")
        self._builder.close_lists()
        self._add_body(message)
        limits.check(len(self._attachments), limits.ATTACHMENTS, "attachments")
        for number, part in enumerate(self._attachments, 1):
            self._add_attachment(part, number)
        return self._builder.reading()

    def _add_body(self, part: EmailMessage) -> None:
        kind = part.get_content_type()
        if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in part.defects):
            self._builder.warnings.append("the message is cut short, so its end may be missing")
        if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
            self._builder.warnings.append("the message is encrypted or sealed, so its body was not read")
        elif kind == "multipart/alternative" and part.is_multipart():
            self._add_richest(cast(list[EmailMessage], part.get_payload()))
        elif kind.startswith("multipart/") and part.is_multipart():
            for child in cast(list[EmailMessage], part.get_payload()):
                self._add_body(child)
        elif kind == "text/html" and not _is_attached(part):
            add_html(self._builder, _text(part), below=1)
        elif kind.startswith(("text/", "multipart/")) and not _is_attached(part):
            add_text(self._builder, _text(part), below=1)
        elif not kind.endswith(_SIGNATURES):
            self._attachments.append(part)

    def _add_richest(self, alternatives: list[EmailMessage]) -> None:
        """One form of the body, by preference HTML, which keeps tables. An invitation beside it is read as well."""
        forms = [
            part for part in alternatives if part.is_multipart() or part.get_content_subtype() in ("plain", "html")
        ]
        start = self._builder.position
        for part in sorted(forms, key=lambda form: form.get_content_subtype() == "plain"):
            if self._builder.position == start:
                self._add_body(part)
            else:
                self._attachments += [inner for inner in part.walk() if inner.get_filename()]
        for part in alternatives:
            if part not in forms and (self._builder.position == start or part.get_content_subtype() == "calendar"):
                self._add_body(part)

    def _add_attachment(self, part: EmailMessage, number: int) -> None:
        suffix = ".eml" if part.is_multipart() else _suffix_for(part)
        name = clean(part.get_filename() or "") or f"{number}{suffix}"
        place = f"attachment {name}"
        try:
            reading = self._read_attachment(part, name if "." in name else name + suffix)
        except ReadError as error:
            self._builder.warnings.append(f"{place} was not read: {error}")
            return
        starts = [page.start for page in reading.pages]

        def locate(block: Block) -> str:
            if not starts:
                return ", ".join(filter(None, (place, block.locator)))
            page = reading.pages[max(bisect_right(starts, block.start) - 1, 0)]
            return f"{place}, p. {page.label}" + " (OCR)" * page.ocr

        self._builder.extend(block._replace(locator=locate(block)) for block in reading.blocks)
        self._builder.warnings += [f"{place}: {warning}" for warning in reading.warnings]
        self._builder.warnings += [f"{place}: page {page} was not read" for page in reading.unread_pages]

    def _read_attachment(self, part: EmailMessage, name: str) -> Reading:
        if part.is_multipart() or name.lower().endswith(".eml"):
            inner = cast(EmailMessage, part.get_payload(0)) if part.is_multipart() else _parse(_payload(part))
            return _Mail(self._password, self._on_page, self._depth + 1).read(inner)
        data = _payload(part)
        inline = part.get_content_maintype() == "image" and part["Content-ID"] and not part.is_attachment()
        if inline and len(data) < _SMALLEST_PICTURE_BYTES:
            raise ReadError("it is a small picture in the body")
        return formats.read(name, data, password=self._password, on_page=self._on_page)


def _is_attached(part: EmailMessage) -> bool:
    return part.is_attachment() or bool(part.get_filename())


def _suffix_for(part: EmailMessage) -> str:
    """From Python's own table, not the system's, so that every machine gives the same name."""
    return next(iter(mimetypes.MimeTypes().types_map_inv[True].get(part.get_content_type(), ())), "")

"""Shows where a span is: its exact boxes, and its page with them marked. For PDFs and image files alike."""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import closing
from difflib import SequenceMatcher

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw, ImageFont

from ...core.errors import NotFoundError, ReadError
from ...core.reading import Box
from .document import Floats, opened
from .geometry import centred_in, page_box, shares
from .glyphs import glyphs_of
from .layout import is_right_to_left
from .scans import displayed, opened_image, page_count

_MARKER_PEN = (255, 232, 110)
_MOST_PIXELS = 25_000_000
_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"II", b"MM")

# A page's characters, and their boxes in shares of the page.
_Letters = tuple[list[str], Floats]


def is_image(data: bytes) -> bool:
    return data.startswith(_IMAGE_SIGNATURES)


def exact_boxes(
    data: bytes, text: str, boxes: Sequence[Box], start: int, end: int, password: str | None = None
) -> list[Box]:
    """The boxes of `text[start:end]` alone, from the stored ones. `text` is the whole text of the reading.

    A line is cut at its characters, or by their usual widths where the page has none, as on a scan.
    """
    touched = [box for box in boxes if box.start < end and box.end > start]
    partial = {box.page for box in touched if box.start < start or box.end > end}
    letters: dict[int, _Letters] = {}
    if partial and not is_image(data):
        with opened(data, password) as document:
            letters = {number: _letters(_page(document, number)) for number in partial}
    return [
        box
        if start <= box.start and box.end <= end
        else _cut(box, text[box.start : box.end], start, end, letters.get(box.page))
        for box in touched
    ]


def _page(document: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    _check_page(number, len(document))
    try:
        return document[number - 1]
    except pdfium.PdfiumError as error:
        raise ReadError(f"page {number} is damaged") from error


def _check_page(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise NotFoundError(f"there is no page {number}: the document has {count}")


def _letters(page: pdfium.PdfPage) -> _Letters:
    glyphs = glyphs_of(page.get_textpage())
    return list(map(chr, glyphs.codes.tolist())), shares(glyphs.boxes, page_box(page), page.get_rotation() // 90)


def _cut(box: Box, line: str, start: int, end: int, letters: _Letters | None) -> Box:
    first, last = max(start - box.start, 0), min(end, box.end) - box.start
    box = box._replace(start=box.start + first, end=box.start + last)
    upright = box.bottom - box.top > box.right - box.left and len(line) > 4
    found = _matched(box, line, first, last, letters, upright) if letters else None
    if found is not None:
        (left, top), (right, bottom) = found[:, :2].min(axis=0).tolist(), found[:, 2:].max(axis=0).tolist()
        return box._replace(top=top, bottom=bottom) if upright else box._replace(left=left, right=right)
    if upright:
        # Nothing says whether a sideways scan reads up or down, so the whole line stands.
        return box
    font = ImageFont.load_default(40)
    widths = np.cumsum(
        [0, *(font.getlength(letter) if letter.isascii() else 40 if letter >= "\u2e80" else 22 for letter in line)]
    )
    cuts = widths[[first, last]] / max(widths[-1], 1)
    left, right = (box.left + (1 - cuts[::-1] if is_right_to_left(line) else cuts) * (box.right - box.left)).tolist()
    return box._replace(left=left, right=right)


def _matched(box: Box, line: str, first: int, last: int, letters: _Letters, upright: bool) -> Floats | None:
    """The boxes of the page's characters that spell `line[first:last]`, whichever way the line runs."""
    characters, places = letters
    inside = np.flatnonzero(centred_in(places, np.array([box[3:]]))[:, 0])
    stored = _decomposed((letter, at) for at, letter in enumerate(line) if letter != " ")
    attempts = []
    for along in (places[inside, int(upright)], -places[inside, 2 + upright]):
        drawn = _decomposed((characters[at], at) for at in inside[np.argsort(along, kind="stable")].tolist())
        matcher = SequenceMatcher(None, [part for part, _ in stored], [part for part, _ in drawn], autojunk=False)
        blocks = matcher.get_matching_blocks()
        attempts.append([(stored[a + step][1], drawn[b + step][1]) for a, b, size in blocks for step in range(size)])
    pairs = max(attempts, key=len)
    chosen = [glyph for offset, glyph in pairs if first <= offset < last]
    return places[chosen] if chosen and len(pairs) > 0.7 * len(stored) else None


def _decomposed(letters: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    return [(part, at) for letter, at in letters for part in unicodedata.normalize("NFKD", letter)]


def render_page(
    data: bytes, page: int, highlights: Sequence[Box] = (), password: str | None = None, width: int = 1200
) -> bytes:
    """A PNG of the page as it is displayed, with those of the highlights that are on it."""
    if is_image(data):
        with opened_image(data) as image:
            _check_page(page, page_count(image))
            picture = displayed(image, page, 2 * width)
        scale = _scale(picture.width, picture.height, width)
        picture = picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))
    else:
        with opened(data, password) as document:
            shown = _page(document, page)
            across, down = shown.get_size()
            with closing(shown.render(scale=_scale(across, down, width) * (1 - 1e-9))) as bitmap:
                picture = bitmap.to_pil().convert("RGB")
    pen = Image.new("RGB", picture.size, "white")
    draw = ImageDraw.Draw(pen)
    for box in highlights:
        if box.page == page:
            draw.rectangle((np.array(box[3:]) * np.tile(picture.size, 2)).tolist(), fill=_MARKER_PEN)
    output = io.BytesIO()
    ImageChops.multiply(picture, pen).save(output, "PNG", compress_level=3)
    return output.getvalue()


def _scale(across: float, down: float, width: int) -> float:
    return min(width / across, float(np.sqrt(_MOST_PIXELS / (across * down))))

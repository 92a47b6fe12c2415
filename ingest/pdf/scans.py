"""Reads PNG, JPEG and TIFF scans."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps

from ...core.errors import ReadError
from ...core.reading import Reading
from .. import limits
from .assembly import assemble
from .layout import Sheet
from .ocr import LONGEST_SIDE, scale_for, scanned_sheet

_FORMATS = ("PNG", "JPEG", "TIFF")
# What Pillow raises on a damaged file.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError)


def read_image(data: bytes, *, on_page: Callable[[], None] | None = None) -> Reading:
    """Each frame of a TIFF is a page. `on_page` is called after each."""
    sheets = []
    with opened_image(data) as image:
        count = page_count(image)
        for number in range(1, count + 1):
            try:
                picture = displayed(image, number, LONGEST_SIDE)
            except _DAMAGE:
                if count == 1:
                    raise
                sheets.append(Sheet(number, unread=True))
            else:
                sheets.append(scanned_sheet(picture, number)[0])
            if on_page:
                on_page()
    return assemble(sheets)


@contextmanager
def opened_image(data: bytes) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        with image:
            yield image
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except _DAMAGE as error:
        raise ReadError("it is damaged, or is not a PNG, JPEG or TIFF image") from error


def _too_large() -> ReadError:
    return ReadError(f"it is over the limit of {limits.PIXELS:,} pixels a page")


def page_count(image: Image.Image) -> int:
    """The other frames of a PNG or JPEG are animation or previews."""
    count: int = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > limits.PAGES:
        raise ReadError(f"it has {count:,} pages, and the limit is {limits.PAGES:,} pages")
    return count


def displayed(image: Image.Image, number: int, longest_side: int) -> Image.Image:
    """A page as a viewer shows it: the right way up, on white, with square pixels."""
    image.seek(number - 1)
    if image.width * image.height > limits.PIXELS:
        raise _too_large()
    across, down = (float(value) for value in image.info.get("dpi", (1, 1)))
    picture = ImageOps.exif_transpose(image)
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture, np.float32)
        picture = Image.fromarray((values * (255 / max(float(values.max()), 1e-6))).astype(np.uint8))
    elif picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    # A fax has half as many rows to the inch as columns.
    stretch = across / down if down > 0 and 0.3 < across / down < 3 else 1
    width, height = picture.width, picture.height * stretch
    scale = min(1, scale_for(width, height, longest_side))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return picture.resize(size, Image.Resampling.LANCZOS).convert("RGB")

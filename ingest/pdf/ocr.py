"""Reads the text in a picture of a page, with the models that ship inside RapidOCR."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...core.privacy import switch_off_telemetry
from .document import Floats, Mask
from .geometry import shares
from .layout import Run, Sheet
from .runs import tidy

# In pixels: about 180 to the inch on a letter page.
LONGEST_SIDE = 2000
_PAGE_POINTS = 792
# Confidence in one line below which it is dropped, and in a page below which it may be upside down.
_LEGIBLE = 0.6
_UPRIGHT = 0.9
_LOCK = threading.Lock()


class _Found(NamedTuple):
    """The lines on the image after `quarters` anticlockwise turns. Corners go clockwise from the top left."""

    quarters: int
    size: tuple[int, int]
    corners: Floats
    texts: Sequence[str]
    scores: Floats

    @property
    def widths(self) -> Floats:
        return np.asarray(np.linalg.norm(self.corners[:, 1] - self.corners[:, 0], axis=1))

    @property
    def heights(self) -> Floats:
        return np.asarray(np.linalg.norm(self.corners[:, 3] - self.corners[:, 0], axis=1))

    @property
    def confidence(self) -> float:
        return float(np.average(self.scores, weights=self.widths + self.heights)) if self.texts else 0


@cache
def _engine() -> Any:
    switch_off_telemetry()
    from rapidocr import RapidOCR

    threads = os.environ.get("OMP_NUM_THREADS", "")
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.max_side_len": 3 * LONGEST_SIDE,
            "Global.text_score": 0.0,
            # It turns single lines over by mistake, so the whole page is turned instead.
            "Global.use_cls": False,
            # Lines in a batch are padded to the longest, which costs more than batching saves on a CPU.
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads) if threads.isdecimal() else -1,
        }
    )


def _recognise(image: Image.Image, quarters: int) -> _Found:
    image = image.rotate(90 * quarters, expand=True)
    # Step by step, because RapidOCR's one call forgets the lines in which it knew no letter.
    with _LOCK:
        engine = _engine()
        pixels = engine.load_img(image)
        prepared, record = engine.preprocess_img(pixels)
        detected, turned, read, crops = engine.run_ocr_steps(prepared, record)
        if read.txts is None:
            return _Found(quarters, image.size, np.zeros((0, 4, 2)), (), np.zeros(0))
        texts, scores = read.txts, np.array(read.scores)
        read.txts = tuple(text.strip() or "?" for text in texts)
        corners = np.array(engine.build_final_output(pixels, detected, turned, read, crops, record).boxes, float)
    found = _Found(quarters, image.size, corners, texts, scores)
    # In a script that the model does not know, it is sure of the punctuation and passes over the rest.
    letters = np.array([sum(map(str.isalnum, text)) for text in texts])
    marks = np.array([len("".join(text.split())) for text in texts])
    room = found.widths / np.maximum(found.heights, 1)
    return found._replace(scores=np.where((marks == 0) | ((room > 5) & (letters + marks < 0.6 * room)), 0, scores))


def _upright(image: Image.Image) -> _Found:
    found = _recognise(image, 0)
    if found.heights.sum() > 1.5 * found.widths.sum():
        # RapidOCR has already read each tall line turned anticlockwise, which shows whether that way is up.
        found = _recognise(image, 1 if found.confidence >= _UPRIGHT else 3)
    if found.texts and found.confidence < _UPRIGHT:
        found = max(found, _recognise(image, (found.quarters + 2) % 4), key=lambda one: one.confidence)
    return found


def scale_for(width: float, height: float, longest_side: int) -> float:
    """What brings a page to the size for reading. A till roll or a long screenshot may be up to three times as long."""
    return longest_side / max(min(max(width, height), 1.5 * min(width, height)), max(width, height) / 3, 1)


def scanned_sheet(image: Image.Image, number: int, length: float = _PAGE_POINTS) -> tuple[Sheet, int]:
    """The sheet, whose longer side is `length` points, and the anticlockwise turns that made its text level.

    It is `unread` if there is ink that could not be made out.
    """
    if _is_blank(image):
        return Sheet(number), 0
    found = _upright(image) if min(image.size) > 8 else None
    if (
        found is None
        or found.confidence < _LEGIBLE / 2
        or (found.scores.max() < _UPRIGHT and found.confidence < _LEGIBLE)
    ):
        return Sheet(number, unread=True), 0
    corners, points = found.corners, length / max(found.size)
    shown = shares(
        np.hstack([corners.min(axis=1), corners.max(axis=1)]), np.array([[0, 0, *found.size]]), found.quarters
    )
    # Lines are laid out as if the page had gone through the scanner straight.
    along = (corners[:, 1] - corners[:, 0] + corners[:, 2] - corners[:, 3]).sum(axis=0)
    cos, sin = along / np.linalg.norm(along)
    level = corners @ np.array([[cos, -sin], [sin, cos]]) * points
    # A detected box is taller than its type, and varies with the letters in it.
    sizes = 0.75 * found.heights * points
    usual = float(np.median(sizes))
    sizes = np.where(abs(sizes / usual - 1) < 0.3, usual, sizes)
    middles, sizes = level[:, :, 1].mean(axis=1), np.minimum(sizes, 3 * usual)
    left, right = level[:, :, 0].min(axis=1), level[:, :, 0].max(axis=1)
    inset = np.minimum(sizes / 5, (right - left) / 4)
    places = np.column_stack([left + inset, middles - sizes / 2, right - inset, middles + sizes / 2, sizes]).tolist()
    strays = _strays(found, left, right)
    sheet = Sheet(number, height=found.size[1] * points)
    for at in np.flatnonzero(found.scores >= _LEGIBLE).tolist():
        if text := tidy(found.texts[at]):
            place, box = places[at], tuple(shown[at].round(4).tolist())
            run = Run(text, place[0], place[1], place[2], place[3], place[4], False, -1, number, box)
            (sheet.asides if strays[at] else sheet.runs).append(run)
    sheet.ocr = bool(sheet.runs or sheet.asides)
    sheet.unread = not sheet.ocr or bool(found.widths[found.scores < _LEGIBLE].sum() > 0.25 * found.widths.sum())
    return sheet, found.quarters


def _strays(found: _Found, left: Floats, right: Floats) -> Mask:
    """Sideways words, and letters in the margin made of them or of specks, which would break up other lines."""
    lengths, middles = np.array([len(text) for text in found.texts]), (left + right) / 2
    sideways = (found.heights > 1.5 * found.widths) & (lengths > 2)
    body = ~sideways & (lengths > 4)
    outside = (middles < left[body].min()) | (middles > right[body].max()) if body.any() else body
    in_line = ((left[sideways] < middles[:, None]) & (middles[:, None] < right[sideways])).any(axis=1)
    return np.asarray(sideways | (outside & (in_line | (found.scores < _UPRIGHT))))


def _is_blank(image: Image.Image) -> bool:
    """Whether there is no more ink than a scanner's specks."""
    grey = np.asarray(image.convert("L").reduce(2) if min(image.size) > 1 else image.convert("L")).astype(np.int16)
    return bool((abs(grey - int(np.median(grey))) > 40).sum() < 20)

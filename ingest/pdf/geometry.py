"""Rectangles, as rows of left, top, right and bottom with y growing downwards."""

import numpy as np
import pypdfium2 as pdfium

from .document import Floats, Mask


def flipped(boxes: Floats) -> Floats:
    """From PDF's left, bottom, right and top."""
    return boxes[:, [0, 3, 2, 1]] * (1, -1, 1, -1)


def turned(boxes: Floats, quarters: int) -> Floats:
    """Rotated clockwise about the origin."""
    for _ in range(quarters % 4):
        boxes = boxes[:, [3, 0, 1, 2]] * (-1, 1, -1, 1)
    return boxes


def page_box(page: pdfium.PdfPage) -> Floats:
    """The part of the page that is displayed, as one row."""
    return flipped(np.array([page.get_bbox()], float))


def shares(boxes: Floats, whole: Floats, quarters: int = 0) -> Floats:
    """As shares of the width and height of `whole`, once both are turned."""
    left, top, right, bottom = turned(whole, quarters)[0]
    width, height = max(right - left, 1e-6), max(bottom - top, 1e-6)
    found: Floats = (turned(boxes, quarters) - (left, top, left, top)) / (width, height, width, height)
    return found.clip(0, 1)


def centred_in(boxes: Floats, holders: Floats) -> Mask:
    """For each box (rows) and holder (columns), whether the box's centre is in the holder."""
    x, y = (boxes[:, :1] + boxes[:, 2:3]) / 2, (boxes[:, 1:2] + boxes[:, 3:]) / 2
    return (holders[:, 0] <= x) & (x <= holders[:, 2]) & (holders[:, 1] <= y) & (y <= holders[:, 3])


def areas(boxes: Floats) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])

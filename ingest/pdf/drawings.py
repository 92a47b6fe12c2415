"""What a page draws besides text: rules, filled shapes and pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from .document import Floats, Ints, addresses, outputs, results
from .geometry import flipped
from .layout import Rule, Run

_DEEPEST_FORM = 8
# More dots than this are a chart, and more rules a map or a drawing.
_MOST_BULLETS = 100
_MOST_RULES = 2000


@dataclass
class Drawings:
    """`objects` holds the address of everything on the page in the order of drawing, and `places` index into it."""

    objects: Any
    shapes: Floats
    shape_places: Ints
    pictures: Floats
    picture_places: Ints


def drawings_of(page: pdfium.PdfPage) -> Drawings:
    objects = addresses("FPDFPage_GetObject", page.raw, range(pdfium.raw.FPDFPage_CountObjects(page)))
    objects, kinds, bounds = _flattened(objects, 0)
    shapes, pictures = (
        np.flatnonzero(kinds == kind) for kind in (pdfium.raw.FPDF_PAGEOBJ_PATH, pdfium.raw.FPDF_PAGEOBJ_IMAGE)
    )
    return Drawings(objects, flipped(bounds[shapes]), shapes, flipped(bounds[pictures]), pictures)


def _flattened(objects: Any, depth: int) -> tuple[Any, Any, Floats]:
    """Addresses, kinds and bounds, with each form object replaced by what it holds."""
    kinds = results("FPDFPageObj_GetType", None, objects.tolist())
    bounds = np.zeros((len(objects), 4))
    drawn = kinds != pdfium.raw.FPDF_PAGEOBJ_TEXT
    bounds[drawn] = outputs("FPDFPageObj_GetBounds", None, objects[drawn].tolist(), "f4", 4)
    parts, done = [], 0
    for place in np.flatnonzero(kinds == pdfium.raw.FPDF_PAGEOBJ_FORM).tolist() if depth < _DEEPEST_FORM else ():
        address = [int(objects[place])]
        count = results("FPDFFormObj_CountObjects", None, address)[0]
        inner, inner_kinds, boxes = _flattened(addresses("FPDFFormObj_GetObject", address[0], range(count)), depth + 1)
        a, b, c, d, e, f = outputs("FPDFPageObj_GetMatrix", None, address, "f4", 6, struct=True)[0]
        x, y = boxes[:, [0, 0, 2, 2]], boxes[:, [1, 3, 1, 3]]
        x, y = a * x + c * y + e, b * x + d * y + f
        parts.append((objects[done:place], kinds[done:place], bounds[done:place]))
        parts.append((inner, inner_kinds, np.column_stack([x.min(1), y.min(1), x.max(1), y.max(1)])))
        done = place + 1
    parts.append((objects[done:], kinds[done:], bounds[done:]))
    all_objects, all_kinds, all_bounds = map(np.concatenate, zip(*parts, strict=True))
    return all_objects, all_kinds, all_bounds


def drawn_bullets(shapes: Floats, runs: list[Run]) -> list[Run]:
    """A browser draws a list's bullets as small discs or squares. Each becomes a run before its item's first."""
    width, height = shapes[:, 2] - shapes[:, 0], shapes[:, 3] - shapes[:, 1]
    dots = shapes[(width > 2.5) & (width < 7) & (abs(width - height) < 0.5)]
    if not runs or not 0 < len(dots) <= _MOST_BULLETS:
        return []
    left, top, right, bottom, size = np.array([run[1:6] for run in runs]).T
    bullets = {}
    for x, y in ((dots[:, :2] + dots[:, 2:]) / 2).tolist():
        beside = np.flatnonzero(
            (top + 0.2 * size < y) & (y < bottom - 0.2 * size) & (right > x - 2 * size) & (left < x + 2 * size)
        )
        if len(beside) == 1 and left[beside[0]] > x + 2:
            run = runs[beside[0]]
            bullets[run] = run._replace(text="•", left=x - 2, right=x + 2)
    return list(bullets.values())


def level_rules(shapes: Floats) -> list[Rule]:
    """From top to bottom, with the pieces of one line joined."""
    width, height = shapes[:, 2] - shapes[:, 0], shapes[:, 3] - shapes[:, 1]
    thin = shapes[(height <= 3) & (width > height)]
    rules: list[Rule] = []
    for y, left, right in sorted(np.column_stack([((thin[:, 1] + thin[:, 3]) / 2).round(), thin[:, ::2]]).tolist()):
        if rules and rules[-1].at == y and left < rules[-1].end + 2:
            rules[-1] = Rule(y, rules[-1].start, max(right, rules[-1].end))
        else:
            rules.append(Rule(y, left, right))
    return sorted(sorted(rules, key=lambda rule: rule.start - rule.end)[:_MOST_RULES])


def upright_rules(shapes: Floats) -> list[Rule]:
    return [rule for rule in level_rules(shapes[:, [1, 0, 3, 2]]) if rule.end - rule.start > 6]

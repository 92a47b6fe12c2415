"""Text that lies on top of a page: the values of form fields, and typed-in annotations."""

import ctypes
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from .geometry import flipped, page_box, shares, turned
from .layout import Run
from .markup import annotations
from .runs import tidy

_PASSWORD_FIELD = 1 << 13
_SIZE = 10.0


def field_runs(page: pdfium.PdfPage, number: int, quarters: int) -> list[Run]:
    raw, whole, runs = pdfium.raw, page_box(page), []
    for annotation in annotations(page):
        text, rect = tidy(_shown_text(page.formenv, annotation)), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rect)
        if not text or rect.left == rect.right:
            continue
        box = flipped(np.sort([[rect.left, rect.bottom], [rect.right, rect.top]], axis=0).reshape(1, 4))
        shown = tuple(shares(box, whole, page.get_rotation() // 90)[0].round(4).tolist())
        left, top, right, bottom = (turned(box, quarters)[0] - np.tile(turned(whole, quarters)[0, :2], 2)).tolist()
        # One line is centred in its field; several start at the top.
        top = (top + bottom - _SIZE) / 2 if bottom - top < 3 * _SIZE else top + 2
        runs.append(
            Run(text, left, top, min(right, left + len(text) * _SIZE / 2), top + _SIZE, _SIZE, False, -1, number, shown)
        )
    return runs


def _shown_text(form: Any, annotation: Any) -> str:
    raw = pdfium.raw
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not form:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if chosen := [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, option)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, option) for option in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FIELD:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")

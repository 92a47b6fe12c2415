"""Opens PDFs, and calls PDFium for many characters or objects at a time."""

import ctypes
import logging
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from ...core.errors import ReadError
from .. import limits

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# PDFium must never run in two threads, even on different files. The lock also guards the buffer of `outputs`.
LOCK = threading.RLock()
_BATCH = 4096
_SLOT_BYTES = 32


@contextmanager
def opened(data: bytes, password: str | None = None) -> Iterator[pdfium.PdfDocument]:
    """The document, with the lock held until it and all of its pages are closed."""
    with LOCK:
        document = _load(data, password)
        try:
            if len(document) > limits.PAGES:
                raise ReadError(f"it has {len(document):,} pages, and the limit is {limits.PAGES:,} pages")
            if document.get_formtype() in (pdfium.raw.FORMTYPE_ACRO_FORM, pdfium.raw.FORMTYPE_XFA_FOREGROUND):
                # It warns that XFA is missing, although such a form holds its values as an ordinary one too.
                logging.getLogger("pypdfium2._helpers.document").setLevel(logging.ERROR)
                document.init_forms()
                pdfium.raw.FPDF_RemoveFormFieldHighlight(document.formenv)
            yield document
        finally:
            document.close()


def _load(data: bytes, password: str | None) -> pdfium.PdfDocument:
    # A password given for a whole folder must not lock the files in it that need none.
    for attempt in (None, password) if password else (None,):
        try:
            return pdfium.PdfDocument(data, password=attempt)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
                raise ReadError("it is locked with a certificate or DRM: save an unlocked copy") from error
            if error.err_code != pdfium.raw.FPDF_ERR_PASSWORD:
                raise ReadError("it is damaged, has no pages, or is not a PDF") from error
    raise ReadError(f"{'the password is wrong' if password else 'it needs a password'}: give it with --password")


@cache
def _bare(name: str, result: Any) -> Any:
    """A PDFium function without ctypes' argument checks, which cost three times as much as the call."""
    address = ctypes.cast(getattr(pdfium.raw, name), ctypes.c_void_p).value or 0
    function: Any = ctypes.PYFUNCTYPE(result)(address)
    function.argtypes = None
    return function


@cache
def _buffer() -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(_BATCH * _SLOT_BYTES)


@cache
def _slots(offset: int) -> list[Any]:
    return [ctypes.byref(_buffer(), row * _SLOT_BYTES + offset) for row in range(_BATCH)]


def _arguments(owner: Any, items: Sequence[int]) -> list[Any]:
    if owner is None:
        return [map(ctypes.c_void_p, items)]
    return [repeat(ctypes.c_void_p(owner) if isinstance(owner, int) else ctypes.byref(owner.contents)), items]


def results(name: str, owner: Any, items: Sequence[int], result: Any = ctypes.c_int) -> NDArray[Any]:
    """What `name(owner, item)` returns for each item. With no owner, the items are addresses of PDFium objects."""
    return np.fromiter(map(_bare(name, result), *_arguments(owner, items), strict=False), result, len(items))


def addresses(name: str, owner: Any, items: Sequence[int]) -> NDArray[Any]:
    return results(name, owner, items, ctypes.c_size_t)


def outputs(name: str, owner: Any, items: Sequence[int], kind: str, count: int, struct: bool = False) -> Floats:
    """The `count` numbers of numpy type `kind` that `name` writes for each item, by pointers or in a struct."""
    table = np.frombuffer(memoryview(_buffer()), kind).reshape(_BATCH, -1)[:, :count]
    pointers = [_slots(column * table.itemsize) for column in range(1 if struct else count)]
    found = np.empty((len(items), count))
    for first in range(0, len(items), _BATCH):
        batch = items[first : first + _BATCH]
        table[: len(batch)] = 0
        deque(map(_bare(name, ctypes.c_int), *_arguments(owner, batch), *pointers, strict=False), maxlen=0)
        found[first : first + _BATCH] = table[: len(batch)]
    return np.nan_to_num(found, copy=False, posinf=0, neginf=0) if not np.isfinite(found.sum()) else found

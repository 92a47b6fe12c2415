"""A citation in its place, in the version that was cited: on its pages, or in the text around it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.errors import LibraryError, NotFoundError, QuothError, ReadError
from ..core.reading import Box, Page
from ..core.records import Citation
from ..index.store import Store
from ..index.texts import Version
from .answers import PURGED

_AROUND = 600


class PageImage(NamedTuple):
    """`boxes` are the highlights, which the PNG already shows."""

    page: int
    label: str
    png: bytes
    boxes: tuple[Box, ...]


@dataclass(frozen=True, kw_only=True)
class View:
    """`pages` for a PDF or scan. `before` and `after` whenever the text is kept. `reason` says what is missing.

    `locked` means that a password would bring the pages; `superseded`, that the document has since changed or gone.
    """

    citation: Citation
    pages: tuple[PageImage, ...] = ()
    before: str = ""
    after: str = ""
    reason: str = ""
    locked: bool = False
    superseded: bool = False


def cited_version(store: Store, citation: Citation) -> Version:
    """Raises NotFoundError, with the reason, if its text is no longer kept."""
    try:
        version = store.documents.version(citation.version)
    except NotFoundError:
        fate = "was purged" if citation.quote == PURGED else "was removed or purged"
        raise NotFoundError(f"{citation.document} {fate}, and the library no longer holds its text.") from None
    if version.sha256 != citation.sha256:
        raise NotFoundError(f"This citation of {citation.document} is from another library.")
    return version


def original(store: Store, version: Version) -> bytes:
    data = store.originals.read(version.sha256)
    if hashlib.sha256(data).hexdigest() != version.sha256:
        path = store.originals.path(version.sha256)
        raise LibraryError(f"The library's copy of {version.document} is damaged. Put the original back at {path}.")
    return data


def highlights(store: Store, version: Version, data: bytes, citation: Citation, password: str | None) -> list[Box]:
    """The boxes of the quote alone, in the original `data`."""
    from ..ingest.pdf.render import exact_boxes

    lines = store.texts.boxes(version.reading, citation.start, citation.end)
    if not lines:
        return []
    # Counted from the first line, so that only these lines of a long text are loaded.
    first, last = min(box.start for box in lines), max(box.end for box in lines)
    text, start, end = store.texts.text(version.reading, first, last), citation.start - first, citation.end - first
    return _shifted(exact_boxes(data, text, _shifted(lines, -first), start, end, password), first)


def _shifted(boxes: list[Box], by: int) -> list[Box]:
    return [box._replace(start=box.start + by, end=box.end + by) for box in boxes]


def pages_of(citation: Citation, runs: Iterable[Page]) -> dict[int, str]:
    """The pages that a quote touches, with their labels."""
    return {run.page: run.label for run in runs if run.start < citation.end and citation.start < run.end}


def why_no_page(citation: Citation, error: QuothError) -> str:
    if is_locked(error):
        return f"{citation.document} is locked, so its pages cannot be shown without the right password."
    return f"The pages of {citation.document} cannot be shown: {str(error).rstrip('.')}."


def is_locked(error: QuothError) -> bool:
    return isinstance(error, ReadError) and "password" in str(error)


def view(store: Store, citation: Citation, password: str | None = None, *, width: int = 1200) -> View:
    with store.database.transaction(write=False):
        try:
            version = cited_version(store, citation)
        except NotFoundError as error:
            return View(citation=citation, reason=str(error), superseded=True)
        before, after = around(store, version, citation, _AROUND)
        superseded = store.documents.named(version.document)["sha256"] != version.sha256
        shown = View(citation=citation, before=before, after=after, superseded=superseded)
        if citation.page is None:
            return shown
        try:
            return replace(shown, pages=_pages(store, version, citation, password, width))
        except QuothError as error:
            return replace(shown, reason=why_no_page(citation, error), locked=is_locked(error))


def _pages(
    store: Store, version: Version, citation: Citation, password: str | None, width: int
) -> tuple[PageImage, ...]:
    from ..ingest.pdf.render import render_page

    data = original(store, version)
    boxes = highlights(store, version, data, citation, password)
    return tuple(
        PageImage(
            page, label, render_page(data, page, boxes, password, width), tuple(b for b in boxes if b.page == page)
        )
        for page, label in pages_of(citation, store.texts.pages(version.reading)).items()
    )


def around(store: Store, version: Version, citation: Citation, reach: int) -> tuple[str, str]:
    """Cut at a line's end where there is one, and marked with an ellipsis where the text goes on."""
    first = max(citation.start - reach, 0)
    before = store.texts.text(version.reading, first, citation.start)
    after = store.texts.text(version.reading, citation.end, citation.end + reach + 1)
    if first:
        cut = before.find("\n", 0, reach // 2)
        before = "…" + before[cut if cut >= 0 else max(before.find(" ", 0, reach // 2), 0) :]
    if len(after) > reach:
        cut = after.rfind("\n", reach // 2)
        after = after[: (cut if cut >= 0 else after.rfind(" ", reach // 2)) + 1 or reach] + "…"
    return before, after

"""HTML: one printable file with the cited pages in it. It runs no script and fetches nothing."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ...core.reading import CELL_SEPARATOR, Box
from ...core.records import Answer, Citation
from ...grounding.checker.rows import cells_of
from ..answers import PURGED
from ..reviews import when
from ..views import around, cited_version
from . import dossier as wording
from .dossier import Dossier, Entry, visible
from .exhibits import Exhibits

_PAGE_WIDTH = 1200
# Of a page's height, shown above and below a quote.
_MARGIN = 0.045
_AROUND = 160


def write_html(dossier: Dossier) -> bytes:
    def surroundings(citation: Citation) -> tuple[str, str]:
        """The rest of the quote's own paragraph."""
        if citation.page is not None or citation.quote == PURGED:
            return "", ""
        before, after = around(dossier.store, cited_version(dossier.store, citation), citation, _AROUND)
        return before.rpartition("\n")[2], after.partition("\n")[0]

    folder = files(__package__)
    style = (folder / "report.css").read_text("utf-8")
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    page = environment.from_string((folder / "report.html").read_text("utf-8")).render(
        dossier=dossier,
        wording=wording,
        exhibits=Exhibits(dossier, _PAGE_WIDTH),
        style=Markup(style),
        style_hash=Markup(_base64(hashlib.sha256(style.encode()).digest())),
        base64=lambda data: Markup(_base64(data)),
        when=when,
        band=_band,
        cells=_cells,
        marked=lambda answer: _marked(answer, list(dossier.entries(answer))),
        surroundings=surroundings,
    )
    return page.encode()


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


def _band(boxes: Sequence[Box]) -> tuple[float, float]:
    """The top and height of the strip of a page that shows these boxes, as shares of its height."""
    top = max(min(box.top for box in boxes) - _MARGIN, 0)
    return top, min(max(box.bottom for box in boxes) + _MARGIN, 1) - top


def _cells(citation: Citation) -> list[tuple[str, str]]:
    """A table row as (header, cell), or nothing for other text."""
    headers = [span.quote for span in citation.context if span.role == "header"]
    is_row = headers and CELL_SEPARATOR in citation.quote and "\n" not in citation.quote
    return [*cells_of(citation.quote, headers)] if is_row else []


def _marked(answer: Answer, entries: list[Entry]) -> Iterator[tuple[str, Entry | None]]:
    """A draft in pieces, each with the claim that it states, if it states one."""
    draft, done = answer.draft or "", 0
    for entry in sorted(entries, key=lambda entry: entry.claim.start or 0):
        start, end = entry.claim.start, entry.claim.end
        if start is not None and end is not None and start >= done:
            yield from ((draft[done:start], None), (draft[start:end], entry))
            done = end
    yield draft[done:], None

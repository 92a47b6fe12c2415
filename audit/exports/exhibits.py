"""The cited pages, each drawn once and numbered, with the places of all the quotes on it."""

import io
from collections import defaultdict
from dataclasses import dataclass

from PIL import Image

from ...core.errors import QuothError
from ...core.reading import Box, Page
from ...core.records import Citation
from ...index.texts import Version
from ...ingest.pdf.render import render_page
from ..answers import PURGED, cited
from ..views import cited_version, highlights, original, pages_of, why_no_page
from .dossier import Dossier

# A page of print is smaller as a PNG. Past this it is a scan or a photograph, and smaller as a JPEG.
_LARGEST_PNG = 700_000
_LONGEST_JPEG_SIDE = 65_500


@dataclass(frozen=True)
class Exhibit:
    """A page as a picture. A copy of the page itself could carry hidden text, scripts, or other pages' pictures."""

    number: int
    version: Version
    page: int
    label: str
    image: bytes
    mime: str
    size: tuple[int, int]
    marks: dict[Citation, list[Box]]
    runs: tuple[Page, ...]

    @property
    def place(self) -> str:
        printed = f", printed as {self.label}" if self.label not in ("", str(self.page)) else ""
        return f"{self.version.document}, page {self.page}{printed}"


class Exhibits:
    """`showing` holds the pages of each citation, and `missing` the reason where its pages could not be drawn."""

    def __init__(self, dossier: Dossier, width: int) -> None:
        self._dossier, self._width = dossier, width
        self.all: list[Exhibit] = []
        self.showing: dict[Citation, list[Exhibit]] = {}
        self.missing: dict[Citation, str] = {}
        by_version: dict[int, list[Citation]] = defaultdict(list)
        for citation in dict.fromkeys(citation for answer in dossier.answers for citation in cited(answer)):
            if citation.page is not None and citation.quote != PURGED:
                by_version[citation.version].append(citation)
        for citations in by_version.values():
            try:
                drawn = self._draw(citations)
            except QuothError as error:
                self.missing |= dict.fromkeys(citations, why_no_page(citations[0], error))
                dossier.on_gap(self.missing[citations[0]])
                continue
            self.all += drawn
            for exhibit in drawn:
                for citation in exhibit.marks:
                    self.showing.setdefault(citation, []).append(exhibit)

    def _draw(self, citations: list[Citation]) -> list[Exhibit]:
        store, password = self._dossier.store, self._dossier.password
        version = cited_version(store, citations[0])
        data, runs = original(store, version), store.texts.pages(version.reading)
        marks: dict[tuple[int, str], dict[Citation, list[Box]]] = defaultdict(dict)
        for citation in citations:
            boxes = highlights(store, version, data, citation, password)
            for page, label in pages_of(citation, runs).items():
                marks[page, label][citation] = [box for box in boxes if box.page == page]
        drawn = []
        for number, (page, label) in enumerate(sorted(marks), len(self.all) + 1):
            picture = _compact(render_page(data, page, (), password, self._width))
            own = tuple(run for run in runs if run.page == page)
            drawn.append(Exhibit(number, version, page, label, *picture, marks[page, label], own))
        return drawn


def _compact(png: bytes) -> tuple[bytes, str, tuple[int, int]]:
    with Image.open(io.BytesIO(png)) as picture:
        if len(png) <= _LARGEST_PNG or max(picture.size) > _LONGEST_JPEG_SIDE:
            return png, "image/png", picture.size
        output = io.BytesIO()
        picture.save(output, "JPEG", quality=80)
        return output.getvalue(), "image/jpeg", picture.size

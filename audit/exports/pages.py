"""PDF: the answers with all their quotes, then each cited page with a highlight annotation for each quote."""

import io
from collections import defaultdict
from collections.abc import Iterator
from threading import Lock
from typing import Any

from reportlab import rl_config
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFString
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, SimpleDocTemplate

from ...core.reading import Box
from ...core.records import Answer, Citation
from ..reviews import when
from . import dossier as wording
from .dossier import Dossier, Entry, visible
from .exhibits import Exhibit, Exhibits
from .typesetting import INK, QUIET, REGULAR, Text, paragraphs, runs, style

# 200 dots an inch on A4.
_PAGE_WIDTH = 1650
_MARGIN = 50
_AMBER, _RED, _LINK = "#744d00", "#a1231a", "#1f5a9e"
_COLOURS = {"supported": "#17612f", "partial": _AMBER, "contradicted": _RED, "unsupported": _RED, "unchecked": QUIET}
_PRINTED = 4
# ReportLab's fonts are shared by the whole process.
_LOCK = Lock()


def write_pdf(dossier: Dossier) -> bytes:
    exhibits, output = Exhibits(dossier, _PAGE_WIDTH), io.BytesIO()
    stamp = f"Audit report · exported {when(dossier.exported)} by {dossier.generator}"

    def footer(canvas: Canvas, _: object = None, width: float = A4[0]) -> None:
        canvas.setFont(REGULAR, 7.5)
        canvas.setFillColor(QUIET)
        canvas.drawString(_MARGIN, 26, stamp)
        canvas.drawRightString(width - _MARGIN, 26, str(canvas.getPageNumber()))

    class WithExhibits(Canvas):  # type: ignore[misc]
        def save(self) -> None:
            claims = _claims_by_citation(dossier)
            for exhibit in exhibits.all:
                footer(self, width=_draw_exhibit(self, dossier, exhibit, claims))
                self.showPage()
            super().save()

    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN - 6)
    about = {"title": "Audit report", "author": "", "subject": "", "creator": dossier.generator}
    with _LOCK:
        rl_config.useA85 = 0  # Else each picture is a quarter larger, and encoded in pure Python.
        document = SimpleDocTemplate(output, pagesize=A4, **margins, **about)
        document.build(_Summary(dossier, exhibits).story(), footer, footer, WithExhibits)
    return output.getvalue()


class _Bookmark(Flowable):  # type: ignore[misc]
    def __init__(self, key: str, title: str) -> None:
        super().__init__()
        self._key, self._title = key, title

    def draw(self) -> None:
        self.canv.bookmarkHorizontal(self._key, 0, 0)
        self.canv.addOutlineEntry(visible(self._title), self._key)


class _Summary:
    def __init__(self, dossier: Dossier, exhibits: Exhibits) -> None:
        self._dossier, self._exhibits = dossier, exhibits
        self._quiet, self._flag = style(8.5, colour=QUIET), style(9, colour=_AMBER, spaceBefore=3)
        self._section = style(10, bold=True, spaceBefore=12, keepWithNext=True)

    def story(self) -> list[Any]:
        dossier = self._dossier
        body = [part for number, answer in enumerate(dossier.answers, 1) for part in self._answer(number, answer)]
        totals = " · ".join(f"{name}: {count:,}".replace(" ", "\xa0") for count, name in dossier.totals())
        opening = [
            *paragraphs("Audit report", style(22, bold=True)),
            *paragraphs(totals or "The library holds no saved answers.", style(10, spaceBefore=4)),
        ]
        if any(isinstance(part, Text) and part.note for part in body):
            caution = "Some letters are shown as boxes. A note beside each such paragraph holds its text."
            opening += paragraphs(caution, self._flag)
            dossier.on_gap(caution)
        return [*opening, *body, *self._ending()]

    def _heading(self, key: str, title: str) -> Iterator[Any]:
        yield CondPageBreak(130)
        yield HRFlowable(width="100%", thickness=1.2, color=INK, spaceBefore=18, spaceAfter=8)
        yield _Bookmark(key, title)
        yield from paragraphs(title, style(13, bold=True))

    def _answer(self, number: int, answer: Answer) -> Iterator[Any]:
        is_draft = answer.mode == "check"
        yield from self._heading(answer.id, f"{number}. {'Draft: ' * is_draft}{answer.question}")
        yield from paragraphs(wording.particulars(answer), self._quiet)
        reply = answer.text if answer.status == "answered" and not is_draft else wording.outcome(answer)
        yield from paragraphs(reply, style(11, spaceBefore=8, spaceAfter=2))
        for remark in (*self._dossier.flags(answer), *wording.remarks(answer)):
            yield from paragraphs(remark, self._flag)
        markers = wording.markers(answer)
        for entry in self._dossier.entries(answer):
            if entry.number == len(answer.claims) + 1:
                yield from paragraphs("Withheld: no part of the answer", self._section)
            yield from self._claim(entry, markers)
        if answer.searched.nearest:
            yield from paragraphs("Nearest passages: not answers", self._section)
        for passage in answer.searched.nearest:
            yield from self._source("Passage", passage)
        if answer.draft:
            yield from paragraphs("The draft", self._section)
            yield from paragraphs(answer.draft, style(9, leftIndent=14, spaceAfter=3))
        yield from paragraphs("\n".join(wording.models(answer)), style(7, colour=QUIET, spaceBefore=10))

    def _claim(self, entry: Entry, markers: dict[Citation, int]) -> Iterator[Any]:
        claim = entry.claim
        yield CondPageBreak(80)
        yield HRFlowable(width="100%", thickness=0.4, color="#d8dde4", spaceBefore=9, spaceAfter=6)
        tags = ["withheld"] * entry.withheld + ["disputed"] * bool(claim.conflicts)
        tags += [f"{review.outcome} on review" for review in entry.reviews[-1:]]
        verdict = f'Claim {entry.number} · <font color="{_COLOURS[claim.verdict]}">{claim.verdict.upper()}</font>'
        yield from paragraphs("".join(f" · {tag}" for tag in tags), style(8.5, bold=True), before=verdict)
        yield from paragraphs(claim.text, style(10.5, spaceBefore=2))
        yield from paragraphs(entry.grounds, self._quiet)
        for relation, citation in entry.sources:
            label = "Conflicting source" if relation == "conflicts" else "Source"
            yield from self._source(label + (f" [{markers[citation]}]" if citation in markers else ""), citation)
        for review in entry.reviews:
            yield from paragraphs(review.summary, style(9, spaceBefore=5))

    def _source(self, label: str, citation: Citation) -> Iterator[Any]:
        links = "".join(
            f' · <a href="#exhibit-{e.number}" color="{_LINK}">Exhibit\xa0{e.number}</a>'
            for e in self._exhibits.showing.get(citation, ())
        )
        quiet, flag = style(8.5, colour=QUIET, leftIndent=14), self._flag.clone("", leftIndent=14)
        yield CondPageBreak(40)
        yield from paragraphs(f"{label}: {citation.place}", quiet.clone("", spaceBefore=5), after=links)
        for span in citation.context:
            if span.role != "heading":
                yield from paragraphs(span.quote, quiet)
        yield from paragraphs(f"“{citation.quote}”", style(9.5, leftIndent=14))
        if citation in self._exhibits.missing:
            yield from paragraphs(self._exhibits.missing[citation], flag)
        if change := self._dossier.changes.get(citation):
            now = f" It now reads: “{' / '.join([*change.new_context, change.new.quote])}”" if change.new else ""
            yield from paragraphs(f"Since then: {change.reason}.{now}", flag)

    def _ending(self) -> Iterator[Any]:
        yield from self._heading("method", "How to read this report")
        pages = (
            "The cited pages of PDFs and scans follow as exhibits. Other sources have no pages, and are quoted above."
        )
        yield from paragraphs(f"{wording.METHOD} {pages}", style(9, spaceBefore=4, spaceAfter=6))
        for verdict, meaning in wording.VERDICTS.items():
            yield from paragraphs(
                meaning, style(9), before=f'<font color="{_COLOURS[verdict]}">{verdict.upper()}</font> '
            )
        if files := self._dossier.files():
            yield from paragraphs("Files cited, with their SHA-256", self._section)
        for document, sha256 in files:
            yield from paragraphs(
                document, style(9, spaceBefore=3), after=f'<br/><font color="{QUIET}" size="8">{sha256}</font>'
            )


def _claims_by_citation(dossier: Dossier) -> dict[Citation, list[str]]:
    said = defaultdict(list)
    for answer in dossier.answers:
        for entry in dossier.entries(answer):
            tags = [entry.claim.verdict, *["withheld"] * entry.withheld, *(r.outcome for r in entry.reviews[-1:])]
            for relation, citation in entry.sources:
                link = "Conflicts with" if relation == "conflicts" else "Cited by"
                claim = f"claim {entry.number} of {answer.id} ({', '.join(tags)})"
                said[citation].append(f"{answer.question}\n{link} {claim}: {entry.claim.text}")
    return said


def _draw_exhibit(canvas: Canvas, dossier: Dossier, exhibit: Exhibit, claims: dict[Citation, list[str]]) -> float:
    """Returns the width of the sheet."""
    across, down = landscape(A4) if exhibit.size[0] > exhibit.size[1] else A4
    canvas.setPageSize((across, down))
    title, key = f"Exhibit {exhibit.number}: {exhibit.place}", f"exhibit-{exhibit.number}"
    canvas.bookmarkPage(key)
    canvas.addOutlineEntry(visible(title), key)
    top = down - 30
    for line in (
        *paragraphs(title, style(10, bold=True)),
        *paragraphs(f"SHA-256 {exhibit.version.sha256}", style(7.5, colour=QUIET)),
    ):
        top -= line.wrap(across - 2 * _MARGIN, down)[1]
        line.drawOn(canvas, _MARGIN, top)
    scale = min((across - 2 * _MARGIN) / exhibit.size[0], (top - _MARGIN) / exhibit.size[1])
    width, height, top = exhibit.size[0] * scale, exhibit.size[1] * scale, top - 6
    canvas.drawImage(ImageReader(io.BytesIO(exhibit.image)), _MARGIN, top - height, width, height)
    canvas.setStrokeColor("#b8c0cc")
    canvas.setLineWidth(0.5)
    canvas.rect(_MARGIN, top - height, width, height)

    def corners(box: Box) -> tuple[float, float, float, float]:
        return (
            _MARGIN + box.left * width,
            top - box.bottom * height,
            _MARGIN + box.right * width,
            top - box.top * height,
        )

    texts, reading = dossier.store.texts, exhibit.version.reading
    for run in exhibit.runs:
        for box in texts.boxes(reading, run.start, run.end):
            if box.page == exhibit.page:
                _draw_unseen(canvas, texts.text(reading, box.start, box.end), *corners(box))
    for citation, boxes in exhibit.marks.items():
        # A quote with no boxes on this page still gets its note, on a mark in the corner.
        lines = [corners(box) for box in boxes] or [(_MARGIN, top - 10, _MARGIN + 10, top)]
        lefts, bottoms, rights, tops = zip(*lines, strict=True)
        canvas.highlightAnnotation(
            visible("\n\n".join(claims[citation])),
            (min(lefts), min(bottoms), max(rights), max(tops)),
            [edge for line in lines for edge in _quad(*line)],
            Color=[1, 0.91, 0.43],
            F=_PRINTED,
            T=PDFString("Quoth"),
        )
    return float(across)


def _quad(left: float, bottom: float, right: float, top: float) -> tuple[float, ...]:
    """Viewers round a highlight's two ends, so the corners must run along the line, also where it is sideways."""
    if top - bottom > right - left:
        return right, top, right, bottom, left, top, left, bottom
    return left, top, right, top, left, bottom, right, bottom


def _draw_unseen(canvas: Canvas, line: str, left: float, bottom: float, right: float, top: float) -> None:
    """A line's words over its picture, so that the page can be searched and copied from."""
    size = max(min(top - bottom, right - left) * 0.85, 1)
    parts = list(runs(line))
    natural = sum(stringWidth(run, font, size) for font, run in parts)
    text = canvas.beginText(left, bottom + 0.25 * size)
    text.setTextRenderMode(3)
    text.setHorizScale(100 * (right - left) / max(natural, 1))
    for font, run in parts:
        text.setFont(font, size)
        text.textOut(run)
    canvas.saveState()
    canvas.drawText(text)
    canvas.restoreState()

"""Builds PDFs and scans for tests. Places are points from the top left of a letter page."""

import io

import pypdfium2
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas
from serving import chromium

WIDTH, HEIGHT = 612, 792


class Pdf:
    """A document to draw on. `data()` finishes it."""

    def __init__(self, **options):
        self._output = io.BytesIO()
        self.canvas = Canvas(self._output, pagesize=(WIDTH, HEIGHT), invariant=True, **options)

    def text(self, x, y, text, size=10, font="Helvetica", align="left"):
        self.canvas.setFont(font, size)
        draw = {"left": "drawString", "right": "drawRightString", "centre": "drawCentredString"}[align]
        getattr(self.canvas, draw)(x, HEIGHT - y, text)
        return self

    def bold(self, x, y, text, size=10, align="left"):
        return self.text(x, y, text, size, "Helvetica-Bold", align)

    def lines(self, x, y, lines, size=10):
        for place, line in enumerate(lines):
            self.text(x, y + place * 1.2 * size, line, size)
        return self

    def prose(self, x, y, text, width=468, size=10):
        return self.lines(x, y, wrapped(text, width, size), size)

    def row(self, y, cells, edges=(72, 380, 460, 540), font="Helvetica"):
        """A label flush left, and the other cells flush right at their edges."""
        for place, (cell, edge) in enumerate(zip(cells, edges, strict=False)):
            if cell:
                self.text(edge, y, cell, font=font, align="right" if place else "left")
        return self

    def rule(self, x0, y0, x1, y1):
        self.canvas.line(x0, HEIGHT - y0, x1, HEIGHT - y1)
        return self

    def fill(self, x, y, width, height, grey):
        self.canvas.saveState()
        self.canvas.setFillGray(grey)
        self.canvas.rect(x, HEIGHT - y - height, width, height, stroke=0, fill=1)
        self.canvas.restoreState()
        return self

    def picture(self, image, x=0, y=0, width=WIDTH, height=HEIGHT):
        self.canvas.drawImage(ImageReader(image), x, HEIGHT - y - height, width, height)
        return self

    def unpainted(self, x, y, text, size=10):
        self.canvas.saveState()
        layer = self.canvas.beginText(x, HEIGHT - y)
        layer.setFont("Helvetica", size)
        layer.setTextRenderMode(3)
        layer.textOut(text)
        self.canvas.drawText(layer)
        self.canvas.restoreState()
        return self

    def next_page(self):
        self.canvas.showPage()
        return self

    def data(self):
        self.canvas.showPage()
        self.canvas.save()
        return self._output.getvalue()


def wrapped(text, width=468, size=10):
    return simpleSplit(text, "Helvetica", size, width)


def prose_pdf(*pages, **options):
    """A PDF with one paragraph on each page. `encrypt="word"` gives it a password."""
    pdf = Pdf(**options)
    for place, text in enumerate(pages):
        (pdf.next_page() if place else pdf).prose(72, 150, text)
    return pdf.data()


def scan_of(data, page=1, scale=2) -> Image.Image:
    with pypdfium2.PdfDocument(data) as document:
        return document[page - 1].render(scale=scale).to_pil().convert("RGB")


def saved(image, kind, **options):
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def printed(html):
    """The page as Chromium prints it."""
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(f"<meta charset=utf-8>{html}")
        return page.pdf(print_background=True, margin=dict.fromkeys(("top", "right", "bottom", "left"), "2cm"))


def texts(reading, kind=None):
    return [block.text for block in reading.blocks if kind in (None, block.kind)]


def context(reading, start, role):
    """What governs, in this role, the block that starts with these words."""
    block = next(block for block in reading.blocks if block.text.startswith(start))
    return [reading.text[link.start : link.end] for link in block.context if link.role == role]

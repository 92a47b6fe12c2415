"""Users' text in a PDF: never markup, and never lost for want of a glyph."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import groupby
from typing import Any

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from .dossier import visible

REGULAR, BOLD = "Quoth-Roboto", "Quoth-Roboto-Bold"
INK, QUIET = "#1c2430", "#586374"
MISSING = "□"

# Fonts that PDF viewers supply, each with the encoding whose characters it has.
_EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}
# Laying out one paragraph over many pages takes quadratic time.
_PIECES = re.compile(r".{1,3000}(?:\s|$)|.{1,3000}")


@cache
def _embedded() -> frozenset[int]:
    """Registers the fonts, and returns the characters of the embedded one."""
    from font_roboto import font_files

    regular = TTFont(REGULAR, font_files["Roboto"])
    for font in (regular, TTFont(BOLD, font_files["RobotoMedium"]), *map(UnicodeCIDFont, _EAST_ASIAN)):
        pdfmetrics.registerFont(font)
    return frozenset(regular.face.charToGlyph)


@cache
def font_for(character: str) -> str | None:
    if ord(character) in _embedded():
        return REGULAR
    return next((name for name, codec in _EAST_ASIAN.items() if character.encode(codec, "ignore")), None)


def runs(text: str) -> Iterator[tuple[str, str]]:
    """Each font with its text. What no font has becomes boxes."""
    for font, characters in groupby(visible(text).replace("\t", " ").replace("\n", " "), font_for):
        run = "".join(characters)
        yield (font, run) if font else (next(iter(_EAST_ASIAN)), MISSING * len(run))


def style(size: float, *, bold: bool = False, colour: str = INK, **more: Any) -> ParagraphStyle:
    _embedded()
    return ParagraphStyle(
        "", fontName=BOLD if bold else REGULAR, fontSize=size, leading=1.4 * size, textColor=colour, **more
    )


def markup(text: str) -> str:
    return "".join(
        escape(run) if font == REGULAR else f'<font name="{font}">{escape(run)}</font>' for font, run in runs(text)
    )


class Text(Paragraph):  # type: ignore[misc]
    """A paragraph. If it has boxes for letters, a note in the margin holds its text, which the viewer can draw."""

    note = ""

    def split(self, width: float, height: float) -> list[Any]:
        parts: list[Any] = super().split(width, height)
        for part in parts[:1]:
            part.note = self.note
        return parts

    def draw(self) -> None:
        super().draw()
        if self.note:
            corner = (self.width + 6, self.height - 14, self.width + 20, self.height)
            self.canv.textAnnotation(self.note, corner, relative=1, Color=(1, 0.85, 0.3))


def paragraphs(text: str, look: ParagraphStyle, *, before: str = "", after: str = "") -> list[Text]:
    """`before` and `after` are markup of our own."""
    pieces = [piece for line in text.split("\n") for piece in _PIECES.findall(line)] or [""]
    further = look.clone("", spaceBefore=0)
    made = []
    for place, piece in enumerate(pieces):
        content = before * (place == 0) + markup(piece) + after * (place == len(pieces) - 1)
        made.append(Text(content, further if place else look))
        made[-1].note = "" if all(map(font_for, visible(piece).replace("\t", " "))) else visible(piece)
    return made

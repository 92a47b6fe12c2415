"""Groups a region's lines into paragraphs, list items and footnotes, and joins those that run on past its end."""

import re
from itertools import groupby, pairwise

from .layout import BULLETS, MARKER, Line, Paragraph, Sheet, Table, is_right_to_left
from .tables import split_tables

Part = Paragraph | Table

_CLOSED = re.compile(r"[.!?:。！？：؟][\"'”’)\]]*(?: \[[\w, ]+\])?$")
_BROKEN = re.compile(r"\w[-–]$")
_ITEM_ENDED = re.compile(r"(?:[;:—]|; (?:and|or))$")
_NOTE_OPENING = re.compile(r"\[\w{1,3}\]|\(?\d{1,3}[).]?(?: |(?=[A-Z]))|[*∗†‡§¶¹²³⁴⁵⁶⁷⁸⁹]")
_CAPTION = re.compile(r"(?i:table|figure|fig\.|exhibit|tabelle|abbildung|tableau|tabla|表|图) ?[\dIVXA-Z]")


def is_closed(text: str) -> bool:
    return bool(_CLOSED.search(text[-24:]))


def is_caption(text: str) -> bool:
    return bool(_CAPTION.match(text))


def parts_of(lines: list[Line], sheet: Sheet, body_size: float) -> list[Part]:
    parts: list[Part] = []
    edges = min(line.left for line in lines), max(line.right for line in lines)
    steps = sorted(
        (b.bottom - a.bottom) / b.size for a, b in pairwise(lines) if abs(a.size - b.size) < 0.5 and _runs_on(a, b)
    )
    pitch = min(max(steps[len(steps) // 2], 1), 2.6) if steps else 1.25
    for is_table, group in groupby(split_tables(lines, sheet), key=lambda piece: isinstance(piece, Table)):
        pieces = list(group)
        if is_table:
            parts += [piece for piece in pieces if isinstance(piece, Table)]
        else:
            parts += _paragraphs([piece for piece in pieces if isinstance(piece, Line)], edges, pitch, sheet.ocr)
    _mark_notes(parts, sheet, body_size)
    return parts


def _runs_on(above: Line, below: Line) -> bool:
    return (
        not below.text[0].isupper() and below.text[0].isalpha() and len(above.text) > 20 and not is_closed(above.text)
    )


def _paragraphs(lines: list[Line], edges: tuple[float, float], pitch: float, ocr: bool) -> list[Paragraph]:
    found: list[Paragraph] = []
    for line in lines:
        if found and _joins(found[-1], line, edges, pitch, ocr):
            found[-1].lines.append(line)
        else:
            found.append(Paragraph([line], edges[1], "item" if MARKER.match(line.text) else "paragraph"))
    return found


def _is_full(line: Line, following: Line, margin: float) -> bool:
    """Whether the next word would not have fitted on the line."""
    word = following.text.partition(" ")[0]
    return line.right + ((len(word) if word.isascii() else min(len(word), 6)) * 0.6 + 2) * line.size > margin


def _joins(paragraph: Paragraph, line: Line, edges: tuple[float, float], pitch: float, ocr: bool) -> bool:
    lines, size = paragraph.lines, line.size
    last = lines[-1]
    step = (line.bottom - last.bottom) / size
    closed, lower = is_closed(last.text), line.text[0].islower()
    if abs(size - last.size) > (0.3 if ocr or (lower and not closed) else 0.07) * size or line.text[0] in BULLETS:
        return False
    margin = edges[1] if len(lines) < 2 else min(edges[1], max(max(other.right for other in lines[-4:]), line.right))
    full = _is_full(last, line, margin)
    if is_right_to_left(last.text):
        return step < 1.3 * pitch and (last.left < edges[0] + 5 * size or not (closed or last.bold != line.bold))
    usual = (last.bottom - lines[-2].bottom) / size if len(lines) > 1 else pitch
    marked = MARKER.match(line.text)
    if step > max(usual, 1) * 1.2 + 0.1 + 0.2 * ocr:
        return lower and not closed and not marked and step < 2.6 and (full or len(last.text) > 40)
    if marked and (
        closed
        or not full
        or len(line.runs) > 1
        or line.left > last.left + size
        or _ITEM_ENDED.search(last.text)
        or _next_item(paragraph, line)
    ):
        return False
    if (lower and not closed) or _BROKEN.search(last.text[-2:]):
        return True
    if last.bold != line.bold and (not full or (line.bold and closed)):
        return False
    centred = abs(line.left + line.right - last.left - last.right) < size and abs(line.left - last.left) > 0.5 * size
    if not full:
        # A title wraps where its author chose, and text may wrap well short of the region's widest line.
        titled = last.bold and line.bold and size > 13 and not closed
        long = len(last.text) > 45 or (_is_caseless(line.text[0]) and last.right - last.left > 8 * size)
        return titled or (
            not closed and long and last.right > line.right - 3 * size and len(line.runs) == 1 and not last.bold
        )
    shift = line.left - last.left
    indented = shift > 0.7 * size and (len(lines) > 1 or paragraph.kind != "item") and not centred
    return not (closed and (indented or (shift < -0.7 * size and len(lines) > 1)))


def _is_caseless(letter: str) -> bool:
    return letter.isalpha() and letter.upper() == letter.lower()


def _next_item(paragraph: Paragraph, line: Line) -> bool:
    """Whether the line starts where the item did, and not as an "(ii)" that happens to open a line of it."""
    first = paragraph.lines[0]
    if paragraph.kind != "item" or abs(first.left - line.left) > 1:
        return False
    if len(paragraph.lines) > 1:
        return abs(paragraph.lines[1].left - line.left) > 1
    return not re.search(r" \((?:i|a|1)\) ", first.text)


def _mark_notes(parts: list[Part], sheet: Sheet, body_size: float) -> None:
    """Footnotes are the small print at the foot of a column, from the first mark on."""
    small: list[Paragraph] = []
    for part in reversed(parts):
        if isinstance(part, Table) or part.lines[0].size > 0.93 * body_size:
            break
        small.append(part)
    if not small or small[0].lines[-1].bottom < 0.7 * sheet.height:
        return
    marked = [place for place, part in enumerate(small) if _NOTE_OPENING.match(part.lines[0].text)]
    if marked and small[marked[-1]].lines[0].top > 0.4 * sheet.height:
        for part in small[: marked[-1] + 1]:
            part.kind = "note"


def flow(regions: list[list[Part]]) -> list[Part]:
    """All parts in order. A paragraph that runs into the next column or page is made whole, before its notes."""
    parts: list[Part] = []
    for region in regions:
        open_ = _last_prose(parts)
        adjacent = open_ is next(
            (part for part in reversed(parts) if isinstance(part, Table) or part.kind != "note"), None
        )
        for place, part in enumerate(region[:4] if open_ else []):
            if open_ and isinstance(part, Paragraph) and _carries_on(open_, part, adjacent and not place):
                open_.lines += part.lines
                open_.margin = part.margin
                region = region[:place] + region[place + 1 :]
                break
            if not _floats(part):
                break
        parts += region
    return parts


def _floats(part: Part) -> bool:
    return isinstance(part, Table) or part.kind == "note" or is_caption(part.lines[0].text)


def _last_prose(parts: list[Part]) -> Paragraph | None:
    return next((part for part in reversed(parts[-20:]) if isinstance(part, Paragraph) and not _floats(part)), None)


def _carries_on(paragraph: Paragraph, following: Paragraph, adjacent: bool) -> bool:
    last, line = paragraph.lines[-1], following.lines[0]
    if following.kind == "note" or abs(last.size - line.size) > 0.15 * line.size or is_closed(last.text):
        return False
    if line.runs[0].page - last.runs[0].page > 1 or (
        following.kind == "item" and (len(line.runs) > 1 or line.text[0] in BULLETS or _ITEM_ENDED.search(last.text))
    ):
        return False
    full = _is_full(last, line, paragraph.margin) and last.right - last.left > 12 * last.size
    if line.text[0].islower() and following.kind != "item":
        return full or len(last.text) > 25
    lone = len(paragraph.lines) == 1 and not last.text.rpartition(" ")[2].islower() and last.text.isascii()
    same = last.bold == line.bold and abs(last.size - line.size) < 0.07 * line.size and not line.text.isupper()
    return (full or is_right_to_left(last.text)) and same and adjacent and not lone

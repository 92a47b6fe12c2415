"""Plain text: finds the paragraphs, headings, clauses and tables that its layout shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core.reading import Reading
from ..builder import Builder
from .clauses import MARKER, Clauses
from .decoding import decode
from .headers import Row
from .tables import add_table
from .unwrapping import indent, joined, margin_of, unwrap, width

_RULE = re.compile(r"[\s+|]*([-=*_~#─═━])(?:[ +|:]*\1){2,}[\s+|]*")
_BOX_EDGES = "*#|│║"
_QUOTED = re.compile(r"(?:> ?)+")
_DIVISION = re.compile(
    r"(?i:(part|book|title|chapter|schedule|exhibit|annex|appendix)|article|section|§) ?(?:[\dIVXLC]+|[A-Z])\b"
    r"(?!.* [a-z]+\.$)|第[\d一二三四五六七八九十百]+(?:([章编編部])|[条條节節])(?!.*。)"
)
_SIGN_OFF = re.compile(r"(?:\w+ )?(?:regards|sincerely|faithfully|truly|wishes|best|thanks|thank you),?", re.I)
_COLUMN_GAP = re.compile(r"(?<! ) *\t *|(?<! ) +\| +|(?<=\S) {3,}|(?<=[^\s.!?:;)\"]) {2}")
# An "or" on a line of its own hangs under the clause before it, so that the list goes on.
_CONJUNCTION_DEPTH = 9


class _Piece(NamedTuple):
    """A paragraph, or the rows of a table. `alone` means that blank lines stand on both sides."""

    text: str = ""
    indent: int = 0
    alone: bool = False
    centred: bool = False
    underline: str = ""
    after_item: bool = False
    rows: tuple[Row, ...] = ()


def read_text(data: bytes) -> Reading:
    builder = Builder()
    add_text(builder, decode(data))
    return builder.reading()


def add_text(builder: Builder, text: str, *, below: int = 0) -> None:
    """Add the blocks of `text`. Its headings rank under level `below`."""
    groups = list(_groups(text))
    margin = margin_of(groups)
    pieces = [piece for lines in _bridged(groups, margin) for piece in _pieces(lines, margin)]
    clauses = Clauses()
    for index, piece in enumerate(pieces):
        following = pieces[index + 1] if index + 1 < len(pieces) else None
        signature = index and _SIGN_OFF.fullmatch(pieces[index - 1].text)
        if piece.text in ("and", "or"):
            builder.add("item", piece.text, level=_CONJUNCTION_DEPTH)
        elif piece.rows:
            add_table(builder, piece.rows)
        elif following and not signature and (rank := _heading_rank(piece, following, first=not index)):
            clauses.close()
            builder.add("heading", piece.text, level=below + rank)
        else:
            depth = clauses.depth(piece.text, piece.indent)
            marker = MARKER.match(piece.text)
            words = piece.text[marker.end() :] if marker and marker["bullet"] else piece.text
            builder.add("item" if depth else "paragraph", words, level=depth)


def _groups(text: str) -> Iterator[list[str]]:
    """Runs of lines without a blank one, out of their boxes and email quotation marks."""
    lines: list[str] = []
    box = quoted = 0
    for line in text.splitlines():
        line = line.rstrip()
        quote = _QUOTED.match(line) if not re.match(r">=| ?> ?[\d$€£]", line) else None
        depth = quote[0].count(">") if quote else 0
        line = line[quote.end() :] if quote else line
        bare = line.lstrip()
        if box and len(bare) > 1 and bare[0] == bare[-1] in _BOX_EDGES and bare.count("|") < 3:
            line = "" if _RULE.fullmatch(bare) and bare[1] == bare[0] else bare[1:-1].rstrip()
        else:
            box = bool(_RULE.fullmatch(bare))
        if lines and (not line or depth != quoted):
            yield lines
            lines = []
        quoted = depth
        if line:
            margin = line[: indent(line)]
            lines.append(margin.expandtabs() + line[len(margin) :])
    if lines:
        yield lines


def _bridged(groups: list[list[str]], margin: int) -> list[list[str]]:
    """Close the gaps that page breaks and double spacing leave inside a sentence."""
    bridged: list[list[str]] = []
    for lines in groups:
        last, start = bridged[-1][-1] if bridged else "", lines[0].lstrip()
        broken = 0.8 * margin <= len(last) <= 1.2 * margin and (last[-1].isalpha() or last[-1] == ",")
        if broken and start[0].islower() and " " in start and not MARKER.match(start):
            bridged[-1] += lines
        else:
            bridged.append(lines)
    return bridged


def _pieces(group: list[str], margin: int) -> Iterator[_Piece]:
    if rows := _table_rows(group):
        yield _Piece(rows=rows)
        return
    lines: list[str] = []
    for line in group:
        rule = _RULE.fullmatch(line)
        if not rule:
            lines.append(line)
            continue
        pieces = list(_paragraphs(lines, margin))
        if pieces and len(lines) <= 2 and len(pieces[-1].text) <= 100 and not pieces[-1].text.endswith((",", ";")):
            fits = abs(len(line.strip()) - width(lines[-1].strip())) <= 4
            if fits or not pieces[-1].text.endswith("."):
                pieces[-1] = pieces[-1]._replace(underline=rule[1])
        yield from pieces
        lines = []
    yield from _paragraphs(lines, margin)


def _paragraphs(lines: list[str], margin: int) -> Iterator[_Piece]:
    if not lines:
        return
    centred = all(abs(indent(line) + width(line) - margin) <= 14 for line in lines) and indent(lines[0]) >= 10
    ragged = len({indent(line) for line in lines}) > 1 or max(map(width, lines)) < 0.85 * margin
    if centred and ragged and len(lines) <= 4 and not MARKER.match(lines[0].lstrip()):
        yield _Piece(joined(lines), alone=True, centred=True)
        return
    if len(lines) > 1 and len(lines[0].split()) == 2 and _DIVISION.match(lines[0].strip()) and lines[1].isupper():
        # "ARTICLE IV", with its name on the next line.
        lines = [joined(lines[:2]), *lines[2:]]
    paragraphs = unwrap(lines, margin)
    after_item = False
    for paragraph in paragraphs:
        piece = _Piece(joined(paragraph), indent(paragraph[0]), alone=len(paragraphs) == 1, after_item=after_item)
        after_item = bool(re.match(r"\d+\. ", piece.text) and len(paragraph) == 1 and len(paragraphs) > 1)
        yield piece


def _table_rows(group: list[str]) -> tuple[Row, ...]:
    """The rows, if tabs, bars or runs of spaces cut every line into the same number of cells."""
    rows: list[Row] = []
    for line in group:
        if _RULE.fullmatch(line):
            continue
        bare = line.strip()
        cells = bare[1:-1].split("|") if bare[0] == bare[-1] == "|" else _COLUMN_GAP.split(bare)
        if len(cells) < 2 or MARKER.match(bare):
            return ()
        rows.append(Row([cell.strip() for cell in cells]))
    if len(rows) < 2 or len({len(row.cells) for row in rows[1:]}) > 1:
        return ()
    missing = len(rows[1].cells) - len(rows[0].cells)
    if missing == 1 and indent(group[0]) > indent(group[-1]):
        return (Row(["", *rows[0].cells]), *rows[1:])
    return () if missing else tuple(rows)


def _heading_rank(piece: _Piece, following: _Piece, *, first: bool) -> int:
    """1 for a title, 2 for a part, 3 and on for numbered sections, and 0 for what is no heading."""
    text = piece.text
    if len(text) > (160 if piece.centred else 100) or not any(map(str.isalpha, text)):
        return 0
    marker = MARKER.match(text)
    words = text[marker.end() :] if marker else text
    long_words = re.findall(r"\b(?!this|that|with|from|these|under)[^\W\d_]{4,}", words)
    capitals = sum(word[0].isupper() for word in long_words)
    titled = words[0].isupper() and capitals >= max(1, 0.7 * len(long_words)) and len(words.split()) <= 12
    open_ended = not text.endswith((".", ",", ";", ":", "!", "?", "。", "：", '"', "”", " and", " or", " means"))
    if marker and marker["number"]:
        number = marker["number"].rstrip(".")
        after = MARKER.match(following.text)
        listed = after and after["number"] and not after["number"].startswith(number + ".")
        listed = listed or (piece.after_item and "." not in number and not text.endswith("."))
        short = open_ended and piece.alone and len(words.split()) <= 8
        named = (titled and (open_ended or text.endswith("."))) or short
        return 3 + number.count(".") if piece.underline or (named and not listed) else 0
    if piece.underline:
        return 1 if first else 2 if piece.underline in "=#*═" else 3
    if marker or text.endswith((",", ";", ":")):
        return 0
    if division := _DIVISION.match(text):
        return 0 if not (open_ended or titled) else 2 if division[1] or division[2] else 3
    shouted = text.isupper() and open_ended and len(text) > 3 and not re.search(r"[:=]\s*\S|\d\d:\d\d", text)
    if (piece.centred and (open_ended or titled)) or (shouted and (piece.alone or len(following.text) > 60)):
        return 1 if first else 2
    if piece.alone and open_ended and titled and not re.search(r":\s*\S", text):
        return 1 if first else 3 if len(following.text) > 100 else 0
    return 0

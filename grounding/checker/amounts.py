"""Compares a claim's figures with the evidence's: by value, by bound, and by row and column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from . import cues
from .evidence import BULLET, Sentence
from .quantities import Date, Figure, Quantity, figures
from .records import Finding
from .rows import Cell
from .units import SCALES, converted, is_money, unit_named
from .words import stems

_MORE = r"(?:more|greater|higher|longer|larger|older|later)\sthan|over|above|exceed\w*|in\sexcess\sof|after"
_LESS = r"(?:less|fewer|lower|shorter|smaller|younger|earlier)\sthan|under|below|before|prior\sto"
_BOUND_BEFORE = re.compile(
    rf"""\b(?:(?P<no>(?:no|not|never|cannot)\s(?:\w+\s){{0,2}}?)?(?:(?P<more>{_MORE})|(?P<less>{_LESS}))
    |(?P<least>at\sleast|minimum(?:\s\w+){{0,2}}?)|(?P<most>at\smost|up\sto|within|maximum(?:\s\w+){{0,2}}?|(?:capped|limited)\s(?:at|to))
    |(?P<about>about|around|approximately|roughly|nearly|almost|some|close\sto|estimated|circa)|(?P<exactly>exactly|precisely))
    \s(?:an?\s|the\s)?$""",
    re.VERBOSE | re.IGNORECASE,
)
_BOUND_AFTER = re.compile(
    r"\+|(?:\s\w+)?\s(?:or|and)\s(?:(?:more|above|over|older|higher|longer|greater|later)|(?P<most>less|fewer|below|under|younger|lower|earlier))\b(?!\sthan)"
)
_TIMING = re.compile(r"\b(?:within|after|before|prior|later|earlier|over|under)\b", re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:limit|cap|ceiling|floor|threshold|max|min|can|could|may|must|shall|need|requir|allow|entitl|top|upper|low"
    r"|high|only|exceed|as (?:many|much|long|few|little)|up to|than|between|from)",
    re.IGNORECASE,
)
_FLOORS, _CEILINGS = {"more", "least"}, {"less", "most"}
_TABLE_SCALE = re.compile(
    r"(?:\bin|[($€£]|\b[A-Z]{3})\s?[$€£]?\s?(thousand|million|billion|bn|mn|(?<=[$€£])[mk]|['’]?000)s?\b", re.I
)
_BRACKETED = re.compile(r"[$€£]?\s?\(\s?[$€£]?[\d,.]+\s?%?\)%?")
_CLAUSE_END = re.compile(
    r"[;:]\s|,\s(?!\d{4})|\s(?:and|but|while|whereas|(?=compared\s|versus\s|against\s|(?:up\s|down\s)?from\s))\s?"
)


@dataclass(frozen=True)
class Stated:
    """A figure in the evidence. `about` is the clause around it, or its row's label and its column's header."""

    figure: Figure
    sentence: Sentence
    about: str
    bound: str = ""
    cell: Cell | None = None
    printed: Figure | None = None  # As it stands, where a table's "in millions" was applied to `figure`.


@lru_cache(maxsize=4096)
def bound_of(text: str, figure: Figure) -> str:
    """One of more, least, less, most, about and exactly, or empty."""
    if before := _BOUND_BEFORE.search(text[max(0, figure.start - 40) : figure.start]):
        if before["no"]:
            return "most" if before["more"] else "least"
        return before.lastgroup or ""
    after = _BOUND_AFTER.match(text, figure.end)
    return "" if not after else "most" if after["most"] else "least"


def stated_in(sentences: Sequence[Sentence]) -> list[Stated]:
    return [stated for sentence in sentences for stated in _stated(sentence)]


def _stated(sentence: Sentence) -> Iterator[Stated]:
    text = sentence.window or sentence.text
    for cell in sentence.cells:
        about = f"{sentence.cells[0].text}, {cell.header}"
        for figure in figures(cell.text):
            signed = figure
            if isinstance(figure, Quantity) and _BRACKETED.fullmatch(cell.text):
                signed = replace(figure, value=-abs(figure.value))
            scaled = _scaled(signed, about, " ".join([*sentence.headers, *sentence.setting]))
            yield Stated(scaled, sentence, about, bound_of(cell.text, figure), cell, signed)
    if not sentence.cells:
        cuts = [0, *(cut.end() for cut in _CLAUSE_END.finditer(text)), len(text)]
        label = 0 if sentence.window else found.end() if (found := BULLET.match(text)) else 0
        for figure in (figure for figure in figures(text) if figure.start >= label):
            start, end = max(c for c in cuts if c <= figure.start), min(c for c in cuts if c >= figure.end)
            yield Stated(figure, sentence, text[start:end], bound_of(text, figure))


def _scaled(figure: Figure, about: str, table: str) -> Figure:
    """A cell's figure with the scale that its header, or else its table, gives it."""
    if not isinstance(figure, Quantity) or figure.scale > 1 or (figure.unit and not is_money(figure.unit)):
        return figure
    if "%" in about:
        return replace(figure, unit=figure.unit or "%")
    named = _TABLE_SCALE.search(about) or (not re.search(r"\bper\b|\bEPS\b", about) and _TABLE_SCALE.search(table))
    scale = SCALES.get(named[1].casefold(), 1000) if named else 1
    unit = figure.unit or (_currency_beside(named) if named else "")
    return replace(figure, value=figure.value * scale, step=figure.step * scale, scale=scale, unit=unit)


def _currency_beside(scale: re.Match[str]) -> str:
    """As in "$ in millions" and "in thousands of euros"."""
    near = re.findall(r"[$€£¥₹]|\w+", scale.string[max(0, scale.start() - 10) : scale.end() + 18])
    named = {"£" if word.casefold() == "pounds" else unit_named(word) for word in near}
    currencies = [unit for unit in named if is_money(unit)]
    qualified = re.search(r"canadian|australian|zealand|singapore|kong|\b[A-Z]{1,2}(?<!US)\$", scale.string, re.I)
    return currencies[0] if len(currencies) == 1 and not qualified else ""


def value_as(stated: Figure, unit: str) -> Fraction | None:
    """The figure's value in this unit. A bare number, as in a table, may be in any."""
    if isinstance(stated, Date):
        return Fraction(stated.year) if stated.year and not stated.month else None
    return converted(stated.value, stated.unit, unit) if stated.unit and unit else stated.value


def is_near(claimed: Quantity, value: Fraction, bound: str) -> bool:
    """Equal, or fairly rounded: 1.2 million for 1,213,400, and further off after "about"."""
    gap = abs(claimed.value - value)
    if bound == "about":
        return gap <= abs(value) / 10
    return gap <= claimed.step / 2 and gap <= abs(value) / 40


def agrees(claim: str, claimed: Figure, stated: Stated) -> bool:
    figure = stated.figure
    if isinstance(claimed, Date):
        if isinstance(figure, Date):
            return figure.is_within(claimed)
        return value_as(claimed, "") in (figure.value, figure.value / figure.scale)
    value = value_as(figure, claimed.unit)
    is_share = isinstance(figure, Quantity) and figure.unit == "%"
    if value is None or (is_share != (claimed.unit == "%") and not stated.cell):
        return False
    if stated.printed and not claimed.unit and abs(claimed.value) == abs(value_as(stated.printed, "") or 0):
        value /= figure.scale if isinstance(figure, Quantity) and claimed.scale == 1 else 1
    if value < 0 < claimed.value:
        # Accounts bracket a payment as they do a loss, so only a claimed profit has the wrong sign.
        bracketed = stated.cell and "(" in stated.cell.text and not cues.PROFIT.search(claim)
        value = -value if bracketed or cues.LOSS.search(claim) else value
    elif claimed.value < 0 < value and cues.LOSS.search(stated.about):
        value = -value
    return is_near(claimed, value, bound_of(claim, claimed))


def _is_within_bound(claim: str, claimed: Figure, stated: Stated) -> bool:
    """412 is "over 400", 1998 is "before 2000", and 1570 is in "the 16th century"."""
    figure, bound = stated.figure, bound_of(claim, claimed)
    if isinstance(claimed, Quantity) and isinstance(figure, Date):
        century = re.match(r"[\s-]century", claim[claimed.end :], re.I)
        return bool(century and figure.year and (figure.year + 99) // 100 == claimed.value)
    unit = claimed.unit if isinstance(claimed, Quantity) else ""
    limit, value = value_as(claimed, unit), value_as(figure, unit)
    if limit is None or value is None or type(claimed) is not type(figure):
        return False
    if isinstance(figure, Quantity) and bool(figure.unit) != bool(unit):
        return False
    # A limit that the source sets is a term, and no other limit follows from it.
    if stated.bound in _FLOORS | _CEILINGS:
        return False
    return (bound == "more" and limit < value <= limit * 2) or (bound == "less" and limit / 2 <= value < limit)


def is_stated(claim: str, claimed: Figure, stated: Sequence[Stated], context: str) -> bool:
    """`context` holds the headings and headers, whose figures count too."""
    if any(agrees(claim, claimed, one) or _is_within_bound(claim, claimed, one) for one in stated):
        return True
    around = figures(context)
    if isinstance(claimed, Quantity):
        return any(value_as(figure, claimed.unit) == claimed.value for figure in around)
    known = [figure for figure in (*around, *(one.figure for one in stated)) if isinstance(figure, Date)]
    # The year is often given once, apart from the days and months that it applies to.
    return any(date.is_within(claimed) for date in known) or (
        any(date.year is None and replace(date, year=claimed.year).is_within(claimed) for date in known)
        and any(date.year == claimed.year for date in known)
    )


def rivals(claim: str, claimed: Figure, stated: Sequence[Stated]) -> list[Stated]:
    """Other figures of the evidence that could stand in this one's place, the likeliest first."""

    def is_alike(figure: Figure) -> bool:
        if isinstance(claimed, Date) or isinstance(figure, Date):
            return isinstance(claimed, Date) and isinstance(figure, Date) and bool(figure.month) >= bool(claimed.month)
        same_digits = figure.value == claimed.value
        return same_digits or (bool(figure.unit) == bool(claimed.unit) and value_as(figure, claimed.unit) is not None)

    free = [one for one in stated if not any(agrees(claim, other, one) for other in figures(claim))]
    alike = [one for one in free if is_alike(one.figure) or (one.cell and type(one.figure) is type(claimed))]
    return sorted(alike, key=lambda one: -relevance(claim, one))


def relevance(claim: str, stated: Stated) -> int:
    """How many of the claim's words describe this figure."""
    return len(stems(claim) & stems(stated.about) - stems(stated.figure.text))


def wrong_bound(claim: str, claimed: Figure, matches: Sequence[Stated]) -> Finding | None:
    """ "At most 500" against "at least 500", or a ceiling stated as the amount itself."""
    bound = bound_of(claim, claimed)
    opposite = _CEILINGS if bound in _FLOORS else _FLOORS if bound in _CEILINGS else set()
    if not matches or _is_negative(claim) or any(_is_negative(one.sentence.statement) for one in matches):
        return None
    names = {"more": "more than", "less": "less than", "least": "at least", "most": "at most", "exactly": "exactly"}
    limited = all(one.bound in _FLOORS | _CEILINGS and not _TIMING.search(one.about) for one in matches)
    if limited and not bound and isinstance(claimed, Quantity) and not _LIMIT.search(claim):
        said = f"{names[matches[0].bound]} {matches[0].figure.text}"
        return Finding("partial", f"the claim says {claimed.text}; the source says {said}")
    if isinstance(claimed, Date):
        names |= {"more": "after", "less": "before"}
    if all(one.bound in (opposite if bound != "exactly" else _FLOORS | _CEILINGS) for one in matches):
        said = f"{names[matches[0].bound]} {matches[0].figure.text}"
        return Finding("contradicted", f"the claim says {names[bound]} {claimed.text}; the source says {said}")
    return None


def _is_negative(text: str) -> bool:
    """A negation far from the figure may turn its bound round, which is left to the model."""
    text = re.sub(rf"\b(?:no|not)\s(?:{_MORE}|{_LESS})", "", text, flags=re.I)
    return bool(re.search(r"\b(?:no|not|never|cannot|neither|unless|prohibited|forbidden|barred)\b|n['’]t", text, re.I))


def wrong_cell(claim: str, claimed: Figure, matches: Sequence[Stated], stated: Sequence[Stated]) -> Stated | None:
    """The cell that the claim's words point at, where its figure comes from another row or column."""
    if not matches or not all(one.cell and one.cell != one.sentence.cells[0] for one in matches):
        return None
    named = [stems(claim) & stems(one.about) for one in matches]
    for rival in rivals(claim, claimed, stated):
        if rival.cell and all(stems(claim) & stems(rival.about) > words for words in named):
            return rival
    return None

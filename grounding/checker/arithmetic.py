"""Recomputes a figure that a claim derives from the evidence: a sum, difference, product, ratio or percentage."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, permutations
from typing import NamedTuple

from .amounts import Stated, bound_of, is_near, relevance, value_as
from .quantities import Date, Quantity, dates
from .units import converted
from .words import stems

_MOST_OPERANDS = 8


def _cue(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_TOTAL = _cue(r"total\w*|together|altogether|combined|sum|adds? up|added up|in all|overall|aggregate|plus|both|across")
_UP = _cue(
    r"r[io]sen?|rises|gr[eo]wn?|grows|growth|increas\w+|up|gain\w*|climb\w*|more|higher|greater|larger|longer|heavier|exceed\w*|above"
)
_DOWN = _cue(
    r"f[ae]ll|fallen|falls|drop\w*|declin\w+|decreas\w+|down|reduc\w+|shr[aiu]nk|cut|less|fewer|lower\w*|smaller|shorter|cheaper|lighter|below"
)
_GAP = _cue(r"differ\w*|gap|remain\w*|left|rest|balance|outstanding|unspent|net|chang\w+|sav\w+|not|profit|improv\w+")
_RATE = _cue(r"each|per|every|apiece|times|a (?:day|week|month|year)|(?:dai|week|month|quarter|hour)ly")
_MEAN = _cue(r"average\w*|mean")
_EARLIER = _cue(r"from|compared|versus|against|last|previous\w*|prior|earlier|before|original\w*|initial\w*|baseline")
_PERIODS = {
    "day": _cue("daily|day"),
    "week": _cue("weekly|week"),
    "month": _cue("monthly|month"),
    "quarter": _cue("quarterly|quarter"),
    "year": _cue(r"yearly|annual\w*|year"),
}
_TIMES = {
    ("day", "week"): 7,
    ("week", "year"): 52,
    ("month", "quarter"): 3,
    ("month", "year"): 12,
    ("quarter", "year"): 4,
}


class Working(NamedTuple):
    """`statement` puts the result in words for the model; `shown` is the calculation, for people."""

    value: Fraction
    statement: str
    shown: str
    operands: tuple[Stated, ...]


def derive(claim: str, claimed: Quantity, stated: Sequence[Stated]) -> Working | None:
    """The calculation that gives the claimed figure, of a kind that the claim's own words ask for."""
    bound = bound_of(claim, claimed)
    candidates = chain(workings(claim, claimed, stated), _durations(claimed, stated))
    return next((w for w in candidates if is_near(claimed, w.value, bound)), None)


def workings(claim: str, claimed: Quantity, stated: Sequence[Stated]) -> Iterator[Working]:
    known = sorted((one for one in stated if isinstance(one.figure, Quantity)), key=lambda one: -relevance(claim, one))
    known = known[:_MOST_OPERANDS]
    for working in (*_sums(claim, claimed, known), *_pairs(claim, claimed, known), *_periods(claim, claimed, known)):
        # A figure that the claim describes better than one of the operands shows that these are the wrong ones.
        if not any(
            _unit(other) == _unit(used) and relevance(claim, other) > relevance(claim, used)
            for other in known
            if other not in working.operands
            for used in working.operands
        ):
            yield working


def _unit(stated: Stated) -> str:
    return stated.figure.unit if isinstance(stated.figure, Quantity) else ""


def _sums(claim: str, claimed: Quantity, known: list[Stated]) -> Iterator[Working]:
    terms = [(one, value) for one in known if (value := _in(one, claimed.unit)) is not None]
    for size in range(len(terms), 1, -1) if _TOTAL.search(claim) or _MEAN.search(claim) else ():
        for chosen in combinations(terms, size):
            operands = tuple(one for one, _ in chosen)
            left_out = [one for one, _ in terms if one not in operands and _unit(one) == _unit(operands[0])]
            if any(relevance(claim, one) >= min(relevance(claim, used) for used in operands) for one in left_out):
                continue
            total = sum((value for _, value in chosen), Fraction())
            shown = " + ".join(one.figure.text for one in operands)
            if _MEAN.search(claim):
                yield Working(total / size, f"The average is {claimed.text}.", f"({shown}) / {size}", operands)
            else:
                yield Working(total, f"Together they total {claimed.text}.", shown, operands)


def _in(stated: Stated, unit: str) -> Fraction | None:
    """The value in this unit. Only a cell's bare number can take on a unit."""
    return (
        value_as(stated.figure, unit)
        if (stated.cell and not _unit(stated)) or bool(_unit(stated)) == bool(unit)
        else None
    )


def _pairs(claim: str, claimed: Quantity, known: list[Stated]) -> Iterator[Working]:
    said = claimed.text
    up, down = bool(_UP.search(claim)), bool(_DOWN.search(claim))
    for first, second in permutations(known, 2):
        operands, (a_text, b_text) = (first, second), (first.figure.text, second.figure.text)
        a, b = value_as(first.figure, _unit(first)), value_as(second.figure, _unit(second))
        if not a or not b:
            continue
        if _unit(first) == claimed.unit and _unit(second) == "%" != claimed.unit:
            yield Working(a * b / 100, f"That comes to {said}.", f"{b_text} of {a_text}", operands)
        elif _unit(first) == claimed.unit and _RATE.search(f"{first.sentence.statement} {second.sentence.statement}"):
            if not _unit(second) or _unit(second) != _unit(first):
                yield Working(a * b, f"That makes a total of {said}.", f"{a_text} × {b_text}", operands)
        if (
            _unit(first) == claimed.unit
            and not _unit(second)
            and a > b
            and (_RATE.search(claim) or _MEAN.search(claim))
        ):
            yield Working(a / b, f"That is {said} each, on average.", f"{a_text} / {b_text}", operands)
        b = value_as(second.figure, _unit(first))
        if not b or (bool(_unit(first)) != bool(_unit(second)) and not first.cell):
            continue
        gap = converted(abs(a - b), "percentage point", claimed.unit) if _unit(first) == "%" else None
        if gap is None and _unit(first) != "%" and (whole := _in(first, claimed.unit)) and (claimed.unit != "%"):
            gap = abs(a - b) * whole / a
        minus = f"{a_text} − {b_text}" if a > b else f"{b_text} − {a_text}"
        if up or down:
            if _is_base(claim, second, first, known) and (up if a > b else down):
                statement = f"That is {said} {'more, an increase' if a > b else 'less, a decrease'} of {said}."
                if gap is not None:
                    yield Working(gap, statement, minus, operands)
                if claimed.unit == "%":
                    yield Working(abs(a - b) / abs(b) * 100, statement, f"({minus}) / {b_text}", operands)
        elif claimed.unit == "%" and _unit(first) != "%" and a < b:
            yield Working(a / b * 100, f"So {a_text} is {said} of the {b_text}.", f"{a_text} / {b_text}", operands)
        if gap is not None and a > b and not (up or down) and _GAP.search(claim):
            yield Working(gap, f"The difference, which remains, is {said}.", minus, operands)
        if not claimed.unit and a > b and re.search(r"\b(?:times|twice|ratio)\b|fold\b", claim):
            yield Working(a / b, f"So {a_text} is {said} times {b_text}.", f"{a_text} / {b_text}", operands)


def _is_base(claim: str, base: Stated, other: Stated, known: list[Stated]) -> bool:
    """Is `base` what the other is measured against: the one after "than", the earlier, or else the first?"""
    against = stems(claim.partition(" than ")[2])

    def rank(one: Stated, rival: Stated) -> tuple[int, int, int, int, int]:
        when, then = ([(d.year or 0) * 12 + (d.month or 0) for d in dates(s.about)] for s in (one, rival))
        earlier = bool(when and then and min(when) < min(then))
        place = (one.sentence.start, one.figure.start) < (rival.sentence.start, rival.figure.start)
        return len(against & stems(one.about)), earlier, bool(_EARLIER.search(one.about)), -one.sentence.source, place

    return rank(base, other) > rank(other, base)


def _durations(claimed: Quantity, stated: Sequence[Stated]) -> Iterator[Working]:
    """The years from one date to another."""
    years = [(one, one.figure.year) for one in stated if isinstance(one.figure, Date) and one.figure.year]
    for (first, start), (second, end) in permutations(years[:_MOST_OPERANDS], 2):
        if claimed.unit == "year" and start < end:
            statement = f"From {start} to {end} is {claimed.text}."
            yield Working(Fraction(end - start), statement, f"{end} − {start}", (first, second))


def _periods(claim: str, claimed: Quantity, known: list[Stated]) -> Iterator[Working]:
    """A monthly amount over a year, and the like."""
    for one in known:
        value = _in(one, claimed.unit)
        for (short, long), times in _TIMES.items():
            if value and _RATE.search(one.about) and _PERIODS[short].search(one.about) and _PERIODS[long].search(claim):
                yield Working(
                    value * times, f"That is {claimed.text} a {long}.", f"{one.figure.text} × {times}", (one,)
                )

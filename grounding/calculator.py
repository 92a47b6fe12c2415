"""Does the sum that a question asks for, on figures in the answer's own evidence, when those leave no choice."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise, permutations
from typing import NamedTuple

from ..core.records import Claim, without_markers
from ..index.phrasing import spelled_out
from ..index.terms import terms
from .checker.quantities import Quantity, quantities
from .periods import years
from .signals import Candidate

_SUM = re.compile(r"\b(?:combined|together|altogether|sum of|in all|add up)\b|\btotal\b.*\b(?:and|both|two)\b")
_RATIO = re.compile(r"\bratio of\b|\bhow many times\b")
_DIFFERENCE = re.compile(
    r"\bhow (?:many|much)\b.*\b(?:(?:more|less|\w+er)\b.*\bthan"
    r"|chang\w+|gr[eo]w\w*|r[io]se|f[ae]ll|drop\w*|(?:in|de)creas\w+|go (?:up|down))\b"
    r"|\b(?:difference|gap|change|growth|increase|decrease)\b.*\b(?:between|from|vs|versus|compared)\b"
)
THREE_OR_MORE = re.compile(r"(?:[^\W\d],| and| plus) [^,]{1,30},? (?:and|plus) ", re.IGNORECASE)
_IN_PERCENT = re.compile(r"percent(?!age points?)|%")
_SCALE = re.compile(r"(?i:thousand|million|billion|['’]000)|[$€£¥]|\b(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD)\b")
# What comes before the number in "Model 737–8" and "Flight 610", which counts nothing.
_IN_A_NAME = re.compile(r"(?:[^.!?:] \(?[A-Z][a-z]+ |\w[-–/])$")
_FOOTNOTE = re.compile(r" ?\[\^\w+\]")
_NEAR, _AROUND = 12, 40


class _Operand(NamedTuple):
    """`label` is a cell's header, or the word after a figure in prose."""

    quantity: Quantity
    label: str
    source: Candidate

    @property
    def captions(self) -> str:
        return self.source.evidence.captioned("")

    @property
    def measure(self) -> tuple[str, frozenset[str]]:
        """Its unit, and the scale and currency that its table is in."""
        return self.quantity.unit, frozenset(word.lower() for word in _SCALE.findall(self.captions))

    def __str__(self) -> str:
        is_cell = self.source.evidence.kind == "row" and self.label
        return f"{self.quantity.text} ({self.label})" if is_cell else self.quantity.text


def asks_to_calculate(question: str) -> bool:
    return any(operation.search(question.lower()) for operation in (_SUM, _RATIO, _DIFFERENCE))


def calculated(question: str, picks: Sequence[Candidate], *, dated: bool = True) -> list[Claim]:
    """One claim that shows its working, or none. `dated` labels the figures of different years' tables by year."""
    operands = _operands(question, picks) if asks_to_calculate(question) else []
    if len(operands) < 2 or len({operand.measure for operand in operands}) > 1:
        return []
    working = _working(question.lower(), _dated(operands) if dated else operands)
    if working is None:
        return []
    citations = tuple(dict.fromkeys(operand.source.evidence.citation for operand in operands))
    text = without_markers(operands[0].source.evidence.captioned(working.removesuffix("."))) + "."
    reason = "computed from the cited figures"
    return [
        Claim(
            text=text,
            verdict="supported",
            score=1,
            reason=reason,
            citations=citations,
            origin="calculated",
        )
    ]


def told_apart(question: str, picks: Sequence[Candidate]) -> Sequence[Candidate]:
    """Several rows count only if the question asks for each by a word of its own. Otherwise the best stands alone."""
    asked = set(terms(spelled_out(question)))
    rows = [pick.evidence for pick in picks if pick.evidence.kind == "row"]
    named = [asked.intersection(terms(row.captioned(row.citation.quote))) for row in rows]
    one_short = len(rows) == 2 and THREE_OR_MORE.search(question)
    return picks if all(one - other for one, other in permutations(named, 2)) and not one_short else picks[:1]


def _dated(operands: list[_Operand]) -> list[_Operand]:
    """Where each year has a table of its own, only the caption says which year a figure is for."""
    found = [years(operand.captions) for operand in operands]
    if any(len(own) != 1 for own in found) or len(set(found)) == 1 or any(years(o.label) for o in operands):
        return operands
    return [o._replace(label=f"{_plain(o.label)}, {min(own)}") for o, own in zip(operands, found, strict=True)]


def _plain(label: str) -> str:
    return _FOOTNOTE.sub("", label)


def _working(asked: str, operands: list[_Operand]) -> str | None:
    first = operands[0].quantity
    if _SUM.search(asked):
        total = sum((operand.quantity.value for operand in operands), Fraction())
        return f"{' + '.join(map(str, operands))} = {_written(total, first)}."
    if len(operands) != 2:
        return None
    when = [years(operand.label) for operand in operands]
    by_time = all(when) and when[0] != when[1]
    order = [max(found) for found in when] if by_time else [operand.quantity.value for operand in operands]
    base, other = operands if order[0] < order[1] else operands[::-1]
    gap = other.quantity.value - base.quantity.value
    if _RATIO.search(asked):
        return (
            f"{other} / {base} = {_number(other.quantity.value / base.quantity.value)}."
            if base.quantity.value
            else None
        )
    if first.unit == "%":
        return f"{other} − {base} = {_number(gap)} percentage points."
    if _IN_PERCENT.search(asked) and by_time and base.quantity.value > 0:
        return f"({other} − {base}) / {base.quantity.text} = {_number(gap / base.quantity.value * 100)}%."
    return f"{other} − {base} = {_written(gap, first)}."


def _operands(question: str, picks: Sequence[Candidate]) -> list[_Operand]:
    """Two figures of the best statement, or else one like figure from each of several."""
    found = [_figures(question, pick) for pick in picks]
    if len(found[0]) == 2:
        return found[0]
    if len(found[0]) != 1:
        return _compared(question, picks[0])
    [first] = found[0]
    alike = [figures[0] for figures in found if len(figures) == 1 and _plain(figures[0].label) == _plain(first.label)]
    if len(alike) > 1:
        # Two sentences with one figure are more likely one fact told twice than two facts.
        return alike if len({operand.quantity.value for operand in alike}) == len(alike) else []
    return _compared(question, picks[0], first)


def _compared(question: str, pick: Candidate, member: _Operand | None = None) -> list[_Operand]:
    """Figures side by side, as in "from $40 to $55": those with `member`, or those amid the question's words."""
    quote, asked = pick.evidence.citation.quote, set(terms(question))
    pairs = [
        [one, other]
        for one, other in pairwise(_in_prose(pick))
        if one.quantity.unit == other.quantity.unit
        and other.quantity.start - one.quantity.end < _NEAR
        and member in (None, one, other)
    ]
    around = (quote[max(0, one.quantity.start - _AROUND) : other.quantity.end + _AROUND] for one, other in pairs)
    fits = [len(asked.intersection(terms(text))) for text in around]
    best = [pair for pair, fit in zip(pairs, fits, strict=True) if fit == max(fits)]
    return best[0] if len(best) == 1 else []


def _figures(question: str, pick: Candidate) -> list[_Operand]:
    """The figures of a statement that the question is about."""
    if pick.evidence.kind != "row":
        figures = _in_prose(pick)
        return [operand for operand in figures if operand.quantity.text in pick.extract] or figures
    cells = pick.evidence.cells
    figures = [_Operand(found[0], cell.header, pick) for cell in cells[1:] if len(found := quantities(cell.text)) == 1]
    asked = set(terms(question))
    fits = [len(asked.intersection(terms(operand.label))) for operand in figures]
    return [operand for operand, fit in zip(figures, fits, strict=True) if fit == max(fits)]


def _in_prose(pick: Candidate) -> list[_Operand]:
    quote = pick.evidence.citation.quote
    found = [] if pick.evidence.kind == "row" else quantities(quote)
    found = [q for q in found if q.unit or not _IN_A_NAME.search(quote[max(0, q.start - _AROUND) : q.start])]
    return [_Operand(q, q.unit or "".join(terms(quote[q.end : q.end + 30])[:1]), pick) for q in found]


def _number(value: Fraction) -> str:
    return f"{float(value):,.{2 if abs(value) >= 1 else 4}f}".rstrip("0").rstrip(".")


def _written(value: Fraction, like: Quantity) -> str:
    """With the same sign, scale and unit as an operand."""
    digits = re.search(r"\(?[-−]?\d[\d,.]*\)?", like.text)
    if digits is None or like.spelled:
        return f"{_number(value)} {like.unit}".strip()
    before, after = like.text[: digits.start()].lstrip("(-−"), like.text[digits.end() :].rstrip(")")
    return f"{'−' * (value < 0)}{before}{_number(abs(value) / like.scale)}{after}"

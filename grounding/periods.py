"""Sets aside statements that cannot answer a question because of their dates, or their lack of one."""

import re
from collections.abc import Sequence

from ..index.phrasing import asks_for_date, spelled_out
from ..index.search import Search
from ..index.terms import terms
from .checker.quantities import dates
from .evidence import Evidence

# A period is its length in months and, if that is known, which of the year's it is.
Period = tuple[int, int | None]

_DATING = terms("date released published issued written signed version v document licence license")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_NUMBERED = re.compile(
    rf"\b(?:([hq])([1-4])|([1-4])([hq])(?:\d\d){{0,2}}"
    rf"|({'|'.join(_ORDINALS)})[ -](?:fiscal )?(h(?=alf)|q(?=uarter))\w+)\b"
)
_LENGTHS = {
    3: r"\b(?:three|3)[ -]months? (?:period )?end|\bquarter(?:ly|s? end)",
    6: r"\b(?:six|6)[ -]months? (?:period )?end|\bhalf[ -]year|\bjan\w* ?(?:[-–]|to) ?jun|\bjul\w* ?(?:[-–]|to) ?dec",
    9: r"\b(?:nine|9)[ -]months? (?:period )?end",
    12: r"\b(?:full|whole|entire)[ -](?:fiscal )?year|\b(?:all|whole) of (?:19|20)\d\d|\b(?:twelve|12)[ -]months? end"
    r"|\byears? end(?:ed|ing)\b|\bjan\w* ?(?:[-–]|to) ?dec",
}


def for_the_period(question: str, pool: Sequence[Evidence]) -> list[Evidence]:
    """Less the rows for another part of the year, and those of another year's table beside this year's."""
    asked, wanted = _periods(question), years(spelled_out(question))
    rows = {e.citation: e.captioned(e.statement) for e in pool if e.kind == "row"}
    has_own = {e.citation.version for e in pool if wanted & years(e.captioned(""))}

    def is_other(row: Evidence) -> bool:
        said = rows[row.citation]
        dated = row.citation.version in has_own and bool(years(row.captioned("")))
        return _differ(asked, _periods(said)) or (dated and not wanted & years(said))

    return [evidence for evidence in pool if evidence.kind != "row" or not is_other(evidence)]


def for_a_documents_date(question: str, pool: Sequence[Evidence], search: Search) -> list[Evidence]:
    """A date in a title comes with every statement under it, and would make each of them look like the answer."""
    if not asks_for_date(question) or not (named := search.named(question)):
        return list(pool)
    name = " ".join([*named[0].words, *named[0].numbers, *(version.title for version in named[0].versions)])
    dated = [e for e in pool if e.hit.version in named[0].versions and years(e.statement)]
    return dated if dated and set(terms(question)) <= {*terms(name), *_DATING} else list(pool)


def years(text: str) -> frozenset[int]:
    return frozenset(date.year for date in dates(text) if date.year)


def _periods(text: str) -> set[Period]:
    text = text.lower()
    found: set[Period] = {(months, None) for months, said in _LENGTHS.items() if re.search(said, text)}
    for match in _NUMBERED.finditer(text):
        kind, number = match[1] or match[4] or match[6], match[2] or match[3]
        found.add((3 if kind == "q" else 6, int(number) if number else _ORDINALS[match[5]]))
    return found


def _differ(asked: set[Period], stated: set[Period]) -> bool:
    """Both name periods, and none is the same. A quarter's report may not say which quarter it is."""
    same = (a == b and (i == j or None in (i, j)) for a, i in asked for b, j in stated)
    return bool(asked and stated) and not any(same)

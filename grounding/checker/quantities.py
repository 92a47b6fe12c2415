"""Numbers, amounts and dates as a text states them: by value, with their offsets."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from text_to_num import text2num

from .units import CURRENCY, SCALES, UNIT, unit_named


@dataclass(frozen=True)
class Quantity:
    """`value` includes the scale. `step` is the worth of the last digit written: 100,000 in "1.2 million"."""

    start: int
    end: int
    text: str
    value: Fraction
    unit: str = ""
    step: Fraction = Fraction(1)
    scale: int = 1
    spelled: bool = False


@dataclass(frozen=True)
class Date:
    """A day, a month or a year. `swappable` marks 03/04/2024, whose day and month may be the other way round."""

    start: int
    end: int
    text: str
    year: int | None
    month: int | None = None
    day: int | None = None
    swappable: bool = False

    def is_within(self, other: Date) -> bool:
        """Does this date state all that the other does? 4 May 2020 is within May 2020."""
        readings = [(self.year, self.month, self.day)]
        if self.swappable != other.swappable:
            readings.append((self.year, self.day, self.month))
        wanted = (other.year, other.month, other.day)
        return any(all(w in (None, r) for w, r in zip(wanted, reading, strict=True)) for reading in readings)


Figure = Quantity | Date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>(?=[A-Z])(?i:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?))(?![a-z])"
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?!\w|[.,]\d{1,3}\b|%)"
_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)(?!\d)"
_DATES = [
    re.compile(rf"(?<![\w.,$]){pattern}")
    for pattern in (
        rf"{_YEAR}[-/](?P<month>1[0-2]|0?[1-9])[-/](?P<day>3[01]|[12]\d|0?[1-9])(?!\d)",
        rf"(?P<first>3[01]|[12]\d|0?[1-9])[-/.](?P<day>3[01]|[12]\d|0?[1-9])[-/.]{_YEAR}",
        rf"{_DAY}(?:\s+day)?(?:\s+of)?[\s-]+{_MONTH}(?:,?[\s-]+{_YEAR})?",
        rf"{_MONTH}\s+(?:the\s+)?{_DAY}(?:(?:\s*,\s*|\s+){_YEAR})?",
        rf"{_MONTH},?\s+(?:of\s+)?{_YEAR}",
        rf"(?:(?<=\b[Ii]n )|(?<=\bby )|(?<=\bof )|(?<=ntil )|(?<=ince )|(?<=from )){_MONTH}(?!\s+[A-Z])",
    )
]

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen"
    "|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_BELOW_100 = rf"(?:(?:{_TENS})(?:[\s-](?:one|two|three|four|five|six|seven|eight|nine))?|{_SMALL})\b"
_LARGE = r"(?:hundred|thousand|million|billion)\b"
_WORDS = rf"(?:{_BELOW_100}|a(?=\s{_LARGE}|\sdozen\b))(?:(?:[\s-]{_LARGE})+(?:(?:\sand)?\s{_BELOW_100})?)*"
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_COUNTS = {"once": 1, "twice": 2, "thrice": 3}
_GLYPHS = {"½": Fraction(1, 2), "¼": Fraction(1, 4), "¾": Fraction(3, 4)}
_DIGITS = (
    r"(?:\d{1,3}(?:[,\u202f\u2009]\d{3}){1,8}(?!\d)|\d{1,3}(?:,\d\d){1,4},\d{3}|\d{1,30})(?:\.\d{1,30})?|\.\d{1,30}"
)
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![\w%)\]])(?<!\d\s)[-−](?=[\d$€£¥]))? (?:(?P<currency>{CURRENCY})\s?)? (?P<open>\((?=[\d.,]+\)))?
    (?:
        (?:(?<![\w.])|(?<=\bFY)|(?(currency)|(?!))) (?P<digits>{_DIGITS}) (?P<glyph>[½¼¾])? (?!\d|\.\d)
            (?P<ordinal>(?:st|nd|rd|th)\b)? (?(open)\))
      | \b(?P<share>(?:(?:{_SMALL})[\s-](?:{"|".join(_PARTS)})s?(?!-|\scentury)
            |an?\s(?:third|quarter|fifth|tenth)(?=\sof\b)|(?<!first[\s-])(?<!second[\s-])half(?=\s(?:of|the|an?)\b)))\b
      | \b(?P<count>twice|thrice|once(?=\s(?:a|an|per|every|each|daily|weekly|monthly)\b))\b
      | \b(?P<words>{_WORDS}) (?P<half>\sand\sa\shalf)?
    )
    (?(words)(?:\s?\(\d[\d,.]*\))?)
    (?P<scale>[\s-]?(?:{"|".join(name for name in SCALES if len(name) > 1)})s?\b|(?(currency)\s?[kmb]|(?-i:[kMB]))\b)?
    (?:[\s-]?(?P<unit>{UNIT}))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_RANGE = re.compile(r"\s?(?:-|–|—|to|and|or)\s?")


@lru_cache(maxsize=4096)
def figures(text: str) -> tuple[Figure, ...]:
    """Every date and quantity, in text order. A bare number from 1000 to 2199 without a comma is a year."""
    found: list[Figure] = []
    rest = text
    for pattern in _DATES:
        found += map(_date, pattern.finditer(rest))
        rest = pattern.sub(lambda match: "\0" * len(match[0]), rest)
    numbers = [figure for match in _NUMBER.finditer(rest) if (figure := _number(match))]
    for place in range(len(numbers) - 1):
        numbers[place] = _ranged(text, numbers[place], numbers[place + 1])
    return tuple(sorted(found + numbers, key=lambda figure: figure.start))


def quantities(text: str) -> list[Quantity]:
    return [figure for figure in figures(text) if isinstance(figure, Quantity)]


def dates(text: str) -> list[Date]:
    return [figure for figure in figures(text) if isinstance(figure, Date)]


def _date(match: re.Match[str]) -> Date:
    parts = match.groupdict()
    year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
    name = parts.get("month") or parts["first"]
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3].casefold()) + 1
    if month > 12 and day:
        return Date(*match.span(), match[0], year, day, month)
    return Date(*match.span(), match[0], year, month, day, "first" in parts and (day or 0) <= 12)


def _number(match: re.Match[str]) -> Figure | None:
    start, end = match.span()
    if match["open"] and not match["currency"] and end == match.end("digits") + 1:
        start, end = match.span("digits")
    text = match.string[start:end]
    if re.fullmatch(r"1\d{3}|2[01]\d\d", text):
        is_decade = text.endswith("0") and match.string.startswith(("s", "'s", "’s"), end)
        return None if is_decade else Date(start, end, text, int(text))
    if re.fullmatch(r"(?:19|20)\d\d[-–/]\d\d", span := match.string[max(0, start - 5) : end]) and span[2:4] < text:
        return Date(start, end, text, int(span[:2] + text))  # The second year of "2018–19".
    step = Fraction(1)
    if match["digits"]:
        written = Decimal(re.sub(r"[^\d.]", "", match["digits"]))
        value = Fraction(written) + _GLYPHS.get(match["glyph"], 0)
        step = Fraction(10) ** int(written.as_tuple().exponent)
    elif match["share"]:
        *count, part = re.split(r"[\s-]", match["share"].casefold())
        share = Fraction(_spelled(count[0]) or 1 if count else 1, _PARTS[part.rstrip("s")])
        if not match["scale"] and not match["unit"]:
            return Quantity(start, end, text, share * 100, "%", spelled=True)
        value = share
    elif match["count"]:
        value = Fraction(_COUNTS[match["count"].casefold()])
    elif (whole := _spelled(match["words"])) is not None:
        value = whole + Fraction(bool(match["half"]), 2)
    else:
        return None
    scale = SCALES[match["scale"].strip().strip("-").casefold().removesuffix("s")] if match["scale"] else 1
    unit = unit_named(match["currency"] or match["unit"] or "")
    return Quantity(
        start, end, text, value * scale * (-1 if match["minus"] else 1), unit, step * scale, scale, not match["digits"]
    )


def _spelled(words: str) -> int | None:
    try:
        return int(text2num(re.sub(r"^an?\b", "one", " ".join(words.casefold().replace("-", " ").split())), "en"))
    except ValueError:  # Number words that make no number, as in "two hundred hundred".
        return None


def _ranged(text: str, low: Figure, high: Figure) -> Figure:
    """In "3 to 5 million euros", the first number takes the scale and unit of the second."""
    if not isinstance(low, Quantity) or not isinstance(high, Quantity) or low.scale > 1:
        return low
    if not _RANGE.fullmatch(text, low.end, high.start) or (low.unit and high.scale == 1):
        return low
    scale = high.scale if low.value * high.scale <= high.value else 1
    unit = low.unit or high.unit
    return Quantity(low.start, low.end, low.text, low.value * scale, unit, low.step * scale, scale, low.spelled)

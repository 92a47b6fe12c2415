"""A number as a spreadsheet shows it under a format code such as "#,##0.00;(#,##0.00)" or "d-mmm-yy"."""

import math
import operator
import re
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|(?<=[s\]])\.0+|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+\.?\d*)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_TIME_PART = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.I)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_PLACES = ("0", "#", "?")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_time: bool


def display(value: float, code: str, *, from_1904: bool = False) -> str:
    """Separators and month names are English ones: the file does not say which its author saw."""
    if not math.isfinite(value):
        return "#NUM!"
    section, signed = _choose(_sections(code), value)
    if section.is_time:
        return _time(value, section.tokens, from_1904) if 0 <= value < 2_957_000 else _general(value)
    if any(token.lower() in ("general", "@") for token in section.tokens):
        text = "".join(_general(abs(value)) if t.lower() in ("general", "@") else _literal(t) for t in section.tokens)
    else:
        text = _number(Decimal(f"{abs(value):.15g}"), list(section.tokens))
    return ("-" if signed and value < 0 and re.search("[1-9]", text) else "") + text.strip()


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255] or "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    if len(parts) > 1 and "@" in parts[-1]:
        parts.pop()
    sections = []
    for tokens in parts[:3]:
        found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        is_time = any(map(_TIME_PART.fullmatch, tokens)) and not {"#", "0", "General"} & {*tokens}
        sections.append(_Section(tuple(tokens), (found[1], float(found[2])) if found else None, is_time))
    return tuple(sections)


def _choose(sections: tuple[_Section, ...], value: float) -> tuple[_Section, bool]:
    """The section for this value, and whether a minus sign still has to be added."""
    if any(section.condition for section in sections):
        for index, section in enumerate(sections):
            sign, bound = section.condition or ("<", 0 if index == 1 and len(sections) > 2 else math.inf)
            if _COMPARE[sign](value, bound):
                return section, not {"-", "\\-", "(", "\\("} & {*section.tokens[:3]}
        return _sections("General")[0], True
    if value < 0 and len(sections) > 1:
        # Where only red ink marks a loss, the text needs a sign.
        return sections[1], not re.search(
            r"[-−–(▲△]|CR|DR|\"\s*[^\W\d]{4}", re.sub(r"\[.*?\]|_.", "", "".join(sections[1].tokens))
        )
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _general(value: float) -> str:
    if value == int(value) and abs(value) < 1e15:
        return str(int(value))
    text = f"{value:.{max(10, len(str(int(abs(value)))) + 2) if abs(value) < 1e13 else 15}g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text.upper()


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if len(token) > 1 and token[0] in '"\\_*':
        return {'"': token.strip('"'), "\\": token[1], "_": " ", "*": ""}[token[0]]
    return token


def _number(value: Decimal, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return "".join(map(_literal, tokens))
    value = value.scaleb(2 * tokens.count("%"))
    if "/" in tokens and tokens.index("/") - 1 in places:
        return _fraction(value, tokens)
    power = next((index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    if power is None:
        return _decimal(value, tokens)
    mantissa = tokens[:power]
    point = mantissa.index(".") if "." in mantissa else power
    step = max(sum(index < point for index in places), 1)
    digits = sum(point < index < power for index in places)
    exponent = value.adjusted() // step * step if value else 0
    if _rounded(value.scaleb(-exponent), digits) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else tokens[power][1].strip("-")
    return (
        f"{_decimal(value.scaleb(-exponent), mantissa)}E{sign}{_decimal(Decimal(abs(exponent)), tokens[power + 1 :])}"
    )


def _rounded(value: Decimal, digits: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-digits), context=_EXACT)


def _decimal(value: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole = [index for index, token in enumerate(tokens[:point]) if token in _PLACES]
    after = [index for index, token in enumerate(tokens) if token in _PLACES and index > point]
    out = [_literal(token) for token in tokens]
    grouped = False
    for index, token in enumerate(tokens):
        if (
            token == ","
            and index
            and (tokens[index - 1] in _PLACES or (tokens[index - 1] == "," and not out[index - 1]))
        ):
            out[index] = ""
            if whole and index < whole[-1]:
                grouped = True
            else:
                value = value.scaleb(-3)
    digits, _, decimals = f"{_rounded(value, len(after)):f}".partition(".")
    digits, decimals = digits.lstrip("0"), decimals.rstrip("0")
    for position, index in enumerate(after):
        out[index] = decimals[position : position + 1] or "0" * (tokens[index] == "0")
    if not whole:
        out.insert(point, digits)
    elif grouped:
        digits = digits.zfill(sum(tokens[index] == "0" for index in whole))
        out[whole[0] : whole[-1] + 1] = [re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)]
    else:
        for index in reversed(whole):
            taken, digits = (digits, "") if index == whole[0] else (digits[-1:], digits[:-1])
            out[index] = taken or "0" * (tokens[index] == "0")
    return "".join(out)


def _fraction(value: Decimal, tokens: list[str]) -> str:
    start = slash = tokens.index("/")
    while start and tokens[start - 1] in _PLACES:
        start -= 1
    end = slash + 1
    while end < len(tokens) and (tokens[end] in _PLACES or tokens[end].isdigit()):
        end += 1
    below = "".join(tokens[slash + 1 : end])
    mixed = any(token in _PLACES for token in tokens[:start])
    if below.isdigit() and int(below):
        numerator, denominator = int(_rounded(value * int(below), 0)), int(below)
    else:
        numerator, denominator = Fraction(value).limit_denominator(max(10 ** len(below) - 1, 1)).as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if mixed else (0, numerator)
    fraction = f"{numerator}/{denominator}" if numerator or not mixed else "" if whole else "0"
    return _decimal(Decimal(whole), tokens[:start]) + fraction + "".join(map(_literal, tokens[end:]))


def _time(serial: float, tokens: tuple[str, ...], from_1904: bool) -> str:
    digits = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    seconds, fraction = divmod(round(serial * 86400 * 10**digits), 10**digits)
    days = seconds // 86400
    # The 1900 system counts a 29 February 1900, which never was, and calls day 0 the 0th of January.
    day = (date(1904, 1, 1) if from_1904 else date(1899, 12, 30 + (days < 60))) + timedelta(days or not from_1904)
    lowered = [token.lower() for token in tokens]
    hour = seconds // 3600 % 24
    units = [(index, token.strip("[")[0]) for index, token in enumerate(lowered) if _TIME_PART.fullmatch(token)]
    out = [_literal(token) for token in tokens]
    for position, (index, unit) in enumerate(units):
        token = lowered[index]
        size = len(token.strip("[]"))
        before, after = units[position - 1][1] if position else "", "".join(u for _, u in units[position + 1 :][:1])
        if token[0] == "[":
            out[index] = f"{seconds // {'h': 3600, 'm': 60, 's': 1}[unit]:0{size}}"
        elif unit == "y":
            out[index] = str(day.year)[-2 if size < 3 else 0 :]
        elif size > 2 and unit in "md":
            name = _MONTHS.split()[day.month - 1] if unit == "m" else _DAYS.split()[day.weekday()]
            out[index] = name[: 3 if size == 3 else 1 if token == "mmmmm" else None]
        else:
            number = {
                "d": day.day if days or from_1904 else 0,
                "m": seconds // 60 % 60 if before == "h" or after == "s" else day.month,
                "h": (hour % 12 or 12) if "am/pm" in lowered or "a/p" in lowered else hour,
                "s": seconds % 60,
            }[unit]
            out[index] = f"{number:0{min(size, 2)}}"
    for index, token in enumerate(lowered):
        if token in ("am/pm", "a/p"):
            out[index] = token.upper().split("/")[hour >= 12]
        elif token.startswith(".0"):
            out[index] = f".{fraction:0{digits}}"
    return "".join(out).strip()

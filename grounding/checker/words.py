"""The words of a text, stemmed, and which of them carry its content."""

import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from .quantities import Date, figures

_WORD = re.compile(r"[^\W\d_][^\W_]*(?:['’][^\W\d_]+)?")
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a an the this that these those it its they them their he him his she her we us our you your i me my who whom
        whose which what where when why how there here is are was were be been being am has have had having do does
        did done will would shall should can could may might must of in on at to for from by with as into onto about
        than then and or but so if also too very such both either each any some other another not no nor yes
        however additionally furthermore moreover therefore thus overall finally while whereas although though
        including include includes included like up out well just per via within upon itself themselves own""",
    )
)
_stemmers = threading.local()


class Word(NamedTuple):
    """A word, or a whole figure, whose stem is "#" and its value."""

    start: int
    end: int
    text: str
    stem: str
    content: bool
    name: bool = False


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):  # A stemmer has state, so threads cannot share one.
        _stemmers.english = Stemmer.Stemmer("english")
    plain = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    return str(_stemmers.english.stemWord(plain.replace("’", "'")))


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[Word, ...]:
    found = []
    for match in _WORD.finditer(text):
        word = match[0]
        opens = not text[max(0, match.start() - 3) : match.start()].strip(" \"“'‘(").rstrip(".:!?—")
        name = word[0].isupper() and not opens
        # Capitals tell "US", "May" and "Schedule A" from "us", "may" and "a".
        content = word.casefold() not in _FUNCTION_WORDS or (name and word not in ("I", "The") and word.isupper())
        found.append(Word(*match.span(), word, stem(word), content, name and content))
    inside: set[int] = set()
    numbers = []
    for figure in figures(text):
        if isinstance(figure, Date):
            values = [figure.year, figure.month and f"month {figure.month}", figure.day and f"day {figure.day}"]
            numbers += [Word(figure.start, figure.end, figure.text, f"#{value}", True) for value in values if value]
        elif figure.text.casefold() == "one":
            continue
        else:
            numbers.append(Word(figure.start, figure.end, figure.text, f"#{abs(figure.value)}", True))
        inside.update(range(figure.start, figure.end))
    return tuple(sorted([word for word in found if word.start not in inside] + numbers))


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """The stems of the content words."""
    return frozenset(word.stem for word in words(text) if word.content)


def coverage(wanted: frozenset[str], found: frozenset[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 1.0

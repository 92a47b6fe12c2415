"""The words that keyword search compares."""

import re
import unicodedata
from functools import cache

import tantivy

CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Letters and digits part, so that "GPLv3", "FY2022" and "covid19" meet "GPL 3", "2022" and "COVID-19".
_WORD = re.compile(rf"\d+(?:\.\d+)*|[{CJK}]+|(?:[^\W\d_{CJK}]|[\u0300-\u036f\u0900-\u0dff])+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_IS_CJK = re.compile(f"[{CJK}]").match

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does for from give had has have he
    her his how i if in into is it its many me much my of on or our please s shall she should so t tell than that the
    their them then there these they this those to us was we were what whats when where which who whom whose why will
    with would you your""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Lower-case words and numbers. Scripts without spaces give each character and each pair of characters."""
    found = _WORD.findall(_THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold()))
    if text.isascii():
        return found
    pieces = []
    for word in found:
        pieces += [*word, *(word[i : i + 2] for i in range(len(word) - 1))] if _IS_CJK(word) else [word]
    return pieces


@cache
def analyzer() -> tantivy.TextAnalyzer:
    """Folds accents and stems. It takes the output of `words`, joined by spaces."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.ascii_fold()).filter(tantivy.Filter.stemmer("english")).build()


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return analyzer().analyze(" ".join(word for word in words(text) if word not in STOP_WORDS))

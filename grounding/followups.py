"""Makes a follow-up question stand alone, from the question before it. Earlier answers play no part."""

import re

from ..index.terms import STOP_WORDS

_ELLIPSIS = re.compile(r"(?:and\s+)?(?:what|how) about\s+(.+?)\W*|(?:and|same for)\s+(.+?)\W*", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:it|its|they|them|their|he|him|his|she|her|that one|th(?:at|ose)(?=\W*$))\b", re.IGNORECASE)
_NOUN = re.compile(r"\b(?:the|an?|each|our) \w+| [A-Z]\w+")
_EMPTY_IT = re.compile(r"\bit (?:\w+ ){1,2}(?:to|that)\b")
_ASKS = re.compile(r"(?:who|what|which|when|where|why|how|is|are|was|were|do|does|did|can|may|must)\b", re.IGNORECASE)
_PREPOSITION = re.compile(r"(in|for|under|at|on|of|with|from|during)\s+(.*)", re.IGNORECASE)
# What "and in 2022?" or "what about the South?" replaces: the last thing of the same kind.
_KINDS = (r"(?:FY ?)?(?:19|20)\d\d\b", r"(?<=\s)[A-Z][\w&-]*(?: (?:[A-Z][\w&-]*|v?\d(?:\.\d+)?\b))*")


def standalone(question: str, previous: str) -> str:
    """A question that already stands alone is returned as it is."""
    if elliptic := _ELLIPSIS.fullmatch(question):
        fragment = elliptic[1] or elliptic[2]
        if not _ASKS.match(fragment):
            return _substituted(previous, fragment)
        question = f"{fragment}?"
    pronoun = _PRONOUN.search(question)
    # After a noun of its own, or as in "is it possible to", a pronoun does not reach back.
    if not elliptic and (not pronoun or _NOUN.search(question[1 : pronoun.start()]) or _EMPTY_IT.search(question)):
        return question
    words = re.findall(r"\w[\w.&-]*", previous)
    topic = [word for word in words if word.lower() not in STOP_WORDS and word.lower() not in question.lower().split()]
    names = [word for word in topic if not word.islower()]
    return f"{question.rstrip('? ')} ({' '.join(names or topic)})?" if topic else question


def _substituted(previous: str, fragment: str) -> str:
    led = _PREPOSITION.fullmatch(fragment)
    core = re.sub(r"^the ", "", led[2] if led else fragment)
    for kind in _KINDS:
        if re.fullmatch(f" {kind}", f" {core}") and (olds := list(re.finditer(kind, previous))):
            return previous[: olds[-1].start()] + core + previous[olds[-1].end() :]
    if led and (olds := list(re.finditer(rf"\b{led[1]}\s", previous, re.IGNORECASE))):
        return f"{previous[: olds[-1].start()]}{fragment}?"
    # "the landlord" for "the tenant", or "dogs" for the question's last word.
    noun = r"\bthe \w+" if fragment.lower().startswith("the ") else r"\w+(?=\W*$)"
    if not led and (olds := list(re.finditer(noun, previous))):
        return previous[: olds[-1].start()] + fragment + previous[olds[-1].end() :]
    return f"{previous.rstrip('? ')} {fragment}?"

"""Small changes to a claim. Which of them the model prefers shows what is wrong with the claim, if anything."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .features import gaps
from .words import Word, stems, words

_PASSIVE = re.compile(
    r"\b(?:is|are|was|were|be|been|being|gets?|got)\s(?:\S+\s){1,8}?by\s(?:the\s|an?\s)?(?=[^\W\d])(?!\w+ing\b)"
)
_JOINT = re.compile(
    r"[,;(]\s?|\s(?=(?:and|but|which|who|while|because|after|before|when|using|with|in|at|for|against|by|from|on|through|during|due)\s)"
)


class Variant(NamedTuple):
    """`reason` says what is wrong with the claim, should this variant be the true one."""

    claim: str
    reason: str


def replaced(text: str, *changes: tuple[int, int, str]) -> str:
    for start, end, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _mentions(text: str, shared: frozenset[str]) -> list[Word]:
    """Whom or what the text speaks of: its names, its first noun, and the nouns after "the" and "by"."""
    found = []
    listed = words(text)
    first = next((word for word in listed if word.content), None)
    for is_name, group in groupby(listed, lambda word: word.content and word.text[0].isupper() and word.stem[0] != "#"):
        run = list(group)
        if is_name and shared & {word.stem for word in run}:
            name = re.sub(r"['’]s$", "", text[run[0].start : run[-1].end])
            found.append(Word(run[0].start, run[0].start + len(name), name, run[0].stem, True, True))
        elif not is_name:
            found += [
                word
                for word in run
                if word.stem in shared and word.stem[0] != "#"
                if word == first or text[: word.start].casefold().endswith(("the ", "by ", "than "))
            ]
    return found


def swapped(claim: str, source: str) -> Iterator[Variant]:
    """The claim with two parties exchanged, where their order or the verb's voice suggests that they were."""
    mentions = _mentions(claim, stems(source))
    passive = _PASSIVE.search(claim)
    agent = next((one for one in mentions if passive and one.start == passive.end()), None)
    subject = next((one for one in mentions if one.name and (not agent or one.start < agent.start)), None)
    subject = subject or next(iter(mentions), None)
    if not subject:
        return
    other = agent or next((one for one in mentions if one.start > subject.end and one.name == subject.name), None)
    if (
        not other
        or other.stem == subject.stem
        or re.fullmatch(r",?\s(?:and|or|(?:\w+\s)?of|in|at|for)\s(?:the\s)?|,?\s", claim[subject.end : other.start])
    ):
        return
    order = [word.stem for word in words(source)]
    if subject.stem not in order or other.stem not in order:
        return
    same_order = order.index(subject.stem) < order.index(other.stem)
    same_voice = bool(agent) == bool(_PASSIVE.search(source))
    if same_order != same_voice or (subject.name and other.name and not stems(claim) <= stems(source)):
        changed = replaced(claim, (subject.start, subject.end, other.text), (other.start, other.end, subject.text))
        yield Variant(changed, f"the source has {subject.text} and {other.text} the other way round")


def without_detail(claim: str, known: frozenset[str]) -> Variant | None:
    """The claim without the longest phrase or modifier that the evidence lacks, where a claim is left."""
    lacking = gaps(claim, known)
    if not lacking:
        return None
    gap = max(reversed(lacking), key=len)
    start, end = gap[0].start, gap[-1].end
    joints = [joint.start() for joint in _JOINT.finditer(claim)]
    opening = max((joint for joint in joints if joint < start), default=None)
    closing = min((joint for joint in joints if joint >= end), default=len(claim.rstrip(".")))
    is_modifier = re.search(r"(?:^|\b(?:an?|the)\s)$", claim[:start], re.I) and re.match(r"\s\w", claim[end:closing])
    if opening is not None and not stems(claim[opening:start]) and len(stems(claim[end:closing]) & known) <= 1:
        start, end = opening, closing
    elif not is_modifier:
        return None
    rest = " ".join(replaced(claim, (start, end, " ")).split()).replace(" .", ".")
    if len(stems(rest)) < max(2, len(stems(claim)) / 3) or len(stems(rest) & known) < 0.75 * len(stems(rest)):
        return None
    return Variant(rest, f"the source does not say “{claim[start:end].strip(' ,;()')}”")

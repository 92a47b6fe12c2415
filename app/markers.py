"""Checks a text that another program wrote against the sources that its [n] markers name."""

import re
from collections.abc import Mapping, Sequence

from ..core.reading import Reading
from ..core.records import Claim
from ..grounding.checker.checker import Checker
from ..grounding.checker.records import Judgement, Pair, Source
from ..grounding.draft_claims import Stated, find_claims
from ..ingest.readers.formats import read

_MARKER = re.compile(r"\[(\d{1,3})\]")
_NUMBERS = r"\d{1,3}(?:\s*(?:[,;–-]|and)\s*(?:sources?\s*)?\d{1,3})*"
# [1, 2], [1-3], [^1], [1](a link), [Source 1] and (Sources 1 and 2).
_SPELLINGS = re.compile(
    rf"\[(?:\^|sources?:?\s*)?({_NUMBERS})\](?:\(https?:[^()\s]*\))?|\(sources?:?\s*({_NUMBERS})\)", re.IGNORECASE
)
_NAMED_FIRST = re.compile(r"\bAccording to (?:[Ss]ources? )?((?:\[\d{1,3}\])+), +(\w)(\S*)")
_NAMED_LATER = re.compile(r",? according to (?:[Ss]ources? )?(?=\[\d{1,3}\])")
# A line that would pass for a heading or an entry in a list of references, though it is a cited statement.
_CITED_HEADING = re.compile(r"^ *#+ (?=.*\[\d{1,3}\])", re.MULTILINE)
_MARKER_FIRST = re.compile(r"^ *((?:\[\d{1,3}\])+):? +(.*[.!])[ \r]*$", re.MULTILINE)


def check_markers(text: str, sources: Mapping[int, Source], checker: Checker) -> tuple[list[Claim], int]:
    """Each claim in order, and how many sentences were passed over because they assert nothing."""
    if not text.strip():
        return [], 0
    reading = read("response.md", _plain_markers(text).encode("utf-8-sig", "replace"))
    stated, passed_over = find_claims(reading.blocks)
    cited = _cited(stated, reading)
    faults = [_fault(numbers, sources) for numbers in cited]
    pairs = [
        Pair(one.text, tuple(sources[number] for number in numbers))
        for one, numbers, fault in zip(stated, cited, faults, strict=True)
        if not fault
    ]
    checked = iter(checker.check(pairs))
    judgements = [fault or next(checked) for fault in faults]
    return [
        Claim(text=one.text, verdict=j.verdict, score=round(j.score, 4), reason=j.reason, deciding=j.deciding)
        for one, j in zip(stated, judgements, strict=True)
    ], passed_over


def _plain_markers(text: str) -> str:
    def spelled_out(found: re.Match[str]) -> str:
        ranges = re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", found[1] or found[2])
        ends = [sorted((int(first), int(last or first))) for first, last in ranges]
        return "".join(f"[{number}]" for low, high in ends for number in range(low, high + 1))

    text = _NAMED_LATER.sub(" ", _SPELLINGS.sub(spelled_out, text))
    text = _NAMED_FIRST.sub(lambda found: f"{found[2].upper()}{found[3]} {found[1]}", text)
    return _MARKER_FIRST.sub(r"\n\2 \1\n", _CITED_HEADING.sub("\n", text))


def _cited(stated: Sequence[Stated], reading: Reading) -> list[list[int]]:
    """A sentence with no marker of its own rests on the next in its paragraph, or else on its list's lead-in."""
    text, blocks, cited = reading.text, iter(reading.blocks), []
    block, own = None, [_MARKER.findall(text, one.start, one.end) for one in stated]
    for place, one in enumerate(stated):
        while block is None or block.end < one.end:
            block = next(blocks)
        while not own[place] and place + 1 < len(stated) and stated[place + 1].end <= block.end:
            place += 1
        lead_ins = " ".join(text[link.start : link.end] for link in block.context if link.role == "lead_in")
        cited.append(list(dict.fromkeys(map(int, own[place] or _MARKER.findall(lead_ins)))))
    return cited


def _fault(numbers: Sequence[int], sources: Mapping[int, Source]) -> Judgement | None:
    if missing := [number for number in numbers if number not in sources]:
        return Judgement("unsupported", 0.0, f"It cites [{missing[0]}], and there is no such source.")
    return None if numbers else Judgement("unsupported", 0.0, "It cites nothing.")

"""Finds what a claim lost of its source's wording: a condition, an attribution, a hedge, a duty or a negation."""

import re
from collections.abc import Sequence

from . import cues
from .evidence import Sentence
from .records import Finding
from .words import coverage, stem, stems, words

_NEXT_STATEMENT = re.compile(
    r";\s(?!provided|unless|except|if\b)|,\s(?:and|but|while|whereas|although|though)\s(?!only)"
)
_CLAUSE_END = re.compile(r"[,:;]\s|(?<=[a-z]{3})\)|\sthen\s")
_PROVISO = re.compile(r"(?:This|That|Such|However|But)\b.{0,60}?\b(?:only|unless|subject to|conditional|not apply)\b")
_NARROWED = re.compile(r"(?!The\b)(?:\w+\s)?(?P<noun>\w+)\s(?:who|whose|(?<=s\s)(?:that|which))\s(?P<rest>.*)")
# What the claim says, and its near twin in the source: lessor and lessee, "and" and "or", "by 8%" and "to 8%".
_LOOKALIKES = [
    (re.compile(r"\b(\w{4,})[oe]rs?\b"), "{0}ees?"),
    (re.compile(r"\b(\w{4,})ees?\b"), "{0}[oe]rs?"),
    (re.compile(r"\b(\w+) and (\w{4,})"), "{0} or {1}"),
    (re.compile(r"\bby (\W?\d[\d,.]*\d|\W?\d)"), r"(?<=(?:ed|ew|se|ll|en|ut) )to {0}(?![\d,.]\d)"),
    (re.compile(r"(?<=(?:ed|ew|se|ll|en|ut) )to (\W?\d[\d,.]*\d|\W?\d)"), r"by {0}(?![\d,.]\d)"),
]


def governs(lead_in: str) -> bool:
    """Does a list's lead-in keep its items from being plain statements?"""
    markers = (cues.CONDITION, cues.RULE_CONDITION, cues.ATTRIBUTED, cues.POSSIBLE, cues.NEGATIVE)
    return any(marker.search(lead_in) for marker in markers)


def lost_wording(claim: str, chosen: Sequence[Sentence]) -> Finding | None:
    """A fault counts only if every statement that the claim could rest on shows one."""
    statements = [(sentence, text) for sentence in chosen for text in _statements(sentence)]
    shares = [coverage(stems(claim), stems(text)) for _, text in statements]
    best = max(shares, default=0.0)
    if best < 0.5:
        return None
    rules = (_condition, _narrowed_subject, _attribution, _modality, _negation, _lookalike)
    findings = [
        next(filter(None, (rule(claim, text) for rule in rules)), None)
        or _governed_from_outside(claim, sentence, chosen)
        for (sentence, text), share in zip(statements, shares, strict=True)
        if share == best
    ]
    return findings[0] if all(findings) else None


def _statements(sentence: Sentence) -> list[str]:
    """The sentence's main clauses, each after the lead-ins and the opening condition that govern them all."""
    first, *rest = _NEXT_STATEMENT.split(sentence.body)
    opening = first.partition(", ")[0] + ", " if cues.CONDITION.match(first) and ", " in first else ""
    parts = [first, *(part if cues.CONDITION.search(part) else opening + part for part in rest)]
    return [" ".join([*sentence.lead_ins, part]) for part in parts]


def _governed_from_outside(claim: str, sentence: Sentence, chosen: Sequence[Sentence]) -> Finding | None:
    """A lead-in forbids the item, or the next sentence adds "This applies only if"."""
    for lead_in in sentence.lead_ins if not cues.NEGATIVE.search(claim) else ():
        if cues.PROHIBITION.search(lead_in) and stems(claim) <= stems(sentence.body):
            return Finding("unsupported", f"the source puts this under “{lead_in}”")
    for other in chosen if not cues.QUALIFIED.search(claim) else ():
        follows = other.source == sentence.source and 0 <= other.start - sentence.end <= 2
        if follows and _PROVISO.match(other.text) and not stems(other.text) & stems(claim) - sentence.stems:
            return Finding("partial", f"the claim drops the source's condition “{other.text.rstrip('.')}”")
    return None


def _condition(claim: str, source: str) -> Finding | None:
    wanted = stems(claim)
    # A condition in the claim whose words are all new may be the source's, put another way.
    for own in cues.QUALIFIED.finditer(claim):
        said = stems(_CLAUSE_END.split(claim[own.end() :])[0])
        if own[0] != "whenever" and said and not said & stems(source):
            return None
    kinds = (cues.CONDITION, cues.GROUP, *([cues.RULE_CONDITION] if cues.RULE.search(source) else []))
    for marker in (marker for kind in kinds for marker in kind.finditer(source)):
        ending = _CLAUSE_END.search(source, marker.end() + 2)
        end = ending.start() if ending else len(source)
        clause = source[marker.start() : end].rstrip(".")
        inside, outside = stems(source[marker.end() : end]), stems(f"{source[: marker.start()]} {source[end:]}")
        if not wanted & outside - inside and wanted & inside - outside and not cues.QUALIFIED.search(claim):
            if marker.re is cues.CONDITION and not cues.NEGATIVE.search(claim) and not cues.HEDGED.search(claim):
                return Finding("unsupported", f"the source only supposes this: “{clause}”")
        elif inside - outside and not wanted & inside - outside:
            return Finding("partial", f"the claim drops the source's condition “{clause}”")
    return None


def _narrowed_subject(claim: str, source: str) -> Finding | None:
    """The source speaks of "employees who have served five years", and the claim of employees."""
    narrowed = _NARROWED.match(source)
    if not narrowed or cues.QUALIFIED.search(claim) or re.search(r"\b(?:who|whose|that|which|with|after)\b", claim):
        return None
    first = [word for word in words(narrowed["rest"]) if word.content][:2]
    if stem(narrowed["noun"]) not in stems(claim) or len(first) < 2 or any(w.stem in stems(claim) for w in first):
        return None
    start = source[: narrowed.start("rest") + first[-1].end]
    return Finding("partial", f"the source says this only of “{start}…”")


def _lookalike(claim: str, source: str) -> Finding | None:
    """One small word or ending that changes the meaning, and that models read past."""
    for pattern, counterpart in _LOOKALIKES:
        for said in pattern.finditer(claim):
            other = re.search(rf"\b{counterpart.format(*map(re.escape, said.groups()))}\b", source, re.IGNORECASE)
            is_choice = " and " in said[0] and (cues.PROHIBITION.search(source) or cues.HEDGED.search(source))
            if other and said[0].casefold().rstrip("s") not in source.casefold() and not is_choice:
                return Finding("unsupported", f"the claim says “{said[0]}”; the source says “{other[0]}”")
    return None


def _adds(markers: re.Pattern[str], claim: str, copied: str) -> bool:
    """Has the claim a marker of its own? "The report" that it copies from the source attributes nothing."""
    taken = {word.stem for word in words(copied) if word.content}
    return any(stem(marker[0]) not in taken for marker in markers.finditer(claim))


def _governed(claim: str, source: str, marker: re.Match[str]) -> bool:
    """Does the claim repeat what follows the marker?"""
    ending = re.compile(r",\s(?:which|who)\b|;").search(source, marker.end())
    after = stems(source[marker.end() : ending.start() if ending else None]) - stems(source[: marker.start()])
    nearest = [word.stem for word in words(source[marker.end() :]) if word.content][:4]
    return len(stems(claim) & after) >= min(2, len(after) - 1) and bool(stems(claim) & after & set(nearest))


def _attribution(claim: str, source: str) -> Finding | None:
    if cues.POSSIBLE.search(claim):
        return None
    for marker in (*cues.ALLEGED.finditer(source), *cues.INTENDED.finditer(source)):
        closes = marker.re is cues.ALLEGED and ", " in source[: marker.start()] and not words(source[marker.end() :])
        if (closes or _governed(claim, source, marker)) and not _adds(cues.ATTRIBUTED, claim, source[marker.end() :]):
            return Finding("unsupported", f"the claim states as fact what the source qualifies with “{marker[0]}”")
    return None


def _modality(claim: str, source: str) -> Finding | None:
    if cues.NEGATOR.search(source) or cues.NEGATOR.search(claim):  # "May not" and "must not" mean the same.
        return None
    duty, source_duty = cues.REQUIRED.search(claim), cues.REQUIRED.search(source)
    option = cues.OPTIONAL.search(source)
    is_needed = source_duty or re.search(r"\b(?:only|need\w*|requir\w+|necessary)\b", source)
    if duty and option and not is_needed and not cues.OPTIONAL.search(claim) and _governed(claim, source, option):
        return Finding("unsupported", f"the claim says “{duty[0]}”; the source says “{option[0]}”")
    if source_duty and not option and not duty and (leave := re.search(r"\b(?:may|optional)\b", claim)):
        return Finding("unsupported", f"the claim says “{leave[0]}”; the source says “{source_duty[0]}”")
    for hedge in cues.POSSIBLE.finditer(source) if not cues.POSSIBLE.search(claim) else ():
        if not any(_adds(kind, claim, source[hedge.end() :]) for kind in (cues.HEDGED, cues.ATTRIBUTED)):
            following = [word.stem for word in words(source[hedge.end() :]) if word.content]
            # Where the claim takes up the hedged verb, or the source has no other, the hedge is the claim's.
            taken_up = following and (following[0] in stems(claim) or len(stems(source)) <= len(stems(claim)) + 3)
            if taken_up and _governed(claim, source, hedge):
                return Finding("unsupported", f"the claim states as fact what the source says only with “{hedge[0]}”")
    return None


def _negation(claim: str, source: str) -> Finding | None:
    """A copy of the source's words, with a "not" put in or left out."""
    if not stems(claim) <= stems(source):
        return None
    for negative, plain, side in ((claim, source, "claim"), (source, claim, "source")):
        for negator in cues.NEGATOR.finditer(negative) if not cues.NEGATIVE.search(plain) else ():
            following = [word for word in words(negative[negator.end() :]) if word.content]
            if following and following[0].stem in stems(plain) - stems(negative[: negator.start()]):
                denial = negative[negator.start() : negator.end() + following[0].end]
                if not re.search(r"\b(?:than|exceed)\b", negative[negator.end() : negator.end() + 16]):
                    return Finding("contradicted", f"only the {side} says “{denial}”")
    return None

"""Finds what a claim lost of its source's wording: a condition, an attribution, a hedge, a duty or a negation."""

import re
from collections.abc import Sequence

from .evidence import Sentence
from .records import Finding
from .words import coverage, stem, stems, words


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{''.join(line.strip() for line in pattern.splitlines())})\b", re.IGNORECASE)


_MAY = r"(?-i:may)"
_CONDITION = _any(
    r"""(?<!even )(?<!as )(?<!see )(?<!check )(?<!ask )(?<!know )(?<!determine )if(?! any\b(?! \w))|unless
    |provided(?:,? however,)? that|(?<=, )provid(?:ed|ing)(?! (?:by|for|to|in|with|an?)\b)(?<!ing)|on (?:the )?condition
    |(?<!is )(?<!are )(?<!be )subject to|(?:as|so) long as|in the event|in case|except|excluding|other than|save (?:for|where|as)
    |only (?:when|where|after|with|for|while|during|once|upon)|(?:contingent|conditional|conditioned) (?:up)?on|assuming
    |to the extent|^should(?! not)|^had"""
)
# These words limit a rule, but in a narrative they only tell the time or the place.
_RULE_CONDITION = _any(
    r"(?<!, )(?:when|whenever|where|until|once(?! (?:a|per|every|each)\b))|upon|without(?= (?:\S+ ){0,4}(?:consent|approval|permission))|with(?= (?:\S+ ){0,4}(?:consent|approval|permission))"
)
_RULE = _any(rf"shall|must|{_MAY}|entitled")
_QUALIFIED = _any(
    r"if|unless|provided|when|whenever|where|until|once|except|only|subject to|long as|event|case|depend\w*|condition\w*|certain|some|sometimes"
)
_ALLEGED = _any(
    r"""alleg\w+|(?:claim|assert|argue|contend|maintain|insist|believe|suspect|speculate|assume|fear)(?:s|e?d)? that|contends?
    |claim(?:s|ed) to|accus(?:es|ed)|rumou?r\w*|purported\w*|supposedly|reportedly|hypothesi[sz]\w*
    |according to the (?:complaint|plaintiffs?|defendants?|claimants?|lawsuit|indictment|prosecution)|(?:believed|thought|suspected) to"""
)
_INTENDED = _any(
    r"""(?:plan|intend|aim|hope|seek)(?:s|ned|ed|ning|ing)? to|expect(?:s|ed)?|anticipat(?:es?|ed)|propos(?:es?|ed|als?)
    |forecasts?|predict(?:s|ed)|projected|(?:is|are|was|were) considering|would have|draft (?:\w+ ){1,2}would"""
)
_ATTRIBUTED = _any(
    r"""according|sa(?:y|ys|id)|state[sd]|report\w*|alleg\w+|claim\w*|assert\w*|argu\w+|conten[dt]\w*|maintain\w*|insist\w*|belie\w+
    |suspect\w*|accus\w+|rumou?r\w*|purport\w*|suppos\w+|hypothes\w+|thought|thinks?|view|opinion|plan\w*|inten[dt]\w*|aim\w*|hop\w+
    |seek\w*|sought|want\w*|expect\w*|anticipat\w+|propos\w+|forecast\w*|predict\w*|project\w*|consider\w*|goal|target\w*|would
    |suggest\w*|estimat\w+|put forward|set to|due to|scheduled|draft|outlook|guidance|theor\w+|designed|meant|speculat\w+|assum\w+"""
)
_POSSIBLE = _any(rf"{_MAY}|might|could|possibly|perhaps|potentially|(?:appears?|seems?) to")
_OPTIONAL = _any(rf"{_MAY}|can|should|entitled|permitted|allowed|encouraged|recommended|advised|right to|option\w*")
_HEDGED = _any(
    rf"""{_OPTIONAL.pattern}|{_POSSIBLE.pattern}|cannot|possib\w+|potential\w*|(?:un)?likely|probabl\w+|risks?|chance|able|free to|lets?|allow\w*|permi\w+
    |rights?|power|authori\w+|discretion|eligible|some|sometimes|often|appears?|seems?|apparent\w*|enabl\w+|choose|up to"""
)
_REQUIRED = _any(r"must|shall|required|obliged|obligated|mandatory|compulsory|ha(?:s|ve) to|needs? to")
_NEGATOR = _any(r"not(?! only)|no|never|neither|nor|none|cannot|\w+n['’]t")
_NEGATIVE = _any(
    rf"""{_NEGATOR.pattern}|non\w*|un\w+|in\w+(?:ble|ent|ate|id|ive|ect)|i(?:ll|mp|rr)\w+|dis\w+|\w+less|without|nothing|nobody|lack\w*|fail\w*|free|only|few
    |bar(?:s|red)?|ban\w*|prohibit\w*|forb[iao]d\w*|exclu\w+|exempt\w*|refus\w+|declin\w+|den[iy]\w*|avoid\w*|prevent\w*|absen\w+|rather|instead|optional|zero
    |except|other than"""
)
_NEXT_STATEMENT = re.compile(
    r";\s(?!provided|unless|except|if\b)|,\s(?:and|but|while|whereas|although|though)\s(?!only)"
)
_CLAUSE_END = re.compile(r"[,:;]\s|(?<=[a-z]{3})\)|\sthen\s")


def governs(lead_in: str) -> bool:
    """Does a list's lead-in keep its items from being plain statements?"""
    markers = (_CONDITION, _RULE_CONDITION, _ATTRIBUTED, _POSSIBLE, _NEGATIVE)
    return any(marker.search(lead_in) for marker in markers)


def lost_wording(claim: str, chosen: Sequence[Sentence]) -> Finding | None:
    """A fault counts only if every statement that the claim could rest on shows one."""
    wanted = stems(claim)
    statements = [
        " ".join([*sentence.lead_ins, part]) for sentence in chosen for part in _NEXT_STATEMENT.split(sentence.body)
    ]
    shares = [coverage(wanted, stems(statement)) for statement in statements]
    best = max(shares, default=0.0)
    if best < 0.5:
        return None
    findings = [
        _condition(claim, text) or _attribution(claim, text) or _modality(claim, text) or _negation(claim, text)
        for text, share in zip(statements, shares, strict=True)
        if share == best
    ]
    return findings[0] if all(findings) else None


def _condition(claim: str, source: str) -> Finding | None:
    wanted = stems(claim)
    # A condition in the claim whose words are all new may be the source's, put another way.
    for own in _QUALIFIED.finditer(claim):
        said = stems(_CLAUSE_END.split(claim[own.end() :])[0])
        if own[0] != "whenever" and said and not said & stems(source):
            return None
    for marker in (*_CONDITION.finditer(source), *(_RULE_CONDITION.finditer(source) if _RULE.search(source) else ())):
        ending = _CLAUSE_END.search(source, marker.end() + 2)
        end = ending.start() if ending else len(source)
        clause = source[marker.start() : end].rstrip(".")
        inside, outside = stems(source[marker.end() : end]), stems(f"{source[: marker.start()]} {source[end:]}")
        if not wanted & outside - inside and wanted & inside - outside and not _QUALIFIED.search(claim):
            if marker.re is _CONDITION and not _NEGATIVE.search(claim) and not _HEDGED.search(claim):
                return Finding("unsupported", f"the source only supposes this: “{clause}”")
        elif inside - outside and not wanted & inside - outside:
            return Finding("partial", f"the claim drops the source's condition “{clause}”")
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
    if _POSSIBLE.search(claim):
        return None
    for marker in (*_ALLEGED.finditer(source), *_INTENDED.finditer(source)):
        if _governed(claim, source, marker) and not _adds(_ATTRIBUTED, claim, source[marker.end() :]):
            return Finding("unsupported", f"the claim states as fact what the source qualifies with “{marker[0]}”")
    return None


def _modality(claim: str, source: str) -> Finding | None:
    if _NEGATOR.search(source) or _NEGATOR.search(claim):  # "May not" and "must not" mean the same.
        return None
    duty, source_duty = _REQUIRED.search(claim), _REQUIRED.search(source)
    option = _OPTIONAL.search(source)
    if duty and option and not source_duty and not re.search(r"\b(?:only|need\w*|requir\w+|necessary)\b", source):
        if not _OPTIONAL.search(claim) and _governed(claim, source, option):
            return Finding("unsupported", f"the claim says “{duty[0]}”; the source says “{option[0]}”")
    if source_duty and not option and not duty and (leave := re.search(r"\b(?:may|optional)\b", claim)):
        return Finding("unsupported", f"the claim says “{leave[0]}”; the source says “{source_duty[0]}”")
    for hedge in _POSSIBLE.finditer(source) if not _POSSIBLE.search(claim) else ():
        if not any(_adds(kind, claim, source[hedge.end() :]) for kind in (_HEDGED, _ATTRIBUTED)):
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
        for negator in _NEGATOR.finditer(negative) if not _NEGATIVE.search(plain) else ():
            following = [word for word in words(negative[negator.end() :]) if word.content]
            if following and following[0].stem in stems(plain) - stems(negative[: negator.start()]):
                denial = negative[negator.start() : negator.end() + following[0].end]
                if not re.search(r"\b(?:than|exceed)\b", negative[negator.end() : negator.end() + 16]):
                    return Finding("contradicted", f"only the {side} says “{denial}”")
    return None

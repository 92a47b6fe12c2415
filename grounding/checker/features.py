"""What the words alone say about support, as numbers for the calibration."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from .evidence import Sentence
from .words import Word, coverage, stems, words

# Stems that share this many letters are taken as forms of one word: "Europe" and "European".
_PREFIX = 5


def _short(found: frozenset[str]) -> frozenset[str]:
    return frozenset(stem if stem[0] == "#" else stem[:_PREFIX] for stem in found)


def gaps(claim: str, known: frozenset[str]) -> list[list[Word]]:
    """The runs of the claim's content words that the evidence lacks."""
    short = _short(known)
    content = [word for word in words(claim) if word.content]
    return [
        list(run) for lacking, run in groupby(content, lambda w: not _short(frozenset([w.stem])) <= short) if lacking
    ]


def overlap(claim: str, premise: str, chosen: Sequence[Sentence], known: frozenset[str]) -> dict[str, float]:
    """`known` holds the stems of all the evidence, read by the model or not."""
    wanted = _short(stems(claim))
    lacking = gaps(claim, known)
    claim_pairs, premise_pairs = (
        frozenset(f"{a.stem} {b.stem}" for a, b in pairwise(words(t))) for t in (claim, premise)
    )
    return {
        "covered by one sentence": max((coverage(wanted, _short(one.stems)) for one in chosen), default=0.0),
        "covered by the premise": coverage(wanted, _short(stems(premise))),
        "covered by the evidence": coverage(wanted, _short(known)),
        "word pairs covered": coverage(claim_pairs, premise_pairs),
        "words lacking": math.log1p(sum(map(len, lacking))),
        "longest gap": math.log1p(max(map(len, lacking), default=0)),
        "a name is lacking": any(word.name for gap in lacking for word in gap),
        "claim length": math.log1p(len(wanted)),
        "share read": coverage(known, stems(premise)),
    }

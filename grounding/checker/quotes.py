"""Recognises a claim that only repeats its source, in any language and without a model."""

import unicodedata
from collections.abc import Iterator, Sequence

from ...core.language import is_english
from .claims import unmarked
from .evidence import Sentence
from .records import Judgement, Source
from .rows import is_row, spell_row, with_captions
from .wording import governs

_MARKS = str.maketrans("‘’“”", "''\"\"")


def quoted(claim: str, sources: Sequence[Source], sentences: Sequence[Sentence]) -> Judgement | None:
    wanted = _plain(claim)
    if not wanted:
        return None
    for index, source in enumerate(sources):
        lead_ins = tuple(text for role, text in source.context if role == "lead_in")
        headers = tuple(text for role, text in source.context if role == "header")
        whole = Sentence(index, 0, len(source.text), source.text, lead_ins, headers=headers)
        if is_row(source.text) and wanted == _plain(with_captions(spell_row(source.text, headers), source.context)):
            return Judgement("supported", 1.0, "the claim quotes the source", source.text, ((index, 0, whole.end),))
        # The windows of a long sentence share its start, and it is compared once.
        for sentence in (whole, *{one.start: one for one in sentences if one.source == index}.values()):
            if wanted in _forms(sentence):
                used = ((index, sentence.start, sentence.end),)
                return Judgement("supported", 1.0, "the claim quotes the source", sentence.text, used)
    return None


def _forms(sentence: Sentence) -> Iterator[str]:
    """An item may be quoted without its outer lead-ins, unless one of those governs it."""
    bodies = [sentence.text, *([spell_row(sentence.text, sentence.headers)] if is_row(sentence.text) else [])]
    for first in range(len(sentence.lead_ins) + 1):
        kept = sentence.lead_ins[first:]
        for body in bodies:
            yield _plain(" ".join([*kept, body]))
            if kept:
                yield _plain(" ".join(map(unmarked, [*kept, body])))
        if kept and (governs(kept[0]) or not is_english(kept[0])):
            return


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", unmarked(text)).translate(_MARKS).rstrip(" .;,")

"""Sentence boundaries, as offsets."""

import sentencex

from .reading import Block


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The sentences of `text`, without the space around them. Together they hold all of its other characters."""
    spans: list[tuple[int, int]] = []
    start = 0
    for boundary in sentencex.get_sentence_boundaries("en", text):
        end = boundary["end_index"]
        # A bare "3.1." or "(a)." numbers the sentence that follows it.
        if sum(map(str.isalpha, text[start:end])) > 1:
            spans.append(trimmed(text, start, end))
            start = end
    if text[start:].strip():
        spans.append(trimmed(text, spans.pop()[0] if spans else start, len(text)))
    return spans


def statement_spans(block: Block) -> list[tuple[int, int]]:
    """What can be cited in a block: each sentence, or all of a row or a heading. Offsets are into its own text."""
    return [(0, len(block.text))] if block.kind in ("row", "heading") else sentence_spans(block.text)


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the white space at its ends."""
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())

"""Cuts a reading into passages: runs of whole sentences or rows that fit the embedder's window."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from ..core.reading import Block
from ..core.records import LONGEST_QUOTE
from ..core.sentences import statement_spans, trimmed
from ..index.documents import Cut

_BLOCKS_AT_ONCE = 2000


class _Piece(NamedTuple):
    start: int
    end: int
    tokens: int
    block: Block


class Cutter:
    def __init__(self, embedder: Path, most_tokens: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(embedder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._most = most_tokens

    def cut(self, blocks: Sequence[Block]) -> list[Cut]:
        """Passages in text order. They do not overlap, and only white space lies between them."""
        runs: list[list[_Piece]] = []
        used = 0
        for _, group in groupby(self._pieces(blocks), key=lambda piece: piece.block.start):
            pieces = list(group)
            left = sum(piece.tokens for piece in pieces)
            # Even shares, so that a long paragraph does not end in a scrap.
            share = left / max(1, math.ceil(left / self._most))
            if not runs or self._is_new_topic(runs[-1], used, pieces[0].block, left):
                runs.append([])
                used = 0
            for piece in pieces:
                run = runs[-1]
                fits = not run or (used + piece.tokens <= self._most and piece.end - run[0].start <= LONGEST_QUOTE)
                if not fits or (piece is not pieces[0] and used >= share and used + left > self._most):
                    runs.append([])
                    used = 0
                runs[-1].append(piece)
                used += piece.tokens
                left -= piece.tokens
        return [_as_cut(run) for run in runs]

    def _is_new_topic(self, run: list[_Piece], used: int, block: Block, tokens: int) -> bool:
        last = run[-1].block
        if last.kind == "heading":
            return False
        if block.kind == "heading":
            return True
        if last.kind == "row" and block.kind != "row" and used > self._most / 2:
            return True
        return used + tokens > self._most and used > self._most / 4

    def _pieces(self, blocks: Sequence[Block]) -> Iterator[_Piece]:
        for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
            spans = [(b, *span) for b in blocks[first : first + _BLOCKS_AT_ONCE] for span in statement_spans(b)]
            spans = [(b, *part) for b, start, end in spans for part in _halved(b.text, start, end, LONGEST_QUOTE)]
            for (block, start, end), tokens in zip(spans, self._count([b.text[i:j] for b, i, j in spans]), strict=True):
                yield from self._fitted(block, start, end, tokens)

    def _fitted(self, block: Block, start: int, end: int, tokens: int) -> Iterator[_Piece]:
        if tokens <= self._most or end - start == 1:
            yield _Piece(block.start + start, block.start + end, tokens, block)
            return
        for first, last in _halved(block.text, start, end, end - start - 1):
            yield from self._fitted(block, first, last, self._count([block.text[first:last]])[0])

    def _count(self, texts: list[str]) -> list[int]:
        return [len(encoding) for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]


def _halved(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    """The span, split near its middle until no part is too long: at a clause if there is one, else at a space."""
    if end - start <= longest:
        yield start, end
        return
    third = (end - start) // 3
    found = (text.rfind(mark, start + third, end - third) for mark in ("; ", "；", "| ", ", ", "，", " "))
    middle = next((at + 1 for at in found if start <= at < end - 1), (start + end) // 2)
    for first, last in ((start, middle), (middle, end)):
        yield from _halved(text, *trimmed(text, first, last), longest)


def _as_cut(run: list[_Piece]) -> Cut:
    start, end = run[0].start, run[-1].end
    body = next((piece.block for piece in run if piece.block.kind != "heading"), run[-1].block)
    return Cut(start, end, tuple(link for link in body.context if not start <= link.start < end))

"""Cuts sources into sentences and rows, and chooses the few that bear on a claim."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...core.sentences import sentence_spans, trimmed
from .quantities import figures, quantities
from .records import Source
from .references import resolved
from .rows import Cell, cells_of, is_row, split_row
from .words import stems

# In words: evidence this short is read whole, a choice stops growing at a budget, and a longer sentence is windowed.
_READ_WHOLE, _BUDGET, _WIDE_BUDGET, _WINDOW = 60, 100, 150, 160
_MOST_SENTENCES = 4

# "2.1" numbers a clause where a sentence opens after it, and is a figure in "2.1 Million people".
_OPENER = (
    r"(?:The|An?|If|In|On|For|No|Any|All|Each|Either|Neither|This|Where|When|Upon|Unless|Except|Subject|You|We|It)\b"
)
_CLAUSE = rf"\d{{1,2}}(?:\.\d{{1,2}})+(?:\.|(?=\s+(?:{_OPENER}|[“\"(]\w+[”\")])))"
BULLET = re.compile(rf"\s*(?:[-*•–]|{_CLAUSE}|\(?(?:\d{{1,2}}|[a-z]|[ivx]{{1,4}})[.)])\s+")
_RULED = re.compile(r"[\s|:-]+")
_LABELLED = re.compile(r"([^:]{1,60}): (.*)")
_REFERS_BACK = re.compile(
    r"^(?:\S+\s+){0,3}?(?:he|she|it|they|his|her|its|their|this|these|those|such|former|latter)\b|^that\b", re.I
)


@dataclass(frozen=True)
class Sentence:
    """A sentence or row of one source. `lead_ins` govern it; `setting` says what it is about."""

    source: int
    start: int
    end: int
    text: str
    lead_ins: tuple[str, ...] = ()
    setting: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ()
    headers: tuple[str, ...] = ()
    window: str = ""

    @cached_property
    def body(self) -> str:
        """The text without its bullet, or the cells beside their headers."""
        bullet = BULLET.match(self.text)
        return "; ".join(str(cell) for cell in self.cells if cell.text) or self.text[bullet.end() if bullet else 0 :]

    @cached_property
    def statement(self) -> str:
        return " ".join([*self.lead_ins, self.body])

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.window or self.statement)

    @cached_property
    def length(self) -> int:
        return len((self.window or self.statement).split())


def sentences_of(sources: Sequence[Source]) -> list[Sentence]:
    return [window for i, source in enumerate(sources) for whole in _read(i, source) for window in _windows(whole)]


def _read(index: int, source: Source) -> Iterator[Sentence]:
    text = source.text
    lead_ins = tuple(quote for role, quote in source.context if role == "lead_in")
    setting = tuple(
        _untitled(quote) if role == "title" else quote
        for role, quote in source.context
        if role not in ("lead_in", "header")
    )
    given = headers = tuple(quote for role, quote in source.context if role == "header")
    above: tuple[str, ...] = ()  # The last sentence before a list or table.
    blocks = list(_blocks(text))
    for place, (start, end) in enumerate(blocks):
        line = text[start:end]
        if _RULED.fullmatch(line):
            continue
        following = text[slice(*blocks[place + 1])] if place + 1 < len(blocks) else ""
        if is_row(line) and (headers or is_row(following) or _is_lone_row(line)):
            if is_row(following) and not given and _is_header(line, headers):
                headers += (line,)
                yield Sentence(index, start, end, line, lead_ins, setting + above)
            else:
                yield Sentence(index, start, end, line, lead_ins, setting + above, _cells(line, headers), headers)
            continue
        headers = given
        listed = above and above[0].endswith(":") and (BULLET.match(line) or line[0].islower() or len(line) < 100)
        for first, last in sentence_spans(line):
            yield Sentence(
                index, start + first, start + last, line[first:last], lead_ins + (above if listed else ()), setting
            )
            if not listed or (line[last - 1] == ":" and not BULLET.match(line)):
                above = (line[first:last],)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Rows, items and paragraphs. A line break in running text is only a wrap."""
    start, previous = 0, ""
    for line in re.finditer(r"^.*$", text, re.M):
        ended = not previous.strip() or previous.rstrip().endswith((":", ".", ";")) or is_row(previous)
        if ended or is_row(line[0]) or BULLET.match(line[0]) or (len(previous) < 50 and line[0][:1].isupper()):
            if text[start : line.start()].strip():
                yield trimmed(text, start, line.start())
            start = line.start()
        previous = line[0]
    if text[start:].strip():
        yield trimmed(text, start, len(text))


def _is_lone_row(line: str) -> bool:
    """Running text may hold a bar too, as a web page's title does."""
    return all(len(cell.split()) <= 15 for cell in split_row(line))


def _is_header(line: str, above: tuple[str, ...]) -> bool:
    names = split_row(line)
    if all(_LABELLED.fullmatch(name) for name in names[1:] if name):
        return False
    if above:  # A second header row lies under one that spans columns.
        return len(above) == 1 and "" in split_row(above[0])[1:-1] and not any(map(quantities, names))
    return not any(figure.text == name for name in names[1:] for figure in quantities(name))


def _cells(line: str, headers: tuple[str, ...]) -> tuple[Cell, ...]:
    cells = cells_of(line, headers)
    if not headers:
        cells = [Cell(*named.groups()) if (named := _LABELLED.fullmatch(cell.text)) else cell for cell in cells]
    return tuple(cell for cell in cells if cell.text or cell.header)


def _windows(sentence: Sentence) -> Iterator[Sentence]:
    spans = [word.span() for word in re.finditer(r"\S+", sentence.text)]
    if len(spans) <= _WINDOW or sentence.cells:
        yield sentence
        return
    half = _WINDOW // 2
    for first in range(0, len(spans) - half, half):
        start, end = spans[first][0], spans[min(first + _WINDOW, len(spans)) - 1][1]
        yield replace(sentence, window=sentence.text[start:end])


def choose(claim: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences that together cover the claim best, and their antecedents, most telling first."""
    wanted = stems(claim)
    counts = Counter(stem for sentence in sentences for stem in sentence.stems & wanted)
    weights = {stem: math.log(2 + len(sentences) / count) for stem, count in counts.items()}
    waiting = [i for i, sentence in enumerate(sentences) if sentence.stems & wanted]
    chosen: list[int] = []
    room = _BUDGET

    def gain(i: int) -> float:
        return math.fsum(weights[stem] for stem in sentences[i].stems & wanted) / (1 + sentences[i].length / 150)

    while waiting and len(chosen) < _MOST_SENTENCES:
        best = max(waiting, key=gain)
        if chosen and gain(best) < 0.7:
            break
        chosen.append(best)
        room -= sentences[best].length
        for stem in sentences[best].stems & wanted:
            weights[stem] *= 0.2
        waiting = [i for i in waiting if sentences[i].length <= room and sentences[i].text != sentences[best].text]
    for i in chosen[:2]:
        before = sentences[i - 1]
        near = i > 0 and before.source == sentences[i].source and i - 1 not in chosen
        if near and _REFERS_BACK.search(sentences[i].text) and before.length <= room + 25:
            chosen.append(i - 1)
            room -= before.length
    if not chosen or sum(sentence.length for sentence in sentences) <= _READ_WHOLE:
        for i, sentence in enumerate(sentences):
            if i not in chosen and sentence.length <= room:
                chosen.append(i)
                room -= sentence.length
    return [sentences[i] for i in chosen]


def widened(claim: str, chosen: Sequence[Sentence], sentences: Sequence[Sentence]) -> list[Sentence]:
    """The choice, with the best sentence's neighbours, the opening sentence and the next best, as room allows."""
    wider, best = list(chosen), sentences.index(chosen[0])
    room = _WIDE_BUDGET - sum(sentence.length for sentence in chosen)
    ranked = sorted(range(len(sentences)), key=lambda i: -len(sentences[i].stems & stems(claim)))
    for i in (best - 1, best + 1, 0, *ranked):
        if 0 <= i < len(sentences) and sentences[i].length <= room and sentences[i] not in wider:
            wider.append(sentences[i])
            room -= max(1, sentences[i].length)
    return wider


def premise(claim: str, chosen: Sequence[Sentence]) -> str:
    """The chosen sentences as the model reads them: in the sources' order, after the context that the claim needs."""
    lacking = stems(claim).difference(*(sentence.stems for sentence in chosen))
    lines: list[str] = []
    repeated = {text for sentence in chosen for text in (*sentence.lead_ins, *sentence.headers)}
    for sentence in sorted(chosen, key=lambda sentence: (sentence.source, sentence.start)):
        if sentence.text in repeated and not sentence.cells and not sentence.lead_ins:
            continue
        refers_back = _REFERS_BACK.search(sentence.text)
        for place, about in enumerate(sentence.setting, 1):
            if stems(about) & lacking or (refers_back and place == len(sentence.setting)):
                lines.append(_closed(about))
        if sentence.cells:
            lines += [*sentence.lead_ins, _row_in_words(claim, sentence.cells)]
        else:
            lines.append(_closed(" ".join([*sentence.lead_ins, sentence.window or sentence.body])))
    return " ".join(" ".join(resolved(claim, list(dict.fromkeys(lines)))).split())


def _untitled(text: str) -> str:
    """A file's name as words."""
    return re.sub(r"[_/\\]+|(?<!\d)-|-(?!\d)|\.[A-Za-z]{2,4}$", " ", text).strip()


def _closed(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text


def _row_in_words(claim: str, cells: Sequence[Cell]) -> str:
    """Models that were trained on prose read "For North, the revenue is 4" better than a row of cells."""
    label, *rest = [cell for cell in cells if cell.text] or cells
    if len(rest) > 3:
        rest = [cell for cell in rest if stems(str(cell)) & stems(claim) or not figures(cell.text)] or rest
    facts = [f"the {cell.header} is {cell.text}" if cell.header else cell.text for cell in rest]
    if not any(cell.header for cell in rest):
        return _closed(f"{label}: {', '.join(facts)}")
    return _closed(f"For {label.header} {label.text}, {' and '.join(facts)}")

from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from quoth.core.records import LONGEST_QUOTE
from quoth.core.settings import Settings
from quoth.index.embedder import Embedder
from quoth.ingest.builder import Builder
from quoth.ingest.passages import Cutter

PIECES = [
    "The rent is due. ",
    "Sec. 3.1 applies; ",
    "😀👩‍👩‍👧 ",
    "租金每月支付。",
    "通知",
    "x" * 3500,
    "a, ",
    "1. ",
    "é ",
    "| ",
]
texts = st.lists(st.tuples(st.sampled_from(PIECES) | st.text(max_size=8), st.sampled_from([1, 1, 3, 70])), max_size=5)
blocks = st.lists(st.tuples(st.sampled_from(["heading", "paragraph", "item", "row", "note"]), texts), max_size=6)


@cache
def cutter():
    return Cutter(Embedder(Settings().embedder).folder, 60)


def built(parts):
    builder = Builder()
    for kind, text in parts:
        builder.add(kind, text, level=1)
    return builder.reading()


@settings(max_examples=60)
@given(blocks)
def test_passages_cover_the_text_once_and_fit_the_window(parts):
    reading = built(
        (kind, "".join(piece * min(times, 7000 // (len(piece) or 1)) for piece, times in text)) for kind, text in parts
    )
    text, cuts = reading.text, cutter().cut(reading.blocks)
    quotes = [text[cut.start : cut.end] for cut in cuts]
    edges = [0, *(edge for cut in cuts for edge in (cut.start, cut.end)), len(text)]
    assert edges == sorted(edges)
    assert not "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).strip()
    assert all(0 < len(quote) <= LONGEST_QUOTE and quote == quote.strip() for quote in quotes)
    assert max(cutter()._count(quotes), default=0) <= 60


def test_repeated_sentences_keep_their_own_offsets_and_stay_whole():
    reading = built([("paragraph", "The rent is due on Monday. " * 40)])
    cuts = cutter().cut(reading.blocks)
    assert len(cuts) > 2
    assert all(cut.start % 27 == 0 and cut.end % 27 == 26 for cut in cuts)


def test_a_heading_opens_a_passage_and_governs_the_later_ones():
    reading = built([("paragraph", "Preface."), ("heading", "Rent"), ("paragraph", "It is due on Monday. " * 20)])
    _, opening, later, *_ = cutter().cut(reading.blocks)
    assert reading.text[opening.start :].startswith("Rent\nIt is due")
    assert [reading.text[link.start : link.end] for link in later.context] == ["Rent"]

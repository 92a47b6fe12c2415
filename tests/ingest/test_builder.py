import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from offices import context

from quoth.core.errors import ReadError
from quoth.ingest import limits
from quoth.ingest.builder import Builder, clean, row_text

pieces = st.lists(
    st.tuples(st.sampled_from(["heading", "paragraph", "item", "row", "note"]), st.text(), st.integers(1, 3))
)


def built(*blocks):
    builder = Builder()
    for kind, text, level in blocks:
        builder.add(kind, text, level=level)
    return builder


@settings(max_examples=50, derandomize=True, deadline=None)
@given(pieces, pieces)
def test_blocks_slice_back_and_links_point_backwards_also_after_extending(first, second):
    builder, other = built(*first), built(*second).reading()
    builder.extend(other.blocks)
    reading = builder.reading()
    for block in reading.blocks:
        assert reading.text[block.start : block.end] == block.text == clean(block.text)
        assert all(span.start < span.end < block.start for span in block.context)
    for moved, original in zip(reversed(reading.blocks), reversed(other.blocks), strict=False):
        assert [reading.text[a:b] for _, a, b in moved.context] == [other.text[a:b] for _, a, b in original.context]


def test_a_heading_ends_the_reach_of_its_equals():
    reading = built(("heading", "Lease", 1), ("heading", "Rent", 2), ("heading", "Pets", 2), ("paragraph", "No.", 0))
    assert context(reading.reading(), "No.", "heading") == ["Lease", "Pets"]


def test_a_lead_in_reaches_past_a_note():
    reading = built(("paragraph", "It is due. Pay to:", 0), ("note", "By wire.", 0), ("paragraph", "Acme.", 0))
    assert context(reading.reading(), "Acme", "lead_in") == ["Pay to:"]


def test_cells_keep_their_place():
    assert row_text(["", "a|b", "", "c\nd", ""]) == "| a¦b | | c d"


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 10)
    with pytest.raises(ReadError, match="limit of 10 characters"):
        built(("paragraph", "123456", 0), ("paragraph", "123456", 0))

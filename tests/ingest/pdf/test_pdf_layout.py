from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import Pdf, context, texts, wrapped

from quoth.ingest.pdf.reader import read_pdf

STORY = " ".join(
    f"the keeper of gate {number} must write down the name of every carter who passes before dawn and"
    for number in range(12)
)
STORY = f"Now {STORY} then rest."


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("line_by_line", [False, True])
def test_columns_read_one_after_the_other(count, line_by_line):
    width = 480 / count
    lines, pdf = (
        wrapped(STORY, width - 16),
        Pdf().bold(306, 120, "Rules for the keepers of all the city gates", 16, "centre"),
    )
    depth = -(-len(lines) // count)
    for place in sorted(range(len(lines)), key=lambda place: place % depth if line_by_line else place):
        pdf.text(66 + place // depth * width, 150 + place % depth * 12, lines[place])
    assert texts(read_pdf(pdf.data())) == ["Rules for the keepers of all the city gates", STORY]


def test_a_sentence_runs_over_a_page_break_past_its_footnote_and_running_lines():
    lines, pdf = wrapped(STORY), Pdf()
    for page, (y, part) in enumerate([(600, lines[:5]), (100, lines[5:])]):
        pdf.text(72, 40, "City ordinances", 9).lines(72, y, part).text(306, 760, f"Page {page + 41}", 9)
        if not page:
            pdf.text(72, 700, "1 As amended in May.", 8).next_page()
    reading = read_pdf(pdf.data())
    assert [(block.kind, block.text) for block in reading.blocks] == [
        ("paragraph", STORY),
        ("note", "1 As amended in May."),
    ]
    assert [(page.page, page.label, reading.text[page.start : page.end]) for page in reading.pages] == [
        (1, "41", " ".join(lines[:5])),
        (2, "42", " ".join(lines[5:])),
        (1, "41", "1 As amended in May."),
    ]


def test_a_numbered_title_on_each_page_is_no_running_header():
    pdf = Pdf()
    for number in range(1, 9):
        pdf.bold(72, 85, f"Article {number}").text(72, 115, f"The fee is {number} crowns.").next_page()
    assert texts(read_pdf(pdf.data()))[-2:] == ["Article 8", "The fee is 8 crowns."]


def test_headings_govern_by_rank_and_lead_ins_govern_their_items():
    pdf = Pdf().bold(72, 130, "Lease", 18).bold(72, 160, "Rent", 13).prose(72, 180, STORY)
    pdf.bold(72, 340, "Use", 13).bold(72, 365, "Animals").text(72, 385, "The tenant may not keep:")
    pdf.text(80, 400, "(a)").text(105, 400, "dogs; or").text(80, 412, "(b)").text(105, 412, "geese.")
    reading = read_pdf(pdf.data())
    assert texts(reading, "item") == ["(a) dogs; or", "(b) geese."]
    assert context(reading, "(b)", "heading") == ["Lease", "Use", "Animals"]
    assert context(reading, "(b)", "lead_in") == ["The tenant may not keep:"]


@pytest.mark.parametrize("pitch", [12, 24])
def test_an_indent_starts_a_paragraph_at_any_line_spacing(pitch):
    pdf, lines = Pdf(), wrapped(STORY, 440)
    for place, line in enumerate(lines * 2):
        pdf.text(72 if place % len(lines) else 100, 130 + place * pitch, line)
    assert texts(read_pdf(pdf.data())) == [STORY, STORY]


PIECES = st.tuples(
    st.integers(1, 14),
    st.integers(0, 11),
    st.sampled_from(
        ["12", "(3.5)", "$", "%", "2021", "2022", "Total", "(a)", "•", "net", "Costs:", "Table 1", STORY[:50]]
    ),
    st.sampled_from([7, 10, 10, 10, 15]),
    st.booleans(),
)
RULES = st.tuples(st.integers(0, 15), st.integers(0, 12), st.integers(0, 12), st.booleans())


@settings(max_examples=300)
@given(st.lists(st.tuples(st.lists(PIECES, max_size=60), st.lists(RULES, max_size=12)), min_size=1, max_size=2))
def test_no_layout_loses_text_or_leaves_any_without_a_box(pages):
    pdf, drawn = Pdf(), Counter()
    for number, (pieces, rules) in enumerate(pages):
        if number:
            pdf.next_page()
        taken = set()
        for line, column, text, size, bold in pieces:
            cells = {(line, column + step) for step in range(1 + len(text) * size // 60)}
            if not cells & taken and column + len(cells) < 14:
                taken |= cells
                (pdf.bold if bold else pdf.text)(20 + 42 * column, 200 + 16 * line, text, size)
                drawn.update(text.replace(" ", ""))
        pdf.text(72, 170, f"Start of part {'AB'[number]}.").text(72, 480, f"End of part {'AB'[number]}.")
        for at, start, end, level in rules:
            ends = (18 + 42 * start, 204 + 16 * at, 18 + 42 * end, 204 + 16 * at)
            pdf.rule(*(ends if level else (18 + 42 * at, 204 + 16 * start, 18 + 42 * at, 204 + 16 * end)))
    data = pdf.data()
    reading = read_pdf(data)
    assert not drawn - Counter(reading.text)
    assert reading == read_pdf(data)
    unboxed = list(reading.text)
    for box in reading.boxes:
        assert reading.text[box.start : box.end] == reading.text[box.start : box.end].strip()
        assert any(page.page == box.page and page.start <= box.start < box.end <= page.end for page in reading.pages)
        unboxed[box.start : box.end] = " " * (box.end - box.start)
    assert set(unboxed) <= set(" |\n")


def test_a_pleadings_line_numbers_are_left_out_but_a_tables_row_numbers_stay():
    pleading, table = Pdf(), Pdf()
    for number in range(1, 29):
        pleading.text(60, 60 + 24 * number, str(number), align="right")
        table.text(60, 60 + 24 * number, str(number), align="right").text(100, 60 + 24 * number, "Box of deeds")
    for place, line in enumerate(wrapped(STORY, 440)):
        pleading.text(80, 156 + 24 * place, line)
    assert read_pdf(pleading.data()).text == STORY
    assert texts(read_pdf(table.data())) == [f"{number} | Box of deeds" for number in range(1, 29)]

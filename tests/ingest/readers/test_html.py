import pytest
from offices import context, epub, outline

from quoth.core.errors import ReadError
from quoth.ingest.readers.formats import read


def page(markup):
    return read("a.html", markup.encode())


@pytest.mark.parametrize(
    "noise",
    [
        "<script>noise()</script>",
        "<nav>noise</nav>",
        "<div role=navigation>noise</div>",
        "<ul class='site-menu'><li><a href=/>noise</a></ul>",
        "<del>noise</del>",
        "<!-- noise -->",
        "<input type=password value=noise>",
    ],
)
def test_scripts_and_navigation_are_out(noise):
    assert page(f"<body>{noise}<p>Rent is due.</p>").text == "Rent is due."


@pytest.mark.parametrize("how", ["hidden", "style='DISPLAY: none'", "style='font-size:0'", "class='a gone'"])
def test_hidden_text_is_out_and_reported(how):
    reading = page(f"<style>.gone {{display:none}}</style><p>Rent is <span {how}>never </span>due.</p>")
    assert (reading.text, reading.warnings) == ("Rent is due.", ("hidden text was left out (1 word)",))


@pytest.mark.parametrize(
    "markup",
    [
        "<style>@media print {.a {display:none}}</style><p class=a>Rent is due.",
        "<div class=has-sidebar>Rent is <a href=x>due</a>.</div>",
        "<html><body></body></html><p>Rent is due.",
        "<table><tr><td><table><tr><td>Rent is due.</table><td></table>",
        "<p>Re<b>nt</b> is<br>due.",
        "<font>" * 300 + "Rent is due.",
    ],
)
def test_shown_text_is_in(markup):
    assert outline(page(markup)) == [("paragraph", "Rent is due.")]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It costs 500<sup><a href=#n>1</a></sup> a year", "It costs 500 a year"),
        ("It costs 500<sup>1</sup> a year", "It costs 500 [^1] a year"),
        ("40 m<sup>2</sup>, 10<sup>6</sup>, 1<sup>st</sup>, H<sub>2</sub>O", "40 m², 10^6, 1st, H2O"),
        ("See section <a href=#s>4</a>", "See section 4"),
        ("Give <s>30</s> 45 days", "Give ~~30~~ 45 days"),
    ],
)
def test_marks_are_not_glued_to_numbers(markup, text):
    assert page(markup).text == text


def test_lists_keep_their_numbers_and_lead_ins():
    reading = page("<p>You must:<ol start=3><li><p>pay:</p><ol type=a><li>rent<li>tax</ol><li>leave</ol>")
    assert reading.text.split("\n") == ["You must:", "3. pay:", "a. rent", "b. tax", "4. leave"]
    assert context(reading, "tax", "lead_in") == ["You must:", "3. pay:"]


def test_spanning_cells_line_up_with_their_headers():
    reading = page(
        "<table><caption>Sales</caption>stray<tr><th rowspan=2>Area<th colspan=2>2023<tr><th>Q1<th>Q2"
        "<tr><td rowspan=2>North<td>1<td>2<tr><td><td>4</table>"
    )
    assert context(reading, "North | | 4", "header") == ["Area | 2023 | 2023", "Area | Q1 | Q2"]
    assert context(reading, "North | | 4", "caption") == ["Sales"]
    assert "stray" in reading.text


def test_signs_in_cells_of_their_own_join_their_amounts():
    reading = page(
        "<table><tr><td><td colspan=3>2023<td colspan=3>2022<tr><td>Sales<td>$<td>9<td><td>$<td>8<td>"
        "<tr><td>Loss<td><td>(5<td>)<td><td>(4<td>)</table>"
    )
    assert reading.text.split("\n") == ["| 2023 | 2022", "Sales | $9 | $8", "Loss | (5) | (4)"]


def test_nesting_past_the_parser_is_refused_not_cut():
    with pytest.raises(ReadError, match="nested too deeply"):
        page("Start" + "<div>" * 5000 + "End")


def test_markdown_reads_as_it_renders():
    source = (
        "---\ntitle: Terms\n---\n# Fees\n\n<Tenant> pays *50*[^1] a\nmonth.\n\n|Unit|Fee|\n|-|-|\n|A|5|\n\n[^1]: Net."
    )
    assert outline(read("a.md", source.encode())) == [
        ("paragraph", "title: Terms"),
        ("heading", "Fees"),
        ("paragraph", "<Tenant> pays 50 [^1] a month."),
        ("row", "Unit | Fee"),
        ("row", "A | 5"),
        ("paragraph", "[^1] Net."),
    ]


def test_a_book_follows_its_spine():
    note = '<aside epub:type="footnote"><p>A note.</p></aside>'
    reading = read("a.epub", epub("Tides", "<h1>One</h1><p>Café.</p>", f"<h1>Two</h1><p>Ebb.</p>{note}"))
    assert reading.text.split("\n") == ["Tides", "One", "Café.", "Two", "Ebb.", "A note."]
    assert context(reading, "Ebb", "heading") == ["Tides", "Two"]
    assert reading.blocks[-1].kind == "note"


def test_a_locked_book_is_refused():
    with pytest.raises(ReadError, match="DRM"):
        read("a.epub", epub("Tides", "x", encryption='<e><CipherReference URI="book/part%201.xhtml"/></e>'))

import csv
import io
import re

import pytest
from offices import block_with, context, outline

from quoth.core.errors import ReadError
from quoth.ingest.readers.formats import read, read_rows

ROWS = [["Area", "Code", "Sales"], ["North, upper", "007", "143,1"], ["South", "", "-8,38"]]


def table(text):
    return read("a.csv", text.encode())


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", [[], [["Sales report"], []], [["Sales report", "", ""], ["Period:", "2023"], []]])
@pytest.mark.parametrize("spaced", [False, True])
def test_delimiters_titles_and_empty_rows_change_no_row(delimiter, above, spaced):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(above + [r for row in ROWS for r in [row, *[[]] * spaced]])
    reading = table(buffer.getvalue())
    assert [text for kind, text in outline(reading) if kind == "row"] == [
        "Area | Code | Sales",
        "North, upper | 007 | 143,1",
        "South | | -8,38",
    ]
    assert context(reading, "South", "header") == ["Area | Code | Sales"]
    assert context(reading, "South", "caption") == [" ".join(row).strip() for row in above if row]
    assert block_with(reading, "South").locator == f"row {len(above) + 3 + 2 * spaced}"


def test_a_second_table_has_its_own_title_and_header():
    reading = table("Sales\nArea,Sum\nNorth,5\nSource: ledger\n\nStaff\nTeam,Heads,Desks\nLegal,3,4\n")
    assert context(reading, "Legal", "caption") == ["Staff"]
    assert context(reading, "Legal", "header") == ["Team | Heads | Desks"]
    assert block_with(reading, "ledger").kind == "note"


def test_a_new_line_of_units_replaces_the_old_one_under_the_same_title():
    reading = table("Sales\nIn euros,,2023\n,Net,Gross\nNorth,5,6\n\nIn euros,,2022\n,Net,Gross\nSouth,3,4\n")
    governing = " ".join(context(reading, "South", "caption") + context(reading, "South", "header"))
    assert "Sales" in governing and "2022" in governing and "2023" not in governing


def test_group_labels_cover_their_columns():
    reading = table("Area,2022,,2023,\n,Q1,Q2,Q1,Q2\nNorth,1,2,3,4\n")
    assert context(reading, "North", "header") == ["Area | 2022 | 2022 | 2023 | 2023", "| Q1 | Q2 | Q1 | Q2"]


def test_a_section_label_governs_its_rows_up_to_their_total():
    reading = table("Item,2023\nAssets\nCash,5\nTotal,5\nEquity,2\nDebts\nLoans,3\n")
    assert [context(reading, row, "caption") for row in ("Cash", "Equity", "Loans")] == [["Assets"], [], ["Debts"]]


@pytest.mark.parametrize("odd", ["Bo,,", "\nBo,n/a,n/a", "\nBo,unknown,"])
def test_a_row_with_little_in_it_governs_nothing(odd):
    reading = table(f"Name,Age,Score\nAl,30,7\n{odd}\nCy,41,9\n")
    assert context(reading, "Cy", "caption") == []
    assert context(reading, "Cy", "header") == ["Name | Age | Score"]


@pytest.mark.parametrize("text", ["North,5,6\nSouth,7,8", "Tenant,Acme\nRent,500\nSouth,Harbour Road"])
def test_data_is_not_taken_for_a_header(text):
    assert context(table(text), "South", "header") == []


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Sum\n1,5\n2,5", [["Sum"], ["1,5"], ["2,5"]]),
        ("question\nIf late, who pays?\nIf so, when?", [["question"], ["If late, who pays?"], ["If so, when?"]]),
        ('sep=;\na;b\n="007";"x\ny"', [["a", "b"], ["007", "x\ny"]]),
        ('a\tb\n"open\t1\nc\t2', [["a", "b"], ['"open', "1"], ["c", "2"]]),
    ],
)
def test_rows_are_cut_as_their_author_meant(text, rows):
    assert read_rows("a.csv", text.encode()) == rows


def test_an_unclosed_quote_is_refused_with_its_row():
    with pytest.raises(ReadError, match="row 2 opens a quotation mark"):
        table('a,b\n"x,1\ny,2\n')


@pytest.mark.parametrize("header", [["Who,,What,", "Area,Town,Sales,Note"], ["Area,Town,Sales,Note", "(name),,(EUR),"]])
def test_a_header_may_take_two_rows(header):
    reading = table("```csv\n" + "\n".join(header) + "\nNorth,Leeds,5,ok\n```\n")
    assert [re.sub(r" ?\| ?", ",", row) for row in context(reading, "North", "header")] == [
        h.rstrip(",") for h in header
    ]
    assert "`" not in reading.text


def test_tables_side_by_side_are_parted():
    reading = table("In euros\nSales,,,Staff\nArea,Sum,,Team,Pay\nNorth,5,,Legal,3\nSouth,6,,Audit,4\n")
    assert block_with(reading, "Legal").text == "Legal | 3"
    assert context(reading, "Legal", "caption") + context(reading, "Legal", "header") == [
        "In euros",
        "Staff",
        "Team | Pay",
    ]


def test_an_empty_column_inside_a_table_parts_nothing():
    assert "North | 5 | Legal | 3" in table("Area,Sum,,Team,Pay\nNorth,5,,Legal,3\nSouth,6,,Audit,4\n").text


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("Item,2022,2023\nSales,10,20\nCosts,n/a,n/a\n\nOwner,Role\nLast,Clerk", "Owner | Role"),
        ("Months,12,24\nBasic,1.5%,2.0%\nLast,1.9%,2.5%", "Months | 12 | 24"),
        ("Name,Town\nAl,Leeds\n\nCy,Hull\nLast,Bath", "Name | Town"),
    ],
)
def test_a_row_gets_the_header_that_a_reader_would_give_it(text, header):
    assert context(table(text), "Last", "header") == [header]

from datetime import date

import pytest
from offices import block_with, context, saved, unzipped, workbook, zipped
from openpyxl.comments import Comment
from openpyxl.utils.datetime import MAC_EPOCH

from quoth.ingest.readers.formats import read, read_rows
from quoth.ingest.readers.number_formats import display


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (123456789012.34, "General", "123456789012.34"),
        (2.675, "0.00", "2.68"),
        (-0.004, "0.00", "0.00"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (-1234, "#,##0;[Red]#,##0", "-1,234"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_);_(@_)', "-"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (0.025, "0.00%", "2.50%"),
        (2_500_000, '[>=1000000]0.0,,"M";0', "2.5M"),
        (501, "00000", "00501"),
        (5551234567, "(###) ###-####", "(555) 123-4567"),
        (0.000999999, "0.00E+00", "1.00E-03"),
        (2.5, "# ?/?", "2 1/2"),
        (45123.75, "dd.mm.yyyy h:mm AM/PM", "16.07.2023 6:00 PM"),
        (45123, "[$-409]dddd, mmmm d", "Sunday, July 16"),
        (0, "m/d/yyyy", "1/0/1900"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (7, ";;;", ""),
    ],
)
def test_numbers_read_as_displayed(value, code, shown):
    assert display(value, code) == shown


def test_rows_carry_sheet_title_and_merged_headers():
    book = workbook(
        Sales=[["In euros"], [], ["Area", "2023"], [None, "Net", "Gross"], ["North", 1200, 5], [None, 3, 4]]
    )
    for cells in ("A1:C1", "A3:A4", "B3:C3", "A5:A6"):
        book["Sales"].merge_cells(cells)
    book["Sales"]["B5"].number_format = "#,##0"
    reading = read("a.xlsx", saved(book))
    assert "North | 1,200 | 5" in reading.text
    assert block_with(reading, "North | 3 | 4").locator == "sheet Sales, row 6"
    assert context(reading, "North | 3", "header") == ["Area | 2023 | 2023", "Area | Net | Gross"]
    assert context(reading, "North | 3", "caption") + context(reading, "North | 3", "heading") == ["In euros", "Sales"]


def test_hidden_things_are_read_and_say_so():
    book = workbook(Open=[["Area", "Sum"], ["North", 1], ["South", 2]], Old=[["Area", "Sum"], ["West", 3]])
    book["Old"].sheet_state = "hidden"
    book["Open"].row_dimensions[2].hidden = book["Open"].column_dimensions["B"].hidden = True
    reading = read("a.xlsx", saved(book))
    assert [block_with(reading, area).locator for area in ("North", "South", "West")] == [
        "sheet Open, row 2 (hidden)",
        "sheet Open, row 3 (hidden: column B)",
        "sheet Old (hidden), row 2",
    ]


@pytest.mark.parametrize(("stored", "row"), [("", "Total"), ("0", "Total"), ("42", "Total | 42")])
def test_a_formula_gives_its_saved_value_or_a_warning(stored, row):
    parts = unzipped(saved(workbook(Sums=[["Item", "Sum"], ["Total", "=6*7"]])))
    name = "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace(b"<v></v>", b"<v/>").replace(b"<v/>", f"<v>{stored}</v>".encode())
    reading = read("a.xlsx", zipped(parts))
    assert reading.blocks[-1].text == row
    assert any("formula in B2" in warning for warning in reading.warnings) == (stored != "42")


def test_comments_far_cells_and_mac_dates():
    book = workbook(Plan=[["Due", "Done"], [date(2024, 2, 29), True]])
    book.epoch = MAC_EPOCH
    assert read_rows("a.xlsx", saved(book)) == [["Due", "Done"], ["2024-02-29", "TRUE"]]
    book["Plan"]["A2"].comment = Comment("Agreed by phone.", "Clerk")
    book["Plan"]["XFD1048576"] = "stray"
    reading = read("a.xlsx", saved(book))
    assert block_with(reading, "stray").locator == "sheet Plan, row 1048576"
    assert reading.blocks[-1].text == "Comment on A2: Agreed by phone."

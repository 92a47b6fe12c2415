from pdfs import Pdf, context, texts, wrapped

from quoth.ingest.pdf.reader import read_pdf


def test_a_statement_keeps_its_title_unit_periods_and_signs():
    pdf = Pdf().bold(306, 130, "Statement of Income", 12, "centre").text(306, 144, "(in millions)", align="centre")
    pdf.text(440, 175, "Year ended June 30,", align="centre").rule(340, 179, 545, 179)
    pdf.row(192, ["", "2024", "2023", "Change"]).text(72, 208, "Revenue:")
    pdf.text(82, 222, "Goods").text(335, 222, "$").text(415, 222, "$").row(222, ["", "1,250", "1,100", "14"]).text(
        548, 222, "%"
    )
    pdf.text(82, 236, "Services sold to customers in other countries and").text(90, 247, "territories")
    pdf.row(247, ["", "", "(75", "n/a"]).text(461, 247, ")").row(261, ["Tax", "40", "35", "14"])
    reading = read_pdf(pdf.data())
    header = "| Year ended June 30, 2024 | Year ended June 30, 2023 | Year ended June 30, Change"
    assert texts(reading, "row") == [
        header,
        "Revenue:",
        "Goods | $1,250 | $1,100 | 14%",
        "Services sold to customers in other countries and territories | | (75) | n/a",
        "Tax | 40 | 35 | 14",
    ]
    assert [context(reading, "Goods", role) for role in ("heading", "caption", "header", "lead_in")] == [
        ["Statement of Income"],
        ["(in millions)"],
        [header],
        ["Revenue:"],
    ]
    assert context(reading, "Tax", "lead_in") == []


def test_a_table_keeps_its_header_and_caption_over_pages():
    pdf = Pdf().text(72, 640, "Table 2. Staff by town").row(660, ["Town", "Clerks", "Porters"], font="Helvetica-Bold")
    for place, town in enumerate(["Alby", "Brent", "Corfe", "Deal", "Ely", "Frome"]):
        if place == 3:
            pdf.next_page()
        pdf.row((675 if place < 3 else 100) + 14 * (place % 3), [town, str(place + 10), str(place + 20)])
    reading = read_pdf(pdf.data())
    assert texts(reading)[-1] == "Frome | 15 | 25"
    assert context(reading, "Frome", "header") == ["Town | Clerks | Porters"]
    assert context(reading, "Frome", "caption") == ["Table 2. Staff by town"]


def test_a_table_takes_nothing_from_the_one_above_it():
    pdf = Pdf().text(72, 130, "Sales (in thousands)")
    for y, years, item in [(150, ["2024", "2023"], "Nails"), (200, ["2022", "2021"], "Bolts")]:
        pdf.row(y, ["", *years]).row(y + 14, [item, "5", "6"]).row(y + 28, ["Other", "7", "8"])
    reading = read_pdf(pdf.data())
    assert context(reading, "Bolts", "header") == ["| 2022 | 2021"]
    assert context(reading, "Bolts", "caption") == []


def test_a_merged_cell_stands_in_every_row_and_column_that_it_covers():
    pdf = Pdf()
    for y, x in [(150, 72), (170, 172), (190, 72), (210, 172), (230, 72)]:
        pdf.rule(x, y, 372, y)
    for x, y in [(72, 150), (172, 150), (272, 170), (372, 150)]:
        pdf.rule(x, y, x, 230)
    pdf.text(76, 174, "Road").text(272, 164, "Limit", align="centre").text(176, 184, "Day").text(276, 184, "Night")
    pdf.text(76, 214, "Lane").text(176, 204, "30").text(276, 204, "20").text(176, 224, "40").text(276, 224, "25")
    assert texts(read_pdf(pdf.data())) == ["Road | Limit Day | Limit Night", "Lane | 30 | 20", "Lane | 40 | 25"]


def test_cells_of_wrapped_prose_stay_whole():
    rows = [
        (
            "Landlord",
            "Keeps the roof, the walls and the drains in good repair, and insures the building against fire.",
            "At all times",
        ),
        (
            "Tenant and guarantor",
            "Pay the rent on the first day of each month, without deduction, to the account named.",
            "Monthly",
        ),
    ]
    pdf = Pdf().bold(72, 150, "Party").bold(160, 150, "Duty").bold(400, 150, "When")
    for place, row in enumerate(rows):
        for x, width, cell in zip((72, 160, 400), (70, 200, 100), row, strict=True):
            pdf.lines(x, 166 + 40 * place, wrapped(cell, width))
    reading = read_pdf(pdf.data())
    assert texts(reading) == ["Party | Duty | When", *map(" | ".join, rows)]
    assert context(reading, "Tenant", "header") == ["Party | Duty | When"]


def test_a_table_drawn_a_column_at_a_time_still_reads_by_rows():
    columns = [
        ["Fee", "Filing of a claim in the county court", "Appeal against the ruling of a judge"],
        ["Cost", "35", "120"],
    ]
    pdf = Pdf().lines(72, 150, columns[0]).lines(400, 150, columns[1])
    assert texts(read_pdf(pdf.data())) == [" | ".join(row) for row in zip(*columns, strict=True)]

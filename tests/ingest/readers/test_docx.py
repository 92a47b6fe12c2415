import docx as python_docx
from offices import block_with, context, docx, outline, paragraph, run, saved

from quoth.ingest.readers.formats import read


def word(*body, **parts):
    return read("a.docx", docx("".join(body), **parts))


def numbered(text, level, list_id=1, settings=""):
    return paragraph(
        text, settings=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{settings}'
    )


LEVELS = "".join(
    f'<w:lvl w:ilvl="{index}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
    for index, (start, style, label) in enumerate(
        [(3, "decimal", "%1."), (1, "decimal", "%1.%2"), (1, "lowerLetter", "(%3)"), (4, "lowerRoman", "(%4)")]
    )
)
NUMBERING = (
    f'<w:abstractNum w:abstractNumId="0">{LEVELS}</w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)


def test_clause_numbers_are_the_ones_that_word_shows():
    deleted = numbered("<w:del><w:r><w:delText>old</w:delText></w:r></w:del>", 2, settings="<w:rPr><w:del/></w:rPr>")
    clauses = [numbered("x", level) for level in (0, 1, 2)] + [deleted] + [numbered("x", n) for n in (2, 3, 1, 2, 0, 1)]
    reading = word(*clauses, numbered("x", 0, 2), numbered("x", 0, 2), numbering=NUMBERING)
    labels = " ".join(block.text.removesuffix(" x") for block in reading.blocks)
    assert labels == "3. 3.1 (a) (b) (iv) 3.2 (a) 4. 4.1 1. 2."
    assert context(reading, "(iv)", "lead_in") == ["3. x", "3.1 x", "(b) x"]


def test_styles_pass_on_numbers_and_rank():
    styles = (
        '<w:style w:styleId="A"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>'
        '<w:outlineLvl w:val="0"/></w:pPr></w:style>'
        '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    reading = word(paragraph("Rent", settings='<w:pStyle w:val="B"/>'), styles=styles, numbering=NUMBERING)
    assert outline(reading) == [("heading", "3. Rent")]


def test_typed_headings_and_clauses_are_found():
    reading = word(paragraph(run("2. Pets", "<w:b/>")), paragraph("The tenant may keep:"), paragraph("(a) a cat."))
    assert context(reading, "cat", "heading") + context(reading, "cat", "lead_in") == [
        "2. Pets",
        "The tenant may keep:",
    ]


def test_only_the_text_as_it_stands_is_read():
    def field(step):
        return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'

    reading = word(
        paragraph(
            "Give ",
            "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>",
            f"<w:ins>{run('45')}</w:ins><w:moveFrom>{run(' working')}</w:moveFrom>",
            run(" secret", "<w:vanish/>"),
            " days under ",
            f"{field('begin')}<w:r><w:instrText>REF x</w:instrText></w:r>{field('separate')}{run('2.1')}{field('end')}",
        )
    )
    assert reading.text == "Give 45 days under 2.1"
    assert "hidden" in reading.warnings[0]


def test_notes_comments_boxes_and_page_headers_are_in_once():
    box = f"<w:drawing><w:txbxContent>{paragraph('In a box.')}</w:txbxContent></w:drawing>"
    reading = word(
        paragraph(
            "The fee is 500.",
            '<w:r><w:footnoteReference w:id="2"/></w:r>',
            " It is due in May.",
            '<w:r><w:commentReference w:id="0"/></w:r>',
            f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>",
        ),
        footnotes=f'<w:footnote w:id="2">{paragraph("Before tax.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Legal">{paragraph("Too early?")}</w:comment>',
        header=paragraph("Draft"),
        footer=paragraph("Page 1 of 9"),
    )
    assert [(block.text, block.locator) for block in reading.blocks] == [
        ("The fee is 500. It is due in May.", None),
        ("Before tax.", "footnote"),
        ("Comment by Legal: Too early?", "comment"),
        ("In a box.", None),
        ("Draft", "page header"),
    ]
    assert context(reading, "Before tax", "antecedent") == ["The fee is 500."]


def test_a_table_has_its_merged_cells_and_the_caption_under_it():
    document = python_docx.Document()
    document.add_heading("Fees", 1)
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for (row, column), text in {(0, 0): "Unit", (0, 1): "Fee", (1, 0): "Small", (1, 1): "40", (2, 1): "45"}.items():
        table.cell(row, column).text = text
    document.add_paragraph("Table 1: Monthly fees", "Caption")
    reading = read("a.docx", saved(document))
    assert block_with(reading, "45").text == "Small | 45"
    governing = [context(reading, "45", role) for role in ("heading", "caption", "header")]
    assert governing == [["Fees"], ["Table 1: Monthly fees"], ["Unit | Fee"]]

from offices import block_with, context, relations, saved, unzipped, zipped
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from quoth.ingest.readers.formats import read

PLACE = (0, 0, 900_000, 900_000)


def deck(*titles):
    presentation = Presentation()
    slides = [presentation.slides.add_slide(presentation.slide_layouts[1]) for _ in titles]
    for slide, title in zip(slides, titles, strict=True):
        slide.shapes.title.text = title
    return presentation, slides


def test_slides_give_their_shapes_notes_and_place():
    presentation, (first, second) = deck("Plan", "Old plan")
    first.placeholders[1].text = "Hire two"
    first.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*PLACE).text = "Deep inside"
    first.notes_slide.notes_text_frame.text = "Say it slowly."
    second.element.set("show", "0")
    reading = read("a.pptx", saved(presentation))
    assert [(block.kind, block.text, block.locator) for block in reading.blocks] == [
        ("heading", "Plan", "slide 1"),
        ("item", "Hire two", "slide 1"),
        ("paragraph", "Deep inside", "slide 1"),
        ("note", "Say it slowly.", "slide 1, notes"),
        ("heading", "Old plan", "slide 2 (hidden)"),
    ]


def test_tables_and_charts_give_rows_under_headers():
    presentation, (slide,) = deck("Sales")
    table = slide.shapes.add_table(2, 2, *PLACE).table
    for cell, text in zip(table.iter_cells(), ["Area", "Sum", "North", "5"], strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["East", "West"]
    data.add_series("Share", [0.25, 0.75])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, data)
    reading = read("a.pptx", saved(presentation))
    assert context(reading, "North | 5", "header") == ["Area | Sum"]
    assert context(reading, "West | 75%", "header") == ["| Share"]


def test_smartart_keeps_its_outline():
    parts = unzipped(saved(deck("Team")[0]))
    frame = b'<p:graphicFrame><a:relIds r:dm="diagramData"/></p:graphicFrame></p:spTree>'
    parts["ppt/slides/slide1.xml"] = parts["ppt/slides/slide1.xml"].replace(b"</p:spTree>", frame)
    parts["ppt/slides/_rels/slide1.xml.rels"] = relations({"diagramData": "../data.xml"})
    points = "".join(f'<pt modelId="{name}"><p><r><t>{name}</t></r></p></pt>' for name in ("Clerks", "Legal"))
    edges = '<cxn srcId="0" destId="Legal"/><cxn srcId="Legal" destId="Clerks"/>'
    parts["ppt/data.xml"] = f'<model><pt modelId="0"/>{points}{edges}</model>'
    reading = read("a.pptx", zipped(parts))
    assert context(reading, "Clerks", "lead_in") == ["Legal"]
    assert block_with(reading, "Clerks").locator == "slide 1"

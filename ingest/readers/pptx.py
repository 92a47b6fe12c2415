"""PowerPoint: each slide's title, shapes, tables, speaker notes and comments."""

from collections.abc import Iterator

from ...core.reading import Reading
from .. import limits
from ..builder import Builder
from .archive import Archive, Element, attribute, name_of
from .drawings import add_graphics, paragraph_text, shape_text
from .headers import Row
from .numerals import numeral
from .prose import Prose
from .tables import add_table

_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_TITLES = ("title", "ctrTitle")
_TRUE = ("1", "true")


def read_pptx(data: bytes) -> Reading:
    archive = Archive(data, ".pptx")
    main, presentation = archive.main_part("presentation")
    relations = archive.relations(main)
    slides = presentation.findall("{*}sldIdLst/{*}sldId")
    limits.check(len(slides), limits.PAGES, "slides")
    builder = Builder()
    for number, entry in enumerate(slides, 1):
        builder.close_sections()
        relation = relations.get(attribute(entry, "id"))
        if relation and relation.part in archive:
            _add_slide(builder, archive, relation.part, number)
        else:
            builder.warnings.append(f"slide {number} is missing from the file")
    _add_backgrounds(builder, archive, [relation.part for relation in relations.values() if relation.kind == "slide"])
    return builder.reading()


def _add_backgrounds(builder: Builder, archive: Archive, slides: list[str]) -> None:
    """Fixed text on the layouts and masters in use, such as "Confidential", once for the whole file."""
    layouts = {layout for slide in slides for layout in archive.related(slide, "slideLayout")}
    masters = {master for layout in layouts for master in archive.related(layout, "slideMaster")}
    trees = (archive.xml(part).find("{*}cSld/{*}spTree") for part in sorted(layouts | masters))
    for text in dict.fromkeys(shape_text(shape) for tree in trees for shape in _shapes(tree) if not _role(shape)):
        if any(map(str.isalpha, text)):
            builder.add("note", text, locator="slide master")


def _add_slide(builder: Builder, archive: Archive, part: str, number: int) -> None:
    slide, relations = archive.xml(part), archive.relations(part)
    locator = f"slide {number}" + " (hidden)" * (slide.get("show") in ("0", "false"))
    shapes = sorted(_shapes(slide.find("{*}cSld/{*}spTree")), key=lambda shape: _role(shape) not in _TITLES)
    body_start = builder.position
    for shape in shapes:
        role = _role(shape)
        if role in _TITLES:
            builder.add("heading", shape_text(shape), level=1, locator=locator)
            body_start = builder.position
        elif role in ("ftr", "dt"):
            builder.add("note", shape_text(shape), locator=f"{locator}, footer")
        elif (table := shape.find(".//{*}tbl")) is not None:
            add_table(builder, _rows(table, locator))
        elif role != "sldNum":
            builder.close_lists()
            _add_paragraphs(builder, shape, locator, listed=role in ("body", "obj"))
            add_graphics(builder, archive, relations, shape, locator)
    if slide.find(".//{*}oleObj") is not None:
        builder.warnings.append(f"an embedded object on slide {number} was not read")
    elif builder.position == body_start and slide.find(".//{*}pic") is not None:
        builder.warnings.append(f"the pictures that make up slide {number} were not read")
    for notes in archive.related(part, "notesSlide"):
        for shape in _shapes(archive.xml(notes).find("{*}cSld/{*}spTree")):
            for paragraph in shape.iter("{*}p") if _role(shape) not in ("sldNum", "hdr", "ftr", "dt") else ():
                builder.add("note", paragraph_text(paragraph), locator=f"{locator}, notes", context=builder.headings)
    for comments in archive.related(part, "comments"):
        for comment in archive.xml(comments).iter("{*}cm"):
            text = comment.findtext("{*}text") or shape_text(comment)
            builder.add("note", text and f"Comment: {text}", locator=f"{locator}, comment", context=builder.headings)


def _shapes(group: Element | None) -> Iterator[Element]:
    """In the slide's own reading order, out of their groups."""
    for shape in () if group is None else group:
        name = name_of(shape)
        if name == "grpSp":
            yield from _shapes(shape)
        elif name == "AlternateContent":
            yield from _shapes(next(iter(shape), None))
        elif name in ("sp", "cxnSp", "graphicFrame"):
            yield shape


def _role(shape: Element) -> str:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", "obj"))


def _add_paragraphs(builder: Builder, shape: Element, locator: str, *, listed: bool) -> None:
    prose = Prose(builder)
    counts: dict[int, int] = {}
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        text = paragraph_text(paragraph)
        if not text.strip():
            continue
        style = paragraph.find("{*}pPr")
        level = 0 if style is None else int(style.get("lvl", 0))
        marks = {name_of(mark): mark for mark in (() if style is None else style)}
        counts = {above: count for above, count in counts.items() if above < level + ("buAutoNum" in marks)}
        if "buAutoNum" in marks:
            scheme = marks["buAutoNum"].get("type", "")
            counts[level] = counts.get(level, int(marks["buAutoNum"].get("startAt", 1)) - 1) + 1
            shape_of_number = "({})" if "ParenBoth" in scheme else "{})" if "ParenR" in scheme else "{}."
            number = shape_of_number.format(numeral(counts[level], _NUMBER_STYLES.get(scheme[:7], "decimal")))
            builder.add("item", f"{number} {text}", level=level + 1, locator=locator)
        else:
            bulleted = "buChar" in marks or (listed and "buNone" not in marks)
            prose.paragraph(text, depth=level + bulleted, locator=locator)


def _rows(table: Element, locator: str) -> Iterator[Row]:
    above: list[str | None] = []
    for row in table.iterfind("{*}tr"):
        cells: list[str | None] = []
        for column, cell in enumerate(row.iterfind("{*}tc")):
            if cell.get("hMerge") in _TRUE:
                cells.append(None)
            else:
                cells.append(above[column] if cell.get("vMerge") in _TRUE and column < len(above) else shape_text(cell))
        yield Row(cells, locator)
        above = cells

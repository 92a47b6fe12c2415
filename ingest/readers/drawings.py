"""What Office files share: the text of shapes, SmartArt and charts."""

from collections.abc import Iterator

from .. import limits
from ..builder import Builder, link
from .archive import Archive, Element, Relation, attribute, name_of
from .headers import Row
from .number_formats import display
from .prose import raised, struck
from .tables import add_table


def paragraph_text(paragraph: Element) -> str:
    parts: list[str] = []
    for run in paragraph:
        style = run.find("{*}rPr")
        text = "\n" if name_of(run) == "br" else "".join(piece.text or "" for piece in run.iter("{*}t"))
        if style is not None and style.get("baseline", "0").strip("0%")[:1].isdigit():
            text = raised(text, "".join(parts[-3:]))
        elif style is not None and style.get("strike", "noStrike") != "noStrike":
            text = struck(text)
        parts.append(text)
    return "".join(parts)


def shape_text(shape: Element) -> str:
    return " ".join(map(paragraph_text, shape.iter("{*}p")))


def add_graphics(
    builder: Builder, archive: Archive, relations: dict[str, Relation], frame: Element, locator: str | None
) -> None:
    """Add the SmartArt and charts in `frame`, which keep their text in parts of their own."""
    for element in frame.iter("{*}relIds", "{*}chart"):
        relation = relations.get(attribute(element, "dm") or attribute(element, "id"))
        if relation is None or relation.part not in archive or relation.kind not in ("diagramData", "chart"):
            builder.warnings.append(f"a chart or diagram was not read{f' ({locator})' if locator else ''}")
        elif relation.kind == "chart":
            _add_chart(builder, archive.xml(relation.part), f"{locator}, chart" if locator else "chart")
        else:
            builder.close_lists()
            for depth, text in _diagram(archive.xml(relation.part)):
                builder.add("item", text, level=depth, locator=locator)


def _diagram(model: Element) -> Iterator[tuple[int, str]]:
    """The points in outline order, each with its depth."""
    points = {point.get("modelId"): point for point in model.iter("{*}pt")}
    children: dict[str, list[str]] = {}
    for edge in sorted(model.iter("{*}cxn"), key=lambda edge: int(edge.get("srcOrd", 0))):
        if edge.get("type", "parOf") == "parOf":
            children.setdefault(edge.get("srcId"), []).append(edge.get("destId"))
    pending = [(0, name) for name in reversed(points)]
    while pending:
        depth, name = pending.pop()
        if (point := points.pop(name, None)) is not None:
            yield max(depth, 1), shape_text(point)
            pending += [(depth + 1, child) for child in reversed(children.get(name, ()))]


def _add_chart(builder: Builder, chart: Element, locator: str) -> None:
    """As a table: a row for each category and a column for each series."""
    titles = [shape_text(title) or " ".join(_points(title).values()) for title in chart.iter("{*}title")]
    blocks = [builder.add("paragraph", title, locator=locator) for title in titles]
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iter("{*}ser"):
        parts = {name_of(part): _points(part) for part in series}
        categories = tuple((parts.get("cat") or parts.get("xVal", {})).items())
        column = " ".join(parts.get("tx", {}).values()), parts.get("val") or parts.get("yVal", {})
        tables.setdefault(categories, []).append(column)
    for categories, columns in tables.items():
        labels = dict(categories)
        indexes = sorted({index for _, values in columns for index in values})
        limits.check(len(indexes) * len(columns), limits.CELLS, "table cells")
        rows = [Row(["", *(name for name, _ in columns)], locator, header=True)]
        rows += [Row([labels.get(i, ""), *(values.get(i, "") for _, values in columns)], locator) for i in indexes]
        add_table(builder, rows, [link("caption", block) for block in blocks if block])


def _points(source: Element) -> dict[int, str]:
    code = source.findtext(".//{*}formatCode")
    numeric = source.find(".//{*}numCache") is not None or source.find(".//{*}numLit") is not None
    points: dict[int, str] = {}
    for value in source.iter("{*}v"):
        index, text = int(value.getparent().get("idx", 0)), value.text or ""
        if numeric and text.lstrip("-")[:1].isdigit():
            text = display(float(text), code or "General")
        points[index] = f"{text} {points.get(index, '')}".strip()
    return points

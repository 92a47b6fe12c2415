import csv
import io
import json
from pathlib import Path

import jsonschema
import openpyxl
import pypdfium2
import pytest
from audits import HOSTILE, LEASE, ingest, quote, save, unzipped, written, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from quoth import Library
from quoth.audit.auditing import FORMATS
from quoth.audit.exports.records import records_type, schema
from quoth.audit.verify import verify
from quoth.core.errors import NotFoundError, UsageError

SCHEMA = Path(__file__).parents[2] / "docs" / "audit.schema.json"


def table(library, kind, *ids):
    data = library.audit.export(kind, *ids)
    if kind == "csv":
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    names, *rows = openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows()
    assert all(cell.data_type != "f" and not cell.hyperlink for row in rows for cell in row)
    return [{n.value: "" if c.value is None else str(c.value) for n, c in zip(names, row, strict=True)} for row in rows]


def pdf_text(data):
    with pypdfium2.PdfDocument(data) as document:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in document).split())


def readable(library, kind, *ids):
    if kind in ("csv", "xlsx"):
        return " ".join(cell for row in table(library, kind, *ids) for cell in row.values())
    data = library.audit.export(kind, *ids)
    if kind == "bundle":
        return " ".join(content.decode(errors="replace") for content in unzipped(data).values())
    return pdf_text(data) if kind == "pdf" else data.decode()


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_holds_every_kind_of_result(filled, saved, kind):
    text = readable(filled[0], kind)
    for expected in [
        *("has to give 45 days", "must give 15 days", "contradicted", "conflict", "2 of 3 drafts agreed"),
        *("not in the documents", "scan.pdf", "The server timed out", "The moon is near", "Cats are allowed"),
        *("First reader", "@Second", "Not all", "a-writer@2", "Łódź", "2024", saved["notice"].citations[0].sha256),
    ]:
        assert expected.lower() in text.lower()
    assert "cellar" not in text
    assert ("4711" in text) == (kind == "bundle")


@pytest.mark.parametrize("kind", FORMATS)
def test_a_selection_holds_nothing_of_the_rest(filled, saved, kind):
    text = readable(filled[0], kind, saved["terms"].id)
    assert "900 pounds" in text
    assert not any(other in text for other in ("First reader", "How much notice", "Cats"))


@pytest.mark.parametrize("kind", FORMATS)
def test_an_empty_library_exports_and_a_wrong_id_does_not(library, kind):
    assert library.audit.export(kind)
    with pytest.raises(NotFoundError):
        library.audit.export(kind, "nope")


def test_an_unknown_format_lists_the_formats(library):
    with pytest.raises(UsageError, match="csv, xlsx"):
        library.audit.export("docx")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_table_has_a_row_for_each_claim_and_citation(filled, saved, kind):
    rows = table(filled[0], kind, *(saved[name].id for name in ("notice", "terms", "unknown")))
    columns = ("claim_number", "verdict", "withheld", "relation", "document", "page", "review")
    assert [tuple(row[name] for name in columns) for row in rows] == [
        ("1", "supported", "no", "cites", "lease.md", "", "overridden to partial"),
        ("2", "supported", "no", "cites", "lease.md", "", ""),
        ("3", "contradicted", "yes", "cites", "lease.md", "", ""),
        ("1", "supported", "no", "cites", "terms.pdf", "1", ""),
        ("1", "supported", "no", "conflicts", "lease.md", "", ""),
        ("2", "supported", "no", "cites", "terms.pdf", "1", ""),
        ("", "", "", "", "", "", ""),
    ]
    assert rows[-1]["reason"] == "I do not know: not in the documents."


@settings(max_examples=25)
@given(st.sampled_from(["", "=", "+", "-", "@", "\t", "\r", "\n", " =", "{=", "＝"]), st.text(max_size=12))
def test_any_text_stays_text(filled, start, rest):
    library = Library(filled[0].folder.with_name("scratch"))
    answer = save(library, start + rest + "}", written(start + rest))
    for row in table(library, "csv", answer.id):
        assert not any(
            cell.startswith(tuple("\t\r\n")) or cell.lstrip().startswith(tuple("=+-@")) for cell in row.values()
        )
    [row] = table(library, "xlsx", answer.id)
    assert row["question"] == answer.question or not answer.question.isprintable()
    assert "}" in pdf_text(library.audit.export("pdf", answer.id))


def test_a_text_too_long_for_a_cell_or_a_page_is_whole(library):
    text = " ".join(f"w{n}" for n in range(7000)) + " " + "😀" * 17_000
    save(library, "Long?", written(text))
    rows = table(library, "xlsx")
    assert "".join(row["claim"] for row in rows) == text
    assert max(len(row["claim"].encode("utf-16-le")) for row in rows) <= 2 * 32_767
    assert [row["continued"] for row in rows] == ["", "yes", "yes", "yes"]
    assert set(text.split()[:-1]) <= set(pdf_text(library.audit.export("pdf")).split())


@pytest.mark.parametrize("kind", ["csv", "xlsx", "html", "pdf"])
def test_control_characters_are_spelled_out(filled, saved, kind):
    assert r"\x1b[2J\x00\u202e" in readable(filled[0], kind, saved["odd"].id)


def test_an_edit_is_reported_beside_the_old_quote(library, tmp_path):
    ingest(library, tmp_path / "docs", {"a.md": LEASE})
    save(library, "Notice?", quote(library, "a.md", "45"))
    ingest(library, tmp_path / "docs", {"a.md": LEASE.replace("45", "90")})
    [row] = table(library, "csv")
    assert "45 days" in row["quote"] and row["source_now"].startswith("changed")
    for kind in ("html", "pdf"):
        assert all(words in readable(library, kind) for words in ("45 days", "It now reads", "90 days"))


def test_json_is_lossless_and_fits_the_published_schema(filled):
    library, data = filled[0], filled[0].audit.export("json")
    records = records_type().validate_json(data)
    assert (list(records.answers), list(records.reviews)) == (library.answers(), library.audit.reviews())
    published, exported = json.loads(SCHEMA.read_text("utf-8")), json.loads(data)
    assert published == schema(), "Write it again, with the command in docs/audits.md."
    jsonschema.validate(exported, published)
    exported["answers"][0]["claims"][0]["verdict"] = "true"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(exported, published)


def test_selectors_count_code_points(library, tmp_path):
    ingest(library, tmp_path / "docs", {"a.txt": "Faces 😀😀 come first. The fee is ten. More follows."})
    save(library, "Fee?", quote(library, "a.txt", "fee"))
    [annotation] = json.loads(library.audit.export("json"))["annotations"]
    assert annotation["target"]["selector"] == [
        {
            "type": "TextQuoteSelector",
            "exact": "The fee is ten.",
            "prefix": "Faces 😀😀 come first. ",
            "suffix": " More follows.",
        },
        {"type": "TextPositionSelector", "start": 21, "end": 36},
    ]


def test_pdf_highlights_lie_on_their_quotes(filled, saved):
    data = filled[0].audit.export("pdf", saved["terms"].id)
    found = []
    with pypdfium2.PdfDocument(data) as document:
        for page, drawn in zip(PdfReader(io.BytesIO(data)).pages, document, strict=True):
            for mark in (annotation.get_object() for annotation in page.get("/Annots", ())):
                if mark["/Subtype"] == "/Highlight":
                    left, bottom, right, top = map(float, mark["/Rect"])
                    found.append(drawn.get_textpage().get_text_bounded(left, bottom, right, top))
                    assert "What are the terms?" in mark["/Contents"]
    assert len(found) == 3
    assert "deposit is 900 pound" in found[0] and "trust" not in found[0] and "interest" not in found[0]
    assert "repair the roof" in found[1] and "five years" in found[2]


def test_pdf_keeps_letters_that_it_has_no_font_for_in_a_note(filled, saved):
    gaps = []
    data = filled[0].audit.export("pdf", saved["odd"].id, on_gap=gaps.append)
    notes = [a.get_object()["/Contents"] for page in PdfReader(io.BytesIO(data)).pages for a in page.get("/Annots", ())]
    assert "שכר הדירה הוא אלף." in notes and "boxes" in gaps[0]
    assert HOSTILE in pdf_text(data) and "租金是每月三千元" in pdf_text(data).replace(" ", "")


@pytest.mark.parametrize("kind", ["html", "pdf"])
def test_locked_pages_are_accounted_for(filled, saved, kind):
    gaps = []
    assert "locked.pdf is locked" in readable(filled[0], kind, saved["draft"].id)
    opened = filled[0].audit.export(kind, saved["draft"].id, password="word", on_gap=gaps.append)
    assert "Exhibit 1" in (pdf_text(opened) if kind == "pdf" else opened.decode()) and not gaps


def test_html_runs_nothing_fetches_nothing_and_fits_a_phone(filled, tmp_path):
    from serving import chromium

    (path := tmp_path / "report.html").write_bytes(filled[0].audit.export("html"))
    with chromium() as browser:
        page, events = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        assert events == [path.as_uri()]
        assert page.locator("script, img, i").count() == 0
        assert HOSTILE in page.locator("mark").all_inner_texts()
        assert page.locator("figure image").count() == 2 and page.locator(".source svg rect").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("getComputedStyle(document.body).maxWidth") != "none"


def test_a_purge_reaches_every_part_of_the_audit(matter, saved, tmp_path):
    matter.audit.review(saved["terms"].id, 2, "accept", reviewer="R", note="The gutters, yes.")
    matter.remove("terms.pdf", purge=True)
    for kind in FORMATS:
        text = readable(matter, kind)
        assert "[purged]" in text and "900 pounds" not in text and "gutters" not in text
    [citation] = matter.answers(saved["terms"].id)[0].claims[1].citations
    assert "was purged" in matter.audit.view(citation).reason
    assert {change.status for change in matter.audit.recheck(saved["terms"].id)[0].changes} == {"purged"}
    assert all(item.claim.text != "[purged]" for item in matter.audit.queue(None))
    with pytest.raises(UsageError, match="purged"):
        matter.audit.review(saved["terms"].id, 1, "accept", reviewer="R")
    result = verify(zipped(tmp_path / "b.zip", unzipped(matter.audit.export("bundle", saved["terms"].id))))
    assert result.ok and [(c.document, "purged" in c.reason) for c in result.caveats] == [("terms.pdf", True)]

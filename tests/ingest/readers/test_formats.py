import random
import re

import pytest
from offices import docx, email, epub, paragraph, saved, unzipped, workbook, zipped

from quoth.core.errors import ReadError
from quoth.ingest import limits
from quoth.ingest.readers.formats import SUFFIXES, read, reader_version, why_unsupported

WORD = docx(paragraph("Rent is due."))
SAMPLES = {
    "a.docx": WORD,
    "a.xlsx": saved(workbook(Fees=[["Unit", "Fee"], ["Small", 40]])),
    "a.epub": epub("Tides", "<p>Ebb.</p>"),
    "a.eml": email("Fees", "Attached.", {"a.csv": b"Unit,Fee\nSmall,40"}).as_bytes(),
    "a.html": b"<h1>Fees</h1><ol><li>a<sup>1</sup></ol><table><tr><th colspan=2>A<tr><td rowspan=2>1<td>2</table>",
    "a.md": b"# Fees\n\n- a\n\n|A|B|\n|-|-|\n|1|2|\n",
    "a.csv": b'Fees\n\nUnit,Fee\n"Small",40\n\nA,B,C\n1,2,3\nNote: net\n',
    "a.txt": b"FEES\n====\n\n1. Rent\n  (a) is due;\n\n> A   B\n> 1   2\n",
}


def test_the_suffix_picks_the_reader_in_any_case():
    assert read("Folder.v2/LEASE.DOCX", WORD).text == "Rent is due."
    assert all(re.fullmatch(r"[a-z]+/\d+", reader_version(f"a{suffix.upper()}")) for suffix in SUFFIXES)
    assert reader_version("a.xls") is None
    assert "save it as .xlsx" in why_unsupported("a.XLS")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n\n", "no text"),
        ("a.txt", bytes(range(256)) * 4, "binary"),
        ("a.html", b"<script>x</script>", "no text"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
        ("a.docx", WORD[:-40], "damaged"),
        ("a.pptx", WORD, "not a real .pptx"),
        ("a.md", b">" * 150 + b" deep", "nested too deeply"),
        ("a.eml", b"Just some words.", "not an email"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(name, data, cause):
    with pytest.raises(ReadError, match=cause):
        read(name, data)


@pytest.mark.parametrize(
    ("limit", "name"),
    [("FILE_BYTES", "a.txt"), ("UNPACKED_BYTES", "a.docx"), ("PART_BYTES", "a.epub"), ("PARTS", "a.docx")]
    + [("CELLS", name) for name in ("a.xlsx", "a.csv", "a.html")],
)
def test_each_limit_refuses(monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(ReadError, match="past the limit of 2 "):
        read(name, SAMPLES[name])


def test_an_entity_never_brings_in_another_file(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    parts = unzipped(docx(paragraph("Rent &other;")))
    declaration = f'<!DOCTYPE d [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    parts["word/document.xml"] = declaration.encode() + parts["word/document.xml"]
    assert read("a.docx", zipped(parts)).text == "Rent"


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_sound_reading_or_a_read_error(name):
    chance = random.Random(name)

    def damaged(data):
        start = chance.randrange(len(data))
        other = chance.randrange(len(data))
        return data[:start] + data[other : other + chance.randrange(6)] + data[start + chance.randrange(6) :]

    readings = []
    for attempt in range(60):
        data = SAMPLES[name]
        if data.startswith(b"PK") and attempt % 3:
            parts = unzipped(data)
            part = chance.choice(sorted(parts))
            data = zipped(parts | {part: damaged(parts[part])})
        else:
            data = damaged(data)
        try:
            readings.append(read(name, data))
        except ReadError:
            continue
    assert readings
    for reading in readings:
        assert all(reading.text[block.start : block.end] == block.text for block in reading.blocks)

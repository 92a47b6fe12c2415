import json
import random
import zipfile
from dataclasses import replace
from functools import partial

import pytest
from audits import evidence, ingest, quote, save, unzipped, zipped
from pdfs import prose_pdf, scan_of
from pdfs import saved as image_file

from quoth.audit import verify as verifying
from quoth.audit.exports.bundle import digest
from quoth.audit.verify import verify
from quoth.audit.verifying import claims, unpacking
from quoth.core.errors import ReadError
from quoth.core.settings import load_settings
from quoth.grounding import gate
from quoth.grounding.calculator import calculated
from quoth.grounding.checker.checker import Checker
from quoth.ingest.workers import Workers


@pytest.fixture(scope="module", autouse=True)
def one_pool():
    """The real workers, kept between bundles: starting them would take most of these tests' time."""

    class Kept(Workers):
        def close(self):
            pass

    workers = Kept()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(verifying, "Workers", lambda: workers)
        yield
    Workers.close(workers)


@pytest.fixture(scope="module")
def files(filled):
    return unzipped(filled[0].audit.export("bundle"))


@pytest.fixture
def check(tmp_path):
    def verified(files, *, rehash=True, password="word", **options):
        return verify(zipped(tmp_path / "bundle.zip", files, rehash=rehash), password=password, **options)

    return verified


def swapped(files, old, new, *, within=("records", "texts/")):
    changed = {
        n: data.replace(old.encode(), new.encode()) if n.startswith(within) else data for n, data in files.items()
    }
    assert changed != files
    return changed


def rewritten(files, edit, name="records.json"):
    content = json.loads(files[name])
    edit(content)
    return files | {name: json.dumps(content).encode()}


def says(findings, document, words):
    return any(finding.document == document and words in finding.reason for finding in findings)


def test_an_honest_bundle_verifies_and_prints_its_senders_digest(filled, tmp_path):
    (path := tmp_path / "bundle.zip").write_bytes(data := filled[0].audit.export("bundle"))
    result = verify(path, password="word", digest=digest(data).upper())
    assert (result.problems, result.caveats, result.digest) == ((), (), digest(data))
    assert (result.answers, result.documents, result.quotes, result.quotes_in_originals) == (7, 4, 10, 10)
    assert "originals/3-odd__b__.txt" in unzipped(data)


def test_what_only_the_digest_can_show_changes_the_digest(files, check):
    honest = check(files, rehash=False).digest
    forged = swapped(files, "First reader", "Someone else")
    assert says(check(forged, rehash=False).problems, "records.json", "hash")
    assert check(forged).ok
    assert says(check(forged, digest=honest).problems, "manifest.json", "not the sender's")


@pytest.mark.parametrize(
    ("old", "new", "within", "document", "reason"),
    [
        ("give 45 days", "give 15 days", ("records",), "lease.md", "not in the bundled text"),
        ("give 45 days", "give 15 days", ("records", "texts/"), "lease.md", "not in the original"),
        (
            "give 45 days",
            "give 15 days",
            ("records", "texts/", "originals/"),
            "lease.md",
            "not the file that was cited",
        ),
        ("900 pounds", "100 pounds", ("records", "texts/"), "terms.pdf", "not in the original"),
        ("2024 | 2025", "2025 | 2024", ("records",), "lease.md", "its context is not in"),
        ("2024 | 2025", "2025 | 2024", ("records", "texts/"), "lease.md", "its context (headings"),
        ("South | 80", "South | 90", ("texts/",), "lease.md", "not the text of its original"),
        ("2025: 120", "2025: 150", ("records",), "lease.md", "source's own words, and is not"),
        ("= 20.", "= 50.", ("records",), "lease.md", "its working"),
        ('"page": 1,', '"page": 2,', ("records",), "terms.pdf", "its page is wrong"),
        ('"page_label": "1"', '"page_label": "7"', ("records",), "terms.pdf", "its page is wrong"),
        ('"locator": null', '"locator": "slide 9"', ("records",), "lease.md", "its place is wrong"),
        ('"document": "lease.md"', '"document": "deed.md"', ("records",), "deed.md", "not in the bundle"),
        ("notice. [1]", "notice, or none. [1]", ("records",), "records.json", "not made of its claims"),
        ('"exact": "Cats are', '"exact": "Dogs are', ("records",), "records.json", "annotations"),
        ('"claim": 1,', '"claim": 9,', ("records",), "records.json", "review 1"),
        ('"mode": "check"', '"mode": "write"', ("records",), "locked.pdf", "is contradicted"),
        ('"verdict": "unsupported"', '"verdict": "supported"', ("records",), "records.json", "cites nothing"),
        ('"quote": ', '"quote": "Decoy.", "quote": ', ("records",), "records.json", "twice"),
        ('"quote": ', '"Quote": "Decoy.", "quote": ', ("records",), "records.json", "damaged"),
    ],
)
def test_an_edit_fails_even_with_its_hashes_recomputed(files, check, old, new, within, document, reason):
    assert says(check(swapped(files, old, new, within=within)).problems, document, reason)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda c: c.update(quote=c["quote"][16:], start=c["start"] + 16), "leaves out part"),
        (lambda c: c.update(quote=c["quote"][:-11], end=c["end"] - 11), "leaves out part"),
        (lambda c: c.update(context=c["context"][:1]), "its context"),
        (lambda c: c.update(ocr=True), "its page is wrong"),
        (lambda c: c.update(quote="[purged]"), "not in the bundled text"),
    ],
)
def test_a_citation_cannot_be_trimmed_or_disguised(files, check, edit, reason):
    forged = rewritten(files, lambda records: edit(records["answers"][0]["claims"][0]["citations"][0]))
    assert says(check(forged).problems, "lease.md", reason)


def test_another_reader_excuses_moved_text_but_not_an_edited_quote(files, check):
    older = rewritten(files, lambda m: [v.update(reader="older/0") for v in m["versions"]], "manifest.json")
    result = check(swapped(older, "South | 80", "South ¦ 80", within=("texts/",)))
    assert not says(result.problems, "lease.md", "") and says(result.caveats, "lease.md", "older/0")
    forged = swapped(swapped(older, "give 45 days", "give 15 days"), '"ocr": false', '"ocr": true')
    assert says(check(forged).problems, "lease.md", "give 15 days")


@pytest.mark.parametrize("password", [None, "wrong"])
def test_a_locked_original_is_said_to_be_unconfirmed(files, check, password):
    result = check(files, password=password)
    assert result.ok and result.quotes_in_originals == result.quotes - 1
    assert says(result.caveats, "locked.pdf", "only against the bundled text")


def test_a_scan_is_read_again(library, tmp_path, check):
    scan = scan_of(prose_pdf("The boiler is inspected every 12 months.")).crop((100, 240, 600, 340))
    ingest(library, tmp_path / "docs", {"scan.png": image_file(scan, "PNG")})
    save(library, "How often?", claim := quote(library, "scan.png", "12"))
    assert library.audit.view(claim.citations[0]).pages[0].boxes
    files = unzipped(library.audit.export("bundle"))
    assert check(files).quotes_in_originals == 1
    assert says(check(swapped(files, "12 months", "36 months")).problems, "scan.png", "OCR does not find")
    respaced = check(swapped(files, "12 months", "12m onths"))
    assert respaced.ok and says(respaced.caveats, "scan.png", "only against the bundled text")


def test_missing_and_extra_files_are_named_and_nothing_is_extracted(files, check, tmp_path):
    changed = {name: data for name, data in files.items() if name != "originals/2-terms.pdf"} | {"../out.txt": b"x"}
    result = check(changed, rehash=False)
    assert says(result.problems, "terms.pdf", "missing") and says(result.problems, "../out.txt", "no part")
    assert [path.name for path in tmp_path.iterdir()] == ["bundle.zip"] and not (tmp_path.parent / "out.txt").exists()


def test_what_is_no_bundle_is_refused_with_the_cause(files, tmp_path, monkeypatch):
    def refusal(entries, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "b.zip", "w", method) as archive:
            for name, data in entries:
                archive.writestr(name, data)
        with pytest.raises(ReadError) as caught:
            verify(tmp_path / "b.zip")
        return str(caught.value)

    assert "manifest.json is missing" in refusal([("a.txt", "a")])
    assert "newer Quoth" in refusal([("manifest.json", '{"format": "quoth-bundle/2"}')])
    assert "damaged" in refusal([("manifest.json", "[" * 100_000)])
    assert "never packs" in refusal(files.items(), zipfile.ZIP_BZIP2)
    with pytest.warns(UserWarning, match="Duplicate"):
        assert "two files named records.json" in refusal([("records.json", "{}"), *files.items()])
    monkeypatch.setattr(unpacking, "FREE_BYTES", 1_000_000)
    assert "unpacks past the limit" in refusal([*files.items(), ("big", bytes(5_000_000))])


def test_damage_anywhere_never_passes_as_other_content(filled, saved, tmp_path):
    data, chance = filled[0].audit.export("bundle", saved["notice"].id), random.Random(0)
    refused = 0
    for _ in range(150):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        (tmp_path / "b.zip").write_bytes(damaged)
        try:
            passed = verify(tmp_path / "b.zip").ok
        except ReadError:
            passed = False
        refused += not passed
        assert not passed or unzipped(bytes(damaged)) == unzipped(data)
    assert refused > 100


def test_only_a_rerun_catches_a_reworded_claim(matter, saved, check):
    checker = Checker(load_settings().checker)
    ids = [saved[name].id for name in ("notice", "draft", "rent")]
    files = unzipped(matter.audit.export("bundle", *ids))
    honest = check(files, checker=checker)
    assert (honest.problems, honest.claims_rerun) == ((), 4)
    assert says(honest.caveats, "records.json", "judged by a-checker@1")
    forged = swapped(files, "has to give 45", "has to give 15")
    assert check(forged).ok
    assert says(check(forged, checker=checker).problems, "lease.md", "recorded as supported")


def test_the_checker_is_given_what_it_was_given_before(filled, saved):
    found = evidence(filled[0], "lease.md", "45")
    again = {found.citation: claims.as_evidence(found.citation, "Lease", "paragraph")}
    claim = saved["draft"].claims[2]
    assert claims.pair(claim, again).sources == (found.source,)
    assert claims.pair(claim, again).claim == "The tenant must give 45 days of notice."
    aside = replace(claim, text="The tenant must give 45 days of notice (or none at all).")
    assert claims.pair(aside, again).claim == aside.text


def test_the_pipelines_own_answers_verify(sample_library, check):
    sample_library.ask("What must staff wear in the kitchen?", "quote")
    sample_library.ask("By how much did wholesale revenue grow from 2024 to 2025?", "quote")
    sample_library.check("The rent is £3,200 a month (see lease.pdf, p. 1).")
    origins = {claim.origin for answer in sample_library.answers() for claim in answer.claims}
    assert origins == {"quoted", "calculated", "draft"}
    result = check(unzipped(sample_library.audit.export("bundle")), checker=Checker(load_settings().checker))
    assert (result.problems, result.caveats, result.claims_rerun) == ((), (), 1)


@pytest.mark.parametrize("dated", [True, False], ids=["now", "as 0.1.0 worded it"])
def test_a_calculation_across_two_years_tables_verifies(library, check, monkeypatch, dated):
    table = "## Segments\n\nIn millions of EUR, {}\n\n| Region | Sales |\n|-|-|\n| Islands | {} |\n| Coast | 9 |\n\n"
    library.upload([("results.md", (table.format(2024, 230) + table.format(2025, 275)).encode())])
    monkeypatch.setattr(gate, "calculated", partial(calculated, dated=dated))
    working = library.ask("How much did Islands sales grow from 2024 to 2025?", "quote").claims[0]
    assert "= 45" in working.text and ("(Sales, 2024)" in working.text) == dated
    assert check(unzipped(library.audit.export("bundle"))).problems == ()

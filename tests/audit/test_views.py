import io

import numpy as np
from audits import LEASE, ingest, quote
from PIL import Image


def test_a_pdf_page_shows_the_sentence_alone_highlighted(filled, saved):
    view = filled[0].audit.view(saved["terms"].claims[0].citations[0])
    [page] = view.pages
    pixels = np.asarray(Image.open(io.BytesIO(page.png))).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 100)
    points = 612 / pixels.shape[1]
    # In 10-point Helvetica from x = 72, the second sentence runs from 196 to 315.
    assert abs(columns.min() * points - 196) < 4 and abs(columns.max() * points - 315) < 4
    assert 135 < rows.min() * points < rows.max() * points < 156
    assert (view.reason, view.superseded) == ("", False)


def test_a_sentence_over_a_page_break_shows_both_pages(filled, saved):
    view = filled[0].audit.view(saved["terms"].claims[1].citations[0])
    assert [(page.page, len(page.boxes)) for page in view.pages] == [(1, 1), (2, 1)]


def test_a_locked_file_says_so_until_it_gets_its_password(filled, saved):
    citation = saved["draft"].claims[0].citations[0]
    for password in (None, "wrong"):
        view = filled[0].audit.view(citation, password)
        assert view.locked and not view.pages and "password" in view.reason
    assert filled[0].audit.view(citation, "word").pages


def test_the_cited_version_is_shown_after_an_edit(library, tmp_path):
    filler = "\n\n".join(f"Filler sentence {n} is here." for n in range(60))
    ingest(library, tmp_path / "docs", {"a.md": f"{filler}\n\n{LEASE}\n{filler}"})
    [citation] = quote(library, "a.md", "sublet").citations
    ingest(library, tmp_path / "docs", {"a.md": "All new."})
    view = library.audit.view(citation)
    assert view.before.startswith("…\nFiller") and view.before.endswith("45 days of notice. ")
    assert view.after.startswith(" This excludes") and view.after.endswith("here.\n…")
    assert view.superseded and not view.pages


def test_a_damaged_copy_is_never_shown_as_the_original(matter, saved):
    citation = saved["terms"].claims[0].citations[0]
    with matter.store.originals.path(citation.sha256).open("ab") as file:
        file.write(b" ")
    view = matter.audit.view(citation)
    assert not view.pages and "damaged" in view.reason and not view.locked

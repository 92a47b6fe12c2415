"""Libraries with saved answers over real citations, made with no model."""

import hashlib
import io
import json
import zipfile
from contextlib import closing
from dataclasses import replace

from pdfs import Pdf, prose_pdf

from quoth.core.database import now
from quoth.core.records import Answer, Claim, Passage, Searched, Trace, Unread, answer_text
from quoth.grounding.evidence import statements
from quoth.grounding.recording import new_id
from quoth.grounding.repair import quoted
from quoth.index.search import Hit
from quoth.ingest.sync import Sync
from quoth.ingest.workers import Workers


def ingest(library, folder, files=None, password=None):
    """Write the files, then read the folder into the library. Nothing is embedded."""
    folder.mkdir(exist_ok=True)
    for name, content in (files or {}).items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with closing(Workers()) as workers:
        return {r.document: r.status for r in Sync(library.store, password, lambda _: None, workers).run([folder])}


def evidence(library, document, words, nth=0):
    """The statement that holds these words, as the pipeline would find it."""
    store = library.store
    version = store.documents.version(store.documents.named(document)["version"])
    whole = store.texts.cite(version, 0, len(store.texts.text(version.reading)))
    return [e for e in statements(store.texts, Hit(0, version, whole, 0, 0)) if words in e.citation.quote][nth]


def quote(library, document, words, nth=0):
    return quoted(evidence(library, document, words, nth))


def written(text, *sources, verdict="supported", score=0.9, **more):
    citations = tuple(citation for source in sources for citation in source.citations)
    return Claim(text=text, verdict=verdict, score=score, reason="as judged", citations=citations, **more)


def save(library, question, *claims, **more):
    answer = Answer(
        id=new_id(),
        created=now(),
        question=question,
        mode="write",
        status="answered",
        text=answer_text(claims),
        claims=claims,
        searched=Searched(documents=len(library.documents()), queries=(question,)),
        trace=Trace(models={"checker": "a-checker@1", "writer": "a-writer@2"}),
    )
    return library._answers.save(replace(answer, **more))


def unzipped(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files, *, rehash=True):
    """With `rehash`, as a careful forger would leave it."""
    if rehash:
        manifest = json.loads(files["manifest.json"])
        manifest["files"] = {n: hashlib.sha256(data).hexdigest() for n, data in files.items() if n != "manifest.json"}
        files = files | {"manifest.json": json.dumps(manifest).encode()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


LEASE = """# Lease

## Notice

The tenant must give 45 days of notice. The tenant may sublet, but only with consent. This excludes the yard.

## Rents

| Unit | 2024 | 2025 |
|---|---|---|
| North | 100 | 120 |
| South | 80 | 95 |

The tenant must keep:

- the yard clean;
- the gate shut.
"""
HOSTILE = '=SUM(1,2) <script>alert(1)</script> <img src="http://127.0.0.1:9/x.png"> ![x](y) &amp; {{ 7 * 7 }} [3]'
DRAFT = "Memo\nThe tenant must give 45 days of notice (see lease.md). Cats are banned. The moon is near."


def terms_pdf():
    """A sentence that shares its line, one that runs over the page, and a page that nobody cites."""
    pdf = Pdf().text(72, 150, "The deposit is held in trust. The deposit is 900 pounds. It earns no interest.")
    pdf.lines(
        72, 690, ["The landlord shall repair the roof, the gutters and all of the outside walls of the building and"]
    )
    pdf.next_page().text(72, 90, "shall paint them every five years.")
    return pdf.next_page().text(72, 150, "The code of the safe is 4711.").data()


def fill(library, docs):
    """One of each kind of answer, by name."""
    files = {
        "lease.md": LEASE,
        "terms.pdf": terms_pdf(),
        "locked.pdf": prose_pdf("Cats are allowed in the flat.", encrypt="word"),
        "odd <b>&.txt": f"{HOSTILE}\n\nŁódź, Ελλάδα и Москва.\n\n租金是每月三千元。\n\nשכר הדירה הוא אלף.",
        "uncited.txt": "The cellar floods in spring.",
    }
    assert set(ingest(library, docs, files, "word").values()) == {"added"}
    notice, cats = quote(library, "lease.md", "45 days"), quote(library, "locked.pdf", "Cats")
    deposit, roof = quote(library, "terms.pdf", "900"), quote(library, "terms.pdf", "roof")
    rent, yard = quote(library, "lease.md", "North"), quote(library, "lease.md", "excludes")
    growth = written("120 (2025) − 100 (2024) = 20.", rent, score=1, origin="calculated")
    odd = [quote(library, "odd <b>&.txt", words) for words in ("SUM", "Москва", "租金", "אלף")]
    near = Passage(**vars(deposit.citations[0]), score=1)
    gap = Unread(document="scan.pdf", pages=(2, 5))

    def stated(text, *sources, **more):
        return written(
            text, *sources, origin="draft", start=DRAFT.index(text), end=DRAFT.index(text) + len(text), **more
        )

    saved = {
        "notice": save(
            library,
            "How much notice?",
            written("The tenant has to give 45 days of notice.", notice, score=0.7),
            yard,
            withheld=(written("The tenant must give 15 days.", notice, verdict="contradicted", score=0.02),),
            notes=("2 of 3 drafts agreed.",),
        ),
        "terms": save(library, "What are the terms?", replace(deposit, conflicts=notice.citations), roof),
        "rent": save(library, "By how much did the North rent grow from 2024 to 2025?", rent, growth),
        "odd": save(library, HOSTILE + "\x1b[2J\x00\u202e", *odd),
        "unknown": save(
            library,
            "Who owns the moon?",
            status="unknown",
            reason="not in the documents",
            text="I do not know.",
            searched=Searched(documents=5, queries=("Who owns the moon?",), unread=(gap,), nearest=(near,)),
        ),
        "error": save(library, "Is the server up?", status="error", reason="The server timed out."),
        "draft": save(
            library,
            "memo.md",
            stated("Cats are banned.", cats, verdict="contradicted", score=0.01),
            stated("The moon is near.", verdict="unsupported", score=0),
            stated("The tenant must give 45 days of notice (see lease.md).", notice, score=0.99),
            mode="check",
            text="",
            draft=DRAFT,
        ),
    }
    library.audit.review(saved["notice"].id, 1, "accept", reviewer="First reader")
    library.audit.review(
        saved["notice"].id, 1, "override", reviewer="@Second", note="<i>Not all.</i>", verdict="partial"
    )
    return saved

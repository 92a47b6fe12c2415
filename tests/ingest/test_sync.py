import os
import random
import shutil
import threading

import pytest

from quoth import Library
from quoth.core.errors import LibraryError, NotFoundError
from quoth.ingest import folders, limits, sync
from quoth.ingest.readers import formats

LEASE = "The tenant must give {} days of notice."


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "lease.txt").write_text(LEASE.format(45))
    (folder / "pets.md").write_text("# Pets\n\nCats are allowed.")
    return folder


def statuses(reports):
    return {report.document: report.status for report in reports}


def found(library, question="notice"):
    return [passage.quote for passage in library.search(question, 50)]


def vector_ids(library):
    return [row[0] for row in library.store.database.rows("SELECT passage FROM vectors")]


def test_a_second_run_skips_replaces_and_drops(library, docs):
    (docs / "old.txt").write_text("Dogs are banned.")
    assert set(statuses(library.ingest(docs)).values()) == {"added"}
    (docs / "lease.txt").write_text(LEASE.format(90))
    (docs / "old.txt").unlink()
    assert statuses(library.ingest(docs)) == {"lease.txt": "updated", "pets.md": "unchanged", "old.txt": "removed"}
    assert sorted(found(library)) == ["Pets\nCats are allowed.", LEASE.format(90)]


def test_an_edit_that_keeps_size_and_time_is_seen(library, docs, monkeypatch):
    monkeypatch.setattr(folders, "_SETTLED_NS", -(10**9))
    library.ingest(docs)
    before = (docs / "lease.txt").stat()
    (docs / "lease.txt").write_text(LEASE.format(90))
    os.utime(docs / "lease.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert statuses(library.ingest(docs)) == {"lease.txt": "updated", "pets.md": "unchanged"}


@pytest.mark.parametrize(("remade", "status"), [(False, "failed"), (True, "skipped")])
def test_a_missing_or_emptied_folder_drops_nothing_and_says_so(library, docs, remade, status):
    library.ingest(docs)
    shutil.rmtree(docs)
    if remade:
        docs.mkdir()
        (docs / ".DS_Store").touch()
    [report] = library.ingest(docs)
    assert (report.status, "nothing was dropped" in report.reason) == (status, True)
    assert len(found(library)) == 2


def test_files_on_a_drive_that_is_no_longer_mounted_are_kept(library, docs, monkeypatch):
    (docs / "share").mkdir()
    (docs / "share" / "far.txt").write_text("Far away.")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: str(path).endswith("share") or str(path) == "/")
        library.ingest(docs)
    (docs / "share" / "far.txt").unlink()
    assert statuses(library.ingest(docs))["share/far.txt"] == "skipped"
    assert "Far away." in found(library)


def test_a_failed_update_keeps_the_last_good_version(library, docs):
    library.ingest(docs)
    (docs / "lease.txt").write_bytes(b"")
    [report] = library.ingest(docs / "lease.txt")
    assert report.status == "failed"
    assert "empty" in report.reason and "last good version" in report.reason
    assert LEASE.format(45) in found(library)
    (docs / "lease.txt").write_text(LEASE.format(45))
    library.ingest(docs)
    assert [document.error for document in library.documents()] == [None, None]


def test_bad_unsupported_and_hidden_files_each_get_their_due(library, docs):
    (docs / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    (docs / "song.mp3").write_bytes(b"ID3")
    (docs / "~$lease.docx").write_bytes(b"lock")
    (docs / ".secret.txt").write_text("Hidden.")
    (docs.parent / "outside.txt").write_text("Another matter.")
    (docs / "link.txt").symlink_to(docs.parent / "outside.txt")
    os.mkfifo(docs / "pipe.txt")
    reports = library.ingest(docs)
    assert statuses(reports) == {"lease.txt": "added", "pets.md": "added", "cut.pdf": "failed"} | dict.fromkeys(
        ("song.mp3", "link.txt", "pipe.txt"), "skipped"
    )
    assert all(report.reason for report in reports if report.status != "added")


def test_a_name_that_is_not_utf8_is_ingested(library, docs):
    (docs / os.fsdecode(b"caf\xe9.txt")).write_text("Coffee is free.")
    assert statuses(library.ingest(docs))["caf\\xe9.txt"] == "added"
    assert statuses(library.ingest(docs))["caf\\xe9.txt"] == "unchanged"


def test_a_library_inside_the_folder_is_not_ingested(docs):
    library = Library(docs / "library")
    library.ingest(docs)
    assert set(statuses(library.ingest(docs))) == {"lease.txt", "pets.md"}


def test_a_rename_or_a_copy_is_not_embedded_again(library, docs):
    library.ingest(docs)
    before = vector_ids(library)
    (docs / "lease.txt").rename(docs / "tenancy.txt")
    shutil.copy(docs / "pets.md", docs / "animals.md")
    library.ingest(docs)
    assert vector_ids(library) == before
    assert library.search("notice", 1)[0].document == "tenancy.txt"
    assert [passage.document for passage in library.search("cats", within="animals.md")] == ["animals.md"]


def test_a_moved_folder_keeps_its_documents(library, docs):
    library.ingest(docs)
    assert statuses(library.ingest(docs.rename(docs.parent / "moved"))) == {
        "lease.txt": "unchanged",
        "pets.md": "unchanged",
    }


def test_equal_names_stay_apart(library, docs):
    other = docs.parent / "other"
    other.mkdir()
    (other / "lease.txt").write_text(LEASE.format(10))
    library.ingest(docs, other)
    library.upload([("lease.txt", LEASE.format(days).encode()) for days in (20, 30, 40)])
    names = {"lease.txt": 45, "other/lease.txt": 10, "upload/lease.txt": 20, "lease (2).txt": 30, "lease (3).txt": 40}
    assert {name: library.show(name).text for name in names} == {n: LEASE.format(days) for n, days in names.items()}


def test_a_removed_file_comes_back_only_by_name(library, docs):
    library.ingest(docs)
    library.remove("lease.txt")
    assert statuses(library.ingest(docs))["lease.txt"] == "skipped"
    assert found(library) == ["Pets\nCats are allowed."]
    assert statuses(library.ingest(docs / "lease.txt")) == {"lease.txt": "added"}


def test_removal_keeps_only_what_saved_answers_cite(library, docs):
    library.ingest(docs)
    [citation] = library.ask("How many days of notice must the tenant give?", "quote").citations
    (docs / "lease.txt").write_text(LEASE.format(90))
    library.ingest(docs)
    uncited = library.show("lease.txt")
    library.remove("lease.txt")
    assert library.show("lease.txt", citation.version).text == LEASE.format(45)
    with pytest.raises(NotFoundError):
        library.show("lease.txt", uncited.version)
    assert [library.store.originals.path(sha).exists() for sha in (citation.sha256, uncited.sha256)] == [True, False]


def test_a_better_reader_reads_the_file_again(library, docs, monkeypatch):
    library.ingest(docs)
    monkeypatch.setattr(sync, "reader_version", lambda name: formats.reader_version(name) + "+" * name.endswith(".md"))
    assert statuses(library.ingest(docs)) == {"lease.txt": "unchanged", "pets.md": "updated"}


def test_a_file_past_the_size_limit_is_refused_unread(library, docs):
    with (docs / "huge.txt").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    [report] = library.ingest(docs / "huge.txt")
    assert (report.status, "limit is 500 MB" in report.reason) == ("failed", True)


@pytest.mark.parametrize(("limit", "value", "cause"), [("SECONDS", 0.01, "no progress"), ("MEMORY", 10**8, "memory")])
def test_a_file_that_takes_too_much_fails_alone(library, docs, monkeypatch, limit, value, cause):
    (docs / "heavy.csv").write_text("a,b,c\n" + "1,two,3\n" * 600_000)
    with monkeypatch.context() as patch:
        patch.setattr(sync, limit, value)
        [report] = library.ingest(docs / "heavy.csv")
    assert (report.status, cause in report.reason) == ("failed", True)
    assert statuses(library.ingest(docs / "pets.md")) == {"pets.md": "added"}


def test_another_embedder_is_refused_until_the_library_is_switched(library, docs):
    library.ingest(docs)
    other = Library(library.folder, embedder="intfloat/e5-small-v2")
    for attempt in (lambda: other.search("notice"), lambda: other.ingest(docs)):
        with pytest.raises(LibraryError, match="built with the embedder sentence-transformers/all-MiniLM-L6-v2"):
            attempt()
    assert found(library)[0] == LEASE.format(45)
    other.reembed()
    assert found(other)[0] == LEASE.format(45)
    with pytest.raises(LibraryError, match="e5-small"):
        library.search("notice")


def test_watching_follows_a_folder(library, docs):
    stop = threading.Event()
    runs = library.watch(docs, stop=stop, seconds=0.01)
    assert len(next(runs)) == 2
    (docs / "new.txt").write_text("Parking is free.")
    assert statuses(next(runs))["new.txt"] == "added"
    stop.set()
    assert list(runs) == []


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_changes_equals_a_fresh_build(library, docs, tmp_path, seed):
    chance = random.Random(seed)
    topics = ["rent", "roof", "deposit", "parking", "insurance"]
    for _ in range(8):
        for _ in range(chance.randint(1, 3)):
            one, other = (docs / f"{chance.choice('bcdf')}.txt" for _ in range(2))
            action = chance.choice(["write", "write", "delete", "rename", "remove"]) if one.exists() else "write"
            if action == "write":
                one.write_text(f"The {chance.choice(topics)} costs {chance.randint(1, 2)} pounds.")
                library.ingest(one)
            elif action == "rename":
                library.ingest(one.replace(other))
            else:
                if action == "remove":
                    library.remove(one.name)
                one.unlink()
        library.ingest(docs)
        library.search("rent")
    fresh = Library(tmp_path / "fresh")
    fresh.ingest(docs)

    def state(some):
        documents = [(d.document, d.sha256, d.passage_count, some.show(d.document).text) for d in some.documents()]
        return documents, sorted(found(some)), [found(some, topic)[0].count(topic) for topic in topics]

    assert state(library) == state(fresh)

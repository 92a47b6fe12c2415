import sqlite3
import stat

import pytest

from quoth import Library
from quoth.core.database import Database
from quoth.core.errors import LibraryError
from quoth.core.schema import MIGRATIONS


def test_a_library_from_a_newer_release_is_refused_and_left_as_it_was(tmp_path):
    Database(tmp_path, (*MIGRATIONS, "CREATE TABLE later (x)")).scrub()
    before = (tmp_path / "library.db").read_bytes()
    with pytest.raises(LibraryError, match="newer Quoth"):
        Library(tmp_path)
    assert (tmp_path / "library.db").read_bytes() == before


def test_a_migration_keeps_what_was_stored(sample_library):
    later = Database(sample_library.folder, (*MIGRATIONS, "ALTER TABLE documents ADD COLUMN tag TEXT DEFAULT 'x'"))
    assert [row["tag"] for row in later.rows("SELECT tag FROM documents")] == ["x"] * 4
    assert later.value("PRAGMA user_version") == len(MIGRATIONS) + 1


def test_a_failed_migration_changes_nothing(sample_library):
    with pytest.raises(LibraryError):
        Database(sample_library.folder, (*MIGRATIONS, "UPDATE documents SET name = id; SELECT * FROM nowhere"))
    assert "lease.pdf" in [document.document for document in Library(sample_library.folder).documents()]


def test_another_programs_database_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "library.db").executescript("CREATE TABLE songs (title)")
    with pytest.raises(LibraryError, match="not a Quoth library"):
        Library(tmp_path)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "library.db").write_bytes(b"not a database at all" * 100)
    with pytest.raises(LibraryError, match="not a database"):
        Library(tmp_path)


def test_only_the_owner_can_read_a_library_even_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    library = Library(tmp_path)
    library.upload([("a.txt", b"The rent is due monthly.")])
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert {"library.db", "originals", "index"} <= modes.keys()
    assert not {name for name, mode in modes.items() if mode & 0o077}

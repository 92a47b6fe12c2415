import json
import os
import subprocess
import sys

import pytest
from audits import LEASE, ingest, quote, save, unzipped, written, zipped

from quoth import Library
from quoth.app.cli.main import main


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A library whose one answer cites a sentence that has since been edited."""
    folder = tmp_path_factory.mktemp("cli")
    library = Library(folder / "library")
    ingest(library, folder / "docs", {"lease.md": LEASE})
    notice = quote(library, "lease.md", "45")
    withheld = (written("No notice is needed.", notice, verdict="contradicted", score=0.3),)
    answer = save(library, "Notice?\x1b[2J", notice, withheld=withheld)
    holds = save(library, "Rent?", quote(library, "lease.md", "North"))
    ingest(library, folder / "docs", {"lease.md": LEASE.replace("45", "90")})
    return library, answer.id, holds.id


@pytest.fixture
def quoth(edited, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("QUOTH_LIBRARY", str(edited[0].folder))
    monkeypatch.chdir(tmp_path)

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["quoth", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert "\x1b" not in out + err
        return ended.value.code, [json.loads(line) for line in out.splitlines()] if "--json" in args else out, err

    return run


def test_answers_are_listed_and_shown(quoth, edited):
    assert [line["id"] for line in quoth("answers", "--json")[1]] == list(edited[1:])
    assert quoth("answers", "--last", 1)[1].split()[0] == edited[2]
    assert "Claim 2, withheld" in quoth("answers", edited[1])[1]
    assert quoth("answers", "nope")[0] == 1


def test_a_review_leaves_the_queue_and_counts_towards_agreement(quoth, edited):
    key = edited[1]
    assert quoth("review", "--limit", 1)[1].startswith(f"{key} 2")
    for wrong in ([key, 2], [key, 2, "reject"], [key, 2, "override", "--reviewer", "R"], [key, "--agreement"]):
        assert quoth("review", *wrong)[0] == 2
    assert quoth("review", key, 2, "reject", "--reviewer", "R", "--note", "Not so.")[0] == 0
    assert [line["note"] for line in quoth("review", key, "--json")[1]] == ["Not so."]
    assert "Rejected by R" in quoth("answers", key)[1]
    assert [line["number"] for line in quoth("review", "--json")[1]] == [1, 1]
    assert quoth("review", "--agreement")[1].splitlines()[1].split() == ["contradicted", "1", "1", "100%"]


def test_recheck_shows_old_beside_new_and_exits_1(quoth, edited):
    status, lines, _ = quoth("recheck", "--json")
    assert (status, [(line["id"], line["status"]) for line in lines]) == (
        1,
        [(edited[1], "changed"), (edited[2], "holds")],
    )
    out = quoth("recheck")[1]
    assert 0 < out.index("45 days") < out.index("90 days")
    assert quoth("recheck", edited[2])[0] == 0


def test_export_takes_its_format_from_the_suffix_and_keeps_the_old_file_on_failure(quoth, edited, tmp_path):
    assert quoth("export", "-o", "audit.json", edited[2])[0] == 0
    assert quoth("export", "-o", "audit.json", "nope")[0] == 1
    assert [answer["id"] for answer in json.loads((tmp_path / "audit.json").read_bytes())["answers"]] == [edited[2]]
    assert "45 days" in quoth("export", "--format", "csv", "-o", "-")[1]
    assert quoth("export", "-o", "audit.doc")[0] == quoth("export", "-o", "missing/audit.csv")[0] == 2
    assert quoth("export", "-o", "none.csv", "--library", "empty")[0] == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["audit.json", "empty"]


def test_export_never_replaces_a_file_of_the_library(quoth, edited, tmp_path):
    folder = edited[0].folder
    (tmp_path / "link.csv").symlink_to(folder / "library.db")
    own = [folder / "library.db", folder / "library.db-wal", folder / "write.lock", *(folder / "originals").iterdir()]
    for path in [*own, tmp_path / "link.csv", folder.with_name("docs") / "lease.md"]:
        status, _, err = quoth("export", "--format", "csv", "-o", path)
        assert status == 2 and "Choose another name" in err
    assert quoth("export", "-o", folder / "index.html")[0] == 0


def test_a_bundle_verifies_with_no_library_or_model_and_a_forgery_does_not(quoth, tmp_path):
    status, out, err = quoth("export", "--format", "bundle", "-o", "audit.zip")
    assert status == 0 and "every cited document whole" in err
    program = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules)); "
    done = subprocess.run(
        [sys.executable, "-c", program + "from quoth.app.cli.main import main; main()", "verify", "audit.zip"],
        env=os.environ | {"QUOTH_LIBRARY": str(tmp_path / "none")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and out in done.stdout and done.stdout.endswith("False\n")
    assert not (tmp_path / "none").exists()
    files = {
        n: data.replace(b"45 days", b"15 days") for n, data in unzipped((tmp_path / "audit.zip").read_bytes()).items()
    }
    status, out, _ = quoth("verify", zipped(tmp_path / "forged.zip", files | {"x\nVerified.": b""}))
    assert status == 1 and "DIFFERS lease.md" in out and "\nVerified." not in out
    (tmp_path / "text.zip").write_text("No zip.")
    assert quoth("verify", "text.zip")[::2] == (
        1,
        "Error: Could not read text.zip as a bundle: it is not a zip file, or is cut short.\n",
    )

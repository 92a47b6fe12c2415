"""The wheel, away from the checkout and away from the network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from namespaces import without_network

CHECKOUT = Path(__file__).parent.parent

# A script as a user would write it, with no main guard, beside files that must not shadow Quoth's own packages.
SCRIPT = """
import json, sys

attempts = []
sys.addaudithook(lambda event, args: event in ("socket.connect", "socket.getaddrinfo") and attempts.append(str(args)))

import quoth
from quoth.app import sample

library = quoth.Library("matter")
statuses = [report.status for report in library.ingest(sample.DOCUMENTS)]
answer = library.ask("How much is the monthly rent?")
verdicts = [claim.verdict for claim in library.check("The deposit is £12,000.").claims]
exports = [len(library.audit.export(kind)) > 0 for kind in ("csv", "html", "bundle")]
print(json.dumps([quoth.__file__, statuses, answer.text, verdicts, exports, attempts]))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("installed")
    shutil.copytree(CHECKOUT, scratch / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", scratch / "site", scratch / "source"], check=True)
    return scratch / "site"


def test_the_wheel_holds_every_source_and_data_file(installed):
    wanted = {
        path.relative_to(CHECKOUT)
        for layer in ("app", "audit", "core", "data", "grounding", "index", "ingest")
        for path in (CHECKOUT / layer).rglob("*.*")
        if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
    }
    assert {path for path in wanted if not (installed / "quoth" / path).exists()} == set()


def test_once_the_models_are_fetched_it_works_offline_and_attempts_no_connection(installed, tmp_path, sample_library):
    from quoth.app.doctor import examine

    assert all(finding.ok for finding in examine(sample_library.store, sample_library.settings, print, fetch=True))
    for name in ("app", "ingest", "core", "index"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    done = subprocess.run(
        [*without_network(), sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed)},
        stdout=subprocess.PIPE,
        check=True,
    )
    home, statuses, text, verdicts, exports, attempts = json.loads(done.stdout)
    assert Path(home).is_relative_to(installed)
    assert (statuses, verdicts, exports, attempts) == (["added"] * 4, ["contradicted"], [True] * 3, [])
    assert "£3,200" in text

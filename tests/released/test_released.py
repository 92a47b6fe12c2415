"""Each zip holds what a release stored: the sample's library with answers and a review, their export and a bundle."""

import json
import zipfile
from pathlib import Path

import pytest

from quoth import Library
from quoth.audit.verify import verify


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_its_library_opens_whole_and_answers_as_before(stored):
    library = Library(stored / "library")
    then, now = json.loads((stored / "answers.json").read_bytes()), json.loads(library.audit.export("json"))
    assert now["answers"] == then["answers"] and len(library.audit.reviews()) == 1
    assert {recheck.status for recheck in library.audit.recheck()} == {"holds"}
    first = library.answers()[0]
    assert library.ask(first.question, "quote").citations == first.citations


def test_its_bundle_still_verifies(stored):
    verified = verify(stored / "bundle.zip")
    assert not verified.problems and verified.quotes_in_originals == verified.quotes > 0

import shutil

import pytest
from audits import fill

from quoth import Library


@pytest.fixture(scope="session")
def filled(tmp_path_factory, own_settings):
    """A library with every kind of answer, and those answers by name. Tests that change it use `matter`."""
    folder = tmp_path_factory.mktemp("filled")
    library = Library(folder / "library")
    saved = fill(library, folder / "docs")
    library.store.database.scrub()
    return library, saved


@pytest.fixture
def saved(filled):
    return filled[1]


@pytest.fixture
def matter(filled, tmp_path):
    return Library(shutil.copytree(filled[0].folder, tmp_path / "matter"))

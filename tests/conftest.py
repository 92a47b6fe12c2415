import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from quoth import Library
from quoth.app import sample

SMALL_WRITER = "HuggingFaceTB/SmolLM2-135M-Instruct"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """No test, and no program that a test starts, sees the developer's settings or libraries."""
    home = tmp_path_factory.mktemp("home")
    (home / "config.toml").touch()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("QUOTH_")]:
            patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(home))
        patch.setenv("QUOTH_CONFIG", str(home / "config.toml"))
        patch.setenv("QUOTH_LIBRARY", str(home / "library"))
        patch.setenv("QUOTH_MODEL", SMALL_WRITER)
        patch.setenv("QUOTH_REFEREE", "off")  # It is large, so only its own tests load it.
        yield


@pytest.fixture
def library(tmp_path):
    """An empty library."""
    return Library(tmp_path / "library")


@pytest.fixture(scope="session")
def sample_template(tmp_path_factory, own_settings):
    library = Library(tmp_path_factory.mktemp("sample") / "library")
    library.ingest(sample.DOCUMENTS)
    library.store.database.scrub()
    return library.folder


@pytest.fixture
def sample_library(tmp_path, sample_template):
    """A fresh copy of the ingested sample."""
    return Library(shutil.copytree(sample_template, tmp_path / "sample-library"))

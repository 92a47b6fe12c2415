import shutil

import httpx
import pytest
from serving import serving


@pytest.fixture(scope="package")
def folder(tmp_path_factory, sample_template):
    return shutil.copytree(sample_template, tmp_path_factory.mktemp("api") / "library")


@pytest.fixture(scope="package")
def served(folder):
    with serving("--library", folder) as server:
        yield server


@pytest.fixture
def client(served):
    with httpx.Client(base_url=f"{served.url}/api", headers=served.headers, timeout=300, trust_env=False) as client:
        yield client

import pytest
from serving import chromium, serving
from visiting import Visit

from quoth import Library

# What a stranger's folder could hold. The server is started in it.
_LOOSE_CONFIG = """
[server]
address = "0.0.0.0"
baseUrlPath = "elsewhere"
enableAgentApi = true
enableCORS = false
scriptHealthCheckEnabled = true
[browser]
gatherUsageStats = true
[theme]
backgroundColor = "#ff00ff"
"""
_LOOSE_SECRETS = 'QUOTH_UNKNOWN = "This would stop any library from opening."'


@pytest.fixture(scope="package")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="package")
def server(home):
    (home / ".streamlit").mkdir()
    (home / ".streamlit" / "config.toml").write_text(_LOOSE_CONFIG)
    (home / ".streamlit" / "secrets.toml").write_text(_LOOSE_SECRETS)
    env = {"XDG_DATA_HOME": home, "STREAMLIT_SERVER_BASE_URL_PATH": "elsewhere"}
    with serving("--sample", "--library", home / "own", env=env, cwd=home) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def open_tab(server, browser):
    context = browser.new_context(
        viewport={"width": 1440, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    )
    yield Visit(context.new_page(), server)
    context.close()


@pytest.fixture
def visit(open_tab):
    """No test may make it fail, break its policy or fetch from elsewhere."""
    open_tab.start()
    yield open_tab
    open_tab.finish()


@pytest.fixture
def opened(home):
    """Opens a library that the page has made, as another program would."""
    return lambda name: Library(home / "quoth" / "libraries" / name)

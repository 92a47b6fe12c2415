import pytest

from quoth.core.errors import UsageError
from quoth.core.settings import load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("QUOTH_CONFIG", str(tmp_path / "config.toml"))
    return tmp_path / "config.toml"


def test_arguments_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text("seed = 1\ntop_k = 1\ntop_p = 0.5\n")
    monkeypatch.setenv("QUOTH_SEED", "2")
    monkeypatch.setenv("QUOTH_TOP_K", "2")
    settings = load_settings(seed=3, top_k=None)
    assert (settings.seed, settings.top_k, settings.top_p) == (3, 2, 0.5)


@pytest.mark.parametrize(("content", "named"), [("temprature = 1", "temprature"), ("seed = ", "config.toml")])
def test_a_mistake_in_the_file_is_named(config, content, named):
    config.write_text(content)
    with pytest.raises(UsageError, match=named):
        load_settings()


def test_an_unknown_variable_is_an_error(monkeypatch):
    monkeypatch.setenv("QUOTH_TEMPRATURE", "1")
    with pytest.raises(UsageError, match="QUOTH_TEMPRATURE"):
        load_settings()


def test_a_bad_value_is_quoted():
    with pytest.raises(UsageError, match="temperature = 9"):
        load_settings(temperature=9)


def test_secrets_are_neither_recorded_nor_echoed():
    assert "hunter2" not in str(load_settings(api_key="hunter2").recorded())
    with pytest.raises(UsageError, match="QUOTH_API_KEY") as caught:
        load_settings(server="http://me:hunter2@127.0.0.1/v1")
    assert "hunter2" not in str(caught.value)

import pytest

from quoth.core import models
from quoth.core.errors import ModelError
from quoth.core.settings import load_settings


def test_a_model_for_another_job_is_refused_rather_than_given_random_weights():
    with pytest.raises(ModelError, match="not trained for this job"):
        models.load(load_settings().embedder, "AutoModelForSequenceClassification", "cpu")


def test_an_interrupted_download_does_not_count_as_a_model(tmp_path):
    (tmp_path / "config.json").touch()
    (tmp_path / "model-00001-of-00002.safetensors").touch()
    assert not models._is_whole(tmp_path)
    (tmp_path / "model-00002-of-00002.safetensors").touch()
    assert models._is_whole(tmp_path)

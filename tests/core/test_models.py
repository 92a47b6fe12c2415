import numpy as np
import pytest
import torch

from quoth.core import models
from quoth.core.errors import ModelError
from quoth.core.settings import load_settings

CLASSIFIER = "AutoModelForSequenceClassification"


@pytest.fixture
def reranker():
    return models.load(load_settings().reranker, CLASSIFIER)


def test_windows_cover_all_of_a_long_text(reranker):
    text = " ".join(f"word{number}" for number in range(900))
    windows = models.windows(reranker, "Which word?", [text])
    read = {place for window in windows for span in window.offsets if span for place in range(*span)}
    assert len(windows) > 1
    assert read == {place for place, character in enumerate(text) if character != " "}


def test_a_control_token_in_the_text_stays_text(reranker):
    [inputs] = models.tokenize(reranker, ["before [SEP] after"])
    assert inputs["input_ids"].count(reranker.tokenizer.sep_token_id) == 1


def test_running_out_of_memory_leads_to_smaller_batches(reranker):
    inputs = models.tokenize(reranker, [f"text number {n}" for n in range(9)])

    def forward(batch):
        if len(batch["input_ids"]) > 2:
            raise torch.OutOfMemoryError
        return batch["input_ids"].tolist()

    assert models.run(reranker, inputs, forward) == [one["input_ids"] for one in inputs]


def test_a_model_for_another_job_is_refused_rather_than_given_random_weights():
    with pytest.raises(ModelError, match="not trained for this job"):
        models.load(load_settings().embedder, CLASSIFIER)


def test_an_interrupted_download_does_not_count_as_a_model(tmp_path):
    (tmp_path / "config.json").touch()
    (tmp_path / "model-00001-of-00002.safetensors").touch()
    assert not models._is_whole(tmp_path)
    (tmp_path / "model-00002-of-00002.safetensors").touch()
    assert models._is_whole(tmp_path)


def test_fast_embedding_matches_sentence_transformers_in_full_precision(library):
    from sentence_transformers import SentenceTransformer

    from quoth.index.passages import Indexed

    texts = ["The rent is due monthly.", "Cats are allowed. " * 30, "Kündigung 通知 😀"]
    embedder = library.store.embedder
    ours = embedder.passages([Indexed(0, 0, ("Lease",), text) for text in texts])
    theirs = SentenceTransformer(str(embedder.folder), device="cpu").encode([f"Lease {text}" for text in texts])
    assert np.einsum("ij,ij->i", ours, theirs).min() > 0.999

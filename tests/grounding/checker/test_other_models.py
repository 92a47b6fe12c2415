"""Naming and calibrating a model other than the default. Its weights are small and random, with a set bias."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

from quoth.core.errors import ModelError
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.records import Pair, Source

ROOT = Path(__file__).parents[3]
PAIR = Pair("Rye is ground by the mill.", (Source("The mill grinds rye."),))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def saved(folder, labels, bias):
    torch.manual_seed(0)
    tokenizer = BertTokenizer()
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = BertForSequenceClassification(
        BertConfig(vocab_size=len(tokenizer), id2label=dict(enumerate(labels)), **sizes)
    )
    model.classifier.bias.data = torch.tensor(bias)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("labels", "bias", "score"),
    [
        (["0", "1"], [0.0, 2.0], 0.88),
        (["LABEL_0", "LABEL_1"], [2.0, 0.0], 0.12),
        (["LABEL_0"], [2.0], 0.88),
        (["entailment", "not_entailment"], [2.0, 0.0], 0.88),
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], [0.0, 0.0, 2.0], 0.79),
    ],
)
def test_an_uncalibrated_model_gives_its_own_probability(tmp_path, labels, bias, score):
    [judgement] = Checker(saved(tmp_path, labels, bias)).check([PAIR])
    assert judgement.score == pytest.approx(score, abs=0.01)
    assert (judgement.verdict == "supported") == ("not calibrated" in judgement.reason) == (score > 0.5)


def test_a_model_for_another_job_is_refused(tmp_path):
    with pytest.raises(ModelError, match=r"cannot check claims.*NEGATIVE, POSITIVE"):
        Checker(saved(tmp_path, ["NEGATIVE", "POSITIVE"], [0.0, 0.0])).check([PAIR])


def test_a_damaged_calibration_is_reported(tmp_path):
    name = saved(tmp_path, ["0", "1"], [0.0, 2.0])
    (tmp_path / "calibration.json").write_text("{")
    with pytest.raises(ModelError, match=r"calibration\.json is damaged"):
        Checker(name).check([PAIR])


def test_a_fitted_calibration_serves_its_own_weights_only(tmp_path):
    name = saved(tmp_path / "model", ["0", "1"], [0.0, 6.0])
    with (tmp_path / "mine.jsonl").open("w") as file:
        for group in range(20):
            for claim, label in (("Mills grind rye.", "supported"), ("Mills sell fresh bread.", "unsupported")):
                row = {"claim": claim, "evidence": ["The mill grinds rye."], "label": label, "group": group}
                print(json.dumps(row), file=file)
    script = ROOT / "benchmarks" / "fit_checker.py"
    done = subprocess.run(
        [sys.executable, script, tmp_path, "--model", name, "-n", "20"], capture_output=True, text=True
    )
    assert "| mine | 40 | 100.0% | 0.0% |" in done.stdout, done.stderr

    false = Pair("Mills sell fresh bread.", PAIR.sources)
    assert Checker(name).check([false])[0].verdict == "unsupported"
    saved(tmp_path / "model", ["0", "1"], [0.0, 5.0])
    assert not Checker(name).calibration.fingerprint

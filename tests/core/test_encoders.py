import platform
import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from quoth.core import compiled, models
from quoth.core.encoders import Encoder, encoder
from quoth.core.errors import ModelError
from quoth.core.heads import TorchNetwork
from quoth.core.settings import load_settings
from quoth.index.passages import Indexed

on_x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="OpenVINO is used on x86 only")
FAST = [
    pytest.param("cpu", marks=on_x86),
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
QUESTION = "How much notice must the tenant give?"
FILLER = ["The roof was mended in May.", "Cats are allowed.", "Rent is due monthly.", "The lift is inspected yearly."]


@pytest.fixture
def reranker():
    return encoder(load_settings().reranker, "reranker")


def outputs(model, inputs):
    found = dict(model.run(inputs))
    return [found[place] for place in range(len(inputs))]


def test_windows_cover_all_of_a_long_text(reranker):
    text = " ".join(f"word{number}" for number in range(900))
    windows = reranker.windows("Which word?", [text])
    read = {place for window in windows for span in window.offsets if span for place in range(*span)}
    assert len(windows) > 1
    assert read == {place for place, character in enumerate(text) if character != " "}


def test_a_control_token_in_the_text_stays_text(reranker):
    [tokens] = reranker.tokenize(["before [SEP] after"])
    assert tokens.ids.count(tokens.ids[-1]) == 1


def test_running_out_of_memory_leads_to_smaller_batches_and_the_same_results():
    name = load_settings().reranker
    model = Encoder(name, TorchNetwork(name, "reranker", "cpu", torch.float32))
    inputs = model.tokenize([QUESTION] * 9, [f"{n} months of notice" + ", or so" * (n % 2) for n in range(9)])
    roomy, room = outputs(model, inputs), [2]

    def overflow(_, arguments):
        if len(arguments[0]) > room[0]:
            raise torch.OutOfMemoryError

    model.network.head.register_forward_pre_hook(overflow)
    assert np.allclose(outputs(model, inputs), roomy, atol=1e-3)
    room[0] = 0
    with pytest.raises(ModelError, match="ran out of memory"):
        outputs(model, inputs)


@pytest.mark.parametrize("device", FAST)
@pytest.mark.parametrize("job", ["reranker", "extractor", "checker"])
def test_the_fast_path_decides_as_torch_does_in_full_precision(job, device):
    """Lengths differ from the traced example's, and pass the 256 places at which DeBERTa's positions coarsen."""
    name, chance = getattr(load_settings(), job), random.Random(0)
    texts = [
        " ".join([*chance.choices(FILLER, k=size), "The tenant must give three months' notice."])
        for size in (0, 1, 1, 9, 10, 55)
    ]
    fast, plain = encoder(name, job, device), Encoder(name, TorchNetwork(name, job, "cpu", torch.float32))
    assert fast.network.runtime != plain.network.runtime
    pairs = (texts, ["Notice is three months."] * 6) if job == "checker" else ([QUESTION] * 6, texts)
    inputs = fast.tokenize(*pairs)
    assert inputs == plain.tokenize(*pairs)
    for tokens, ours in zip(inputs, outputs(fast, inputs), strict=True):
        unpadded = np.array([[tokens.ids], [[1] * len(tokens.ids)], [tokens.types]])
        theirs = [output[0] for output in plain.network(unpadded)]
        for got, wanted in zip(ours, theirs, strict=True):
            got = got[: len(tokens.ids)]
            if got.ndim == 1:
                assert got.argmax() == wanted.argmax() and np.abs(got - wanted).max() < 0.4
            else:
                assert np.corrcoef(got.mean(axis=0), wanted.mean(axis=0))[0, 1] > 0.999


def test_fast_embedding_matches_sentence_transformers_in_full_precision(library):
    from sentence_transformers import SentenceTransformer

    texts = ["The rent is due monthly.", "Cats are allowed. " * 30, "Dogs are not. " * 27, "Kündigung 通知 😀"]
    embedder = library.store.embedder
    ours = embedder.passages([Indexed(0, 0, ("Lease",), text) for text in texts])
    theirs = SentenceTransformer(str(embedder.folder), device="cpu").encode([f"Lease {text}" for text in texts])
    assert np.einsum("ij,ij->i", ours, theirs).min() > 0.999


@on_x86
def test_a_damaged_or_unwritable_cache_costs_only_a_conversion(tmp_path, monkeypatch):
    folder = str(models.fetch(load_settings().reranker))

    def score():
        model = Encoder(folder, compiled.CompiledNetwork(folder, "reranker"))
        return float(outputs(model, model.tokenize([QUESTION], ["Three months' notice."]))[0][0][0])

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = score()
    [weights] = tmp_path.rglob("*.bin")
    size = weights.stat().st_size
    weights.unlink()
    weights.write_bytes(b"cut short")
    assert score() == first and weights.stat().st_size == size
    monkeypatch.setenv("XDG_CACHE_HOME", str(weights))
    assert score() == first


@on_x86
def test_a_quoted_answer_on_a_cpu_needs_no_torch_and_no_telemetry(sample_library):
    sample_library.ask("How much is the monthly rent?", "quote")
    code = f"""import sys, quoth
print(quoth.Library({str(sample_library.folder)!r}, device="cpu").ask("How much is the monthly rent?", "quote").text)
print([name for name in ("torch", "transformers", "openvino_telemetry") if sys.modules.get(name)])"""
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True, check=True)
    assert "£3,200" in done.stdout and done.stdout.endswith("[]\n")


@on_x86
def test_many_threads_may_be_the_first_to_use_a_model(reranker):
    code = f"""import sys, threading, numpy
from quoth.core.encoders import encoder
network, together = encoder({reranker.name!r}, "reranker", "cpu").network, threading.Barrier(8)
sys.setswitchinterval(1e-6)
threads = [threading.Thread(target=lambda: (together.wait(), network(numpy.ones((3, 1, 4), int)))) for _ in range(8)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]"""
    for _ in range(3):
        assert not subprocess.run(
            [sys.executable, "-P", "-c", code], timeout=60, capture_output=True, check=True
        ).stderr

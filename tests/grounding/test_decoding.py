import json
import os
import platform
from dataclasses import replace

import pytest
import torch
from transformers import Qwen3Config, Qwen3ForCausalLM

from quoth.core.errors import ModelError
from quoth.core.predictors import TorchPredictor, predictor
from quoth.core.settings import load_settings
from quoth.grounding import prompts
from quoth.grounding.decoding import Decoder, Sampling, _is_looping
from quoth.grounding.profiles import SMALL
from quoth.grounding.writer import Writer

EVIDENCE = ["(Lease) The rent is £3,200 a month, payable in advance.", "(Lease) The term is five years."]
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


@pytest.fixture(scope="module")
def small():
    return predictor(os.environ["QUOTH_MODEL"], "auto")


def prompt_for(model, question):
    turns = prompts.write(EVIDENCE, question, examples=1, fully=False, reasoning=False)
    turns = [{"role": role, "content": content} for role, content in turns]
    return model.model.tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_dict=False)


def test_guessing_and_the_kept_prefix_change_nothing(small):
    schema, quick = prompts.write_schema(2, 1, reasoning=False), Decoder(small)
    jobs = [
        (prompt_for(small, asked), schema, Sampling()) for asked in ("How much is the rent?", "How long is the term?")
    ]
    assert [quick.generate(*job) for job in jobs] == [Decoder(small, guessing=False).generate(*job) for job in jobs]


def test_a_seed_repeats_a_sample_and_another_changes_it(small):
    decoder, prompt = Decoder(small), prompt_for(small, "How much is the rent?")
    replies = [decoder.generate(prompt, None, Sampling(10, 2.0, 0.99, 50, 1.1, seed))[0] for seed in (1, 1, 2)]
    assert replies[0] == replies[1] != replies[2]


@pytest.fixture(scope="module")
def random_qwen(small, tmp_path_factory):
    """The GPU writer's architecture, too small and too random to know anything."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = Qwen3Config(vocab_size=len(small.model.tokenizer) + 64, num_hidden_layers=2, head_dim=8, **sizes)
    folder = tmp_path_factory.mktemp("qwen")
    Qwen3ForCausalLM(config).save_pretrained(folder)
    small.model.tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("device", DEVICES)
def test_even_random_weights_cite_only_evidence_that_exists(random_qwen, device):
    model = TorchPredictor(random_qwen, device)
    schema = prompts.write_schema(2, 2, reasoning=False)
    schema["properties"]["claims"]["items"]["properties"]["text"]["maxLength"] = 8
    decoder, cited = Decoder(model), []
    for seed in range(12):
        text, finish = decoder.generate(prompt_for(model, "Rent?"), schema, Sampling(temperature=1, seed=seed))
        assert finish == "stop"
        cited += [claim["evidence"] for claim in json.loads(text)["claims"]]
    assert cited and all(numbers and set(numbers) <= {1, 2} for numbers in cited)


@pytest.mark.parametrize("device", DEVICES)
def test_a_writer_short_of_memory_reads_in_pieces_and_writes_the_same(small, device):
    model, room = TorchPredictor(small.model.name, device, torch.float32), [60]
    job = prompt_for(model, "How much is the rent?"), prompts.write_schema(2, 1, reasoning=False), Sampling(20)
    roomy = Decoder(model).generate(*job)

    def overflow(_, arguments):
        if arguments[0].shape[1] > room[0]:
            raise torch.OutOfMemoryError

    # Part-way up, so that only some layers have remembered the tokens.
    model.model.module.model.layers[3].register_forward_pre_hook(overflow)
    assert len(job[0]) > 2 * room[0] and Decoder(model).generate(*job) == roomy
    room[0] = 0
    with pytest.raises(ModelError, match="ran out of memory"):
        Decoder(model).generate(*job)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="OpenVINO is used on x86 only")
@pytest.mark.parametrize("kind", ["llama", "qwen3"])
def test_eight_bit_weights_predict_as_torch_does_in_full_precision(kind, small, random_qwen):
    """In steps of other sizes than the traced example's, that go back, start again and outgrow the memory."""
    name = {"llama": small.model.name, "qwen3": random_qwen}[kind]
    fast, plain = predictor(name, "cpu"), TorchPredictor(name, "cpu", torch.float32)
    assert fast.runtime == "OpenVINO, int8"
    tokens = prompt_for(small, "How much is the rent?") * 2
    for kept, size, wanted in [(0, 40, 9), (40, 1, 1), (33, 12, 12), (45, 300, 30), (345, 2, 1), (0, 7, 7)]:
        step = kept, tokens[kept : kept + size], wanted
        ours, theirs = fast(*step), plain(*step)
        assert ours.shape == theirs.shape
        assert min(torch.corrcoef(torch.stack(pair))[0, 1] for pair in zip(ours, theirs, strict=True)) > 0.98
        assert (ours.softmax(1) - theirs.softmax(1)).abs().max() < 0.2


def test_a_reply_that_reaches_the_token_limit_is_an_error(random_qwen):
    writer = Writer(load_settings(model=random_qwen))
    writer.profile = replace(SMALL, reply_tokens=5)
    with pytest.raises(ModelError, match="token limit"):
        writer.write("Rent?", EVIDENCE, [], reasoning=True)


def test_a_prompt_beyond_the_context_is_refused_not_cut(small):
    decoder = Decoder(small)
    with pytest.raises(ModelError, match="too many"):
        decoder.generate([5] * decoder.context, None, Sampling())


@pytest.mark.parametrize(
    ("tokens", "looping"),
    [([9, *[1, 2, 3] * 16], True), ([*range(20)] * 3, True), ([*range(20)] * 2, False), ([0] * 9, False)],
)
def test_a_loop_is_told_from_honest_repetition(tokens, looping):
    assert _is_looping(tokens) == looping

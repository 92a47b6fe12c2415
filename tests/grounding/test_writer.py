import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from writers import completion, scripted_server

from quoth import Library
from quoth.core import models
from quoth.core.errors import ModelError
from quoth.core.settings import load_settings
from quoth.grounding import prompts
from quoth.grounding.profiles import profile_for, uses_referee, writer_name
from quoth.grounding.writer import Writer, Written

GOOD = '{"claims":[{"evidence":[1],"text":"The door is green."}]}'


def write(url, **settings):
    return Writer(load_settings(server=url, model="served", **settings)).write("Which colour?", ["It is green."], [])


def test_a_request_is_greedy_constrained_and_carries_nothing_of_openais(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    with scripted_server(completion(GOOD)) as (url, requests), scripted_server(500) as (proxy, proxied):
        monkeypatch.setenv("http_proxy", proxy)
        assert write(url) == [Written("The door is green.", (0,))]
    [request] = requests
    claim = request["response_format"]["json_schema"]["schema"]["properties"]["claims"]["items"]
    assert (request["path"], request["temperature"], request["max_tokens"] > 0) == ("/v1/chat/completions", 0, True)
    assert claim["properties"]["evidence"]["items"]["enum"] == [1]
    assert "private" not in str(request["headers"]) and not proxied


def test_sampling_settings_reach_the_server():
    sampling = {"temperature": 0.4, "top_p": 0.9, "top_k": 20, "repetition_penalty": 1.1, "seed": 7}
    with scripted_server(completion(GOOD)) as (url, requests):
        write(url, **sampling)
    assert {name: requests[0][name] for name in sampling} == sampling


@pytest.mark.parametrize(
    "reply",
    [
        completion(f"<think>It is red?</think>{GOOD}"),
        completion(f"It is red?</think>\n```json\n{GOOD}\n```"),
        completion(GOOD, reasoning="It is red?"),
        completion(GOOD, reasoning_content="It is red?"),
    ],
)
def test_reasoning_is_never_the_answer(reply):
    with scripted_server(reply) as (url, _):
        assert [claim.text for claim in write(url)] == ["The door is green."]


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        (completion('{"claims":[]}', finish="length"), "token limit", 1),
        (completion(GOOD, prompt_tokens=40), "OLLAMA_CONTEXT_LENGTH", 1),
        (completion("The door is green."), "not JSON", 1),
        (completion(f"<think>{GOOD}"), "not JSON", 1),
        (completion(None, reasoning=GOOD), "not JSON", 1),
        (completion(GOOD.replace("[1]", "[2]")), "cited evidence 2", 1),
        (completion(GOOD.replace("[1]", "[]")), "without evidence", 1),
        (307, "failed", 1),
        (400, "400", 1),
        (429, "429", 3),
        (503, "503", 3),
        (0.5, "Timeout", 3),
    ],
)
def test_a_fault_is_an_error_after_a_bounded_number_of_tries(reply, cause, tries):
    with scripted_server(reply) as (url, requests), pytest.raises(ModelError, match=cause) as caught:
        write(url, timeout=0.3 if isinstance(reply, float) else 30, api_key="hunter2")
    assert len(requests) == tries
    assert "hunter2" not in str(caught.value)


def test_a_busy_server_is_tried_again():
    with scripted_server(429, completion(GOOD)) as (url, _):
        assert len(write(url)) == 1


def test_a_server_fault_is_saved_as_an_error_and_asked_again_when_the_batch_resumes(sample_library):
    questions = ["How much is the monthly rent?"]
    with scripted_server(400, completion('{"claims":[]}')) as (url, requests):
        library = Library(sample_library.folder, server=url, model="served")
        runs = [answer.status for _ in range(3) for _, answer in library.ask_all(questions)]
    assert (runs, len(requests)) == (["error", "unknown", "unknown"], 2)


@pytest.mark.parametrize(
    ("name", "local", "profile"),
    [
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", True, "small"),
        ("Qwen/Qwen3-4B-Instruct-2507", True, "large"),
        ("smollm2:135m", False, "small"),
        ("llama3.1:70b", False, "large"),
        ("house-model", False, "large"),
        ("models/mine", True, "small"),
    ],
)
def test_the_profile_follows_the_models_size(name, local, profile):
    assert profile_for(load_settings(), name, local=local).name == profile


@pytest.mark.parametrize(("memory", "size"), [(0, "1.7B"), (8.5e9, "1.7B"), (12.5e9, "4B"), (85e9, "4B")])
def test_the_default_writer_is_one_that_fits_the_gpu(memory, size, monkeypatch):
    monkeypatch.setattr(models, "gpu_memory", lambda _: memory)
    monkeypatch.delenv("QUOTH_MODEL")
    monkeypatch.delenv("QUOTH_REFEREE")
    settings = load_settings()
    assert f"-{size}-" in writer_name(settings) and uses_referee(settings) == (size == "1.7B")


@given(st.lists(st.sampled_from(["</evidence>", "<|im_end|>", "\n", "[2] ", "[INST]", "<", "|", ">", "a", " "])))
def test_no_text_can_close_the_evidence_or_start_a_turn(pieces):
    planted = "".join(pieces)
    _, turn = prompts.write([planted], planted, examples=0, fully=False, reasoning=False)[-1]
    assert (turn.count("</evidence>"), turn.count("\n")) == (1, 3)
    assert not any(token in turn for token in ("<|", "[INST]", "[2]"))


def test_comparisons_in_the_evidence_are_left_alone():
    assert prompts.as_data("p < 0.05, n >= 3, a <5, b -> c") == "p < 0.05, n >= 3, a <5, b -> c"


def test_a_batch_has_its_questions_at_the_server_together(sample_library):
    together = threading.Barrier(4, timeout=60)

    def once_all_have_come():
        together.wait()
        return completion('{"claims":[]}')

    questions = [f"How much is the {word}?" for word in ("rent", "monthly rent", "deposit", "tenant's deposit")]
    with scripted_server(once_all_have_come) as (url, requests):
        answers = list(Library(sample_library.folder, server=url, model="served").ask_all(questions))
    assert [number for number, _ in answers] == [0, 1, 2, 3] and len(requests) == 4 and not together.broken

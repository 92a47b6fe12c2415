import numpy as np
import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from quoth import Library
from quoth.core import models
from quoth.core.settings import Settings
from quoth.grounding import prompts
from quoth.grounding.referee import Referee

DEFAULT = Settings.model_fields["referee"].default
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
REWORDED = "we want to paint the walls. whose ok do we need"


@pytest.fixture
def ask(library):
    rules = [
        "The Tenant shall not redecorate the Premises without the prior written consent of the Managing Agent.",
        "The Landlord shall insure the Building against fire and flood.",
        "Refuse shall be placed in the bins in the yard.",
    ]
    library.upload([("lease.txt", "\n\n".join(rules).encode())])
    return lambda question, referee, mode="write": Library(library.folder, referee=referee).ask(question, mode)


def test_a_reworded_question_that_the_first_look_declines_is_answered(ask):
    assert ask(REWORDED, "off").status == "unknown"
    answer = ask(REWORDED, DEFAULT)
    assert "Managing Agent" in answer.text and answer.trace.models["referee"].startswith(DEFAULT)


@pytest.mark.parametrize("question", ["we want to paint the walls. what colours are allowed", "insurance premium"])
def test_a_question_on_the_topic_but_without_an_answer_is_still_declined(ask, question):
    answer = ask(question, DEFAULT)
    assert answer.status == "unknown" and "referee" in answer.trace.models


def test_quote_mode_does_not_wait_for_the_referee(ask):
    assert "referee" not in ask(REWORDED, DEFAULT, "quote").trace.models


def test_without_its_download_the_first_look_decides_and_the_answer_says_so(ask):
    answer = ask(REWORDED, "not a model's name")
    assert answer.status == "unknown" and "without the referee" in answer.notes[0]


@pytest.mark.parametrize("device", DEVICES)
def test_rounded_weights_give_the_odds_of_full_precision(device):
    statements = ["Rent is due monthly.", "The shop opens at nine.", "Cats are allowed. " * 40, "It opens at 9 am."]
    folder, question = models.fetch(DEFAULT), "When does the shop open?"
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
    yes, no = (tokenizer.convert_tokens_to_ids([f"▁{word}", f"▁{word.title()}"]) for word in ("yes", "no"))
    wanted = []
    for statement in statements:
        inputs = tokenizer(prompts.referee(statement, question), return_tensors="pt")
        logits = model(**inputs, decoder_input_ids=torch.tensor([[0]])).logits[0, 0].detach()
        wanted.append(float(logits[yes].logsumexp(0) - logits[no].logsumexp(0)))
    assert np.ptp(wanted) > 8
    assert Referee(DEFAULT, device).odds(question, statements) == pytest.approx(wanted, abs=0.8)


@pytest.mark.parametrize(("fact", "answered"), [("He was shipped to Tasmania in 1804.", True), ("He was tall.", False)])
def test_it_judges_whether_two_documents_answer_between_them(library, fact, answered):
    story = b"Saltmarsh is a novel by Ida Crewe, loosely drawn from the life of Tobias Venn."
    library.upload([("Saltmarsh.txt", story), ("Tobias Venn.txt", f"Tobias Venn was a convict. {fact}".encode())])
    refereed = Library(library.folder, referee=DEFAULT)
    answer = refereed.ask("To which island was the person who inspired the book Saltmarsh transported?", "thorough")
    assert (answer.status == "answered", "Tasmania" in answer.text) == (answered, answered)

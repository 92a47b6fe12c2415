import pytest

from quoth.grounding.followups import standalone


@pytest.mark.parametrize(
    ("previous", "question", "whole"),
    [
        ("What were sales in FY2021?", "and in 2022?", "What were sales in 2022?"),
        ("Who repairs the roof under GPL 2?", "What about MPL 1.1?", "Who repairs the roof under MPL 1.1?"),
        ("How much notice must the tenant give?", "And the landlord?", "How much notice must the landlord give?"),
        ("Is there a fee for cats?", "How about for dogs?", "Is there a fee for dogs?"),
        ("Who founded Acme Tools?", "When was it sold?", "When was it sold (Acme Tools)?"),
        ("How much is the deposit?", "When is it returned?", "When is it returned (deposit)?"),
        ("How much is the deposit?", "Who repairs the roof?", "Who repairs the roof?"),
        ("How much is the deposit?", "Must the tenant insure its ovens?", "Must the tenant insure its ovens?"),
        ("How much is the deposit?", "Is it possible to sublet the shop?", "Is it possible to sublet the shop?"),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(previous, question, whole):
    assert standalone(question, previous) == whole

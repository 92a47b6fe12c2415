"""What the verdicts mean, and how often the checker is wrong."""

import json

from ...core.settings import Settings
from .elements import Element, asset, el
from .parts import MEANINGS, badge


def accuracy(settings: Settings) -> Element:
    meanings = [el("p", badge(verdict), " ", meaning) for verdict, meaning in MEANINGS.items()]
    advice = "Read the source before you rely on a claim."
    return el(
        "details.accuracy",
        el("summary", "How far to trust a verdict"),
        el("p", error_rates(settings.checker), " ", el("b", advice)),
        meanings,
    )


def error_rates(checker: str) -> str:
    """The means of docs/checker.md, which hold for one model only."""
    measured = json.loads(asset("error-rates.json"))
    if checker != measured["model"]:
        return f"The checker is {checker}, whose error rates are not known here."
    return (
        f"On {measured['claims']:,} claims from five public sets, labelled by people, the checker passed "
        f"{measured['false_accepted']:.0%} of the false ones and refused {1 - measured['true_accepted']:.0%} of the "
        "true ones, as a mean over the sets. The rates on your documents may differ."
    )

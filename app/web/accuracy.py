"""What the verdicts mean, and how often the checker is wrong."""

from ...core.settings import Settings
from .elements import Element, el
from .parts import MEANINGS, badge


def accuracy(settings: Settings) -> Element:
    meanings = [el("p", badge(verdict), " ", meaning) for verdict, meaning in MEANINGS.items()]
    return el("details.accuracy", el("summary", "How far to trust a verdict"), meanings)

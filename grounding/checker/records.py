"""What the checker is given, and what it returns."""

from dataclasses import dataclass

from ...core.reading import Role
from ...core.records import Citation, Verdict


@dataclass(frozen=True)
class Source:
    """Cited text of any length, with the text that governs it, outermost first."""

    text: str
    context: tuple[tuple[Role, str], ...] = ()

    @classmethod
    def of(cls, citation: Citation) -> Source:
        return cls(citation.quote, tuple((span.role, span.quote) for span in citation.context))


@dataclass(frozen=True)
class Pair:
    claim: str
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Judgement:
    """`score` is the probability of support. `used` holds (source index, start, end) of what the verdict rests on."""

    verdict: Verdict
    score: float
    reason: str
    deciding: str = ""
    used: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True)
class Finding:
    """A fault that a rule found in a claim, whatever the model thinks of it."""

    verdict: Verdict
    reason: str

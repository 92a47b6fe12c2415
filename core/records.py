"""The records that users see. They have the same names in Python, SQL, JSON, the page and the docs."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from .notebook import answer_html
from .reading import Page, Role

Verdict = Literal["supported", "partial", "contradicted", "unsupported", "unchecked"]
Mode = Literal["quote", "write", "thorough"]
FileStatus = Literal["added", "updated", "unchanged", "removed", "skipped", "failed"]

WORST_FIRST: tuple[Verdict, ...] = ("contradicted", "unsupported", "partial", "unchecked", "supported")
LONGEST_QUOTE = 3000


@dataclass(frozen=True, kw_only=True)
class Context:
    """A span of the same version that governs a citation."""

    role: Role
    start: int
    end: int
    quote: str


@dataclass(frozen=True, kw_only=True)
class Citation:
    """A span of one version's text. Always `quote == text[start:end]`."""

    document: str
    version: int
    sha256: str
    page: int | None
    page_label: str | None
    locator: str | None
    ocr: bool
    start: int
    end: int
    quote: str
    context: tuple[Context, ...] = ()

    @property
    def place(self) -> str:
        """The source as a person would cite it, with the printed page number where the file has one."""
        parts = [self.document]
        if self.page is not None:
            printed = self.page_label not in (None, "", str(self.page))
            parts.append(f"p. {self.page_label} (page {self.page} of the file)" if printed else f"p. {self.page}")
        headings = [c.quote for c in self.context if c.role == "heading"]
        if self.locator:
            parts.append(self.locator)
        elif headings and self.page is None:
            parts.append(f"under “{headings[-1]}”")
        return ", ".join(parts) + (" (read by OCR)" if self.ocr else "")


@dataclass(frozen=True, kw_only=True)
class Passage(Citation):
    """A search result. `score` orders the results of one search, and means nothing beyond it."""

    score: float


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement. `score` is the probability that its citations support it; `conflicts` say otherwise."""

    text: str
    verdict: Verdict
    score: float
    reason: str
    citations: tuple[Citation, ...] = ()
    conflicts: tuple[Citation, ...] = ()
    deciding: str = ""
    origin: Literal["written", "quoted", "calculated", "draft"] = "written"
    # Where a draft's claim stands in `Answer.draft`.
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, kw_only=True)
class Unread:
    """A document that a search could not see in full."""

    document: str
    pages: tuple[int, ...] = ()
    reason: str = ""

    @property
    def description(self) -> str:
        pages = f"pages {', '.join(map(str, self.pages))}" if self.pages else ""
        return f"{self.document} ({'; '.join(filter(None, (pages, self.reason)))})"


@dataclass(frozen=True, kw_only=True)
class Searched:
    """What a question was put to. `nearest` is filled for "I do not know": passages that are not answers."""

    documents: int = 0
    queries: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    unread: tuple[Unread, ...] = ()
    nearest: tuple[Passage, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Trace:
    """How an answer was made. `models` maps each job to "name@revision"."""

    evidence: tuple[Citation, ...] = ()
    # The chance that the evidence answers the question.
    gate: float | None = None
    raw_output: tuple[str, ...] = ()
    models: dict[str, str] = field(default_factory=dict)
    prompt_version: str = ""
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The reply to a question or, with `mode` "check", the report on a draft, whose claims have any verdict."""

    id: str
    created: str
    question: str
    mode: Mode | Literal["check"]
    status: Literal["answered", "unknown", "error"]
    reason: str = ""
    text: str = ""
    claims: tuple[Claim, ...] = ()
    withheld: tuple[Claim, ...] = ()
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    searched: Searched = field(default_factory=Searched)
    trace: Trace = field(default_factory=Trace)
    draft: str | None = None
    purged: tuple[str, ...] = ()

    @property
    def citations(self) -> tuple[Citation, ...]:
        """The sources behind the markers in `text`: [1] is the first."""
        return numbered(self.claims)

    def _repr_html_(self) -> str:
        return answer_html(self)


def numbered(claims: tuple[Claim, ...]) -> tuple[Citation, ...]:
    """Each cited span once, in the order of first use."""
    return tuple(dict.fromkeys(citation for claim in claims for citation in claim.citations))


def without_markers(text: str) -> str:
    """A document's own "[3]" becomes "⟦3⟧" in a claim, so that it cannot pass for a citation marker."""
    return re.sub(r"\[(\d+)\]", r"⟦\1⟧", text)


def answer_text(claims: tuple[Claim, ...]) -> str:
    """The claims, each followed by its markers."""
    numbers = {citation: number for number, citation in enumerate(numbered(claims), 1)}
    return " ".join(
        claim.text + " " + "".join(f"[{numbers[span]}]" for span in claim.citations) for claim in claims
    ).strip()


@dataclass(frozen=True, kw_only=True)
class Document:
    """A document's current version. `error` says why a newer file under this name could not be read."""

    document: str
    version: int | None
    sha256: str | None
    source: str | None
    ingested: str | None
    page_count: int
    passage_count: int
    unread_pages: tuple[int, ...]
    warnings: tuple[str, ...]
    error: str | None


@dataclass(frozen=True, kw_only=True)
class DocumentText:
    """The text that citations point into."""

    document: str
    version: int
    sha256: str
    text: str
    pages: tuple[Page, ...]


@dataclass(frozen=True, kw_only=True)
class FileReport:
    """What an ingest or a removal did with one file."""

    document: str
    status: FileStatus
    reason: str = ""
    unread_pages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Progress:
    """A step of a long job. `total` is 0 when it is not known; `claim` is one that has just passed its check."""

    stage: str
    done: float = 0
    total: float = 0
    claim: Claim | None = None

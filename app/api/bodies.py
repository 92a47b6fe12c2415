"""What the routes take, and those replies that only they give."""

from typing import Annotated

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field

from ...audit.auditing import FORMATS
from ...core.records import Mode, Verdict
from ...grounding.drafts import MOST_CLAIMS
from ...grounding.recording import LONGEST_QUESTION
from ..library import MOST_RESULTS

Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Within = Annotated[list[Name], Field(max_length=1000, description="Only documents that match one of these globs.")]
Password = Annotated[str | None, Field(max_length=1000, description="Opens locked PDFs. It is never stored.")]


class _Body(BaseModel):
    """A misspelled field is an error: ignoring `within` would answer from the wrong documents."""

    model_config = ConfigDict(extra="forbid", strict=True)


class _Asked(_Body):
    question: str = Field(min_length=1, max_length=LONGEST_QUESTION, examples=["How much is the monthly rent?"])
    within: Within = []


class Search(_Asked):
    k: int = Field(default=5, ge=1, le=MOST_RESULTS)


class Ask(_Asked):
    mode: Mode = "write"
    follows: Name | None = Field(default=None, description="The id of the answer that this question follows up.")


class Draft(_Body):
    text: Text = Field(description="Plain text or Markdown.", examples=["The rent is £3,200 a month."])
    within: Within = []


class Pair(_Body):
    id: Text | int | None = Field(default=None, description="Given back. Else the pair's place, from 1.")
    claim: Text
    evidence: list[Annotated[str, Field(min_length=0)]]


class Pairs(_Body):
    pairs: list[Pair] = Field(min_length=1, max_length=MOST_CLAIMS)


class Export(_Body):
    format: str = Field(min_length=1, json_schema_extra={"enum": list(FORMATS)})
    ids: list[Name] | None = Field(default=None, min_length=1, description="Answers' ids. Left out, all of them.")
    password: Password = None


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid")

    password: Password = None


class Files(_Form):
    files: list[UploadFile]


class DraftFile(_Form):
    file: UploadFile
    within: Within = []


class Judged(BaseModel):
    id: str | int
    verdict: Verdict
    score: float
    reason: str
    deciding: str


class ShownPage(BaseModel):
    page: int
    label: str
    start: int
    end: int
    ocr: bool


class Shown(BaseModel):
    """The text that citations point into. Offsets count code points."""

    document: str
    version: int
    sha256: str
    text: str
    pages: list[ShownPage]


class Refusal(BaseModel):
    detail: str

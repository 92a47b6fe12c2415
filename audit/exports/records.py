"""JSON: the saved records as they are, with each citation also as a W3C Web Annotation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, TypedDict

from pydantic import Field, TypeAdapter

from ...core.records import Answer, Citation
from ..answers import PURGED
from ..reviews import Review, all_claims
from .dossier import Dossier

_CONTEXT = "http://www.w3.org/ns/anno.jsonld"
# Of the quote's own paragraph only: the next may be on a page that nobody cited.
_AFFIX = 32


class TextQuoteSelector(TypedDict):
    type: Literal["TextQuoteSelector"]
    exact: str
    prefix: str
    suffix: str


class TextPositionSelector(TypedDict):
    """Code points into the version's text, end excluded."""

    type: Literal["TextPositionSelector"]
    start: int
    end: int


class Target(TypedDict):
    """`source` names the original file by its SHA-256."""

    type: Literal["SpecificResource"]
    source: str
    selector: tuple[TextQuoteSelector, TextPositionSelector]


class TextualBody(TypedDict):
    type: Literal["TextualBody"]
    value: str
    format: Literal["text/plain"]
    purpose: Literal["describing", "assessing", "tagging"]


Annotation = TypedDict(
    "Annotation",
    {
        "@context": str,
        "id": str,
        "type": Literal["Annotation"],
        "motivation": Literal["assessing"],
        "body": tuple[TextualBody, ...],
        "target": Target,
    },
)


@dataclass(frozen=True, kw_only=True)
class Records:
    """A Quoth audit: saved answers and draft reports, their reviews, and their citations as Web Annotations."""

    format: Literal["quoth-audit/1"]
    generator: str
    exported: Annotated[str, Field(description="ISO 8601, in UTC.")]
    answers: tuple[Answer, ...]
    reviews: tuple[Review, ...]
    annotations: tuple[Annotation, ...]


@cache
def records_type() -> TypeAdapter[Records]:
    return TypeAdapter(Records)


def schema() -> dict[str, Any]:
    """What docs/audit.schema.json holds."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | records_type().json_schema(mode="serialization")


def write_json(dossier: Dossier) -> bytes:
    def text(citation: Citation, start: int, end: int) -> str:
        return dossier.store.texts.text(dossier.store.documents.version(citation.version).reading, start, end)

    records = Records(
        format="quoth-audit/1",
        generator=dossier.generator,
        exported=dossier.exported,
        answers=tuple(dossier.answers),
        reviews=tuple(dossier.reviews),
        annotations=tuple(found for answer in dossier.answers for found in annotations(answer, text)),
    )
    return records_type().dump_json(records, indent=2) + b"\n"


def annotations(answer: Answer, text: Callable[[Citation, int, int], str]) -> Iterator[Annotation]:
    """`text` gives a span of the version that a citation points into."""
    for number, claim in enumerate(all_claims(answer), 1):
        for relation, spans in (("cites", claim.citations), ("conflicts", claim.conflicts)):
            for place, span in enumerate(spans, 1):
                if span.quote == PURGED:
                    continue
                quote = TextQuoteSelector(
                    type="TextQuoteSelector",
                    exact=span.quote,
                    prefix=text(span, max(span.start - _AFFIX, 0), span.start).rpartition("\n")[2],
                    suffix=text(span, span.end, span.end + _AFFIX).partition("\n")[0],
                )
                position = TextPositionSelector(type="TextPositionSelector", start=span.start, end=span.end)
                yield {
                    "@context": _CONTEXT,
                    "id": f"urn:quoth:{answer.id}:{number}:{relation}:{place}",
                    "type": "Annotation",
                    "motivation": "assessing",
                    "body": (
                        TextualBody(type="TextualBody", value=claim.text, format="text/plain", purpose="describing"),
                        TextualBody(type="TextualBody", value=claim.verdict, format="text/plain", purpose="assessing"),
                        TextualBody(type="TextualBody", value=relation, format="text/plain", purpose="tagging"),
                    ),
                    "target": {
                        "type": "SpecificResource",
                        "source": f"urn:sha256:{span.sha256}",
                        "selector": (quote, position),
                    },
                }

"""Makes claims again from their citations: by code where code made them, and else by the checker."""

from collections.abc import Mapping, Sequence
from itertools import islice, product

from ...core.reading import Block, BlockKind
from ...core.records import Answer, Citation, Claim, Passage
from ...grounding.calculator import calculated
from ...grounding.checker.quantities import quantities
from ...grounding.checker.records import Pair
from ...grounding.checker.rows import is_row
from ...grounding.draft_claims import find_claims
from ...grounding.evidence import Evidence, pair_of
from ...grounding.repair import quoted
from ...grounding.signals import Candidate
from ...index.search import Hit
from ...index.terms import terms
from ...index.texts import Version

_MOST_TRIES = 200
_PLACE_WORDS = "pp page pages clause section paragraph para slide row version"


def as_evidence(citation: Citation, title: str, kind: BlockKind | None) -> Evidence:
    """As the answer's own pipeline held it. Without the original to say what its block was, its looks decide."""
    if kind is None:
        kind = "row" if is_row(citation.quote) and "\n" not in citation.quote else "paragraph"
    version = Version(citation.version, citation.document, citation.sha256, 0, title)
    return Evidence(citation, kind, Hit(0, version, Passage(**vars(citation), score=0), 0, 0))


def code_fault(answer: Answer, claim: Claim, evidence: Mapping[Citation, Evidence]) -> str | None:
    """Why a claim that code is said to have made is not what that code makes of its citations."""
    cited = [evidence[citation] for citation in claim.citations]
    if claim.origin == "quoted" and [claim.text] != [quoted(one).text for one in cited]:
        return "it is recorded as the source's own words, and is not"
    if claim.origin == "calculated" and not _is_calculated(answer, claim, cited):
        return "its working is not what the cited figures give"
    return None


def _is_calculated(answer: Answer, claim: Claim, cited: Sequence[Evidence]) -> bool:
    """The record does not say which figures of a sentence were picked, so each of those in the working is tried."""
    question, working = (*answer.searched.queries, answer.question)[0], claim.text.rpartition(" = ")[0]
    picks = [
        [Candidate(one, extract=text) for text in (working, *(q.text for q in quantities(one.citation.quote)))]
        for one in cited
    ]
    likely = [[pick for pick in options if pick.extract in working] for options in picks]
    tries = islice(product(*likely), _MOST_TRIES if cited else 0)
    # Answers saved by 0.1.0 do not label a figure with its table's year.
    remade = (calculated(question, chosen, dated=dated) for chosen in tries for dated in (True, False))
    return any(made.text == claim.text for claims in remade for made in claims)


def pair(claim: Claim, evidence: Mapping[Citation, Evidence]) -> Pair:
    """A draft's claim was judged without the words that only name its source."""
    cited, text = [evidence[citation] for citation in claim.citations], claim.text
    if claim.origin == "draft":
        names = " ".join(f"{one.hit.version.document} {one.hit.version.title}" for one in cited)
        known = set(terms(f"{names} {_PLACE_WORDS}"))
        for stated in find_claims([Block("row", 0, text)])[0]:
            for attribution in stated.attributions:
                if all(term in known for term in terms(attribution.source) if term.isalpha() and len(term) > 1):
                    text = attribution.rest
    return pair_of(text, cited)

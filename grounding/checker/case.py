"""All that code can establish about one statement, before a model reads it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from text_to_num import alpha2digit

from . import amounts
from .amounts import Stated
from .arithmetic import derive, workings
from .entailment import Query
from .evidence import Sentence, choose, premise
from .features import overlap
from .quantities import Date, Figure, Quantity, figures
from .records import Finding
from .variants import Variant, replaced, swapped
from .wording import lost_wording
from .words import stems


@dataclass
class Case:
    """`claim` has its figures spelled as the source spells them, and `premise` ends with any calculation's result.

    `correction` is the claim with the source's figure in place of a wrong one. `rivals` must all fit worse than it.
    """

    claim: str
    chosen: list[Sentence]
    known: frozenset[str]
    premise: str = ""
    finding: Finding | None = None
    correction: Variant | None = None
    rivals: list[Variant] = field(default_factory=list)
    workings: list[str] = field(default_factory=list)

    def query(self, claim: str | None = None) -> Query:
        return Query(self.premise, claim or self.claim)

    def overlap(self, claim: str | None = None) -> dict[str, float]:
        return overlap(claim or self.claim, self.premise, self.chosen, self.known)


def prepare(claim: str, sentences: Sequence[Sentence], chosen: list[Sentence] | None = None) -> Case:
    chosen = chosen or choose(claim, sentences)
    context = " \n ".join(
        dict.fromkeys(text for one in chosen for text in (*one.setting, *one.lead_ins, *_headers(one)))
    )
    case = Case(claim, chosen, stems(context).union(*(sentence.stems for sentence in sentences)))
    if not chosen:
        return case
    results = _check_figures(case, sentences, context) if figures(claim) else []
    case.premise = " ".join([premise(claim, case.chosen), *results])
    case.known |= stems(" ".join(results))
    case.finding = case.finding or lost_wording(claim, chosen)
    if not chosen[0].cells:
        case.rivals += swapped(case.claim, chosen[0].statement)
    return case


def _headers(sentence: Sentence) -> list[str]:
    return [cell.header for cell in sentence.cells]


def _check_figures(case: Case, sentences: Sequence[Sentence], context: str) -> list[str]:
    """Each figure must be stated, in its own cell and with its own bound, or computed. Returns what was computed."""
    claim = case.claim
    everywhere = amounts.stated_in([one for one in sentences if one in case.chosen or one.stems & stems(claim)])
    near = [one for one in everywhere if one.sentence in case.chosen]
    spellings, results = [], []
    for claimed in figures(claim):
        matches = [one for one in near if amounts.agrees(claim, claimed, one)]
        rivals = amounts.rivals(claim, claimed, near)
        if not matches and isinstance(claimed, Quantity) and (working := derive(claim, claimed, near)):
            results.append(working.statement)
            case.workings.append(f"{working.shown} gives {claimed.text}")
        elif cell := amounts.wrong_cell(claim, claimed, matches, everywhere):
            case.chosen = list(dict.fromkeys([cell.sentence, *case.chosen]))
            _reject(case, claimed, cell, f"the source gives {claimed.text} for {matches[0].about}")
        elif matches:
            if claimed.text.casefold() != "one":
                case.finding = case.finding or amounts.wrong_bound(claim, claimed, matches)
            if spelling := _spelling(claimed, matches[0]):
                spellings.append((claimed.start, claimed.end, spelling))
            if rivals and not matches[0].cell and len(case.rivals) < 2 and not _is_casual(claimed):
                case.rivals.append(_corrected(claim, claimed, rivals[0]))
        elif not amounts.is_stated(claim, claimed, everywhere, context) and _must_be_stated(claimed, rivals, case):
            computed = isinstance(claimed, Quantity) and claimed.unit and next(workings(claim, claimed, near), None)
            reason = f"the source does not give {claimed.text}"
            if computed:
                reason += f", and {computed.shown} is {float(computed.value):,.10g}"
            _reject(case, claimed, rivals[0] if rivals and not computed else None, reason)
    case.claim = replaced(claim, *spellings)
    return results


def _reject(case: Case, claimed: Figure, rival: Stated | None, reason: str) -> None:
    if not case.finding:
        case.finding = Finding("unsupported", reason)
        # A bound is no conflict with a plain figure: "over 100" is true of 5,000.
        if rival and not (amounts.bound_of(case.claim, claimed) and not rival.bound):
            case.correction = _corrected(case.claim, claimed, rival)


def _corrected(claim: str, claimed: Figure, rival: Stated) -> Variant:
    figure, said = rival.figure, rival.figure.text
    if rival.cell and isinstance(figure, Quantity) and len(figures(rival.cell.text)) == 1:
        said = rival.cell.text
        if rival.printed != figure:
            said += {10**3: " thousand", 10**6: " million", 10**9: " billion"}.get(figure.scale, "%")
    reason = f"the claim says {claimed.text}; the source says {said}"
    return Variant(replaced(claim, (claimed.start, claimed.end, figure.text)), reason)


def _is_casual(claimed: Figure) -> bool:
    """A small count in words, as in "the two parties", which a source may show without stating."""
    return isinstance(claimed, Quantity) and claimed.spelled and not claimed.unit and claimed.value <= 10


def _must_be_stated(claimed: Figure, rivals: Sequence[Stated], case: Case) -> bool:
    if _is_casual(claimed):
        counted = stems(" ".join(case.claim[claimed.end :].split()[:1]))
        return claimed.text.casefold() != "one" and any(counted & _counted(one) for one in rivals)
    if isinstance(claimed, Date) and not claimed.year and not claimed.day:
        return not any(claimed.text in one.text for one in case.chosen)
    if re.fullmatch(r"\d+(?:st|nd|rd|th)", claimed.text):
        return not any(re.search(rf"\b{claimed.text}", alpha2digit(one.text, "en", 0)) for one in case.chosen)
    return True


def _counted(stated: Stated) -> frozenset[str]:
    """The words that say what a figure counts."""
    after = stated.sentence.text[stated.figure.end :].split()[:2]
    return stems(stated.about if stated.cell else " ".join(after))


def _spelling(claimed: Figure, match: Stated) -> str | None:
    """The source's way to write the same figure, since models cannot tell that $1.2 million is $1,200,000."""
    figure = match.figure
    if isinstance(claimed, Date) or isinstance(figure, Date):
        same = isinstance(claimed, Date) and isinstance(figure, Date) and claimed.is_within(figure)
        return figure.text if same else None
    if amounts.value_as(figure, claimed.unit) != claimed.value or _is_casual(claimed) or _is_casual(figure):
        return None
    # A unit that only one side has is left for the model to see.
    return figure.text if bool(figure.unit) == bool(claimed.unit) or (match.cell and claimed.scale > 1) else None

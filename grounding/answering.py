"""From a question to a checked answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..core import models
from ..core.database import now
from ..core.errors import ModelError
from ..core.records import Answer, Claim, Mode, Progress, Trace, answer_text
from ..core.settings import Settings
from ..index.search import Hit, Search
from ..index.store import Report
from . import prompts, recording, repair
from .checker.checker import Checker
from .checker.rows import is_row
from .deciding import decide, read_together
from .evidence import Evidence
from .extractor import Extractor
from .gate import SURE, Decision
from .hops import with_second_hop
from .premises import refuted_premise
from .profiles import SMALL
from .referee import Referee
from .repair import Checked
from .signals import Candidate
from .writer import Writer

if TYPE_CHECKING:
    from llama_index.core.llms import LLM

NOT_THERE = "not in the documents"
NOT_CONFIRMED = "found but not confirmed"
I_DO_NOT_KNOW = "I do not know."

_NEAREST = 3


@dataclass(frozen=True)
class Models:
    settings: Settings
    extractor: Extractor
    referee: Referee | None
    checker: Checker
    writer: Writer

    @classmethod
    def of(cls, settings: Settings, llm: LLM | None) -> Models:
        """Nothing is loaded until it is used."""
        device = settings.device
        referee = None if settings.referee == "off" else Referee(settings.referee, device)
        extractor, checker = Extractor(settings.extractor, device), Checker(settings.checker, device)
        return cls(settings, extractor, referee, checker, Writer(settings, llm))


class Answering:
    """One question's way through the pipeline. Its attributes are what gets recorded."""

    def __init__(self, using: Models, search: Search, mode: Mode, progress: Report) -> None:
        self._using, self._search, self._mode, self._progress = using, search, mode, progress
        self._profile = SMALL
        self._queries: list[str] = []
        self._hits: list[Hit] = []
        self._decision = Decision()
        self._evidence: list[Evidence] = []
        self._checked = Checked()
        self._raw: list[str] = []
        self._notes: list[str] = []
        self._models: dict[str, str] = {}

    def run(self, asked: str, question: str) -> Answer:
        """`question` is what was `asked`, made to stand alone."""
        began = models.working_time()
        try:
            reason = self._answer(question)
        except ModelError as error:
            return replace(self._record(asked, began), status="error", reason=str(error), text="", claims=())
        answer = self._record(asked, began)
        if not reason:
            return answer
        searched = replace(answer.searched, nearest=tuple(hit.passage for hit in self._hits[:_NEAREST]))
        return replace(answer, status="unknown", reason=reason, text=I_DO_NOT_KNOW, claims=(), searched=searched)

    def _answer(self, question: str) -> str | None:
        """Returns why there is no answer, if there is none."""
        using = self._using
        self._find_and_decide(question)
        decision = self._decision
        writing = self._mode != "quote" and decision.english
        if refuted := refuted_premise(question, decision, using.checker):
            self._checked.withheld = [refuted]
            self._notes.append(f"{refuted.citations[0].document} contradicts what the question assumes.")
            return NOT_THERE
        if not decision.passes((self._profile if writing else SMALL).gate):
            return NOT_THERE
        picks = decision.whole_picks
        self._evidence = self._select(picks)
        if writing and not self._write_and_check(question):
            return NOT_THERE
        claims = repair.complete(self._checked.claims, self._needed(picks, writing))
        carried = [pick for pick in picks if any(pick.evidence.citation in claim.citations for claim in claims)]
        if not claims or (self._checked.withheld and not carried):
            return NOT_CONFIRMED
        if decision.english:
            self._progress(Progress("Checking"))
            claims = repair.with_conflicts(claims, decision.opponents, using.checker)
            if carried and not any(claim.conflicts or "=" in claim.text for claim in claims):
                claims = _with_working(claims, decision.working(question, carried))
        self._notes += [f"This part may not be answered: “{part}”" for part in decision.doubtful]
        self._checked.claims = repair.with_exceptions(claims, self._evidence)
        for claim in self._checked.claims:
            self._progress(Progress("Checked", claim=claim))
        return None

    def _find_and_decide(self, question: str) -> None:
        using, search = self._using, self._search
        self._queries = [question]
        if not search.versions:
            self._notes.append("The library holds no readable documents yet.")
            return
        self._progress(Progress("Searching"))
        self._profile = SMALL if self._mode == "quote" else using.writer.profile
        self._hits = search.find(question, self._profile.passages)
        # Quoting is meant to be quick, and a trusted writer is its own referee.
        referee = None if self._mode == "quote" or self._profile.trusted else using.referee
        self._decision = decide(question, self._hits, search, using.extractor, referee)
        self._models |= recording.identities(using.settings, "embedder")
        if not self._decision.english:
            self._notes.append("The models know only English, so this was matched by its words and can only be quoted.")
            return
        self._models |= recording.identities(using.settings, "reranker", "extractor", "checker")
        if self._mode == "thorough" and self._decision.ranked:
            self._progress(Progress("Searching further"))
            self._decision = self._search_further(question, self._decision, referee)
        if self._decision.refereed:
            self._models |= recording.identities(using.settings, "referee")
        elif referee and self._decision.chance < SURE and referee.absence:
            self._notes.append(f"This was decided without the referee. {referee.absence}")

    def _search_further(self, question: str, first: Decision, referee: Referee | None) -> Decision:
        """Follow a name in the evidence to its own document or else make the searches that the writer plans."""
        using, search = self._using, self._search
        if (chained := with_second_hop(question, first, self._hits, search, using.extractor, referee)) is not first:
            return chained
        first = read_together(question, first, None if first.settled else referee)
        self._models["writer"] = using.writer.identity
        found = [candidate.evidence.shown for candidate in first.ranked[:3]]
        self._queries = list(dict.fromkeys([question, *using.writer.plan(question, found, self._raw)]))
        further = [decide(query, search.find(query, 3), search, using.extractor) for query in self._queries[1:]]
        return first.joined(further, each_needed=False)

    def _select(self, picks: Sequence[Candidate]) -> list[Evidence]:
        further = (candidate.evidence for candidate in self._decision.ranked[: self._profile.further_statements])
        return list({e.citation: e for e in (*(pick.evidence for pick in picks), *further)}.values())

    def _write_and_check(self, question: str) -> bool:
        """False if a writer that is trusted to know has declined."""
        using, profile = self._using, self._profile
        shown, room = [], profile.evidence_characters
        for evidence in self._evidence if profile.trusted else self._evidence[: profile.claims]:
            # A small writer drops a list's items and a table's units.
            if len(evidence.shown) <= room and (profile.trusted or evidence.is_prose):
                shown.append(evidence)
                room -= len(evidence.shown)
        if not shown:
            self._notes.append("Quoted rather than written: this writer is not given tables, lists or long text.")
            return True
        # The numbers in the writer's reply count into the recorded evidence.
        self._evidence = [*shown, *(evidence for evidence in self._evidence if evidence not in shown)]
        self._models["writer"] = using.writer.identity
        thorough = self._mode == "thorough"
        drafts, failures = list[Checked](), list[str]()
        wanted, heard = profile.drafts if thorough else 1, len(self._raw)
        for sample in range(wanted):
            self._progress(Progress("Writing", sample, profile.drafts * thorough))
            try:
                texts = [evidence.shown for evidence in shown]
                written = using.writer.write(question, texts, self._raw, reasoning=thorough, sample=sample)
            except ModelError as error:
                # After a spoilt reply another draft may do better, but not after none at all.
                if len(self._raw) == heard or len(failures) + 1 == wanted:
                    raise
                failures.append(f"Draft {sample + 1} failed, and did not vote. {error}")
                continue
            self._progress(Progress("Checking"))
            drafts.append(repair.check(written, shown, using.checker))
        self._checked, votes = _vote(drafts)
        if thorough:
            self._notes += [f"{votes} of {profile.drafts} drafts agreed.", *failures]
        return bool(self._checked.claims or self._checked.withheld) or not profile.trusted

    def _needed(self, picks: Sequence[Candidate], writing: bool) -> list[Candidate]:
        """The statements that the answer must carry, in the source's words if not in the writer's."""
        if not writing or not self._profile.trusted:
            return list(picks)
        failed = {citation for claim in self._checked.withheld for citation in claim.citations}
        sure = self._decision.chance >= SMALL.gate
        return [p for p in picks if sure and p.evidence.citation in failed and not self._checked.cites(p.evidence)]

    def _record(self, asked: str, began: float) -> Answer:
        claims = tuple(self._checked.claims)
        return Answer(
            id=recording.new_id(),
            created=now(),
            question=asked,
            mode=self._mode,
            status="answered",
            text=answer_text(claims),
            claims=claims,
            withheld=tuple(self._checked.withheld),
            notes=(*self._notes, *self._cautions(claims), *recording.index_notes(self._search)),
            searched=recording.searched(self._search, self._queries),
            trace=Trace(
                evidence=tuple(evidence.citation for evidence in self._evidence),
                gate=round(self._decision.chance, 4),
                raw_output=tuple(self._raw),
                models=self._models,
                prompt_version=prompts.VERSION if self._raw else "",
                settings=self._using.settings.recorded() | {"profile": self._profile.name},
            ),
            seconds=round(models.working_time() - began, 3),
        )

    def _cautions(self, claims: Sequence[Claim]) -> list[str]:
        cited = {citation for claim in claims for citation in claim.citations}
        disputed = {c.document for claim in claims if claim.conflicts for c in (*claim.citations, *claim.conflicts)}
        planted = {evidence.citation.document for evidence in self._decision.planted}
        cut = {e.citation.document for e in self._evidence if e.is_cut and e.citation in cited}
        cautions = {
            "The sources disagree": disputed,
            "Text that gives orders to a model was left out of the evidence": planted,
            "The list may go on beyond the quote": cut,
        }
        return [f"{caution}: {', '.join(sorted(documents))}." for caution, documents in cautions.items() if documents]


def _with_working(claims: list[Claim], working: list[Claim]) -> list[Claim]:
    """A calculation is the answer, so it comes first. It also settles which of a table's likely rows matter."""
    used = {citation for claim in working for citation in claim.citations}
    idle = [c for c in claims if working and is_row(c.citations[0].quote) and not used.intersection(c.citations)]
    return working + [claim for claim in claims if claim not in idle]


def _vote(drafts: Sequence[Checked]) -> tuple[Checked, int]:
    """Drafts agree when they cite the same evidence. One whose claims all failed has no vote; a refusal has."""
    voters = [draft for draft in drafts if draft.claims or not draft.withheld]
    if not voters:
        return drafts[0], 0
    ballots = [frozenset(citation for claim in draft.claims for citation in claim.citations) for draft in voters]
    [(winner, votes)] = Counter(ballots).most_common(1)
    return voters[ballots.index(winner)], votes

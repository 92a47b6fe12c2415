"""People's decisions on claims. They are appended beside the verdict, and never change it or each other."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

from ..core.database import Database, now
from ..core.errors import NotFoundError, UsageError
from ..core.records import WORST_FIRST, Answer, Claim, Verdict
from .answers import PURGED, Answers

Decision = Literal["accept", "reject", "override"]

MEANINGS: dict[Decision, str] = {
    "accept": "The claim can be relied on: its sources support it.",
    "reject": "The claim cannot be relied on as it stands.",
    "override": "The claim should have had another verdict.",
}
LONGEST_NAME = 200
LONGEST_NOTE = 10_000

# Every claim of every answer. SQLite reads the records far faster than they can be built in Python.
_CLAIMS = " UNION ALL ".join(
    f"""SELECT a.number AS age, a.id AS answer, {first} + c.key + 1 AS claim, {withheld} AS withheld,
               json_extract(c.value, '$.verdict') AS verdict, json_extract(c.value, '$.score') AS score,
               json_extract(c.value, '$.text') AS text, json_array_length(c.value, '$.conflicts') AS conflicts
        FROM answers a, json_each(a.record, '$.{key}') c"""
    for key, first, withheld in (("claims", "0", 0), ("withheld", "json_array_length(a.record, '$.claims')", 1))
)
_REVIEWS = "SELECT id, answer AS answer_id, claim, decision, verdict, reviewer, note, created FROM reviews"


@dataclass(frozen=True, kw_only=True)
class Review:
    """A person's decision. `claim` counts from 1 through the claims, then the withheld; `verdict` is an override's."""

    id: int
    answer_id: str
    claim: int
    decision: Decision
    verdict: Verdict | None
    reviewer: str
    note: str
    created: str

    @property
    def outcome(self) -> str:
        return f"overridden to {self.verdict}" if self.verdict else f"{self.decision}ed"

    @property
    def summary(self) -> str:
        return f"{self.outcome.capitalize()} by {self.reviewer}, {when(self.created)}" + f": {self.note}" * bool(
            self.note
        )

    def agrees_with(self, verdict: Verdict) -> bool:
        return self.decision == ("accept" if verdict == "supported" else "reject")


@dataclass(frozen=True, kw_only=True)
class Queued:
    """A claim that nobody has reviewed. `number` is what `review` takes as `claim`."""

    answer_id: str
    number: int
    question: str
    withheld: bool
    claim: Claim


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Of the claims with one verdict: how many have a review, and in how many the latest review agrees."""

    verdict: Verdict
    claims: int
    reviewed: int
    agreed: int

    @property
    def rate(self) -> float | None:
        """None without reviews, and for `unchecked`, where there is no judgement to agree with."""
        return self.agreed / self.reviewed if self.reviewed and self.verdict != "unchecked" else None


def when(time: str) -> str:
    """A record's time, for people."""
    return time.replace("T", " ").replace("+00:00", " UTC")


def all_claims(answer: Answer) -> tuple[Claim, ...]:
    """In the order that reviews count them."""
    return (*answer.claims, *answer.withheld)


class Reviews:
    def __init__(self, database: Database, answers: Answers) -> None:
        self._database, self._answers = database, answers

    def add(
        self, answer_id: str, claim: int, decision: Decision, reviewer: str, note: str, verdict: Verdict | None
    ) -> Review:
        reviewer, note = _tidy(" ".join(reviewer.split()), "name", LONGEST_NAME), _tidy(note, "note", LONGEST_NOTE)
        if decision not in MEANINGS:
            raise UsageError(f"The decision is {decision!r}, and must be one of {', '.join(MEANINGS)}.")
        if not reviewer:
            raise UsageError("A review needs the reviewer's name.")
        if decision == "override" and verdict not in get_args(Verdict):
            raise UsageError(f"An override needs a verdict: one of {', '.join(get_args(Verdict))}.")
        if decision != "override" and verdict is not None:
            raise UsageError(f"Only an override takes a verdict, and the decision is {decision!r}.")
        with self._database.transaction():
            claims = all_claims(self._answers.get(answer_id))
            if not 1 <= claim <= len(claims):
                raise NotFoundError(f"Answer {answer_id} has no claim {claim}: it has {len(claims)}.")
            if claims[claim - 1].text == PURGED:
                raise UsageError(f"Claim {claim} of {answer_id} was purged, so there is nothing left to review.")
            if verdict == claims[claim - 1].verdict:
                raise UsageError(f"The verdict is already {verdict}. Accept or reject the claim, or choose another.")
            key = self._database.value(
                "INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(answer_id, claim, decision, verdict, reviewer, note, now()),
            )
            return self._select("WHERE id = ?", key)[0]

    def listing(self, answer_id: str | None = None) -> list[Review]:
        if answer_id is None:
            return self._select("")
        return self._select("WHERE answer = ?", self._answers.get(answer_id).id)

    def queue(self, limit: int | None) -> list[Queued]:
        if limit is not None and limit < 0:
            raise UsageError(f"The limit is {limit}, and cannot be negative.")
        with self._database.transaction(write=False):
            rows = self._database.rows(
                f"""SELECT answer, claim, withheld FROM ({_CLAIMS}) q
                    WHERE text != ?
                      AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.answer = q.answer AND r.claim = q.claim)
                    ORDER BY NOT withheld AND (verdict != 'supported' OR conflicts) DESC,
                             abs(score - 0.5), score, age DESC, claim
                    LIMIT ?""",
                *(PURGED, -1 if limit is None else limit),
            )
            answers = {key: self._answers.get(key) for key in {row[0] for row in rows}}
        return [
            Queued(
                answer_id=key,
                number=number,
                question=answers[key].question,
                withheld=bool(withheld),
                claim=all_claims(answers[key])[number - 1],
            )
            for key, number, withheld in rows
        ]

    def agreement(self) -> list[Agreement]:
        with self._database.transaction(write=False):
            latest = {(review.answer_id, review.claim): review for review in self.listing()}
            rows = self._database.rows(f"SELECT answer, claim, verdict FROM ({_CLAIMS})")
        judged = [(verdict, latest[key, number]) for key, number, verdict in rows if (key, number) in latest]
        claims, reviewed = Counter(row[2] for row in rows), Counter(verdict for verdict, _ in judged)
        agreed = Counter(v for v, review in judged if v != "unchecked" and review.agrees_with(v))
        return [Agreement(verdict=v, claims=claims[v], reviewed=reviewed[v], agreed=agreed[v]) for v in WORST_FIRST]

    def _select(self, where: str, *values: object) -> list[Review]:
        return [Review(**row) for row in map(dict, self._database.rows(f"{_REVIEWS} {where} ORDER BY id", *values))]


def _tidy(text: str, what: str, longest: int) -> str:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if len(text) > longest:
        raise UsageError(f"The {what} has {len(text):,} characters, and the limit is {longest:,}.")
    return text

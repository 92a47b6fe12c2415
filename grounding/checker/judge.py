"""The steps from a claim and its sources to a verdict."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from ...core.language import is_english
from ...core.records import WORST_FIRST, Verdict
from .calibration import Calibration
from .case import Case, prepare
from .claims import parts_of, unmarked
from .entailment import Opinion, Query
from .evidence import Sentence, premise, sentences_of, widened
from .quotes import quoted
from .records import Finding, Judgement, Pair
from .variants import without_detail
from .words import stems

# A trial yields the questions that it has for the model, so that those of many claims can share a batch.
Trial = Generator[list[Query], Sequence[Opinion | None], Judgement]
Ask = Callable[[Sequence[Query]], Sequence[Opinion | None]]

# In log odds: how much better a rival must fit than the claim, and how sure the model must be of a conflict.
_MARGIN, _SURE = 0.5, 3.0
# Between these scores, the model reads again with more of the evidence.
_DOUBT = (0.38, 0.66)
_LONGEST_CLAIM = 250


def judge(pairs: Sequence[Pair], ask: Ask, calibration: Callable[[], Calibration]) -> list[Judgement]:
    """Neither `ask` nor `calibration` is called unless some claim needs the model."""
    parts = [_trials(_encodable(pair), calibration) for pair in pairs]
    judged: dict[Trial, Judgement] = {}
    replies: dict[Trial, list[Opinion | None]] = {t: [] for part in parts for t in part if not isinstance(t, Judgement)}
    while replies:
        asked = {}
        for trial, reply in replies.items():
            try:
                asked[trial] = trial.send(reply) if reply else next(trial)
            except StopIteration as end:
                judged[trial] = end.value
        queries = list(dict.fromkeys(query for some in asked.values() for query in some))
        opinions = dict(zip(queries, ask(queries) if queries else (), strict=True))
        replies = {trial: [opinions[query] for query in some] for trial, some in asked.items()}
    return [_combined([t if isinstance(t, Judgement) else judged[t] for t in part]) for part in parts]


def _encodable(pair: Pair) -> Pair:
    """JSON can hold half of a surrogate pair, which tokenizers refuse. It becomes "?", so offsets hold."""
    claim, *texts = (text.encode(errors="replace").decode() for text in (pair.claim, *(s.text for s in pair.sources)))
    return Pair(claim, tuple(replace(source, text=text) for source, text in zip(pair.sources, texts, strict=True)))


def _trials(pair: Pair, calibration: Callable[[], Calibration]) -> list[Trial | Judgement]:
    sentences = sentences_of(pair.sources)
    if quote := quoted(pair.claim, pair.sources, sentences):
        return [quote]
    parts = parts_of(unmarked(pair.claim))
    if not any(character.isalnum() for part in parts for character in part):
        return [Judgement("unchecked", 0.0, "the claim states nothing")]
    if not sentences:
        return [Judgement("unsupported", 0.0, "no text was cited")]
    return [quoted(part, pair.sources, sentences) or _trial(part, sentences, calibration) for part in parts]


def _trial(claim: str, sentences: Sequence[Sentence], calibration: Callable[[], Calibration]) -> Trial:
    if len(claim.split()) > _LONGEST_CLAIM:
        return Judgement("unchecked", 0.0, f"the claim has a sentence of more than {_LONGEST_CLAIM} words")
    if not is_english(claim):
        return Judgement("unchecked", 0.0, "the claim is not in English, the only language that the checker knows")
    case = prepare(claim, sentences)
    if not case.chosen or not is_english(case.chosen[0].window or case.chosen[0].statement):
        if not case.chosen and is_english(sentences[0].text):
            return Judgement("unsupported", 0.0, "the source does not mention this")
        return Judgement("unchecked", 0.0, "the source is not in English, the only language that the checker knows")
    fitted = calibration()
    if case.finding:
        finding = yield from _explained(case, case.finding, fitted)
        return _judgement(case, finding.verdict, fitted.overruled, finding.reason)

    [opinion] = yield [case.query()]
    if opinion is None:
        return _judgement(case, "unchecked", 0.0, "the claim and its evidence are longer than the model can read")
    overlap = case.overlap()
    score = fitted.probability(opinion, overlap)
    if _is_conflict(opinion):
        score = min(score, fitted.overruled or score)
        if against := (yield from _contradicting(case)):
            return _judgement(replace(case, chosen=[against]), "contradicted", score, "the source says otherwise")
    elif _DOUBT[0] < score < _DOUBT[1] and len(wider := widened(claim, case.chosen, sentences)) > len(case.chosen):
        second = prepare(claim, sentences, wider)
        [fuller] = [None] if second.finding else (yield [second.query()])
        if fuller and (better := fitted.probability(fuller, overlap)) > score:
            case, opinion, score = second, fuller, better
    if score < fitted.threshold:
        finding = yield from _explained(case, Finding("unsupported", "the source does not say this"), fitted)
        return _judgement(case, finding.verdict, score, finding.reason)

    others = (yield [case.query(rival.claim) for rival in case.rivals]) if case.rivals else []
    for rival, other in zip(case.rivals, others, strict=True):
        if other and other.entailment > max(opinion.entailment, 0) + _MARGIN:
            return _judgement(case, "unsupported", fitted.overruled, rival.reason)
    reason = "; ".join(
        ["the source states this" if not case.workings else "recomputed from the source", *case.workings]
    )
    return _judgement(case, "supported", score, reason + ("" if fitted.fingerprint else " (score not calibrated)"))


def _explained(
    case: Case, finding: Finding, fitted: Calibration
) -> Generator[list[Query], Sequence[Opinion | None], Finding]:
    """A failed claim that holds with the source's figure is contradicted; one that holds without a detail, partial."""
    variant = case.correction or (without_detail(case.claim, case.known) if finding.verdict == "unsupported" else None)
    if variant and (case.correction or not case.finding or finding.reason.startswith("the source does not give")):
        [opinion] = yield [case.query(variant.claim)]
        if (
            opinion
            and opinion.entailment > 0
            and fitted.probability(opinion, case.overlap(variant.claim)) >= fitted.threshold
        ):
            return Finding("contradicted" if case.correction else "partial", variant.reason)
    return finding


def _is_conflict(opinion: Opinion | None) -> bool:
    return opinion is not None and opinion.conflict > _SURE and opinion.entailment < -_SURE


def _contradicting(case: Case) -> Generator[list[Query], Sequence[Opinion | None], Sentence | None]:
    """Models call unrelated statements contradictory, so one sentence must share the claim's subject and deny it."""
    alone = {one: replace(case, chosen=[one], premise=premise(case.claim, [one])) for one in case.chosen}
    close = [one for one in alone if _is_about_the_same(alone[one])]
    if not close or len(alone) == 1:
        return next(iter(close), None)
    opinions = yield [alone[one].query() for one in close]
    return next((one for one, opinion in zip(close, opinions, strict=True) if _is_conflict(opinion)), None)


def _is_about_the_same(case: Case) -> bool:
    overlap = case.overlap()
    return overlap["covered by the premise"] >= 0.65 and not overlap["a name is lacking"]


def _judgement(case: Case, verdict: Verdict, score: float, reason: str) -> Judgement:
    used: list[tuple[int, int, int]] = []
    wanted = stems(case.claim)
    for sentence in case.chosen:  # One that adds no word of the claim is not what the verdict rests on.
        if sentence.stems & wanted or not used or case.workings:
            used.append((sentence.source, sentence.start, sentence.end))
        wanted -= sentence.stems
    return Judgement(verdict, score, reason, case.chosen[0].text, tuple(sorted(set(used))))


def _combined(parts: list[Judgement]) -> Judgement:
    """A claim of several sentences is as good as its worst, and partial where only some of them hold."""
    worst = min(parts, key=lambda part: (WORST_FIRST.index(part.verdict), part.score))
    if worst.verdict == "contradicted":
        return worst
    used = tuple(sorted({span for part in parts for span in part.used}))
    if worst.verdict == "unsupported" and any(part.verdict == "supported" for part in parts):
        return replace(
            worst,
            verdict="partial",
            reason=f"in sentence {parts.index(worst) + 1} of the claim, {worst.reason}",
            used=used,
        )
    return replace(worst, used=used)

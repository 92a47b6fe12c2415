"""Cite-checks a draft against the library."""

import re
from dataclasses import replace

from ..core import models
from ..core.database import now
from ..core.errors import UsageError
from ..core.reading import Reading
from ..core.records import WORST_FIRST, Answer, Claim, Progress, Trace
from ..index.documents import matching
from ..index.search import Hit, Search
from ..index.store import Report
from ..index.terms import terms
from ..index.texts import Version
from . import recording
from .answering import Models
from .draft_claims import Attribution, Stated, find_claims
from .evidence import Evidence, pair_of, statements
from .repair import as_claim
from .signals import Coverage

MOST_CLAIMS = 2000

_PASSAGES = 6
_DOCUMENTS = 3
_STATEMENTS = 6
# How far below the best, in the share of the claim's words, another document may be and still bear on it.
_AS_COVERING = 0.3
_LOCATION = re.compile(r"\b(?:pp?|pages?|clauses?|sections?|para\w*|slides?|rows?)\b\.? ?[\d.()a-z–-]*|§ ?[\d.]+", re.I)
_BEST_FIRST = ("supported", "contradicted", "partial", "unchecked", "unsupported")


def check_draft(name: str, reading: Reading, using: Models, search: Search, progress: Report) -> Answer:
    began = models.working_time()
    stated, passed_over = find_claims(reading.blocks)
    if len(stated) > MOST_CLAIMS:
        raise UsageError(f"The draft has {len(stated):,} claims, and the limit is {MOST_CLAIMS:,}. Check it in parts.")
    draft = reading.text
    claims = []
    for done, one in enumerate(stated):
        progress(Progress("Checking", done, len(stated)))
        claims.append(replace(_judged(one, draft, using, search), origin="draft", start=one.start, end=one.end))
    notes = [f"Passed over as headings, questions or courtesies: {passed_over}."] if passed_over else []
    notes += [f"Page {page} of the draft could not be read, and was not checked." for page in reading.unread_pages]
    notes += [f"Not checked: {warning}" for warning in reading.warnings]
    claims.sort(key=lambda claim: (WORST_FIRST.index(claim.verdict), not claim.conflicts))
    used = recording.identities(using.settings, "embedder", "reranker", "checker") if claims else {}
    return Answer(
        id=recording.new_id(),
        created=now(),
        question=name,
        mode="check",
        status="answered" if claims else "unknown",
        reason="" if claims else "the draft holds no claims",
        claims=tuple(claims),
        notes=(*notes, *recording.index_notes(search)),
        searched=recording.searched(search, ()),
        trace=Trace(models=used, settings=using.settings.recorded()),
        draft=draft,
        seconds=round(models.working_time() - began, 3),
    )


def _judged(stated: Stated, draft: str, using: Models, search: Search) -> Claim:
    text, named = stated.text, list[Version]()
    for attribution in stated.attributions:
        if sources := _sources(attribution, search):
            text, named = attribution.rest, [*named, *sources]
        elif attribution.file:
            reason = f"it cites {attribution.file}, which is not among the documents searched"
            return Claim(text=stated.text, verdict="unsupported", score=0, reason=reason)
    query = text[: recording.LONGEST_QUESTION]
    hits = search.find(query, _PASSAGES)
    if named:
        hits = [*search.only(named).find(query, _PASSAGES), *hits]
    groups = _by_document(query, hits, named, draft, search)
    judgements = using.checker.check([pair_of(text, group) for group in groups])
    found = [(as_claim(text, group, j), group[0].hit.version) for group, j in zip(groups, judgements, strict=True)]
    own = [claim for claim, version in found if not named or version in named]
    if not own:
        return Claim(text=stated.text, verdict="unsupported", score=0, reason="the documents hold nothing on this")
    best = min(own, key=lambda claim: (_BEST_FIRST.index(claim.verdict), -claim.score))
    if best.verdict in ("partial", "unsupported") and len(own) > 1 and not named:
        # No one document may say it all.
        together = [evidence for group in groups for evidence in group[:2]]
        [joint] = using.checker.check([pair_of(text, together)])
        best = as_claim(text, together, joint) if joint.verdict == "supported" else best
    opposite = "contradicted" if best.verdict == "supported" else "supported"
    others = [claim for claim, _ in found if claim.verdict == opposite]
    best = _with_exception(best, [evidence for group in groups for evidence in group], draft)
    reason = best.reason
    if others:
        says = f"says otherwise: {others[0].reason}" if opposite == "contradicted" else "does support it"
        reason += f"; but {others[0].citations[0].document} {says}"
    return replace(
        best, text=stated.text, reason=reason, conflicts=tuple(c for claim in others for c in claim.citations)
    )


def _with_exception(claim: Claim, evidence: list[Evidence], draft: str) -> Claim:
    """A rule is only partly supported if the source's next sentence limits it, and the draft nowhere says so."""
    for limit in (e.limit for e in evidence if e.limit and e.citation in claim.citations):
        rules = (citation.quote for citation in claim.citations if citation != limit.citation)
        added = set(terms(limit.citation.quote)) - set(terms(" ".join(rules)))
        if claim.verdict == "supported" and len(added.intersection(terms(draft))) < len(added) / 3:
            reason = f"the source goes on to limit this: “{limit.citation.quote}”"
            citations = tuple(dict.fromkeys((*claim.citations, limit.citation)))
            return replace(claim, verdict="partial", score=min(claim.score, 0.5), reason=reason, citations=citations)
    return claim


def _sources(attribution: Attribution, search: Search) -> list[Version]:
    """The documents that the words name, provided that they do nothing else."""
    if attribution.file:
        # A file's name may hold spaces, so the longest name that the words end in is the one.
        cited = attribution.source[: attribution.source.index(attribution.file) + len(attribution.file)]
        names = {version.document for version in search.versions}
        endings = (cited[word.start() :] for word in re.finditer(r"\S+", cited))
        found = next(filter(None, (matching(names, ending) for ending in (*endings, attribution.file))), set())
        return [version for version in search.versions if version.document in found]
    source = _LOCATION.sub(" ", attribution.source)
    for naming in search.named(source)[:1]:
        labels = " ".join(f"{version.document} {version.title}" for version in naming.versions)
        if set(terms(source)) <= {*terms(labels), *terms(" ".join(naming.words)), "v", "version"}:
            return list(naming.versions)
    return []


def _by_document(query: str, hits: list[Hit], named: list[Version], draft: str, search: Search) -> list[list[Evidence]]:
    """The statements that bear on a claim, for each document that has any, best first."""
    covers = Coverage(query, search)
    groups: dict[Version, dict[int, Evidence]] = {}
    for hit in hits:
        # A draft that was ingested with its sources is no evidence for itself.
        if search.store.texts.text(hit.version.reading, 0, len(draft) + 1) != draft and hit.named >= 0:
            usable = (e for e in statements(search.store.texts, hit) if e.kind != "heading" and not e.addresses_a_model)
            groups.setdefault(hit.version, {}).update((e.citation.start, e) for e in usable)
    ranked = {
        version: sorted(group.values(), key=lambda e: -covers(e.statement) - covers(e.shown))[:_STATEMENTS]
        for version, group in groups.items()
        if group
    }
    fit = {version: covers(group[0].shown) for version, group in ranked.items()}
    bearing = [version for version in ranked if version in named or fit[version] >= max(fit.values()) - _AS_COVERING]
    return [ranked[version] for version in bearing[: _DOCUMENTS + len(named)]]

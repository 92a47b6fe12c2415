"""Verifies a bundle on its own: no library is opened or made, and a model runs only if one is given."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import ReadError
from ..core.records import Answer, Citation, Claim, Progress, answer_text
from ..grounding.evidence import Evidence
from ..index.texts import title_of
from ..ingest import sync
from ..ingest.readers.formats import reader_version
from ..ingest.worker import Job
from ..ingest.workers import Workers
from .answers import PURGED, cited
from .exports.bundle import MANIFEST, MOST_JSON_BYTES, RECORDS, Held, manifest_type
from .exports.records import Records, annotations, records_type
from .reviews import all_claims
from .verifying import claims
from .verifying.quotes import LOCKED, Match, Original, text_fault
from .verifying.unpacking import Unpacker, parsed
from .views import is_locked

if TYPE_CHECKING:
    from ..grounding.checker.checker import Checker

_PREVIEW = 80
_CLAIMS_AT_ONCE = 32


@dataclass(frozen=True)
class Finding:
    """`document` is a cited document's name, or else a file of the bundle."""

    document: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`problems` fail it, and `caveats` say what could not be confirmed. Compare `digest` with the sender's."""

    digest: str
    answers: int
    documents: int
    quotes: int
    quotes_in_originals: int
    claims_rerun: int
    problems: tuple[Finding, ...]
    caveats: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(
    bundle: str | os.PathLike[str],
    *,
    password: str | None = None,
    digest: str | None = None,
    checker: Checker | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Verification:
    """`digest` is the sender's. A `checker` judges the claims again. Raises ReadError if this is no bundle at all."""
    with Path(bundle).open("rb") as file, closing(Workers()) as workers:
        try:
            verifier = _Verifier(Unpacker(file), workers, password, progress)
        except ReadError as error:
            raise ReadError(f"Could not read {bundle} as a bundle: {error}.") from error
        return verifier.run(digest, checker)


class _Verifier:
    def __init__(
        self, files: Unpacker, workers: Workers, password: str | None, progress: Callable[[Progress], None]
    ) -> None:
        self._files, self._workers, self._password, self._progress = files, workers, password, progress
        manifest = files.read(MANIFEST, MOST_JSON_BYTES)
        self._digest = hashlib.sha256(manifest).hexdigest()
        self._manifest = parsed(MANIFEST, manifest, manifest_type())
        self._held = {held.version: held for held in self._manifest.versions}
        self._problems: list[Finding] = []
        self._caveats: list[Finding] = []
        self._texts: dict[int, str] = {}
        # The citations that were found, each as the checker is to see it.
        self._evidence: dict[Citation, Evidence] = {}
        self._in_originals = 0

    def run(self, digest: str | None, checker: Checker | None) -> Verification:
        if digest is not None and digest.strip().lower() != self._digest:
            self._fail(MANIFEST, "its digest is not the sender's, so this is not the bundle that was sent")
        self._check_hashes()
        answers: tuple[Answer, ...] = ()
        try:
            records = parsed(RECORDS, self._files.read(RECORDS, MOST_JSON_BYTES), records_type())
        except ReadError as error:
            self._fail(RECORDS, str(error))
        else:
            answers = records.answers
            self._check_quotes(answers)
            self._check_records(records)
        rerun = self._rerun(answers, checker) if checker else 0
        return Verification(
            digest=self._digest,
            answers=len(answers),
            documents=len({held.document for held in self._held.values()}),
            quotes=len({citation for answer in answers for citation in cited(answer)}),
            quotes_in_originals=self._in_originals,
            claims_rerun=rerun,
            problems=tuple(dict.fromkeys(self._problems)),
            caveats=tuple(dict.fromkeys(self._caveats)),
        )

    def _fail(self, document: str, reason: str) -> None:
        self._problems.append(Finding(document, reason))

    def _check_hashes(self) -> None:
        listed, owners = self._manifest.files, defaultdict(list, {RECORDS: [RECORDS]})
        for held in self._manifest.versions:
            owners[held.original].append(held.document)
            owners[held.text].append(held.document)
            if listed.get(held.original) != held.sha256:
                self._fail(held.document, f"{held.original} is not the file that was cited")
        if len(self._held) < len(self._manifest.versions):
            self._fail(MANIFEST, "it lists one version twice")
        for name in sorted({*self._files.names, *listed} - {*owners, MANIFEST}):
            self._fail(name, "it is no part of the bundle")
        for name, documents in owners.items():
            try:
                fault = f"{name} does not match its hash" * (self._files.sha256(name) != listed.get(name))
            except ReadError as error:
                fault = str(error)
            self._problems += [Finding(document, fault) for document in documents if fault]

    def _check_quotes(self, answers: Iterable[Answer]) -> None:
        # Versions that share their files, as a renamed document's do, are read once.
        groups: dict[tuple[str, str, str | None], dict[Citation, None]] = defaultdict(dict)
        for citation in (citation for answer in answers for citation in cited(answer)):
            held = self._held.get(citation.version)
            if held is None and citation.quote == PURGED:
                self._caveats.append(Finding(citation.document, "it was purged, so its quotes cannot be confirmed"))
            elif held is None or (held.document, held.sha256) != (citation.document, citation.sha256):
                self._fail(citation.document, "the version that is cited is not in the bundle")
            else:
                groups[held.original, held.text, reader_version(held.document)][citation] = None
        for version in self._held.keys() - {citation.version for group in groups.values() for citation in group}:
            self._fail(self._held[version].document, "it is in the bundle, but no claim cites it")
        for done, group in enumerate(groups.values()):
            self._progress(Progress("Reading the originals", done, len(groups)))
            self._check_document(list(group))

    def _check_document(self, citations: list[Citation]) -> None:
        held = self._held[citations[0].version]
        try:
            text = self._files.read(held.text).decode(errors="replace")
            original = self._read(held, text)
        except ReadError as error:
            self._problems += [Finding(c.document, f"it could not be read: {error}") for c in citations]
            return
        title = title_of(original.reading) if original else held.title
        text_only: Counter[Finding] = Counter()
        for citation in citations:
            self._texts[citation.version] = text
            if fault := text_fault(citation, text):
                match = Match("nowhere", fault)
            else:
                match = original.find(citation) if original else Match("text", LOCKED)
            if match.where == "nowhere":
                self._fail(citation.document, f"{match.reason}: “{_preview(citation.quote)}”")
                continue
            self._in_originals += match.where == "original"
            if match.where == "text":
                text_only[Finding(citation.document, match.reason)] += 1
            outline = original.outline if original and original.is_as_bundled else None
            kind = outline.blocks[outline.place(citation.start)].kind if outline else None
            self._evidence[citation] = claims.as_evidence(citation, title, kind)
        for finding, count in text_only.items():
            reason = f"{count:,} quote{'s' * (count > 1)} matched only against the bundled text, as {finding.reason}"
            self._caveats.append(Finding(finding.document, reason))

    def _read(self, held: Held, text: str) -> Original | None:
        """None if it is locked. What the original is, and not what the bundle says of it, decides all else."""
        job = Job(held.document, self._files.read(held.original), self._password, None, 0, sync.SECONDS, sync.MEMORY)
        try:
            original = Original(self._workers.submit(job).result().reading, text)
        except ReadError as error:
            if is_locked(error) and (reader_version(held.document) or "").startswith("pdf/"):
                return None
            raise
        if not original.is_as_bundled:
            reader = reader_version(held.document)
            if held.reader == reader and not original.may_differ():
                self._fail(held.document, "its bundled text is not the text of its original")
            else:
                why = (
                    "parts are scanned or locked"
                    if held.reader == reader
                    else f"it was read by {held.reader}, here by {reader}"
                )
                reason = f"its bundled text reads differently here ({why}), so only its quotes were compared"
                self._caveats.append(Finding(held.document, reason))
        return original

    def _check_records(self, records: Records) -> None:
        counts = {answer.id: len(all_claims(answer)) for answer in records.answers}
        if len(counts) < len(records.answers):
            self._fail(RECORDS, "two answers have one id")
        for review in records.reviews:
            if not 1 <= review.claim <= counts.get(review.answer_id, 0):
                self._fail(RECORDS, f"review {review.id} is of a claim that is not in the bundle")
        for answer in records.answers:
            self._check_answer(answer)

        def text(citation: Citation, start: int, end: int) -> str:
            return self._texts.get(citation.version, "")[start:end]

        if not self._problems and [a for one in records.answers for a in annotations(one, text)] != [
            *records.annotations
        ]:
            self._fail(RECORDS, "its annotations do not match its claims and citations")

    def _check_answer(self, answer: Answer) -> None:
        is_reply = answer.mode != "check"
        if is_reply and answer.status == "answered" and answer.text != answer_text(answer.claims):
            self._fail(RECORDS, f"the text of answer {answer.id} is not made of its claims")
        if (answer.status == "answered") != bool(answer.claims):
            self._fail(RECORDS, f"the status of answer {answer.id} does not fit its claims")
        for number, claim in enumerate(all_claims(answer), 1):
            fault = None
            if is_reply and number <= len(answer.claims) and claim.verdict != "supported":
                fault = f"it is in the answer, but is {claim.verdict}"
            elif claim.verdict == "supported" and not claim.citations:
                fault = "it is called supported, but cites nothing"
            elif claim.text != PURGED and any(c.quote == PURGED and c not in self._evidence for c in claim.citations):
                fault = "its source was purged, but it was not"
            elif self._can_be_remade(claim):
                fault = claims.code_fault(answer, claim, self._evidence)
            if fault:
                self._problems += _about(answer, number, fault)
        for span in (*answer.trace.evidence, *answer.searched.nearest):
            text = self._texts.get(span.version)
            if text is not None and span not in cited(answer) and (fault := text_fault(span, text)):
                self._fail(span.document, f"in the evidence of {answer.id}, {fault}: “{_preview(span.quote)}”")

    def _can_be_remade(self, claim: Claim) -> bool:
        return claim.text != PURGED and all(citation in self._evidence for citation in claim.citations)

    def _rerun(self, answers: Iterable[Answer], checker: Checker) -> int:
        judged = [
            (answer, number, claim)
            for answer in answers
            for number, claim in enumerate(all_claims(answer), 1)
            if claim.origin in ("written", "draft") and claim.citations and self._can_be_remade(claim)
        ]
        for done in range(0, len(judged), _CLAIMS_AT_ONCE):
            self._progress(Progress("Checking", done, len(judged)))
            batch = judged[done : done + _CLAIMS_AT_ONCE]
            judgements = checker.check([claims.pair(claim, self._evidence) for _, _, claim in batch])
            for (answer, number, claim), now in zip(batch, judgements, strict=True):
                if now.verdict != claim.verdict:
                    reason = f"it was recorded as {claim.verdict}, and is now judged {now.verdict} ({now.reason})"
                    findings = self._problems if claim.verdict == "supported" else self._caveats
                    findings += _about(answer, number, reason)
        for used in sorted({answer.trace.models.get("checker", "an unnamed checker") for answer, _, _ in judged}):
            if used != checker.identity:
                self._caveats.append(Finding(RECORDS, f"claims judged by {used} were rerun with {checker.identity}"))
        return len(judged)


def _about(answer: Answer, number: int, reason: str) -> list[Finding]:
    claim = all_claims(answer)[number - 1]
    said = f"claim {number} of {answer.id}, “{_preview(claim.text)}”: {reason}"
    return [Finding(document, said) for document in [c.document for c in claim.citations] or [RECORDS]]


def _preview(text: str) -> str:
    return " ".join(text[:_PREVIEW].split()) + "…" * (len(text) > _PREVIEW)

"""Commands that list, review, recheck, export and verify saved answers."""

import re
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ...core.atomic import replacing
from ...core.errors import NotFoundError, UsageError
from ...core.records import WORST_FIRST, Answer
from . import options as o
from .display import show_answer, show_citation, show_claim, show_remarks
from .terminal import emit, progress_bar, say

if TYPE_CHECKING:
    from ...audit.auditing import Audit
    from ...audit.verify import Verification
    from ..library import Library

DecisionName = StrEnum("DecisionName", ["accept", "reject", "override"])
FormatName = StrEnum("FormatName", ["csv", "xlsx", "json", "html", "pdf", "bundle"])

Ids = Annotated[list[str] | None, Argument(metavar="[ID]...", help="Ids from `quoth answers`. Else all.")]

_NONE_SAVED = "No answers are saved yet. `quoth ask` and `quoth check` save theirs."
_LIBRARY_FILES = re.compile(r"library\.db(-\w+)?|\w+\.lock|originals|index", re.IGNORECASE)


def answers(
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="Show these in full.")] = None,
    last: Annotated[int | None, Option(min=1, max=1_000_000, help="List only the newest few.")] = None,
    folder: o.Folder = None,
    as_json: o.Json = False,
) -> None:
    """List the saved answers and draft reports, or show some in full."""
    library = o.open_library(folder)
    saved = library.answers(*ids or (), last=last)
    for answer in saved:
        if as_json:
            emit(answer)
        elif ids:
            _show_saved(library.audit, answer)
        else:
            status = "draft" if answer.mode == "check" else answer.status
            say(f"{answer.id}  {answer.created[:16].replace('T', ' ')}  {status:8}  {answer.question}")
    if not saved:
        say(_NONE_SAVED, err=True)


def _show_saved(audit: Audit, answer: Answer) -> None:
    say(answer.question, colour="blue")
    if answer.mode == "check":
        show_remarks(answer)
    else:
        show_answer(answer)
    reviews = audit.reviews(answer.id)
    for number, claim in enumerate((*answer.claims, *answer.withheld), 1):
        say(f"\nClaim {number}" + ", withheld" * (number > len(answer.claims)), dim=True)
        show_claim(claim)
        for one in reviews:
            if one.claim == number:
                say(f"  {one.summary}", colour="magenta")
    say()


def review(
    answer: Annotated[str | None, Argument(metavar="[ID]", help="A saved answer.")] = None,
    claim: Annotated[int | None, Argument(metavar="[CLAIM]", help="Its claim's number, from 1.")] = None,
    decision: Annotated[
        DecisionName | None,
        Argument(metavar="[DECISION]", help="accept: the claim can be relied on. reject: it cannot."),
    ] = None,
    verdict: Annotated[
        str | None, Option(metavar="|".join(WORST_FIRST), help="For an override: the right verdict.")
    ] = None,
    reviewer: Annotated[str, Option("--reviewer", "--name", metavar="NAME", help="Who decides.")] = "",
    note: Annotated[str, Option(help="Why.")] = "",
    agreement: Annotated[bool, Option("--agreement", help="Show how often reviewers agree with the checker.")] = False,
    limit: Annotated[int, Option(min=1, max=1_000_000, help="How much of the queue to show.")] = 20,
    folder: o.Folder = None,
    as_json: o.Json = False,
) -> None:
    """Show the claims that await review, doubtful first; with ID, its reviews; with a decision, record one."""
    if decision is None and (claim is not None or verdict or reviewer or note):
        raise UsageError("To review a claim: quoth review ID CLAIM accept|reject|override --reviewer NAME")
    if agreement and answer:
        raise UsageError("--agreement covers the whole library, and takes no ID.")
    if decision and not reviewer.strip():
        raise UsageError("A review needs a name: add --reviewer NAME.")
    audit = o.open_library(folder).audit
    if answer is None:
        return _show_agreement(audit, as_json) if agreement else _show_queue(audit, limit, as_json)
    if claim is not None and decision:
        made = [audit.review(answer, claim, decision.value, reviewer=reviewer, note=note, verdict=verdict)]  # type: ignore[arg-type]
    else:
        made = audit.reviews(answer)
    for one in made:
        emit(one) if as_json else say(f"{one.answer_id} claim {one.claim}: {one.summary}")
    return None if made else say(f"{answer} has no reviews yet.", err=True)


def _show_queue(audit: Audit, limit: int, as_json: bool) -> None:
    queue = audit.queue(limit + 1)
    for item in queue[:limit]:
        if as_json:
            emit(item)
            continue
        say(f"{item.answer_id} {item.number}  {item.question}" + "  (withheld)" * item.withheld, colour="blue")
        show_claim(item.claim)
        say()
    if len(queue) > limit:
        say("More claims await review. --limit shows more.", err=True)
    hint = "Decide with: quoth review ID CLAIM accept|reject|override --reviewer NAME"
    say(hint if queue else "No claim awaits review.", err=True)


def _show_agreement(audit: Audit, as_json: bool) -> None:
    if not as_json:
        say(f"{'verdict':12} {'claims':>8} {'reviewed':>9} {'agreed':>7}", bold=True)
    for row in audit.agreement():
        if as_json:
            emit(asdict(row) | {"rate": row.rate})
        else:
            rate = "–" if row.rate is None else f"{row.rate:.0%}"
            say(f"{row.verdict:12} {row.claims:8,} {row.reviewed:9,} {rate:>7}")


def recheck(ids: Ids = None, folder: o.Folder = None, as_json: o.Json = False) -> None:
    """Find saved answers whose cited text has changed or gone. Exits 1 if there are any."""
    results = o.open_library(folder).audit.recheck(*ids or ())
    changed = [result for result in results if result.status == "changed"]
    for result in results if as_json else changed:
        if as_json:
            emit(result)
            continue
        say(f"{result.id}  {result.question}", colour="blue")
        for change in result.changes:
            say(f"{change.status.upper()}: {change.reason}", colour="yellow", bold=True)
            show_citation("  Was:", change.old)
            if change.new:
                show_citation("  Now:", change.new)
                for span in change.new.context:
                    if span.role == "heading" and span.quote in change.new_context:
                        say(f"       Now under: {span.quote}", dim=True)
        say()
    for note in dict.fromkeys(note for result in results for note in result.notes):
        say(note, colour="yellow", err=True)
    say(f"{len(results) - len(changed):,} hold, {len(changed):,} changed." if results else _NONE_SAVED, err=True)
    raise Exit(bool(changed))


def export(
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", dir_okay=False, readable=False, help="- for standard output.")
    ],
    ids: Ids = None,
    kind: Annotated[FormatName | None, Option("--format", help="Else the one that FILE's suffix names.")] = None,
    password: o.Password = None,
    folder: o.Folder = None,
    as_json: o.Json = False,
) -> None:
    """Write saved answers, with their verdicts, sources and reviews, to a file."""
    from ...audit.auditing import FORMATS
    from ...audit.exports.bundle import digest

    name = kind.value if kind else next((n for n, f in FORMATS.items() if f.suffix == output.suffix.lower()), None)
    if name is None:
        raise UsageError(f"Give --format: one of {', '.join(FORMATS)}.")
    library = o.open_library(folder)
    to_stdout = output == Path("-")
    if to_stdout and (as_json or sys.stdout.isatty()):
        raise UsageError("-o - is for a pipe, and does not go with --json. Name a file.")
    target = None if to_stdout else _target(library, output)
    if not library.answers(*ids or (), last=1):
        raise NotFoundError(_NONE_SAVED)
    notes: list[str] = []
    content = library.audit.export(name, *ids or (), password=password, on_gap=notes.append)
    if target is None:
        sys.stdout.buffer.write(content)
    else:
        with replacing(target) as partial:
            partial.write_bytes(content)
    sealed = digest(content) if name == "bundle" else None
    say(f"Wrote {'the export' if to_stdout else output}. {FORMATS[name].caution}".strip(), err=True)
    for note in notes:
        say(note, colour="yellow", err=True)
    if as_json:
        emit({"file": str(output), "format": name, "bytes": len(content), "digest": sealed, "notes": notes})
    elif sealed:
        say(f"Digest: {sealed}", err=to_stdout)
        say("Send the digest by another route than the bundle.", err=True)


def _target(library: Library, output: Path) -> Path:
    """Never a file that the library keeps or reads. Names are compared as files, since a disk may ignore case."""
    path = output.expanduser().resolve()
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to write into.")
    if path.exists() and not path.is_file():
        raise UsageError(f"{output} is not an ordinary file. For standard output, use -o -.")
    for part in (path, *path.parents):
        if _LIBRARY_FILES.fullmatch(part.name) and part.parent.samefile(library.folder):
            raise UsageError(f"{output} is one of the library's own files. Choose another name.")
    if path.exists() and (entry := library.store.documents.entry("source", str(path))) and entry["state"] == "present":
        raise UsageError(f"{output} is a document in the library. Choose another name.")
    return path


def verify(
    bundle: Annotated[Path, Argument(exists=True, dir_okay=False, help="A zip from `quoth export --format bundle`.")],
    digest: Annotated[str | None, Option(help="The sender's digest. Any other fails.")] = None,
    rerun: Annotated[bool, Option("--rerun", help="Also judge the claims again. This loads the checker.")] = False,
    password: o.Password = None,
    folder: Annotated[Path | None, Option("--library", hidden=True)] = None,
    as_json: o.Json = False,
) -> None:
    """Confirm a bundle's hashes, and find each quote in its original again. Needs no library. Exits 1 if it differs."""
    from ...audit.verify import verify as verify_bundle

    checker = None
    if rerun:
        from ...core.settings import load_settings
        from ...grounding.checker.checker import Checker

        settings = load_settings()  # Never the model that the bundle names: that would let its sender choose.
        checker = Checker(settings.checker, settings.device)
    with progress_bar() as progress:
        result = verify_bundle(bundle, password=password, digest=digest, checker=checker, progress=progress)
    if as_json:
        emit(result, status="verified" if result.ok else "differs")
    else:
        _show_verification(result, compared=digest is not None, rerun=rerun)
    raise Exit(not result.ok)


def _show_verification(result: Verification, *, compared: bool, rerun: bool) -> None:
    for label, findings, colour in (("DIFFERS", result.problems, "red"), ("Note", result.caveats, "yellow")):
        for finding in findings:  # On one line, so that a name in the bundle cannot pass for a line of this report.
            say(" ".join(f"{label} {finding.document}: {finding.reason}".split()), colour=colour)
    say(
        f"Answers: {result.answers:,}. Documents: {result.documents:,}. "
        f"Quotes found in their originals: {result.quotes_in_originals:,} of {result.quotes:,}."
    )
    say(f"Claims judged again: {result.claims_rerun:,}." if rerun else "Verdicts were not judged again: --rerun does.")
    say(f"Digest: {result.digest}")
    if not result.ok:
        say("The bundle does NOT verify.", colour="red", bold=True)
        return
    say("Verified, apart from the notes above." if result.caveats else "Verified.", colour="green", bold=True)
    if not compared:
        say("Compare the digest with the sender's: only that shows that this is the bundle that they made.")

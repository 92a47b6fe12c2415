"""`quoth eval`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from ...core.atomic import replacing
from ...core.errors import UsageError
from ...core.records import Mode
from . import options as o
from .terminal import emit, progress_bar, say

if TYPE_CHECKING:
    from ..evaluation.cases import Case, Subject
    from ..evaluation.figures import Figure, Threshold
    from ..evaluation.runs import Run


def eval(
    file: Annotated[
        Path | None,
        Argument(exists=True, metavar="[FILE]", help="Labelled questions or claims in JSON Lines, or a saved run."),
    ] = None,
    sample: Annotated[bool, Option("--sample", help="Use the sample's documents and questions.")] = False,
    docs: Annotated[
        Path | None, Option(exists=True, metavar="DIR", help="Ingest these first, into --library or a temporary one.")
    ] = None,
    mode: o.ModeOption = o.ModeName.write,
    search_only: Annotated[bool, Option("--search-only", help="Measure the search, and answer nothing.")] = False,
    each: Annotated[int | None, Option("-n", min=1, help="Only this many of either label, always the same.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", file_okay=False, metavar="DIR", help="Save the run and its report here.")
    ] = None,
    compare: Annotated[Path | None, Option(exists=True, metavar="DIR", help="An earlier run's folder.")] = None,
    at_least: Annotated[list[str] | None, Option(metavar="FIGURE=N", help="Exit 1 below this: right=0.8.")] = None,
    at_most: Annotated[list[str] | None, Option(metavar="FIGURE=N", help="Exit 1 above this: wrong=0.1.")] = None,
    server: o.Server = None,
    model: o.Model = None,
    temperature: o.Temperature = None,
    top_p: o.TopP = None,
    top_k: o.TopK = None,
    repetition_penalty: o.RepetitionPenalty = None,
    seed: o.Seed = None,
    folder: o.Folder = None,
    as_json: o.Json = False,
) -> None:
    """Measure Quoth against your own labelled questions or claims. No answer is saved to the library."""
    from ..evaluation.figures import Threshold, figures_of
    from ..evaluation.runs import load_run
    from ..sample import DOCUMENTS, QUESTIONS

    if sample == bool(file) or (sample and (docs or folder)):
        raise UsageError("Give either a file of labelled cases, or --sample, which brings its own documents.")
    file, docs = (file, docs) if file else (QUESTIONS, DOCUMENTS)
    thresholds = [Threshold.parse(text, at_least=True) for text in at_least or ()]
    thresholds += [Threshold.parse(text, at_least=False) for text in at_most or ()]
    old = load_run(compare) if compare else None
    if output:
        output.mkdir(mode=0o700, parents=True, exist_ok=True)
    if file.is_dir():
        run = load_run(file)
        _require_shared(old, [outcome.key for outcome in run.outcomes])
    else:
        subject, cases = _cases(file, each, search_only, thresholds)
        _require_shared(old, [case.key for case in cases])
        if subject == "claims" and (docs or search_only):
            raise UsageError("Claims bring their own evidence, so --docs and --search-only do not apply.")
        settings = {"server": server, "model": model, "seed": seed, "temperature": temperature, "top_p": top_p}
        settings |= {"top_k": top_k, "repetition_penalty": repetition_penalty}
        run = _measure(file.name, subject, cases, None if search_only else mode.value, docs, folder, settings)
    figures = figures_of(run)
    _show(run, figures, old, as_json)
    if output:
        _save(run, old, output)
    failures = [failure for threshold in thresholds if (failure := threshold.failure(figures))]
    if errors := [outcome.said for outcome in run.outcomes if outcome.marks.get("errors")]:
        failures.append(f"{len(errors):,} of the questions ended in an error. The first: {errors[0]}")
    for failure in failures:
        say(f"Failed: {failure}", colour="red", err=True)
    raise Exit(bool(failures))


def _cases(
    file: Path, each: int | None, search_only: bool, thresholds: Sequence[Threshold]
) -> tuple[Subject, list[Case]]:
    """A mistake is refused now, and not after an hour's work."""
    from ..evaluation.cases import drawn, read_cases
    from ..evaluation.figures import timing_names
    from ..evaluation.measuring import figure_names

    subject, cases = read_cases(file.name, file.read_bytes())
    cases = drawn(cases, each)
    if not (names := figure_names(subject, cases, search_only=search_only)):
        raise UsageError(f'--search-only needs questions with "evidence", and {file.name} has none.')
    timed = {"search": "found" in names, "answer": "errors" in names, "check": subject == "claims"}
    for threshold in thresholds:
        threshold.require_among(names + [name for step in timed if timed[step] for name in timing_names(step)])
    return subject, cases


def _require_shared(old: Run | None, keys: Sequence[str]) -> None:
    if old and not {outcome.key for outcome in old.outcomes} & set(keys):
        raise UsageError(f"The earlier run, on {old.file}, shares no case with this one.")


def _measure(
    name: str,
    subject: Subject,
    cases: Sequence[Case],
    mode: Mode | None,
    docs: Path | None,
    folder: Path | None,
    settings: dict[str, Any],
) -> Run:
    from ..evaluation.measuring import measure_claims, measure_questions

    with TemporaryDirectory(prefix="quoth-", ignore_cleanup_errors=True) as scratch, progress_bar() as progress:
        library = o.open_library(folder or (Path(scratch) if docs or subject == "claims" else None), **settings)
        if subject == "claims":
            return measure_claims(library, name, cases, progress)
        reports = library.ingest(docs, progress=progress) if docs else []
        run = measure_questions(library, name, cases, mode, progress)
    unread = [f"Not read: {r.document}: {r.reason}." for r in reports if r.status in ("failed", "skipped")]
    return replace(run, notes=(*run.notes, *unread))


def _save(run: Run, old: Run | None, folder: Path) -> None:
    from ..evaluation.report import REPORT_FILE, report_html
    from ..evaluation.runs import save_run

    save_run(run, folder)
    with replacing(folder / REPORT_FILE) as file:
        file.write_text(report_html(run, old), "utf-8", "replace")
    say(f"The report is {folder / REPORT_FILE}.", err=True)


def _show(run: Run, figures: Sequence[Figure], old: Run | None, as_json: bool) -> None:
    from ..evaluation.figures import changes_since, setup_differences
    from ..evaluation.report import by_kind

    changes = changes_since(old, run) if old else []
    for note in run.notes:
        say(note, colour="yellow", err=True)
    if as_json:
        for figure in figures:
            compared = [vars(change) for change in changes if change.figure == figure.figure and not figure.kind]
            emit(vars(figure) | {"compared": next(iter(compared), None)})
        return
    overall = [[f.figure, *f.shown, f"{f.cases:,}", f.meaning] for f in figures if not f.kind]
    _table([["figure", "value", "95% interval", "cases", ""], *overall])
    _table(by_kind(figures))
    if old:
        _table([["figure", "before", "now", "change in points", "cases", ""], *([c.figure, *c.shown] for c in changes)])
        for difference in setup_differences(old, run):
            say(difference, dim=True)


def _table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), bold=not number)
    if rows:
        say()

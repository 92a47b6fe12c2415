"""Commands that search, answer and check."""

import sys
from collections import Counter
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ...core import models
from ...core.errors import UsageError
from ...core.records import Answer, Progress
from . import options as o
from .display import show_answer, show_citation, show_claim, show_remarks
from .terminal import emit, progress_bar, say

if TYPE_CHECKING:
    from ..library import Library
    from ..lists import Question

Asked = Annotated[str | None, Argument(metavar="[QUESTION]", show_default=False)]

_PAIRS_AT_ONCE = 64


def _questions(question: str | None, file: Path | None) -> list[Question]:
    from ..lists import Question, read_questions

    if (question is None) == (file is None):
        raise UsageError("Give either a question, in quotes, or --questions FILE.")
    return read_questions(file.name, file.read_bytes()) if file else [Question(1, question or "")]


def search(
    question: Asked = None,
    questions: o.Questions = None,
    k: Annotated[int, Option("-k", help="How many passages.")] = 5,
    within: o.Within = None,
    folder: o.Folder = None,
    as_json: o.Json = False,
) -> None:
    """Find the passages that bear on a question."""
    asked = _questions(question, questions)
    library = o.open_library(folder)
    for key, text in asked:
        began = models.working_time()
        passages = library.search(text, k, within=within or ())
        if as_json:
            seconds = round(models.working_time() - began, 3)
            emit({"id": key, "question": text, "passages": list(map(asdict, passages)), "seconds": seconds})
            continue
        say(text if passages else f"{text}\nThe library holds no readable documents.", bold=True)
        for rank, passage in enumerate(passages, 1):
            show_citation(f"{rank}.", passage)
    if pending := library.store.unembedded():
        say(f"{pending:,} passages are not embedded yet, and were searched by keyword only.", err=True)


def ask(
    question: Asked = None,
    questions: o.Questions = None,
    mode: o.ModeOption = o.ModeName.write,
    within: o.Within = None,
    each_document: Annotated[bool, Option("--each-document", help="Ask each document on its own.")] = False,
    follows: Annotated[str | None, Option(metavar="ID", help="The saved answer that this follows up.")] = None,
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
    """Answer from the documents with checked citations, or say "I do not know". A stopped batch resumes."""
    asked = _questions(question, questions)
    if follows and (questions or each_document):
        raise UsageError("--follows goes with a single question.")
    sampling = {"temperature": temperature, "top_p": top_p, "top_k": top_k, "repetition_penalty": repetition_penalty}
    library = o.open_library(folder, server=server, model=model, seed=seed, **sampling)
    if questions or each_document:
        raise Exit(not _ask_all(library, asked, mode, within or [], each_document, as_json))
    with progress_bar() as progress:
        answer = library.ask(asked[0].text, mode.value, within=within or (), follows=follows, progress=progress)
    _print(answer, answer.id, as_json)
    raise Exit(answer.status == "error")


def _ask_all(
    library: Library, asked: list[Question], mode: o.ModeName, within: list[str], each: bool, as_json: bool
) -> bool:
    """Whether all went without an error."""
    statuses: Counter[str] = Counter()
    answers = library.ask_all([question.text for question in asked], mode.value, within=within, each_document=each)
    with progress_bar() as progress:
        for number, answer in answers:
            document = {"document": answer.searched.within[0]} if each else {}
            if not as_json:
                say(
                    f"\n{asked[number].id}. {answer.question}" + "".join(f" — {d}" for d in document.values()),
                    colour="blue",
                )
            _print(answer, asked[number].id, as_json, **document)
            statuses[answer.status] += 1
            progress(Progress("Answering", number + 1, len(asked)))
    say(", ".join(f"{count:,} {status}" for status, count in statuses.items()) + ".", err=True)
    return not statuses["error"]


def _print(answer: Answer, key: object, as_json: bool, **more: str) -> None:
    if as_json:
        emit(answer, id=key, answer_id=answer.id, **more)
    else:
        show_answer(answer)


def check(
    draft: Annotated[
        Path | None, Argument(exists=True, dir_okay=False, allow_dash=True, help="A file, or - for standard input.")
    ] = None,
    pairs: Annotated[
        Path | None, Option(exists=True, dir_okay=False, metavar="FILE", help="JSON Lines of id, claim and evidence.")
    ] = None,
    within: o.Within = None,
    password: o.Password = None,
    folder: o.Folder = None,
    as_json: o.Json = False,
) -> None:
    """Cite-check a draft against the documents, worst first. Exits 1 if a claim fails or is disputed."""
    if (draft is None) == (pairs is None):
        raise UsageError("Give either a draft's file or --pairs FILE.")
    library = o.open_library(folder)
    if draft is None:
        assert pairs
        raise Exit(not _check_pairs(library, pairs, as_json))
    from ...ingest.folders import storable

    name, data = ("draft.md", sys.stdin.buffer.read()) if draft == Path("-") else (draft.name, draft.read_bytes())
    with progress_bar() as progress:
        report = library.check_file(storable(name), data, within=within or (), password=password, progress=progress)
    for claim in report.claims:
        emit(claim, answer_id=report.id) if as_json else show_claim(claim)
    counts = [f"{len(list(same))} {verdict}" for verdict, same in groupby(claim.verdict for claim in report.claims)]
    say(", ".join(counts) + "." if counts else "Nothing was checked: the draft holds no claims.", err=True)
    show_remarks(report, err=as_json)
    raise Exit(not report.claims or any(claim.verdict != "supported" or claim.conflicts for claim in report.claims))


def _check_pairs(library: Library, file: Path, as_json: bool) -> bool:
    """Whether all are supported."""
    from ..lists import read_pairs

    pairs, supported = read_pairs(file.name, file.read_bytes()), True
    with progress_bar() as progress:
        for done in range(0, len(pairs), _PAIRS_AT_ONCE):
            progress(Progress("Checking", done, len(pairs)))
            batch = pairs[done : done + _PAIRS_AT_ONCE]
            for pair, claim in zip(batch, library.check_pairs((p.claim, p.evidence) for p in batch), strict=True):
                supported &= claim.verdict == "supported"
                if as_json:
                    emit({key: getattr(claim, key) for key in ("verdict", "score", "reason", "deciding")}, id=pair.id)
                else:
                    say(f"{pair.id}: {claim.verdict} ({claim.score:.0%}): {claim.reason}")
    return supported

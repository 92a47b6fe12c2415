"""Commands that change or list a library's documents."""

import sys
from collections import Counter
from contextlib import ExitStack, redirect_stdout
from functools import partial
from typing import Annotated, TextIO

from typer import Argument, Exit, Option

from ...core.records import FileReport
from .options import Folder, Json, Password, open_library
from .terminal import emit, progress_bar, say

Name = Annotated[str, Argument(metavar="DOCUMENT", help="A name from `quoth docs`.")]


def show_report(report: FileReport, as_json: bool, out: TextIO | None = None) -> None:
    if as_json:
        emit(report, out)
    elif report.status != "unchanged" or report.unread_pages:
        pages = f"unread pages: {', '.join(map(str, report.unread_pages))}" if report.unread_pages else ""
        remarks = "; ".join(filter(None, (report.reason, pages)))
        colour = "red" if report.status == "failed" else "yellow" if remarks else None
        say(f"{report.status:9} {report.document}{': ' * bool(remarks)}{remarks}", colour=colour)


def ingest(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files and folders.")],
    watch: Annotated[bool, Option("--watch", help="Keep following them until Ctrl-C.")] = False,
    password: Password = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Send the files to this Ray cluster to be read.")] = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Add new files, replace edited ones, and drop those deleted from a folder."""
    library, show = open_library(folder), partial(show_report, as_json=as_json)
    with ExitStack() as stack:
        if ray and as_json:  # Ray announces a lost node on stdout.
            show = partial(show, out=sys.stdout)
            stack.enter_context(redirect_stdout(sys.stderr))
        if watch:
            for reports in library.watch(*paths, password=password, ray=ray, on_file=show):
                _summarise(reports)
        progress = stack.enter_context(progress_bar())
        reports = library.ingest(paths, password=password, ray=ray, progress=progress, on_file=show)
    _summarise(reports)
    raise Exit(any(report.status == "failed" for report in reports))


def _summarise(reports: list[FileReport]) -> None:
    counts = Counter(report.status for report in reports)
    say(", ".join(f"{count:,} {status}" for status, count in counts.items()) + ".", err=True)


def docs(folder: Folder = None, as_json: Json = False) -> None:
    """List the documents, with whatever could not be read."""
    documents = open_library(folder).documents()
    for document in documents:
        if as_json:
            emit(document)
            continue
        counts = {"pages": document.page_count, "passages": document.passage_count}
        sizes = ", ".join(f"{unit}: {count:,}" for unit, count in counts.items() if count)
        say(f"{document.document}  ({sizes or 'not searched'})")
        pages = f"unread pages: {', '.join(map(str, document.unread_pages))}" if document.unread_pages else ""
        for remark in filter(None, (document.error, pages, *document.warnings)):
            say(f"  {remark}", colour="yellow")
    if not documents:
        say("The library is empty. Add files with `quoth ingest PATH`.", err=True)


def show(
    document: Name,
    version: Annotated[int | None, Option(min=1, max=2**62, help="An earlier version, as a citation names it.")] = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Print the text that citations point into."""
    shown = open_library(folder).show(document, version)
    if as_json:
        emit(vars(shown) | {"pages": [page._asdict() for page in shown.pages]})
        return
    if not shown.pages:
        say(shown.text)
    for page in shown.pages:
        say(f"--- page {page.page}" + f", printed as {page.label}" * (page.label != str(page.page)), dim=True)
        say(shown.text[page.start : page.end].strip())


def remove(
    document: Name,
    purge: Annotated[bool, Option("--purge", help="Also erase its text from saved answers. Cannot be undone.")] = False,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Stop searching a document. Your own file is not touched."""
    for report in open_library(folder).remove(document, purge=purge):
        show_report(report, as_json)

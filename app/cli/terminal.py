"""Writing to the terminal: results on stdout, progress on stderr, and users' text never as control codes."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any, TextIO

import typer

if TYPE_CHECKING:
    from ...index.store import Report

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Escape sequences and direction overrides are spelled out, so that they cannot redraw the screen."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "", *, colour: str | None = None, bold: bool = False, dim: bool = False, err: bool = False) -> None:
    styled = typer.style(harmless(text), fg=colour, bold=bold or None, dim=dim or None)
    typer.echo(styled, file=sys.stderr if err else sys.stdout)


def emit(record: Any, out: TextIO | None = None, /, **first: Any) -> None:
    """One line of JSON. The keys of `first` lead, and win."""
    values = asdict(record) if is_dataclass(record) and not isinstance(record, type) else record
    print(json.dumps(first | values | first, default=str), file=out, flush=True)


@contextmanager
def progress_bar() -> Iterator[Report]:
    """A bar with the time left, one stage at a time. Without a terminal there is nothing to draw on."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    from ...core import records

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    ) as bar:

        def report(step: records.Progress) -> None:
            if not bar.tasks or bar.tasks[0].description != step.stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(step.stage, total=step.total or None)
            bar.update(bar.task_ids[0], completed=step.done)

        yield report

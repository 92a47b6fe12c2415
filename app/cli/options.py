"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from ..library import Library


class ModeName(StrEnum):
    quote = "quote"
    write = "write"
    thorough = "thorough"


Folder = Annotated[
    Path | None,
    Option("--library", metavar="DIR", help="The library's folder. Else $QUOTH_LIBRARY, else your data folder."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Within = Annotated[
    list[str] | None, Option("--in", metavar="GLOB", help="Only documents with a matching name. May be repeated.")
]
Questions = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, metavar="FILE", help="A list of questions: JSON Lines, text, CSV or XLSX."),
]
Password = Annotated[str | None, Option(envvar="QUOTH_PASSWORD", help="Opens locked PDFs. It is never stored.")]
ModeOption = Annotated[ModeName, Option(help="Quote the sources, write from them, or search further and vote.")]
Server = Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server.")]
Model = Annotated[str | None, Option(metavar="NAME", help="A hub name, a folder, or the server's name for it.")]
Temperature = Annotated[float | None, Option(help="0, the default, is greedy.")]
TopP = Annotated[float | None, Option(help="For sampling.")]
TopK = Annotated[int | None, Option(help="For sampling.")]
RepetitionPenalty = Annotated[float | None, Option(help="For sampling.")]
Seed = Annotated[int | None, Option(help="For sampling.")]


def open_library(folder: Path | None, **settings: Any) -> Library:
    """Commands import the library only when they run, which keeps `--help` quick."""
    from ..library import Library

    return Library(folder, **settings)

"""`quoth doctor`."""

from typing import Annotated

from typer import Exit, Option

from .options import Folder, Json, Model, Server, open_library
from .terminal import emit, progress_bar, say


def doctor(
    fetch: Annotated[bool, Option("--fetch", help="Download the models, so that Quoth works offline.")] = False,
    reembed: Annotated[bool, Option("--reembed", help="Switch the library to the embedder now set.")] = False,
    server: Server = None,
    model: Model = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Check the device, models, database and originals, and rebuild the indexes."""
    from ..doctor import examine

    library, healthy = open_library(folder, server=server, model=model), True
    with progress_bar() as progress:
        if reembed:
            library.reembed(progress)
        for finding in examine(library.store, library.settings, progress, fetch=fetch):
            healthy &= finding.ok
            if as_json:
                emit(finding)
            else:
                status, colour = ("ok", None) if finding.ok else ("PROBLEM", "red")
                say(f"{status:8}{finding.check:10}{finding.detail}", colour=colour)
    raise Exit(not healthy)

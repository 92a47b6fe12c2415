"""The command that serves the page."""

import os
import secrets
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from ...core.errors import UsageError
from . import options as o
from .terminal import say


def serve(
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", exists=True, help="Files and folders to ingest first.")
    ] = None,
    sample: Annotated[bool, Option("--sample", help="Open the sample, in a library of its own.")] = False,
    port: Annotated[int | None, Option(min=0, max=65535, help="Else 8765 or, if that is busy, a free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    server: o.Server = None,
    model: o.Model = None,
    folder: o.Folder = None,
) -> None:
    """Open the workspace in your browser. Only this computer can reach it, and only with the printed link."""
    if sample and paths:
        raise UsageError("Give either --sample or paths: your own files never go into the sample's library.")
    from ..web import server as web
    from ..web.browser import open_privately
    from ..web.workspace import Workspace

    listener = web.listen(port)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
    link = f"http://{web.ADDRESS}:{port}/?token={token}"
    workspace = Workspace(folder, sample=sample, server=server, model=model)
    app = web.build_app(workspace, token, port)
    if paths:
        workspace.first.ingest(paths)
    private = TemporaryDirectory(prefix="quoth-")

    def on_ready() -> None:
        say(f"Quoth is serving the library at {workspace.first.library.folder}. Ctrl-C stops it.", err=True)
        say(link, bold=True)
        workspace.warming.start()
        if not no_browser:
            open_privately(link, Path(private.name))

    def stop(*_: object) -> None:
        # A normal exit would wait for a model's step or download. Writes are transactions, so none is half done.
        private.cleanup()
        os._exit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    web.run(app, listener, on_ready)

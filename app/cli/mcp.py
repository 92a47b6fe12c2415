"""`quoth mcp`."""

from contextlib import suppress

from . import options as o


def mcp(
    mode: o.ModeOption = o.ModeName.write, server: o.Server = None, model: o.Model = None, folder: o.Folder = None
) -> None:
    """Give an assistant search, ask and check tools, over MCP on standard input and output."""
    from ..assistant import build_server

    with suppress(KeyboardInterrupt):
        build_server(o.open_library(folder, server=server, model=model), mode.value).run("stdio")

"""The web server: the page and its routes, behind the guard, on loopback."""

import errno
import socket
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial

import streamlit as st
import uvicorn
from starlette.routing import BaseRoute, Mount
from starlette.types import ASGIApp

from ...core.errors import UsageError
from ..api.routes import build_api
from . import downloads, shell, uploads
from .configuration import configure
from .guard import Guard
from .workspace import Workspace

ADDRESS = "127.0.0.1"
USUAL_PORT = 8765


def build_app(workspace: Workspace, token: str, port: int) -> ASGIApp:
    """Everything that is served. A route in this list is behind the guard; `workspace.first.library` is the library."""
    routes: list[BaseRoute] = [
        downloads.route(workspace),
        uploads.route(workspace),
        Mount("/api", build_api(workspace.first.library, is_sample=workspace.first.is_sample)),
    ]
    configure(port)
    page = st.App(partial(shell.draw, workspace), routes=routes, on_script_error=shell.explain)
    return Guard(page, token, port)


def listen(port: int | None) -> socket.socket:
    """Without a port, the usual one or, if that is busy, any free one."""
    try:
        return socket.create_server((ADDRESS, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((ADDRESS, 0))
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise UsageError(f"Could not listen on port {port}: {cause}. Choose another, or leave out --port.") from error


def run(app: ASGIApp, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve until the process ends. Signals are left to the caller."""

    class Server(uvicorn.Server):
        @contextmanager
        def capture_signals(self) -> Generator[None]:
            yield

        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                on_ready()

    # Connections inherit this. Without it, each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # An access log would hold the token.
    Server(uvicorn.Config(app, log_level="error", access_log=False, proxy_headers=False)).run([listener])

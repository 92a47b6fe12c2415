"""A real `quoth serve`, and a real browser to drive it with."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from typing import NamedTuple

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
QUOTH = [sys.executable, "-P", "-c", "from quoth.app.cli.main import main; main()"]


class Served(NamedTuple):
    """`url` has no closing slash."""

    url: str
    token: str
    process: subprocess.Popen

    @property
    def link(self):
        return f"{self.url}/?token={self.token}"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}


@contextmanager
def serving(*arguments, options=("--no-browser", "--port", "0"), env=None, cwd=None):
    """Runs `quoth serve ARGUMENTS` on a free port, and stops it with Ctrl-C."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*QUOTH, "serve", *options, *map(str, arguments)]
        environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment, cwd=cwd or folder
        ) as process:
            try:
                url, found, token = process.stdout.readline().strip().partition("/?token=")
                assert found, "The server printed no link."
                yield Served(url, token, process)
            finally:
                process.send_signal(signal.SIGINT)
                try:
                    process.wait(30)
                finally:
                    process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)

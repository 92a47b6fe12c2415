"""Opens the page in the user's browser."""

import os
import sys
import threading
import webbrowser
from html import escape
from pathlib import Path


def open_privately(link: str, private_folder: Path) -> None:
    """Other users can read a command line, so the browser is given a file that leads to the link."""
    has_screen = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if not has_screen:  # A text browser would take over the terminal, and could not show the page.
        return
    page = private_folder / "open.html"
    page.touch(0o600)
    page.write_text(
        f'<!doctype html><title>Quoth</title><meta http-equiv="refresh" content="0;url={escape(link)}">'
        f'<a href="{escape(link)}">Open Quoth</a>',
        "utf-8",
    )
    threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()

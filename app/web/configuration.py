"""Streamlit's options, which only Quoth sets."""

import os
from typing import Any

from streamlit import config

from ...core.privacy import switch_off_telemetry
from ...ingest import limits

_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.level": "warning",
    "runner.postScriptGC": False,  # With torch loaded, a full collection takes longer than drawing a page.
    "server.address": "127.0.0.1",
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": limits.FILE_BYTES // 1_000_000,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "0.45rem",
    "theme.headingFont": "serif",
    "theme.showSidebarBorder": True,
    "theme.showWidgetBorder": True,
}
# Light, then dark.
_COLOURS = {
    "primaryColor": ("#1d6570", "#2f8794"),
    "linkColor": ("#1d6570", "#7cc7d2"),
    "backgroundColor": ("#faf9f6", "#16191c"),
    "secondaryBackgroundColor": ("#ffffff", "#1e2226"),
    "textColor": ("#22272b", "#e3e5e4"),
    "borderColor": ("#dedbd2", "#353b41"),
    "sidebar.backgroundColor": ("#f2f0ea", "#111315"),
    "sidebar.secondaryBackgroundColor": ("#faf9f6", "#1e2226"),
    "greenTextColor": ("#1f6b3f", "#7fd19d"),
    "orangeTextColor": ("#8a5200", "#eab866"),
    "redTextColor": ("#ab2a22", "#f4948b"),
    "violetTextColor": ("#6a43a5", "#c0a5ee"),
    "grayTextColor": ("#5f666b", "#a2a9ae"),
}


def configure(port: int) -> None:
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]
    switch_off_telemetry()
    # Streamlit has no switch to ignore its files. The working folder may be someone else's: its config.toml could
    # open a route, and its secrets.toml is copied into the environment, where it could name a model server.
    config.get_config_files = lambda file_name: []
    themes = {
        f"theme.{theme}.{name}": colour
        for name, colours in _COLOURS.items()
        for theme, colour in zip(("light", "dark"), colours, strict=True)
    }
    config.get_config_options(force_reparse=True, options_from_flags=_OPTIONS | themes | {"server.port": port})

"""Quoth answers questions from your own documents, and proves each sentence."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .app.library import Library
    from .core.errors import QuothError
    from .core.records import Answer, Citation, Claim, Document, FileReport, Passage, Progress

__all__ = ["Answer", "Citation", "Claim", "Document", "FileReport", "Library", "Passage", "Progress", "QuothError"]


def __getattr__(name: str) -> object:
    """Imports on first use, so that `quoth --help` and the parsing workers do not load the whole pipeline."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = {"Library": ".app.library", "QuothError": ".core.errors"}.get(name, ".core.records")
    return getattr(import_module(home, __name__), name)

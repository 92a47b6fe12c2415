"""Tells whether an index folder is whole, and how far along the library's changes it is."""

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from ..core.atomic import replacing
from ..core.database import Database

# Raise it when the indexes would be built differently: they are then built again.
_FORMAT = 2
_NAME = "seal.json"


class Change(NamedTuple):
    id: int = 0
    token: str = ""


def latest_change(database: Database) -> Change:
    return Change(*database.row("SELECT id, token FROM changes ORDER BY id DESC LIMIT 1") or ())


def _files(folder: Path) -> dict[str, list[int]]:
    stats = {path.name: path.stat() for path in folder.iterdir() if path.name != _NAME and path.name[0] != "."}
    return {name: [stat.st_size, stat.st_mtime_ns] for name, stat in stats.items()}


def seal(folder: Path, change: Change) -> None:
    content = json.dumps({"format": _FORMAT, "change": change, "files": _files(folder)})
    with replacing(folder / _NAME) as partial:
        partial.write_text(content)


def sealed_at(folder: Path, database: Database) -> Change | None:
    """The last change in the index. None if it is missing, damaged, half-written or of another history."""
    try:
        found: Any = json.loads((folder / _NAME).read_bytes())
        change = Change(*found["change"])
        whole = found["format"] == _FORMAT and found["files"] == _files(folder)
    except OSError, ValueError, KeyError, TypeError:
        return None
    token = database.value("SELECT token FROM changes WHERE id = ?", change.id) or ""
    return change if whole and token == change.token else None


def empty(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700)

"""Finds the files to ingest, and notices when they change."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import ReadError, UsageError
from . import limits

if TYPE_CHECKING:
    from llama_index.core.schema import Document

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
# Some file systems keep times to two seconds, so a younger file could change again without its time changing.
_SETTLED_NS = 2_000_000_000


@dataclass(frozen=True)
class Candidate:
    """A file on offer. `source` is its identity, and `names` are what it might be called, best first."""

    source: str
    names: tuple[str, ...]
    load: Callable[[], bytes]
    size: int = 0
    stamp: str | None = None
    mount: str | None = None
    by_name: bool = True
    passed_over: str | None = None


@dataclass
class Scan:
    """`closed` holds the subfolders that could not be listed, and why."""

    candidates: list[Candidate] = field(default_factory=list)
    closed: dict[str, str] = field(default_factory=dict)


def storable(path: Path | str) -> str:
    """A path as text that can be saved: bytes that are not UTF-8 are written as escapes."""
    return os.fsencode(path).decode(errors="backslashreplace")


def in_memory(name: str, data: bytes, origin: str = "upload") -> Candidate:
    """Bytes from a page or a program. The name is only a label: it is never opened as a path."""
    name = name.encode(errors="backslashreplace").decode()
    return Candidate(f"{origin}:{name}", (name, f"{origin}/{name}"), lambda: _within_limit(data), len(data))


def from_llamaindex(document: Document) -> Candidate:
    """Its text as a file. A connector gives each page of a file as a document, so the page is part of the name."""
    if not hasattr(document, "get_content"):
        raise UsageError(f"Cannot ingest a {type(document).__name__}. Give paths or LlamaIndex Documents.")
    metadata = document.metadata
    label = next((str(metadata[key]) for key in ("file_name", "title", "url") if metadata.get(key)), document.id_)
    page = f", page {metadata['page_label']}" if "page_label" in metadata else ""
    name = f"{label}{page}" if not page and label.endswith((".md", ".txt")) else f"{label}{page}.txt"
    data = document.get_content().encode("utf-8-sig", "replace")
    candidate = in_memory(name, data, "llamaindex")
    # An id that LlamaIndex made up changes with every load, and a title is not unique: then the text is the identity.
    chosen_id = None if re.fullmatch(r"[0-9a-f-]{36}", document.id_) else document.id_
    where = chosen_id or metadata.get("file_path") or metadata.get("url") or hashlib.sha256(data).hexdigest()
    return replace(candidate, source=f"llamaindex:{where}{page}")


def on_disk(path: Path, root: Path, mount: str, *, by_name: bool) -> Candidate:
    parts, depth = path.parts[1:], len(path.relative_to(root).parts)
    names = tuple(storable("/".join(parts[-count:])) for count in range(depth, min(depth + 2, len(parts)) + 1))
    size, stamp, passed_over = 0, None, None
    try:
        found = path.stat()
        size = found.st_size
        if not stat.S_ISREG(found.st_mode):
            passed_over = "it is not an ordinary file"
        elif not by_name and path.is_symlink() and not path.resolve().is_relative_to(root):
            passed_over = "it is a link that leads out of the folder; ingest it by name to include it"
        elif time.time_ns() - found.st_ctime_ns > _SETTLED_NS:
            stamp = f"{size} {found.st_mtime_ns} {found.st_ctime_ns}"
    except OSError:
        pass  # Loading it fails in the same way, and reports why.
    return Candidate(storable(path), names, lambda: load(path), size, stamp, mount, by_name, passed_over)


def scan(folder: Path, library: Path) -> Scan:
    found = Scan()
    for directory, names in _walk(folder, library, found.closed):
        mount = mount_of(directory)
        found.candidates += [on_disk(directory / name, folder, mount, by_name=False) for name in names]
    return found


def fingerprint(paths: list[Path], library: Path) -> list[object]:
    """Differs whenever a file at or below the paths has come, gone or changed."""
    marks: list[object] = []
    for path in paths:
        walked = (directory / name for directory, names in _walk(path, library, {}) for name in names)
        for file in walked if path.is_dir() else [path]:
            try:
                found = file.stat()
                marks.append((file, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
            except OSError:
                marks.append(file)
    return marks


def mount_of(folder: Path) -> str:
    return storable(next((above for above in (folder, *folder.parents) if os.path.ismount(above)), folder.anchor))


def load(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise ReadError(f"it could not be opened: {error.strerror}") from error


def _within_limit(data: bytes) -> bytes:
    _check_size(len(data))
    return data


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise ReadError(f"it has {size / 1e6:,.0f} MB, and the limit is {limits.FILE_BYTES / 1e6:,.0f} MB")


def _walk(folder: Path, library: Path, closed: dict[str, str]) -> Iterator[tuple[Path, list[str]]]:
    """Visible files, folder by folder. A link to a folder counts as a file, so that it is reported."""

    def note(error: OSError) -> None:
        closed[storable(error.filename)] = error.strerror or "unknown cause"

    def shown(names: list[str]) -> list[str]:
        return sorted(n for n in names if not n.startswith((".", "~$")) and n.lower() not in _SYSTEM_FILES)

    for top, folders, files in os.walk(folder, onerror=note):
        directory = Path(top)
        if directory == library:
            folders.clear()
            continue
        folders[:] = shown(folders)
        yield directory, shown([*files, *(name for name in folders if (directory / name).is_symlink())])

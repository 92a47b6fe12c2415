"""Examines a library and this machine, and repairs what can be made again."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import cast, get_args

from ..core import models
from ..core.encoders import encoder
from ..core.errors import LibraryError, ModelError, QuothError
from ..core.networks import Job
from ..core.settings import Settings
from ..grounding.profiles import uses_referee, writer_name
from ..grounding.writer import Writer
from ..index.store import Report, Store


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str


def examine(store: Store, settings: Settings, progress: Report, *, fetch: bool = False) -> Iterator[Finding]:
    checks: dict[str, Callable[[], str]] = {"device": partial(_device, settings)}
    checks |= {job: partial(_model, job, settings, fetch) for job in (*get_args(Job), "writer")}
    checks |= {"database": partial(_database, store), "originals": partial(_originals, store, progress)}
    checks["indexes"] = partial(_indexes, store, progress)
    for name, check in checks.items():
        try:
            yield Finding(name, True, check())
        except QuothError as error:
            yield Finding(name, False, str(error))
            if name == "database":  # Nothing may be deleted or rebuilt on the word of a damaged database.
                return


def _device(settings: Settings) -> str:
    device = models.device_for(settings.device)
    return f"{device}, {str(models.precision(device)).removeprefix('torch.')}"


def _model(job: str, settings: Settings, fetch: bool) -> str:
    if job == "writer" and settings.server:
        Writer(settings).write("What colour is the door?", ["The door is green."], [])
        return f"{settings.model} answers at {settings.server}"
    if job == "referee" and not uses_referee(settings):
        return "not used"
    name = writer_name(settings) if job == "writer" else getattr(settings, job)
    if not fetch and models.on_disk(name) is None:
        raise ModelError(f"{name} is not on this machine yet. `quoth doctor --fetch` downloads it.")
    if job == "writer":
        from ..grounding.local import loaded

        return f"{models.identity(name)} ({loaded(name, settings.device).runtime})"
    return f"{models.identity(name)} ({encoder(name, cast(Job, job), settings.device).network.runtime})"


def _database(store: Store) -> str:
    database = store.database
    verdict = database.value("PRAGMA integrity_check(1)")
    if verdict != "ok" or database.row("PRAGMA foreign_key_check"):
        cause = "a record refers to one that is missing" if verdict == "ok" else verdict
        raise LibraryError(f"{database.path} is damaged ({cause}). Restore the library's folder from a backup.")
    return f"{database.path} is sound (format {database.value('PRAGMA user_version')})"


def _originals(store: Store, progress: Report) -> str:
    with store.writing(progress):
        store.documents.sweep_originals()
        kept = store.database.rows(
            """SELECT DISTINCT v.sha256, d.name FROM versions v JOIN documents d ON d.id = v.document
               WHERE v.reading IS NOT NULL ORDER BY d.name"""
        )
        damaged = []
        for sha256, name in kept:
            path = store.originals.path(sha256)
            if not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
                damaged.append(name)
    if damaged:
        raise LibraryError(f"The kept copy is missing or altered for: {', '.join(damaged)}. Ingest each again by name.")
    return f"all {len(kept):,} match their hashes"


def _indexes(store: Store, progress: Report) -> str:
    with store.writing(progress):
        if store.has_passages():
            store.check_embedder()
        pending = store.unembedded()
        store.embed_pending(progress)
        store.rebuild_indexes()
    return "rebuilt" + f", after embedding {pending:,} passages that an ingest had left" * bool(pending)

"""A bundle: a zip of the records, the cited originals, their text, and a manifest of hashes."""

import hashlib
import io
import re
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from pydantic import TypeAdapter

from ...core.errors import UsageError
from ..answers import PURGED, cited
from ..views import cited_version, original
from .dossier import Dossier
from .records import write_json

MANIFEST, RECORDS = "manifest.json", "records.json"
MOST_JSON_BYTES = 250_000_000
# What any bundle may unpack to. A larger one is stored without compression, so that it cannot look like a zip bomb.
FREE_BYTES = 500_000_000


@dataclass(frozen=True, kw_only=True)
class Held:
    """A cited version. `original` and `text` name its two files in the bundle."""

    version: int
    document: str
    sha256: str
    reader: str
    title: str
    original: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """`files` holds the SHA-256 of every other file, so the manifest's own hash stands for the whole bundle."""

    format: Literal["quoth-bundle/1"]
    versions: tuple[Held, ...]
    files: dict[str, str]


@cache
def manifest_type() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


def write_bundle(dossier: Dossier) -> bytes:
    store, versions = dossier.store, []
    files = {RECORDS: write_json(dossier)}
    if len(files[RECORDS]) > MOST_JSON_BYTES:
        raise UsageError(f"The records are past a bundle's limit of {MOST_JSON_BYTES:,} bytes. Export fewer answers.")
    paths: dict[int, tuple[str, str]] = {}
    for citation in {c.version: c for answer in dossier.answers for c in cited(answer) if c.quote != PURGED}.values():
        version = cited_version(store, citation)
        if version.reading not in paths:
            name = f"{len(paths) + 1}-{_portable(version.document)}"
            paths[version.reading] = source, text = f"originals/{name}", f"texts/{name}.txt"
            files[source], files[text] = original(store, version), store.texts.text(version.reading).encode()
        versions.append(
            Held(
                version=version.id,
                document=version.document,
                sha256=version.sha256,
                reader=store.database.value("SELECT reader FROM readings WHERE id = ?", version.reading),
                title=version.title,
                original=paths[version.reading][0],
                text=paths[version.reading][1],
            )
        )
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    manifest = Manifest(format="quoth-bundle/1", versions=tuple(versions), files=hashes)
    files = {MANIFEST: manifest_type().dump_json(manifest, indent=2) + b"\n"} | files
    output = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if sum(map(len, files.values())) <= FREE_BYTES else zipfile.ZIP_STORED
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()


def digest(bundle: bytes) -> str:
    """Of a bundle that `write_bundle` has just made: what its sender passes on, and `verify` prints."""
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return hashlib.sha256(archive.read(MANIFEST)).hexdigest()


def _portable(document: str) -> str:
    """A file name that is harmless wherever the bundle is unzipped."""
    path = PurePosixPath(re.sub(r"[^\w./-]", "_", document))
    return path.stem[:50] + path.suffix[:10]

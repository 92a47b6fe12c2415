"""Reads a bundle's files into memory, within limits. Nothing is extracted, so its names are never paths."""

import hashlib
import json
import zipfile
import zlib
from collections import Counter
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError

from ...core.errors import ReadError
from ...ingest import limits
from ..exports.bundle import FREE_BYTES

_GROWTH = 20
# The zip module unpacks bzip2 and LZMA with no bound on one step.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError, OverflowError)


class Unpacker:
    def __init__(self, file: IO[bytes]) -> None:
        self._allowed = FREE_BYTES + _GROWTH * file.seek(0, 2)
        try:
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE as error:
            raise ReadError("it is not a zip file, or is cut short") from error
        entries = [entry for entry in self._zip.infolist() if entry.file_size or not entry.filename.endswith("/")]
        limits.check(len(entries), limits.PARTS, "zipped files")
        self._left = self._allowed
        self._spend(sum(entry.file_size for entry in entries))
        self._left = 2 * self._allowed  # Each file is read once for its hash and once for its content.
        self.names = [entry.filename for entry in entries]
        if twice := _repeated(self.names):
            raise ReadError(f"it holds two files named {twice}, and programs differ in which one they show")

    def read(self, name: str, most: int = limits.FILE_BYTES) -> bytes:
        try:
            entry = self._zip.getinfo(name)
        except KeyError:
            raise ReadError(f"{name} is missing") from None
        if entry.file_size > most:
            raise ReadError(f"{name} is past the limit of {most:,} bytes")
        if entry.flag_bits & 1 or entry.compress_type not in _METHODS:
            raise ReadError(f"{name} is encrypted, or packed in a way that Quoth never packs")
        self._spend(entry.file_size)
        try:
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)  # With a size, no more than that is ever unpacked.
        except _DAMAGE as error:
            raise ReadError(f"{name} is damaged ({error})") from error

    def sha256(self, name: str) -> str:
        return hashlib.sha256(self.read(name)).hexdigest()

    def _spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise ReadError(f"it unpacks past the limit of {self._allowed:,} bytes for a bundle of its size")


def parsed[Record](name: str, data: bytes, kind: TypeAdapter[Record]) -> Record:
    def unambiguous(pairs: list[tuple[str, Any]]) -> None:
        if len(dict(pairs)) < len(pairs):
            raise ReadError(f"{name} gives {_repeated([key for key, _ in pairs])!r} twice in one record")

    try:
        record = kind.validate_json(data, strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"])) or "its start"
        raise ReadError(f"{name} is damaged, or is from a newer Quoth (at {where}: {first['msg']})") from None
    json.loads(data, object_pairs_hook=unambiguous)
    return record


def _repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)

"""Zip files of XML parts: Office files and EPUB. Nothing outside the file is ever opened."""

import io
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from ...core.errors import ReadError
from .. import limits

__all__ = ["Archive", "Element", "Relation", "attribute", "name_of", "resolve"]

_OLE = b"\xd0\xcf\x11\xe0"
_SAFELY = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
    "huge_tree": True,
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, NotImplementedError, etree.XMLSyntaxError)


class Relation(NamedTuple):
    """A link from one part to another. `kind` is the last word of its type, such as "footnotes"."""

    kind: str
    part: str


def name_of(element: Element) -> str:
    """The tag without its namespace, which differs between Office's transitional and strict forms."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """An attribute that has a namespace, whichever that is."""
    suffix = "}" + name
    return default if element is None else next((str(v) for k, v in element.items() if k.endswith(suffix)), default)


class Archive:
    def __init__(self, data: bytes, kind: str) -> None:
        self._kind = kind
        if data.startswith(_OLE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise ReadError("it is protected by a password: save a copy without one")
            raise ReadError(f"it is in an old Office format or needs a password: open it and save it as {kind}")
        if not data.startswith(b"PK"):
            raise ReadError(f"it is not a real {kind} file: open it and save it as one")
        with self._unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        entries = self._zip.infolist()
        limits.check(len(entries), limits.PARTS, "zipped parts")
        limits.check(sum(entry.file_size for entry in entries), limits.UNPACKED_BYTES, "unpacked bytes")
        self._entries = {unquote(entry.filename).replace("\\", "/").lower(): entry for entry in entries}
        self._unpacked = 0

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        with self._unpacking(), self._open(part) as stream:
            limits.check(self._entries[part.lower()].file_size, limits.PART_BYTES, "bytes in one zipped part")
            return stream.read()

    def xml(self, part: str) -> Element:
        with self._unpacking():
            return etree.fromstring(self.read(part), etree.XMLParser(**_SAFELY))

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """The elements with these names, each freed once it has been looked at."""
        with self._unpacking(), self._open(part) as stream:
            for _, element in etree.iterparse(stream, tag=[f"{{*}}{name}" for name in names], **_SAFELY):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            entry.get("Id"): Relation(entry.get("Type", "").rpartition("/")[2], resolve(part, entry.get("Target", "")))
            for entry in (self.xml(listing) if listing in self else ())
            if entry.get("TargetMode") != "External"
        }

    def related(self, part: str, *kinds: str) -> list[str]:
        return [found.part for found in self.relations(part).values() if found.kind in kinds and found.part in self]

    def main_part(self, root_name: str) -> tuple[str, Element]:
        for part in self.related("", "officeDocument"):
            if name_of(root := self.xml(part)) == root_name:
                return part, root
        raise ReadError(f"it is not a real {self._kind} file: open it and save it as one")

    def _open(self, part: str) -> IO[bytes]:
        entry = self._entries.get(part.lower())
        if entry is None:
            raise ReadError(f"the file is damaged: its part {part} is missing")
        if entry.flag_bits & 1:
            raise ReadError("it is protected by a password: save a copy without one")
        # One part can be named many times over.
        self._unpacked += entry.file_size
        limits.check(self._unpacked, limits.UNPACKED_BYTES, "unpacked bytes")
        return self._zip.open(entry)

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise ReadError(f"the file is damaged or cut short ({error})") from error


def resolve(part: str, target: str) -> str:
    """The name of the part that `target` points at from `part`."""
    path = unquote(target.partition("#")[0]).replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), path)).lstrip("/")

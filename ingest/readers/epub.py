"""EPUB: the chapters of the spine, in order."""

from ...core.errors import ReadError
from ...core.reading import Reading
from ..builder import Builder
from .archive import Archive, resolve
from .decoding import decode
from .html import add_html


def read_epub(data: bytes) -> Reading:
    archive = Archive(data, ".epub")
    rootfile = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
    if rootfile is None:
        raise ReadError("the file is damaged: it names no book")
    path = resolve("", rootfile.get("full-path", ""))
    package = archive.xml(path)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    locked = _encrypted(archive)
    builder = Builder()
    builder.add("heading", package.findtext(".//{*}title") or "", level=1)
    for reference in dict.fromkeys(entry.get("idref") for entry in package.iterfind("{*}spine/{*}itemref")):
        item = items.get(reference)
        part = reference if item is None else resolve(path, item.get("href", ""))
        if part in locked:
            raise ReadError("it is protected by DRM, and opens only in its seller's app")
        if item is None or part not in archive:
            builder.warnings.append(f"chapter {part} is missing from the file")
        elif item.get("media-type", "").endswith(("html", "xml")):
            add_html(builder, decode(archive.read(part)), below=1)
        else:
            builder.warnings.append(f"chapter {part} is not text, and was not read")
    return builder.reading()


def _encrypted(archive: Archive) -> set[str]:
    listing = "META-INF/encryption.xml"
    entries = archive.xml(listing).iter("{*}CipherReference") if listing in archive else ()
    return {resolve("", entry.get("URI", "")) for entry in entries}

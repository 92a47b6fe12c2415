"""Bytes to text."""

import re

import chardet

from ...core.errors import ReadError

_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]+m")


def without_colours(data: bytes) -> bytes:
    """Saved terminal output, such as a log, without its colour codes."""
    return _COLOUR_CODE.sub(b"", data)


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, without its byte order mark."""
    data = without_colours(data)
    encoding = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True, compat_names=False)["encoding"]
    if encoding is None:
        raise ReadError("it holds binary data, not text")
    return data.decode(encoding, "replace").removeprefix("\ufeff").replace("\0", "")

"""Bytes to text."""

import re

import chardet

from ...core.errors import ReadError

# Terminal colour codes, as in saved logs, and the NULs that pad fixed-width exports.
UNSHOWN = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\x00")


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, without its byte order mark."""
    encoding = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True, compat_names=False)["encoding"]
    if encoding is None:
        raise ReadError("it holds binary data, not text")
    return UNSHOWN.sub("", data.decode(encoding, "replace").removeprefix("\ufeff"))

"""Bytes to text."""

import chardet

from ...core.errors import ReadError


def decode(data: bytes) -> str:
    """The text of a file in any common encoding, without its byte order mark."""
    encoding = chardet.detect(data, max_bytes=max(len(data), 1), prefer_superset=True, compat_names=False)["encoding"]
    if encoding is None:
        raise ReadError("it holds binary data, not text")
    return data.decode(encoding, "replace").removeprefix("\ufeff")

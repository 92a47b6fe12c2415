"""The original files, each under its SHA-256."""

from collections.abc import Container
from pathlib import Path

from ..core.atomic import replacing
from ..core.errors import NotFoundError


class Originals:
    def __init__(self, library: Path) -> None:
        self.folder = library / "originals"

    def path(self, sha256: str) -> Path:
        return self.folder / sha256

    def keep(self, sha256: str, data: bytes) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        with replacing(self.path(sha256)) as partial:
            partial.write_bytes(data)

    def read(self, sha256: str) -> bytes:
        try:
            return self.path(sha256).read_bytes()
        except FileNotFoundError:
            raise NotFoundError(f"The library no longer holds the original file with hash {sha256}.") from None

    def sweep(self, wanted: Container[str]) -> None:
        """Delete all others, including what an interrupted ingest left."""
        for path in self.folder.glob("*"):
            if path.name not in wanted:
                path.unlink()

"""A host folder in the guest's tree, and what the guest has removed from one that it may not write."""

import json
import os
from pathlib import Path

import attrs

from psurt.errors import PsurtError
from psurt.files.paths import GuestPath


def write_atomically(path: Path, data: bytes) -> None:
    """After a kill or a full disk, `path` holds all of its old contents or all of the new."""
    pending = path.with_name(f".{path.name}.{os.getpid()}.new")
    try:
        with pending.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        pending.replace(path)
    finally:
        pending.unlink(missing_ok=True)


class Removed:
    """The folded paths at which the original is hidden, with everything below them."""

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._paths = set(json.loads(file.read_bytes())) if file.exists() else set()
        except (OSError, ValueError, TypeError) as error:
            raise PsurtError(
                f"{file} is damaged ({error}). Delete it, which brings back the files that the game had removed."
            ) from None

    def __contains__(self, key: str) -> bool:
        return key in self._paths

    def add(self, key: str) -> None:
        paths = {path for path in self._paths if not path.startswith(key + "/")} | {key}
        write_atomically(self._file, json.dumps(sorted(paths), indent=0).encode())
        self._paths = paths


@attrs.frozen
class Mount:
    """Writes go to `writable`. An `original` shows through it, and is never written."""

    path: GuestPath
    writable: str | None
    original: str | None = None
    removed: Removed | None = None

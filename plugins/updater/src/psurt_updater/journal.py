"""Renames that happen all or not at all.

They are written down before the first one, and the note is removed after the last. Whoever finds the note does the
rest, so the game is only ever started with none of them done, or all.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from psurt.sdk import FileTree, GuestPath, PsurtError, folders, write_atomically

FORMAT = 1
HOME = GuestPath.parse(folders.GAME)


class Move(NamedTuple):
    source: GuestPath
    target: GuestPath


def location(files: FileTree, data_dir: Path) -> Path:
    """The private copy's journal is reset with the copy. A run that writes in place has one of its own."""
    private = files.host_path(HOME) == data_dir.resolve() / "copy"
    return data_dir / "copy-state" / "update.json" if private else data_dir / "update-in-place.json"


def begin(files: FileTree, journal: Path, moves: Sequence[Move]) -> None:
    for move in moves:  # so that a power cut cannot leave the new name on an empty file
        _sync(files.host_path(move.source))
    journal.parent.mkdir(exist_ok=True)
    stored = {"format": FORMAT, "moves": [[str(move.source), str(move.target)] for move in moves]}
    write_atomically(journal, json.dumps(stored, indent=1).encode())
    _sync(journal.parent)


def finish(files: FileTree, journal: Path) -> list[Move]:
    """Does what is left of the journal's moves, and returns all of them."""
    moves = _read(journal)
    for source, target in moves:
        if not files.exists(source):
            continue
        if files.info(source).original:  # the download has moved, and uncovered an old one in the player's folder
            files.remove(source)
        else:
            files.rename(source, target, replace=True)
    for folder in {move.target.parent for move in moves}:
        if files.exists(folder):
            _sync(files.host_path(folder))
    journal.unlink()
    return moves


def _read(journal: Path) -> list[Move]:
    try:
        stored = json.loads(journal.read_bytes())
        if stored["format"] != FORMAT:
            raise PsurtError(f"{journal} was written by a later psurt (format {stored['format']}). Update psurt.")
        return [Move(GuestPath.parse(source), GuestPath.parse(target)) for source, target in stored["moves"]]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise PsurtError(
            f"{journal} is damaged, so the game may be half updated. "
            "Delete that file and let the game update again, or start afresh with `psurt games reset`."
        ) from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

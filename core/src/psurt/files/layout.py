"""A game's data folder, and the tree that is built on it.

format.json    {"format": 1}
drive_c/       the guest's C: drive, with the user's folders
copy/          the files that the game has written under its own folder
removed.json   the files of the original that the game has removed
"""

import json
from pathlib import Path

from psurt.errors import PsurtError
from psurt.files import folders
from psurt.files.mounts import Mount, Removed, write_atomically
from psurt.files.paths import GuestPath
from psurt.files.tree import FileTree

FORMAT = 1


def open_tree(install: Path, data_dir: Path, *, in_place: bool) -> FileTree:
    data_dir = data_dir.resolve()
    try:
        _check_format(data_dir / "format.json")
        for folder in folders.STANDARD:
            (data_dir / "drive_c").joinpath(*GuestPath.parse(folder).parts).mkdir(parents=True, exist_ok=True)
        (data_dir / "copy").mkdir(exist_ok=True)
    except OSError as error:
        raise PsurtError(f"cannot set up {data_dir}: {error.strerror}. Choose another --data-dir.") from None
    home = GuestPath.parse(folders.GAME)
    private = Mount(home, str(data_dir / "copy"), str(install), Removed(data_dir / "removed.json"))
    drive = Mount(GuestPath("C:"), str(data_dir / "drive_c"))
    return FileTree([drive, Mount(home, str(install)) if in_place else private], scratch=data_dir)


def _check_format(file: Path) -> None:
    if not file.exists():
        write_atomically(file, json.dumps({"format": FORMAT}).encode())
    try:
        stored = json.loads(file.read_bytes())["format"]
    except (ValueError, KeyError, TypeError):
        raise PsurtError(f"{file} is damaged. Delete it, and psurt writes it again.") from None
    if stored != FORMAT:
        raise PsurtError(f"{file.parent} was written by a later psurt (format {stored}). Update psurt.")

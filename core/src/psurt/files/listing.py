"""Case-blind look-up in host folders, from listings that are kept while a folder is unchanged."""

import os

import attrs

from psurt.files.paths import fold


@attrs.define
class _Listing:
    version: tuple[int, int]
    names: dict[str, str]


def _version(folder: str) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_ino, status.st_mtime_ns


class Listings:
    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}

    def names(self, folder: str, root: str) -> dict[str, str]:
        """The host's spelling for each folded name. Special files and links out of `root` are left out."""
        try:
            version = _version(folder)
            listing = self._listings.get(folder)
            if listing is None or listing.version != version:
                with os.scandir(folder) as entries:
                    names = sorted((entry.name for entry in entries if _is_visible(entry, root)), reverse=True)
                listing = self._listings[folder] = _Listing(version, {fold(name): name for name in names})
        except (FileNotFoundError, NotADirectoryError):
            return {}
        return listing.names

    def note(self, path: str, *, exists: bool) -> None:
        """Records a change of our own, which spares reading a huge folder again."""
        folder, name = os.path.split(path)
        self._listings.pop(path, None)
        if listing := self._listings.get(folder):
            listing.version = _version(folder)
            if exists:
                listing.names[fold(name)] = name
            else:
                listing.names.pop(fold(name), None)

    def forget(self) -> None:
        self._listings.clear()


def _is_visible(entry: os.DirEntry[str], root: str) -> bool:
    if entry.is_symlink() and os.path.commonpath([root, os.path.realpath(entry.path)]) != root:
        return False
    return entry.is_file() or entry.is_dir()

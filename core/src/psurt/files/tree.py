"""The guest's files: case-blind, confined to the mounts, and copied on the first write."""

import contextlib
import errno
import os
import re
import shutil
import stat
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from psurt.codes import Error
from psurt.errors import WinError
from psurt.files.listing import Listings
from psurt.files.mounts import Mount
from psurt.files.paths import GuestPath, fold
from psurt.files.short_names import short_names

_ERRORS = {
    errno.ENOENT: Error.FILE_NOT_FOUND,
    errno.ENOTDIR: Error.PATH_NOT_FOUND,
    errno.EEXIST: Error.ALREADY_EXISTS,
    errno.ENOTEMPTY: Error.DIR_NOT_EMPTY,
    errno.EMFILE: Error.TOO_MANY_OPEN_FILES,
    errno.ENFILE: Error.TOO_MANY_OPEN_FILES,
    errno.ENOSPC: Error.DISK_FULL,
    errno.EDQUOT: Error.DISK_FULL,
    errno.EFBIG: Error.DISK_FULL,
    errno.ENAMETOOLONG: Error.FILENAME_EXCED_RANGE,
    errno.EILSEQ: Error.INVALID_NAME,
    errno.EINVAL: Error.INVALID_PARAMETER,
    errno.EBADF: Error.INVALID_HANDLE,
    errno.EPIPE: Error.NO_DATA,
    errno.ESPIPE: Error.SEEK_ON_DEVICE,
    errno.ENOMEM: Error.NOT_ENOUGH_MEMORY,
    errno.EIO: Error.GEN_FAILURE,
}
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*/\\\ud800-\udfff]|^\.{1,2}$|^$')


def windows_error(error: OSError) -> WinError:
    """A failed file operation's Windows error."""
    return WinError(_ERRORS.get(error.errno or 0, Error.ACCESS_DENIED))


@attrs.frozen
class FileInfo:
    path: GuestPath  # spelled as it is stored
    status: os.stat_result
    #: Whether it still lies in a folder that is never written.
    original: bool = False
    changeable: bool = True

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)


@attrs.frozen
class _Node:
    """A place in a mount, and the host's files for it in the two layers."""

    mount: Mount
    parts: tuple[str, ...]
    key: str
    writable: str | None
    original: str | None

    @property
    def host(self) -> str | None:
        return self.writable or self.original

    @property
    def is_folder(self) -> bool:
        return self.host is not None and os.path.isdir(self.host)


class FileTree:
    """Failures are `WinError`s. Share modes and attributes are the business of the plugins."""

    def __init__(self, mounts: Sequence[Mount], scratch: Path) -> None:
        self._mounts = sorted(mounts, key=lambda mount: -len(mount.path.parts))
        self._scratch = scratch
        self._listings = Listings()
        self._lock = threading.RLock()

    def exists(self, path: GuestPath) -> bool:
        try:
            return bool(self.host_path(path))
        except WinError:
            return False

    def info(self, path: GuestPath) -> FileInfo:
        with self._working():
            node = self._existing(path)
            spelled = GuestPath(node.mount.path.root, node.mount.path.parts + node.parts)
            return FileInfo(spelled, os.stat(node.host or ""), not node.writable, node.mount.writable is not None)

    def short_names(self, folder: GuestPath) -> dict[str, str]:
        return short_names(self.names(folder))

    def names(self, folder: GuestPath) -> list[str]:
        """In Windows' order."""
        with self._working():
            node = self._find(folder)
            if not node.is_folder:
                raise WinError(Error.PATH_NOT_FOUND)
            return [name for _, name in sorted(self._children(node).items())]

    def host_path(self, path: GuestPath, *, writing: bool = False) -> Path:
        """The host's file. Asking for `writing` copies it out of the original first."""
        with self._working():
            node = self._existing(path)
            return Path(self._copy_up(node) if writing else node.host or "")

    def read(self, path: GuestPath) -> bytes:
        with self._working():
            return self.host_path(path).read_bytes()

    def open(self, path: GuestPath, flags: int) -> int:
        """A host descriptor, for `os.open`'s flags."""
        with self._working():
            node = self._find(path)
            if node.host is None and not flags & os.O_CREAT:
                raise WinError(Error.FILE_NOT_FOUND)
            if node.host and flags & os.O_EXCL:
                raise WinError(Error.FILE_EXISTS)
            if node.host and not flags & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC):
                return os.open(node.host, flags & ~os.O_CREAT)
            if node.is_folder:
                raise WinError(Error.ACCESS_DENIED)
            if node.host and not flags & os.O_TRUNC:
                return os.open(self._copy_up(node), flags)
            target = self._target(node)
            descriptor = os.open(target, flags | os.O_CREAT, 0o666)
            self._listings.note(target, exists=True)
            return descriptor

    def make_folder(self, path: GuestPath) -> None:
        with self._working():
            node = self._find(path)
            if node.host:
                raise WinError(Error.ALREADY_EXISTS)
            self._make_folder(node)

    def remove(self, path: GuestPath) -> None:
        with self._working():
            node = self._existing(path)
            if node.is_folder:
                raise WinError(Error.ACCESS_DENIED)
            self._remove(node)

    def remove_folder(self, path: GuestPath) -> None:
        with self._working():
            node = self._existing(path)
            if not node.is_folder:
                raise WinError(Error.DIRECTORY)
            if self._children(node):
                raise WinError(Error.DIR_NOT_EMPTY)
            self._remove(node)

    def rename(self, old: GuestPath, new: GuestPath, *, replace: bool = False) -> None:
        with self._working():
            source, target = self._existing(old), self._find(new)
            if target.host and old != new:
                if not replace:
                    raise WinError(Error.ALREADY_EXISTS)
                if target.is_folder or source.is_folder:
                    raise WinError(Error.ACCESS_DENIED)
            if not source.parts or (old != new and new.is_within(old)):
                raise WinError(Error.SHARING_VIOLATION)
            moved = self._copy_up(source, deep=True)
            if old == new or not target.host:
                target = attrs.evolve(target, parts=(*target.parts[:-1], new.name), writable=None)
            destination = self._target(target)
            # The new name appears before the old one goes, so that a kill loses nothing.
            shutil.move(moved, destination)
            if os.path.isdir(destination):
                self._listings.forget()
            self._listings.note(moved, exists=False)
            self._listings.note(destination, exists=True)
            if old != new:
                self._hide_original(source)

    @contextlib.contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OSError as error:
                raise windows_error(error) from error

    def _find(self, path: GuestPath) -> _Node:
        """The node need not exist, but its folder must."""
        mount = next((mount for mount in self._mounts if path.is_within(mount.path)), None)
        if mount is None:
            raise WinError(Error.FILE_NOT_FOUND if path.device else Error.PATH_NOT_FOUND)
        node = _Node(mount, (), "", mount.writable, mount.original)
        for name in path.parts[len(mount.path.parts) :]:
            if node.host is None:
                raise WinError(Error.PATH_NOT_FOUND)
            if _FORBIDDEN.search(name):
                raise WinError(Error.INVALID_NAME)
            folder, node = node, self._child(node, name)
            if node.host is None and not folder.is_folder:
                raise WinError(Error.PATH_NOT_FOUND)
        return node

    def _existing(self, path: GuestPath) -> _Node:
        node = self._find(path)
        if node.host is None:
            raise WinError(Error.FILE_NOT_FOUND)
        return node

    def _layer(self, folder: str | None, root: str | None) -> dict[str, str]:
        return self._listings.names(folder, root) if folder and root else {}

    def _child(self, folder: _Node, name: str) -> _Node:
        mount, folded = folder.mount, fold(name)
        key = f"{folder.key}/{folded}"
        own = self._layer(folder.writable, mount.writable).get(folded)
        hidden = mount.removed is not None and key in mount.removed
        shown = None if hidden else self._layer(folder.original, mount.original).get(folded)
        writable, original = own and f"{folder.writable}/{own}", shown and f"{folder.original}/{shown}"
        return _Node(mount, (*folder.parts, own or shown or name), key, writable, original)

    def _children(self, folder: _Node) -> dict[str, str]:
        removed = folder.mount.removed or ()
        originals = self._layer(folder.original, folder.mount.original)
        shown = {folded: name for folded, name in originals.items() if f"{folder.key}/{folded}" not in removed}
        return shown | self._layer(folder.writable, folder.mount.writable)

    def _target(self, node: _Node) -> str:
        """Where the node goes in the writable layer, whose folders are made as needed."""
        if node.writable:
            return node.writable
        if node.mount.writable is None:
            raise WinError(Error.ACCESS_DENIED)
        folder = self._find(GuestPath(node.mount.path.root, node.mount.path.parts + node.parts[:-1]))
        return f"{folder.writable or self._make_folder(folder)}/{node.parts[-1]}"

    def _make_folder(self, node: _Node) -> str:
        target = self._target(node)
        os.mkdir(target)
        self._listings.note(target, exists=True)
        return target

    def _copy_up(self, node: _Node, *, deep: bool = False) -> str:
        if node.is_folder:
            target = node.writable or self._make_folder(node)
            for name in self._children(node).values() if deep and node.original else ():
                self._copy_up(self._child(attrs.evolve(node, writable=target), name), deep=True)
            return target
        if node.writable or not node.original:
            return self._target(node)
        target = self._target(node)
        with tempfile.TemporaryDirectory(dir=self._scratch, prefix=".copying-") as scratch:
            partial = shutil.copyfile(node.original, f"{scratch}/file")
            status = os.stat(node.original)
            os.utime(partial, ns=(status.st_atime_ns, status.st_mtime_ns))
            os.replace(partial, target)
        self._listings.note(target, exists=True)
        return target

    def _remove(self, node: _Node) -> None:
        if not node.parts or node.mount.writable is None:
            raise WinError(Error.ACCESS_DENIED)
        self._hide_original(node)
        if node.writable:
            (os.rmdir if node.is_folder and not os.path.islink(node.writable) else os.unlink)(node.writable)
            self._listings.note(node.writable, exists=False)

    def _hide_original(self, node: _Node) -> None:
        if node.original and node.mount.removed is not None:
            node.mount.removed.add(node.key)

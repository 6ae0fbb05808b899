"""Making folders, and copying, moving and deleting trees. Nothing asks the player, and there is no recycle bin."""

import contextlib
import itertools
import os
import re

from psurt.sdk import (
    DWORD,
    HANDLE,
    WORD,
    Charset,
    Error,
    GuestPath,
    Memory,
    Pointer,
    Process,
    Ptr,
    ReturnsCode,
    Struct,
    Thread,
    WinError,
    offsetof,
)
from psurt_kernel32.api.files import (
    GENERIC_READ,
    GENERIC_WRITE,
    READONLY,
    SHARE_READ,
    Disk,
    Disposition,
    FileStatus,
    Metadata,
    find_files,
)
from psurt_shell32.dll import HRESULTS, shell32

FO_MOVE, FO_COPY, FO_DELETE, FO_RENAME = range(1, 5)
FOF_MULTIDESTFILES, FOF_RENAMEONCOLLISION, FOF_FILESONLY = 1, 8, 0x80
DE_SAMEFILE, DE_MANYSRC1DEST, DE_DESTSUBTREE, DE_FLDDESTISFILE, DE_FILEDESTISFLD = 0x71, 0x72, 0x76, 0x7E, 0x80
SHPPFW_DIRCREATE, SHPPFW_ASKDIRCREATE, SHPPFW_IGNOREFILENAME = 1, 2, 4
_ABSOLUTE = re.compile(r"[A-Za-z]:|\\")
_CODE = ReturnsCode()
_CHUNK, _DEEPEST = 4 << 20, 128


class SHFILEOPSTRUCT(Struct, pack=1):
    hwnd: HANDLE
    wFunc: DWORD
    pFrom: Pointer
    pTo: Pointer
    fFlags: WORD
    fAnyOperationsAborted: bool
    hNameMappings: Pointer
    lpszProgressTitle: Pointer


def make_folders(process: Process, path: GuestPath) -> None:
    """With any that are missing above it."""
    if not process.files.exists(path):
        for depth in range(1, len(path.parts) + 1):
            if not process.files.exists(folder := GuestPath(path.root, path.parts[:depth])):
                process.service(Disk).make_folder(folder)


def read_names(memory: Memory, charset: Charset, address: int) -> list[str]:
    """A list of strings that ends with an empty one."""
    names = []
    while address and (data := memory.string(address, charset.unit)):
        names.append(charset.decode(data))
        address += len(data) + charset.unit
    return names


@shell32.export(text_variants=True, errors=_CODE)
def SHCreateDirectoryEx(thread: Thread, window: HANDLE, name: str | None, security: Pointer) -> None:
    process = thread.process
    try:
        if not (name and _ABSOLUTE.match(name)):
            raise WinError(Error.BAD_PATHNAME)
        make_folders(process, process.path(name).parent)
        process.service(Disk).make_folder(process.path(name))
    except WinError as error:
        thread.last_error = error.code
        raise


@shell32.export(wide=True, errors=_CODE)
def SHCreateDirectory(thread: Thread, window: HANDLE, name: str | None) -> None:
    SHCreateDirectoryEx(thread, window, name, 0)


@shell32.export(text_variants=True, errors=HRESULTS)
def SHPathPrepareForWrite(process: Process, window: HANDLE, modeless: Pointer, path: GuestPath, flags: DWORD) -> None:
    folder = path.parent if flags & SHPPFW_IGNOREFILENAME else path
    if flags & (SHPPFW_DIRCREATE | SHPPFW_ASKDIRCREATE):
        make_folders(process, folder)
    if not process.files.exists(folder):
        raise WinError(Error.PATH_NOT_FOUND)
    if not process.files.info(folder).is_folder:
        raise WinError(Error.DIRECTORY)


class _Operation:
    def __init__(self, thread: Thread, flags: int) -> None:
        self._thread = thread
        self._process = process = thread.process
        self._disk, self._metadata, self._files = process.service(Disk), process.service(Metadata), process.files
        self._flags = flags

    def expand(self, name: str) -> list[FileStatus]:
        if not set(name) & set("*?"):
            return [self._metadata.status(self._process.path(name))]
        found = (each.status for each in find_files(self._process, name) if each.name not in (".", ".."))
        return [each for each in found if not (each.is_folder and self._flags & FOF_FILESONLY)]

    def is_folder(self, path: GuestPath) -> bool:
        return self._files.exists(path) and self._files.info(path).is_folder

    def delete(self, status: FileStatus) -> None:
        pending, found = [status], []
        while pending:
            found.append(each := pending.pop())
            pending += self._children(each)
        for each in reversed(found):
            if each.attributes & READONLY:
                self._disk.set_attributes(each.path, each.attributes & ~READONLY)
            self._disk.delete(each.path, folder=each.is_folder)

    async def transfer(self, source: FileStatus, target: GuestPath, *, move: bool) -> None:
        if self._flags & FOF_RENAMEONCOLLISION:
            target = self._free_name(target)
        if target.is_within(source.path):
            raise WinError(DE_SAMEFILE if target == source.path else DE_DESTSUBTREE)
        exists = self._files.exists(target)
        if exists and self.is_folder(target) != source.is_folder:
            raise WinError(DE_FLDDESTISFILE if source.is_folder else DE_FILEDESTISFLD)
        make_folders(self._process, target.parent)
        if move and not (exists and source.is_folder):
            self._disk.rename(source.path, target, replace=True)
        elif source.is_folder:
            make_folders(self._process, target)
            for child in self._children(source):
                await self.transfer(child, target / child.path.name, move=move)
            if move:
                self._disk.delete(source.path, folder=True)
        else:
            await self._copy_file(source, target)

    def _children(self, status: FileStatus) -> list[FileStatus]:
        if status.is_folder and len(status.path.parts) > _DEEPEST:
            raise WinError(Error.FILENAME_EXCED_RANGE)
        names = self._files.names(status.path) if status.is_folder else []
        return [self._metadata.status(status.path / name) for name in names]

    def _free_name(self, path: GuestPath) -> GuestPath:
        stem, extension = os.path.splitext(path.name)
        others = (path.parent / f"{stem} ({number}){extension}" for number in itertools.count(2))
        return next(each for each in itertools.chain([path], others) if not self._files.exists(each))

    async def _copy_file(self, source: FileStatus, target: GuestPath) -> None:
        with (
            contextlib.closing(
                self._disk.open(self._process, source.path, GENERIC_READ, SHARE_READ, Disposition.OPEN_EXISTING)
            ) as reader,
            contextlib.closing(
                self._disk.open(self._process, target, GENERIC_WRITE, 0, Disposition.CREATE_ALWAYS)
            ) as writer,
        ):
            while data := await reader.read(self._thread, _CHUNK):
                await writer.write(self._thread, data)
                await self._thread.pause()
        self._disk.set_times(target, written=source.written)
        self._disk.set_attributes(target, source.attributes)


@shell32.export(text_variants=True, errors=_CODE)
async def SHFileOperation(thread: Thread, charset: Charset, pointer: Ptr[SHFILEOPSTRUCT]) -> None:
    if not pointer:
        raise WinError(Error.INVALID_PARAMETER)
    process, request = thread.process, pointer.read()
    process.memory.set_u32(pointer.address + offsetof(SHFILEOPSTRUCT, "fAnyOperationsAborted"), 0)
    operation, names = _Operation(thread, request.fFlags), read_names(process.memory, charset, request.pFrom)
    if not (names and FO_MOVE <= request.wFunc <= FO_RENAME):
        raise WinError(Error.INVALID_PARAMETER)
    sources = [each for name in names for each in operation.expand(name)]
    if request.wFunc == FO_DELETE:
        for source in sources:
            operation.delete(source)
        return
    targets = [process.path(name) for name in read_names(process.memory, charset, request.pTo)]
    is_single = len(names) == 1 and not set(names[0]) & set("*?")
    if not targets or (request.wFunc == FO_RENAME and not is_single):
        raise WinError(DE_MANYSRC1DEST if targets else Error.INVALID_PARAMETER)
    if request.wFunc == FO_RENAME:
        process.service(Disk).rename(sources[0].path, targets[0])
        return
    is_paired = request.fFlags & FOF_MULTIDESTFILES and len(targets) >= len(sources) > 1
    for index, source in enumerate(sources):
        target = targets[index if is_paired else 0]
        is_inside = operation.is_folder(target) or not (is_paired or is_single)
        await operation.transfer(
            source, target / source.path.name if is_inside else target, move=request.wFunc == FO_MOVE
        )

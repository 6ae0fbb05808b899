"""Taking paths apart and putting them together, the current directory, and temporary names."""

import itertools
import re
import string

from psurt.sdk import DWORD, Charset, Pointer, Process, Ptr, TextBuffer, Thread, WideStr, WinError, folders
from psurt_msvcrt import secure
from psurt_msvcrt.declarations import export, internal
from psurt_msvcrt.environment import Variables
from psurt_msvcrt.errors import EACCES, EEXIST, ENOENT, ENOMEM, ERANGE, CrtError, InvalidParameter, require
from psurt_msvcrt.runtime import Runtime

MAX_PATH, _MAX_DRIVE, _MAX_PART = 260, 3, 256
_INVALID_DRIVE = 15
_PARTS = re.compile(r"(.:)?(.*[\\/])?(.*?)(\.[^.]*)?", re.DOTALL)
_BASE_32 = string.digits + string.ascii_lowercase[:22]


def _exists(process: Process, text: str) -> bool:
    try:
        return process.files.exists(process.path(text))
    except WinError:
        return False


def _split(path: str | None) -> tuple[str, ...]:
    found = None if path is None else _PARTS.fullmatch(path)
    if not found:
        raise InvalidParameter
    return found.groups("")


@export(wide="_wsplitpath", checked=True)
def _splitpath(
    crt: Runtime, charset: Charset, path: str | None, drive: Pointer, folder: Pointer, stem: Pointer, extension: Pointer
) -> None:
    for address, part in zip((drive, folder, stem, extension), _split(path), strict=True):
        if address:
            charset.write(crt.memory, address, part, _MAX_DRIVE if address == drive else _MAX_PART)


@export(wide="_wsplitpath_s", secure=True)
def _splitpath_s(
    crt: Runtime, path: str | None, drive: TextBuffer, folder: TextBuffer, stem: TextBuffer, extension: TextBuffer
) -> None:
    buffers = drive, folder, stem, extension
    for buffer in buffers:
        if buffer.address:
            buffer.write("")
    require(all(bool(buffer.address) == bool(buffer.capacity) for buffer in buffers))
    wanted = [(buffer, part) for buffer, part in zip(buffers, _split(path), strict=True) if buffer.address]
    if not all(buffer.fits(part) for buffer, part in wanted):
        raise CrtError(ERANGE)
    for buffer, part in wanted:
        buffer.write(part)


def _joined(drive: str | None, folder: str | None, stem: str | None, extension: str | None) -> str:
    text = (drive[0] + ":" if drive else "") + (folder or "") + "\\" * bool(folder and folder[-1] not in "\\/")
    return text + (stem or "") + ("." + extension.removeprefix(".") if extension else "")


@export(wide="_wmakepath_s", secure=True)
def _makepath_s(
    crt: Runtime, buffer: TextBuffer, drive: str | None, folder: str | None, stem: str | None, extension: str | None
) -> None:
    secure.fill(buffer, _joined(drive, folder, stem, extension))


@export(wide="_wmakepath", checked=True)
def _makepath(
    crt: Runtime,
    charset: Charset,
    buffer: Pointer,
    drive: str | None,
    folder: str | None,
    stem: str | None,
    end: str | None,
) -> None:
    secure.fill(secure.unbounded(crt.memory, charset, buffer), _joined(drive, folder, stem, end))


async def _deliver(crt: Runtime, buffer: TextBuffer, text: str) -> int:
    """Into the buffer, or with none, into a new block that is at least as large."""
    if not buffer.address:
        data = buffer.charset.terminated(text).ljust(min(buffer.capacity, 1 << 20) * buffer.charset.unit, b"\0")
        if address := await crt.allocate(data):
            return address
        raise CrtError(ENOMEM)
    if not buffer.fits(text):
        raise CrtError(ERANGE)
    buffer.write(text)
    return buffer.address


@export(wide="_wfullpath")
async def _fullpath(crt: Runtime, charset: Charset, buffer: Pointer, path: str | None, capacity: DWORD) -> Pointer:
    text = str(crt.process.path(path or "."))
    text += "\\" * bool(path and path[-1] in "\\/" and not text.endswith("\\"))
    return await _deliver(crt, TextBuffer(crt.memory, charset, buffer, capacity if buffer else MAX_PATH), text)


@export(wide="_wgetcwd")
async def _getcwd(crt: Runtime, buffer: TextBuffer) -> Pointer:
    return await _deliver(crt, buffer, str(crt.process.directory))


@export(wide="_wgetdcwd", checked=True)
async def _getdcwd(crt: Runtime, drive: DWORD, buffer: TextBuffer) -> Pointer:
    require(drive <= len(string.ascii_uppercase), EACCES)
    name = string.ascii_uppercase[drive - 1] + ":" if drive else "."
    if drive and not _exists(crt.process, name + "\\"):
        crt.set_os_error(_INVALID_DRIVE)
        raise InvalidParameter(EACCES)
    return await _deliver(crt, buffer, str(crt.process.path(name)))


@internal
def drive_of(process: Process, path: WideStr) -> int:
    """From 1 for A:, or 0 for a network path."""
    return string.ascii_uppercase.find(str(process.path(path))[0].upper()) + 1


@export()
def _getdrive(process: Process) -> int:
    return drive_of(process, ".")


@internal
def narrow_name(name: WideStr, buffer: TextBuffer) -> None:
    buffer.write(name)


def search(crt: Runtime, name: str, variable: str) -> str | None:
    """In the current directory, and then in the folders that an environment variable lists."""
    if _exists(crt.process, name):
        return str(crt.process.path(name))
    listed = crt.part(Variables).values.get(variable, "").replace('"', "").split(";")
    return next(
        (path for folder in listed if folder and _exists(crt.process, path := _joined("", folder, name, ""))), None
    )


@export(wide="_wsearchenv_s", secure=True)
def _searchenv_s(crt: Runtime, name: str | None, variable: str | None, buffer: TextBuffer) -> None:
    secure.clear(buffer)
    require(name is not None and variable is not None)
    found = search(crt, name, variable or "") if name else None
    if not found:
        raise CrtError(ENOENT)
    secure.fill(buffer, found)


@export(wide="_wsearchenv", checked=True)
def _searchenv(crt: Runtime, charset: Charset, name: str | None, variable: str | None, buffer: Pointer) -> None:
    _searchenv_s(crt, name, variable, TextBuffer(crt.memory, charset, buffer, MAX_PATH))


def _base_32(number: int) -> str:
    return (_base_32(number >> 5) if number >> 5 else "") + _BASE_32[number & 31]


class _TemporaryNames:
    def __init__(self, crt: Runtime) -> None:
        self._crt = crt
        self._numbers = itertools.count(1)

    def folder(self, *preferred: str | None) -> str:
        choices = (*preferred, *map(self._crt.part(Variables).values.get, ("TMP", "TEMP")), folders.TEMP)
        return next((each for each in choices if each and _exists(self._crt.process, each)), ".")

    def unused(self, stem: str, *, decimal: bool = False) -> str:
        names = (stem + (str(number) if decimal else _base_32(number)) for number in self._numbers)
        return next(name for name in names if not _exists(self._crt.process, name))

    def stem(self, letter: str) -> str:
        return f"{letter}{_base_32(self._crt.process.id)}."


@export(wide="_wtempnam")
async def _tempnam(crt: Runtime, charset: Charset, folder: str | None, prefix: str | None) -> Pointer:
    names = crt.part(_TemporaryNames)
    stem = _joined("", names.folder(crt.part(Variables).values.get("TMP"), folder), prefix, "")
    return await crt.allocate(charset.terminated(names.unused(stem, decimal=True)))


def _temporary_name(crt: Runtime) -> str:
    """The older runtimes' `L_tmpnam` leaves room only for a name in the root."""
    names = crt.part(_TemporaryNames)
    return names.unused(_joined("", names.folder() if crt.universal else "\\", names.stem("s"), ""))


@export(wide="_wtmpnam")
def tmpnam(crt: Runtime, charset: Charset, buffer: Pointer) -> Pointer:
    data = charset.terminated(_temporary_name(crt))
    if buffer:
        crt.memory.write(buffer, data)
    return buffer or crt.thread_buffer(f"tmpnam {charset.unit}", data)


@export(wide="_wtmpnam_s", secure=True)
def tmpnam_s(crt: Runtime, buffer: TextBuffer) -> None:
    secure.fill(buffer, _temporary_name(crt))


@export()
async def tmpfile(crt: Runtime, thread: Thread) -> Pointer:
    names, wide = crt.part(_TemporaryNames), crt.charsets[1]
    path = names.unused(_joined("", names.folder(), names.stem("t"), ""))
    with thread.scratch(wide.terminated(path)) as name, thread.scratch(wide.terminated("w+bD")) as mode:
        return await crt.call("_wfopen", name, mode)


@export(secure=True)
async def tmpfile_s(crt: Runtime, thread: Thread, result: Ptr[Pointer]) -> int:
    require(result)
    result.write(stream := await tmpfile(crt, thread))
    return 0 if stream else crt.errno


@export(wide="_wmktemp_s", secure=True)
def _mktemp_s(crt: Runtime, thread: Thread, template: TextBuffer) -> None:
    require(template.address and template.capacity)
    text = template.charset.read(crt.memory, template.address)
    template.write("")
    require(template.fits(text) and text.endswith("XXXXXX"))
    names = (f"{text[:-6]}{letter}{thread.id % 100_000:05}" for letter in string.ascii_lowercase)
    name = next((name for name in names if not _exists(crt.process, name)), None)
    if name is None:
        raise CrtError(EEXIST)
    template.write(name)


@export(wide="_wmktemp", checked=True)
def _mktemp(crt: Runtime, thread: Thread, charset: Charset, template: Pointer) -> Pointer:
    _mktemp_s(crt, thread, secure.unbounded(crt.memory, charset, template))
    return template

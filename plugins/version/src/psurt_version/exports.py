"""Reading a file's version resource, and finding things in the copy."""

from psurt.sdk import (
    DWORD,
    Charset,
    Dll,
    Error,
    GuestFault,
    GuestPath,
    Memory,
    Name,
    Pointer,
    Process,
    Ptr,
    WinError,
    folders,
)
from psurt_kernel32.api.system import DataFiles, Resources
from psurt_version.blocks import Block, system_resource

version = Dll("version")
version.forward("VerLanguageNameA", "kernel32.VerLanguageNameA")
version.forward("VerLanguageNameW", "kernel32.VerLanguageNameW")

RT_VERSION = 16
# The guest's buffer holds the resource, this mark, and as much room again for the strings in 8 bits.
_MARK = b"FE2X"


def _from_file(process: Process, path: GuestPath) -> bytes:
    files = process.service(DataFiles)
    try:
        handle = files.load(path, executable=False)
    except WinError as error:
        raise WinError(Error.RESOURCE_DATA_NOT_FOUND) if error.code == Error.BAD_EXE_FORMAT else error from None
    try:
        resources = Resources.from_guest(process, handle)
        data = resources.read(RT_VERSION, next(resources.list(RT_VERSION), 1))
    except GuestFault:
        raise WinError(Error.RESOURCE_DATA_NOT_FOUND) from None
    finally:
        files.free(handle)
    root = Block.at(data)
    if root is None:
        raise WinError(Error.INVALID_DATA)
    return data[: root.end]


def _resource(process: Process, name: str | None) -> bytes:
    """A name with no folder is searched for as a DLL is."""
    if not name:
        raise WinError(Error.BAD_PATHNAME if name == "" else Error.INVALID_PARAMETER)
    system, given = GuestPath.parse(folders.SYSTEM), process.path(name)
    candidates = [given]
    if not set(name) & set("\\/:"):
        name += "" if "." in name else ".dll"
        candidates = [each.resolve(name) for each in (process.modules.program.path.parent, system, process.directory)]
    for path in candidates:
        if process.files.exists(path):
            return _from_file(process, path)
        if path.parent == system and process.run.plugins.catalog.entry(path.name):
            return system_resource(path.name.lower())
    return _from_file(process, given)


@version.export(text_variants=True)
def GetFileVersionInfoSize(process: Process, name: Name | None, ignored: Ptr[DWORD]) -> DWORD:
    ignored.write_optional(0)
    return 2 * len(_resource(process, name)) + len(_MARK)


@version.export(text_variants=True)
def GetFileVersionInfoSizeEx(process: Process, flags: DWORD, name: Name | None, ignored: Ptr[DWORD]) -> DWORD:
    return GetFileVersionInfoSize(process, name, ignored)


@version.export(text_variants=True)
def GetFileVersionInfo(process: Process, name: Name | None, ignored: DWORD, size: DWORD, buffer: Pointer) -> None:
    if not buffer:
        raise WinError(Error.INVALID_DATA)
    data = _resource(process, name)
    process.memory.write(buffer, (data + _MARK + bytes(len(data)))[:size])


@version.export(text_variants=True)
def GetFileVersionInfoEx(
    process: Process, flags: DWORD, name: Name | None, ignored: DWORD, size: DWORD, buffer: Pointer
) -> None:
    GetFileVersionInfo(process, name, ignored, size, buffer)


@version.export(text_variants=True)
def VerQueryValue(
    memory: Memory, charset: Charset, buffer: Pointer, path: Name | None, result: Ptr[Pointer], length: Ptr[DWORD]
) -> None:
    size = memory.u16(buffer)
    root = Block.at(memory.read(buffer, size))
    block = root and root.find(path or "")
    length.write_optional(0)
    if block is None:
        raise WinError(Error.RESOURCE_TYPE_NOT_FOUND)
    address, count = buffer + block.value_at, block.value_length
    if (path or "").upper().lstrip("\\").startswith("STRINGFILEINFO\\") and count:
        count = len(block.text) + 1
        if not charset.wide:
            address += size + len(_MARK)
            count = charset.write(memory, address, block.text, max(block.end - block.value_at, 1)) + 1
    elif not count:
        address -= 2  # the key's terminator or its padding, which reads as an empty string
    result.write(address)
    length.write_optional(count)

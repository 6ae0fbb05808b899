"""Item identifier lists, and what the shell says about a file. A list here is one item that holds a whole path."""

from typing import Annotated

from psurt.sdk import (
    DWORD,
    HANDLE,
    UINT,
    Charset,
    ComObject,
    Error,
    GuestPath,
    HResult,
    Interface,
    Length,
    Memory,
    Pointer,
    Process,
    Ptr,
    Struct,
    Thread,
    WideStr,
    WinError,
    folders,
)
from psurt_kernel32.api.files import DIRECTORY, HIDDEN, READONLY, Metadata
from psurt_ole32.api import TaskMemory
from psurt_shell32.dll import HRESULTS, MAX_PATH, shell32

IShellFolder = Interface(
    "IShellFolder",
    "000214e6-0000-0000-c000-000000000046",
    "ParseDisplayName EnumObjects BindToObject BindToStorage CompareIDs CreateViewObject GetAttributesOf "
    "GetUIObjectOf GetDisplayNameOf SetNameOf",
)
SHGFI_PIDL, SHGFI_USEFILEATTRIBUTES, SHGFI_ICON, SHGFI_EXETYPE, SHGFI_SYSICONINDEX = 8, 0x10, 0x100, 0x2000, 0x4000
SFGAO_READONLY, SFGAO_HIDDEN, SFGAO_STREAM, SFGAO_FOLDER, SFGAO_FILESYSTEM = 1 << 18, 1 << 19, 1 << 22, 1 << 29, 1 << 30
SHGDN_INFOLDER, SHGDN_FORPARSING = 1, 0x8000
_UTF16 = Charset(wide=True)
_ITEM_MARK = b"\x7fP"


class SHFILEINFO(Struct):
    hIcon: HANDLE
    iIcon: int
    dwAttributes: DWORD
    szDisplayName: Annotated[str, Length(MAX_PATH)]
    szTypeName: Annotated[str, Length(80)]


def new_item_list(tasks: TaskMemory, path: str) -> int:
    item = _ITEM_MARK + _UTF16.terminated(path)
    if len(item) > 0xFFF0:
        raise WinError(Error.FILENAME_EXCED_RANGE)
    return tasks.store((2 + len(item)).to_bytes(2, "little") + item + bytes(2))


def path_of_item_list(memory: Memory, address: int) -> GuestPath:
    """The empty list is the desktop."""
    if address and not memory.u16(address):
        return GuestPath.parse(folders.DESKTOP)
    if not address or memory.read(address + 2, len(_ITEM_MARK)) != _ITEM_MARK:
        raise WinError(Error.INVALID_PARAMETER)
    return GuestPath.parse(_UTF16.read(memory, address + 2 + len(_ITEM_MARK)))


def _shell_attributes(attributes: int) -> int:
    kind = SFGAO_FOLDER if attributes & DIRECTORY else SFGAO_STREAM
    return (
        SFGAO_FILESYSTEM
        | kind
        | SFGAO_READONLY * bool(attributes & READONLY)
        | SFGAO_HIDDEN * bool(attributes & HIDDEN)
    )


@shell32.export(text_variants=True)
def SHGetPathFromIDList(memory: Memory, charset: Charset, items: Pointer, buffer: Pointer) -> None:
    charset.write(memory, buffer, "")
    charset.write(memory, buffer, str(path_of_item_list(memory, items)), MAX_PATH)


@shell32.export(text_variants=True)
def ILCreateFromPath(process: Process, tasks: TaskMemory, path: GuestPath) -> Pointer:
    return new_item_list(tasks, str(process.files.info(path).path))


@shell32.export(wide=True, errors=HRESULTS)
def SHParseDisplayName(
    process: Process, name: str, context: Pointer, result: Ptr[Pointer], wanted: DWORD, attributes: Ptr[DWORD]
) -> None:
    result.write(0)
    status = process.service(Metadata).status(process.path(name))
    attributes.write_optional(_shell_attributes(status.attributes) & wanted)
    result.write(new_item_list(process.service(TaskMemory), str(status.path)))


@shell32.export()
def ILGetSize(memory: Memory, items: Pointer) -> UINT:
    size = 0
    while items and (step := memory.u16(items + size)):
        size += step
    return items and size + 2


@shell32.export()
def ILClone(memory: Memory, tasks: TaskMemory, items: Pointer) -> Pointer:
    return items and tasks.store(memory.read(items, ILGetSize(memory, items)))


@shell32.export()
def ILIsEqual(memory: Memory, left: Pointer, right: Pointer) -> bool:
    return path_of_item_list(memory, left) == path_of_item_list(memory, right)


@shell32.export()
@shell32.export("SHFree")
def ILFree(tasks: TaskMemory, address: Pointer) -> None:
    tasks.free(address)


@shell32.export()
def SHAlloc(tasks: TaskMemory, size: DWORD) -> Pointer:
    return tasks.heap.alloc(size)


@shell32.export(errors=HRESULTS)
async def SHGetMalloc(thread: Thread, tasks: TaskMemory, result: Ptr[Pointer]) -> None:
    await thread.process.modules.load(thread, folders.SYSTEM + "\\ole32.dll")
    result.write(tasks.allocator.address)


@shell32.export(text_variants=True)
def SHGetFileInfo(
    process: Process,
    charset: Charset,
    name: Pointer,
    attributes: DWORD,
    result: Ptr[SHFILEINFO],
    size: UINT,
    flags: UINT,
) -> DWORD:
    """There is no system image list, so a request for an icon fails."""
    if not (name and result) or flags & (SHGFI_ICON | SHGFI_SYSICONINDEX | SHGFI_EXETYPE):
        raise WinError(Error.NOT_SUPPORTED if name else Error.INVALID_PARAMETER)
    path = (
        path_of_item_list(process.memory, name)
        if flags & SHGFI_PIDL
        else process.path(charset.read(process.memory, name))
    )
    if not flags & SHGFI_USEFILEATTRIBUTES:
        status = process.service(Metadata).status(path)
        path, attributes = status.path, status.attributes
    _, dot, extension = path.name.rpartition(".")
    kind = "File folder" if attributes & DIRECTORY else f"{extension.upper()} File" if dot else "File"
    result.write(SHFILEINFO(0, 0, _shell_attributes(attributes), path.name or path.root, kind))
    return 1


@shell32.com_class(IShellFolder)
class DesktopFolder(ComObject):
    """It translates between paths and item lists. Browsing is not written."""

    def ParseDisplayName(
        self,
        window: HANDLE,
        context: Pointer,
        name: WideStr,
        eaten: Ptr[DWORD],
        result: Ptr[Pointer],
        attributes: Ptr[DWORD],
    ) -> None:
        SHParseDisplayName(self.process, name, context, result, attributes.read() if attributes else 0, attributes)
        eaten.write_optional(_UTF16.length(name))

    def GetAttributesOf(self, metadata: Metadata, count: UINT, lists: Ptr[Pointer], attributes: Ptr[DWORD]) -> None:
        for items in lists.read_array(count):
            status = metadata.status(path_of_item_list(self.process.memory, items))
            attributes.write(attributes.read() & _shell_attributes(status.attributes))

    def GetDisplayNameOf(self, tasks: TaskMemory, items: Pointer, flags: DWORD, result: Ptr[DWORD]) -> None:
        path = path_of_item_list(self.process.memory, items)
        is_whole = flags & (SHGDN_FORPARSING | SHGDN_INFOLDER) == SHGDN_FORPARSING
        result.write(0)  # STRRET_WSTR
        result[1].write(tasks.store_text(str(path) if is_whole else path.name))


@shell32.export(errors=HRESULTS)
def SHGetDesktopFolder(process: Process, result: Ptr[Pointer]) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    result.write(DesktopFolder(process).address)

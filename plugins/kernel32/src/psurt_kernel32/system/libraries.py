"""Loading and finding modules and their functions."""

import contextlib
import struct
from typing import NoReturn

from psurt.sdk import (
    DWORD,
    HANDLE,
    Charset,
    Error,
    GuestPath,
    Module,
    Name,
    NameOrId,
    Pointer,
    Process,
    Ptr,
    Service,
    SizeThenTextBuffer,
    Struct,
    TextBuffer,
    Thread,
    WinError,
    folders,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.images import DataFiles
from psurt_kernel32.system.threads import exit_thread

DONT_RESOLVE_DLL_REFERENCES, LOAD_LIBRARY_AS_DATAFILE, LOAD_WITH_ALTERED_SEARCH_PATH = 0x1, 0x2, 0x8
LOAD_LIBRARY_AS_IMAGE_RESOURCE, LOAD_LIBRARY_AS_DATAFILE_EXCLUSIVE = 0x20, 0x40
SEARCH_DLL_LOAD_DIR, SEARCH_APPLICATION_DIR, SEARCH_USER_DIRS = 0x100, 0x200, 0x400
SEARCH_SYSTEM32, SEARCH_DEFAULT_DIRS = 0x800, 0x1000
GET_MODULE_HANDLE_PIN, GET_MODULE_HANDLE_UNCHANGED_REFCOUNT, GET_MODULE_HANDLE_FROM_ADDRESS = 1, 2, 4
_AS_DATA = LOAD_LIBRARY_AS_DATAFILE | LOAD_LIBRARY_AS_IMAGE_RESOURCE | LOAD_LIBRARY_AS_DATAFILE_EXCLUSIVE
_SEARCH_FLAGS = 0x1F00
_TLS_DIRECTORY, _BY_ORDINAL, _DELAYLOAD_GPA_FAILURE = 9, 0x8000_0000, 4


class SearchPath(Service):
    """The folders that the program has added to the search for DLLs."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.dll_directory = ""
        self.added: dict[int, GuestPath] = {}  # by cookie
        self.default_flags = 0
        self._first: list[GuestPath] = []

    def set_directory(self, text: str) -> None:
        self._first = [self.process.path(text)] if text else []
        self.dll_directory = text
        self.update()

    def update(self) -> None:
        self.process.modules.extra_folders[:] = [*self._first, *self.added.values()]

    def folders(self, flags: int) -> list[GuestPath]:
        """Where `LoadLibraryEx` looks for a bare name."""
        process = self.process
        own, system = process.modules.program.path.parent, process.path(folders.SYSTEM)
        if not flags & _SEARCH_FLAGS:
            later = [folders.WINDOWS, ".", *process.environment.get("PATH", "").split(";")]
            return [own, *self._first, system, *(process.path(each) for each in later if each.strip())]
        chosen = {
            SEARCH_APPLICATION_DIR: [own],
            SEARCH_USER_DIRS: process.modules.extra_folders,
            SEARCH_SYSTEM32: [system],
        }
        return [each for flag, some in chosen.items() if flags & (flag | SEARCH_DEFAULT_DIRS) for each in some]

    def find(self, name: str, flags: int) -> GuestPath | None:
        name = name.rstrip(". ") if "." in name.replace("/", "\\").rpartition("\\")[2] else name + ".dll"
        return next(
            (path for each in self.folders(flags) if self.process.files.exists(path := each.resolve(name))), None
        )


@kernel32.export(text_variants=True)
async def LoadLibrary(thread: Thread, search: SearchPath, name: Name | None) -> HANDLE:
    return await LoadLibraryEx(thread, search, name, 0, 0)


@kernel32.export(text_variants=True)
async def LoadLibraryEx(thread: Thread, search: SearchPath, name: Name | None, file: HANDLE, flags: DWORD) -> HANDLE:
    process = thread.process
    if name is None or file or (flags & LOAD_WITH_ALTERED_SEARCH_PATH and flags & _SEARCH_FLAGS):
        raise WinError(Error.INVALID_PARAMETER)
    if not name.strip():
        raise WinError(Error.MOD_NOT_FOUND)
    name, has_path = name.rstrip(" "), "\\" in name or "/" in name
    if flags & SEARCH_DLL_LOAD_DIR and not has_path:
        raise WinError(Error.INVALID_PARAMETER)
    if not flags & (_SEARCH_FLAGS | LOAD_WITH_ALTERED_SEARCH_PATH):
        flags |= search.default_flags
    if flags & (_AS_DATA | _SEARCH_FLAGS | DONT_RESOLVE_DLL_REFERENCES) and not process.modules.find(name):
        path = search.find(name, flags)
        if path and flags & (_AS_DATA | DONT_RESOLVE_DLL_REFERENCES):
            return process.service(DataFiles).load(path, executable=not flags & _AS_DATA)
        if flags & _SEARCH_FLAGS and not has_path:
            name = str(path or f"{folders.SYSTEM}\\{name}")
    beside = has_path and bool(flags & (LOAD_WITH_ALTERED_SEARCH_PATH | SEARCH_DLL_LOAD_DIR))
    return (await process.modules.load(thread, name, search_beside=beside)).base


@kernel32.export()
async def FreeLibrary(thread: Thread, data_files: DataFiles, handle: HANDLE) -> None:
    if not handle:
        raise WinError(Error.INVALID_HANDLE)
    if not data_files.free(handle):
        await thread.process.modules.free(thread, Module.from_guest(thread.process, handle))


@kernel32.export()
async def FreeLibraryAndExitThread(thread: Thread, data_files: DataFiles, handle: HANDLE, code: DWORD) -> NoReturn:
    with contextlib.suppress(WinError):
        await FreeLibrary(thread, data_files, handle)
    await exit_thread(thread, code)


@kernel32.export()
async def GetProcAddress(thread: Thread, data_files: DataFiles, handle: HANDLE, name: NameOrId) -> Pointer:
    module = data_files.unresolved(handle) or Module.from_guest(thread.process, handle)
    return await thread.process.modules.lookup(thread, module, name)


@kernel32.export(text_variants=True)
def GetModuleHandle(process: Process, name: Name | None) -> Module:
    module = process.modules.program if name is None else process.modules.find(name)
    if module is None:
        raise WinError(Error.MOD_NOT_FOUND)
    return module


@kernel32.export(text_variants=True)
def GetModuleHandleEx(process: Process, charset: Charset, flags: DWORD, name: Pointer, handle: Ptr[HANDLE]) -> None:
    handle.write_optional(0)
    both = GET_MODULE_HANDLE_PIN | GET_MODULE_HANDLE_UNCHANGED_REFCOUNT
    if not handle or flags & both == both or flags & ~(both | GET_MODULE_HANDLE_FROM_ADDRESS):
        raise WinError(Error.INVALID_PARAMETER)
    if name and flags & GET_MODULE_HANDLE_FROM_ADDRESS:
        module = process.modules.at(name)
    else:
        module = GetModuleHandle(process, charset.read(process.memory, name) if name else None)
    if module is None:
        raise WinError(Error.MOD_NOT_FOUND)
    module.pinned |= bool(flags & GET_MODULE_HANDLE_PIN)
    module.references += not flags & both
    handle.write(module.base)


@kernel32.export(text_variants=True)
def GetModuleFileName(thread: Thread, module: Module, buffer: TextBuffer) -> DWORD:
    path = str(module.path)
    length = buffer.write(path)
    if not buffer.fits(path):
        raise WinError(Error.INSUFFICIENT_BUFFER, result=buffer.capacity)
    thread.last_error = Error.SUCCESS
    return length


@kernel32.export()
def DisableThreadLibraryCalls(module: Module | None) -> None:
    if module is None:
        raise WinError(Error.MOD_NOT_FOUND)
    if _TLS_DIRECTORY not in module.directories:  # its thread-local variables need the calls
        module.wants_thread_calls = False


@kernel32.export()
def RtlPcToFileHeader(process: Process, address: Pointer, base: Ptr[Pointer]) -> Module | None:
    module = process.modules.at(address)
    base.write(module.base if module else 0)
    return module


@kernel32.export(text_variants=True)
def SetDllDirectory(search: SearchPath, folder: str | None) -> None:
    search.set_directory(folder or "")


@kernel32.export(text_variants=True)
def GetDllDirectory(search: SearchPath, buffer: SizeThenTextBuffer) -> DWORD:
    return buffer.write_or_measure(search.dll_directory)


@kernel32.export(wide=True)
def AddDllDirectory(search: SearchPath, folder: str) -> Pointer:
    process = search.process
    if folder[:1] not in ("\\", "/") and folder[1:3] not in (":\\", ":/"):
        raise WinError(Error.INVALID_PARAMETER)
    path = process.files.info(process.path(folder)).path
    cookie = process.heap.alloc(4)
    search.added[cookie] = path
    search.update()
    return cookie


@kernel32.export()
def RemoveDllDirectory(search: SearchPath, cookie: Pointer) -> None:
    if search.added.pop(cookie, None) is None:
        raise WinError(Error.INVALID_PARAMETER)
    search.process.heap.free(cookie)
    search.update()


@kernel32.export()
def SetDefaultDllDirectories(search: SearchPath, flags: DWORD) -> None:
    if not flags or flags & ~_SEARCH_FLAGS or flags & SEARCH_DLL_LOAD_DIR:
        raise WinError(Error.INVALID_PARAMETER)
    search.default_flags = flags


class IMAGE_DELAYLOAD_DESCRIPTOR(Struct):
    Attributes: DWORD
    DllNameRVA: DWORD
    ModuleHandleRVA: DWORD
    ImportAddressTableRVA: DWORD
    ImportNameTableRVA: DWORD
    BoundImportAddressTableRVA: DWORD
    UnloadInformationTableRVA: DWORD
    TimeDateStamp: DWORD


@kernel32.export()
async def ResolveDelayLoadedAPI(
    thread: Thread,
    base: Pointer,
    descriptor: Ptr[IMAGE_DELAYLOAD_DESCRIPTOR],
    dll_hook: Pointer,
    system_hook: Pointer,
    slot: Pointer,
    flags: DWORD,
) -> Pointer:
    """Binds one delayed import. Most programs carry their own helper, which calls `LoadLibrary`."""
    process, memory, tables = thread.process, thread.process.memory, descriptor.read()
    entry = memory.u32(slot - tables.ImportAddressTableRVA + tables.ImportNameTableRVA)
    by_name = not entry & _BY_ORDINAL
    dll, name, handle = base + tables.DllNameRVA, base + entry + 2 if by_name else entry & 0xFFFF, 0
    try:
        handle = memory.u32(base + tables.ModuleHandleRVA)
        handle = handle or (await process.modules.load(thread, process.ansi.read(memory, dll))).base
        memory.patch(base + tables.ModuleHandleRVA, handle.to_bytes(4, "little"))
        wanted = process.ansi.read(memory, name) if by_name else name
        address = await process.modules.lookup(thread, Module.from_guest(process, handle), wanted)
    except WinError as error:
        if not dll_hook:
            return system_hook and await thread.call(system_hook, dll, name)
        info = struct.pack("<9I", 36, descriptor.address, slot, dll, by_name, name, handle, 0, error.code)
        with thread.scratch(info) as at:
            return await thread.call(dll_hook, _DELAYLOAD_GPA_FAILURE, at)
    memory.u32(slot)
    memory.patch(slot, address.to_bytes(4, "little"))
    return address

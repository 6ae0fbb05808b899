"""Snapshots of the run's processes, and of this one's threads and modules. No host process is ever listed."""

from collections.abc import Sequence
from typing import Annotated

from psurt.sdk import (
    DWORD,
    HANDLE,
    INVALID_HANDLE_VALUE,
    LONG,
    Charset,
    Error,
    KernelObject,
    Length,
    Memory,
    Pointer,
    Process,
    Ptr,
    Struct,
    WinError,
    pack,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.handles import open_handle
from psurt_kernel32.system.heaps import Heaps
from psurt_kernel32.system.virtual_memory import ReadProcessMemory

SNAP_HEAPLIST, SNAP_PROCESS, SNAP_THREAD, SNAP_MODULE, SNAP_INHERIT = 1, 2, 4, 8, 0x8000_0000
HF32_DEFAULT = 1
_BASE_PRIORITY, _PINNED = 8, 0xFFFF


class PROCESSENTRY32(Struct):
    dwSize: DWORD
    cntUsage: DWORD
    th32ProcessID: DWORD
    th32DefaultHeapID: DWORD
    th32ModuleID: DWORD
    cntThreads: DWORD
    th32ParentProcessID: DWORD
    pcPriClassBase: LONG
    dwFlags: DWORD
    szExeFile: Annotated[str, Length(260)]


class THREADENTRY32(Struct):
    dwSize: DWORD
    cntUsage: DWORD
    th32ThreadID: DWORD
    th32OwnerProcessID: DWORD
    tpBasePri: LONG
    tpDeltaPri: LONG
    dwFlags: DWORD


class MODULEENTRY32(Struct):
    dwSize: DWORD
    th32ModuleID: DWORD
    th32ProcessID: DWORD
    GlblcntUsage: DWORD
    ProccntUsage: DWORD
    modBaseAddr: Pointer
    modBaseSize: DWORD
    hModule: HANDLE
    szModule: Annotated[str, Length(256)]
    szExePath: Annotated[str, Length(260)]


class HEAPLIST32(Struct):
    dwSize: DWORD
    th32ProcessID: DWORD
    th32HeapID: DWORD
    dwFlags: DWORD


class Snapshot(KernelObject):
    def __init__(self, entries: dict[int, Sequence[Struct]]) -> None:
        self._entries = entries
        self._next = dict.fromkeys(entries, 0)

    def give(self, memory: Memory, charset: Charset, kind: int, address: int, *, first: bool) -> None:
        index = 0 if first else self._next.get(kind, 0)
        if index >= len(self._entries.get(kind, ())):
            raise WinError(Error.NO_MORE_FILES)
        data = pack(self._entries[kind][index], charset)
        if memory.u32(address) < len(data):
            raise WinError(Error.INSUFFICIENT_BUFFER)
        memory.write(address + 4, data[4:])
        self._next[kind] = index + 1


def _processes(process: Process) -> list[Struct]:
    return [
        PROCESSENTRY32(0, 0, each.id, 0, 0, len([*each.threads]), 0, _BASE_PRIORITY, 0, each.launch.program.name)
        for each in process.run.processes
    ]


def _threads(process: Process) -> list[Struct]:
    return [
        THREADENTRY32(0, 0, each.id, process.id, min(max(_BASE_PRIORITY + each.priority, 1), 15))
        for each in process.threads
    ]


def _modules(process: Process) -> list[Struct]:
    return [
        MODULEENTRY32(0, 1, process.id, _PINNED, _PINNED, each.base, each.size, each.base, each.name, str(each.path))
        for each in process.modules
    ]


def _heaps(process: Process) -> list[Struct]:
    heaps = process.service(Heaps)
    return [HEAPLIST32(0, process.id, each, HF32_DEFAULT * (each == heaps.default.handle)) for each in heaps.by_handle]


@kernel32.export(fails=INVALID_HANDLE_VALUE)
def CreateToolhelp32Snapshot(process: Process, flags: DWORD, identifier: DWORD) -> HANDLE:
    if flags & (SNAP_HEAPLIST | SNAP_MODULE) and identifier not in (0, process.id):
        exists = any(each.id == identifier for each in process.run.processes)
        raise WinError(Error.ACCESS_DENIED if exists else Error.INVALID_PARAMETER)
    listers = {SNAP_HEAPLIST: _heaps, SNAP_PROCESS: _processes, SNAP_THREAD: _threads, SNAP_MODULE: _modules}
    snapshot = Snapshot({kind: lister(process) for kind, lister in listers.items() if flags & kind})
    return open_handle(process, snapshot, bool(flags & SNAP_INHERIT))


def _export_walk(stem: str, kind: int, *, has_text: bool) -> None:
    def first(memory: Memory, charset: Charset, snapshot: Snapshot, entry: Pointer) -> None:
        snapshot.give(memory, charset, kind, entry, first=True)

    def following(memory: Memory, charset: Charset, snapshot: Snapshot, entry: Pointer) -> None:
        snapshot.give(memory, charset, kind, entry, first=False)

    for ending, body in (("First", first), ("Next", following)):
        kernel32.export(stem + ending)(body)  # the 8-bit forms have no A
        if has_text:
            kernel32.export(f"{stem}{ending}W", wide=True)(body)


_export_walk("Process32", SNAP_PROCESS, has_text=True)
_export_walk("Module32", SNAP_MODULE, has_text=True)
_export_walk("Thread32", SNAP_THREAD, has_text=False)
_export_walk("Heap32List", SNAP_HEAPLIST, has_text=False)


@kernel32.export()
def Toolhelp32ReadProcessMemory(
    process: Process, identifier: DWORD, address: Pointer, buffer: Pointer, size: DWORD, copied: Ptr[DWORD]
) -> None:
    if identifier not in (0, process.id):
        raise WinError(Error.ACCESS_DENIED)
    ReadProcessMemory(process, process.kernel_object, address, buffer, size, copied)

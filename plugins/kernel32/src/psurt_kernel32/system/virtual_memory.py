"""`Virtual*`, and reading and writing a process's memory."""

from psurt.sdk import (
    DWORD,
    Error,
    GuestFault,
    LastError,
    Pointer,
    Process,
    ProcessObject,
    Protection,
    Ptr,
    RegionKind,
    Struct,
    Thread,
    WinError,
    sizeof,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.handles import require_own
from psurt_kernel32.system.layout import ADDRESS_LIMIT, PAGE
from psurt_kernel32.system.stacks import Stack, restore_guard

MEM_COMMIT, MEM_RESERVE, MEM_DECOMMIT, MEM_RELEASE, MEM_FREE = 0x1000, 0x2000, 0x4000, 0x8000, 0x10000
MEM_RESET, MEM_TOP_DOWN, MEM_WRITE_WATCH, MEM_LARGE_PAGES = 0x80000, 0x100000, 0x200000, 0x20000000
_COPY_ON_WRITE = Protection.WRITECOPY | Protection.EXECUTE_WRITECOPY
_EXECUTABLE = 0xF0
_CHECKED = LastError(bad_pointer=Error.NOACCESS)


class MEMORY_BASIC_INFORMATION(Struct):
    BaseAddress: Pointer
    AllocationBase: Pointer
    AllocationProtect: DWORD
    RegionSize: DWORD
    State: DWORD
    Protect: DWORD
    Type: DWORD


@kernel32.export()
def VirtualAlloc(process: Process, address: Pointer, size: DWORD, how: DWORD, protection: DWORD) -> Pointer:
    space, top_down = process.space, bool(how & MEM_TOP_DOWN)
    how &= ~MEM_TOP_DOWN
    if how & (MEM_LARGE_PAGES | MEM_WRITE_WATCH):
        raise WinError(Error.PRIVILEGE_NOT_HELD if how & MEM_LARGE_PAGES else Error.NOT_SUPPORTED)
    if how == MEM_RESET:  # which only permits forgetting the pages' contents
        _committed(process, address, size)
        return address & -PAGE
    if not how or how & ~(MEM_COMMIT | MEM_RESERVE) or protection & _COPY_ON_WRITE or size > ADDRESS_LIMIT:
        raise WinError(Error.INVALID_PARAMETER)
    if how == MEM_COMMIT and address:
        return space.commit(address, size, protection)
    return (space.allocate if how & MEM_COMMIT else space.reserve)(size, protection, address=address, top_down=top_down)


@kernel32.export()
def VirtualFree(process: Process, address: Pointer, size: DWORD, how: DWORD) -> None:
    if how not in (MEM_DECOMMIT, MEM_RELEASE) or (how == MEM_RELEASE and size):
        raise WinError(Error.INVALID_PARAMETER)
    allocation = process.space.allocation_at(address)
    if allocation is None or (not size and address & -PAGE != allocation.base):
        raise WinError(Error.INVALID_ADDRESS)
    if allocation.kind != RegionKind.PRIVATE or address + size > allocation.base + allocation.size:
        raise WinError(Error.INVALID_PARAMETER)
    if how == MEM_RELEASE:
        process.space.release(allocation.base)
    else:
        process.space.decommit(address if size else allocation.base, size or allocation.size)


@kernel32.export(errors=_CHECKED)
def VirtualProtect(thread: Thread, address: Pointer, size: DWORD, protection: DWORD, previous: Ptr[DWORD]) -> None:
    process = thread.process
    process.memory.writable(previous.address, 4)
    allocation = process.space.allocation_at(address)
    if protection & _COPY_ON_WRITE and allocation and allocation.kind == RegionKind.PRIVATE:
        raise WinError(Error.INVALID_PARAMETER)
    if protection & Protection.GUARD and address in Stack.of(thread):
        # This is _resetstkoflw. Windows would move the guard down as the stack grows; ours is there already.
        restore_guard(thread, address + size)
        before = int(Protection.READWRITE)
    else:
        before = process.space.protect(address, size, protection)
    # The result may lie in the pages that have just become read-only.
    process.memory.patch(previous.address, before.to_bytes(4, "little"))


@kernel32.export(errors=_CHECKED)
def VirtualQuery(process: Process, address: Pointer, info: Ptr[MEMORY_BASIC_INFORMATION], size: DWORD) -> DWORD:
    if size < sizeof(MEMORY_BASIC_INFORMATION):
        raise WinError(Error.BAD_LENGTH)
    region = process.space.query(address)
    if owner := region.allocation:
        state = MEM_COMMIT if region.protection else MEM_RESERVE
        fields = (owner.base, owner.protection, region.size, state, region.protection, owner.kind)
    else:
        fields = (0, 0, region.size, MEM_FREE, Protection.NOACCESS, 0)  # type: ignore[assignment]
    info.write(MEMORY_BASIC_INFORMATION(region.base, *fields))
    return sizeof(MEMORY_BASIC_INFORMATION)


@kernel32.export()
def VirtualAllocEx(
    process: Process, target: ProcessObject, address: Pointer, size: DWORD, how: DWORD, protection: DWORD
) -> Pointer:
    require_own(process, target)
    return VirtualAlloc(process, address, size, how, protection)


@kernel32.export()
def VirtualFreeEx(process: Process, target: ProcessObject, address: Pointer, size: DWORD, how: DWORD) -> None:
    require_own(process, target)
    VirtualFree(process, address, size, how)


@kernel32.export(errors=_CHECKED)
def VirtualProtectEx(
    thread: Thread, target: ProcessObject, address: Pointer, size: DWORD, protection: DWORD, previous: Ptr[DWORD]
) -> None:
    require_own(thread.process, target)
    VirtualProtect(thread, address, size, protection, previous)


@kernel32.export(errors=_CHECKED)
def VirtualQueryEx(
    process: Process, target: ProcessObject, address: Pointer, info: Ptr[MEMORY_BASIC_INFORMATION], size: DWORD
) -> DWORD:
    require_own(process, target)
    return VirtualQuery(process, address, info, size)


def _protections(process: Process, address: int, size: int) -> list[int]:
    """Of each run of pages in the range; zero where none is committed."""
    found, end = [], address + size
    while address < end:
        region = process.space.query(address)
        found.append(region.protection)
        address = region.base + region.size
    return found


def _committed(process: Process, address: int, size: int) -> None:
    if not size or not all(_protections(process, address, size)):
        raise WinError(Error.INVALID_ADDRESS if size else Error.INVALID_PARAMETER)


@kernel32.export("VirtualUnlock", inert="whether pages stay resident is the host's affair")
@kernel32.export(inert="whether pages stay resident is the host's affair")
def VirtualLock(process: Process, address: Pointer, size: DWORD) -> None:
    if not process.memory.can_read(address, size):
        raise WinError(Error.NOACCESS)


@kernel32.export(inert="the engine notices every write to code by itself")
def FlushInstructionCache(target: ProcessObject, address: Pointer, size: DWORD) -> None:
    pass


@kernel32.export(inert="only one guest thread runs at a time, so each sees all earlier writes")
def FlushProcessWriteBuffers() -> None:
    pass


@kernel32.export(errors=_CHECKED)
def ReadProcessMemory(
    process: Process, target: ProcessObject, address: Pointer, buffer: Pointer, size: DWORD, copied: Ptr[DWORD]
) -> None:
    require_own(process, target)
    copied.write_optional(0)
    try:
        data = process.memory.read(address, size)
    except GuestFault:
        raise WinError(Error.PARTIAL_COPY) from None
    process.memory.write(buffer, data)
    copied.write_optional(size)


@kernel32.export(errors=LastError(bad_pointer=Error.PARTIAL_COPY))
def WriteProcessMemory(
    process: Process, target: ProcessObject, address: Pointer, buffer: Pointer, size: DWORD, copied: Ptr[DWORD]
) -> None:
    require_own(process, target)
    copied.write_optional(0)
    data, memory = process.memory.read(buffer, size), process.memory
    # It is how debuggers and mods patch code, so it writes to executable pages that are read-only.
    if not memory.can_write(address, size) and not (
        memory.can_read(address, size)
        and all(each & (_EXECUTABLE | Protection.READWRITE) for each in _protections(process, address, size))
    ):
        raise WinError(Error.NOACCESS)
    memory.patch(address, data)
    copied.write_optional(size)

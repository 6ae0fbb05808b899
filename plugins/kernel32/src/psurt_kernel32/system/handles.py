"""Closing and duplicating handles, and their flags."""

from psurt.sdk import DWORD, HANDLE, Error, KernelObject, Pointer, Process, ProcessObject, Ptr, Struct, WinError
from psurt_kernel32.dll import kernel32

HANDLE_FLAG_INHERIT, HANDLE_FLAG_PROTECT_FROM_CLOSE = 1, 2
DUPLICATE_CLOSE_SOURCE = 1


class SECURITY_ATTRIBUTES(Struct):
    nLength: DWORD
    lpSecurityDescriptor: Pointer
    bInheritHandle: bool


def open_handle(process: Process, target: KernelObject, inherit: SECURITY_ATTRIBUTES | bool | None) -> int:
    handle = process.handles.open(target)
    if inherit.bInheritHandle if isinstance(inherit, SECURITY_ATTRIBUTES) else inherit:
        process.handles.flags[handle] = HANDLE_FLAG_INHERIT
    return handle


def require_own(process: Process, target: ProcessObject) -> None:
    """Each process has an engine and an address space of its own, which no other can reach into."""
    if target is not process.kernel_object:
        raise WinError(Error.ACCESS_DENIED)


@kernel32.export()
def CloseHandle(process: Process, handle: HANDLE) -> None:
    if process.handles.flags.get(handle & ~3, 0) & HANDLE_FLAG_PROTECT_FROM_CLOSE:
        raise WinError(Error.INVALID_HANDLE)
    process.handles.close(handle)


@kernel32.export()
def DuplicateHandle(
    process: Process,
    source: ProcessObject,
    handle: HANDLE,
    target: ProcessObject | None,
    duplicate: Ptr[HANDLE],
    access: DWORD,
    inherit: bool,
    options: DWORD,
) -> None:
    require_own(process, source)
    original = process.handles.get(handle, KernelObject)
    try:
        if target:
            require_own(process, target)
            duplicate.write_optional(open_handle(process, original, inherit))
        elif not options & DUPLICATE_CLOSE_SOURCE:
            raise WinError(Error.INVALID_HANDLE)
    finally:
        if options & DUPLICATE_CLOSE_SOURCE:
            process.handles.close(handle)


@kernel32.export()
def GetHandleInformation(process: Process, handle: HANDLE, flags: Ptr[DWORD]) -> None:
    process.handles.get(handle, KernelObject)
    flags.write_optional(process.handles.flags.get(handle & ~3, 0))


@kernel32.export()
def SetHandleInformation(process: Process, handle: HANDLE, mask: DWORD, flags: DWORD) -> None:
    process.handles.get(handle, KernelObject)
    mask &= HANDLE_FLAG_INHERIT | HANDLE_FLAG_PROTECT_FROM_CLOSE
    process.handles.flags[handle & ~3] = process.handles.flags.get(handle & ~3, 0) & ~mask | flags & mask


@kernel32.export()
def GetProcessHandleCount(process: Process, target: ProcessObject, count: Ptr[DWORD]) -> None:
    require_own(process, target)
    count.write(len(process.handles))

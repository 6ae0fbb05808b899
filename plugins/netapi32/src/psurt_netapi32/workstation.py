"""The workstation service of a machine that is in no domain, and the buffers that it answers in."""

from collections.abc import Sequence

from psurt.sdk import DWORD, Error, Pointer, Process, Ptr, WideStr, WinError
from psurt_iphlpapi.api import Adapters, host_name
from psurt_netapi32.dll import netapi32

ERROR_INVALID_LEVEL, NERR_DC_NOT_FOUND = 124, 2453
_PLATFORM_ID_NT, _VERSION, _NET_SETUP_WORKGROUP_NAME = 500, (6, 1), 2
_WORKGROUP = "WORKGROUP"


def _wide(text: str) -> bytes:
    return (text + "\0").encode("utf-16-le", "surrogatepass")


def _new_buffer(process: Process, fields: Sequence[int | str]) -> int:
    """A block of 32-bit fields, followed by the strings that some of them point to."""
    size = 4 * len(fields) + sum(len(_wide(each)) for each in fields if isinstance(each, str))
    block = process.heap.alloc(size)
    free = block + 4 * len(fields)
    for index, field in enumerate(fields):
        process.memory.set_u32(block + 4 * index, free if isinstance(field, str) else field)
        if isinstance(field, str):
            process.memory.write(free, _wide(field))
            free += len(_wide(field))
    return block


def _require_local(process: Process, server: str | None) -> None:
    if server and server.lstrip("\\").lower() not in (host_name(process).lower(), "localhost"):
        raise WinError(Error.BAD_NETPATH)


@netapi32.export()
def NetApiBufferAllocate(process: Process, size: DWORD, buffer: Ptr[Pointer]) -> None:
    buffer.write(0)
    buffer.write(process.heap.alloc(size))


@netapi32.export()
def NetApiBufferFree(process: Process, buffer: Pointer) -> None:
    if buffer:
        process.heap.free(buffer)


@netapi32.export()
def NetApiBufferSize(process: Process, buffer: Pointer, size: Ptr[DWORD]) -> None:
    size.write(process.heap.size(buffer))


@netapi32.export()
def NetApiBufferReallocate(process: Process, old: Pointer, size: DWORD, new: Ptr[Pointer]) -> None:
    kept = process.memory.read(old, min(process.heap.size(old), size)) if old else b""
    new.write(process.heap.alloc(size) if size else 0)
    process.memory.write(new.read(), kept)
    NetApiBufferFree(process, old)


@netapi32.export()
def NetWkstaGetInfo(process: Process, server: WideStr | None, level: DWORD, buffer: Ptr[Pointer]) -> None:
    _require_local(process, server)
    if level not in (100, 101, 102):
        raise WinError(ERROR_INVALID_LEVEL)
    lan_root, users = "", 1
    fields: list[int | str] = [_PLATFORM_ID_NT, host_name(process), _WORKGROUP, *_VERSION, lan_root, users]
    buffer.write(0)
    buffer.write(_new_buffer(process, fields[: 5 + level - 100]))


@netapi32.export()
def NetWkstaTransportEnum(
    process: Process,
    adapters: Adapters,
    server: WideStr | None,
    level: DWORD,
    buffer: Ptr[Pointer],
    preferred_size: DWORD,
    count: Ptr[DWORD],
    total: Ptr[DWORD],
    resume: Ptr[DWORD],
) -> None:
    _require_local(process, server)
    if level:
        raise WinError(ERROR_INVALID_LEVEL)
    rows: list[tuple[int | str, ...]] = [
        (0, 0, f"\\Device\\NetBT_Tcpip_{each.guid_text}", each.hardware.hex().upper(), True)
        for each in adapters
        if each.hardware
    ]
    count.write(len(rows))
    total.write(len(rows))
    resume.write_optional(0)
    buffer.write(0)
    buffer.write(_new_buffer(process, [field for row in rows for field in row]))


@netapi32.export()
def NetGetJoinInformation(process: Process, server: WideStr | None, name: Ptr[Pointer], status: Ptr[DWORD]) -> None:
    _require_local(process, server)
    status.write(_NET_SETUP_WORKGROUP_NAME)
    name.write(0)
    name.write(process.heap.store(_wide(_WORKGROUP)))


@netapi32.export()
def NetGetDCName(process: Process, server: WideStr | None, domain: Pointer, buffer: Pointer) -> None:
    _require_local(process, server)
    raise WinError(NERR_DC_NOT_FOUND)

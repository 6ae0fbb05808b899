"""`Nt*`: the system calls that ordinary programs make directly."""

import struct
from typing import NoReturn

from psurt.sdk import (
    BYTE,
    DWORD,
    HANDLE,
    LONGLONG,
    PROCESSORS,
    WAIT_TIMEOUT,
    Error,
    OutBytes,
    Pointer,
    Process,
    ProcessObject,
    Ptr,
    Thread,
    ThreadHandle,
    Waitable,
    WinError,
)
from psurt_kernel32.api.system import TICKS_PER_SECOND, Clock, read_context, seconds_until, system_time
from psurt_ntdll.dll import ntdll
from psurt_ntdll.runtime import call_kernel32
from psurt_ntdll.status import STATUS_INFO_LENGTH_MISMATCH, STATUS_INVALID_INFO_CLASS, STATUS_NO_YIELD_PERFORMED

STILL_ACTIVE = 0x103
PROCESS_BASIC_INFORMATION, PROCESS_DEBUG_PORT, PROCESS_WOW64_INFORMATION = 0, 7, 26
THREAD_BASIC_INFORMATION = MEMORY_BASIC_INFORMATION = 0
_PAGE, _BASE_PRIORITY, _FOREVER = 0x1000, 8, -(1 << 63)
_COARSEST_TIMER, _FINEST_TIMER = 156_250, 10_000


def _answer(buffer: memoryview, written: Ptr[DWORD], words: tuple[int, ...] | None) -> None:
    if words is None:
        raise WinError(STATUS_INVALID_INFO_CLASS)
    if len(buffer) != 4 * len(words):
        raise WinError(STATUS_INFO_LENGTH_MISMATCH)
    buffer[:] = struct.pack(f"<{len(words)}I", *(word & 0xFFFF_FFFF for word in words))
    written.write_optional(len(buffer))


def _timeout(due: Ptr[LONGLONG]) -> float | None:
    return seconds_until(due.read()) if due and due.read() != _FOREVER else None


def _page_end(address: int) -> int:
    return address + _PAGE - 1 & -_PAGE


@ntdll.export()
async def NtClose(thread: Thread, handle: HANDLE) -> None:
    await call_kernel32(thread, "CloseHandle", handle)


@ntdll.export()
def NtQuerySystemTime(now: Ptr[LONGLONG]) -> None:
    now.write(system_time())


@ntdll.export()
def NtQueryPerformanceCounter(clock: Clock, counter: Ptr[LONGLONG], frequency: Ptr[LONGLONG]) -> None:
    counter.write(clock.counter())
    frequency.write_optional(TICKS_PER_SECOND)


@ntdll.export()
def NtQueryTimerResolution(coarsest: Ptr[DWORD], finest: Ptr[DWORD], current: Ptr[DWORD]) -> None:
    coarsest.write(_COARSEST_TIMER)
    finest.write(_FINEST_TIMER)
    current.write(_FINEST_TIMER)


@ntdll.export(inert="timers always have their finest resolution")
def NtSetTimerResolution(wanted: DWORD, setting: BYTE, current: Ptr[DWORD]) -> None:
    current.write(_FINEST_TIMER)


@ntdll.export()
async def NtDelayExecution(thread: Thread, alertable: BYTE, due: Ptr[LONGLONG]) -> DWORD:
    result = await thread.wait([], _timeout(due), alertable=bool(alertable))
    await thread.pause()
    return 0 if result == WAIT_TIMEOUT else result


@ntdll.export()
async def NtYieldExecution(thread: Thread) -> DWORD:
    return 0 if await thread.pause() else STATUS_NO_YIELD_PERFORMED


@ntdll.export()
async def NtWaitForSingleObject(thread: Thread, target: Waitable, alertable: BYTE, due: Ptr[LONGLONG]) -> DWORD:
    return await thread.wait([target], _timeout(due), alertable=bool(alertable))


@ntdll.export()
async def NtTestAlert(thread: Thread) -> None:
    await thread.run_apcs()


@ntdll.export()
async def NtContinue(thread: Thread, context: Pointer, alert: BYTE) -> NoReturn:
    registers = read_context(thread.process.memory, context, await thread.caller_registers())
    if alert:
        await thread.run_apcs()
    await thread.resume_at(registers)


@ntdll.export()
async def NtTerminateProcess(thread: Thread, target: HANDLE, code: DWORD) -> None:
    await call_kernel32(thread, "TerminateProcess", target, code)


@ntdll.export()
def NtQueryInformationProcess(
    process: Process, target: ProcessObject, kind: DWORD, buffer: OutBytes, written: Ptr[DWORD]
) -> None:
    code = STILL_ACTIVE if target.exit_code is None else target.exit_code
    own, processors = target is process.kernel_object, (1 << process.options[PROCESSORS]) - 1
    basic = (code, process.peb * own, processors, _BASE_PRIORITY, target.id, 0 if own else process.id)
    answers = {PROCESS_BASIC_INFORMATION: basic, PROCESS_DEBUG_PORT: (0,), PROCESS_WOW64_INFORMATION: (0,)}
    _answer(buffer, written, answers.get(kind))


@ntdll.export()
def NtQueryInformationThread(target: ThreadHandle, kind: DWORD, buffer: OutBytes, written: Ptr[DWORD]) -> None:
    code, process = STILL_ACTIVE if target.exit_code is None else target.exit_code, target.process
    processors = (1 << process.options[PROCESSORS]) - 1
    basic = (code, target.teb, process.id, target.id, processors, _BASE_PRIORITY + target.priority, target.priority)
    _answer(buffer, written, basic if kind == THREAD_BASIC_INFORMATION else None)


@ntdll.export()
async def NtAllocateVirtualMemory(
    thread: Thread,
    target: HANDLE,
    address: Ptr[Pointer],
    zero_bits: DWORD,
    size: Ptr[DWORD],
    how: DWORD,
    protect: DWORD,
) -> None:
    wanted, length = address.read(), size.read()
    if zero_bits:
        raise WinError(Error.NOT_SUPPORTED)
    base = await call_kernel32(thread, "VirtualAllocEx", target, wanted, length, how, protect)
    address.write(base)
    size.write(_page_end((wanted or base) + length) - base)


@ntdll.export()
async def NtFreeVirtualMemory(
    thread: Thread, target: HANDLE, address: Ptr[Pointer], size: Ptr[DWORD], how: DWORD
) -> None:
    start, length = address.read(), size.read()
    whole = thread.process.space.allocation_at(start)
    await call_kernel32(thread, "VirtualFreeEx", target, start, length, how)
    address.write(start & -_PAGE)
    size.write(whole.size if whole and not length else _page_end(start + length) - (start & -_PAGE))


@ntdll.export()
async def NtProtectVirtualMemory(
    thread: Thread, target: HANDLE, address: Ptr[Pointer], size: Ptr[DWORD], protect: DWORD, previous: Pointer
) -> None:
    start, length = address.read(), size.read()
    await call_kernel32(thread, "VirtualProtectEx", target, start, length, protect, previous)
    address.write(start & -_PAGE)
    size.write(_page_end(start + length) - (start & -_PAGE))


@ntdll.export()
async def NtQueryVirtualMemory(
    thread: Thread, target: HANDLE, address: Pointer, kind: DWORD, buffer: Pointer, size: DWORD, written: Ptr[DWORD]
) -> None:
    if kind != MEMORY_BASIC_INFORMATION:
        raise WinError(STATUS_INVALID_INFO_CLASS)
    written.write_optional(await call_kernel32(thread, "VirtualQueryEx", target, address, buffer, size))


@ntdll.export()
async def NtReadVirtualMemory(
    thread: Thread, target: HANDLE, address: Pointer, buffer: Pointer, size: DWORD, copied: Pointer
) -> None:
    await call_kernel32(thread, "ReadProcessMemory", target, address, buffer, size, copied)


@ntdll.export()
async def NtWriteVirtualMemory(
    thread: Thread, target: HANDLE, address: Pointer, buffer: Pointer, size: DWORD, copied: Pointer
) -> None:
    await call_kernel32(thread, "WriteProcessMemory", target, address, buffer, size, copied)


@ntdll.export(inert="the engine notices every write to code by itself")
def NtFlushInstructionCache(target: ProcessObject, address: Pointer, size: DWORD) -> None:
    pass

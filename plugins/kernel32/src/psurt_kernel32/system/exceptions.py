"""Raising, unwinding and filtering exceptions, probing pointers, and talking to a debugger that is not there."""

import sys
from typing import NoReturn

import attrs

from psurt.sdk import (
    DWORD,
    WORD,
    Charset,
    Error,
    GuestFault,
    Memory,
    Pointer,
    Process,
    ProcessObject,
    Ptr,
    Service,
    Thread,
    WinError,
)
from psurt_kernel32 import DEBUG_OUTPUT
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.context import (
    CONTEXT_FULL,
    EXCEPTION_POINTERS,
    EXCEPTION_RECORD,
    MAXIMUM_PARAMETERS,
    read_context,
    write_context,
)
from psurt_kernel32.system.dispatch import (
    EXCEPTION_CONTINUE_SEARCH,
    EXCEPTION_EXECUTE_HANDLER,
    EXCEPTION_NONCONTINUABLE,
    Exceptions,
    link_outermost_frame,
    raise_exception,
    raise_record,
)
from psurt_kernel32.system.layout import PEB_BEING_DEBUGGED
from psurt_kernel32.system.stacks import Stack

STATUS_FAIL_FAST_EXCEPTION = 0xC0000602
SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOALIGNMENTFAULTEXCEPT, SEM_NOOPENFILEERRORBOX = 1, 2, 4, 0x8000
_LONGEST_BACK_TRACE = 0xFFFF


@kernel32.on_load
def _catch_faults(thread: Thread) -> None:
    link_outermost_frame(thread)


@kernel32.export()
async def RaiseException(thread: Thread, code: DWORD, flags: DWORD, count: DWORD, parameters: Ptr[DWORD]) -> None:
    values = parameters.read_array(min(count, MAXIMUM_PARAMETERS)) if parameters else []
    await raise_exception(thread, code, flags & EXCEPTION_NONCONTINUABLE, values)


@kernel32.export()
async def RtlRaiseException(thread: Thread, record: EXCEPTION_RECORD) -> None:
    registers = await thread.caller_registers()
    record.ExceptionAddress = registers.eip
    await raise_record(thread, record, registers)


@kernel32.export()
def RaiseFailFastException(thread: Thread, record: EXCEPTION_RECORD | None, context: Pointer, flags: DWORD) -> NoReturn:
    code = record.ExceptionCode if record else STATUS_FAIL_FAST_EXCEPTION
    thread.process.fail(f"the program stopped itself with the fail-fast exception {code:#010x}.", code)


@kernel32.export()
async def RtlUnwind(
    thread: Thread, exceptions: Exceptions, frame: Pointer, target: Pointer, record: Pointer, result: DWORD
) -> DWORD:
    """On x86 it returns to its caller, whatever `target` says."""
    await exceptions.unwind(thread, frame, record, attrs.evolve(await thread.caller_registers(), eax=result))
    return result


@kernel32.export()
async def RtlCaptureContext(thread: Thread, memory: Memory, context: Pointer) -> None:
    registers = await thread.caller_registers()
    # On x86 it describes the caller's caller, through EBP.
    if memory.can_read(frame := registers.ebp, 8):
        registers = attrs.evolve(registers, ebp=memory.u32(frame), eip=memory.u32(frame + 4), esp=frame + 8)
    write_context(memory, context, registers, CONTEXT_FULL)


@kernel32.export()
async def RtlCaptureStackBackTrace(
    thread: Thread, memory: Memory, skip: DWORD, capacity: DWORD, addresses: Ptr[Pointer], checksum: Ptr[DWORD]
) -> WORD:
    registers, stack = await thread.caller_registers(), Stack.of(thread)
    trace, frame, floor = [registers.eip], registers.ebp, registers.esp
    wanted = min(skip + capacity, _LONGEST_BACK_TRACE)
    while len(trace) < wanted and floor <= frame <= stack.base - 8 and memory.can_read(frame, 8):
        if not (caller := memory.u32(frame + 4)):
            break
        trace.append(caller)
        frame, floor = memory.u32(frame), frame + 8
    trace = trace[skip:wanted]
    for index, address in enumerate(trace):
        addresses[index].write(address)
    checksum.write_optional(sum(trace))
    return len(trace)


def _add(process: Process, handlers: list[tuple[int, int]], first: bool, handler: int) -> int:
    cookie = process.heap.alloc(4)
    handlers.insert(0 if first else len(handlers), (cookie, handler))
    return cookie


def _remove(process: Process, handlers: list[tuple[int, int]], cookie: int) -> bool:
    for entry in handlers:
        if entry[0] == cookie:
            handlers.remove(entry)
            process.heap.free(cookie)
            return True
    return False


@kernel32.export()
def AddVectoredExceptionHandler(exceptions: Exceptions, first: bool, handler: Pointer) -> Pointer:
    return _add(exceptions.process, exceptions.vectored_handlers, first, handler)


@kernel32.export()
def RemoveVectoredExceptionHandler(exceptions: Exceptions, cookie: Pointer) -> bool:
    return _remove(exceptions.process, exceptions.vectored_handlers, cookie)


@kernel32.export()
def AddVectoredContinueHandler(exceptions: Exceptions, first: bool, handler: Pointer) -> Pointer:
    return _add(exceptions.process, exceptions.continue_handlers, first, handler)


@kernel32.export()
def RemoveVectoredContinueHandler(exceptions: Exceptions, cookie: Pointer) -> bool:
    return _remove(exceptions.process, exceptions.continue_handlers, cookie)


@kernel32.export()
def SetUnhandledExceptionFilter(exceptions: Exceptions, function: Pointer) -> Pointer:
    previous, exceptions.top_level_filter = exceptions.top_level_filter, function
    return previous


@kernel32.export()
async def UnhandledExceptionFilter(thread: Thread, exceptions: Exceptions, pointers: Ptr[EXCEPTION_POINTERS]) -> DWORD:
    verdict = await exceptions.filter(thread, pointers.address)
    if verdict != EXCEPTION_CONTINUE_SEARCH:
        return verdict
    # This is where Windows shows its crash dialogue. C runtimes call it, and then end the process.
    if not thread.process.service(ErrorMode).is_silent(thread):
        found = pointers.read()
        registers = read_context(thread.process.memory, found.ContextRecord, await thread.caller_registers())
        exceptions.crash(thread, found.ExceptionRecord, registers)
    return EXCEPTION_EXECUTE_HANDLER


def _is_bad(process: Process, address: int, size: int, *, write: bool) -> bool:
    try:
        (process.memory.writable if write else process.memory.view)(address, size)
    except GuestFault as fault:
        if any(supply(fault.address) for supply in process.service(Exceptions).page_suppliers):
            return _is_bad(process, address, size, write=write)
        process.space.trip_guard(fault.address)
        return True
    return False


@kernel32.export("IsBadHugeReadPtr")
@kernel32.export()
def IsBadReadPtr(process: Process, address: Pointer, size: DWORD) -> bool:
    return _is_bad(process, address, size, write=False)


@kernel32.export("IsBadHugeWritePtr")
@kernel32.export()
def IsBadWritePtr(process: Process, address: Pointer, size: DWORD) -> bool:
    return _is_bad(process, address, size, write=True)


@kernel32.export()
def IsBadCodePtr(process: Process, address: Pointer) -> bool:
    return _is_bad(process, address, 1, write=False)


@kernel32.export(text_variants=True)
def IsBadStringPtr(memory: Memory, charset: Charset, address: Pointer, limit: DWORD) -> bool:
    try:
        memory.string(address, charset.unit, limit)
    except GuestFault:
        return True
    return False


@kernel32.export()
def IsDebuggerPresent(process: Process) -> bool:
    return bool(process.memory.read(process.peb + PEB_BEING_DEBUGGED, 1)[0])


@kernel32.export()
def CheckRemoteDebuggerPresent(target: ProcessObject | None, present: Ptr[bool]) -> None:
    if target is None or not present:
        raise WinError(Error.INVALID_PARAMETER)
    present.write(False)


@kernel32.export()
async def DebugBreak(thread: Thread) -> None:
    await thread.call(thread.process.modules.symbol("kernel32", "break_here"))


@kernel32.export(text_variants=True)
def OutputDebugString(process: Process, charset: Charset, text: Pointer) -> None:
    if process.options[DEBUG_OUTPUT] and not IsBadStringPtr(process.memory, charset, text, 0xFFFF_FFFF):
        print(process.run.secrets.scrub(charset.read(process.memory, text)), end="", file=sys.stderr, flush=True)


class ErrorMode(Service):
    """Which dialogues the program does not want. Of those, psurt has only the crash report."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.of_process = 0
        self.of_thread: dict[Thread, int] = {}

    def is_silent(self, thread: Thread) -> bool:
        return bool((self.of_process | self.of_thread.get(thread, 0)) & SEM_NOGPFAULTERRORBOX)

    def thread_ended(self, thread: Thread) -> None:
        self.of_thread.pop(thread, None)


@kernel32.export()
def SetErrorMode(modes: ErrorMode, mode: DWORD) -> DWORD:
    previous, modes.of_process = modes.of_process, mode | modes.of_process & SEM_NOALIGNMENTFAULTEXCEPT
    return previous


@kernel32.export()
def GetErrorMode(modes: ErrorMode) -> DWORD:
    return modes.of_process


@kernel32.export()
def SetThreadErrorMode(thread: Thread, modes: ErrorMode, mode: DWORD, previous: Ptr[DWORD]) -> None:
    if mode & ~(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX):
        raise WinError(Error.INVALID_PARAMETER)
    previous.write_optional(modes.of_thread.get(thread, 0))
    modes.of_thread[thread] = mode


@kernel32.export()
def GetThreadErrorMode(thread: Thread, modes: ErrorMode) -> DWORD:
    return modes.of_thread.get(thread, 0)

"""Crash reports. They show registers and code addresses, and never the contents of memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from psurt.calls.gate import Site
from psurt.calls.stubs import STUB_OFFSET, STUB_SIZE
from psurt.codes import Status
from psurt.engine.interface import Registers
from psurt.memory.flat import CODE, PAGE
from psurt.memory.space import LIMIT
from psurt.settings.builtin import TRAP_MISSING
from psurt.threads.thread import Thread

if TYPE_CHECKING:
    from psurt.faults import GuestException
    from psurt.process import Process

_FRAMES, _SCANNED_WORDS, _LOOKUPS = 16, 2048, 8
_CPP_EXCEPTIONS = {0xE06D7363, 0x20474343}
_ACCESSES = {0: "reading", 1: "writing", 8: "executing"}
_CALL_RELATIVE, _CALL_INDIRECT = 0xE8, 0xFF


def describe_exception(thread: Thread, exception: "GuestException") -> str:
    code, process = exception.code, thread.process
    known = {status.value: status.name.lower().replace("_", " ") for status in Status}
    what = known.get(code, "uncaught C++ exception" if code in _CPP_EXCEPTIONS else "exception")
    if code in (Status.ACCESS_VIOLATION, Status.GUARD_PAGE_VIOLATION) and len(exception.parameters) > 1:
        what += (
            f" {_ACCESSES.get(exception.parameters[0], 'using')} {process.run.secrets.word(exception.parameters[1])}"
        )
    lines = [f"the program crashed: {what} ({code:#010x}) at {locate(process, exception.registers.eip)}, in {thread}."]
    lines += _state(thread, exception.registers)
    if exception.registers.eip < PAGE and process.modules.missing.failed_lookups:
        lines.append("  It called a null pointer, probably the result of one of those look-ups.")
    if process.modules.missing.failed_lookups and not process.options[TRAP_MISSING]:
        lines.append("  --trap-missing lets such look-ups succeed, and names the function if it is called.")
    return "\n".join(lines)


def describe_missing(thread: Thread, site: Site, registers: Registers, explanation: str) -> str:
    heading = f"the program called {site}, which is not implemented, from {locate(thread.process, registers.eip)}."
    return "\n".join([heading, f"  {explanation}", *_state(thread, registers)])


def describe_waits(process: "Process") -> list[str]:
    """What each blocked thread waits for."""
    lines = []
    for thread in process.threads:
        if thread.waiting_for is not None:
            site = thread.activation and thread.activation.site
            lines.append(f"{thread} waits{f' in {site}' if site else ''} for {thread.waiting_for}")
        elif thread.suspensions:
            lines.append(f"{thread} is suspended")
    return lines


def locate(process: "Process", address: int) -> str:
    module = process.modules.at(address)
    if module is None:
        return process.run.secrets.word(address)
    stubs = (site for site in process.gate.sites if 0 <= address - site.address < STUB_SIZE - STUB_OFFSET)
    name = next((site.name for site in stubs), None)
    if name is None and module.symbols:
        name = max(((at, name) for name, at in module.symbols.items() if at <= address), default=(0, None))[1]
    return f"{module.name}+{address - module.base:#x}" + (f" ({name})" if name else "")


def _state(thread: Thread, registers: Registers) -> list[str]:
    process = thread.process
    word = process.run.secrets.word
    rows = ["eax ebx ecx edx esi", "edi ebp esp eip eflags"]
    sections = {
        "Registers": [" ".join(f"{name}={word(getattr(registers, name))}" for name in row.split()) for row in rows],
        "Stack": [locate(process, registers.eip), *_walk(process, registers)],
        "Last calls, oldest first": process.gate.recent_calls(),
        "Recent failed look-ups": list(process.modules.missing.failed_lookups)[-_LOOKUPS:],
        "Other threads": describe_waits(process),
    }
    return [line for title, rows in sections.items() if rows for line in (f"  {title}:", *(f"    {r}" for r in rows))]


def _walk(process: "Process", registers: Registers) -> Iterator[str]:
    """Scans the stack, since optimised code keeps no frame pointer. What no frame confirms may be stale."""
    memory, found, frame = process.memory, 0, registers.ebp
    for at in range(registers.esp, registers.esp + 4 * _SCANNED_WORDS, 4):
        if found == _FRAMES or not memory.can_read(at, 4):
            return
        address, confirmed = memory.u32(at), at == frame + 4 and frame >= registers.esp
        frame = memory.u32(frame) if confirmed else frame
        if _follows_a_call(process, address):
            found += 1
            yield locate(process, address) + ("" if confirmed else " (may be stale)")


def _follows_a_call(process: "Process", address: int) -> bool:
    memory = process.memory
    if not (PAGE < address < LIMIT and memory.access[(address - 1) // PAGE] & CODE and process.modules.at(address)):
        return False
    before = bytes(memory.raw[address - 7 : address])
    indirect = any(before[i] == _CALL_INDIRECT and before[i + 1] >> 3 & 7 == 2 for i in (0, 1, 3, 4, 5))
    return indirect or before[2] == _CALL_RELATIVE

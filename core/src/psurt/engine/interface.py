"""All that the core asks of an engine. A plugin supplies another through `psurt_engines`.

An engine runs ring-3 x86 code in `Memory`, obeying its permission bytes. Guest code reaches the
host with `out dx, eax`, the port in DX and ESP in EAX, and a jump directly after.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Protocol

import attrs

from psurt.memory.flat import Memory, MemoryWatcher


@attrs.define
class Registers:
    eax: int = 0
    ecx: int = 0
    edx: int = 0
    ebx: int = 0
    esp: int = 0
    ebp: int = 0
    esi: int = 0
    edi: int = 0
    eip: int = 0
    eflags: int = 0x202
    fpu_control: int = 0x027F
    mxcsr: int = 0x1F80


class Vector(IntEnum):
    """The processor's exception numbers."""

    DIVIDE = 0
    DEBUG = 1
    BREAKPOINT = 3
    OVERFLOW = 4
    BOUND = 5
    INVALID_OPCODE = 6
    GENERAL_PROTECTION = 13
    PAGE_FAULT = 14
    X87 = 16
    SIMD = 19


@attrs.frozen
class Trap:
    """An exception or an `int n`. EIP is where the hardware would report it."""

    vector: int
    software: bool = False  # raised by `int n`, `int3` or `into`, and so EIP is past it
    address: int = 0  # of a page fault
    write: bool = False
    fetch: bool = False


class Cpu(Protocol):
    """One thread's processor state. It is used only while the engine is stopped."""

    def read(self) -> Registers: ...

    def write(self, registers: Registers) -> None: ...

    def jump(self, eip: int, esp: int) -> None: ...

    def close(self) -> None: ...


class Engine(MemoryWatcher, Protocol):
    #: Whether only pages with the EXECUTE bit may run. Otherwise every readable page may.
    prevents_data_execution: bool

    def new_cpu(self, teb: int) -> Cpu:
        """A fresh state, whose FS segment starts at `teb`."""

    def run(self, cpu: Cpu, seconds: float) -> Trap | None:
        """Runs until a trap, a `stop` or, once pre-emption is on, for about `seconds`."""

    def stop(self) -> None:
        """From a call handler: ends `run` at the target of the jump that follows the `out`."""

    def enable_preemption(self) -> None:
        """From now on, `run` obeys its `seconds` and `interrupt`."""

    def interrupt(self) -> None:
        """From any host thread: lets `run` end early, with exact state, if pre-emption is on."""

    def abort(self) -> None:
        """From any host thread: ends `run` at once. The guest cannot be resumed."""

    def close(self) -> None: ...


#: Handles `out dx, eax`, given the port and EAX, and never raises.
#: It returns true for a port that is none of ours, which makes the instruction fault.
CallHandler = Callable[[int, int], bool | None]
EngineFactory = Callable[[Memory, CallHandler], Engine]

"""The structures in which a thread's registers and an exception reach the guest."""

import struct
from typing import Annotated

import attrs

from psurt.sdk import DWORD, Length, Memory, Pointer, Registers, Struct

CONTEXT_i386 = 0x10000
CONTROL, INTEGER, SEGMENTS, FLOATING_POINT, DEBUG_REGISTERS, EXTENDED_REGISTERS = (1 << bit for bit in range(6))
CONTEXT_FULL = CONTEXT_i386 | CONTROL | INTEGER | SEGMENTS
CONTEXT_ALL = CONTEXT_FULL | FLOATING_POINT | DEBUG_REGISTERS | EXTENDED_REGISTERS
CONTEXT_SIZE = 0x2CC
MAXIMUM_PARAMETERS = 15

_CS, _DS, _FS = 0x1B, 0x23, 0x3B
_AT_DEBUG, _AT_X87, _AT_SEGMENTS, _AT_INTEGER, _AT_CONTROL, _AT_EXTENDED = 0x04, 0x1C, 0x8C, 0x9C, 0xB4, 0xCC
_INTEGER, _CONTROL = struct.Struct("<6I"), struct.Struct("<6I")
_EXTENDED = struct.Struct("<H22xII")  # the start of FXSAVE's image
_MXCSR_MASK = 0xFFFF


class EXCEPTION_RECORD(Struct):
    ExceptionCode: DWORD
    ExceptionFlags: DWORD
    ExceptionRecord: Pointer
    ExceptionAddress: Pointer
    NumberParameters: DWORD
    ExceptionInformation: Annotated[list[DWORD], Length(MAXIMUM_PARAMETERS)]


class EXCEPTION_POINTERS(Struct):
    ExceptionRecord: Pointer
    ContextRecord: Pointer


def write_context(memory: Memory, address: int, registers: Registers, parts: int = CONTEXT_ALL) -> None:
    """Fills in those parts of a `CONTEXT`. Of the x87 and SSE state it has only the control words."""
    r = registers
    pieces = (
        (DEBUG_REGISTERS, _AT_DEBUG, bytes(24)),
        (FLOATING_POINT, _AT_X87, struct.pack("<III100x", r.fpu_control, 0, 0xFFFF)),
        (SEGMENTS, _AT_SEGMENTS, struct.pack("<4I", 0, _FS, _DS, _DS)),
        (INTEGER, _AT_INTEGER, _INTEGER.pack(r.edi, r.esi, r.ebx, r.edx, r.ecx, r.eax)),
        (CONTROL, _AT_CONTROL, _CONTROL.pack(r.ebp, r.eip, _CS, r.eflags, r.esp, _DS)),
        (EXTENDED_REGISTERS, _AT_EXTENDED, _EXTENDED.pack(r.fpu_control, r.mxcsr, _MXCSR_MASK).ljust(512, b"\0")),
    )
    memory.set_u32(address, parts)
    for part, offset, data in pieces:
        if parts & part:
            memory.write(address + offset, data)


def read_context(memory: Memory, address: int, registers: Registers) -> Registers:
    """`registers`, changed by the parts that a `CONTEXT` says it has."""
    parts, r = memory.u32(address), attrs.evolve(registers)
    if parts & INTEGER:
        r.edi, r.esi, r.ebx, r.edx, r.ecx, r.eax = _INTEGER.unpack(memory.read(address + _AT_INTEGER, 24))
    if parts & CONTROL:
        r.ebp, r.eip, _, r.eflags, r.esp, _ = _CONTROL.unpack(memory.read(address + _AT_CONTROL, 24))
    if parts & EXTENDED_REGISTERS:
        r.fpu_control, mxcsr, _ = _EXTENDED.unpack(memory.read(address + _AT_EXTENDED, _EXTENDED.size))
        r.mxcsr = mxcsr & _MXCSR_MASK
    if parts & FLOATING_POINT:
        r.fpu_control = memory.u16(address + _AT_X87)
    return r

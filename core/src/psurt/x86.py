"""A small emitter for the regular pieces of 32-bit x86 code. Anything larger is written in C."""

import struct
from enum import IntEnum
from typing import Self

import attrs


class Reg(IntEnum):
    EAX = 0
    ECX = 1
    EDX = 2
    EBX = 3
    ESP = 4
    EBP = 5
    ESI = 6
    EDI = 7


@attrs.frozen
class Mem:
    """The 32 bits at `base + offset`, or at `offset` alone."""

    base: Reg | None
    offset: int = 0


def _word(value: int) -> bytes:
    return struct.pack("<I", value & 0xFFFF_FFFF)


def _operand(field: int, operand: Reg | Mem) -> bytes:
    """The ModRM byte and what follows it."""
    if isinstance(operand, Reg):
        return bytes([0xC0 | field << 3 | operand])
    if operand.base is None:
        return bytes([field << 3 | 5]) + _word(operand.offset)
    index = b"\x24" if operand.base is Reg.ESP else b""
    if -128 <= operand.offset < 128:
        return bytes([0x40 | field << 3 | operand.base]) + index + struct.pack("<b", operand.offset)
    return bytes([0x80 | field << 3 | operand.base]) + index + _word(operand.offset)


class Assembler:
    """Each method appends one instruction, with operands in Intel's order, and returns `self`."""

    def __init__(self, origin: int = 0) -> None:
        self.origin = origin
        self.code = bytearray()

    @property
    def here(self) -> int:
        return self.origin + len(self.code)

    def append(self, *parts: bytes | bytearray) -> Self:
        self.code += b"".join(parts)
        return self

    def mov(self, target: Reg | Mem, source: Reg | Mem | int) -> Self:
        if isinstance(target, Reg) and isinstance(source, Reg | Mem):
            return self.append(b"\x8b", _operand(target, source))
        if isinstance(source, Reg):
            return self.append(b"\x89", _operand(source, target))
        if isinstance(source, Mem):
            raise TypeError("x86 cannot move from memory to memory")
        if isinstance(target, Reg):
            return self.append(bytes([0xB8 + target]), _word(source))
        return self.append(b"\xc7", _operand(0, target), _word(source))

    def add(self, target: Reg | Mem, value: int) -> Self:
        return self.append(b"\x81", _operand(0, target), _word(value))

    def inc(self, target: Reg | Mem) -> Self:
        return self.append(b"\xff", _operand(0, target))

    def push(self, source: Reg | int) -> Self:
        return self.append(bytes([0x50 + source]) if isinstance(source, Reg) else b"\x68" + _word(source))

    def pop(self, target: Reg) -> Self:
        return self.append(bytes([0x58 + target]))

    def call(self, target: Reg | Mem) -> Self:
        return self.append(b"\xff", _operand(2, target))

    def jmp(self, address: int) -> Self:
        return self.append(b"\xe9", _word(address - self.here - 5))

    def jmp_short(self, address: int) -> Self:
        return self.append(b"\xeb", struct.pack("<b", address - self.here - 2))

    def loop(self, address: int) -> Self:
        return self.append(b"\xe2", struct.pack("<b", address - self.here - 2))

    def ret(self, popped: int = 0) -> Self:
        return self.append(struct.pack("<BH", 0xC2, popped) if popped else b"\xc3")

    def fld_double(self, source: Mem) -> Self:
        return self.append(b"\xdd", _operand(0, source))

    def fstp_double(self, target: Mem) -> Self:
        return self.append(b"\xdd", _operand(3, target))

    def out_dx_eax(self) -> Self:
        return self.append(b"\xef")

    def int3(self) -> Self:
        return self.append(b"\xcc")

    def invlpg(self, page: Mem) -> Self:
        return self.append(b"\x0f\x01", _operand(7, page))

    def iretd(self) -> Self:
        return self.append(b"\xcf")

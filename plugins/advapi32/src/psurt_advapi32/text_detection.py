"""Guessing whether bytes are UTF-16."""

import itertools
import struct

from psurt.sdk import DWORD, Memory, Pointer, Ptr
from psurt_advapi32.dll import advapi32

ASCII16, STATISTICS, CONTROLS, SIGNATURE = 1, 2, 4, 8
ILLEGAL_CHARS, ODD_LENGTH, NULL_BYTES = 0x100, 0x200, 0x1000
_REVERSED = 4  # the shift from a test's bit to that of its byte-swapped form
_UNICODE_MASK, _REVERSE_MASK, _NOT_UNICODE_MASK = 0xF, 0xF0, 0xF00
_EXAMINED = 256
_CONTROLS = {0x09, 0x0A, 0x0D, 0x20, 0x3000}
_ILLEGAL = {0xFFFF, 0x0A0D}


def _variation(data: bytes) -> int:
    return sum(abs(right - left) for left, right in itertools.pairwise(b"\0" + data))


def _tests(data: bytes, order: str) -> int:
    units = struct.unpack(f"{order}{len(data) // 2}H", data)
    low, high = (data[0::2], data[1::2]) if order == "<" else (data[1::2], data[0::2])
    facts = {
        ASCII16: all(unit < 0x80 for unit in units),
        STATISTICS: _variation(low) > 3 * _variation(high),
        CONTROLS: not _CONTROLS.isdisjoint(units),
        SIGNATURE: units[0] == 0xFEFF,
    }
    return sum(bit for bit, holds in facts.items() if holds)


@advapi32.export()
def IsTextUnicode(memory: Memory, address: Pointer, size: int, tests: Ptr[DWORD]) -> bool:
    if size < 2:
        tests.write_optional(0)
        return False
    data = memory.read(address, min(size // 2, _EXAMINED) * 2)
    found = _tests(data, "<") | _tests(data, ">") << _REVERSED | ODD_LENGTH * (size % 2)
    found |= NULL_BYTES * (0 in data.removesuffix(b"\0\0"))
    found |= ILLEGAL_CHARS * any(unit in _ILLEGAL for (unit,) in struct.iter_unpack("<H", data))
    if found & SIGNATURE:
        found &= ~_REVERSE_MASK
    found &= tests.read() if tests else -1
    tests.write_optional(found)
    return not found & (_REVERSE_MASK | _NOT_UNICODE_MASK) and bool(found & (_UNICODE_MASK | NULL_BYTES))

"""The page tables and segment descriptors under which Unicorn runs the guest.

Protection lives in identity-mapped PAE tables because Unicorn aborts at about 4,000 regions of its
own, and because its stores are fast only on no-execute pages. The tables lie in the top of memory,
where no page is mapped for the guest.
"""

import struct
from array import array

from psurt.memory.flat import CODE, PAGE, READ, WRITE, Memory

_TABLES = 0xFF000000  # one entry for each of the 2**20 pages
_DIRECTORIES = 0xFF800000
ROOT = 0xFF804000
GDT = 0xFF805000
GDT_LIMIT = 0xFF
KERNEL_STACK = GDT + PAGE
KERNEL_CODE = 0xFF806000
EMPTY_ROOT = _SPARE_PAGE = 0xFF807000

# Windows' selectors.
KERNEL_CS, KERNEL_DS, USER_CS, USER_DS, USER_FS = 0x08, 0x10, 0x1B, 0x23, 0x3B

_PRESENT, _WRITABLE, _USER, _ACCESSED, _DIRTY, _NO_EXECUTE = 1, 2, 4, 0x20, 0x40, 1 << 63
# With the accessed and dirty bits preset, the engine never writes to a table.
_MAPPED = _PRESENT | _ACCESSED | _DIRTY
_CODE_SEGMENT, _DATA_SEGMENT, _RING_3 = 0x9B, 0x93, 0x60


def _descriptor(base: int, pages: int, access: int) -> bytes:
    limit = pages - 1
    paged_32_bit = 0xC0
    return struct.pack(
        "<HHBBBB", limit & 0xFFFF, base & 0xFFFF, base >> 16 & 0xFF, access, paged_32_bit | limit >> 16, base >> 24
    )


class PageTables:
    def __init__(self, memory: Memory) -> None:
        self._raw = memory.raw
        self._access = memory.access
        self._entries = memory.raw[_TABLES:_DIRECTORIES].cast("Q")
        system = memory.raw[_DIRECTORIES:GDT].cast("Q")
        flags = _PRESENT | _WRITABLE | _USER | _ACCESSED
        system[:2048] = memoryview(array("Q", range(_TABLES | flags, _DIRECTORIES, PAGE)))
        system[2048:2052] = memoryview(array("Q", range(_DIRECTORIES | _PRESENT, ROOT, PAGE)))
        self._entries[GDT // PAGE] = GDT | _MAPPED | _WRITABLE | _NO_EXECUTE
        self._entries[KERNEL_CODE // PAGE] = KERNEL_CODE | _MAPPED
        for selector, access in (
            (KERNEL_CS, _CODE_SEGMENT),
            (KERNEL_DS, _DATA_SEGMENT),
            (USER_CS, _CODE_SEGMENT | _RING_3),
            (USER_DS, _DATA_SEGMENT | _RING_3),
        ):
            at = GDT + (selector & ~7)
            self._raw[at : at + 8] = _descriptor(0, 1 << 20, access)

    @staticmethod
    def fs_descriptor(teb: int) -> bytes:
        return _descriptor(teb, 1, _DATA_SEGMENT | _RING_3)

    def set_fs(self, descriptor: bytes) -> None:
        at = GDT + (USER_FS & ~7)
        self._raw[at : at + 8] = descriptor

    def update(self, first: int, end: int) -> None:
        """Makes these pages' entries agree with their permission bytes."""
        rest = self._access[first:end]
        while rest:
            bits = rest[0]
            rest = rest.lstrip(rest[:1])
            stop = end - len(rest)
            if bits & READ:
                flags = _MAPPED | _USER | (_WRITABLE if bits & WRITE else 0) | (0 if bits & CODE else _NO_EXECUTE)
                entries = array("Q", range(first * PAGE | flags, stop * PAGE | flags, PAGE))
            else:
                entries = array("Q", bytes(8 * (stop - first)))
            self._entries[first:stop] = memoryview(entries)
            first = stop

    def open_kernel_code(self, to_guest: bool) -> None:
        self._entries[KERNEL_CODE // PAGE] = KERNEL_CODE | _MAPPED | (_USER if to_guest else 0)

    def alias(self, first: int, end: int) -> None:
        """Maps all of these pages to one spare page, so that touching them costs no memory."""
        entry = _SPARE_PAGE | _MAPPED | _USER | _NO_EXECUTE
        self._entries[first:end] = memoryview(array("Q", [entry]) * (end - first))

"""4 GiB of host memory that stand for the guest's, with a permission byte for each page.

Host code bypasses the engine's page tables and its translation cache. So every access here is
checked against the permission bytes, and a write to a page that holds code is reported.
"""

import ctypes
import mmap
import os
import struct
from typing import Protocol

from psurt.errors import GuestFault, PsurtError

PAGE = 0x1000
SIZE = 1 << 32

# The bits of a permission byte. The engine sets CODE on a page when it first runs it.
READ, WRITE, EXECUTE, CODE = 1, 2, 4, 8

_MAP_FIXED = 0x10  # the same on Linux and macOS
_MAP_NORESERVE = 0x40 if os.uname().sysname == "Darwin" else 0x4000
_ANONYMOUS = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE
_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
_HAS = {bit: bytes(bool(value & bit) for value in range(256)) for bit in (READ, WRITE, CODE)}
_U16, _U32, _U64 = (struct.Struct("<" + code) for code in "HIQ")

Bytes = bytes | bytearray | memoryview


class MemoryWatcher(Protocol):
    def access_changed(self, first_page: int, end_page: int, tightened: bool) -> None:
        """These pages' permission bytes were replaced, and their CODE bits are now clear."""

    def code_changed(self, address: int, size: int) -> None:
        """The host writes here, before the guest next runs, and some of it holds code."""


def align_up(value: int, alignment: int) -> int:
    return (value + alignment - 1) & -alignment


class Memory:
    """Checked access to guest memory. A bad pointer or size raises `GuestFault`."""

    def __init__(self) -> None:
        try:
            self._map = mmap.mmap(-1, SIZE, flags=_ANONYMOUS)
        except OSError as error:
            raise PsurtError(
                f"cannot reserve the program's 4 GiB address space: {error.strerror}. "
                "Lift any limit on virtual memory (`ulimit -v unlimited`)."
            ) from error
        #: All of guest memory, unchecked: for addresses that the plugin itself allocated.
        self.raw = memoryview(self._map)
        self.host_address = ctypes.addressof(ctypes.c_char.from_buffer(self._map))
        #: A permission byte for each page, and one more for accesses that run off the end.
        self.access = bytearray(SIZE // PAGE + 1)
        self.watcher: MemoryWatcher | None = None
        self._mmap = ctypes.CDLL(None, use_errno=True).mmap
        self._mmap.restype = ctypes.c_ssize_t
        self._mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64]

    def read(self, address: int, size: int) -> bytes:
        self._check(address, size, READ)
        return self._map[address : address + size]

    def write(self, address: int, data: Bytes) -> None:
        size = len(data)
        self._check(address, size, WRITE)
        self._map[address : address + size] = data

    def view(self, address: int, size: int) -> memoryview:
        """The bytes themselves, checked for reading."""
        self._check(address, size, READ)
        return self.raw[address : address + size]

    def writable(self, address: int, size: int) -> memoryview:
        """The bytes themselves, checked for writing. Write before the guest runs again."""
        self._check(address, size, WRITE)
        return self.raw[address : address + size]

    def fill(self, address: int, size: int, value: int = 0) -> None:
        self._check(address, size, WRITE)
        ctypes.memset(self.host_address + address, value, size)

    def patch(self, address: int, data: Bytes) -> None:
        """Writes to committed memory, whatever its protection."""
        self._report_code(address, len(data))
        self._map[address : address + len(data)] = data

    def can_read(self, address: int, size: int) -> bool:
        return self._first_denied(address, size, READ) is None

    def can_write(self, address: int, size: int) -> bool:
        return self._first_denied(address, size, WRITE) is None

    def u16(self, address: int) -> int:
        self._check(address, 2, READ)
        value: int = _U16.unpack_from(self._map, address)[0]
        return value

    def u32(self, address: int) -> int:
        self._check(address, 4, READ)
        value: int = _U32.unpack_from(self._map, address)[0]
        return value

    def u64(self, address: int) -> int:
        self._check(address, 8, READ)
        value: int = _U64.unpack_from(self._map, address)[0]
        return value

    def set_u16(self, address: int, value: int) -> None:
        self._check(address, 2, WRITE)
        _U16.pack_into(self._map, address, value & 0xFFFF)

    def set_u32(self, address: int, value: int) -> None:
        self._check(address, 4, WRITE)
        _U32.pack_into(self._map, address, value & 0xFFFF_FFFF)

    def set_u64(self, address: int, value: int) -> None:
        self._check(address, 8, WRITE)
        _U64.pack_into(self._map, address, value & 0xFFFF_FFFF_FFFF_FFFF)

    def string(self, address: int, unit: int = 1, limit: int | None = None) -> bytes:
        """The bytes before the first zero character of `unit` bytes, or `limit` characters."""
        end = SIZE + unit if limit is None else address + limit * unit
        zero, at = bytes(unit), address
        while at < end:
            self._check(at, unit, READ)
            stop = min(end, ((at + unit - 1) | (PAGE - 1)) + 1)
            found = self._map.find(zero, at, stop)
            while found >= 0 and (found - address) % unit:
                found = self._map.find(zero, found + 1, stop)
            if found >= 0:
                return self._map[address:found]
            at = stop - (stop - address) % unit
        return self._map[address:end]

    def set_access(self, address: int, size: int, bits: int) -> None:
        """Sets whole pages' permissions. `AddressSpace` is the way for plugins."""
        first, end = address // PAGE, (address + size) // PAGE
        tightened = any(old & ~bits for old in set(self.access[first:end]))
        self.access[first:end] = bytes([bits]) * (end - first)
        if self.watcher:
            self.watcher.access_changed(first, end, tightened)

    def discard(self, address: int, size: int) -> None:
        """Zeroes a range, and gives the whole host pages inside it back to the host."""
        start = align_up(address, mmap.PAGESIZE)
        end = (address + size) & -mmap.PAGESIZE
        if start >= end:
            start = end = address
        else:
            self._remap(start, end - start, _ANONYMOUS, -1, 0)
        ctypes.memset(self.host_address + address, 0, start - address)
        ctypes.memset(self.host_address + end, 0, address + size - end)

    def map_file(self, address: int, size: int, fd: int, offset: int, *, shared: bool) -> None:
        """Lays a host file over an allocation, until it is released.

        `address` and `offset` are multiples of 64 KiB. The file must reach into the last page and
        must not shrink, or the host crashes. Sharing needs a file that is open for writing.
        """
        self._remap(address, size, mmap.MAP_SHARED if shared else mmap.MAP_PRIVATE, fd, offset)

    def _remap(self, address: int, size: int, flags: int, fd: int, offset: int) -> None:
        if self._mmap(self.host_address + address, size, _READ_WRITE, flags | _MAP_FIXED, fd, offset) == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def _check(self, address: int, size: int, need: int) -> None:
        if 0 <= address < SIZE and 0 <= size <= PAGE - (address & 0xFFF):
            bits = self.access[address >> 12]
            if bits & need and (need == READ or bits < CODE):
                return
        denied = self._first_denied(address, size, need)
        if denied is not None:
            raise GuestFault(denied, write=need == WRITE)
        if need == WRITE:
            self._report_code(address, size)

    def _first_denied(self, address: int, size: int, need: int) -> int | None:
        if size == 0:
            return None
        if size < 0 or not 0 <= address < SIZE:
            return address % SIZE
        first = address >> 12
        index = self.access[first : ((address + size - 1) >> 12) + 1].translate(_HAS[need]).find(0)
        return None if index < 0 else max(address, (first + index) << 12) % SIZE

    def _report_code(self, address: int, size: int) -> None:
        pages = self.access[address >> 12 : (address + size + PAGE - 1) >> 12]
        if size and self.watcher and 1 in pages.translate(_HAS[CODE]):
            self.watcher.code_changed(address, size)

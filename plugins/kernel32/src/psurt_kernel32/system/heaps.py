"""The heaps behind `HeapAlloc`. Small blocks belong to guest/heap.c, whose layouts are repeated here."""

import struct
from bisect import bisect_right
from collections.abc import Iterator

from psurt.sdk import Error, Heap, Process, Protection, Service, WinError
from psurt_kernel32.system.layout import PEB_PROCESS_HEAP

_SIGNATURE, _LIVE = 0xEEFFEEFF, 0xA110CA7F
_HEAP_SIZE, _OWNER, _RETURNED = 24 + 4 * 76, 8, 12
_SLAB_SIZE, _SLAB_RECORD, _HEADER, _LARGEST_SLOT = 0x10000, 32, 8, 8192
_LARGEST_IN_FIXED_HEAP = 0x7FFF8


class WindowsHeap:
    """As a parameter it is a heap's handle. An address that is no block raises `INVALID_PARAMETER`."""

    def __init__(self, process: Process, *, executable: bool = False, raises: bool = False, maximum: int = 0) -> None:
        self._process = process
        self._memory = process.memory
        self._protection = Protection.EXECUTE_READWRITE if executable else Protection.READWRITE
        self._large = Heap(process.memory, process.space, self._protection)
        self._slabs: set[int] = set()
        self._slab_table = process.modules.symbol("kernel32", "heap_slabs")
        self._walk: list[int] = []
        self._maximum = maximum
        self._used = 0  # counted only where there is a maximum
        #: Whether running out of memory is an exception.
        self.raises = raises
        self.lock_depth = 0
        self.low_fragmentation = False
        small_limit = 0 if maximum else _LARGEST_SLOT - _HEADER + 1
        self.handle = process.heap.store(struct.pack("<II", _SIGNATURE, small_limit).ljust(_HEAP_SIZE, b"\0"))

    @classmethod
    def from_guest(cls, process: Process, value: int) -> "WindowsHeap":
        heap = process.service(Heaps).by_handle.get(value)
        if heap is None:
            raise WinError(Error.INVALID_HANDLE)
        return heap

    def to_guest(self, process: Process) -> int:
        return self.handle

    @property
    def owner(self) -> int:
        """The id of the thread that holds its lock, or zero."""
        return self._memory.u32(self.handle + _OWNER)

    @owner.setter
    def owner(self, thread_id: int) -> None:
        self._memory.set_u32(self.handle + _OWNER, thread_id)

    def __contains__(self, address: int) -> bool:
        return address in self._large or self._is_small(address)

    def __iter__(self) -> Iterator[int]:
        yield from self._large
        for base in self._slabs:
            slot, carved = self._slab_books(base)
            yield from filter(self._is_small, range(base + 2 * _HEADER, base + carved, slot or _SLAB_SIZE))

    def alloc(self, size: int, *, zero: bool = False) -> int:
        self._check_room(size, size)
        address = self._large.alloc(size, zero=zero)
        self._used += size
        return address

    def size(self, address: int) -> int:
        return self._memory.u32(address - _HEADER) if self._is_small(address) else self._large.size(address)

    def free(self, address: int) -> None:
        if self._is_small(address):
            self._memory.set_u32(address - 4, self._memory.u32(self.handle + _RETURNED))
            self._memory.set_u32(self.handle + _RETURNED, address - _HEADER)
        else:
            self._used -= self._large.size(address)
            self._large.free(address)

    def realloc(self, address: int, size: int, *, zero: bool = False, may_move: bool = True) -> int:
        old = self.size(address)
        self._check_room(size, size - old)
        if not self._resize(address, size):
            if not may_move:
                raise WinError(Error.NOT_ENOUGH_MEMORY)
            before, address = address, self.alloc(size)
            self._memory.write(address, self._memory.view(before, min(old, size)))
            self.free(before)
        if zero and size > old:
            self._memory.fill(address + old, size - old)
        return address

    def block_after(self, address: int) -> int:
        """The next block of a walk that starts at zero, or zero at its end."""
        if not address:
            self._walk = sorted(self)
        later = (self._walk[index] for index in range(bisect_right(self._walk, address), len(self._walk)))
        return next((block for block in later if block in self), 0)

    def new_slab(self) -> int:
        base = self._process.space.allocate(_SLAB_SIZE, self._protection)
        self._slabs.add(base)
        return base

    def release_slab(self, base: int) -> None:
        if base in self._slabs:
            self._slabs.remove(base)
            self._memory.fill(self._slab_record(base), _SLAB_RECORD)
            self._process.space.release(base)

    def destroy(self) -> None:
        for base in tuple(self._slabs):
            self.release_slab(base)
        self._large.destroy()
        self._memory.fill(self.handle, _HEAP_SIZE)
        self._process.heap.free(self.handle)

    def _check_room(self, size: int, added: int) -> None:
        if self._maximum and (size >= _LARGEST_IN_FIXED_HEAP or self._used + added > self._maximum):
            raise WinError(Error.NOT_ENOUGH_MEMORY)

    def _resize(self, address: int, size: int) -> bool:
        if self._is_small(address):
            fits = size <= self._slab_books(address)[0] - _HEADER
            if fits:
                self._memory.set_u32(address - _HEADER, size)
            return fits
        old = self._large.size(address)
        fits = self._large.resize(address, size)
        self._used += (size - old) * fits
        return fits

    def _is_small(self, address: int) -> bool:
        header = address - _HEADER
        return (
            header & -_SLAB_SIZE in self._slabs and not address % 16 and self._memory.u32(header + 4) == header ^ _LIVE
        )

    def _slab_record(self, address: int) -> int:
        return self._slab_table + address // _SLAB_SIZE * _SLAB_RECORD

    def _slab_books(self, address: int) -> tuple[int, int]:
        """The size of its slots, and how far they reach."""
        slot, carved = struct.unpack("<II", self._memory.read(self._slab_record(address) + 8, 8))
        return slot, min(carved, _SLAB_SIZE)


class Heaps(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        #: The one that `GetProcessHeap` returns.
        self.default = WindowsHeap(process)
        self.by_handle = {self.default.handle: self.default}
        for place in (process.modules.symbol("kernel32", "process_heap"), process.peb + PEB_PROCESS_HEAP):
            process.memory.set_u32(place, self.default.handle)

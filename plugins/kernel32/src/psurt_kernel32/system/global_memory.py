"""`Global*` and `Local*`, which share the process's heap and one table of movable blocks."""

import attrs

from psurt.sdk import DWORD, HANDLE, Error, Pointer, Process, Service, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.heaps import Heaps

GMEM_MOVEABLE, GMEM_ZEROINIT, GMEM_MODIFY, LMEM_DISCARDABLE, GMEM_DDESHARE = 0x02, 0x40, 0x80, 0xF00, 0x2000
GMEM_DISCARDED, GMEM_INVALID_HANDLE, GMEM_LOCKCOUNT = 0x4000, 0x8000, 0xFF
ERROR_DISCARDED = 157
# A handle is the address of a pointer to its block, and no block's own address ends this way.
_HANDLE_OFFSET = 4


@attrs.define
class _Movable:
    address: int = 0  # zero while it is discarded
    locks: int = 0
    flags: int = 0


class GlobalMemory(Service):
    """The blocks of `GlobalAlloc` and `LocalAlloc`. A fixed block's handle is its address."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._heap = process.service(Heaps).default
        self._movable: dict[int, _Movable] = {}
        self._freed: set[int] = set()  # handles to use again
        self._handles: dict[int, int] = {}  # by the address of their block

    def alloc(self, size: int, *, movable: bool = False, zero: bool = True) -> int:
        address = self._heap.alloc(size, zero=zero) if size or not movable else 0
        return self._new_handle(address) if movable else address

    def store(self, data: bytes, *, movable: bool = False) -> int:
        """A new block that holds a copy of `data`."""
        handle = self.alloc(len(data), movable=movable, zero=False)
        self.process.memory.write(self.address(handle), data)
        return handle

    def read(self, handle: int) -> bytes:
        return self.process.memory.read(self.address(handle), self.size(handle))

    def address(self, handle: int) -> int:
        """Where the block is now, without locking it; zero if it is discarded."""
        if handle in self._movable:
            return self._movable[handle].address
        if handle not in self._heap:
            raise WinError(Error.INVALID_HANDLE)
        return handle

    def size(self, handle: int) -> int:
        address = self.address(handle)
        return address and self._heap.size(address)

    def free(self, handle: int) -> None:
        if address := self.address(handle):
            self._heap.free(address)
        if handle in self._movable:
            self._point(handle, 0)
            del self._movable[handle]
            self._freed.add(handle)

    def realloc(self, handle: int, size: int, *, may_move: bool = True, zero: bool = True) -> int:
        """Returns the handle, which changes only if a fixed block moves."""
        address, block = self.address(handle), self._movable.get(handle)
        if block is None:
            return self._heap.realloc(address, size, zero=zero, may_move=may_move)
        if not size:
            if block.locks or not may_move:
                raise WinError(Error.INVALID_PARAMETER)
            if address:
                self._heap.free(address)
            self._point(handle, 0)
        elif address:
            self._point(handle, self._heap.realloc(address, size, zero=zero, may_move=may_move or not block.locks))
        else:
            self._point(handle, self._heap.alloc(size, zero=zero))
        return handle

    def modify(self, handle: int, flags: int) -> int:
        """Changes only attributes, and returns the handle: a new one if a fixed block becomes movable."""
        if handle in self._movable:
            self._movable[handle].flags = flags & (LMEM_DISCARDABLE | GMEM_DDESHARE)
            return handle
        address = self.address(handle)
        return self._new_handle(address) if flags & GMEM_MOVEABLE else handle

    def lock(self, handle: int) -> int:
        block = self._movable.get(handle)
        if block is None:
            # Programs also lock what LoadResource returns, so any readable address passes but a freed handle.
            if not self.process.memory.can_read(handle, 1) or handle in self._freed:
                raise WinError(Error.INVALID_HANDLE)
            return handle
        if not block.address:
            raise WinError(ERROR_DISCARDED)
        block.locks = min(block.locks + 1, GMEM_LOCKCOUNT)
        return block.address

    def unlock(self, handle: int) -> int | None:
        """The locks that remain, or None for a fixed block."""
        block = self._movable.get(handle)
        if block is None:
            self.address(handle)
            return None
        if not block.locks:
            raise WinError(Error.NOT_LOCKED)
        block.locks -= 1
        return block.locks

    def flags(self, handle: int) -> int:
        address, block = self.address(handle), self._movable.get(handle)
        return block.locks | block.flags | (0 if address else GMEM_DISCARDED) if block else 0

    def handle_of(self, address: int) -> int:
        return self._handles.get(address) or (self.address(address) and address)

    def _new_handle(self, address: int) -> int:
        handle = self._freed.pop() if self._freed else self.process.heap.alloc(8) + _HANDLE_OFFSET
        self._movable[handle] = _Movable()
        self._point(handle, address)
        return handle

    def _point(self, handle: int, address: int) -> None:
        self._handles.pop(self._movable[handle].address, None)
        self._movable[handle].address = address
        self.process.memory.set_u32(handle, address)
        if address:
            self._handles[address] = handle


@kernel32.export(fast_path="global_alloc")
def GlobalAlloc(blocks: GlobalMemory, flags: DWORD, size: DWORD) -> HANDLE:
    return LocalAlloc(blocks, flags, size if flags & GMEM_MOVEABLE else max(size, 1))


@kernel32.export(fast_path="local_alloc")
def LocalAlloc(blocks: GlobalMemory, flags: DWORD, size: DWORD) -> HANDLE:
    handle = blocks.alloc(size, movable=bool(flags & GMEM_MOVEABLE), zero=bool(flags & GMEM_ZEROINIT))
    return blocks.modify(handle, flags)


@kernel32.export("LocalFree", fast_path="local_free")
@kernel32.export(fast_path="global_free")
def GlobalFree(blocks: GlobalMemory, handle: HANDLE) -> HANDLE:
    try:
        if handle:
            blocks.free(handle)
    except WinError as error:
        raise WinError(error.code, result=handle) from None
    return 0


@kernel32.export()
def GlobalReAlloc(blocks: GlobalMemory, handle: HANDLE, size: DWORD, flags: DWORD) -> HANDLE:
    if flags & GMEM_MODIFY:
        return blocks.modify(handle, flags)
    return blocks.realloc(handle, size, may_move=bool(flags & GMEM_MOVEABLE), zero=bool(flags & GMEM_ZEROINIT))


@kernel32.export()
def LocalReAlloc(blocks: GlobalMemory, handle: HANDLE, size: DWORD, flags: DWORD) -> HANDLE:
    # Unlike GlobalReAlloc, it cannot make a fixed block movable.
    return GlobalReAlloc(blocks, handle, size, flags & ~GMEM_MOVEABLE if flags & GMEM_MODIFY else flags)


@kernel32.export("GlobalFix")
@kernel32.export("GlobalWire")
@kernel32.export("LocalLock")
@kernel32.export()
def GlobalLock(blocks: GlobalMemory, handle: HANDLE) -> Pointer:
    return handle and blocks.lock(handle)


@kernel32.export("GlobalUnfix")
@kernel32.export("GlobalUnWire")
@kernel32.export()
def GlobalUnlock(blocks: GlobalMemory, handle: HANDLE) -> None:
    if blocks.unlock(handle) == 0:
        raise WinError(Error.SUCCESS)


@kernel32.export()
def LocalUnlock(blocks: GlobalMemory, handle: HANDLE) -> None:
    locks = blocks.unlock(handle)
    if not locks:
        raise WinError(Error.NOT_LOCKED if locks is None else Error.SUCCESS)


@kernel32.export("LocalSize")
@kernel32.export()
def GlobalSize(blocks: GlobalMemory, handle: HANDLE) -> DWORD:
    return blocks.size(handle)


@kernel32.export("LocalFlags", fails=GMEM_INVALID_HANDLE)
@kernel32.export(fails=GMEM_INVALID_HANDLE)
def GlobalFlags(blocks: GlobalMemory, handle: HANDLE) -> DWORD:
    return blocks.flags(handle)


@kernel32.export("LocalHandle")
@kernel32.export()
def GlobalHandle(blocks: GlobalMemory, address: Pointer) -> HANDLE:
    return blocks.handle_of(address)

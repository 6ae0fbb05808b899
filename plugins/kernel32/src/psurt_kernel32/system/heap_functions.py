"""`Heap*`: what guest/heap.c leaves to the host."""

from typing import Annotated

from psurt.sdk import (
    BYTE,
    DWORD,
    WORD,
    Error,
    Length,
    Pointer,
    Process,
    Ptr,
    Status,
    Struct,
    Thread,
    WinError,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.dispatch import raise_exception
from psurt_kernel32.system.heaps import Heaps, WindowsHeap
from psurt_kernel32.system.layout import PAGE

HEAP_GENERATE_EXCEPTIONS, HEAP_ZERO_MEMORY, HEAP_REALLOC_IN_PLACE_ONLY = 0x04, 0x08, 0x10
HEAP_CREATE_ENABLE_EXECUTE = 0x40000
PROCESS_HEAP_ENTRY_BUSY = 4
_COMPATIBILITY_INFORMATION, _TERMINATE_ON_CORRUPTION, _LOW_FRAGMENTATION = 0, 1, 2
_LOCK_RETRY = 0.001


class PROCESS_HEAP_ENTRY(Struct):
    lpData: Pointer
    cbData: DWORD
    cbOverhead: BYTE
    iRegionIndex: BYTE
    wFlags: WORD
    _union: Annotated[list[DWORD], Length(4)]


@kernel32.on_load
def _create_process_heap(thread: Thread) -> None:
    thread.process.service(Heaps)


@kernel32.export()
def HeapCreate(heaps: Heaps, flags: DWORD, initial: DWORD, maximum: DWORD) -> WindowsHeap:
    if max(initial, maximum) > heaps.process.space.free_bytes:
        raise WinError(Error.NOT_ENOUGH_MEMORY)
    heap = WindowsHeap(
        heaps.process,
        executable=bool(flags & HEAP_CREATE_ENABLE_EXECUTE),
        raises=bool(flags & HEAP_GENERATE_EXCEPTIONS),
        maximum=maximum and max(initial, maximum) + PAGE - 1 & -PAGE,
    )
    heaps.by_handle[heap.handle] = heap
    return heap


@kernel32.export()
def HeapDestroy(heaps: Heaps, heap: WindowsHeap) -> None:
    if heap is heaps.default:
        raise WinError(Error.INVALID_HANDLE)
    heaps.by_handle.pop(heap.handle).destroy()


async def _report(thread: Thread, heap: WindowsHeap, flags: int, size: int, error: WinError) -> None:
    if error.code == Error.NOT_ENOUGH_MEMORY and (heap.raises or flags & HEAP_GENERATE_EXCEPTIONS):
        await raise_exception(thread, Status.NO_MEMORY, 0, [size])


@kernel32.internal()
async def heap_alloc(thread: Thread, heap: WindowsHeap, flags: DWORD, size: DWORD) -> Pointer:
    try:
        return heap.alloc(size, zero=bool(flags & HEAP_ZERO_MEMORY))
    except WinError as error:
        await _report(thread, heap, flags, size, error)
        raise


@kernel32.internal()
async def heap_realloc(thread: Thread, heap: WindowsHeap, flags: DWORD, block: Pointer, size: DWORD) -> Pointer:
    try:
        may_move = not flags & HEAP_REALLOC_IN_PLACE_ONLY
        return heap.realloc(block, size, zero=bool(flags & HEAP_ZERO_MEMORY), may_move=may_move)
    except WinError as error:
        await _report(thread, heap, flags, size, error)
        raise


@kernel32.internal()
def heap_free(heap: WindowsHeap, block: Pointer) -> None:
    heap.free(block)


@kernel32.internal()
def heap_size(heaps: Heaps, handle: Pointer, block: Pointer) -> int:
    heap = heaps.by_handle.get(handle)
    return heap.size(block) if heap and block in heap else -1


@kernel32.internal()
def heap_new_slab(heap: WindowsHeap) -> Pointer:
    return heap.new_slab()


@kernel32.internal()
def heap_release_slab(heap: WindowsHeap, base: Pointer) -> None:
    heap.release_slab(base)


@kernel32.internal()
async def heap_wait(thread: Thread, heap: WindowsHeap) -> None:
    """The lock is held for a few instructions, so letting its owner run is nearly always enough."""
    owner = thread.process.threads.find(heap.owner)
    if owner is None:  # killed, as every other thread is when the process exits
        heap.owner = heap.lock_depth = 0
    elif heap.lock_depth or not owner.runnable or not await thread.pause():
        await thread.block(f"heap {heap.handle:#x}, which {owner} has locked", _LOCK_RETRY)


@kernel32.export()
async def HeapLock(thread: Thread, heap: WindowsHeap) -> None:
    while heap.owner not in (0, thread.id):
        await heap_wait(thread, heap)
    heap.owner = thread.id
    heap.lock_depth += 1


@kernel32.export()
def HeapUnlock(thread: Thread, heap: WindowsHeap) -> None:
    if heap.owner != thread.id:
        raise WinError(Error.NOT_OWNER)
    heap.lock_depth -= 1
    if not heap.lock_depth:
        heap.owner = 0


@kernel32.export()
def HeapValidate(heaps: Heaps, handle: Pointer, flags: DWORD, block: Pointer) -> bool:
    heap = heaps.by_handle.get(handle)
    return heap is not None and (not block or block in heap)


@kernel32.export()
def HeapCompact(thread: Thread, heap: WindowsHeap, flags: DWORD) -> DWORD:
    """Free blocks are merged as they are freed, and none is promised to be committed."""
    thread.last_error = Error.SUCCESS
    return 0


@kernel32.export()
def HeapWalk(heap: WindowsHeap, entry: Ptr[PROCESS_HEAP_ENTRY]) -> None:
    block = heap.block_after(entry.read().lpData)
    if not block:
        raise WinError(Error.NO_MORE_ITEMS)
    entry.write(PROCESS_HEAP_ENTRY(block, heap.size(block), cbOverhead=8, wFlags=PROCESS_HEAP_ENTRY_BUSY))


@kernel32.export()
def GetProcessHeaps(heaps: Heaps, capacity: DWORD, handles: Ptr[Pointer]) -> DWORD:
    for index, handle in enumerate(heaps.by_handle if capacity >= len(heaps.by_handle) else ()):
        handles[index].write(handle)
    return len(heaps.by_handle)


@kernel32.export()
def HeapSetInformation(process: Process, handle: Pointer, kind: DWORD, value: Ptr[DWORD], size: DWORD) -> None:
    if kind == _COMPATIBILITY_INFORMATION and size >= 4 and value.read() == _LOW_FRAGMENTATION:
        WindowsHeap.from_guest(process, handle).low_fragmentation = True
    elif kind != _TERMINATE_ON_CORRUPTION:
        raise WinError(Error.INVALID_PARAMETER)


@kernel32.export()
def HeapQueryInformation(heap: WindowsHeap, kind: DWORD, value: Ptr[DWORD], size: DWORD, needed: Ptr[DWORD]) -> None:
    if kind != _COMPATIBILITY_INFORMATION:
        raise WinError(Error.INVALID_PARAMETER)
    needed.write_optional(4)
    if size < 4:
        raise WinError(Error.INSUFFICIENT_BUFFER)
    value.write(_LOW_FRAGMENTATION * heap.low_fragmentation)

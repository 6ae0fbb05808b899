"""The task allocator, which is the process's heap, and the `BSTR`s that live in it."""

from functools import cached_property

from psurt.sdk import DWORD, ComObject, HResult, Interface, Pointer, Process, Ptr, Service, WinError, com_method
from psurt_kernel32.api.system import Heaps
from psurt_ole32.dll import ole32

IMalloc = Interface(
    "IMalloc", "00000002-0000-0000-c000-000000000046", "Alloc Realloc Free GetSize DidAlloc HeapMinimize"
)
_MEMCTX_TASK = 1
_LENGTH_PREFIX = 4


class TaskMemory(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.heap = process.service(Heaps).default

    @cached_property
    def allocator(self) -> ComObject:
        """The `IMalloc`. ole32 must be loaded."""
        return Malloc(self.process)

    def store(self, data: bytes) -> int:
        address = self.heap.alloc(len(data))
        self.process.memory.write(address, data)
        return address

    def store_text(self, text: str) -> int:
        return self.store(self.process.ansi.variant(wide=True).terminated(text))

    def free(self, address: int) -> None:
        """Null, and anything else that is no block, is ignored."""
        if address in self.heap:
            self.heap.free(address)

    def new_bstr(self, data: bytes, size: int = 0) -> int:
        """Padded with zeros to `size` bytes."""
        size = max(size, len(data))
        block = self.heap.alloc(_LENGTH_PREFIX + size + size % 2 + 2, zero=True)
        self.process.memory.write(block, size.to_bytes(_LENGTH_PREFIX, "little") + data)
        return block + _LENGTH_PREFIX

    def bstr_bytes(self, bstr: int) -> bytes:
        memory = self.process.memory
        return memory.read(bstr, memory.u32(bstr - _LENGTH_PREFIX)) if bstr else b""

    def copy_bstr(self, bstr: int) -> int:
        return bstr and self.new_bstr(self.bstr_bytes(bstr))

    def free_bstr(self, bstr: int) -> None:
        if bstr:
            self.free(bstr - _LENGTH_PREFIX)


@ole32.export(fails=0)
def CoTaskMemAlloc(tasks: TaskMemory, size: DWORD) -> Pointer:
    return tasks.heap.alloc(size)


@ole32.export(fails=0)
def CoTaskMemRealloc(tasks: TaskMemory, address: Pointer, size: DWORD) -> Pointer:
    if address and not size:
        tasks.free(address)
        return 0
    return tasks.heap.realloc(address, size) if address else tasks.heap.alloc(size)


@ole32.export()
def CoTaskMemFree(tasks: TaskMemory, address: Pointer) -> None:
    tasks.free(address)


@ole32.export()
def CoGetMalloc(tasks: TaskMemory, context: DWORD, result: Ptr[Pointer]) -> None:
    result.write(0)
    if context != _MEMCTX_TASK:
        raise WinError(HResult.E_INVALIDARG)
    result.write(tasks.allocator.address)


@ole32.com_class(IMalloc)
class Malloc(ComObject):
    def last_released(self) -> None:
        self.references = 1  # it lasts as long as the process

    @com_method(fails=0)
    def Alloc(self, tasks: TaskMemory, size: DWORD) -> Pointer:
        return CoTaskMemAlloc(tasks, size)

    @com_method(fails=0)
    def Realloc(self, tasks: TaskMemory, address: Pointer, size: DWORD) -> Pointer:
        return CoTaskMemRealloc(tasks, address, size)

    def Free(self, tasks: TaskMemory, address: Pointer) -> None:
        tasks.free(address)

    @com_method(fails=-1)
    def GetSize(self, tasks: TaskMemory, address: Pointer) -> DWORD:
        return tasks.heap.size(address)

    def DidAlloc(self, tasks: TaskMemory, address: Pointer) -> int:
        return int(address in tasks.heap) if address else -1

    @com_method(inert="the heap gives back large blocks as they are freed")
    def HeapMinimize(self) -> None:
        pass

"""Hands out the slots of thread-local and fiber-local storage, which guest/thread_local.c reads and writes."""

import os

from psurt.sdk import DWORD, Error, Pointer, Process, Service, Thread, WinError
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.layout import TEB_FLS_DATA, TEB_TLS_EXPANSION, TEB_TLS_SLOTS

OUT_OF_INDEXES = 0xFFFF_FFFF
_TLS_DIRECT, _TLS_SLOTS, _FLS_SLOTS = 64, 1088, 512


class ThreadSlots(Service):
    """`TlsAlloc`'s slots."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._taken = bytearray(_TLS_SLOTS)
        self._taken[0] = 1  # programs take index zero to mean "none yet"
        self._expansions: dict[Thread, int] = {}

    def alloc(self) -> int:
        index = self._taken.find(0)
        if index < 0:
            raise WinError(Error.NO_MORE_ITEMS)
        self._taken[index] = 1
        self._clear(index)
        return index

    def free(self, index: int) -> None:
        if not (0 < index < _TLS_SLOTS and self._taken[index]):
            raise WinError(Error.INVALID_PARAMETER)
        self._taken[index] = 0
        self._clear(index)

    def address(self, thread: Thread, index: int) -> int:
        """Where that thread's value is."""
        if index < _TLS_DIRECT:
            return thread.teb + TEB_TLS_SLOTS + 4 * index
        if thread not in self._expansions:
            self._expansions[thread] = self.process.heap.alloc(4 * (_TLS_SLOTS - _TLS_DIRECT))
            self.process.memory.set_u32(thread.teb + TEB_TLS_EXPANSION, self._expansions[thread])
        return self._expansions[thread] + 4 * (index - _TLS_DIRECT)

    def thread_ended(self, thread: Thread) -> None:
        if thread in self._expansions:
            self.process.heap.free(self._expansions.pop(thread))

    def _clear(self, index: int) -> None:
        for thread in self.process.threads if index < _TLS_DIRECT else self._expansions:
            self.process.memory.set_u32(self.address(thread, index), 0)


class FiberSlots(Service):
    """`FlsAlloc`'s slots. Each fiber or plain thread gets an array of values when it first sets one."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._taken = process.modules.symbol("kernel32", "fls_taken")
        self._callbacks: dict[int, int] = {}
        self._arrays: set[int] = set()

    def alloc(self, callback: int) -> int:
        index = next((index for index in range(1, _FLS_SLOTS) if index not in self._callbacks), None)
        if index is None:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        self._callbacks[index] = callback
        self.process.memory.write(self._taken + index, b"\1")
        return index

    async def free(self, thread: Thread, index: int) -> None:
        if index not in self._callbacks:
            raise WinError(Error.INVALID_PARAMETER)
        for array in tuple(self._arrays):
            await self._destroy_value(thread, array, index)
        self._callbacks.pop(index, None)
        self.process.memory.write(self._taken + index, b"\0")

    def new_array(self, thread: Thread) -> int:
        array = self.process.heap.alloc(4 * _FLS_SLOTS)
        self._arrays.add(array)
        self.process.memory.set_u32(thread.teb + TEB_FLS_DATA, array)
        return array

    def array_of(self, thread: Thread) -> int:
        return self.process.memory.u32(thread.teb + TEB_FLS_DATA)

    async def destroy_values(self, thread: Thread, array: int) -> None:
        for index in sorted(self._callbacks):
            await self._destroy_value(thread, array, index)

    def release(self, array: int) -> None:
        if array in self._arrays:
            self._arrays.remove(array)
            self.process.heap.free(array)

    def thread_ended(self, thread: Thread) -> None:
        self.release(self.array_of(thread))

    async def _destroy_value(self, thread: Thread, array: int, index: int) -> None:
        place, memory = array + 4 * index, self.process.memory
        if array in self._arrays and (value := memory.u32(place)):
            if callback := self._callbacks.get(index):
                await thread.call(callback, value)
            if array in self._arrays:
                memory.set_u32(place, 0)


@kernel32.on_load
def _choose_pointer_cookie(thread: Thread) -> None:
    process = thread.process
    process.memory.set_u32(process.modules.symbol("kernel32", "pointer_cookie"), int.from_bytes(os.urandom(4)) | 1)


@kernel32.export(fails=OUT_OF_INDEXES)
def TlsAlloc(slots: ThreadSlots) -> DWORD:
    return slots.alloc()


@kernel32.export()
def TlsFree(slots: ThreadSlots, index: DWORD) -> None:
    slots.free(index)


@kernel32.internal()
def tls_expansion(thread: Thread, slots: ThreadSlots) -> Pointer:
    return slots.address(thread, _TLS_DIRECT)


@kernel32.export(fails=OUT_OF_INDEXES)
def FlsAlloc(slots: FiberSlots, callback: Pointer) -> DWORD:
    return slots.alloc(callback)


@kernel32.export()
async def FlsFree(thread: Thread, slots: FiberSlots, index: DWORD) -> None:
    await slots.free(thread, index)


@kernel32.internal()
def fls_values(thread: Thread, slots: FiberSlots) -> Pointer:
    return slots.new_array(thread)


kernel32.alias("EncodeSystemPointer", "EncodePointer")
kernel32.alias("DecodeSystemPointer", "DecodePointer")
kernel32.alias("RestoreLastError", "SetLastError")

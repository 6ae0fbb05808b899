"""Making and deleting fibers. guest/switching.S switches between them."""

import contextlib
import struct

from psurt.sdk import DWORD, Error, Pointer, Process, Protection, Service, Struct, Thread, WinError, pack, pointer_to
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.dispatch import Exceptions
from psurt_kernel32.system.layout import END_OF_CHAIN, GRANULE, PAGE, TEB_FIBER
from psurt_kernel32.system.thread_local import FiberSlots
from psurt_kernel32.system.threads import exit_thread

FIBER_FLAG_FLOAT_SWITCH = 1
ERROR_ALREADY_FIBER, ERROR_ALREADY_THREAD = 1280, 1281
_OVERFLOW_ROOM = 8 * PAGE  # below the guard page, for the handler of a stack overflow
_X87_CONTROL, _MXCSR = 0x027F, 0x1F80


class Fiber(Struct):
    parameter: Pointer
    esp: Pointer
    exception_list: Pointer
    stack_base: Pointer
    stack_limit: Pointer
    stack_allocation: Pointer
    fls_data: Pointer
    flags: DWORD


class Fibers(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._stacks: dict[int, int] = {}  # by fiber; zero for one that was a thread

    def current(self, thread: Thread) -> int:
        fiber = self.process.memory.u32(thread.teb + TEB_FIBER)
        return fiber if fiber in self._stacks else 0

    def create(self, stack_size: int, flags: int, routine: int, parameter: int) -> int:
        process = self.process
        size = stack_size + _OVERFLOW_ROOM + 2 * PAGE + GRANULE - 1 & -GRANULE
        if size > process.space.free_bytes:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        allocation = process.space.reserve(size)
        process.space.commit(allocation + PAGE, size - PAGE)
        guard, base = allocation + PAGE + _OVERFLOW_ROOM, allocation + size
        process.space.protect(guard, PAGE, Protection.READWRITE | Protection.GUARD)
        # What SwitchToFiber pops, and above it the outermost exception frame.
        start = process.modules.symbol("kernel32", "start_fiber")
        saved = struct.pack("<8I", _X87_CONTROL, _MXCSR, 0, routine, parameter, 0, start, 0)
        frame, esp = base - 16, base - 64 - len(saved)
        process.memory.write(esp, saved)
        process.memory.write(frame, struct.pack("<II", END_OF_CHAIN, process.service(Exceptions).outermost_handler))
        fiber = process.heap.store(pack(Fiber(parameter, esp, frame, base, guard + PAGE, allocation, 0, flags)))
        self._stacks[fiber] = allocation
        return fiber

    def convert(self, thread: Thread, parameter: int, flags: int) -> int:
        if self.current(thread):
            raise WinError(ERROR_ALREADY_FIBER)
        fiber = self.process.heap.store(pack(Fiber(parameter, flags=flags)))
        self._stacks[fiber] = 0
        self.process.memory.set_u32(thread.teb + TEB_FIBER, fiber)
        return fiber

    def convert_back(self, thread: Thread) -> None:
        if not (fiber := self.current(thread)):
            raise WinError(ERROR_ALREADY_THREAD)
        self.process.memory.set_u32(thread.teb + TEB_FIBER, 0)
        del self._stacks[fiber]  # the thread goes on using its stack
        self.process.heap.free(fiber)

    async def delete(self, thread: Thread, fiber: int) -> None:
        if fiber in self._stacks:
            slots, array = (
                self.process.service(FiberSlots),
                pointer_to(Fiber, self.process.memory, fiber).read().fls_data,
            )
            await slots.destroy_values(thread, array)
            slots.release(array)
            self._release(fiber)

    def thread_ended(self, thread: Thread) -> None:
        if fiber := self.current(thread):
            self.process.loop.call_later(0, lambda: self._release(fiber))

    def _release(self, fiber: int) -> None:
        if fiber in self._stacks:
            if stack := self._stacks.pop(fiber):
                with contextlib.suppress(WinError):  # the guest may have freed it
                    self.process.space.release(stack)
            self.process.heap.free(fiber)


@kernel32.export()
def CreateFiber(fibers: Fibers, commit: DWORD, routine: Pointer, parameter: Pointer) -> Pointer:
    return CreateFiberEx(fibers, commit, 0, 0, routine, parameter)


@kernel32.export()
def CreateFiberEx(
    fibers: Fibers, commit: DWORD, reserve: DWORD, flags: DWORD, routine: Pointer, parameter: Pointer
) -> Pointer:
    if flags & ~FIBER_FLAG_FLOAT_SWITCH:
        raise WinError(Error.INVALID_PARAMETER)
    return fibers.create(max(commit, reserve or fibers.process.modules.stack_size, PAGE), flags, routine, parameter)


@kernel32.export()
def ConvertThreadToFiber(thread: Thread, fibers: Fibers, parameter: Pointer) -> Pointer:
    return fibers.convert(thread, parameter, 0)


@kernel32.export()
def ConvertThreadToFiberEx(thread: Thread, fibers: Fibers, parameter: Pointer, flags: DWORD) -> Pointer:
    return fibers.convert(thread, parameter, flags)


@kernel32.export()
def ConvertFiberToThread(thread: Thread, fibers: Fibers) -> None:
    fibers.convert_back(thread)


@kernel32.export()
async def DeleteFiber(thread: Thread, fibers: Fibers, fiber: Pointer) -> None:
    if fiber and fiber == fibers.current(thread):
        await exit_thread(thread, 1)
    await fibers.delete(thread, fiber)


@kernel32.export()
def IsThreadAFiber(thread: Thread, fibers: Fibers) -> bool:
    return bool(fibers.current(thread))

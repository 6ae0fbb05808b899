"""The guard page whose touch is a stack overflow. Stacks are committed whole, so it does not move as they grow."""

import contextlib

import attrs

from psurt.sdk import Error, Protection, Thread, WinError
from psurt_kernel32.system.layout import PAGE, TEB_STACK_ALLOCATION, TEB_STACK_BASE, TEB_STACK_LIMIT


@attrs.frozen
class Stack:
    allocation: int
    limit: int
    base: int

    @classmethod
    def of(cls, thread: Thread) -> "Stack":
        """The one that it runs on now, which may be a fiber's."""
        offsets = (TEB_STACK_ALLOCATION, TEB_STACK_LIMIT, TEB_STACK_BASE)
        return cls(*(thread.process.memory.u32(thread.teb + offset) for offset in offsets))

    def __contains__(self, address: int) -> bool:
        return min(self.allocation, self.limit) <= address < self.base

    def is_guard(self, address: int) -> bool:
        return self.limit - PAGE <= address < self.limit


def restore_guard(thread: Thread, esp: int) -> None:
    """Makes the next overflow catchable, once the thread has left the pages that the last one used."""
    stack, process = Stack.of(thread), thread.process
    guard = stack.limit - PAGE
    if stack.limit + PAGE <= esp < stack.base and guard > stack.allocation and process.memory.can_read(guard, 1):
        owner = process.space.allocation_at(guard)
        if owner and owner.base == stack.allocation and esp < owner.base + owner.size:
            with contextlib.suppress(WinError):
                process.space.protect(guard, PAGE, Protection.READWRITE | Protection.GUARD)


def leave_room(thread: Thread, size: int, esp: int) -> None:
    """Moves the guard up, if need be, so that the handler of an overflow has `size` bytes below it."""
    stack, process = Stack.of(thread), thread.process
    guard = stack.allocation + PAGE + size
    if guard + 2 * PAGE > esp:
        raise WinError(Error.INVALID_PARAMETER)
    if guard >= stack.limit:
        process.space.protect(stack.limit - PAGE, PAGE, Protection.READWRITE)
        process.space.protect(guard, PAGE, Protection.READWRITE | Protection.GUARD)
        process.memory.set_u32(thread.teb + TEB_STACK_LIMIT, guard + PAGE)

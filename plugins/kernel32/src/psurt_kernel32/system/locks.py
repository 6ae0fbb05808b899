"""Critical sections, slim locks, condition variables and one-time initialisation, once a thread must wait.

A released lock is not handed to the thread that it wakes, or two busy threads would take turns at
every call. A thread that has lost that race once is handed it, so none starves.
"""

from collections import deque
from collections.abc import Callable
from functools import partial

import attrs

from psurt.sdk import DWORD, Error, Memory, Pointer, Process, Ptr, Service, Thread, WinError, timeout_seconds
from psurt_kernel32.dll import kernel32

CONDITION_VARIABLE_LOCKMODE_SHARED = 1
INIT_ONCE_CHECK_ONLY, INIT_ONCE_ASYNC, INIT_ONCE_INIT_FAILED = 1, 2, 4

# A critical section's state is as on Windows: -1 when free, less 1 while held, less 4 for each waiter.
_STATE, _DEPTH, _OWNER = 4, 8, 12
_SRW_HELD, _SRW_WAITERS, _SRW_READER = 1, 2, 0x10
_ONCE_NEW, _ONCE_RUNNING, _ONCE_DONE, _ONCE_RACING, _ONCE_STATE = 0, 1, 2, 3, 3
_RETRY, _GRANTED = "retry", "granted"


@attrs.define(eq=False)
class _Waiter:
    thread: Thread
    describe: Callable[[], str]
    shared: bool = False
    starved: bool = False

    def __str__(self) -> str:
        return self.describe()


class _Queues:
    """Threads that wait at addresses, oldest first."""

    def __init__(self) -> None:
        self._at: dict[int, deque[_Waiter]] = {}

    def count(self, address: int) -> int:
        return len(self._at.get(address, ()))

    def first(self, address: int) -> _Waiter | None:
        return self._at[address][0] if address in self._at else None

    async def wait(self, address: int, waiter: _Waiter, timeout: float | None = None) -> object:
        queue = self._at.setdefault(address, deque())
        (queue.appendleft if waiter.starved else queue.append)(waiter)
        try:
            return await waiter.thread.block(waiter, timeout)
        finally:
            self._remove(address, waiter)

    def wake(self, address: int, value: object = _RETRY) -> bool:
        """Wakes the first that still waits: one may have timed out, and not have run since."""
        while waiter := self.first(address):
            self._remove(address, waiter)
            if waiter.thread.waiting_for is waiter:
                waiter.thread.wake(value)
                return True
        return False

    def wake_all(self, address: int) -> None:
        while self.wake(address):
            pass

    def _remove(self, address: int, waiter: _Waiter) -> None:
        queue = self._at.get(address)
        if queue and waiter in queue:
            queue.remove(waiter)
            if not queue:
                del self._at[address]


class Locks(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._memory = process.memory
        self._locks = _Queues()
        self.conditions = _Queues()
        self.addresses = _Queues()

    def try_section(self, thread: Thread, section: int) -> bool:
        state = self._memory.u32(section + _STATE)
        if state and not state & 1:  # zero is one that was never initialised
            return False
        self._give_section(thread, section, self._locks.count(section))
        return True

    async def enter_section(self, thread: Thread, section: int) -> None:
        waiter = _Waiter(thread, partial(self._describe_section, section))
        while not self.try_section(thread, section):
            if self.process.exiting:  # its holder has been killed
                return self._give_section(thread, section, 0)
            self._memory.set_u32(section + _STATE, -2 - 4 * (self._locks.count(section) + 1))
            if await self._locks.wait(section, waiter) is _GRANTED:
                break
            waiter.starved = True
        return None

    def leave_section(self, section: int) -> None:
        waiter = self._locks.first(section)
        if waiter and waiter.starved and waiter.thread.waiting_for is waiter:
            self._locks.wake(section, _GRANTED)
            self._give_section(waiter.thread, section, self._locks.count(section))
        else:
            self._locks.wake(section)
            self._memory.set_u64(section + _DEPTH, 0)
            self._memory.set_u32(section + _STATE, -1 - 4 * self._locks.count(section))

    def try_slim(self, lock: int, *, shared: bool, queued: bool = False) -> bool:
        """A reader does not overtake a waiting writer, unless it was `queued` before it."""
        word = self._memory.u32(lock)
        if word & _SRW_HELD and not (shared and word >= _SRW_READER and (queued or not self._locks.count(lock))):
            return False
        self._set_slim(lock, (word | _SRW_HELD) + _SRW_READER * shared)
        return True

    async def acquire_slim(self, thread: Thread, lock: int, *, shared: bool) -> None:
        waiter = _Waiter(thread, lambda: f"SRW lock {lock:#x}, to {'read' if shared else 'write'}", shared)
        while not self.try_slim(lock, shared=shared, queued=waiter.starved):
            if self.process.exiting:  # its holder has been killed
                self._memory.set_u32(lock, 0)
                continue
            self._memory.set_u32(lock, self._memory.u32(lock) | _SRW_WAITERS)
            if await self._locks.wait(lock, waiter) is _GRANTED:
                break
            waiter.starved = True

    def release_slim(self, lock: int) -> None:
        word = self._memory.u32(lock)
        word = word - _SRW_READER if word >= 2 * _SRW_READER else 0
        readers_only = False
        while word < _SRW_READER or readers_only:
            waiter = self._locks.first(lock)
            if waiter is None or (readers_only and not waiter.shared):
                break
            granted = waiter.starved and waiter.thread.waiting_for is waiter
            self._locks.wake(lock, _GRANTED if granted else _RETRY)
            if granted:
                word = (word | _SRW_HELD) + _SRW_READER * waiter.shared
            if not waiter.shared:
                break
            readers_only = True
        self._set_slim(lock, word)

    async def sleep(self, thread: Thread, condition: int, milliseconds: int) -> bool:
        """Whether the condition variable was woken in time. Its word is nonzero while it may have waiters."""
        self._memory.set_u32(condition, 1)
        waiter = _Waiter(thread, lambda: f"condition variable {condition:#x}")
        return await self.conditions.wait(condition, waiter, timeout_seconds(milliseconds)) is not None

    async def begin_once(self, thread: Thread, once: int, *, racing: bool) -> bool:
        """Whether this thread is to do the initialisation."""
        while (state := self._memory.u32(once) & _ONCE_STATE) != _ONCE_DONE:
            if state == _ONCE_NEW:
                self._memory.set_u32(once, _ONCE_RACING if racing else _ONCE_RUNNING)
                return True
            if racing != (state == _ONCE_RACING):
                raise WinError(Error.INVALID_PARAMETER)
            if racing:
                return True
            await self._locks.wait(once, _Waiter(thread, lambda: f"the one-time initialisation at {once:#x}"))
        return False

    def end_once(self, once: int, word: int) -> None:
        self._memory.set_u32(once, word)
        self._locks.wake_all(once)

    def _describe_section(self, section: int) -> str:
        owner = int.from_bytes(self._memory.raw[section + _OWNER : section + _OWNER + 4], "little")
        return f"critical section {section:#x}, which thread {owner} holds"

    def _give_section(self, thread: Thread, section: int, waiters: int) -> None:
        self._memory.set_u32(section + _STATE, -2 - 4 * waiters)
        self._memory.set_u64(section + _DEPTH, 1 | thread.id << 32)

    def _set_slim(self, lock: int, word: int) -> None:
        self._memory.set_u32(lock, word & ~_SRW_WAITERS | _SRW_WAITERS * bool(self._locks.count(lock)))


@kernel32.internal()
async def enter_section(thread: Thread, locks: Locks, section: Pointer) -> None:
    await locks.enter_section(thread, section)


@kernel32.internal()
def try_section(thread: Thread, locks: Locks, section: Pointer) -> bool:
    return locks.try_section(thread, section)


@kernel32.internal()
def leave_section(locks: Locks, section: Pointer) -> None:
    locks.leave_section(section)


@kernel32.export(fast_path="acquire_exclusive")
async def AcquireSRWLockExclusive(thread: Thread, locks: Locks, lock: Pointer) -> None:
    await locks.acquire_slim(thread, lock, shared=False)


@kernel32.export(fast_path="acquire_shared")
async def AcquireSRWLockShared(thread: Thread, locks: Locks, lock: Pointer) -> None:
    await locks.acquire_slim(thread, lock, shared=True)


@kernel32.export()
def TryAcquireSRWLockExclusive(locks: Locks, lock: Pointer) -> bool:
    return locks.try_slim(lock, shared=False)


@kernel32.export()
def TryAcquireSRWLockShared(locks: Locks, lock: Pointer) -> bool:
    return locks.try_slim(lock, shared=True)


@kernel32.export("ReleaseSRWLockShared", fast_path="release_shared")
@kernel32.export(fast_path="release_exclusive")
def ReleaseSRWLockExclusive(locks: Locks, lock: Pointer) -> None:
    locks.release_slim(lock)


@kernel32.export()
async def SleepConditionVariableCS(
    thread: Thread, locks: Locks, memory: Memory, condition: Pointer, section: Pointer, milliseconds: DWORD
) -> None:
    depth = memory.u32(section + _DEPTH)
    memory.writable(condition, 4)
    locks.leave_section(section)
    woken = await locks.sleep(thread, condition, milliseconds)
    await locks.enter_section(thread, section)
    memory.set_u32(section + _DEPTH, max(depth, 1))
    if not woken:
        raise WinError(Error.TIMEOUT)


@kernel32.export()
async def SleepConditionVariableSRW(
    thread: Thread, locks: Locks, memory: Memory, condition: Pointer, lock: Pointer, milliseconds: DWORD, flags: DWORD
) -> None:
    memory.writable(condition, 4)
    locks.release_slim(lock)
    woken = await locks.sleep(thread, condition, milliseconds)
    await locks.acquire_slim(thread, lock, shared=bool(flags & CONDITION_VARIABLE_LOCKMODE_SHARED))
    if not woken:
        raise WinError(Error.TIMEOUT)


@kernel32.export(fast_path="wake_one")
def WakeConditionVariable(locks: Locks, condition: Ptr[DWORD]) -> None:
    locks.conditions.wake(condition.address)
    condition.write(bool(locks.conditions.count(condition.address)))


@kernel32.export(fast_path="wake_all")
def WakeAllConditionVariable(locks: Locks, condition: Ptr[DWORD]) -> None:
    locks.conditions.wake_all(condition.address)
    condition.write(0)


@kernel32.export()
async def WaitOnAddress(
    thread: Thread, locks: Locks, memory: Memory, address: Pointer, unwanted: Pointer, size: DWORD, milliseconds: DWORD
) -> None:
    if size not in (1, 2, 4, 8):
        raise WinError(Error.INVALID_PARAMETER)
    if memory.read(address, size) == memory.read(unwanted, size):
        waiter = _Waiter(thread, lambda: f"a change at {address:#x}")
        if await locks.addresses.wait(address, waiter, timeout_seconds(milliseconds)) is None:
            raise WinError(Error.TIMEOUT)


@kernel32.export()
def WakeByAddressSingle(locks: Locks, address: Pointer) -> None:
    locks.addresses.wake(address)


@kernel32.export()
def WakeByAddressAll(locks: Locks, address: Pointer) -> None:
    locks.addresses.wake_all(address)


@kernel32.export(fast_path="execute_once")
async def InitOnceExecuteOnce(
    thread: Thread, locks: Locks, once: Ptr[DWORD], callback: Pointer, parameter: Pointer, context: Ptr[DWORD]
) -> bool:
    if not await locks.begin_once(thread, once.address, racing=False):
        context.write_optional(once.read() & ~_ONCE_STATE)
        return True
    done = bool(await thread.call(callback, once.address, parameter, context.address))
    locks.end_once(once.address, (context.read() & ~_ONCE_STATE if context else 0) | _ONCE_DONE if done else _ONCE_NEW)
    return done


@kernel32.export(fast_path="begin_once")
async def InitOnceBeginInitialize(
    thread: Thread, locks: Locks, once: Ptr[DWORD], flags: DWORD, pending: Ptr[bool], context: Ptr[DWORD]
) -> None:
    if flags not in (0, INIT_ONCE_CHECK_ONLY, INIT_ONCE_ASYNC):
        raise WinError(Error.INVALID_PARAMETER)
    if flags == INIT_ONCE_CHECK_ONLY and once.read() & _ONCE_STATE != _ONCE_DONE:
        raise WinError(Error.GEN_FAILURE)
    ours = await locks.begin_once(thread, once.address, racing=flags == INIT_ONCE_ASYNC)
    pending.write(ours)
    if not ours:
        context.write_optional(once.read() & ~_ONCE_STATE)


@kernel32.export()
def InitOnceComplete(locks: Locks, once: Ptr[DWORD], flags: DWORD, context: DWORD) -> None:
    state, failed = once.read() & _ONCE_STATE, flags & INIT_ONCE_INIT_FAILED
    if context & _ONCE_STATE or (failed and (context or flags & INIT_ONCE_ASYNC)):
        raise WinError(Error.INVALID_PARAMETER)
    if state == _ONCE_RACING and not flags & INIT_ONCE_ASYNC:
        raise WinError(Error.INVALID_PARAMETER)
    if state not in (_ONCE_RUNNING, _ONCE_RACING):
        raise WinError(Error.GEN_FAILURE)
    locks.end_once(once.address, _ONCE_NEW if failed else context | _ONCE_DONE)

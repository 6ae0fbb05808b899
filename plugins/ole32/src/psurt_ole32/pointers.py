"""Calling the methods of an interface pointer, whoever made the object."""

from uuid import UUID

from psurt.sdk import Pointer, Ptr, Thread, WinError

_QUERY_INTERFACE, _ADD_REF, _RELEASE = range(3)


async def call_method(thread: Thread, target: int, slot: int, *arguments: int) -> int:
    memory = thread.process.memory
    return await thread.call(memory.u32(memory.u32(target) + 4 * slot), target, *arguments)


def succeeded(result: int) -> int:
    """Raises a failed `HRESULT`."""
    if result >> 31:
        raise WinError(result)
    return result


async def query(thread: Thread, target: int, iid: UUID, result: Ptr[Pointer]) -> None:
    with thread.scratch(iid.bytes_le) as address:
        succeeded(await call_method(thread, target, _QUERY_INTERFACE, address, result.address))


async def add_ref(thread: Thread, target: int) -> None:
    """Does nothing for null."""
    if target:
        await call_method(thread, target, _ADD_REF)


async def release(thread: Thread, target: int) -> None:
    """Does nothing for null."""
    if target:
        await call_method(thread, target, _RELEASE)

"""Calls to Direct3D objects. They go through the guest's vtables, so a game's proxy DLL and hooks see them."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self, TypeVar

from psurt.sdk import Interface, Pointer, Struct, Thread, WinError, pack, pointer_to, sizeof
from psurt_d3d9.api import IDirect3DDevice9
from psurt_d3dx9.dll import require

T = TypeVar("T")
Argument = int | bytes | Struct
#: Stands where a method takes a pointer to its result.
OUT = -(1 << 40)


def failed(result: int) -> bool:
    return bool(result >> 31)


@cache
def _offsets(interface: Interface) -> Mapping[str, int]:
    return {name: 4 * slot for slot, name in enumerate(interface.methods)}


class Remote:
    """An interface pointer, as one thread uses it. Leaving an `async with` releases it."""

    def __init__(self, thread: Thread, address: int, interface: Interface) -> None:
        require(address)
        self.thread = thread
        self.address = address
        self.interface = interface

    async def call(self, method: str, *arguments: Argument) -> int:
        """Bytes and structures are passed by their address."""
        for index, argument in enumerate(arguments):
            if not isinstance(argument, int):
                with self.thread.scratch(argument if isinstance(argument, bytes) else pack(argument)) as copy:
                    return await self.call(method, *arguments[:index], copy, *arguments[index + 1 :])
        memory = self.thread.process.memory
        function = memory.u32(memory.u32(self.address) + _offsets(self.interface)[method])
        return await self.thread.call(function, self.address, *arguments)  # type: ignore[arg-type]

    async def do(self, method: str, *arguments: Argument) -> None:
        """Raises the method's failure."""
        if failed(result := await self.call(method, *arguments)):
            raise WinError(result)

    async def get(self, kind: type[T], method: str, *arguments: Argument) -> T:
        """What the method stores at `OUT`, which by default is its last argument."""
        given = arguments if OUT in arguments else (*arguments, OUT)
        with self.thread.scratch(bytes(sizeof(kind))) as result:
            await self.do(method, *(result if each == OUT else each for each in given))
            return pointer_to(kind, self.thread.process.memory, result).read()

    async def child(self, interface: Interface, method: str, *arguments: Argument) -> "Remote":
        return Remote(self.thread, await self.get(Pointer, method, *arguments), interface)

    async def device(self) -> "Remote":
        return await self.child(IDirect3DDevice9, "GetDevice")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *details: Any) -> None:
        # A coroutine that is being closed, because its thread has gone, cannot call the guest.
        if kind is not GeneratorExit:
            await self.call("Release")


def device_at(thread: Thread, address: int) -> Remote:
    return Remote(thread, address, IDirect3DDevice9)

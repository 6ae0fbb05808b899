"""Calls that a plugin, or the trace, has asked to see."""

import struct
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any

from psurt.calls.handlers import RESULT_FORMATS, RESULT_OFFSET, Handler
from psurt.calls.signature import Signature
from psurt.threads.thread import Thread

if TYPE_CHECKING:
    from psurt.calls.gate import Site
    from psurt.process import Process


class Call:
    """One call, as a wrapper sees it: raw 32-bit words in, and a raw result out.

    The result is an int, or a float for a function that returns one.
    """

    def __init__(self, thread: Thread, site: "Site", esp: int, inner: Handler, wrappers: Sequence["Wrapper"]) -> None:
        assert site.signature
        self.thread = thread
        self.dll = site.dll
        self.name = site.name
        self.return_address = thread.process.memory.u32(esp)
        self.signature: Signature = site.signature
        self.site = site
        self._words = struct.Struct(f"<{site.signature.size // 4}I")
        #: The arguments. A wrapper may change them before it proceeds.
        self.arguments = list(self._words.unpack_from(thread.process.memory.raw, esp + 4))
        self._esp = esp
        self._inner = inner
        self._wrappers = wrappers

    async def proceed(self) -> Any:
        """Runs the next wrapper, or the function itself, and returns its result."""
        if remaining := self._wrappers:
            self._wrappers = remaining[1:]
            try:
                return await remaining[0](self)
            finally:
                self._wrappers = remaining
        raw = self.thread.process.memory.raw
        self._words.pack_into(raw, self._esp + 4, *(word & 0xFFFF_FFFF for word in self.arguments))
        if (coroutine := self._inner(self._esp)) is not None:
            await coroutine
        return RESULT_FORMATS[self.signature.result.kind].unpack_from(raw, self._esp + RESULT_OFFSET)[0]


Wrapper = Callable[[Call], Awaitable[Any]]


def _store(process: "Process", kind: str, esp: int, result: Any) -> None:
    layout = RESULT_FORMATS[kind]
    value = result if kind == "real" else int(result or 0) & (1 << 8 * layout.size) - 1
    layout.pack_into(process.memory.raw, esp + RESULT_OFFSET, value)


def wrap(process: "Process", site: "Site", inner: Handler, wrappers: Sequence[Wrapper]) -> Handler:
    async def handle(esp: int) -> None:
        call = Call(process.threads.current, site, esp, inner, wrappers)
        _store(process, call.signature.result.kind, esp, await call.proceed())

    return handle


def guest_handler(process: "Process", address: int, signature: Signature) -> Handler:
    """Runs a function of guest code from the host, so that it can be wrapped."""
    words = struct.Struct(f"<{signature.size // 4}I")
    kind = signature.result.kind

    async def handle(esp: int) -> None:
        arguments = words.unpack_from(process.memory.raw, esp + 4)
        _store(process, kind, esp, await process.threads.current.call_for(kind, address, arguments))

    return handle

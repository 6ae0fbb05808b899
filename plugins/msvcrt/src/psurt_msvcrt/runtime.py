"""One loaded runtime DLL, as its Python functions see it."""

import time
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from psurt.sdk import DWORD, Charset, Pointer, Process, Service, Struct, Thread, offsetof

T = TypeVar("T")
UNIVERSAL = 140


class ThreadData(Struct):
    """The start of the guest code's `struct thread_data`."""

    error: int
    os_error: DWORD
    seed: DWORD
    locale: Pointer


_THREAD_DATA_SIZE = 128
LOCALE_FIELD = offsetof(ThreadData, "locale")


class Runtime(Service):
    """Each DLL has a subclass, so that a process that loads several keeps their states apart."""

    dll: ClassVar[str]
    version: ClassVar[int]

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.memory = process.memory
        self.started = time.monotonic()
        self.universal = self.version >= UNIVERSAL
        self.charsets = (process.ansi, process.ansi.variant(wide=True))
        self._symbols: dict[str, int] = {}
        self._parts: dict[object, Any] = {}
        self._thread_blocks: dict[Thread, dict[str, int]] = {}

    def part(self, kind: Callable[["Runtime"], T]) -> T:
        """State of this runtime that one subject keeps, made on first use."""
        if kind not in self._parts:
            self._parts[kind] = kind(self)
        part: T = self._parts[kind]
        return part

    def address(self, symbol: str) -> int:
        """Of a global in the guest code."""
        if symbol not in self._symbols:
            self._symbols[symbol] = self.process.modules.symbol(self.dll, symbol)
        return self._symbols[symbol]

    def get(self, variable: str) -> int:
        return self.memory.u32(self.address(variable))

    def set(self, variable: str, value: int) -> None:
        self.memory.set_u32(self.address(variable), value)

    def store(self, text: str, charset: Charset) -> int:
        """A string that the runtime keeps for good."""
        return self.process.heap.store(charset.terminated(text))

    def store_words(self, words: list[int]) -> int:
        return self.process.heap.store(b"".join(word.to_bytes(4, "little") for word in words))

    async def call(self, function: str, *arguments: int) -> int:
        """Calls a function of the guest code, on the calling thread."""
        return await self.process.threads.current.call(self.address(function), *arguments)

    async def allocate(self, data: bytes) -> int:
        """A copy that the guest will pass to `free`, or null."""
        address = await self.call("malloc", len(data))
        if address:
            self.memory.write(address, data)
        return address

    def thread_buffer(self, purpose: str, data: bytes) -> int:
        """A copy in a block of the calling thread, which the next call for that purpose overwrites."""
        heap, blocks = self.process.heap, self._thread_blocks.setdefault(self.process.threads.current, {})
        if purpose in blocks and heap.size(blocks[purpose]) < len(data):
            heap.free(blocks.pop(purpose))
        if purpose not in blocks:
            blocks[purpose] = heap.alloc(max(len(data), 256))
        self.memory.write(blocks[purpose], data)
        return blocks[purpose]

    def thread_data(self) -> int:
        address = self._thread_blocks.get(self.process.threads.current, {}).get("data")
        if address is None:
            address = self.thread_buffer("data", bytes(_THREAD_DATA_SIZE))
            self.memory.set_u32(address + offsetof(ThreadData, "seed"), 1)
        return address

    @property
    def errno(self) -> int:
        return self.memory.u32(self.thread_data())

    @errno.setter
    def errno(self, value: int) -> None:
        self.memory.set_u32(self.thread_data(), value)

    def set_os_error(self, code: int) -> None:
        self.memory.set_u32(self.thread_data() + offsetof(ThreadData, "os_error"), code)

    def thread_ended(self, thread: Thread) -> None:
        for address in self._thread_blocks.pop(thread, {}).values():
            self.process.heap.free(address)

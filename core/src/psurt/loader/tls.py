"""Thread-local storage that images declare in their TLS directory."""

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING

from psurt.codes import Error
from psurt.errors import WinError
from psurt.loader import pe
from psurt.loader.module import Module
from psurt.memory.flat import PAGE
from psurt.threads.teb import STATIC_TLS_SLOTS
from psurt.threads.thread import Thread

if TYPE_CHECKING:
    from psurt.process import Process


class StaticTls:
    def __init__(self, process: "Process") -> None:
        self._process = process
        self._indices: dict[Module, int] = {}
        self._blocks: dict[tuple[Thread, Module], int] = {}

    def add_module(self, module: Module) -> None:
        if pe.TLS not in module.directories:
            return
        index = min(set(range(len(self._indices) + 1)) - set(self._indices.values()))
        index_at = self._directory(module)[2]
        if index >= STATIC_TLS_SLOTS or not module.base <= index_at <= module.base + module.size - 4:
            raise WinError(Error.BAD_EXE_FORMAT)
        self._indices[module] = index
        self._process.memory.patch(index_at, struct.pack("<I", index))
        for thread in self._process.threads:
            self._allocate(thread, module)

    def remove_module(self, module: Module) -> None:
        self._indices.pop(module, None)
        self._free([key for key in self._blocks if key[1] is module])

    def add_thread(self, thread: Thread) -> None:
        for module in self._indices:
            self._allocate(thread, module)

    def remove_thread(self, thread: Thread) -> None:
        self._free([key for key in self._blocks if key[0] is thread])

    def callbacks(self, module: Module) -> Iterator[int]:
        """Read one at a time, since a callback may add another."""
        at = self._directory(module)[3] if module in self._indices else 0
        while at and (callback := self._process.memory.u32(at)):
            yield callback
            at += 4

    def _directory(self, module: Module) -> tuple[int, ...]:
        return struct.unpack("<5I", self._process.memory.read(module.directories[pe.TLS][0], 20))

    def _allocate(self, thread: Thread, module: Module) -> None:
        start, end, _, _, zeros = self._directory(module)
        memory = self._process.memory
        template = memory.read(start, end - start)
        self._blocks[thread, module] = block = self._process.heap.alloc(len(template) + zeros)
        memory.write(block, template)
        memory.set_u32(thread.teb + PAGE + 4 * self._indices[module], block)

    def _free(self, keys: list[tuple[Thread, Module]]) -> None:
        for key in keys:
            self._process.heap.free(self._blocks.pop(key))

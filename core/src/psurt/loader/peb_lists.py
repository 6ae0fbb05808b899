"""The lists of modules that hang from the PEB, which unpackers and mods walk."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from psurt.loader.module import Module
from psurt.threads.teb import PEB_LOADER_DATA

if TYPE_CHECKING:
    from psurt.process import Process

_HEADER_SIZE, _FIRST_LIST, _ENTRY_SIZE, _ENTRY_FIELDS = 0x30, 0x0C, 0x50, 0x18


class PebLists:
    def __init__(self, process: "Process") -> None:
        self._process = process
        self._entries: dict[Module, int] = {}
        self._header = process.heap.store(struct.pack("<II", _HEADER_SIZE, 1).ljust(_HEADER_SIZE, b"\0"))
        process.memory.set_u32(process.peb + PEB_LOADER_DATA, self._header)

    def update(self, modules: Sequence[Module]) -> None:
        for gone in self._entries.keys() - set(modules):
            self._process.heap.free(self._entries.pop(gone))
        entries = [self._entries.get(module) or self._new_entry(module) for module in modules]
        # In load order, in memory order, and in initialisation order, which leaves the program out.
        for offset, listed in ((0, entries), (8, entries), (16, entries[1:])):
            head = self._header + _FIRST_LIST + offset
            for before, after in pairwise([head, *(entry + offset for entry in listed), head]):
                self._process.memory.set_u32(before, after)
                self._process.memory.set_u32(after + 4, before)

    def _new_entry(self, module: Module) -> int:
        path, name = (text.encode("utf-16-le", "surrogatepass") for text in (str(module.path), module.name))
        self._entries[module] = entry = self._process.heap.store(bytes(_ENTRY_SIZE) + path + bytes(2))
        text = entry + _ENTRY_SIZE
        strings = (len(path), len(path) + 2, text, len(name), len(name) + 2, text + len(path) - len(name))
        fields = struct.pack("<IIIHHIHHI", module.base, module.entry_point, module.size, *strings)
        self._process.memory.write(entry + _ENTRY_FIELDS, fields)
        return entry

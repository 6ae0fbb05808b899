"""Reads the COFF object files that the compiler writes."""

import struct

import attrs

_EXTERNAL, _UNINITIALISED, _WRITABLE = 2, 0x80, 0x80000000
_DIR32, _REL32 = 6, 20


@attrs.frozen
class Symbol:
    name: str
    value: int
    section: int  # counted from 1; 0 if it is defined elsewhere
    external: bool


@attrs.frozen
class Section:
    name: str
    size: int
    data: bytes | None  # None if it is all zeros
    writable: bool
    alignment: int
    relocations: list[tuple[int, Symbol, bool]]  # offset, target, and whether it is relative


def read_object(data: bytes) -> tuple[list[Section], list[Symbol]]:
    _, section_count, _, symbols_at, symbol_count, _, _ = struct.unpack_from("<HHIIIHH", data)
    strings = data[symbols_at + 18 * symbol_count :]

    def text(raw: bytes) -> str:
        return raw.partition(b"\0")[0].decode()

    symbols: dict[int, Symbol] = {}
    index = 0
    while index < symbol_count:
        name, value, section, _, storage, extra = struct.unpack_from("<8sIhHBB", data, symbols_at + 18 * index)
        name = name if name[0] else strings[int.from_bytes(name[4:], "little") :]
        symbols[index] = Symbol(text(name), value, section, storage == _EXTERNAL)
        index += 1 + extra

    sections = []
    for at in range(20, 20 + 40 * section_count, 40):
        name, _, _, size, data_at, table_at, _, count, _, flags = struct.unpack_from("<8s6IHHI", data, at)
        name = text(strings[int(text(name)[1:]) :] if name.startswith(b"/") else name)
        table = struct.iter_unpack("<IIH", data[table_at : table_at + 10 * count])
        relocations = [(offset, symbols[target], {_DIR32: False, _REL32: True}[kind]) for offset, target, kind in table]
        contents = None if flags & _UNINITIALISED else data[data_at : data_at + size]
        alignment = 1 << max((flags >> 20 & 15) - 1, 0)
        sections.append(Section(name, size, contents, bool(flags & _WRITABLE), alignment, relocations))
    return sections, list(symbols.values())

"""The constant table that the compiler leaves in a shader's CTAB comment."""

import re
import struct
from collections.abc import Iterator

import attrs

from psurt_d3dx9.dll import well_formed

CTAB = int.from_bytes(b"CTAB", "little")
BOOL_SET, INT_SET, FLOAT_SET, SAMPLER_SET = range(4)
SCALAR, VECTOR, MATRIX_ROWS, MATRIX_COLUMNS, OBJECT, STRUCT = range(6)
BOOL, INT, FLOAT = 1, 2, 3
SAMPLER_TYPES = range(10, 15)
_HEADER, _INFO, _TYPE, _MEMBER = map(struct.Struct, ("<7I", "<I3H2x2I", "<6HI", "<2I"))
_MOST_CONSTANTS, _DEEPEST = 1 << 16, 32
_STEP = re.compile(r"\.?([^.\[]+)|\[(\d{1,9})\]")


@attrs.define(eq=False)
class Constant:
    """A variable, one of its elements or one of its members. `name_at` and `default_at` are offsets in the table."""

    name: str
    name_at: int
    register_set: int
    register: int
    #: How many of its registers the shader uses. The compiler drops unused ones at the end.
    registers: int
    kind: int
    type: int
    rows: int
    columns: int
    elements: int
    members: int
    default_at: int
    #: Its elements if it has several, or else its members.
    children: list["Constant"] = attrs.Factory(list)
    #: How many registers all of it would take.
    span: int = 0

    @property
    def lines(self) -> tuple[int, int]:
        """How many four-component registers one value fills, and how much of each."""
        return (self.columns, self.rows) if self.kind == MATRIX_COLUMNS else (self.rows, self.columns)

    def leaves(self) -> Iterator["Constant"]:
        for child in self.children:
            yield from child.leaves()
        if not self.children:
            yield self

    def element(self, index: int) -> "Constant | None":
        if index >= self.elements:
            return None
        return self.children[index] if self.elements > 1 else self


class Table:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._made = 0
        size, self.creator_at, self.version, count, infos_at, _, _ = self._read(_HEADER, 0)
        well_formed(size == _HEADER.size)
        self.constants = []
        for index in range(count):
            name_at, bank, first, used, type_at, default_at = self._read(_INFO, infos_at + index * _INFO.size)
            well_formed(bank <= SAMPLER_SET)
            self.constants.append(self._constant(name_at, type_at, bank, range(first, first + used), default_at, 0))

    def find(self, parent: Constant | None, path: str) -> Constant | None:
        """The constant that a path such as `lights[1].colour` leads to."""
        found, at = parent, 0
        while step := _STEP.match(path, at):
            if step[2]:
                found = found and found.element(int(step[2]))
            else:
                found = next((each for each in self.members_of(found) if each.name == step[1]), None)
            at = step.end()
            if not found or at == len(path):
                return found
        return None

    def members_of(self, parent: Constant | None) -> list[Constant]:
        if parent is None:
            return self.constants
        return parent.children[0].children if parent.elements > 1 else parent.children

    def _read(self, layout: struct.Struct, at: int) -> tuple[int, ...]:
        well_formed(at + layout.size <= len(self.data))
        return layout.unpack_from(self.data, at)

    def _constant(
        self, name_at: int, type_at: int, bank: int, used: range, default_at: int, depth: int, *, element: bool = False
    ) -> Constant:
        kind, base, rows, columns, elements, members, members_at = self._read(_TYPE, type_at)
        self._made += 1
        well_formed(self._made <= _MOST_CONSTANTS and depth < _DEEPEST and (end := self.data.find(0, name_at)) >= 0)
        well_formed(kind <= STRUCT and (members or (0 < rows <= 4 and 0 < columns <= 4)))
        shape = (kind, base, rows, columns, 1 if element else elements, members)
        made = Constant(
            self.data[name_at:end][:256].decode("latin-1"), name_at, bank, used.start, 0, *shape, default_at
        )
        several = made.elements > 1
        for index in range(made.elements if several else members):
            where = (name_at, type_at) if several else self._read(_MEMBER, members_at + index * _MEMBER.size)
            default = default_at and default_at + made.span * (4 if bank == BOOL_SET else 16)
            rest = range(used.start + made.span, used.stop)
            made.children.append(self._constant(where[0], where[1], bank, rest, default, depth + 1, element=several))
            made.span += made.children[-1].span
        if not made.children:
            made.span = {BOOL_SET: rows * columns, SAMPLER_SET: 1}.get(bank, made.lines[0])
        made.registers = min(made.span, len(used))
        return made

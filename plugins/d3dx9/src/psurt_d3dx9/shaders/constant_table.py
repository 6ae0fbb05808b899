"""ID3DXConstantTable."""

import math
import struct
from collections.abc import Sequence
from uuid import UUID

from psurt.sdk import DWORD, Interface, Memory, Pointer, Process, Ptr, Struct, Thread, WinError, com_method
from psurt_d3dx9.buffer import Buffer, ID3DXBuffer
from psurt_d3dx9.direct3d import device_at
from psurt_d3dx9.dll import D3DERR_INVALIDCALL, D3DXERR_INVALIDDATA, ERRORS, d3dx9, require
from psurt_d3dx9.shaders.bytecode import find_comment, is_pixel_shader
from psurt_d3dx9.shaders.constants import (
    BOOL,
    BOOL_SET,
    CTAB,
    FLOAT,
    FLOAT_SET,
    INT,
    INT_SET,
    MATRIX_COLUMNS,
    SAMPLER_SET,
    SAMPLER_TYPES,
    SCALAR,
    VECTOR,
    Constant,
    Table,
)

ID3DXConstantTable = Interface(
    "ID3DXConstantTable",
    "ab3c758f-093e-4356-b762-4db18f1b3a01",
    """GetDesc GetConstantDesc GetSamplerIndex GetConstant GetConstantByName GetConstantElement SetDefaults SetValue
    SetBool SetBoolArray SetInt SetIntArray SetFloat SetFloatArray SetVector SetVectorArray SetMatrix SetMatrixArray
    SetMatrixPointerArray SetMatrixTranspose SetMatrixTransposeArray SetMatrixTransposePointerArray""",
    base=ID3DXBuffer,
)
ID3DXConstantTable.iids |= {UUID("9dca3190-38b9-4fc3-92e3-39c6ddfb358b")}  # its IID before version 43
_LARGEADDRESSAWARE = 0x20000
_CODES = {BOOL: "i", INT: "i", FLOAT: "f"}
_SETTERS = {BOOL_SET: "B", INT_SET: "I", FLOAT_SET: "F"}
_LEAST_INT = -(1 << 31)
#: The values for a constant with no children, row by row.
Values = Sequence[float]


class D3DXCONSTANTTABLE_DESC(Struct):
    Creator: Pointer
    Version: DWORD
    Constants: DWORD


class D3DXCONSTANT_DESC(Struct):
    Name: Pointer
    RegisterSet: DWORD
    RegisterIndex: DWORD
    RegisterCount: DWORD
    Class: DWORD
    Type: DWORD
    Rows: DWORD
    Columns: DWORD
    Elements: DWORD
    StructMembers: DWORD
    Bytes: DWORD
    DefaultValue: Pointer


def _integer(value: float) -> int:
    return int(value) if math.isfinite(value) and abs(value) < -_LEAST_INT else _LEAST_INT


def _registers(leaf: Constant, values: Values) -> bytes:
    """What the registers that the values reach are to hold."""
    if leaf.type != FLOAT:
        values = [bool(each) if leaf.type == BOOL else _integer(each) for each in values]
    lines, width = leaf.lines
    if leaf.kind == MATRIX_COLUMNS:
        values = [each for column in range(lines) for each in values[column::lines]]
    if leaf.register_set == BOOL_SET:
        return struct.pack(f"<{len(values)}i", *map(bool, values))[: 4 * leaf.registers]
    if leaf.register_set == INT_SET:
        # An integer register is a loop's count, start and step, and a lone number is a count.
        padding, code, values = (0, 0, 1, 0)[width:], "i", [_integer(each) for each in values]
    else:
        padding, code = (0, 0, 0, 0)[width:], "f"
    if padding:
        values = [each for at in range(0, len(values), width) for each in (*values[at : at + width], *padding)]
    return struct.pack(f"<{len(values)}{code}", *values)[: 16 * leaf.registers]


def _take(memory: Memory, leaf: Constant, data: int, count: int, shape: str) -> tuple[Values, int, int]:
    """A leaf's values, and how many items and bytes they use up."""
    rows, columns = leaf.rows, leaf.columns
    if shape.startswith(("matrix", "transpose")):
        pointer = shape.endswith("*")
        matrix = struct.unpack("<16f", memory.read(memory.u32(data) if pointer else data, 64))
        across, down = (1, 4) if shape.startswith("matrix") else (4, 1)
        if (rows, columns, across) != (4, 4, 1):
            matrix = tuple(matrix[row * down + column * across] for row in range(rows) for column in range(columns))
        return matrix, 1, 4 if pointer else 64
    if shape == "vector":
        # Each vector is a row.
        taken = min(count, 1 if leaf.kind in (SCALAR, VECTOR) else rows)
        vectors = struct.iter_unpack("<4f", memory.read(data, 16 * taken))
        values, size = [each for vector in vectors for each in vector[:columns]], 16 * taken
    else:
        taken = min(count, rows * columns)
        code = _CODES[{"bool": BOOL, "int": INT, "float": FLOAT}.get(shape, leaf.type)]
        values, size = list(struct.unpack(f"<{taken}{code}", memory.read(data, 4 * taken))), 4 * taken
        values = [bool(each) for each in values] if shape == "bool" else values
    # Only the rows that are reached are set, unless the registers hold columns.
    whole = rows * columns if leaf.kind == MATRIX_COLUMNS else len(values) + -len(values) % columns
    return values + [0] * (whole - len(values)), taken, size


@d3dx9.com_class(ID3DXConstantTable)
class ConstantTable(Buffer):
    """A handle is the address of a byte that stands for a constant. Anything else is taken for a name."""

    errors = ERRORS

    def __init__(self, process: Process, table: Table, *, takes_names: bool) -> None:
        super().__init__(process, table.data)
        self._table = table
        self._takes_names = takes_names
        self._stage = "Pixel" if is_pixel_shader(table.version) else "Vertex"
        every = list(table.constants)
        for constant in every:
            every += constant.children
        self._first_handle = process.heap.alloc(len(every) + 1)
        self._constants = dict(enumerate(every, self._first_handle))
        self._handles = {constant: handle for handle, constant in self._constants.items()}

    def last_released(self) -> None:
        self.process.heap.free(self._first_handle)
        super().last_released()

    def _named(self, parent: Constant | None, name: int) -> Constant | None:
        return self._table.find(parent, self.process.memory.string(name).decode("latin-1")) if name else None

    def _find(self, handle: int) -> Constant:
        found = self._constants.get(handle) or (self._named(None, handle) if self._takes_names else None)
        if not found:
            raise WinError(D3DERR_INVALIDCALL)
        return found

    def _handle(self, constant: Constant | None) -> int:
        return self._handles[constant] if constant else 0

    async def _upload(self, thread: Thread, device: int, constant: Constant, data: bytes) -> None:
        """Sets registers from the constant's first."""
        if count := len(data) // (4 if constant.register_set == BOOL_SET else 16):
            method = f"Set{self._stage}ShaderConstant{_SETTERS[constant.register_set]}"
            await device_at(thread, device).do(method, constant.register, data, count)

    async def _set(self, thread: Thread, device: int, handle: int, data: int, count: int, shape: str) -> None:
        """Fills the constant's leaves in turn from `count` items at `data`.

        `shape` is the items': `bool`, `int`, `float`, `raw` for words of each leaf's own type, `vector`, and `matrix`
        or `transpose`, with a `*` if there are pointers to them.
        """
        constant, memory, registers = self._find(handle), self.process.memory, b""
        require(device and (data or not count))
        for leaf in constant.leaves():
            if count <= 0 or not leaf.registers or leaf.register_set == SAMPLER_SET or leaf.type not in _CODES:
                break
            values, taken, size = _take(memory, leaf, data, count, shape)
            registers += _registers(leaf, values)
            data, count = data + size, count - taken
        await self._upload(thread, device, constant, registers)

    async def _set_one(self, thread: Thread, device: int, handle: int, word: int, shape: str) -> None:
        with thread.scratch(word.to_bytes(4, "little")) as data:
            await self._set(thread, device, handle, data, 1, shape)

    def GetDesc(self, result: Ptr[D3DXCONSTANTTABLE_DESC]) -> None:
        require(result)
        table = self._table
        creator = table.creator_at and self.data + table.creator_at
        result.write(D3DXCONSTANTTABLE_DESC(creator, table.version, len(table.constants)))

    def GetConstantDesc(self, handle: Pointer, result: Ptr[D3DXCONSTANT_DESC], count: Ptr[DWORD]) -> None:
        it = self._find(handle)
        place = (self.data + it.name_at, it.register_set, it.register, it.registers)
        shape = (it.kind, it.type, it.rows, it.columns, it.elements, it.members, 4 * it.elements * it.rows * it.columns)
        result.write_optional(D3DXCONSTANT_DESC(*place, *shape, it.default_at and self.data + it.default_at))
        count.write_optional(1)

    @com_method(fails=-1)
    def GetSamplerIndex(self, handle: Pointer) -> DWORD:
        constant = self._find(handle)
        require(constant.register_set == SAMPLER_SET)
        return constant.register

    @com_method(fails=0)
    def GetConstant(self, parent: Pointer, index: DWORD) -> Pointer:
        members = self._table.members_of(self._find(parent) if parent else None)
        return self._handle(members[index] if index < len(members) else None)

    @com_method(fails=0)
    def GetConstantByName(self, parent: Pointer, name: Pointer) -> Pointer:
        return self._handle(self._named(self._find(parent) if parent else None, name))

    @com_method(fails=0)
    def GetConstantElement(self, handle: Pointer, index: DWORD) -> Pointer:
        return self._handle(self._find(handle).element(index))

    async def SetDefaults(self, thread: Thread, device: Pointer) -> None:
        require(device)
        for each in self._table.constants:
            if each.default_at and each.register_set != SAMPLER_SET:
                size = each.registers * (4 if each.register_set == BOOL_SET else 16)
                await self._upload(thread, device, each, self._table.data[each.default_at : each.default_at + size])

    async def SetValue(self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, size: DWORD) -> None:
        require(data)
        await self._set(thread, device, handle, data, size // 4, "raw")

    async def SetBool(self, thread: Thread, device: Pointer, handle: Pointer, value: DWORD) -> None:
        await self._set_one(thread, device, handle, value, "bool")

    async def SetBoolArray(self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD) -> None:
        await self._set(thread, device, handle, data, count, "bool")

    async def SetInt(self, thread: Thread, device: Pointer, handle: Pointer, value: DWORD) -> None:
        await self._set_one(thread, device, handle, value, "int")

    async def SetIntArray(self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD) -> None:
        await self._set(thread, device, handle, data, count, "int")

    async def SetFloat(self, thread: Thread, device: Pointer, handle: Pointer, value: DWORD) -> None:
        await self._set_one(thread, device, handle, value, "float")

    async def SetFloatArray(
        self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD
    ) -> None:
        await self._set(thread, device, handle, data, count, "float")

    async def SetVector(self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer) -> None:
        await self._set(thread, device, handle, data, 1, "vector")

    async def SetVectorArray(
        self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD
    ) -> None:
        await self._set(thread, device, handle, data, count, "vector")

    async def SetMatrix(self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer) -> None:
        await self._set(thread, device, handle, data, 1, "matrix")

    async def SetMatrixArray(
        self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD
    ) -> None:
        await self._set(thread, device, handle, data, count, "matrix")

    async def SetMatrixPointerArray(
        self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD
    ) -> None:
        await self._set(thread, device, handle, data, count, "matrix*")

    async def SetMatrixTranspose(self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer) -> None:
        await self._set(thread, device, handle, data, 1, "transpose")

    async def SetMatrixTransposeArray(
        self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD
    ) -> None:
        await self._set(thread, device, handle, data, count, "transpose")

    async def SetMatrixTransposePointerArray(
        self, thread: Thread, device: Pointer, handle: Pointer, data: Pointer, count: DWORD
    ) -> None:
        await self._set(thread, device, handle, data, count, "transpose*")


def _table(memory: Memory, code: int) -> tuple[Table, int] | None:
    """The table, and its address."""
    found = find_comment(memory, code, CTAB)
    return (Table(memory.read(*found)), found[0]) if found else None


@d3dx9.export()
def D3DXGetShaderConstantTableEx(process: Process, code: Pointer, flags: DWORD, result: Ptr[Pointer]) -> None:
    require(result)
    result.write(0)
    if not (found := _table(process.memory, code)):
        raise WinError(D3DXERR_INVALIDDATA)
    result.write(ConstantTable(process, found[0], takes_names=not flags & _LARGEADDRESSAWARE).address)


@d3dx9.export()
def D3DXGetShaderConstantTable(process: Process, code: Pointer, result: Ptr[Pointer]) -> None:
    D3DXGetShaderConstantTableEx(process, code, 0, result)


@d3dx9.export()
def D3DXGetShaderSamplers(memory: Memory, code: Pointer, names: Ptr[Pointer], count: Ptr[DWORD]) -> None:
    count.write_optional(0)
    if found := _table(memory, code):
        table, address = found
        samplers = [each for each in table.constants if each.type in SAMPLER_TYPES]
        for index, sampler in enumerate(samplers if names else ()):
            names[index].write(address + sampler.name_at)
        count.write_optional(len(samplers))

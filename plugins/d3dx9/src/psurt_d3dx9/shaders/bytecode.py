"""What a compiled shader's tokens say about it, and the profiles that a device can run."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from psurt.sdk import DWORD, HRESULT, HResult, Memory, Pointer, Process, Ptr, Service, Struct, Thread
from psurt_d3d9.api import D3DCAPS9
from psurt_d3dx9.direct3d import device_at
from psurt_d3dx9.dll import d3dx9, require, well_formed

_VERTEX, _PIXEL, _EFFECT, _TEXTURE = 0xFFFE, 0xFFFF, 0x4658, 0x5458
_END, _COMMENT, _DCL, _DEF, _DEFI, _DEFB = 0xFFFF, 0xFFFE, 31, 81, 48, 47
_PARAMETER = 1 << 31
_INPUT, _COORDINATES, _RASTOUT, _ATTROUT, _OUTPUT, _COLOROUT, _DEPTHOUT = 1, 3, 4, 5, 6, 8, 9
_POSITION, _PSIZE, _TEXCOORD, _COLOR, _FOG, _DEPTH = 0, 4, 5, 10, 11, 12
_RASTER_OUTPUTS = (_POSITION, _FOG, _PSIZE)
_PS_2_A_CAPS = 0x1F
_VS_PREDICATION, _NO_INSTRUCTION_LIMIT = 0x1, 0x10


class D3DXSEMANTIC(Struct):
    Usage: DWORD
    UsageIndex: DWORD


class Instruction(NamedTuple):
    opcode: int
    #: Of its first operand.
    address: int
    length: int


def instructions(memory: Memory, code: int) -> Iterator[Instruction]:
    """All of them, with comments and the end."""
    has_lengths, at = memory.u32(code) & 0xFF00 >= 0x200, code + 4
    while (token := memory.u32(at)) != _END:
        opcode, at = token & 0xFFFF, at + 4
        if opcode == _COMMENT:
            count = token >> 16 & 0x7FFF
        elif has_lengths or opcode == _DEF:
            count = 5 if opcode == _DEF else token >> 24 & 15
        else:
            count = 0
            while memory.u32(at + 4 * count) & _PARAMETER:
                count += 1
        yield Instruction(opcode, at, count)
        at += 4 * count
    yield Instruction(_END, at + 4, 0)


def find_comment(memory: Memory, code: int, four_cc: int) -> tuple[int, int] | None:
    """The address and size of what follows the four characters."""
    require(code)
    well_formed(memory.u32(code) >> 16 in (_VERTEX, _PIXEL, _EFFECT, _TEXTURE))
    comments = (each for each in instructions(memory, code) if each.opcode == _COMMENT and each.length)
    return next(((at + 4, 4 * count - 4) for _, at, count in comments if memory.u32(at) == four_cc), None)


def is_pixel_shader(version: int) -> bool:
    return version >> 16 == _PIXEL


@d3dx9.export()
def D3DXGetShaderVersion(memory: Memory, code: Pointer) -> DWORD:
    return memory.u32(code) if code else 0


@d3dx9.export()
def D3DXGetShaderSize(memory: Memory, code: Pointer) -> DWORD:
    return max(each.address for each in instructions(memory, code)) - code if code else 0


@d3dx9.export()
def D3DXFindShaderComment(
    memory: Memory, code: Pointer, four_cc: DWORD, data: Ptr[Pointer], size: Ptr[DWORD]
) -> HRESULT:
    data.write_optional(0)
    size.write_optional(0)
    if not (found := find_comment(memory, code, four_cc)):
        return HResult.S_FALSE
    data.write_optional(found[0])
    size.write_optional(found[1])
    return HResult.S_OK


def _register(token: int) -> tuple[int, int]:
    return token >> 28 & 7 | token >> 8 & 0x18, token & 0x7FF


def _semantics(memory: Memory, code: int, *, outputs: bool) -> list[tuple[int, int]]:
    require(code)
    version = memory.u32(code)
    well_formed(version >> 16 in (_VERTEX, _PIXEL))
    pixel, major = is_pixel_shader(version), version >> 8 & 0xFF
    declared: list[tuple[int, tuple[int, int]]] = []
    used: set[tuple[int, int]] = set()
    for opcode, at, count in instructions(memory, code):
        if opcode == _DCL and count >= 2:
            usage, (kind, number) = memory.u32(at), _register(memory.u32(at + 4))
            # Before version 3 a pixel shader's registers have fixed meanings.
            fixed = (_TEXCOORD if kind == _COORDINATES else _COLOR, number)
            declared.append((kind, fixed if pixel and major < 3 else (usage & 0x1F, usage >> 16 & 15)))
        elif opcode not in (_COMMENT, _DEF, _DEFI, _DEFB):
            used.update(map(_register, struct.unpack(f"<{count}I", memory.read(at, 4 * count))))

    def implied(kind: int, usage: int) -> list[tuple[int, int]]:
        return [(usage, number) for each, number in sorted(used) if each == kind]

    if not outputs:
        if pixel and major == 1:
            return implied(_COORDINATES, _TEXCOORD) + implied(_INPUT, _COLOR)
        return [semantic for kind, semantic in declared if kind in (_INPUT, _COORDINATES)]
    if pixel:
        return [(_COLOR, 0)] if major == 1 else implied(_COLOROUT, _COLOR) + implied(_DEPTHOUT, _DEPTH)
    if major >= 3:
        return [semantic for kind, semantic in declared if kind == _OUTPUT]
    raster = [(usage, 0) for number, usage in enumerate(_RASTER_OUTPUTS) if (_RASTOUT, number) in used]
    return implied(_OUTPUT, _TEXCOORD) + implied(_ATTROUT, _COLOR) + raster


def _give(found: list[tuple[int, int]], result: Ptr[D3DXSEMANTIC], count: Ptr[DWORD]) -> None:
    for index, semantic in enumerate(found if result else ()):
        result[index].write(D3DXSEMANTIC(*semantic))
    count.write_optional(len(found))


@d3dx9.export()
def D3DXGetShaderInputSemantics(memory: Memory, code: Pointer, result: Ptr[D3DXSEMANTIC], count: Ptr[DWORD]) -> None:
    _give(_semantics(memory, code, outputs=False), result, count)


@d3dx9.export()
def D3DXGetShaderOutputSemantics(memory: Memory, code: Pointer, result: Ptr[D3DXSEMANTIC], count: Ptr[DWORD]) -> None:
    _give(_semantics(memory, code, outputs=True), result, count)


class _ProfileNames(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._stored: dict[str, int] = {}

    def address(self, stage: str, version: int, variant: str | None) -> int:
        if not version & 0xFFFF:
            return 0
        name = f"{stage}_{version >> 8 & 0xFF}_{variant if version & 0xFFFF == 0x200 and variant else version & 0xFF}"
        if name not in self._stored:
            self._stored[name] = self.process.heap.store(name.encode() + b"\0")
        return self._stored[name]


@d3dx9.export(fails=0)
async def D3DXGetVertexShaderProfile(thread: Thread, names: _ProfileNames, device: Pointer) -> Pointer:
    caps = await device_at(thread, device).get(D3DCAPS9, "GetDeviceCaps")
    extras = caps.VS20Caps
    extended = extras.NumTemps >= 13 and extras.DynamicFlowControlDepth == 24 and extras.Caps & _VS_PREDICATION
    return names.address("vs", caps.VertexShaderVersion, "a" if extended else None)


@d3dx9.export(fails=0)
async def D3DXGetPixelShaderProfile(thread: Thread, names: _ProfileNames, device: Pointer) -> Pointer:
    caps = await device_at(thread, device).get(D3DCAPS9, "GetDeviceCaps")
    extras, variant = caps.PS20Caps, None
    if extras.NumTemps >= 22 and extras.Caps & _PS_2_A_CAPS == _PS_2_A_CAPS:
        variant = "a"
    elif extras.NumTemps >= 32 and extras.Caps & _NO_INSTRUCTION_LIMIT:
        variant = "b"
    return names.address("ps", caps.PixelShaderVersion, variant)

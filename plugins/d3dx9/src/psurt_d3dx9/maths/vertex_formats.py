"""Flexible vertex formats and vertex declarations."""

from itertools import count, takewhile

from psurt.sdk import BYTE, DWORD, WORD, Ptr, Struct
from psurt_d3dx9.dll import d3dx9, require


class D3DVERTEXELEMENT9(Struct):
    Stream: WORD
    Offset: WORD
    Type: BYTE
    Method: BYTE
    Usage: BYTE
    UsageIndex: BYTE


_FLOAT1, _FLOAT2, _FLOAT3, _FLOAT4, _D3DCOLOR, _UBYTE4, _UNUSED = 0, 1, 2, 3, 4, 5, 17
_TYPE_SIZES = dict(enumerate((4, 8, 12, 16, 4, 4, 4, 8, 4, 4, 8, 4, 8, 4, 4, 4, 8)))
_POSITION, _BLENDWEIGHT, _BLENDINDICES, _NORMAL, _PSIZE, _TEXCOORD, _POSITIONT, _COLOR = 0, 1, 2, 3, 4, 5, 9, 10
_END = D3DVERTEXELEMENT9(0xFF, 0, _UNUSED, 0, 0, 0)

_XYZ, _XYZRHW, _XYZB1, _XYZW, _POSITION_MASK, _RESERVED = 0x2, 0x4, 0x6, 0x4002, 0x400E, 0x2001
_LAST_BETAS = {0x1000: _UBYTE4, 0x8000: _D3DCOLOR}
_TEXTURES_SHIFT, _SIZES_SHIFT, _MOST_TEXTURES = 8, 16, 8
_COORDINATE_TYPES = (_FLOAT2, _FLOAT3, _FLOAT4, _FLOAT1)
#: A type, a usage and a usage index.
_Part = tuple[int, int, int]
_OPTIONAL = {
    0x10: (_FLOAT3, _NORMAL, 0),
    0x20: (_FLOAT1, _PSIZE, 0),
    0x40: (_D3DCOLOR, _COLOR, 0),
    0x80: (_D3DCOLOR, _COLOR, 1),
}


def _betas(fvf: int) -> int:
    return max((fvf & 0xE) - _XYZRHW, 0) // 2


def _parts(fvf: int) -> list[_Part]:
    position, parts = fvf & _POSITION_MASK, []
    if position:
        kind = _FLOAT4 if position in (_XYZRHW, _XYZW) else _FLOAT3
        parts.append((kind, _POSITIONT if position == _XYZRHW else _POSITION, 0))
    if betas := _betas(fvf):
        indices = [(kind, _BLENDINDICES, 0) for flag, kind in _LAST_BETAS.items() if fvf & flag][:1]
        if betas == 5 and not indices:
            indices = [(_FLOAT1, _BLENDINDICES, 0)]
        if weights := betas - len(indices):
            parts.append((_FLOAT1 + weights - 1, _BLENDWEIGHT, 0))
        parts += indices
    parts += [part for flag, part in _OPTIONAL.items() if fvf & flag]
    sets = range(fvf >> _TEXTURES_SHIFT & 15)
    return parts + [(_COORDINATE_TYPES[fvf >> _SIZES_SHIFT + 2 * n & 3], _TEXCOORD, n) for n in sets]


def _declaration(fvf: int) -> list[D3DVERTEXELEMENT9]:
    elements, offset = [], 0
    for kind, usage, index in _parts(fvf):
        elements.append(D3DVERTEXELEMENT9(0, offset, kind, 0, usage, index))
        offset += _TYPE_SIZES[kind]
    return elements


def _elements(first: Ptr[D3DVERTEXELEMENT9]) -> list[D3DVERTEXELEMENT9]:
    return list(takewhile(lambda each: each.Stream != _END.Stream, (first[n].read() for n in count())))


def _likely_fvf(elements: list[D3DVERTEXELEMENT9]) -> int:
    """The one format that could give these elements."""
    fvf = betas = 0
    for each in elements:
        if each.Usage == _POSITIONT:
            fvf |= _XYZRHW
        elif each.Usage == _POSITION:
            fvf |= _XYZW if each.Type == _FLOAT4 else _XYZ
        elif each.Usage == _BLENDWEIGHT:
            betas += each.Type - _FLOAT1 + 1
        elif each.Usage == _BLENDINDICES:
            betas += 1
            fvf |= sum(flag for flag, kind in _LAST_BETAS.items() if kind == each.Type)
        elif each.Usage == _TEXCOORD:
            require(each.Type in _COORDINATE_TYPES and each.UsageIndex < _MOST_TEXTURES)
            fvf += 1 << _TEXTURES_SHIFT | _COORDINATE_TYPES.index(each.Type) << _SIZES_SHIFT + 2 * each.UsageIndex
        else:
            fvf |= sum(flag for flag, part in _OPTIONAL.items() if part == (each.Type, each.Usage, each.UsageIndex))
    return fvf & ~_POSITION_MASK | _XYZB1 + 2 * (betas - 1) if betas else fvf


@d3dx9.export()
def D3DXGetFVFVertexSize(fvf: DWORD) -> DWORD:
    return sum(_TYPE_SIZES[kind] for kind, _, _ in _parts(fvf))


@d3dx9.export()
def D3DXGetDeclLength(first: Ptr[D3DVERTEXELEMENT9]) -> DWORD:
    return len(_elements(first))


@d3dx9.export()
def D3DXGetDeclVertexSize(first: Ptr[D3DVERTEXELEMENT9], stream: DWORD) -> DWORD:
    elements = [each for each in _elements(first) if each.Stream == stream] if first else []
    return max((each.Offset + _TYPE_SIZES.get(each.Type, 0) for each in elements), default=0)


@d3dx9.export()
def D3DXDeclaratorFromFVF(fvf: DWORD, result: Ptr[D3DVERTEXELEMENT9]) -> None:
    require(result and not fvf & _RESERVED and fvf & _POSITION_MASK < _XYZW)
    require(fvf >> _TEXTURES_SHIFT & 15 <= _MOST_TEXTURES and (_betas(fvf) < 5 or fvf & sum(_LAST_BETAS)))
    for index, element in enumerate((*_declaration(fvf), _END)):
        result[index].write(element)


@d3dx9.export()
def D3DXFVFFromDeclarator(first: Ptr[D3DVERTEXELEMENT9], result: Ptr[DWORD]) -> None:
    require(first and result)
    result.write(0)
    elements = _elements(first)
    fvf = _likely_fvf(elements)
    require(_declaration(fvf) == elements)
    result.write(fvf)

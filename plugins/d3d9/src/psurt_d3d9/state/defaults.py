"""The state of a new device, and which of it each kind of state block captures."""

import struct

from psurt_d3d9.constants import Blend, Compare, Cull, Fill, Render, Sampler, Stage, TextureOp
from psurt_d3d9.state import layout

MAX_POINT_SIZE = 256.0
_ALL_BITS, _KEEP, _ADD = 0xFFFF_FFFF, 1, 1
_CURRENT, _TEXTURE = 1, 2

Run = tuple[int, int]  # a first word, and a count


def _bits(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


_RENDER = {
    "FILLMODE": Fill.SOLID,
    "SHADEMODE": 2,
    "CULLMODE": Cull.CCW,
    "ZFUNC": Compare.LESSEQUAL,
    "SRCBLEND SRCBLENDALPHA": Blend.ONE,
    "DESTBLEND DESTBLENDALPHA": Blend.ZERO,
    "BLENDOP BLENDOPALPHA": _ADD,
    "ALPHAFUNC STENCILFUNC CCW_STENCILFUNC": Compare.ALWAYS,
    "STENCILFAIL STENCILZFAIL STENCILPASS CCW_STENCILFAIL CCW_STENCILZFAIL CCW_STENCILPASS": _KEEP,
    "ZWRITEENABLE LASTPIXEL CLIPPING LIGHTING COLORVERTEX LOCALVIEWER MULTISAMPLEANTIALIAS": 1,
    "STENCILMASK STENCILWRITEMASK TEXTUREFACTOR MULTISAMPLEMASK BLENDFACTOR": _ALL_BITS,
    "COLORWRITEENABLE COLORWRITEENABLE1 COLORWRITEENABLE2 COLORWRITEENABLE3": 0xF,
    "FOGEND FOGDENSITY POINTSIZE POINTSIZE_MIN POINTSCALE_A": _bits(1),
    "MINTESSELLATIONLEVEL MAXTESSELLATIONLEVEL ADAPTIVETESS_Z": _bits(1),
    "POINTSIZE_MAX": _bits(MAX_POINT_SIZE),
    "DIFFUSEMATERIALSOURCE NORMALDEGREE": 1,
    "SPECULARMATERIALSOURCE": 2,
    "POSITIONDEGREE": 3,
}


def default_state() -> bytearray:
    data = bytearray(4 * layout.SIZE)
    words = memoryview(data).cast("I")
    for names, value in _RENDER.items():
        for name in names.split():
            words[getattr(Render, name)] = value
    for index in range(layout.STAGES):
        for state, value in (
            (Stage.COLOROP, TextureOp.DISABLE if index else TextureOp.MODULATE),
            (Stage.ALPHAOP, TextureOp.DISABLE if index else TextureOp.SELECTARG1),
            (Stage.TEXCOORDINDEX, index),
            *((each, _TEXTURE) for each in (Stage.COLORARG1, Stage.ALPHAARG1)),
            *((each, _CURRENT) for each in (Stage.COLORARG0, Stage.COLORARG2, Stage.ALPHAARG0, Stage.ALPHAARG2)),
            (Stage.RESULTARG, _CURRENT),
        ):
            words[layout.stage(index, state)] = value
    for unit in range(layout.UNITS):
        for name in "ADDRESSU ADDRESSV ADDRESSW MAGFILTER MINFILTER MAXANISOTROPY".split():
            words[layout.sampler(unit, getattr(Sampler, name))] = 1
    for index in range(layout.STREAMS):
        words[layout.stream(index) + layout.STREAM_FREQUENCY] = 1
    identity = struct.pack("<16f", *(float(at % 5 == 0) for at in range(16)))
    data[4 * layout.TRANSFORM : 4 * layout.LIGHT] = identity * layout.TRANSFORMS
    return data


def _render(names: str) -> list[Run]:
    return [(getattr(Render, name), 1) for name in names.split()]


def pixel_runs() -> list[Run]:
    """What `D3DSBT_PIXELSTATE` captures."""
    runs = _render(
        """ZENABLE FILLMODE SHADEMODE ZWRITEENABLE ALPHATESTENABLE LASTPIXEL SRCBLEND DESTBLEND ZFUNC ALPHAREF ALPHAFUNC
        DITHERENABLE FOGSTART FOGEND FOGDENSITY ALPHABLENDENABLE DEPTHBIAS STENCILENABLE STENCILFAIL STENCILZFAIL
        STENCILPASS STENCILFUNC STENCILREF STENCILMASK STENCILWRITEMASK TEXTUREFACTOR COLORWRITEENABLE BLENDOP
        SCISSORTESTENABLE SLOPESCALEDEPTHBIAS ANTIALIASEDLINEENABLE TWOSIDEDSTENCILMODE CCW_STENCILFAIL CCW_STENCILZFAIL
        CCW_STENCILPASS CCW_STENCILFUNC COLORWRITEENABLE1 COLORWRITEENABLE2 COLORWRITEENABLE3 BLENDFACTOR
        SRGBWRITEENABLE SEPARATEALPHABLENDENABLE SRCBLENDALPHA DESTBLENDALPHA BLENDOPALPHA"""
    )
    runs += [(Render.WRAP0, 8), (Render.WRAP8, 8), (layout.STAGE, layout.STAGES * layout.STAGE_WORDS)]
    runs += [(layout.sampler(unit, 0), Sampler.DMAPOFFSET) for unit in range(layout.UNITS)]
    runs += [(layout.PIXEL_SHADER, 2), (layout.PIXEL_BOOLEAN, layout.BOOLEANS)]
    return [*runs, (layout.PIXEL_INTEGER, 4 * layout.INTEGERS), (layout.PIXEL_FLOAT, 4 * layout.PIXEL_FLOATS)]


def vertex_runs() -> list[Run]:
    """What `D3DSBT_VERTEXSTATE` captures, apart from the lights."""
    runs = _render(
        """CULLMODE SHADEMODE SPECULARENABLE FOGENABLE FOGCOLOR FOGTABLEMODE FOGSTART FOGEND FOGDENSITY RANGEFOGENABLE
        AMBIENT COLORVERTEX FOGVERTEXMODE CLIPPING LIGHTING NORMALIZENORMALS LOCALVIEWER EMISSIVEMATERIALSOURCE
        AMBIENTMATERIALSOURCE DIFFUSEMATERIALSOURCE SPECULARMATERIALSOURCE VERTEXBLEND CLIPPLANEENABLE POINTSIZE
        POINTSIZE_MIN POINTSPRITEENABLE POINTSCALEENABLE POINTSCALE_A POINTSCALE_B POINTSCALE_C MULTISAMPLEANTIALIAS
        MULTISAMPLEMASK PATCHEDGESTYLE POINTSIZE_MAX INDEXEDVERTEXBLENDENABLE TWEENFACTOR POSITIONDEGREE NORMALDEGREE
        MINTESSELLATIONLEVEL MAXTESSELLATIONLEVEL ADAPTIVETESS_X ADAPTIVETESS_Y ADAPTIVETESS_Z ADAPTIVETESS_W
        ENABLEADAPTIVETESSELLATION"""
    )
    coordinates = (Stage.TEXCOORDINDEX, Stage.TEXTURETRANSFORMFLAGS)
    runs += [(layout.stage(index, state), 1) for index in range(layout.STAGES) for state in coordinates]
    runs += [(layout.sampler(unit, Sampler.DMAPOFFSET), 1) for unit in range(layout.UNITS)]
    runs += [(layout.stream(index) + layout.STREAM_FREQUENCY, 1) for index in range(layout.STREAMS)]
    runs += [(layout.VERTEX_SHADER, 2), (layout.DECLARATION, 3), (layout.NPATCH_MODE, 1)]
    runs += [(layout.VERTEX_BOOLEAN, layout.BOOLEANS), (layout.VERTEX_INTEGER, 4 * layout.INTEGERS)]
    return [*runs, (layout.VERTEX_FLOAT, 4 * layout.VERTEX_FLOATS)]

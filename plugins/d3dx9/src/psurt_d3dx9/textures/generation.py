"""Pixels that are computed: mipmaps, a program's own fill function, and normal maps."""

import math
from itertools import islice

import numpy as np

from psurt.sdk import DWORD, FLOAT, Pointer, Thread
from psurt_d3d9.api import Colours, ResourceType
from psurt_d3dx9.dll import D3DX_DEFAULT, d3dx9, require
from psurt_d3dx9.textures import filters
from psurt_d3dx9.textures.levels import Texture
from psurt_d3dx9.textures.pixels import FLOATS, LUMINANCE, MOST_PIXELS, Pixels, Size
from psurt_d3dx9.textures.sources import compute
from psurt_d3dx9.textures.transfers import palette_at

# For each face of a cube, the direction of a texel as a product of this and (u, v, 1), where u and v run from -1 to 1.
_FACES = (
    ((0, 0, -1), (0, -1, 0), (1, 0, 0)),
    ((0, 0, 1), (0, -1, 0), (-1, 0, 0)),
    ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, -1, 0)),
    ((1, 0, 0), (0, -1, 0), (0, 0, 1)),
    ((-1, 0, 0), (0, -1, 0), (0, 0, -1)),
)
_CHANNELS = {0x1: (1, 0, 0, 0), 0x2: (0, 0, 1, 0), 0x4: (0, 1, 0, 0), 0x8: (0, 0, 0, 1), 0x10: (*LUMINANCE, 0)}
_MIRROR_U, _MIRROR_V, _INVERTSIGN = 0x10000, 0x20000, 0x80000


async def _filter(texture: Texture, face: int, first: int, source: Pixels, flags: int, palette: bytes | None) -> None:
    """Writes the levels after `first`, which holds `source`."""
    smaller = islice(filters.smaller_levels(source, flags), texture.levels - first - 1)
    for index, level in enumerate(await compute(texture.remote.thread, source.count, lambda: list(smaller)), first + 1):
        await texture.write(face, index, level, palette)


@d3dx9.export()
async def D3DXFilterTexture(thread: Thread, address: Pointer, entries: Pointer, first: DWORD, flags: DWORD) -> None:
    texture, palette = await Texture.at(thread, address), palette_at(thread.process.memory, entries)
    first = 0 if first == D3DX_DEFAULT else first
    filters.checked(flags)
    require(first < texture.levels)
    for face in range(texture.faces if first + 1 < texture.levels else 0):
        source = await texture.read(face, first, palette)
        default = filters.TRIANGLE if any(side & side - 1 for side in source.size) else filters.BOX
        await _filter(texture, face, first, source, filters.checked(flags, default), palette)


def _samples(kind: int, face: int, size: Size) -> tuple[Colours, Colours]:
    """The coordinates of each texel's centre, and a texel's size."""
    step: Colours = (1 / np.array(size)).astype(np.float32)
    points = (np.moveaxis(np.indices(size[::-1], np.float32), 0, -1)[..., ::-1] + np.float32(0.5)) * step
    if kind != ResourceType.CUBETEXTURE:
        return points, step
    axes = np.array(_FACES[face], np.float32)
    return (2 * points[..., :2] - 1) @ axes[:2] + axes[2], 2 * step[0] * abs(axes[:2]).sum(0)


@d3dx9.export("D3DXFillCubeTexture")
@d3dx9.export("D3DXFillVolumeTexture")
@d3dx9.export()
async def D3DXFillTexture(thread: Thread, address: Pointer, function: Pointer, context: Pointer) -> None:
    require(function)
    texture, memory = await Texture.at(thread, address), thread.process.memory
    fill_row = thread.process.modules.symbol("d3dx9", "fill_row")
    for face, index in np.ndindex(texture.faces, texture.levels):
        async with texture.level(face, index) as level:
            require(math.prod(level.size) <= MOST_PIXELS)
            points, step = _samples(texture.kind, face, level.size)
            colours, width = np.zeros((*points.shape[:3], 4), np.float32), level.size[0]
            colours[..., :3] = points
            row = thread.process.heap.alloc(16 * width)
            try:
                with thread.scratch(step.tobytes()) as texel_size:
                    for each in colours.reshape(-1, 4 * width):
                        memory.write(row, each.tobytes())
                        await thread.call(fill_row, row, width, texel_size, function, context)
                        each[:] = np.frombuffer(memory.view(row, 16 * width), np.float32)
            finally:
                thread.process.heap.free(row)
            await level.write(Pixels.shaped(FLOATS, colours))


@d3dx9.export()
async def D3DXComputeNormalMap(
    thread: Thread, address: Pointer, source: Pointer, entries: Pointer, flags: DWORD, channel: DWORD, amplitude: FLOAT
) -> None:
    """Occlusion is not computed, so asking for it fails."""
    require(channel in _CHANNELS and not flags & ~(_MIRROR_U | _MIRROR_V | _INVERTSIGN))
    texture, relief = await Texture.at(thread, address), await Texture.at(thread, source)
    require(texture.kind == relief.kind == ResourceType.TEXTURE)
    pixels = await relief.read(0, 0, palette_at(thread.process.memory, entries))
    async with texture.level(0, 0) as level:
        heights = filters.resized(pixels, level.size, filters.TRIANGLE).colours()[0] @ np.array(_CHANNELS[channel])
        heights = np.pad(heights, ((0, 0), (1, 1)), "edge" if flags & _MIRROR_U else "wrap")
        heights = np.pad(heights, ((1, 1), (0, 0)), "edge" if flags & _MIRROR_V else "wrap")
        across, down = heights[:, :-2] - heights[:, 2:], heights[:-2] - heights[2:]
        normals = np.ones((*level.size[::-1], 4), np.float32)
        with np.errstate(all="ignore"):
            normals[..., 0] = (across[:-2] + across[1:-1] + across[2:]) * (amplitude / 6)
            normals[..., 1] = (down[:, :-2] + down[:, 1:-1] + down[:, 2:]) * (amplitude / 6)
            normals[..., :3] /= np.linalg.norm(normals[..., :3], axis=-1, keepdims=True)
        normals[..., :3] *= -1 if flags & _INVERTSIGN else 1
        if not level.format.signed and not level.format.floating:
            normals[..., :3] = normals[..., :3] / 2 + 0.5
        await level.write(top := Pixels.shaped(FLOATS, normals))
    await _filter(texture, 0, 0, top, filters.BOX, None)

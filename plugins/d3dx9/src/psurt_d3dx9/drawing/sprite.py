"""ID3DXSprite: textured rectangles, gathered and then drawn in batches."""

import struct
from itertools import groupby
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from psurt.sdk import DWORD, RECT, ULONG, ComObject, Interface, Memory, Pointer, Process, Ptr, Thread, com_method
from psurt_d3d9.api import (
    D3DSURFACE_DESC,
    D3DVIEWPORT9,
    IDirect3DStateBlock9,
    IDirect3DTexture9,
    Render,
    Sampler,
    Stage,
)
from psurt_d3dx9.direct3d import Remote, device_at
from psurt_d3dx9.dll import ERRORS, d3dx9, require
from psurt_d3dx9.maths.arrays import Floats, read_matrix

ID3DXSprite = Interface(
    "ID3DXSprite",
    "ba0b762d-7d28-43ec-b9dc-2f84443b0614",
    """GetDevice GetTransform SetTransform SetWorldViewRH SetWorldViewLH Begin Draw Flush End OnLostDevice
    OnResetDevice""",
)
DONOTSAVESTATE, DONOTMODIFY_RENDERSTATE, OBJECTSPACE, BILLBOARD, ALPHABLEND, SORT_TEXTURE = (1 << n for n in range(6))
FRONTTOBACK, BACKTOFRONT, DO_NOT_ADDREF_TEXTURE, _ALL_FLAGS = 0x40, 0x80, 0x100, 0x1FF

_VIEW, _PROJECTION, _WORLD = 2, 3, 256
_TRIANGLELIST, _XYZ_DIFFUSE_TEX1 = 4, 0x142
_SOLID, _GOURAUD, _CULL_NONE, _GREATER, _SRCALPHA, _INVSRCALPHA, _ADD, _ALL_COLOURS = 3, 2, 1, 5, 5, 6, 1, 15
_DISABLE, _MODULATE, _DIFFUSE, _TEXTURE = 1, 4, 0, 2
_CLAMP, _LINEAR = 3, 2
_SWITCHED_OFF = (
    *(Render.ALPHAREF, Render.CLIPPLANEENABLE, Render.ENABLEADAPTIVETESSELLATION),
    *(Render.FOGENABLE, Render.INDEXEDVERTEXBLENDENABLE, Render.LIGHTING, Render.RANGEFOGENABLE, Render.WRAP0),
    *(Render.SEPARATEALPHABLENDENABLE, Render.SPECULARENABLE, Render.SRGBWRITEENABLE, Render.STENCILENABLE),
    Render.VERTEXBLEND,
)
_RENDER_STATES = dict.fromkeys(_SWITCHED_OFF, 0) | {
    Render.ALPHAFUNC: _GREATER,
    Render.BLENDOP: _ADD,
    Render.CLIPPING: 1,
    Render.COLORWRITEENABLE: _ALL_COLOURS,
    Render.CULLMODE: _CULL_NONE,
    Render.DESTBLEND: _INVSRCALPHA,
    Render.DIFFUSEMATERIALSOURCE: 1,
    Render.FILLMODE: _SOLID,
    Render.SHADEMODE: _GOURAUD,
    Render.SRCBLEND: _SRCALPHA,
}
_STAGE_STATES = (
    *((0, state, _MODULATE) for state in (Stage.COLOROP, Stage.ALPHAOP)),
    *((0, state, _TEXTURE) for state in (Stage.COLORARG1, Stage.ALPHAARG1)),
    *((0, state, _DIFFUSE) for state in (Stage.COLORARG2, Stage.ALPHAARG2)),
    *((0, state, 0) for state in (Stage.TEXCOORDINDEX, Stage.TEXTURETRANSFORMFLAGS)),
    *((1, state, _DISABLE) for state in (Stage.COLOROP, Stage.ALPHAOP)),
)
_VERTEX = np.dtype([("position", "<f4", 3), ("colour", "<u4"), ("uv", "<f4", 2)])
_CORNERS = np.array(((0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)), np.float32)
_LARGEST_BATCH = 4096
_IDENTITY = np.eye(4, dtype=np.float32)
_VECTOR, _ORIGIN = struct.Struct("<3f"), (0.0, 0.0, 0.0)


class Quad(NamedTuple):
    texture: int
    colour: int
    transform: Floats
    #: The source's left, top, right and bottom, the texture's width and height, the centre, and the position.
    numbers: tuple[float, ...]


class DeviceChild(ComObject):
    """Holds a reference to a device. Letting go of that calls the guest, so `Release` is a coroutine."""

    errors = ERRORS

    def __init__(self, process: Process, device: int) -> None:
        super().__init__(process)
        self.device = device

    async def destroy(self, thread: Thread) -> None:
        await device_at(thread, self.device).call("Release")

    @com_method(fails=0)
    async def Release(self, thread: Thread) -> ULONG:  # type: ignore[override]
        self.references -= 1
        if not self.references:
            self.free()
            await self.destroy(thread)
        return self.references

    async def GetDevice(self, thread: Thread, result: Ptr[Pointer]) -> None:
        require(result)
        result.write(self.device)
        await device_at(thread, self.device).call("AddRef")


def _vector(memory: Memory, address: int) -> tuple[float, ...]:
    return _VECTOR.unpack(memory.read(address, _VECTOR.size)) if address else _ORIGIN


@d3dx9.com_class(ID3DXSprite)
class Sprite(DeviceChild):
    def __init__(self, process: Process, device: int) -> None:
        super().__init__(process, device)
        self._flags: int | None = None
        self._transform = self._world_view = _IDENTITY
        self._hand = 1
        self._quads: list[Quad] = []
        #: The textures of the waiting quads, and their sizes.
        self._textures: dict[int, tuple[int, int]] = {}
        #: State blocks: one that sets what sprites need, and one that holds the program's state meanwhile.
        self._setup = self._saved = 0

    @classmethod
    async def create(cls, device: Remote) -> "Sprite":
        await device.call("AddRef")
        return cls(device.thread.process, device.address)

    async def destroy(self, thread: Thread) -> None:
        await self.OnLostDevice(thread)
        await super().destroy(thread)

    def GetTransform(self, memory: Memory, result: Pointer) -> None:
        require(result)
        memory.write(result, self._transform.tobytes())

    def SetTransform(self, memory: Memory, matrix: Pointer) -> None:
        require(matrix)
        self._transform = read_matrix(memory, matrix)

    def SetWorldViewLH(self, memory: Memory, world: Pointer, view: Pointer) -> None:
        first, second = (read_matrix(memory, each) if each else _IDENTITY for each in (world, view))
        with np.errstate(all="ignore"):
            self._world_view, self._hand = first @ second, 1

    def SetWorldViewRH(self, memory: Memory, world: Pointer, view: Pointer) -> None:
        self.SetWorldViewLH(memory, world, view)
        self._hand = -1

    async def Begin(self, thread: Thread, flags: DWORD) -> None:
        require(self._flags is None and not flags & ~_ALL_FLAGS)
        device = device_at(thread, self.device)
        if not self._setup:
            self._setup, self._saved = await _record(device, whole=False), await _record(device, whole=True)
        if not flags & DONOTSAVESTATE:
            await Remote(thread, self._saved, IDirect3DStateBlock9).do("Capture")
        if not flags & DONOTMODIFY_RENDERSTATE:
            await Remote(thread, self._setup, IDirect3DStateBlock9).do("Apply")
            for state in (Render.ALPHABLENDENABLE, Render.ALPHATESTENABLE):
                await device.do("SetRenderState", state, bool(flags & ALPHABLEND))
        if not flags & OBJECTSPACE:
            await _use_pixels(device)
        self._flags = flags

    async def Draw(
        self, thread: Thread, texture: Pointer, area: RECT | None, centre: Pointer, position: Pointer, colour: DWORD
    ) -> None:
        memory = self.process.memory
        await self.add(thread, texture, area, _vector(memory, centre) + _vector(memory, position), colour)

    async def add(self, thread: Thread, texture: int, area: RECT | None, place: tuple[float, ...], colour: int) -> None:
        """`place` is the centre and then the position."""
        require(self._flags is not None)
        if texture not in self._textures:
            remote = Remote(thread, texture, IDirect3DTexture9)
            about = await remote.get(D3DSURFACE_DESC, "GetLevelDesc", 0)
            if not (self._flags or 0) & DO_NOT_ADDREF_TEXTURE:
                await remote.call("AddRef")
            self._textures[texture] = about.Width, about.Height
        size = self._textures[texture]
        source = (area.left, area.top, area.right, area.bottom) if area else (0, 0, *size)
        self._quads.append(Quad(texture, colour, self._transform, (*source, *size, *place)))

    async def Flush(self, thread: Thread) -> None:
        require(self._flags is not None)
        if self._quads:
            with np.errstate(all="ignore"):
                textures, vertices = self._vertices(self._flags or 0)
            await _draw(device_at(thread, self.device), textures, vertices.tobytes())
        await self._forget(thread)

    async def End(self, thread: Thread) -> None:
        await self.Flush(thread)
        flags, self._flags = self._flags or 0, None
        if not flags & DONOTSAVESTATE:
            await Remote(thread, self._saved, IDirect3DStateBlock9).do("Apply")

    async def OnLostDevice(self, thread: Thread) -> None:
        await self.OnResetDevice(thread)
        blocks, self._setup, self._saved = (self._setup, self._saved), 0, 0
        for block in filter(None, blocks):
            await Remote(thread, block, IDirect3DStateBlock9).call("Release")

    async def OnResetDevice(self, thread: Thread) -> None:
        await self._forget(thread)
        self._flags = None

    async def _forget(self, thread: Thread) -> None:
        textures, self._textures, self._quads = self._textures, {}, []
        for texture in () if (self._flags or 0) & DO_NOT_ADDREF_TEXTURE else textures:
            await Remote(thread, texture, IDirect3DTexture9).call("Release")

    def _vertices(self, flags: int) -> tuple[list[int], npt.NDArray[np.void]]:
        """Each quad's texture, and its six vertices, in the order in which they are to be drawn."""
        textures, colours, transforms, numbers = (np.array(each) for each in zip(*self._quads, strict=True))
        start, end, size, centre, position = np.split(numbers[:, None].astype(np.float32), (2, 4, 6, 9), -1)
        linear, shift = transforms[:, :3, :3], transforms[:, 3:, :3]
        offsets = (np.pad(_CORNERS * (end - start), ((0, 0), (0, 0), (0, 1))) - centre) @ linear
        anchors = position @ linear + shift
        if flags & BILLBOARD:
            offsets = offsets @ self._facing()
        vertices = np.empty((len(textures), len(_CORNERS)), _VERTEX)
        vertices["position"], vertices["colour"] = anchors + offsets, colours[:, None]
        vertices["uv"] = (start + _CORNERS * (end - start)) / size
        keys = [np.unique(textures, return_inverse=True)[1]] if flags & SORT_TEXTURE else []
        if flags & (FRONTTOBACK | BACKTOFRONT):
            depths = anchors[:, 0] @ self._world_view[:3, 2] * self._hand
            keys.append(depths if flags & FRONTTOBACK else -depths)
        order = np.lexsort(keys) if keys else slice(None)
        return textures[order].tolist(), vertices[order]

    def _facing(self) -> Floats:
        """Undoes the rotation of the world and the view."""
        rotation = self._world_view[:3, :3]
        return (rotation / np.linalg.norm(rotation, axis=1, keepdims=True)).T  # type: ignore[no-any-return]


async def _record(device: Remote, *, whole: bool) -> int:
    """A state block of the states that sprites need. `whole` adds all else that drawing them changes."""
    # D3DX asks for anisotropic filtering, which on a software rasteriser blurs even what is not scaled.
    samplers = {
        Sampler.ADDRESSU: _CLAMP,
        Sampler.ADDRESSV: _CLAMP,
        Sampler.MAGFILTER: _LINEAR,
        Sampler.MINFILTER: _LINEAR,
        Sampler.MIPFILTER: _LINEAR,
    } | dict.fromkeys((Sampler.MAXMIPLEVEL, Sampler.MIPMAPLODBIAS, Sampler.SRGBTEXTURE), 0)
    await device.do("BeginStateBlock")
    for state, value in _RENDER_STATES.items():
        await device.call("SetRenderState", state, value)
    for setting in _STAGE_STATES:
        await device.call("SetTextureStageState", *setting)
    for state, value in samplers.items():
        await device.call("SetSamplerState", 0, state, value)
    await device.call("SetVertexShader", 0)
    await device.call("SetPixelShader", 0)
    if whole:
        for state in (Render.ALPHABLENDENABLE, Render.ALPHATESTENABLE):
            await device.call("SetRenderState", state, 0)
        for transform in (_WORLD, _VIEW, _PROJECTION):
            await device.call("SetTransform", transform, _IDENTITY.tobytes())
        await device.call("SetFVF", _XYZ_DIFFUSE_TEX1)
        await device.call("SetTexture", 0, 0)
        await device.call("SetStreamSource", 0, 0, 0, 0)
    return await device.get(Pointer, "EndStateBlock")


async def _use_pixels(device: Remote) -> None:
    """Makes positions count the render target's pixels, so that texels fall on pixels."""
    port = await device.get(D3DVIEWPORT9, "GetViewport")
    x, y = 2 / (port.Width or 1), -2 / (port.Height or 1)
    projection = _IDENTITY.copy()
    projection[0, 0], projection[1, 1] = x, y
    projection[3, :2] = -1 - (port.X + 0.5) * x, 1 - (port.Y + 0.5) * y
    for transform, matrix in ((_WORLD, _IDENTITY), (_VIEW, _IDENTITY), (_PROJECTION, projection)):
        await device.do("SetTransform", transform, matrix.tobytes())


async def _draw(device: Remote, textures: list[int], vertices: bytes) -> None:
    heap, size = device.thread.process.heap, len(_CORNERS) * _VERTEX.itemsize
    block = at = heap.store(vertices)
    try:
        await device.call("SetFVF", _XYZ_DIFFUSE_TEX1)
        for texture, run in groupby(textures):
            await device.call("SetTexture", 0, texture)
            left = len(list(run))
            while count := min(left, _LARGEST_BATCH):
                await device.call("DrawPrimitiveUP", _TRIANGLELIST, 2 * count, at, _VERTEX.itemsize)
                at, left = at + count * size, left - count
    finally:
        heap.free(block)


@d3dx9.export()
async def D3DXCreateSprite(thread: Thread, device: Pointer, result: Ptr[Pointer]) -> None:
    require(result)
    result.write((await Sprite.create(device_at(thread, device))).address)

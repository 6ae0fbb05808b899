"""Reads and writes the pixels of Direct3D's surfaces, volumes and textures."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import attrs
import numpy as np

from psurt.sdk import POINT, RECT, Interface, Memory, Thread, WinError
from psurt_d3d9.api import (
    D3DBOX,
    D3DLOCKED_BOX,
    D3DLOCKED_RECT,
    D3DSURFACE_DESC,
    D3DVOLUME_DESC,
    Format,
    IDirect3DBaseTexture9,
    IDirect3DCubeTexture9,
    IDirect3DSurface9,
    IDirect3DTexture9,
    IDirect3DVolume9,
    IDirect3DVolumeTexture9,
    Pool,
    ResourceType,
    Usage,
)
from psurt_d3dx9.direct3d import OUT, Remote
from psurt_d3dx9.dll import D3DXERR_INVALIDDATA, require, well_formed
from psurt_d3dx9.textures.picture import CUBE_FACES
from psurt_d3dx9.textures.pixels import ARGB, MOST_PIXELS, Box, Bytes, Pixels, Size, colour_format, shape_of

INTERFACES: dict[int, Interface] = {
    ResourceType.TEXTURE: IDirect3DTexture9,
    ResourceType.CUBETEXTURE: IDirect3DCubeTexture9,
    ResourceType.VOLUMETEXTURE: IDirect3DVolumeTexture9,
}
_D3DLOCK_READONLY = 0x10


def box_of(area: RECT | D3DBOX | None, size: Size) -> Box:
    """The area, which must lie within `size`. None is all of it."""
    if isinstance(area, RECT):
        box = Box(area.left, area.top, area.right, area.bottom)
    else:
        box = Box(area.Left, area.Top, area.Right, area.Bottom, area.Front, area.Back) if area else Box.of(size)
    require(box.lies_in(size))
    return box


def guest_rows(memory: Memory, address: int, pitches: tuple[int, int], shape: Size, *, writing: bool = False) -> Bytes:
    """A view of guest memory. `pitches` are a slice's and a row's."""
    span = (shape[0] - 1) * pitches[0] + (shape[1] - 1) * pitches[1] + shape[2]
    data = memory.writable(address, span) if writing else memory.view(address, span)
    return np.ndarray(shape, np.uint8, data, strides=(*pitches, 1))


@attrs.frozen
class Level:
    """A surface or a volume."""

    remote: Remote
    format: Format
    size: Size
    usage: int
    pool: int
    multisampled: bool = False

    @classmethod
    async def of(cls, remote: Remote) -> "Level":
        if remote.interface is IDirect3DVolume9:
            volume = await remote.get(D3DVOLUME_DESC, "GetDesc")
            size = (volume.Width, volume.Height, volume.Depth)
            return cls(remote, colour_format(volume.Format), size, volume.Usage, volume.Pool)
        about = await remote.get(D3DSURFACE_DESC, "GetDesc")
        form, size = colour_format(about.Format), (about.Width, about.Height, 1)
        return cls(remote, form, size, about.Usage, about.Pool, bool(about.MultiSampleType))

    @property
    def _is_volume(self) -> bool:
        return self.remote.interface is IDirect3DVolume9

    async def read(self, box: Box | None = None, palette: bytes | None = None) -> Pixels:
        box = box or Box.of(self.size)
        blocks = box.in_blocks(self.format, self.size)
        require(min(box.size) and np.prod(box.size) <= MOST_PIXELS)
        if (rows := await self._lock(blocks, _D3DLOCK_READONLY)) is None:
            return await self._read_target(box)
        pixels = Pixels(self.format, blocks.size, rows.copy(), palette)
        await self._unlock()
        return pixels.cropped(box.inside(blocks))

    async def write(self, pixels: Pixels, box: Box | None = None, palette: bytes | None = None) -> None:
        """The pixels are of the box's size, in any format."""
        box = box or Box.of(self.size)
        blocks = box.in_blocks(self.format, self.size)
        if blocks != box:
            texels = (await self.read(blocks)).converted(ARGB).texels.copy()
            texels[box.inside(blocks).slices] = pixels.converted(ARGB).texels
            pixels = Pixels.shaped(ARGB, texels)
        pixels = pixels.converted(self.format, palette)
        if (rows := await self._lock(blocks, 0)) is None:
            await self._upload(pixels, blocks)
        else:
            rows[:] = pixels.data
            await self._unlock()

    async def _lock(self, box: Box, flags: int) -> Bytes | None:
        """None if it is a surface in video memory that cannot be locked."""
        whole = box == Box.of(self.size)
        if self._is_volume:
            locked = await self.remote.get(D3DLOCKED_BOX, "LockBox", OUT, 0 if whole else D3DBOX(*box), flags)
            address, pitches = locked.pBits, (locked.SlicePitch, locked.RowPitch)
        else:
            try:
                rect = await self.remote.get(D3DLOCKED_RECT, "LockRect", OUT, 0 if whole else RECT(*box[:4]), flags)
            except WinError:
                if self.pool != Pool.DEFAULT:
                    raise
                return None
            address, pitches = rect.pBits, (0, rect.Pitch)
        require(min(pitches) >= 0)
        memory = self.remote.thread.process.memory
        return guest_rows(memory, address, pitches, shape_of(self.format, box.size), writing=not flags)

    async def _unlock(self) -> None:
        await self.remote.do("UnlockBox" if self._is_volume else "UnlockRect")

    async def _in_system_memory(self, device: Remote, size: Size) -> Remote:
        arguments = (*size[:2], self.format.code, Pool.SYSTEMMEM, OUT, 0)
        return await device.child(IDirect3DSurface9, "CreateOffscreenPlainSurface", *arguments)

    async def _upload(self, pixels: Pixels, box: Box) -> None:
        async with await self.remote.device() as device, await self._in_system_memory(device, box.size) as staging:
            await (await Level.of(staging)).write(pixels)
            await device.do("UpdateSurface", staging.address, 0, self.remote.address, POINT(box.left, box.top))

    async def _read_target(self, box: Box) -> Pixels:
        async with await self.remote.device() as device:
            if self.usage & Usage.RENDERTARGET and not self.multisampled:
                async with await self._in_system_memory(device, self.size) as copy:
                    await device.do("GetRenderTargetData", self.remote.address, copy.address)
                    return await (await Level.of(copy)).read(box)
            try:
                arguments = (*self.size[:2], self.format.code, 0, 0, True, OUT, 0)
                async with await device.child(IDirect3DSurface9, "CreateRenderTarget", *arguments) as copy:
                    await device.do("StretchRect", self.remote.address, 0, copy.address, 0, 0)
                    return await (await Level.of(copy)).read(box)
            except WinError:
                raise WinError(D3DXERR_INVALIDDATA) from None


async def surface_at(thread: Thread, address: int) -> Level:
    return await Level.of(Remote(thread, address, IDirect3DSurface9))


async def volume_at(thread: Thread, address: int) -> Level:
    return await Level.of(Remote(thread, address, IDirect3DVolume9))


@attrs.frozen
class Texture:
    """A texture of any of the three kinds."""

    remote: Remote
    kind: int
    levels: int

    @classmethod
    async def at(cls, thread: Thread, address: int) -> "Texture":
        base = Remote(thread, address, IDirect3DBaseTexture9)
        kind = await base.call("GetType")
        well_formed(kind in INTERFACES)
        return cls(Remote(thread, address, INTERFACES[kind]), kind, await base.call("GetLevelCount"))

    @property
    def faces(self) -> int:
        return CUBE_FACES if self.kind == ResourceType.CUBETEXTURE else 1

    @asynccontextmanager
    async def level(self, face: int, index: int) -> AsyncIterator[Level]:
        if self.kind == ResourceType.CUBETEXTURE:
            remote = await self.remote.child(IDirect3DSurface9, "GetCubeMapSurface", face, index)
        elif self.kind == ResourceType.VOLUMETEXTURE:
            remote = await self.remote.child(IDirect3DVolume9, "GetVolumeLevel", index)
        else:
            remote = await self.remote.child(IDirect3DSurface9, "GetSurfaceLevel", index)
        async with remote:
            yield await Level.of(remote)

    async def read(self, face: int, index: int, palette: bytes | None = None) -> Pixels:
        async with self.level(face, index) as level:
            return await level.read(palette=palette)

    async def write(self, face: int, index: int, pixels: Pixels, palette: bytes | None = None) -> None:
        async with self.level(face, index) as level:
            await level.write(pixels, palette=palette)

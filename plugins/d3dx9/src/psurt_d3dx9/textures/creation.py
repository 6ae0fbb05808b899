"""D3DXCreate*Texture*: empty textures, and textures from image files."""

from contextlib import AsyncExitStack
from itertools import islice

import attrs

from psurt.sdk import DWORD, HANDLE, ByValue, GuestPath, Memory, NameOrId, Pointer, Ptr, Struct, Thread, pack
from psurt_d3d9.api import Pool, ResourceType, Usage
from psurt_d3dx9.direct3d import Remote, device_at
from psurt_d3dx9.dll import D3DERR_NOTAVAILABLE, D3DX_DEFAULT, D3DX_DEFAULT_NONPOW2, D3DX_FROM_FILE, d3dx9, require
from psurt_d3dx9.textures import filters
from psurt_d3dx9.textures.levels import Texture
from psurt_d3dx9.textures.picture import Faces, Picture
from psurt_d3dx9.textures.pixels import ARGB, MOST_PIXELS, NAMED, Box, Pixels, Size, colour_format, halved
from psurt_d3dx9.textures.requirements import Plan, power_of_two
from psurt_d3dx9.textures.sources import compute, in_file, in_memory, in_resource

_SKIP_SHIFT, _SKIP_MASK = 26, 0x1F
_E_FAIL, _E_OUTOFMEMORY = 0x80004005, 0x8007000E
_FLAT, _CUBE, _VOLUME = ResourceType.TEXTURE, ResourceType.CUBETEXTURE, ResourceType.VOLUMETEXTURE
# What a file's format becomes when a colour key needs alpha.
_WITH_ALPHA = {
    "R5G6B5": "A1R5G5B5",
    "X1R5G5B5": "A1R5G5B5",
    "X4R4G4B4": "A4R4G4B4",
    "R3G3B2": "A8R3G3B2",
    "X8B8G8R8": "A8B8G8R8",
    "L8": "A8L8",
    "L16": "A16B16G16R16",
    "G16R16": "A16B16G16R16",
}


class Storage(Struct):
    """The arguments that follow the size, wherever a texture is created."""

    MipLevels: DWORD
    Usage: DWORD
    Format: DWORD
    Pool: DWORD


class Loading(Storage):
    """The last arguments of the Ex forms."""

    Filter: DWORD
    MipFilter: DWORD
    ColorKey: DWORD
    pSrcInfo: Pointer
    pPalette: Pointer
    ppTexture: Pointer


class FlatRequest(Struct):
    Width: DWORD
    Height: DWORD
    Rest: Loading


class CubeRequest(Struct):
    Size: DWORD
    Rest: Loading


class VolumeRequest(Struct):
    Width: DWORD
    Height: DWORD
    Depth: DWORD
    Rest: Loading


Request = FlatRequest | CubeRequest | VolumeRequest


def _shape(request: Request) -> tuple[int, Size]:
    if isinstance(request, CubeRequest):
        return _CUBE, (request.Size, request.Size, 1)
    if isinstance(request, VolumeRequest):
        return _VOLUME, (request.Width, request.Height, request.Depth)
    return _FLAT, (request.Width, request.Height, 1)


def _side(asked: int, own: int) -> int:
    if asked in (0, D3DX_DEFAULT):
        return power_of_two(own)
    return own if asked in (D3DX_DEFAULT_NONPOW2, D3DX_FROM_FILE) else asked


def _format_for(picture: Picture, how: Loading) -> int:
    if how.Format not in (0, D3DX_DEFAULT):
        return picture.format.code if how.Format == D3DX_FROM_FILE else how.Format
    form = picture.format
    if how.ColorKey and not form.has_alpha and not form.signed and not form.floating:
        return NAMED[_WITH_ALPHA.get(form.name, ARGB.name)].code
    # No graphics card had 24-bit textures, so games that lock one count on four bytes a pixel.
    return NAMED["X8R8G8B8"].code if form.size == 3 and how.Pool != Pool.SCRATCH else form.code


def _without_levels(picture: Picture, skipped: int) -> Picture:
    skipped = min(skipped, picture.levels - 1)
    load = lambda: [face[skipped:] for face in picture.load()]
    return attrs.evolve(picture, size=halved(picture.size, skipped), levels=picture.levels - skipped, load=load)


async def _plan(device: Remote, picture: Picture, kind: int, size: Size, how: Loading) -> Plan:
    width, height, depth = map(_side, size, picture.size)
    levels = picture.levels if how.MipLevels == D3DX_FROM_FILE else how.MipLevels
    wanted = Plan(kind, (width, height, depth), levels, how.Usage, _format_for(picture, how), how.Pool)
    plan = await wanted.fitted(device)
    asked = (*size, how.MipLevels, how.Format)
    changes = zip(asked, (*wanted.size, levels, wanted.format), (*plan.size, plan.levels, plan.format), strict=True)
    require(all(given != D3DX_FROM_FILE or old == new for given, old, new in changes), D3DERR_NOTAVAILABLE)
    require(plan.size[0] * plan.size[1] * plan.size[2] <= MOST_PIXELS, _E_OUTOFMEMORY)
    return plan


def _render(stored: list[Pixels], plan: Plan, count: int, key: int, flags: int, mip_flags: int) -> list[Pixels]:
    """One face's levels: those that the file has, and then smaller ones made from the last of those."""
    levels = []
    for index, level in enumerate(stored[:count]):
        if plan.kind != _VOLUME:
            level = level.cropped(Box.of((*level.size[:2], 1)))
        levels.append(filters.resized(level.keyed(key) if key else level, halved(plan.size, index), flags))
    if mip_flags != filters.NONE:
        levels += islice(filters.smaller_levels(levels[-1], mip_flags), count - len(levels))
    return [level.converted(colour_format(plan.format)) for level in levels]


async def _load(thread: Thread, address: int, picture: Picture, request: Request) -> None:
    (kind, size), how, memory = _shape(request), request.Rest, thread.process.memory
    device = device_at(thread, address)
    require(how.ppTexture)
    require(kind != _CUBE or picture.kind == _CUBE, _E_FAIL)
    mip_flags = how.MipFilter
    if mip_flags != D3DX_DEFAULT:
        picture = _without_levels(picture, mip_flags >> _SKIP_SHIFT & _SKIP_MASK)
        mip_flags = mip_flags & ~(_SKIP_MASK << _SKIP_SHIFT) or filters.NONE
    flags, mip_flags = filters.checked(how.Filter or filters.NONE), filters.checked(mip_flags, filters.BOX)
    plan = await _plan(device, picture, kind, size, how)

    def render() -> Faces:
        faces = picture.load()[: None if kind == _CUBE else 1]
        return [_render(face, plan, plan.levels or 1, how.ColorKey, flags, mip_flags) for face in faces]

    faces = await compute(thread, max(picture.count, plan.size[0] * plan.size[1] * plan.size[2]), render)
    async with await plan.create(device) as texture:
        await _fill(device, texture, plan, faces)
        _report(memory, how, picture, faces[0][0].palette)
        memory.set_u32(how.ppTexture, texture.address)
        await texture.call("AddRef")


async def _fill(device: Remote, texture: Remote, plan: Plan, faces: Faces) -> None:
    async with AsyncExitStack() as stack:
        target = texture
        if plan.pool == Pool.DEFAULT and not plan.usage & Usage.DYNAMIC:
            staging = attrs.evolve(plan, levels=plan.levels or 1, usage=0, pool=Pool.SYSTEMMEM)
            target = await stack.enter_async_context(await staging.create(device))
        writer = Texture(target, plan.kind, plan.levels)
        for face, levels in enumerate(faces):
            for index, level in enumerate(levels):
                await writer.write(face, index, level)
        if target is not texture:
            await device.do("UpdateTexture", target.address, texture.address)


def _report(memory: Memory, how: Loading, picture: Picture, palette: bytes | None) -> None:
    if how.pSrcInfo:
        memory.write(how.pSrcInfo, pack(picture.info))
    if how.pPalette and palette:
        memory.write(how.pPalette, palette)


def _declare_loaders(name: str, request_type: type[Request]) -> None:
    """The ten functions that load one kind of texture."""

    def plain(result: int) -> Request:
        rest = Loading(D3DX_DEFAULT, 0, 0, Pool.MANAGED, D3DX_DEFAULT, D3DX_DEFAULT, ppTexture=result)
        return request_type(Rest=rest)

    async def from_file(thread: Thread, device: Pointer, path: GuestPath | None, result: Pointer) -> None:
        await from_file_ex(thread, device, path, plain(result))

    async def from_memory(thread: Thread, device: Pointer, data: Pointer, size: DWORD, result: Pointer) -> None:
        await from_memory_ex(thread, device, data, size, plain(result))

    async def from_resource(thread: Thread, device: Pointer, module: HANDLE, key: NameOrId, result: Pointer) -> None:
        await from_resource_ex(thread, device, module, key, plain(result))

    async def from_file_ex(thread: Thread, device: Pointer, path: GuestPath | None, request: Request) -> None:
        require(device and request.Rest.ppTexture)
        await _load(thread, device, in_file(thread.process, path), request)

    async def from_memory_ex(thread: Thread, device: Pointer, data: Pointer, size: DWORD, request: Request) -> None:
        require(device and request.Rest.ppTexture)
        await _load(thread, device, in_memory(thread.process, data, size), request)

    async def from_resource_ex(
        thread: Thread, device: Pointer, module: HANDLE, key: NameOrId, request: Request
    ) -> None:
        require(device and request.Rest.ppTexture)
        await _load(thread, device, in_resource(thread.process, module, key), request)

    for extended in (from_file_ex, from_memory_ex, from_resource_ex):
        extended.__annotations__["request"] = ByValue[request_type]  # type: ignore[misc, valid-type]
    d3dx9.export(f"D3DXCreate{name}FromFile", text_variants=True)(from_file)
    d3dx9.export(f"D3DXCreate{name}FromFileEx", text_variants=True)(from_file_ex)
    d3dx9.export(f"D3DXCreate{name}FromResource", text_variants=True)(from_resource)
    d3dx9.export(f"D3DXCreate{name}FromResourceEx", text_variants=True)(from_resource_ex)
    d3dx9.export(f"D3DXCreate{name}FromFileInMemory")(from_memory)
    d3dx9.export(f"D3DXCreate{name}FromFileInMemoryEx")(from_memory_ex)


_declare_loaders("Texture", FlatRequest)
_declare_loaders("CubeTexture", CubeRequest)
_declare_loaders("VolumeTexture", VolumeRequest)


async def _create(thread: Thread, address: int, kind: int, size: Size, how: Storage, result: Ptr[Pointer]) -> None:
    require(result)
    device = device_at(thread, address)
    plan = await Plan(kind, size, how.MipLevels, how.Usage, how.Format, how.Pool).fitted(device)
    result.write((await plan.create(device)).address)


@d3dx9.export()
async def D3DXCreateTexture(
    thread: Thread, device: Pointer, width: DWORD, height: DWORD, how: ByValue[Storage], result: Ptr[Pointer]
) -> None:
    await _create(thread, device, _FLAT, (width, height, 1), how, result)


@d3dx9.export()
async def D3DXCreateCubeTexture(
    thread: Thread, device: Pointer, side: DWORD, how: ByValue[Storage], result: Ptr[Pointer]
) -> None:
    await _create(thread, device, _CUBE, (side or D3DX_DEFAULT, D3DX_DEFAULT, 1), how, result)


@d3dx9.export()
async def D3DXCreateVolumeTexture(
    thread: Thread,
    device: Pointer,
    width: DWORD,
    height: DWORD,
    depth: DWORD,
    how: ByValue[Storage],
    result: Ptr[Pointer],
) -> None:
    await _create(thread, device, _VOLUME, (width, height, depth), how, result)

"""D3DXGetImageInfo*, D3DXLoad* and D3DXSave*: pixels to and from what already exists."""

from collections.abc import Awaitable, Callable

import attrs

from psurt.sdk import (
    DWORD,
    HANDLE,
    RECT,
    ByValue,
    GuestPath,
    Memory,
    NameOrId,
    Pointer,
    Process,
    Ptr,
    Struct,
    Thread,
    pack,
    pointer_to,
)
from psurt_d3d9.api import D3DBOX
from psurt_d3dx9.buffer import Buffer
from psurt_d3dx9.dll import d3dx9, require
from psurt_d3dx9.textures import filters
from psurt_d3dx9.textures.levels import Level, Texture, box_of, guest_rows, surface_at, volume_at
from psurt_d3dx9.textures.picture import D3DXIMAGE_INFO, FileFormat, Picture
from psurt_d3dx9.textures.pixels import MOST_PIXELS, PALETTE_BYTES, Box, Pixels, Size, colour_format, shape_of
from psurt_d3dx9.textures.sources import compute, encoded, in_file, in_memory, in_resource, store

_E_FAIL = 0x80004005
_ANY_SIZE = (1 << 31, 1 << 31, 1 << 31)


class Place(Struct):
    """Three arguments: a surface or a volume, its palette, and a part of it."""

    pLevel: Pointer
    pPalette: Pointer
    pArea: Pointer


class Copying(Struct):
    Filter: DWORD
    ColorKey: DWORD


class FromFile(Struct):
    """The arguments that follow a file."""

    pSrcArea: Pointer
    How: Copying
    pSrcInfo: Pointer


class FromMemory(Struct):
    """The arguments that follow a pitch."""

    pSrcPalette: Pointer
    pSrcArea: Pointer
    How: Copying


def palette_at(memory: Memory, address: int) -> bytes | None:
    return memory.read(address, PALETTE_BYTES) if address else None


@d3dx9.export(text_variants=True)
def D3DXGetImageInfoFromFile(process: Process, path: GuestPath | None, info: Ptr[D3DXIMAGE_INFO]) -> None:
    info.write_optional(in_file(process, path).info)


@d3dx9.export()
def D3DXGetImageInfoFromFileInMemory(process: Process, data: Pointer, size: DWORD, info: Ptr[D3DXIMAGE_INFO]) -> None:
    info.write_optional(in_memory(process, data, size).info)


@d3dx9.export(text_variants=True)
def D3DXGetImageInfoFromResource(process: Process, module: HANDLE, key: NameOrId, info: Ptr[D3DXIMAGE_INFO]) -> None:
    info.write_optional(in_resource(process, module, key).info)


@attrs.frozen
class _Kind:
    """What sets the functions for surfaces apart from those for volumes."""

    name: str
    area: type[RECT] | type[D3DBOX]
    open: Callable[[Thread, int], Awaitable[Level]]

    def box(self, memory: Memory, address: int, size: Size) -> Box:
        whole = size if self.area is D3DBOX else (*size[:2], 1)
        return box_of(pointer_to(self.area, memory, address).read() if address else None, whole)

    async def read(self, thread: Thread, place: Place) -> Pixels:
        level, memory = await self.open(thread, place.pLevel), thread.process.memory
        return await level.read(self.box(memory, place.pArea, level.size), palette_at(memory, place.pPalette))

    async def write(self, thread: Thread, place: Place, source: Pixels, how: Copying) -> None:
        level, memory = await self.open(thread, place.pLevel), thread.process.memory
        box, flags = self.box(memory, place.pArea, level.size), filters.checked(how.Filter)
        palette, count = palette_at(memory, place.pPalette), box.size[0] * box.size[1] * box.size[2]
        require(count <= MOST_PIXELS)

        def render() -> Pixels:
            pixels = filters.resized(source.keyed(how.ColorKey) if how.ColorKey else source, box.size, flags)
            return pixels.converted(level.format, palette) if box.in_blocks(level.format, level.size) == box else pixels

        if count:
            await level.write(await compute(thread, max(count, source.count), render), box, palette)

    async def load_picture(self, thread: Thread, place: Place, picture: Picture, rest: FromFile) -> None:
        memory = thread.process.memory
        box = self.box(memory, rest.pSrcArea, picture.size)
        require(min(box.size))
        faces = await compute(thread, picture.count, picture.load)
        await self.write(thread, place, faces[0][0].cropped(box), rest.How)
        if rest.pSrcInfo:
            memory.write(rest.pSrcInfo, pack(picture.info))

    async def load_memory(
        self, thread: Thread, place: Place, data: int, code: int, pitches: tuple[int, int], rest: FromMemory
    ) -> None:
        require(place.pLevel and data and rest.pSrcArea)
        require(code, _E_FAIL)
        memory, form = thread.process.memory, colour_format(code)
        area = pointer_to(self.area, memory, rest.pSrcArea).read()
        require(not isinstance(area, RECT) or (area.left < area.right and area.top < area.bottom), _E_FAIL)
        box = box_of(area, _ANY_SIZE)
        blocks = box.in_blocks(form, _ANY_SIZE)
        require(0 < box.size[0] * box.size[1] * box.size[2] <= MOST_PIXELS)
        corner = blocks.front * pitches[0] + form.rows(blocks.top) * pitches[1] + form.rows(blocks.left) * form.size
        rows = guest_rows(memory, data + corner, pitches, shape_of(form, blocks.size)).copy()
        # A level that is smaller than a block still has a whole one, which is copied as it is.
        size = (box.right - blocks.left, box.bottom - blocks.top, box.size[2])
        source = Pixels(form, size, rows, palette_at(memory, rest.pSrcPalette))
        await self.write(thread, place, source.cropped(box.inside(blocks)), rest.How)


_SURFACES, _VOLUMES = _Kind("Surface", RECT, surface_at), _Kind("Volume", D3DBOX, volume_at)


def _declare(kind: _Kind) -> None:
    @d3dx9.export(f"D3DXLoad{kind.name}FromFile", text_variants=True)
    async def from_file(thread: Thread, place: ByValue[Place], path: GuestPath | None, rest: ByValue[FromFile]) -> None:
        require(place.pLevel)
        await kind.load_picture(thread, place, in_file(thread.process, path), rest)

    @d3dx9.export(f"D3DXLoad{kind.name}FromFileInMemory")
    async def from_file_in_memory(
        thread: Thread, place: ByValue[Place], data: Pointer, size: DWORD, rest: ByValue[FromFile]
    ) -> None:
        require(place.pLevel)
        await kind.load_picture(thread, place, in_memory(thread.process, data, size), rest)

    @d3dx9.export(f"D3DXLoad{kind.name}FromResource", text_variants=True)
    async def from_resource(
        thread: Thread, place: ByValue[Place], module: HANDLE, key: NameOrId, rest: ByValue[FromFile]
    ) -> None:
        require(place.pLevel)
        await kind.load_picture(thread, place, in_resource(thread.process, module, key), rest)

    @d3dx9.export(f"D3DXLoad{kind.name}From{kind.name}")
    async def from_level(thread: Thread, place: ByValue[Place], source: ByValue[Place], how: ByValue[Copying]) -> None:
        require(place.pLevel)
        await kind.write(thread, place, await kind.read(thread, source), how)

    @d3dx9.export(f"D3DXSave{kind.name}ToFile", text_variants=True)
    async def to_file(thread: Thread, path: GuestPath | None, file_format: FileFormat, source: ByValue[Place]) -> None:
        await store(thread, path, await encoded(thread, file_format, [[await kind.read(thread, source)]]))

    @d3dx9.export(f"D3DXSave{kind.name}ToFileInMemory")
    async def to_memory(thread: Thread, result: Ptr[Pointer], file_format: FileFormat, source: ByValue[Place]) -> None:
        require(result)
        data = await encoded(thread, file_format, [[await kind.read(thread, source)]])
        result.write(Buffer(thread.process, data).address)


_declare(_SURFACES)
_declare(_VOLUMES)


@d3dx9.export()
async def D3DXLoadSurfaceFromMemory(
    thread: Thread, place: ByValue[Place], data: Pointer, code: DWORD, pitch: DWORD, rest: ByValue[FromMemory]
) -> None:
    await _SURFACES.load_memory(thread, place, data, code, (0, pitch), rest)


@d3dx9.export()
async def D3DXLoadVolumeFromMemory(
    thread: Thread,
    place: ByValue[Place],
    data: Pointer,
    code: DWORD,
    row_pitch: DWORD,
    slice_pitch: DWORD,
    rest: ByValue[FromMemory],
) -> None:
    await _VOLUMES.load_memory(thread, place, data, code, (slice_pitch, row_pitch), rest)


async def _texture_file(thread: Thread, file_format: FileFormat, address: int, entries: int) -> bytes:
    texture, palette = await Texture.at(thread, address), palette_at(thread.process.memory, entries)
    faces, levels = (texture.faces, texture.levels) if file_format == FileFormat.DDS else (1, 1)
    pixels = [[await texture.read(face, index, palette) for index in range(levels)] for face in range(faces)]
    return await encoded(thread, file_format, pixels)


@d3dx9.export(text_variants=True)
async def D3DXSaveTextureToFile(
    thread: Thread, path: GuestPath | None, file_format: FileFormat, texture: Pointer, palette: Pointer
) -> None:
    await store(thread, path, await _texture_file(thread, file_format, texture, palette))


@d3dx9.export()
async def D3DXSaveTextureToFileInMemory(
    thread: Thread, result: Ptr[Pointer], file_format: FileFormat, texture: Pointer, palette: Pointer
) -> None:
    require(result)
    result.write(Buffer(thread.process, await _texture_file(thread, file_format, texture, palette)).address)

"""ID3DXFont."""

import struct
from typing import Annotated

from psurt.sdk import (
    BYTE,
    DWORD,
    HANDLE,
    LONG,
    POINT,
    RECT,
    ByValue,
    Charset,
    Interface,
    Length,
    Name,
    Pointer,
    Private,
    Process,
    Ptr,
    Struct,
    Thread,
    WinError,
    com_method,
    pack,
)
from psurt_d3d9.api import IDirect3DTexture9
from psurt_d3dx9.direct3d import Remote, device_at
from psurt_d3dx9.dll import D3DERR_INVALIDCALL, D3DXERR_INVALIDDATA, d3dx9, require
from psurt_d3dx9.drawing import lines
from psurt_d3dx9.drawing.glyphs import Glyph, Glyphs, gdi
from psurt_d3dx9.drawing.sprite import ALPHABLEND, SORT_TEXTURE, DeviceChild, ID3DXSprite, Sprite
from psurt_gdi32.api import LOGFONT

ID3DXFont = Interface(
    "ID3DXFont",
    "d79dbb70-5f21-4d36-bbc2-ff525c213cdc",
    """GetDevice GetDescA GetDescW GetTextMetricsA GetTextMetricsW GetDC GetGlyphData PreloadCharacters PreloadGlyphs
    PreloadTextA PreloadTextW DrawTextA DrawTextW OnLostDevice OnResetDevice""",
)
_WIDE = Charset().variant(wide=True)
_TEXT_METRICS = struct.Struct("<2i12xi36x")  # the height, ascent and average width of a TEXTMETRICW
_TAB_CHARACTERS, _LAST_CODE = 8, 0xFFFF


class D3DXFONT_DESC(Struct):
    Height: LONG
    Width: DWORD
    Weight: DWORD
    MipLevels: DWORD
    Italic: DWORD
    CharSet: BYTE
    OutputPrecision: BYTE
    Quality: BYTE
    PitchAndFamily: BYTE
    FaceName: Annotated[str, Length(32)]


def _aligned(start: int, end: int, length: int, flags: int, centred: int, at_end: int) -> int:
    if flags & centred:
        return (start + end - length) // 2
    return end - length if flags & at_end else start


def _clipped(glyph: Glyph, x: int, y: int, clip: RECT | None) -> tuple[RECT, int, int] | None:
    """The part of the glyph's texture that shows, and where."""
    area, x, y = glyph.area, x + glyph.offset.x, y + glyph.offset.y
    if not clip:
        return area, x, y
    left, top = max(clip.left - x, 0), max(clip.top - y, 0)
    right, bottom = min(area.right, area.left + clip.right - x), min(area.bottom, area.top + clip.bottom - y)
    shown = RECT(area.left + left, area.top + top, right, bottom)
    return (shown, x + left, y + top) if shown.left < right and shown.top < bottom else None


@d3dx9.com_class(ID3DXFont)
class Font(DeviceChild):
    def __init__(
        self, process: Process, sprite: Sprite, about: D3DXFONT_DESC, context: int, font: int, metrics: bytes
    ) -> None:
        super().__init__(process, sprite.device)
        self._sprite, self._about, self._context, self._font = sprite, about, context, font
        height, ascent, average = _TEXT_METRICS.unpack(metrics)
        self._height: int = height
        self._tab = max(_TAB_CHARACTERS * average, 1)
        self._glyphs = Glyphs(self.device, context, ascent, max(self._height, 1), about.MipLevels)

    async def destroy(self, thread: Thread) -> None:
        """The font's reference to the device is its sprite's."""
        await self._glyphs.release(thread)
        await gdi(thread, "DeleteDC", self._context)
        await gdi(thread, "DeleteObject", self._font)
        await self._sprite.Release(thread)

    def _describe(self, charset: Charset, result: int) -> None:
        require(result)
        self.process.memory.write(result, pack(self._about, charset))

    def _text(self, charset: Charset, address: int, count: int) -> str:
        memory, unit = self.process.memory, 2 if charset.wide else 1
        require(address or not count)
        return charset.decode(memory.string(address, unit) if count < 0 else memory.read(address, unit * count))

    async def _draw(self, thread: Thread, sprite: int, text: str, where: Ptr[RECT], flags: int, colour: int) -> int:
        if not text:
            return 0
        await self._glyphs.load_text(thread, text)
        glyphs, area = self._glyphs.by_character, where.read() if where else RECT()
        if not where:
            flags = flags & (lines.DT_SINGLELINE | lines.DT_EXPANDTABS | lines.DT_CALCRECT) | lines.DT_NOCLIP
        laid = list(lines.lay_out(text, flags, area.right - area.left, lambda each: glyphs[each].advance, self._tab))
        height = len(laid) * self._height
        top = _aligned(area.top, area.bottom, height, flags, lines.DT_VCENTER, lines.DT_BOTTOM)
        lefts = [_aligned(area.left, area.right, each.width, flags, lines.DT_CENTER, lines.DT_RIGHT) for each in laid]
        if flags & lines.DT_CALCRECT:
            where.write_optional(RECT(min(lefts), top, min(lefts) + max(each.width for each in laid), top + height))
            return top + height - area.top
        clip, placed = None if flags & lines.DT_NOCLIP else area, []
        for row, (left, line) in enumerate(zip(lefts, laid, strict=True)):
            for character, x in line.characters:
                glyph = glyphs[character]
                if glyph.texture and (part := _clipped(glyph, left + x, top + row * self._height, clip)):
                    placed.append((glyph.texture, *part))
        await self._show(thread, sprite, placed, colour)
        return top + height - area.top

    async def _show(self, thread: Thread, sprite: int, placed: list[tuple[int, RECT, int, int]], colour: int) -> None:
        own = self.process.com_objects.get(sprite) if sprite else self._sprite
        if not sprite:
            await self._sprite.Begin(thread, ALPHABLEND | SORT_TEXTURE)
        for texture, area, x, y in placed:
            if isinstance(own, Sprite):
                await own.add(thread, texture, area, (0, 0, 0, x, y, 0), colour)
            else:
                await Remote(thread, sprite, ID3DXSprite).do(
                    "Draw", texture, area, 0, struct.pack("<3f", x, y, 0), colour
                )
        if not sprite:
            await self._sprite.End(thread)

    def GetDescA(self, charset: Charset, result: Pointer) -> None:
        self._describe(charset, result)

    def GetDescW(self, result: Pointer) -> None:
        self._describe(_WIDE, result)

    async def GetTextMetricsA(self, thread: Thread, result: Pointer) -> DWORD:
        return await gdi(thread, "GetTextMetricsA", self._context, result)

    async def GetTextMetricsW(self, thread: Thread, result: Pointer) -> DWORD:
        return await gdi(thread, "GetTextMetricsW", self._context, result)

    def GetDC(self) -> HANDLE:
        return self._context

    async def GetGlyphData(
        self, thread: Thread, index: Private[DWORD], texture: Ptr[Pointer], area: Ptr[RECT], offset: Ptr[POINT]
    ) -> None:
        glyph = await self._glyphs.load(thread, index & _LAST_CODE)
        area.write_optional(glyph.area)
        offset.write_optional(glyph.offset)
        texture.write_optional(glyph.texture)
        if texture and glyph.texture:
            await Remote(thread, glyph.texture, IDirect3DTexture9).call("AddRef")

    async def PreloadCharacters(self, thread: Thread, first: Private[DWORD], last: Private[DWORD]) -> None:
        await self._glyphs.load_text(thread, "".join(map(chr, range(first, min(last, _LAST_CODE) + 1))))

    async def PreloadGlyphs(self, thread: Thread, first: Private[DWORD], last: Private[DWORD]) -> None:
        for index in range(first, min(last, _LAST_CODE) + 1):
            await self._glyphs.load(thread, index)

    async def PreloadTextA(self, thread: Thread, charset: Charset, text: Pointer, count: int) -> None:
        await self._glyphs.load_text(thread, self._text(charset, text, count))

    async def PreloadTextW(self, thread: Thread, text: Pointer, count: int) -> None:
        await self._glyphs.load_text(thread, self._text(_WIDE, text, count))

    @com_method(fails=0)
    async def DrawTextA(
        self,
        thread: Thread,
        charset: Charset,
        sprite: Pointer,
        text: Pointer,
        count: int,
        area: Ptr[RECT],
        flags: DWORD,
        colour: DWORD,
    ) -> int:
        return await self._draw(thread, sprite, self._text(charset, text, count), area, flags, colour)

    @com_method(fails=0)
    async def DrawTextW(
        self, thread: Thread, sprite: Pointer, text: Pointer, count: int, area: Ptr[RECT], flags: DWORD, colour: DWORD
    ) -> int:
        return await self._draw(thread, sprite, self._text(_WIDE, text, count), area, flags, colour)

    async def OnLostDevice(self, thread: Thread) -> None:
        await self._sprite.OnLostDevice(thread)

    async def OnResetDevice(self, thread: Thread) -> None:
        await self._sprite.OnResetDevice(thread)


@d3dx9.export(text_variants=True)
async def D3DXCreateFontIndirect(
    thread: Thread, device: Pointer, about: D3DXFONT_DESC | None, result: Ptr[Pointer]
) -> None:
    if not (device and about and result):
        raise WinError(D3DERR_INVALIDCALL)
    wanted = LOGFONT(
        lfHeight=about.Height,
        lfWidth=about.Width,
        lfWeight=about.Weight,
        lfItalic=bool(about.Italic),
        lfCharSet=about.CharSet,
        lfOutPrecision=about.OutputPrecision,
        lfQuality=about.Quality,
        lfPitchAndFamily=about.PitchAndFamily,
        lfFaceName=about.FaceName,
    )
    with thread.scratch(pack(wanted, _WIDE)) as at:
        font = await gdi(thread, "CreateFontIndirectW", at)
        require(font, D3DXERR_INVALIDDATA)
        await gdi(thread, "SelectObject", context := await gdi(thread, "CreateCompatibleDC", 0), font)
        require(await gdi(thread, "GetTextMetricsW", context, at), D3DXERR_INVALIDDATA)
        metrics = thread.process.memory.read(at, _TEXT_METRICS.size)
    sprite = await Sprite.create(device_at(thread, device))
    result.write(Font(thread.process, sprite, about, context, font, metrics).address)


class _Style(Struct):
    """D3DXCreateFont's arguments, where each field of the description is a word."""

    Height: LONG
    Others: Annotated[list[DWORD], Length(8)]


@d3dx9.export(text_variants=True)
async def D3DXCreateFont(
    thread: Thread, device: Pointer, style: ByValue[_Style], face: Name | None, result: Ptr[Pointer]
) -> None:
    await D3DXCreateFontIndirect(thread, device, D3DXFONT_DESC(style.Height, *style.Others, face or ""), result)

"""Selecting, describing and deleting objects; making brushes, pens and palettes."""

from psurt.sdk import DWORD, HANDLE, POINT, UINT, Charset, Error, Memory, Pointer, Process, Ptr, WinError, pack, sizeof
from psurt_gdi32.dll import gdi32
from psurt_gdi32.exports.regions import SelectClipRgn
from psurt_gdi32.model import objects, raster
from psurt_gdi32.model.context import DeviceContext
from psurt_gdi32.model.dibs import INFO_HEADER
from psurt_gdi32.model.objects import Bitmap, Brush, Font, GdiObject, Palette, Pen, Region
from psurt_gdi32.model.stock import Stock
from psurt_gdi32.model.surface import Surface
from psurt_gdi32.structs import BITMAP, BITMAPINFOHEADER, DIBSECTION, LOGBRUSH, LOGPEN

_SELECTED = {objects.OBJ_PEN: "pen", objects.OBJ_BRUSH: "brush", objects.OBJ_FONT: "font"}
_CURRENT = _SELECTED | {objects.OBJ_PAL: "palette", objects.OBJ_BITMAP: "bitmap"}
_HATCHES = 6


@gdi32.export()
def GetStockObject(stock: Stock, index: int) -> GdiObject | None:
    return stock.get(index)


@gdi32.export()
def SelectObject(dc: DeviceContext, chosen: GdiObject) -> HANDLE:
    if isinstance(chosen, Region):
        return SelectClipRgn(dc, chosen)
    if isinstance(chosen, Bitmap):
        if dc.locate or chosen.user not in (None, dc):
            return 0
        previous = dc.state.bitmap.handle
        dc.select_bitmap(chosen)
        return previous
    if chosen.kind not in _SELECTED:
        raise WinError(Error.INVALID_FUNCTION)
    previous = GetCurrentObject(dc, chosen.kind)
    setattr(dc.state, _SELECTED[chosen.kind], chosen)
    return previous


@gdi32.export()
def GetCurrentObject(dc: DeviceContext, kind: UINT) -> HANDLE:
    return int(getattr(dc.state, _CURRENT[kind]).handle) if kind in _CURRENT else 0


@gdi32.export()
def DeleteObject(process: Process, handle: HANDLE) -> bool:
    if (found := GdiObject.find(process, handle)) and not found.stock:
        found.release()
    return found is not None


@gdi32.export()
def GetObjectType(target: GdiObject) -> DWORD:
    return objects.OBJ_MEMDC if isinstance(target, DeviceContext) and not target.locate else target.kind


def _describe_bitmap(bitmap: Bitmap, size: int) -> bytes:
    surface = bitmap.surface
    bits = surface.format.bits
    basic = BITMAP(0, surface.width, surface.height, surface.pitch, 1, bits, bitmap.address)
    if not bitmap.address or size < sizeof(DIBSECTION):
        return pack(basic)
    header = BITMAPINFOHEADER(INFO_HEADER, *surface.size, 1, bits, bitmap.compression, surface.pitch * surface.height)
    header.biClrUsed = len(surface.format.palette)
    return pack(DIBSECTION(basic, header, list(surface.format.masks) if bitmap.compression or bits == 16 else []))


@gdi32.export(text_variants=True)
def GetObject(memory: Memory, charset: Charset, target: GdiObject, size: UINT, result: Pointer) -> int:
    match target:
        case Bitmap():
            data = _describe_bitmap(target, size if result else 0)
        case Font():
            data = pack(target.description, charset)
        case Brush():
            data = pack(LOGBRUSH(target.style, target.color, target.hatch))
        case Pen():
            data = pack(LOGPEN(target.style, POINT(target.width, 0), target.color))
        case Palette():
            data = len(target.entries).to_bytes(2, "little")
        case _:
            raise WinError(Error.INVALID_HANDLE)
    if not result:
        return len(data)
    if size < len(data) and not isinstance(target, Font | Brush):
        return 0
    memory.write(result, data[:size])
    return len(data[:size])


@gdi32.export()
def CreateSolidBrush(process: Process, color: DWORD) -> Brush:
    return Brush(process, color)


@gdi32.export()
def CreateHatchBrush(process: Process, hatch: UINT, color: DWORD) -> Brush:
    if hatch >= _HATCHES:
        raise WinError(Error.INVALID_PARAMETER)
    brush = Brush(process, color, objects.BS_HATCHED)
    brush.hatch = hatch
    return brush


@gdi32.export()
def CreatePatternBrush(process: Process, bitmap: Bitmap) -> Brush:
    source = bitmap.surface
    pattern = Surface.allocate(*source.size, source.format)
    raster.write(pattern, pattern.area, raster.read(source, source.area))
    return Brush(process, 0, objects.BS_PATTERN, pattern)


@gdi32.export()
def CreateBrushIndirect(process: Process, wanted: LOGBRUSH) -> Brush:
    match wanted.lbStyle:
        case objects.BS_SOLID:
            return Brush(process, wanted.lbColor)
        case objects.BS_NULL:
            return Brush(process, 0, objects.BS_NULL)
        case objects.BS_HATCHED:
            return CreateHatchBrush(process, wanted.lbHatch, wanted.lbColor)
        case objects.BS_PATTERN:
            return CreatePatternBrush(process, Bitmap.from_guest(process, wanted.lbHatch))
    raise WinError(Error.INVALID_PARAMETER)


@gdi32.export()
def CreatePen(process: Process, style: UINT, width: int, color: DWORD) -> Pen:
    return Pen(process, color, style, abs(width))


@gdi32.export()
def CreatePenIndirect(process: Process, wanted: LOGPEN) -> Pen:
    return CreatePen(process, wanted.lopnStyle, wanted.lopnWidth.x, wanted.lopnColor)


@gdi32.export()
def CreatePalette(process: Process, description: Ptr[DWORD]) -> Palette:
    if not (count := description.read() >> 16):
        raise WinError(Error.INVALID_PARAMETER)
    return Palette(process, description[1].read_array(count))


@gdi32.export()
def SelectPalette(dc: DeviceContext, palette: Palette, background: bool) -> Palette:
    previous, dc.state.palette = dc.state.palette, palette
    return previous


@gdi32.export(inert="a true-colour screen has no entries to map")
def RealizePalette(dc: DeviceContext) -> UINT:
    return 0


@gdi32.export()
def GetPaletteEntries(palette: Palette, start: UINT, count: UINT, result: Ptr[DWORD]) -> UINT:
    entries = palette.entries[start : start + count] if result else palette.entries
    for index, entry in enumerate(entries if result else ()):
        result[index].write(entry)
    return len(entries)


@gdi32.export()
def SetPaletteEntries(palette: Palette, start: UINT, count: UINT, entries: Ptr[DWORD]) -> UINT:
    count = 0 if palette.stock else len(palette.entries[start : start + count])
    palette.entries[start : start + count] = entries.read_array(count)
    return count

"""Regions and clipping."""

import operator
import struct

from psurt.sdk import DWORD, RECT, Error, Memory, Pointer, Process, Ptr, WinError, pack, pointer_to, sizeof
from psurt_display.api import Rect
from psurt_gdi32.dll import gdi32
from psurt_gdi32.model import painting
from psurt_gdi32.model.context import DeviceContext
from psurt_gdi32.model.objects import Brush, Region
from psurt_gdi32.model.shapes import Shape
from psurt_gdi32.structs import RGNDATAHEADER

RGN_AND, RGN_OR, RGN_XOR, RGN_DIFF, RGN_COPY = range(1, 6)
_OPERATIONS = {RGN_AND: operator.and_, RGN_OR: operator.or_, RGN_XOR: operator.xor, RGN_DIFF: operator.sub}
_EVERYWHERE = Shape.of(Rect().grown(1 << 27, 1 << 27))


def _combine(first: Shape, second: Region | None, mode: int) -> Shape:
    if mode not in _OPERATIONS or not second:
        raise WinError(Error.INVALID_PARAMETER)
    return _OPERATIONS[mode](first, second.shape)  # type: ignore[no-any-return]


@gdi32.export()
def CreateRectRgn(process: Process, left: int, top: int, right: int, bottom: int) -> Region:
    return Region(process, Shape.of(Rect(left, top, right, bottom).ordered()))


@gdi32.export()
def CreateRectRgnIndirect(process: Process, area: RECT) -> Region:
    return CreateRectRgn(process, *Rect.of(area))


@gdi32.export()
def ExtCreateRegion(process: Process, transform: Pointer, size: DWORD, data: Ptr[RGNDATAHEADER]) -> Region:
    if transform:
        raise WinError(Error.CALL_NOT_IMPLEMENTED)
    areas = pointer_to(RECT, process.memory, data[1].address).read_array(data.read().nCount)
    return Region(process, Shape.union([Rect.of(area) for area in areas]))


@gdi32.export()
def GetRegionData(memory: Memory, region: Region, size: DWORD, result: Pointer) -> DWORD:
    areas = [struct.pack("<4I", *(edge & 0xFFFF_FFFF for edge in area)) for area in region.shape]
    header = RGNDATAHEADER(sizeof(RGNDATAHEADER), 1, len(areas), 16 * len(areas), RECT(*region.shape.bounds))
    data = pack(header) + b"".join(areas)
    if result:
        if size < len(data):
            raise WinError(Error.INVALID_PARAMETER)
        memory.write(result, data)
    return len(data)


@gdi32.export()
def SetRectRgn(region: Region, left: int, top: int, right: int, bottom: int) -> None:
    region.shape = Shape.of(Rect(left, top, right, bottom).ordered())


@gdi32.export()
def CombineRgn(process: Process, target: Region, first: Region, second: Pointer, mode: int) -> int:
    target.shape = first.shape if mode == RGN_COPY else _combine(first.shape, Region.from_guest(process, second), mode)
    return target.shape.complexity


@gdi32.export()
def OffsetRgn(region: Region, x: int, y: int) -> int:
    region.shape = region.shape.moved(x, y)
    return region.shape.complexity


@gdi32.export()
def GetRgnBox(region: Region, result: Ptr[RECT]) -> int:
    result.write(RECT(*region.shape.bounds))
    return region.shape.complexity


@gdi32.export()
def EqualRgn(first: Region, second: Region) -> bool:
    return first.shape == second.shape


@gdi32.export()
def PtInRegion(region: Region, x: int, y: int) -> bool:
    return any(area.holds(x, y) for area in region.shape)


@gdi32.export()
def RectInRegion(region: Region, area: RECT) -> bool:
    return bool((region.shape & Shape.of(Rect.of(area).ordered())).bands)


@gdi32.export()
def FillRgn(dc: DeviceContext, region: Region, brush: Brush) -> None:
    for area in region.shape:
        dc.fill(area, brush, painting.mixed(dc))


@gdi32.export()
def PaintRgn(dc: DeviceContext, region: Region) -> None:
    FillRgn(dc, region, dc.state.brush)


@gdi32.export()
def SelectClipRgn(dc: DeviceContext, region: Region | None) -> int:
    return ExtSelectClipRgn(dc, region, RGN_COPY)


@gdi32.export()
def ExtSelectClipRgn(dc: DeviceContext, region: Region | None, mode: int) -> int:
    dc.state.clip = (region.shape if region else None) if mode == RGN_COPY else _combine(_clip(dc), region, mode)
    return dc.drawable(dc.view).complexity


def _clip(dc: DeviceContext) -> Shape:
    return _EVERYWHERE if dc.state.clip is None else dc.state.clip


@gdi32.export()
def IntersectClipRect(dc: DeviceContext, left: int, top: int, right: int, bottom: int) -> int:
    dc.state.clip = _clip(dc) & Shape.of(Rect(left, top, right, bottom).ordered().moved(*dc.shift))
    return dc.state.clip.complexity


@gdi32.export()
def ExcludeClipRect(dc: DeviceContext, left: int, top: int, right: int, bottom: int) -> int:
    dc.state.clip = _clip(dc) - Shape.of(Rect(left, top, right, bottom).ordered().moved(*dc.shift))
    return dc.drawable(dc.view).complexity


@gdi32.export(fails=-1)
def GetClipRgn(dc: DeviceContext, region: Region) -> int:
    region.shape = region.shape if dc.state.clip is None else dc.state.clip
    return dc.state.clip is not None


@gdi32.export()
def GetClipBox(dc: DeviceContext, result: Ptr[RECT]) -> int:
    shape = dc.drawable(dc.view)
    result.write(RECT(*shape.bounds))
    return shape.complexity


@gdi32.export()
def PtVisible(dc: DeviceContext, x: int, y: int) -> bool:
    return any(area.holds(x, y) for area in dc.drawable(dc.view))


@gdi32.export()
def RectVisible(dc: DeviceContext, area: RECT) -> bool:
    return bool((dc.drawable(dc.view) & Shape.of(Rect.of(area).ordered())).bands)

"""Loading and making icons, cursors and bitmaps."""

import struct

from psurt.sdk import DWORD, HANDLE, UINT, Error, GuestPath, InBytes, NameOrId, Pointer, Process, Ptr, Struct, WinError
from psurt_display.api import Picture
from psurt_gdi32.api import Bitmap, compose_icon, copy_bitmap, decode_bitmap, icon_surfaces
from psurt_kernel32.api.system import Resources
from psurt_user32.dll import user32
from psurt_user32.model.cursor import Cursor
from psurt_user32.model.icons import SYSTEM_CURSORS, SYSTEM_ICONS, Icon, best_entry

IMAGE_BITMAP, IMAGE_ICON, IMAGE_CURSOR = range(3)
LR_COPYDELETEORG, LR_LOADFROMFILE, LR_CREATEDIBSECTION, LR_SHARED = 0x8, 0x10, 0x2000, 0x8000
RT_CURSOR, RT_BITMAP, RT_ICON, RT_GROUP_CURSOR, RT_GROUP_ICON = 1, 2, 3, 12, 14
_USUAL_SIZE, _GROUP_ENTRY = 32, 14


class ICONINFO(Struct):
    fIcon: bool
    xHotspot: DWORD
    yHotspot: DWORD
    hbmMask: HANDLE
    hbmColor: HANDLE


def _load(cursor: Cursor, module: int, name: str | int, is_cursor: bool, width: int = 0, shared: bool = True) -> Icon:
    if not module:
        if not isinstance(name, int) or name not in (SYSTEM_CURSORS if is_cursor else SYSTEM_ICONS):
            raise WinError(Error.RESOURCE_NAME_NOT_FOUND)
        return cursor.system_shape(name, is_cursor=is_cursor)
    if shared and (module, is_cursor, name) in cursor.shared:
        return cursor.shared[module, is_cursor, name]
    resources = Resources.from_guest(cursor.process, module)
    group = resources.read(RT_GROUP_CURSOR if is_cursor else RT_GROUP_ICON, name)
    number = int.from_bytes(best_entry(group, _GROUP_ENTRY, width or _USUAL_SIZE)[-2:], "little")
    icon = Icon.from_resource(
        cursor.process, resources.read(RT_CURSOR if is_cursor else RT_ICON, number), is_cursor=is_cursor
    )
    if shared:
        icon.shared, cursor.shared[module, is_cursor, name] = True, icon
    return icon


@user32.export(text_variants=True)
def LoadIcon(cursor: Cursor, module: HANDLE, name: NameOrId) -> Icon:
    return _load(cursor, module, name, False)


@user32.export(text_variants=True)
def LoadCursor(cursor: Cursor, module: HANDLE, name: NameOrId) -> Icon:
    return _load(cursor, module, name, True)


@user32.export(text_variants=True)
def LoadCursorFromFile(process: Process, path: GuestPath) -> Icon:
    return Icon.from_file(process, process.files.read(path), _USUAL_SIZE)


@user32.export(text_variants=True)
def LoadBitmap(cursor: Cursor, module: HANDLE, name: NameOrId) -> HANDLE:
    return LoadImage(cursor, module, name, IMAGE_BITMAP, 0, 0, 0)


@user32.export(text_variants=True)
def LoadImage(
    cursor: Cursor, module: HANDLE, name: NameOrId, kind: UINT, width: int, height: int, flags: UINT
) -> HANDLE:
    process = cursor.process
    if kind > IMAGE_CURSOR:
        raise WinError(Error.INVALID_PARAMETER)
    data = process.files.read(process.path(str(name))) if flags & LR_LOADFROMFILE else None
    if kind == IMAGE_BITMAP:
        surface = decode_bitmap(Resources.from_guest(process, module).read(RT_BITMAP, name) if data is None else data)
        return copy_bitmap(process, surface, width, height, section=bool(flags & LR_CREATEDIBSECTION)).handle
    if data is not None:
        return Icon.from_file(process, data, width or _USUAL_SIZE).handle
    return _load(cursor, module, name, kind == IMAGE_CURSOR, width, bool(flags & LR_SHARED)).handle


@user32.export()
def CopyIcon(process: Process, icon: Icon) -> Icon:
    picture = icon.picture
    copy = Icon(process, lambda: picture, is_cursor=icon.is_cursor)
    copy.system_name = icon.system_name
    return copy


@user32.export()
def CopyImage(process: Process, handle: HANDLE, kind: UINT, width: int, height: int, flags: UINT) -> HANDLE:
    if kind == IMAGE_BITMAP:
        bitmap = Bitmap.from_guest(process, handle)
        copy = copy_bitmap(process, bitmap.surface, width, height, section=bool(flags & LR_CREATEDIBSECTION)).handle
        if flags & LR_COPYDELETEORG and not bitmap.stock:
            bitmap.release()
        return copy
    icon = Icon.from_guest(process, handle)
    copy = CopyIcon(process, icon).handle
    if flags & LR_COPYDELETEORG:
        DestroyIcon(icon)
    return copy


@user32.export()
@user32.export("DestroyCursor")
def DestroyIcon(icon: Icon) -> None:
    if not icon.shared:
        icon.release()


@user32.export()
def CreateIconFromResource(process: Process, data: InBytes, is_icon: bool, version: DWORD) -> Icon:
    return Icon.from_resource(process, bytes(data), is_cursor=not is_icon)


@user32.export()
def CreateIconFromResourceEx(
    process: Process, data: InBytes, is_icon: bool, version: DWORD, width: int, height: int, flags: UINT
) -> Icon:
    return CreateIconFromResource(process, data, is_icon, version)


@user32.export()
def CreateIconIndirect(process: Process, details: ICONINFO) -> Icon:
    color = Bitmap.from_guest(process, details.hbmColor).surface if details.hbmColor else None
    hot_spot = None if details.fIcon else (details.xHotspot, details.yHotspot)
    picture = compose_icon(color, Bitmap.from_guest(process, details.hbmMask).surface, hot_spot)
    return Icon(process, lambda: picture, is_cursor=not details.fIcon)


@user32.export()
def CreateCursor(
    process: Process, module: HANDLE, x: int, y: int, width: int, height: int, kept: Pointer, drawn: Pointer
) -> Icon:
    if not (0 < width <= 256 and 0 < height <= 256):
        raise WinError(Error.INVALID_PARAMETER)
    pitch = (width + 15) // 16 * 2
    rows = [process.memory.read(plane + row * pitch, pitch) for plane in (kept, drawn) for row in range(height)]
    header = struct.pack("<I2i2H20x3I", 40, width, -2 * height, 1, 1, 0, 0, 0xFFFFFF)
    mask = decode_bitmap(header + b"".join(row.ljust(pitch + 3 & ~3, b"\0") for row in rows))
    picture = compose_icon(None, mask, (x, y))
    return Icon(process, lambda: picture, is_cursor=True)


@user32.export()
def GetIconInfo(process: Process, icon: Icon, result: Ptr[ICONINFO]) -> None:
    # The host draws the system's cursors, so theirs is an empty picture.
    picture = icon.picture or Picture(_USUAL_SIZE, _USUAL_SIZE, bytes(4 * _USUAL_SIZE**2))
    result.write(ICONINFO())
    color, mask = (Bitmap(process, surface).handle for surface in icon_surfaces(picture))
    result.write(ICONINFO(not icon.is_cursor, *picture.hot_spot, mask, color))

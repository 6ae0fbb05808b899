"""The virtual monitor and its modes."""

from typing import Annotated

from psurt.sdk import (
    DWORD,
    HANDLE,
    LPARAM,
    POINT,
    RECT,
    WORD,
    ByValue,
    Charset,
    Error,
    Length,
    Memory,
    Name,
    Pointer,
    Ptr,
    Struct,
    Thread,
    WinError,
    offsetof,
    pack,
    sizeof,
    unpack,
)
from psurt_display.api import Mode, Rect, Screen
from psurt_gdi32.api import DeviceContext
from psurt_user32.constants import MONITOR, WM, UserError, make_long
from psurt_user32.dll import user32
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.sending import notify
from psurt_user32.model.window import Window

DEVICE_NAME = r"\\.\DISPLAY1"
DM_POSITION, DM_DISPLAYORIENTATION, DM_BITSPERPEL, DM_PELSWIDTH, DM_PELSHEIGHT = 0x20, 0x80, 0x40000, 0x80000, 0x100000
DM_DISPLAYFLAGS, DM_DISPLAYFREQUENCY = 0x200000, 0x400000
ENUM_CURRENT_SETTINGS, ENUM_REGISTRY_SETTINGS = -1, -2
CDS_TEST, CDS_NORESET = 0x2, 0x10000000
DISP_CHANGE_SUCCESSFUL, DISP_CHANGE_BADMODE, DISP_CHANGE_BADPARAM = 0, -2, -5
_ATTACHED_AND_PRIMARY, _ACTIVE_AND_ATTACHED = 0x5, 0x3


class MONITORINFO(Struct):
    cbSize: DWORD
    rcMonitor: RECT
    rcWork: RECT
    dwFlags: DWORD


class MONITORINFOEX(MONITORINFO):
    szDevice: Annotated[str, Length(32)]


class DISPLAY_DEVICE(Struct):
    cb: DWORD
    DeviceName: Annotated[str, Length(32)]
    DeviceString: Annotated[str, Length(128)]
    StateFlags: DWORD
    DeviceID: Annotated[str, Length(128)]
    DeviceKey: Annotated[str, Length(128)]


class DEVMODE(Struct):
    dmDeviceName: Annotated[str, Length(32)]
    dmSpecVersion: WORD
    dmDriverVersion: WORD
    dmSize: WORD
    dmDriverExtra: WORD
    dmFields: DWORD
    dmPosition: POINT
    dmDisplayOrientation: DWORD
    dmDisplayFixedOutput: DWORD
    _printing: Annotated[list[WORD], Length(5)]
    dmFormName: Annotated[str, Length(32)]
    dmLogPixels: WORD
    dmBitsPerPel: DWORD
    dmPelsWidth: DWORD
    dmPelsHeight: DWORD
    dmDisplayFlags: DWORD
    dmDisplayFrequency: DWORD
    dmICMMethod: DWORD
    _more_printing: Annotated[list[DWORD], Length(7)]


def _is_ours(device: str | None) -> bool:
    return not device or device.upper() == DEVICE_NAME


def _monitor_for(screen: Screen, area: Rect, flags: int) -> int:
    area = Rect.at(area.left, area.top, 1, 1) if area.empty else area
    return MONITOR if flags or not (area & screen.area).empty else 0


@user32.export()
def MonitorFromPoint(screen: Screen, point: ByValue[POINT], flags: DWORD) -> HANDLE:
    return _monitor_for(screen, Rect.at(point.x, point.y, 1, 1), flags)


@user32.export()
def MonitorFromRect(screen: Screen, area: RECT, flags: DWORD) -> HANDLE:
    return _monitor_for(screen, Rect.of(area), flags)


@user32.export()
def MonitorFromWindow(screen: Screen, hwnd: HANDLE, flags: DWORD) -> HANDLE:
    if not (window := Window.find(screen.process, hwnd)):
        return MONITOR if flags else 0
    return _monitor_for(screen, window.normal_rect if window.minimized else window.screen_rect, flags)


@user32.export(text_variants=True)
def GetMonitorInfo(
    screen: Screen, memory: Memory, charset: Charset, monitor: HANDLE, result: Ptr[MONITORINFOEX]
) -> None:
    if monitor != MONITOR:
        raise WinError(UserError.INVALID_MONITOR_HANDLE)
    if (size := memory.u32(result.address)) not in (sizeof(MONITORINFO), sizeof(MONITORINFOEX, charset)):
        raise WinError(Error.INVALID_PARAMETER)
    result.write(MONITORINFOEX(size, RECT(*screen.area), RECT(*screen.area), 1, DEVICE_NAME), size)


@user32.export()
async def EnumDisplayMonitors(
    thread: Thread, screen: Screen, dc: DeviceContext | None, clip: RECT | None, callback: Pointer, parameter: LPARAM
) -> bool:
    area = dc.clip_box() if dc else screen.area
    if clip and (area & Rect.of(clip)).empty:
        return True
    with thread.scratch(pack(RECT(*(area & Rect.of(clip) if dc and clip else area)))) as address:
        return bool(await thread.call(callback, MONITOR, dc.handle if dc else 0, address, parameter))


@user32.export(text_variants=True)
def EnumDisplayDevices(
    memory: Memory, device: Name | None, index: DWORD, result: Ptr[DISPLAY_DEVICE], flags: DWORD
) -> bool:
    if index or not _is_ours(device):
        return False
    size = memory.u32(result.address)
    if device:
        monitor_id = r"MONITOR\Default_Monitor\{4d36e96e-e325-11ce-bfc1-08002be10318}\0000"
        details = (DEVICE_NAME + r"\Monitor0", "Generic PnP Monitor", _ACTIVE_AND_ATTACHED, monitor_id)
    else:
        details = (DEVICE_NAME, "psurt display adapter", _ATTACHED_AND_PRIMARY, r"PCI\VEN_0000&DEV_0000")
    result.write(DISPLAY_DEVICE(size, *details), size)
    return True


@user32.export(text_variants=True)
def EnumDisplaySettings(
    screen: Screen, charset: Charset, device: Name | None, index: int, result: Ptr[DEVMODE]
) -> bool:
    modes = dict(enumerate(screen.modes)) | {
        ENUM_CURRENT_SETTINGS: screen.mode,
        ENUM_REGISTRY_SETTINGS: screen.desktop_mode,
    }
    if not (_is_ours(device) and (mode := modes.get(index))):
        return False
    size = offsetof(DEVMODE, "dmICMMethod", charset)
    fields = DM_POSITION | DM_DISPLAYORIENTATION | DM_BITSPERPEL | DM_PELSWIDTH | DM_PELSHEIGHT
    settings = DEVMODE("psurt", 0x401, 0x401, size, 0, fields | DM_DISPLAYFLAGS | DM_DISPLAYFREQUENCY, dmLogPixels=96)
    settings.dmPelsWidth, settings.dmPelsHeight, settings.dmBitsPerPel, settings.dmDisplayFrequency = mode
    result.write(settings, size)
    return True


@user32.export(text_variants=True)
def EnumDisplaySettingsEx(
    screen: Screen, charset: Charset, device: Name | None, index: int, result: Ptr[DEVMODE], flags: DWORD
) -> bool:
    return EnumDisplaySettings(screen, charset, device, index, result)


@user32.export(text_variants=True)
async def ChangeDisplaySettings(
    thread: Thread, desktop: Desktop, charset: Charset, settings: Pointer, flags: DWORD
) -> int:
    return await ChangeDisplaySettingsEx(thread, desktop, charset, None, settings, 0, flags, 0)


@user32.export(text_variants=True)
async def ChangeDisplaySettingsEx(
    thread: Thread,
    desktop: Desktop,
    charset: Charset,
    device: Name | None,
    settings: Pointer,
    hwnd: HANDLE,
    flags: DWORD,
    extra: Pointer,
) -> int:
    if not _is_ours(device):
        return DISP_CHANGE_BADPARAM
    screen, mode = desktop.screen, desktop.screen.desktop_mode
    if settings:
        wanted = unpack(
            DEVMODE, thread.process.memory.read(settings, offsetof(DEVMODE, "dmICMMethod", charset)), charset
        )
        frequency = wanted.dmDisplayFrequency * (wanted.dmDisplayFrequency > 1)  # 0 and 1 are the default
        given = wanted.dmPelsWidth, wanted.dmPelsHeight, wanted.dmBitsPerPel, frequency
        fields = zip((DM_PELSWIDTH, DM_PELSHEIGHT, DM_BITSPERPEL, DM_DISPLAYFREQUENCY), given, screen.mode, strict=True)
        mode = Mode(*(value if wanted.dmFields & bit and value else current for bit, value, current in fields))
    if mode not in screen.modes:
        return DISP_CHANGE_BADMODE
    if mode != screen.mode and not flags & (CDS_TEST | CDS_NORESET):
        desktop.set_mode(mode)
        desktop.refresh_all()
        for window in tuple(desktop.window.children):
            await notify(thread, window, WM.DISPLAYCHANGE, mode.bits, make_long(mode.width, mode.height))
    return DISP_CHANGE_SUCCESSFUL

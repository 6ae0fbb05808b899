"""`GetProperty` and `SetProperty`."""

from enum import IntEnum
from typing import Any
from uuid import UUID

from psurt.sdk import Struct, WinError, pack, sizeof, unpack
from psurt_dinput.controls import DIDFT_ABSAXIS, DIDFT_AXIS, DIDFT_POV, FULL, Control
from psurt_dinput.dll import DI_OK, DI_PROPNOEFFECT, DIERR
from psurt_dinput.keyboard import Keyboard
from psurt_dinput.pad import Gamepad
from psurt_dinput.source import DIPH_DEVICE, Source
from psurt_dinput.structs import DIPROPDWORD, DIPROPGUIDANDPATH, DIPROPHEADER, DIPROPRANGE, DIPROPSTRING

GUID_DEVCLASS_HIDCLASS = UUID("745a17a0-74d3-11d0-b6fe-00a0c90f57da")
_EXTENDED, _EXTENDED_PREFIX = 0x80, 0xE0


class DIPROP(IntEnum):
    """These pass for pointers to GUIDs."""

    BUFFERSIZE = 1
    AXISMODE = 2
    GRANULARITY = 3
    RANGE = 4
    DEADZONE = 5
    SATURATION = 6
    FFGAIN = 7
    FFLOAD = 8
    AUTOCENTER = 9
    CALIBRATIONMODE = 10
    GUIDANDPATH = 12
    INSTANCENAME = 13
    PRODUCTNAME = 14
    JOYSTICKID = 15
    PHYSICALRANGE = 18
    LOGICALRANGE = 19
    KEYNAME = 20
    APPDATA = 22
    SCANCODE = 23
    VIDPID = 24


_STRUCTURES: dict[int, type[Struct]] = {
    **dict.fromkeys(DIPROP, DIPROPDWORD),
    **dict.fromkeys((DIPROP.RANGE, DIPROP.PHYSICALRANGE, DIPROP.LOGICALRANGE), DIPROPRANGE),
    **dict.fromkeys((DIPROP.INSTANCENAME, DIPROP.PRODUCTNAME, DIPROP.KEYNAME), DIPROPSTRING),
    DIPROP.GUIDANDPATH: DIPROPGUIDANDPATH,
}
#: The attribute of `Control` behind each setting of an absolute axis, and its largest value.
_AXIS_SETTINGS: dict[int, tuple[str, int]] = {
    DIPROP.DEADZONE: ("dead_zone", FULL),
    DIPROP.SATURATION: ("saturation", FULL),
    DIPROP.CALIBRATIONMODE: ("uncalibrated", 1),
}


def _header(source: Source, which: int, address: int) -> DIPROPHEADER:
    header = unpack(DIPROPHEADER, source.process.memory.read(address, sizeof(DIPROPHEADER)))
    if header.dwHeaderSize != sizeof(DIPROPHEADER) or (header.dwHow == DIPH_DEVICE and header.dwObj):
        raise WinError(DIERR.INVALIDPARAM)
    if which not in _STRUCTURES:
        raise WinError(DIERR.UNSUPPORTED)
    if header.dwSize != sizeof(_STRUCTURES[which]):
        raise WinError(DIERR.INVALIDPARAM)
    return header


def _absolute_axes(source: Source, header: DIPROPHEADER) -> list[Control]:
    chosen = source.controls if header.dwHow == DIPH_DEVICE else [source.find(header.dwHow, header.dwObj)]
    if axes := [each for each in chosen if each.kind == DIDFT_ABSAXIS]:
        return axes
    raise WinError(DIERR.UNSUPPORTED)


def get_property(source: Source, which: int, address: int) -> None:
    header = _header(source, which, address)
    if header.dwHow == DIPH_DEVICE:
        values = _of_device(source, which) or _of_control(source, _absolute_axes(source, header)[0], which)
    else:
        values = _of_control(source, source.find(header.dwHow, header.dwObj), which)
    source.process.memory.write(address, pack(_STRUCTURES[which](header, *values)))


def _of_device(source: Source, which: int) -> tuple[Any, ...] | None:
    known: dict[int, tuple[Any, ...]] = {
        DIPROP.BUFFERSIZE: (source.buffer_size,),
        DIPROP.AXISMODE: (source.relative,),
        DIPROP.INSTANCENAME: (source.name,),
        DIPROP.PRODUCTNAME: (source.name,),
    }
    if isinstance(source, Gamepad):
        known[DIPROP.JOYSTICKID] = (source.slot,)
        known[DIPROP.VIDPID] = (source.product,)
        known[DIPROP.GUIDANDPATH] = (GUID_DEVCLASS_HIDCLASS, source.path)
        known[DIPROP.FFGAIN] = (source.motors.gain,)
        if source.has_rumble:
            known |= {DIPROP.FFLOAD: (0,), DIPROP.AUTOCENTER: (source.auto_centre,)}
    return known.get(which)


def _of_control(source: Source, control: Control, which: int) -> tuple[Any, ...]:
    absolute = control.kind == DIDFT_ABSAXIS
    if which == DIPROP.APPDATA:
        return (control.application_data,)
    if which == DIPROP.KEYNAME:
        if not control.name:
            raise WinError(DIERR.NOTFOUND)
        return (control.name,)
    if which == DIPROP.SCANCODE and isinstance(source, Keyboard):
        scan = control.instance
        return ((scan ^ _EXTENDED) << 8 | _EXTENDED_PREFIX if scan & _EXTENDED else scan,)
    if which == DIPROP.GRANULARITY and control.kind & (DIDFT_AXIS | DIDFT_POV):
        return (control.granularity,)
    if which == DIPROP.RANGE and control.kind & DIDFT_AXIS:
        return control.range
    if which in (DIPROP.PHYSICALRANGE, DIPROP.LOGICALRANGE) and absolute:
        return 0, 0xFFFF
    if which in _AXIS_SETTINGS and absolute:
        return (getattr(control, _AXIS_SETTINGS[which][0]),)
    raise WinError(DIERR.UNSUPPORTED)


def set_property(source: Source, which: int, address: int) -> int:
    header = _header(source, which, address)
    data = source.process.memory.read(address, header.dwSize)
    value = unpack(DIPROPDWORD, data).dwData
    if which == DIPROP.RANGE:
        given = unpack(DIPROPRANGE, data)
        _require(given.lMin <= given.lMax)
        for axis in _absolute_axes(source, header):
            axis.range = given.lMin, given.lMax
        source.resample()
    elif which in _AXIS_SETTINGS:
        attribute, most = _AXIS_SETTINGS[which]
        _require(value <= most)
        for axis in _absolute_axes(source, header):
            setattr(axis, attribute, value)
        source.resample()
    elif which == DIPROP.APPDATA:
        source.find(header.dwHow, header.dwObj).application_data = value
    elif header.dwHow != DIPH_DEVICE:
        raise WinError(DIERR.UNSUPPORTED)
    elif which in (DIPROP.INSTANCENAME, DIPROP.PRODUCTNAME):
        source.name = unpack(DIPROPSTRING, data).wsz
    else:
        return _set_on_device(source, which, value)
    return DI_OK


def _set_on_device(source: Source, which: int, value: int) -> int:
    if source.acquired and which in (DIPROP.BUFFERSIZE, DIPROP.AXISMODE, DIPROP.AUTOCENTER):
        raise WinError(DIERR.ACQUIRED)
    if which == DIPROP.BUFFERSIZE:
        source.set_buffer_size(value)
    elif which == DIPROP.AXISMODE:
        _require(value <= 1)
        source.relative = bool(value)
    elif which == DIPROP.FFGAIN and isinstance(source, Gamepad):
        _require(value <= FULL)
        source.motors.gain = value
        source.motors.update()
    elif which == DIPROP.AUTOCENTER and isinstance(source, Gamepad):
        _require(value <= 1)
        source.auto_centre = bool(value)  # a stick's spring is always there
        return DI_OK if source.has_rumble else DI_PROPNOEFFECT
    else:
        raise WinError(DIERR.OTHERAPPHASPRIO if _of_device(source, which) else DIERR.UNSUPPORTED)
    return DI_OK


def _require(condition: bool) -> None:
    if not condition:
        raise WinError(DIERR.INVALIDPARAM)

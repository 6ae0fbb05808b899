"""XInput's functions, and which version has each under which ordinal."""

from collections.abc import Callable
from uuid import UUID

from psurt.sdk import BYTE, DWORD, GUID, SHORT, UINT, WORD, Dll, Error, Pointer, Ptr, ReturnsCode, Struct, WinError
from psurt_display.api import PadButton
from psurt_xinput.controllers import Controllers

XINPUT_DEVTYPE_GAMEPAD = XINPUT_DEVSUBTYPE_GAMEPAD = XINPUT_FLAG_GAMEPAD = 1
BATTERY_DEVTYPE_GAMEPAD, BATTERY_TYPE_WIRED, BATTERY_LEVEL_FULL = 0, 1, 3
_DOCUMENTED_BUTTONS = 0xF3FF
_GUIDE = PadButton.GUIDE.value


class XINPUT_GAMEPAD(Struct):
    wButtons: WORD
    bLeftTrigger: BYTE
    bRightTrigger: BYTE
    sThumbLX: SHORT
    sThumbLY: SHORT
    sThumbRX: SHORT
    sThumbRY: SHORT


class XINPUT_STATE(Struct):
    dwPacketNumber: DWORD
    Gamepad: XINPUT_GAMEPAD


class XINPUT_VIBRATION(Struct):
    wLeftMotorSpeed: WORD
    wRightMotorSpeed: WORD


class XINPUT_CAPABILITIES(Struct):
    Type: BYTE
    SubType: BYTE
    Flags: WORD
    Gamepad: XINPUT_GAMEPAD
    Vibration: XINPUT_VIBRATION


class XINPUT_BATTERY_INFORMATION(Struct):
    BatteryType: BYTE
    BatteryLevel: BYTE


class XINPUT_KEYSTROKE(Struct):
    VirtualKey: WORD
    Unicode: WORD
    Flags: WORD
    UserIndex: BYTE
    HidCode: BYTE


def XInputGetState(controllers: Controllers, user: DWORD, result: Ptr[XINPUT_STATE]) -> None:
    packet, state = controllers.read(user)
    result.write(XINPUT_STATE(packet, XINPUT_GAMEPAD(state.buttons & ~_GUIDE, *state[1:])))


def XInputGetStateEx(controllers: Controllers, user: DWORD, result: Ptr[XINPUT_STATE]) -> None:
    """With the guide button."""
    packet, state = controllers.read(user)
    result.write(XINPUT_STATE(packet, XINPUT_GAMEPAD(*state)))


def XInputSetState(controllers: Controllers, user: DWORD, vibration: XINPUT_VIBRATION) -> None:
    controllers.vibrate(user, vibration.wLeftMotorSpeed, vibration.wRightMotorSpeed)


def XInputGetCapabilities(
    controllers: Controllers, user: DWORD, flags: DWORD, result: Ptr[XINPUT_CAPABILITIES]
) -> None:
    if flags & ~XINPUT_FLAG_GAMEPAD:
        raise WinError(Error.BAD_ARGUMENTS)
    # Each field has the bits that its control can change.
    motor = 0xFF if controllers.pad(user).can_rumble else 0
    controls = XINPUT_GAMEPAD(_DOCUMENTED_BUTTONS, 0xFF, 0xFF, *[0xFFC0] * 4)
    motors = XINPUT_VIBRATION(motor, motor)
    result.write(XINPUT_CAPABILITIES(XINPUT_DEVTYPE_GAMEPAD, XINPUT_DEVSUBTYPE_GAMEPAD, 0, controls, motors))


def XInputEnable(controllers: Controllers, enabled: bool) -> None:
    controllers.enable(enabled)


def XInputGetBatteryInformation(
    controllers: Controllers, user: DWORD, device: BYTE, result: Ptr[XINPUT_BATTERY_INFORMATION]
) -> None:
    """Every pad counts as wired, and has no headset."""
    controllers.pad(user)
    wired = XINPUT_BATTERY_INFORMATION(BATTERY_TYPE_WIRED, BATTERY_LEVEL_FULL)
    result.write(wired if device == BATTERY_DEVTYPE_GAMEPAD else XINPUT_BATTERY_INFORMATION())


def XInputGetKeystroke(controllers: Controllers, user: DWORD, reserved: DWORD, result: Ptr[XINPUT_KEYSTROKE]) -> None:
    user, key, flags = controllers.keystroke(user)
    result.write(XINPUT_KEYSTROKE(VirtualKey=key, Flags=flags, UserIndex=user))


def XInputGetDSoundAudioDeviceGuids(
    controllers: Controllers, user: DWORD, render: Ptr[GUID], capture: Ptr[GUID]
) -> None:
    controllers.pad(user)
    render.write(UUID(int=0))
    capture.write(UUID(int=0))


def XInputGetAudioDeviceIds(
    controllers: Controllers,
    user: DWORD,
    render: Pointer,
    render_length: Ptr[UINT],
    capture: Pointer,
    capture_length: Ptr[UINT],
) -> None:
    controllers.pad(user)
    render_length.write_optional(0)
    capture_length.write_optional(0)


def _version(name: str, functions: dict[int, Callable[..., None]]) -> Dll:
    dll = Dll(name, errors=ReturnsCode(bad_pointer=Error.BAD_ARGUMENTS))
    for ordinal, function in functions.items():
        dll.export(ordinal=ordinal)(function)
    return dll


_FIRST: dict[int, Callable[..., None]] = {
    2: XInputEnable,
    3: XInputGetCapabilities,
    4: XInputGetDSoundAudioDeviceGuids,
    5: XInputGetState,
    6: XInputSetState,
}
_LATER: dict[int, Callable[..., None]] = {
    2: XInputGetState,
    3: XInputSetState,
    4: XInputGetCapabilities,
    5: XInputEnable,
    7: XInputGetBatteryInformation,
    8: XInputGetKeystroke,
    100: XInputGetStateEx,
}
xinput1_1 = _version("xinput1_1", _FIRST)
xinput1_2 = _version("xinput1_2", _FIRST)
xinput1_3 = _version("xinput1_3", _LATER | {6: XInputGetDSoundAudioDeviceGuids})
xinput1_4 = _version("xinput1_4", _LATER | {10: XInputGetAudioDeviceIds})
xinput9_1_0 = _version("xinput9_1_0", {ordinal - 1: function for ordinal, function in _FIRST.items() if ordinal > 2})

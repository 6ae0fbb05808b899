/* The keyboard and the first pad through DirectInput; dragging with the mouse turns. */
#define DIRECTINPUT_VERSION 0x0800
#include "plaza.h"

#include <dinput.h>

static IDirectInput8A *input;
static IDirectInputDevice8A *keyboard, *mouse, *pad;

static IDirectInputDevice8A *open_device(const GUID *id, const DIDATAFORMAT *format, HWND window) {
    IDirectInputDevice8A *device;
    if (FAILED(IDirectInput8_CreateDevice(input, id, &device, NULL))) return NULL;
    IDirectInputDevice8_SetDataFormat(device, format);
    IDirectInputDevice8_SetCooperativeLevel(device, window, DISCL_FOREGROUND | DISCL_NONEXCLUSIVE);
    return device;
}

static BOOL CALLBACK found_pad(const DIDEVICEINSTANCEA *instance, void *window) {
    DIPROPRANGE range = {{sizeof range, sizeof range.diph, 0, DIPH_DEVICE}, -1000, 1000};
    DIPROPDWORD dead_zone = {{sizeof dead_zone, sizeof dead_zone.diph, 0, DIPH_DEVICE}, 2000};
    if (!(pad = open_device(&instance->guidInstance, &c_dfDIJoystick, window))) return DIENUM_CONTINUE;
    IDirectInputDevice8_SetProperty(pad, DIPROP_RANGE, &range.diph);
    IDirectInputDevice8_SetProperty(pad, DIPROP_DEADZONE, &dead_zone.diph);
    return DIENUM_STOP;
}

void input_open(HWND window) {
    if (FAILED(DirectInput8Create(GetModuleHandleA(NULL), DIRECTINPUT_VERSION, &IID_IDirectInput8A, (void **)&input, NULL)))
        give_up("DirectInput did not start");
    keyboard = open_device(&GUID_SysKeyboard, &c_dfDIKeyboard, window);
    mouse = open_device(&GUID_SysMouse, &c_dfDIMouse, window);
    IDirectInput8_EnumDevices(input, DI8DEVCLASS_GAMECTRL, found_pad, window, DIEDFL_ATTACHEDONLY);
}

static int read_state(IDirectInputDevice8A *device, void *state, int size) {
    if (!device) return 0;
    if (FAILED(IDirectInputDevice8_Poll(device))) IDirectInputDevice8_Acquire(device);
    return SUCCEEDED(IDirectInputDevice8_GetDeviceState(device, size, state));
}

Controls input_read(void) {
    Controls controls = {0};
    BYTE keys[256];
    DIMOUSESTATE pointer;
    DIJOYSTATE stick;
    if (read_state(keyboard, keys, sizeof keys) && !typing) {
        controls.sideways = !!keys[DIK_D] - !!keys[DIK_A];
        controls.forwards = (keys[DIK_W] || keys[DIK_UP]) - (keys[DIK_S] || keys[DIK_DOWN]);
        controls.turn = !!keys[DIK_RIGHT] - !!keys[DIK_LEFT];
    }
    if (read_state(mouse, &pointer, sizeof pointer) && pointer.rgbButtons[0]) controls.turn += pointer.lX * .1f;
    if (read_state(pad, &stick, sizeof stick)) controls.turn += stick.lX / 1000.f, controls.forwards -= stick.lY / 1000.f;
    return controls;
}

/* Waits for the player to hold W and the right button, and to move the mouse further than the screen is wide. */
#include "input.h"

static IDirectInputDevice8A *open_device(const GUID *guid, const DIDATAFORMAT *format, HWND window, DWORD sharing) {
    IDirectInputDevice8A *device;
    OK(input, CreateDevice, guid, &device, NULL);
    OK(device, SetDataFormat, format);
    OK(device, SetCooperativeLevel, window, DISCL_FOREGROUND | sharing);
    SOON(SUCCEEDED(CALL(device, Acquire)));
    return device;
}

int main(void) {
    HWND window = new_window();
    open_input();
    IDirectInputDevice8A *keyboard = open_device(&GUID_SysKeyboard, &c_dfDIKeyboard, window, DISCL_NONEXCLUSIVE);
    IDirectInputDevice8A *mouse = open_device(&GUID_SysMouse, &c_dfDIMouse, window, DISCL_EXCLUSIVE);
    DIMOUSESTATE state = {0};
    BYTE keys[256] = {0};
    puts("acquired"), fflush(stdout);
    int travelled = 0;
    for (DWORD start = GetTickCount(); travelled < 1500 && GetTickCount() - start < 30000; pump()) {
        CALL(keyboard, Acquire), CALL(mouse, Acquire);
        CALL(keyboard, GetDeviceState, sizeof keys, keys), CALL(mouse, GetDeviceState, sizeof state, &state);
        travelled = keys[DIK_W] && state.rgbButtons[1] ? travelled + state.lX : 0;
    }
    CHECK(travelled >= 1500);
    return DONE();
}

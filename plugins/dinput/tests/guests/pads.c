/* One of SDL's virtual pads, plugged in after the game has looked, through all three interfaces. */
#include "input.h"
#include <xinput.h>

#define PAD(name) ((int (*)())GetProcAddress(LoadLibraryA("virtualpad"), #name))
enum { A = 0, Y = 3, UP = 11, RIGHT = 14 };
enum { LEFT_X, LEFT_Y, RIGHT_X, RIGHT_Y, LEFT_TRIGGER, RIGHT_TRIGGER };

static GUID found[4];
static int found_count;
static IDirectInputDevice8A *device;
static DIJOYSTATE2 state;

static BOOL CALLBACK note(const DIDEVICEINSTANCEA *instance, void *unused) {
    found[found_count++] = instance->guidInstance;
    return DIENUM_CONTINUE;
}

static BOOL CALLBACK set_range(const DIDEVICEOBJECTINSTANCEA *axis, void *unused) {
    DIPROPRANGE range = {{sizeof range, sizeof range.diph, axis->dwType, DIPH_BYID}, -1000, 1000};
    return OK(device, SetProperty, DIPROP_RANGE, &range.diph);
}

static DIJOYSTATE2 *now(void) { return CALL(device, Poll), CALL(device, GetDeviceState, sizeof state, &state), &state; }

static void open_first(void) {
    OK(input, CreateDevice, found, &device, NULL);
    OK(device, SetDataFormat, &c_dfDIJoystick2);
    OK(device, SetCooperativeLevel, new_window(), DISCL_BACKGROUND | DISCL_EXCLUSIVE);
    OK(device, EnumObjects, set_range, NULL, DIDFT_AXIS);
    set_number(device, DIPROP_DEADZONE, DIPH_BYOFFSET, DIJOFS_RX, 2000);
    CHECK_EQ(set_number(device, DIPROP_BUFFERSIZE, DIPH_DEVICE, 0, 64), DI_OK);
    OK(device, Acquire);
}

static void direct_input(void) {
    DIDEVICEOBJECTDATA data[64];
    DWORD count = 64;
    now();
    CHECK(!state.lX && !state.lY && !state.lZ && !state.lRx && !state.lRy && state.rgdwPOV[0] == -1 && state.rgdwPOV[3] == -1);
    PAD(plug)();
    SOON(XInputGetState(0, &(XINPUT_STATE){0}) == ERROR_SUCCESS);
    PAD(press)(Y, 1);
    SOON(now()->rgbButtons[3] == 0x80);
    CHECK(!state.lZ);
    OK(device, GetDeviceData, sizeof *data, data, &count, 0);
    CHECK(count && data[count - 1].dwOfs == DIJOFS_BUTTON3 && data[count - 1].dwData == 0x80);
    PAD(push)(RIGHT_X, 5000), PAD(push)(LEFT_Y, -32768), PAD(push)(LEFT_X, 16384), PAD(press)(UP, 1), PAD(press)(RIGHT, 1);
    SOON(now()->rgdwPOV[0] == 4500 && state.lX == 500 && state.lY == -1000);
    CHECK_EQ(state.lRx, 0);
    PAD(push)(RIGHT_X, 19660), PAD(push)(RIGHT_TRIGGER, 32767);
    SOON(now()->lRx == 500 && state.lZ == -1000 && state.rgbButtons[11] && !state.rgbButtons[10]);
}

static void force_feedback(void) {
    IDirectInputEffect *effect;
    DICONSTANTFORCE force = {-5000};
    DIEFFECT wanted = {sizeof wanted, DIEFF_CARTESIAN | DIEFF_OBJECTOFFSETS, INFINITE, 0, DI_FFNOMINALMAX, DIEB_NOTRIGGER, 0,
                       1, &(DWORD){DIJOFS_X}, &(LONG){0}, NULL, sizeof force, &force};
    DWORD status;
    CHECK_EQ(CALL(device, CreateEffect, &GUID_Spring, NULL, &effect, NULL), DIERR_DEVICENOTREG);
    OK(device, CreateEffect, &GUID_ConstantForce, &wanted, &effect, NULL);
    OK(effect, Start, 1, 0);
    SOON(PAD(motors)() == 0x80008000);
    OK(device, SendForceFeedbackCommand, DISFFC_PAUSE);
    SOON(!PAD(motors)());
    OK(device, SendForceFeedbackCommand, DISFFC_CONTINUE);
    force.lMagnitude = 10000, wanted.dwDuration = DI_SECONDS / 2;
    OK(effect, SetParameters, &wanted, DIEP_TYPESPECIFICPARAMS | DIEP_DURATION | DIEP_START);
    SOON(PAD(motors)() == 0xffffffff);
    SOON(!PAD(motors)());
    OK(effect, GetEffectStatus, &status), CHECK_EQ(status, 0);
    force.lMagnitude = 0;
    OK(effect, GetParameters, &wanted, DIEP_ALLPARAMS), CHECK_EQ(force.lMagnitude, 10000);
    CHECK_EQ(CALL(effect, Release), 0);
}

static void xinput(void) {
    XINPUT_STATE pad;
    XINPUT_KEYSTROKE stroke;
    CHECK_EQ(XInputGetState(1, &pad), ERROR_DEVICE_NOT_CONNECTED);
    CHECK_EQ(XInputGetState(0, &pad), ERROR_SUCCESS);
    CHECK_EQ(pad.Gamepad.wButtons, XINPUT_GAMEPAD_Y | XINPUT_GAMEPAD_DPAD_UP | XINPUT_GAMEPAD_DPAD_RIGHT);
    CHECK(pad.Gamepad.sThumbLY == 32767 && pad.Gamepad.sThumbLX == 16384 && pad.Gamepad.bRightTrigger == 255);
    CHECK(!XInputGetKeystroke(XUSER_INDEX_ANY, 0, &stroke) && stroke.Flags == XINPUT_KEYSTROKE_KEYDOWN);
    CHECK_EQ(XInputSetState(0, &(XINPUT_VIBRATION){0x1234, 0x5678}), ERROR_SUCCESS);
    SOON(PAD(motors)() == 0x12345678);
    XInputEnable(FALSE);
    SOON(!PAD(motors)());
    CHECK(!XInputGetState(0, &pad) && !pad.Gamepad.wButtons);
    XInputEnable(TRUE);
    SOON(PAD(motors)() == 0x12345678);
}

static void joystick(void) {
    JOYINFOEX info = {sizeof info, JOY_RETURNALL};
    JOYCAPSA caps;
    MSG message;
    CHECK_EQ(joyGetDevCapsA(0, &caps, sizeof caps), JOYERR_NOERROR);
    CHECK_STR(caps.szPname, "Test pad");
    CHECK_EQ(joyGetPosEx(0, &info), JOYERR_NOERROR);
    CHECK(!info.dwYpos && info.dwRpos == 32767 && info.dwPOV == 4500 && info.dwButtons == (JOY_BUTTON4 | JOY_BUTTON12));
    CHECK_EQ(joySetCapture(GetForegroundWindow(), 0, 10, TRUE), JOYERR_NOERROR);
    PAD(press)(A, 1);
    CHECK(GetMessageA(&message, NULL, MM_JOY1BUTTONDOWN, MM_JOY1BUTTONDOWN));
    CHECK_EQ(message.wParam, JOY_BUTTON1CHG | JOY_BUTTON1 | JOY_BUTTON4);
    CHECK_EQ(joyReleaseCapture(0), JOYERR_NOERROR);
}

static void action_map(void) {
    DIACTIONA actions[] = {{1, DIBUTTON_SPACESIM_FIRE}, {2, DIAXIS_SPACESIM_MOVE}, {3, DIAXIS_SPACESIM_LATERAL}, {4, DIKEYBOARD_A}};
    DIACTIONFORMATA format = {sizeof format, sizeof *actions, 16, 4, actions, {1}, DIVIRTUAL_SPACESIM, 16, -100, 100};
    IDirectInputDevice8A *mapped;
    LONG values[4];
    OK(input, CreateDevice, found, &mapped, NULL);
    OK(mapped, BuildActionMap, &format, NULL, 0), OK(mapped, SetActionMap, &format, NULL, 0), OK(mapped, Acquire);
    OK(mapped, GetDeviceState, sizeof values, values);
    CHECK(values[0] == 0x80 && values[1] == -100 && values[2] == 50 && !values[3]);
}

static void unplugging_an_unreserved_pad(void) {
    CHECK_EQ(found_count, 0);
    /* This profile also puts the right stick on Z and Rz. */
    PAD(plug)();
    SOON(found_count || (CALL(input, EnumDevices, DI8DEVCLASS_GAMECTRL, note, NULL, DIEDFL_ATTACHEDONLY), found_count));
    open_first();
    PAD(push)(RIGHT_Y, 32767);
    SOON(now()->lRz == 1000);
    PAD(unplug)();
    HRESULT result = DI_OK;
    SOON(FAILED(result) || FAILED(result = CALL(device, Poll)));
    CHECK_EQ(result, DIERR_INPUTLOST);
    CHECK_EQ(CALL(device, Acquire), DIERR_UNPLUGGED);
    PAD(plug)();
    SOON(SUCCEEDED(CALL(device, Acquire)));
}

int main(int count, char **arguments) {
    open_input();
    OK(input, EnumDevices, DI8DEVCLASS_GAMECTRL, note, NULL, DIEDFL_ATTACHEDONLY);
    if (count > 1) return unplugging_an_unreserved_pad(), DONE();
    CHECK_EQ(found_count, 2);
    open_first();
    direct_input();
    force_feedback();
    xinput();
    joystick();
    action_map();
    PAD(unplug)();
    SOON(!now()->lY && !state.rgbButtons[3]);
    OK(device, GetDeviceState, sizeof state, &state);
    return DONE();
}

/* What the DirectInput tests share. */
#pragma once
#define DIRECTINPUT_VERSION 0x800
#include <windows.h>
#include <dinput.h>

#include "check.h"

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define OK(object, method, ...) CHECK_EQ(CALL(object, method, ##__VA_ARGS__), DI_OK)
/* Input takes a moment to arrive. */
#define SOON(condition) do { for (int tries = 0; tries < 1000 && !(condition); tries++) pump(); CHECK(condition); } while (0)

static IDirectInput8A *input;

static inline void pump(void) {
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) DispatchMessageA(&message);
    Sleep(5);
}

static inline void open_input(void) {
    CHECK_EQ(DirectInput8Create(GetModuleHandleA(NULL), 0x800, &IID_IDirectInput8A, (void **)&input, NULL), DI_OK);
}

static inline HWND new_window(void) {
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "test"});
    HWND window = CreateWindowA("test", "test", WS_POPUP | WS_VISIBLE, 0, 0, 640, 480, NULL, NULL, NULL, NULL);
    SetForegroundWindow(window);
    SOON(GetForegroundWindow() == window);
    return window;
}

static inline HRESULT set_number(IDirectInputDevice8A *device, const GUID *which, DWORD how, DWORD object, DWORD value) {
    return CALL(device, SetProperty, which, &(DIPROPDWORD){{sizeof(DIPROPDWORD), sizeof(DIPROPHEADER), object, how}, value}.diph);
}

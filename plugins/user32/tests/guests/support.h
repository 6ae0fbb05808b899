#include <windows.h>
#include "check.h"

static inline void pump(void) {
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) TranslateMessage(&message), DispatchMessageA(&message);
}

static inline HWND make(const char *name, WNDPROC procedure, DWORD style, HWND parent) {
    RegisterClassA(&(WNDCLASSA){CS_DBLCLKS, procedure, 0, 8, GetModuleHandleA(NULL), NULL, LoadCursorA(NULL, IDC_ARROW),
                                (HBRUSH)(COLOR_WINDOW + 1), NULL, name});
    return CreateWindowExA(0, name, name, style, 40, 50, 320, 240, parent, NULL, GetModuleHandleA(NULL), NULL);
}

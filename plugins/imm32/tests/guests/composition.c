#include <windows.h>
#include "check.h"

static char seen[256], typed[16], result[16];
static WCHAR composing[16];
static int cursor, ended;
static int(WINAPI *Type)(const WCHAR *, BOOL), (WINAPI *HostState)(void);

static LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM w, LPARAM l) {
    HIMC context = ImmGetContext(window);
    if (message == WM_IME_STARTCOMPOSITION) strcat(seen, "start ");
    if (message == WM_IME_ENDCOMPOSITION) strcat(seen, "end "), ended++;
    if (message == WM_CHAR) typed[strlen(typed)] = w;
    if (message == WM_IME_COMPOSITION && l & GCS_COMPSTR) {
        strcat(seen, "text ");
        ImmGetCompositionStringW(context, GCS_COMPSTR, composing, sizeof composing);
        cursor = ImmGetCompositionStringA(context, GCS_CURSORPOS, NULL, 0);
    }
    if (message == WM_IME_COMPOSITION && l & GCS_RESULTSTR) {
        strcat(seen, "result ");
        CHECK_EQ(ImmGetCompositionStringW(context, GCS_RESULTSTR, NULL, 0), 4);
        ImmGetCompositionStringA(context, GCS_RESULTSTR, result, sizeof result);
    }
    return DefWindowProcA(window, message, w, l);
}

#define EVENTUALLY(condition)                                                                        \
    for (int tries = 0; tries < 2000 && !(condition); tries++, Sleep(10))                            \
        for (MSG m; PeekMessageA(&m, NULL, 0, 0, PM_REMOVE);) TranslateMessage(&m), DispatchMessageA(&m); \
    CHECK(condition)

int main(void) {
    Type = (void *)GetProcAddress(LoadLibraryA("puppet"), "Type");
    HostState = (void *)GetProcAddress(LoadLibraryA("puppet"), "HostState");
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = procedure, .lpszClassName = "chat"});
    HWND window = CreateWindowA("chat", "chat", WS_VISIBLE, 0, 0, 300, 200, NULL, NULL, NULL, NULL);
    EVENTUALLY(HostState() == 1);
    HIMC context = ImmGetContext(window);
    CHECK(ImmSetOpenStatus(context, TRUE));
    EVENTUALLY(HostState() == 2);

    Type(L"\x306b", FALSE), Type(L"\x306b\x307b\x3093", FALSE), Type(L"\x65e5\x672c", TRUE);
    EVENTUALLY(ended == 1);
    CHECK_STR(seen, "start text text result end ");
    CHECK(!wcscmp(composing, L"\x306b\x307b\x3093") && cursor == 6);
    CHECK_STR(result, "\x93\xfa\x96\x7b");
    CHECK_STR(typed, "\x93\xfa\x96\x7b");

    Type(L"\x3042", FALSE);
    EVENTUALLY(composing[0] == 0x3042);
    CHECK(ImmNotifyIME(context, NI_COMPOSITIONSTR, CPS_CANCEL, 0));
    EVENTUALLY(ended == 2);
    CHECK(strlen(typed) == 4 && !ImmGetCompositionStringW(context, GCS_COMPSTR, NULL, 0));
    CHECK_EQ(ImmAssociateContext(window, NULL), context);
    EVENTUALLY(HostState() == 1);
    return DONE();
}

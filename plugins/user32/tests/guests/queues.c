#include "support.h"

static HWND window;
static int beats, hooked;

static LRESULT CALLBACK procedure(HWND target, UINT message, WPARAM w, LPARAM l) {
    return message == WM_APP ? w + l + 100 * InSendMessage() : DefWindowProcA(target, message, w, l);
}

static DWORD WINAPI sender(void *main_thread) {
    DWORD_PTR result;
    CHECK_FAILS(DestroyWindow(window), 0, ERROR_ACCESS_DENIED);
    CHECK_EQ(SendMessageA(window, WM_APP, 1, 2), 103);
    CHECK(PostThreadMessageA((DWORD)main_thread, WM_APP + 1, 0, 0));
    Sleep(200);
    CHECK_FAILS(SendMessageTimeoutA(window, WM_APP, 0, 0, SMTO_NORMAL, 30, &result), 0, ERROR_TIMEOUT);
    return 0;
}

static void CALLBACK beat(HWND target, UINT message, UINT_PTR id, DWORD time) { beats++; }

static LRESULT CALLBACK hook(int code, WPARAM w, LPARAM l) {
    hooked += ((MSG *)l)->message == WM_APP;
    return CallNextHookEx(NULL, code, w, l);
}

int main(void) {
    MSG m;
    window = make("queue", procedure, 0, HWND_MESSAGE);
    CHECK_EQ(SendMessageA(window, WM_APP, 1, 2), 3);
    pump();
    PostQuitMessage(7);
    PostMessageA(window, WM_APP, 1, 0);
    PostMessageA(NULL, WM_APP + 1, 2, 0);
    CHECK_EQ(GetQueueStatus(QS_POSTMESSAGE), MAKELONG(QS_POSTMESSAGE, QS_POSTMESSAGE));
    CHECK_EQ(MsgWaitForMultipleObjects(0, NULL, FALSE, 0, QS_POSTMESSAGE), WAIT_TIMEOUT);
    CHECK_EQ(MsgWaitForMultipleObjectsEx(0, NULL, 0, QS_POSTMESSAGE, MWMO_INPUTAVAILABLE), 0);
    CHECK(PeekMessageA(&m, (HWND)-1, 0, 0, PM_NOREMOVE) && m.wParam == 2);
    CHECK(PeekMessageA(&m, NULL, WM_APP + 1, WM_APP + 1, PM_REMOVE) && !m.hwnd);
    CHECK(GetMessageA(&m, NULL, 0, 0) == 1 && m.hwnd == window && GetTickCount() - m.time < 10000);
    CHECK(GetMessageA(&m, NULL, 0, 0) == 0 && m.wParam == 7);
    CHECK_FAILS(PostMessageA(window, WM_SETTEXT, 0, (LPARAM) "x"), 0, ERROR_MESSAGE_SYNC_ONLY);
    CHECK_FAILS(PostMessageA((HWND)0x1234, WM_APP, 0, 0), 0, ERROR_INVALID_WINDOW_HANDLE);
    UNLESS_WINE("it gives ERROR_INVALID_PARAMETER")
    CHECK_FAILS(PostThreadMessageA(0x7fff0, WM_APP, 0, 0), 0, ERROR_INVALID_THREAD_ID);
    PostMessageW(window, WM_CHAR, 0x20ac, 0);
    CHECK(GetMessageA(&m, NULL, 0, 0) && m.wParam == 0x80);

    HANDLE thread = CreateThread(NULL, 0, sender, (void *)GetCurrentThreadId(), 0, NULL);
    CHECK(GetMessageA(&m, NULL, 0, 0) && m.message == WM_APP + 1);
    CHECK_EQ(MsgWaitForMultipleObjects(1, &thread, FALSE, INFINITE, QS_KEY), 0);

    UINT_PTR timer = SetTimer(NULL, 0, 10, beat);
    while (beats < 3) GetMessageA(&m, NULL, 0, 0), DispatchMessageA(&m);
    CHECK(KillTimer(NULL, timer) && !KillTimer(NULL, timer));
    CHECK_EQ(SetTimer(window, 9, 10, NULL), 9);
    Sleep(100);
    CHECK(PeekMessageA(&m, window, WM_TIMER, WM_TIMER, PM_REMOVE) && m.wParam == 9 && KillTimer(window, 9));

    HHOOK first = SetWindowsHookExA(WH_GETMESSAGE, hook, NULL, GetCurrentThreadId());
    HHOOK second = SetWindowsHookExA(WH_GETMESSAGE, hook, NULL, GetCurrentThreadId());
    PostMessageA(window, WM_APP, 0, 0);
    pump();
    CHECK(hooked == 2 && UnhookWindowsHookEx(first) && UnhookWindowsHookEx(second));
    CHECK_FAILS(UnhookWindowsHookEx(first), 0, ERROR_INVALID_HOOK_HANDLE);
    CHECK(RegisterWindowMessageA("mine") >= 0xc000 && RegisterWindowMessageA("mine") == RegisterWindowMessageW(L"MINE"));
    return DONE();
}

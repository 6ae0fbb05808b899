#include "support.h"

static char seen[2048];
static WNDPROC original;

static LRESULT CALLBACK record(HWND window, UINT message, WPARAM w, LPARAM l) {
#define NOTE(name) if (message == WM_##name) strcat(seen, #name " ")
    NOTE(GETMINMAXINFO); NOTE(NCCREATE); NOTE(NCCALCSIZE); NOTE(CREATE); NOTE(SHOWWINDOW); NOTE(ACTIVATEAPP);
    NOTE(ACTIVATE); NOTE(SETFOCUS); NOTE(KILLFOCUS); NOTE(SIZE); NOTE(MOVE); NOTE(WINDOWPOSCHANGED); NOTE(DESTROY);
    NOTE(NCDESTROY); NOTE(PARENTNOTIFY); NOTE(CAPTURECHANGED); NOTE(STYLECHANGED);
    return DefWindowProcA(window, message, w, l);
}
#define SAW(text) (CHECK_STR(seen, text), seen[0] = 0)

static LRESULT CALLBACK wide(HWND window, UINT message, WPARAM w, LPARAM l) {
    if (message == WM_SETTEXT) CHECK(!wcscmp((WCHAR *)l, L"caf\xe9"));
    return CallWindowProcW(original, window, message, w, l);
}

static LRESULT CALLBACK refuse(HWND window, UINT message, WPARAM w, LPARAM l) {
    return message == WM_CREATE ? -1 : DefWindowProcA(window, message, w, l);
}

int main(void) {
    RECT area, wanted = {0, 0, 200, 100};
    PAINTSTRUCT paint;
    char text[32];
    HWND window = make("main", record, WS_OVERLAPPEDWINDOW, NULL);
    SAW("GETMINMAXINFO NCCREATE NCCALCSIZE CREATE ");
    CHECK(!ShowWindow(window, SW_SHOW));
    SAW("SHOWWINDOW ACTIVATEAPP ACTIVATE SETFOCUS WINDOWPOSCHANGED SIZE MOVE ");
    CHECK(GetFocus() == window && GetActiveWindow() == window && IsWindowVisible(window));
    AdjustWindowRect(&wanted, WS_OVERLAPPEDWINDOW, FALSE);
    MoveWindow(window, 60, 70, wanted.right - wanted.left, wanted.bottom - wanted.top, TRUE);
    SAW("GETMINMAXINFO NCCALCSIZE WINDOWPOSCHANGED MOVE SIZE ");
    GetClientRect(window, &area);
    CHECK(area.right == 200 && area.bottom == 100);
    POINT corner = {0, 0};
    ClientToScreen(window, &corner);
    CHECK(corner.x == 60 - wanted.left && corner.y == 70 - wanted.top);

    pump();
    CHECK(!GetUpdateRect(window, NULL, FALSE));
    InvalidateRect(window, &(RECT){10, 10, 20, 30}, TRUE);
    CHECK(BeginPaint(window, &paint) && EqualRect(&paint.rcPaint, &(RECT){10, 10, 20, 30}) && !paint.fErase);
    CHECK_EQ(GetPixel(paint.hdc, 15, 15), GetSysColor(COLOR_WINDOW));
    UNLESS_WINE("it reads outside the clipping region") CHECK_EQ(GetPixel(paint.hdc, 50, 50), CLR_INVALID);
    EndPaint(window, &paint);

    seen[0] = 0;
    HWND child = make("main", record, WS_CHILD | WS_VISIBLE, window);
    SAW("NCCREATE NCCALCSIZE CREATE SIZE MOVE PARENTNOTIFY SHOWWINDOW WINDOWPOSCHANGED ");
    CHECK(GetParent(child) == window && IsChild(window, child) && GetAncestor(child, GA_ROOT) == window);
    CHECK(GetWindow(window, GW_CHILD) == child && ChildWindowFromPoint(window, (POINT){45, 55}) == child);
    CHECK_EQ(SetFocus(child), window);
    SAW("KILLFOCUS SETFOCUS ");
    CHECK(!SetCapture(child) && GetCapture() == child && ReleaseCapture());
    SAW("CAPTURECHANGED ");
    CHECK(!EnableWindow(child, FALSE) && !IsWindowEnabled(child) && !GetFocus());

    CHECK(!SetWindowLongA(window, 4, 77) && GetWindowLongA(window, 4) == 77);
    CHECK_FAILS(GetWindowLongA(window, 5), 0, ERROR_INVALID_INDEX);
    CHECK(SetPropA(window, "Name", (HANDLE)5) && GetPropW(window, L"NAME") == (HANDLE)5);
    CHECK(RemovePropA(window, "name") == (HANDLE)5 && !GetPropA(window, "name"));
    CHECK(FindWindowA("MAIN", NULL) == window && GetClassNameA(window, text, 32) == 4);
    original = (WNDPROC)SetWindowLongW(window, GWL_WNDPROC, (LONG)wide);
    CHECK(IsWindowUnicode(window) && original != record && SetWindowTextA(window, "caf\xe9"));
    CHECK(GetWindowTextA(window, text, 32) == 4 && GetWindowTextLengthA(window) == 4);
    CHECK_STR(text, "caf\xe9");
    SetWindowLongW(window, GWL_WNDPROC, (LONG)original);
    CHECK(!IsWindowUnicode(window) && GetWindowLongA(window, GWL_WNDPROC) == (LONG)record);

    ShowWindow(window, SW_MINIMIZE);
    CHECK(IsIconic(window) && GetClientRect(window, &area) && !area.right);
    ShowWindow(window, SW_RESTORE);
    CHECK(!IsIconic(window) && GetClientRect(window, &area) && area.right == 200);
    ShowWindow(window, SW_MAXIMIZE);
    CHECK(IsZoomed(window) && GetClientRect(window, &area) && area.right == GetSystemMetrics(SM_CXSCREEN));

    CHECK_FAILS(UnregisterClassA("main", GetModuleHandleA(NULL)), 0, ERROR_CLASS_HAS_WINDOWS);
    CHECK_FAILS(make("main", record, WS_CHILD, NULL), 0, ERROR_TLW_WITH_WSCHILD);
    CHECK_FAILS(SetParent(window, child), 0, ERROR_INVALID_PARAMETER);
    CHECK(!make("refuser", refuse, WS_POPUP, NULL));
    seen[0] = 0;
    SendMessageA(window, WM_CLOSE, 0, 0);
    SAW("WINDOWPOSCHANGED ACTIVATE ACTIVATEAPP KILLFOCUS DESTROY DESTROY NCDESTROY NCDESTROY ");
    CHECK(!IsWindow(child) && UnregisterClassA("main", GetModuleHandleA(NULL)));
    CHECK_FAILS(GetClientRect(window, &area), 0, ERROR_INVALID_WINDOW_HANDLE);
    return DONE();
}

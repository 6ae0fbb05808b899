#include "support.h"

int main(void) {
    char text[64] = "caf\xe9";
    WCHAR wide[16];
    RECT area;
    CHECK_STR(CharUpperA(text), "CAF\xc9");
    CHECK(CharUpperW((WCHAR *)0x3b1) == (WCHAR *)0x391 && IsCharAlphaA('\xe9') && !IsCharUpperW('a'));
    const char *japanese = "\x83\x5c\x83\x83";
    CHECK(CharNextExA(932, japanese, 0) == japanese + 2 && CharPrevExA(932, japanese, japanese + 4, 0) == japanese + 2);
    CHECK_EQ(wsprintfA(text, "%5d|%-4s|%04X|%c|%S|%.2s|%%", -12, "ab", 0xbe, 'z', L"w\xe9", "xyz"), 25);
    CHECK_STR(text, "  -12|ab  |00BE|z|w\xe9|xy|%");
    CHECK(wsprintfW(wide, L"%s%hs%lu", L"a", "b", -1) == 12 && !wcscmp(wide, L"ab4294967295"));
    CHECK(LoadStringA(NULL, 17, text, 4) == 3 && !strcmp(text, "sev") && !LoadStringA(NULL, 18, text, 64));

    CHECK(IntersectRect(&area, &(RECT){0, 0, 9, 9}, &(RECT){5, 5, 20, 20}) && EqualRect(&area, &(RECT){5, 5, 9, 9}));
    CHECK(SubtractRect(&area, &(RECT){0, 0, 9, 9}, &(RECT){5, 0, 9, 9}) && area.right == 5 && !PtInRect(&area, (POINT){5, 0}));

    DEVMODEA mode = {.dmSize = sizeof mode};
    MONITORINFO monitor = {sizeof monitor};
    CHECK(EnumDisplaySettingsA(NULL, ENUM_CURRENT_SETTINGS, &mode) && mode.dmPelsWidth == GetSystemMetrics(SM_CXSCREEN));
    CHECK(GetMonitorInfoA(MonitorFromPoint((POINT){0, 0}, 0), &monitor) && monitor.rcMonitor.right == mode.dmPelsWidth);
    CHECK(!MonitorFromPoint((POINT){-5, 0}, MONITOR_DEFAULTTONULL));
    mode.dmPelsWidth = 123;
    CHECK_EQ(ChangeDisplaySettingsA(&mode, CDS_TEST), DISP_CHANGE_BADMODE);

    HGLOBAL block = GlobalAlloc(GMEM_MOVEABLE, 8);
    strcpy(GlobalLock(block), "h\xe9");
    GlobalUnlock(block);
    CHECK_FAILS(EmptyClipboard(), 0, ERROR_CLIPBOARD_NOT_OPEN);
    CHECK(OpenClipboard(make("owner", DefWindowProcA, 0, NULL)) && EmptyClipboard() && SetClipboardData(CF_TEXT, block));
    CHECK(CloseClipboard() && IsClipboardFormatAvailable(CF_UNICODETEXT) && OpenClipboard(NULL));
    CHECK(!wcscmp(GlobalLock(GetClipboardData(CF_UNICODETEXT)), L"h\xe9") && CloseClipboard());

    HMENU menu = LoadMenuA(GetModuleHandleA(NULL), "bar");
    CHECK(GetMenuItemCount(menu) == 1 && GetMenuItemCount(GetSubMenu(menu, 0)) == 3);
    CHECK(GetMenuStringA(menu, 6, text, 64, MF_BYCOMMAND) == 4 && !strcmp(text, "Quit"));
    CHECK(CheckMenuItem(menu, 5, MF_CHECKED) == 0 && GetMenuState(menu, 5, MF_BYCOMMAND) == MF_CHECKED);
    CHECK(AppendMenuA(menu, MF_STRING, 9, "More") && GetMenuItemID(menu, 1) == 9 && DestroyMenu(menu) && !IsMenu(menu));

    ICONINFO info;
    BYTE plane[128] = {0};
    HCURSOR cursor = CreateCursor(NULL, 3, 4, 32, 32, plane, plane);
    CHECK(GetIconInfo(cursor, &info) && !info.fIcon && info.yHotspot == 4 && DestroyCursor(cursor));
    CHECK(LoadCursorA(NULL, IDC_WAIT) == LoadCursorW(NULL, (WCHAR *)IDC_WAIT) && !LoadIconA(GetModuleHandleA(NULL), "none"));
    return DONE();
}

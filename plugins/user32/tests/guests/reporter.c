/* Shows a window, red on the left and blue on the right, and prints what happens to it. The argument is a variation. */
#include "support.h"

static const char *variation;
#define IS(name) (!strcmp(variation, name))

static LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM w, LPARAM l) {
    PAINTSTRUCT paint;
    RECT area;
    switch (message) {
    case WM_KEYDOWN: printf("down %02x %02x\n", w, (int)(l >> 16 & 0x1ff)); break;
    case WM_KEYUP: printf("up %02x\n", w); break;
    case WM_CHAR: printf("char %c\n", w); break;
    case WM_LBUTTONDOWN: printf("click %d %d\n", (short)l, (short)(l >> 16)); break;
    case WM_MOUSEWHEEL: printf("wheel %d\n", (short)(w >> 16)); break;
    case WM_SIZE: printf("size %d %d\n", LOWORD(l), HIWORD(l)); break;
    case WM_ACTIVATEAPP: printf("active %d\n", w); break;
    case WM_DESTROY: PostQuitMessage(7); break;
    case WM_CLOSE:
        puts("close");
        while (IS("hang")) continue;
        if (IS("refuse")) return variation = "", 0;
        break;
    case WM_PAINT:
        BeginPaint(window, &paint);
        GetClientRect(window, &area);
        FillRect(paint.hdc, &area, CreateSolidBrush(RGB(0, 0, 255)));
        area.right /= 2;
        FillRect(paint.hdc, &area, CreateSolidBrush(RGB(255, 0, 0)));
        EndPaint(window, &paint);
        return puts("painted");
    }
    return DefWindowProcA(window, message, w, l);
}

int main(int argc, char **argv) {
    MSG message;
    RECT area = {0, 0, 400, 300};
    setvbuf(stdout, NULL, _IONBF, 0);
    variation = argv[1];
    DWORD style = IS("full") ? WS_POPUP : IS("fixed") ? WS_CAPTION : WS_OVERLAPPEDWINDOW;
    if (IS("full")) {
        area = (RECT){0, 0, 1280, 720};
        DEVMODEA mode = {.dmSize = sizeof mode, .dmFields = DM_PELSWIDTH | DM_PELSHEIGHT, .dmPelsWidth = 1280, .dmPelsHeight = 720};
        if (ChangeDisplaySettingsA(&mode, CDS_FULLSCREEN)) return 1;
    }
    HWND window = make("reporter", procedure, style, NULL);
    AdjustWindowRect(&area, style, FALSE);
    MoveWindow(window, 0, 0, area.right - area.left, area.bottom - area.top, FALSE);
    ShowWindow(window, SW_SHOW);
    while (GetMessageA(&message, NULL, 0, 0)) TranslateMessage(&message), DispatchMessageA(&message);
    return message.wParam;
}

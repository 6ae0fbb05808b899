/* Shows a window, and then attends to nothing. */
#include <windows.h>

int main(void) {
    WNDCLASSA class = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "game"};
    RegisterClassA(&class);
    CreateWindowA("game", "Game", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0, 320, 240, NULL, NULL, NULL, NULL);
    Sleep(120000);
    return 0;
}

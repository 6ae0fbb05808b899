/* Run on a terminal of 100 by 30 cells. */
#include "files.h"

int main(void) {
    HANDLE in = GetStdHandle(STD_INPUT_HANDLE), out = GetStdHandle(STD_OUTPUT_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    INPUT_RECORD record;
    DWORD mode, count;
    WCHAR line[16];
    char cells[8] = "";
    CHECK(GetFileType(out) == FILE_TYPE_CHAR && GetConsoleMode(in, &mode) && mode & ENABLE_LINE_INPUT);
    CHECK_FAILS(SetConsoleMode(in, ENABLE_ECHO_INPUT), 0, ERROR_INVALID_PARAMETER);
    CHECK(GetConsoleOutputCP() == 437 && say(out, "\x82") && SetConsoleOutputCP(CP_UTF8) && say(out, "\xe3\x82") && say(out, "\xb2"));
    CHECK(SetConsoleTextAttribute(out, FOREGROUND_RED | FOREGROUND_INTENSITY) && WriteConsoleW(out, L"red", 3, &count, NULL));
    CHECK(GetConsoleScreenBufferInfo(out, &screen) && screen.dwSize.X == 100 && screen.srWindow.Bottom == 29);
    CHECK(screen.dwCursorPosition.X == 5 && screen.wAttributes == 12);
    COORD start = {2, screen.dwCursorPosition.Y};
    CHECK(FillConsoleOutputCharacterA(out, '-', 1, start, &count) && ReadConsoleOutputCharacterA(out, cells, 3, start, &count));
    CHECK_STR(cells, "-ed");
    CHAR_INFO block[2] = {{{'o'}, 7}, {{'k'}, 7}};
    SMALL_RECT area = {99, 0, 100, 0}, corner = {99, 0, 99, 0};
    CHECK(WriteConsoleOutputA(out, block, (COORD){2, 1}, (COORD){0, 0}, &area) && area.Right == 99);
    CHECK(ScrollConsoleScreenBufferA(out, &corner, NULL, (COORD){99, 1}, &block[1]));
    area = (SMALL_RECT){99, 0, 99, 1};
    CHECK(ReadConsoleOutputA(out, block, (COORD){1, 2}, (COORD){0, 0}, &area));
    CHECK(block[0].Char.AsciiChar == 'k' && block[1].Char.AsciiChar == 'o');
    CHECK_FAILS(SetConsoleCursorPosition(out, (COORD){100, 0}), 0, ERROR_INVALID_PARAMETER);

    say(open_as("CONOUT$", GENERIC_WRITE, 0, OPEN_EXISTING, 0), "line?");
    CHECK(ReadConsoleW(in, line, 16, &count, NULL) && count == 4 && !memcmp(line, L"h\xe9\r\n", 8));
    CHECK(GetNumberOfConsoleInputEvents(in, &count) && !count && say(out, "key?"));
    CHECK(ReadConsoleInputA(in, &record, 1, &count) && record.Event.KeyEvent.wVirtualKeyCode == VK_UP);
    CHECK(SetConsoleMode(in, 0) && say(out, "raw?"));
    CHECK_STR(hear(in, 9), "q");
    return DONE();
}

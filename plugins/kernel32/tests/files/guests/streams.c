/* Run with pipes for its standard streams. It is sent a line, and then Ctrl-C. */
#include "files.h"

static HANDLE interrupted;

static DWORD WINAPI listen_for_line(void *in) { return !strcmp(hear(in, 2), "li"); }

static BOOL WINAPI decline(DWORD event) { return FALSE; }

static BOOL WINAPI take(DWORD event) { return SetEvent(interrupted) && event == CTRL_C_EVENT; }

int main(void) {
    HANDLE in = GetStdHandle(STD_INPUT_HANDLE), out = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode, count, code;
    char text[16] = "";
    CHECK_EQ(GetFileType(out), FILE_TYPE_PIPE);
    CHECK_FAILS(GetConsoleMode(out, &mode), 0, ERROR_INVALID_HANDLE);
    CHECK_FAILS(WriteConsoleA(out, "x", 1, &count, NULL), 0, ERROR_INVALID_HANDLE);
    CHECK_FAILS(GetStdHandle(5), NONE, ERROR_INVALID_HANDLE);
    CHECK(SetConsoleTitleA("title") && GetConsoleTitleA(text, sizeof text) == 5);

    HANDLE listener = CreateThread(NULL, 0, listen_for_line, in, 0, NULL);
    CHECK_EQ(WaitForSingleObject(listener, 50), WAIT_TIMEOUT);
    say(out, "line?\n");
    CHECK(!WaitForSingleObject(listener, INFINITE) && GetExitCodeThread(listener, &code) && code);
    CHECK(PeekNamedPipe(in, text, 1, &count, &mode, NULL) && count == 1 && mode == 2 && text[0] == 'n');
    CHECK_STR(hear(in, 9), "ne");

    interrupted = CreateEventA(NULL, FALSE, FALSE, NULL);
    CHECK(SetConsoleCtrlHandler(take, TRUE) && SetConsoleCtrlHandler(decline, TRUE));
    CHECK(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) && !WaitForSingleObject(interrupted, INFINITE));
    say(out, "interrupt?\n");
    CHECK(!WaitForSingleObject(interrupted, INFINITE));
    CHECK_FAILS(hear(in, 9), NULL, ERROR_BROKEN_PIPE);
    return DONE();
}

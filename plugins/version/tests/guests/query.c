#include <windows.h>
#include "check.h"

int main(int argc, char **argv) {
    static char data[8192];
    DWORD size = GetFileVersionInfoSizeA(argv[0], NULL), *translation;
    VS_FIXEDFILEINFO *fixed;
    char *text;
    WCHAR *wide;
    UINT length;
    CHECK(size && GetFileVersionInfoA(argv[0], 0, size, data));
    CHECK(VerQueryValueA(data, "\\", (void **)&fixed, &length) && length == sizeof *fixed && fixed->dwFileVersionLS == 0x30004);
    CHECK(VerQueryValueA(data, "\\VarFileInfo\\Translation", (void **)&translation, &length) && *translation == 0x04b00409);
    CHECK(VerQueryValueA(data, "\\StringFileInfo\\040904B0\\productname", (void **)&text, &length) && length == 5);
    CHECK(VerQueryValueW(data, L"\\StringFileInfo\\040904B0\\ProductName", (void **)&wide, &length) && !wcscmp(wide, L"Game"));
    CHECK_STR(text, "Game");
    CHECK(!VerQueryValueA(data, "\\StringFileInfo\\040904B0\\None", (void **)&text, &length) && !length);
    CHECK_FAILS(GetFileVersionInfoSizeA("missing.dll", NULL), 0, ERROR_FILE_NOT_FOUND);
    CHECK(GetFileVersionInfoA("kernel32.dll", 0, sizeof data, data) && VerQueryValueA(data, "\\", (void **)&fixed, &length));
    CHECK(fixed->dwProductVersionMS >= 0x60001);
    return DONE();
}

#include "files.h"

static const char *found(const char *pattern) {
    static char all[512];
    WIN32_FIND_DATAA data;
    HANDLE search = FindFirstFileA(pattern, &data);
    all[0] = 0;
    if (search == NONE) return sprintf(all, "error %lu", GetLastError()), all;
    do strcat(strcat(all, data.cFileName), "|");
    while (FindNextFileA(search, &data));
    CHECK(GetLastError() == ERROR_NO_MORE_FILES && FindClose(search));
    return all;
}

static const char *full(const char *name) {
    static char path[MAX_PATH];
    return GetFullPathNameA(name, MAX_PATH, path, NULL) == strlen(path) ? path : NULL;
}

static void searching(void) {
    CreateDirectoryA("w", NULL);
    put("w\\a", ""), put("w\\a.b.c", ""), put("w\\AB.txt", ""), put("w\\abc.txt", ""), put("w\\Long Page.html", "");
    CHECK_STR(found("w\\*"), ".|..|a|a.b.c|AB.txt|abc.txt|Long Page.html|");
    CHECK_STR(found("w/*.*"), ".|..|a|a.b.c|AB.txt|abc.txt|Long Page.html|");
    CHECK_STR(found("w\\*.TXT"), "AB.txt|abc.txt|");
    CHECK_STR(found("w\\*.htm"), "Long Page.html|");
    CHECK_STR(found("w\\a?.txt"), "AB.txt|");
    CHECK_STR(found("w\\*b*c*t"), "abc.txt|");
    CHECK_STR(found("w\\a.*"), "a|a.b.c|");
    CHECK_STR(found("w\\ab.TXT"), "AB.txt|");
    CHECK_STR(found("w"), "w|");
    UNLESS_WINE("it lacks DOS's rules") {
        CHECK_STR(found("w\\a???.txt"), "AB.txt|abc.txt|");
        CHECK_STR(found("w\\*."), ".|..|a|");
    }
    CHECK_STR(found("w\\*.none"), "error 2");
    CHECK_STR(found("w\\"), "error 2");
    CHECK_STR(found("none\\*"), "error 3");
    CHECK_STR(found("w\\*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*z"), "error 2");
    CHECK_FAILS(FindClose(NONE), 0, ERROR_INVALID_HANDLE);
    WIN32_FIND_DATAW wide;
    CloseHandle(CreateFileW(L"\x30b2\x00e9", GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL));
    CHECK(FindClose(FindFirstFileW(L"?\x00c9", &wide)) && !wcscmp(wide.cFileName, L"\x30b2\x00e9"));
}

static void paths(void) {
    char path[MAX_PATH], other[MAX_PATH], home[MAX_PATH], *part;
    CHECK_STR(full("C:/a/./b/../c."), "C:\\a\\c");
    CHECK_STR(full("C:\\..\\a\\\\"), "C:\\a\\");
    CHECK_STR(full("\\\\host\\share\\..\\a"), "\\\\host\\share\\a");
    CHECK_STR(full("\\\\?\\C:\\a"), "\\\\?\\C:\\a");
    CHECK_STR(full("nul"), "\\\\.\\nul");
    CHECK_EQ(GetFullPathNameA("C:\\a\\b", 6, path, &part), 7);
    CHECK(GetFullPathNameA("C:\\a\\b", 7, path, &part) == 6 && part == path + 5);
    CHECK(GetFullPathNameA("C:\\a\\", 7, path, &part) == 5 && !part);

    CHECK(GetShortPathNameA("w\\Long Page.html", path, MAX_PATH) == strlen(path) && strchr(path, '~') && exists(path));
    CHECK(GetLongPathNameA(path, other, MAX_PATH));
    CHECK_STR(other, "w\\Long Page.html");
    CHECK_EQ(GetLongPathNameA(path, other, 2), 17);
    CHECK_FAILS(GetShortPathNameA("w\\none", path, MAX_PATH), 0, ERROR_FILE_NOT_FOUND);

    CHECK_EQ(GetCurrentDirectoryA(0, NULL), GetCurrentDirectoryA(MAX_PATH, home) + 1);
    CHECK_FAILS(SetCurrentDirectoryA("none"), 0, ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(SetCurrentDirectoryA("w\\a"), 0, ERROR_DIRECTORY);
    CHECK(CreateDirectoryA("in", NULL) && SetCurrentDirectoryA("in") && exists("..\\w\\a"));
    CHECK_FAILS(RemoveDirectoryA("..\\in"), 0, ERROR_SHARING_VIOLATION);
    CHECK(SetCurrentDirectoryA(home));

    CHECK(SearchPathA("none;w", "ab", ".txt", MAX_PATH, path, &part) == strlen(path) && !stricmp(part, "ab.txt"));
    CHECK(SearchPathA(NULL, "names.exe", ".txt", MAX_PATH, path, NULL));
    CHECK_FAILS(SearchPathA("w", "none", NULL, MAX_PATH, path, NULL), 0, ERROR_FILE_NOT_FOUND);

    CHECK(GetWindowsDirectoryA(path, MAX_PATH) && exists(path) && GetSystemDirectoryA(path, MAX_PATH) && exists(path));
    CHECK(GetTempPathA(MAX_PATH, path) == strlen(path) && path[strlen(path) - 1] == '\\');
    CHECK(GetTempFileNameA(path, "prefix", 0, other) && DeleteFileA(other));
    CHECK(GetTempFileNameA("w", "prefix", 0x1002A, other) == 0x2A && !stricmp(other, "w\\pre2A.tmp") && !exists(other));
    CHECK_FAILS(GetTempFileNameA("none", "p", 0, other), 0, ERROR_DIRECTORY);

    SetFileApisToOEM();
    put("\x82.oem", ""); /* e with an acute accent */
    CHECK(!AreFileApisANSI());
    CHECK_STR(found("\x82*.oem"), "\x82.oem|");
    SetFileApisToANSI();
    CHECK_STR(found("*.oem"), "\xe9.oem|");
}

static void volumes(void) {
    char text[128];
    DWORD sectors, size, available, total, longest;
    ULARGE_INTEGER bytes, all;
    CHECK(GetLogicalDrives() & 4 && GetLogicalDriveStringsA(sizeof text, text) % 4 == 0);
    CHECK_STR(text, "C:\\");
    CHECK_EQ(GetDriveTypeA("C:\\"), DRIVE_FIXED);
    CHECK_EQ(GetDriveTypeA("Q:\\"), DRIVE_NO_ROOT_DIR);
    CHECK(GetDiskFreeSpaceA("C:\\", &sectors, &size, &available, &total) && size == 512 && available <= total);
    CHECK(GetDiskFreeSpaceExA(".", &bytes, &all, NULL) && bytes.QuadPart && bytes.QuadPart <= all.QuadPart);
    CHECK_FAILS(GetDiskFreeSpaceExA("Q:\\", &bytes, NULL, NULL), 0, ERROR_PATH_NOT_FOUND);
    CHECK(GetVolumeInformationA("C:\\", NULL, 0, NULL, &longest, NULL, text, sizeof text) && longest == 255);
    CHECK_STR(text, "NTFS");
    CHECK(GetVolumePathNameA("C:\\Windows\\none", text, sizeof text));
    CHECK_STR(text, "C:\\");
    CHECK(GetBinaryTypeA("names.exe", &size) && size == SCS_32BIT_BINARY);
}

int main(void) {
    searching(), paths(), volumes();
    return DONE();
}

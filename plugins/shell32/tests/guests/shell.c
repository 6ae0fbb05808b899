#define COBJMACROS
#include <windows.h>
#include <shlobj.h>
#include "check.h"

static int exists(const char *path) { return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES; }

static int operate(UINT function, const char *from, const char *to) {
    SHFILEOPSTRUCTA request = {NULL, function, from, to, FOF_NO_UI};
    return SHFileOperationA(&request);
}

int main(int argc, char **argv) {
    char path[MAX_PATH], other[MAX_PATH];
    WCHAR *known, **words;
    ITEMIDLIST *items;
    IMalloc *allocator;
    int count;
    DWORD code;
    if (argc > 1) return atoi(argv[1]);

    CHECK(!SHGetFolderPathA(NULL, CSIDL_LOCAL_APPDATA, NULL, 0, path) && CHECK_STR(path, getenv("LOCALAPPDATA")));
    CHECK_EQ(SHGetFolderPathA(NULL, 0xfe, NULL, 0, path), E_INVALIDARG);
    CHECK(SHGetSpecialFolderPathA(NULL, path, CSIDL_PERSONAL, FALSE) && !SHGetSpecialFolderLocation(NULL, CSIDL_PERSONAL, &items));
    CHECK(SHGetPathFromIDListA(items, other) && !strncmp(other, path, strlen(path)) && !SHGetMalloc(&allocator));
    IMalloc_Free(allocator, items);
    CHECK(!SHGetKnownFolderPath(&FOLDERID_SavedGames, KF_FLAG_CREATE, NULL, &known) && GetFileAttributesW(known) & FILE_ATTRIBUTE_DIRECTORY);

    words = CommandLineToArgvW(L"\"a\\ b\" c\\\\\"d e\" \\\"f \"\" \"g\"\"h i ", &count);
    CHECK(count == 6 && !wcscmp(words[0], L"a\\ b") && !wcscmp(words[1], L"c\\d e") && !wcscmp(words[2], L"\"f"));
    CHECK(!*words[3] && !wcscmp(words[4], L"g\"h") && !wcscmp(words[5], L"i") && !LocalFree(words));

    GetFullPathNameA("one\\two", MAX_PATH, path, NULL);
    CHECK(!SHCreateDirectoryExA(NULL, path, NULL) && SHCreateDirectoryExA(NULL, path, NULL) == ERROR_ALREADY_EXISTS);
    CHECK_EQ(SHCreateDirectoryExA(NULL, "relative", NULL), ERROR_BAD_PATHNAME);
    CHECK(CopyFileA(argv[0], "one\\two\\child.exe", TRUE) && !operate(FO_COPY, "one\0", "copy\0") && exists("one\\two\\child.exe"));
    CHECK(!operate(FO_MOVE, "copy\\two\\*.exe\0", "copy\0") && !exists("copy\\two\\child.exe"));
    CHECK(!operate(FO_DELETE, "one\0", NULL) && !exists("one") && operate(FO_DELETE, "one\0", NULL));

    SHELLEXECUTEINFOA start = {sizeof start, SEE_MASK_NOCLOSEPROCESS | SEE_MASK_FLAG_NO_UI | SEE_MASK_NO_CONSOLE, NULL, "open", "copy\\child.exe", "9"};
    CHECK(ShellExecuteExA(&start) && !WaitForSingleObject(start.hProcess, 120000) && GetExitCodeProcess(start.hProcess, &code) && code == 9);
    CHECK_EQ(ShellExecuteA(NULL, NULL, "missing.exe", NULL, NULL, SW_HIDE), SE_ERR_FNF);
    return DONE();
}

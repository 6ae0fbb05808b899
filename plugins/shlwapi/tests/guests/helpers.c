#include <windows.h>
#include <shlwapi.h>
#include "check.h"

static char path[MAX_PATH];
#define TURNS(function, before, after) (strcpy(path, before), function(path), CHECK_STR(path, after))
#define COMBINES(folder, name, result) CHECK_STR(PathCombineA(path, folder, name), result)

int main(void) {
    DWORD type, size = sizeof path;
    int number;
    COMBINES("C:\\a\\b", "..\\.\\c", "C:\\a\\c");
    COMBINES("C:\\a", "..\\..", "C:\\");
    COMBINES("C:\\a", "\\b\\", "C:\\b\\");
    COMBINES("C:\\a", "D:\\b", "D:\\b");
    COMBINES("\\\\host\\share\\a", "..\\b", "\\\\host\\share\\b");
    COMBINES("C:", NULL, "C:\\");
    COMBINES("a", "b", "a\\b");
    CHECK(PathAppendA(path, "\\c") && CHECK_STR(path, "a\\b\\c"));
    TURNS(PathRemoveFileSpecA, "C:\\a\\b.exe", "C:\\a");
    TURNS(PathRemoveFileSpecA, "C:\\a", "C:\\");
    TURNS(PathRemoveFileSpecA, "a", "");
    TURNS(PathAddBackslashA, "a", "a\\");
    TURNS(PathRemoveBackslashA, "C:\\", "C:\\");
    TURNS(PathRemoveExtensionA, "a.b\\c.tar.gz", "a.b\\c.tar");
    TURNS(PathStripPathA, "C:\\a\\b\\", "b\\");
    TURNS(PathStripToRootA, "\\\\host\\share\\a", "\\\\host\\share");
    TURNS(PathRemoveArgsA, "\"a b\" c", "\"a b\"");
    TURNS(PathQuoteSpacesA, "a b", "\"a b\"");
    CHECK_STR(PathFindExtensionA("a.b\\c"), "");
    CHECK_STR(PathSkipRootA("\\\\host\\share\\a"), "a");
    CHECK(!PathFindFileNameA(NULL) && PathIsRelativeA("a\\b") && !PathIsRelativeA("\\a") && PathIsRootA("C:\\"));
    CHECK(PathMatchSpecA("A[1].TXT", "*.c; a[?].t*") && !PathMatchSpecA("a.txt", "*.tx") && PathGetDriveNumberA("d:") == 3);
    CHECK(PathRelativePathToA(path, "C:\\a\\b", FILE_ATTRIBUTE_DIRECTORY, "c:\\A\\c\\d", 0) && CHECK_STR(path, "..\\c\\d"));
    CHECK(PathFileExistsA("HELPERS.exe") && !PathFileExistsA("none") && PathIsDirectoryA(".") && !PathIsDirectoryA("helpers.exe"));

    CHECK_STR(StrStrIA("a Needle", "NEED"), "Needle");
    CHECK_STR(StrRChrA("a.b.c", NULL, '.'), ".c");
    CHECK(StrCmpLogicalW(L"a2", L"A10") < 0 && !StrCmpNIA("abX", "ABy", 2) && !StrCmpIW(L"a", L"A"));
    CHECK(StrToIntA("-12x") == -12 && StrToIntExA(" 0x1F", STIF_SUPPORT_HEX, &number) && number == 31);
    CHECK_STR(StrFormatByteSizeA(23506, path, MAX_PATH), "22.9 KB");
    CHECK(wnsprintfA(path, 9, "%s%d", "n", 5) == 2 && CHECK_STR(path, "n5") && wnsprintfA(path, 2, "long") < 0);

    CHECK(!SHSetValueA(HKEY_CURRENT_USER, "Software\\psurt test\\a", "v", REG_EXPAND_SZ, "%OS%", 5));
    CHECK(!SHGetValueA(HKEY_CURRENT_USER, "Software\\psurt test\\a", "v", &type, path, &size) && CHECK_STR(path, "Windows_NT"));
    CHECK(!SHDeleteKeyA(HKEY_CURRENT_USER, "Software\\psurt test"));
    return DONE();
}

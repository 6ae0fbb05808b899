#include <windows.h>
#include "check.h"

#define BASE "Software\\psurt test"
static char text[64];
static DWORD type, size;

static LONG query(HKEY key, const char *name, DWORD room) { return size = room, RegQueryValueExA(key, name, NULL, &type, (BYTE *)text, &size); }
static LONG get(HKEY key, const char *name, DWORD flags) { return size = sizeof text, RegGetValueA(key, NULL, name, flags, &type, text, &size); }

static void values(HKEY key) {
    DWORD number = 7, length = sizeof text, count, longest;
    WCHAR wide[8];
    CHECK_EQ(RegSetValueExA(key, "Name", 0, REG_SZ, (BYTE *)"caf\xe9", 4), 0);
    CHECK_EQ(RegSetValueExW(key, L"Count", 0, REG_DWORD, (BYTE *)&number, 4), 0);
    CHECK_EQ(RegSetValueExA(key, NULL, 0, REG_EXPAND_SZ, (BYTE *)"%OS%!", 6), 0);
    CHECK(!query(key, "NAME", 64) && type == REG_SZ && size == 5 && !strcmp(text, "caf\xe9"));
    CHECK(query(key, "name", 4) == ERROR_MORE_DATA && size == 5);
    size = sizeof wide;
    CHECK(!RegQueryValueExW(key, L"Name", NULL, NULL, (BYTE *)wide, &size) && size == 10 && !wcscmp(wide, L"caf\xe9"));
    CHECK_EQ(query(key, "missing", 64), ERROR_FILE_NOT_FOUND);
    CHECK(!get(key, "", RRF_RT_REG_SZ) && type == REG_SZ && !strcmp(text, "Windows_NT!"));
    CHECK(!get(key, "", RRF_RT_ANY | RRF_NOEXPAND) && type == REG_EXPAND_SZ);
    CHECK_EQ(get(key, "Count", RRF_RT_REG_SZ), ERROR_UNSUPPORTED_TYPE);
    CHECK(!RegQueryInfoKeyA(key, 0, 0, 0, 0, 0, 0, &count, &longest, 0, 0, 0) && count == 3 && longest == 5);
    CHECK(!RegEnumValueA(key, 2, text, &length, NULL, NULL, NULL, NULL) && length == strlen(text));
    CHECK_EQ(RegEnumValueA(key, 3, text, &length, NULL, NULL, NULL, NULL), ERROR_NO_MORE_ITEMS);
    CHECK(!RegDeleteValueA(key, "count") && RegDeleteValueA(key, "count") == ERROR_FILE_NOT_FOUND);
    CHECK_EQ(RegSetValueExW(key, L"bad", 0, REG_BINARY, (BYTE *)1, 4), ERROR_NOACCESS);
}

static void keys(HKEY key) {
    HKEY child, other;
    CHECK(!RegCreateKeyA(key, "b\\deep", &child) && !RegSetValueA(key, "A", REG_SZ, "x", 0));
    CHECK(!RegEnumKeyA(key, 0, text, 64) && !strcmp(text, "A") && RegEnumKeyA(key, 2, text, 64) == ERROR_NO_MORE_ITEMS);
    CHECK_EQ(RegEnumKeyA(key, 0, text, 1), ERROR_MORE_DATA);
    CHECK_EQ(RegDeleteKeyA(key, "b"), ERROR_ACCESS_DENIED);
    CHECK(!RegCopyTreeA(key, "A", child) && !query(child, NULL, 64) && !strcmp(text, "x"));
    CHECK(!RegDeleteTreeA(key, "B") && query(child, NULL, 64) == ERROR_KEY_DELETED);
    CHECK(!RegCloseKey(child) && RegCloseKey(child) == ERROR_INVALID_HANDLE);
    CHECK(RegOpenKeyExA(key, "b", 0, KEY_READ, &child) == ERROR_FILE_NOT_FOUND && !child);
    CHECK(!RegOpenKeyExA(key, "a", 0, KEY_READ | KEY_WOW64_32KEY, &child));
    CHECK_EQ(RegSetValueExA(child, "x", 0, REG_NONE, NULL, 0), ERROR_ACCESS_DENIED);
    CHECK(!RegCreateKeyExA(key, "brief", 0, NULL, REG_OPTION_VOLATILE, KEY_ALL_ACCESS, NULL, &child, NULL));
    CHECK_EQ(RegCreateKeyA(child, "lasting", &other), ERROR_CHILD_MUST_BE_VOLATILE);

    HANDLE event = CreateEventA(NULL, TRUE, FALSE, NULL);
    CHECK(!RegNotifyChangeKeyValue(key, TRUE, REG_NOTIFY_CHANGE_LAST_SET, event, TRUE));
    CHECK_EQ(WaitForSingleObject(event, 0), WAIT_TIMEOUT);
    CHECK(!RegSetValueExA(child, "x", 0, REG_NONE, NULL, 0) && WaitForSingleObject(event, 5000) == WAIT_OBJECT_0);
}

int main(void) {
    HKEY key;
    DWORD disposition;
    RegDeleteTreeA(HKEY_CURRENT_USER, BASE);
    CHECK(!RegCreateKeyExA(HKEY_CURRENT_USER, BASE, 0, NULL, 0, KEY_ALL_ACCESS, NULL, &key, &disposition));
    CHECK_EQ(disposition, REG_CREATED_NEW_KEY);
    values(key);
    keys(key);
    CHECK(!RegFlushKey(key) && !RegDeleteTreeA(HKEY_CURRENT_USER, BASE));
    CHECK(!RegOpenKeyA(HKEY_LOCAL_MACHINE, "software\\microsoft\\directx", &key) && !query(key, "Version", 64));
    CHECK_STR(text, "4.09.00.0904");
    CHECK(!RegOpenKeyA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", &key) && !query(key, "~MHz", 4));
    return DONE();
}

#include "files.h"

static void dispositions(void) {
    HANDLE file;
    CHECK_FAILS(open_as("a", GENERIC_READ, 0, OPEN_EXISTING, 0), NONE, ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(open_as("a", GENERIC_WRITE, 0, TRUNCATE_EXISTING, 0), NONE, ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(open_as("no\\a", GENERIC_WRITE, 0, CREATE_NEW, 0), NONE, ERROR_PATH_NOT_FOUND);
    CHECK_FAILS(open_as("", GENERIC_READ, 0, OPEN_EXISTING, 0), NONE, ERROR_PATH_NOT_FOUND);
    CHECK_FAILS(open_as("a*", GENERIC_WRITE, 0, CREATE_NEW, 0), NONE, ERROR_INVALID_NAME);
    CHECK_FAILS(open_as("a", GENERIC_WRITE, 0, 6, 0), NONE, ERROR_INVALID_PARAMETER);
    CHECK_FAILS((file = open_as("a", GENERIC_WRITE, 0, OPEN_ALWAYS, 0)) != NONE, 1, 0);
    CHECK(say(file, "text"));
    CHECK_FAILS(hear(file, 1), NULL, ERROR_ACCESS_DENIED);
    CloseHandle(file);
    CHECK_FAILS(open_as("A", GENERIC_WRITE, 0, CREATE_NEW, 0), NONE, ERROR_FILE_EXISTS);
    CHECK_FAILS((file = open_as("A. ", GENERIC_READ, 0, OPEN_ALWAYS, 0)) != NONE, 1, ERROR_ALREADY_EXISTS);
    CHECK_FAILS(say(file, "x"), 0, ERROR_ACCESS_DENIED);
    CHECK_EQ(GetFileType(file), FILE_TYPE_DISK);
    CHECK_STR(hear(file, 9), "text");
    CHECK_STR(hear(file, 9), "");
    CloseHandle(file);
    CHECK_FAILS((file = open_as("a", GENERIC_WRITE, 0, CREATE_ALWAYS, 0)) != NONE, 1, ERROR_ALREADY_EXISTS);
    CHECK_EQ(GetFileSize(file, NULL), 0);
    CloseHandle(file);
    CHECK_FAILS(hear(file, 1), NULL, ERROR_INVALID_HANDLE);
    CHECK_FAILS(open_as(".", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0), NONE, ERROR_ACCESS_DENIED);
    CHECK(CloseHandle(open_as(".", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS)));
    file = open_as("nul.txt", READ_WRITE, 0, OPEN_EXISTING, 0);
    CHECK(say(file, "gone") && GetFileType(file) == FILE_TYPE_CHAR && CloseHandle(file));
}

static void sharing(void) {
    static const DWORD accesses[] = {0, GENERIC_READ, GENERIC_WRITE, DELETE, READ_WRITE};
    static const DWORD needs[] = {0, FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_SHARE_DELETE, 3};
    put("s", "text");
    for (int i = 0; i < 40; i++) {
        HANDLE first = open_as("s", accesses[i / 8], i % 8, OPEN_EXISTING, 0);
        for (int j = 0; j < 40; j++) {
            HANDLE second = open_as("S", accesses[j / 8], j % 8, OPEN_EXISTING, 0);
            int clash = i / 8 && j / 8 && (needs[i / 8] & ~(j % 8) || needs[j / 8] & ~(i % 8));
            CHECK_EQ(second == NONE ? GetLastError() : !CloseHandle(second), clash ? ERROR_SHARING_VIOLATION : 0);
        }
        CloseHandle(first);
    }
    HANDLE file = open_as("s", GENERIC_READ, FILE_SHARE_READ, OPEN_EXISTING, 0);
    CHECK_FAILS(DeleteFileA("s"), 0, ERROR_SHARING_VIOLATION);
    CHECK_FAILS(MoveFileA("s", "t"), 0, ERROR_SHARING_VIOLATION);
    CloseHandle(file);
    file = open_as("s", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0);
    CHECK(MoveFileA("s", "t") && DeleteFileA("t"));
    UNLESS_WINE("it opens a file whose deletion is pending")
    CHECK_FAILS(open_as("t", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0), NONE, ERROR_ACCESS_DENIED);
    CHECK_STR(hear(file, 9), "text");
    CHECK(CloseHandle(file) && !exists("t"));
    file = open_as("d", GENERIC_WRITE, SHARE_ALL, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE);
    CHECK_FAILS(open_as("d", GENERIC_READ, 3, OPEN_EXISTING, 0), NONE, ERROR_SHARING_VIOLATION);
    CHECK(exists("d") && CloseHandle(file) && !exists("d"));
}

static void positions(void) {
    HANDLE file = open_as("p", READ_WRITE, SHARE_ALL, CREATE_NEW, 0), twin, self = GetCurrentProcess();
    LONG high = 1;
    LARGE_INTEGER where;
    DWORD count;
    char text[8];
    say(file, "0123456789");
    CHECK_EQ(SetFilePointer(file, -4, NULL, FILE_END), 6);
    CHECK_FAILS(SetFilePointer(file, -7, NULL, FILE_CURRENT), -1, ERROR_NEGATIVE_SEEK);
    CHECK(DuplicateHandle(self, file, self, &twin, 0, FALSE, DUPLICATE_SAME_ACCESS));
    CHECK_STR(hear(twin, 2), "67");
    CHECK(SetEndOfFile(file) && CloseHandle(twin) && FlushFileBuffers(file));
    CHECK(SetFilePointer(file, 5, &high, FILE_BEGIN) == 5 && high == 1);
    CHECK(SetFilePointerEx(file, (LARGE_INTEGER){}, &where, FILE_CURRENT) && where.QuadPart == 0x100000005);
    CHECK(GetFileSizeEx(file, &where) && where.QuadPart == 8);
    OVERLAPPED at = {.Offset = 2};
    CHECK(ReadFile(file, text, 2, &count, &at) && count == 2 && text[0] == '2' && at.InternalHigh == 2);
    CHECK_STR(hear(file, 1), "4");
    at.Offset = 50;
    CHECK_FAILS(ReadFile(file, text, 2, &count, &at), 0, ERROR_HANDLE_EOF);
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    CHECK_FAILS(ReadFile(file, (void *)16, 2, &count, NULL), 0, ERROR_NOACCESS);
    CHECK_FAILS(WriteFile(file, (void *)16, 2, &count, NULL), 0, ERROR_INVALID_USER_BUFFER);
    UNLESS_WINE("it has another code")
    CHECK_FAILS(DeviceIoControl(file, 0x222000, NULL, 0, NULL, 0, &count, NULL), 0, ERROR_INVALID_FUNCTION);
    twin = open_as("p", FILE_APPEND_DATA, SHARE_ALL, OPEN_EXISTING, 0);
    CHECK(say(twin, "+") && CloseHandle(twin));
    CHECK_STR(get("p"), "01234567+");

    twin = open_as("p", READ_WRITE, SHARE_ALL, OPEN_EXISTING, 0);
    CHECK(LockFile(file, 0, 0, 4, 0) && LockFile(twin, 4, 0, 4, 0));
    CHECK_FAILS(LockFile(twin, 3, 0, 1, 0), 0, ERROR_LOCK_VIOLATION);
    UNLESS_WINE("its locks are advisory") CHECK_FAILS(hear(twin, 1), NULL, ERROR_LOCK_VIOLATION);
    UNLESS_WINE("it has another code") CHECK_FAILS(UnlockFile(file, 0, 0, 3, 0), 0, ERROR_NOT_LOCKED);
    CHECK(UnlockFile(file, 0, 0, 4, 0) && CloseHandle(twin));
    at.Offset = 0;
    CHECK(LockFileEx(file, LOCKFILE_FAIL_IMMEDIATELY, 0, 8, 0, &at) && LockFileEx(file, 0, 0, 8, 0, &at));
    UNLESS_WINE("its locks are advisory") CHECK_FAILS(say(file, "x"), 0, ERROR_LOCK_VIOLATION);
    CHECK(UnlockFileEx(file, 0, 8, 0, &at) && CloseHandle(file));
}

static void attributes(void) {
    FILETIME then = {0x12345680, 0x01c00000}, earlier = {0, 0x01b00000};
    WIN32_FILE_ATTRIBUTE_DATA data;
    BY_HANDLE_FILE_INFORMATION about;
    FILE_STANDARD_INFO standard;
    char name[MAX_PATH];
    put("r", "text");
    CHECK_EQ(GetFileAttributesA("r"), FILE_ATTRIBUTE_ARCHIVE);
    CHECK(SetFileAttributesA("r", FILE_ATTRIBUTE_READONLY) && GetFileAttributesA("r") & FILE_ATTRIBUTE_READONLY);
    UNLESS_WINE("run as root, it allows these") {
        CHECK_FAILS(open_as("r", GENERIC_WRITE, 0, OPEN_EXISTING, 0), NONE, ERROR_ACCESS_DENIED);
        CHECK_FAILS(DeleteFileA("r"), 0, ERROR_ACCESS_DENIED);
    }
    CHECK(SetFileAttributesA("r", FILE_ATTRIBUTE_HIDDEN) && MoveFileA("r", "h"));
    UNLESS_WINE("it may not keep these") {
        CHECK_EQ(GetFileAttributesA("h"), FILE_ATTRIBUTE_HIDDEN);
        CHECK_FAILS(open_as("h", GENERIC_WRITE, 0, CREATE_ALWAYS, 0), NONE, ERROR_ACCESS_DENIED);
        CHECK(SetFileAttributesA("h", FILE_ATTRIBUTE_NORMAL) && GetFileAttributesA("h") == FILE_ATTRIBUTE_NORMAL);
    }
    HANDLE file = open_as("h", READ_WRITE | DELETE, SHARE_ALL, OPEN_EXISTING, 0);
    CHECK(SetFileTime(file, &earlier, NULL, &then) && GetFileAttributesExA("h", GetFileExInfoStandard, &data));
    CHECK(!CompareFileTime(&data.ftLastWriteTime, &then) && data.nFileSizeLow == 4);
    UNLESS_WINE("it cannot set it") CHECK(!CompareFileTime(&data.ftCreationTime, &earlier));
    CHECK(CreateHardLinkA("link", "h", NULL) && GetFileInformationByHandle(file, &about));
    CHECK(about.nNumberOfLinks == 2 && about.nFileSizeLow == 4 && DeleteFileA("link"));
    CHECK(GetFinalPathNameByHandleA(file, name, MAX_PATH, 0) == strlen(name) && !strncmp(name, "\\\\?\\", 4));
    CHECK(SetFileInformationByHandle(file, FileEndOfFileInfo, &(LONGLONG){2}, 8));
    CHECK(GetFileInformationByHandleEx(file, FileStandardInfo, &standard, sizeof standard));
    CHECK(standard.EndOfFile.QuadPart == 2 && !standard.Directory);
    CHECK_FAILS(GetFileInformationByHandleEx(file, FileBasicInfo, name, 8), 0, ERROR_BAD_LENGTH);
    CHECK(SetFileInformationByHandle(file, FileDispositionInfo, &(BOOLEAN){1}, 1) && CloseHandle(file) && !exists("h"));
}

static DWORD CALLBACK refuse(LARGE_INTEGER a, LARGE_INTEGER b, LARGE_INTEGER c, LARGE_INTEGER d, DWORD stream,
                             DWORD reason, HANDLE from, HANDLE to, void *total) {
    *(DWORD *)total = a.LowPart;
    return PROGRESS_CANCEL;
}

static void entries(void) {
    DWORD total = 0;
    CHECK(CreateDirectoryA("Dir", NULL) && GetFileAttributesA("dir\\") == FILE_ATTRIBUTE_DIRECTORY);
    CHECK_FAILS(CreateDirectoryA("DIR", NULL), 0, ERROR_ALREADY_EXISTS);
    CHECK_FAILS(CreateDirectoryA("x\\y", NULL), 0, ERROR_PATH_NOT_FOUND);
    put("dir\\one", "1"), put("two", "2");
    CHECK_FAILS(RemoveDirectoryA("dir"), 0, ERROR_DIR_NOT_EMPTY);
    CHECK_FAILS(RemoveDirectoryA("two"), 0, ERROR_DIRECTORY);
    CHECK_FAILS(DeleteFileA("dir"), 0, ERROR_ACCESS_DENIED);
    CHECK_FAILS(DeleteFileA("none"), 0, ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(CopyFileA("dir\\one", "two", TRUE), 0, ERROR_FILE_EXISTS);
    CHECK_FAILS(CopyFileA("two", "TWO", FALSE), 0, ERROR_SHARING_VIOLATION);
    CHECK_FAILS(MoveFileA("dir\\one", "two"), 0, ERROR_ALREADY_EXISTS);
    CHECK(CopyFileA("two", "three", TRUE) && MoveFileA("dir", "moved"));
    CHECK(MoveFileExA("moved\\one", "two", MOVEFILE_REPLACE_EXISTING) && RemoveDirectoryA("moved"));
    CHECK_STR(get("two"), "1");
    CHECK(ReplaceFileA("two", "three", "backup", 0, NULL, NULL) && !exists("three"));
    CHECK_STR(get("two"), "2");
    CHECK_STR(get("backup"), "1");
    UNLESS_WINE("it never calls the routine") {
        CHECK_FAILS(CopyFileExA("two", "four", refuse, &total, NULL, 0), 0, ERROR_REQUEST_ABORTED);
        CHECK(total == 1 && !exists("four"));
    }
}

static void legacy(void) {
    OFSTRUCT record;
    char text[8] = "";
    HFILE file = _lcreat("old", 0);
    CHECK(_lwrite(file, "abcdef", 6) == 6 && _llseek(file, 4, 0) == 4 && _lwrite(file, "", 0) == 0 && !_lclose(file));
    file = _lopen("old", OF_READ | OF_SHARE_DENY_WRITE);
    CHECK_FAILS(_lopen("old", OF_WRITE), HFILE_ERROR, ERROR_SHARING_VIOLATION);
    CHECK(_lread(file, text, 7) == 4 && !_lclose(file));
    CHECK(OpenFile("old", &record, OF_EXIST) != HFILE_ERROR && strstr(record.szPathName, "\\old"));
    CHECK(OpenFile("old", &record, OF_DELETE) != HFILE_ERROR);
    CHECK(OpenFile("old", &record, OF_READ) == HFILE_ERROR && record.nErrCode == ERROR_FILE_NOT_FOUND);
    DCB port = {sizeof port};
    CHECK(BuildCommDCBA("COM1:96,e,7,2", &port) && port.BaudRate == 9600 && port.Parity == EVENPARITY);
    CHECK(BuildCommDCBA("baud=1200 parity=N data=8 stop=1 xon=on", &port) && port.ByteSize == 8 && port.fInX);
    CHECK(!GetCommState(NONE, &port));
}

int main(void) {
    dispositions(), sharing(), positions(), attributes(), entries(), legacy();
    return DONE();
}

#include "files.h"

static void of_memory(void) {
    MEMORY_BASIC_INFORMATION region;
    CHECK_FAILS(CreateFileMappingA(NONE, NULL, PAGE_READWRITE, 0, 0, NULL), NULL, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(OpenFileMappingA(FILE_MAP_READ, FALSE, "shared"), NULL, ERROR_FILE_NOT_FOUND);
    HANDLE mapping = CreateFileMappingA(NONE, NULL, PAGE_READWRITE, 0, 0x20000, "shared"), again;
    CHECK_FAILS(!!(again = CreateFileMappingA(NONE, NULL, PAGE_READWRITE, 0, 1, "Local\\shared")), 1, ERROR_ALREADY_EXISTS);
    CHECK_FAILS(CreateEventA(NULL, 0, 0, "shared"), NULL, ERROR_INVALID_HANDLE);
    HANDLE reading = OpenFileMappingA(FILE_MAP_READ, FALSE, "shared");
    CHECK_FAILS(MapViewOfFile(reading, FILE_MAP_WRITE, 0, 0, 0), NULL, ERROR_ACCESS_DENIED);
    CHECK_FAILS(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0x1000, 0), NULL, ERROR_MAPPED_ALIGNMENT);
    CHECK_FAILS(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0x30000), NULL, ERROR_ACCESS_DENIED);
    char *whole = MapViewOfFile(mapping, FILE_MAP_ALL_ACCESS, 0, 0, 0);
    volatile char *half = MapViewOfFile(reading, FILE_MAP_READ, 0, 0x10000, 0);
    volatile char *own = MapViewOfFile(again, FILE_MAP_COPY, 0, 0x10000, 0);
    CHECK(CloseHandle(mapping) && CloseHandle(again) && CloseHandle(reading));
    whole[0x10005] = 'x';
    CHECK(half[5] == 'x' && own[5] == 'x');
    own[5] = 'y';
    CHECK(half[5] == 'x' && IsBadWritePtr((void *)half, 1));
    CHECK(VirtualQuery(whole, &region, sizeof region) && region.Type == MEM_MAPPED && region.RegionSize == 0x20000);
    CHECK(!VirtualFree(whole, 0, MEM_RELEASE) && UnmapViewOfFile(whole));
    CHECK_FAILS(UnmapViewOfFile(whole), 0, ERROR_INVALID_ADDRESS);
    mapping = CreateFileMappingA(NONE, NULL, PAGE_READWRITE | SEC_RESERVE, 0, 0x10000, NULL);
    CHECK(MapViewOfFileEx(mapping, FILE_MAP_WRITE, 0, 0, 0, whole) == whole);
    UNLESS_WINE("its reserved view can be read") CHECK(IsBadReadPtr(whole, 1));
    CHECK(VirtualAlloc(whole, 1, MEM_COMMIT, PAGE_READWRITE) && !whole[0]);
}

/* The test supplies the file, so that it can be an original. */
static void of_a_file(void) {
    HANDLE reader = open_as("given", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0);
    HANDLE writer = open_as("given", READ_WRITE, SHARE_ALL, OPEN_EXISTING, 0);
    CHECK_FAILS(CreateFileMappingA(reader, NULL, PAGE_READWRITE, 0, 0, NULL), NULL, ERROR_ACCESS_DENIED);
    CHECK_FAILS(CreateFileMappingA(reader, NULL, PAGE_READONLY, 0, 99, NULL), NULL, ERROR_NOT_ENOUGH_MEMORY);
    HANDLE mapping = CreateFileMappingA(reader, NULL, PAGE_READONLY, 0, 0, NULL);
    char *seen = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    CHECK_STR(seen, "given");
    CHECK(say(writer, "G"));
    CHECK_STR(seen, "Given");
    CHECK_STR(hear(reader, 2), "Gi");
    CHECK_FAILS(SetEndOfFile(writer), 0, ERROR_USER_MAPPED_FILE);
    CHECK_FAILS(open_as("given", GENERIC_WRITE, SHARE_ALL, CREATE_ALWAYS, 0), NONE, ERROR_USER_MAPPED_FILE);
    CHECK(CreateHardLinkA("twin", "given", NULL));
    CHECK_FAILS(open_as("twin", GENERIC_WRITE, SHARE_ALL, TRUNCATE_EXISTING, 0), NONE, ERROR_USER_MAPPED_FILE);
    HANDLE longer = CreateFileMappingA(writer, NULL, PAGE_READWRITE, 0, 6, NULL);
    char *changed = MapViewOfFile(longer, FILE_MAP_WRITE, 0, 0, 0);
    changed[5] = '!';
    CHECK_STR(seen, "Given!");
    CHECK(FlushViewOfFile(changed, 0) && UnmapViewOfFile(changed) && UnmapViewOfFile(seen));
    CHECK_STR(get("given"), "Given!");
    CHECK(CloseHandle(mapping) && CloseHandle(longer) && SetFilePointer(writer, 0, NULL, 0) == 0 && SetEndOfFile(writer));
    CHECK_FAILS(CreateFileMappingA(reader, NULL, PAGE_READONLY, 0, 0, NULL), NULL, ERROR_FILE_INVALID);
}

int main(void) {
    of_memory(), of_a_file();
    return DONE();
}

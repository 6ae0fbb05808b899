#include "common.h"

static MEMORY_BASIC_INFORMATION query(const void *address) {
    MEMORY_BASIC_INFORMATION info = {0};
    CHECK_EQ(VirtualQuery(address, &info, sizeof info), sizeof info);
    return info;
}

static void life_of_a_region(void) {
    DWORD old;
    char *base = VirtualAlloc(NULL, 0x10000, MEM_RESERVE, PAGE_NOACCESS);
    CHECK(base && (DWORD)base % 0x10000 == 0 && query(base).State == MEM_RESERVE && query(base).Protect == 0);
    CHECK_FAILS(VirtualAlloc(base, 1, MEM_RESERVE, PAGE_READWRITE), NULL, ERROR_INVALID_ADDRESS);
    CHECK_FAILS(VirtualProtect(base, 1, PAGE_READONLY, &old), FALSE, ERROR_INVALID_ADDRESS);
    CHECK_EQ(VirtualAlloc(base + 0x1FFF, 2, MEM_COMMIT, PAGE_READWRITE), base + 0x1000);
    MEMORY_BASIC_INFORMATION info = query(base + 0x1234);
    CHECK(info.BaseAddress == base + 0x1000 && info.AllocationBase == base && info.RegionSize == 0x2000);
    CHECK(info.State == MEM_COMMIT && info.Type == MEM_PRIVATE && info.AllocationProtect == PAGE_NOACCESS);
    base[0x1000] = base[0x2000] = 1;
    CHECK(VirtualAlloc(base + 0x1000, 1, MEM_COMMIT, PAGE_READWRITE) && base[0x1000] == 1);
    CHECK(VirtualProtect(base + 0x1000, 1, PAGE_READONLY, &old) && old == PAGE_READWRITE);
    CHECK(IsBadWritePtr(base + 0x1000, 1) && !IsBadReadPtr(base + 0x1000, 0x2000) && IsBadReadPtr(base + 0x2FFF, 2));
    CHECK(IsBadReadPtr(NULL, 1) && !IsBadReadPtr(NULL, 0) && IsBadCodePtr(NULL));
    CHECK_FAILS(VirtualProtect(base + 0x1000, 1, PAGE_READONLY, NULL), FALSE, ERROR_NOACCESS);
    CHECK_FAILS(VirtualProtect(base + 0x1000, 1, 3, &old), FALSE, ERROR_INVALID_PARAMETER);
    base[0x2FFF] = 'x';
    CHECK(IsBadStringPtrA(base + 0x2FFF, 2) && !IsBadStringPtrA(base + 0x2FFF, 1) && !IsBadStringPtrW(L"ok", -1));
    CHECK_EQ(VirtualAlloc(base + 0x2000, 0x1000, MEM_RESET, PAGE_NOACCESS), base + 0x2000);
    CHECK(VirtualFree(base + 0x2000, 1, MEM_DECOMMIT) && query(base + 0x2000).State == MEM_RESERVE);
    CHECK(VirtualAlloc(base + 0x2000, 1, MEM_COMMIT, PAGE_READWRITE) && base[0x2000] == 0);
    CHECK_FAILS(VirtualFree(base, 0x10000, MEM_RELEASE), FALSE, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(VirtualFree(base + 0x1000, 0, MEM_RELEASE), FALSE, ERROR_INVALID_ADDRESS);
    UNLESS_WINE("a size of zero decommits nothing")
        CHECK(VirtualFree(base, 0, MEM_DECOMMIT) && query(base).RegionSize == 0x10000);
    CHECK(VirtualFree(base, 0, MEM_RELEASE) && query(base).State == MEM_FREE);
    CHECK_EQ(VirtualAlloc(base + 5, 1, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE), base);
}

static void bad_requests(void) {
    MEMORY_BASIC_INFORMATION info;
    CHECK_FAILS(VirtualAlloc(NULL, 0, MEM_COMMIT, PAGE_READWRITE), NULL, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(VirtualAlloc(NULL, -1, MEM_RESERVE, PAGE_READWRITE), NULL, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(VirtualAlloc(NULL, 1, 0, PAGE_READWRITE), NULL, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(VirtualAlloc(NULL, 1, MEM_COMMIT, PAGE_WRITECOPY), NULL, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(VirtualAlloc(NULL, 0x7FF00000, MEM_RESERVE, PAGE_READWRITE), NULL, ERROR_NOT_ENOUGH_MEMORY);
    CHECK_FAILS(VirtualQuery((void *)0xFFFFF000, &info, sizeof info), 0, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(VirtualFree(GetModuleHandleA(NULL), 0, MEM_RELEASE), FALSE, ERROR_INVALID_PARAMETER);
    CHECK(query(bad_requests).Type == MEM_IMAGE && query(bad_requests).AllocationBase == GetModuleHandleA(NULL));
}

static void patching_code(void) {
    DWORD old, copied, value = 2, read = 0;
    char *code = memcpy(VirtualAlloc(NULL, 1, MEM_COMMIT, PAGE_READWRITE), "\xb8\1\0\0\0\xc3", 6);
    VirtualProtect(code, 6, PAGE_EXECUTE_READWRITE, &old);
    CHECK_EQ(((int (*)(void))code)(), 1);
    VirtualProtect(code, 6, PAGE_EXECUTE_READ, &old);
    CHECK(WriteProcessMemory(GetCurrentProcess(), code + 1, &value, 4, &copied) && copied == 4);
    CHECK(FlushInstructionCache(GetCurrentProcess(), code, 6));
    CHECK_EQ(((int (*)(void))code)(), 2);
    CHECK(ReadProcessMemory(GetCurrentProcess(), code + 1, &read, 4, NULL) && read == 2);
    CHECK(!ReadProcessMemory(GetCurrentProcess(), NULL, &read, 4, &copied) && copied == 0);
    CHECK(!WriteProcessMemory(GetCurrentProcess(), NULL, &read, 4, NULL));
}

static void moving_bytes(void) {
    void(WINAPI * move)(void *, void *, DWORD) = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "RtlMoveMemory");
    char text[] = "abcdefghijkl";
    move(text + 1, text, 9);
    CHECK_STR(text, "aabcdefghikl");
    move(text, text + 2, 10);
    CHECK_STR(text, "bcdefghiklkl");
}

int main(void) {
    life_of_a_region();
    bad_requests();
    patching_code();
    moving_bytes();
    return DONE();
}

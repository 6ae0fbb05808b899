#include "common.h"

static int all(const void *block, int value, size_t size) {
    while (size--)
        if (((const unsigned char *)block)[size] != value) return 0;
    return 1;
}

static void every_size_keeps_its_bytes(HANDLE heap) {
    static char *blocks[1400];
    int wrong = 0;
    for (int round = 0; round < 2; round++) {
        for (int n = 0; n < 1400; n++) {
            size_t size = n < 1100 ? n : (n - 1000) * 31;
            blocks[n] = HeapAlloc(heap, HEAP_ZERO_MEMORY, size);
            wrong +=
                !blocks[n] || (DWORD)blocks[n] % 8 || HeapSize(heap, 0, blocks[n]) != size || !all(blocks[n], 0, size);
            memset(blocks[n], n % 255 + 1, size);
        }
        for (int n = 0; n < 1400; n++)
            wrong += !all(blocks[n], n % 255 + 1, HeapSize(heap, 0, blocks[n])) || !HeapFree(heap, 0, blocks[n]);
    }
    CHECK_EQ(wrong, 0);
}

static void resizing(HANDLE heap) {
    char *block = HeapAlloc(heap, 0, 5);
    size_t size = 5;
    memset(block, 7, 5);
    for (size_t bigger = 6; bigger < 3000000; size = bigger, bigger = bigger * 2 + 1) {
        block = HeapReAlloc(heap, HEAP_ZERO_MEMORY, block, bigger);
        CHECK(all(block, 7, size) && all(block + size, 0, bigger - size) && HeapSize(heap, 0, block) == bigger);
        memset(block, 7, bigger);
    }
    block = HeapReAlloc(heap, 0, block, 100);
    CHECK(all(block, 7, 100) && HeapFree(heap, 0, block));
    block = HeapAlloc(heap, 0, 300);
    CHECK_EQ(HeapReAlloc(heap, HEAP_REALLOC_IN_PLACE_ONLY, block, 10), block);
    CHECK_EQ(HeapSize(heap, 0, block), 10);
    CHECK_EQ(HeapReAlloc(heap, HEAP_REALLOC_IN_PLACE_ONLY, block, 5000000), NULL);
    CHECK_EQ(HeapReAlloc(heap, 0, block, 0xF0000000), NULL);
    CHECK(HeapValidate(heap, 0, block) && HeapValidate(heap, 0, NULL) && HeapFree(heap, 0, block));
}

static void wrong_frees_fail(HANDLE heap) {
    char *block = HeapAlloc(heap, HEAP_ZERO_MEMORY, 64), *neighbour = HeapAlloc(heap, 0, 64);
    CHECK(HeapFree(heap, 0, NULL));
    CHECK(!HeapValidate(GetProcessHeap(), 0, block) && !HeapValidate(heap, 0, block + 16));
    UNLESS_WINE("it trusts the bytes before a pointer") {
        CHECK_FAILS(HeapFree(heap, 0, block + 16), FALSE, ERROR_INVALID_PARAMETER);
        CHECK_FAILS(HeapFree(GetProcessHeap(), 0, block), FALSE, ERROR_INVALID_PARAMETER);
        CHECK(!HeapFree(heap, 0, (void *)0x10) && !HeapFree(heap, 0, (void *)((DWORD)block | 0x80000000)));
        CHECK_EQ(HeapSize(heap, 0, (void *)0x7FFF1230), -1);
    }
    CHECK(HeapFree(heap, 0, block));
    CHECK_FAILS(HeapFree(heap, 0, block), FALSE, ERROR_INVALID_PARAMETER);
    CHECK(HeapFree(heap, 0, neighbour));
    CHECK_EQ(HeapAlloc(heap, 0, 0xFFFFFFF8), NULL);
}

static DWORD free_space(void) {
    MEMORYSTATUS status;
    GlobalMemoryStatus(&status);
    return status.dwAvailVirtual;
}

static void freed_memory_serves_other_sizes(HANDLE heap) {
    static void *blocks[4000];
    DWORD before = free_space();
    for (int size = 500; size < 2500; size += 100) {
        for (int n = 0; n < 4000; n++) blocks[n] = HeapAlloc(heap, 0, size);
        for (int n = 0; n < 4000; n++) HeapFree(heap, 0, blocks[n * 7 % 4000]);
    }
    CHECK((int)(before - free_space()) < 40 << 20);
}

static DWORD WINAPI churn(void *heap) {
    DWORD *live[50] = {0}, wrong = 0, id = GetCurrentThreadId();
    for (DWORD n = 0; n < 60000; n++) {
        DWORD **block = &live[n * 7 % 50];
        if (*block) wrong += (*block)[0] != id || (*block)[1] != n - 50 || !HeapFree(heap, 0, *block);
        *block = HeapAlloc(heap, 0, 8 + n % 40);
        (*block)[0] = id, (*block)[1] = n;
    }
    return wrong;
}

static DWORD WINAPI allocate_once(void *heap) { return HeapAlloc(heap, 0, 10) != NULL; }

static void threads_share_a_heap(HANDLE heap) {
    HANDLE threads[] = {spawn(churn, heap), spawn(churn, heap), spawn(churn, heap)};
    for (int n = 0; n < 3; n++) CHECK_EQ(join(threads[n]), 0);
    CHECK(HeapLock(heap) && HeapLock(heap) && HeapFree(heap, 0, HeapAlloc(heap, 0, 10)) && HeapUnlock(heap));
    HANDLE waiter = spawn(allocate_once, heap);
    CHECK_EQ(WaitForSingleObject(waiter, 50), WAIT_TIMEOUT);
    CHECK(HeapUnlock(heap));
    CHECK_EQ(join(waiter), 1);
}

static void walking(void) {
    HANDLE heap = HeapCreate(0, 0, 0), listed[32];
    void *small = HeapAlloc(heap, 0, 33), *large = HeapAlloc(heap, 0, 50000);
    PROCESS_HEAP_ENTRY entry = {0};
    int found = 0;
    while (HeapWalk(heap, &entry))
        found += (entry.lpData == small && entry.cbData == 33) + (entry.lpData == large && entry.cbData == 50000);
    CHECK_EQ(GetLastError(), ERROR_NO_MORE_ITEMS);
    CHECK_EQ(found, 2);
    DWORD count = GetProcessHeaps(32, listed);
    CHECK(HeapDestroy(heap));
    CHECK_EQ(GetProcessHeaps(0, NULL), count - 1);
}

static void special_heaps(void) {
    HANDLE fixed = HeapCreate(0, 0, 0x10000), code = HeapCreate(HEAP_CREATE_ENABLE_EXECUTE, 0, 0);
    CHECK(HeapAlloc(fixed, 0, 0x8000) && !HeapAlloc(fixed, 0, 0x9000) && HeapDestroy(fixed));
    int (*function)(void) = memcpy(HeapAlloc(code, 0, 6), "\xb8\x2a\0\0\0\xc3", 6);
    CHECK_EQ(function(), 42);
}

static void global_and_local(void) {
    char *fixed = GlobalAlloc(GPTR, 20);
    CHECK(all(fixed, 0, 20) && GlobalLock(fixed) == fixed && GlobalHandle(fixed) == fixed && GlobalUnlock(fixed));
    CHECK(GlobalSize(fixed) == 20 && GlobalFlags(fixed) == 0 && HeapValidate(GetProcessHeap(), 0, fixed));
    strcpy(fixed, "kept");
    CHECK_EQ(GlobalReAlloc(fixed, 9000000, 0), NULL);
    fixed = GlobalReAlloc(fixed, 100000, GMEM_MOVEABLE);
    CHECK_STR(fixed, "kept");
    CHECK_EQ(GlobalFree(fixed), NULL);

    HGLOBAL movable = GlobalAlloc(GHND, 30);
    char *at = GlobalLock(movable);
    CHECK(at != movable && GlobalLock(movable) == at && GlobalHandle(at) == movable);
    CHECK_EQ(GlobalFlags(movable), 2);
    strcpy(at, "moved");
    CHECK(GlobalUnlock(movable));
    CHECK_FAILS(GlobalUnlock(movable), FALSE, NO_ERROR);
    CHECK_FAILS(GlobalUnlock(movable), FALSE, ERROR_NOT_LOCKED);
    CHECK(GlobalReAlloc(movable, 2000000, GMEM_ZEROINIT) == movable && GlobalSize(movable) == 2000000);
    CHECK_STR(GlobalLock(movable), "moved");
    GlobalUnlock(movable);
    CHECK(GlobalDiscard(movable) == movable && GlobalSize(movable) == 0 && GlobalFlags(movable) & GMEM_DISCARDED);
    CHECK_FAILS(GlobalLock(movable), NULL, ERROR_DISCARDED);
    CHECK_EQ(GlobalFree(movable), NULL);
    CHECK_FAILS(GlobalFree(movable), movable, ERROR_INVALID_HANDLE);
    CHECK_FAILS(GlobalLock(movable), NULL, ERROR_INVALID_HANDLE);
    CHECK_FAILS(GlobalFlags(movable), GMEM_INVALID_HANDLE, ERROR_INVALID_HANDLE);

    CHECK(GlobalSize(GlobalAlloc(GMEM_FIXED, 0)) == 1 && LocalSize(LocalAlloc(LMEM_FIXED, 0)) == 0);
    CHECK_EQ(LocalFlags(LocalAlloc(LMEM_MOVEABLE | LMEM_DISCARDABLE, 4)), LMEM_DISCARDABLE);
    HLOCAL local = LocalAlloc(LPTR, 0);
    CHECK(local && !LocalFree(local) && !LocalFree(NULL));
    local = LocalAlloc(LMEM_FIXED, 12);
    CHECK_FAILS(LocalUnlock(local), FALSE, ERROR_NOT_LOCKED);
    CHECK(LocalSize(local) == 12 && !LocalFree(local));
    CHECK_EQ(LocalAlloc(LPTR, 0xF0000000), NULL);
}

int main(void) {
    HANDLE heap = HeapCreate(0, 0, 0);
    every_size_keeps_its_bytes(heap);
    resizing(heap);
    wrong_frees_fail(heap);
    freed_memory_serves_other_sizes(heap);
    threads_share_a_heap(heap);
    CHECK(HeapDestroy(heap));
    walking();
    special_heaps();
    global_and_local();
    return DONE();
}

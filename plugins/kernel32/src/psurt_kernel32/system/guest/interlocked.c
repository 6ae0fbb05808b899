/* Atomic arithmetic, and singly linked lists that need no lock. */
#include "kernel32.h"

EXPORT LONG WINAPI InterlockedIncrement(volatile LONG *place) { return __sync_add_and_fetch(place, 1); }
EXPORT LONG WINAPI InterlockedDecrement(volatile LONG *place) { return __sync_sub_and_fetch(place, 1); }
EXPORT LONG WINAPI InterlockedExchange(volatile LONG *place, LONG value) {
    return __sync_lock_test_and_set(place, value);
}
EXPORT LONG WINAPI InterlockedExchangeAdd(volatile LONG *place, LONG value) {
    return __sync_fetch_and_add(place, value);
}

EXPORT LONG WINAPI InterlockedCompareExchange(volatile LONG *place, LONG value, LONG expected) {
    return __sync_val_compare_and_swap(place, expected, value);
}

EXPORT LONGLONG WINAPI InterlockedCompareExchange64(volatile LONGLONG *place, LONGLONG value, LONGLONG expected) {
    return __sync_val_compare_and_swap(place, expected, value);
}

typedef struct Entry {
    struct Entry *next;
} Entry;

/* The sequence number changes with every operation, so a stale header never compares equal. */
typedef union {
    LONGLONG whole;
    struct {
        Entry *first;
        unsigned short depth, sequence;
    };
} SLIST_HEADER;

INLINE BOOL change(volatile SLIST_HEADER *list, SLIST_HEADER seen, Entry *first, DWORD depth) {
    SLIST_HEADER changed = {.first = first, .depth = depth, .sequence = seen.sequence + 1};
    return REPLACE(&list->whole, seen.whole, changed.whole);
}

INLINE Entry *push(volatile SLIST_HEADER *list, Entry *first, Entry *last, DWORD count) {
    for (;;) {
        SLIST_HEADER seen = {list->whole};
        last->next = seen.first;
        if (change(list, seen, first, seen.depth + count)) return seen.first;
    }
}

EXPORT void WINAPI InitializeSListHead(SLIST_HEADER *list) { list->whole = 0; }
EXPORT DWORD WINAPI QueryDepthSList(SLIST_HEADER *list) { return list->depth; }
EXPORT Entry *WINAPI InterlockedPushEntrySList(SLIST_HEADER *list, Entry *entry) { return push(list, entry, entry, 1); }

EXPORT Entry *WINAPI InterlockedPushListSListEx(SLIST_HEADER *list, Entry *first, Entry *last, DWORD count) {
    return push(list, first, last, count);
}

EXPORT Entry *WINAPI InterlockedPopEntrySList(volatile SLIST_HEADER *list) {
    for (;;) {
        SLIST_HEADER seen = {list->whole};
        if (!seen.first || change(list, seen, seen.first->next, seen.depth - 1)) return seen.first;
    }
}

EXPORT Entry *WINAPI InterlockedFlushSList(volatile SLIST_HEADER *list) {
    for (;;) {
        SLIST_HEADER seen = {list->whole};
        if (change(list, seen, NULL, 0)) return seen.first;
    }
}

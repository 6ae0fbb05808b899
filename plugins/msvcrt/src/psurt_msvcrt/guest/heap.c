/* malloc and its kin, on the process heap. */
#include "crt.h"

#define _HEAP_MAXREQ 0xFFFFFFE0u
enum { _HEAPOK = -2, _HEAPBADNODE = -4 };
typedef int (*new_handler)(size_t);

HANDLE crt_heap;
int new_mode;
static new_handler on_no_memory;

EXPORT new_handler _query_new_handler(void) { return on_no_memory; }
EXPORT new_handler _set_new_handler(new_handler handler) {
    return __atomic_exchange_n(&on_no_memory, handler, __ATOMIC_RELAXED);
}
EXPORT int _callnewh(size_t size) { return on_no_memory && on_no_memory(size); }
EXPORT int _query_new_mode(void) { return new_mode; }

EXPORT int _set_new_mode(unsigned mode) {
    REQUIRE(mode <= 1, -1);
    return __atomic_exchange_n(&new_mode, mode, __ATOMIC_RELAXED);
}

static __attribute__((noinline)) void *retry(void *old, size_t size, DWORD flags) {
    while (size <= _HEAP_MAXREQ && new_mode && _callnewh(size)) {
        void *block = old ? HeapReAlloc(crt_heap, flags, old, size) : HeapAlloc(crt_heap, flags, size);
        if (block) return block;
    }
    return fail(ENOMEM), NULL;
}

EXPORT void *malloc(size_t size) { return HeapAlloc(crt_heap, 0, size) ?: retry(NULL, size, 0); }

EXPORT void *calloc(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return fail(ENOMEM), NULL;
    return HeapAlloc(crt_heap, HEAP_ZERO_MEMORY, size) ?: retry(NULL, size, HEAP_ZERO_MEMORY);
}

EXPORT void free(void *block) {
    if (block) HeapFree(crt_heap, 0, block);
}

EXPORT void *realloc(void *block, size_t size) {
    if (!block) return malloc(size);
    if (!size) return free(block), NULL;
    return HeapReAlloc(crt_heap, 0, block, size) ?: retry(block, size, 0);
}

EXPORT size_t _msize(void *block) {
    REQUIRE(block, SIZE_MAX);
    return HeapSize(crt_heap, 0, block);
}

EXPORT void *_recalloc(void *block, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return fail(ENOMEM), NULL;
    size_t before = block ? _msize(block) : 0;
    char *grown = realloc(block, size);
    if (grown && size > before) memset(grown + before, 0, size - before);
    return grown;
}

EXPORT void *_expand(void *block, size_t size) {
    REQUIRE(block, NULL);
    return HeapReAlloc(crt_heap, HEAP_REALLOC_IN_PLACE_ONLY, block, size) ?: (fail(ENOMEM), NULL);
}

ALSO(_malloc_base, malloc);
ALSO(_malloc_crt, malloc);
ALSO(_calloc_base, calloc);
ALSO(_calloc_crt, calloc);
ALSO(_realloc_base, realloc);
ALSO(_realloc_crt, realloc);
ALSO(_recalloc_crt, _recalloc);
ALSO(_free_base, free);

EXPORT HANDLE _get_heap_handle(void) { return crt_heap; }
EXPORT int _heapchk(void) { return HeapValidate(crt_heap, 0, NULL) ? _HEAPOK : _HEAPBADNODE; }
ALSO(_heapset, _heapchk);

/* An aligned block has the address of the real one in the aligned word before it. */
static void **header_of(void *block) { return (void **)((size_t)block & ~3) - 1; }
static size_t aligned_size(void *block) {
    return _msize(*header_of(block)) - ((char *)block - (char *)*header_of(block));
}

EXPORT void *_aligned_offset_malloc(size_t size, size_t alignment, size_t offset) {
    REQUIRE(alignment && !(alignment & (alignment - 1)) && (!offset || offset < size), NULL);
    alignment = MAX(alignment, sizeof(void *));
    size_t total, extra = alignment - 1 + sizeof(void *) + (-offset & 3);
    if (__builtin_add_overflow(size, extra, &total)) return fail(ENOMEM), NULL;
    char *real = malloc(total);
    if (!real) return NULL;
    void *block = (void *)((((size_t)real + extra + offset) & -alignment) - offset);
    *header_of(block) = real;
    return block;
}

EXPORT void _aligned_free(void *block) {
    if (block) free(*header_of(block));
}

EXPORT size_t _aligned_msize(void *block, size_t alignment, size_t offset) {
    REQUIRE(block, SIZE_MAX);
    return _msize(*header_of(block)) - (MAX(alignment, sizeof(void *)) - 1 + sizeof(void *) + (-offset & 3));
}

EXPORT void *_aligned_offset_realloc(void *block, size_t size, size_t alignment, size_t offset) {
    if (block && !size) return _aligned_free(block), NULL;
    void *moved = _aligned_offset_malloc(size, alignment, offset);
    if (moved && block) {
        memcpy(moved, block, MIN(size, aligned_size(block)));
        _aligned_free(block);
    }
    return moved;
}

EXPORT void *_aligned_offset_recalloc(void *block, size_t count, size_t size, size_t alignment, size_t offset) {
    if (__builtin_mul_overflow(count, size, &size)) return fail(ENOMEM), NULL;
    size_t before = block ? _aligned_msize(block, alignment, offset) : 0;
    char *moved = _aligned_offset_realloc(block, size, alignment, offset);
    if (moved && size > before) memset(moved + before, 0, size - before);
    return moved;
}

EXPORT void *_aligned_malloc(size_t size, size_t alignment) { return _aligned_offset_malloc(size, alignment, 0); }

EXPORT void *_aligned_realloc(void *block, size_t size, size_t alignment) {
    return _aligned_offset_realloc(block, size, alignment, 0);
}

EXPORT void *_aligned_recalloc(void *block, size_t count, size_t size, size_t alignment) {
    return _aligned_offset_recalloc(block, count, size, alignment, 0);
}

/* The heap beneath has its own small blocks, so the threshold is only kept. */
static size_t small_block_threshold;
EXPORT size_t _get_sbh_threshold(void) { return small_block_threshold; }
EXPORT int _set_sbh_threshold(size_t size) { return size <= 1016 ? (small_block_threshold = (size + 15) & ~15, 1) : 0; }

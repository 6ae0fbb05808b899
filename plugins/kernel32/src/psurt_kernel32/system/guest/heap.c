/* Small heap blocks. Each 64 KiB slab holds slots of one size. heaps.py has the large blocks, and shares these layouts.
 *
 * A slab's books are in a table, so any pointer can be checked without touching it. A freed block's
 * contents are left alone, since programs go on reading them.
 */
#include "kernel32.h"

enum { GRAIN = 16, SLAB_SIZE = 0x10000, SLAB_COUNT = 0x8000, LARGEST_SLOT = 8192, CLASSES = 76, SPARE_SLABS = 8 };
enum { EXACT_SLOTS = 1024, CARVED_AT_ONCE = 4096, LIVE = 0xA110CA7F, HEAP_SIGNATURE = 0xEEFFEEFF };
enum { HEAP_ZERO_MEMORY = 8, HEAP_REALLOC_IN_PLACE_ONLY = 0x10, MEM_MOVEABLE = 2, MEM_ZEROINIT = 0x40 };

typedef struct {
    DWORD size;
    DWORD tag; /* its own address ^ LIVE; once it is free, the address of the next free one */
} Header;

typedef struct Slab {
    struct Heap *heap;
    Header *free;
    DWORD slot, carved; /* the size of a slot, and the offset of the first that was never offered */
    unsigned short live, class;
    BOOL full; /* and so in no list */
    struct Slab *next, *previous;
} Slab;

typedef struct Heap {
    DWORD signature;
    DWORD small_limit; /* sizes from here on go to the host */
    volatile DWORD owner;
    Header *volatile returned; /* blocks that the host freed, which it cannot put back without the lock */
    Slab *spare;
    DWORD spare_count;
    Slab *open[CLASSES]; /* each class's slabs with room; blocks come from the first */
} Heap;

Slab heap_slabs[SLAB_COUNT];
Heap *process_heap;

void *host_heap_alloc(Heap *, DWORD flags, DWORD size), *host_heap_realloc(Heap *, DWORD flags, void *, DWORD size);
BOOL host_heap_free(Heap *, void *);
DWORD host_heap_size(Heap *, void *), host_heap_new_slab(Heap *);
void host_heap_release_slab(Heap *, DWORD), host_heap_wait(Heap *);
void *WINAPI host_GlobalAlloc(DWORD, DWORD), *WINAPI host_GlobalFree(void *);
void *WINAPI host_LocalAlloc(DWORD, DWORD), *WINAPI host_LocalFree(void *);

/* Steps of 16 bytes up to 1 KiB, then four for each doubling. */
INLINE DWORD class_of(DWORD size) {
    DWORD last = size + sizeof(Header) - 1;
    if (LIKELY(last < EXACT_SLOTS)) return last / GRAIN;
    DWORD bit = 31 - __builtin_clz(last);
    return EXACT_SLOTS / GRAIN + (bit - 10) * 4 + (last >> (bit - 2) & 3);
}

INLINE DWORD slot_of(DWORD class) {
    DWORD coarse = class - EXACT_SLOTS / GRAIN;
    return class < EXACT_SLOTS / GRAIN ? (class + 1) * GRAIN : (5 + coarse % 4) << (8 + coarse / 4);
}

INLINE DWORD base_of(Slab *slab) { return (slab - heap_slabs) * SLAB_SIZE; }
INLINE Slab *slab_of(Header *header) { return &heap_slabs[(DWORD)header / SLAB_SIZE % SLAB_COUNT]; }
INLINE BOOL try_lock(Heap *heap) { return REPLACE(&heap->owner, 0, TEB_WORD(TEB_THREAD_ID)); }

INLINE void set_owner(Heap *heap, DWORD owner) {
    __asm__ volatile("" ::: "memory");
    heap->owner = owner;
}

/* Returns the owner to restore: this thread already holds the lock after HeapLock. */
static DWORD lock(Heap *heap) {
    if (heap->owner == TEB_WORD(TEB_THREAD_ID)) return heap->owner;
    while (!try_lock(heap)) host_heap_wait(heap);
    return 0;
}

INLINE BOOL is_live(Heap *heap, Header *header) {
    BOOL placed = ((DWORD)header & (0x80000000 | (GRAIN - 1))) == sizeof(Header);
    return LIKELY(placed & (slab_of(header)->heap == heap) & (heap != NULL)) &&
           LIKELY(header->tag == ((DWORD)header ^ LIVE));
}

/* Whole words are safe here, since slots are padded. `rep stos` is no quicker in an emulator. */
INLINE void clear(void *block, DWORD size) {
    DWORD *at = block, *end = (DWORD *)((char *)block + size);
    at[0] = at[1] = 0;
    for (at += 2; at < end; at += 4) at[0] = at[1] = at[2] = at[3] = 0;
}

INLINE void *take(Slab *slab, DWORD size) {
    Header *header = slab->free;
    slab->free = (Header *)header->tag;
    slab->live++;
    *header = (Header){size, (DWORD)header ^ LIVE};
    return header + 1;
}

static void unlink_slab(Heap *heap, Slab *slab) {
    *(slab->previous ? &slab->previous->next : &heap->open[slab->class]) = slab->next;
    if (slab->next) slab->next->previous = slab->previous;
}

static void link_slab(Heap *heap, Slab *slab) {
    Slab *first = heap->open[slab->class];
    slab->full = 0;
    slab->previous = NULL;
    slab->next = first;
    if (first) first->previous = slab;
    heap->open[slab->class] = slab;
}

/* A slab that was full has room again, or one has emptied and may serve any class. */
RARE void review(Heap *heap, Slab *slab) {
    if (slab->full) {
        link_slab(heap, slab);
        return;
    }
    unlink_slab(heap, slab);
    slab->carved = 0;
    if (heap->spare_count < SPARE_SLABS) {
        slab->next = heap->spare;
        heap->spare = slab;
        heap->spare_count++;
    } else {
        host_heap_release_slab(heap, base_of(slab));
    }
}

INLINE void put_back(Heap *heap, Header *header) {
    Slab *slab = slab_of(header);
    header->tag = (DWORD)slab->free;
    slab->free = header;
    BOOL empty = !--slab->live, alone = !((DWORD)slab->next | (DWORD)slab->previous); /* a class keeps its only slab */
    if (UNLIKELY(slab->full | (empty > alone))) review(heap, slab);
}

static Slab *new_slab(Heap *heap, DWORD class) {
    Slab *slab = heap->spare;
    if (slab) {
        heap->spare = slab->next;
        heap->spare_count--;
    } else {
        DWORD base = host_heap_new_slab(heap);
        if (!base) return NULL;
        slab = slab_of((Header *)base);
    }
    *slab = (Slab){.heap = heap, .slot = slot_of(class), .carved = sizeof(Header), .class = class};
    link_slab(heap, slab);
    return slab;
}

/* Offers about a page of new slots, so that the host backs only what is used. */
static void carve(Slab *slab) {
    DWORD *link = (DWORD *)&slab->free, stop = slab->carved + CARVED_AT_ONCE;
    for (; slab->carved < stop && slab->carved + slab->slot <= SLAB_SIZE; slab->carved += slab->slot) {
        Header *header = (Header *)(base_of(slab) + slab->carved);
        *link = (DWORD)header;
        link = &header->tag;
    }
    *link = 0;
}

static Slab *slab_with_room(Heap *heap, DWORD class) {
    for (Header *header = __sync_lock_test_and_set(&heap->returned, NULL), *next; header; header = next) {
        next = (Header *)header->tag;
        put_back(heap, header);
    }
    for (;;) {
        Slab *slab = heap->open[class] ?: new_slab(heap, class);
        if (slab && !slab->free) carve(slab);
        if (!slab || slab->free) return slab;
        unlink_slab(heap, slab);
        slab->full = 1;
    }
}

RARE void *allocate_slowly(Heap *heap, DWORD flags, DWORD size) {
    if (!heap || heap->signature != HEAP_SIGNATURE || size >= heap->small_limit)
        return host_heap_alloc(heap, flags, size);
    DWORD owner = lock(heap);
    Slab *slab = slab_with_room(heap, class_of(size));
    void *block = slab ? take(slab, size) : NULL;
    set_owner(heap, owner);
    if (!block) return host_heap_alloc(heap, flags, size);
    if (flags & HEAP_ZERO_MEMORY) clear(block, size);
    return block;
}

INLINE void *allocate(Heap *heap, DWORD flags, DWORD size) {
    if (LIKELY(heap) && LIKELY((heap->signature == HEAP_SIGNATURE) & (size < heap->small_limit)) &&
        LIKELY(try_lock(heap))) {
        Slab *slab = heap->open[class_of(size)];
        void *block = LIKELY(slab && slab->free) ? take(slab, size) : NULL;
        set_owner(heap, 0);
        if (LIKELY(block)) {
            if (flags & HEAP_ZERO_MEMORY) clear(block, size);
            return block;
        }
    }
    return allocate_slowly(heap, flags, size);
}

INLINE BOOL release(Heap *heap, void *block) {
    Header *header = (Header *)block - 1;
    if (UNLIKELY(!is_live(heap, header))) return !block || host_heap_free(heap, block);
    DWORD owner = LIKELY(try_lock(heap)) ? 0 : lock(heap);
    put_back(heap, header);
    set_owner(heap, owner);
    return 1;
}

EXPORT Heap *WINAPI GetProcessHeap(void) { return process_heap; }
EXPORT void *WINAPI HeapAlloc(Heap *heap, DWORD flags, DWORD size) { return allocate(heap, flags, size); }
EXPORT BOOL WINAPI HeapFree(Heap *heap, DWORD flags, void *block) { return release(heap, block); }

EXPORT DWORD WINAPI HeapSize(Heap *heap, DWORD flags, void *block) {
    Header *header = (Header *)block - 1;
    return is_live(heap, header) ? header->size : host_heap_size(heap, block);
}

EXPORT void *WINAPI HeapReAlloc(Heap *heap, DWORD flags, void *block, DWORD size) {
    Header *header = (Header *)block - 1;
    if (!is_live(heap, header)) return host_heap_realloc(heap, flags, block, size);
    DWORD old = header->size, room = slab_of(header)->slot - sizeof(Header);
    DWORD *moved = block;
    if (size <= room && (flags & HEAP_REALLOC_IN_PLACE_ONLY || room - size <= room / 2 + GRAIN)) {
        header->size = size;
    } else if (flags & HEAP_REALLOC_IN_PLACE_ONLY || size >= heap->small_limit) {
        return host_heap_realloc(heap, flags, block, size);
    } else {
        if (!(moved = allocate(heap, flags & ~HEAP_ZERO_MEMORY, size))) return NULL;
        DWORD *from = block, words = ((old < size ? old : size) + 3) / 4;
        for (DWORD at = 0; at < words; at += 2) moved[at] = from[at], moved[at + 1] = from[at + 1];
        release(heap, block);
    }
    if (flags & HEAP_ZERO_MEMORY)
        for (DWORD at = old; at < size; at++) ((char *)moved)[at] = 0;
    return moved;
}

INLINE void *small_fixed_block(DWORD flags, DWORD size) {
    if (flags & MEM_MOVEABLE || size - 1 >= process_heap->small_limit - 1) return NULL;
    return HeapAlloc(process_heap, flags & MEM_ZEROINIT ? HEAP_ZERO_MEMORY : 0, size);
}

INLINE BOOL freed_small_block(void *block) {
    return is_live(process_heap, (Header *)block - 1) && HeapFree(process_heap, 0, block);
}

void *WINAPI global_alloc(DWORD flags, DWORD size) {
    return small_fixed_block(flags, size) ?: host_GlobalAlloc(flags, size);
}
void *WINAPI local_alloc(DWORD flags, DWORD size) {
    return small_fixed_block(flags, size) ?: host_LocalAlloc(flags, size);
}
void *WINAPI global_free(void *block) { return freed_small_block(block) ? NULL : host_GlobalFree(block); }
void *WINAPI local_free(void *block) { return freed_small_block(block) ? NULL : host_LocalFree(block); }

/* Integer arithmetic, random numbers, sorting and searching. */
#include "crt.h"

/* The compiler calls these four for 64-bit division. */
uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder) {
    uint64_t quotient = 0;
    if (!(divisor >> 32)) {
        unsigned high = dividend >> 32, low = dividend, rest = high % (unsigned)divisor;
        __asm__("divl %2" : "+a"(low), "+d"(rest) : "rm"((unsigned)divisor));
        quotient = (uint64_t)(high / (unsigned)divisor) << 32 | low, dividend = rest;
    } else {
        for (int shift = __builtin_clz(divisor >> 32); shift >= 0; shift--)
            if (dividend >= divisor << shift) dividend -= divisor << shift, quotient |= 1u << shift;
    }
    if (remainder) *remainder = dividend;
    return quotient;
}

int64_t __divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder) {
    uint64_t rest,
        quotient = __udivmoddi4(dividend < 0 ? -dividend : dividend, divisor < 0 ? -divisor : divisor, &rest);
    if (remainder) *remainder = dividend < 0 ? -rest : rest;
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) { return __udivmoddi4(dividend, divisor, NULL); }
int64_t __divdi3(int64_t dividend, int64_t divisor) { return __divmoddi4(dividend, divisor, NULL); }

EXPORT int abs(int value) { return value < 0 ? -(unsigned)value : value; }
ALSO(labs, abs);
EXPORT int64_t _abs64(int64_t value) { return value < 0 ? -(uint64_t)value : value; }
ALSO(llabs, _abs64);
ALSO(imaxabs, _abs64);

/* A div_t comes back in EDX:EAX, and an lldiv_t through a hidden first argument. */
EXPORT uint64_t div(int dividend, int divisor) {
    return (uint64_t)(dividend % divisor) << 32 | (unsigned)(dividend / divisor);
}
ALSO(ldiv, div);

EXPORT void *lldiv(void *result, int64_t dividend, int64_t divisor) {
    *(int64_t *)result = __divmoddi4(dividend, divisor, (int64_t *)result + 1);
    return result;
}
ALSO(imaxdiv, lldiv);

EXPORT unsigned _rotl(unsigned value, int count) { return value << (count & 31) | value >> (-count & 31); }
EXPORT unsigned _rotr(unsigned value, int count) { return _rotl(value, -count); }
ALSO(_lrotl, _rotl);
ALSO(_lrotr, _rotr);
EXPORT uint64_t _rotl64(uint64_t value, int count) { return value << (count & 63) | value >> (-count & 63); }
EXPORT uint64_t _rotr64(uint64_t value, int count) { return _rotl64(value, -count); }
EXPORT unsigned _byteswap_ushort(unsigned short value) { return __builtin_bswap16(value); }
EXPORT unsigned _byteswap_ulong(unsigned value) { return __builtin_bswap32(value); }
EXPORT uint64_t _byteswap_uint64(uint64_t value) { return __builtin_bswap64(value); }

EXPORT void srand(unsigned seed) { thread_data()->seed = seed; }

EXPORT int rand(void) {
    struct thread_data *data = thread_data();
    return (data->seed = data->seed * 214013 + 2531011) >> 16 & 0x7FFF;
}

/* A comparison with a context takes that first. */
typedef int (*comparison)();
struct order { comparison compare; void *context; int has_context; size_t size; };

INLINE int compare(const struct order *order, const void *a, const void *b) {
    return order->has_context ? order->compare(order->context, a, b) : order->compare(a, b);
}

static void swap(char *a, char *b, size_t size) {
    if (a == b) return;
    for (; size >= 4; size -= 4, a += 4, b += 4) {
        unsigned kept = *(unsigned *)a;
        *(unsigned *)a = *(unsigned *)b, *(unsigned *)b = kept;
    }
    for (; size; size--, a++, b++) {
        char kept = *a;
        *a = *b, *b = kept;
    }
}

/* Quicksort on the median of three. Like Microsoft's, it sorts up to eight items by moving the largest to the end,
 * which decides the order of equal ones in short lists. No comparison, however inconsistent, leads out of the array. */
static void sort(const struct order *order, char *first, size_t count) {
    size_t size = order->size;
    while (count > 8) {
        char *last = first + (count - 1) * size, *middle = first + count / 2 * size, *low = first, *high = last;
        if (compare(order, first, middle) > 0) swap(first, middle, size);
        if (compare(order, first, last) > 0) swap(first, last, size);
        if (compare(order, middle, last) > 0) swap(middle, last, size);
        swap(first, middle, size);
        for (;; swap(low, high, size)) {
            do low += size;
            while (low < last && compare(order, low, first) < 0);
            do high -= size;
            while (high > first && compare(order, high, first) > 0);
            if (low >= high) break;
        }
        swap(first, high, size);
        size_t before = (high - first) / size, after = count - before - 1;
        if (before < after) sort(order, first, before), first = high + size, count = after;
        else sort(order, high + size, after), count = before;
    }
    for (; count > 1; count--) {
        char *largest = first, *last = first + (count - 1) * size;
        for (char *item = first + size; item <= last; item += size)
            if (compare(order, item, largest) > 0) largest = item;
        swap(largest, last, size);
    }
}

static int is_valid(const struct order *order, const void *items, size_t count) {
    REQUIRE((items || !count) && order->size && order->compare, 0);
    return 1;
}

static void *bisect(const struct order *order, const void *key, const char *first, size_t count) {
    if (!is_valid(order, first, count)) return NULL;
    while (count) {
        size_t before = (count - 1) / 2;
        const char *middle = first + before * order->size;
        int result = compare(order, key, middle);
        if (!result) return (void *)middle;
        if (result < 0) count = before;
        else first = middle + order->size, count -= before + 1;
    }
    return NULL;
}

static void *scan(const struct order *order, const void *key, char *item, unsigned *count, int add) {
    REQUIRE(key && count, NULL);
    if (!is_valid(order, item, *count)) return NULL;
    for (unsigned left = *count; left; left--, item += order->size)
        if (!compare(order, key, item)) return item;
    return add ? (++*count, memmove(item, key, order->size)) : NULL;
}

#define PLAIN (&(struct order){function, NULL, 0, size})
#define WITH_CONTEXT (&(struct order){function, context, 1, size})

EXPORT void qsort(void *items, size_t count, size_t size, comparison function) {
    if (is_valid(PLAIN, items, count)) sort(PLAIN, items, count);
}

EXPORT void qsort_s(void *items, size_t count, size_t size, comparison function, void *context) {
    if (is_valid(WITH_CONTEXT, items, count)) sort(WITH_CONTEXT, items, count);
}

EXPORT void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison function) {
    return bisect(PLAIN, key, items, count);
}

EXPORT void *bsearch_s(const void *key, const void *items, size_t count, size_t size, comparison function,
                       void *context) {
    return bisect(WITH_CONTEXT, key, items, count);
}

EXPORT void *_lfind(const void *key, void *items, unsigned *count, size_t size, comparison function) {
    return scan(PLAIN, key, items, count, 0);
}

EXPORT void *_lfind_s(const void *key, void *items, unsigned *count, size_t size, comparison function, void *context) {
    return scan(WITH_CONTEXT, key, items, count, 0);
}

EXPORT void *_lsearch(const void *key, void *items, unsigned *count, size_t size, comparison function) {
    return scan(PLAIN, key, items, count, 1);
}

EXPORT void *_lsearch_s(const void *key, void *items, unsigned *count, size_t size, comparison function,
                        void *context) {
    return scan(WITH_CONTEXT, key, items, count, 1);
}

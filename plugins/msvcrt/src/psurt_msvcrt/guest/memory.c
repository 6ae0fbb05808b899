/* mem* and strlen. Each access costs the engine about the same whatever its size, so these work a word at a time,
 * and past the sizes below a call to the host is quicker. */
#include "crt.h"

enum { HOST_COPY = 1536, HOST_FILL = 2560, HOST_COMPARE = 3072, HOST_SEARCH = 2048 };

void *host_move_memory(void *, const void *, size_t);
void *host_fill_memory(void *, int, size_t);
int host_compare_memory(const void *, const void *, size_t);
void *host_find_byte(const void *, int, size_t);

#define WORD(address) (*(unsigned *)(address))
INLINE unsigned has_zero_byte(unsigned word) { return (word - 0x01010101) & ~word & 0x80808080; }

/* Microsoft's memcpy copes with overlap too, and programs rely on it. */
EXPORT void *memmove(void *target, const void *source, size_t size) {
    byte *to = target;
    const byte *from = source;
    if (size < 4) {
        if (size) {
            byte first = from[0], middle = from[size / 2], last = from[size - 1];
            to[0] = first, to[size / 2] = middle, to[size - 1] = last;
        }
    } else if (size >= HOST_COPY) {
        return host_move_memory(target, source, size);
    } else if ((size_t)(to - from) >= size) {
        unsigned last = WORD(from + size - 4);
        for (; size > 4; size -= 4, to += 4, from += 4) WORD(to) = WORD(from);
        WORD(to + size - 4) = last;
    } else {
        unsigned first = WORD(from);
        for (; size > 4; size -= 4) WORD(to + size - 4) = WORD(from + size - 4);
        WORD(to) = first;
    }
    return target;
}
ALSO(memcpy, memmove);

EXPORT void *memset(void *target, int value, size_t size) {
    if (size >= HOST_FILL) return host_fill_memory(target, value, size);
    byte *to = target;
    for (unsigned word = (byte)value * 0x01010101; size >= 4; size -= 4) WORD(to + size - 4) = word;
    while (size) to[--size] = value;
    return target;
}

EXPORT int memcmp(const void *left, const void *right, size_t size) {
    const byte *a = left, *b = right;
    /* Most comparisons end early, so even a long one starts here. */
    if (size >= HOST_COMPARE && WORD(a) == WORD(b) && WORD(a + 4) == WORD(b + 4))
        return host_compare_memory(a, b, size);
    for (; size >= 4 && WORD(a) == WORD(b); size -= 4) a += 4, b += 4;
    for (; size; size--, a++, b++)
        if (*a != *b) return *a < *b ? -1 : 1;
    return 0;
}

/* Aligned words never reach into the next page, which may not exist. */
EXPORT void *memchr(const void *block, int value, size_t size) {
    const byte *at = block;
    for (; size && (size_t)at & 3; size--, at++)
        if (*at == (byte)value) return (void *)at;
    for (unsigned word = (byte)value * 0x01010101; size >= 4 && !has_zero_byte(WORD(at) ^ word); size -= 4, at += 4)
        if (at - (const byte *)block >= HOST_SEARCH && size >= HOST_SEARCH) return host_find_byte(at, value, size);
    for (; size; size--, at++)
        if (*at == (byte)value) return (void *)at;
    return NULL;
}

EXPORT size_t strlen(const char *text) {
    const char *at = (const char *)((size_t)text & ~3);
    unsigned zeros = has_zero_byte(WORD(at) | ((1u << 8 * (text - at)) - 1));
    for (; !zeros; zeros = has_zero_byte(WORD(at += 4)))
        if (at - text >= HOST_SEARCH) return (char *)host_find_byte(at, 0, SIZE_MAX) - text;
    return at + __builtin_ctz(zeros) / 8 - text;
}

EXPORT size_t strnlen(const char *text, size_t limit) {
    const char *end = memchr(text, 0, limit);
    return end ? (size_t)(end - text) : limit;
}
ALSO(__strncnt, strnlen);

EXPORT size_t wcslen(const wchar_t *text) {
    const wchar_t *at = text;
    while (*at) at++;
    return at - text;
}

EXPORT size_t wcsnlen(const wchar_t *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}
ALSO(__wcsncnt, wcsnlen);

EXPORT void *_memccpy(void *target, const void *source, int stop, size_t size) {
    const char *found = memchr(source, stop, size);
    if (found) size = found + 1 - (const char *)source;
    memmove(target, source, size);
    return found ? (char *)target + size : NULL;
}

EXPORT errno_t memmove_s(void *target, size_t capacity, const void *source, size_t size) {
    REQUIRE(!size || (target && source), EINVAL);
    if (size > capacity) return invalid_parameter(ERANGE);
    return memmove(target, source, size), 0;
}

EXPORT errno_t memcpy_s(void *target, size_t capacity, const void *source, size_t size) {
    if (size && target && (!source || size > capacity)) memset(target, 0, capacity);
    return memmove_s(target, capacity, source, size);
}

EXPORT errno_t wmemmove_s(wchar_t *target, size_t capacity, const wchar_t *source, size_t count) {
    return memmove_s(target, capacity * 2, source, count * 2);
}

EXPORT errno_t wmemcpy_s(wchar_t *target, size_t capacity, const wchar_t *source, size_t count) {
    return memcpy_s(target, capacity * 2, source, count * 2);
}

EXPORT int _memicmp_l(const byte *a, const byte *b, size_t size, _locale_t locale) {
    REQUIRE(!size || (a && b), INT_MAX);
    for (const byte *lower = locale_of(locale)->lower; size; size--, a++, b++)
        if (lower[*a] != lower[*b]) return lower[*a] - lower[*b];
    return 0;
}

EXPORT int _memicmp(const byte *a, const byte *b, size_t size) { return _memicmp_l(a, b, size, NULL); }

EXPORT void _swab(const byte *from, byte *to, int size) {
    if (!from || !to || size < 0) invalid_parameter(EINVAL);
    else
        for (; size > 1; size -= 2, from += 2, to += 2) *(wchar_t *)to = __builtin_bswap16(*(const wchar_t *)from);
}

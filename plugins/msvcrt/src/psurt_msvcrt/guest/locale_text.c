/* Single characters between the locale's code page and UTF-16, and collation. */
#include "io.h"

enum { NOT_COLLATED = 2, MB_LEN_MAX = 5 };
/* Returns NOT_COLLATED in the C locale. */
int host_collate(const void *, const void *, size_t count, int wide, int any_case, _locale_t);

/* For mbrtowc's callers that pass no state. */
unsigned own_conversion_state;

EXPORT int _mbtowc_l(wchar_t *result, const byte *text, size_t size, _locale_t locale) {
    wchar_t c = 0;
    if (!text || !size) return 0;
    int used = *text ? decode_character(locale_of(locale), text, size, &c) : 0;
    if (used < 0) return fail(EILSEQ);
    if (result) *result = c;
    return used;
}

EXPORT int mbtowc(wchar_t *result, const byte *text, size_t size) { return _mbtowc_l(result, text, size, NULL); }
EXPORT int _mblen_l(const byte *text, size_t size, _locale_t locale) { return _mbtowc_l(NULL, text, size, locale); }
EXPORT int mblen(const byte *text, size_t size) { return _mblen_l(text, size, NULL); }

EXPORT errno_t _wctomb_s_l(int *size, byte *text, size_t capacity, wchar_t c, _locale_t locale) {
    byte bytes[MB_LEN_MAX];
    int used = !text && capacity ? 0 : encode_character(locale_of(locale), c, bytes);
    if (size) *size = text && used > (int)capacity ? -1 : used;
    if (used < 0) return errno = EILSEQ;
    if (text && used > capacity) return invalid_parameter(ERANGE);
    if (text) memcpy(text, bytes, used);
    return 0;
}

EXPORT errno_t wctomb_s(int *size, byte *text, size_t capacity, wchar_t c) {
    return _wctomb_s_l(size, text, capacity, c, NULL);
}
ALSO(wcrtomb_s, wctomb_s);

EXPORT int _wctomb_l(byte *text, wchar_t c, _locale_t locale) {
    int size;
    return _wctomb_s_l(&size, text, MB_LEN_MAX, c, locale), size;
}

EXPORT int wctomb(byte *text, wchar_t c) { return _wctomb_l(text, c, NULL); }
EXPORT int wcrtomb(byte *text, wchar_t c, void *state) { return text ? wctomb(text, c) : 1; }

EXPORT int btowc(int c) {
    wchar_t result;
    return c != EOF && decode_character(locale_of(NULL), &(byte){c}, 1, &result) == 1 ? result : WEOF;
}

EXPORT int wctob(wchar_t c) {
    byte bytes[MB_LEN_MAX];
    return c != WEOF && encode_character(locale_of(NULL), c, bytes) == 1 ? (char)bytes[0] : EOF;
}

#define COLLATION(kind, i, wide, any_case, plain) \
    int plain(); \
    EXPORT int _##kind##n##i##coll_l(const void *a, const void *b, size_t count, _locale_t locale) { \
        REQUIRE(!count || (a && b), INT_MAX); \
        int order = count ? host_collate(a, b, count, wide, any_case, locale) : 0; \
        return order == NOT_COLLATED ? plain(a, b, count) : order; \
    } \
    EXPORT int _##kind##n##i##coll(const void *a, const void *b, size_t count) { \
        return _##kind##n##i##coll_l(a, b, count, NULL); \
    } \
    EXPORT int _##kind##i##coll_l(const void *a, const void *b, _locale_t locale) { \
        return _##kind##n##i##coll_l(a, b, INT_MAX, locale); \
    }

COLLATION(str, , 0, 0, strncmp)
COLLATION(str, i, 0, 1, _strnicmp)
COLLATION(wcs, , 1, 0, wcsncmp)
COLLATION(wcs, i, 1, 1, _wcsnicmp)
EXPORT int strcoll(const char *a, const char *b) { return _strcoll_l(a, b, NULL); }
EXPORT int _stricoll(const char *a, const char *b) { return _stricoll_l(a, b, NULL); }
EXPORT int wcscoll(const wchar_t *a, const wchar_t *b) { return _wcscoll_l(a, b, NULL); }
EXPORT int _wcsicoll(const wchar_t *a, const wchar_t *b) { return _wcsicoll_l(a, b, NULL); }
ALSO(_mbscoll, strcoll);
ALSO(_mbsicoll, _stricoll);
ALSO(_mbsnbcoll, _strncoll);
ALSO(_mbsnbicoll, _strnicoll);
ALSO(_mbscoll_l, _strcoll_l);
ALSO(_mbsicoll_l, _stricoll_l);
ALSO(_mbsnbcoll_l, _strncoll_l);
ALSO(_mbsnbicoll_l, _strnicoll_l);

size_t _mbsnbcnt(const char *, size_t);
EXPORT int _mbsncoll(const char *a, const char *b, size_t count) {
    return _strncoll(a, b, MAX(_mbsnbcnt(a, count), _mbsnbcnt(b, count)));
}

EXPORT int _mbsnicoll(const char *a, const char *b, size_t count) {
    return _strnicoll(a, b, MAX(_mbsnbcnt(a, count), _mbsnbcnt(b, count)));
}

/* Microsoft's C++ library reaches kernel32 through these. Counts end at a terminator too. Visual C++ 2005 and 2008
 * put a _locale_t first, later ones only in the narrow forms, and from 2012 on the locale is a name. */

typedef int WINAPI text_function(DWORD locale, DWORD flags, const void *, int, void *, int);
text_function CompareStringA, CompareStringW, LCMapStringA, LCMapStringW;
DWORD WINAPI LocaleNameToLCID(const wchar_t *, DWORD);

static int call_kernel32(text_function *function, int wide, int compares, const DWORD *given) {
    given += crt_version == 80 || crt_version == 90 || (crt_version >= 100 && !wide);
    DWORD locale = crt_version >= 110 ? LocaleNameToLCID((const wchar_t *)given[0], 0) : given[0];
    int counts[] = {given[3], given[5]};
    for (int i = 0; i <= compares; i++) {
        const void *text = (const void *)given[2 + 2 * i];
        int length = counts[i] <= 0 ? counts[i] : wide ? wcsnlen(text, counts[i]) : strnlen(text, counts[i]);
        counts[i] = length + (!compares && length < counts[i]);
    }
    return function(locale, given[1], (const void *)given[2], counts[0], (void *)given[4], counts[1]);
}

#define THROUGH_KERNEL32(name, wide, compares) \
    EXPORT int __crt##name(DWORD first, ...) { \
        __builtin_va_list rest; \
        __builtin_va_start(rest, first); \
        return call_kernel32(name, wide, compares, (const DWORD *)rest - 1); \
    }
THROUGH_KERNEL32(CompareStringA, 0, 1)
THROUGH_KERNEL32(CompareStringW, 1, 1)
THROUGH_KERNEL32(LCMapStringA, 0, 0)
THROUGH_KERNEL32(LCMapStringW, 1, 0)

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

EXPORT errno_t wctomb_s(int *size, byte *text, size_t capacity, wchar_t c) { return _wctomb_s_l(size, text, capacity, c, NULL); }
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
    EXPORT int _##kind##n##i##coll(const void *a, const void *b, size_t count) { return _##kind##n##i##coll_l(a, b, count, NULL); } \
    EXPORT int _##kind##i##coll_l(const void *a, const void *b, _locale_t locale) { return _##kind##n##i##coll_l(a, b, INT_MAX, locale); }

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

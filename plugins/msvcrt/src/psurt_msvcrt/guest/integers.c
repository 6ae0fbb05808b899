/* Integers from text and to text. */
#include "crt.h"

#define INT64_MAX 0x7FFFFFFFFFFFFFFFull
#define UINT64_MAX 0xFFFFFFFFFFFFFFFFull

/* The zeros of the scripts whose digits the wide functions take. */
static const wchar_t zeros[] = {
    0x660, 0x6F0, 0x966, 0x9E6, 0xA66,  0xAE6,  0xB66,  0xC66,  0xCE6,
    0xD66, 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0x1810, 0xFF10,
};

unsigned digit_value(unsigned c) {
    if (c - '0' <= 9) return c - '0';
    if ((c | 0x20) - 'a' < 26) return (c | 0x20) - 'a' + 10;
    for (size_t i = 0; c > 0xFF && i < COUNT(zeros); i++)
        if (c - zeros[i] <= 9) return c - zeros[i];
    return SIZE_MAX;
}

/* `limit` is the largest result. If its top bit is clear for its width, the result is signed. Past the limit it
 * saturates, or with no limit, wraps. */
static uint64_t parse(const void *text, int wide, void *end, unsigned base, uint64_t limit, _locale_t locale) {
    if (end) *(const void **)end = text;
    REQUIRE(text && base != 1 && base <= 36, 0);
    size_t at = 0;
    unsigned c;
    while (c = unit_at(text, at, wide), wide ? iswctype(c, _SPACE) : locale_of(locale)->classes[c] & _SPACE) at++;
    int negative = c == '-', overflow = 0;
    at += negative || c == '+';
    if (unit_at(text, at, wide) == '0' && (!base || base == 16)) {
        if ((unit_at(text, at + 1, wide) | 0x20) == 'x' && digit_value(unit_at(text, at + 2, wide)) < 16)
            at += 2, base = 16;
        base = base ?: 8;
    }
    base = base ?: 10;
    uint64_t value = 0;
    size_t first = at;
    for (unsigned digit; (digit = digit_value(unit_at(text, at, wide))) < base; at++) {
        if (value >> 56) overflow |= value > (UINT64_MAX - digit) / base;
        value = value * base + digit;
    }
    if (end && at > first) *(const void **)end = (const byte *)text + (at << wide);
    int below_zero = negative && (limit == INT_MAX || limit == INT64_MAX);
    if (limit && (overflow || value > limit + below_zero)) return fail(ERANGE), limit + below_zero;
    return negative ? -value : value;
}

#define PARSER(type, name, name_l, wide, limit) \
    EXPORT type name(const void *text, void *end, int base) { return parse(text, wide, end, base, limit, NULL); } \
    EXPORT type name_l(const void *text, void *end, int base, _locale_t locale) { \
        return parse(text, wide, end, base, limit, locale); \
    }
/* Before Visual C++ 2005 these wrap. */
#define DECIMAL_PARSER(type, name, name_l, wide, limit) \
    EXPORT type name_l(const void *text, _locale_t locale) { \
        return parse(text, wide, NULL, 10, crt_version >= 80 ? limit : 0, locale); \
    } \
    EXPORT type name(const void *text) { return name_l(text, NULL); }

PARSER(int, strtol, _strtol_l, 0, INT_MAX)
PARSER(int, wcstol, _wcstol_l, 1, INT_MAX)
PARSER(unsigned, strtoul, _strtoul_l, 0, SIZE_MAX)
PARSER(unsigned, wcstoul, _wcstoul_l, 1, SIZE_MAX)
PARSER(int64_t, _strtoi64, _strtoi64_l, 0, INT64_MAX)
PARSER(int64_t, _wcstoi64, _wcstoi64_l, 1, INT64_MAX)
PARSER(uint64_t, _strtoui64, _strtoui64_l, 0, UINT64_MAX)
PARSER(uint64_t, _wcstoui64, _wcstoui64_l, 1, UINT64_MAX)
DECIMAL_PARSER(int, atoi, _atoi_l, 0, INT_MAX)
DECIMAL_PARSER(int, _wtoi, _wtoi_l, 1, INT_MAX)
DECIMAL_PARSER(int64_t, _atoi64, _atoi64_l, 0, INT64_MAX)
DECIMAL_PARSER(int64_t, _wtoi64, _wtoi64_l, 1, INT64_MAX)

#define ALSO_WITH_LOCALE(name, name_l, target) ALSO(name, target); ALSO(name_l, target##_l)
ALSO(atol, atoi);
ALSO(_atol_l, _atoi_l);
ALSO_WITH_LOCALE(_wtol, _wtol_l, _wtoi);
ALSO_WITH_LOCALE(atoll, _atoll_l, _atoi64);
ALSO_WITH_LOCALE(_wtoll, _wtoll_l, _wtoi64);
ALSO_WITH_LOCALE(strtoll, _strtoll_l, _strtoi64);
ALSO_WITH_LOCALE(wcstoll, _wcstoll_l, _wcstoi64);
ALSO_WITH_LOCALE(strtoull, _strtoull_l, _strtoui64);
ALSO_WITH_LOCALE(wcstoull, _wcstoull_l, _wcstoui64);
ALSO_WITH_LOCALE(strtoimax, _strtoimax_l, _strtoi64);
ALSO_WITH_LOCALE(wcstoimax, _wcstoimax_l, _wcstoi64);
ALSO_WITH_LOCALE(strtoumax, _strtoumax_l, _strtoui64);
ALSO_WITH_LOCALE(wcstoumax, _wcstoumax_l, _wcstoui64);

static errno_t print(uint64_t value, int negative, void *text, size_t capacity, int wide, unsigned base) {
    REQUIRE(text && capacity, EINVAL);
    set_unit(text, 0, wide, 0);
    REQUIRE(base >= 2 && base <= 36, EINVAL);
    char digits[65];
    size_t count = 0;
    do {
        uint64_t rest = value >> 32 ? value / base : (unsigned)value / base;
        unsigned digit = value - rest * base;
        digits[count++] = digit < 10 ? '0' + digit : 'a' + digit - 10, value = rest;
    } while (value);
    if (negative) digits[count++] = '-';
    if (count >= capacity) return invalid_parameter(ERANGE);
    for (size_t i = 0; i <= count; i++) set_unit(text, i, wide, i < count ? digits[count - 1 - i] : 0);
    return 0;
}

/* Only base 10 has a minus sign. */
#define PRINTER(name, type, is_signed, wide) \
    EXPORT errno_t name##_s(type value, void *text, size_t capacity, int base) { \
        int negative = is_signed && base == 10 && value >> (8 * sizeof value - 1); \
        return print(negative ? -value : value, negative, text, capacity, wide, base); \
    } \
    EXPORT void *name(type value, void *text, int base) { return name##_s(value, text, SIZE_MAX, base), text; }

PRINTER(_itoa, unsigned, 1, 0)
PRINTER(_itow, unsigned, 1, 1)
PRINTER(_ultoa, unsigned, 0, 0)
PRINTER(_ultow, unsigned, 0, 1)
PRINTER(_i64toa, uint64_t, 1, 0)
PRINTER(_i64tow, uint64_t, 1, 1)
PRINTER(_ui64toa, uint64_t, 0, 0)
PRINTER(_ui64tow, uint64_t, 0, 1)
ALSO(_ltoa, _itoa);
ALSO(_ltow, _itow);
ALSO(_ltoa_s, _itoa_s);
ALSO(_ltow_s, _itow_s);

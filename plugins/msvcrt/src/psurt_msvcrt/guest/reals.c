/* Floating-point numbers from text. */
#include "crt.h"

enum { _OVERFLOW = 3, _UNDERFLOW = 4, EXACT_DIGITS = 15 };

/* Stores the number of units that it took, and for a result out of range, `_OVERFLOW` or `_UNDERFLOW`. */
double host_parse_real(const void *text, int wide, int point, int c99, int single, size_t *taken, int *range);

/* A plain decimal of few digits is one exact division, which is most of what data files hold. */
static int parse_plain(const void *text, int wide, int point, size_t *taken, double *result) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    size_t at = 0;
    while (unit_at(text, at, wide) == ' ') at++;
    int negative = unit_at(text, at, wide) == '-', digits = 0, before_point = -1;
    int64_t value = 0;
    unsigned c;
    for (at += negative; (c = unit_at(text, at, wide)) - '0' <= 9 || (c == point && before_point < 0); at++) {
        if (c == point) before_point = digits;
        else if (++digits > EXACT_DIGITS) return 0;
        else value = value * 10 + (c - '0');
    }
    if (!digits || c >= 'A') return 0;
    *taken = at, *result = value;
    __asm__("movsd %0, %%xmm0; divsd %1, %%xmm0; movsd %%xmm0, %0"
            : "+m"(*result)
            : "m"(powers[before_point < 0 ? 0 : digits - before_point]));
    if (negative) *result = -*result;
    return 1;
}

static double parse(const void *text, int wide, void *end, _locale_t locale, int single, int *range) {
    int point = locale_of(locale)->decimal_point;
    size_t taken;
    double result;
    if (end) *(const void **)end = text;
    REQUIRE(text, 0);
    if (!parse_plain(text, wide, point, &taken, &result))
        result = host_parse_real(text, wide, point, UNIVERSAL, single, &taken, range);
    if (end) *(const void **)end = (const byte *)text + (taken << wide);
    if (!single) return result;
    volatile float narrowed = result;
    return narrowed;
}

double parse_real(const void *text, int wide, void *end, _locale_t locale, int single) {
    int range = 0;
    double result = parse(text, wide, end, locale, single, &range);
    if (range) errno = ERANGE;
    return result;
}

#define PARSERS(prefix, wide, plain, plain_l) \
    EXPORT double _##prefix##tod_l(const void *text, void *end, _locale_t locale) { \
        return parse_real(text, wide, end, locale, 0); \
    } \
    EXPORT float _##prefix##tof_l(const void *text, void *end, _locale_t locale) { \
        return parse_real(text, wide, end, locale, 1); \
    } \
    EXPORT double prefix##tod(const void *text, void *end) { return parse_real(text, wide, end, NULL, 0); } \
    EXPORT float prefix##tof(const void *text, void *end) { return parse_real(text, wide, end, NULL, 1); } \
    EXPORT double plain_l(const void *text, _locale_t locale) { return parse_real(text, wide, NULL, locale, 0); } \
    EXPORT double plain(const void *text) { return parse_real(text, wide, NULL, NULL, 0); } \
    ALSO(prefix##told, prefix##tod); \
    ALSO(_##prefix##told_l, _##prefix##tod_l)

PARSERS(str, 0, atof, _atof_l);
PARSERS(wcs, 1, _wtof, _wtof_l);

EXPORT int _atodbl_l(double *result, const char *text, _locale_t locale) {
    int range = 0;
    return *result = parse(text, 0, NULL, locale, 0, &range), range;
}

EXPORT int _atoflt_l(float *result, const char *text, _locale_t locale) {
    int range = 0;
    return *result = parse(text, 0, NULL, locale, 1, &range), range;
}

EXPORT int _atodbl(double *result, const char *text) { return _atodbl_l(result, text, NULL); }
EXPORT int _atoflt(float *result, const char *text) { return _atoflt_l(result, text, NULL); }

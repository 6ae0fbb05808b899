/* printf, scanf, and numbers from and to text. */
#include "library.h"
#include <limits.h>
#include <math.h>

static char text[1200];
#define PRINTS(expected, ...) (sprintf(text, __VA_ARGS__), CHECK_STR(text, expected))

static double real(unsigned long long bits) { return *(volatile double *)&bits; }

static void printing(void) {
    PRINTS("-5|   42|42   |00042|+7| 7", "%d|%5d|%-5d|%05d|%+d|% d", -5, 42, 42, 42, 7, 7);
    PRINTS("ff FF 0xff 017 0 4294967295", "%x %X %#x %#o %#x %u", 255, 255, 255, 15, 0, -1);
    PRINTS("  007||-0012", "%5.3d|%.0d|%05d", 7, 0, -12);
    UNLESS_WINE("a precision cancels the 0 flag") PRINTS("  007", "%05.3d", 7);
    PRINTS("-9223372036854775808 18446744073709551615", "%I64d %I64u", LLONG_MIN, ULLONG_MAX);
    PRINTS("123456789abc -1 65535", "%llx %hd %hu", 0x123456789ABCll, 65535, -1);
    PRINTS("0000BEEF 100%", "%p %d%%", (void *)0xBEEF, 100);
    PRINTS("   ab|ab   |(null)|x|wide|w", "%*.*s|%*s|%s|%c|%ls|%C", 5, 2, "abc", -5, "ab", NULL, 'x', L"wide", L'w');
    PRINTS("1.500000 0.00 -0001.25 100. 0.1", "%f %.2f %08.2f %#.0f %.1f", 1.5, 0.0004, -1.25, 100.0, 0.06);
    PRINTS("10.00 0.000 1 0", "%.2f %.3f %.0f %.0f", 9.999, 0.0, 0.7, 0.04);
    PRINTS(EITHER("1.234500e+003 1E-010 0.0e+000", "1.234500e+03 1E-10 0.0e+00"), "%e %G %.1e", 1234.5, 1e-10, 0.0);
    PRINTS("100000 0.0001 1.5 0 1.00000", "%g %g %g %g %#g", 1e5, 1e-4, 1.5, 0.0, 1.0);
    PRINTS(EITHER("1e+006 1e-005", "1e+06 1e-05"), "%g %g", 999999.5, 1e-5);
    UNLESS_WINE("its msvcrt prints more than 17 digits")
    PRINTS(EITHER("0.10000000000000001000", "0.10000000000000000555"), "%.20f", 0.1);
    PRINTS(EITHER("1.#INF00 -1.#IND00 1.#QNAN0", "inf -nan(ind) nan"), "%f %f %f", HUGE_VAL, real(0xFFF8ull << 48),
           real(0x7FF8ull << 48));
    PRINTS(EITHER("1.#J 1.#INF", "inf INF"), "%.2f %G", HUGE_VAL, HUGE_VAL);
    CHECK_EQ(sprintf(text, "%f", 1e308), 316);
#ifdef _UCRT
    UNLESS_WINE("it takes hh for h") PRINTS("-1", "%hhd", 255);
    PRINTS("7 8 0x1.8000000000000p+0 0x1.80p-1", "%zu %jd %a %.2a", 7, 8ll, 1.5, 0.75);
    CHECK_EQ(snprintf(text, 4, "%d", 123456), 6), CHECK_STR(text, "123");
    _sprintf_p(text, sizeof text, "%2$s %3$.1f %1$d", 1, "two", 3.0), CHECK_STR(text, "two 3.0 1");
    UNLESS_WINE("it leaves the text unterminated")
    CHECK_ERRNO(sprintf_s(text, 3, "abc"), -1, ERANGE), CHECK_STR(text, "");
    CHECK_EQ(_snprintf_s(text, 3, _TRUNCATE, "abc"), -1), CHECK_STR(text, "ab");
#else
    int count;
    sprintf(text, "abc%n", &count), CHECK_EQ(count, 3);
    PRINTS("3 1", "%.0f %.0f", 2.5, 0.5);
#endif
    strcpy(text, "xxxxx");
    CHECK_EQ(_snprintf(text, 3, "abc"), 3), CHECK_STR(text, "abcxx");
    CHECK_EQ(_snprintf(text, 2, "1234"), -1), CHECK_STR(text, "12cxx");
    CHECK_EQ(_scprintf("%5d", 1), 5);
    wchar_t wide[40];
    CHECK_EQ(_snwprintf(wide, 40, L"%ls %hs %c %5.1f", L"a\x3042", "b", L'c', 2.0), 12);
    CHECK_WIDE(wide, L"a\x3042 b c   2.0");
}

static void scanning(void) {
    int a, b, c, taken;
    long long big;
    short small[2] = {0, 9};
    float single;
    double wide_real;
    char word[8], letters[4] = "zzz";
    wchar_t wide[8];
    CHECK_EQ(sscanf(" 12 0x1f,017", "%d%i,%i%n", &a, &b, &c, &taken), 3);
    CHECK(a == 12 && b == 31 && c == 15 && taken == 12);
    CHECK_EQ(sscanf("12345 -9000000000 ff", "%2d%*d%I64d%hx", &a, &big, small), 3);
    CHECK(a == 12 && big == -9000000000 && small[0] == 255 && small[1] == 9);
    CHECK_EQ(sscanf("1.5 -2.5e2x", "%f%lf%c", &single, &wide_real, letters), 3);
    CHECK(single == 1.5 && wide_real == -250 && letters[0] == 'x');
    CHECK_EQ(sscanf("key-1=a b", "%[a-z0-9-]=%2c", word, letters), 2), CHECK_STR(word, "key-1"),
        CHECK_STR(letters, "a z");
    CHECK_EQ(sscanf("a]b;c", "%[^;];%ls", word, wide), 2), CHECK_STR(word, "a]b"), CHECK_WIDE(wide, L"c");
    CHECK_EQ(sscanf("", "%d", &a), EOF), CHECK_EQ(sscanf("x", "%d", &a), 0),
        CHECK_EQ(sscanf("5% 6", "%d%%%d", &a, &b), 2);
    CHECK_EQ(swscanf(L"7 up", L"%d %ls", &a, wide), 2), CHECK_WIDE(wide, L"up");
#ifdef _UCRT
    CHECK_EQ(sscanf_s("too-long", "%s", word, 4), 0), CHECK_STR(word, "");
    CHECK_EQ(sscanf("0x1.8p1 -inf", "%f %lf", &single, &wide_real), 2), CHECK(single == 3 && wide_real == -HUGE_VAL);
#endif
}

static void converting(void) {
    char *end;
    int point, sign;
    CHECK_EQ(strtol("  -0x1Az", &end, 0), -26), CHECK_STR(end, "z");
    CHECK_EQ(strtol("zz", NULL, 36), 1295), CHECK_EQ(strtol("+x", &end, 10), 0), CHECK_STR(end, "+x");
    CHECK_ERRNO(strtol("2147483648", NULL, 10), LONG_MAX, ERANGE),
        CHECK_ERRNO(strtol("-2147483648", NULL, 10), LONG_MIN, 0);
    CHECK_ERRNO(strtoul("-1", NULL, 10), ULONG_MAX, 0), CHECK_ERRNO(strtoul("4294967296", NULL, 10), ULONG_MAX, ERANGE);
    CHECK(_strtoui64("18446744073709551615", NULL, 10) == ULLONG_MAX), CHECK(_atoi64("-9000000000") == -9000000000);
    CHECK(_strtoi64("99999999999999999999", NULL, 10) == LLONG_MAX), CHECK_EQ(wcstol(L"77", NULL, 8), 63);
    CHECK_EQ(atoi("4294967297"), EITHER(1, INT_MAX));
    CHECK_STR(_itoa(-255, text, 10), "-255"), CHECK_STR(_itoa(-1, text, 16), "ffffffff"),
        CHECK_STR(_i64toa(1ll << 40, text, 32), "100000000");
    volatile double tenth = 0.1, tiny = 1.25e-300;
    CHECK(atof(" 0.1") == tenth), CHECK(atof("1.25e-300") == tiny), CHECK(atof("-.5e") == -0.5), CHECK(atof("x") == 0);
    CHECK_ERRNO(atof("1e999") == HUGE_VAL, 1, ERANGE);
    CHECK(atof("0x10") == EITHER(0, 16));
    CHECK_STR(_ecvt(3.14159, 4, &point, &sign), "3142"), CHECK(point == 1 && !sign);
    CHECK_STR(_fcvt(-0.0125, 4, &point, &sign), "125"), CHECK(point == -1 && sign);
    CHECK_STR(_gcvt(1234.5, 6, text), "1234.5");
}

int main(void) {
    survive_invalid_parameters();
    printing(), scanning(), converting();
    return DONE();
}

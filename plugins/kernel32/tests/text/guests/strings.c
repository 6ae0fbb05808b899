#include <windows.h>
#include "check.h"

static int maps(DWORD flags, const WCHAR *source, const WCHAR *expected) {
    WCHAR result[32];
    return LCMapStringW(0x411, flags, source, -1, result, 32) == (int)wcslen(expected) + 1 && !wcscmp(result, expected);
}

static int order(DWORD flags, const WCHAR *left, const WCHAR *right) {
    return CompareStringW(0x409, flags, left, -1, right, -1) - CSTR_EQUAL;
}

static void comparisons(void) {
    /* The guest code that stands in front of lstrcmp must agree with CompareString. */
    static const char *sorted[] = {"", " x", "_a", "1", "10", "9", "a", "A", "a b", "a.b", "ab", "a-b", "aB", "Ab", "ac", "\xe9", "f", "Z"};
    int count = sizeof sorted / sizeof *sorted;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            CHECK_EQ(lstrcmpA(sorted[i], sorted[j]), (i > j) - (i < j));
            CHECK_EQ(lstrcmpiA(sorted[i], sorted[j]), CompareStringA(0x409, NORM_IGNORECASE, sorted[i], -1, sorted[j], -1) - 2);
        }
    CHECK(lstrcmpA(NULL, "") < 0 && !lstrcmpiW(L"Data\\X", L"dATA\\x"));
    CHECK(order(0, L"coop", L"co-op") < 0 && order(SORT_STRINGSORT, L"coop", L"co-op") > 0);
    CHECK(order(0, L"e", L"\xe9") < 0 && !order(NORM_IGNORENONSPACE, L"e", L"\xe9") && !order(0, L"\xdf", L"ss"));
    CHECK(!order(NORM_IGNORESYMBOLS, L"a.b", L"ab") && order(SORT_DIGITSASNUMBERS, L"a9", L"a10") < 0);
    CHECK(order(0, L"\x3042", L"\x30a2") && !order(NORM_IGNOREKANATYPE, L"\x3042", L"\x30a2"));
    CHECK(order(0, L"A", L"\xff21") < 0 && !order(NORM_IGNOREWIDTH, L"\xff71", L"\x30a2"));
    CHECK_EQ(CompareStringOrdinal(L"a", -1, L"B", -1, FALSE), CSTR_GREATER_THAN);
    CHECK_EQ(CompareStringOrdinal(L"a", -1, L"B", -1, TRUE), CSTR_LESS_THAN);
    CHECK_FAILS(CompareStringW(0x409, 0, NULL, -1, L"", -1), 0, ERROR_INVALID_PARAMETER);
}

int main(void) {
    char text[16];
    WORD types[8];
    comparisons();
    CHECK(maps(LCMAP_UPPERCASE, L"a\xe9\xdf\xff", L"A\xc9\xdf\x178") && maps(LCMAP_LOWERCASE, L"A\x416", L"a\x436"));
    CHECK(maps(LCMAP_KATAKANA, L"\x304c", L"\x30ac") && maps(LCMAP_HIRAGANA, L"\x30ac", L"\x304c"));
    CHECK(maps(LCMAP_HALFWIDTH, L"\x30ac\xff21", L"\xff76\xff9e" "A") && maps(LCMAP_FULLWIDTH, L"\xff76\xff9e" "A", L"\x30ac\xff21"));
    CHECK_FAILS(LCMapStringA(0x409, LCMAP_UPPERCASE, "abc", -1, text, 2), 0, ERROR_INSUFFICIENT_BUFFER);
    CHECK_FAILS(LCMapStringW(0x409, LCMAP_HIRAGANA | LCMAP_KATAKANA, L"a", -1, NULL, 0), 0, ERROR_INVALID_FLAGS);
    CHECK(LCMapStringA(0x411, LCMAP_UPPERCASE, "\x83\x61z", -1, text, 16) == 4 && !strcmp(text, "\x83\x61Z"));

    CHECK(GetStringTypeW(CT_CTYPE1, L"Az7 \t!", 6, types));
    CHECK(types[0] == 0x381 && types[1] == 0x302 && types[2] == 0x284 && types[3] == 0x248 && types[4] == 0x268 && types[5] == 0x210);
    CHECK(GetStringTypeW(CT_CTYPE3, L"\x3042\xff71", 2, types) && types[0] & C3_HIRAGANA && types[1] & C3_HALFWIDTH);
    CHECK(FoldStringW(MAP_FOLDDIGITS, L"\xff13", 1, types, 8) == 1 && types[0] == '3');

    CHECK(lstrlenA(NULL) == 0 && lstrlenW(L"four") == 4);
    CHECK_STR(lstrcatA(lstrcpynA(text, "abcdef", 4), "!"), "abc!");
    CHECK_FAILS(lstrcpyA(text, NULL), 0, ERROR_INVALID_PARAMETER);
    CHECK(MulDiv(5, 1, 2) == 3 && MulDiv(-5, 1, 2) == -3 && MulDiv(1 << 30, 6, 4) == 3 << 29);
    CHECK(MulDiv(1, 1, 0) == -1 && MulDiv(1 << 30, 4, 1) == -1);

    ATOM atom = GlobalAddAtomA("psurt Test Atom");
    CHECK(atom >= 0xC000 && GlobalFindAtomW(L"PSURT TEST ATOM") == atom && AddAtomA("#12") == 12);
    CHECK(GlobalGetAtomNameA(atom, text, 16) == 15 && !strcmp(text, "psurt Test Atom"));
    GlobalDeleteAtom(atom);
    CHECK_FAILS(GlobalFindAtomA("psurt Test Atom"), 0, ERROR_FILE_NOT_FOUND);
    return DONE();
}

/* Locales, wide characters, and strings in Shift JIS. */
#include "library.h"
#include <ctype.h>
#include <locale.h>
#include <mbctype.h>
#include <mbstring.h>

#define TABLE "\x95\x5C" /* its second byte is a backslash */
#define U(text) ((unsigned char *)(text))
#define _mbscpy(target, source) U(strcpy((char *)(target), (char *)(source)))
static char text[40];
static wchar_t wide[40];

static void locales(void) {
    CHECK_STR(setlocale(LC_ALL, NULL), "C"), CHECK_STR(localeconv()->decimal_point, "."),
        CHECK(!setlocale(LC_ALL, "Klingon"));
    CHECK(mbstowcs(wide, "\xE9", 9) == 1 && *wide == 0xE9), CHECK_ERRNO(wcstombs(text, L"\x3042", 9), -1, EILSEQ);
    CHECK(strcoll("a", "B") > 0);
    CHECK_STR(setlocale(LC_ALL, "German"), "German_Germany.1252");
    sprintf(text, "%.1f", 1.5), CHECK_STR(text, "1,5"), CHECK(atof("2,5") == 2.5),
        CHECK_STR(localeconv()->thousands_sep, ".");
    CHECK(isalpha(0xE4) && toupper(0xE4) == 0xC4 && towupper(0x3B1) == 0x391 && strcoll("a", "B") < 0 &&
          !_stricmp("\xE4", "\xC4"));
    char key[40];
    strxfrm(text, "a", 40), strxfrm(key, "B", 40), CHECK(strcmp(text, key) < 0);
    setlocale(LC_ALL, "C"), setlocale(LC_CTYPE, "Japanese");
    char *mixed = _strdup(setlocale(LC_ALL, NULL));
    CHECK_STR(mixed, "LC_COLLATE=C;LC_CTYPE=Japanese_Japan.932;LC_MONETARY=C;LC_NUMERIC=C;LC_TIME=C");
    setlocale(LC_ALL, "C"), CHECK_STR(setlocale(LC_ALL, mixed), mixed);
    CHECK(MB_CUR_MAX == 2 && isleadbyte(0x95) && mblen(TABLE, 2) == 2 && mblen(TABLE, 1) == -1);
    CHECK_EQ(mbstowcs(NULL, "a" TABLE, 0), 2), CHECK_EQ(mbstowcs(wide, "a" TABLE, 9), 2), CHECK_WIDE(wide, L"a\x8868");
    CHECK_EQ(wcstombs(text, wide, 2), 1), CHECK_EQ(wcstombs(text, wide, 9), 3), CHECK_STR(text, "a" TABLE);
    sprintf(text, "%4ls|", wide), CHECK_STR(text, "  a" TABLE "|");
#ifdef _UCRT
    size_t done;
    mbstate_t state = {0};
    CHECK_EQ(mbrtowc(wide, TABLE, 1, &state), -2), CHECK(mbrtowc(wide, "\x5C", 1, &state) > 0 && *wide == 0x8868);
    CHECK_EQ(mbstowcs_s(&done, wide, 3, "abc", _TRUNCATE), STRUNCATE), CHECK_EQ(done, 3), CHECK_WIDE(wide, L"ab");
    CHECK_EQ(wcstombs_s(&done, text, 2, L"ab", 2), ERANGE);
    _locale_t german = _create_locale(LC_ALL, "de-DE");
    CHECK(_strtod_l("0,25", NULL, german) == 0.25 && atof("0,25") == 0), _free_locale(german);
    CHECK_EQ(_configthreadlocale(_ENABLE_PER_THREAD_LOCALE), _DISABLE_PER_THREAD_LOCALE), setlocale(LC_ALL, "C");
    CHECK_EQ(MB_CUR_MAX, 1), _configthreadlocale(_DISABLE_PER_THREAD_LOCALE), CHECK_EQ(MB_CUR_MAX, 2);
#endif
}

static void multibyte(void) {
    unsigned char *path = U("a\\" TABLE "\x82\x61");
    CHECK(!_ismbblead(0x95)), CHECK_EQ(_setmbcp(932), 0), CHECK_EQ(_getmbcp(), 932);
    CHECK(_ismbblead(0x95) && _ismbbtrail(0x5C) && _ismbbkana(0xB1) && _ismbchira(0x82A0) && !_ismbckata(0x82A0));
    CHECK_EQ(_mbslen(path), 4), CHECK_EQ(_mbsrchr(path, '\\'), path + 1), CHECK_EQ(_mbschr(path, 0x955C), path + 2);
    CHECK_EQ(_mbsinc(path + 2), path + 4), CHECK_EQ(_mbsdec(path, path + 4), path + 2),
        CHECK_EQ(_mbsbtype(path, 3), _MBC_TRAIL);
    UNLESS_WINE("it matches a trail byte") CHECK(!_mbsstr(path + 2, U("\\")) && _mbscspn(path + 2, U("\\")) == 4);
    CHECK(_ismbstrail(path, path + 3) == -1);
    CHECK_STR(_mbsupr(_mbscpy(U(text), path)), "A\\" TABLE "\x82\x61"), CHECK(!_mbsicmp(U(text), path));
    CHECK_STR(_mbsnbcpy(U(text), path, 3), "a\\"), CHECK_STR(_mbsrev(_mbscpy(U(text), U("a" TABLE))), TABLE "a");
    CHECK_STR(_mbstok(_mbscpy(U(text), U(TABLE "\\b")), U("\\")), TABLE);
    CHECK(_mbctokata(0x82A0) == 0x8341 && _mbctohira(0x8393) == 0x82F1);
    CHECK(_mbbtombc('A') == 0x8260 && _mbbtombc(0xB1) == 0x8341 && _mbctombb(0x8341) == 0xB1);
    CHECK(_mbcjistojms(0x493D) == 0x955C && _mbcjmstojis(0x82A0) == 0x2422);
}

int main(void) {
    survive_invalid_parameters();
    locales(), multibyte();
    return DONE();
}

#include <windows.h>
#include "check.h"

int main(void) {
    WCHAR wide[16];
    char narrow[16];
    BOOL used;
    CPINFO info;

    CHECK_EQ(MultiByteToWideChar(CP_ACP, 0, "abc", -1, NULL, 0), 4);
    CHECK_EQ(MultiByteToWideChar(CP_ACP, 0, "abc", 2, wide, 16), 2);
    CHECK_FAILS(MultiByteToWideChar(CP_ACP, 0, "abc", -1, wide, 3), 0, ERROR_INSUFFICIENT_BUFFER);
    CHECK_FAILS(MultiByteToWideChar(CP_ACP, 0, "abc", 0, wide, 3), 0, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(MultiByteToWideChar(12345, 0, "abc", 3, wide, 3), 0, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(MultiByteToWideChar(CP_UTF7, 1, "abc", 3, wide, 3), 0, ERROR_INVALID_FLAGS);
    CHECK(MultiByteToWideChar(1252, 0, "\x80\x81", -1, wide, 16) == 3 && !wcscmp(wide, L"\x20ac\x81"));
    CHECK(MultiByteToWideChar(932, 0, "\x95\x5c\xb1", -1, wide, 16) == 3 && !wcscmp(wide, L"\x8868\xff71"));
    CHECK(MultiByteToWideChar(932, 0, "a\x95", 2, wide, 16) == 2 && wide[1] == 0x30fb);
    CHECK_FAILS(MultiByteToWideChar(932, MB_ERR_INVALID_CHARS, "a\x95", 2, wide, 16), 0, ERROR_NO_UNICODE_TRANSLATION);
    CHECK(MultiByteToWideChar(CP_UTF8, 0, "\xf0\x9f\x98\x80\xff", -1, wide, 16) == 4 && !wcscmp(wide, L"\xd83d\xde00\xfffd"));
    CHECK_FAILS(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, "\xff", 1, wide, 16), 0, ERROR_NO_UNICODE_TRANSLATION);
    CHECK(MultiByteToWideChar(1252, MB_COMPOSITE, "\xe9", -1, wide, 16) == 3 && !wcscmp(wide, L"e\x301"));

    CHECK_EQ(WideCharToMultiByte(1252, 0, L"\x100\xff21", -1, narrow, 16, NULL, &used), 3);
    CHECK(!strcmp(narrow, "AA") && !used);
    CHECK_EQ(WideCharToMultiByte(1252, WC_NO_BEST_FIT_CHARS, L"\x100z", -1, narrow, 16, "*", &used), 3);
    CHECK(!strcmp(narrow, "*z") && used);
    WideCharToMultiByte(932, 0, L"\x2170\xa5\x3042", -1, narrow, 16, NULL, NULL);
    CHECK_STR(narrow, "\xfa\x40\\\x82\xa0");
    WideCharToMultiByte(CP_UTF8, 0, L"\xd800!", -1, narrow, 16, NULL, NULL);
    CHECK_STR(narrow, "\xef\xbf\xbd!");
    WideCharToMultiByte(1252, WC_COMPOSITECHECK, L"e\x301", -1, narrow, 16, NULL, NULL);
    CHECK_STR(narrow, "\xe9");
    CHECK_FAILS(WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, L"\xd800", 1, narrow, 16, NULL, NULL), 0, ERROR_NO_UNICODE_TRANSLATION);
    CHECK_FAILS(WideCharToMultiByte(932, 0, L"a\x3042", 2, narrow, 2, NULL, NULL), 0, ERROR_INSUFFICIENT_BUFFER);
    UNLESS_WINE("Wine 8 follows Windows 10, which allows it")
    CHECK_FAILS(WideCharToMultiByte(CP_UTF8, 0, L"a", 1, narrow, 16, NULL, &used), 0, ERROR_INVALID_PARAMETER);

    CHECK(GetCPInfo(932, &info) && info.MaxCharSize == 2 && !memcmp(info.LeadByte, "\x81\x9f\xe0\xfc\0", 6));
    CHECK(GetCPInfo(CP_UTF8, &info) && info.MaxCharSize == 4 && info.DefaultChar[0] == '?');
    CHECK(IsDBCSLeadByteEx(932, 0x95) && !IsDBCSLeadByteEx(932, 0xb1) && !IsDBCSLeadByteEx(1252, 0x95));
    CHECK(IsValidCodePage(437) && !IsValidCodePage(CP_ACP) && !IsValidCodePage(12345));
    return DONE();
}

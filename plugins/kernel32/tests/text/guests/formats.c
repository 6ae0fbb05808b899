#include <windows.h>
#include "check.h"

static char text[128];
#define GIVES(call, expected) (text[0] = 0, CHECK_EQ(call, strlen(expected) + 1), CHECK_STR(text, expected))

static const char *message(DWORD flags, const char *template, ...) {
    va_list arguments;
    va_start(arguments, template);
    return FormatMessageA(FORMAT_MESSAGE_FROM_STRING | flags, template, 0, 0, text, sizeof text, &arguments) ? text : NULL;
}

static int seen;
static BOOL CALLBACK note_locale(char *id) { return seen += !strcmp(id, "00000411"), TRUE; }

int main(void) {
    SYSTEMTIME when = {2006, 8, 0, 31, 21, 5, 9, 0}, never = {2006, 2, 0, 30};
    NUMBERFMTA indian = {1, 0, 32, ".", ",", 0};
    WCHAR name[16];
    DWORD number;
    char *allocated;

    GIVES(GetLocaleInfoA(0x407, LOCALE_SDECIMAL, text, 128), ",");
    GIVES(GetLocaleInfoA(0x411, LOCALE_IDEFAULTANSICODEPAGE, text, 128), "932");
    GIVES(GetLocaleInfoA(0x411, LOCALE_SDAYNAME1, text, 128), "\x8c\x8e\x97\x6a\x93\xfa");
    CHECK(GetLocaleInfoW(0x411, LOCALE_ILANGUAGE | LOCALE_RETURN_NUMBER, (WCHAR *)&number, 2) == 2 && number == 0x411);
    CHECK_FAILS(GetLocaleInfoA(0x409, LOCALE_SENGLANGUAGE, text, 3), 0, ERROR_INSUFFICIENT_BUFFER);
    CHECK_FAILS(GetLocaleInfoA(0x3ff, LOCALE_SDECIMAL, text, 128), 0, ERROR_INVALID_PARAMETER);
    CHECK(LCIDToLocaleName(0x411, name, 16, 0) == 6 && !wcscmp(name, L"ja-JP") && LocaleNameToLCID(L"DE-de", 0) == 0x407);
    CHECK(EnumSystemLocalesA(note_locale, LCID_SUPPORTED) && seen == 1);
    CHECK(SetThreadLocale(0x411) && GetThreadLocale() == 0x411 && IsDBCSLeadByteEx(CP_THREAD_ACP, 0x81));

    GIVES(GetDateFormatA(0x409, DATE_SHORTDATE, &when, NULL, text, 128), "8/31/2006");
    GIVES(GetDateFormatA(0x409, 0, &when, "ddd dd MMMM yy 'day''s'", text, 128), "Thu 31 August 06 day's");
    CHECK_FAILS(GetDateFormatA(0x409, 0, &never, NULL, text, 128), 0, ERROR_INVALID_PARAMETER);
    GIVES(GetTimeFormatA(0x409, 0, &when, "h:mm:ss tt", text, 128), "9:05:09 PM");
    GIVES(GetTimeFormatA(0x409, TIME_NOSECONDS, &when, "h:mm:ss tt", text, 128), "9:05 PM");
    GIVES(GetTimeFormatA(0x409, TIME_NOTIMEMARKER | TIME_FORCE24HOURFORMAT, &when, "h:mm tt", text, 128), "21:05");
    UNLESS_WINE("Wine 8 drops a separator here")
    GIVES(GetNumberFormatA(0x409, 0, "-1234567.996", NULL, text, 128), "-1,234,568.00");
    GIVES(GetNumberFormatA(0x407, 0, ".5", NULL, text, 128), "0,50");
    GIVES(GetNumberFormatA(0x409, 0, "-12345678", &indian, text, 128), "(1,23,45,678.0)");
    GIVES(GetCurrencyFormatA(0x409, 0, "1999.5", NULL, text, 128), "$1,999.50");
    CHECK_FAILS(GetNumberFormatA(0x409, 0, "1e3", NULL, text, 128), 0, ERROR_INVALID_PARAMETER);

    CHECK_STR(message(0, "%2 %1!04x! %3!S!%%%!%n", 255, "a", L"b"), "a 00ff b%!\r\n");
    CHECK_STR(message(0, "%1!*.*s!|%3!-3d!|", 4, 2, "abc", -1), "  ab|-1 |");
    CHECK_STR(message(0, "a\nb%0c"), "a\r\nb");
    CHECK_STR(message(FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, "%1!d!\n%%"), "%1!d! %%");
    CHECK_STR(message(8, "some long words"), "some\r\nlong\r\nwords");
    number = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_ALLOCATE_BUFFER, NULL, 2, 0, (char *)&allocated, 0, NULL);
    CHECK(number == strlen(allocated) && !strcmp(allocated + number - 3, ".\r\n") && !LocalFree(allocated));
    CHECK_FAILS(FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM, NULL, 2, 0, text, 4, NULL), 0, ERROR_INSUFFICIENT_BUFFER);
    CHECK_FAILS(FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM, NULL, 0x12345678, 0, text, 128, NULL), 0, ERROR_MR_MID_NOT_FOUND);
    CHECK(FormatMessageA(FORMAT_MESSAGE_FROM_HMODULE, NULL, 8, 0, text, 128, NULL) && CHECK_STR(text, "two"));
    return DONE();
}

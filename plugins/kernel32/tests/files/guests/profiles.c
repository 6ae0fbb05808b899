#include "files.h"

#define INI ".\\game.ini"
static char text[64];

static const char *value(const char *section, const char *key) {
    return GetPrivateProfileStringA(section, key, "default  ", text, sizeof text, INI) == strlen(text) ? text : NULL;
}

static const char *list(DWORD length) {
    for (DWORD i = 0; i < length; i++) text[i] = text[i] ? text[i] : '|';
    return text;
}

int main(void) {
    CHECK_STR(value("a", "b"), "default");
    put(INI, "lost=1\r\n[ Video ]\r\n; Note=1\r\n Width = 640 \r\nwidth=2\r\nName=\" a b \"\r\nOdd='x\"\r\nEmpty=\r\n"
             "Tail=1 ; kept\r\n\r\n[n]\r\nminus=-12px\r\nhex=0x1f\r\nword=x");
    CHECK_STR(value("VIDEO", " width "), "640");
    CHECK_STR(value("video", "name"), " a b ");
    CHECK_STR(value("video", "odd"), "'x\"");
    CHECK_STR(value("video", "empty"), "");
    CHECK_STR(value("video", "tail"), "1 ; kept");
    CHECK_STR(value("video", "lost"), "default");
    UNLESS_WINE("it reads comments as keys") CHECK_STR(value("video", "; Note"), "default");
    CHECK(GetPrivateProfileStringA("video", "width", NULL, text, 3, INI) == 2 && !strcmp(text, "64"));
    CHECK_EQ(GetPrivateProfileIntA("n", "minus", 5, INI), -12);
    CHECK_EQ(GetPrivateProfileIntA("n", "hex", 5, INI), 31);
    CHECK_EQ(GetPrivateProfileIntA("n", "word", 5, INI), 0);
    CHECK_EQ(GetPrivateProfileIntA("video", "empty", 5, INI), 5);
    CHECK_STR(list(GetPrivateProfileSectionNamesA(text, sizeof text, INI)), "Video|n|");
    CHECK_STR(list(GetPrivateProfileStringA("n", NULL, NULL, text, sizeof text, INI)), "minus|hex|word|");
    CHECK_STR(list(GetPrivateProfileSectionA("n", text, sizeof text, INI)), "minus=-12px|hex=0x1f|word=x|");
    UNLESS_WINE("it cuts a list of keys in another way")
    CHECK(GetPrivateProfileStringA("n", NULL, NULL, text, 9, INI) == 7 && !memcmp(text, "minus\0h\0", 9));

    CHECK(WritePrivateProfileStringA("video", "WIDTH", "800", INI) && WritePrivateProfileStringA("n", "new", "1", INI));
    CHECK(WritePrivateProfileStringA("video", "name", NULL, INI) && strstr(get(INI), "; Note=1\r\n"));
    CHECK(strstr(get(INI), "Width=800\r\n") && strstr(get(INI), "word=x\r\nnew=1\r\n") && !strstr(get(INI), "Name"));
    CHECK(WritePrivateProfileSectionA("n", "a=1\0b=2\0", INI) && WritePrivateProfileStringA("video", NULL, NULL, INI));
    CHECK_STR(list(GetPrivateProfileSectionA("n", text, sizeof text, INI)), "a=1|b=2|");
    CHECK_STR(value("video", "tail"), "default");

    DWORD number = 0x01020304, back = 0;
    CHECK(DeleteFileA(INI) && WritePrivateProfileStructA("s", "k", &number, 4, INI));
    CHECK_STR(get(INI), "[s]\r\nk=040302010A\r\n");
    CHECK(GetPrivateProfileStructA("s", "k", &back, 4, INI) && back == number && !GetPrivateProfileStructA("s", "k", &back, 3, INI));
    CHECK_FAILS(WritePrivateProfileStringA("a", "b", "c", "none\\x.ini"), 0, ERROR_PATH_NOT_FOUND);

    WCHAR wide[8];
    put(".\\wide.ini", "\xff\xfe");
    CHECK(WritePrivateProfileStringW(L"a", L"b", L"\x30b2", L".\\wide.ini"));
    CHECK(GetPrivateProfileStringW(L"a", L"b", NULL, wide, 8, L".\\wide.ini") == 1 && wide[0] == 0x30b2);

    CHECK(WritePrivateProfileStringA("a", "b", "7", "psurt-test.ini") && !exists("psurt-test.ini"));
    GetWindowsDirectoryA(text, sizeof text);
    CHECK(GetPrivateProfileIntA("a", "b", 0, strcat(text, "\\psurt-test.ini")) == 7 && DeleteFileA(text));
    CHECK(WriteProfileStringA("psurt", "n", "3") && GetProfileIntA("psurt", "n", 0) == 3 && WriteProfileStringA("psurt", 0, 0));
    return DONE();
}

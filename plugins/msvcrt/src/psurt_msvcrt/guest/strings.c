/* The str* and wcs* functions, made from one text. */
#include "crt.h"

unsigned _towlower_l(wchar_t, _locale_t), _towupper_l(wchar_t, _locale_t);

#define CHAR char
#define UNIT byte
#define NAME(prefix, suffix) prefix##str##suffix
#define LOWER(c, locale) locale_of(locale)->lower[(byte)(c)]
#define UPPER(c, locale) locale_of(locale)->upper[(byte)(c)]
#include "strings.h"

#define CHAR wchar_t
#define UNIT wchar_t
#define NAME(prefix, suffix) prefix##wcs##suffix
#define LOWER(c, locale) _towlower_l(c, locale)
#define UPPER(c, locale) _towupper_l(c, locale)
#include "strings.h"

ALSO(_strcmpi, _stricmp);

/* A set of bytes is a bitmap, which saves searching it for each character. */
static size_t span(const byte *text, const byte *set, unsigned wanted) {
    unsigned members[8] = {!wanted};
    for (; *set; set++) members[*set >> 5] |= 1u << (*set & 31);
    size_t length = 0;
    while ((members[text[length] >> 5] >> (text[length] & 31) & 1) == wanted) length++;
    return length;
}

EXPORT size_t strspn(const char *text, const char *set) { return span((byte *)text, (byte *)set, 1); }
EXPORT size_t strcspn(const char *text, const char *set) { return span((byte *)text, (byte *)set, 0); }

EXPORT size_t wcsspn(const wchar_t *text, const wchar_t *set) {
    size_t length = 0;
    while (text[length] && wcschr(set, text[length])) length++;
    return length;
}

EXPORT size_t wcscspn(const wchar_t *text, const wchar_t *set) {
    size_t length = 0;
    while (!wcschr(set, text[length])) length++;
    return length;
}

EXPORT char *strtok(char *text, const char *separators) {
    char **next = (char **)&thread_data()->next_token[0];
    return text || *next ? strtok_s(text, separators, next) : NULL;
}

/* Only the Universal CRT's has the third argument. */
EXPORT wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **next) {
    if (!UNIVERSAL || !next) next = (wchar_t **)&thread_data()->next_token[1];
    return text || *next ? wcstok_s(text, separators, next) : NULL;
}

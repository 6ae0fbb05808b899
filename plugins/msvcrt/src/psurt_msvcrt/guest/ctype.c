/* Character classes and case, and single characters between a locale's code page and UTF-16. */
#include "crt.h"

unsigned host_classify_character(unsigned character);
unsigned host_change_case(unsigned character, int upper);
int host_decode_character(unsigned code_page, const byte *bytes, size_t size, wchar_t *result);
int host_encode_character(unsigned code_page, unsigned character, byte *result);

#define ASCII_CLASSES(letter) \
    [1 ... 9] = _CONTROL, [10 ... 14] = _SPACE | _CONTROL, [15 ... 32] = _CONTROL, [1 + ' '] = _SPACE | _BLANK, \
    [1 + '!' ... 1 + '/'] = _PUNCT, [1 + '0' ... 1 + '9'] = _DIGIT | _HEX, [1 + ':' ... 1 + '@'] = _PUNCT, \
    [1 + 'A' ... 1 + 'F'] = letter | _UPPER | _HEX, [1 + 'G' ... 1 + 'Z'] = letter | _UPPER, \
    [1 + '[' ... 1 + '`'] = _PUNCT, [1 + 'a' ... 1 + 'f'] = letter | _LOWER | _HEX, \
    [1 + 'g' ... 1 + 'z'] = letter | _LOWER, [1 + '{' ... 1 + '~'] = _PUNCT, [128] = _CONTROL

/* Each starts with the entry for EOF. */
EXPORT unsigned short _ctype[257] = {ASCII_CLASSES(0)};
EXPORT unsigned short _wctype[257] = {
    ASCII_CLASSES(0x100),
    [1 + 0x80 ... 1 + 0x9F] = _CONTROL,
    [1 + 0xA0] = _SPACE | _BLANK,
    [1 + 0xA1 ... 1 + 0xBF] = _PUNCT,
    [1 + 0xC0 ... 1 + 0xDE] = 0x100 | _UPPER,
    [1 + 0xDF ... 1 + 0xFF] = 0x100 | _LOWER,
    [1 + 0xB2 ... 1 + 0xB3] = _PUNCT | _DIGIT,
    [1 + 0xB9] = _PUNCT | _DIGIT,
    [1 + 0xD7] = _PUNCT,
    [1 + 0xF7] = _PUNCT,
};
EXPORT const unsigned short *_pctype = _ctype + 1, *_pwctype = _wctype + 1;
EXPORT int __mb_cur_max = 1;
EXPORT unsigned __lc_codepage = 0, __lc_collate_cp = 0, __lc_handle[6] = {0};

const struct locale *global_locale;
int has_thread_locales;

EXPORT const unsigned short **__p__pctype(void) { return &_pctype; }
EXPORT const unsigned short **__p__pwctype(void) { return &_pwctype; }
EXPORT const unsigned short *__pctype_func(void) { return locale_of(NULL)->classes; }
EXPORT const unsigned short *__pwctype_func(void) { return _pwctype; }
EXPORT int *__p___mb_cur_max(void) { return &__mb_cur_max; }
EXPORT int ___mb_cur_max_func(void) { return locale_of(NULL)->mb_cur_max; }
EXPORT int ___mb_cur_max_l_func(_locale_t locale) { return locale_of(locale)->mb_cur_max; }
EXPORT unsigned ___lc_codepage_func(void) { return locale_of(NULL)->code_page; }
EXPORT void *localeconv(void) { return locale_of(NULL)->lconv; }

int decode_character(const struct locale *locale, const byte *bytes, size_t size, wchar_t *result) {
    if (*bytes < 0x80 || !locale->code_page) return *result = *bytes, 1;
    return host_decode_character(locale->code_page, bytes, size, result);
}

int encode_character(const struct locale *locale, wchar_t character, byte *result) {
    if (character < (locale->code_page ? 0x80 : 0x100)) return *result = character, 1;
    return locale->code_page ? host_encode_character(locale->code_page, character, result) : -1;
}

EXPORT int iswctype(wchar_t c, unsigned short classes) {
    return (c < 256 ? _wctype[c + 1] : c == 0xFFFF ? 0 : host_classify_character(c)) & classes;
}
ALSO(is_wctype, iswctype);
ALSO(_iswctype_l, iswctype);

static __attribute__((noinline)) int has_class_as_pair(int c, int classes, const struct locale *locale) {
    byte pair[] = {c >> 8, c};
    wchar_t character;
    if (c < 0 || !(locale->classes[pair[0]] & _LEADBYTE)) return 0;
    return decode_character(locale, pair, 2, &character) == 2 ? iswctype(character, classes) : 0;
}

INLINE int has_class(int c, int classes, _locale_t given) {
    const struct locale *locale = locale_of(given);
    return (unsigned)(c + 1) <= 256 ? locale->classes[c] & classes : has_class_as_pair(c, classes, locale);
}

EXPORT int _isctype(int c, int classes) { return has_class(c, classes, NULL); }
EXPORT int _isctype_l(int c, int classes, _locale_t locale) { return has_class(c, classes, locale); }

/* `also` is the result for a character that the table leaves out. */
#define CLASS(name, classes, also) \
    EXPORT int is##name(int c) { return has_class(c, classes, NULL) ?: (also); } \
    EXPORT int _is##name##_l(int c, _locale_t locale) { return has_class(c, classes, locale) ?: (also); } \
    EXPORT int isw##name(wchar_t c) { return iswctype(c, classes) ?: (also); } \
    ALSO(_isw##name##_l, isw##name);

CLASS(alpha, _ALPHA, 0)
CLASS(upper, _UPPER, 0)
CLASS(lower, _LOWER, 0)
CLASS(digit, _DIGIT, 0)
CLASS(xdigit, _HEX, 0)
CLASS(space, _SPACE, 0)
CLASS(punct, _PUNCT, 0)
CLASS(cntrl, _CONTROL, 0)
CLASS(alnum, _ALPHA | _DIGIT, 0)
CLASS(graph, _ALPHA | _DIGIT | _PUNCT, 0)
CLASS(print, _ALPHA | _DIGIT | _PUNCT | _BLANK, 0)
CLASS(blank, _BLANK, c == '\t' ? _BLANK : 0)

EXPORT int _isleadbyte_l(int c, _locale_t locale) { return locale_of(locale)->classes[(byte)c] & _LEADBYTE; }
EXPORT int isleadbyte(int c) { return _isleadbyte_l(c, NULL); }
EXPORT int __isascii(unsigned c) { return c < 0x80; }
EXPORT int iswascii(wchar_t c) { return c < 0x80; }
EXPORT int __toascii(int c) { return c & 0x7F; }
EXPORT int __iscsymf(int c) { return isalpha(c) || c == '_'; }
EXPORT int __iscsym(int c) { return isalnum(c) || c == '_'; }
EXPORT int __iswcsymf(wchar_t c) { return iswalpha(c) || c == '_'; }
EXPORT int __iswcsym(wchar_t c) { return iswalnum(c) || c == '_'; }

EXPORT int _tolower_l(unsigned c, _locale_t locale) { return c < 256 ? locale_of(locale)->lower[c] : c; }
EXPORT int _toupper_l(unsigned c, _locale_t locale) { return c < 256 ? locale_of(locale)->upper[c] : c; }
EXPORT int tolower(unsigned c) { return c < 256 ? locale_of(NULL)->lower[c] : c; }
EXPORT int toupper(unsigned c) { return c < 256 ? locale_of(NULL)->upper[c] : c; }
EXPORT int _tolower(int c) { return c - 'A' + 'a'; }
EXPORT int _toupper(int c) { return c - 'a' + 'A'; }

EXPORT unsigned _towlower_l(wchar_t c, _locale_t locale) {
    if (c < 0x80) return c >= 'A' && c <= 'Z' ? _tolower(c) : c;
    return locale_of(locale)->code_page ? host_change_case(c, 0) : c;
}

EXPORT unsigned _towupper_l(wchar_t c, _locale_t locale) {
    if (c < 0x80) return c >= 'a' && c <= 'z' ? _toupper(c) : c;
    return locale_of(locale)->code_page ? host_change_case(c, 1) : c;
}

EXPORT unsigned towlower(wchar_t c) { return _towlower_l(c, NULL); }
EXPORT unsigned towupper(wchar_t c) { return _towupper_l(c, NULL); }

enum { TO_UPPER = 1, TO_LOWER };
EXPORT int wctrans(const char *name) {
    return !strcmp(name, "toupper") ? TO_UPPER : !strcmp(name, "tolower") ? TO_LOWER : 0;
}
EXPORT unsigned towctrans(wchar_t c, wchar_t kind) { return kind == TO_UPPER ? towupper(c) : towlower(c); }

EXPORT int wctype(const char *name) {
    static const struct { char name[7]; unsigned short classes; } known[] = {
        {"alnum", _ALPHA | _DIGIT}, {"alpha", _ALPHA}, {"blank", _BLANK}, {"cntrl", _CONTROL}, {"digit", _DIGIT},
        {"graph", _ALPHA | _DIGIT | _PUNCT}, {"lower", _LOWER}, {"print", _ALPHA | _DIGIT | _PUNCT | _BLANK},
        {"punct", _PUNCT}, {"space", _SPACE}, {"upper", _UPPER}, {"xdigit", _HEX},
    };
    for (size_t i = 0; i < COUNT(known); i++)
        if (!strcmp(name, known[i].name)) return known[i].classes;
    return 0;
}

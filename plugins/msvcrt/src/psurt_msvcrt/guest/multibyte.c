/* The _mbs* family: strings in the multibyte code page, where a character is one byte or two.
 *
 * That code page belongs to the process, so each `_l` form is the plain one. */
#include "crt.h"

enum { _MS = 1, _MP = 2, _M1 = 4, _M2 = 8, _SBUP = 0x10, _SBLOW = 0x20, SHIFT_JIS = 932 };
enum { _MBC_ILLEGAL = -1, _MBC_SINGLE, _MBC_LEAD, _MBC_TRAIL };

/* Python fills these. The first table starts with the entry for EOF. */
EXPORT byte _mbctype[257] = {0}, _mbcasemap[256] = {0};
int multibyte_code_page;
/* For a double-byte character: its C1 classes, and the character in lower or upper case. */
unsigned host_classify_pair(unsigned code_page, unsigned character);
unsigned host_change_pair_case(unsigned code_page, unsigned character, int upper);

#define WITH_L(type, name, ...) \
    ALSO(name##_l, name); \
    EXPORT type name(__VA_ARGS__)

EXPORT byte *__p__mbctype(void) { return _mbctype; }
EXPORT byte *__p__mbcasemap(void) { return _mbcasemap; }

INLINE int flags_of(unsigned c) { return _mbctype[(byte)c + 1]; }
/* A lead byte before the terminator counts as a character of its own. */
INLINE size_t size_at(const byte *text) { return flags_of(*text) & _M1 && text[1] ? 2 : 1; }
INLINE unsigned character_at(const byte *text) { return size_at(text) == 2 ? text[0] << 8 | text[1] : *text; }

static size_t put(byte *text, unsigned c) {
    if (c > 0xFF) *text++ = c >> 8;
    return *text = c, 1 + (c > 0xFF);
}

static int byte_is(unsigned c, int flags, int classes) {
    return flags_of(c) & flags || locale_of(NULL)->classes[(byte)c] & classes;
}
WITH_L(int, _ismbblead, unsigned c) { return flags_of(c) & _M1; }
WITH_L(int, _ismbbtrail, unsigned c) { return flags_of(c) & _M2; }
WITH_L(int, _ismbbkalnum, unsigned c) { return byte_is(c, _MS, 0); }
WITH_L(int, _ismbbkpunct, unsigned c) { return byte_is(c, _MP, 0); }
WITH_L(int, _ismbbkprint, unsigned c) { return byte_is(c, _MS | _MP, 0); }
WITH_L(int, _ismbbkana, unsigned c) { return multibyte_code_page == SHIFT_JIS && _ismbbkprint(c); }
WITH_L(int, _ismbbalpha, unsigned c) { return byte_is(c, _MS, _ALPHA); }
WITH_L(int, _ismbbalnum, unsigned c) { return byte_is(c, _MS, _ALPHA | _DIGIT); }
WITH_L(int, _ismbbpunct, unsigned c) { return byte_is(c, _MP, _PUNCT); }
WITH_L(int, _ismbbgraph, unsigned c) { return byte_is(c, _MS | _MP, _ALPHA | _DIGIT | _PUNCT); }
WITH_L(int, _ismbbprint, unsigned c) { return byte_is(c, _MS | _MP, _ALPHA | _DIGIT | _PUNCT | _BLANK); }
WITH_L(int, _ismbbblank, unsigned c) { return c == '\t' || byte_is(c, 0, _BLANK); }
WITH_L(int, _ismbclegal, unsigned c) { return c <= 0xFFFF && _ismbblead(c >> 8) && _ismbbtrail(c); }

static int character_is(unsigned c, int flags, int classes) {
    return c > 0xFF ? _ismbclegal(c) && host_classify_pair(multibyte_code_page, c) & classes
                    : byte_is(c, flags, classes);
}
WITH_L(int, _ismbcalpha, unsigned c) { return character_is(c, _MS, _ALPHA); }
WITH_L(int, _ismbcalnum, unsigned c) { return character_is(c, _MS, _ALPHA | _DIGIT); }
WITH_L(int, _ismbcdigit, unsigned c) { return character_is(c, 0, _DIGIT); }
WITH_L(int, _ismbclower, unsigned c) { return character_is(c, _SBLOW, _LOWER); }
WITH_L(int, _ismbcupper, unsigned c) { return character_is(c, _SBUP, _UPPER); }
WITH_L(int, _ismbcspace, unsigned c) { return character_is(c, 0, _SPACE); }
WITH_L(int, _ismbcpunct, unsigned c) { return character_is(c, _MP, _PUNCT); }
WITH_L(int, _ismbcblank, unsigned c) { return c == '\t' || character_is(c, 0, _BLANK); }
WITH_L(int, _ismbcgraph, unsigned c) { return character_is(c, _MS | _MP, _ALPHA | _DIGIT | _PUNCT); }
WITH_L(int, _ismbcprint, unsigned c) { return character_is(c, _MS | _MP, _ALPHA | _DIGIT | _PUNCT | _BLANK); }

static int is_japanese(unsigned c, unsigned first, unsigned last) {
    return multibyte_code_page == SHIFT_JIS && c >= first && c <= last && _ismbclegal(c);
}
WITH_L(int, _ismbchira, unsigned c) { return is_japanese(c, 0x829F, 0x82F1); }
WITH_L(int, _ismbckata, unsigned c) { return is_japanese(c, 0x8340, 0x8396); }
WITH_L(int, _ismbcsymbol, unsigned c) { return is_japanese(c, 0x8141, 0x81AC); }
WITH_L(int, _ismbcl0, unsigned c) { return is_japanese(c, 0x8140, 0x889E); }
WITH_L(int, _ismbcl1, unsigned c) { return is_japanese(c, 0x889F, 0x9872); }
WITH_L(int, _ismbcl2, unsigned c) { return is_japanese(c, 0x989F, 0xEAA4); }
/* Katakana skips the trail byte 0x7F, and has three letters that hiragana lacks. */
WITH_L(unsigned, _mbctokata, unsigned c) { return _ismbchira(c) ? c + 0xA1 + (c >= 0x82DE) : c; }
WITH_L(unsigned, _mbctohira, unsigned c) { return _ismbckata(c) && c <= 0x8393 ? c - 0xA1 - (c > 0x837F) : c; }

WITH_L(unsigned, _mbcjistojms, unsigned c) {
    unsigned row = (c >> 8) - 0x21, cell = (byte)c - 0x21;
    if (multibyte_code_page != SHIFT_JIS) return c;
    if (row >= 94 || cell >= 94) return 0;
    return (row / 2 + (row < 62 ? 0x81 : 0xC1)) << 8 | (row & 1 ? cell + 0x9F : cell + 0x40 + (cell >= 63));
}

WITH_L(unsigned, _mbcjmstojis, unsigned c) {
    unsigned lead = c >> 8, trail = (byte)c, row = (lead - (lead >= 0xE0 ? 0xC1 : 0x81)) * 2 + (trail >= 0x9F);
    if (multibyte_code_page != SHIFT_JIS) return c;
    if (!_ismbclegal(c) || row >= 94) return 0;
    return (row + 0x21) << 8 | ((trail >= 0x9F ? trail - 0x9F : trail - 0x40 - (trail > 0x7F)) + 0x21);
}

static unsigned with_case(unsigned c, int upper) {
    if (c > 0xFF) return host_change_pair_case(multibyte_code_page, c, upper);
    return flags_of(c) & (upper ? _SBLOW : _SBUP) ? _mbcasemap[c] : c;
}
WITH_L(unsigned, _mbctolower, unsigned c) { return with_case(c, 0); }
WITH_L(unsigned, _mbctoupper, unsigned c) { return with_case(c, 1); }

WITH_L(size_t, _mbclen, const byte *text) { return size_at(text); }
WITH_L(unsigned, _mbsnextc, const byte *text) { return character_at(text); }
WITH_L(byte *, _mbsinc, const byte *text) { return (byte *)text + size_at(text); }
WITH_L(void, _mbccpy, byte *target, const byte *source) { memmove(target, source, size_at(source)); }

WITH_L(errno_t, _mbccpy_s, byte *target, size_t capacity, int *copied, const byte *source) {
    if (copied) *copied = 0;
    REQUIRE(target && capacity && source, EINVAL);
    if (size_at(source) > capacity) return *target = 0, invalid_parameter(ERANGE);
    if (copied) *copied = size_at(source);
    return _mbccpy(target, source), 0;
}

/* The size of the first `count` characters. */
WITH_L(size_t, _mbsnbcnt, const byte *text, size_t count) {
    size_t size = 0;
    for (; count && text[size]; count--) size += size_at(text + size);
    return size;
}

/* The number of whole characters in the first `size` bytes. */
WITH_L(size_t, _mbsnccnt, const byte *text, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at < size && text[at] && (at += flags_of(text[at]) & _M1 ? 2 : 1) <= size && text[at - 1];)
        count++;
    return count;
}

WITH_L(size_t, _mbslen, const byte *text) { return _mbsnccnt(text, SIZE_MAX); }
WITH_L(size_t, _mbsnlen, const byte *text, size_t size) {
    return strnlen((char *)text, size) < size ? _mbslen(text) : size;
}
WITH_L(byte *, _mbsninc, const byte *text, size_t count) { return text ? (byte *)text + _mbsnbcnt(text, count) : NULL; }

WITH_L(int, _mbsbtype, const byte *text, size_t index) {
    size_t at = 0;
    while (at < index && text[at]) at += size_at(text + at);
    if (at > index) return _ismbbtrail(text[index]) ? _MBC_TRAIL : _MBC_ILLEGAL;
    return !text[at] ? _MBC_ILLEGAL : _ismbblead(text[at]) ? _MBC_LEAD : _MBC_SINGLE;
}

WITH_L(int, _mbbtype, unsigned c, int before) {
    if (before == _MBC_LEAD) return _ismbbtrail(c) ? _MBC_TRAIL : _MBC_ILLEGAL;
    return _ismbblead(c) ? _MBC_LEAD : _ismbbprint(c) ? _MBC_SINGLE : _MBC_ILLEGAL;
}

WITH_L(int, _ismbslead, const byte *text, const byte *at) { return -(_mbsbtype(text, at - text) == _MBC_LEAD); }
WITH_L(int, _ismbstrail, const byte *text, const byte *at) { return -(at > text && *at && _ismbslead(text, at - 1)); }

/* An odd run of lead bytes before the last byte makes that a trail byte. */
WITH_L(byte *, _mbsdec, const byte *start, const byte *at) {
    if (start >= at) return NULL;
    const byte *run = at - 1;
    while (run > start && _ismbblead(run[-1])) run--;
    return (byte *)at - 1 - ((at - 1 - run) & 1);
}

WITH_L(byte *, _mbschr, const byte *text, unsigned c) {
    for (; character_at(text) != c; text += size_at(text))
        if (!*text) return NULL;
    return (byte *)text;
}

WITH_L(byte *, _mbsrchr, const byte *text, unsigned c) {
    byte *last = NULL;
    while ((text = _mbschr(text, c)) && (last = (byte *)text, *text)) text += size_at(text);
    return last;
}

static size_t span(const byte *text, const byte *set, int members) {
    size_t size = 0;
    while (text[size] && !!_mbschr(set, character_at(text + size)) == members) size += size_at(text + size);
    return size;
}

WITH_L(size_t, _mbsspn, const byte *text, const byte *set) { return span(text, set, 1); }
WITH_L(size_t, _mbscspn, const byte *text, const byte *set) { return span(text, set, 0); }
WITH_L(byte *, _mbsspnp, const byte *text, const byte *set) {
    return *(text += span(text, set, 1)) ? (byte *)text : NULL;
}
WITH_L(byte *, _mbspbrk, const byte *text, const byte *set) {
    return *(text += span(text, set, 0)) ? (byte *)text : NULL;
}

WITH_L(byte *, _mbstok_s, byte *text, const byte *separators, byte **next) {
    REQUIRE(next && separators && (text || *next), NULL);
    text = text ?: *next;
    text += span(text, separators, 1);
    byte *end = text + span(text, separators, 0);
    *next = *end ? end + size_at(end) : end;
    memset(end, 0, *next - end);
    return end == text ? NULL : text;
}

WITH_L(byte *, _mbstok, byte *text, const byte *separators) {
    byte **next = (byte **)&thread_data()->next_token[2];
    return text || *next ? _mbstok_s(text, separators, next) : NULL;
}

/* Over at most `count` characters and `size` bytes. */
static int compare(const byte *a, const byte *b, size_t count, size_t size, int any_case) {
    REQUIRE(!count || !size || (a && b), INT_MAX);
    for (; count && size; count--) {
        unsigned left = size_at(a) > size ? 0 : character_at(a), right = size_at(b) > size ? 0 : character_at(b);
        if (any_case && left != right) left = with_case(left, 0), right = with_case(right, 0);
        if (left != right || !left) return left < right ? -1 : left > right;
        size -= size_at(a), a += size_at(a), b += size_at(b);
    }
    return 0;
}

WITH_L(int, _mbscmp, const byte *a, const byte *b) { return compare(a, b, SIZE_MAX, SIZE_MAX, 0); }
WITH_L(int, _mbsicmp, const byte *a, const byte *b) { return compare(a, b, SIZE_MAX, SIZE_MAX, 1); }
WITH_L(int, _mbsncmp, const byte *a, const byte *b, size_t count) { return compare(a, b, count, SIZE_MAX, 0); }
WITH_L(int, _mbsnicmp, const byte *a, const byte *b, size_t count) { return compare(a, b, count, SIZE_MAX, 1); }
WITH_L(int, _mbsnbcmp, const byte *a, const byte *b, size_t size) { return compare(a, b, SIZE_MAX, size, 0); }
WITH_L(int, _mbsnbicmp, const byte *a, const byte *b, size_t size) { return compare(a, b, SIZE_MAX, size, 1); }

WITH_L(byte *, _mbsstr, const byte *text, const byte *part) {
    for (size_t size = strlen((char *)part); _mbsnbcmp(text, part, size); text += size_at(text))
        if (!*text) return NULL;
    return (byte *)text;
}

/* How much of the first `size` bytes is whole characters. */
static size_t whole(const byte *text, size_t size) { return _mbsnbcnt(text, _mbsnccnt(text, size)); }

WITH_L(byte *, _mbsnbcpy, byte *target, const byte *source, size_t size) {
    size_t used = whole(source, size);
    memmove(target, source, used);
    memset(target + used, 0, size - used);
    return target;
}

WITH_L(byte *, _mbsncpy, byte *target, const byte *source, size_t count) {
    size_t size = _mbsnbcnt(source, count);
    return _mbsnbcpy(target, source, size + count - _mbsnccnt(source, size));
}

char *strcpy(char *, const char *), *strcat(char *, const char *), *strncat(char *, const char *, size_t),
    *_strdup(const char *);
errno_t strncpy_s(char *, size_t, const char *, size_t), strncat_s(char *, size_t, const char *, size_t);

EXPORT char *_mbscpy(char *target, const char *source) { return strcpy(target, source); }
EXPORT char *_mbscat(char *target, const char *source) { return strcat(target, source); }
EXPORT char *_mbsdup(const char *text) { return _strdup(text); }
WITH_L(char *, _mbsnbcat, char *target, const char *source, size_t size) {
    return strncat(target, source, whole((byte *)source, size));
}
WITH_L(char *, _mbsncat, char *target, const char *source, size_t count) {
    return strncat(target, source, _mbsnbcnt((byte *)source, count));
}

/* Runs strncpy_s or strncat_s, and then drops any half character that it left at the end. */
static errno_t securely(errno_t (*copy)(char *, size_t, const char *, size_t), byte *target, size_t capacity,
                        const byte *source, size_t size) {
    errno_t result = copy((char *)target, capacity, (const char *)source, size);
    if (target && capacity) target[whole(target, SIZE_MAX)] = 0;
    return result;
}

static size_t in_bytes(const byte *text, size_t count) {
    return text && count != _TRUNCATE ? _mbsnbcnt(text, count) : count;
}
WITH_L(errno_t, _mbscpy_s, byte *to, size_t capacity, const byte *from) {
    return securely(strncpy_s, to, capacity, from, _TRUNCATE - 1);
}
WITH_L(errno_t, _mbscat_s, byte *to, size_t capacity, const byte *from) {
    return securely(strncat_s, to, capacity, from, _TRUNCATE - 1);
}
WITH_L(errno_t, _mbsnbcpy_s, byte *to, size_t capacity, const byte *from, size_t size) {
    return securely(strncpy_s, to, capacity, from, size);
}
WITH_L(errno_t, _mbsnbcat_s, byte *to, size_t capacity, const byte *from, size_t size) {
    return securely(strncat_s, to, capacity, from, size);
}
WITH_L(errno_t, _mbsncpy_s, byte *to, size_t capacity, const byte *from, size_t count) {
    return _mbsnbcpy_s(to, capacity, from, in_bytes(from, count));
}
WITH_L(errno_t, _mbsncat_s, byte *to, size_t capacity, const byte *from, size_t count) {
    return _mbsnbcat_s(to, capacity, from, in_bytes(from, count));
}

/* Where half of a character would fit, it puts a space. */
WITH_L(byte *, _mbsnbset, byte *text, unsigned c, size_t size) {
    size = strnlen((char *)text, size);
    for (size_t at = 0; at < size;) at += put(text + at, c > 0xFF && at + 1 == size ? ' ' : c);
    return text;
}

WITH_L(byte *, _mbsset, byte *text, unsigned c) { return _mbsnbset(text, c, SIZE_MAX); }
WITH_L(byte *, _mbsnset, byte *text, unsigned c, size_t count) {
    return _mbsnbset(text, c, c > 0xFF ? MIN(count, INT_MAX) * 2 : count);
}

static byte *change_case(byte *text, int upper) {
    REQUIRE(text, NULL);
    for (byte *at = text; *at; at += size_at(at))
        if (with_case(character_at(at), upper) != character_at(at)) put(at, with_case(character_at(at), upper));
    return text;
}

WITH_L(byte *, _mbslwr, byte *text) { return change_case(text, 0); }
WITH_L(byte *, _mbsupr, byte *text) { return change_case(text, 1); }

static errno_t check_ends(byte *text, size_t capacity) {
    REQUIRE(text && capacity, EINVAL);
    return strnlen((char *)text, capacity) < capacity ? 0 : (*text = 0, invalid_parameter(EINVAL));
}

WITH_L(errno_t, _mbslwr_s, byte *text, size_t capacity) { return check_ends(text, capacity) ?: !_mbslwr(text); }
WITH_L(errno_t, _mbsupr_s, byte *text, size_t capacity) { return check_ends(text, capacity) ?: !_mbsupr(text); }
WITH_L(errno_t, _mbsset_s, byte *text, size_t capacity, unsigned c) {
    return check_ends(text, capacity) ?: !_mbsset(text, c);
}
WITH_L(errno_t, _mbsnset_s, byte *text, size_t capacity, unsigned c, size_t count) {
    return check_ends(text, capacity) ?: !_mbsnset(text, c, count);
}
WITH_L(errno_t, _mbsnbset_s, byte *text, size_t capacity, unsigned c, size_t size) {
    return check_ends(text, capacity) ?: !_mbsnbset(text, c, size);
}

WITH_L(char *, _mbsrev, byte *text) {
    char *_strrev(char *);
    for (byte *at = text; *at;) {
        if (size_at(at) == 2) *(wchar_t *)at = character_at(at), at += 2;
        else at++;
    }
    return _strrev((char *)text);
}

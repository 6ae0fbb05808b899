/* The scanf family. */
#include "io.h"
#include "variadic.h"

/* The Universal CRT's callers pass those below WIDE_TEXT. */
enum { SECURE = 1, LEGACY_WIDE_SPECIFIERS = 2, WIDE_TEXT = 0x100 };
enum { LONGEST_REAL = 800, NO_ROOM = -1 };

unsigned digit_value(unsigned);
double parse_real(const void *text, int wide, void *end, _locale_t, int single);

/* A stream, or else text that ends at a zero or after `length` units. */
struct input { FILE *file; const void *text; size_t length, taken; int wide; _locale_t locale; };

static int next(struct input *in) {
    int c;
    if (in->file) c = !in->wide ? get_byte(in->file) : (c = _fgetwc_nolock(in->file)) == WEOF ? EOF : c;
    else c = in->taken < in->length ? (int)unit_at(in->text, in->taken, in->wide) ?: EOF : EOF;
    in->taken += c != EOF;
    return c;
}

static int put_back(struct input *in, int c) {
    if (c == EOF) return c;
    in->taken--;
    if (in->file) in->wide ? _ungetwc_nolock(c, in->file) : _ungetc_nolock(c, in->file);
    return c;
}

static int is_space(const struct input *in, int c) {
    return c != EOF && (in->wide ? iswctype(c, _SPACE) : locale_of(in->locale)->classes[c] & _SPACE);
}

/* Returns what follows, without taking it. */
static int skip_space(struct input *in) {
    int c;
    while (is_space(in, c = next(in))) {}
    return put_back(in, c);
}

/* A field is read one character ahead: `c` is taken, but not yet accepted. */
struct field { struct input *in; unsigned width; int c; };
static void advance(struct field *field) { field->c = field->width ? (field->width--, next(field->in)) : EOF; }

static int scan_integer(struct field *field, unsigned base, uint64_t *result) {
    int negative = field->c == '-', digits = 0;
    if (negative || field->c == '+') advance(field);
    if (field->c == '0' && (!base || base == 16)) {
        advance(field), digits++;
        if ((field->c | 0x20) == 'x') advance(field), base = 16;
        base = base ?: 8;
    }
    uint64_t value = 0;
    base = base ?: 10;
    for (; digit_value(field->c) < base; advance(field), digits++) value = value * base + digit_value(field->c);
    *result = negative ? -value : value;
    return digits;
}

struct token { struct field *field; size_t length; char text[LONGEST_REAL]; };

static int keep(struct token *token, int wanted) {
    if (!wanted || token->length == LONGEST_REAL - 1) return 0;
    token->text[token->length++] = token->field->c;
    return advance(token->field), 1;
}

static int keep_word(struct token *token, const char *word) {
    while (*word && keep(token, (token->field->c | 0x20) == *word)) word++;
    return !*word;
}

static int keep_digits(struct token *token, unsigned base) {
    int count = 0;
    while (keep(token, token->field->c < 0x80 && digit_value(token->field->c) < base)) count++;
    return count;
}

static int keep_real(struct token *token) {
    const int *c = &token->field->c;
    keep(token, *c == '+' || *c == '-');
    if (UNIVERSAL && (*c | 0x20) == 'i')
        return keep_word(token, "inf") && ((*c | 0x20) != 'i' || keep_word(token, "inity"));
    if (UNIVERSAL && (*c | 0x20) == 'n')
        return keep_word(token, "nan") && (!keep(token, *c == '(') || (keep_digits(token, 36), keep(token, *c == ')')));
    int digits = keep(token, *c == '0'), base = digits && UNIVERSAL && keep_word(token, "x") ? 16 : 10;
    digits += keep_digits(token, base);
    if (keep(token, *c == locale_of(token->field->in->locale)->decimal_point)) digits += keep_digits(token, base);
    if (digits && keep_word(token, base == 16 ? "p" : "e")) keep(token, *c == '+' || *c == '-'), keep_digits(token, 10);
    return digits;
}

static int scan_real(struct field *field, void *target, int single) {
    struct token token;
    token.field = field, token.length = 0;
    if (!keep_real(&token)) return 0;
    token.text[token.length] = 0;
    double value = parse_real(token.text, 0, NULL, field->in->locale, single);
    if (target && single) *(float *)target = value;
    else if (target) *(double *)target = value;
    return 1;
}

/* The text between the brackets of %[. */
struct set { const void *format; size_t first, end; int negated; };

static int in_set(const struct set *set, int wide, unsigned c) {
    for (size_t at = set->first; at < set->end; at++) {
        unsigned low = unit_at(set->format, at, wide), high = low;
        if (at + 2 < set->end && unit_at(set->format, at + 1, wide) == '-') high = unit_at(set->format, at += 2, wide);
        if (c >= MIN(low, high) && c <= MAX(low, high)) return !set->negated;
    }
    return set->negated;
}

/* Converts the current character to the target's width. Returns the number of units. */
static int convert(struct field *field, int wide, void *result) {
    const struct locale *locale = locale_of(field->in->locale);
    if (wide == field->in->wide) return set_unit(result, 0, wide, field->c), 1;
    int size;
    if (wide) {
        byte bytes[4] = {field->c};
        for (int count = 1; (size = decode_character(locale, bytes, count, result)) < 0 && count < locale->mb_cur_max;)
            bytes[count++] = next(field->in);
    } else {
        size = encode_character(locale, field->c, result);
    }
    if (size < 0) set_unit(result, 0, wide, '?');
    return wide || size < 0 ? 1 : size;
}

static int scan_text(struct field *field, int conversion, const struct set *set, void *target, size_t capacity,
                     int wide) {
    size_t length = 0, ends = conversion != 'c';
    for (; field->c != EOF; advance(field)) {
        if (conversion == 's' ? is_space(field->in, field->c)
                              : conversion == '[' && !in_set(set, field->in->wide, field->c))
            break;
        byte units[8];
        int count = convert(field, wide, units);
        if (target && length + count + ends > capacity)
            return capacity ? set_unit(target, 0, wide, 0) : (void)0, NO_ROOM;
        if (target) memcpy((byte *)target + (length << wide), units, count << wide);
        length += count;
    }
    if (target && length && ends) set_unit(target, length, wide, 0);
    return length > 0;
}

enum size { DEFAULT = 4, CHAR = 1, SHORT = 2, QUAD = 8, LONG = 4 | 0x10, SIZE_BYTES = 0xF };

static enum size take_size(const void *format, int wide, size_t *at) {
    unsigned c = unit_at(format, *at, wide), following = c ? unit_at(format, *at + 1, wide) : 0;
    ++*at;
    if (c == 'h') return following == 'h' ? (++*at, UNIVERSAL ? CHAR : SHORT) : SHORT;
    if (c == 'l') return following == 'l' ? (++*at, QUAD) : LONG;
    if (c == 'L' || c == 'w') return LONG;
    if (c == 'j') return QUAD;
    if (c == 'I' && (following == '6' || following == '3')) return *at += 2, following == '6' ? QUAD : DEFAULT;
    return *at -= c != 'I' && c != 'z' && c != 't', DEFAULT;
}

static int scan(struct input *in, int options, const void *format, va_list arguments) {
    REQUIRE(format && (in->file || in->text), EOF);
    void **argument = (void **)arguments;
    int wide = in->wide, assigned = 0, converted = 0;
    unsigned c;
    for (size_t at = 0; (c = unit_at(format, at++, wide));) {
        if (is_space(in, c)) {
            skip_space(in);
            continue;
        }
        if (c != '%' || unit_at(format, at, wide) == '%') {
            if (c == '%') at++, skip_space(in);
            int found = next(in);
            if (found != c) return put_back(in, found) == EOF && !converted ? EOF : assigned;
            continue;
        }
        int stores = unit_at(format, at, wide) != '*';
        struct field field = {in};
        for (at += !stores; (c = unit_at(format, at, wide)) - '0' <= 9; at++) field.width = field.width * 10 + c - '0';
        enum size size = take_size(format, wide, &at);
        unsigned conversion = unit_at(format, at++, wide), kind = conversion == '[' ? '[' : conversion | 0x20;
        void *target = stores ? *argument++ : NULL;
        REQUIRE(target || !stores, converted ? assigned : EOF);
        if (conversion == 'n') {
            if (target) memcpy(target, &(uint64_t){in->taken}, size & SIZE_BYTES);
            continue;
        }
        if (kind != 'c' && kind != '[') skip_space(in);
        field.width = field.width ?: kind == 'c' ? 1 : SIZE_MAX;
        advance(&field);
        if (field.c == EOF) return converted ? assigned : EOF;

        int matched = 0;
        uint64_t value;
        struct set set = {format};
        switch (kind) {
        case 'd': case 'u': case 'i': case 'o': case 'x': case 'p':
            matched = scan_integer(&field,
                                   kind == 'i'                  ? 0
                                   : kind == 'o'                ? 8
                                   : kind == 'x' || kind == 'p' ? 16
                                                                : 10,
                                   &value);
            if (matched && target) memcpy(target, &value, size & SIZE_BYTES);
            break;
        case 'a':
        case 'e':
        case 'f':
        case 'g': matched = scan_real(&field, target, size != LONG && size != QUAD); break;
        case '[':
            set.first = at += set.negated = unit_at(format, at, wide) == '^';
            while ((c = unit_at(format, at, wide)) && (c != ']' || at == set.first)) at++;
            if (!c) break;
            set.end = at++;
            /* fall through */
        case 'c': case 's': {
            int natural = wide && options & LEGACY_WIDE_SPECIFIERS;
            int to_wide = size == LONG ? 1 : size == SHORT ? 0 : kind != conversion ? !natural : natural;
            matched = scan_text(&field, kind, &set, target, target && options & SECURE ? (size_t)*argument++ : SIZE_MAX,
                                to_wide);
        }
        }
        put_back(in, field.c);
        if (matched == NO_ROOM) errno = ENOMEM;
        if (matched <= 0) break;
        converted++, assigned += stores;
    }
    return assigned;
}

static int from_stream(int options, FILE *file, const void *format, _locale_t locale, va_list arguments) {
    REQUIRE(file, EOF);
    HOLD(lock_of(file));
    return scan(&(struct input){file, .wide = !!(options & WIDE_TEXT), .locale = locale}, options, format, arguments);
}

static int from_text(int options, const void *text, size_t length, const void *format, _locale_t locale,
                     va_list arguments) {
    return scan(&(struct input){NULL, text, length, 0, !!(options & WIDE_TEXT), locale}, options, format, arguments);
}

#define OLD LEGACY_WIDE_SPECIFIERS
#define FAMILY(w, wide) \
    FORMS(, w##scanf, (), from_stream, OLD | wide, stdin) \
    FORMS(, w##scanf_s, (), from_stream, OLD | wide | SECURE, stdin) \
    FORMS(, f##w##scanf, (FILE *file,), from_stream, OLD | wide, file) \
    FORMS(, f##w##scanf_s, (FILE *file,), from_stream, OLD | wide | SECURE, file) \
    FORMS(, s##w##scanf, (const void *text,), from_text, OLD | wide, text, SIZE_MAX) \
    FORMS(, s##w##scanf_s, (const void *text,), from_text, OLD | wide | SECURE, text, SIZE_MAX) \
    FORMS(_, sn##w##scanf, (const void *text, size_t length,), from_text, OLD | wide, text, length) \
    FORMS(_, sn##w##scanf_s, (const void *text, size_t length,), from_text, OLD | wide | SECURE, text, length) \
    COMMON(vf##w##scanf, (FILE *file,), from_stream, wide, file) \
    COMMON(vs##w##scanf, (const void *text, size_t length,), from_text, wide, text, length)

FAMILY(, 0)
FAMILY(w, WIDE_TEXT)

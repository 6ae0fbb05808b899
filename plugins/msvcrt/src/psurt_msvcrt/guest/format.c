/* Formatting for the printf family. Only floating-point numbers need the host. */
#include "format.h"

/* Writes the sign and digits, and returns their length. */
int host_format_real(uint64_t bits, int conversion, int precision, int alternate, int options, int point, char *result);

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };
enum size { DEFAULT, CHAR, SHORT, LONG, QUAD, WIDE };
enum { MOST_POSITIONS = 100, LONGEST_REAL = 350, OLD_PRECISION_LIMIT = 512, PRECISION_LIMIT = 1 << 24 };

struct field {
    int flags, width, precision, conversion;
    enum size size;
    int position, width_position, precision_position; /* from 1; -1 for the next argument; 0 for none */
};

static int count_output = -1; /* until it is set, it depends on the version */

EXPORT int _get_printf_count_output(void) { return count_output < 0 ? crt_version < 80 : count_output; }

EXPORT int _set_printf_count_output(int enable) {
    int before = _get_printf_count_output();
    count_output = !!enable;
    return before;
}

INLINE int is_wide(const struct output *out) { return !!(out->options & WIDE_TEXT); }

/* Room for up to `wanted` more units. */
static size_t make_room(struct output *out, size_t wanted) {
    if (out->used == out->capacity && out->flush) {
        if (!out->flush(out)) out->failed = 1, out->flush = NULL;
        else out->used = 0;
    }
    return MIN(wanted, out->capacity - out->used);
}

/* The text is of the output's width, or ASCII. */
static void emit(struct output *out, const void *text, size_t length, int wide) {
    out->total += length;
    for (size_t part; length && (part = make_room(out, length)); length -= part, out->used += part) {
        if (wide == is_wide(out)) memcpy((byte *)out->buffer + (out->used << wide), text, part << wide);
        else
            for (size_t i = 0; i < part; i++) ((wchar_t *)out->buffer)[out->used + i] = ((const byte *)text)[i];
        text = (const byte *)text + (part << wide);
    }
}

static void repeat(struct output *out, char c, int count) {
    if (count <= 0) return;
    for (out->total += count; count && make_room(out, 1); count--) set_unit(out->buffer, out->used++, is_wide(out), c);
}

static void emit_number(struct output *out, const struct field *field, const char *prefix, int prefix_length, int zeros,
                        const char *digits, int length) {
    int padding = field->width - prefix_length - zeros - length;
    if (padding > 0 && !(field->flags & (LEFT | ZEROS))) repeat(out, ' ', padding);
    if (prefix_length) emit(out, prefix, prefix_length, 0);
    if (padding > 0 && (field->flags & (LEFT | ZEROS)) == ZEROS) zeros += padding;
    if (zeros) repeat(out, '0', zeros);
    emit(out, digits, length, 0);
    if (field->flags & LEFT) repeat(out, ' ', padding);
}

INLINE char sign_of(const struct field *field, int negative) {
    return negative ? '-' : field->flags & PLUS ? '+' : field->flags & SPACE ? ' ' : 0;
}

static void emit_integer(struct output *out, struct field *field, va_list argument) {
    int conversion = field->conversion, is_signed = conversion == 'd' || conversion == 'i', word = *(int *)argument;
    if (conversion == 'p') conversion = 'X', field->precision = 8;
    uint64_t value = field->size == QUAD    ? *(uint64_t *)argument
                     : field->size == SHORT ? (is_signed ? (short)word : (unsigned short)word)
                     : field->size == CHAR  ? (is_signed ? (signed char)word : (byte)word)
                     : is_signed            ? (uint64_t)word
                                            : (unsigned)word;
    char prefix[2] = {is_signed ? sign_of(field, (int64_t)value < 0) : 0, conversion}, digits[24];
    int prefix_length = !!prefix[0];
    if (prefix[0] == '-') value = -value;
    char *end = digits + sizeof digits, *first = end;
    if (conversion == 'o') {
        for (; value; value >>= 3) *--first = '0' + (value & 7);
    } else if (conversion == 'x' || conversion == 'X') {
        if (value && field->flags & ALTERNATE) prefix[0] = '0', prefix_length = 2;
        for (; value; value >>= 4) *--first = (value & 15) + ((value & 15) < 10 ? '0' : conversion - 'X' + 'A' - 10);
    } else {
        for (uint64_t tens; value >> 32; value = tens) tens = value / 10, *--first = '0' + (value - tens * 10);
        for (unsigned rest = value; rest; rest /= 10) *--first = '0' + rest % 10;
    }
    if (field->precision >= 0) field->flags &= ~ZEROS;
    int zeros = (field->precision < 0 ? 1 : field->precision) - (end - first);
    zeros = MAX(zeros, conversion == 'o' && field->flags & ALTERNATE);
    emit_number(out, field, prefix, prefix_length, zeros, first, end - first);
}

static void emit_real(struct output *out, struct field *field, va_list argument, const struct locale *locale) {
    char small[LONGEST_REAL + OLD_PRECISION_LIMIT], *text = small;
    int precision = UNIVERSAL ? field->precision : MIN(field->precision, OLD_PRECISION_LIMIT);
    if (precision > OLD_PRECISION_LIMIT) text = precision <= PRECISION_LIMIT ? malloc(precision + LONGEST_REAL) : NULL;
    if (!text) {
        out->failed = 1, errno = ENOMEM;
        return;
    }
    int length = host_format_real(*(uint64_t *)argument, field->conversion, precision, field->flags & ALTERNATE,
                                  out->options, locale->decimal_point, text);
    char *digits = text + (*text == '-'), prefix[3] = {sign_of(field, digits != text)};
    int prefix_length = !!prefix[0];
    if (*digits > '9') field->flags &= ~ZEROS; /* inf and nan */
    else if ((field->conversion | 0x20) == 'a')
        prefix[prefix_length++] = *digits++, prefix[prefix_length++] = *digits++;
    emit_number(out, field, prefix, prefix_length, 0, digits, text + length - digits);
    if (text != small) free(text);
}

/* Converts text of the other width, or with no output only measures it. */
static int convert(struct output *out, const void *text, int wide, size_t length, size_t limit,
                   const struct locale *locale) {
    size_t total = 0;
    while (length && total < limit) {
        union { wchar_t unit; byte bytes[8]; } result;
        int size = wide ? encode_character(locale, *(const wchar_t *)text, result.bytes)
                        : decode_character(locale, text, length, &result.unit);
        if (size < 0) return -1;
        int made = wide ? size : 1, taken = wide ? 1 : size;
        if (total + made > limit) break;
        if (out) emit(out, &result, made, !wide);
        total += made, length -= taken, text = (const byte *)text + (taken << wide);
    }
    return total;
}

static void emit_text(struct output *out, struct field *field, va_list argument, const struct locale *locale) {
    int conversion = field->conversion, natural = is_wide(out) && out->options & LEGACY_WIDE_SPECIFIERS;
    int wide = field->size == LONG || field->size == WIDE     ? 1
               : field->size == SHORT                         ? 0
               : conversion == 'S' || conversion == 'C'       ? !natural
                                                              : natural;
    const void *text = *(void **)argument;
    size_t limit = field->precision < 0 ? INT_MAX : field->precision, length;
    if ((conversion | 0x20) == 'c') {
        text = argument, length = 1, limit = INT_MAX;
    } else {
        const struct { unsigned short size, capacity; void *text; } *counted = conversion == 'Z' ? text : NULL;
        if (counted) text = counted->text;
        if (!text) text = "(null)", wide = 0, counted = NULL;
        size_t most = !wide && is_wide(out) && limit < INT_MAX / 4 ? limit * locale->mb_cur_max : limit;
        length = counted ? MIN((size_t)counted->size >> wide, limit) : wide ? wcsnlen(text, most) : strnlen(text, most);
    }
    int size = wide == is_wide(out) ? (int)length : convert(NULL, text, wide, length, limit, locale);
    if (size < 0) {
        if ((conversion | 0x20) == 'c' && !UNIVERSAL) return;
        out->failed = 1, errno = EILSEQ;
    }
    if (wide) size = MIN(size, (int)length); /* the width counts wide characters, not their bytes */
    if (!(field->flags & LEFT)) repeat(out, field->flags & ZEROS ? '0' : ' ', field->width - size);
    if (wide == is_wide(out)) emit(out, text, length, wide);
    else convert(out, text, wide, length, limit, locale);
    if (field->flags & LEFT) repeat(out, ' ', field->width - size);
}

struct cursor { const void *text; size_t at; int wide; };
INLINE unsigned peek(const struct cursor *cursor, int ahead) {
    return unit_at(cursor->text, cursor->at + ahead, cursor->wide);
}
INLINE int take(struct cursor *cursor, unsigned c) { return peek(cursor, 0) == c ? (cursor->at++, 1) : 0; }

static int take_number(struct cursor *cursor) {
    int number = 0;
    for (unsigned digit; (digit = peek(cursor, 0) - '0') <= 9; cursor->at++)
        number = number < INT_MAX / 10 ? number * 10 + digit : INT_MAX;
    return number;
}

static int take_position(struct cursor *cursor, int options) {
    if (!(options & POSITIONAL)) return -1;
    size_t start = cursor->at;
    int position = take_number(cursor);
    if (position && take(cursor, '$')) return position;
    return cursor->at = start, -1;
}

static enum size take_size(struct cursor *cursor, int options) {
    unsigned c = peek(cursor, 0);
    int c99 = UNIVERSAL;
    cursor->at++;
    if (c == 'h') return take(cursor, 'h') && c99 ? CHAR : SHORT;
    if (c == 'l') return take(cursor, 'l') ? QUAD : LONG;
    if (c == 'w') return WIDE;
    if (c == 'j' && c99) return QUAD;
    if (c == 'I' && peek(cursor, 0) == '6' && peek(cursor, 1) == '4') return cursor->at += 2, QUAD;
    if (c == 'I' && peek(cursor, 0) == '3' && peek(cursor, 1) == '2') return cursor->at += 2, DEFAULT;
    if (c == 'I' || c == 'L' || ((c == 'z' || c == 't') && c99)) return DEFAULT;
    if ((c == 'F' || c == 'N') && options & LEGACY_MSVCRT) return take_size(cursor, options); /* far and near */
    return cursor->at--, DEFAULT;
}

/* Starts after the percent sign. */
static void parse_field(struct cursor *cursor, int options, struct field *field) {
    *field = (struct field){.precision = -1, .position = take_position(cursor, options)};
    for (;; cursor->at++) {
        unsigned c = peek(cursor, 0);
        int flag = c == '-' ? LEFT : c == '+' ? PLUS : c == ' ' ? SPACE : c == '#' ? ALTERNATE : c == '0' ? ZEROS : 0;
        if (!flag) break;
        field->flags |= flag;
    }
    if (take(cursor, '*')) field->width_position = take_position(cursor, options);
    else field->width = take_number(cursor);
    if (take(cursor, '.')) {
        if (take(cursor, '*')) field->precision_position = take_position(cursor, options);
        else field->precision = take_number(cursor);
    }
    field->size = take_size(cursor, options);
    if ((field->conversion = peek(cursor, 0))) cursor->at++;
}

enum kind { UNKNOWN, INTEGER, REAL, TEXT, STORE_COUNT };

static enum kind kind_of(const struct field *field) {
    switch (field->conversion) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'p': return INTEGER;
    case 'e': case 'E': case 'f': case 'F': case 'g': case 'G': case 'a': case 'A': return REAL;
    case 'c': case 'C': case 's': case 'S': case 'Z': return TEXT;
    case 'n': return STORE_COUNT;
    default: return UNKNOWN;
    }
}

INLINE int argument_size(const struct field *field, enum kind kind) {
    return kind == REAL || (kind == INTEGER && field->size == QUAD) ? 8 : 4;
}

/* Finds each numbered argument's offset. Returns false if a number is too high. */
static int locate_arguments(struct cursor cursor, int options, unsigned short *offsets) {
    byte sizes[MOST_POSITIONS + 1];
    memset(sizes, 4, sizeof sizes);
    for (struct field field; peek(&cursor, 0);) {
        if (!take(&cursor, '%')) {
            cursor.at++;
            continue;
        }
        parse_field(&cursor, options, &field);
        if (MAX(field.position, MAX(field.width_position, field.precision_position)) > MOST_POSITIONS) return 0;
        if (field.position > 0) sizes[field.position] = argument_size(&field, kind_of(&field));
    }
    for (int position = 1, offset = 0; position <= MOST_POSITIONS; offset += sizes[position++])
        offsets[position] = offset;
    return 1;
}

int format_text(struct output *out, const void *format, _locale_t given, va_list first) {
    const struct locale *locale = locale_of(given);
    struct cursor cursor = {format, 0, is_wide(out)};
    unsigned short offsets[MOST_POSITIONS + 1];
    va_list next = first;
    REQUIRE(format && (!(out->options & POSITIONAL) || locate_arguments(cursor, out->options, offsets)), -1);
#define ARGUMENT(position, size) ((position) > 0 ? first + offsets[position] : (next += (size)) - (size))

    while (!out->failed) {
        size_t start = cursor.at, end = start;
        unsigned c;
        while ((c = unit_at(format, end, cursor.wide)) && c != '%') end++;
        if (end > start) emit(out, (const byte *)format + (start << cursor.wide), end - start, cursor.wide);
        if (!c) break;
        cursor.at = end + 1;

        struct field field;
        parse_field(&cursor, out->options, &field);
        if (field.width_position) field.width = *(int *)ARGUMENT(field.width_position, 4);
        if (field.width < 0) field.flags |= LEFT, field.width = -(unsigned)field.width & INT_MAX;
        if (field.precision_position) field.precision = *(int *)ARGUMENT(field.precision_position, 4);
        enum kind kind = kind_of(&field);
        if (kind == UNKNOWN) {
            REQUIRE(field.conversion == '%' || !(out->options & SECURE), -1);
            if (field.conversion) emit(out, &field.conversion, 1, cursor.wide);
            continue;
        }
        va_list argument = ARGUMENT(field.position, argument_size(&field, kind));
        if (kind == INTEGER) emit_integer(out, &field, argument);
        else if (kind == TEXT) emit_text(out, &field, argument, locale);
        else if (kind == REAL) emit_real(out, &field, argument, locale);
        else {
            REQUIRE(_get_printf_count_output() && !(out->options & SECURE), -1);
            uint64_t total = out->total;
            memcpy(*(void **)argument, &total,
                   field.size == QUAD    ? 8
                   : field.size == SHORT ? 2
                   : field.size == CHAR  ? 1
                                         : 4);
        }
    }
    if (out->flush && out->used && !out->flush(out)) return -1;
    return out->failed || out->total > INT_MAX ? -1 : (int)out->total;
}

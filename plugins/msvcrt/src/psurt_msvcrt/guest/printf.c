/* The printf family: where the text goes, and how each member reports a buffer that is too small. */
#include "format.h"
#include "variadic.h"

enum { _TWO_DIGIT_EXPONENT = 1, CHUNK = 512 };
static unsigned output_format;

EXPORT unsigned _get_output_format(void) { return output_format; }

EXPORT unsigned _set_output_format(unsigned format) {
    REQUIRE(!(format & ~_TWO_DIGIT_EXPONENT), output_format);
    return __atomic_exchange_n(&output_format, format, __ATOMIC_RELAXED);
}

/* How the runtimes before the Universal CRT behave. */
static int legacy(void) {
    int exponents = output_format ? 0 : THREE_DIGIT_EXPONENTS;
    return LEGACY_TERMINATION | LEGACY_WIDE_SPECIFIERS | LEGACY_MSVCRT | SEVENTEEN_DIGITS | exponents;
}

int legacy_format_options(void) { return legacy(); }

static int flush_to_stream(struct output *out) {
    if (out->options & WIDE_TEXT) return write_wide(out->buffer, out->used, out->file);
    return write_bytes(out->buffer, out->used, out->file) == out->used;
}

static int to_stream(int options, FILE *file, const void *format, _locale_t locale, va_list arguments) {
    REQUIRE(file, -1);
    wchar_t chunk[CHUNK];
    HOLD(lock_of(file));
    return format_text(&(struct output){chunk, CHUNK, 0, 0, flush_to_stream, file, options}, format, locale, arguments);
}

/* With no buffer, it only counts. */
static int to_buffer(int options, void *buffer, size_t capacity, const void *format, _locale_t locale,
                     va_list arguments) {
    REQUIRE(buffer || !capacity, -1);
    struct output out = {buffer, capacity, .options = options};
    int wide = !!(options & WIDE_TEXT), length = format_text(&out, format, locale, arguments);
    if (!buffer) return length;
    if (out.used < capacity) return set_unit(buffer, out.used, wide, 0), length;
    if (options & LEGACY_TERMINATION && !(options & STANDARD_SNPRINTF)) return out.total > capacity ? -1 : length;
    if (capacity) set_unit(buffer, capacity - 1, wide, 0);
    return options & STANDARD_SNPRINTF ? length : capacity && length >= 0 ? -2 : -1;
}

/* Always terminates, and returns -1 if it had to cut the text. */
static int to_buffer_cut(int options, void *buffer, size_t capacity, const void *format, _locale_t locale,
                         va_list arguments) {
    int length =
        to_buffer(options & ~(LEGACY_TERMINATION | STANDARD_SNPRINTF), buffer, capacity, format, locale, arguments);
    return MAX(length, -1);
}

static int to_buffer_securely(int options, void *buffer, size_t capacity, size_t count, const void *format,
                              _locale_t locale, va_list arguments) {
    if (!count && !buffer && !capacity) return 0;
    REQUIRE(buffer && capacity, -1);
    options = (options | SECURE) & ~(LEGACY_TERMINATION | STANDARD_SNPRINTF);
    int length = to_buffer(options, buffer, count < capacity ? count + 1 : capacity, format, locale, arguments);
    if (length >= 0) return length;
    if (length == -2 && (count < capacity || count == _TRUNCATE)) return -1;
    set_unit(buffer, 0, !!(options & WIDE_TEXT), 0);
    if (length == -2) invalid_parameter(ERANGE);
    return -1;
}

void report(const char *format, ...) {
    char text[2048];
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    to_buffer_cut(legacy(), text, sizeof text, format, NULL, arguments);
    if (find_descriptor(2) && find_descriptor(2)->encoding == ANSI) _write(2, text, strlen(text));
}

#define FAMILY(w, wide) \
    FORMS(, w##printf, (), to_stream, legacy() | wide, stdout) \
    FORMS(, w##printf_s, (), to_stream, legacy() | wide | SECURE, stdout) \
    FORMS(_, w##printf_p, (), to_stream, legacy() | wide | POSITIONAL, stdout) \
    FORMS(, f##w##printf, (FILE *file,), to_stream, legacy() | wide, file) \
    FORMS(, f##w##printf_s, (FILE *file,), to_stream, legacy() | wide | SECURE, file) \
    FORMS(_, f##w##printf_p, (FILE *file,), to_stream, legacy() | wide | POSITIONAL, file) \
    FORMS(, s##w##printf_s, (void *text, size_t size,), to_buffer_securely, legacy() | wide, text, size, \
          _TRUNCATE - 1) \
    FORMS(_, s##w##printf_p, (void *text, size_t size,), to_buffer_cut, legacy() | wide | POSITIONAL, text, size) \
    FORMS(_, sn##w##printf, (void *text, size_t size,), to_buffer, legacy() | wide, text, size) \
    FORMS(_, sn##w##printf_s, (void *text, size_t size, size_t count,), to_buffer_securely, legacy() | wide, text, \
          size, count) \
    FORMS(_, sc##w##printf, (), to_buffer, legacy() | wide, NULL, 0) \
    FORMS(_, sc##w##printf_p, (), to_buffer, legacy() | wide | POSITIONAL, NULL, 0) \
    COMMON(vf##w##printf, (FILE *file,), to_stream, wide, file) \
    COMMON(vf##w##printf_s, (FILE *file,), to_stream, wide | SECURE, file) \
    COMMON(vf##w##printf_p, (FILE *file,), to_stream, wide | POSITIONAL, file) \
    COMMON(vs##w##printf, (void *text, size_t size,), to_buffer, wide, text, size) \
    COMMON(vs##w##printf_s, (void *text, size_t size,), to_buffer_securely, wide, text, size, _TRUNCATE - 1) \
    COMMON(vs##w##printf_p, (void *text, size_t size,), to_buffer_cut, wide | POSITIONAL, text, size) \
    COMMON(vsn##w##printf_s, (void *text, size_t size, size_t count,), to_buffer_securely, wide, text, size, count)

FAMILY(, 0)
FAMILY(w, WIDE_TEXT)

/* The exported swprintf takes no size: the standard one is an inline function over _vswprintf_c_l. */
FORMS(, sprintf, (void *text,), to_buffer, legacy(), text, INT_MAX)
FORMS(_, swprintf_c, (void *text, size_t size,), to_buffer_cut, legacy() | WIDE_TEXT, text, size)
FORMS(_, snprintf_c, (void *text, size_t size,), to_buffer_cut, legacy(), text, size)
WITH_DOTS(swprintf, (void *text,), to_buffer(legacy() | WIDE_TEXT, text, INT_MAX, format, locale, arguments))
WITH_LIST(vswprintf, (void *text,), to_buffer(legacy() | WIDE_TEXT, text, INT_MAX, format, locale, arguments))
WITH_LOCALE(__swprintf_l, __vswprintf_l, (void *text,),
            to_buffer(legacy() | WIDE_TEXT, text, INT_MAX, format, locale, arguments))
ALSO(_swprintf, swprintf);
ALSO(_vswprintf, vswprintf);
ALSO(_vswprintf_l, _vswprintf_c_l);
ALSO(vsnprintf, _vsnprintf);
ALSO(vsnprintf_s, _vsnprintf_s);

/* The engine behind every printf. */
#pragma once
#include "io.h"

/* The Universal CRT's callers pass those below WIDE_TEXT. */
enum {
    LEGACY_TERMINATION = 1, STANDARD_SNPRINTF = 2, LEGACY_WIDE_SPECIFIERS = 4, LEGACY_MSVCRT = 8,
    THREE_DIGIT_EXPONENTS = 0x10, STANDARD_ROUNDING = 0x20,
    WIDE_TEXT = 0x100, POSITIONAL = 0x200, SECURE = 0x400, SEVENTEEN_DIGITS = 0x800,
};

/* Text goes into `buffer`. When that is full, `flush` empties it; without one, the rest is only counted. */
struct output {
    void *buffer;
    size_t capacity, used, total;
    int (*flush)(struct output *);
    FILE *file;
    int options, failed;
};

/* Returns the length of all the text, or -1. */
int format_text(struct output *, const void *format, _locale_t, va_list);

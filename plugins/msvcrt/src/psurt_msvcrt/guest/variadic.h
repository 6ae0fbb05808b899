/* Macros that make the many forms of a printf or scanf function. */
#pragma once

/* A member has up to four forms: with `...` or a va_list, and with or without a locale. `call` uses them all. */
#define LIST(...) __VA_ARGS__
#define WITH_LIST(name, parameters, call) \
    EXPORT int name(LIST parameters const void *format, va_list arguments) { \
        _locale_t locale = NULL; \
        return call; \
    }
#define WITH_DOTS(name, parameters, call) \
    EXPORT int name(LIST parameters const void *format, ...) { \
        _locale_t locale = NULL; \
        __builtin_va_list arguments; \
        __builtin_va_start(arguments, format); \
        return call; \
    }
#define WITH_LOCALE(dots, listed, parameters, call) \
    EXPORT int listed(LIST parameters const void *format, _locale_t locale, va_list arguments) { return call; } \
    EXPORT int dots(LIST parameters const void *format, _locale_t locale, ...) { \
        __builtin_va_list arguments; \
        __builtin_va_start(arguments, locale); \
        return call; \
    }
/* FORMS(_, snprintf, ...) makes _snprintf, _vsnprintf, _snprintf_l and _vsnprintf_l. */
#define FORMS(prefix, name, parameters, function, ...) \
    WITH_DOTS(prefix##name, parameters, function(__VA_ARGS__, format, locale, arguments)) \
    WITH_LIST(prefix##v##name, parameters, function(__VA_ARGS__, format, locale, arguments)) \
    WITH_LOCALE(_##name##_l, _v##name##_l, parameters, function(__VA_ARGS__, format, locale, arguments))

/* The Universal CRT's headers turn every member into a call of one of these. */
#define COMMON(name, parameters, function, ...) \
    EXPORT int __stdio_common_##name(uint64_t options, LIST parameters const void *format, _locale_t locale, \
                                     va_list arguments) { \
        return function((byte)options | __VA_ARGS__, format, locale, arguments); \
    }

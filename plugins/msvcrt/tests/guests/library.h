/* What the guests for both runtimes share. */
#pragma once
#include <check.h>
#include <errno.h>
#include <wchar.h>
#include <windows.h>

#ifdef _UCRT
#define EITHER(old, universal) (universal)
#else
#define EITHER(old, universal) (old)
#endif

#define CHECK_WIDE(actual, expected) CHECK(!wcscmp(actual, expected))
#define CHECK_ERRNO(call, result, error) (errno = 0, CHECK_EQ(call, result), CHECK_EQ(errno, error))

static int invalid_parameters;
static void count_invalid(const wchar_t *e, const wchar_t *f, const wchar_t *s, unsigned l, uintptr_t r) {
    invalid_parameters++;
}

/* msvcrt.dll returns from an invalid parameter, where the Universal CRT needs a handler to. */
static void survive_invalid_parameters(void) { _set_invalid_parameter_handler(count_invalid); }

/* Checks for guest tests. A failed one is printed, and the test goes on; end main with `return DONE();`. */
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int checks_run, checks_failed;

static inline int check_that(int holds, int line, const char *text) {
    checks_run++;
    if (!holds) checks_failed++, printf("line %d: %s\n", line, text), fflush(stdout);
    return holds;
}

static inline int check_number(unsigned actual, unsigned expected, int line, const char *text) {
    if (actual != expected) printf("line %d: got %d (%#x), expected %d (%#x)\n", line, actual, actual, expected, expected);
    return check_that(actual == expected, line, text);
}

static inline int check_text(const char *actual, const char *expected, int line, const char *text) {
    int same = actual && !strcmp(actual, expected);
    if (!same) printf("line %d: got \"%s\", expected \"%s\"\n", line, actual ? actual : "(null)", expected);
    return check_that(same, line, text);
}

#define CHECK(condition) check_that(!!(condition), __LINE__, #condition)
/* Compares 32 bits: numbers, handles or pointers. */
#define CHECK_EQ(actual, expected) check_number((unsigned)(actual), (unsigned)(expected), __LINE__, #actual)
#define CHECK_STR(actual, expected) check_text(actual, expected, __LINE__, #actual)
/* The call returns `result` and sets the last error. */
#define CHECK_FAILS(call, result, error) (SetLastError(0xdead), CHECK_EQ(call, result), CHECK_EQ(GetLastError(), error))
/* For a check that follows Microsoft's documentation where Wine does not. Give the reason. */
#define UNLESS_WINE(reason) if (!getenv("PSURT_TEST_WINE"))
#define DONE() (printf("%d checks, %d failed\n", checks_run, checks_failed), checks_failed || !checks_run)

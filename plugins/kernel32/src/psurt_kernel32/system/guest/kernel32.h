/* What all of this folder's code shares. windows.h would declare these functions as imports. */
#pragma once
#include <psurt_guest.h>

#define WINAPI __stdcall
#define INLINE static inline __attribute__((always_inline))
/* Keeps rare work out of a hot function, which then needs no frame of its own. */
#define RARE static __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define REPLACE(place, expected, value) __sync_bool_compare_and_swap(place, expected, value)
#define NULL ((void *)0)

typedef unsigned DWORD;
typedef int BOOL, LONG;
typedef long long LONGLONG;

enum { TEB_FIBER = 0x10, TEB_STACK_ALLOCATION = 0xE0C, TEB_FLS_DATA = 0xFB4 };
enum { ERROR_INVALID_PARAMETER = 87 };

INLINE DWORD fail(DWORD error) {
    TEB_WORD(TEB_LAST_ERROR) = error;
    return 0;
}

/* What the parts of the runtime share. Every runtime DLL is its own copy of this code, with its own state. */
#pragma once
#include <psurt_guest.h>

#include "kernel32.h"

typedef __SIZE_TYPE__ size_t;
typedef unsigned short wchar_t;
typedef unsigned char byte;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef int errno_t;
typedef char *va_list;

#define NULL ((void *)0)
#define INLINE static inline __attribute__((always_inline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define INT_MAX 0x7FFFFFFF
#define SIZE_MAX 0xFFFFFFFFu
#define _TRUNCATE SIZE_MAX
#define LAST_ERROR TEB_WORD(TEB_LAST_ERROR)
/* Exports one more name for a function of the same file. */
#define ALSO(name, target) \
    __asm__(".section .drectve\n.ascii \" -export:" #name "\"\n.text\n.globl _" #name "\n.set _" #name ", _" #target)

/* 60 for msvcrt.dll, 70 to 120 for msvcr70 to msvcr120, and 140 for the Universal CRT. */
extern int crt_version;
#define UNIVERSAL (crt_version >= 140)

/* A string of either width, for code that serves a narrow and a wide function. */
INLINE unsigned unit_at(const void *text, size_t index, int wide) {
    return wide ? ((const wchar_t *)text)[index] : ((const byte *)text)[index];
}

INLINE void set_unit(void *text, size_t index, int wide, unsigned unit) {
    if (wide) ((wchar_t *)text)[index] = unit;
    else ((byte *)text)[index] = unit;
}

/* Errors */

enum {
    ENOENT = 2, EBADF = 9, ECHILD = 10, EAGAIN = 11, ENOMEM = 12, EACCES = 13, EEXIST = 17, EINVAL = 22, EMFILE = 24,
    ENOSPC = 28, EDOM = 33, ERANGE = 34, EDEADLOCK = 36, EILSEQ = 42, STRUNCATE = 80,
};

typedef void (*invalid_parameter_handler)(const wchar_t *, const wchar_t *, const wchar_t *, unsigned, unsigned);
typedef void (*procedure)(void);

/* Python knows the fields up to `locale`: see ThreadData in runtime.py. */
struct thread_data {
    int error;
    DWORD os_error;
    unsigned seed;
    const struct locale *locale; /* null unless the thread has its own */
    void *next_token[3]; /* for strtok, wcstok and _mbstok */
    invalid_parameter_handler on_invalid_parameter;
    procedure on_terminate, on_unexpected;
    void (*translator)(unsigned, void *);
    struct exception_record *exception; /* the C++ exception being handled */
    void *exception_context;
    int uncaught;
    struct catch_frame *catches;
    void (*fault_handlers[3])(int, int);
    void *fault_pointers;
    int fpe_code;
    HANDLE own_handle;
};

struct thread_data *thread_data(void);
#define errno (thread_data()->error)
/* These return -1. */
int fail(int error);
int fail_as_windows(DWORD os_error);
/* Sets errno, and calls the handler, which may end the process. Returns `error`. */
errno_t invalid_parameter(errno_t error);
#define REQUIRE(condition, result) \
    do { \
        if (__builtin_expect(!(condition), 0)) return invalid_parameter(EINVAL), (result); \
    } while (0)

/* Locks. Programs pass these numbers to _lock. */

enum { SIGNAL_LOCK, STREAM_TABLE_LOCK, LOCALE_LOCK = 12, EXIT_LOCK = 8, DESCRIPTOR_TABLE_LOCK = 11, STREAM_LOCKS = 16 };
enum { LOCK_COUNT = 48 };
extern CRITICAL_SECTION crt_locks[LOCK_COUNT];
INLINE void leave_lock(CRITICAL_SECTION **lock) { LeaveCriticalSection(*lock); }
/* Holds a lock to the end of the block. */
#define HOLD(lock) \
    CRITICAL_SECTION *held __attribute__((cleanup(leave_lock))) = (lock); \
    EnterCriticalSection(held)

/* Locales, which Python makes and which never change. See LocaleData in locales.py. */

enum {
    _UPPER = 1, _LOWER = 2, _DIGIT = 4, _SPACE = 8, _PUNCT = 0x10, _CONTROL = 0x20, _BLANK = 0x40, _HEX = 0x80,
    _ALPHA = 0x103, _LEADBYTE = 0x8000,
};

struct locale {
    const unsigned short *classes; /* the Universal CRT's headers read the first three fields */
    int mb_cur_max;
    unsigned code_page; /* 0 for the C locale */
    const byte *lower, *upper;
    void *lconv;
    int decimal_point;
};

typedef struct { const struct locale *locale; void *multibyte; } *_locale_t;
extern const struct locale *global_locale;
extern int has_thread_locales;

INLINE const struct locale *locale_of(_locale_t given) {
    if (given) return given->locale;
    return has_thread_locales && thread_data()->locale ? thread_data()->locale : global_locale;
}

/* One character, in the locale's code page. They return the number of bytes, or -1. */
int decode_character(const struct locale *, const byte *bytes, size_t size, wchar_t *result);
int encode_character(const struct locale *, wchar_t character, byte *result);
int iswctype(wchar_t, unsigned short);

/* A path in UTF-16, converted into `buffer` if it is narrow. Null, with errno set, if it is missing or too long. */
typedef wchar_t path_buffer[MAX_PATH * 2];
const wchar_t *wide_path(const void *path, int wide, path_buffer buffer);

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
void *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
size_t strnlen(const char *, size_t);
int strcmp(const char *, const char *);
char *strchr(const char *, int);
size_t wcslen(const wchar_t *);
size_t wcsnlen(const wchar_t *, size_t);
wchar_t *_wcsdup(const wchar_t *);
int raise(int);
_Noreturn void abort(void);
_Noreturn void _exit(int);
_Noreturn void terminate(void);
/* Writes to standard error, unbuffered. */
void report(const char *format, ...);

enum {
    SIGINT = 2,
    SIGILL = 4,
    SIGABRT_COMPAT = 6,
    SIGFPE = 8,
    SIGSEGV = 11,
    SIGTERM = 15,
    SIGBREAK = 21,
    SIGABRT = 22
};

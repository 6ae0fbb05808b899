/* <conio.h>: the console itself, whatever the standard streams lead to. */
#include "format.h"
#include "variadic.h"

enum { KEY_EVENT = 1, ENHANCED_KEY = 0x100, FIRST_NAVIGATION_KEY = 0x3B, LAST_NAVIGATION_KEY = 0x58, NOTHING = -1 };
typedef struct {
    unsigned short type;
    BOOL down;
    unsigned short repeats, key, scan;
    wchar_t character;
    DWORD state;
} INPUT_RECORD;

BOOL WINAPI ReadConsoleInputW(HANDLE, INPUT_RECORD *, DWORD, DWORD *);
BOOL WINAPI PeekConsoleInputW(HANDLE, INPUT_RECORD *, DWORD, DWORD *);
BOOL WINAPI WriteConsoleA(HANDLE, const void *, DWORD, DWORD *, void *);
BOOL WINAPI WriteConsoleW(HANDLE, const void *, DWORD, DWORD *, void *);
BOOL WINAPI GetConsoleMode(HANDLE, DWORD *);
BOOL WINAPI SetConsoleMode(HANDLE, DWORD);
int legacy_format_options(void);

static int pushed_back = NOTHING;

static HANDLE console(int output) {
    static HANDLE handles[2];
    if (!handles[output])
        handles[output] = CreateFileW(output ? L"CONOUT$" : L"CONIN$", GENERIC_READ | GENERIC_WRITE,
                                      FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    return handles[output];
}

static int is_key(const INPUT_RECORD *event) {
    int is_special = event->scan >= FIRST_NAVIGATION_KEY && event->scan <= LAST_NAVIGATION_KEY;
    return event->type == KEY_EVENT && event->down && (event->character || is_special);
}

EXPORT int _kbhit(void) {
    INPUT_RECORD event;
    DWORD count;
    while (pushed_back == NOTHING) {
        if (!PeekConsoleInputW(console(0), &event, 1, &count) || !count) return 0;
        if (is_key(&event)) break;
        ReadConsoleInputW(console(0), &event, 1, &count);
    }
    return 1;
}

/* A function key or an arrow comes as a prefix and then its scan code. */
EXPORT int _getwch(void) {
    if (pushed_back != NOTHING) return __atomic_exchange_n(&pushed_back, NOTHING, __ATOMIC_RELAXED);
    INPUT_RECORD event;
    DWORD count, mode;
    if (!GetConsoleMode(console(0), &mode)) return WEOF;
    SetConsoleMode(console(0), 0);
    while ((count = ReadConsoleInputW(console(0), &event, 1, &count) ? count : 0) && !is_key(&event)) {}
    SetConsoleMode(console(0), mode);
    if (!count) return WEOF;
    return event.character ?: (pushed_back = event.scan, event.state & ENHANCED_KEY ? 0xE0 : 0);
}

static int write_console(const void *text, size_t length, int wide) {
    DWORD count;
    return (wide ? WriteConsoleW : WriteConsoleA)(console(1), text, length, &count, NULL);
}

EXPORT int _putwch(wchar_t c) { return write_console(&c, 1, 1) ? c : WEOF; }
EXPORT int _putch(int c) { return write_console(&c, 1, 0) ? c : EOF; }
EXPORT int _cputs(const char *text) { return write_console(text, strlen(text), 0) ? 0 : -1; }
EXPORT int _cputws(const wchar_t *text) { return write_console(text, wcslen(text), 1) ? 0 : -1; }

EXPORT int _getwche(void) {
    int echoes = pushed_back == NOTHING, c = _getwch();
    return c != WEOF && echoes && pushed_back == NOTHING ? _putwch(c) : c;
}

static int narrowed(int c) { return c == WEOF ? EOF : c > 0xFF ? '?' : c; }
EXPORT int _getch(void) { return narrowed(_getwch()); }
EXPORT int _getche(void) { return narrowed(_getwche()); }
EXPORT int _ungetwch(wchar_t c) { return c == WEOF || pushed_back != NOTHING ? WEOF : (pushed_back = c); }
EXPORT int _ungetch(int c) { return c == EOF ? EOF : narrowed(_ungetwch((byte)c)); }
ALSO(_getch_nolock, _getch);
ALSO(_getche_nolock, _getche);
ALSO(_getwch_nolock, _getwch);
ALSO(_getwche_nolock, _getwche);
ALSO(_putch_nolock, _putch);
ALSO(_putwch_nolock, _putwch);
ALSO(_ungetch_nolock, _ungetch);
ALSO(_ungetwch_nolock, _ungetwch);

static int flush_to_console(struct output *out) {
    return write_console(out->buffer, out->used, out->options & WIDE_TEXT);
}

static int to_console(int options, const void *format, _locale_t locale, va_list arguments) {
    wchar_t chunk[256];
    return format_text(&(struct output){chunk, COUNT(chunk), 0, 0, flush_to_console, NULL, options}, format, locale,
                       arguments);
}

#define CONSOLE_COMMON(name, extra) \
    EXPORT int __conio_common_##name(uint64_t options, const void *format, _locale_t locale, va_list arguments) { \
        return to_console((byte)options | extra, format, locale, arguments); \
    }
#define FAMILY(w, wide) \
    FORMS(_, c##w##printf, (), to_console, legacy_format_options() | wide) \
    FORMS(_, c##w##printf_s, (), to_console, legacy_format_options() | wide | SECURE) \
    FORMS(_, c##w##printf_p, (), to_console, legacy_format_options() | wide | POSITIONAL) \
    CONSOLE_COMMON(vc##w##printf, wide) \
    CONSOLE_COMMON(vc##w##printf_s, wide | SECURE) \
    CONSOLE_COMMON(vc##w##printf_p, wide | POSITIONAL)

FAMILY(, 0)
FAMILY(w, WIDE_TEXT)

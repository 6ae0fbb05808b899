/* Start-up and exit: the variables that Python fills as the DLL loads, initialisers, and the exit tables. */
#include "io.h"

extern DWORD thread_slot;
extern HANDLE crt_heap;
void attach_classes(void);
int crt_version;

#define VARIABLE(type, name, address_function, value) \
    EXPORT type name = value; \
    EXPORT type *address_function(void) { return &name; }
#define GETTER(type, function, name) \
    EXPORT errno_t function(type *result) { \
        REQUIRE(result, EINVAL); \
        return *result = name, 0; \
    }

VARIABLE(int, __argc, __p___argc, 0)
VARIABLE(char **, __argv, __p___argv, NULL)
VARIABLE(wchar_t **, __wargv, __p___wargv, NULL)
VARIABLE(char *, _acmdln, __p__acmdln, NULL)
VARIABLE(wchar_t *, _wcmdln, __p__wcmdln, NULL)
VARIABLE(char *, _pgmptr, __p__pgmptr, NULL)
VARIABLE(wchar_t *, _wpgmptr, __p__wpgmptr, NULL)
VARIABLE(char **, _environ, __p__environ, NULL)
VARIABLE(wchar_t **, _wenviron, __p__wenviron, NULL)
VARIABLE(char **, __initenv, __p___initenv, NULL)
VARIABLE(wchar_t **, __winitenv, __p___winitenv, NULL)
VARIABLE(int, _fmode, __p__fmode, 0)
VARIABLE(int, _commode, __p__commode, 0)
VARIABLE(unsigned, _osplatform, __p__osplatform, 2)
VARIABLE(unsigned, _osver, __p__osver, 7601)
VARIABLE(unsigned, _winver, __p__winver, 0x601)
VARIABLE(unsigned, _winmajor, __p__winmajor, 6)
VARIABLE(unsigned, _winminor, __p__winminor, 1)
VARIABLE(int, _timezone, __p__timezone, 0)
VARIABLE(int, _daylight, __p__daylight, 0)
VARIABLE(int, _dstbias, __p__dstbias, 0)
ALSO(__timezone, __p__timezone);
ALSO(__daylight, __p__daylight);
ALSO(__dstbias, __p__dstbias);
GETTER(char *, _get_pgmptr, _pgmptr)
GETTER(wchar_t *, _get_wpgmptr, _wpgmptr)
GETTER(char **, _get_environ, _environ)
GETTER(wchar_t **, _get_wenviron, _wenviron)
GETTER(int, _get_fmode, _fmode ?: _O_TEXT)
GETTER(unsigned, _get_osplatform, _osplatform)
GETTER(unsigned, _get_osver, _osver)
GETTER(unsigned, _get_winver, _winver)
GETTER(unsigned, _get_winmajor, _winmajor)
GETTER(unsigned, _get_winminor, _winminor)
GETTER(int, _get_timezone, _timezone)
GETTER(int, _get_daylight, _daylight)
GETTER(int, _get_dstbias, _dstbias)

static char zone_names[2][64];
EXPORT char *_tzname[2] = {zone_names[0], zone_names[1]};
EXPORT char **__p__tzname(void) { return _tzname; }
ALSO(__tzname, __p__tzname);

EXPORT int _adjust_fdiv = 0; /* the processor has no Pentium division bug */
EXPORT char **_get_initial_narrow_environment(void) { return __initenv; }
EXPORT wchar_t **_get_initial_wide_environment(void) { return __winitenv; }

EXPORT errno_t _set_fmode(int mode) {
    REQUIRE(mode == _O_TEXT || mode == _O_BINARY || mode == _O_WTEXT, EINVAL);
    return _fmode = mode, 0;
}

static int app_type;
EXPORT void __set_app_type(int type) { app_type = type; }
ALSO(_set_app_type, __set_app_type);
EXPORT int _query_app_type(void) { return app_type; }

void crt_attach(void) {
    crt_heap = GetProcessHeap();
    thread_slot = TlsAlloc();
    for (int i = 0; i < LOCK_COUNT; i++) InitializeCriticalSection(&crt_locks[i]);
    attach_descriptors();
    attach_classes();
}

EXPORT void _initterm(procedure *first, procedure *end) {
    for (; first < end; first++)
        if (*first) (*first)();
}

EXPORT int _initterm_e(int (**first)(void), int (**end)(void)) {
    int result = 0;
    for (; first < end && !result; first++)
        if (*first) result = (*first)();
    return result;
}

typedef struct { procedure *first, *last, *end; } _onexit_table_t;
static _onexit_table_t at_exit, at_quick;
static void(WINAPI *thread_local_destructor)(void *, DWORD, void *);
static int left_streams_alone;

EXPORT int _initialize_onexit_table(_onexit_table_t *table) {
    if (!table) return -1;
    if (table->first == table->end) table->first = table->last = table->end = NULL;
    return 0;
}

EXPORT int _register_onexit_function(_onexit_table_t *table, procedure function) {
    if (!table) return -1;
    HOLD(&crt_locks[EXIT_LOCK]);
    if (table->last == table->end) {
        size_t used = table->last - table->first, capacity = used * 2 + 32;
        procedure *grown = realloc(table->first, capacity * sizeof *grown);
        if (!grown) return -1;
        *table = (_onexit_table_t){grown, grown + used, grown + capacity};
    }
    *table->last++ = function;
    return 0;
}

/* A function may register others, which then run next. */
EXPORT int _execute_onexit_table(_onexit_table_t *table) {
    if (!table) return -1;
    HOLD(&crt_locks[EXIT_LOCK]);
    while (table->last > table->first) {
        procedure function = *--table->last;
        if (function) function();
    }
    free(table->first);
    table->first = table->last = table->end = NULL;
    return 0;
}

/* A DLL keeps its own table, which starts as a block from malloc. */
EXPORT procedure __dllonexit(procedure function, procedure **first, procedure **last) {
    size_t used = *last - *first;
    procedure *grown = realloc(*first, (used + 32) / 32 * 32 * sizeof *grown);
    if (!grown) return NULL;
    *first = grown, *last = grown + used + 1;
    return grown[used] = function;
}

EXPORT int atexit(procedure function) { return _register_onexit_function(&at_exit, function); }
ALSO(_crt_atexit, atexit);
EXPORT int _crt_at_quick_exit(procedure function) { return _register_onexit_function(&at_quick, function); }
EXPORT procedure _onexit(procedure function) { return function && !atexit(function) ? function : NULL; }

EXPORT void _register_thread_local_exe_atexit_callback(void(WINAPI *callback)(void *, DWORD, void *)) {
    thread_local_destructor = callback;
}

EXPORT void _cexit(void) {
    void(WINAPI * destructor)(void *, DWORD, void *) = thread_local_destructor;
    thread_local_destructor = NULL;
    if (destructor) destructor(NULL, 0, NULL);
    _execute_onexit_table(&at_exit);
    fflush(NULL);
}

EXPORT void _c_exit(void) { left_streams_alone = 1; }

EXPORT _Noreturn void exit(int code) {
    _cexit();
    ExitProcess(code);
}

EXPORT _Noreturn void _exit(int code) {
    _c_exit();
    ExitProcess(code);
}
ALSO(_Exit, _exit);

EXPORT _Noreturn void quick_exit(int code) {
    _execute_onexit_table(&at_quick);
    _exit(code);
}

/* A program that calls ExitProcess itself still has its streams flushed. */
void crt_detach(void) {
    if (!left_streams_alone) flush_at_exit();
}

EXPORT _Noreturn void _amsg_exit(int number) {
    report("\nruntime error R6%03d\n", number);
    _exit(255);
}

enum { _WRITE_ABORT_MSG = 1, _CALL_REPORTFAULT = 2, _REPORT_ERRMODE = 3 };
static unsigned abort_behavior = _WRITE_ABORT_MSG | _CALL_REPORTFAULT;
static int error_mode;

EXPORT unsigned _set_abort_behavior(unsigned flags, unsigned mask) {
    unsigned before = abort_behavior;
    abort_behavior = (before & ~mask) | (flags & mask);
    return before;
}

/* Messages go to standard error in every mode, since there may be no display for a message box. */
EXPORT int _set_error_mode(unsigned mode) {
    REQUIRE(mode <= _REPORT_ERRMODE, -1);
    return mode == _REPORT_ERRMODE ? error_mode : __atomic_exchange_n(&error_mode, mode, __ATOMIC_RELAXED);
}

EXPORT _Noreturn void abort(void) {
    if (abort_behavior & _WRITE_ABORT_MSG) report("\nabnormal program termination\n");
    raise(SIGABRT);
    _exit(3);
}

EXPORT void _assert(const char *expression, const char *file, unsigned line) {
    report("Assertion failed: %s, file %s, line %u\n", expression, file, line);
    abort();
}

EXPORT void _wassert(const wchar_t *expression, const wchar_t *file, unsigned line) {
    report("Assertion failed: %ls, file %ls, line %u\n", expression, file, line);
    abort();
}

static procedure on_pure_call;
EXPORT procedure _get_purecall_handler(void) { return on_pure_call; }
EXPORT procedure _set_purecall_handler(procedure handler) {
    return __atomic_exchange_n(&on_pure_call, handler, __ATOMIC_RELAXED);
}

EXPORT void _purecall(void) {
    if (on_pure_call) on_pure_call();
    report("\nruntime error R6025\n- pure virtual function call\n");
    if (UNIVERSAL) abort();
    _exit(255);
}

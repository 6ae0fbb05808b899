/* _beginthread and its kin, and the old names for some kernel32 functions. */
#include "crt.h"

struct start { void *function, *argument; HANDLE handle; };

EXPORT _Noreturn void _endthreadex(unsigned code) { ExitThread(code); }

/* A thread from _beginthread closes its own handle. */
EXPORT _Noreturn void _endthread(void) {
    if (thread_data()->own_handle) CloseHandle(thread_data()->own_handle);
    ExitThread(0);
}

static DWORD WINAPI run_thread(void *block) {
    struct start start = *(struct start *)block;
    free(block);
    thread_data()->own_handle = start.handle;
    ((void (*)(void *))start.function)(start.argument);
    _endthread();
}

EXPORT HANDLE _beginthread(void (*function)(void *), unsigned stack_size, void *argument) {
    REQUIRE(function, INVALID_HANDLE_VALUE);
    struct start *start = malloc(sizeof *start);
    if (!start) return INVALID_HANDLE_VALUE;
    HANDLE handle = CreateThread(NULL, stack_size, run_thread, start, CREATE_SUSPENDED, NULL);
    if (!handle) return fail_as_windows(LAST_ERROR), free(start), INVALID_HANDLE_VALUE;
    *start = (struct start){function, argument, handle};
    ResumeThread(handle);
    return handle;
}

EXPORT HANDLE _beginthreadex(void *security, unsigned stack_size, DWORD(WINAPI *function)(void *), void *argument,
                             unsigned flags, unsigned *id) {
    REQUIRE(function, NULL);
    return CreateThread(security, stack_size, function, argument, flags, id) ?: (fail_as_windows(LAST_ERROR), NULL);
}

EXPORT DWORD __threadid(void) { return TEB_WORD(TEB_THREAD_ID); }
EXPORT HANDLE __threadhandle(void) { return (HANDLE)-2; }
EXPORT DWORD _getpid(void) { return TEB_WORD(TEB_PROCESS_ID); }
EXPORT void _sleep(DWORD milliseconds) { Sleep(milliseconds ?: 1); }

DWORD WINAPI SetErrorMode(DWORD);
HANDLE WINAPI LoadLibraryA(const char *);
BOOL WINAPI FreeLibrary(HANDLE);
void *WINAPI GetProcAddress(HANDLE, const char *);

EXPORT void _seterrormode(int mode) { SetErrorMode(mode); }
EXPORT HANDLE _loaddll(const char *name) { return LoadLibraryA(name); }
EXPORT int _unloaddll(HANDLE module) { return FreeLibrary(module) ? 0 : LAST_ERROR; }
EXPORT void *_getdllprocaddr(HANDLE module, const char *name, int ordinal) {
    return GetProcAddress(module, name ?: (const char *)ordinal);
}

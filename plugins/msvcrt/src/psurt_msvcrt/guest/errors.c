/* Each thread's data, errno, the invalid parameter handler, and the numbered locks. */
#include "crt.h"

enum { TLS_MINIMUM_AVAILABLE = 64, STATUS_INVALID_CRUNTIME_PARAMETER = 0xC0000417 };

struct thread_data *host_new_thread_data(void);
_Static_assert(sizeof(struct thread_data) <= 128, "runtime.py allocates no more");
int host_errno_for(DWORD os_error);
_Noreturn void host_stop_for_invalid_parameter(DWORD code);

DWORD thread_slot;
CRITICAL_SECTION crt_locks[LOCK_COUNT];
static invalid_parameter_handler on_invalid_parameter;

EXPORT int _sys_nerr = 43;
EXPORT const char *_sys_errlist[44] = {0};
EXPORT int *__sys_nerr(void) { return &_sys_nerr; }
EXPORT const char **__sys_errlist(void) { return _sys_errlist; }

static __attribute__((noinline)) struct thread_data *find_thread_data(void) {
    DWORD last_error = LAST_ERROR;
    struct thread_data *data = TlsGetValue(thread_slot);
    if (!data) TlsSetValue(thread_slot, data = host_new_thread_data());
    LAST_ERROR = last_error;
    return data;
}

struct thread_data *thread_data(void) {
    void *data = thread_slot < TLS_MINIMUM_AVAILABLE ? (void *)TEB_WORD(TEB_TLS_SLOTS + 4 * thread_slot) : NULL;
    return data ? data : find_thread_data();
}

int fail(int error) {
    errno = error;
    return -1;
}

int fail_as_windows(DWORD os_error) {
    thread_data()->os_error = os_error;
    return fail(host_errno_for(os_error));
}

EXPORT void _dosmaperr(DWORD os_error) { fail_as_windows(os_error); }
EXPORT int *_errno(void) { return &errno; }
EXPORT DWORD *__doserrno(void) { return &thread_data()->os_error; }
EXPORT errno_t _set_errno(int error) { return errno = error, 0; }
EXPORT errno_t _set_doserrno(DWORD error) { return thread_data()->os_error = error, 0; }

EXPORT errno_t _get_errno(int *error) {
    REQUIRE(error, EINVAL);
    return *error = errno, 0;
}

EXPORT errno_t _get_doserrno(DWORD *error) {
    REQUIRE(error, EINVAL);
    return *error = thread_data()->os_error, 0;
}

EXPORT _Noreturn void _invoke_watson(void) { host_stop_for_invalid_parameter(STATUS_INVALID_CRUNTIME_PARAMETER); }

EXPORT void _invalid_parameter(const wchar_t *expression, const wchar_t *function, const wchar_t *file, unsigned line,
                               unsigned reserved) {
    invalid_parameter_handler handler = thread_data()->on_invalid_parameter ?: on_invalid_parameter;
    if (handler) handler(expression, function, file, line, reserved);
    else if (crt_version >= 80) _invoke_watson();
}

EXPORT void _invalid_parameter_noinfo(void) { _invalid_parameter(NULL, NULL, NULL, 0, 0); }

EXPORT void _invalid_parameter_noinfo_noreturn(void) {
    _invalid_parameter_noinfo();
    _invoke_watson();
}

errno_t invalid_parameter(errno_t error) {
    errno = error;
    _invalid_parameter_noinfo();
    return error;
}

EXPORT invalid_parameter_handler _get_invalid_parameter_handler(void) { return on_invalid_parameter; }

EXPORT invalid_parameter_handler _set_invalid_parameter_handler(invalid_parameter_handler handler) {
    return __atomic_exchange_n(&on_invalid_parameter, handler, __ATOMIC_RELAXED);
}

EXPORT invalid_parameter_handler _get_thread_local_invalid_parameter_handler(void) {
    return thread_data()->on_invalid_parameter;
}

EXPORT invalid_parameter_handler _set_thread_local_invalid_parameter_handler(invalid_parameter_handler handler) {
    return __atomic_exchange_n(&thread_data()->on_invalid_parameter, handler, __ATOMIC_RELAXED);
}

EXPORT void _lock(unsigned number) { EnterCriticalSection(&crt_locks[number % LOCK_COUNT]); }
EXPORT void _unlock(unsigned number) { LeaveCriticalSection(&crt_locks[number % LOCK_COUNT]); }
EXPORT void _lock_locales(void) { _lock(LOCALE_LOCK); }
EXPORT void _unlock_locales(void) { _unlock(LOCALE_LOCK); }

/* What a thread or a fiber keeps for itself. thread_local.py hands out the slots. */
#include "kernel32.h"

enum { TLS_DIRECT = 64, TLS_SLOTS = 1088, FLS_SLOTS = 512 };

DWORD *host_tls_expansion(void), *host_fls_values(void);

unsigned char fls_taken[FLS_SLOTS];
DWORD pointer_cookie;

EXPORT DWORD WINAPI GetLastError(void) { return TEB_WORD(TEB_LAST_ERROR); }
EXPORT void WINAPI SetLastError(DWORD error) { TEB_WORD(TEB_LAST_ERROR) = error; }
EXPORT DWORD WINAPI GetCurrentThreadId(void) { return TEB_WORD(TEB_THREAD_ID); }
EXPORT DWORD WINAPI GetCurrentProcessId(void) { return TEB_WORD(TEB_PROCESS_ID); }
EXPORT DWORD WINAPI GetCurrentProcess(void) { return -1; }
EXPORT DWORD WINAPI GetCurrentThread(void) { return -2; }

EXPORT DWORD WINAPI TlsGetValue(DWORD index) {
    TEB_WORD(TEB_LAST_ERROR) = 0;
    if (LIKELY(index < TLS_DIRECT)) return TEB_WORD(TEB_TLS_SLOTS + 4 * index);
    if (index >= TLS_SLOTS) return fail(ERROR_INVALID_PARAMETER);
    DWORD *values = (DWORD *)TEB_WORD(TEB_TLS_EXPANSION);
    return values ? values[index - TLS_DIRECT] : 0;
}

EXPORT BOOL WINAPI TlsSetValue(DWORD index, DWORD value) {
    if (LIKELY(index < TLS_DIRECT)) {
        TEB_WORD(TEB_TLS_SLOTS + 4 * index) = value;
        return 1;
    }
    if (index >= TLS_SLOTS) return fail(ERROR_INVALID_PARAMETER);
    DWORD *values = (DWORD *)TEB_WORD(TEB_TLS_EXPANSION) ?: host_tls_expansion();
    if (values) values[index - TLS_DIRECT] = value;
    return values != NULL;
}

EXPORT DWORD WINAPI FlsGetValue(DWORD index) {
    if (UNLIKELY(index - 1 >= FLS_SLOTS - 1)) return fail(ERROR_INVALID_PARAMETER);
    DWORD *values = (DWORD *)TEB_WORD(TEB_FLS_DATA);
    TEB_WORD(TEB_LAST_ERROR) = 0;
    return LIKELY(values) ? values[index] : 0;
}

EXPORT BOOL WINAPI FlsSetValue(DWORD index, DWORD value) {
    if (UNLIKELY(index >= FLS_SLOTS || !fls_taken[index])) return fail(ERROR_INVALID_PARAMETER);
    DWORD *values = (DWORD *)TEB_WORD(TEB_FLS_DATA) ?: host_fls_values();
    if (values) values[index] = value;
    return values != NULL;
}

EXPORT DWORD WINAPI EncodePointer(DWORD pointer) {
    DWORD mixed = pointer ^ pointer_cookie;
    return mixed >> (pointer_cookie & 31) | mixed << (-pointer_cookie & 31);
}

EXPORT DWORD WINAPI DecodePointer(DWORD encoded) {
    return (encoded << (pointer_cookie & 31) | encoded >> (-pointer_cookie & 31)) ^ pointer_cookie;
}

/* Locks that nobody else wants. locks.py queues the threads that have to wait, and explains the words. */
#include "kernel32.h"

typedef struct {
    void *debug_info;
    volatile LONG state, depth;
    volatile DWORD owner;
    DWORD semaphore, spin_count;
} CRITICAL_SECTION;

enum { SECTION_FREE = -1, SECTION_HELD = -2, SPIN_COUNT_MASK = 0x00FFFFFF };
enum { SRW_HELD = 1, SRW_WAITERS = 2, SRW_READER = 0x10 };
enum { ONCE_STATE = 3, ONCE_DONE = 2 };

void host_enter_section(CRITICAL_SECTION *), host_leave_section(CRITICAL_SECTION *);
BOOL host_try_section(CRITICAL_SECTION *);
void WINAPI host_AcquireSRWLockExclusive(volatile DWORD *), WINAPI host_ReleaseSRWLockExclusive(volatile DWORD *);
void WINAPI host_AcquireSRWLockShared(volatile DWORD *), WINAPI host_ReleaseSRWLockShared(volatile DWORD *);
void WINAPI host_WakeConditionVariable(DWORD *), WINAPI host_WakeAllConditionVariable(DWORD *);
BOOL WINAPI host_InitOnceExecuteOnce(DWORD *, void *, void *, DWORD *);
BOOL WINAPI host_InitOnceBeginInitialize(DWORD *, DWORD, BOOL *, DWORD *);

INLINE BOOL initialize(CRITICAL_SECTION *section, DWORD spin_count) {
    /* -1 says that there is no debugging record. Programs take null to mean "not initialised". */
    *section = (CRITICAL_SECTION){(void *)-1, SECTION_FREE, 0, 0, 0, spin_count & SPIN_COUNT_MASK};
    return 1;
}

EXPORT void WINAPI InitializeCriticalSection(CRITICAL_SECTION *section) { initialize(section, 0); }

EXPORT BOOL WINAPI InitializeCriticalSectionAndSpinCount(CRITICAL_SECTION *section, DWORD spin_count) {
    return initialize(section, spin_count);
}

EXPORT BOOL WINAPI InitializeCriticalSectionEx(CRITICAL_SECTION *section, DWORD spin_count, DWORD flags) {
    return initialize(section, spin_count);
}

EXPORT DWORD WINAPI SetCriticalSectionSpinCount(CRITICAL_SECTION *section, DWORD spin_count) {
    return __sync_lock_test_and_set(&section->spin_count, spin_count & SPIN_COUNT_MASK);
}

/* It stays usable, since destructors that run late still enter deleted sections. */
EXPORT void WINAPI DeleteCriticalSection(CRITICAL_SECTION *section) {
    *section = (CRITICAL_SECTION){.state = SECTION_FREE};
}

INLINE BOOL enter_at_once(CRITICAL_SECTION *section) {
    DWORD self = TEB_WORD(TEB_THREAD_ID);
    if (LIKELY(REPLACE(&section->state, SECTION_FREE, SECTION_HELD))) {
        section->owner = self;
        section->depth = 1;
        return 1;
    }
    if (section->owner != self) return 0;
    section->depth++;
    return 1;
}

EXPORT void WINAPI EnterCriticalSection(CRITICAL_SECTION *section) {
    if (UNLIKELY(!enter_at_once(section))) host_enter_section(section);
}

EXPORT BOOL WINAPI TryEnterCriticalSection(CRITICAL_SECTION *section) {
    return enter_at_once(section) || (!section->owner && host_try_section(section));
}

EXPORT void WINAPI LeaveCriticalSection(CRITICAL_SECTION *section) {
    LONG depth = section->depth;
    if (UNLIKELY(depth != 1)) {
        if (depth > 1) section->depth = depth - 1;
        return;
    }
    section->depth = section->owner = 0;
    if (UNLIKELY(!REPLACE(&section->state, SECTION_HELD, SECTION_FREE))) host_leave_section(section);
}

EXPORT void WINAPI InitializeSRWLock(DWORD *lock) { *lock = 0; }
EXPORT void WINAPI InitializeConditionVariable(DWORD *condition) { *condition = 0; }
EXPORT void WINAPI InitOnceInitialize(DWORD *once) { *once = 0; }

void WINAPI acquire_exclusive(volatile DWORD *lock) {
    if (UNLIKELY(!REPLACE(lock, 0, SRW_HELD))) host_AcquireSRWLockExclusive(lock);
}

void WINAPI release_exclusive(volatile DWORD *lock) {
    if (UNLIKELY(!REPLACE(lock, SRW_HELD, 0))) host_ReleaseSRWLockExclusive(lock);
}

void WINAPI acquire_shared(volatile DWORD *lock) {
    DWORD seen = *lock;
    if (UNLIKELY(seen == SRW_HELD || seen & SRW_WAITERS || !REPLACE(lock, seen, (seen | SRW_HELD) + SRW_READER)))
        host_AcquireSRWLockShared(lock);
}

void WINAPI release_shared(volatile DWORD *lock) {
    DWORD seen = *lock, left = seen < 2 * SRW_READER ? 0 : seen - SRW_READER;
    if (UNLIKELY(seen & SRW_WAITERS || !REPLACE(lock, seen, left))) host_ReleaseSRWLockShared(lock);
}

void WINAPI wake_one(DWORD *condition) {
    if (*condition) host_WakeConditionVariable(condition);
}

void WINAPI wake_all(DWORD *condition) {
    if (*condition) host_WakeAllConditionVariable(condition);
}

BOOL WINAPI execute_once(DWORD *once, void *callback, void *parameter, DWORD *context) {
    if ((*once & ONCE_STATE) != ONCE_DONE) return host_InitOnceExecuteOnce(once, callback, parameter, context);
    if (context) *context = *once & ~ONCE_STATE;
    return 1;
}

BOOL WINAPI begin_once(DWORD *once, DWORD flags, BOOL *pending, DWORD *context) {
    if (flags || (*once & ONCE_STATE) != ONCE_DONE) return host_InitOnceBeginInitialize(once, flags, pending, context);
    if (context) *context = *once & ~ONCE_STATE;
    *pending = 0;
    return 1;
}

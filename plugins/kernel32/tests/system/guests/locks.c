#include "common.h"

enum { THREADS = 4, ROUNDS = 20000 };
static CRITICAL_SECTION section;
static SRWLOCK slim;
static CONDITION_VARIABLE changed;
static volatile LONG total, twin, stop;

static void run_together(LPTHREAD_START_ROUTINE routine) {
    HANDLE threads[THREADS];
    total = twin = 0;
    for (int n = 0; n < THREADS; n++) threads[n] = spawn(routine, (void *)n);
    for (int n = 0; n < THREADS; n++) CHECK_EQ(join(threads[n]), 0);
}

/* It branches, and sometimes yields, between the load and the store. */
static void add_slowly(int round) {
    LONG seen = total;
    if (round % 1000 == 0) Sleep(0);
    total = seen + 1;
}

static DWORD WINAPI count_in_section(void *unused) {
    for (int n = 0; n < ROUNDS; n++) EnterCriticalSection(&section), add_slowly(n), LeaveCriticalSection(&section);
    return 0;
}

static DWORD WINAPI try_section(void *unused) { return TryEnterCriticalSection(&section); }

static DWORD WINAPI hog_section(void *unused) {
    while (!stop) EnterCriticalSection(&section), total++, Sleep(1), LeaveCriticalSection(&section);
    return 0;
}

static void critical_sections(void) {
    CHECK(InitializeCriticalSectionAndSpinCount(&section, 100));
    EnterCriticalSection(&section);
    CHECK(TryEnterCriticalSection(&section) && section.RecursionCount == 2);
    CHECK_EQ(section.OwningThread, GetCurrentThreadId());
    LeaveCriticalSection(&section);
    CHECK(!join(spawn(try_section, NULL)));
    LeaveCriticalSection(&section);
    run_together(count_in_section);
    CHECK(total == THREADS * ROUNDS && section.LockCount == -1 && !section.OwningThread);

    total = 0;
    HANDLE hog = spawn(hog_section, NULL);
    AWAIT(total);
    EnterCriticalSection(&section); /* a waiter must not starve */
    stop = 1;
    LeaveCriticalSection(&section);
    join(hog);
}

static DWORD WINAPI read_and_write(void *unused) {
    DWORD torn = 0;
    for (int n = 0; n < ROUNDS; n++) {
        AcquireSRWLockExclusive(&slim), twin++, add_slowly(n), ReleaseSRWLockExclusive(&slim);
        AcquireSRWLockShared(&slim);
        LONG seen = total;
        if (n % 700 == 0) Sleep(0);
        torn += seen != twin;
        ReleaseSRWLockShared(&slim);
    }
    return torn;
}

static void slim_locks(void) {
    AcquireSRWLockShared(&slim);
    CHECK(TryAcquireSRWLockShared(&slim) && !TryAcquireSRWLockExclusive(&slim));
    ReleaseSRWLockShared(&slim), ReleaseSRWLockShared(&slim);
    CHECK(TryAcquireSRWLockExclusive(&slim) && !TryAcquireSRWLockShared(&slim));
    ReleaseSRWLockExclusive(&slim);
    run_together(read_and_write);
    CHECK(total == THREADS * ROUNDS && !slim.Ptr);
}

static DWORD WINAPI take_turns(void *turn) {
    for (int n = 0; n < 200; n++) {
        EnterCriticalSection(&section);
        while (total % THREADS != (int)turn)
            if (!SleepConditionVariableCS(&changed, &section, PATIENCE)) return 1;
        total++;
        WakeAllConditionVariable(&changed);
        LeaveCriticalSection(&section);
    }
    return 0;
}

static DWORD WINAPI consume(void *number) {
    AcquireSRWLockExclusive(&slim);
    if (!number) total = 1;
    while (!total) SleepConditionVariableSRW(&changed, &slim, PATIENCE, 0);
    WakeConditionVariable(&changed);
    ReleaseSRWLockExclusive(&slim);
    return 0;
}

static DWORD WINAPI await_change(void *number) {
    LONG zero = 0;
    if (!number) Sleep(10), total = 1, WakeByAddressAll((void *)&total);
    while (!total)
        if (!WaitOnAddress(&total, &zero, 4, PATIENCE)) return 1;
    return 0;
}

static void conditions(void) {
    run_together(take_turns);
    run_together(consume);
    AcquireSRWLockShared(&slim);
    CHECK_FAILS(SleepConditionVariableSRW(&changed, &slim, 5, CONDITION_VARIABLE_LOCKMODE_SHARED), FALSE,
                ERROR_TIMEOUT);
    CHECK(!TryAcquireSRWLockExclusive(&slim));
    run_together(await_change);
    CHECK_FAILS(WaitOnAddress(&total, (void *)&total, 4, 5), FALSE, ERROR_TIMEOUT);
    CHECK_FAILS(WaitOnAddress(&total, (void *)&total, 3, 5), FALSE, ERROR_INVALID_PARAMETER);
}

static INIT_ONCE once;
static BOOL WINAPI initialise(INIT_ONCE *unused, void *succeed, void **context) {
    Sleep(10);
    total++;
    *context = &once;
    return (BOOL)succeed;
}
static DWORD WINAPI use_once(void *unused) {
    void *context = NULL;
    return !InitOnceExecuteOnce(&once, initialise, (void *)1, &context) || context != &once;
}

static void one_time_initialisation(void) {
    void *context;
    BOOL pending;
    CHECK(!InitOnceExecuteOnce(&once, initialise, NULL, &context));
    CHECK_FAILS(InitOnceBeginInitialize(&once, INIT_ONCE_CHECK_ONLY, &pending, NULL), FALSE, ERROR_GEN_FAILURE);
    run_together(use_once);
    CHECK(total == 1 && InitOnceBeginInitialize(&once, 0, &pending, &context) && !pending);
    InitOnceInitialize(&once);
    CHECK(InitOnceBeginInitialize(&once, INIT_ONCE_ASYNC, &pending, NULL) && pending);
    CHECK_FAILS(InitOnceBeginInitialize(&once, 0, &pending, NULL), FALSE, ERROR_INVALID_PARAMETER);
    CHECK(InitOnceComplete(&once, INIT_ONCE_ASYNC, &slim) && !InitOnceComplete(&once, INIT_ONCE_ASYNC, NULL));
    CHECK(InitOnceBeginInitialize(&once, INIT_ONCE_CHECK_ONLY, &pending, &context) && context == &slim);
}

static SLIST_HEADER list;
#define EXPORTED(name) ((LONG(WINAPI *)())GetProcAddress(GetModuleHandleA("kernel32"), name))

static DWORD WINAPI shuffle(void *unused) {
    LONG(WINAPI * increment)() = EXPORTED("InterlockedIncrement");
    for (int n = 0; n < ROUNDS; n++)
        InterlockedPushEntrySList(&list, InterlockedPopEntrySList(&list)), increment(&total);
    return 0;
}

static void atomics(void) {
    static SLIST_ENTRY entries[THREADS];
    LONG value = 5;
    CHECK(EXPORTED("InterlockedExchangeAdd")(&value, 2) == 5 && EXPORTED("InterlockedDecrement")(&value) == 6);
    CHECK(EXPORTED("InterlockedCompareExchange")(&value, 1, 0) == 6 && EXPORTED("InterlockedExchange")(&value, 3) == 6);
    CHECK(EXPORTED("InterlockedCompareExchange")(&value, 1, 3) == 3 && value == 1);
    InitializeSListHead(&list);
    for (int n = 0; n < THREADS; n++)
        CHECK_EQ(InterlockedPushEntrySList(&list, entries + n), n ? entries + n - 1 : NULL);
    run_together(shuffle);
    CHECK(total == THREADS * ROUNDS && QueryDepthSList(&list) == THREADS);
    CHECK(InterlockedFlushSList(&list) && !InterlockedPopEntrySList(&list) && !QueryDepthSList(&list));
}

int main(void) {
    critical_sections();
    slim_locks();
    conditions();
    one_time_initialisation();
    atomics();
    return DONE();
}

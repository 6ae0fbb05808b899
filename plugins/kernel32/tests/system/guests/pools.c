#include "common.h"

static volatile LONG calls, timeouts;
static HANDLE gate;

static DWORD WINAPI wait_at_gate(void *unused) {
    InterlockedIncrement(&calls);
    return WaitForSingleObject(gate, PATIENCE);
}
static void WINAPI count(void *step, BOOLEAN timed_out) {
    InterlockedExchangeAdd(timed_out ? &timeouts : &calls, (LONG)step);
}

static void work_items_that_block_do_not_hold_up_others(void) {
    gate = CreateEventA(NULL, TRUE, FALSE, NULL);
    for (int n = 0; n < 5; n++) CHECK(QueueUserWorkItem(wait_at_gate, NULL, WT_EXECUTELONGFUNCTION));
    AWAIT(calls == 5);
    CHECK(calls == 5 && SetEvent(gate));
}

static void registered_waits(void) {
    HANDLE wait, event = CreateEventA(NULL, FALSE, FALSE, NULL);
    calls = 0;
    CHECK(RegisterWaitForSingleObject(&wait, event, count, (void *)1, INFINITE, 0));
    for (int n = 1; n <= 3; n++) {
        SetEvent(event);
        AWAIT(calls == n);
    }
    CHECK(calls == 3 && UnregisterWaitEx(wait, INVALID_HANDLE_VALUE) && SetEvent(event));
    Sleep(20);
    CHECK(calls == 3 && WaitForSingleObject(event, 0) == WAIT_OBJECT_0);
    CHECK(RegisterWaitForSingleObject(&wait, event, count, (void *)1, 5, WT_EXECUTEONLYONCE));
    AWAIT(timeouts);
    Sleep(30);
    UnregisterWaitEx(wait, event);
    CHECK(timeouts == 1 && WaitForSingleObject(event, PATIENCE) == WAIT_OBJECT_0);
}

static void timer_queues(void) {
    HANDLE queue = CreateTimerQueue(), timer;
    timeouts = 0;
    CHECK(CreateTimerQueueTimer(&timer, queue, count, (void *)1, 1000000, 1000000, 0));
    CHECK(ChangeTimerQueueTimer(queue, timer, 1, 3));
    AWAIT(timeouts >= 3);
    CHECK(timeouts >= 3 && DeleteTimerQueueEx(queue, INVALID_HANDLE_VALUE));
    timeouts = 0;
    CHECK(CreateTimerQueueTimer(&timer, NULL, count, (void *)100, 0, 0, WT_EXECUTEINTIMERTHREAD));
    AWAIT(timeouts);
    Sleep(20);
    CHECK(timeouts == 100 && DeleteTimerQueueTimer(NULL, timer, INVALID_HANDLE_VALUE));
}

static void WINAPI on_work(TP_CALLBACK_INSTANCE *instance, void *context, TP_WORK *work) {
    InterlockedIncrement(&calls);
}
static void WINAPI on_timer(TP_CALLBACK_INSTANCE *instance, void *event, TP_TIMER *timer) {
    SetEventWhenCallbackReturns(instance, event);
}
static void WINAPI on_wait(TP_CALLBACK_INSTANCE *instance, void *event, TP_WAIT *wait, TP_WAIT_RESULT result) {
    calls = result + 1;
}
static void WINAPI hold_worker(TP_CALLBACK_INSTANCE *instance, void *context) {
    InterlockedIncrement(&calls), Sleep(100);
}
static void WINAPI on_cancel(void *context, void *step) { timeouts += context ? (LONG)step : 0; }

static void vista_pool(void) {
    HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL);
    FILETIME soon = {-50000, -1};
    calls = 0;
    TP_WORK *work = CreateThreadpoolWork(on_work, NULL, NULL);
    for (int n = 0; n < 500; n++) SubmitThreadpoolWork(work);
    WaitForThreadpoolWorkCallbacks(work, FALSE);
    CHECK_EQ(calls, 500);
    CloseThreadpoolWork(work);

    TP_TIMER *timer = CreateThreadpoolTimer(on_timer, event, NULL);
    CHECK(!IsThreadpoolTimerSet(timer));
    SetThreadpoolTimer(timer, &soon, 0, 0);
    CHECK(IsThreadpoolTimerSet(timer) && WaitForSingleObject(event, PATIENCE) == WAIT_OBJECT_0);
    CloseThreadpoolTimer(timer);

    TP_WAIT *wait = CreateThreadpoolWait(on_wait, NULL, NULL);
    SetThreadpoolWait(wait, event, &soon);
    AWAIT(calls != 500);
    CHECK_EQ(calls, WAIT_TIMEOUT + 1);
    SetThreadpoolWait(wait, event, NULL), SetEvent(event);
    AWAIT(calls == 1);
    CHECK_EQ(calls, WAIT_OBJECT_0 + 1);
    CloseThreadpoolWait(wait);
}

static void cancelling_a_group(void) {
    TP_CALLBACK_ENVIRON environment;
    TP_POOL *pool = CreateThreadpool(NULL);
    TP_CLEANUP_GROUP *group = CreateThreadpoolCleanupGroup();
    calls = timeouts = 0;
    SetThreadpoolThreadMaximum(pool, 1);
    InitializeThreadpoolEnvironment(&environment);
    SetThreadpoolCallbackPool(&environment, pool);
    SetThreadpoolCallbackCleanupGroup(&environment, group, on_cancel);
    for (int n = 0; n < 50; n++) CHECK(TrySubmitThreadpoolCallback(hold_worker, (void *)1, &environment));
    CloseThreadpoolCleanupGroupMembers(group, TRUE, (void *)1);
    CHECK(calls < 50 && calls + timeouts >= 50);
    CloseThreadpoolCleanupGroup(group), CloseThreadpool(pool);
}

static void WINAPI on_io(TP_CALLBACK_INSTANCE *instance, void *context, void *overlapped, ULONG error, ULONG_PTR size,
                         TP_IO *io) {
    calls = overlapped == context && !error ? size : -1;
}

static void completed_transfers(void) {
    OVERLAPPED overlapped = {0};
    HANDLE file = CreateFileA("pool.bin", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_FLAG_OVERLAPPED, NULL);
    TP_IO *io = CreateThreadpoolIo(file, on_io, &overlapped, NULL);
    calls = 0;
    StartThreadpoolIo(io);
    WriteFile(file, "abc", 3, NULL, &overlapped);
    AWAIT(calls);
    CHECK_EQ(calls, 3);
    CloseHandle(file), WaitForThreadpoolIoCallbacks(io, FALSE), CloseThreadpoolIo(io);
}

int main(void) {
    work_items_that_block_do_not_hold_up_others();
    registered_waits();
    timer_queues();
    vista_pool();
    cancelling_a_group();
    completed_transfers();
    return DONE();
}

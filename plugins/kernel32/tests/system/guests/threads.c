#include "common.h"

static volatile LONG counter, stop;
static char order[16];

static DWORD WINAPI echo(void *value) { return counter++, (DWORD)value; }
static DWORD WINAPI leave_early(void *unused) { ExitThread(5); }
static DWORD WINAPI spin(void *unused) {
    while (!stop) counter++;
    return 1;
}

static void life_cycle(void) {
    DWORD id, code;
    HANDLE thread = CreateThread(NULL, 0, echo, (void *)77, CREATE_SUSPENDED, &id);
    CHECK(GetThreadId(thread) == id && id != GetCurrentThreadId() &&
          GetProcessIdOfThread(thread) == GetCurrentProcessId());
    CHECK(SuspendThread(thread) == 1 && ResumeThread(thread) == 2);
    CHECK(WaitForSingleObject(thread, 20) == WAIT_TIMEOUT && !counter);
    CHECK(GetExitCodeThread(thread, &code) && code == STILL_ACTIVE);
    CHECK(SetThreadPriority(thread, THREAD_PRIORITY_HIGHEST) && GetThreadPriority(thread) == THREAD_PRIORITY_HIGHEST);
    CHECK_FAILS(SetThreadPriority(thread, 9), FALSE, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(GetThreadPriority(NULL), THREAD_PRIORITY_ERROR_RETURN, ERROR_INVALID_HANDLE);
    HANDLE second = OpenThread(THREAD_ALL_ACCESS, FALSE, id);
    CHECK_EQ(ResumeThread(second), 1);
    CHECK_EQ(join(thread), 77);
    FILETIME created, exited, kernel, user;
    CHECK(GetThreadTimes(second, &created, &exited, &kernel, &user) && CompareFileTime(&created, &exited) <= 0);
    CHECK_FAILS(SuspendThread(second), -1, ERROR_ACCESS_DENIED);
    CHECK_EQ(join(spawn(leave_early, NULL)), 5);
    CHECK_FAILS(OpenThread(SYNCHRONIZE, FALSE, 0x7FFFFF0), NULL, ERROR_INVALID_PARAMETER);
}

static void diverted(void) { ExitThread(33); }
static DWORD WINAPI end_itself(void *unused) { return TerminateThread(GetCurrentThread(), 8), 0; }
static DWORD WINAPI wait_for(void *object) { return WaitForSingleObject(object, PATIENCE); }

static void steering_a_thread_that_never_calls_windows(void) {
    CONTEXT context = {CONTEXT_FULL};
    counter = 0;
    HANDLE thread = spawn(spin, NULL);
    AWAIT(counter);
    CHECK(SuspendThread(thread) == 0 && GetThreadContext(thread, &context));
    LONG frozen = counter;
    Sleep(20);
    CHECK(counter == frozen && context.Eip - (DWORD)spin < 64);
    context.Eip = (DWORD)diverted;
    CHECK(SetThreadContext(thread, &context) && ResumeThread(thread) == 1);
    CHECK_EQ(join(thread), 33);

    counter = 0;
    thread = spawn(spin, NULL);
    AWAIT(counter);
    CHECK(TerminateThread(thread, 6));
    CHECK_EQ(join(thread), 6);
    CHECK_EQ(join(spawn(end_itself, NULL)), 8);

    thread = CreateThread(NULL, 0, echo, (void *)1, CREATE_SUSPENDED, NULL);
    CHECK(GetThreadContext(thread, &context) && context.Eax == (DWORD)echo && context.Ebx == 1);
    context.Ebx = 2;
    CHECK(SetThreadContext(thread, &context) && ResumeThread(thread));
    CHECK_EQ(join(thread), 2);

    HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL), victim = spawn(wait_for, event);
    thread = spawn(wait_for, event);
    Sleep(30);
    CHECK(SuspendThread(thread) == 0 && GetThreadContext(thread, &context) && SetThreadContext(thread, &context));
    CHECK(TerminateThread(victim, 4) && join(victim) == 4 && ResumeThread(thread) == 1 && SetEvent(event));
    CHECK_EQ(join(thread), WAIT_OBJECT_0);
}

static void WINAPI note(ULONG_PTR letter) { order[strlen(order)] = letter; }
static DWORD WINAPI doze(void *unused) { return SleepEx(PATIENCE, TRUE); }

static void procedure_calls(void) {
    CHECK(QueueUserAPC(note, GetCurrentThread(), 'a') && QueueUserAPC(note, GetCurrentThread(), 'b'));
    CHECK(SleepEx(1, FALSE) == 0 && !order[0]);
    CHECK(SleepEx(0, TRUE) == WAIT_IO_COMPLETION && SleepEx(0, TRUE) == 0);
    HANDLE thread = spawn(doze, NULL);
    for (int n = 0; n < 1000 && WaitForSingleObject(thread, 50); n++) QueueUserAPC(note, thread, 0);
    CHECK_EQ(join(thread), WAIT_IO_COMPLETION);
    CHECK_STR(order, "ab");
}

static DWORD slots[100], fiber_slot, destroyed;
static void WINAPI destroy(void *value) { destroyed += (DWORD)value; }
static DWORD WINAPI use_slots(void *unused) {
    DWORD seen = (DWORD)TlsGetValue(slots[0]) + (DWORD)TlsGetValue(slots[99]) + (DWORD)FlsGetValue(fiber_slot);
    TlsSetValue(slots[0], &seen), TlsSetValue(slots[99], &seen), FlsSetValue(fiber_slot, (void *)10);
    return seen;
}

static void local_storage(void) {
    for (int n = 0; n < 100; n++) TlsSetValue(slots[n] = TlsAlloc(), slots + n);
    fiber_slot = FlsAlloc(destroy);
    CHECK(FlsSetValue(fiber_slot, (void *)1));
    CHECK(join(spawn(use_slots, NULL)) == 0 && destroyed == 10);
    CHECK_FAILS(TlsGetValue(slots[0]), slots, NO_ERROR);
    CHECK_FAILS(TlsGetValue(slots[99]), slots + 99, NO_ERROR);
    CHECK_FAILS(TlsGetValue(5000), NULL, ERROR_INVALID_PARAMETER);
    CHECK(TlsFree(slots[99]) && TlsAlloc() == slots[99] && !TlsGetValue(slots[99]) && TlsFree(slots[99]));
    CHECK_FAILS(TlsFree(slots[99]), FALSE, ERROR_INVALID_PARAMETER);
    CHECK(FlsGetValue(fiber_slot) == (void *)1 && FlsFree(fiber_slot) && destroyed == 11);
    CHECK_FAILS(FlsFree(fiber_slot), FALSE, ERROR_INVALID_PARAMETER);
    CHECK(EncodePointer(slots) != slots && DecodePointer(EncodePointer(slots)) == slots);
}

static void *home;
static void WINAPI count_up(void *parameter) {
    CHECK(GetFiberData() == parameter && !FlsGetValue(fiber_slot));
    FlsSetValue(fiber_slot, (void *)100);
    for (int n = 1;; n++) *(int *)parameter = n, SwitchToFiber(home);
}
static void WINAPI just_return(void *unused) {}
static DWORD WINAPI end_in_a_fiber(void *unused) {
    ConvertThreadToFiber(NULL);
    SwitchToFiber(CreateFiber(0, just_return, NULL));
    return 99;
}

static void fibers(void) {
    volatile int count = 0;
    fiber_slot = FlsAlloc(destroy), destroyed = 0;
    FlsSetValue(fiber_slot, (void *)1);
    CHECK(!IsThreadAFiber() && (home = ConvertThreadToFiber(order)) && IsThreadAFiber());
    CHECK(GetCurrentFiber() == home && GetFiberData() == order);
    CHECK_FAILS(ConvertThreadToFiber(NULL), NULL, ERROR_ALREADY_FIBER);
    void *fiber = CreateFiberEx(0, 0x8000, FIBER_FLAG_FLOAT_SWITCH, count_up, (void *)&count);
    for (int n = 0; n < 1000; n++) SwitchToFiber(fiber);
    CHECK(count == 1000 && FlsGetValue(fiber_slot) == (void *)1);
    DeleteFiber(fiber);
    CHECK(destroyed == 100 && ConvertFiberToThread() && !IsThreadAFiber());
    CHECK(join(spawn(end_in_a_fiber, NULL)) != 99);
}

static void affinity(void) {
    DWORD own, system;
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    CHECK(GetProcessAffinityMask(GetCurrentProcess(), &own, &system) && system == info.dwActiveProcessorMask);
    CHECK_EQ(SetThreadAffinityMask(GetCurrentThread(), own & -own), own);
    CHECK_FAILS(SetThreadAffinityMask(GetCurrentThread(), 0), 0, ERROR_INVALID_PARAMETER);
    UNLESS_WINE("it has the host's processors") {
        CHECK(info.dwNumberOfProcessors == 2 && SetThreadAffinityMask(GetCurrentThread(), 2) == 1);
        CHECK_EQ(GetCurrentProcessorNumber(), 1);
        CHECK_FAILS(SetProcessAffinityMask(GetCurrentProcess(), 4), FALSE, ERROR_INVALID_PARAMETER);
    }
}

int main(void) {
    life_cycle();
    steering_a_thread_that_never_calls_windows();
    procedure_calls();
    local_storage();
    fibers();
    affinity();
    return DONE();
}

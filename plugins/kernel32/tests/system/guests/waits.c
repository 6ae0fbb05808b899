#include "common.h"

static DWORD WINAPI wait_for(void *object) { return WaitForSingleObject(object, PATIENCE); }
static DWORD WINAPI poll(void *object) { return WaitForSingleObject(object, 0); }

static void events(void) {
    HANDLE both[] = {CreateEventA(NULL, FALSE, TRUE, NULL), CreateEventW(NULL, TRUE, FALSE, NULL)};
    CHECK_EQ(WaitForMultipleObjects(2, both, TRUE, 5), WAIT_TIMEOUT);
    CHECK(poll(both[0]) == WAIT_OBJECT_0 && poll(both[0]) == WAIT_TIMEOUT);
    CHECK(SetEvent(both[1]) && WaitForMultipleObjects(2, both, FALSE, 0) == 1 && poll(both[1]) == WAIT_OBJECT_0);
    CHECK(PulseEvent(both[1]) && poll(both[1]) == WAIT_TIMEOUT);
    CHECK_EQ(SignalObjectAndWait(both[0], spawn(wait_for, both[0]), PATIENCE, FALSE), WAIT_OBJECT_0);
    CHECK_FAILS(WaitForMultipleObjects(0, both, FALSE, 0), WAIT_FAILED, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(WaitForSingleObject((HANDLE)0x7770, 0), WAIT_FAILED, ERROR_INVALID_HANDLE);
    CHECK_FAILS(ReleaseMutex(both[0]), FALSE, ERROR_INVALID_HANDLE);
}

static void mutexes_and_semaphores(void) {
    HANDLE mutex = CreateMutexA(NULL, TRUE, NULL), semaphore = CreateSemaphoreA(NULL, 1, 3, NULL);
    LONG previous;
    CHECK(poll(mutex) == WAIT_OBJECT_0 && ReleaseMutex(mutex) && join(spawn(poll, mutex)) == WAIT_TIMEOUT);
    HANDLE waiter = spawn(wait_for, mutex);
    CHECK(ReleaseMutex(mutex) && join(waiter) == WAIT_OBJECT_0);
    CHECK_FAILS(ReleaseMutex(mutex), FALSE, ERROR_NOT_OWNER);
    CHECK(wait_for(mutex) == WAIT_ABANDONED && ReleaseMutex(mutex) && poll(mutex) == WAIT_OBJECT_0);
    CHECK(ReleaseSemaphore(semaphore, 1, &previous) && previous == 1);
    CHECK_FAILS(ReleaseSemaphore(semaphore, 2, NULL), FALSE, ERROR_TOO_MANY_POSTS);
    CHECK(!poll(semaphore) && !poll(semaphore) && poll(semaphore) == WAIT_TIMEOUT);
    CHECK_FAILS(CreateSemaphoreA(NULL, 2, 1, NULL), NULL, ERROR_INVALID_PARAMETER);
}

static void names(void) {
    SetLastError(1);
    HANDLE first = CreateEventA(NULL, TRUE, FALSE, "psurt-test");
    CHECK_EQ(GetLastError(), NO_ERROR);
    HANDLE second = CreateEventW(NULL, FALSE, TRUE, L"Local\\psurt-test");
    CHECK(GetLastError() == ERROR_ALREADY_EXISTS && second != first && poll(second) == WAIT_TIMEOUT);
    HANDLE third = OpenEventA(EVENT_ALL_ACCESS, FALSE, "psurt-test");
    CHECK(SetEvent(third) && poll(first) == WAIT_OBJECT_0);
    CHECK_FAILS(CreateMutexA(NULL, FALSE, "psurt-test"), NULL, ERROR_INVALID_HANDLE);
    CHECK_FAILS(OpenEventA(SYNCHRONIZE, FALSE, "PSURT-TEST"), NULL, ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(CreateEventA(NULL, FALSE, FALSE, "no\\folder"), NULL, ERROR_PATH_NOT_FOUND);
    CHECK_FAILS(CreateEventA(NULL, FALSE, FALSE, "\\rooted"), NULL, ERROR_BAD_PATHNAME);
    CHECK(CloseHandle(first) && CloseHandle(second) && CloseHandle(third));
    CHECK_FAILS(OpenEventA(SYNCHRONIZE, FALSE, "psurt-test"), NULL, ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(CloseHandle(first), FALSE, ERROR_INVALID_HANDLE);
}

static void handles(void) {
    HANDLE self = GetCurrentProcess(), copy,
           event = CreateEventA(&(SECURITY_ATTRIBUTES){12, NULL, TRUE}, TRUE, TRUE, NULL);
    DWORD flags;
    CHECK(GetHandleInformation(event, &flags) && flags == HANDLE_FLAG_INHERIT);
    CHECK(DuplicateHandle(self, event, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS | DUPLICATE_CLOSE_SOURCE));
    CHECK(poll(copy) == WAIT_OBJECT_0 && GetHandleInformation(copy, &flags) && !flags);
    CHECK(SetHandleInformation(copy, 2, HANDLE_FLAG_PROTECT_FROM_CLOSE) && !CloseHandle(copy));
    CHECK(SetHandleInformation(copy, 2, 0) && CloseHandle(copy));
    CHECK(DuplicateHandle(self, GetCurrentThread(), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS));
    CHECK(copy != GetCurrentThread() && GetThreadId(copy) == GetCurrentThreadId());
}

static int fired;
static void WINAPI on_timer(void *step, DWORD low, DWORD high) { fired += high ? (int)step : 0; }

static void timers(void) {
    HANDLE timer = CreateWaitableTimerA(NULL, FALSE, NULL);
    LARGE_INTEGER due = {.QuadPart = -300000};
    DWORD began = GetTickCount();
    CHECK(SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE) && wait_for(timer) == WAIT_OBJECT_0);
    CHECK(GetTickCount() - began >= 14 && WaitForSingleObject(timer, 40) == WAIT_TIMEOUT);
    GetSystemTimeAsFileTime((FILETIME *)&due);
    CHECK(SetWaitableTimer(timer, &due, 5, on_timer, (void *)1, FALSE));
    while (fired < 3) CHECK_EQ(SleepEx(PATIENCE, TRUE), WAIT_IO_COMPLETION);
    CHECK(CancelWaitableTimer(timer));
    poll(timer);
    CHECK_EQ(WaitForSingleObject(timer, 30), WAIT_TIMEOUT);
}

int main(void) {
    events();
    mutexes_and_semaphores();
    names();
    handles();
    timers();
    return DONE();
}

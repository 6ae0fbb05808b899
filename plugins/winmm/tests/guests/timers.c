#include <windows.h>

#include "check.h"

static volatile LONG ticks, inside;
static volatile DWORD callback_thread;

static void CALLBACK tick(UINT timer, UINT message, DWORD_PTR user, DWORD_PTR first, DWORD_PTR second) {
    callback_thread = GetCurrentThreadId();
    ticks += user;
}

static void CALLBACK linger(UINT timer, UINT message, DWORD_PTR user, DWORD_PTR first, DWORD_PTR second) {
    inside = 1, Sleep(100), inside = 0;
}

int main(void) {
    TIMECAPS caps;
    CHECK(!timeGetDevCaps(&caps, sizeof caps) && caps.wPeriodMin == 1);
    CHECK_EQ(timeBeginPeriod(0), TIMERR_NOCANDO);
    CHECK(!timeBeginPeriod(1) && !timeEndPeriod(1));
    DWORD before = GetTickCount(), start = timeGetTime(), after = GetTickCount();
    UNLESS_WINE("its tick count is coarse") CHECK(before <= start && start <= after);

    /* The callback must interrupt a thread that makes no calls. */
    UINT timer = timeSetEvent(10, 1, tick, 1, TIME_PERIODIC);
    while (ticks < 20) continue;
    CHECK(timeGetTime() - start >= 195 && timeGetTime() - start < 5000 && callback_thread != GetCurrentThreadId());
    CHECK_EQ(timeKillEvent(timer), TIMERR_NOERROR);
    CHECK(timeKillEvent(timer));
    Sleep(30), ticks = 0;
    timeSetEvent(5, 1, tick, 7, TIME_ONESHOT);
    while (!ticks) Sleep(1);
    Sleep(50);
    CHECK_EQ(ticks, 7);

    HANDLE event = CreateEventA(NULL, FALSE, FALSE, NULL);
    timer = timeSetEvent(5, 1, event, 0, TIME_PERIODIC | TIME_CALLBACK_EVENT_SET);
    for (int i = 0; i < 3; i++) CHECK_EQ(WaitForSingleObject(event, 5000), WAIT_OBJECT_0);
    timeKillEvent(timer);
    timer = timeSetEvent(1, 1, linger, 0, TIME_PERIODIC | TIME_KILL_SYNCHRONOUS);
    while (!inside) Sleep(1);
    timeKillEvent(timer);
    CHECK(!inside);
    CHECK(!timeSetEvent(0, 1, tick, 1, TIME_ONESHOT));
    timeSetEvent(50, 1, tick, 1, TIME_PERIODIC); /* left running, which must not keep the process alive */
    return DONE();
}

#define _WIN32_WINNT 0x0602
#define PSAPI_VERSION 2
#include <windows.h>

#include <check.h>

/* Long enough for a loaded machine; a test that reaches it has failed. */
enum { PATIENCE = 60000 };

static inline HANDLE spawn(LPTHREAD_START_ROUTINE routine, void *argument) {
    return CreateThread(NULL, 0, routine, argument, 0, NULL);
}

static inline DWORD join(HANDLE thread) {
    DWORD code = -1;
    CHECK_EQ(WaitForSingleObject(thread, PATIENCE), WAIT_OBJECT_0);
    GetExitCodeThread(thread, &code);
    CloseHandle(thread);
    return code;
}

#define AWAIT(condition) for (DWORD began = GetTickCount(); !(condition) && GetTickCount() - began < PATIENCE;) Sleep(1)

#include <windows.h>

__declspec(dllexport) int attached, thread_calls;
__declspec(dllexport) int answer(void) { return 42; }

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
    attached += reason == DLL_PROCESS_ATTACH;
    thread_calls += reason >= DLL_THREAD_ATTACH;
    return TRUE;
}

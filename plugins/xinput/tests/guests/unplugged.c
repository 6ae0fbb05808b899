/* Every version loads, and says that there is no pad. */
#include <windows.h>
#include <xinput.h>

#include "check.h"

int main(void) {
    const char *names[] = {"xinput1_1", "xinput1_2", "xinput9_1_0", "xinput1_3", "xinput1_4"};
    for (int i = 0; i < 5; i++) {
        HMODULE dll = LoadLibraryA(names[i]);
        typeof(XInputGetState) *get = (void *)GetProcAddress(dll, "XInputGetState");
        typeof(XInputSetState) *set = (void *)GetProcAddress(dll, "XInputSetState");
        typeof(XInputGetCapabilities) *describe = (void *)GetProcAddress(dll, "XInputGetCapabilities");
        CHECK_EQ(get(3, &(XINPUT_STATE){0}), ERROR_DEVICE_NOT_CONNECTED);
        CHECK_EQ(get(4, &(XINPUT_STATE){0}), ERROR_BAD_ARGUMENTS);
        CHECK_EQ(set(3, &(XINPUT_VIBRATION){0}), ERROR_DEVICE_NOT_CONNECTED);
        CHECK_EQ(describe(3, XINPUT_FLAG_GAMEPAD, &(XINPUT_CAPABILITIES){0}), ERROR_DEVICE_NOT_CONNECTED);
        if (i < 3) continue;
        CHECK(GetProcAddress(dll, (char *)2) == (void *)get && GetProcAddress(dll, (char *)3) == (void *)set);
        CHECK(GetProcAddress(dll, (char *)4) == (void *)describe && GetProcAddress(dll, (char *)100));
    }
    return DONE();
}

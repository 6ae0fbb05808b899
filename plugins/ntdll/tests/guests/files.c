#include <windows.h>
#include <winternl.h>
#include "check.h"

typedef NTSTATUS(WINAPI *Transfer)(HANDLE, HANDLE, void *, void *, IO_STATUS_BLOCK *, void *, ULONG, LONGLONG *, ULONG *);

int main(void) {
    HMODULE ntdll = GetModuleHandleA("ntdll");
    Transfer get = (Transfer)GetProcAddress(ntdll, "NtReadFile"), put = (Transfer)GetProcAddress(ntdll, "NtWriteFile");
    HANDLE file = CreateFileA("data", GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL), reader, writer;
    IO_STATUS_BLOCK result;
    LONGLONG offset = 2;
    char text[8] = "";
    CHECK(!put(file, NULL, NULL, NULL, &result, "hello", 5, NULL, NULL) && result.Information == 5);
    CHECK(!get(file, NULL, NULL, NULL, &result, text, 7, &offset, NULL) && result.Information == 3 && CHECK_STR(text, "llo"));
    CHECK_EQ(RtlNtStatusToDosError(get(file, NULL, NULL, NULL, &result, text, 7, NULL, NULL)), ERROR_HANDLE_EOF);
    CHECK(CreatePipe(&reader, &writer, NULL, 0) && CloseHandle(writer));
    CHECK_EQ(get(reader, NULL, NULL, NULL, &result, text, 7, NULL, NULL), 0xC000014B);
    return DONE();
}

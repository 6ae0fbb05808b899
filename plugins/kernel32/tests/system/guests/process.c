#include "common.h"

#include <cpuid.h>
#include <psapi.h>
#include <tlhelp32.h>

static void environment(void) {
    char text[64];
    CHECK(SetEnvironmentVariableW(L"Psurt_Test", L"value") && SetEnvironmentVariableA("PSURT_EMPTY", ""));
    CHECK(GetEnvironmentVariableA("PSURT_TEST", text, 5) == 6 && GetEnvironmentVariableA("psurt_test", text, 6) == 5);
    CHECK_STR(text, "value");
    CHECK_FAILS(GetEnvironmentVariableA("PSURT_NONE", text, 64), 0, ERROR_ENVVAR_NOT_FOUND);
    CHECK_FAILS(SetEnvironmentVariableA("A=B", "C"), FALSE, ERROR_INVALID_PARAMETER);
    CHECK_EQ(ExpandEnvironmentStringsA("<%psurt_test%%PSURT_EMPTY%|%PSURT_NONE%|50%", text, 64), 24);
    CHECK_STR(text, "<value|%PSURT_NONE%|50%");
    CHECK_EQ(ExpandEnvironmentStringsW(L"%PSURT_TEST%", NULL, 0), 6);
    char *block = GetEnvironmentStrings(), *entry = block;
    while (*entry && strcmp(entry, "Psurt_Test=value")) entry += strlen(entry) + 1;
    CHECK(*entry && FreeEnvironmentStringsA(block));
    CHECK(SetEnvironmentVariableA("PSURT_TEST", NULL) && !GetEnvironmentVariableA("PSURT_TEST", text, 64));
    CHECK(strstr(GetCommandLineA(), "process.exe") && GetCommandLineW() == GetCommandLineW());
    STARTUPINFOW startup;
    GetStartupInfoW(&startup);
    CHECK_EQ(startup.cb, sizeof startup);
}

static BOOL is_version(DWORD major, DWORD minor, WORD pack, BYTE test) {
    OSVERSIONINFOEXA wanted = {sizeof wanted, major, minor, .wServicePackMajor = pack};
    ULONGLONG mask = VerSetConditionMask(VerSetConditionMask(0, VER_MAJORVERSION, test), VER_MINORVERSION, test);
    mask = VerSetConditionMask(mask, VER_SERVICEPACKMAJOR, test);
    return VerifyVersionInfoA(&wanted, VER_MAJORVERSION | VER_MINORVERSION | VER_SERVICEPACKMAJOR, mask);
}

static void version(void) {
    OSVERSIONINFOEXA info = {sizeof info};
    CHECK(GetVersionExA((void *)&info) && info.dwPlatformId == VER_PLATFORM_WIN32_NT);
    CHECK_EQ(GetVersion(), info.dwBuildNumber << 16 | info.dwMinorVersion << 8 | info.dwMajorVersion);
    CHECK(is_version(info.dwMajorVersion, info.dwMinorVersion, info.wServicePackMajor, VER_EQUAL));
    CHECK(is_version(5, 9, 9, VER_GREATER_EQUAL) && is_version(11, 0, 0, VER_LESS));
    CHECK_FAILS(is_version(info.dwMajorVersion, 9, 0, VER_GREATER_EQUAL), FALSE, ERROR_OLD_WIN_VERSION);
    UNLESS_WINE("its version is a setting") CHECK_EQ(GetVersion(), 0x1DB10106);
    info.dwOSVersionInfoSize = 0;
    CHECK(!GetVersionExA((void *)&info));
}

static void machine(void) {
    SYSTEM_INFO info;
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION parts[256];
    MEMORYSTATUSEX memory = {sizeof memory};
    unsigned eax, ebx, ecx, edx;
    char name[64];
    DWORD size = 0, mask = 0;
    GetSystemInfo(&info);
    __cpuid(1, eax, ebx, ecx, edx);
    CHECK(info.dwPageSize == 0x1000 && info.dwAllocationGranularity == 0x10000);
    CHECK_EQ(info.wProcessorRevision & 15, eax & 15);
    CHECK_EQ(IsProcessorFeaturePresent(PF_XMMI64_INSTRUCTIONS_AVAILABLE), !!(edx & bit_SSE2));
    CHECK(IsProcessorFeaturePresent(PF_MMX_INSTRUCTIONS_AVAILABLE) && !IsProcessorFeaturePresent(1000));
    CHECK_FAILS(GetLogicalProcessorInformation(NULL, &size), FALSE, ERROR_INSUFFICIENT_BUFFER);
    CHECK(size <= sizeof parts && GetLogicalProcessorInformation(parts, &size));
    for (int n = 0; n < size / sizeof *parts; n++) mask |= parts[n].Relationship ? 0 : parts[n].ProcessorMask;
    CHECK_EQ(mask, info.dwActiveProcessorMask);
    size = sizeof parts, mask = 0;
    CHECK(GetLogicalProcessorInformationEx(RelationAll, (void *)parts, &size));
    for (SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX *at = (void *)parts; (char *)at < (char *)parts + size;
         at = (void *)at + at->Size) {
        if (at->Relationship == RelationProcessorCore) mask |= at->Processor.GroupMask[0].Mask;
        if (at->Relationship == RelationCache)
            CHECK(at->Cache.Level && at->Cache.GroupMask.Mask && !at->Cache.GroupMask.Group);
        if (at->Relationship == RelationNumaNode) CHECK_EQ(at->NumaNode.GroupMask.Mask, info.dwActiveProcessorMask);
        if (at->Relationship == RelationGroup)
            CHECK_EQ(at->Group.GroupInfo[0].ActiveProcessorMask, info.dwActiveProcessorMask);
    }
    CHECK_EQ(mask, info.dwActiveProcessorMask);
    CHECK(GlobalMemoryStatusEx(&memory) && memory.ullAvailPhys && memory.ullAvailPhys <= memory.ullTotalPhys);
    size = 1;
    CHECK_FAILS(GetComputerNameA(name, &size), FALSE, ERROR_BUFFER_OVERFLOW);
    CHECK(GetComputerNameA(name, &size) && size == strlen(name));
}

static void itself(void) {
    HANDLE self = OpenProcess(PROCESS_ALL_ACCESS, FALSE, GetCurrentProcessId());
    PROCESS_MEMORY_COUNTERS counters;
    FILETIME created, now, unused;
    char path[MAX_PATH], same[MAX_PATH];
    DWORD code, size = MAX_PATH;
    CHECK(GetProcessId(self) == GetCurrentProcessId() && GetExitCodeProcess(self, &code) && code == STILL_ACTIVE);
    CHECK(SetPriorityClass(self, BELOW_NORMAL_PRIORITY_CLASS) && GetPriorityClass(self) == BELOW_NORMAL_PRIORITY_CLASS);
    GetSystemTimeAsFileTime(&now);
    CHECK(GetProcessTimes(self, &created, &unused, &unused, &unused) && CompareFileTime(&created, &now) <= 0);
    CHECK(GetProcessMemoryInfo(self, &counters, sizeof counters) && counters.WorkingSetSize);
    CHECK(QueryFullProcessImageNameA(self, 0, path, &size) && GetModuleFileNameExA(self, NULL, same, MAX_PATH) == size);
    CHECK_STR(path, same);
}

static void snapshots(void) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS | TH32CS_SNAPTHREAD | TH32CS_SNAPMODULE, 0);
    PROCESSENTRY32 process = {sizeof process};
    THREADENTRY32 thread = {sizeof thread};
    MODULEENTRY32W module = {sizeof module};
    BOOL more = Process32First(snapshot, &process);
    while (more && process.th32ProcessID != GetCurrentProcessId()) more = Process32Next(snapshot, &process);
    CHECK_STR(process.szExeFile, "process.exe");
    for (more = Thread32First(snapshot, &thread); more && thread.th32ThreadID != GetCurrentThreadId();)
        more = Thread32Next(snapshot, &thread);
    CHECK(more && Module32FirstW(snapshot, &module) && module.hModule == GetModuleHandleA(NULL));
    while (Module32NextW(snapshot, &module)) CHECK_EQ(GetModuleHandleW(module.szModule), module.modBaseAddr);
    CHECK(GetLastError() == ERROR_NO_MORE_FILES && CloseHandle(snapshot));
}

static void a_job_ends_its_children(void) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    STARTUPINFOA startup = {sizeof startup};
    PROCESS_INFORMATION child;
    HANDLE job = CreateJobObjectA(NULL, NULL);
    BOOL inside;
    char command[] = "process.exe sleep";
    CHECK(SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits));
    CHECK(CreateProcessA(NULL, command, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child));
    CHECK(AssignProcessToJobObject(job, child.hProcess) && IsProcessInJob(child.hProcess, job, &inside) && inside);
    CHECK(CloseHandle(job) && WaitForSingleObject(child.hProcess, PATIENCE) == WAIT_OBJECT_0);
}

int main(int count, char **arguments) {
    if (count > 1) return Sleep(2 * PATIENCE), 1;
    environment();
    version();
    machine();
    itself();
    snapshots();
    a_job_ends_its_children();
    return DONE();
}

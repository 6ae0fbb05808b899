/* What the runtimes use of kernel32. MinGW's own headers cannot serve: they declare the C library too. */
#pragma once

#define WINAPI __stdcall
typedef void *HANDLE;
typedef unsigned DWORD;
typedef int BOOL;
typedef struct { DWORD DebugInfo, LockCount, RecursionCount, OwningThread, LockSemaphore, SpinCount; } CRITICAL_SECTION;
typedef struct { DWORD nLength; void *lpSecurityDescriptor; BOOL bInheritHandle; } SECURITY_ATTRIBUTES;
typedef struct { DWORD low, high; } FILETIME;

#define INVALID_HANDLE_VALUE ((HANDLE)-1)
#define CURRENT_PROCESS ((HANDLE)-1)
#define INVALID_FILE_ATTRIBUTES 0xFFFFFFFFu
#define INFINITE 0xFFFFFFFFu

enum { MAX_PATH = 260, STD_INPUT_HANDLE = -10, DUPLICATE_SAME_ACCESS = 2, CREATE_SUSPENDED = 4 };
enum { HEAP_ZERO_MEMORY = 8, HEAP_REALLOC_IN_PLACE_ONLY = 0x10 };
enum { GENERIC_READ = 0x80000000, GENERIC_WRITE = 0x40000000, DELETE = 0x10000 };
enum { FILE_SHARE_READ = 1, FILE_SHARE_WRITE = 2, FILE_SHARE_DELETE = 4 };
enum { CREATE_NEW = 1, CREATE_ALWAYS, OPEN_EXISTING, OPEN_ALWAYS, TRUNCATE_EXISTING };
enum { FILE_TYPE_UNKNOWN, FILE_TYPE_DISK, FILE_TYPE_CHAR, FILE_TYPE_PIPE };
enum {
    FILE_ATTRIBUTE_READONLY = 1,
    FILE_ATTRIBUTE_DIRECTORY = 0x10,
    FILE_ATTRIBUTE_NORMAL = 0x80,
    FILE_ATTRIBUTE_TEMPORARY = 0x100,
    FILE_FLAG_BACKUP_SEMANTICS = 0x2000000,
    FILE_FLAG_DELETE_ON_CLOSE = 0x4000000,
};
enum { ERROR_ACCESS_DENIED = 5, ERROR_INVALID_DRIVE = 15, ERROR_BROKEN_PIPE = 109 };

void WINAPI InitializeCriticalSection(CRITICAL_SECTION *);
void WINAPI EnterCriticalSection(CRITICAL_SECTION *);
void WINAPI LeaveCriticalSection(CRITICAL_SECTION *);
DWORD WINAPI TlsAlloc(void);
void *WINAPI TlsGetValue(DWORD);
BOOL WINAPI TlsSetValue(DWORD, void *);
HANDLE WINAPI GetProcessHeap(void);
void *WINAPI HeapAlloc(HANDLE, DWORD, DWORD);
void *WINAPI HeapReAlloc(HANDLE, DWORD, void *, DWORD);
BOOL WINAPI HeapFree(HANDLE, DWORD, void *);
DWORD WINAPI HeapSize(HANDLE, DWORD, const void *);
BOOL WINAPI HeapValidate(HANDLE, DWORD, const void *);
_Noreturn void WINAPI ExitProcess(DWORD);
_Noreturn void WINAPI ExitThread(DWORD);
BOOL WINAPI TerminateProcess(HANDLE, DWORD);
HANDLE WINAPI CreateThread(void *, DWORD, DWORD(WINAPI *)(void *), void *, DWORD, DWORD *);
DWORD WINAPI ResumeThread(HANDLE);
void WINAPI Sleep(DWORD);
BOOL WINAPI CloseHandle(HANDLE);
BOOL WINAPI DuplicateHandle(HANDLE, HANDLE, HANDLE, HANDLE *, DWORD, BOOL, DWORD);
HANDLE WINAPI GetStdHandle(int);
BOOL WINAPI SetStdHandle(int, HANDLE);
DWORD WINAPI GetFileType(HANDLE);
HANDLE WINAPI CreateFileW(const unsigned short *, DWORD, DWORD, SECURITY_ATTRIBUTES *, DWORD, DWORD, HANDLE);
BOOL WINAPI CreatePipe(HANDLE *, HANDLE *, SECURITY_ATTRIBUTES *, DWORD);
BOOL WINAPI ReadFile(HANDLE, void *, DWORD, DWORD *, void *);
BOOL WINAPI WriteFile(HANDLE, const void *, DWORD, DWORD *, void *);
BOOL WINAPI SetFilePointerEx(HANDLE, long long, long long *, DWORD);
BOOL WINAPI SetEndOfFile(HANDLE);
BOOL WINAPI FlushFileBuffers(HANDLE);
BOOL WINAPI LockFile(HANDLE, DWORD, DWORD, DWORD, DWORD);
BOOL WINAPI UnlockFile(HANDLE, DWORD, DWORD, DWORD, DWORD);

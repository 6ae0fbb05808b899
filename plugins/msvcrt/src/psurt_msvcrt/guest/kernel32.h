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
enum {
    ERROR_ACCESS_DENIED = 5,
    ERROR_INVALID_DRIVE = 15,
    ERROR_NO_MORE_FILES = 18,
    ERROR_INVALID_PARAMETER = 87,
    ERROR_BROKEN_PIPE = 109
};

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

/* `times` are those of creation, the last access and the last write. */
typedef struct { DWORD attributes; FILETIME times[3]; DWORD size_high, size_low; } WIN32_FILE_ATTRIBUTE_DATA;
typedef struct {
    DWORD attributes;
    FILETIME times[3];
    DWORD volume, size_high, size_low, rest[3];
} BY_HANDLE_FILE_INFORMATION;
typedef struct {
    WIN32_FILE_ATTRIBUTE_DATA file;
    DWORD reserved[2];
    unsigned short name[MAX_PATH], short_name[14];
} WIN32_FIND_DATAW;
typedef struct {
    DWORD unused[11], dwFlags;
    unsigned short wShowWindow, cbReserved2;
    unsigned char *lpReserved2;
    HANDLE standard[3];
} STARTUPINFO;

void WINAPI GetStartupInfoW(STARTUPINFO *);
BOOL WINAPI DeleteFileW(const unsigned short *);
BOOL WINAPI MoveFileExW(const unsigned short *, const unsigned short *, DWORD);
BOOL WINAPI CreateDirectoryW(const unsigned short *, void *);
BOOL WINAPI RemoveDirectoryW(const unsigned short *);
BOOL WINAPI SetCurrentDirectoryW(const unsigned short *);
DWORD WINAPI GetFileAttributesW(const unsigned short *);
BOOL WINAPI SetFileAttributesW(const unsigned short *, DWORD);
BOOL WINAPI GetFileAttributesExW(const unsigned short *, int, WIN32_FILE_ATTRIBUTE_DATA *);
BOOL WINAPI GetFileInformationByHandle(HANDLE, BY_HANDLE_FILE_INFORMATION *);
BOOL WINAPI PeekNamedPipe(HANDLE, void *, DWORD, DWORD *, DWORD *, DWORD *);
HANDLE WINAPI FindFirstFileW(const unsigned short *, WIN32_FIND_DATAW *);
BOOL WINAPI FindNextFileW(HANDLE, WIN32_FIND_DATAW *);
BOOL WINAPI FindClose(HANDLE);
DWORD WINAPI GetLogicalDrives(void);
BOOL WINAPI GetDiskFreeSpaceW(const unsigned short *, DWORD *, DWORD *, DWORD *, DWORD *);
BOOL WINAPI SetFileTime(HANDLE, const void *, const void *, const void *);
void WINAPI GetSystemTimeAsFileTime(void *);

"""The functions that another DLL has under another name, with the same arguments and result."""

from psurt_ntdll.dll import ntdll

_RENAMED = {
    "RtlAllocateHeap": "HeapAlloc",
    "RtlFreeHeap": "HeapFree",
    "RtlReAllocateHeap": "HeapReAlloc",
    "RtlSizeHeap": "HeapSize",
    "RtlValidateHeap": "HeapValidate",
    "RtlLockHeap": "HeapLock",
    "RtlUnlockHeap": "HeapUnlock",
    "RtlGetLastWin32Error": "GetLastError",
    "RtlSetLastWin32Error": "SetLastError",
    "RtlRestoreLastWin32Error": "SetLastError",
    "RtlExitUserThread": "ExitThread",
    "RtlExitUserProcess": "ExitProcess",
    "RtlRunOnceInitialize": "InitOnceInitialize",
    "DbgBreakPoint": "DebugBreak",
    "DbgUserBreakPoint": "DebugBreak",
}
_PREFIXED = """AcquireSRWLockExclusive AcquireSRWLockShared AddVectoredContinueHandler AddVectoredExceptionHandler
    DecodePointer DecodeSystemPointer EncodePointer EncodeSystemPointer GetCurrentProcessorNumber
    InitializeConditionVariable InitializeSListHead InitializeSRWLock InterlockedCompareExchange64
    InterlockedFlushSList InterlockedPopEntrySList InterlockedPushEntrySList QueryDepthSList QueryPerformanceCounter
    QueryPerformanceFrequency ReleaseSRWLockExclusive ReleaseSRWLockShared RemoveVectoredContinueHandler
    RemoveVectoredExceptionHandler SetCriticalSectionSpinCount TryAcquireSRWLockExclusive TryAcquireSRWLockShared
    TryEnterCriticalSection WakeAllConditionVariable WakeConditionVariable""".split()
_SAME = """RtlCaptureContext RtlCaptureStackBackTrace RtlFillMemory RtlMoveMemory RtlPcToFileHeader RtlRaiseException
    RtlUnwind RtlZeroMemory VerSetConditionMask""".split()
_C_LIBRARY = """_atoi64 _i64toa _itoa _itow _ltoa _memicmp _snprintf _snwprintf _stricmp _strlwr _strnicmp _strupr
    _ultoa _vsnprintf _vsnwprintf _wcsicmp _wcslwr _wcsnicmp _wcsupr _wtoi _wtol abs atoi atol bsearch isalnum isalpha
    isdigit islower isprint isspace isupper isxdigit labs mbstowcs memchr memcmp memcpy memmove memset qsort sprintf
    sscanf strcat strchr strcmp strcpy strcspn strlen strncat strncmp strncpy strpbrk strrchr strspn strstr strtol
    strtoul swprintf tolower toupper towlower towupper vsprintf wcscat wcschr wcscmp wcscpy wcslen wcsncat wcsncmp
    wcsncpy wcsrchr wcsstr wcstol wcstombs wcstoul""".split()

for _name, _target in (_RENAMED | {"Rtl" + each: each for each in _PREFIXED} | {each: each for each in _SAME}).items():
    ntdll.forward(_name, f"kernel32.{_target}")
for _name in _C_LIBRARY:
    ntdll.forward(_name, f"msvcrt.{_name}")

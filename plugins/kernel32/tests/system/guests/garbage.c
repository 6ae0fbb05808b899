/* Calls each function named on standard input with arguments that make no sense. */
#include "common.h"

static void *way_out[5];
static DWORD main_thread, seed = 1;
static struct _EXCEPTION_REGISTRATION_RECORD *chain;

static LONG WINAPI recover(EXCEPTION_POINTERS *pointers) {
    if (GetCurrentThreadId() != main_thread) ExitThread(1);
    ((NT_TIB *)NtCurrentTeb())->ExceptionList = chain;
    __builtin_longjmp(way_out, 1);
}

static DWORD pick(DWORD count) { return ((seed = seed * 1664525 + 1013904223) >> 12) % count; }

static __attribute__((noipa)) void call(FARPROC function, const DWORD *words) {
    __asm__ volatile("push %%ebp; mov %%esp, %%ebp; mov $12, %%ecx; 1: push -4(%1, %%ecx, 4); loop 1b; call *%0; leave"
                     : "+a"(function), "+d"(words) : : "ecx", "memory");
}

static __attribute__((noipa)) void try_call(FARPROC function, const DWORD *words) {
    if (!__builtin_setjmp(way_out)) call(function, words);
}

int main(int count, char **arguments) {
    char name[100], *page = VirtualAlloc(NULL, 0x2000, MEM_RESERVE, PAGE_NOACCESS);
    if (count > 1) seed = atoi(arguments[1]);
    main_thread = GetCurrentThreadId(), chain = ((NT_TIB *)NtCurrentTeb())->ExceptionList;
    AddVectoredExceptionHandler(TRUE, recover);
    while (scanf("%99s", name) == 1) {
        FARPROC function = GetProcAddress(GetModuleHandleA("kernel32"), name);
        CHECK(function);
        for (int round = 0; round < 40; round++) {
            DWORD choices[] = {0,  0,  1,  2,  4,           0x1000,      0x7FFFFFFF,  0x80000000,
                               -1, -1, -2, -8, (DWORD)page, (DWORD)page, (DWORD)page, (DWORD)page + 0xFFE};
            DWORD words[12], *data = (DWORD *)page;
            VirtualAlloc(page, 0x1000, MEM_RESERVE, PAGE_NOACCESS);
            VirtualAlloc(page, 0x1000, MEM_COMMIT, PAGE_READWRITE);
            for (int n = 0; n < 128; n++) data[n] = choices[pick(12)];
            for (int n = 0; n < 12; n++) words[n] = choices[pick(16)];
            try_call(function, words);
        }
    }
    return DONE();
}

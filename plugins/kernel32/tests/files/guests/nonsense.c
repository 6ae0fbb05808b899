/* Calls each function that names.txt lists with seeded nonsense. An access violation is a fair answer. */
#include "files.h"

static void *landing[5];
static char *buffer;

static void land(void) { __builtin_longjmp(landing, 1); }

static LONG CALLBACK recover(EXCEPTION_POINTERS *exception) {
    exception->ContextRecord->Eip = (DWORD)land;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static __attribute__((noinline)) void call(FARPROC function, const DWORD *words) {
    struct arguments { DWORD words[12]; };
    volatile char *frame = __builtin_alloca(words[0] % 4 + 64); /* so that the callee may pop any number of them */
    ((void (*)(struct arguments))function)(*(struct arguments *)words);
    *frame = 0;
}

int main(int argc, char **argv) {
    static char name[64];
    static int round;
    static FILE *names;
    static DWORD pool[24], words[12];
    HANDLE in, out;
    names = fopen("names.txt", "r");
    buffer = VirtualAlloc(NULL, 0x10000, MEM_COMMIT, PAGE_READWRITE);
    srand(atoi(argv[1]));
    AddVectoredExceptionHandler(1, recover);
    CreatePipe(&in, &out, NULL, 0), CloseHandle(out);
    while (fscanf(names, "%63s", name) == 1) {
        fprintf(stderr, "%s\n", name), fflush(stderr);
        HANDLE file = open_as("f", READ_WRITE | DELETE, SHARE_ALL, OPEN_ALWAYS, rand() % 2 * FILE_FLAG_OVERLAPPED);
        HANDLE folder = open_as(".", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
        DWORD fresh[24] = {
            (DWORD)file, (DWORD)folder, (DWORD)in, (DWORD)CreateConsoleScreenBuffer(READ_WRITE, 0, NULL, 1, NULL),
            (DWORD)CreateFileMappingA(NONE, NULL, PAGE_READWRITE, 0, 99, NULL), (DWORD)"f\0", (DWORD)"\0", (DWORD)"..\\*\0",
            (DWORD)L"\xd800:\\.", (DWORD)"\\\\.\\pipe\\p\0", 0, 0, 0, 1, 2, 3, 4, 40, -1, 0x80000000,
            (DWORD)buffer, (DWORD)buffer, (DWORD)buffer + 0x100, (DWORD)buffer + 0xffff};
        memcpy(pool, fresh, sizeof pool);
        for (round = 0; round < atoi(argv[2]); round++) {
            memset(buffer, "\0\0\1\x7f\xff"[rand() % 5], 0x200);
            for (int i = 0; i < 12; i++) words[i] = pool[rand() % (i || round % 4 == 0 ? 24 : 10)];
            if (!__builtin_setjmp(landing)) call(GetProcAddress(GetModuleHandleA("kernel32"), name), words);
        }
        CloseHandle((HANDLE)pool[0]), CloseHandle((HANDLE)pool[1]), DeleteFileA("f"), CHECK(1);
    }
    return DONE();
}

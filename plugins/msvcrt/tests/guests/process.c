/* Arguments, the environment, threads, signals, longjmp, and starting a copy of itself. */
#include "library.h"
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <setjmp.h>
#include <signal.h>

static jmp_buf landing;
static volatile int caught;
static void note(int number) { caught = number; }
static void escape(int number) { longjmp(landing, number); }

static unsigned __stdcall write_lines(void *file) {
    errno = EDOM;
    int first = rand();
    for (int i = 0; i < 2000; i++) fprintf(file, "%s %4d\n", "line", i);
    return first;
}

static void set_event(void *event) { SetEvent(event); }

static void threads(void) {
    FILE *file = fopen("lines", "w+b");
    HANDLE workers[2], event = CreateEventA(NULL, FALSE, FALSE, NULL);
    DWORD code;
    srand(9), errno = 0;
    for (int i = 0; i < 2; i++) workers[i] = (HANDLE)_beginthreadex(NULL, 0, write_lines, file, 0, NULL);
    WaitForMultipleObjects(2, workers, TRUE, INFINITE), GetExitCodeThread(workers[1], &code);
    CHECK_EQ(code, 41), CHECK_EQ(errno, 0), rewind(file);
    int lines = 0;
    for (int number; fscanf(file, "line %d\n", &number) == 1;) lines++;
    CHECK_EQ(lines, 4000);
    _beginthread(set_event, 0, event), CHECK_EQ(WaitForSingleObject(event, 60000), WAIT_OBJECT_0);
}

int main(int argc, char **argv) {
    char text[40];
    if (argc == 3) return _write(atoi(argv[2]), getenv("GREETING"), 5), 7;
    if (argc == 2) return puts(argv[1]), 8;
    CHECK_EQ(argc, 5), CHECK_STR(argv[1], "a b"), CHECK_STR(argv[2], "say \"hi\""), CHECK_STR(argv[3], "end\\"),
        CHECK_STR(argv[4], "");

    _putenv("Greeting=hello"), CHECK_STR(getenv("GREETING"), "hello"), CHECK_WIDE(_wgetenv(L"greeting"), L"hello");
    CHECK_EQ(GetEnvironmentVariableA("greeting", text, 40), 5);
    int listed = 0, ends[2], status;
    for (char **each = _environ; *each; each++) listed += !strcmp(*each, "Greeting=hello");
    CHECK_EQ(listed, 1), _putenv("GONE=1"), _putenv("gone="), CHECK(!getenv("GONE"));

    _pipe(ends, 512, _O_BINARY);
    intptr_t child = _spawnl(_P_NOWAIT, argv[0], "child", "write", _itoa(ends[1], text, 10), NULL);
    CHECK_EQ(_cwait(&status, child, 0), child), CHECK_EQ(status, 7), _close(ends[1]);
    CHECK(_read(ends[0], text, 40) == 5 && !memcmp(text, "hello", 5));
    CHECK_ERRNO(_spawnl(_P_WAIT, "missing", "missing", NULL), -1, ENOENT);
    FILE *output = _popen("process.exe echo", "r");
    if (CHECK(output)) CHECK_STR(fgets(text, 40, output), "echo\n"), CHECK_EQ(_pclose(output), 8);

    signal(SIGTERM, note), raise(SIGTERM), CHECK_EQ(caught, SIGTERM), CHECK_EQ(signal(SIGTERM, SIG_IGN), SIG_DFL);
    CHECK_EQ(signal(99, note), SIG_ERR);
    signal(SIGSEGV, escape);
    int number = setjmp(landing);
    if (!number) memset(NULL, 0, caught * 1000);
    CHECK_EQ(number, SIGSEGV);
    threads();
    return DONE();
}

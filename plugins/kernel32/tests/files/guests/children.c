#include "files.h"

static PROCESS_INFORMATION child;

static int start(const char *command, STARTUPINFOA *startup, DWORD flags, void *environment, const char *folder) {
    char line[256];
    return CreateProcessA(NULL, strcpy(line, command), NULL, NULL, TRUE, flags, environment, folder,
                          startup ? startup : &(STARTUPINFOA){sizeof *startup}, &child);
}

static DWORD exit_code(void) {
    DWORD code;
    CHECK(!WaitForSingleObject(child.hProcess, 100000) && !WaitForSingleObject(child.hThread, 0));
    return GetExitCodeProcess(child.hProcess, &code) ? code : -1;
}

static int be_child(char **argv) {
    char text[64];
    if (!strcmp(argv[1], "spin")) {
        say(GetStdHandle(STD_OUTPUT_HANDLE), "spinning");
        for (;;) {}
    }
    if (!strcmp(argv[1], "echo")) {
        for (const char *heard; (heard = hear(GetStdHandle(STD_INPUT_HANDLE), 99));) say(GetStdHandle(STD_OUTPUT_HANDLE), heard);
        return 5;
    }
    if (!strcmp(argv[1], "handle")) {
        strcpy(MapViewOfFile(OpenFileMappingA(FILE_MAP_WRITE, 0, "family"), FILE_MAP_WRITE, 0, 0, 0), "shared");
        return say((HANDLE)atoi(argv[2]), "child ");
    }
    return exists("marker") * 10 + GetEnvironmentVariableA("GIVEN", text, sizeof text);
}

int main(int argc, char **argv) {
    if (argc > 1) return be_child(argv);
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOA piped = {sizeof piped, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE to, from;
    DWORD code;
    char line[64];

    CHECK_FAILS(start("none.exe", NULL, 0, NULL, NULL), 0, ERROR_FILE_NOT_FOUND);
    CHECK_EQ(WinExec("none", SW_SHOW), ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(start("children look", NULL, 0, NULL, "none"), 0, ERROR_DIRECTORY);
    CreateDirectoryA("a b", NULL), put("a b\\marker", ""), CopyFileA("children.exe", "a b\\copy.exe", FALSE);
    CHECK(start("\"a b\\copy\" look", NULL, 0, "GIVEN=abc\0", "a b") && exit_code() == 13);
    SetEnvironmentVariableA("GIVEN", "a");
    CHECK(start("children look", NULL, CREATE_SUSPENDED, NULL, NULL) && WaitForSingleObject(child.hProcess, 300) == WAIT_TIMEOUT);
    CHECK(ResumeThread(child.hThread) == 1 && exit_code() == 1);

    CreatePipe(&piped.hStdInput, &to, &inherited, 0), CreatePipe(&from, &piped.hStdOutput, &inherited, 0);
    SetHandleInformation(to, HANDLE_FLAG_INHERIT, 0);
    CHECK(start("children spin", &piped, 0, NULL, NULL));
    CHECK_STR(hear(from, 99), "spinning");
    CHECK(GetExitCodeProcess(child.hProcess, &code) && code == STILL_ACTIVE);
    CHECK(TerminateProcess(child.hProcess, 77) && exit_code() == 77);
    CHECK(start("children echo", &piped, 0, NULL, NULL) && CloseHandle(piped.hStdInput) && CloseHandle(piped.hStdOutput));
    CHECK(say(to, "there and back"));
    CHECK_STR(hear(from, 99), "there and back");
    CloseHandle(to);
    CHECK_FAILS(hear(from, 99), NULL, ERROR_BROKEN_PIPE);
    CHECK_EQ(exit_code(), 5);

    HANDLE log = CreateFileA("log", GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_NEW, 0, NULL);
    char *shared = MapViewOfFile(CreateFileMappingA(NONE, NULL, PAGE_READWRITE, 0, 64, "family"), FILE_MAP_READ, 0, 0, 0);
    sprintf(line, "children handle %d", (int)log);
    CHECK(start(line, NULL, 0, NULL, NULL) && exit_code() == 1 && say(log, "parent"));
    CHECK_STR(get("log"), "child parent");
    CHECK_STR(shared, "shared");

    UNLESS_WINE("it starts host programs") {
        CHECK_FAILS(start("script.exe", NULL, 0, NULL, NULL), 0, ERROR_BAD_EXE_FORMAT);
        CHECK_FAILS(start("/bin/true", NULL, 0, NULL, NULL), 0, ERROR_FILE_NOT_FOUND);
    }
    return DONE();
}

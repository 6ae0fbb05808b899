/* Version 1 downloads version 2, which lies beside it as next.bin, and asks for its launcher as argv[1] says. */
#include <windows.h>
#include <shellapi.h>
#include <stdio.h>
#include <string.h>

static void put(const char *name, const char *text) {
    DWORD count;
    HANDLE file = CreateFileA(name, GENERIC_WRITE, 0, 0, CREATE_ALWAYS, 0, 0);
    WriteFile(file, text, strlen(text), &count, 0);
    CloseHandle(file);
}

static void show(const char *name) {
    char text[32] = "none";
    DWORD count;
    HANDLE file = CreateFileA(name, GENERIC_READ, 0, 0, OPEN_EXISTING, 0, 0);
    if (ReadFile(file, text, sizeof text - 1, &count, 0)) text[count] = 0;
    CloseHandle(file);
    printf(" %s", text);
}

static int ask(const char *how) {
    STARTUPINFOA startup = {sizeof startup};
    PROCESS_INFORMATION child;
    char line[] = "\"C:\\GAME\\ONLINE\" -restart";
    if (!strcmp(how, "WinExec")) return WinExec("online.exe", SW_SHOW) > 31;
    if (!strcmp(how, "ShellExecute")) {
        typeof(ShellExecuteA) *execute = (void *)GetProcAddress(LoadLibraryA("shell32"), "ShellExecuteA");
        return (int)execute(0, "open", "Online.exe", 0, 0, SW_SHOW) > 32;
    }
    return CreateProcessA(0, line, 0, 0, 0, 0, 0, 0, &startup, &child) && !WaitForSingleObject(child.hProcess, 0);
}

int main(int argc, char **argv) {
    printf("version %d", VERSION);
    show("data\\a.dat"), show("data\\new\\b.dat"), show("c.dat");
    printf(" %s\n", argv[1]);
    if (!strcmp(argv[1], "loop")) return !ask("WinExec");
    if (VERSION == 2 || !strcmp(argv[1], "look")) return 0;
    int replaces = argc > 2;
    CopyFileA("next.bin", replaces ? "game.pat" : "GAME.EXE.PAT", FALSE);
    put(replaces ? "DATA\\a.pat" : "DATA\\a.dat.pat", "new");
    if (!replaces) CreateDirectoryA("data\\new", 0), put("data\\new\\b.dat.pat", "new"), put("c.dat.pat", "new");
    return strcmp(argv[1], "quit") && !ask(argv[1]);
}

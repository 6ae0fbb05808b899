#include "files.h"

#define NAME "\\\\.\\pipe\\psurt-test"
static DWORD seen_error = -1, seen_count;
static char big[1 << 18];

static void CALLBACK note(DWORD error, DWORD count, OVERLAPPED *overlapped) {
    seen_error = error, seen_count = count;
    if (overlapped->hEvent) SetEvent(overlapped->hEvent);
}

static DWORD WINAPI flood(void *pipe) {
    DWORD count;
    for (int i = 0; i < 4; i++) WriteFile(pipe, big, sizeof big, &count, NULL);
    return CloseHandle(pipe);
}

static DWORD WINAPI echo(void *pipe) {
    ConnectNamedPipe(pipe, NULL);
    return say(pipe, hear(pipe, 9)) && FlushFileBuffers(pipe);
}

static DWORD WINAPI take_packet(void *port) {
    DWORD count;
    ULONG_PTR key;
    OVERLAPPED *overlapped;
    return GetQueuedCompletionStatus(port, &count, &key, &overlapped, 30000) ? count : 1000;
}

static DWORD outcome(HANDLE thread) {
    DWORD code;
    WaitForSingleObject(thread, INFINITE), GetExitCodeThread(thread, &code);
    return code;
}

static void anonymous(void) {
    HANDLE in, out;
    DWORD count, total = 0;
    CHECK(CreatePipe(&in, &out, NULL, 0) && GetFileType(in) == FILE_TYPE_PIPE);
    CHECK(say(out, "ab") && say(out, "cd") && PeekNamedPipe(in, big, 3, &count, &total, NULL) && count == 3 && total == 4);
    CHECK_STR(hear(in, 9), "abcd");
    CHECK_FAILS(say(in, "x"), 0, ERROR_ACCESS_DENIED);
    CreateThread(NULL, 0, flood, out, 0, NULL);
    for (total = 0; ReadFile(in, big, 5000, &count, NULL);) total += count;
    CHECK(GetLastError() == ERROR_BROKEN_PIPE && total == 4 * sizeof big && CloseHandle(in));
    CHECK(CreatePipe(&in, &out, NULL, 0) && CloseHandle(in));
    CHECK_FAILS(say(out, "x"), 0, ERROR_NO_DATA);
}

static void named(void) {
    DWORD count, left, mode = PIPE_READMODE_MESSAGE;
    CHECK_FAILS(open_as(NAME, READ_WRITE, 0, OPEN_EXISTING, 0), NONE, ERROR_FILE_NOT_FOUND);
    HANDLE server = CreateNamedPipeA(NAME, PIPE_ACCESS_DUPLEX, PIPE_TYPE_MESSAGE | mode, 1, 512, 512, 0, NULL);
    CHECK_FAILS(CreateNamedPipeA(NAME, PIPE_ACCESS_DUPLEX, PIPE_TYPE_MESSAGE, 1, 0, 0, 0, NULL), NONE, ERROR_PIPE_BUSY);
    CHECK_FAILS(hear(server, 1), NULL, ERROR_PIPE_LISTENING);
    CHECK(WaitNamedPipeA(NAME, 10));
    HANDLE client = open_as(NAME, READ_WRITE, 0, OPEN_EXISTING, 0);
    CHECK_FAILS(open_as(NAME, READ_WRITE, 0, OPEN_EXISTING, 0), NONE, ERROR_PIPE_BUSY);
    CHECK_FAILS(WaitNamedPipeA(NAME, 10), 0, ERROR_SEM_TIMEOUT);
    CHECK_FAILS(ConnectNamedPipe(server, NULL), 0, ERROR_PIPE_CONNECTED);
    CHECK(say(client, "first") && say(client, "second") && PeekNamedPipe(server, NULL, 0, NULL, &count, &left));
    CHECK(count == 11 && left == 5);
    CHECK_FAILS(ReadFile(server, big, 3, &count, NULL), 0, ERROR_MORE_DATA);
    CHECK_EQ(count, 3);
    CHECK_STR(hear(server, 20), "st");
    CHECK(say(server, "a") && say(server, "b"));
    CHECK_STR(hear(client, 20), "ab");
    mode |= PIPE_NOWAIT;
    CHECK(SetNamedPipeHandleState(client, &mode, NULL, NULL));
    CHECK_FAILS(hear(client, 1), NULL, ERROR_NO_DATA);
    CHECK(GetNamedPipeInfo(server, &mode, NULL, &count, NULL) && mode == (PIPE_SERVER_END | PIPE_TYPE_MESSAGE));
    CHECK(DisconnectNamedPipe(server));
    CHECK_FAILS(hear(client, 1), NULL, ERROR_PIPE_NOT_CONNECTED);
    HANDLE thread = CreateThread(NULL, 0, echo, server, 0, NULL);
    CHECK(CallNamedPipeA(NAME, "ping", 4, big, 9, &count, 30000) && count == 4 && !memcmp(big, "ping", 4));
    CHECK(outcome(thread) && CloseHandle(client) && CloseHandle(server));
}

static void overlapped(void) {
    OVERLAPPED first = {.hEvent = CreateEventA(NULL, TRUE, TRUE, NULL)}, second = {0}, *which;
    DWORD count;
    ULONG_PTR key;
    HANDLE server = CreateNamedPipeA(NAME, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED, 0, 1, 512, 512, 0, NULL);
    CHECK_FAILS(ConnectNamedPipe(server, &first), 0, ERROR_IO_PENDING);
    CHECK_EQ(WaitForSingleObject(first.hEvent, 0), WAIT_TIMEOUT);
    CHECK_FAILS(GetOverlappedResult(server, &first, &count, FALSE), 0, ERROR_IO_INCOMPLETE);
    HANDLE client = open_as(NAME, READ_WRITE, 0, OPEN_EXISTING, 0);
    CHECK(GetOverlappedResult(server, &first, &count, TRUE));
    CHECK_FAILS(ReadFile(server, big, 9, NULL, &first), 0, ERROR_IO_PENDING);
    CHECK(CancelIo(server));
    CHECK_FAILS(GetOverlappedResult(server, &first, &count, TRUE), 0, ERROR_OPERATION_ABORTED);
    UNLESS_WINE("it succeeds with nothing to cancel") CHECK_FAILS(CancelIoEx(server, NULL), 0, ERROR_NOT_FOUND);
    CHECK(ReadFileEx(server, big, 9, &second, note) && say(client, "abc") && seen_error == -1);
    CHECK(SleepEx(30000, TRUE) == WAIT_IO_COMPLETION && seen_error == 0 && seen_count == 3);

    HANDLE port = CreateIoCompletionPort(server, NULL, 7, 0);
    CHECK_FAILS(CreateIoCompletionPort(server, port, 8, 0), NULL, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(GetQueuedCompletionStatus(port, &count, &key, &which, 0), 0, WAIT_TIMEOUT);
    ReadFile(server, big, 2, NULL, &first), ReadFile(server, big + 2, 9, NULL, &second), say(client, "hello");
    CHECK(GetQueuedCompletionStatus(port, &count, &key, &which, 30000) && count == 2 && key == 7 && which == &first);
    OVERLAPPED_ENTRY entries[4];
    CHECK(GetQueuedCompletionStatusEx(port, entries, 4, &count, 30000, FALSE) && count == 1);
    CHECK(entries[0].dwNumberOfBytesTransferred == 3 && !memcmp(big, "hello", 5));
    ReadFile(server, big, 2, NULL, &first), CloseHandle(client);
    CHECK_FAILS(GetQueuedCompletionStatus(port, &count, &key, &which, 30000), 0, ERROR_BROKEN_PIPE);
    HANDLE one = CreateThread(NULL, 0, take_packet, port, 0, NULL), two = CreateThread(NULL, 0, take_packet, port, 0, NULL);
    Sleep(20), PostQueuedCompletionStatus(port, 1, 0, NULL), Sleep(20), PostQueuedCompletionStatus(port, 2, 0, NULL);
    CHECK_EQ(outcome(one) + outcome(two), 3);

    put("file", "0123456789");
    HANDLE file = open_as("file", READ_WRITE, 0, OPEN_EXISTING, FILE_FLAG_OVERLAPPED);
    CHECK_FAILS(hear(file, 1), NULL, ERROR_INVALID_PARAMETER);
    first.Offset = 8;
    CHECK(ReadFile(file, big, 9, NULL, &first) || GetLastError() == ERROR_IO_PENDING);
    CHECK(GetOverlappedResult(file, &first, &count, TRUE) && count == 2 && big[0] == '8');
    first.Offset = 10;
    CHECK(!ReadFile(file, big, 9, NULL, &first));
    CHECK_FAILS(GetOverlappedResult(file, &first, &count, TRUE), 0, ERROR_HANDLE_EOF);
    CHECK(BindIoCompletionCallback(file, note, 0));
    WriteFile(file, "more", 4, NULL, &first);
    for (int i = 0; i < 3000 && seen_count != 4; i++) Sleep(10);
    CHECK(seen_count == 4 && GetFileSize(file, NULL) == 14);
}

static void changes(void) {
    OVERLAPPED overlapped = {0};
    static DWORD buffer[64];
    FILE_NOTIFY_INFORMATION *change = (void *)buffer;
    DWORD count;
    CreateDirectoryA("watched", NULL);
    HANDLE watch = FindFirstChangeNotificationA("watched", FALSE, FILE_NOTIFY_CHANGE_FILE_NAME);
    HANDLE folder = open_as("watched", GENERIC_READ, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED);
    CHECK(ReadDirectoryChangesW(folder, buffer, sizeof buffer, FALSE, FILE_NOTIFY_CHANGE_FILE_NAME, NULL, &overlapped, NULL));
    put("elsewhere", "");
    CHECK_EQ(WaitForSingleObject(watch, 0), WAIT_TIMEOUT);
    put("watched\\new", "");
    CHECK(WaitForSingleObject(watch, 30000) == 0 && GetOverlappedResult(folder, &overlapped, &count, TRUE));
    CHECK(change->Action == FILE_ACTION_ADDED && change->FileNameLength == 6 && !memcmp(change->FileName, L"new", 6));
    CHECK(FindNextChangeNotification(watch) && WaitForSingleObject(watch, 0) == WAIT_TIMEOUT);
    CHECK(FindCloseChangeNotification(watch) && CloseHandle(folder));
}

int main(void) {
    anonymous(), named(), overlapped(), changes();
    return DONE();
}

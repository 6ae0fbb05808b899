#include "net.h"

static char first[3], second[64], big[4 << 20];
static WSABUF parts[2] = {{sizeof first, first}, {sizeof second, second}};
static DWORD count, flags, routine_error = 1, routine_count;

static void CALLBACK completed(DWORD error, DWORD transferred, WSAOVERLAPPED *overlapped, DWORD unused) {
    routine_error = error, routine_count = transferred;
}

static void *extension(SOCKET s, GUID id) {
    void *function = NULL;
    CHECK_EQ(WSAIoctl(s, SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id, &function, 4, &count, NULL, NULL), 0);
    return function;
}

static void with_events_and_routines(void) {
    SOCKET a, b;
    WSAOVERLAPPED o = {.hEvent = WSACreateEvent()};
    WSABUF out[2] = {{2, "he"}, {4, "llo!"}}, all = {sizeof big, big}, none = {0, NULL};
    pair(&a, &b);
    FAILS(WSARecv(b, parts, 2, NULL, &flags, &o, NULL), WSA_IO_PENDING);
    CHECK_FAILS(WSAGetOverlappedResult(b, &o, &count, FALSE, &flags), FALSE, WSA_IO_INCOMPLETE);
    CHECK(WSASend(a, out, 2, &count, 0, NULL, NULL) == 0 && count == 6);
    CHECK(WSAGetOverlappedResult(b, &o, &count, TRUE, &flags) && count == 6);
    CHECK(!memcmp(first, "hel", 3) && !memcmp(second, "lo!", 3));

    FAILS(WSARecv(b, &none, 1, NULL, &flags, &o, completed), WSA_IO_PENDING);
    send(a, "xy", 2, 0);
    CHECK(SleepEx(PATIENCE, TRUE) == WAIT_IO_COMPLETION && routine_error == 0 && routine_count == 0);
    CHECK(WSARecv(b, parts, 2, &count, &flags, &o, completed) == 0 && count == 2);
    CHECK(SleepEx(PATIENCE, TRUE) == WAIT_IO_COMPLETION && routine_count == 2);

    CHECK(WSASend(a, &all, 1, NULL, 0, &o, NULL) == 0 || WSAGetLastError() == WSA_IO_PENDING);
    static char sink[1 << 16];
    for (int got = 0, n = 1; got < sizeof big && n > 0; got += n) n = recv(b, sink, sizeof sink, 0);
    CHECK(WSAGetOverlappedResult(a, &o, &count, TRUE, &flags) && count == sizeof big);

    FAILS(WSARecv(b, parts, 2, NULL, &flags, &o, NULL), WSA_IO_PENDING);
    CHECK(CancelIo((HANDLE)b));
    CHECK_FAILS(WSAGetOverlappedResult(b, &o, &count, TRUE, &flags), FALSE, WSA_OPERATION_ABORTED);

    CHECK(WriteFile((HANDLE)a, "file", 4, NULL, &o) || GetLastError() == ERROR_IO_PENDING);
    CHECK(GetOverlappedResult((HANDLE)a, &o, &count, TRUE) && count == 4);
    CHECK(ReadFile((HANDLE)b, second, 9, NULL, &o) || GetLastError() == ERROR_IO_PENDING);
    CHECK(GetOverlappedResult((HANDLE)b, &o, &count, TRUE) && count == 4);

    FAILS(WSARecv(b, parts, 2, NULL, &flags, &o, NULL), WSA_IO_PENDING);
    reset(a);
    CHECK_FAILS(WSAGetOverlappedResult(b, &o, &count, TRUE, &flags), FALSE, WSAECONNRESET);
    CHECK_FAILS(GetOverlappedResult((HANDLE)b, &o, &count, FALSE), FALSE, ERROR_NETNAME_DELETED);
    closesocket(b);

    struct sockaddr_in address, from = {0};
    int size = sizeof from;
    a = bound(SOCK_DGRAM, &address);
    FAILS(WSARecvFrom(a, parts, 1, NULL, &flags, (void *)&from, &size, &o, NULL), WSA_IO_PENDING);
    CHECK(WSASendTo(a, out, 2, &count, 0, SA(address), NULL, NULL) == 0 && count == 6);
    CHECK_FAILS(WSAGetOverlappedResult(a, &o, &count, TRUE, &flags), FALSE, WSAEMSGSIZE);
    CHECK(o.InternalHigh == 3 && from.sin_port == address.sin_port);

    LPFN_WSARECVMSG receive_message = extension(a, (GUID)WSAID_WSARECVMSG);
    WSAMSG sent = {(void *)&address, sizeof address, out, 2}, received = {(void *)&from, sizeof from, parts, 2};
    CHECK(WSASendMsg(a, &sent, 0, &count, NULL, NULL) == 0 && count == 6);
    CHECK(receive_message(a, &received, &count, NULL, NULL) == 0 && count == 6);
    closesocket(a);
}

static void with_a_port(void) {
    struct sockaddr_in address, any = loopback(0), *local, *remote;
    char greeting[128];
    int local_size, remote_size;
    ULONG_PTR key;
    OVERLAPPED accepting = {0}, connecting = {0}, reading = {0}, *done;
    SOCKET listener = listening(&address), a = socket(AF_INET, SOCK_STREAM, 0), b = socket(AF_INET, SOCK_STREAM, 0);
    HANDLE port = CreateIoCompletionPort((HANDLE)listener, NULL, 1, 0);
    LPFN_CONNECTEX connect_ex = extension(a, (GUID)WSAID_CONNECTEX);
    LPFN_DISCONNECTEX disconnect_ex = extension(a, (GUID)WSAID_DISCONNECTEX);
    CHECK(extension(a, (GUID)WSAID_ACCEPTEX));
    CHECK_FAILS(AcceptEx(listener, b, greeting, 64, 32, 32, &count, &accepting), FALSE, WSA_IO_PENDING);
    CHECK_FAILS(connect_ex(a, SA(address), NULL, 0, NULL, &connecting), FALSE, WSAEINVAL);
    bind(a, SA(any));
    connecting.hEvent = WSACreateEvent();
    CHECK(connect_ex(a, SA(address), "hi", 2, &count, &connecting) || WSAGetLastError() == WSA_IO_PENDING);
    CHECK(WSAGetOverlappedResult(a, &connecting, &count, TRUE, &flags) && count == 2);
    CHECK_EQ(setsockopt(a, SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT, NULL, 0), 0);
    CHECK(GetQueuedCompletionStatus(port, &count, &key, &done, PATIENCE) && done == &accepting && key == 1 && count == 2);
    CHECK_EQ(setsockopt(b, SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT, (char *)&listener, sizeof listener), 0);
    GetAcceptExSockaddrs(greeting, 64, 32, 32, (void *)&local, &local_size, (void *)&remote, &remote_size);
    CHECK(!memcmp(greeting, "hi", 2) && local->sin_port == address.sin_port && remote->sin_port == name_of(a).sin_port);

    CreateIoCompletionPort((HANDLE)b, port, 2, 0);
    HANDLE file = CreateFileA("sent.txt", GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    WriteFile(file, "body", 4, &count, NULL), SetFilePointer(file, 0, NULL, FILE_BEGIN);
    TRANSMIT_FILE_BUFFERS around = {"<", 1, ">", 1};
    CHECK(TransmitFile(a, file, 0, 0, NULL, &around, 0));
    for (int got = 0, n = 1; got < 6 && n > 0; got += n) n = recv(b, second + got, 6 - got, 0);
    CHECK(!memcmp(second, "<body>", 6));

    FAILS(WSARecv(b, parts, 2, NULL, &flags, &reading, NULL), WSA_IO_PENDING);
    CHECK(disconnect_ex(a, NULL, 0, 0));
    CHECK(GetQueuedCompletionStatus(port, &count, &key, &done, PATIENCE) && done == &reading && key == 2 && !count);

    a = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_FAILS(AcceptEx(listener, a, greeting, 0, 32, 32, &count, &accepting), FALSE, WSA_IO_PENDING);
    closesocket(listener);
    CHECK(!GetQueuedCompletionStatus(port, &count, &key, &done, PATIENCE) && done == &accepting);
    UNLESS_WINE("gives another code") CHECK_EQ(GetLastError(), ERROR_OPERATION_ABORTED);
}

int main(void) {
    start();
    with_events_and_routines();
    with_a_port();
    return DONE();
}

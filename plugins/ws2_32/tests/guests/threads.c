/* A blocked call holds up only its own thread. */
#include "net.h"

enum { TOTAL = 8 << 20 };
static SOCKET a, b, listener;

static DWORD WINAPI receive_all(void *unused) {
    unsigned char *data = malloc(TOTAL);
    int count = recv(b, (char *)data, TOTAL, MSG_WAITALL);
    for (int i = 0; i < count; i += 4093)
        if (data[i] != (i & 0xff)) return 0;
    return count;
}

static DWORD WINAPI receive_one(void *unused) {
    char byte;
    return recv(b, &byte, 1, 0) < 0 ? WSAGetLastError() : 1;
}

static DWORD WINAPI accept_one(void *unused) { return accept(listener, NULL, NULL) == INVALID_SOCKET ? WSAGetLastError() : 1; }
static DWORD WINAPI select_one(void *unused) { return ready(b, READ_SET, PATIENCE); }

static HANDLE blocked(LPTHREAD_START_ROUTINE body) {
    HANDLE thread = CreateThread(NULL, 0, body, NULL, 0, NULL);
    CHECK_EQ(WaitForSingleObject(thread, 150), WAIT_TIMEOUT);
    return thread;
}

static DWORD result(HANDLE thread) {
    DWORD code = 0;
    CHECK_EQ(WaitForSingleObject(thread, 3 * PATIENCE), WAIT_OBJECT_0);
    GetExitCodeThread(thread, &code);
    return code;
}

int main(void) {
    struct sockaddr_in address;
    char *data = malloc(TOTAL);
    start();
    for (int i = 0; i < TOTAL; i += 4093) data[i] = i;
    pair(&a, &b);
    HANDLE thread;
    UNLESS_WINE("ignores MSG_WAITALL") {
        thread = blocked(receive_all);
        CHECK_EQ(send(a, data, TOTAL, 0), TOTAL);
        CHECK_EQ(result(thread), TOTAL);
    }

    thread = blocked(receive_one);
    TerminateThread(thread, 0), result(thread);
    thread = blocked(select_one);
    send(a, "x", 1, 0);
    CHECK_EQ(result(thread), READ_SET);
    CHECK_EQ(receive_one(NULL), 1);

    thread = blocked(receive_one);
    closesocket(b);
    CHECK(result(thread) != 1);

    listener = listening(&address);
    thread = blocked(accept_one);
    connected_to(address);
    CHECK_EQ(result(thread), 1);
    thread = blocked(accept_one);
    closesocket(listener);
    DWORD error = result(thread);
    UNLESS_WINE("gives another code") CHECK_EQ(error, WSAEINTR);
    return DONE();
}

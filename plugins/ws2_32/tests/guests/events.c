#include "net.h"

static char buffer[1 << 16];
static WSANETWORKEVENTS seen;

static long next_events(SOCKET s, WSAEVENT event, DWORD milliseconds) {
    if (WSAWaitForMultipleEvents(1, &event, FALSE, milliseconds, FALSE) == WSA_WAIT_TIMEOUT) return 0;
    CHECK_EQ(WSAEnumNetworkEvents(s, event, &seen), 0);
    return seen.lNetworkEvents;
}

int main(void) {
    struct sockaddr_in address, shut;
    u_long blocking = 0;
    start();
    WSAEVENT on_listener = WSACreateEvent(), on_a = WSACreateEvent(), on_b = WSACreateEvent();
    SOCKET listener = listening(&address), a = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQ(WSAEventSelect(listener, on_listener, FD_ACCEPT), 0);
    CHECK_EQ(WSAEventSelect(a, on_a, FD_CONNECT | FD_READ | FD_WRITE | FD_CLOSE), 0);
    FAILS(ioctlsocket(a, FIONBIO, &blocking), WSAEINVAL);
    CHECK_EQ(next_events(a, on_a, 20), 0);
    FAILS(connect(a, SA(address)), WSAEWOULDBLOCK);
    CHECK_EQ(next_events(a, on_a, PATIENCE), FD_CONNECT | FD_WRITE);
    CHECK_EQ(seen.iErrorCode[FD_CONNECT_BIT], 0);
    CHECK_EQ(next_events(listener, on_listener, PATIENCE), FD_ACCEPT);
    SOCKET b = accept(listener, NULL, NULL);
    FAILS(recv(b, buffer, 1, 0), WSAEWOULDBLOCK);

    /* FD_READ comes once, and again after a recv that leaves something. */
    send(b, "abc", 3, 0);
    CHECK_EQ(next_events(a, on_a, PATIENCE), FD_READ);
    CHECK_EQ(next_events(a, on_a, 80), 0);
    CHECK_EQ(recv(a, buffer, 1, 0), 1);
    CHECK_EQ(next_events(a, on_a, PATIENCE), FD_READ);
    CHECK_EQ(recv(a, buffer, 9, 0), 2);
    CHECK_EQ(next_events(a, on_a, 20), 0);

    /* FD_WRITE comes again only after a send has failed for want of room. */
    while (send(a, buffer, sizeof buffer, 0) > 0) {}
    while (ready(b, READ_SET, 300) == READ_SET) recv(b, buffer, sizeof buffer, 0);
    CHECK_EQ(next_events(a, on_a, PATIENCE), FD_WRITE);

    CHECK_EQ(WSAEventSelect(b, on_b, FD_OOB), 0);
    send(a, "!", 1, MSG_OOB);
    CHECK_EQ(next_events(b, on_b, PATIENCE), FD_OOB);

    /* A close is seen behind data that nobody reads. */
    CHECK_EQ(WSAEventSelect(b, on_b, FD_CLOSE), 0);
    send(a, "x", 1, 0), shutdown(a, SD_SEND);
    UNLESS_WINE("waits for the data to be read") {} else recv(b, buffer, 1, 0);
    CHECK_EQ(next_events(b, on_b, PATIENCE), FD_CLOSE);
    CHECK_EQ(seen.iErrorCode[FD_CLOSE_BIT], 0);
    CHECK_EQ(next_events(b, on_b, 80), 0);
    CHECK(WSAEventSelect(b, NULL, 0) == 0 && ioctlsocket(b, FIONBIO, &blocking) == 0);
    closesocket(a), closesocket(b);

    pair(&a, &b);
    WSAResetEvent(on_a), WSAEventSelect(a, on_a, FD_CLOSE), reset(b);
    CHECK_EQ(next_events(a, on_a, PATIENCE), FD_CLOSE);
    UNLESS_WINE("can show a reset as an orderly close") CHECK_EQ(seen.iErrorCode[FD_CLOSE_BIT], WSAECONNABORTED);
    closesocket(a);

    a = socket(AF_INET, SOCK_STREAM, 0), shut = vacant(SOCK_STREAM);
    WSAEventSelect(a, on_a, FD_CONNECT | FD_WRITE);
    FAILS(connect(a, SA(shut)), WSAEWOULDBLOCK);
    CHECK_EQ(next_events(a, on_a, PATIENCE), FD_CONNECT);
    CHECK_EQ(seen.iErrorCode[FD_CONNECT_BIT], WSAECONNREFUSED);
    closesocket(a);

    a = bound(SOCK_DGRAM, &address);
    WSAEventSelect(a, on_a, FD_READ);
    sendto(a, "1", 1, 0, SA(address)), sendto(a, "2", 1, 0, SA(address));
    for (int i = 0; i < 2; i++) CHECK(next_events(a, on_a, PATIENCE) == FD_READ && recv(a, buffer, 9, 0) == 1);
    CHECK_EQ(next_events(a, on_a, 20), 0);
    CHECK(WSASetEvent(on_a) && WSACloseEvent(on_a));
    CHECK_FAILS(WSACloseEvent(on_a), FALSE, WSA_INVALID_HANDLE);
    return DONE();
}

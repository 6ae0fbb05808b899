#include "net.h"

static char buffer[64], big[1 << 16];

static void starting(void) {
    WSADATA data;
    FAILS(socket(AF_INET, SOCK_STREAM, 0), WSANOTINITIALISED);
    FAILS(WSACleanup(), WSANOTINITIALISED);
    CHECK_EQ(WSAStartup(0, &data), WSAVERNOTSUPPORTED);
    CHECK_EQ(WSAStartup(0x202, NULL), WSAEFAULT);
    CHECK_EQ(WSAStartup(0x101, &data), 0);
    CHECK(data.wVersion == 0x101 && data.wHighVersion == 0x202);
    CHECK_EQ(WSAStartup(0x0303, &data), 0);
    CHECK_EQ(data.wVersion, 0x202);
    SOCKET s = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQ(WSACleanup(), 0);
    CHECK_EQ(option(s, SOL_SOCKET, SO_TYPE), SOCK_STREAM);
    CHECK_EQ(WSACleanup(), 0);
    start();
    FAILS(closesocket(s), WSAENOTSOCK);
    FAILS(socket(12345, SOCK_STREAM, 0), WSAEAFNOSUPPORT);
    FAILS(socket(AF_INET, 77, 0), WSAESOCKTNOSUPPORT);
    FAILS(socket(AF_INET, SOCK_STREAM, IPPROTO_UDP), WSAEPROTONOSUPPORT);
    FAILS(closesocket((SOCKET)CreateEventA(NULL, 0, 0, NULL)), WSAENOTSOCK);
}

static void wrong_states(void) {
    struct sockaddr_in address = loopback(0), taken;
    int size = sizeof address;
    SOCKET s = socket(AF_INET, SOCK_STREAM, 0), listener = listening(&taken);
    FAILS(getsockname(s, (struct sockaddr *)&address, &size), WSAEINVAL);
    FAILS(getpeername(s, (struct sockaddr *)&address, &size), WSAENOTCONN);
    FAILS(listen(s, 1), WSAEINVAL);
    FAILS(accept(s, NULL, NULL), WSAEINVAL);
    FAILS(recv(s, buffer, 1, 0), WSAENOTCONN);
    UNLESS_WINE("gives WSAECONNRESET") FAILS(send(s, "x", 1, 0), WSAENOTCONN);
    FAILS(shutdown(s, SD_BOTH), WSAENOTCONN);
    CHECK_EQ(ready(s, 7, 0), 0);
    FAILS(bind(s, (struct sockaddr *)&address, 4), WSAEFAULT);
    FAILS(bind(s, NULL, sizeof address), WSAEFAULT);
    FAILS(bind(s, SA(taken)), WSAEADDRINUSE);
    CHECK_EQ(bind(s, SA(address)), 0);
    FAILS(bind(s, SA(address)), WSAEINVAL);
    size = 4;
    FAILS(getsockname(s, (struct sockaddr *)&address, &size), WSAEFAULT);
    FAILS(connect(listener, SA(taken)), WSAEINVAL);
    set_nonblocking(listener, 1);
    FAILS(accept(listener, NULL, NULL), WSAEWOULDBLOCK);
    FAILS(select(0, NULL, NULL, NULL, NULL), WSAEINVAL);
    closesocket(s), closesocket(listener);
}

static void transfers(void) {
    SOCKET a, b;
    u_long count;
    struct sockaddr_in peer;
    int size = sizeof peer;
    pair(&a, &b);
    CHECK_EQ(getpeername(b, (struct sockaddr *)&peer, &size), 0);
    CHECK_EQ(peer.sin_port, name_of(a).sin_port);
    CHECK_EQ(ready(b, 7, 0), WRITE_SET);
    CHECK_EQ(ready(b, READ_SET, 30), 0);
    CHECK_EQ(send(a, "hello", 5, 0), 5);
    CHECK_EQ(send(a, "", 0, 0), 0);
    CHECK_EQ(ready(b, READ_SET, PATIENCE), READ_SET);
    CHECK(ioctlsocket(b, FIONREAD, &count) == 0 && count == 5);
    CHECK_EQ(recv(b, buffer, 2, MSG_PEEK), 2);
    FAILS(recv(b, (char *)16, 5, 0), WSAEFAULT);
    CHECK_FAILS(recv(b, buffer, sizeof buffer, 0), 5, 0);
    CHECK(!memcmp(buffer, "hello", 5));
    FAILS(send(a, (char *)16, 5, 0), WSAEFAULT);
    set_option(b, SOL_SOCKET, SO_RCVTIMEO, 30);
    FAILS(recv(b, buffer, 1, 0), WSAETIMEDOUT);
    set_option(b, SOL_SOCKET, SO_RCVTIMEO, 0);

    CHECK_EQ(send(a, "!", 1, MSG_OOB), 1);
    CHECK_EQ(ready(b, EXCEPT_SET, PATIENCE), EXCEPT_SET);
    CHECK(recv(b, buffer, 1, MSG_OOB) == 1 && buffer[0] == '!');

    CHECK_EQ(shutdown(a, SD_SEND), 0);
    FAILS(send(a, "x", 1, 0), WSAESHUTDOWN);
    CHECK_EQ(recv(b, buffer, 1, 0), 0);
    CHECK_EQ(send(b, "ok", 2, 0), 2);
    CHECK_EQ(recv(a, buffer, 9, 0), 2);
    FAILS(shutdown(a, 3), WSAEINVAL);
    CHECK_EQ(shutdown(b, SD_RECEIVE), 0);
    FAILS(recv(b, buffer, 1, 0), WSAESHUTDOWN);
    closesocket(a), closesocket(b);

    pair(&a, &b);
    reset(a);
    UNLESS_WINE("can show a reset as an orderly close") {
        FAILS(recv(b, buffer, 1, 0), WSAECONNRESET);
        FAILS(recv(b, buffer, 1, 0), WSAECONNRESET);
        FAILS(send(b, "x", 1, 0), WSAECONNRESET);
    }
    closesocket(b);

    pair(&a, &b);
    set_nonblocking(a, 1);
    FAILS(recv(a, buffer, 1, 0), WSAEWOULDBLOCK);
    int sent = 0, got = 0, n;
    while ((n = send(a, big, sizeof big, 0)) > 0) sent += n;
    CHECK_EQ(WSAGetLastError(), WSAEWOULDBLOCK);
    while (got < sent && (n = recv(b, big, sizeof big, 0)) > 0) got += n;
    CHECK_EQ(got, sent);
    CHECK_EQ(ready(a, WRITE_SET, PATIENCE), WRITE_SET);
    closesocket(a), closesocket(b);
}

static void connecting_without_blocking(void) {
    struct sockaddr_in open, shut = vacant(SOCK_STREAM);
    SOCKET listener = listening(&open), s = socket(AF_INET, SOCK_STREAM, 0);
    FAILS(connect(s, SA(shut)), WSAECONNREFUSED);
    closesocket(s);
    s = socket(AF_INET, SOCK_STREAM, 0);
    set_nonblocking(s, 1);
    FAILS(connect(s, SA(shut)), WSAEWOULDBLOCK);
    CHECK_EQ(ready(s, WRITE_SET | EXCEPT_SET, PATIENCE), EXCEPT_SET);
    CHECK_EQ(option(s, SOL_SOCKET, SO_ERROR), WSAECONNREFUSED);
    UNLESS_WINE("cannot reuse a socket that failed to connect") {} else {
        closesocket(s);
        set_nonblocking(s = socket(AF_INET, SOCK_STREAM, 0), 1);
    }
    FAILS(connect(s, SA(open)), WSAEWOULDBLOCK);
    CHECK_EQ(ready(s, WRITE_SET | EXCEPT_SET, PATIENCE), WRITE_SET);
    CHECK_EQ(option(s, SOL_SOCKET, SO_ERROR), 0);
    FAILS(connect(s, SA(open)), WSAEISCONN);
    CHECK_EQ(ready(listener, READ_SET, PATIENCE), READ_SET);
    closesocket(s), closesocket(listener);
}

static void sharing_a_port(void) {
    struct sockaddr_in address = loopback(0);
    SOCKET first = socket(AF_INET, SOCK_STREAM, 0), second = socket(AF_INET, SOCK_STREAM, 0), a, b;
    set_option(first, SOL_SOCKET, SO_REUSEADDR, 1);
    CHECK(bind(first, SA(address)) == 0 && listen(first, 1) == 0);
    address = name_of(first);
    FAILS(bind(second, SA(address)), WSAEADDRINUSE);
    set_option(second, SOL_SOCKET, SO_REUSEADDR, 1);
    UNLESS_WINE("does not share a listening port") CHECK(bind(second, SA(address)) == 0 && listen(second, 1) == 0);
    closesocket(first), closesocket(second);

    first = listening(&address), second = socket(AF_INET, SOCK_STREAM, 0);
    set_option(second, SOL_SOCKET, SO_REUSEADDR, 1);
    UNLESS_WINE("does not share a listening port") CHECK_EQ(bind(second, SA(address)), 0);
    closesocket(first), closesocket(second);

    first = socket(AF_INET, SOCK_STREAM, 0), second = socket(AF_INET, SOCK_STREAM, 0), address = loopback(0);
    set_option(first, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1);
    CHECK(bind(first, SA(address)) == 0 && listen(first, 1) == 0);
    address = name_of(first);
    set_option(second, SOL_SOCKET, SO_REUSEADDR, 1);
    FAILS(bind(second, SA(address)), WSAEACCES);
    closesocket(first), closesocket(second);

    /* A server starts again while its last connection is in TIME_WAIT. */
    first = listening(&address), a = connected_to(address), b = accept(first, NULL, NULL);
    closesocket(b), recv(a, buffer, 1, 0), closesocket(a), closesocket(first);
    second = socket(AF_INET, SOCK_STREAM, 0);
    UNLESS_WINE("needs SO_REUSEADDR") CHECK(bind(second, SA(address)) == 0 && listen(second, 1) == 0);
    closesocket(second);
}

static void over_ipv6(void) {
    struct sockaddr_in6 address = {AF_INET6}, peer;
    int size = sizeof address;
    SOCKET listener = socket(AF_INET6, SOCK_STREAM, 0), a = socket(AF_INET6, SOCK_STREAM, 0);
    address.sin6_addr.s6_addr[15] = 1;
    CHECK_EQ(option(listener, IPPROTO_IPV6, IPV6_V6ONLY), 1);
    CHECK(bind(listener, SA(address)) == 0 && listen(listener, 1) == 0);
    getsockname(listener, (struct sockaddr *)&address, &size);
    CHECK_EQ(connect(a, SA(address)), 0);
    SOCKET b = accept(listener, (struct sockaddr *)&peer, &size);
    CHECK(size == 28 && peer.sin6_family == AF_INET6 && peer.sin6_addr.s6_addr[15] == 1);
    CHECK(send(a, "six", 3, 0) == 3 && recv(b, buffer, 9, 0) == 3);
    closesocket(a), closesocket(b), closesocket(listener);
}

static void polling(void) {
    SOCKET a, b;
    pair(&a, &b);
    WSAPOLLFD set[3] = {{a, POLLRDNORM | POLLWRNORM}, {b, POLLRDNORM}, {INVALID_SOCKET, POLLRDNORM}};
    CHECK_EQ(WSAPoll(set, 3, 0), 1);
    CHECK(set[0].revents == POLLWRNORM && set[1].revents == 0);
    CHECK_EQ(WSAPoll(set + 1, 1, 20), 0);
    send(a, "x", 1, 0);
    CHECK(WSAPoll(set + 1, 1, PATIENCE) == 1 && set[1].revents == POLLRDNORM);
    recv(b, buffer, 1, 0), closesocket(a);
    CHECK(WSAPoll(set + 1, 1, PATIENCE) == 1 && set[1].revents == POLLHUP);
    FAILS(WSAPoll(set, 0, 0), WSAEINVAL);
    closesocket(b);
}

static int CALLBACK judge(WSABUF *caller, WSABUF *data, QOS *s, QOS *g, WSABUF *callee, WSABUF *reply, GROUP *group,
                          DWORD_PTR verdict) {
    CHECK_EQ(((struct sockaddr_in *)caller->buf)->sin_addr.s_addr, htonl(INADDR_LOOPBACK));
    return verdict;
}

static void conditional_accept_and_duplicates(void) {
    struct sockaddr_in address;
    WSAPROTOCOL_INFOA info;
    SOCKET listener = listening(&address), a = connected_to(address);
    FAILS(WSAAccept(listener, NULL, NULL, judge, CF_DEFER), WSATRY_AGAIN);
    FAILS(WSAAccept(listener, NULL, NULL, judge, CF_REJECT), WSAECONNREFUSED);
    closesocket(a), a = connected_to(address);
    SOCKET b = WSAAccept(listener, NULL, NULL, judge, CF_ACCEPT);
    CHECK_EQ(WSADuplicateSocketA(b, GetCurrentProcessId(), &info), 0);
    SOCKET copy = WSASocketA(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &info, 0, 0);
    closesocket(b);
    CHECK(send(copy, "copy", 4, 0) == 4 && recv(a, buffer, 9, 0) == 4);
    closesocket(a), closesocket(copy), closesocket(listener);
}

int main(void) {
    starting();
    wrong_states();
    transfers();
    connecting_without_blocking();
    sharing_a_port();
    over_ipv6();
    polling();
    conditional_accept_and_duplicates();
    return DONE();
}

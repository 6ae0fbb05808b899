#include "net.h"

static char buffer[70000];
static struct sockaddr_in here, there, from;
static int size = sizeof from;

static int receive(SOCKET s, int room, int flags) { return recvfrom(s, buffer, room, flags, (void *)&from, &size); }

static void datagrams(void) {
    u_long count;
    SOCKET a = socket(AF_INET, SOCK_DGRAM, 0), b = bound(SOCK_DGRAM, &there);
    UNLESS_WINE("waits for ever") FAILS(receive(a, 9, 0), WSAEINVAL);
    UNLESS_WINE("gives WSAEDESTADDRREQ") FAILS(send(a, "x", 1, 0), WSAENOTCONN);
    FAILS(listen(b, 1), WSAEOPNOTSUPP);
    CHECK_EQ(sendto(a, "first", 5, 0, SA(there)), 5);
    CHECK_EQ(sendto(a, "second", 6, 0, SA(there)), 6);
    CHECK_EQ(sendto(a, "", 0, 0, SA(there)), 0);
    CHECK_EQ(ready(b, READ_SET, PATIENCE), READ_SET);
    CHECK(ioctlsocket(b, FIONREAD, &count) == 0 && count >= 5);
    CHECK_EQ(receive(b, 99, MSG_PEEK), 5);
    CHECK_EQ(receive(b, 99, 0), 5);
    CHECK(from.sin_port == name_of(a).sin_port && size == sizeof from);
    FAILS(receive(b, 3, 0), WSAEMSGSIZE);
    CHECK(!memcmp(buffer, "secst", 5));
    CHECK_EQ(receive(b, 99, 0), 0);
    set_nonblocking(b, 1);
    FAILS(receive(b, 99, 0), WSAEWOULDBLOCK);
    set_nonblocking(b, 0);
    FAILS(sendto(a, buffer, 65508, 0, SA(there)), WSAEMSGSIZE);
    CHECK_EQ(sendto(a, buffer, 30000, 0, SA(there)), 30000);
    CHECK_EQ(receive(b, sizeof buffer, 0), 30000);

    CHECK_EQ(connect(a, SA(there)), 0);
    CHECK(send(a, "x", 1, 0) == 1 && receive(b, 9, 0) == 1);
    CHECK(sendto(b, "yz", 2, 0, SA(from)) == 2 && recv(a, buffer, 9, 0) == 2);
    CHECK(getpeername(a, (void *)&from, &size) == 0 && from.sin_port == there.sin_port);
    closesocket(a), closesocket(b);
}

static void vanished_peer(void) {
    struct sockaddr_in gone = vacant(SOCK_DGRAM);
    SOCKET a = bound(SOCK_DGRAM, &here), b = bound(SOCK_DGRAM, &there);
    DWORD returned;
    BOOL off = FALSE;
    CHECK_EQ(sendto(a, "x", 1, 0, SA(gone)), 1);
    CHECK_EQ(sendto(a, "y", 1, 0, SA(there)), 1);
    UNLESS_WINE("never reports it on an unconnected socket") {
        CHECK_EQ(ready(a, READ_SET, PATIENCE), READ_SET);
        FAILS(receive(a, 9, 0), WSAECONNRESET);
        CHECK_EQ(from.sin_port, gone.sin_port);
    }
    CHECK_EQ(ready(a, READ_SET, 20), 0);
    CHECK(receive(b, 9, 0) == 1 && sendto(b, "ok", 2, 0, SA(from)) == 2 && receive(a, 9, 0) == 2);

    CHECK_EQ(WSAIoctl(a, SIO_UDP_CONNRESET, &off, sizeof off, NULL, 0, &returned, NULL, NULL), 0);
    CHECK_EQ(sendto(a, "x", 1, 0, SA(gone)), 1);
    CHECK_EQ(ready(a, READ_SET, 50), 0);
    CHECK(sendto(b, "ok", 2, 0, SA(here)) == 2 && receive(a, 9, 0) == 2);
    closesocket(a), closesocket(b);
}

static void broadcast_and_sharing(void) {
    SOCKET a = socket(AF_INET, SOCK_DGRAM, 0), b = socket(AF_INET, SOCK_DGRAM, 0), c = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in everyone = vacant(SOCK_DGRAM);
    everyone.sin_addr.s_addr = inet_addr("127.255.255.255");
    FAILS(sendto(a, "x", 1, 0, SA(everyone)), WSAEACCES);
    UNLESS_WINE("wants SO_BROADCAST first") CHECK_EQ(connect(a, SA(everyone)), 0);
    CHECK_EQ(option(a, SOL_SOCKET, SO_BROADCAST), 0);
    set_option(a, SOL_SOCKET, SO_BROADCAST, 1);
    CHECK_EQ(sendto(a, "x", 1, 0, SA(everyone)), 1);

    here = loopback(0);
    set_option(b, SOL_SOCKET, SO_REUSEADDR, 1);
    CHECK_EQ(bind(b, SA(here)), 0);
    here = name_of(b);
    FAILS(bind(c, SA(here)), WSAEADDRINUSE);
    set_option(c, SOL_SOCKET, SO_REUSEADDR, 1);
    CHECK_EQ(bind(c, SA(here)), 0);
    closesocket(a), closesocket(b), closesocket(c);
}

static void over_ipv6(void) {
    struct sockaddr_in6 address = {AF_INET6}, sender;
    int length = sizeof address;
    SOCKET s = socket(AF_INET6, SOCK_DGRAM, 0);
    address.sin6_addr.s6_addr[15] = 1;
    CHECK(bind(s, SA(address)) == 0 && getsockname(s, (void *)&address, &length) == 0);
    CHECK_EQ(sendto(s, "six", 3, 0, SA(address)), 3);
    CHECK(recvfrom(s, buffer, 9, 0, (void *)&sender, &length) == 3 && !memcmp(&sender, &address, sizeof sender));
    closesocket(s);
}

int main(void) {
    start();
    datagrams();
    vanished_peer();
    broadcast_and_sharing();
    over_ipv6();
    return DONE();
}

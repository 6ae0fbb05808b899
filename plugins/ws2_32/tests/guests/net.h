/* What the socket guests share. Everything stays on loopback. */
#pragma once
#include <winsock2.h>
#include <ws2tcpip.h>
#include <mswsock.h>
#include "check.h"

#define FAILS(call, error) CHECK_FAILS(call, SOCKET_ERROR, error)
#define SA(address) (struct sockaddr *)&(address), sizeof(address)
enum { PATIENCE = 20000, READ_SET = 1, WRITE_SET = 2, EXCEPT_SET = 4 };

static inline void start(void) {
    WSADATA data;
    CHECK_EQ(WSAStartup(0x202, &data), 0);
}

static inline struct sockaddr_in loopback(int port) {
    struct sockaddr_in address = {AF_INET, htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return address;
}

static inline struct sockaddr_in name_of(SOCKET s) {
    struct sockaddr_in address = {0};
    int size = sizeof address;
    CHECK_EQ(getsockname(s, (struct sockaddr *)&address, &size), 0);
    return address;
}

static inline SOCKET bound(int type, struct sockaddr_in *address) {
    SOCKET s = socket(AF_INET, type, 0);
    *address = loopback(0);
    CHECK_EQ(bind(s, SA(*address)), 0);
    *address = name_of(s);
    return s;
}

static inline SOCKET listening(struct sockaddr_in *address) {
    SOCKET s = bound(SOCK_STREAM, address);
    CHECK_EQ(listen(s, 8), 0);
    return s;
}

/* A port that was ours a moment ago, and where nothing listens. */
static inline struct sockaddr_in vacant(int type) {
    struct sockaddr_in address;
    closesocket(bound(type, &address));
    return address;
}

static inline SOCKET connected_to(struct sockaddr_in address) {
    SOCKET s = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQ(connect(s, SA(address)), 0);
    return s;
}

static inline void pair(SOCKET *client, SOCKET *server) {
    struct sockaddr_in address;
    SOCKET listener = listening(&address);
    *client = connected_to(address);
    *server = accept(listener, NULL, NULL);
    closesocket(listener);
}

static inline void set_nonblocking(SOCKET s, u_long on) { CHECK_EQ(ioctlsocket(s, FIONBIO, &on), 0); }

static inline void set_option(SOCKET s, int level, int name, int value) {
    CHECK_EQ(setsockopt(s, level, name, (char *)&value, sizeof value), 0);
}

static inline int option(SOCKET s, int level, int name) {
    int value = 0, size = sizeof value;
    CHECK_EQ(getsockopt(s, level, name, (char *)&value, &size), 0);
    return value;
}

static inline void reset(SOCKET s) {
    struct linger abort = {1, 0};
    CHECK_EQ(setsockopt(s, SOL_SOCKET, SO_LINGER, (char *)&abort, sizeof abort), 0);
    closesocket(s);
}

/* Which of the asked sets the socket is in, within that time. */
static inline int ready(SOCKET s, int asked, int milliseconds) {
    fd_set sets[3];
    struct timeval timeout = {milliseconds / 1000, milliseconds % 1000 * 1000};
    int found = 0;
    for (int i = 0; i < 3; i++) {
        FD_ZERO(&sets[i]);
        if (asked & 1 << i) FD_SET(s, &sets[i]);
    }
    if (select(0, &sets[0], &sets[1], &sets[2], &timeout) < 0) return -1;
    for (int i = 0; i < 3; i++) found |= !!FD_ISSET(s, &sets[i]) << i;
    return found;
}

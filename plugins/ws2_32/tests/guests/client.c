/* Does what its arguments say, in pairs of a verb and a loopback port, and prints how each went. */
#include "net.h"

static char buffer[64];

static int say(const char *verb, int result) {
    printf("%s %d\n", verb, result < 0 ? WSAGetLastError() : 0), fflush(stdout);
    return result;
}

static SOCKET call(const char *verb, struct sockaddr_in address) {
    SOCKET s = socket(AF_INET, SOCK_STREAM, 0);
    say(verb, s == INVALID_SOCKET ? -1 : connect(s, SA(address)));
    return s;
}

static void act(const char *verb, int port) {
    struct sockaddr_in address = loopback(port);
    int size = sizeof address;
    if (!strcmp(verb, "connect")) {
        closesocket(call(verb, address));
    } else if (!strcmp(verb, "zero")) {
        address.sin_addr.s_addr = INADDR_ANY;
        call(verb, address);
    } else if (!strcmp(verb, "decimal")) {
        address.sin_addr = *(struct in_addr *)gethostbyname("2130706433")->h_addr;
        call(verb, address);
    } else if (!strcmp(verb, "mapped")) {
        struct sockaddr_in6 mapped = {AF_INET6, htons(port)};
        SOCKET s = socket(AF_INET6, SOCK_STREAM, 0);
        set_option(s, IPPROTO_IPV6, IPV6_V6ONLY, 0), inet_pton(AF_INET6, "::ffff:127.0.0.1", &mapped.sin6_addr);
        say(verb, connect(s, SA(mapped)));
    } else if (!strcmp(verb, "poll")) {
        SOCKET s = socket(AF_INET, SOCK_STREAM, 0);
        set_nonblocking(s, 1), say(verb, connect(s, SA(address)));
        printf("sets %d\n", ready(s, WRITE_SET | EXCEPT_SET, PATIENCE));
        printf("error %d\n", option(s, SOL_SOCKET, SO_ERROR));
    } else if (!strcmp(verb, "raw")) {
        say(verb, socket(AF_INET, SOCK_RAW, IPPROTO_ICMP));
    } else if (!strcmp(verb, "resolve")) {
        say(verb, gethostbyname("localhost") ? 0 : -1);
    } else if (!strcmp(verb, "datagram")) {
        SOCKET s = socket(AF_INET, SOCK_DGRAM, 0);
        if (say(verb, sendto(s, "ping", 4, 0, SA(address))) > 0 && recv(s, buffer, 63, 0) > 0) puts(buffer);
    } else if (!strcmp(verb, "chain")) {
        /* Each server answers a login with the next one's port, or with zero. */
        for (SOCKET s; address.sin_port; closesocket(s)) {
            s = call(verb, address);
            if (send(s, "hunter2!", 8, 0) < 0 || recv(s, (char *)&address.sin_port, 2, MSG_WAITALL) != 2) break;
        }
    } else if (!strcmp(verb, "wait")) {
        SOCKET s = call(verb, address);
        say("recv", recv(s, buffer, 1, 0)), say("send", send(s, "x", 1, 0));
    } else if (!strcmp(verb, "event")) {
        WSANETWORKEVENTS events;
        WSAEVENT event = WSACreateEvent();
        SOCKET s = call(verb, address);
        WSAEventSelect(s, event, FD_CLOSE), WaitForSingleObject(event, INFINITE), WSAEnumNetworkEvents(s, event, &events);
        printf("closed %d\n", events.iErrorCode[FD_CLOSE_BIT]);
    } else if (!strcmp(verb, "hang")) {
        call(verb, address);
        for (;;) __asm__ volatile("");
    } else if (!strcmp(verb, "serve")) {
        SOCKET listener = socket(AF_INET, SOCK_STREAM, 0);
        bind(listener, SA(address)), say(verb, listen(listener, 1)), getchar();
        if (ready(listener, READ_SET, 200)) send(accept(listener, (void *)&address, &size), "welcome", 7, 0);
    }
}

int main(int count, char **arguments) {
    start();
    for (int i = 1; i + 1 < count; i += 2) act(arguments[i], atoi(arguments[i + 1]));
    return 0;
}

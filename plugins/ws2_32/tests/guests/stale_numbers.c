/* A game leaves a closed socket in the set that it polls, and counts on the next one taking its number. */
#include "net.h"

int main(void) {
    SOCKET s[4], a, b;
    struct sockaddr_in address;
    start();
    for (int i = 0; i < 4; i++) s[i] = socket(AF_INET, SOCK_STREAM, 0);
    closesocket(s[0]), closesocket(s[3]), closesocket(s[1]);
    CHECK(CreateEventA(NULL, 0, 0, NULL));
    CHECK_EQ(socket(AF_INET, SOCK_DGRAM, 0), s[1]);
    CHECK_EQ(socket(AF_INET, SOCK_STREAM, 0), s[3]);
    CHECK_EQ(socket(AF_INET, SOCK_STREAM, 0), s[0]);

    SOCKET listener = listening(&address), stale = connected_to(address);
    accept(listener, NULL, NULL), closesocket(stale);
    FAILS(ready(stale, READ_SET, 0), WSAENOTSOCK);
    a = connected_to(address), b = accept(listener, NULL, NULL);
    send(b, "x", 1, 0);
    CHECK(a == stale && ready(stale, READ_SET, PATIENCE) == READ_SET);
    return DONE();
}

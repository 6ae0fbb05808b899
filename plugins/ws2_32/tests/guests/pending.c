/* A listener whose backlog is full leaves later connections pending. */
#include "net.h"

int main(void) {
    struct sockaddr_in address;
    SOCKET s;
    start();
    SOCKET listener = bound(SOCK_STREAM, &address);
    listen(listener, 1);
    for (int i = 0; i < 32; i++) {
        set_nonblocking(s = socket(AF_INET, SOCK_STREAM, 0), 1);
        FAILS(connect(s, SA(address)), WSAEWOULDBLOCK);
    }
    FAILS(connect(s, SA(address)), WSAEALREADY);
    CHECK_EQ(ready(s, WRITE_SET | EXCEPT_SET, 20), 0);
    closesocket(listener);
    CHECK_EQ(ready(s, WRITE_SET | EXCEPT_SET, PATIENCE), EXCEPT_SET);
    return DONE();
}

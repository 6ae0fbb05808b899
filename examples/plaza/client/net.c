#include "plaza.h"

#include <stdarg.h>

static SOCKET server = INVALID_SOCKET;
static char pending[1 << 16];
static int pending_size, lost;

/* Like the clients that it imitates, the game fills this set once. It works only because Windows
 * gives a new socket the number that was freed last. */
static fd_set polled;

void net_start(void) {
    WSADATA data;
    if (WSAStartup(MAKEWORD(2, 2), &data)) give_up("Winsock did not start");
}

void net_connect(const char *address, int port) {
    struct sockaddr_in target = {AF_INET, htons(port), {.S_un.S_addr = inet_addr(address)}};
    u_long non_blocking = 1;
    fd_set connected = {0}, failed = {0};
    server = socket(AF_INET, SOCK_STREAM, 0);
    if (!polled.fd_count) FD_SET(server, &polled);
    ioctlsocket(server, FIONBIO, &non_blocking);
    FD_SET(server, &connected);
    FD_SET(server, &failed);
    if (connect(server, (struct sockaddr *)&target, sizeof target) && WSAGetLastError() != WSAEWOULDBLOCK)
        give_up("cannot connect to the server");
    if (select(0, NULL, &connected, &failed, &(struct timeval){20, 0}) != 1 || !FD_ISSET(server, &connected))
        give_up("the server did not answer");
    pending_size = lost = 0;
}

void net_close(void) { closesocket(server); }

int net_lost(void) { return lost; }

void net_send(const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    line[size++] = '\n';
    if (send(server, line, size, 0) < 0 && WSAGetLastError() != WSAEWOULDBLOCK) lost = 1;
}

static int receive(int milliseconds) {
    fd_set readable = polled;
    int ready = lost ? 0 : select(0, &readable, NULL, NULL, &(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000});
    if (!ready) return 0;
    int size = ready < 0 ? 0 : recv(server, pending + pending_size, sizeof pending - pending_size, 0);
    if (size <= 0) return lost = 1, 0;
    pending_size += size;
    return 1;
}

static void take(void *data, int size) {
    memcpy(data, pending, size);
    memmove(pending, pending + size, pending_size -= size);
}

char *net_line(int milliseconds) {
    static char line[sizeof pending];
    char *end;
    while (!(end = memchr(pending, '\n', pending_size)))
        if (!receive(milliseconds)) return NULL;
    int size = end - pending;
    take(line, size + 1);
    line[size] = 0;
    return line;
}

void net_block(void *data, int size) {
    for (int done = 0, part; done < size; done += part) {
        if (!pending_size && !receive(20000)) give_up("the download broke off");
        take((char *)data + done, part = min(pending_size, size - done));
    }
}

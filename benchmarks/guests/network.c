/* Times Winsock over loopback, and prints `name seconds`. */
#include <winsock2.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEGABYTE = 1 << 20, SOCKETS = 10, SELECTS = 20000, ROUND_TRIPS = 5000 };
static char buffer[2][1 << 16];
static struct { SOCKET to; int size, count; } job;

static void require(int holds, const char *what) {
    if (!holds) printf("%s failed with %d\n", what, WSAGetLastError()), exit(1);
}

static double now(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count), QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / rate.QuadPart;
}

static void pair(SOCKET *client, SOCKET *server) {
    struct sockaddr_in address = {AF_INET};
    int size = sizeof address;
    SOCKET listener = socket(AF_INET, SOCK_STREAM, 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    require(!bind(listener, (void *)&address, size) && !listen(listener, 1), "listen");
    getsockname(listener, (void *)&address, &size);
    require(!connect(*client = socket(AF_INET, SOCK_STREAM, 0), (void *)&address, size), "connect");
    *server = accept(listener, NULL, NULL);
    closesocket(listener);
}

static DWORD WINAPI send_all(void *unused) {
    for (int i = 0; i < job.count; i++) require(send(job.to, buffer[0], job.size, 0) == job.size, "send");
    return closesocket(job.to);
}

/* One thread sends in pieces of `size` bytes, and another receives in pieces no larger. */
static void throughput(const char *name, int size, int megabytes) {
    SOCKET from;
    int total = 0, count;
    pair(&job.to, &from);
    job.size = size, job.count = megabytes * MEGABYTE / size;
    double start = now();
    HANDLE sender = CreateThread(NULL, 0, send_all, NULL, 0, NULL);
    while ((count = recv(from, buffer[1], size, 0)) > 0) total += count;
    require(total == megabytes * MEGABYTE, "recv");
    printf("%s %.9f\n", name, (now() - start) / megabytes);
    WaitForSingleObject(sender, INFINITE), closesocket(from);
}

/* A game's poll in each frame: ten sockets, of which one has data. */
static void polling(void) {
    SOCKET ends[SOCKETS][2];
    fd_set all, set;
    struct timeval none = {0};
    FD_ZERO(&all);
    for (int i = 0; i < SOCKETS; i++) {
        pair(&ends[i][0], &ends[i][1]);
        FD_SET(ends[i][0], &all);
    }
    send(ends[3][1], "x", 1, 0), set = all, select(0, &set, NULL, NULL, NULL);
    double start = now();
    for (int i = 0; i < SELECTS; i++) set = all, require(select(0, &set, NULL, NULL, &none) == 1, "select");
    printf("select %.9f\n", (now() - start) / SELECTS);
}

static void round_trips(void) {
    SOCKET a, b;
    pair(&a, &b);
    double start = now();
    for (int i = 0; i < ROUND_TRIPS; i++) {
        require(send(a, buffer[0], 64, 0) == 64 && recv(b, buffer[1], 64, 0) == 64, "request");
        require(send(b, buffer[0], 64, 0) == 64 && recv(a, buffer[1], 64, 0) == 64, "answer");
    }
    printf("round_trip %.9f\n", (now() - start) / ROUND_TRIPS);
}

int main(void) {
    WSADATA data;
    WSAStartup(0x202, &data);
    polling();
    round_trips();
    throughput("tcp_64k", 1 << 16, 512);
    throughput("tcp_4k", 1 << 12, 64);
    return 0;
}

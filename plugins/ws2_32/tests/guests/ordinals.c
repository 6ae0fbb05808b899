#include <winsock.h>
#include "check.h"

static void numbered(HMODULE dll, int ordinal, const char *name) {
    if (!CHECK(GetProcAddress(dll, name) && GetProcAddress(dll, name) == GetProcAddress(dll, (char *)ordinal))) puts(name);
}

int main(void) {
    WSADATA data;
    HMODULE both[] = {LoadLibraryA("ws2_32"), LoadLibraryA("wsock32")};
    struct { int ordinal; const char *name; } shared[] = {
        {1, "accept"},          {3, "closesocket"},    {9, "htons"},           {13, "listen"},        {18, "select"},
        {23, "socket"},         {52, "gethostbyname"}, {57, "gethostname"},    {101, "WSAAsyncSelect"},
        {108, "WSACancelAsyncRequest"}, {111, "WSAGetLastError"}, {115, "WSAStartup"}, {116, "WSACleanup"},
        {151, "__WSAFDIsSet"},
    };
    for (int i = 0; i < 2 * sizeof shared / sizeof *shared; i++) numbered(both[i & 1], shared[i / 2].ordinal, shared[i / 2].name);
    numbered(both[0], 10, "ioctlsocket"), numbered(both[0], 11, "inet_addr"), numbered(both[0], 12, "inet_ntoa");
    numbered(both[1], 10, "inet_addr"), numbered(both[1], 11, "inet_ntoa"), numbered(both[1], 12, "ioctlsocket");
    numbered(both[1], 1141, "AcceptEx");

    /* winsock.h's IP_TTL is 7, and ws2tcpip.h's is 4. */
    WSAStartup(0x101, &data);
    int ttl = 33, size = sizeof ttl;
    SOCKET s = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK_EQ(setsockopt(s, IPPROTO_IP, IP_TTL, (char *)&ttl, size), 0);
    int (WINAPI *get)(SOCKET, int, int, void *, int *) = (void *)GetProcAddress(both[0], "getsockopt");
    ttl = 0;
    CHECK(get(s, IPPROTO_IP, 4, &ttl, &size) == 0 && ttl == 33);
    return DONE();
}

#include "net.h"
#include <mstcpip.h>

int main(void) {
    int value = 1, size = sizeof value;
    DWORD count;
    struct linger linger = {1, 5};
    struct sockaddr_in address, source;
    WSAPROTOCOL_INFOW info[8];
    start();
    SOCKET tcp = socket(AF_INET, SOCK_STREAM, 0), udp = socket(AF_INET, SOCK_DGRAM, 0), listener = listening(&address);
    struct { SOCKET s; int level, name, value; } kept[] = {
        {tcp, IPPROTO_TCP, TCP_NODELAY, 1},     {tcp, SOL_SOCKET, SO_KEEPALIVE, 1},     {tcp, SOL_SOCKET, SO_RCVBUF, 12345},
        {tcp, SOL_SOCKET, SO_SNDBUF, 4096},     {tcp, SOL_SOCKET, SO_SNDTIMEO, 250},    {tcp, SOL_SOCKET, SO_OOBINLINE, 1},
        {udp, IPPROTO_IP, IP_TTL, 9},           {udp, IPPROTO_IP, IP_MULTICAST_TTL, 4}, {udp, IPPROTO_IP, IP_MULTICAST_LOOP, 0},
        {udp, IPPROTO_IP, IP_DONTFRAGMENT, 1},
    };
    for (int i = 0; i < sizeof kept / sizeof *kept; i++) {
        set_option(kept[i].s, kept[i].level, kept[i].name, kept[i].value);
        CHECK_EQ(option(kept[i].s, kept[i].level, kept[i].name), kept[i].value);
    }
    CHECK_EQ(option(udp, SOL_SOCKET, SO_TYPE), SOCK_DGRAM);
    CHECK_EQ(option(udp, SOL_SOCKET, SO_MAX_MSG_SIZE), 65507);
    CHECK(option(listener, SOL_SOCKET, SO_ACCEPTCONN) && !option(tcp, SOL_SOCKET, SO_ACCEPTCONN));
    CHECK_EQ(option(tcp, SOL_SOCKET, SO_CONNECT_TIME), -1);
    CHECK_EQ(option(tcp, SOL_SOCKET, SO_DONTLINGER), 1);
    CHECK_EQ(setsockopt(tcp, SOL_SOCKET, SO_LINGER, (char *)&linger, sizeof linger), 0);
    CHECK(option(tcp, SOL_SOCKET, SO_LINGER) == 0x50001 && !option(tcp, SOL_SOCKET, SO_DONTLINGER));
    FAILS(setsockopt(tcp, SOL_SOCKET, 0x4321, (char *)&value, 4), WSAENOPROTOOPT);
    FAILS(setsockopt(tcp, SOL_SOCKET, SO_RCVBUF, NULL, 4), WSAEFAULT);
    FAILS(getsockopt(udp, SOL_SOCKET, SO_LINGER, (char *)&value, &size), WSAENOPROTOOPT);
    size = sizeof *info;
    CHECK(getsockopt(udp, SOL_SOCKET, SO_PROTOCOL_INFOW, (char *)info, &size) == 0 && info->iProtocol == IPPROTO_UDP);

    int only_tcp[] = {IPPROTO_TCP, 0};
    count = 0;
    FAILS(WSAEnumProtocolsW(only_tcp, NULL, &count), WSAENOBUFS);
    CHECK(count == 2 * sizeof *info && WSAEnumProtocolsW(only_tcp, info, &count) == 2);
    SOCKET listed = WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, info, 0, 0);
    CHECK_EQ(option(listed, SOL_SOCKET, SO_TYPE), SOCK_STREAM);

    struct tcp_keepalive keepalive = {1, 5000, 1000};
    CHECK_EQ(WSAIoctl(tcp, SIO_KEEPALIVE_VALS, &keepalive, sizeof keepalive, NULL, 0, &count, NULL, NULL), 0);
    CHECK_EQ(WSAIoctl(udp, SIO_ROUTING_INTERFACE_QUERY, &address, 16, &source, 16, &count, NULL, NULL), 0);
    UNLESS_WINE("knows no route to loopback") CHECK_EQ(source.sin_addr.s_addr, htonl(INADDR_LOOPBACK));
    static INTERFACE_INFO interfaces[256];
    int loopbacks = 0;
    CHECK_EQ(WSAIoctl(udp, SIO_GET_INTERFACE_LIST, NULL, 0, interfaces, sizeof interfaces, &count, NULL, NULL), 0);
    for (int i = 0; i < count / sizeof *interfaces; i++) loopbacks += !!(interfaces[i].iiFlags & IFF_LOOPBACK);
    CHECK(loopbacks >= 1);
    FAILS(WSAIoctl(udp, SIO_ADDRESS_LIST_QUERY, NULL, 0, NULL, 0, &count, NULL, NULL), WSAEFAULT);
    CHECK_EQ(WSAIoctl(udp, SIO_ADDRESS_LIST_QUERY, NULL, 0, interfaces, count, &count, NULL, NULL), 0);
    FAILS(WSAIoctl(udp, 0x98001234, NULL, 0, NULL, 0, &count, NULL, NULL), WSAEOPNOTSUPP);
    return DONE();
}

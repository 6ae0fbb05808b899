#include "net.h"

static char text[300], service[32];

static void conversions(void) {
    struct in_addr address = {{{127, 0, 10, 255}}};
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    int size = sizeof four;
    DWORD room = sizeof text;
    WCHAR wide[64];
    CHECK(htons(0x1234) == 0x3412 && ntohs(0xff00) == 0xff && htonl(0x11223344) == 0x44332211 && ntohl(1) == 1 << 24);
    const char *spellings[] = {"127.0.0.1", "127.1", "127.0.1", "2130706433", "0x7f.0.0.1", "0177.0.0.01"};
    for (int i = 0; i < 6; i++) CHECK_EQ(inet_addr(spellings[i]), 0x0100007f);
    const char *wrong[] = {"", "127.0.0.256", "127.0.0.1.1", "name", "127..1", "127.0.0.08"};
    for (int i = 0; i < 6; i++) CHECK_EQ(inet_addr(wrong[i]), INADDR_NONE);
    CHECK_STR(inet_ntoa(address), "127.0.10.255");
    CHECK_EQ(inet_pton(AF_INET, "127.1", &address), 0);
    CHECK_EQ(inet_pton(AF_INET6, "::FFFF:127.0.0.1", &six.sin6_addr), 1);
    CHECK_STR(inet_ntop(AF_INET6, &six.sin6_addr, text, sizeof text), "::ffff:127.0.0.1");
    CHECK(!inet_ntop(AF_INET6, &six.sin6_addr, text, 5));
    FAILS(inet_pton(99, "1", &address), WSAEAFNOSUPPORT);

    CHECK_EQ(WSAStringToAddressA("127.0.0.9:80", AF_INET, NULL, (void *)&four, &size), 0);
    CHECK(WSAAddressToStringA(SA(four), NULL, text, &room) == 0 && room == 13);
    CHECK_STR(text, "127.0.0.9:80");
    room = 3;
    FAILS(WSAAddressToStringA(SA(four), NULL, text, &room), WSAEFAULT);
    CHECK_EQ(room, 13);
    FAILS(WSAStringToAddressA("127.0.0.9:x", AF_INET, NULL, (void *)&four, &size), WSAEINVAL);
    size = sizeof six, room = 64;
    CHECK_EQ(WSAStringToAddressW(L"[::1]:443", AF_INET6, NULL, (void *)&six, &size), 0);
    CHECK(WSAAddressToStringW(SA(six), NULL, wide, &room) == 0 && !wcscmp(wide, L"[::1]:443"));
}

static void databases(void) {
    HOSTENT *host = gethostbyname("localhost");
    CHECK(host && host->h_addrtype == AF_INET && host->h_length == 4 && *(u_long *)host->h_addr == 0x0100007f);
    host = gethostbyname("127.0.0.7");
    CHECK(host && *(u_long *)host->h_addr == 0x0700007f && !host->h_addr_list[1]);
    CHECK(gethostbyaddr("\x7f\0\0\1", 4, AF_INET));
    FAILS(gethostname(text, 1), WSAEFAULT);
    CHECK_EQ(gethostname(text, sizeof text), 0);
    UNLESS_WINE("would ask the host's resolver") CHECK((host = gethostbyname(text)) && !strcmp(host->h_name, text));
    UNLESS_WINE("a fresh prefix has no services file") {
        CHECK_EQ(getservbyname("www", "tcp")->s_port, htons(80));
        CHECK_STR(getservbyport(htons(53), "udp")->s_name, "domain");
        CHECK_FAILS(getservbyname("http", "udp"), 0, WSANO_DATA);
    }
    CHECK_EQ(getprotobyname("UDP")->p_proto, 17);
    CHECK_STR(getprotobynumber(6)->p_name, "tcp");
    CHECK_FAILS(getprotobynumber(250), 0, WSANO_DATA);
}

static void address_info(void) {
    ADDRINFOA hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM}, *found;
    ADDRINFOW *wide;
    struct sockaddr_in expected = loopback(80);
    CHECK_EQ(getaddrinfo("localhost", "80", &hints, &found), 0);
    CHECK(found->ai_socktype == SOCK_STREAM && found->ai_addrlen == 16 && !memcmp(found->ai_addr, &expected, 16));
    freeaddrinfo(found);
    hints.ai_flags = AI_PASSIVE;
    CHECK(getaddrinfo(NULL, "80", &hints, &found) == 0 && !((struct sockaddr_in *)found->ai_addr)->sin_addr.s_addr);
    freeaddrinfo(found), freeaddrinfo(NULL);
    hints.ai_flags = AI_NUMERICHOST;
    CHECK(getaddrinfo("localhost", NULL, &hints, &found) == WSAHOST_NOT_FOUND && !found);
    CHECK_EQ(getaddrinfo(NULL, NULL, NULL, &found), WSAHOST_NOT_FOUND);
    CHECK_EQ(getaddrinfo("127.0.0.1", "no-such-service", NULL, &found), WSATYPE_NOT_FOUND);
    CHECK(GetAddrInfoW(L"::1", L"7", NULL, &wide) == 0 && wide->ai_family == AF_INET6 && wide->ai_addrlen == 28);
    FreeAddrInfoW(wide);
    CHECK_EQ(getnameinfo(SA(expected), text, sizeof text, service, sizeof service, NI_NUMERICHOST | NI_NUMERICSERV), 0);
    CHECK(!strcmp(text, "127.0.0.1") && !strcmp(service, "80"));
}

int main(void) {
    start();
    conversions();
    databases();
    address_info();
    return DONE();
}

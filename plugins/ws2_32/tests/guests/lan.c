/* A LAN game's start. Run it only in a network namespace of its own, which has the address 10.2.0.2. */
#include "net.h"

int main(void) {
    char buffer[64];
    struct sockaddr_in any = {AF_INET, htons(7777)}, everyone = any, group = any;
    struct ip_mreq listed = {0}, unlisted = {0};
    everyone.sin_addr.s_addr = INADDR_BROADCAST;
    start();
    gethostname(buffer, sizeof buffer);
    if (!CHECK_STR(inet_ntoa(*(struct in_addr *)gethostbyname(buffer)->h_addr), "10.2.0.2")) return DONE();
    SOCKET server = socket(AF_INET, SOCK_DGRAM, 0), announcer = socket(AF_INET, SOCK_DGRAM, 0);
    set_option(server, SOL_SOCKET, SO_RCVTIMEO, PATIENCE);
    CHECK_EQ(bind(server, SA(any)), 0);
    CHECK_EQ(connect(announcer, SA(everyone)), 0);
    CHECK_STR(inet_ntoa(name_of(announcer).sin_addr), "10.2.0.2");
    CHECK(send(announcer, "here", 4, 0) == 4 && recv(server, buffer, 64, 0) == 4);

    /* An address of zeros ends the association. */
    struct sockaddr_in nobody = {AF_INET};
    int port = name_of(announcer).sin_port;
    CHECK(connect(announcer, SA(nobody)) == 0 && name_of(announcer).sin_port == port);
    FAILS(send(announcer, "x", 1, 0), WSAENOTCONN);

    group.sin_addr.s_addr = listed.imr_multiaddr.s_addr = inet_addr("239.1.1.1");
    unlisted.imr_multiaddr.s_addr = inet_addr("239.1.1.2");
    FAILS(setsockopt(server, IPPROTO_IP, IP_ADD_MEMBERSHIP, (char *)&unlisted, sizeof unlisted), WSAEACCES);
    CHECK_EQ(setsockopt(server, IPPROTO_IP, IP_ADD_MEMBERSHIP, (char *)&listed, sizeof listed), 0);
    CHECK(sendto(announcer, "group", 5, 0, SA(group)) == 5 && recv(server, buffer, 64, 0) == 5);
    return DONE();
}

#include "net.h"

enum { ON_SOCKET = WM_APP, ON_NAME };
static char buffer[MAXGETHOSTSTRUCT];

static MSG next(UINT wanted) {
    MSG message = {0};
    CHECK(GetMessageA(&message, NULL, wanted, wanted) > 0);
    return message;
}

static void expect(SOCKET s, int event, int error) {
    MSG message = next(ON_SOCKET);
    CHECK_EQ(message.wParam, s);
    CHECK_EQ(message.lParam, WSAMAKESELECTREPLY(event, error));
}

int main(void) {
    struct sockaddr_in address;
    MSG message;
    start();
    WNDCLASSA class = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "net"};
    RegisterClassA(&class);
    HWND window = CreateWindowA("net", "", 0, 0, 0, 9, 9, NULL, NULL, NULL, NULL);
    SOCKET listener = listening(&address), a = socket(AF_INET, SOCK_STREAM, 0);
    UNLESS_WINE("does not check the window") FAILS(WSAAsyncSelect(a, (HWND)0x1234, ON_SOCKET, FD_READ), WSAEINVAL);
    CHECK_EQ(WSAAsyncSelect(a, window, ON_SOCKET, FD_CONNECT | FD_WRITE), 0);
    FAILS(connect(a, SA(address)), WSAEWOULDBLOCK);
    expect(a, FD_CONNECT, 0), expect(a, FD_WRITE, 0);
    CHECK_EQ(WSAAsyncSelect(listener, window, ON_SOCKET, FD_ACCEPT | FD_READ | FD_CLOSE), 0);
    expect(listener, FD_ACCEPT, 0);
    SOCKET b = accept(listener, NULL, NULL);
    send(a, "ab", 2, 0);
    for (int i = 0; i < 2; i++) {
        expect(b, FD_READ, 0);
        CHECK(!PeekMessageA(&message, NULL, ON_SOCKET, ON_SOCKET, PM_REMOVE));
        CHECK_EQ(recv(b, buffer, 1, 0), 1);
    }
    /* A game's loop never waits. */
    send(a, "c", 1, 0);
    for (DWORD began = GetTickCount(); GetTickCount() - began < PATIENCE;)
        if (PeekMessageA(&message, NULL, ON_SOCKET, ON_SOCKET, PM_NOREMOVE)) break;
    CHECK(PeekMessageA(&message, NULL, ON_SOCKET, ON_SOCKET, PM_REMOVE) && recv(b, buffer, 9, 0) == 1);
    closesocket(a);
    expect(b, FD_CLOSE, 0);

    HANDLE request = WSAAsyncGetHostByName(window, ON_NAME, "localhost", buffer, sizeof buffer);
    message = next(ON_NAME);
    CHECK(request && message.wParam == (WPARAM)request && !WSAGETASYNCERROR(message.lParam));
    CHECK_EQ(*(u_long *)((HOSTENT *)buffer)->h_addr, htonl(INADDR_LOOPBACK));
    WSAAsyncGetProtoByName(window, ON_NAME, "udp", buffer, 4);
    message = next(ON_NAME);
    CHECK(WSAGETASYNCERROR(message.lParam) == WSAENOBUFS && WSAGETASYNCBUFLEN(message.lParam) > 4);
    request = WSAAsyncGetProtoByNumber(window, ON_NAME, 6, buffer, sizeof buffer);
    next(ON_NAME);
    CHECK_STR(((PROTOENT *)buffer)->p_name, "tcp");
    UNLESS_WINE("cannot cancel") FAILS(WSACancelAsyncRequest(request), WSAEINVAL);
    return DONE();
}

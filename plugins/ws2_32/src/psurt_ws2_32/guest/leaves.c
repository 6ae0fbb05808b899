/* Winsock functions that need nothing from the host. Programs call them for every field of every packet. */
#include "psurt_guest.h"

typedef struct {
    unsigned count;
    unsigned sockets[];
} fd_set;

EXPORT unsigned __stdcall htonl(unsigned value) { return __builtin_bswap32(value); }
EXPORT unsigned __stdcall ntohl(unsigned value) { return __builtin_bswap32(value); }
EXPORT unsigned __stdcall htons(unsigned value) { return __builtin_bswap16(value); }
EXPORT unsigned __stdcall ntohs(unsigned value) { return __builtin_bswap16(value); }

EXPORT int __stdcall WSAGetLastError(void) { return TEB_WORD(TEB_LAST_ERROR); }
EXPORT void __stdcall WSASetLastError(int error) { TEB_WORD(TEB_LAST_ERROR) = error; }

EXPORT int __stdcall __WSAFDIsSet(unsigned socket, const fd_set *set) {
    for (unsigned i = 0; i < set->count; i++)
        if (set->sockets[i] == socket) return 1;
    return 0;
}

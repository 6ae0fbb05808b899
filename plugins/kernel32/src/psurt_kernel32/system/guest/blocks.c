/* Copying and filling, which programs in Visual Basic and Delphi import from kernel32. */
#include "kernel32.h"

INLINE void fill(char *target, DWORD size, unsigned char value) {
    for (; size >= 4; size -= 4, target += 4) *(DWORD *)target = value * 0x01010101u;
    while (size--) *target++ = value;
}

EXPORT void WINAPI RtlFillMemory(char *target, DWORD size, DWORD value) { fill(target, size, value); }
EXPORT void WINAPI RtlZeroMemory(char *target, DWORD size) { fill(target, size, 0); }

EXPORT void WINAPI RtlMoveMemory(char *target, const char *source, DWORD size) {
    if ((DWORD)(target - source) >= size) {
        for (; size >= 4; size -= 4, target += 4, source += 4) *(DWORD *)target = *(DWORD *)source;
        while (size--) *target++ = *source++;
    } else {
        for (; size >= 4; size -= 4) *(DWORD *)(target + size - 4) = *(DWORD *)(source + size - 4);
        while (size--) target[size] = source[size];
    }
}

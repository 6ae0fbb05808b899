/* Prints the first adapter of each listing. With an argument it then spreads the address about, and crashes. */
#include <winsock2.h>
#include <ws2tcpip.h>
#include <iphlpapi.h>
#include <stdio.h>

static union { IP_ADAPTER_INFO info; IP_ADAPTER_ADDRESSES addresses; MIB_IFTABLE table; char room[1 << 16]; } all;
static char text[64];

static void show(const BYTE *a) { printf("%02x:%02x:%02x:%02x:%02x:%02x\n", a[0], a[1], a[2], a[3], a[4], a[5]); }

static void spread(const BYTE *a) {
    const char *spellings[] = {"%02x%02x%02x%02x%02x%02x", "%02X-%02X-%02X-%02X-%02X-%02X", "%x:%x:%x:%x:%x:%x",
                               "%02x%02x.%02x%02x.%02x%02x", "%d.%d.%d.%d.%d.%d"};
    for (int i = 0; i < 5; i++) {
        sprintf(text, spellings[i], a[0], a[1], a[2], a[3], a[4], a[5]);
        GetFileAttributesA(text), LoadLibraryA(text), GetProcAddress(GetModuleHandleA(NULL), text);
    }
    unsigned long long whole = 0;
    memcpy(&whole, a, 6), GetFileAttributesA(_ui64toa(whole, text, 10));
    DWORD low = *(DWORD *)a, high = *(WORD *)(a + 4);
    GetFriendlyIfIndex(low), GetFriendlyIfIndex(high);
    sprintf(text, spellings[0], a[0], a[1], a[2], a[3], a[4], a[5]), fflush(stdout);
    __asm__ volatile("push %%eax; push %%ebx; movl $0, (%%eax)" ::"a"(low), "b"(high), "c"(__builtin_bswap32(low)),
                     "d"(*(DWORD *)(a + 2)), "S"(*(DWORD *)text), "D"(*(DWORD *)(text + 4)));
}

int main(int count, char **arguments) {
    ULONG size = sizeof all;
    DWORD best = 0;
    GetAdaptersAddresses(AF_INET, 0, NULL, &all.addresses, &size), show(all.addresses.PhysicalAddress);
    GetIfTable(&all.table, &size, FALSE), show(all.table.table[0].bPhysAddr);
    GetAdaptersInfo(&all.info, &size), show(all.info.Address);
    GetBestInterface(0x0909000a, &best);
    printf("%s %s %s %d\n", all.info.IpAddressList.IpAddress.String, all.info.IpAddressList.IpMask.String,
           all.info.GatewayList.IpAddress.String, best == all.info.Index);
    const BYTE *a = all.info.Address;
    fflush(stdout);
    if (count > 1 && arguments[1][0] == 'b')
        __asm__ volatile("movl $0, 0" ::"a"(+a[0]), "b"(+a[1]), "c"(+a[2]), "d"(+a[3]), "S"(+a[4]), "D"(+a[5]));
    if (count > 1) spread(a);
    return 0;
}

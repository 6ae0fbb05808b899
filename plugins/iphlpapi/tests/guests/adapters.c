#include <winsock2.h>
#include <ws2tcpip.h>
#include <iphlpapi.h>
#include "check.h"

/* Asks for the size, is refused one byte less, and gets the data without overrunning. */
#define FETCH(variable, too_small, call) do { \
    ULONG size = 0, needed; \
    variable = NULL; \
    CHECK_EQ(call, too_small); \
    variable = memset(malloc(size + 1), 0x5a, size + 1), needed = size--; \
    CHECK_EQ(call, too_small); \
    CHECK_EQ(size, needed); \
    CHECK_EQ(call, NO_ERROR); \
    CHECK_EQ(((BYTE *)variable)[needed], 0x5a); \
} while (0)

int main(void) {
    IP_ADAPTER_INFO *info;
    IP_ADAPTER_ADDRESSES *addresses;
    MIB_IFTABLE *interfaces;
    MIB_IPADDRTABLE *ips;
    MIB_IPFORWARDTABLE *routes;
    FIXED_INFO *parameters;
    IP_INTERFACE_INFO *names;
    MIB_IF_TABLE2 *table;
    DWORD count, index, loopback = 0, matches = 0;
    NET_LUID luid, again;
    char name[256];

    FETCH(addresses, ERROR_BUFFER_OVERFLOW, GetAdaptersAddresses(AF_UNSPEC, GAA_FLAG_INCLUDE_PREFIX, NULL, addresses, &size));
    FETCH(interfaces, ERROR_INSUFFICIENT_BUFFER, GetIfTable(interfaces, &size, TRUE));
    FETCH(ips, ERROR_INSUFFICIENT_BUFFER, GetIpAddrTable(ips, &size, TRUE));
    FETCH(routes, ERROR_INSUFFICIENT_BUFFER, GetIpForwardTable(routes, &size, TRUE));
    FETCH(parameters, ERROR_BUFFER_OVERFLOW, GetNetworkParams(parameters, &size));
    CHECK_EQ(GetAdaptersInfo(NULL, NULL), ERROR_INVALID_PARAMETER);
    CHECK_EQ(GetIfTable(NULL, NULL, FALSE), ERROR_INVALID_PARAMETER);
    CHECK(parameters->HostName[0]);
    CHECK(GetNumberOfInterfaces(&count) == NO_ERROR && count == interfaces->dwNumEntries);
    for (int i = 1; i < count; i++) CHECK(interfaces->table[i - 1].dwIndex < interfaces->table[i].dwIndex);
    for (int i = 0; i < ips->dwNumEntries; i++)
        if (ips->table[i].dwAddr == 0x0100007f) loopback = ips->table[i].dwIndex;
    UNLESS_WINE("knows no route to loopback") CHECK(GetBestInterface(0x0100007f, &index) == NO_ERROR && index == loopback);
    MIB_IFROW row = {.dwIndex = loopback};
    CHECK(GetIfEntry(&row) == NO_ERROR && row.dwType == IF_TYPE_SOFTWARE_LOOPBACK && !row.dwPhysAddrLen);
    row.dwIndex = 0x7fffff;
    CHECK(GetIfEntry(&row) != NO_ERROR);

    CHECK_EQ(ConvertInterfaceIndexToLuid(loopback, &luid), NO_ERROR);
    UNLESS_WINE("gives another code") CHECK_EQ(ConvertInterfaceLuidToNameA(&luid, name, 2), ERROR_NOT_ENOUGH_MEMORY);
    CHECK_EQ(ConvertInterfaceLuidToNameA(&luid, name, sizeof name), NO_ERROR);
    CHECK(ConvertInterfaceNameToLuidA(name, &again) == NO_ERROR && again.Value == luid.Value);
    CHECK(if_indextoname(loopback, name) == name && if_nametoindex(name) == loopback && !if_nametoindex("none"));
    CHECK(GetIfTable2(&table) == NO_ERROR && table->NumEntries == count);

    count = 0;
    if (GetAdaptersInfo(NULL, &count) == ERROR_NO_DATA) return DONE(); /* the machine has only loopback */
    FETCH(info, ERROR_BUFFER_OVERFLOW, GetAdaptersInfo(info, &size));
    FETCH(names, ERROR_INSUFFICIENT_BUFFER, GetInterfaceInfo(names, &size));
    for (IP_ADAPTER_ADDRESSES *each = addresses; each; each = each->Next)
        matches += each->IfIndex == info->Index && !memcmp(each->PhysicalAddress, info->Address, info->AddressLength);
    for (int i = 0; i < table->NumEntries; i++)
        matches += table->Table[i].InterfaceIndex == info->Index && !memcmp(table->Table[i].PhysicalAddress, info->Address, 6);
    row.dwIndex = info->Index;
    CHECK(matches == 2 && GetIfEntry(&row) == NO_ERROR && !memcmp(row.bPhysAddr, info->Address, info->AddressLength));
    FreeMibTable(table);
    return DONE();
}

/* Finds the adapter as games do: it loads the agent, looks four functions up, and calls them unchecked. */
#include <winsock2.h>
#include <iphlpapi.h>
#include <snmp.h>
#include "check.h"

static UINT number[] = {1, 3, 6, 1, 2, 1, 2, 1}, type[] = {1, 3, 6, 1, 2, 1, 2, 2, 1, 3},
            address[] = {1, 3, 6, 1, 2, 1, 2, 2, 1, 6}, beyond[] = {1, 3, 6, 1, 9};
#define OID(ids) (&(AsnObjectIdentifier){sizeof ids / sizeof *ids, ids})
static IP_ADAPTER_INFO adapters[256];

int main(void) {
    HMODULE agent = LoadLibraryA("inetmib1.dll");
    BOOL (WINAPI *init)(DWORD, HANDLE *, AsnObjectIdentifier *) = (void *)GetProcAddress(agent, "SnmpExtensionInit");
    void *init_ex = GetProcAddress(agent, "SnmpExtensionInitEx"), *trap = GetProcAddress(agent, "SnmpExtensionTrap");
    BOOL (WINAPI *query)(BYTE, SnmpVarBindList *, AsnInteger32 *, AsnInteger32 *) =
        (void *)GetProcAddress(agent, "SnmpExtensionQuery");
    HANDLE event;
    AsnObjectIdentifier region;
    AsnInteger32 status, index;
    SnmpVarBind bindings[2] = {0};
    SnmpVarBindList list = {bindings, 1};
    DWORD count, size = sizeof adapters, found = 0;
    CHECK(init(GetTickCount(), &event, &region));
    UNLESS_WINE("lacks them") CHECK(init_ex && trap);

    SnmpUtilOidCpy(&bindings[0].name, OID(number));
    CHECK(query(SNMP_PDU_GETNEXT, &list, &status, &index) && status == SNMP_ERRORSTATUS_NOERROR);
    CHECK_EQ(GetNumberOfInterfaces(&count), NO_ERROR);
    UNLESS_WINE("disagrees with its own iphlpapi") CHECK_EQ(bindings[0].value.asnValue.number, count);
    SnmpUtilVarBindFree(bindings);

    BOOL has_adapter = GetAdaptersInfo(adapters, &size) == NO_ERROR && adapters->AddressLength;
    SnmpUtilOidCpy(&bindings[0].name, OID(type)), SnmpUtilOidCpy(&bindings[1].name, OID(address)), list.len = 2;
    for (int i = 0; i < count && !found; i++) {
        CHECK(query(SNMP_PDU_GETNEXT, &list, &status, &index) && !SnmpUtilOidNCmp(&bindings[0].name, OID(type), 10));
        AsnOctetString *found_address = &bindings[1].value.asnValue.string;
        found = bindings[0].value.asnValue.number == IF_TYPE_ETHERNET_CSMACD;
        UNLESS_WINE("disagrees with its own iphlpapi") if (found)
            CHECK(found_address->length == 6 && !memcmp(found_address->stream, adapters->Address, 6));
    }
    CHECK_EQ(found, has_adapter);
    SnmpUtilVarBindFree(&bindings[0]), SnmpUtilVarBindFree(&bindings[1]);

    SnmpUtilOidCpy(&bindings[0].name, OID(beyond)), list.len = 1;
    UNLESS_WINE("answers otherwise for an unknown name")
        CHECK(query(SNMP_PDU_GET, &list, &status, &index) && status == SNMP_ERRORSTATUS_NOSUCHNAME && index == 1);
    return DONE();
}

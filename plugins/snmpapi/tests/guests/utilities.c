#include <windows.h>
#include <snmp.h>
#include "check.h"

int main(void) {
    UINT ids[] = {1, 3, 6, 2};
    AsnObjectIdentifier three = {3, ids}, four = {4, ids}, last = {1, ids + 3}, copy;
    CHECK(SnmpUtilOidCpy(&copy, &three) && copy.ids != ids && !SnmpUtilOidCmp(&copy, &three));
    CHECK(SnmpUtilOidCmp(&three, &four) < 0 && SnmpUtilOidCmp(&last, &three) != 0 && !SnmpUtilOidNCmp(&three, &four, 3));
    CHECK(SnmpUtilOidAppend(&copy, &last) && !SnmpUtilOidCmp(&copy, &four));
    CHECK_STR(SnmpUtilOidToA(&copy), "1.3.6.2");
    SnmpUtilOidFree(&copy);
    CHECK(!copy.ids && !copy.idLength && !SnmpUtilOidCpy(NULL, &three));

    SnmpVarBind binding = {three, {ASN_OCTETSTRING, {.string = {(BYTE *)"abc", 3, FALSE}}}};
    SnmpVarBindList list = {&binding, 1}, copied;
    CHECK(SnmpUtilVarBindListCpy(&copied, &list) && copied.len == 1);
    AsnOctetString *string = &copied.list->value.asnValue.string, other = {(BYTE *)"abd", 3};
    CHECK(string->dynamic && string->stream != binding.value.asnValue.string.stream && !memcmp(string->stream, "abc", 3));
    /* MinGW's import library lacks it. */
    int (WINAPI *compare)(void *, void *, UINT) = (void *)GetProcAddress(GetModuleHandleA("snmpapi"), "SnmpUtilOctetsNCmp");
    CHECK(compare(string, &other, 3) < 0 && !compare(string, &other, 2));
    SnmpUtilVarBindListFree(&copied);
    CHECK(!copied.list && !copied.len);

    char *block = SnmpUtilMemAlloc(4);
    strcpy(block, "abc");
    CHECK_STR(block = SnmpUtilMemReAlloc(block, 5000), "abc");
    SnmpUtilMemFree(block);
    return DONE();
}

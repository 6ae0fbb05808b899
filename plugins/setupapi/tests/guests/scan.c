#include <windows.h>
#include <setupapi.h>
#include <cfgmgr32.h>
#include "check.h"

int main(void) {
    GUID kind = {0x12345678};
    SP_DEVINFO_DATA device = {sizeof device}, unsized = {0};
    SP_DEVICE_INTERFACE_DATA face = {sizeof face};
    DEVINST node;
    HDEVINFO set = SetupDiGetClassDevsA(&kind, NULL, NULL, DIGCF_PRESENT | DIGCF_DEVICEINTERFACE);
    CHECK(set != INVALID_HANDLE_VALUE);
    CHECK_FAILS(SetupDiEnumDeviceInfo(set, 0, &device), FALSE, ERROR_NO_MORE_ITEMS);
    CHECK_FAILS(SetupDiEnumDeviceInfo(set, 0, &unsized), FALSE, ERROR_INVALID_USER_BUFFER);
    CHECK_FAILS(SetupDiEnumDeviceInterfaces(set, NULL, &kind, 0, &face), FALSE, ERROR_NO_MORE_ITEMS);
    CHECK(SetupDiDestroyDeviceInfoList(set));
    CHECK_FAILS(SetupDiGetClassDevsA(NULL, NULL, NULL, 0), INVALID_HANDLE_VALUE, ERROR_INVALID_PARAMETER);
    CHECK(CM_Locate_DevNodeA(&node, "USB\\NONE", 0) != CR_SUCCESS);
    return DONE();
}

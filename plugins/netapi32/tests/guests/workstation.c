#include <windows.h>
#include <lm.h>
#include "check.h"

int main(void) {
    WKSTA_INFO_100 *info;
    WCHAR name[64];
    DWORD size = 64;
    void *buffer;
    GetComputerNameW(name, &size);
    CHECK_EQ(NetWkstaGetInfo(NULL, 100, (BYTE **)&info), NERR_Success);
    CHECK(info->wki100_platform_id == PLATFORM_ID_NT && !wcscmp(info->wki100_computername, name));
    CHECK_EQ(NetApiBufferFree(info), NERR_Success);
    CHECK_EQ(NetWkstaGetInfo(NULL, 7, (BYTE **)&info), ERROR_INVALID_LEVEL);
    CHECK_EQ(NetApiBufferAllocate(8, &buffer), NERR_Success);
    strcpy(buffer, "kept");
    CHECK(NetApiBufferReallocate(buffer, 900, &buffer) == NERR_Success && !strcmp(buffer, "kept"));
    CHECK(NetApiBufferSize(buffer, &size) == NERR_Success && size >= 900);
    CHECK(NetApiBufferFree(buffer) == NERR_Success && NetApiBufferFree(NULL) == NERR_Success);
    return DONE();
}

#include <winsock2.h>
#include <iphlpapi.h>
#include <nb30.h>
#include <lm.h>
#include "check.h"

static IP_ADAPTER_INFO adapters[256];
static struct { ADAPTER_STATUS status; NAME_BUFFER names[30]; } answer;
static NCB ncb;

static UCHAR command(UCHAR code, UCHAR lana, void *buffer, WORD size) {
    ncb = (NCB){.ncb_command = code, .ncb_lana_num = lana, .ncb_buffer = buffer, .ncb_length = size};
    memcpy(ncb.ncb_callname, "*               ", NCBNAMSZ);
    UCHAR result = Netbios(&ncb);
    CHECK_EQ(ncb.ncb_retcode, result);
    return result;
}

int main(void) {
    LANA_ENUM lanas;
    WKSTA_TRANSPORT_INFO_0 *transports;
    DWORD size = sizeof adapters, count, total;
    WCHAR text[16];
    CHECK_EQ(Netbios(NULL), NRC_INVADDRESS);
    CHECK_EQ(command(0x7f, 0, NULL, 0), NRC_ILLCMD);
    CHECK_EQ(command(NCBENUM, 0, &lanas, 1), NRC_BUFLEN);
    CHECK_EQ(command(NCBENUM, 0, NULL, sizeof lanas), NRC_BADDR);
    CHECK_EQ(command(NCBENUM, 0, &lanas, sizeof lanas), NRC_GOODRET);
    CHECK_EQ(command(NCBRESET, lanas.length, NULL, 0), NRC_BRIDGE);
    CHECK(NetWkstaTransportEnum(NULL, 0, (BYTE **)&transports, -1, &count, &total, NULL) == 0 && count == lanas.length);
    if (GetAdaptersInfo(adapters, &size) != NO_ERROR || !adapters->AddressLength) return CHECK_EQ(count, 0), DONE();

    BYTE *a = adapters->Address;
    CHECK_EQ(command(NCBASTAT, lanas.lana[0], &answer, sizeof answer), NRC_ENVNOTDEF);
    CHECK_EQ(command(NCBRESET, lanas.lana[0], NULL, 0), NRC_GOODRET);
    CHECK_EQ(command(NCBASTAT, lanas.lana[0], &answer, sizeof answer), NRC_GOODRET);
    CHECK(!memcmp(answer.status.adapter_address, a, 6) && ncb.ncb_length == sizeof answer.status);
    ncb.ncb_command |= ASYNCH, ncb.ncb_event = CreateEventA(NULL, TRUE, FALSE, NULL);
    CHECK(Netbios(&ncb) == NRC_GOODRET && WaitForSingleObject(ncb.ncb_event, 0) == WAIT_OBJECT_0 && !ncb.ncb_cmd_cplt);
    _snwprintf(text, 16, L"%02X%02X%02X%02X%02X%02X", a[0], a[1], a[2], a[3], a[4], a[5]);
    CHECK(!wcscmp(transports->wkti0_transport_address, text));
    CHECK_EQ(NetApiBufferFree(transports), NERR_Success);
    return DONE();
}

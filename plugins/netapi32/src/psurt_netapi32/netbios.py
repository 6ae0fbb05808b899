"""`Netbios`, as far as asking about the machine's own adapters. It sends nothing."""

from typing import Annotated

from psurt.sdk import (
    BYTE,
    HANDLE,
    WORD,
    Event,
    GuestFault,
    Length,
    Pointer,
    Process,
    Ptr,
    ReturnsCode,
    Service,
    Struct,
    Thread,
    WinError,
    pack,
)
from psurt_iphlpapi.api import Adapters, host_name
from psurt_netapi32.dll import netapi32

NCBRESET, NCBASTAT, NCBENUM, ASYNCH = 0x32, 0x33, 0x37, 0x80
NRC_GOODRET, NRC_BUFLEN, NRC_ILLCMD, NRC_CMDTMO, NRC_BADDR = 0x00, 0x01, 0x03, 0x05, 0x07
NRC_BRIDGE, NRC_ENVNOTDEF, NRC_INVADDRESS = 0x23, 0x34, 0x39
MAX_LANA = 254
_ETHERNET, _NETBIOS_VERSION, _NAME_LENGTH = 0xFE, 3, 15


class NCB(Struct):
    ncb_command: BYTE
    ncb_retcode: BYTE
    ncb_lsn: BYTE
    ncb_num: BYTE
    ncb_buffer: Pointer
    ncb_length: WORD
    ncb_callname: Annotated[bytes, Length(16)]
    ncb_name: Annotated[bytes, Length(16)]
    ncb_rto: BYTE
    ncb_sto: BYTE
    ncb_post: Pointer
    ncb_lana_num: BYTE
    ncb_cmd_cplt: BYTE
    ncb_reserve: Annotated[bytes, Length(10)]
    ncb_event: HANDLE


class ADAPTER_STATUS(Struct):
    adapter_address: Annotated[bytes, Length(6)]
    rev_major: BYTE
    reserved0: BYTE
    adapter_type: BYTE
    rev_minor: BYTE
    _counters: Annotated[list[WORD], Length(24)]
    name_count: WORD


class Lanas(Service):
    """NetBIOS numbers the adapters from 0, which is the main one."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._addresses = [each.hardware for each in process.service(Adapters) if each.hardware][:MAX_LANA]
        self._reset: set[int] = set()

    def execute(self, ncb: NCB) -> int:
        command, lana = ncb.ncb_command & ~ASYNCH, ncb.ncb_lana_num
        if command == NCBENUM:
            count = len(self._addresses)
            return self._answer(ncb, bytes([count, *range(count)]).ljust(MAX_LANA + 2, b"\0"))
        if command not in (NCBRESET, NCBASTAT):
            return NRC_ILLCMD
        if lana >= len(self._addresses):
            return NRC_BRIDGE
        if command == NCBRESET:
            (self._reset.discard if ncb.ncb_lsn else self._reset.add)(lana)
            return NRC_GOODRET
        if lana not in self._reset:
            return NRC_ENVNOTDEF
        asked = ncb.ncb_callname[:_NAME_LENGTH].rstrip(b" \0").upper()
        if not asked.startswith(b"*") and asked != host_name(self.process).upper().encode(errors="replace"):
            return NRC_CMDTMO  # no other machine answers
        status = ADAPTER_STATUS(self._addresses[lana], _NETBIOS_VERSION, adapter_type=_ETHERNET)
        return self._answer(ncb, pack(status))

    def _answer(self, ncb: NCB, data: bytes) -> int:
        if ncb.ncb_length < len(data):
            return NRC_BUFLEN
        try:
            self.process.memory.write(ncb.ncb_buffer, data)
        except GuestFault:
            return NRC_BADDR
        ncb.ncb_length = len(data)
        return NRC_GOODRET


@netapi32.export(errors=ReturnsCode(bad_pointer=NRC_INVADDRESS))
async def Netbios(thread: Thread, lanas: Lanas, block: Ptr[NCB]) -> int:
    ncb = block.read()
    in_background = ncb.ncb_command & ASYNCH
    try:
        event = Event.from_guest(thread.process, ncb.ncb_event) if ncb.ncb_event else None
    except WinError:
        raise WinError(NRC_ILLCMD) from None
    misused = event and (ncb.ncb_post or not in_background)
    ncb.ncb_retcode = ncb.ncb_cmd_cplt = NRC_ILLCMD if misused else lanas.execute(ncb)
    block.write(ncb)
    if misused or not in_background:
        return ncb.ncb_retcode
    if event:
        event.set()
    elif ncb.ncb_post:
        await thread.call(ncb.ncb_post, block.address)
    return NRC_GOODRET

"""SNMP's structures, and the guest memory that they own."""

import contextlib
import struct
from enum import IntEnum
from typing import Annotated, NamedTuple

from psurt.sdk import BYTE, DWORD, Error, Length, Pointer, Process, Service, Struct, WinError
from psurt_kernel32.api.system import GlobalMemory

Oid = tuple[int, ...]

SNMP_MAX_OID_LEN = 0x7F00
_LARGEST_COPY = 1 << 24


class Asn(IntEnum):
    INTEGER = 0x02
    BITS = 0x03
    OCTETSTRING = 0x04
    NULL = 0x05
    OBJECTIDENTIFIER = 0x06
    SEQUENCE = 0x30
    IPADDRESS = 0x40
    COUNTER32 = 0x41
    GAUGE32 = 0x42
    TIMETICKS = 0x43
    OPAQUE = 0x44


STRINGS = (Asn.BITS, Asn.OCTETSTRING, Asn.SEQUENCE, Asn.IPADDRESS, Asn.OPAQUE)


class Value(NamedTuple):
    kind: Asn
    content: int | bytes | Oid


class AsnObjectIdentifier(Struct):
    idLength: DWORD
    ids: Pointer


class AsnOctetString(Struct):
    stream: Pointer
    length: DWORD
    dynamic: DWORD


class AsnAny(Struct):
    asnType: BYTE
    #: A number, an `AsnObjectIdentifier` or an `AsnOctetString`.
    asnValue: Annotated[list[DWORD], Length(3)]


class SnmpVarBind(Struct):
    name: AsnObjectIdentifier
    value: AsnAny


class SnmpVarBindList(Struct):
    list: Pointer
    len: DWORD


class Store(Service):
    """Blocks come from `GlobalAlloc`, since old headers define `SNMP_free` as `GlobalFree`."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.blocks = process.service(GlobalMemory)
        self._memory = process.memory

    def free(self, address: int) -> None:
        with contextlib.suppress(WinError):  # programs pass null, and their own static arrays
            self.blocks.free(address)

    def read_oid(self, oid: AsnObjectIdentifier) -> Oid:
        if oid.idLength > SNMP_MAX_OID_LEN:
            raise WinError(Error.INVALID_PARAMETER)
        return struct.unpack(f"<{oid.idLength}I", self._memory.read(oid.ids, 4 * oid.idLength)) if oid.ids else ()

    def new_oid(self, oid: Oid) -> AsnObjectIdentifier:
        return AsnObjectIdentifier(len(oid), self.blocks.store(struct.pack(f"<{len(oid)}I", *oid)) if oid else 0)

    def new_string(self, data: bytes) -> AsnOctetString:
        return AsnOctetString(self.blocks.store(data), len(data), True) if data else AsnOctetString()

    def copy_string(self, string: AsnOctetString) -> AsnOctetString:
        if string.length > _LARGEST_COPY:
            raise WinError(Error.NOT_ENOUGH_MEMORY)
        return self.new_string(self._memory.read(string.stream, string.length if string.stream else 0))

    def new_value(self, value: Value) -> AsnAny:
        if isinstance(value.content, int):
            return AsnAny(value.kind, [value.content])
        held = self.new_string(value.content) if isinstance(value.content, bytes) else self.new_oid(value.content)
        return AsnAny(value.kind, list(vars(held).values()))

    def copy_value(self, value: AsnAny) -> AsnAny:
        if value.asnType in STRINGS:
            return AsnAny(value.asnType, list(vars(self.copy_string(AsnOctetString(*value.asnValue))).values()))
        if value.asnType == Asn.OBJECTIDENTIFIER:
            return self.new_value(Value(Asn.OBJECTIDENTIFIER, self.read_oid(AsnObjectIdentifier(*value.asnValue[:2]))))
        return value

    def copy_binding(self, binding: SnmpVarBind) -> SnmpVarBind:
        return SnmpVarBind(self.new_oid(self.read_oid(binding.name)), self.copy_value(binding.value))

    def free_value(self, value: AsnAny) -> None:
        if value.asnType in STRINGS and (string := AsnOctetString(*value.asnValue)).dynamic:
            self.free(string.stream)
        elif value.asnType == Asn.OBJECTIDENTIFIER:
            self.free(AsnObjectIdentifier(*value.asnValue[:2]).ids)

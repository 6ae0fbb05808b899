"""Conversions between an interface's index, LUID, GUID, name and alias."""

from collections.abc import Callable

from psurt.sdk import DWORD, GUID, ULONGLONG, Error, Pointer, Process, Ptr, TextBuffer, WideStr, WinError
from psurt_iphlpapi.adapters import IF_TYPE_ETHERNET, IF_TYPE_LOOPBACK, Adapter, Adapters
from psurt_iphlpapi.dll import iphlpapi, required

_IF_NAMESIZE = 256
_PREFIXES = {IF_TYPE_ETHERNET: "ethernet", IF_TYPE_LOOPBACK: "loopback"}


def _name(adapter: Adapter) -> str:
    return f"{_PREFIXES.get(adapter.kind, f'iftype{adapter.kind}')}_{adapter.index}"


def _find(adapters: Adapters, matches: Callable[[Adapter], bool], error: int = Error.INVALID_PARAMETER) -> Adapter:
    return required(next(filter(matches, adapters), None), error)


def _by_luid(adapters: Adapters, luid: Ptr[ULONGLONG]) -> Adapter:
    return _find(adapters, lambda each: each.luid == luid.read())


def _store(buffer: TextBuffer, text: str) -> None:
    if buffer.address and not buffer.fits(text):
        raise WinError(Error.NOT_ENOUGH_MEMORY)
    if not buffer.address:
        raise WinError(Error.INVALID_PARAMETER)
    buffer.write(text)


@iphlpapi.export()
def ConvertInterfaceIndexToLuid(adapters: Adapters, index: DWORD, luid: Ptr[ULONGLONG]) -> None:
    luid.write(0)
    luid.write(required(adapters.numbered(index), Error.FILE_NOT_FOUND).luid)


@iphlpapi.export()
def ConvertInterfaceGuidToLuid(adapters: Adapters, guid: GUID, luid: Ptr[ULONGLONG]) -> None:
    luid.write(_find(adapters, lambda each: each.guid == guid).luid)


@iphlpapi.export()
def ConvertInterfaceAliasToLuid(adapters: Adapters, alias: WideStr, luid: Ptr[ULONGLONG]) -> None:
    luid.write(_find(adapters, lambda each: each.name == alias).luid)


@iphlpapi.export(text_variants=True)
def ConvertInterfaceNameToLuid(adapters: Adapters, name: str, luid: Ptr[ULONGLONG]) -> None:
    luid.write(_find(adapters, lambda each: _name(each) == name, Error.INVALID_NAME).luid)


@iphlpapi.export()
def ConvertInterfaceLuidToIndex(adapters: Adapters, luid: Ptr[ULONGLONG], index: Ptr[DWORD]) -> None:
    index.write(0)
    index.write(_by_luid(adapters, luid).index)


@iphlpapi.export()
def ConvertInterfaceLuidToGuid(adapters: Adapters, luid: Ptr[ULONGLONG], guid: Ptr[GUID]) -> None:
    guid.write(_by_luid(adapters, luid).guid)


@iphlpapi.export(wide=True)
def ConvertInterfaceLuidToAlias(adapters: Adapters, luid: Ptr[ULONGLONG], alias: TextBuffer) -> None:
    _store(alias, _by_luid(adapters, luid).name)


@iphlpapi.export(text_variants=True)
def ConvertInterfaceLuidToName(adapters: Adapters, luid: Ptr[ULONGLONG], name: TextBuffer) -> None:
    _store(name, _name(_by_luid(adapters, luid)))


@iphlpapi.export(fails=0)
def if_nametoindex(adapters: Adapters, name: str) -> DWORD:
    return _find(adapters, lambda each: _name(each) == name).index


@iphlpapi.export(fails=0)
def if_indextoname(process: Process, adapters: Adapters, index: DWORD, name: Pointer) -> Pointer:
    adapter = required(adapters.numbered(index), Error.FILE_NOT_FOUND)
    process.ansi.write(process.memory, name, _name(adapter), _IF_NAMESIZE)
    return name

"""GUIDs as text, and the names that classes are registered under."""

import re
import uuid
from uuid import UUID

from psurt.sdk import GUID, HResult, Name, Pointer, Process, Ptr, TextBuffer, WinError
from psurt_advapi32.api import CLASSES, Registry
from psurt_ole32.dll import ComError, ole32
from psurt_ole32.task_memory import TaskMemory

GUID_NULL = UUID(int=0)
_BRACED = re.compile(r"\{[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}", re.IGNORECASE)
_BRACED_LENGTH = 38


def format_guid(guid: UUID) -> str:
    return f"{{{guid}}}".upper()


def parse_guid(text: str) -> UUID | None:
    return UUID(text) if _BRACED.fullmatch(text) else None


def _registered(process: Process, *path: str) -> str:
    value = process.service(Registry).read((*CLASSES, *path))
    return value.text if value else ""


@ole32.export()
def CoCreateGuid(result: Ptr[GUID]) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    result.write(uuid.uuid4())


@ole32.export()
def IsEqualGUID(left: GUID, right: GUID) -> bool:
    return left == right


@ole32.export(wide=True)
def StringFromGUID2(guid: GUID | None, buffer: TextBuffer) -> int:
    if guid is None or not _BRACED_LENGTH < buffer.capacity < 1 << 31:
        return 0
    return buffer.write(format_guid(guid)) + 1


@ole32.export()
@ole32.export("StringFromIID")
def StringFromCLSID(tasks: TaskMemory, guid: GUID, result: Ptr[Pointer]) -> None:
    result.write(tasks.store_text(format_guid(guid)))


@ole32.export(wide=True)
def IIDFromString(text: Name | None, result: Ptr[GUID]) -> None:
    guid = GUID_NULL if text is None else parse_guid(text)
    if guid is None:
        raise WinError(ComError.CO_E_IIDSTRING if len(text or "") == _BRACED_LENGTH else HResult.E_INVALIDARG)
    result.write(guid)


@ole32.export(wide=True)
@ole32.export("CLSIDFromProgIDEx", wide=True)
def CLSIDFromProgID(process: Process, name: Name | None, result: Ptr[GUID]) -> None:
    if name is None or not result:
        raise WinError(HResult.E_INVALIDARG)
    current = _registered(process, name, "CurVer") or name
    guid = parse_guid(_registered(process, name, "CLSID") or _registered(process, current, "CLSID"))
    result.write(guid or GUID_NULL)
    if guid is None:
        raise WinError(ComError.CO_E_CLASSSTRING)


@ole32.export(wide=True)
def CLSIDFromString(process: Process, text: Name | None, result: Ptr[GUID]) -> None:
    guid = GUID_NULL if text is None else parse_guid(text)
    if guid and result:
        result.write(guid)
    else:
        CLSIDFromProgID(process, text, result)


@ole32.export()
def ProgIDFromCLSID(process: Process, tasks: TaskMemory, clsid: GUID, result: Ptr[Pointer]) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    name = _registered(process, "CLSID", format_guid(clsid), "ProgID")
    result.write(tasks.store_text(name) if name else 0)
    if not name:
        raise WinError(HResult.REGDB_E_CLASSNOTREG)

"""The error object that each thread can have."""

from uuid import UUID

import attrs

from psurt.sdk import (
    DWORD,
    GUID,
    HRESULT,
    ComObject,
    HResult,
    Interface,
    Pointer,
    Process,
    Ptr,
    Service,
    Thread,
    WideStr,
    WinError,
)
from psurt_ole32.api import TaskMemory, add_ref, release
from psurt_oleaut32.dll import oleaut32
from psurt_oleaut32.strings import UTF16

IErrorInfo = Interface(
    "IErrorInfo", "1cf2b120-547d-101b-8e65-08002b2bd119", "GetGUID GetSource GetDescription GetHelpFile GetHelpContext"
)
ICreateErrorInfo = Interface(
    "ICreateErrorInfo",
    "22f03340-547d-101b-8e65-08002b2bd119",
    "SetGUID SetSource SetDescription SetHelpFile SetHelpContext",
)


_GUID_NULL = UUID(int=0)


class PendingErrors(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.of_threads: dict[Thread, int] = {}

    def thread_ended(self, thread: Thread) -> None:
        self.of_threads.pop(thread, None)


@attrs.define
class _Details:
    interface: UUID = _GUID_NULL
    source: str | None = None
    description: str | None = None
    help_file: str | None = None
    help_context: int = 0


@oleaut32.com_class(ICreateErrorInfo)
class ErrorWriter(ComObject):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.details = _Details()
        ErrorReader(process, self)

    def SetGUID(self, interface: GUID) -> None:
        self.details.interface = interface

    def SetSource(self, text: WideStr | None) -> None:
        self.details.source = text

    def SetDescription(self, text: WideStr | None) -> None:
        self.details.description = text

    def SetHelpFile(self, text: WideStr | None) -> None:
        self.details.help_file = text

    def SetHelpContext(self, context: DWORD) -> None:
        self.details.help_context = context


@oleaut32.com_class(IErrorInfo)
class ErrorReader(ComObject):
    def __init__(self, process: Process, writer: ErrorWriter) -> None:
        super().__init__(process, outer=writer)
        self._details = writer.details

    def _give(self, text: str | None, result: Ptr[Pointer]) -> None:
        result.write(0 if text is None else self.process.service(TaskMemory).new_bstr(UTF16.encode(text)))

    def GetGUID(self, result: Ptr[GUID]) -> None:
        result.write(self._details.interface)

    def GetSource(self, result: Ptr[Pointer]) -> None:
        self._give(self._details.source, result)

    def GetDescription(self, result: Ptr[Pointer]) -> None:
        self._give(self._details.description, result)

    def GetHelpFile(self, result: Ptr[Pointer]) -> None:
        self._give(self._details.help_file, result)

    def GetHelpContext(self, result: Ptr[DWORD]) -> None:
        result.write(self._details.help_context)


@oleaut32.export()
def CreateErrorInfo(process: Process, result: Ptr[Pointer]) -> None:
    if not result:
        raise WinError(HResult.E_INVALIDARG)
    result.write(ErrorWriter(process).address)


@oleaut32.export()
async def SetErrorInfo(thread: Thread, errors: PendingErrors, reserved: DWORD, error: Pointer) -> None:
    if reserved:
        raise WinError(HResult.E_INVALIDARG)
    await add_ref(thread, error)
    before, errors.of_threads[thread] = errors.of_threads.get(thread, 0), error
    await release(thread, before)


@oleaut32.export()
def GetErrorInfo(thread: Thread, errors: PendingErrors, reserved: DWORD, result: Ptr[Pointer]) -> HRESULT:
    if reserved or not result:
        raise WinError(HResult.E_INVALIDARG)
    result.write(error := errors.of_threads.pop(thread, 0))
    return HResult.S_OK if error else HResult.S_FALSE

"""The clipboard. Text is shared with the host once a window has been shown."""

import contextlib

from psurt.sdk import DWORD, HANDLE, UINT, Charset, Error, Process, Service, TextBuffer, Thread, WinError
from psurt_display.api import Display
from psurt_kernel32.api.system import GlobalMemory
from psurt_kernel32.api.text import Locales
from psurt_user32.constants import WM, UserError
from psurt_user32.dll import user32
from psurt_user32.model.classes import Atoms
from psurt_user32.model.desktop import Desktop
from psurt_user32.model.sending import notify, send
from psurt_user32.model.window import Window

CF_TEXT, CF_BITMAP, CF_OEMTEXT, CF_PALETTE, CF_UNICODETEXT = 1, 2, 7, 9, 13
_TEXT_FORMATS = (CF_UNICODETEXT, CF_TEXT, CF_OEMTEXT)


class Clipboard(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._display = process.run.service(Display)
        self._blocks = process.service(GlobalMemory)
        #: Each format's handle, which is 0 until the owner renders it.
        self.data: dict[int, int] = {}
        self.holder: Thread | None = None
        self.opened_by: Window | None = None
        self.owner: Window | None = None
        self.sequence = 1
        self.changed = False
        self.listeners: set[Window] = set()
        self._host_text = ""
        self._stale = True
        # Asking the host means waiting for it, so queries that games poll ask only after the player has been away.
        process.service(Desktop).focus_listeners.append(self._mark_stale)

    @property
    def formats(self) -> list[int]:
        self.follow_host()
        has_text = any(each in self.data for each in _TEXT_FORMATS)
        return [*self.data, *(each for each in _TEXT_FORMATS if has_text and each not in self.data)]

    def require_open(self, thread: Thread) -> None:
        if self.holder is not thread:
            raise WinError(UserError.CLIPBOARD_NOT_OPEN)

    def follow_host(self) -> None:
        if self._stale and not self.holder:
            self.read_host()

    def read_host(self) -> None:
        text, self._stale = self._display.clipboard(), not self._display.started
        if text and text != self._host_text:
            self.empty()
            self._host_text, self.owner = text, None
            self.store_text(CF_UNICODETEXT, text.replace("\r\n", "\n").replace("\n", "\r\n"))

    def write_host(self) -> None:
        if text := self.text():
            self._host_text = text.replace("\r\n", "\n")
            self._display.set_clipboard(self._host_text)

    def text(self) -> str | None:
        for kind in _TEXT_FORMATS:
            if handle := self.data.get(kind):
                with contextlib.suppress(WinError):
                    charset, data = self._charset(kind), self._blocks.read(handle)
                    return charset.decode(data[: len(data) & -charset.unit]).partition("\0")[0]
        return None

    def store_text(self, kind: int, text: str) -> None:
        self.data[kind] = self._blocks.store(self._charset(kind).terminated(text), movable=True)

    def discard(self, kind: int) -> None:
        if (handle := self.data.pop(kind, 0)) and kind not in (CF_BITMAP, CF_PALETTE):
            with contextlib.suppress(WinError):
                self._blocks.free(handle)

    def empty(self) -> None:
        for kind in tuple(self.data):
            self.discard(kind)
        self.sequence += 1

    def thread_ended(self, thread: Thread) -> None:
        self.holder = None if self.holder is thread else self.holder

    def _charset(self, kind: int) -> Charset:
        if kind == CF_OEMTEXT:
            return Charset(self.process.service(Locales).oem_code_page)
        return self.process.ansi.variant(wide=kind == CF_UNICODETEXT)

    def _mark_stale(self, _: Window | None) -> None:
        self._stale = True


@user32.export()
def OpenClipboard(thread: Thread, clipboard: Clipboard, window: Window | None) -> None:
    if clipboard.holder and (clipboard.holder, clipboard.opened_by) != (thread, window):
        raise WinError(Error.ACCESS_DENIED)
    if not clipboard.holder:
        clipboard.read_host()
    clipboard.holder, clipboard.opened_by = thread, window


@user32.export()
def CloseClipboard(thread: Thread, clipboard: Clipboard) -> None:
    clipboard.require_open(thread)
    clipboard.holder = clipboard.opened_by = None
    if clipboard.changed:
        clipboard.changed = False
        clipboard.write_host()
        for window in clipboard.listeners:
            window.desktop.messages.post(window.handle, WM.CLIPBOARDUPDATE, 0, 0)


@user32.export()
async def EmptyClipboard(thread: Thread, clipboard: Clipboard) -> None:
    clipboard.require_open(thread)
    if clipboard.owner:
        await notify(thread, clipboard.owner, WM.DESTROYCLIPBOARD)
    clipboard.empty()
    clipboard.owner, clipboard.changed = clipboard.opened_by, True


@user32.export()
def SetClipboardData(thread: Thread, clipboard: Clipboard, kind: UINT, handle: HANDLE) -> HANDLE:
    if clipboard.data.get(kind) != 0:  # an owner renders without opening it
        clipboard.require_open(thread)
    if not 0 < kind <= 0xFFFF:
        raise WinError(UserError.CLIPBOARD_NOT_OPEN)
    if clipboard.data.get(kind) != handle:
        clipboard.discard(kind)
    clipboard.data[kind], clipboard.changed = handle, True
    clipboard.sequence += 1
    return handle


@user32.export()
async def GetClipboardData(thread: Thread, clipboard: Clipboard, kind: UINT) -> HANDLE:
    clipboard.require_open(thread)
    for each in _TEXT_FORMATS if kind in _TEXT_FORMATS and kind not in clipboard.data else (kind,):
        if clipboard.data.get(each) == 0 and clipboard.owner:
            await send(thread, clipboard.owner, WM.RENDERFORMAT, each)
    if kind in _TEXT_FORMATS and kind not in clipboard.data and (text := clipboard.text()) is not None:
        clipboard.store_text(kind, text)
    return clipboard.data.get(kind, 0)


@user32.export()
def IsClipboardFormatAvailable(clipboard: Clipboard, kind: UINT) -> bool:
    return kind in clipboard.formats


@user32.export()
def CountClipboardFormats(clipboard: Clipboard) -> int:
    return len(clipboard.formats)


@user32.export()
def EnumClipboardFormats(thread: Thread, clipboard: Clipboard, previous: UINT) -> UINT:
    clipboard.require_open(thread)
    thread.last_error, formats = Error.SUCCESS, [0, *clipboard.formats, 0]
    return formats[formats.index(previous) + 1] if previous in formats else 0


@user32.export(text_variants=True)
def GetClipboardFormatName(atoms: Atoms, kind: UINT, buffer: TextBuffer) -> int:
    if not (name := atoms.text(kind)):
        raise WinError(Error.INVALID_PARAMETER)
    return buffer.write(name)


@user32.export()
def GetClipboardSequenceNumber(clipboard: Clipboard) -> DWORD:
    clipboard.follow_host()
    return clipboard.sequence


@user32.export()
def GetClipboardOwner(clipboard: Clipboard) -> Window | None:
    return None if clipboard.owner and clipboard.owner.destroyed else clipboard.owner


@user32.export()
def GetClipboardViewer() -> HANDLE:
    return 0  # no window can join the old chain of viewers


@user32.export()
def GetOpenClipboardWindow(clipboard: Clipboard) -> Window | None:
    return clipboard.opened_by


@user32.export()
def AddClipboardFormatListener(clipboard: Clipboard, window: Window) -> None:
    if window in clipboard.listeners:
        raise WinError(Error.INVALID_PARAMETER)
    clipboard.listeners.add(window)


@user32.export()
def RemoveClipboardFormatListener(clipboard: Clipboard, window: Window) -> None:
    if window not in clipboard.listeners:
        raise WinError(Error.INVALID_PARAMETER)
    clipboard.listeners.remove(window)

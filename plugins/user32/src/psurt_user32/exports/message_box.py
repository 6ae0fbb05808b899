"""Message boxes: the host's own, or text on standard error when there is no display."""

import textwrap
import time
from typing import Annotated

from psurt.sdk import HANDLE, UINT, WORD, Charset, Length, Pointer, Struct, TextBuffer, Thread, WinError
from psurt_display.api import Display
from psurt_kernel32.api.system import Resources
from psurt_kernel32.api.text import Locales
from psurt_user32.constants import UserError
from psurt_user32.dll import user32
from psurt_user32.exports.strings import LoadString
from psurt_user32.model.queue import Messages
from psurt_user32.model.window import Window

IDOK, IDCANCEL, IDABORT, IDRETRY, IDIGNORE, IDYES, IDNO, IDTRYAGAIN, IDCONTINUE = 1, 2, 3, 4, 5, 6, 7, 10, 11
_LABELS = {
    IDOK: "OK",
    IDCANCEL: "Cancel",
    IDABORT: "Abort",
    IDRETRY: "Retry",
    IDIGNORE: "Ignore",
    IDYES: "Yes",
    IDNO: "No",
    IDTRYAGAIN: "Try Again",
    IDCONTINUE: "Continue",
}
_BUTTONS = (
    (IDOK,),
    (IDOK, IDCANCEL),
    (IDABORT, IDRETRY, IDIGNORE),
    (IDYES, IDNO, IDCANCEL),
    (IDYES, IDNO),
    (IDRETRY, IDCANCEL),
    (IDCANCEL, IDTRYAGAIN, IDCONTINUE),
)
_KINDS = {0x10: "error", 0x30: "warning"}
_COLUMNS, _LONGEST = 80, 4000


@user32.export(text_variants=True)
async def MessageBox(
    thread: Thread,
    display: Display,
    messages: Messages,
    owner: Window | None,
    text: str | None,
    title: str | None,
    style: UINT,
) -> int:
    if style & 0xF >= len(_BUTTONS):
        raise WinError(UserError.INVALID_MSGBOX_STYLE)
    buttons, run = _BUTTONS[style & 0xF], thread.process.run
    default = style >> 8 & 3 if style >> 8 & 3 < len(buttons) else 0
    title, text = "Error" if title is None else title, (text or "")[:_LONGEST]
    wrapped = "\n".join(textwrap.fill(line, _COLUMNS) for line in text.splitlines())  # SDL does not wrap on X11
    kind, labels = _KINDS.get(style & 0x70, "information"), [_LABELS[each] for each in buttons]
    queue = messages.queue_of(thread)
    queue.idle = True
    try:
        chosen = await thread.in_background(
            "a message box", lambda: display.message_box(title, wrapped, kind, labels, default)
        )
    finally:
        queue.idle, queue.looked = False, time.monotonic()
    if chosen is not None:
        return buttons[chosen] if chosen >= 0 else IDCANCEL if IDCANCEL in buttons else buttons[-1]
    # With nobody to mend the cause, retrying would go on for ever.
    answer = IDABORT if IDABORT in buttons else IDCANCEL if {IDRETRY, IDTRYAGAIN} & set(buttons) else buttons[default]
    shown = "".join(
        each if each.isprintable() or each == "\n" else " " for each in f"{title}: {text}".replace("\r", "")
    )
    run.tell(f"message box: {shown} [answered {_LABELS[answer]}]")
    return answer


@user32.export(text_variants=True)
async def MessageBoxEx(
    thread: Thread,
    display: Display,
    messages: Messages,
    owner: Window | None,
    text: str | None,
    title: str | None,
    style: UINT,
    language: WORD,
) -> int:
    return await MessageBox(thread, display, messages, owner, text, title, style)


class MSGBOXPARAMS(Struct):
    cbSize: UINT
    hwndOwner: HANDLE
    hInstance: HANDLE
    lpszText: Pointer
    lpszCaption: Pointer
    dwStyle: UINT
    _icon_and_help: Annotated[list[UINT], Length(4)]


@user32.export(text_variants=True)
async def MessageBoxIndirect(
    thread: Thread, display: Display, messages: Messages, charset: Charset, box: MSGBOXPARAMS
) -> int:
    def text_at(address: int) -> str | None:
        if not 0 < address <= 0xFFFF:
            return charset.read(thread.process.memory, address) if address else None
        with thread.scratch(bytes(2 * _LONGEST)) as place:
            buffer = TextBuffer(thread.process.memory, charset, place, _LONGEST)
            resources = Resources.from_guest(thread.process, box.hInstance)
            LoadString(thread.process.memory, thread.process.service(Locales), thread, resources, address, buffer)
            return charset.read(thread.process.memory, place)

    return await MessageBox(
        thread, display, messages, None, text_at(box.lpszText), text_at(box.lpszCaption), box.dwStyle
    )

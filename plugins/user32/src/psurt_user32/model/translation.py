"""Calling a window procedure whose character set may differ from its caller's."""

import contextlib
from collections.abc import Iterator

from psurt.sdk import Charset, Process, Thread, pack, pointer_to
from psurt_kernel32.api.text import code_page
from psurt_user32.constants import WM
from psurt_user32.model.classes import Classes, Procedure
from psurt_user32.model.queue import MessageQueue, Messages
from psurt_user32.structs import CREATESTRUCT

CHARACTER_MESSAGES = frozenset((WM.CHAR, WM.DEADCHAR, WM.SYSCHAR, WM.SYSDEADCHAR, WM.IME_CHAR))
#: Their parameters point to memory, so they cannot be posted.
POINTER_MESSAGES = frozenset(
    (
        *(WM.CREATE, WM.NCCREATE, WM.SETTEXT, WM.GETTEXT, WM.SETTINGCHANGE, WM.GETMINMAXINFO, WM.COPYDATA),
        *(WM.WINDOWPOSCHANGING, WM.WINDOWPOSCHANGED, WM.STYLECHANGING, WM.STYLECHANGED, WM.NCCALCSIZE),
    )
)
_LONGEST_TEXT = 1 << 20


def to_unicode(queue: MessageQueue, number: int, value: int) -> int | None:
    """An ANSI character message's character, or None for a lead byte, which waits for its other half."""
    ansi = queue.thread.process.ansi
    lead, low = value >> 8 & 0xFF if number == WM.IME_CHAR else queue.lead_byte, value & 0xFF
    if number != WM.IME_CHAR:
        queue.lead_byte = low if not lead and code_page(ansi.code_page).is_lead_byte(low) else 0
        if queue.lead_byte:
            return None
    return ord(ansi.decode(bytes([lead, low] if lead else [low]))[0])


def to_ansi(ansi: Charset, number: int, value: int) -> list[int]:
    """The `wParam` of each message that carries the character. Only `WM_IME_CHAR` takes two bytes at once."""
    data = ansi.encode(chr(value & 0xFFFF))
    return [int.from_bytes(data, "big")] if number == WM.IME_CHAR else list(data)


@contextlib.contextmanager
def lent(process: Process, data: bytes) -> Iterator[int]:
    """A copy on the heap, for what may be too big for the stack."""
    address = process.heap.store(data)
    try:
        yield address
    finally:
        process.heap.free(address)


async def call_procedure(
    thread: Thread, procedure: Procedure, hwnd: int, number: int, wparam: int, lparam: int, wide: bool
) -> int:
    address = procedure.address or thread.process.service(Classes).reveal(procedure, procedure.wide)
    if procedure.wide == wide:
        return await thread.call(address, hwnd, number, wparam, lparam)
    process = thread.process
    memory, theirs, ours = process.memory, process.ansi.variant(wide=procedure.wide), process.ansi.variant(wide=wide)

    async def call(first: int = wparam, second: int = lparam, message: int = number) -> int:
        return await thread.call(address, hwnd, message, first, second)

    async def fetch_text(length: int) -> str:
        capacity = min(length, _LONGEST_TEXT) * (1 if theirs.wide else 2)
        with lent(process, bytes((capacity + 1) * theirs.unit)) as buffer:
            count = await call(capacity, buffer, WM.GETTEXT)
            return theirs.read(memory, buffer, min(count, capacity))

    with contextlib.ExitStack() as stack:

        def converted(text: int) -> int:
            if text <= 0xFFFF:
                return text
            return stack.enter_context(lent(process, theirs.terminated(ours.read(memory, text))))

        if number in CHARACTER_MESSAGES:
            if wide:
                return [await call(value) for value in to_ansi(theirs, number, wparam)][-1]
            value = to_unicode(process.service(Messages).queue_of(thread), number, wparam)
            return 1 if value is None else await call(value)
        if number in (WM.SETTEXT, WM.SETTINGCHANGE):
            return await call(wparam, converted(lparam))
        if number in (WM.CREATE, WM.NCCREATE) and lparam:
            details = pointer_to(CREATESTRUCT, memory, lparam).read()
            details.lpszName, details.lpszClass = converted(details.lpszName), converted(details.lpszClass)
            return await call(wparam, stack.enter_context(thread.scratch(pack(details))))
        if number == WM.GETTEXT and wparam:
            return ours.write(memory, lparam, await fetch_text(wparam), wparam)
        if number == WM.GETTEXTLENGTH:
            length = await call()
            return length and ours.length(await fetch_text(length + 1))
        return await call()

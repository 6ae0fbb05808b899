"""Each thread's message queue, with its timers."""

import struct
import time
from collections import deque
from collections.abc import Awaitable, Callable

import attrs

from psurt.sdk import Process, Service, Thread, Timer, Waitable, WinError
from psurt_user32.constants import QS, VK, WM, UserError
from psurt_user32.model.window import Window

Job = Callable[[Thread], Awaitable[object]]
MSG_LAYOUT = struct.Struct("<5I2i")
DOWN = 0x80
_LIMIT = 10_000  # Windows' own


@attrs.define(eq=False)
class Message:
    """A character in `wparam` is UTF-16."""

    window: Window | None
    number: int
    wparam: int = 0
    lparam: int = 0
    #: Its `QS_*` bits.
    kind: int = QS.POSTED
    time: float = attrs.Factory(time.monotonic)
    point: tuple[int, int] = (0, 0)
    #: For input: the virtual key or button that changes, with left and right told apart, and whether it goes down.
    key: tuple[int, bool] | None = None
    #: For a key: what the host typed for it.
    text: str = ""
    #: Called as it leaves the queue, for state that must keep in step with it.
    on_removal: Callable[[], object] | None = None
    #: Work that keeps its place among the input, and is done instead of being returned.
    job: Job | None = None


@attrs.define(eq=False)
class Sent:
    """Work for the queue's thread, which it does when it next looks for messages."""

    job: Job
    #: Called once with the result, which is 0 if the thread ends first.
    on_reply: Callable[[int], object] | None = None
    #: Whether another thread wanted the result.
    awaited: bool = False

    def reply(self, result: int) -> None:
        callback, self.on_reply = self.on_reply, None
        if callback:
            callback(result)


@attrs.define(eq=False)
class WindowTimer:
    window: Window | None
    identifier: int
    seconds: float
    procedure: int
    due: float
    alarm: Timer | None = None


class MessageQueue(Waitable):
    """It is signalled when something named in `awaited` has arrived since the thread last looked."""

    def __init__(self, messages: "Messages", thread: Thread) -> None:
        super().__init__()
        self._messages = messages
        self.thread = thread
        self.sent: deque[Sent] = deque()
        self.posted: deque[Message] = deque()
        self.input: deque[Message] = deque()
        self.unpainted: set[Window] = set()
        self.timers: dict[tuple[Window | None, int], WindowTimer] = {}
        self.expired: list[WindowTimer] = []
        self.quit_code: int | None = None
        self.arrived = self.awaited = 0
        #: The keyboard as of the last message that was removed.
        self.keys = bytearray(messages.keys)
        #: The threads with which it shares its focus, itself included.
        self.attached = {self}
        self.last = Message(None, WM.NULL)
        self.extra_info = 0
        #: The message from another thread that it is handling.
        self.serving: Sent | None = None
        #: Halves of a double-byte character: one that the guest gave, and one that it has yet to get.
        self.lead_byte = 0
        self.trail: Message | None = None
        #: When the thread last looked for messages, by `time.monotonic`.
        self.looked = 0.0
        #: Whether it is waiting for the player: for messages, or in a message box.
        self.idle = False

    def __str__(self) -> str:
        return "a message"

    def is_signalled(self, thread: Thread) -> bool:
        return bool(self.arrived & self.awaited)

    @property
    def pointer(self) -> tuple[int, int]:
        return self._messages.pointer

    @property
    def busy(self) -> bool:
        held = self.sent or self.posted or self.input or self.unpainted or self.expired or self.trail
        return bool(held) or self.quit_code is not None

    @property
    def contents(self) -> int:
        """The `QS_*` bits of all that it holds."""
        bits = QS.SENDMESSAGE * bool(self.sent) | QS.PAINT * bool(self.unpainted) | QS.TIMER * bool(self.expired)
        for message in self.input:
            bits |= message.kind
        return bits | QS.POSTED * bool(self.posted or self.trail or self.quit_code is not None)

    def announce(self, kind: int) -> None:
        self.arrived |= kind
        self.notify()

    async def wait_for(self, kinds: int, timeout: float | None = None) -> None:
        self.awaited = kinds
        await self.thread.wait([self], timeout)

    def post(self, message: Message) -> None:
        if len(self.posted) >= _LIMIT:
            raise WinError(UserError.NOT_ENOUGH_QUOTA)
        message.point = self._messages.pointer
        self.posted.append(message)
        self.announce(QS.POSTED)

    def add_input(self, message: Message) -> None:
        message.point = self._messages.pointer
        last = self.input[-1] if self.input else None
        if last and last.number == message.number == WM.MOUSEMOVE and last.window is message.window:
            self.input.pop()
        elif len(self.input) >= _LIMIT:
            self.input.popleft()
        self.input.append(message)
        self.announce(message.kind)

    def defer(self, job: Job, on_reply: Callable[[int], object] | None = None) -> Sent:
        sent = Sent(job, on_reply, on_reply is not None)
        if self.thread.exit_code is not None or (len(self.sent) >= _LIMIT and not on_reply):
            sent.reply(0)
        else:
            self.sent.append(sent)
            self.announce(QS.SENDMESSAGE)
        return sent

    async def serve(self) -> None:
        """Does what other threads and the host have sent."""
        while self.sent:
            outer, sent = self.serving, self.sent.popleft()
            self.serving, result = sent, None
            try:
                result = await sent.job(self.thread)
            finally:
                self.serving = outer
                sent.reply(result if isinstance(result, int) else 0)
        self.arrived &= ~QS.SENDMESSAGE

    def set_timer(self, window: Window | None, identifier: int, seconds: float, procedure: int) -> None:
        self.kill_timer(window, identifier)
        if len(self.timers) >= _LIMIT:
            raise WinError(UserError.NO_MORE_USER_HANDLES)
        timer = self.timers[window, identifier] = WindowTimer(window, identifier, seconds, procedure, time.monotonic())
        self.wind(timer)

    def kill_timer(self, window: Window | None, identifier: int) -> bool:
        timer = self.timers.pop((window, identifier), None)
        if timer and timer.alarm:
            timer.alarm.cancel()
        if timer in self.expired:
            self.expired.remove(timer)
        return timer is not None

    def wind(self, timer: WindowTimer) -> None:
        """Sets it for its next beat. Those that were missed are dropped."""

        def expire() -> None:
            self.expired.append(timer)
            self.announce(QS.TIMER)

        now = time.monotonic()
        timer.due += timer.seconds * (max(now - timer.due, 0) // timer.seconds + 1)
        timer.alarm = self.thread.process.loop.call_later(timer.due - now, expire)

    def forget(self, window: Window) -> None:
        for key in [key for key in self.timers if key[0] is window]:
            self.kill_timer(*key)
        self.unpainted.discard(window)
        self.posted = deque(each for each in self.posted if each.window is not window)
        for message in self.input:
            if message.window is window and message.key:
                press(self.keys, *message.key)
        self.input = deque(each for each in self.input if each.window is not window)

    def close(self) -> None:
        for key in tuple(self.timers):
            self.kill_timer(*key)
        while self.sent:
            self.sent.popleft().reply(0)
        self.attached.discard(self)


def press(keys: bytearray, key: int, down: bool) -> None:
    """Changes a table of virtual keys, whose bytes have 0x80 for down and 1 for toggled."""
    changes = [(key, down)]
    if VK.LSHIFT <= key <= VK.RMENU:
        changes.append((VK.SHIFT + (key - VK.LSHIFT) // 2, down or keys[key ^ 1] >= DOWN))
    for each, held in changes:
        keys[each] = (keys[each] ^ (keys[each] < DOWN) | DOWN) if held else keys[each] & ~DOWN


class Messages(Service):
    """Other plugins may find it by name, and use `post`, `post_to_thread` and `is_window`."""

    name = "messages"

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.queues: dict[Thread, MessageQueue] = {}
        #: The pointer's place on the screen, and the virtual keys, as they are now.
        self.pointer = (0, 0)
        self.keys = bytearray(256)
        self.keys[VK.NUMLOCK] = 1

    def queue_of(self, thread: Thread) -> MessageQueue:
        """A thread gets one when it first needs it."""
        if thread not in self.queues:
            self.queues[thread] = MessageQueue(self, thread)
        return self.queues[thread]

    def queue_by_id(self, thread_id: int) -> MessageQueue | None:
        return next((queue for thread, queue in self.queues.items() if thread.id == thread_id), None)

    def is_window(self, hwnd: int) -> bool:
        return Window.find(self.process, hwnd) is not None

    def post(self, hwnd: int, message: int, wparam: int, lparam: int) -> bool:
        window = Window.find(self.process, hwnd)
        return self._post(window.queue if window else None, window, message, wparam, lparam)

    def post_to_thread(self, thread_id: int, message: int, wparam: int, lparam: int) -> bool:
        return self._post(self.queue_by_id(thread_id), None, message, wparam, lparam)

    def thread_ended(self, thread: Thread) -> None:
        if queue := self.queues.pop(thread, None):
            queue.close()

    @staticmethod
    def _post(queue: MessageQueue | None, window: Window | None, number: int, wparam: int, lparam: int) -> bool:
        if queue is None or len(queue.posted) >= _LIMIT:
            return False
        queue.post(Message(window, number, wparam & 0xFFFF_FFFF, lparam & 0xFFFF_FFFF))
        return True

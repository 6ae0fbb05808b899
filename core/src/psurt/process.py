"""One emulated process, and all that it owns."""

import contextlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import attrs

from psurt.calls.com import ComObject
from psurt.calls.gate import Gate, Site
from psurt.calls.pointers import VarArgs
from psurt.codes import Status
from psurt.environment import Environment
from psurt.errors import ProcessEnded, WinError
from psurt.faults import Faults
from psurt.files.paths import GuestPath
from psurt.files.tree import FileTree
from psurt.handles import HandleTable
from psurt.loader.modules import Modules
from psurt.memory.flat import SIZE, Memory
from psurt.memory.heap import Heap
from psurt.memory.space import AddressSpace
from psurt.report.errors import describe_error
from psurt.services import RunService, Service
from psurt.settings.builtin import CODE_PAGE
from psurt.text import Charset
from psurt.threads import teb
from psurt.threads.loop import EventLoop
from psurt.threads.scheduler import Scheduler
from psurt.threads.thread import Thread
from psurt.threads.waits import Waitable

if TYPE_CHECKING:
    from psurt.run import Run

S = TypeVar("S", bound=Service | RunService)
#: The exit code when psurt itself cannot go on.
FAILURE = 125


@attrs.frozen
class Launch:
    """What a process starts with."""

    program: GuestPath
    command_line: str
    directory: GuestPath
    environment: Environment
    streams: Sequence[int] = (0, 1, 2)  # host descriptors, which stay the caller's
    inject: Sequence[str] = ()  # DLLs to load before the entry point


class ProcessObject(Waitable):
    """What a process handle refers to. Whoever watches another process sets `exit_code` and notifies."""

    def __init__(self, identifier: int) -> None:
        super().__init__()
        self.id = identifier
        self.exit_code: int | None = None

    def is_signalled(self, thread: Thread) -> bool:
        return self.exit_code is not None


class Process:
    """Only its own host thread may use it, except for `loop.post`, `interrupt` and `kill`."""

    def __init__(self, run: "Run", launch: Launch) -> None:
        self.run = run
        self.launch = launch
        self.id = run.new_id()
        self.options = run.options
        self.files = run.files
        self.directory = launch.directory
        self.environment = Environment(launch.environment)
        #: The charset of the A functions.
        self.ansi = Charset(run.options[CODE_PAGE])
        self.exit_code: int | None = None
        #: Why it ended, if it did not end itself.
        self.failure: str | None = None
        #: Asked in turn, latest first, on Ctrl-C. One returns true if the guest is now shutting down.
        self.interrupt_handlers: list[Callable[[], bool]] = []
        self.com_objects: dict[int, ComObject] = {}
        self.kernel_object = ProcessObject(self.id)
        self.memory = Memory()
        self.space = AddressSpace(self.memory)
        #: For guest memory that plugins own.
        self.heap = Heap(self.memory, self.space)
        self.loop = EventLoop()
        self.handles = HandleTable(self)
        self.faults = Faults(self)
        self.gate = Gate(self)
        self.engine = run.engine_factory(self.memory, self.gate.on_call)
        self.memory.watcher = self.engine
        self.loop.on_post = self.engine.interrupt
        self.peb = teb.allocate_peb(self)
        self.threads = Scheduler(self)
        self.modules = Modules(self)
        self._services: dict[type, Service] = {}
        #: Whether `exit` has begun, and so the other threads are gone.
        self.exiting = False

    def service(self, kind: type[S]) -> S:
        if issubclass(kind, RunService):
            return self.run.service(kind)
        if kind not in self._services:
            self._services[kind] = kind(self)
        service: Any = self._services[kind]
        return service  # type: ignore[no-any-return]

    def find(self, name: str) -> Any:
        """The service of that `name` if anything has started it, or None."""
        return next((each for each in self._services.values() if each.name == name), None)

    def supply(self, kind: type) -> object:
        """The argument for a parameter that the guest does not pass."""
        own = {Process: self, Memory: self.memory, FileTree: self.files}
        return own[kind] if kind in own else self.service(kind)

    def path(self, text: str) -> GuestPath:
        """Resolves a Windows path against the current directory."""
        return self.directory.resolve(text)

    async def exit(self, thread: Thread, code: int) -> NoReturn:
        """As `ExitProcess`: the other threads are killed, and the DLLs are told."""
        if not self.exiting:
            self.exiting = True
            for other in self.threads:
                if other is not thread:
                    other.kill(code)
            await self.modules.detach_process(thread)
        self.terminate(code)

    def terminate(self, code: int) -> NoReturn:
        """As `TerminateProcess`."""
        self._end(code)
        raise ProcessEnded

    def fail(self, message: str, code: int = FAILURE) -> NoReturn:
        """Ends the process, and tells the player why."""
        self._end(code, message)
        raise ProcessEnded

    def interrupt(self) -> None:
        """Asks the guest to shut down, as Ctrl-C does, and ends it if nothing in it listens."""

        def ask() -> None:
            if not any(handler() for handler in reversed(self.interrupt_handlers)):
                self._end(Status.CONTROL_C_EXIT)

        if self.interrupt_handlers:
            self.loop.post(ask)
        else:
            self.kill(Status.CONTROL_C_EXIT)

    def kill(self, code: int) -> None:
        """Ends the process from any host thread, even while the guest spins."""
        if self.exit_code is None:
            self.exit_code = code & 0xFFFF_FFFF
        self.loop.post(lambda: None)
        self.engine.abort()

    def execute(self) -> None:
        """Loads the program and runs it to its end."""
        try:
            program = self.modules.load_program(self.launch.program)

            async def main(thread: Thread) -> int:
                await self.modules.attach_process(thread)
                for name in self.launch.inject:
                    await self.modules.inject(thread, name)
                return await thread.call(program.entry_point, self.peb)

            self.threads.start(main)
            self.run.plugins.call("psurt_process_started", process=self)
            self.threads.run()
        except ProcessEnded:
            pass
        except (Exception, SystemExit) as error:
            self.record_failure(error)

    def record_failure(self, error: BaseException, site: Site | None = None) -> None:
        self._end(FAILURE, describe_error(error, site))

    def thread_ended(self, thread: Thread) -> None:
        for service in tuple(self._services.values()):
            service.thread_ended(thread)

    def close(self) -> None:
        steps: list[Callable[[], object]] = [self.threads.close, self._close_services, self._close_handles]
        for step in steps:
            self.run.guarded(step)
        self.memory.watcher = None
        self.engine.close()
        self.loop.close()
        self.memory.discard(0, SIZE)

    def _close_services(self) -> None:
        for service in reversed(tuple(self._services.values())):
            self.run.guarded(service.close)

    def _close_handles(self) -> None:
        for handle in self.handles.handles():
            with contextlib.suppress(WinError):
                self.handles.close(handle)

    def _end(self, code: int, failure: str | None = None) -> None:
        if self.exit_code is None:
            self.exit_code, self.failure = code & 0xFFFF_FFFF, failure
        self.engine.stop()


#: A parameter of one of these classes is supplied by the runtime.
SUPPLIED = (Process, Thread, Memory, FileTree, Charset, VarArgs, Service, RunService)

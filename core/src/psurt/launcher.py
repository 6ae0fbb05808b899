"""From a program's path and its options to an exit code."""

import contextlib
import fcntl
import hashlib
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from psurt.codes import Status
from psurt.environment import join_command_line, made_up_environment
from psurt.errors import PsurtError
from psurt.files import folders
from psurt.files.layout import open_tree
from psurt.files.paths import GuestPath
from psurt.loader.pe import read_program
from psurt.plugins.host import PluginHost
from psurt.process import FAILURE, Launch
from psurt.report import summary
from psurt.run import Run
from psurt.settings import builtin
from psurt.settings.options import Options

_MOST_RESTARTS = 8
_INTERRUPTED = 130
_SWITCH_INTERVAL = 0.001  # how long the engine, the mixer and the display keep each other waiting


def data_dir_for(program: Path, options: Options) -> Path:
    """A game is known by its profile's name, or else by its folder's real path."""
    if chosen := options[builtin.DATA_DIR]:
        return chosen
    import platformdirs

    folder = program.parent.resolve()
    digest = hashlib.sha256(bytes(folder)).hexdigest()[:12]
    name = options[builtin.NAME] or re.sub(r"[^\w.-]+", "_", f"{folder.name[:40]}-{digest}")
    return platformdirs.user_data_path("psurt") / "games" / name


def run_program(plugins: PluginHost, program: Path, arguments: Sequence[str], options: Options, started: float) -> int:
    """Runs the program on the calling thread's behalf, and returns psurt's exit status."""
    read_program(program)
    data_dir = data_dir_for(program, options).absolute()
    sys.setswitchinterval(_SWITCH_INTERVAL)
    with _private(data_dir, exclusive=not options[builtin.IN_PLACE]):
        files = open_tree(program.parent.resolve(), data_dir, in_place=options[builtin.IN_PLACE])
        run = Run(plugins, options, files, data_dir, started)
        home = GuestPath.parse(folders.GAME)
        environment = made_up_environment(options[builtin.PROCESSORS])
        environment.update(options[builtin.ENV])
        path = home / program.name
        launch = Launch(path, join_command_line(str(path), arguments), home, environment)
        code, failure = FAILURE, None
        try:
            with _signals_ask_to_exit(run):
                plugins.hook.psurt_run_started(run=run, launch=launch)
                code, failure = _run_with_restarts(run, launch)
        finally:
            run.close()
        summary.publish(run, code, failure)
    if code == Status.CONTROL_C_EXIT:
        return _INTERRUPTED
    return code & 0xFF or (0xFF if code else 0)  # a failure must not look like success


def _run_with_restarts(run: Run, launch: Launch) -> tuple[int, str | None]:
    for restarts in range(_MOST_RESTARTS + 1):
        process = run.spawn(launch)
        run.wait()
        if not any(run.plugins.hook.psurt_process_ended(run=run, process=process)) or run.stopping:
            break
        if restarts == _MOST_RESTARTS:
            run.tell(f"the program has asked to be restarted {restarts + 1} times, so it was not restarted again.")
    return FAILURE if process.exit_code is None else process.exit_code, process.failure


@contextlib.contextmanager
def _private(data_dir: Path, *, exclusive: bool) -> Iterator[None]:
    """Two runs cannot share a private copy. Runs that write in place may share the rest."""
    try:
        data_dir.mkdir(parents=True, exist_ok=True)
        lock = (data_dir / "lock").open("a")
    except OSError as error:
        raise PsurtError(
            f"cannot use {data_dir} for the game's data: {error.strerror}. Choose another --data-dir."
        ) from None
    with lock:
        try:
            fcntl.flock(lock, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PsurtError(
                f"another psurt is using {data_dir}. Close it, or give this run its own --data-dir."
            ) from None
        yield


@contextlib.contextmanager
def _signals_ask_to_exit(run: Run) -> Iterator[None]:
    on_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if on_main else ()
    before = {number: signal.signal(number, lambda *_: run.request_exit(interrupt=True)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

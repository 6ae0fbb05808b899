"""Starting other programs of the guest's own tree: _spawn, _exec, system and _popen."""

import struct
from collections.abc import Awaitable, Callable, Iterator

from psurt.sdk import DWORD, HANDLE, Charset, Pointer, ProcessObject, Ptr, Thread, VarArgs, WinError
from psurt_kernel32.api.programs import ChildProcess, Startup, start_program
from psurt_msvcrt import paths
from psurt_msvcrt.declarations import export
from psurt_msvcrt.environment import Variables
from psurt_msvcrt.errors import EBADF, ECHILD, ENOENT, CrtError, require
from psurt_msvcrt.runtime import Runtime

_P_WAIT, _P_NOWAIT, _P_OVERLAY, _P_NOWAITO, _P_DETACH = range(5)
_O_NOINHERIT, _O_TEXT, _O_BINARY = 0x80, 0x4000, 0x8000
# The guest code's table of descriptors.
_DESCRIPTOR = struct.Struct("<IB31x")
_PER_BLOCK, _BLOCKS, _FOPEN, _FPIPE, _FNOINHERIT, _FTEXT = 32, 64, 0x01, 0x08, 0x10, 0x80
_NOT_PASSED = (0xFFFF_FFFF, 0)
_PIPE_SIZE = 4096
_SHELL_SYNTAX = frozenset("<>|&")

Descriptors = list[tuple[int, int]]  # each one's handle and flags


def _inheritable(crt: Runtime) -> Descriptors:
    found: Descriptors = []
    for (block,) in struct.iter_unpack("<I", crt.memory.read(crt.address("__pioinfo"), 4 * _BLOCKS)):
        data = crt.memory.read(block, _PER_BLOCK * _DESCRIPTOR.size) if block else bytes(_PER_BLOCK * _DESCRIPTOR.size)
        found += [
            each if each[1] & (_FOPEN | _FNOINHERIT) == _FOPEN else _NOT_PASSED
            for each in _DESCRIPTOR.iter_unpack(data)
        ]
    while len(found) > 3 and found[-1] == _NOT_PASSED:
        found.pop()
    return found


def _start(
    crt: Runtime, program: str | None, line: str, descriptors: Descriptors, environment: list[str] | None = None
) -> ChildProcess:
    handles, flags = zip(*descriptors, strict=True)
    table = struct.pack(f"<I{len(flags)}B{len(handles)}I", len(flags), *flags, *handles)
    variables = None if environment is None else dict(each.partition("=")[::2] for each in environment)
    startup = Startup(reserved=table, standard=(handles[0], handles[1], handles[2]))
    return start_program(
        crt.process, line, application=program, environment=variables, inherit_handles=True, startup=startup
    )


def _find(crt: Runtime, name: str, *, on_path: bool) -> str:
    has_extension = "." in name.replace("/", "\\").rpartition("\\")[2]
    for ending in [""] if has_extension else [".com", ".exe"]:
        if found := paths.search(crt, name + ending, "PATH" if on_path else ""):
            return found
    raise CrtError(ENOENT)


async def _finish(thread: Thread, child: ProcessObject) -> int:
    await thread.wait([child])
    return child.exit_code or 0


def _strings(crt: Runtime, charset: Charset, pointers: VarArgs) -> Iterator[str]:
    while address := pointers.word():
        yield charset.read(crt.memory, address)


def _spawner(style: str) -> Callable[..., Awaitable[int]]:
    """For the letters that end the name: l or v for the arguments, p to search PATH, e for an environment."""

    async def spawn(
        crt: Runtime, thread: Thread, charset: Charset, mode: DWORD, name: str | None, rest: VarArgs
    ) -> int:
        listed = rest if "l" in style else VarArgs(crt.memory, rest.word())
        require(name and listed.address and mode <= _P_DETACH)
        arguments = list(_strings(crt, charset, listed))
        require(arguments and arguments[0])
        block = rest.word() if "e" in style else 0
        environment = list(_strings(crt, charset, VarArgs(crt.memory, block))) if block else None
        # Arguments are joined as they are: quoting them is the caller's business.
        child = _start(
            crt, _find(crt, name or "", on_path="p" in style), " ".join(arguments), _inheritable(crt), environment
        )
        if mode == _P_OVERLAY:
            await crt.call("_exit", 0)
        if mode == _P_WAIT:
            return await _finish(thread, child)
        return 0 if mode == _P_DETACH else crt.process.handles.open(child)

    return spawn


def _declare(style: str) -> None:
    spawn = export(f"_spawn{style}", wide=f"_wspawn{style}", checked=True, fails=-1)(_spawner(style))

    @export(f"_exec{style}", wide=f"_wexec{style}", checked=True, fails=-1)
    async def execute(crt: Runtime, thread: Thread, charset: Charset, name: str | None, rest: VarArgs) -> int:
        return await spawn(crt, thread, charset, _P_OVERLAY, name, rest)


for _style in ("l", "le", "lp", "lpe", "v", "ve", "vp", "vpe"):
    _declare(_style)


@export(fails=-1)
async def _cwait(crt: Runtime, thread: Thread, status: Ptr[int], handle: HANDLE, action: int) -> HANDLE:
    try:
        child = crt.process.handles.get(handle, ChildProcess)
    except WinError:
        raise CrtError(ECHILD) from None
    status.write_optional(await _finish(thread, child))
    crt.process.handles.close(handle)
    return handle


def _interpreter(crt: Runtime) -> str | None:
    name = crt.part(Variables).values.get("COMSPEC")
    return paths.search(crt, name, "PATH") if name else None


def _run_command(crt: Runtime, command: str, descriptors: Descriptors) -> ChildProcess:
    """Without a command interpreter, a command can only name a program and its arguments."""
    if interpreter := _interpreter(crt):
        return _start(crt, interpreter, f"{interpreter} /c {command}", descriptors)
    if not _SHELL_SYNTAX.isdisjoint("".join(command.split('"')[::2])):
        raise CrtError(ENOENT)
    return _start(crt, None, command.strip(), descriptors)


@export(wide="_wsystem", fails=-1)
async def system(crt: Runtime, thread: Thread, command: str | None) -> int:
    if command is None:
        if not _interpreter(crt):
            raise CrtError(ENOENT, result=0)
        return 1
    return await _finish(thread, _run_command(crt, command, _inheritable(crt)))


class _Pipes(dict[int, ChildProcess]):
    """The program at the other end of each stream from `_popen`."""

    def __init__(self, crt: Runtime) -> None:
        super().__init__()


@export(wide="_wpopen", checked=True)
async def _popen(crt: Runtime, thread: Thread, command: str | None, given_mode: str | None) -> Pointer:
    mode = (given_mode or "").replace(" ", "")
    require(command is not None and mode in ("r", "rt", "rb", "w", "wt", "wb"))
    with thread.scratch(bytes(8)) as pair:
        if await crt.call("_pipe", pair, _PIPE_SIZE, _O_NOINHERIT | {"t": _O_TEXT, "b": _O_BINARY}.get(mode[1:], 0)):
            return 0
        ours, theirs = struct.unpack("<II", crt.memory.read(pair, 8))[:: 1 if mode[0] == "r" else -1]
    passed = await crt.call("_dup", theirs)  # a duplicate can be inherited
    try:
        descriptors = _inheritable(crt)
        descriptors[mode[0] == "r"] = (await crt.call("_get_osfhandle", passed), _FOPEN | _FPIPE | _FTEXT)
        child = _run_command(crt, command or "", descriptors[:3])
    except WinError:
        for descriptor in (ours, theirs, passed):
            await crt.call("_close", descriptor)
        raise
    for descriptor in (theirs, passed):
        await crt.call("_close", descriptor)
    with thread.scratch(mode.encode() + b"\0") as text:
        stream = await crt.call("_fdopen", ours, text)
    if stream:
        crt.part(_Pipes)[stream] = child
    return stream


@export(fails=-1)
async def _pclose(crt: Runtime, thread: Thread, stream: Pointer) -> int:
    child = crt.part(_Pipes).pop(stream, None)
    if child is None:
        raise CrtError(EBADF)
    await crt.call("fclose", stream)
    return await _finish(thread, child)

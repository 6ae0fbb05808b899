"""A DLL with an export of every kind, for guests that import nothing else."""

import enum
from pathlib import Path
from typing import Annotated, NoReturn

from psurt import sdk
from psurt.sdk import DOUBLE, DWORD, FLOAT, LONGLONG, POINT, RECT, SHORT, ByValue, Pointer, Process, Ptr, Thread

probe = sdk.Dll("probe")
probe.guest_code(Path(__file__).with_name("guest"))
probe.data("Answer", (42).to_bytes(4, "little"))
probe.alias("Plus", "Add")


class Notes(sdk.RunService):
    name = "notes"

    def __init__(self, run):
        super().__init__(run)
        self.values = []


class Colour(enum.IntEnum):
    RED = 1


class Label(sdk.Struct):
    kind: sdk.BYTE
    area: RECT
    text: Annotated[str, sdk.Length(4)]
    stamp: LONGLONG


@probe.export()
def Note(notes: Notes, value: int) -> None:
    notes.values.append(value)


@probe.export(text_variants=True)
def NoteText(notes: Notes, text: str | None) -> None:
    notes.values.append(text)


@probe.export()
def NoteKinds(notes: Notes, short: SHORT, real: FLOAT, big: LONGLONG, point: ByValue[POINT], area: RECT) -> None:
    notes.values += [short, real, big, point, area]


@probe.export()
def NoteAll(notes: Notes, count: int, rest: sdk.VarArgs) -> None:
    notes.values += [rest.word() for _ in range(count)] + [rest.double()]


@probe.export(ordinal=7)
def Add(left: int, right: int) -> int:
    return left + right


@probe.export(calling="thiscall")
def AddToThis(this: int, value: int) -> int:
    return this + value


@probe.export(calling="cdecl")
def Third(value: DOUBLE) -> DOUBLE:
    return value / 3


@probe.export()
def Shift(value: DWORD) -> LONGLONG:
    return -value << 32


@probe.export(text_variants=True)
def Describe(label: Ptr[Label], buffer: sdk.TextBuffer) -> DWORD:
    label.write(Label(kind=1, area=RECT(right=-3), text="abcdef", stamp=1 << 40))
    return buffer.write_or_measure("héllo")


@probe.export(fails=-1)
def Paint(colour: Colour) -> None:
    pass


@probe.export(errors=sdk.LastError(bad_pointer=sdk.Error.NOACCESS))
def Wipe(data: sdk.OutBytes) -> None:
    data[:] = b"\xc3" * len(data)


@probe.export(fast_path="triple_small")
def Triple(notes: Notes, value: int) -> int:
    notes.values.append("slow")
    return 3 * value


@probe.internal()
def Halve(value: int) -> int:
    return value // 2


@probe.export()
def Break() -> int:
    return 1 // 0


@probe.export()
async def Apply(thread: Thread, function: Pointer, value: int) -> int:
    with thread.scratch(sdk.pack(POINT(value, 1))) as point:
        return await thread.call(function, point) + 1


@probe.export()
def Spawn(process: Process, function: Pointer, argument: DWORD) -> Thread:
    return process.threads.start(lambda thread: thread.call(function, argument))


@probe.export()
def NewEvent() -> sdk.Event:
    return sdk.Event()


@probe.export()
def Signal(event: sdk.Event) -> None:
    event.set()


@probe.export()
async def Await(thread: Thread, target: sdk.Waitable, milliseconds: DWORD) -> DWORD:
    return await thread.wait([target], sdk.timeout_seconds(milliseconds))


@probe.export()
async def Background(thread: Thread, value: int) -> int:
    return await thread.in_background("a sum", lambda: value + 1)


@probe.export()
def Allocate(process: Process, size: DWORD) -> Pointer:
    return process.space.allocate(size)


@probe.export()
def Protect(process: Process, address: Pointer, protection: DWORD) -> DWORD:
    return process.space.protect(address, 1, protection)


@probe.export()
def Free(process: Process, address: Pointer) -> None:
    process.space.release(address)


@probe.export()
def SkipFaults(process: Process, notes: Notes, landing: Pointer) -> None:
    """Notes each exception, and returns from the faulting function."""

    async def handle(thread, exception):
        notes.values.append((exception.code, *exception.parameters))
        exception.registers.eip = landing
        return exception.registers

    process.faults.handler = handle


@probe.export()
async def Load(thread: Thread, name: sdk.Name) -> sdk.Module:
    return await thread.process.modules.load(thread, name)


@probe.export()
async def Unload(thread: Thread, module: sdk.Module) -> None:
    await thread.process.modules.free(thread, module)


@probe.export()
async def Lookup(thread: Thread, module: sdk.Module, name: sdk.NameOrId) -> Pointer:
    return await thread.process.modules.lookup(thread, module, name)


@probe.export()
async def Exit(thread: Thread, code: DWORD) -> NoReturn:
    await thread.process.exit(thread, code)


ICounter = sdk.Interface("ICounter", "11111111-0000-0000-0000-000000000000", "Next Unwritten")
IExtra = sdk.Interface("IExtra", "22222222-0000-0000-0000-000000000000", "")


@probe.com_class(IExtra)
class Extra(sdk.ComObject):
    pass


@probe.com_class(ICounter)
class Counter(sdk.ComObject):
    value = 0

    def Next(self, step: int, result: Ptr[int]) -> None:
        if step < 0:
            raise sdk.WinError(sdk.Error.INVALID_PARAMETER)
        self.value += step
        result.write(self.value)


@probe.export()
def NewCounter(process: Process) -> Counter:
    counter = Counter(process)
    Extra(process, outer=counter)
    return counter

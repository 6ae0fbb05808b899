"""What a process or thread asks of the system: priority, processors, working set and wakefulness."""

from typing import Annotated

from psurt.sdk import (
    DWORD,
    WORD,
    Error,
    Length,
    Process,
    ProcessObject,
    Ptr,
    Service,
    Struct,
    Thread,
    ThreadHandle,
    WinError,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.handles import require_own
from psurt_kernel32.system.threads import GetCurrentProcessorNumber, SetThreadAffinityMask, Threads

NORMAL_PRIORITY_CLASS, HIGH_PRIORITY_CLASS, REALTIME_PRIORITY_CLASS = 0x20, 0x80, 0x100
PROCESS_MODE_BACKGROUND_BEGIN, PROCESS_MODE_BACKGROUND_END = 0x100000, 0x200000
ERROR_PROCESS_MODE_ALREADY_BACKGROUND, ERROR_PROCESS_MODE_NOT_BACKGROUND = 402, 403
ES_CONTINUOUS, PROCESS_DEP_ENABLE, DEP_OPT_IN = 0x8000_0000, 1, 2
_CLASSES = (NORMAL_PRIORITY_CLASS, 0x40, HIGH_PRIORITY_CLASS, 0x4000, 0x8000)
_TRIM = 0xFFFF_FFFF
_HIGHEST_SHUTDOWN_LEVEL = 0x4FF


class GROUP_AFFINITY(Struct):
    Mask: DWORD
    Group: WORD
    Reserved: Annotated[list[WORD], Length(3)]


class Wishes(Service):
    """Settings that rank a process among others. They can be read back; the host's scheduling is left alone."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.priority_classes: dict[int, int] = {}  # by process id
        self.background = False
        self.boost_disabled = False
        self.working_set = (0x32000, 0x159000)
        self.shutdown = (0x280, 0)
        self.execution_state = ES_CONTINUOUS


@kernel32.export()
def GetPriorityClass(wishes: Wishes, target: ProcessObject) -> DWORD:
    return wishes.priority_classes.get(target.id, NORMAL_PRIORITY_CLASS)


@kernel32.export()
def SetPriorityClass(wishes: Wishes, target: ProcessObject, value: DWORD) -> None:
    if value in (PROCESS_MODE_BACKGROUND_BEGIN, PROCESS_MODE_BACKGROUND_END):
        begin = value == PROCESS_MODE_BACKGROUND_BEGIN
        if wishes.background == begin:
            raise WinError(ERROR_PROCESS_MODE_ALREADY_BACKGROUND if begin else ERROR_PROCESS_MODE_NOT_BACKGROUND)
        wishes.background = begin
    elif value == REALTIME_PRIORITY_CLASS:  # without the privilege, this is what Windows gives
        wishes.priority_classes[target.id] = HIGH_PRIORITY_CLASS
    elif value in _CLASSES:
        wishes.priority_classes[target.id] = value
    else:
        raise WinError(Error.INVALID_PARAMETER)


@kernel32.export()
def GetProcessPriorityBoost(wishes: Wishes, target: ProcessObject, disabled: Ptr[bool]) -> None:
    disabled.write(wishes.boost_disabled)


@kernel32.export()
def SetProcessPriorityBoost(wishes: Wishes, target: ProcessObject, disabled: bool) -> None:
    require_own(wishes.process, target)
    wishes.boost_disabled = disabled


@kernel32.export()
def GetProcessAffinityMask(threads: Threads, target: ProcessObject, own: Ptr[DWORD], system: Ptr[DWORD]) -> None:
    own.write_optional(threads.affinity if target is threads.process.kernel_object else threads.all_processors)
    system.write_optional(threads.all_processors)


@kernel32.export()
def SetProcessAffinityMask(threads: Threads, target: ProcessObject, mask: DWORD) -> None:
    require_own(threads.process, target)
    if not mask or mask & ~threads.all_processors:
        raise WinError(Error.INVALID_PARAMETER)
    threads.affinity = mask
    for thread in threads.process.threads:
        threads[thread].affinity = mask


@kernel32.export()
def GetThreadGroupAffinity(threads: Threads, target: ThreadHandle, affinity: Ptr[GROUP_AFFINITY]) -> None:
    affinity.write(GROUP_AFFINITY(threads[target].affinity))


@kernel32.export()
def SetThreadGroupAffinity(
    threads: Threads, target: ThreadHandle, affinity: GROUP_AFFINITY, previous: Ptr[GROUP_AFFINITY]
) -> None:
    if affinity.Group:
        raise WinError(Error.INVALID_PARAMETER)
    previous.write_optional(GROUP_AFFINITY(SetThreadAffinityMask(threads, target, affinity.Mask)))


@kernel32.export()
def GetCurrentProcessorNumberEx(thread: Thread, threads: Threads, group_and_number: Ptr[DWORD]) -> None:
    group_and_number.write(GetCurrentProcessorNumber(thread, threads) << 16)


@kernel32.export()
def GetProcessWorkingSetSize(wishes: Wishes, target: ProcessObject, least: Ptr[DWORD], most: Ptr[DWORD]) -> None:
    least.write(wishes.working_set[0])
    most.write(wishes.working_set[1])


@kernel32.export(inert="whether pages stay resident is the host's affair")
def SetProcessWorkingSetSize(wishes: Wishes, target: ProcessObject, least: DWORD, most: DWORD) -> None:
    if least > most:
        raise WinError(Error.INVALID_PARAMETER)
    if least != _TRIM:
        wishes.working_set = (least, most)


@kernel32.export()
def GetProcessShutdownParameters(wishes: Wishes, level: Ptr[DWORD], flags: Ptr[DWORD]) -> None:
    level.write(wishes.shutdown[0])
    flags.write(wishes.shutdown[1])


@kernel32.export(inert="the imagined machine never shuts down")
def SetProcessShutdownParameters(wishes: Wishes, level: DWORD, flags: DWORD) -> None:
    if level > _HIGHEST_SHUTDOWN_LEVEL:
        raise WinError(Error.INVALID_PARAMETER)
    wishes.shutdown = (level, flags)


@kernel32.export(inert="the imagined machine never sleeps, and the host keeps its own power settings")
def SetThreadExecutionState(wishes: Wishes, state: DWORD) -> DWORD:
    previous = wishes.execution_state
    if state & ES_CONTINUOUS:
        wishes.execution_state = state
    return previous


@kernel32.export()
def GetSystemDEPPolicy() -> DWORD:
    return DEP_OPT_IN


@kernel32.export()
def GetProcessDEPPolicy(process: Process, target: ProcessObject, flags: Ptr[DWORD], permanent: Ptr[bool]) -> None:
    require_own(process, target)
    flags.write(process.engine.prevents_data_execution)
    permanent.write(process.engine.prevents_data_execution)


@kernel32.export()
def SetProcessDEPPolicy(process: Process, flags: DWORD) -> None:
    if process.engine.prevents_data_execution:
        raise WinError(Error.ACCESS_DENIED)
    process.engine.prevents_data_execution = bool(flags & PROCESS_DEP_ENABLE)


@kernel32.export()
def ProcessIdToSessionId(process: Process, identifier: DWORD, session: Ptr[DWORD]) -> None:
    if not session or all(each.id != identifier for each in process.run.processes):
        raise WinError(Error.INVALID_PARAMETER)
    session.write(WTSGetActiveConsoleSessionId())


@kernel32.export()
def WTSGetActiveConsoleSessionId() -> DWORD:
    return 1

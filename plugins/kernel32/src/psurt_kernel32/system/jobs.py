"""Job objects, as launchers use them: to end their children together. No limit on resources can be set."""

from psurt.sdk import (
    DWORD,
    HANDLE,
    Error,
    InBytes,
    Name,
    OutBytes,
    Process,
    ProcessObject,
    Ptr,
    Service,
    Thread,
    Waitable,
    WinError,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.files.children import ChildProcess
from psurt_kernel32.system.handles import SECURITY_ATTRIBUTES, open_handle
from psurt_kernel32.system.names import create_named, open_named

JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
# Also no crash dialogue, and the two kinds of breaking away: a member's children never join its job.
_SUPPORTED_LIMITS = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | 0x400 | 0x800 | 0x1000
_LIMIT_SIZES = {2: 48, 9: 112}  # of the basic and the extended limit information, by class
_LIMIT_FLAGS = slice(16, 20)


class Job(Waitable):
    def __init__(self) -> None:
        super().__init__()
        self.members: list[ProcessObject] = []
        self.limits = 0

    def is_signalled(self, thread: Thread) -> bool:
        return False

    def end_children(self, code: int) -> None:
        for member in self.members:
            if isinstance(member, ChildProcess) and member.exit_code is None:
                member.terminate(code)

    def close(self) -> None:
        if self.limits & JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE:
            self.end_children(0)


class Jobs(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.of: dict[ProcessObject, Job] = {}


def _check_size(kind: int, size: int) -> None:
    if kind not in _LIMIT_SIZES:
        raise WinError(Error.NOT_SUPPORTED)
    if size != _LIMIT_SIZES[kind]:
        raise WinError(Error.BAD_LENGTH)


@kernel32.export(text_variants=True)
def CreateJobObject(thread: Thread, security: SECURITY_ATTRIBUTES | None, name: Name | None) -> HANDLE:
    return open_handle(thread.process, create_named(thread, name, Job, Job), security)


@kernel32.export(text_variants=True)
def OpenJobObject(process: Process, access: DWORD, inherit: bool, name: Name | None) -> HANDLE:
    return open_handle(process, open_named(process, name, Job), inherit)


@kernel32.export()
def AssignProcessToJobObject(jobs: Jobs, job: Job, target: ProcessObject) -> None:
    if target.exit_code is not None or jobs.of.setdefault(target, job) is not job:
        raise WinError(Error.ACCESS_DENIED)
    if target not in job.members:
        job.members.append(target)


@kernel32.export()
def IsProcessInJob(jobs: Jobs, target: ProcessObject, job: Job | None, result: Ptr[bool]) -> None:
    result.write(target in (job.members if job else jobs.of))


@kernel32.export()
def TerminateJobObject(process: Process, job: Job, code: DWORD) -> None:
    job.end_children(code)
    if process.kernel_object in job.members:
        process.terminate(code)


@kernel32.export()
def SetInformationJobObject(job: Job, kind: DWORD, information: InBytes) -> None:
    _check_size(kind, len(information))
    limits = int.from_bytes(information[_LIMIT_FLAGS], "little")
    if limits & ~_SUPPORTED_LIMITS:
        raise WinError(Error.NOT_SUPPORTED)
    job.limits = limits


@kernel32.export()
def QueryInformationJobObject(job: Job, kind: DWORD, information: OutBytes, written: Ptr[DWORD]) -> None:
    _check_size(kind, len(information))
    information[:] = bytes(len(information))
    information[_LIMIT_FLAGS] = job.limits.to_bytes(4, "little")
    written.write_optional(len(information))

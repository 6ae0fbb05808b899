"""The process status functions, which psapi.dll has without their `K32`."""

from collections.abc import Sequence

from psurt.sdk import (
    DWORD,
    Charset,
    Error,
    GuestPath,
    Module,
    Pointer,
    Process,
    ProcessObject,
    Ptr,
    RegionKind,
    Service,
    Struct,
    TextBuffer,
    WinError,
    sizeof,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.handles import require_own
from psurt_kernel32.system.layout import ADDRESS_LIMIT, PAGE
from psurt_kernel32.system.machine import PHYSICAL_MEMORY, available_memory

PROCESS_NAME_NATIVE = 1
_LIST_MODULES_64BIT, _LIST_MODULES_ALL = 2, 3


class MODULEINFO(Struct):
    lpBaseOfDll: Pointer
    SizeOfImage: DWORD
    EntryPoint: Pointer


class PROCESS_MEMORY_COUNTERS_EX(Struct):
    cb: DWORD
    PageFaultCount: DWORD
    PeakWorkingSetSize: DWORD
    WorkingSetSize: DWORD
    QuotaPeakPagedPoolUsage: DWORD
    QuotaPagedPoolUsage: DWORD
    QuotaPeakNonPagedPoolUsage: DWORD
    QuotaNonPagedPoolUsage: DWORD
    PagefileUsage: DWORD
    PeakPagefileUsage: DWORD
    PrivateUsage: DWORD


class PERFORMANCE_INFORMATION(Struct):
    cb: DWORD
    CommitTotal: DWORD
    CommitLimit: DWORD
    CommitPeak: DWORD
    PhysicalTotal: DWORD
    PhysicalAvailable: DWORD
    SystemCache: DWORD
    KernelTotal: DWORD
    KernelPaged: DWORD
    KernelNonpaged: DWORD
    PageSize: DWORD
    HandleCount: DWORD
    ProcessCount: DWORD
    ThreadCount: DWORD


class MemoryUse(Service):
    #: The most that any reading has shown.
    peak = 0

    def committed(self) -> int:
        total = address = 0
        while address < ADDRESS_LIMIT:
            region = self.process.space.query(address)
            total += region.size * bool(region.protection)
            address = region.base + region.size
        self.peak = max(self.peak, total)
        return total


def _give_list(values: Sequence[int], array: Ptr[DWORD], size: int) -> int:
    """Returns the number of bytes that it stored."""
    for index, value in enumerate(values[: size // 4]):
        array[index].write(value)
    return 4 * len(values[: size // 4])


def _device_path(path: GuestPath) -> str:
    text = str(path)
    return f"\\Device\\HarddiskVolume{max(ord(text[0].upper()) - ord('B'), 1)}{text[2:]}"


def _program(process: Process, target: ProcessObject) -> GuestPath:
    running = next((each for each in process.run.processes if each.id == target.id), None)
    if running is None:
        raise WinError(Error.GEN_FAILURE)
    return running.launch.program


@kernel32.export()
def K32EnumProcesses(process: Process, identifiers: Ptr[DWORD], size: DWORD, stored: Ptr[DWORD]) -> None:
    stored.write(_give_list([each.id for each in process.run.processes], identifiers, size))


@kernel32.export()
def K32EnumProcessModules(
    process: Process, target: ProcessObject, handles: Ptr[DWORD], size: DWORD, needed: Ptr[DWORD]
) -> None:
    K32EnumProcessModulesEx(process, target, handles, size, needed, 0)


@kernel32.export()
def K32EnumProcessModulesEx(
    process: Process, target: ProcessObject, handles: Ptr[DWORD], size: DWORD, needed: Ptr[DWORD], which: DWORD
) -> None:
    require_own(process, target)
    if which > _LIST_MODULES_ALL:
        raise WinError(Error.INVALID_PARAMETER)
    bases = [module.base for module in process.modules if which != _LIST_MODULES_64BIT]
    _give_list(bases, handles, size)
    needed.write(4 * len(bases))


def _module(process: Process, target: ProcessObject, handle: int) -> Module:
    require_own(process, target)
    try:
        return Module.from_guest(process, handle)
    except WinError:
        raise WinError(Error.INVALID_HANDLE) from None


@kernel32.export(text_variants=True)
def K32GetModuleBaseName(process: Process, target: ProcessObject, module: Pointer, buffer: TextBuffer) -> DWORD:
    return buffer.write(_module(process, target, module).name)


@kernel32.export(text_variants=True)
def K32GetModuleFileNameEx(process: Process, target: ProcessObject, module: Pointer, buffer: TextBuffer) -> DWORD:
    return buffer.write(str(_module(process, target, module).path if module else _program(process, target)))


@kernel32.export()
def K32GetModuleInformation(
    process: Process, target: ProcessObject, handle: Pointer, info: Ptr[MODULEINFO], size: DWORD
) -> None:
    module = _module(process, target, handle)
    if size < sizeof(MODULEINFO):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    info.write(MODULEINFO(module.base, module.size, module.entry_point))


@kernel32.export(text_variants=True)
def K32GetProcessImageFileName(process: Process, target: ProcessObject, buffer: TextBuffer) -> DWORD:
    path = _device_path(_program(process, target))
    if not buffer.fits(path):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    return buffer.write(path)


@kernel32.export(text_variants=True)
def K32GetMappedFileName(process: Process, target: ProcessObject, address: Pointer, buffer: TextBuffer) -> DWORD:
    """It knows the files of images, but not those of other views."""
    require_own(process, target)
    if module := process.modules.at(address):
        return buffer.write(_device_path(module.path))
    allocation = process.space.allocation_at(address)
    raise WinError(
        Error.FILE_INVALID if allocation and allocation.kind != RegionKind.PRIVATE else Error.INVALID_ADDRESS
    )


@kernel32.export(text_variants=True)
def QueryFullProcessImageName(
    process: Process, charset: Charset, target: ProcessObject, flags: DWORD, buffer: Pointer, size: Ptr[DWORD]
) -> None:
    program = _program(process, target)
    path = _device_path(program) if flags & PROCESS_NAME_NATIVE else str(program)
    if charset.length(path) >= size.read():
        raise WinError(Error.INSUFFICIENT_BUFFER)
    size.write(charset.write(process.memory, buffer, path))


@kernel32.export()
def K32GetProcessMemoryInfo(
    use: MemoryUse, target: ProcessObject, counters: Ptr[PROCESS_MEMORY_COUNTERS_EX], size: DWORD
) -> None:
    require_own(use.process, target)
    size = min(size, sizeof(PROCESS_MEMORY_COUNTERS_EX))
    if size < sizeof(PROCESS_MEMORY_COUNTERS_EX) - 4:
        raise WinError(Error.INSUFFICIENT_BUFFER)
    now = use.committed()
    counters.write(PROCESS_MEMORY_COUNTERS_EX(size, 0, use.peak, now, 0, 0, 0, 0, now, use.peak, now), size)


@kernel32.export()
def K32GetPerformanceInfo(process: Process, use: MemoryUse, info: Ptr[PERFORMANCE_INFORMATION], size: DWORD) -> None:
    if size < sizeof(PERFORMANCE_INFORMATION):
        raise WinError(Error.BAD_LENGTH)
    sizes = (use.committed(), PHYSICAL_MEMORY, use.peak, PHYSICAL_MEMORY, available_memory(process), 0, 0, 0, 0)
    counts = (len(process.handles), len(process.run.processes), len([*process.threads]))
    info.write(PERFORMANCE_INFORMATION(sizeof(PERFORMANCE_INFORMATION), *(n // PAGE for n in sizes), PAGE, *counts))


@kernel32.export(inert="whether pages stay resident is the host's affair")
def K32EmptyWorkingSet(target: ProcessObject) -> None:
    pass

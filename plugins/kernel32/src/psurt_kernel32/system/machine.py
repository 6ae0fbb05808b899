"""The machine that the guest sees: its processors, memory, power and name."""

import struct
import time
from enum import IntEnum
from typing import Annotated

from psurt.sdk import (
    BYTE,
    DWORD,
    PROCESSORS,
    ULONGLONG,
    WORD,
    Charset,
    Error,
    Length,
    Pointer,
    Process,
    ProcessObject,
    Ptr,
    Struct,
    Thread,
    WinError,
    pack,
    sizeof,
)
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system.clock import Clock
from psurt_kernel32.system.layout import ADDRESS_LIMIT, GRANULE, PAGE, PEB_PROCESSORS

#: Old programs keep sizes in signed words, so it is just under 2 GiB.
PHYSICAL_MEMORY = 0x7FF0_0000
COMPUTER_NAME = "PSURT"
PROCESSOR_INTEL_PENTIUM, ALL_PROCESSOR_GROUPS = 586, 0xFFFF
RELATION_CORE, RELATION_NUMA_NODE, RELATION_CACHE, RELATION_PACKAGE, RELATION_GROUP = range(5)
RELATION_ALL = 0xFFFF
CACHE_UNIFIED, CACHE_INSTRUCTION, CACHE_DATA = range(3)
_AC_ONLINE, _NO_BATTERY, _UNKNOWN_PERCENT, _UNKNOWN_TIME = 1, 128, 255, 0xFFFF_FFFF
_BEEP_FREQUENCIES = range(37, 32768)


class SYSTEM_INFO(Struct):
    dwOemId: DWORD
    dwPageSize: DWORD
    lpMinimumApplicationAddress: Pointer
    lpMaximumApplicationAddress: Pointer
    dwActiveProcessorMask: DWORD
    dwNumberOfProcessors: DWORD
    dwProcessorType: DWORD
    dwAllocationGranularity: DWORD
    wProcessorLevel: WORD
    wProcessorRevision: WORD


class CACHE_DESCRIPTOR(Struct):
    Level: BYTE
    Associativity: BYTE
    LineSize: WORD
    Size: DWORD
    Type: DWORD


class SYSTEM_LOGICAL_PROCESSOR_INFORMATION(Struct):
    ProcessorMask: DWORD
    Relationship: DWORD
    Cache: CACHE_DESCRIPTOR
    _rest: DWORD


class MEMORYSTATUS(Struct):
    dwLength: DWORD
    dwMemoryLoad: DWORD
    dwTotalPhys: DWORD
    dwAvailPhys: DWORD
    dwTotalPageFile: DWORD
    dwAvailPageFile: DWORD
    dwTotalVirtual: DWORD
    dwAvailVirtual: DWORD


class MEMORYSTATUSEX(Struct):
    dwLength: DWORD
    dwMemoryLoad: DWORD
    ullTotalPhys: ULONGLONG
    ullAvailPhys: ULONGLONG
    ullTotalPageFile: ULONGLONG
    ullAvailPageFile: ULONGLONG
    ullTotalVirtual: ULONGLONG
    ullAvailVirtual: ULONGLONG
    ullAvailExtendedVirtual: ULONGLONG


class SYSTEM_POWER_STATUS(Struct):
    ACLineStatus: BYTE
    BatteryFlag: BYTE
    BatteryLifePercent: BYTE
    _reserved: Annotated[bytes, Length(1)]
    BatteryLifeTime: DWORD
    BatteryFullLifeTime: DWORD


class NameFormat(IntEnum):
    NET_BIOS, DNS_HOSTNAME, DNS_DOMAIN, DNS_FULLY_QUALIFIED = range(4)
    PHYSICAL_NET_BIOS, PHYSICAL_DNS_HOSTNAME, PHYSICAL_DNS_DOMAIN, PHYSICAL_DNS_FULLY_QUALIFIED = range(4, 8)


def available_memory(process: Process) -> int:
    return max(PHYSICAL_MEMORY - (ADDRESS_LIMIT - process.space.free_bytes), 0)


def _memory_status(process: Process) -> tuple[int, ...]:
    free = available_memory(process)
    load = max(100 - 100 * free // PHYSICAL_MEMORY, 1)
    return load, PHYSICAL_MEMORY, free, PHYSICAL_MEMORY, free, ADDRESS_LIMIT - GRANULE, process.space.free_bytes


@kernel32.on_load
def _publish_processors(thread: Thread) -> None:
    thread.process.memory.set_u32(thread.process.peb + PEB_PROCESSORS, thread.process.options[PROCESSORS])


@kernel32.export("GetNativeSystemInfo")
@kernel32.export()
async def GetSystemInfo(thread: Thread, info: Ptr[SYSTEM_INFO]) -> None:
    count = thread.process.options[PROCESSORS]
    signature = await thread.call(thread.process.modules.symbol("kernel32", "processor_signature"))
    model = signature >> 12 & 0xF0 | signature >> 4 & 15
    processors = ((1 << count) - 1, count, PROCESSOR_INTEL_PENTIUM)
    level, revision = signature >> 8 & 15, model << 8 | signature & 15
    info.write(SYSTEM_INFO(0, PAGE, GRANULE, ADDRESS_LIMIT - 1, *processors, GRANULE, level, revision))


@kernel32.export()
def IsWow64Process(target: ProcessObject, emulated: Ptr[bool]) -> None:
    emulated.write(False)


@kernel32.export("GetMaximumProcessorCount")
@kernel32.export()
def GetActiveProcessorCount(process: Process, group: WORD) -> DWORD:
    if group not in (0, ALL_PROCESSOR_GROUPS):
        raise WinError(Error.INVALID_PARAMETER)
    return process.options[PROCESSORS]


@kernel32.export("GetMaximumProcessorGroupCount")
@kernel32.export()
def GetActiveProcessorGroupCount() -> WORD:
    return 1


@kernel32.export()
def GetNumaHighestNodeNumber(highest: Ptr[DWORD]) -> None:
    highest.write(0)


@kernel32.export()
def GetNumaNodeProcessorMask(process: Process, node: BYTE, mask: Ptr[ULONGLONG]) -> None:
    if node:
        raise WinError(Error.INVALID_PARAMETER)
    mask.write((1 << process.options[PROCESSORS]) - 1)


def _topology(process: Process) -> list[SYSTEM_LOGICAL_PROCESSOR_INFORMATION]:
    """One package of separate cores, with the caches of a Core 2."""
    entry, cores = SYSTEM_LOGICAL_PROCESSOR_INFORMATION, [1 << n for n in range(process.options[PROCESSORS])]
    entries = [entry(core, RELATION_CORE) for core in cores]
    for kind in (CACHE_DATA, CACHE_INSTRUCTION):
        entries += [entry(core, RELATION_CACHE, CACHE_DESCRIPTOR(1, 8, 64, 32 << 10, kind)) for core in cores]
    entries += [entry(sum(cores), RELATION_CACHE, CACHE_DESCRIPTOR(2, 16, 64, 4 << 20, CACHE_UNIFIED))]
    return [*entries, entry(sum(cores), RELATION_PACKAGE), entry(sum(cores), RELATION_NUMA_NODE)]


def _give_records(process: Process, records: list[bytes], buffer: int, size: Ptr[DWORD]) -> None:
    if not (size and records):
        raise WinError(Error.INVALID_PARAMETER)
    data, capacity = b"".join(records), size.read()
    size.write(len(data))
    if capacity < len(data):
        raise WinError(Error.INSUFFICIENT_BUFFER)
    process.memory.write(buffer, data)


@kernel32.export()
def GetLogicalProcessorInformation(process: Process, buffer: Pointer, size: Ptr[DWORD]) -> None:
    _give_records(process, [*map(pack, _topology(process))], buffer, size)


@kernel32.export()
def GetLogicalProcessorInformationEx(process: Process, wanted: DWORD, buffer: Pointer, size: Ptr[DWORD]) -> None:
    count, bodies = process.options[PROCESSORS], []
    for each in _topology(process):
        # Each ends with a count of one group, and that group's affinity.
        start = pack(each.Cache) if each.Relationship == RELATION_CACHE else b""
        bodies.append((each.Relationship, start + struct.pack("<22xHI8x", 1, each.ProcessorMask)[4 * bool(start) :]))
    bodies.append((RELATION_GROUP, struct.pack("<HH20xBB38xI", 1, 1, count, count, (1 << count) - 1)))
    chosen = [(kind, body) for kind, body in bodies if wanted in (kind, RELATION_ALL)]
    _give_records(process, [struct.pack("<II", kind, 8 + len(body)) + body for kind, body in chosen], buffer, size)


@kernel32.export()
def GetSystemTimes(
    process: Process, clock: Clock, idle: Ptr[ULONGLONG], kernel: Ptr[ULONGLONG], user: Ptr[ULONGLONG]
) -> None:
    busy = time.thread_time_ns() // 100
    rest = max(clock.counter() * process.options[PROCESSORS] - busy, 0)
    idle.write_optional(rest)
    kernel.write_optional(rest)  # which includes the idle time
    user.write_optional(busy)


@kernel32.export()
def GlobalMemoryStatus(process: Process, status: Ptr[MEMORYSTATUS]) -> None:
    status.write(MEMORYSTATUS(sizeof(MEMORYSTATUS), *_memory_status(process)))


@kernel32.export()
def GlobalMemoryStatusEx(process: Process, status: Ptr[MEMORYSTATUSEX]) -> None:
    if status.read().dwLength != sizeof(MEMORYSTATUSEX):
        raise WinError(Error.INVALID_PARAMETER)
    status.write(MEMORYSTATUSEX(sizeof(MEMORYSTATUSEX), *_memory_status(process)))


@kernel32.export("LocalCompact")
@kernel32.export()
def GlobalCompact(process: Process, wanted: DWORD) -> DWORD:
    return available_memory(process)


@kernel32.export()
def GetPhysicallyInstalledSystemMemory(kilobytes: Ptr[ULONGLONG]) -> None:
    if not kilobytes:
        raise WinError(Error.INVALID_PARAMETER)
    kilobytes.write(1 << (PHYSICAL_MEMORY >> 10).bit_length())


@kernel32.export()
def GetLargePageMinimum() -> DWORD:
    """Zero says that there are no large pages."""
    return 0


@kernel32.export()
def GetSystemPowerStatus(status: Ptr[SYSTEM_POWER_STATUS]) -> None:
    status.write(SYSTEM_POWER_STATUS(_AC_ONLINE, _NO_BATTERY, _UNKNOWN_PERCENT, b"", _UNKNOWN_TIME, _UNKNOWN_TIME))


def _give_name(process: Process, charset: Charset, name: str, buffer: int, size: Ptr[DWORD], error: int) -> None:
    if size.read() <= len(name):
        size.write(len(name) + 1)
        raise WinError(error)
    size.write(charset.write(process.memory, buffer, name))


@kernel32.export(text_variants=True)
def GetComputerName(process: Process, charset: Charset, buffer: Pointer, size: Ptr[DWORD]) -> None:
    _give_name(process, charset, COMPUTER_NAME, buffer, size, Error.BUFFER_OVERFLOW)


@kernel32.export(text_variants=True)
def GetComputerNameEx(process: Process, charset: Charset, form: NameFormat, buffer: Pointer, size: Ptr[DWORD]) -> None:
    names = (COMPUTER_NAME, COMPUTER_NAME.lower(), "", COMPUTER_NAME.lower())
    _give_name(process, charset, names[form % len(names)], buffer, size, Error.MORE_DATA)


@kernel32.export(inert="the system's own sounds are muted, so a beep only takes its time")
async def Beep(thread: Thread, frequency: DWORD, milliseconds: DWORD) -> None:
    if frequency not in _BEEP_FREQUENCIES:
        raise WinError(Error.INVALID_PARAMETER)
    await thread.wait([], milliseconds / 1000)

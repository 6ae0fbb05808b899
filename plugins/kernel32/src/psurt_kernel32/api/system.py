"""What other plugins may use of kernel32's heaps, threads, exceptions, clocks and resources."""

from psurt_kernel32.system.clock import TICKS_PER_SECOND, UNIX_EPOCH, Clock, seconds_until, system_time
from psurt_kernel32.system.context import read_context
from psurt_kernel32.system.dates import (
    SYSTEMTIME,
    TIME_ZONE_INFORMATION,
    host_zone,
    local_time,
    to_fields,
    to_ticks,
    zone_bias,
)
from psurt_kernel32.system.dispatch import raise_exception
from psurt_kernel32.system.global_memory import GlobalMemory
from psurt_kernel32.system.handles import SECURITY_ATTRIBUTES, open_handle
from psurt_kernel32.system.heaps import Heaps, WindowsHeap
from psurt_kernel32.system.images import DataFiles, Resource, Resources
from psurt_kernel32.system.names import create_named, open_named
from psurt_kernel32.system.process_state import exit_process, expand_variables
from psurt_kernel32.system.thread_local import ThreadSlots
from psurt_kernel32.system.threads import create_thread, exit_thread
from psurt_kernel32.system.version import OSVERSIONINFOEX, version_matches, windows_version

__all__ = [
    "OSVERSIONINFOEX",
    "SECURITY_ATTRIBUTES",
    "SYSTEMTIME",
    "TICKS_PER_SECOND",
    "TIME_ZONE_INFORMATION",
    "UNIX_EPOCH",
    "Clock",
    "DataFiles",
    "GlobalMemory",
    "Heaps",
    "Resource",
    "Resources",
    "ThreadSlots",
    "WindowsHeap",
    "create_named",
    "create_thread",
    "exit_process",
    "exit_thread",
    "expand_variables",
    "host_zone",
    "local_time",
    "open_handle",
    "open_named",
    "raise_exception",
    "read_context",
    "seconds_until",
    "system_time",
    "to_fields",
    "to_ticks",
    "version_matches",
    "windows_version",
    "zone_bias",
]

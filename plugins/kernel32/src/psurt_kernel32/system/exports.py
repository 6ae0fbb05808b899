"""Adds all of this package's exports to kernel32."""

from pathlib import Path

from psurt_kernel32.dll import kernel32
from psurt_kernel32.system import (  # noqa: F401
    activation,
    clock,
    date_functions,
    exceptions,
    fibers,
    global_memory,
    handles,
    heap_functions,
    jobs,
    libraries,
    locks,
    machine,
    process_state,
    process_status,
    resources,
    scheduling,
    shared_page,
    thread_local,
    thread_pool,
    threads,
    timer_queues,
    toolhelp,
    version,
    virtual_memory,
    waitables,
)

kernel32.guest_code(Path(__file__).with_name("guest"))

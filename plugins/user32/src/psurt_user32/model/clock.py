"""Messages' times, which agree with `GetTickCount`."""

import time

from psurt.sdk import Process
from psurt_kernel32.api.system import Clock


def ticks(process: Process, moment: float | None = None) -> int:
    """For a `time.monotonic` moment, or for now."""
    ago = 0 if moment is None else int((time.monotonic() - moment) * 1000)
    return process.run.service(Clock).milliseconds() - ago & 0xFFFF_FFFF

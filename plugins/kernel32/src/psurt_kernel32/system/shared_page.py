"""`KUSER_SHARED_DATA`, the page from which some programs read the clocks and the version directly.

Its clocks need a host thread that wakes all the time, so the page appears only when it is first touched.
"""

import struct
import threading

from psurt.sdk import PROCESSORS, Process, Protection, Service, Thread, folders
from psurt_kernel32.dll import kernel32
from psurt_kernel32.system import version
from psurt_kernel32.system.clock import Clock, system_time
from psurt_kernel32.system.dates import current_bias
from psurt_kernel32.system.dispatch import Exceptions
from psurt_kernel32.system.layout import PAGE
from psurt_kernel32.system.machine import PHYSICAL_MEMORY

ADDRESS = 0x7FFE_0000
_TICK_MULTIPLIER, _INTERRUPT_TIME, _SYSTEM_TIME, _BIAS, _IMAGE_NUMBERS, _SYSTEM_ROOT = 0x4, 0x8, 0x14, 0x20, 0x2C, 0x30
_PRODUCT, _PHYSICAL_PAGES, _TICK_COUNT, _PROCESSOR_COUNT = 0x264, 0x2E8, 0x320, 0x3C0
_ONE_MILLISECOND, _I386 = 1 << 24, 0x14C
_PERIOD = 0.002


class SharedPage(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._clock = process.service(Clock)
        self._words = process.memory.raw[ADDRESS : ADDRESS + PAGE].cast("I")
        self._stop = threading.Event()
        self._ticker: threading.Thread | None = None

    def supply(self, address: int) -> bool:
        process = self.process
        region = process.space.query(ADDRESS)
        if address & -PAGE != ADDRESS or self._ticker or region.protection or not region.allocation:
            return False
        process.space.commit(ADDRESS, PAGE, Protection.READONLY)
        fields = {
            _TICK_MULTIPLIER: struct.pack("<I", _ONE_MILLISECOND),
            _IMAGE_NUMBERS: struct.pack("<HH", _I386, _I386),
            _SYSTEM_ROOT: folders.WINDOWS.encode("utf-16-le"),
            _PRODUCT: struct.pack("<4I", version.VER_NT_WORKSTATION, True, version.MAJOR, version.MINOR),
            _PHYSICAL_PAGES: struct.pack("<I", PHYSICAL_MEMORY // PAGE),
            _PROCESSOR_COUNT: struct.pack("<I", process.options[PROCESSORS]),
        }
        for offset, data in fields.items():
            process.memory.patch(ADDRESS + offset, data)
        self._store(_BIAS, current_bias())
        self._tick()
        self._ticker = threading.Thread(target=self._keep_time, name="shared page", daemon=True)
        self._ticker.start()
        return True

    def close(self) -> None:
        self._stop.set()
        if self._ticker:
            self._ticker.join()

    def _keep_time(self) -> None:
        while not self._stop.wait(_PERIOD):
            self._tick()

    def _tick(self) -> None:
        self._store(_INTERRUPT_TIME, self._clock.counter())
        self._store(_SYSTEM_TIME, system_time())
        self._store(_TICK_COUNT, self._clock.milliseconds())

    def _store(self, offset: int, value: int) -> None:
        """A reader retries until the two copies of the high word agree, so the order matters."""
        index, high = offset // 4, value >> 32 & 0xFFFF_FFFF
        self._words[index + 2] = high
        self._words[index] = value & 0xFFFF_FFFF
        self._words[index + 1] = high


@kernel32.on_load
def _offer_shared_page(thread: Thread) -> None:
    thread.process.service(Exceptions).page_suppliers.append(thread.process.service(SharedPage).supply)

"""d3d9.dll's functions."""

from psurt.sdk import DWORD, Pointer, Process, Ptr, Service, Thread, WinError
from psurt_d3d9.constants import Failure
from psurt_d3d9.direct3d import Direct3D
from psurt_d3d9.dll import d3d9
from psurt_d3d9.graphics import Graphics

__all__ = ["d3d9"]
_NO_PROFILER = "it only informs a profiler"


class Events(Service):
    """The nesting of `D3DPERF_BeginEvent`."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self.depth = 0


@d3d9.export(fails=0)
async def Direct3DCreate9(thread: Thread, graphics: Graphics, version: DWORD) -> Direct3D:
    await graphics.start(thread)
    return Direct3D(thread.process)


@d3d9.export()
def Direct3DCreate9Ex(version: DWORD, result: Ptr[Pointer]) -> None:
    """As with a driver that lacks the extended interfaces. Programs then use the plain ones."""
    result.write(0)
    raise WinError(Failure.NOTAVAILABLE)


@d3d9.export()
def D3DPERF_BeginEvent(events: Events, colour: DWORD, name: Pointer) -> int:
    events.depth += 1
    return events.depth - 1


@d3d9.export()
def D3DPERF_EndEvent(events: Events) -> int:
    events.depth -= 1
    return events.depth


@d3d9.export("D3DPERF_SetMarker", inert=_NO_PROFILER)
@d3d9.export("D3DPERF_SetRegion", inert=_NO_PROFILER)
def mark(colour: DWORD, name: Pointer) -> None: ...


@d3d9.export(inert=_NO_PROFILER)
def D3DPERF_SetOptions(options: DWORD) -> None: ...


@d3d9.export("D3DPERF_GetStatus")
@d3d9.export("D3DPERF_QueryRepeatFrame")
def is_profiled() -> bool:
    return False


@d3d9.export(inert="there is no debug output")
def DebugSetMute() -> None: ...

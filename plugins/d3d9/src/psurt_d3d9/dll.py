"""The DLL, and how its methods fail."""

from pathlib import Path

import attrs

from psurt.sdk import Dll, Error, ReturnsHResult, Thread, WinError
from psurt_d3d9.constants import Failure


@attrs.frozen(kw_only=True)
class Direct3DErrors(ReturnsHResult):
    """A bad object or pointer is an invalid call."""

    bad_pointer: int | None = Failure.INVALIDCALL

    def fail(self, thread: Thread, code: int) -> int:
        return Failure.INVALIDCALL if code == Error.INVALID_PARAMETER else super().fail(thread, code)


ERRORS = Direct3DErrors()
d3d9 = Dll("d3d9", errors=ERRORS)
d3d9.guest_code(Path(__file__).with_name("guest"))


def invalid() -> WinError:
    return WinError(Failure.INVALIDCALL)


def require(condition: object, failure: int = Failure.INVALIDCALL) -> None:
    if not condition:
        raise WinError(failure)

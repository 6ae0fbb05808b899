"""How a DLL tells its callers about success and failure."""

from typing import TYPE_CHECKING

import attrs

from psurt.codes import Error, HResult

if TYPE_CHECKING:
    from psurt.threads.thread import Thread


@attrs.frozen(kw_only=True)
class LastError:
    """A failure returns `failure` and sets the thread's last error.

    A function declared `-> None` returns `success`. A bad pointer fails with `bad_pointer`, or is
    an access violation in the guest if that is None. Subclass it for another convention.
    """

    success: int = 1
    failure: int = 0
    bad_pointer: int | None = None

    def fail(self, thread: "Thread", code: int) -> int:
        """Records the error, and returns the call's result."""
        thread.last_error = code
        return self.failure


@attrs.frozen(kw_only=True)
class ReturnsCode(LastError):
    """The result is the error code, as in the registry functions."""

    success: int = 0

    def fail(self, thread: "Thread", code: int) -> int:
        return code


@attrs.frozen(kw_only=True)
class ReturnsHResult(ReturnsCode):
    """The result is an HRESULT. A last-error code, such as the heap's, is converted to one."""

    def fail(self, thread: "Thread", code: int) -> int:
        if code == Error.NOT_ENOUGH_MEMORY:
            return HResult.E_OUTOFMEMORY
        return 0x80070000 | code if 0 < code <= 0xFFFF else code

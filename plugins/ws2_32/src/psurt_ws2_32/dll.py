"""The three DLLs, and their ways of failing."""

from pathlib import Path

import attrs

from psurt.sdk import Dll, LastError, Thread
from psurt_ws2_32.errors import Wsa
from psurt_ws2_32.winsock import Winsock

SOCKET_ERROR = -1


@attrs.frozen(kw_only=True)
class WinsockError(LastError):
    """Also counts each error for the summary. With `returned`, the code is the result as well."""

    success: int = 0
    failure: int = SOCKET_ERROR
    bad_pointer: int | None = Wsa.EFAULT
    returned: bool = False

    def fail(self, thread: Thread, code: int) -> int:
        thread.process.service(Winsock).count_error(code)
        thread.last_error = code
        return code if self.returned else self.failure


#: For functions that return a `BOOL`, a pointer or a handle.
FALSE_ON_FAILURE = WinsockError(success=1, failure=0)
RETURNS_CODE = WinsockError(returned=True)

ws2_32 = Dll("ws2_32", errors=WinsockError())
ws2_32.guest_code(Path(__file__).with_name("guest"))
mswsock = Dll("mswsock", errors=FALSE_ON_FAILURE, depends=["ws2_32"])

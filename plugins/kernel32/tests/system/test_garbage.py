"""Nonsense from the guest gives it an error or an exception, and never stops psurt."""

import re

from psurt_kernel32.exports import kernel32

# With nonsense these rightly never return, end the process, or take over its exceptions.
EXCLUDED = re.compile(
    "Exit|Terminate|FailFast|UnhandledExceptionFilter|RtlUnwind|Vectored|Sleep|Wait.*(Object|Address)|AndWait|Beep"
    "|AcquireSRW|InitOnce|SuspendThread|SetThreadContext|Fiber|Fls|TlsFree|FreeLibrary|CloseHandle|DuplicateHandle"
)


def test_nonsense_arguments_do_not_stop_the_run(guest):
    bodies = {name: getattr(export, "body", None) for name, export in kernel32.exports.items()}
    names = [name for name, body in bodies.items() if body and body.__module__.startswith("psurt_kernel32.system.")]
    guest.check("garbage.c", stdin=" ".join(name for name in names if not EXCLUDED.search(name)).encode())

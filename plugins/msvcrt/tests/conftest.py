import pytest

_OWN_PRINTF = ("-D__USE_MINGW_ANSI_STDIO=0", "-w")


def _linked_to(library: str) -> tuple[str, ...]:
    group = ("-Wl,--start-group", "-lmingw32", "-lgcc", "-lmingwex", f"-l{library}", "-lkernel32", "-Wl,--end-group")
    return (*_OWN_PRINTF, "-nodefaultlibs", *group)


@pytest.fixture
def flags_for():
    """The compiler's flags for a guest that uses that runtime, and its printf instead of MinGW's."""
    known = {"msvcrt": _OWN_PRINTF, "ucrt": ("-D_UCRT", "-D__MSVCRT_VERSION__=0xE00", *_linked_to("ucrt"))}
    return lambda runtime: known.get(runtime) or _linked_to(runtime)

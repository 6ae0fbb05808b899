"""XInput for psurt."""

from psurt.sdk import DllEntry, hookimpl

#: Each numbers its exports in its own way, so they are not aliases of one another.
VERSIONS = ("xinput1_1", "xinput1_2", "xinput1_3", "xinput1_4", "xinput9_1_0")


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry(name, f"psurt_xinput.exports:{name}") for name in VERSIONS]

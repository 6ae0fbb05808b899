"""setupapi.dll and cfgmgr32.dll for psurt: a machine that lists no Plug and Play devices."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("setupapi", "psurt_setupapi.exports:setupapi", ["cfgmgr32"])]

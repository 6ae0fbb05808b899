"""bcrypt.dll for psurt: random numbers, hashes and key derivation."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("bcrypt", "psurt_bcrypt.exports:bcrypt", ["bcryptprimitives"])]

"""ntdll with all of its exports."""

from psurt_ntdll import files, forwards, runtime, services, strings
from psurt_ntdll.dll import ntdll

__all__ = ["files", "forwards", "ntdll", "runtime", "services", "strings"]

for _name in [each for each in ntdll.exports if each.startswith("Nt") and each != "NtCurrentTeb"]:
    ntdll.alias("Zw" + _name.removeprefix("Nt"), _name)

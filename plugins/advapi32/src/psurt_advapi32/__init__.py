"""advapi32.dll for psurt: the registry, security, hashes and random numbers."""

from pathlib import Path
from typing import Any

from psurt.sdk import DllEntry, Option, Run, hookimpl

REG = Option[tuple[Path, ...]](
    "reg", (), "Import a .reg file into the program's registry before it starts.", Path, "FILE"
)


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    aliases = ["sechost", "api-ms-win-security-*", "api-ms-win-eventing-*", "api-ms-win-core-registry-*"]
    return [
        DllEntry("advapi32", "psurt_advapi32.exports:advapi32", aliases),
        DllEntry("kernel32", "psurt_advapi32.forwarders:kernel32"),
    ]


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return [REG]


@hookimpl
def psurt_run_started(run: Run) -> None:
    if run.options[REG]:
        from psurt_advapi32.registry.reg_files import import_files

        import_files(run, run.options[REG])

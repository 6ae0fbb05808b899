"""The exports, by subject. They translate between Windows' calling conventions and the models one level up."""

from psurt_kernel32.files.exports import (
    completion,
    console,
    entries,
    information,
    legacy,
    mappings,
    paths,
    pipes,
    profiles,
    programs,
    screen_buffers,
    searching,
    serial_ports,
    transfers,
    volumes,
)

__all__ = [
    "completion",
    "console",
    "entries",
    "information",
    "legacy",
    "mappings",
    "paths",
    "pipes",
    "profiles",
    "programs",
    "screen_buffers",
    "searching",
    "serial_ports",
    "transfers",
    "volumes",
]

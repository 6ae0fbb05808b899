"""The registry, for other plugins.

registry = process.service(Registry)
value = registry.read(descend(SOFTWARE, "Vendor\\\\Game"), "Path")
registry.change(Change(descend(CURRENT_USER, "Software\\\\Vendor"), "Volume", Value.of(7)))

`OpenKey` is an `HKEY` parameter, and `deliver_value` and `receive_value` move a value to and from the guest.
"""

from psurt_advapi32.registry.handles import HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, OpenKey
from psurt_advapi32.registry.store import Registry
from psurt_advapi32.registry.tree import CLASSES, CURRENT_USER, MACHINE, SOFTWARE, Change, Value, descend
from psurt_advapi32.registry.values import deliver_value, expanded, receive_value

__all__ = [
    "CLASSES",
    "CURRENT_USER",
    "HKEY_CURRENT_USER",
    "HKEY_LOCAL_MACHINE",
    "MACHINE",
    "SOFTWARE",
    "Change",
    "OpenKey",
    "Registry",
    "Value",
    "deliver_value",
    "descend",
    "expanded",
    "receive_value",
]

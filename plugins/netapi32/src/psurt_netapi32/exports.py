"""Gathers netapi32's exports."""

from psurt_netapi32 import netbios, workstation
from psurt_netapi32.dll import netapi32

__all__ = ["netapi32", "netbios", "workstation"]

"""Gathers iphlpapi's exports."""

from psurt_iphlpapi import identifiers, listings, tables
from psurt_iphlpapi.dll import iphlpapi

__all__ = ["identifiers", "iphlpapi", "listings", "tables"]

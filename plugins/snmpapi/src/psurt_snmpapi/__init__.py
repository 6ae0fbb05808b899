"""snmpapi.dll and inetmib1.dll: the adapters through SNMP's MIB-II."""

from psurt.sdk import DllEntry, hookimpl


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry(name, f"psurt_snmpapi.{name}:{name}") for name in ("snmpapi", "inetmib1")]

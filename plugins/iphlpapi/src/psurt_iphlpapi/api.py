"""What other plugins use to learn the host's adapters: `process.service(Adapters)`."""

from psurt_iphlpapi.adapters import Adapter, Adapters, host_name
from psurt_iphlpapi.routes import Route

__all__ = ["Adapter", "Adapters", "Route", "host_name"]

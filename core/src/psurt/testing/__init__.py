"""For plugins' tests: the `guest` fixture's types, and checks of declarations against MinGW's headers."""

from psurt.testing.guests import Guest, Outcome
from psurt.testing.headers import check_exports, check_interfaces, check_structs

__all__ = ["Guest", "Outcome", "check_exports", "check_interfaces", "check_structs"]

"""The network's options."""

import math
from pathlib import Path
from typing import Any

from psurt.sdk import Option
from psurt_netpolicy.rules import Rule, parse_ports, parse_rule

HOT_KEY = "ctrl+shift+k"


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError("give a number of seconds, such as 3600")
    return seconds


ALLOW = Option[tuple[Rule, ...]](
    "allow",
    (),
    "Let the program reach a name, an address or a CIDR range. With none, all traffic is refused.",
    parse_rule,
    "HOST:PORT[-PORT]",
)
SERVE = Option[tuple[range, ...]]("serve", (), "Let anyone reach the program on a port.", parse_ports, "PORT[-PORT]")
TIME_CAP = Option[float | None](
    "net-time-cap", None, "Switch the network off for good this long after psurt starts.", _seconds, "SECONDS"
)
KILL_FILE = Option[Path | None](
    "net-kill-file",
    None,
    f"Switch the network off for good when this file appears. {HOT_KEY.title()} does so too.",
    Path,
    "PATH",
)
LOG = Option[Path | None](
    "net-log", None, "Append each connection's outcome and byte counts to this file, never its content.", Path, "FILE"
)

ALL: list[Option[Any]] = [ALLOW, SERVE, TIME_CAP, KILL_FILE, LOG]

"""Times Winsock over loopback beside Wine, in turns, best of three, and prints `name ours wine ratio`.

`tcp_*` is throughput in MB/s, in pieces of that size, so a higher ratio is better. The others are in
microseconds: `select` polls ten sockets, and `round_trip` is two sends and two receives of 64 bytes.
"""

import sys
import tempfile
from pathlib import Path

import attrs

from psurt.testing import Guest
from psurt.testing.reference import reference_wine, virtual_display


def seconds(guest: Guest, program: Path) -> dict[str, float]:
    outcome = guest.run(program, options=["--allow=127.0.0.1:1-65535"], timeout=600)
    if outcome.code:
        sys.exit(f"{program.name} failed: {outcome}")
    return {name: float(figure) for name, figure in map(str.split, outcome.stdout.splitlines())}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, virtual_display() as display, reference_wine(display) as added:
        root = Path(scratch)
        (root / "program").mkdir()
        ours = Guest(root / "program", root / "data", Path(__file__).resolve().with_name("guests"), root)
        wine = attrs.evolve(ours, wine=True, environment=added)
        program = ours.build("network.c", "-O2", "-lws2_32")
        rounds = [(seconds(ours, program), seconds(wine, program)) for _ in range(3)]
    for name in rounds[0][0]:
        best = (min(both[side][name] for both in rounds) for side in (0, 1))
        mine, theirs = (1 / each if name.startswith("tcp") else each * 1e6 for each in best)
        print(f"{name:14} {mine:9.1f} {theirs:9.1f} {mine / theirs:7.2f}")


if __name__ == "__main__":
    main()

"""Running the MinGW cross compiler."""

import shutil
import subprocess
from pathlib import Path

from psurt.errors import PsurtError

INCLUDE = Path(__file__).with_name("include")


def run_tool(tool: str, *arguments: str | Path, source: str | None = None, folder: Path | None = None) -> str:
    """Runs `gcc`, `g++`, `nm` or the like for 32-bit Windows, and returns its output."""
    program = f"i686-w64-mingw32-{tool}"
    if not shutil.which(program):
        raise PsurtError(f"{program} is not installed. Install g++-mingw-w64-i686 (Debian) or mingw-w64 (Homebrew).")
    done = subprocess.run([program, *arguments], input=source, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise PsurtError(f"{program} failed:\n{done.stderr.rstrip()}")
    return done.stdout

"""What the system's error codes mean. The wording is psurt's own."""

from functools import cache
from pathlib import Path

_WIN32_FAILURE = 0x8007


@cache
def _texts() -> dict[int, str]:
    lines = Path(__file__).with_name("error_texts.txt").read_text("utf-8").splitlines()
    return {int(code, 0): text for code, _, text in (line.partition(" ") for line in lines)}


def error_text(code: int) -> str | None:
    """A sentence for a last-error value, a socket error or an HRESULT, with no line ending."""
    return _texts().get(code & 0xFFFF if code >> 16 == _WIN32_FAILURE else code)

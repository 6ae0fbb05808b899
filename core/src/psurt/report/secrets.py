"""Values that must not appear in anything that psurt prints, such as a hardware address."""

import base64
import re

_SEPARATOR = r"[\s:.,_-]{0,2}(?:0x|%[0-9a-f]{2})?"
_HIDDEN = "<hidden>"


class Secrets:
    def __init__(self) -> None:
        self._values: list[bytes] = []
        self._patterns: list[re.Pattern[str]] = []

    def add(self, value: bytes) -> None:
        if any(value) and value not in self._values:
            self._values.append(value)
            for ordered in (value, value[::-1]):
                whole = (str(int.from_bytes(ordered, "big")), base64.b64encode(ordered).decode().rstrip("="))
                self._patterns += [re.compile(re.escape(each)) for each in whole]
                for spelling in ([f"0?{byte:x}" for byte in ordered], [f"0*{byte}" for byte in ordered]):
                    self._patterns.append(re.compile(_SEPARATOR.join(spelling), re.IGNORECASE))

    def scrub(self, text: str) -> str:
        """Without any secret's bytes in hexadecimal, decimal or base 64."""
        for pattern in self._patterns:
            text = pattern.sub(_HIDDEN, text)
        return text

    def word(self, value: int) -> str:
        """A register's or a stack slot's value, unless it holds a piece of a secret, raw or as text."""
        data = (value & 0xFFFF_FFFF).to_bytes(4, "little")
        pairs = [pair for pair in (data[0:2], data[1:3], data[2:4]) if any(pair)]
        digits = re.sub(rb"[\0:. -]", b"", data).lower()
        for secret in self._values:
            raw = (0 < value <= 0xFF and value in secret) or any(
                pair in secret or pair[::-1] in secret for pair in pairs
            )
            if raw or (len(digits) >= 2 and digits in secret.hex().encode()):
                return _HIDDEN
        return f"{value:08x}"

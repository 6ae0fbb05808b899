"""The rule that the `_s` functions share for their result buffers."""

from psurt.sdk import TextBuffer
from psurt_msvcrt.errors import ERANGE, InvalidParameter, require

#: As a count, it asks for as much as fits.
TRUNCATE = 0xFFFF_FFFF


def clear(buffer: TextBuffer) -> None:
    """Checks a buffer and empties it, which is how every later failure leaves it."""
    require(buffer.address and buffer.capacity)
    buffer.write("")


def fill(buffer: TextBuffer, text: str) -> None:
    clear(buffer)
    if not buffer.fits(text):
        raise InvalidParameter(ERANGE)
    buffer.write(text)

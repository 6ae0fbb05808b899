"""The rule that the `_s` functions share for their result buffers."""

from psurt.sdk import Charset, Memory, TextBuffer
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


def unbounded(memory: Memory, charset: Charset, address: int) -> TextBuffer:
    """The buffer of an older function that takes no size, for the `_s` function that does its work."""
    return TextBuffer(memory, charset, address, TRUNCATE)

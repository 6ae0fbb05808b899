"""Host calls in progress, and the stack frame through which one calls back into the guest."""

import types
from collections.abc import Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any

import attrs

from psurt.x86 import Reg

if TYPE_CHECKING:
    from psurt.calls.gate import Site

#: The port on which a callback returns. Functions have those above, clear of the hardware's own.
RETURN_PORT = 0x6000

# The frame starts as a compiler's does, with EBP and a return address, so that stack walks pass it.
FRAME_SAVED = {Reg.EBP: 0, Reg.EBX: 8, Reg.ESI: 12, Reg.EDI: 16}
FRAME_RETURN_ADDRESS, FRAME_RESULT, FRAME_SIZE = 4, 20, 32


@attrs.define(eq=False)
class Activation:
    """A coroutine that acts for a guest thread. With no site it is not a call, and never returns."""

    coroutine: Coroutine[Any, Any, None]
    site: "Site | None"
    esp: int
    #: The guest's stack is free below this address.
    stack_top: int
    #: What the scheduler must do, with the engine stopped, before the coroutine goes on.
    action: Callable[[], None] | None = None


@types.coroutine
def suspend(action: Callable[[], None] | None = None) -> Generator[Callable[[], None] | None, None, None]:
    yield action

"""dice.dll, and this plugin's part of kernel32."""

import random

from psurt.sdk import DWORD, Charset, Dll, Error, Memory, Pointer, Ptr, Run, RunService, WinError
from psurt_dice import SEED

dice = Dll("dice")
kernel32 = Dll("kernel32")
_COMPUTER = "CASINO"


class Cup(RunService):
    name = "dice"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.random = random.Random(run.options[SEED])
        self.rolls = 0


@dice.export(ordinal=1)
def Roll(cup: Cup, sides: int) -> int:
    if sides < 1:
        raise WinError(Error.INVALID_PARAMETER)
    cup.rolls += 1
    return cup.random.randint(1, sides)


@kernel32.export(replaces=True)
def GetComputerNameA(memory: Memory, charset: Charset, buffer: Pointer, size: Ptr[DWORD]) -> None:
    if size.read() <= len(_COMPUTER):
        size.write(len(_COMPUTER) + 1)
        raise WinError(Error.BUFFER_OVERFLOW)
    size.write(charset.write(memory, buffer, _COMPUTER))

"""An example plugin: it adds a DLL, replaces one of kernel32's exports and wraps another."""

from typing import Any

from psurt.sdk import Call, DllEntry, Option, Run, Wrapper, hookimpl

SEED = Option("dice-seed", 0, "The seed of dice.dll's rolls.", int, "N")
_DAY = 24 * 60 * 60 * 1000


@hookimpl
def psurt_dlls() -> list[DllEntry]:
    return [DllEntry("dice", "psurt_dice.exports:dice"), DllEntry("kernel32", "psurt_dice.exports:kernel32")]


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return [SEED]


async def _a_day_later(call: Call) -> int:
    return int(await call.proceed()) + _DAY


@hookimpl
def psurt_wrap(dll: str, name: str) -> Wrapper | None:
    return _a_day_later if (dll, name) == ("kernel32", "GetTickCount") else None


@hookimpl
def psurt_summary(run: Run) -> dict[str, dict[str, int]] | None:
    cup = run.find("dice")
    return {"dice": {"rolls": cup.rolls}} if cup else None

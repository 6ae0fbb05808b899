"""This plugin's keys in a profile's `[input]` section."""

from psurt.sdk import Option

_SLOTS = 4


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) <= _SLOTS):
        raise ValueError(f"give a number from 0 to {_SLOTS}")
    return int(text)


def _axes(text: str) -> str:
    if text not in ("xbox", "generic"):
        raise ValueError("choose xbox (right stick on Rx and Ry) or generic (right stick on Z and Rz)")
    return text


RESERVED_PADS = Option[int | None](
    "reserved-pads",
    None,
    "How many pads DirectInput lists even while they are unplugged (default: 2, or 0 when headless).",
    _count,
    section="input",
)
PAD_AXES = Option("pad-axes", "xbox", "Which DirectInput axes a pad has: xbox or generic.", _axes, section="input")

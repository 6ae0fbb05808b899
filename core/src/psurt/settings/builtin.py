"""The core's own options."""

import re
from pathlib import Path
from typing import Any

from psurt.errors import WinError
from psurt.settings.options import Option
from psurt.text import Charset


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ValueError("write it as NAME=VALUE")
    return name, value


def _code_page(text: str) -> int:
    try:
        return Charset(int(text)).code_page
    except (ValueError, WinError):
        raise ValueError("give a Windows code page, such as 1252 (Western) or 932 (Japanese)") from None


def _processors(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 16):
        raise ValueError("give a number from 1 to 16")
    return int(text)


def _game_name(text: str) -> str:
    if not re.fullmatch(r"[^./\\][^/\\]{0,59}", text):
        raise ValueError("it names a folder, so give up to 60 characters, with no slash and no dot in front")
    return text


NAME = Option[str | None]("name", None, "The name under which the game's data is kept.", _game_name, flag=False)
PROGRAM = Option[Path | None]("program", None, "The program that the profile starts.", Path, flag=False)
ARGUMENTS = Option[tuple[str, ...]]("arguments", (), "Its arguments, unless the command line has any.", flag=False)
SAVES = Option[tuple[str, ...]](
    "saves", ("*save*", "*.sav"), "Patterns for the files in the game's folder that a reset keeps.", flag=False
)
DATA_DIR = Option[Path | None](
    "data-dir", None, "Where the private copy, registry and user folders are kept (default: per game).", Path, "DIR"
)
IN_PLACE = Option("in-place", False, "Write into the program's own folder instead of a private copy.")
HEADLESS = Option("headless", False, "Use no display and no sound device.")
ENGINE = Option[str | None]("engine", None, "The engine that runs x86 code, such as unicorn.", metavar="NAME")
SUMMARY = Option[Path | None]("summary", None, "Also write the exit summary there, as JSON.", Path, "FILE")
QUIET = Option("quiet", False, "Do not print the exit summary.")
ENV = Option[tuple[tuple[str, str], ...]]("env", (), "Set a variable for the program.", _variable, "NAME=VALUE")
TRACE = Option[tuple[str, ...]](
    "trace", (), "Print the calls to a DLL, a function or DLL!FUNCTION; * matches anything.", metavar="PATTERN"
)
INJECT = Option[tuple[str, ...]](
    "inject", (), "Load this DLL, from the program's folder, before its entry point.", metavar="MOD.dll"
)
TRAP_MISSING = Option("trap-missing", False, "Let look-ups of missing DLLs and functions succeed, and stop at a call.")
CODE_PAGE = Option("code-page", 1252, "The code page of the program's 8-bit text (default: 1252).", _code_page, "N")
PROCESSORS = Option("processors", 2, "How many processors the program sees.", _processors, flag=False)

ALL: list[Option[Any]] = [
    NAME,
    PROGRAM,
    ARGUMENTS,
    SAVES,
    DATA_DIR,
    IN_PLACE,
    HEADLESS,
    ENGINE,
    SUMMARY,
    QUIET,
    ENV,
    TRACE,
    INJECT,
    TRAP_MISSING,
    CODE_PAGE,
    PROCESSORS,
]

"""The `[update]` section of a profile."""

import re

from psurt.sdk import Option

APPENDED, REPLACED = "append", "replace-extension"
_NAME = r'[^\x00-\x1f<>:"|?*/\\]*[^\x00-\x20<>:"|?*/\\.]'


def _launcher(text: str) -> str:
    name = re.split(r"[\\/]", text.strip())[-1]
    if not re.fullmatch(_NAME, name):
        raise ValueError('give the launcher\'s file name, such as "online.exe"')
    return name if "." in name else name + ".exe"


def _suffix(text: str) -> str:
    if not re.fullmatch(_NAME, text):
        raise ValueError('give the ending alone, such as ".pat"')
    return text


def _extension(text: str) -> str:
    return "." + _suffix(text).removeprefix(".")


def _rule(text: str) -> str:
    if text not in (APPENDED, REPLACED):
        raise ValueError(f'write "{APPENDED}" (game.exe.pat) or "{REPLACED}" (game.pat)')
    return text


LAUNCHER = Option[str | None](
    "launcher",
    None,
    "The program that the game asks to finish an update. It is never run.",
    _launcher,
    section="update",
)
SUFFIX = Option[str | None]("suffix", None, "The ending of a downloaded file, such as .pat.", _suffix, section="update")
RULE = Option(
    "rule", APPENDED, "Whether the suffix is appended to a name or replaces its extension.", _rule, section="update"
)
EXTENSION = Option[str | None](
    "extension",
    None,
    "The extension that the suffix replaced (default: the existing file's).",
    _extension,
    section="update",
)

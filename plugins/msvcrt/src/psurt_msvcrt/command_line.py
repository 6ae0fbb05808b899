"""Splitting a command line into arguments, by Microsoft's rules."""

import re

_PROGRAM = re.compile(r'(?:"[^"]*"?|[^ \t"])*[ \t]*')
_TOKEN = re.compile(r'(\\*)"|[ \t]+|\\+|[^ \t\\"]+')


def after_program(line: str) -> str:
    """What `WinMain` gets."""
    return _PROGRAM.sub("", line, count=1)


def split(line: str, *, modern: bool) -> list[tuple[str, bool]]:
    """Each argument, and whether any of it was in quotes.

    Two quotes inside quotes give one. Since Visual C++ 2008, `modern`, the quoted part goes on after them.
    """
    rest = after_program(line)
    arguments = [(line[: len(line) - len(rest)].rstrip(" \t").replace('"', ""), True)]
    text: str | None = None
    inside = quoted = False
    at = 0
    while token := _TOKEN.match(rest, at):
        at, slashes = token.end(), token[1]
        if slashes is not None:
            text = (text or "") + "\\" * (len(slashes) // 2)
            if len(slashes) % 2:
                text += '"'
            elif inside and rest.startswith('"', at):
                text, at, inside = text + '"', at + 1, modern
            else:
                inside, quoted = not inside, True
        elif inside or token[0][0] not in " \t":
            text = (text or "") + token[0]
        elif text is not None:
            arguments.append((text, quoted))
            text, quoted = None, False
    return arguments if text is None else [*arguments, (text, quoted)]

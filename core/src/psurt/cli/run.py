"""`psurt run`."""

from pathlib import Path
from typing import Any

import click

from psurt.launcher import run_program
from psurt.plugins.host import PluginHost
from psurt.settings.options import Option, Options

_HELP = """Run a 32-bit Windows program. Everything after PROGRAM is passed to it.

The program starts in its own folder, and its exit code is psurt's. Unless --in-place is given, what
it writes there goes to a private copy.

\b
Examples:
  psurt run Game/game.exe
  psurt run --in-place --trace 'CreateFile*' tool.exe --its-own-flag
"""


def _flag(option: Option[Any], name: str) -> click.Option:
    if isinstance(option.default, bool):
        return click.Option([f"--{option.name}/--no-{option.name}", name], default=None, help=option.help)
    repeatable = isinstance(option.default, tuple)
    text = option.help + (" May be repeated." if repeatable else "")
    return click.Option([f"--{option.name}", name], multiple=repeatable, metavar=option.metavar, help=text)


def _parse(option: Option[Any], given: Any) -> object:
    if isinstance(given, tuple):
        return tuple(_parse(option, each) for each in given)
    try:
        return given if isinstance(given, bool) else option.parse(given)
    except ValueError as error:
        raise click.BadParameter(f"{given!r}: {error}.", param_hint=f"--{option.name}") from None


def run_command(host: PluginHost, started: float) -> click.Command:
    flags = {f"option_{index}": option for index, option in enumerate(host.options) if option.flag}

    def run(program: Path, arguments: tuple[str, ...], profile: Path | None, **given: Any) -> None:
        values: dict[Option[Any], object] = {}
        if profile:
            from psurt.settings.profile import read_profile

            values = read_profile(profile, host.options)
        values |= {flags[name]: _parse(flags[name], value) for name, value in given.items() if value not in (None, ())}
        raise SystemExit(run_program(host, program, arguments, Options(values), started))

    parameters = [
        click.Option(
            ["--profile"],
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Options in TOML. The command line wins.",
        ),
        *(_flag(option, name) for name, option in flags.items()),
        click.Argument(["program"], type=click.Path(path_type=Path, readable=False)),
        click.Argument(["arguments"], nargs=-1, type=click.UNPROCESSED, metavar="[ARGS]..."),
    ]
    return click.Command("run", {"allow_interspersed_args": False}, run, parameters, _HELP)

"""`psurt run`."""

from pathlib import Path
from typing import Any

import click

from psurt import games
from psurt.launcher import run_program
from psurt.plugins.host import PluginHost
from psurt.settings import builtin
from psurt.settings.options import Option, Options
from psurt.settings.profile import read_profile

_HELP = """Run a 32-bit Windows program, or a game that `psurt games add` set up. Everything
after PROGRAM is passed to it.

The program starts in its own folder, and its exit code is psurt's. Unless --in-place is given, what
it writes there goes to a private copy.

\b
Examples:
  psurt run Game/game.exe
  psurt run --in-place --trace 'CreateFile*' tool.exe --its-own-flag
"""


def _flag(option: Option[Any], name: str) -> click.Option:
    if isinstance(option.default, bool):
        opposite = option.name.removeprefix("no-") if option.name.startswith("no-") else f"no-{option.name}"
        return click.Option([f"--{option.name}/--{opposite}", name], default=None, help=option.help)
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

    def run(program: Path | None, arguments: tuple[str, ...], profile: str | None, **given: Any) -> None:
        if program and not profile and not program.is_file() and str(program) in games.own_profiles():
            program, profile = None, str(program)
        values = read_profile(games.find_profile(profile), host.options) if profile else {}
        values |= {flags[name]: _parse(flags[name], value) for name, value in given.items() if value not in (None, ())}
        options = Options(values)
        program = program or options[builtin.PROGRAM]
        if program is None:
            raise click.UsageError("Give a PROGRAM, the name of a game, or a profile that has a `program` key.")
        raise SystemExit(run_program(host, program, arguments or options[builtin.ARGUMENTS], options, started))

    parameters = [
        click.Option(["--profile"], metavar="FILE", help="Options in TOML, by file or name. The command line wins."),
        *(_flag(option, name) for name, option in flags.items()),
        click.Argument(["program"], required=False, type=click.Path(path_type=Path, readable=False)),
        click.Argument(["arguments"], nargs=-1, type=click.UNPROCESSED, metavar="[ARGS]..."),
    ]
    return click.Command("run", {"allow_interspersed_args": False}, run, parameters, _HELP)

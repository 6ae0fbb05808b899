"""`psurt check`."""

import json
import textwrap
from pathlib import Path
from typing import Any

import click

from psurt import games
from psurt.plugins.host import PluginHost
from psurt.settings import builtin
from psurt.settings.options import Options
from psurt.settings.profile import read_profile


def _render(report: dict[str, Any]) -> str:
    width = max(map(len, ["DLL", *report["dlls"]]))
    lines = [f"{'DLL':{width}}  Implemented  Inert  Missing  From"]
    for name, row in report["dlls"].items():
        counts = f"{len(row['implemented']):11}  {len(row['inert']):5}  {len(row['missing']):7}"
        lines.append(f"{name:{width}}  {counts}  {row['supplied_by'] or 'nothing: no plugin or file supplies it'}")
    for kind in ("inert", "missing"):
        listed = [f"{name}: {' '.join(row[kind])}" for name, row in report["dlls"].items() if row[kind]]
        if listed:
            lines += ["", "Inert, since doing nothing is correct:" if kind == "inert" else "Missing:"]
            lines += [textwrap.fill(each, 100, initial_indent="  ", subsequent_indent="    ") for each in listed]
    lines += ["", "{implemented} implemented, {inert} inert, {missing} missing.".format_map(report["totals"])]
    if report["totals"]["missing"]:
        lines.append("The program still starts. It stops only if it calls a missing function.")
    for name in report["packed"]:
        lines.append(f"{name} is packed, which hides its imports. Run it with --trap-missing and read the summary.")
    return "\n".join(lines + report["notes"])


def check_command(host: PluginHost) -> click.Command:
    @click.command()
    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @click.argument("program", type=click.Path(path_type=Path))
    def check(program: Path, as_json: bool) -> None:
        """Show which imports of PROGRAM, which may be a DLL, and of its DLLs are implemented, without running it.

        The report holds no paths, and is safe to share. DLLs that the program loads by name while
        it runs are not seen.
        """
        from psurt.report.compatibility import check_program

        options = Options()
        if not program.is_file() and str(program) in games.own_profiles():
            options = Options(read_profile(games.find_profile(str(program)), host.options))
        report = check_program(host, options[builtin.PROGRAM] or program, options)
        click.echo(json.dumps(report, indent=2) if as_json else _render(report))

    return check

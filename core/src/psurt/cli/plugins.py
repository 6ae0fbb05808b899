"""`psurt plugins`."""

import json
from pathlib import Path
from typing import Any

import click

from psurt.errors import PsurtError
from psurt.plugins.host import Plugin, PluginHost


def _describe(host: PluginHost, plugin: Plugin) -> dict[str, Any]:
    entries = host.catalog.entries_of(plugin.distribution)
    dlls = [dll for dll in map(host.catalog.load, dict.fromkeys(entry.name for entry in entries)) if dll]
    conflicts = [
        {
            "export": f"{dll.name}!{each.export}",
            "winner": each.winner,
            "loser": each.loser,
            "rule": "declared as a replacement" if each.declared else "its name sorts first",
        }
        for dll in dlls
        for each in dll.conflicts
        if plugin.distribution in (each.winner, each.loser)
    ]
    won = sum(list(dll.owners.values()).count(plugin.distribution) for dll in dlls)
    return {
        "distribution": plugin.distribution,
        "version": plugin.version,
        "dlls": [name for entry in entries for name in (entry.name, *entry.aliases)],
        "exports": won + sum(conflict["loser"] == plugin.distribution for conflict in conflicts),
        "conflicts": conflicts,
        "problems": plugin.problems,
    }


def _print_table(plugins: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for title in ("Plugin", "Version", "Exports"):
        table.add_column(title, no_wrap=True, justify="right" if title == "Exports" else "left")
    table.add_column("DLLs", overflow="fold")
    for each in plugins:
        dlls = " ".join(each["dlls"]) or ("(skipped)" if each["problems"] else "-")
        table.add_row(each["distribution"], each["version"], str(each["exports"]), dlls)
    Console(markup=False, highlight=False).print(table)
    for each in plugins:
        for conflict in each["conflicts"]:
            if conflict["winner"] == each["distribution"]:
                click.echo("{export}: {winner} wins over {loser} ({rule})".format_map(conflict))
        for problem in each["problems"]:
            click.echo(f"{each['distribution']} is skipped: {problem}")


def plugins_command(host: PluginHost) -> click.Group:
    @click.group()
    def plugins() -> None:
        """List the installed plugins, or build one's guest code."""

    @plugins.command("list")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    def list_plugins(as_json: bool) -> None:
        """Show each plugin's version, DLLs and number of exports.

        When two plugins claim one export, one that is declared as a replacement wins. Between
        equals, the plugin whose name sorts first wins.
        """
        described = [_describe(host, plugin) for plugin in host.plugins.values()]
        if as_json:
            click.echo(json.dumps(described, indent=2))
        else:
            _print_table(described)

    @plugins.command("build")
    @click.option("--check", is_flag=True, help="Build nothing, and fail if a built file is out of date.")
    @click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
    def build_guest_code(folders: tuple[Path, ...], check: bool) -> None:
        """Compile each folder's C and assembly into its built.json, with MinGW."""
        from psurt.toolchain.build import build, is_fresh

        for folder in folders:
            if not check:
                click.echo(build(folder))
            elif not is_fresh(folder):
                raise PsurtError(f"the guest code in {folder} is out of date. Run `psurt plugins build {folder}`.")

    return plugins

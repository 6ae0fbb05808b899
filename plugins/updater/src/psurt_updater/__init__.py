"""Stands in for a game's launcher: moves downloaded files into place and restarts the game."""

from typing import Any

from psurt.sdk import Launch, Option, Process, Run, hookimpl
from psurt_updater import journal, options


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return [options.LAUNCHER, options.SUFFIX, options.RULE, options.EXTENSION]


@hookimpl
def psurt_run_started(run: Run, launch: Launch) -> None:
    # An interrupted update is finished whatever this run's profile says.
    if run.options[options.LAUNCHER] or journal.location(run.files, run.data_dir).exists():
        from psurt_updater.updater import Updater

        run.service(Updater).start(launch)


@hookimpl
def psurt_process_started(process: Process) -> None:
    if updater := process.run.find("updater"):
        updater.note_start(process)


@hookimpl
def psurt_process_ended(run: Run) -> bool:
    updater = run.find("updater")
    return bool(updater and updater.serve_request())


@hookimpl
def psurt_summary(run: Run) -> dict[str, dict[str, Any]]:
    updater = run.find("updater")
    return {"update": updater.summary()} if updater else {}

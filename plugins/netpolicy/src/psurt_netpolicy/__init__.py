"""The one gate that all of a program's network traffic passes."""

from typing import TYPE_CHECKING, Any

from psurt.sdk import Option, Run, hookimpl
from psurt_netpolicy import options

if TYPE_CHECKING:
    from psurt_netpolicy.gate import Gate


def _gate(run: Run) -> "Gate":
    from psurt_netpolicy.gate import Gate

    return run.service(Gate)


@hookimpl
def psurt_options() -> list[Option[Any]]:
    return options.ALL


@hookimpl
def psurt_run_started(run: Run) -> None:
    # The guards must work before the program first touches the network.
    run.hot_keys[options.HOT_KEY] = lambda: _gate(run).switch_off(f"{options.HOT_KEY.title()} was pressed")
    if any(run.options[option] != option.default for option in options.ALL):
        _gate(run)


@hookimpl
def psurt_summary(run: Run) -> dict[str, dict[str, Any]] | None:
    gate = run.find("network")
    return {"network": gate.summary()} if gate else None

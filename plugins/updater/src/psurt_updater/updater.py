"""Takes the game's request for its launcher, and does the launcher's work once the game has exited."""

from typing import Any

from psurt.sdk import GuestPath, Launch, Process, PsurtError, Run, RunService, WinError
from psurt_kernel32.api.programs import Programs
from psurt_updater import journal
from psurt_updater.options import EXTENSION, LAUNCHER, REPLACED, RULE, SUFFIX
from psurt_updater.pending import Naming, Plan, make_plan


class Updater(RunService):
    name = "updater"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._journal = journal.location(run.files, run.data_dir)
        self._launch: Launch | None = None
        self._asked = False
        self._requests = self._starts = self._files = self._bytes = 0
        self._resumed = False
        self._left: list[str] = []

    def start(self, launch: Launch) -> None:
        self._launch = launch
        self.run.service(Programs).interceptors.append(self._intercept)
        if self._journal.exists():
            count = self._apply(None)
            self._resumed = True
            self.run.tell(f"finished an update of {_files(count)} that was interrupted.")

    def note_start(self, process: Process) -> None:
        self._starts += process.launch is self._launch

    def serve_request(self) -> bool:
        """Returns whether to start the game again."""
        asked, self._asked = self._asked, False
        if not asked:
            return False
        options = self.run.options
        suffix = options[SUFFIX]
        plan = (
            make_plan(self.run.files, Naming(suffix, options[RULE] == REPLACED, options[EXTENSION]))
            if suffix
            else Plan()
        )
        self._left = [str(path) for path in plan.problems]
        if plan.problems:
            path, problem = next(iter(plan.problems.items()))
            self.run.tell(f"the update was not applied, since {path} has no place to go: {problem}.")
            return False
        try:
            count = self._apply(plan) if plan.moves else 0
        except PsurtError as error:
            self.run.tell(str(error))
            return False
        done = (
            f"psurt moved {_files(count)} into place instead" if suffix else "[update] in the profile has no `suffix`"
        )
        self.run.tell(f"the game asked for {options[LAUNCHER]}; {done}.")
        return True

    def summary(self) -> dict[str, Any]:
        return {
            "requests": self._requests,
            "files": self._files,
            "bytes": self._bytes,
            "restarts": max(self._starts - 1, 0),
            "resumed": self._resumed,
            "not_applied": self._left,
        }

    def _intercept(self, process: Process, path: GuestPath) -> bool:
        """By name, in whatever folder, and under its 8.3 name too."""
        launcher, files = self.run.options[LAUNCHER], self.run.files
        name = files.info(path).path.name if files.exists(path) else path.name
        if launcher is None or GuestPath.fold(name) != GuestPath.fold(launcher):
            return False
        self._asked = True
        self._requests += 1
        return True

    def _apply(self, plan: Plan | None) -> int:
        files = self.run.files
        try:
            if plan:
                journal.begin(files, self._journal, plan.moves)
            moves = journal.finish(files, self._journal)
            self._bytes += sum(files.info(move.target).status.st_size for move in moves if files.exists(move.target))
        except (OSError, WinError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error).replace("_", " ").lower()
            raise PsurtError(
                f"cannot finish the game's update: {cause}. "
                f"Check that {self.run.data_dir} has room and can be written, and start the game again."
            ) from None
        self._files += len(moves)
        return len(moves)


def _files(count: int) -> str:
    return f"{count} file{'' if count == 1 else 's'}"

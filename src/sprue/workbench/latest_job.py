"""A job that is asked for again whenever a dialog's fields change. Only the last request counts."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, Literal, TypeVar

from sprue.core.arguments import Progress
from sprue.core.errors import SprueError
from sprue.workbench.actions import Notice
from sprue.workbench.jobs import Jobs, Step
from sprue.workspace.workspace import Workspace

T = TypeVar("T")
Work = Callable[[Workspace, Progress], T]
State = Literal["idle", "working", "done", "failed", "stale"]
"""A job is `stale` if a file has changed since it began."""

_SECONDS_BETWEEN_REPORTS = 0.2


class _Superseded(Exception):
    """Stops work, at its next report of progress, whose result is no longer wanted."""


class LatestJob(Generic[T]):
    """Runs one request at a time. A later request takes the place of all the earlier ones.

    The requests share one workspace until a file changes, so what one of them loads or keeps serves the next.
    """

    def __init__(self, name: str, jobs: Jobs, workspace: Workspace) -> None:
        self._name, self._jobs, self._workspace = name, jobs, workspace
        self.result: T | None = None
        """The last result, which answers the last request only while the state is `done`."""
        self._wanted: Work[T] | None = None
        self._is_answered = False
        self._error: SprueError | None = None
        self._own: Workspace | None = None
        self._generation = 0
        """The generation of the tab's workspace when the last work began."""
        self._progress: tuple[int, int] | None = None
        self._reported = 0.0

    @property
    def state(self) -> State:
        if self._wanted is None:
            return "idle"
        if not self._is_answered:
            return "working"
        if self._generation != self._workspace.generation:
            return "stale"
        return "failed" if self._error else "done"

    def request(self, work: Work[T]) -> None:
        """Run `work` in a thread, as soon as any earlier work has stopped."""
        self._wanted, self._is_answered, self._progress = work, False, None
        if self._name not in self._jobs.running:
            self._start(work)

    def cancel(self) -> None:
        """Drop the request, the result and all that was loaded."""
        self._wanted = self.result = self._own = None

    def panel(self) -> dict[str, Any]:
        """Return the state, with how much is done while it works, and the reason if it has failed."""
        state = self.state
        return {
            "state": state,
            "progress": self._progress if state == "working" else None,
            "error": Notice.of(self._error) if self._error and state == "failed" else None,
        }

    def _start(self, work: Work[T]) -> None:
        kept = self._own if self._generation == self._workspace.generation else None

        def run(new: Workspace) -> Step:
            own = kept or new
            try:
                return partial(self._finish, work, own, work(own, partial(self._advance, work)), None)
            except Exception as error:
                return partial(self._finish, work, own, None, error)

        self._generation = self._workspace.generation
        self._jobs.start(self._name, run)

    def _advance(self, work: Work[T], done: int, total: int) -> None:
        """Note progress. This runs in the job's thread."""
        if work is not self._wanted:
            raise _Superseded
        self._progress = done, total
        if (now := time.monotonic()) > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._jobs.later(lambda: None)

    def _finish(self, work: Work[T], own: Workspace, result: T | None, error: Exception | None) -> None:
        self._own = own if self._wanted else None
        if work is not self._wanted:
            if self._wanted:
                self._start(self._wanted)
            return
        self._is_answered, self.result = True, result
        if error is None or isinstance(error, SprueError):
            self._error = error
        else:
            self._error = SprueError("the work stopped unexpectedly", "the terminal has the details")
            raise error

"""Runs slow work, such as the check of the whole tree, in a thread and a workspace of its own."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from sprue.baking.tree_check import check_tree
from sprue.core.errors import SprueError
from sprue.workbench.actions import action
from sprue.workbench.problems import Problems
from sprue.workbench.viewer import Viewer
from sprue.workspace.workspace import Workspace

Step = Callable[[], dict[str, Any] | None]
"""The end of a job, which is run as a turn of the session. It may return part of a message."""


class Jobs:
    """A tab's running jobs. Each sees the drafts as they were when it started."""

    def __init__(self, viewer: Viewer, problems: Problems, later: Callable[[Step], None]) -> None:
        self._viewer, self._problems = viewer, problems
        self.later = later
        """Queues a step as a turn of the session. Any thread may call it."""
        self.running: set[str] = set()

    @action
    def check(self) -> None:
        def work(workspace: Workspace) -> Step:
            found = check_tree(workspace.baker).diagnostics
            return partial(self._problems.show, found, "the whole tree")

        self.start("check", work)

    def panel(self) -> list[str]:
        """Return the names of the jobs that are running."""
        return sorted(self.running)

    def start(self, name: str, work: Callable[[Workspace], Step]) -> None:
        """Run `work` in a thread, and then the step that it returns as a turn of the session."""
        project, drafts = self._viewer.workspace.project, self._viewer.workspace.tree.drafts

        def run() -> None:
            try:
                step = work(Workspace(project, drafts))
            except Exception as error:  # it is raised again in the session's turn, which reports it
                step = partial(_raise, error)
            self.later(partial(self._finish, name, step))

        if name in self.running:
            raise SprueError("that is running already")
        self.running.add(name)
        threading.Thread(target=run, name=name, daemon=True).start()

    def _finish(self, name: str, step: Step) -> dict[str, Any] | None:
        self.running.remove(name)
        return step()


def _raise(error: Exception) -> None:
    raise error

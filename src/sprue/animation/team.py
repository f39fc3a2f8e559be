"""The threads that help to pose a large mixer. `kernels.sharing` says how they divide the work."""

import os
import threading
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue

from sprue.core.arrays import Array
from sprue.kernels.sharing import Job, new_board, pose_shared


class Team:
    """The helpers of one process, which work for one caller at a time."""

    def __init__(self) -> None:
        self._inboxes: list[SimpleQueue[Job]] = []
        """Each holds the latest job, in case its helper has stopped waiting at the board."""
        self._board, self._lock = new_board(), threading.Lock()

    def pose(self, job: Job, threads: int) -> None:
        """Do a job on so many threads, this one among them."""
        if threads == 1:
            pose_shared(job, new_board(), False, 0)
            return
        with self._lock:
            for number in range(len(self._inboxes), threads - 1):
                self._inboxes.append(SimpleQueue())
                arguments = self._inboxes[number], self._board, number + 1
                threading.Thread(target=_help, args=arguments, name="sprue", daemon=True).start()
            for inbox in self._inboxes[: threads - 1]:
                if not inbox.empty():
                    with suppress(Empty):
                        inbox.get_nowait()
                inbox.put(job)
            pose_shared(job, self._board, False, threads - 1)


def team() -> Team:
    """Return this process's team."""
    return _team_of(os.getpid())


@cache
def _team_of(process: int) -> Team:
    """A fork has none of its parent's threads, and so gets a team of its own."""
    return Team()


def _help(inbox: SimpleQueue[Job], board: Array, number: int) -> None:
    while True:
        pose_shared(inbox.get(), board, True, number)

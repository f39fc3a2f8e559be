"""The threads that help to pose a large mixer. `kernels.sharing` says how they divide the work."""

import os
import threading
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np

from sprue.kernels.sharing import new_tally, pose_shares


class Team:
    """The helpers of one process, which work for one caller at a time."""

    def __init__(self) -> None:
        self._inboxes: list[SimpleQueue[tuple[Any, ...]]] = []
        self._posted, self._jobs, self._lock = np.zeros(1, np.int64), 0, threading.Lock()

    def pose(self, arguments: tuple[Any, ...], threads: int) -> None:
        """Call `pose_shares` on so many threads, this one among them. `arguments` end with `writing`."""
        if threads == 1:
            alone: Any = *arguments, new_tally(), np.zeros(1, np.int64), 0
            pose_shares(False, *alone)
            return
        with self._lock:
            while len(self._inboxes) < threads - 1:
                inbox: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
                threading.Thread(target=_help, args=(inbox,), name="sprue", daemon=True).start()
                self._inboxes.append(inbox)
            self._jobs += 1
            job: Any = *arguments, new_tally(), self._posted, self._jobs
            for inbox in self._inboxes[: threads - 1]:
                inbox.put(job)
            pose_shares(False, *job)


def team() -> Team:
    """Return this process's team."""
    return _team_of(os.getpid())


@cache
def _team_of(process: int) -> Team:
    """A fork has none of its parent's threads, and so gets a team of its own."""
    return Team()


def _help(inbox: SimpleQueue[tuple[Any, ...]]) -> None:
    while True:
        pose_shares(True, *inbox.get())

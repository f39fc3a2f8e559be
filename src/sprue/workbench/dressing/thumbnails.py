"""Draws the thumbnails that the page can see, off the session's thread and the latest request first."""

import time
from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from sprue.workbench.actions import action
from sprue.workbench.jobs import Jobs, Step
from sprue.workspace.thumbnails import Studio, Thumbnail
from sprue.workspace.workspace import Workspace

_JOB = "thumbnails"
_BATCH_SECONDS = 0.1
"""How long finished thumbnails wait for others. Each message costs the session a turn."""


class Thumbnails:
    """Sends `thumbnails` with a message: for each path, its picture or why it has none."""

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        self._workspace, self._jobs = workspace, jobs
        self._wanted: dict[str, str] = {}
        """The paths still to do, each with the version that the page has. Only the session sets it."""
        self._studio: Studio | None = None
        self._generation = -1
        self._is_used = False

    @action
    def want(self, paths: Annotated[list[tuple[str, str]], Meta(max_length=1000)]) -> None:
        """Ask for these paths, in place of all earlier ones. Each comes with the version that is known."""
        self._wanted, self._is_used = dict(paths), True
        self._start()

    def panel(self) -> int | None:
        """Return a number that changes when any file does, after which the page asks again."""
        return self._workspace.generation if self._is_used else None

    def _start(self) -> None:
        if self._generation != self._workspace.generation or not self._wanted:
            self._studio, self._generation = None, self._workspace.generation
        if self._wanted and _JOB not in self._jobs.running:
            self._jobs.start(_JOB, partial(self._draw_some, self._studio, self._generation))

    def _draw_some(self, studio: Studio | None, generation: int, workspace: Workspace) -> Step:
        studio, deadline = studio or Studio(workspace), time.monotonic() + _BATCH_SECONDS
        done: dict[str, Thumbnail] = {}
        while (path := next((path for path in self._wanted if path not in done), None)) is not None:
            done[path] = studio.thumbnail(path)
            if time.monotonic() > deadline:
                break
        return partial(self._deliver, studio, generation, done)

    def _deliver(self, studio: Studio, generation: int, done: dict[str, Thumbnail]) -> dict[str, Any] | None:
        if generation != self._workspace.generation:  # they may be out of date, and are still wanted
            self._start()
            return None
        rows = [_row(path, made, self._wanted.get(path)) for path, made in done.items()]
        self._wanted = {path: version for path, version in self._wanted.items() if path not in done}
        self._studio = None if studio.is_full else studio
        self._start()
        return {"thumbnails": rows}


def _row(path: str, made: Thumbnail, known: str | None) -> dict[str, Any]:
    picture = np.frombuffer(made.png, np.uint8) if made.png and made.version != known else None
    return {"path": path, "version": made.version, "png": picture, "fault": made.fault, "note": made.note}

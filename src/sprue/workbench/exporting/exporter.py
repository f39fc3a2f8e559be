"""The actions of the export dialog. It makes the files first, and then hands over those that it has shown."""

from functools import lru_cache
from typing import Any

import numpy as np

from sprue.api.sprites.marks import joint_owners
from sprue.core.errors import SprueError
from sprue.core.tree import suffix
from sprue.exporting.targets import TARGETS
from sprue.workbench.actions import action
from sprue.workbench.exporting import sheets
from sprue.workbench.exporting.downloads import Download, make
from sprue.workbench.exporting.options import Options
from sprue.workbench.exporting.subjects import exported_state
from sprue.workbench.jobs import Jobs
from sprue.workbench.latest_job import LatestJob
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import ViewState
from sprue.workbench.viewer import Viewer

_PALETTES, _MAY_BE_PALETTES = (".gpl", ".hex", ".pal"), (".png", ".txt")


class Exporter:
    """Makes files of what a tab shows, with its unsaved edits, for the browser to save."""

    def __init__(self, viewer: Viewer, jobs: Jobs) -> None:
        self._viewer, self._jobs = viewer, jobs
        self.job = LatestJob[Download]("export", jobs, viewer.workspace)
        self._asked: ViewState | None = None
        self._choices: dict[str, Any] | None = None
        self._sheet = ""
        self._reel = lru_cache(1)(_reel)

    @action
    def open(self) -> None:
        """Work out what the dialog's fields offer."""
        workspace, top = self._viewer.workspace, self._shown().top
        engine, paths = workspace.library.settings.engine, workspace.tree.paths(*_PALETTES, *_MAY_BE_PALETTES)
        self._choices = {
            "targets": [*TARGETS],
            "joints": sorted(joint_owners(top), key=str.casefold),
            "palettes": [path for path in paths if suffix(path) in _PALETTES],
            "images": [path for path in paths if suffix(path) in _MAY_BE_PALETTES],
            "height": float(np.ptp([each.bounds()[:, 1] for each in top.walk()])),
            "scale": engine.pixels_per_unit,
            "camera_angle": engine.camera_angle,
        }

    @action
    def preview(self, options: Options) -> None:
        """Start making the files, in place of any that were asked for earlier."""
        state = self._asked = exported_state(self._viewer.state, self._shown())
        self.job.request(lambda workspace, progress: make(workspace, state, options, progress))

    @action
    def watch(self, sheet: str) -> None:
        """Choose the sprite sheet that the preview plays."""
        self._sheet = sheet

    @action
    def download(self) -> None:
        """Send the files whose figures the dialog shows."""
        is_current = self._asked == exported_state(self._viewer.state, self._shown())
        if not (self.job.result and self.job.state == "done" and is_current):
            raise SprueError("there is nothing to download yet", "wait for the figures")
        made = self.job.result
        file = {"name": made.name, "data": np.frombuffer(made.data, np.uint8)}
        self._jobs.later(lambda: {"download": file})

    @action
    def close(self) -> None:
        """Stop any work, and let go of the files."""
        self.job.cancel()
        self._choices = None
        self._reel.cache_clear()

    def panel(self) -> dict[str, Any]:
        """Return the fields' choices and the last result. The job's own panel says if that is current."""
        made = self.job.result
        reel = made and self._reel(made, self._sheet)
        return {"choices": self._choices, "result": made and made.summary, "reel": reel}

    def _shown(self) -> Preview:
        if self._viewer.preview is None:
            raise self._viewer.failure or SprueError("nothing is open")
        return self._viewer.preview


def _reel(made: Download, sheet: str) -> dict[str, Any] | None:
    """Return the sheet of this name for the page to play, or else the first one, if there is any."""
    names = [row["sheet"] for row in made.figures.get("sheets", ())]
    return sheets.reel(made.files, sheet if sheet in names else names[0]) if names else None

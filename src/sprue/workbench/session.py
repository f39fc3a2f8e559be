"""One tab. It takes a request or a change on disk, and answers with what the page must now show."""

import logging
from collections.abc import Callable
from typing import Any

import msgspec

from sprue.core.errors import SprueError
from sprue.workbench.actions import Notice, Question, Request, perform
from sprue.workbench.builders import ModelBuilder, ObjectBuilder
from sprue.workbench.edits import Edits
from sprue.workbench.fitter import Fitter
from sprue.workbench.jobs import Jobs
from sprue.workbench.overlays import figures
from sprue.workbench.panels import attributes, layers, parts
from sprue.workbench.panels.browser import shelf
from sprue.workbench.problems import Problems
from sprue.workbench.scene_encoder import SceneEncoder
from sprue.workbench.viewer import Viewer
from sprue.workspace.project import Project
from sprue.workspace.workspace import Workspace

Message = dict[str, Any]
Turn = Callable[[], Message]

_POSING = ("view.tick", "view.seek")
"""Actions that come many times a second, and change no panel unless a visibility track does."""


class Session:
    """Its methods, and the turns that it hands to `later`, must be called one at a time."""

    def __init__(self, project: Project, later: Callable[[Turn], None]) -> None:
        """`later` may be called from any thread."""
        self._later = later
        self.workspace = Workspace(project)
        self.viewer = Viewer(self.workspace)
        self._projector = SceneEncoder()
        self._edits = Edits(self.viewer)
        self._problems = Problems(self.viewer, self._projector.textures)
        self._fitter = Fitter(self.viewer, self._edits)
        self._jobs = Jobs(self.viewer, self._problems, lambda step: later(lambda: self._turn(step)))
        self._builders = {
            "type": ModelBuilder(self.viewer, self._edits),
            "object": ObjectBuilder(self.viewer, self._edits),
        }
        self._owners = {"view": self.viewer, "edits": self._edits, "fit": self._fitter, "jobs": self._jobs}
        self._owners |= self._builders
        self._sent: dict[str, object] = {}

    def handle(self, text: str) -> Message:
        """Answer a request, given as JSON. Only such an answer has `succeeded`."""
        try:
            request = msgspec.json.decode(text, type=Request)
        except msgspec.DecodeError as error:
            return {"succeeded": False, "notice": Notice(f"that is no request: {error}", tone="error")}

        def step() -> Message:
            try:
                return {"succeeded": True, "notice": perform(self._owners, request)}
            except Question as question:
                return {"question": question.dialog(request)}

        return {"succeeded": False} | self._turn(step, only_posing=request.action in _POSING)

    def files_changed(self, paths: set[str]) -> Message:
        """Show what has been saved."""
        return self._turn(lambda: self._edits.files_changed(paths))

    def _turn(self, step: Callable[[], Message | None], *, only_posing: bool = False) -> Message:
        message = _guarded(step)
        message |= _guarded(self._picture)
        message |= _guarded(lambda: self._changed_panels(only_posing and "scene" not in message))
        if self._problems.is_due:
            self._later(self._judge)
        return message

    def _judge(self) -> Message:
        return _guarded(self._problems.judge) | _guarded(lambda: self._changed_panels(False))

    def _picture(self) -> Message:
        preview = self.viewer.preview
        message = self._projector.project(preview)
        message["frame"] |= {"gizmo": self._fitter.gizmo(), **figures(preview, self.viewer.look.overlays)}
        return message

    def _changed_panels(self, only_posing: bool) -> Message:
        panels = {"view": self.viewer.panel()} | ({} if only_posing else self._panels())
        changed = {name: data for name, data in panels.items() if self._sent.get(name, ...) != data}
        self._sent |= changed
        return {"panels": changed}

    def _panels(self) -> dict[str, Any]:
        preview, builder = self.viewer.preview, self._builders.get(self.viewer.look.kind or "")
        panels = {
            "shelf": shelf(self.workspace),
            "layers": layers.layers(self.workspace, preview) if preview else [],
            "worn": layers.worn(preview) if preview else {},
            "animations": list(layers.animations(preview)) if preview else [],
            "parts": parts.panel(preview),
            "trial": attributes.panel(preview),
            "fit": self._fitter.panel(),
            "builder": builder and builder.panel(),
            "edits": self._edits.panel(),
            "jobs": sorted(self._jobs.running),
        }
        return panels if self._problems.is_due else panels | {"problems": self._problems.panel()}


def _guarded(step: Callable[[], Message | None]) -> Message:
    """Whatever goes wrong, the tab lives on with its unsaved edits."""
    try:
        return step() or {}
    except SprueError as error:
        return {"notice": Notice.of(error)}
    except Exception as error:
        logging.getLogger("sprue").exception("the workbench failed")
        return {"notice": Notice(f"Sprue failed: {error!r}", "the terminal has the details", "error")}

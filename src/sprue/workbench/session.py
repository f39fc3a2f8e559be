"""The server's side of one tab. It answers each call or change on disk with what the page must show."""

import logging
from collections.abc import Callable
from typing import Any

from sprue.core.errors import SprueError
from sprue.workbench import attributes, dressing, exporting, motion, starting
from sprue.workbench.actions import ActionCall, Notice, Question, is_posing, perform
from sprue.workbench.builders.models import ModelBuilder
from sprue.workbench.builders.objects import ObjectBuilder
from sprue.workbench.edits import Edits
from sprue.workbench.fitter import Fitter
from sprue.workbench.jobs import Jobs
from sprue.workbench.overlays import outlines
from sprue.workbench.panels import browser, layers, morphs, parts
from sprue.workbench.problems import Problems
from sprue.workbench.scene_encoder import SceneEncoder
from sprue.workbench.viewer import Viewer
from sprue.workspace.project import Project
from sprue.workspace.workspace import Workspace

Message = dict[str, Any]
Turn = Callable[[], Message]


class Session:
    """The state of one tab. Its methods, and the turns that it gives to `later`, must run one at a time.

    The page calls the actions of *owners* by name. What an owner's `panel()` returns is sent under that name
    whenever it changes, and what its `frame()` returns is sent with every pose.
    """

    def __init__(self, project: Project, later: Callable[[Turn], None]) -> None:
        """Open a workspace. `later` queues a turn, and must be safe to call from any thread."""
        self._later = later
        self.workspace = Workspace(project)
        self.viewer = Viewer(self.workspace)
        self._encoder = SceneEncoder()
        self._edits = Edits(self.viewer)
        self._problems = Problems(self.viewer, self._encoder.textures)
        self._fitter = Fitter(self.viewer, self._edits)
        self._jobs = Jobs(self.viewer, self._problems, lambda step: later(lambda: self._turn(step)))
        self._builders = {
            "type": ModelBuilder(self.viewer, self._edits),
            "object": ObjectBuilder(self.viewer, self._edits),
        }
        self._tools: dict[str, Any] = {"edits": self._edits, "fit": self._fitter, "jobs": self._jobs}
        for package in (dressing, exporting, motion, starting):
            self._tools |= package.owners(self.viewer, self._edits, self._jobs)
        self._owners = {"view": self.viewer, "problems": self._problems, **self._builders, **self._tools}
        self._sent: dict[str, object] = {}

    def handle(self, text: str) -> Message:
        """Perform an action, given as JSON, and return the answer. No other message has `succeeded`."""
        try:
            call = ActionCall.read(text)
        except (ValueError, RecursionError) as error:
            return {"succeeded": False, "notice": Notice(f"that is no call: {error}", tone="error")}

        def step() -> Message:
            try:
                return {"succeeded": True, "notice": perform(self._owners, call)}
            except Question as question:
                return {"question": question.dialog(call)}

        return {"succeeded": False} | self._turn(step, only_posing=is_posing(self._owners, call))

    def files_changed(self, paths: set[str]) -> Message:
        """Return the message that shows files which were saved under the root."""
        return self._turn(lambda: self._edits.files_changed(paths))

    def close(self) -> None:
        """Leave the unsaved edits to the next tab."""
        self._edits.journal.close()

    def _turn(self, step: Callable[[], Message | None], *, only_posing: bool = False) -> Message:
        message = _guarded(step)
        message |= _guarded(self._picture)
        message |= _guarded(lambda: self._changed_panels(only_posing and "scene" not in message))
        if self._problems.is_due:
            self._later(self._check)
        return message

    def _check(self) -> Message:
        return _guarded(self._problems.check) | _guarded(lambda: self._changed_panels(False))

    def _picture(self) -> Message:
        preview = self.viewer.preview
        message = self._encoder.encode(preview)
        message["frame"] |= {"gizmo": self._fitter.gizmo(), **outlines(preview, self.viewer.state.overlays)}
        message["frame"] |= self._from_tools("frame")
        return message

    def _changed_panels(self, only_posing: bool) -> Message:
        panels = {"view": self.viewer.panel()} | ({} if only_posing else self._panels())
        changed = {name: data for name, data in panels.items() if self._sent.get(name, ...) != data}
        self._sent |= changed
        return {"panels": changed}

    def _panels(self) -> dict[str, Any]:
        preview, builder = self.viewer.preview, self._builders.get(self.viewer.state.kind or "")
        panels = {
            "browser": browser.panel(self.workspace),
            "layers": layers.layers(self.workspace, preview) if preview else [],
            "worn": layers.worn(preview) if preview else {},
            "animations": list(layers.animations(preview)) if preview else [],
            "morphs": morphs.panel(preview, self.viewer.state),
            "parts": parts.panel(preview),
            "attributes": attributes.panel(preview),
            "builder": builder and builder.panel(),
            **self._from_tools("panel"),
        }
        return panels if self._problems.is_due else panels | {"problems": self._problems.panel()}

    def _from_tools(self, method: str) -> dict[str, Any]:
        return {name: getattr(tool, method)() for name, tool in self._tools.items() if hasattr(tool, method)}


def _guarded(step: Callable[[], Message | None]) -> Message:
    """Run a step, and turn any error into a notice, so that the tab keeps its unsaved edits."""
    try:
        return step() or {}
    except SprueError as error:
        return {"notice": Notice.of(error)}
    except Exception as error:
        logging.getLogger("sprue").exception("the workbench failed")
        return {"notice": Notice(f"Sprue failed: {error!r}", "the terminal has the details", "error")}

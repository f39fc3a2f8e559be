"""The server's side of one tab. It answers each call or change on disk with what the page must show."""

import logging
from collections.abc import Callable, Iterable, Mapping
from functools import partial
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
        viewer, edits = self.viewer, self._edits
        jobs = Jobs(viewer, self._problems, lambda step: later(lambda: self._turn(step)))
        fitter = Fitter(viewer, edits)
        owners: dict[str, Any] = {"view": viewer, "edits": edits, "problems": self._problems, "jobs": jobs}
        owners["fit"] = fitter
        for package in (dressing, exporting, motion, starting):
            owners |= package.owners(viewer, edits, jobs)
        builders = {"type": ModelBuilder(viewer, edits), "object": ObjectBuilder(viewer, edits)}
        self._owners = owners | builders
        self._frames = _methods(owners, "frame") | {"gizmo": fitter.gizmo}
        self._panels = _methods(owners, "panel") | _views(viewer)
        self._panels["builder"] = lambda: (found := builders.get(viewer.state.kind or "")) and found.panel()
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
        message |= self._changed_panels(["view"] if only_posing and "scene" not in message else self._panels)
        if self._problems.is_due:
            self._later(self._check)
        return message

    def _check(self) -> Message:
        return _guarded(self._problems.check) | self._changed_panels(["problems"])

    def _picture(self) -> Message:
        preview = self.viewer.preview
        message = self._encoder.encode(preview)
        message["frame"] |= outlines(preview, self.viewer.state.overlays)
        message["frame"] |= {name: frame() for name, frame in self._frames.items()}
        return message

    def _changed_panels(self, names: Iterable[str]) -> Message:
        """Return those of some panels that the page lacks. One that fails does not hold back the others."""
        changed: dict[str, object] = {}

        def update(name: str) -> None:
            data = self._panels[name]()
            if self._sent.get(name, ...) != data:
                self._sent[name] = changed[name] = data

        message: Message = {"panels": changed}
        for name in names:
            if name != "problems" or not self._problems.is_due:
                message |= _guarded(partial(update, name))
        return message


def _methods(owners: Mapping[str, object], method: str) -> dict[str, Callable[[], object]]:
    """Return the method of this name of each owner that has one."""
    return {name: getattr(owner, method) for name, owner in owners.items() if hasattr(owner, method)}


def _views(viewer: Viewer) -> dict[str, Callable[[], object]]:
    """Return what makes each panel that has no actions of its own."""
    return {
        "browser": lambda: browser.panel(viewer.workspace),
        "layers": lambda: layers.layers(viewer.workspace, viewer.preview) if viewer.preview else [],
        "worn": lambda: layers.worn(viewer.preview) if viewer.preview else {},
        "animations": lambda: list(layers.animations(viewer.preview)) if viewer.preview else [],
        "morphs": lambda: morphs.panel(viewer.preview, viewer.state),
        "parts": lambda: parts.panel(viewer.preview),
        "attributes": lambda: attributes.panel(viewer.preview),
    }


def _guarded(step: Callable[[], Message | None]) -> Message:
    """Run a step, and turn any error into a notice, so that the tab keeps its unsaved edits."""
    try:
        return step() or {}
    except SprueError as error:
        return {"notice": Notice.of(error)}
    except Exception as error:
        logging.getLogger("sprue").exception("the workbench failed")
        return {"notice": Notice(f"Sprue failed: {error!r}", "the terminal has the details", "error")}

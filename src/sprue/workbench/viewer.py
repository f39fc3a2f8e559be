"""A tab's look and its preview, with the actions that change them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sprue.core.errors import SprueError
from sprue.workbench.actions import action
from sprue.workbench.panels.browser import first_subject
from sprue.workbench.panels.layers import first_outfit
from sprue.workbench.preview import FRONT, Preview
from sprue.workbench.view_state import Degrees, Gait, Kind, Overlay, Seconds, Seed, Speed, ViewState
from sprue.workspace.workspace import Workspace


class Viewer:
    """While its subject cannot be loaded, the last preview of it that could stays on show."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.look = ViewState()
        self.preview: Preview | None = None
        self.failure: SprueError | None = None
        """Why the preview is missing or out of date."""
        self.unmet: list[SprueError] = []
        """What the look asks for, and the subject cannot do."""

    def reload(self) -> None:
        """Make the preview again from the files as they are now, at the same moment of its animation."""
        before = self.preview
        try:
            preview = Preview(self.workspace, self.look) if self.look.kind else None
            self.unmet = self._arrange(preview) if preview else []
        except SprueError as error:
            self.failure = error
            return
        if preview and before:
            preview.keep_time(before)
        self.preview, self.failure = preview, None

    def show(self, look: ViewState) -> None:
        """Start afresh."""
        self.look, self.preview, self.unmet = look, None, []
        self.reload()

    @action
    def restore(self, query: str) -> None:
        """Show what the page's address says, or else the first thing in the tree, dressed."""
        look = ViewState()
        try:
            look = ViewState.from_query(query)
        finally:
            self.show(look if look.kind else look.but(**first_subject(self.workspace)))
        if look == ViewState() and self.preview and self.look.kind == "model":
            with suppress(SprueError):  # then it stays as it is, and the problems panel says why
                self.wear(first_outfit(self.preview))

    @action
    def open(self, kind: Kind, name: str) -> None:
        self.show(ViewState(kind, name, speed=self.look.speed, overlays=self.look.overlays))

    @action
    def wear(self, layers: dict[int, int]) -> None:
        """Change some layers, and keep the others."""
        worn = sorted((self.look.layers | layers).items())
        scripted = self.look.kind != "model"  # there a 0 takes off what a script has put on
        self._change(Preview.dress, layers={layer: value for layer, value in worn if value or scripted})

    @action
    def play(self, anim: str | None, clip: str | None, part: str | None) -> None:
        self._change(Preview.play, anim=anim, clip=clip, part=part, time=None)
        self.unmet = []

    @action
    def pause(self, paused: bool) -> None:
        if self.preview and not paused and not self.preview.is_animated:
            self.preview.seek(0)
        self.look = self.look.but(time=round(self.preview.time, 4) if self.preview and paused else None)

    @action
    def seek(self, seconds: float) -> None:
        """Pause at a time. One beyond either end of the clip comes round again."""
        if self.preview and (duration := self.preview.lead.duration):
            self.preview.seek(seconds if 0 <= seconds <= duration else seconds % duration)
            self.pause(True)

    @action
    def tick(self, seconds: Seconds) -> None:
        if self.preview and self.look.time is None:
            self.preview.top.update(seconds * self.look.speed)

    @action
    def speed(self, speed: Speed) -> None:
        self.look = self.look.but(speed=speed)

    @action
    def look_to(self, degrees: Degrees) -> None:
        """A model that cannot twist turns as a whole."""
        move = self.look.move if self._can_twist else degrees % 360
        self._change(Preview.steer, look=degrees % 360, move=move)

    @action
    def move_to(self, degrees: Degrees) -> None:
        """The look turns along, unless it has been set apart."""
        apart = self._can_twist and self.look.look != self.look.move
        self._change(Preview.steer, look=self.look.look if apart else degrees % 360, move=degrees % 360)

    @action
    def gait(self, gait: Gait) -> None:
        directions = {"look": FRONT, "move": FRONT} if self.look.look is self.look.move is None else {}
        self._change(Preview.steer, gait=gait, time=None, **directions)

    @action
    def face_front(self) -> None:
        self.look = self.look.but(look=None, move=None, gait="stand")
        self.reload()

    @action
    def overlay(self, name: Overlay, on: bool) -> None:
        others = tuple(overlay for overlay in self.look.overlays if overlay != name)
        self.look = self.look.but(overlays=(*others, name) if on else others)

    @action
    def seed(self, seed: Seed) -> None:
        self.look = self.look.but(seed=seed)
        self.reload()

    @action
    def assign(self, path: str, text: str) -> None:
        """Try a value on the Entity on show, and let it play what its watches ask for."""
        changes = {"values": self.look.values | {path: text}, "anim": None, "clip": None, "part": None}
        self._change(lambda preview, _: preview.assign(path, text), time=None, **changes)

    @action
    def respawn(self) -> None:
        """Drop the values that were tried."""
        self.look = self.look.but(values={}, anim=None, clip=None, part=None)
        self.reload()

    def panel(self) -> dict[str, Any]:
        """The look, and what can be done with it."""
        preview, look = self.preview, self.look
        is_animated = bool(preview and preview.is_animated)
        trouble = "Showing the last good version" if preview else "This cannot be shown"
        return {
            **{name: getattr(look, name) for name in look.__struct_fields__},
            "query": look.query,
            "look": FRONT if look.look is None else look.look,
            "move": FRONT if look.move is None else look.move,
            "is_shown": preview is not None,
            "is_playing": is_animated and look.time is None,
            "can_play": is_animated or bool(preview and preview.lead.finished),
            "can_twist": self._can_twist,
            "camera_angle": self.workspace.library.settings.engine.camera_angle,
            "banner": f"{trouble}: see the problems below." if self.failure else "",
        }

    @property
    def _can_twist(self) -> bool:
        return bool(self.preview and self.preview.top.model.definition.rotation_bone)

    def _change(self, apply: Callable[[Preview, ViewState], None], **changes: Any) -> None:
        """The look changes only if the preview can follow."""
        look = self.look.but(**changes)
        if self.preview:
            apply(self.preview, look)
        self.look = look

    def _arrange(self, preview: Preview) -> list[SprueError]:
        """A clip or an attribute that has gone does not keep the model off the screen."""
        preview.dress(self.look)
        look = self.look = preview.with_opening(self.look)
        steps = [partial(preview.assign, path, text) for path, text in look.values.items()]
        unmet = []
        for step in (*steps, partial(preview.play, look), partial(preview.steer, look)):
            try:
                step()
            except SprueError as error:
                unmet.append(error)
        preview.seek(look.time or 0.0)
        return unmet

"""A tab's view state and its preview, with the actions that change them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from sprue.core.errors import SprueError
from sprue.fo3d import is_description
from sprue.workbench.actions import Notice, action, posing_action
from sprue.workbench.mix import Mix
from sprue.workbench.panels.browser import first_subject
from sprue.workbench.panels.layers import first_outfit
from sprue.workbench.preview import FRONT, Preview
from sprue.workbench.view_state import Degrees, Gait, Kind, Overlay, Seconds, Seed, Speed, ViewState, Weight
from sprue.workspace.workspace import Workspace


class Viewer:
    """Keeps the preview in step with the state. While a subject fails to load, its last good one stays."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.state = ViewState()
        self.preview: Preview | None = None
        self.failure: SprueError | None = None
        """Why the preview is missing or out of date."""
        self.unmet: list[SprueError] = []
        """The errors from each thing that the state asks for and the subject cannot do."""
        self._left: dict[tuple[Kind | None, str], ViewState] = {}
        """How each subject was shown when another was opened, the latest last."""

    def reload(self) -> None:
        """Make the preview again from the files as they are now, at the same moment of its animation."""
        before = self.preview
        try:
            preview = Preview(self.workspace, self.state) if self.state.kind else None
            self.state = preview.with_default_animation(self.state) if preview else self.state
            self.unmet = preview.arrange(self.workspace, self.state) if preview else []
        except SprueError as error:
            self.failure = error
            self._compare_despite_failure()
            return
        if preview and before:
            preview.keep_time(before)
            if self.state.time is not None and round(preview.time, 4) != self.state.time:
                preview.seek(self.state.time)  # the earlier preview could not play the animation
        self.preview, self.failure = preview, None

    def show(self, state: ViewState) -> None:
        """Drop the preview, and make one for a new state."""
        left = self.state
        if self.preview or self.exists(left):
            self._left.pop((left.kind, left.name), None)
            self._left[left.kind, left.name] = left
        self.state, self.preview, self.unmet = state, None, []
        self.reload()

    def go_back(self) -> None:
        """Show the latest subject that was left and still exists, or else the first thing in the tree."""
        if earlier := [state for state in self._left.values() if self.exists(state)]:
            self.show(earlier[-1])
        else:
            self.restore("")

    def exists(self, state: ViewState) -> bool:
        """Return whether the file or the declaration that a state names is there."""
        if state.kind in ("type", "object"):
            return state.declaration(self.workspace.registry) is not None
        return self.workspace.tree.exists(state.name)

    @property
    def has_description(self) -> bool:
        """Whether a description is open and exists, however faulty it is."""
        return self.state.kind == "model" and is_description(self.state.name) and self.exists(self.state)

    @action
    def restore(self, query: str) -> Notice | None:
        """Show what the page's address says, or else the first thing in the tree, dressed.

        The view stays if the address names something that was open and is gone, as after Back from a rename.
        """
        try:
            state = ViewState.from_query(query, self.workspace.library.settings)
        except SprueError:
            self.show(ViewState().but(**first_subject(self.workspace)))
            raise
        if state.kind and not self.exists(state) and (state.kind, state.name) in self._left:
            return Notice(f"{state.name} has been renamed or deleted")
        self.show(state if state.kind else state.but(**first_subject(self.workspace)))
        if state == ViewState():
            self._wear_first_outfit()
        return None

    @action
    def open(self, kind: Kind, name: str) -> None:
        """Show a subject as it was left, or else in the first value of each named layer."""
        if (kind, name) == (self.state.kind, self.state.name):
            return
        left = self._left.get((kind, name))
        self.show((left or ViewState(kind, name)).but(speed=self.state.speed, overlays=self.state.overlays))
        if left is None:
            self._wear_first_outfit()

    @action
    def wear(self, layers: dict[int, int]) -> None:
        """Change some layers, and keep the others."""
        worn = sorted((self.state.layers | layers).items())
        scripted = self.state.kind != "model"  # on an Entity, a 0 takes off what a script has put on
        self._change(Preview.dress, layers={layer: value for layer, value in worn if value or scripted})

    @posing_action
    def morph(self, name: str, weight: Weight) -> None:
        """Hold a morph target at a weight, whatever the clips and the `Morph` lines say."""
        self._change(Preview.hold_morphs, morphs=self.state.morphs | {name: weight})

    @action
    def release_morphs(self, names: list[str]) -> None:
        """Hand some morph targets back to the clips and the `Morph` lines."""
        morphs = {name: weight for name, weight in self.state.morphs.items() if name not in names}
        self._change(Preview.hold_morphs, morphs=morphs)

    @action
    def play(self, anim: str | None, clip: str | None, part: str | None) -> None:
        """Play an animation from its start, in place of any blend space."""
        self._change(Preview.play, anim=anim, clip=clip, part=part, time=None)
        if self.state.mix.blend:
            self.try_mix(self.state.mix.without_blend())
        self.unmet = []

    @action
    def pause(self, paused: bool) -> None:
        if self.preview and not paused and not self.preview.is_animated:
            self.preview.seek(0)
        self.state = self.state.but(time=round(self.preview.time, 4) if self.preview and paused else None)

    @posing_action
    def seek(self, seconds: float) -> None:
        """Pause at a time. A time beyond either end of the clip wraps around."""
        if self.preview and (duration := self.preview.duration):
            self.preview.seek(seconds if 0 <= seconds <= duration else seconds % duration)
            self.pause(True)

    @posing_action
    def tick(self, seconds: Seconds) -> None:
        if self.preview and self.state.time is None:
            self.preview.advance(seconds * self.state.speed)

    @action
    def speed(self, speed: Speed) -> None:
        self.state = self.state.but(speed=speed)

    @action
    def look_to(self, degrees: Degrees) -> None:
        """Set the look direction. A model that cannot twist turns as a whole."""
        move = self.state.move if self._can_twist else degrees % 360
        self._change(Preview.steer, look=degrees % 360, move=move)

    @action
    def move_to(self, degrees: Degrees) -> None:
        """Set the move direction. The look direction follows, unless it has been set apart."""
        apart = self._can_twist and self.state.look != self.state.move
        self._change(Preview.steer, look=self.state.look if apart else degrees % 360, move=degrees % 360)

    @action
    def gait(self, gait: Gait) -> None:
        directions = {"look": FRONT, "move": FRONT} if self.state.look is self.state.move is None else {}
        self._change(Preview.steer, gait=gait, time=None, **directions)

    @action
    def face_front(self) -> None:
        self.state = self.state.but(look=None, move=None, gait="stand")
        self.reload()

    @action
    def overlay(self, name: Overlay, on: bool) -> None:
        others = tuple(overlay for overlay in self.state.overlays if overlay != name)
        self.state = self.state.but(overlays=(*others, name) if on else others)

    @action
    def seed(self, seed: Seed) -> None:
        self.state = self.state.but(seed=seed)
        self.reload()

    @action
    def assign(self, path: str, text: str) -> None:
        """Try a value on the Entity, and let it play what its watches ask for."""
        changes = {"values": self.state.values | {path: text}, "anim": None, "clip": None, "part": None}
        self._change(lambda preview, _: preview.assign(path, text), time=None, **changes)

    @action
    def respawn(self) -> None:
        """Spawn the Entity again, without the values that were tried."""
        self.state = self.state.but(values={}, anim=None, clip=None, part=None)
        self.reload()

    def compare(self, source: str | None) -> None:
        """Stand a file of clips beside the model, or take it away."""
        if self.failure:
            self.state = self.state.but(source=source)
            self._compare_despite_failure()
        else:
            self._change(lambda preview, state: preview.compare(self.workspace, state), source=source)

    def try_mix(self, mix: Mix) -> None:
        """Give the model another mix, or raise a `SprueError` and keep the present one."""
        before = self.state.mix
        self._change(lambda preview, state: preview.remix(before, state), mix=mix)
        if self.unmet and mix.names != before.names:
            self.reload()
        if self.state.time is not None and self.preview:
            self.pause(True)  # a blend's cycle may have another length now

    def panel(self) -> dict[str, Any]:
        """Return the state, and what can be done with it."""
        preview, state = self.preview, self.state
        is_animated = bool(preview and preview.is_animated)
        trouble = "Showing the last good version" if preview else "This cannot be shown"
        if preview and preview.top.model.is_bare and is_description(state.name):
            trouble = "Showing only the mesh"
        return {
            **{name: getattr(state, name) for name in state.__struct_fields__},
            "query": state.query,
            "mix": msgspec.structs.asdict(state.mix),
            "look": FRONT if state.look is None else state.look,
            "move": FRONT if state.move is None else state.move,
            "is_description": state.kind == "model" and is_description(state.name),
            "is_shown": preview is not None,
            "is_playing": is_animated and state.time is None,
            "can_play": is_animated or bool(preview and preview.timed.finished),
            "can_twist": self._can_twist,
            "camera_angle": self.workspace.library.settings.engine.camera_angle,
            "banner": f"{trouble}: see the problems below." if self.failure else "",
        }

    @property
    def _can_twist(self) -> bool:
        return bool(self.preview and self.preview.top.model.definition.rotation_bone)

    def _compare_despite_failure(self) -> None:
        """Show the `source` beside the last good model, or its bare mesh: the bone map may be the fault."""
        with suppress(SprueError):
            if self.state.source and not self.preview:
                mesh = self.workspace.baker.resolve(self.state.name).mesh_path
                self.preview = Preview(self.workspace, ViewState("model", mesh)) if mesh else None
            if self.preview:
                self.preview.source = None
                self.preview.compare(self.workspace, self.state)

    def _wear_first_outfit(self) -> None:
        if self.preview and self.state.kind == "model":
            with suppress(SprueError):  # then it stays as it is, and the problems panel says why
                self.wear(first_outfit(self.preview))

    def _change(self, apply: Callable[[Preview, ViewState], None], **changes: Any) -> None:
        """Change some fields of the state, but only if `apply` succeeds on the preview."""
        state = self.state.but(**changes)
        if self.preview:
            apply(self.preview, state)
            self.preview.hold_morphs(state)  # the change may have put on a garment that has a held one
        self.state = state

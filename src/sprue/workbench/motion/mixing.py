"""The Mix tab: the actions that try a blend space, a masked track, aims and reaches. None edits a file."""

from typing import Any, Literal

import numpy as np

from sprue.assets.transforms import normalised
from sprue.core.arrays import Doubles
from sprue.core.errors import SprueError
from sprue.runtime import Instance
from sprue.workbench.actions import action, posing_action
from sprue.workbench.mix import BLEND, BlendPoint, GoalKind, Mix, Point, Share, humanoid_of, limb_of
from sprue.workbench.motion.snippet import snippet
from sprue.workbench.panels.bones import bone_options
from sprue.workbench.viewer import Viewer

_USUAL_GOALS = {
    "head": "aim",
    "left_hand": "reach",
    "right_hand": "reach",
    "left_foot": "reach",
    "right_foot": "reach",
}
_PLANE = [(0, 0), (0, 1), (1, 0), (-1, 0), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
"""Where the first clips of a blend space in a plane are put."""
_DECIMALS = 4


class Mixing:
    """Changes the `mix` of the view state."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer

    @action
    def clear(self) -> None:
        self._viewer.try_mix(Mix())

    @action
    def add_clip(self, clip: str) -> None:
        """Put a clip into the blend space, at a point that is free."""
        taken = self._mix.blend.values()
        beyond = max((point[0] for point in taken), default=-1.0) + 1
        free = [(float(x), float(y)) for x, y in _PLANE if (x, y) not in taken] + [(beyond, 0.0)]
        self.place_clip(clip, free[0] if len(self._mix.at) == 2 else (beyond,))

    @action
    def place_clip(self, clip: str, point: BlendPoint) -> None:
        self._set(blend=self._mix.blend | {clip: point})

    @action
    def remove_clip(self, clip: str) -> None:
        blend = _without(self._mix.blend, clip)
        self._viewer.try_mix(self._mix.but(blend=blend) if blend else self._mix.without_blend())

    @action
    def dimensions(self, count: Literal[1, 2]) -> None:
        """Lay the blend space out on a line or in a plane. A clip whose point is taken goes to the end."""
        blend: dict[str, BlendPoint] = {}
        for clip, point in self._mix.blend.items():
            point = (*point, 0.0)[:count]
            blend[clip] = (max(blend.values())[0] + 1,) if point in blend.values() else point
        self._set(blend=blend, at=(*self._mix.at, 0.0)[:count])

    @posing_action
    def move(self, at: BlendPoint) -> None:
        self._set(at=at)

    @action
    def track(self, clip: str | None) -> None:
        """Lay a clip over the animation. Taking it off also clears its mask and its options."""
        unset = {name: getattr(Mix(), name) for name in ("mask", "weight", "additive", "once")}
        self._set(track=clip, **({} if clip else unset))

    @action
    def mask(self, joint: str, weight: Share | None) -> None:
        """Give a joint, with all below it, a weight in the track's mask. `None` takes it out."""
        if weight is not None:
            self._top.model.joint_named(joint)
        self._set(
            mask=_without(self._mix.mask, joint) if weight is None else self._mix.mask | {joint: weight}
        )

    @posing_action
    def weigh(self, weight: Share) -> None:
        self._set(weight=weight)

    @action
    def switch(self, option: Literal["additive", "once"], on: bool) -> None:
        self._set(**{option: on})

    @action
    def add_goal(self, kind: GoalKind, joint: str) -> None:
        """Add a handle that leaves the pose much as it is: on the joint, or ahead of it for an aim."""
        place = self._place(joint) + (kind == "aim") * self._ahead()
        self._set(**{kind: {joint: (*_rounded(place), 1.0)} | getattr(self._mix, kind)})

    @action
    def remove_goal(self, kind: GoalKind, joint: str) -> None:
        pole = _without(self._mix.pole, joint) if kind == "reach" else self._mix.pole
        self._set(**{kind: _without(getattr(self._mix, kind), joint)}, pole=pole)

    @posing_action
    def drag(self, kind: Literal["aim", "reach", "pole"], joint: str, point: Point) -> None:
        """Put the handle of a goal, or a reach's pole, on a point."""
        self._set(
            **{kind: getattr(self._mix, kind) | {joint: (*_rounded(point), *self._goal(kind, joint)[3:])}}
        )

    @posing_action
    def weigh_goal(self, kind: GoalKind, joint: str, weight: Share) -> None:
        self._set(**{kind: getattr(self._mix, kind) | {joint: (*self._goal(kind, joint)[:3], weight)}})

    @action
    def pole(self, joint: str, on: bool) -> None:
        """Give a reach a pole, where its knee or its elbow points now, or take that away."""
        self._goal("reach", joint)
        self._set(
            pole=self._mix.pole | {joint: self._pole_for(joint)} if on else _without(self._mix.pole, joint)
        )

    def panel(self) -> dict[str, Any] | None:
        """Return the model's clips and bones, and the goals that a humanoid usually gets."""
        preview = self._viewer.preview
        if preview is None or preview.entity:
            return None
        model = preview.top.model

        def make() -> dict[str, Any]:
            humanoid = humanoid_of(model.mesh)
            names = humanoid.rig.names
            usual = [
                {"kind": kind, "bone": bone, "joint": names[humanoid.joint(bone)]}
                for bone, kind in _USUAL_GOALS.items()
                if humanoid.joint(bone) and (kind == "aim" or limb_of(model, names[humanoid.joint(bone)]))
            ]
            joints = [option for option in bone_options(model) if option["group"] == "Bones"]
            return {"clips": model.clip_names, "joints": joints, "usual": usual}

        return self._viewer.workspace.keep(("mix", model), make)

    def frame(self) -> dict[str, Any] | None:
        """Return the weight of each clip of the blend, and the Python that gives this mix."""
        preview = self._viewer.preview
        if not (preview and preview.player.calls):
            return None
        shares = preview.top.snapshot().tracks[0][0].shares if BLEND in preview.player.calls else {}
        return {"shares": shares, "python": snippet(preview, self._viewer.state)}

    @property
    def _mix(self) -> Mix:
        return self._viewer.state.mix

    @property
    def _top(self) -> Instance:
        if self._viewer.preview is None:
            raise SprueError("no model is shown")
        return self._viewer.preview.top

    def _set(self, **changes: Any) -> None:
        self._viewer.try_mix(self._mix.but(**changes))

    def _goal(self, kind: str, joint: str) -> tuple[float, ...]:
        goals: dict[str, tuple[float, ...]] = getattr(self._mix, kind)
        if joint not in goals:
            raise SprueError(f"the joint {joint!r} has no {kind}", "add one first")
        return goals[joint]

    def _place(self, joint: str) -> Doubles:
        return self._top.joint(joint)[:3, 3].astype(float)

    def _ahead(self) -> Doubles:
        """Return a step to the model's front, half as long as its skeleton is large."""
        matrices = self._top.matrices
        size = np.linalg.norm(np.ptp(matrices[:, :3, 3], axis=0)) or 1.0
        return np.asarray(normalised(matrices[0, :3, :3] @ self._top.model.upright[2]) * size / 2)

    def _pole_for(self, joint: str) -> Point:
        model = self._top.model
        above = limb_of(model, joint) or model.rig.paths[model.joint_named(joint)][-3:-1]
        top, middle, end = map(self._place, (above[0], above[-1], joint))
        along = normalised(end - top)
        outwards, length = (middle - top) - along * ((middle - top) @ along), np.linalg.norm(middle - top)
        is_bent = np.linalg.norm(outwards) > 0.02 * length
        return _rounded(middle + 1.5 * length * normalised(outwards if is_bent else self._ahead()))


def _rounded(point: Point | Doubles) -> Point:
    x, y, z = (round(float(number), _DECIMALS) + 0.0 for number in point)
    return x, y, z


def _without(entries: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if name != key}

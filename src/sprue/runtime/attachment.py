"""One posed rig: something that an instance wears, or the instance's own top model."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation import snapshot, visibility
from sprue.animation.mixer import EVERY_ROW, ONLY_ROW, Mixer
from sprue.animation.state import MixerState
from sprue.core.arguments import number
from sprue.core.arrays import Doubles, Floats, Ints, frozen
from sprue.kernels.clock import track_code
from sprue.model import Model
from sprue.outfit.compose import Part
from sprue.runtime import joints
from sprue.runtime.context import Context
from sprue.runtime.joints import SOFTEN, Joints
from sprue.runtime.track_options import track_number


class Attachment:
    """The joints, the clock and the visibility groups of one model. `Instance.children` lists them."""

    def __init__(self, context: Context, part: Part, parent: "Attachment | None") -> None:
        self.context = context
        self.parent = parent
        """What it is attached to, or `None` for an instance."""
        self.mixer = Mixer(context.packed_rig(part.model))
        if parent:
            self.mixer.set_parent(parent.mixer, part.bone)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.model.path}>"

    @property
    def model(self) -> Model:
        """The baked form, which it shares with all others of its file."""
        return self.mixer.model

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The names of the joints, in the order of `matrices`. The first is the unnamed root."""
        return self.model.rig.names

    @property
    def matrices(self) -> Floats:
        """(J, 4, 4): a copy of the matrices from each joint to the space that the instance is placed in."""
        self._ensure_posed()
        return np.array(self.mixer.matrices[0])

    def joint(self, name: str) -> Floats:
        """Return a copy of one joint's (4, 4) matrix. Its position is `[:3, 3]`. An unknown name raises."""
        index = self.model.joint_named(name)
        self._ensure_posed()
        return np.array(self.mixer.matrices[0, index])

    def turn_joint(self, name: str, rotation: ArrayLike | None) -> None:
        """Turn a joint about its own axes, after its clip, by a quaternion (x, y, z, w); `None` undoes it."""
        joints.turn_joint(self.mixer, ONLY_ROW, name, rotation)
        self._mark_dirty()

    def aim(
        self,
        joint: str,
        point: ArrayLike | None,
        weight: float = 1.0,
        *,
        chain: Joints = None,
        limit: ArrayLike | None = None,
        forward: ArrayLike | None = None,
        relative_to: str | None = None,
    ) -> None:
        """Keep a joint pointing at a point, in the space of `joint()`. `None` lets go.

        `weight` is the part of the turn that is made. `chain` names the joints above it that share the turn;
        by default those are its neck. `limit` is the most degrees, or the most (yaw, pitch); by default only
        a head has any. `forward` is the direction of the resting model that points, by default +Z. With
        `relative_to`, the point is in the space of that joint.
        """
        joints.aim(
            self.mixer, EVERY_ROW, None, joint, point, weight,
            chain=chain, limit=limit, forward=forward, relative_to=relative_to,
        )  # fmt: skip
        self._mark_dirty()

    def reach(
        self,
        joint: str,
        point: ArrayLike | None,
        pole: ArrayLike | None = None,
        weight: float = 1.0,
        *,
        chain: Joints = None,
        soften: float = SOFTEN,
        relative_to: str | None = None,
    ) -> None:
        """Keep a hand or a foot on a point by bending the two bones above it. `None` lets go.

        Points are in the space of `joint()`, or in that of the joint `relative_to`. The knee or elbow
        points towards `pole`, or else as in the clip. `weight` is the part of the way that it goes. `chain`
        names the two joints that bend, and `soften` is the last part of full stretch, over which it slows.
        """
        joints.reach(
            self.mixer, EVERY_ROW, None, joint, point, pole, weight,
            chain=chain, soften=soften, relative_to=relative_to,
        )  # fmt: skip
        self._mark_dirty()

    @property
    def clip(self) -> str | None:
        """The name of the clip on track 0, or `None` at rest. Of a blend, it is the heaviest."""
        clip = int(self.mixer.tracks.current("clip", ONLY_ROW)[0])
        return None if clip < 0 else self.model.clip_names[clip]

    @property
    def duration(self) -> float:
        """The length of the clip on track 0 in its own seconds, or that of a blend's cycle."""
        return float(self.mixer.tracks.durations(ONLY_ROW)[0])

    @property
    def time(self) -> float:
        """Where in `clip` the pose comes from, in seconds. It runs backwards in a reversed clip."""
        return float(self.mixer.tracks.times(ONLY_ROW)[0])

    @property
    def phase(self) -> float:
        """How far track 0 is through a cycle, from 0 to 1. It runs forwards in a reversed clip too."""
        return float(self.mixer.tracks.phases(ONLY_ROW)[0])

    @property
    def finished(self) -> bool:
        """Whether track 0 plays a clip once, and has reached its end."""
        return self.track_finished(0)

    def track_finished(self, track: int) -> bool:
        """Return whether a track was last asked to play a clip once, and has reached its end."""
        return bool(self.mixer.tracks.finished(ONLY_ROW, track_code(track_number(track)))[0])

    @property
    def rate(self) -> float:
        """Clip seconds to a second of `update`: `AnimSpeed` × the links' `Speed` × `speed` × `lib.speed`."""
        return float(self.mixer.authored_rates(ONLY_ROW)[0]) * self.speed * self.context.speed

    @property
    def speed(self) -> float:
        """The factor on its own clock. Attachments do not inherit it."""
        return float(self.mixer.speeds(ONLY_ROW)[0])

    @speed.setter
    def speed(self, value: float) -> None:
        self.mixer.set_speed(ONLY_ROW, number(value, "speed", 0))

    def show_group(self, group: int, visible: bool | None) -> None:
        """Force a visibility group on or off. `None` hands it back to its animation."""
        visibility.show_group(self.mixer, ONLY_ROW, group, visible)

    def choose_visibility(self, animation: int | None) -> None:
        """Follow the visibility animation of this number, on the clip's clock. `None` follows the clip's."""
        visibility.choose_animation(self.mixer, ONLY_ROW, animation)

    @property
    def visible_groups(self) -> int:
        """A bit for each visibility group that shows now."""
        return int(visibility.visible_groups(self.mixer, ONLY_ROW)[0])

    @property
    def mounting(self) -> tuple[Floats, int, Ints]:
        """Its root's (4, 4) matrix under its parent's joint, that joint, and the joints that it shares."""
        mixer = self.mixer
        return mixer.bases(ONLY_ROW)[0], mixer.parent_joint, frozen(mixer.shared_joints, np.int32)

    def snapshot(self) -> MixerState:
        """Return what it plays and what has been set on it, as immutable data."""
        return snapshot.snapshot(self.mixer, 0)

    def restore(self, state: MixerState) -> list[str]:
        """Take up a snapshot, perhaps of another mesh. Returns what this mesh lacks: "the clip 'Run'"."""
        self._mark_dirty()
        return snapshot.restore(self.mixer, 0, state)

    def preview_link(self, matrix: Doubles) -> None:
        """Use a (4, 4) matrix in place of its links' transform, until the outfit next changes."""
        self.mixer.set_links(ONLY_ROW, matrix)
        self._mark_dirty()

    def _copy(self, parent: "Attachment | None") -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), parent=parent)
        other.mixer = self.mixer.copy(parent.mixer if parent else self.mixer.parent)
        return other

    def _ensure_posed(self) -> None:
        """Pose again if anything has changed since the last time."""
        if self.parent:
            self.parent._ensure_posed()

    def _mark_dirty(self) -> None:
        """Note that the pose is out of date."""
        if self.parent:
            self.parent._mark_dirty()

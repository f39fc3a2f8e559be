"""One posed rig: the top model of an instance, or one of its attachments."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.mixer import NO_TURNS, ONLY_ROW, Mixer
from sprue.assets.transforms import quaternion_matrix
from sprue.core import limits
from sprue.core.arguments import number, numbers, whole
from sprue.core.arrays import Doubles, Floats
from sprue.core.errors import SprueError
from sprue.kernels.clock import NO_CLIP, ONCE, SLACK
from sprue.kernels.pose import TURN
from sprue.model import Link, Model

if TYPE_CHECKING:
    from sprue.runtime.context import Context

_IDENTITY = np.eye(4)


class Attachment:
    """Its joints, its clock and its visibility groups."""

    def __init__(
        self, context: "Context", model: Model, link: Link | None = None, parent: "Attachment | None" = None
    ) -> None:
        self.context = context
        self._model = model
        self.link = link
        """The `Attach` that brought it."""
        self.parent = parent
        """What that attached it to."""
        self.mixer = Mixer(context.tables(model), 1)
        self.mixer.fit()
        self._twists: dict[int, Doubles] = {}
        self._turns: dict[int, Doubles] = {}
        if parent and link:
            self.mixer.set_parent(parent.mixer, link.bone or None)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.model.path}>"

    @property
    def model(self) -> Model:
        """The baked form that it shares with others."""
        return self._model

    @property
    def joint_names(self) -> tuple[str, ...]:
        """In the order of `matrices`. The first is the unnamed root."""
        return self.model.rig.names

    @property
    def matrices(self) -> Floats:
        """(J, 4, 4): from each joint to the space that the instance is placed in. A copy."""
        self._ensure_posed()
        return np.array(self.mixer.matrices[0])

    def joint(self, name: str) -> Floats:
        """(4, 4), for column vectors: the joint's position is `[:3, 3]`."""
        index = self.model.joint_named(name)
        self._ensure_posed()
        return np.array(self.mixer.matrices[0, index])

    def turn_joint(self, name: str, rotation: ArrayLike | None) -> None:
        """Turn a joint about its own axes, after its clip, by a quaternion (x, y, z, w); `None` undoes it."""
        index = self.model.joint_named(name)
        if rotation is None:
            self._turns.pop(index, None)
        else:
            quaternion = numbers(rotation, "a quaternion", (4,))
            if np.linalg.norm(quaternion) < 1e-6:
                raise SprueError(f"the quaternion {rotation} has no length", "(0, 0, 0, 1) turns nothing")
            self._turns[index] = quaternion
        self._apply_turns()

    @property
    def turned_joints(self) -> dict[str, tuple[float, ...]]:
        """What `turn_joint` has set."""
        return {self.joint_names[joint]: tuple(rotation.tolist()) for joint, rotation in self._turns.items()}

    @property
    def clip(self) -> str | None:
        """The name of the clip that plays, or `None` at rest."""
        clip = int(self.mixer.state["clip"][0])
        return None if clip == NO_CLIP else self.model.clip_names[clip]

    @property
    def duration(self) -> float:
        """Of that clip, in its own seconds."""
        return float(self.mixer.durations(ONLY_ROW)[0])

    @property
    def time(self) -> float:
        """Where in that clip the pose comes from. It runs backwards in a reversed one."""
        return float(self.mixer.times(ONLY_ROW)[0])

    @property
    def finished(self) -> bool:
        """Whether a clip that plays once has reached its end."""
        row = self.mixer.state[0]
        return bool(row["flags"] & ONCE and row["position"] + SLACK >= self.duration)

    @property
    def rate(self) -> float:
        """Clip seconds to a second of `update`: `AnimSpeed` × the links' `Speed` × `speed` × the global."""
        return float(self.mixer.authored_rates(ONLY_ROW)[0]) * self.speed * self.context.speed

    @property
    def speed(self) -> float:
        """Multiplies its own clock. Attachments do not inherit it."""
        return float(self.mixer.state["speed"][0])

    @speed.setter
    def speed(self, value: float) -> None:
        self.mixer.state["speed"] = number(value, "speed", 0)

    def show_group(self, group: int, visible: bool | None) -> None:
        """Force a visibility group on or off. `None` hands it back to its track."""
        self.mixer.force_group(ONLY_ROW, group_number(group), visible)

    def choose_visibility(self, animation: int | None) -> None:
        """Follow this visibility animation, on the clip's clock. `None` follows the clip's own."""
        self.mixer.state["visibility"] = animation_number(self.model, animation)

    def _apply_turns(self) -> None:
        joints = sorted({*self._twists, *self._turns})
        after = {joint: quaternion_matrix(rotation) for joint, rotation in self._turns.items()}
        turns = [
            (
                self.mixer.tables.lanes[j],
                self._twists.get(j, _IDENTITY).ravel(),
                after.get(j, _IDENTITY).ravel(),
            )
            for j in joints
        ]
        self.mixer.turns = np.array(turns, TURN) if turns else NO_TURNS
        self._mark_dirty()

    def _ensure_posed(self) -> None:
        """Pose again if anything has changed since the last time."""
        if self.parent:
            self.parent._ensure_posed()

    def _mark_dirty(self) -> None:
        """Note that the pose is out of date."""
        if self.parent:
            self.parent._mark_dirty()


def group_number(group: int) -> int:
    """Check the number of a visibility group."""
    return whole(group, "a visibility group", 0, limits.VISIBILITY_GROUPS.most - 1)


def animation_number(model: Model, animation: int | None) -> int:
    """Check the number of a visibility animation."""
    if animation is None:
        return NO_CLIP
    if not model.visibility.animations:
        raise SprueError(f"{model.path} has no visibility animation {animation!r}", "it has none")
    return whole(
        animation, f"a visibility animation of {model.path}", 0, len(model.visibility.animations) - 1
    )

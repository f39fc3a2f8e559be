"""Rows of one rig: their state, and the matrices that the pose kernel makes of it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sprue.animation.packed_rig import PackedRig
from sprue.core.arguments import switch
from sprue.core.arrays import Array, Doubles, Floats, aligned
from sprue.kernels import clock
from sprue.kernels.clock import NO_CLIP, ONCE, ROW, Request
from sprue.kernels.pose import TURN, clip_times, pose

ONLY_ROW = np.zeros(1, np.int64)
"""Selects the row of a single instance."""

NO_LEGS, NO_TURNS = np.zeros(0, ROW), np.zeros(0, TURN)
_NO_PARENTS, _NO_SHARING = np.zeros((0, 1, 4, 4), np.float32), np.zeros(0, np.int32)


class Mixer:
    """An instance has one row for each of its parts; a crowd has many."""

    __slots__ = ("_bone", "_buffer", "_parent", "_shared", "legs", "matrices", "state", "tables", "turns")

    def __init__(self, tables: PackedRig, count: int) -> None:
        self.tables = tables
        self.state: Array = tables.opening.repeat(count)
        self.matrices: Floats = _NO_PARENTS
        """(n, J, 4, 4), as of the last `pose`."""
        self._buffer = self.matrices
        self.legs, self.turns = NO_LEGS, NO_TURNS
        self.set_parent(None, None)

    def set_parent(self, parent: "Mixer | None", bone: str | None) -> None:
        """Put the roots on a joint of the parent rows ("" is their root), or share their skeleton."""
        self._bone = parent.tables.model.joint_named(bone) if parent and bone else 0
        self._shared = self.tables.shared_with(parent.tables) if parent and bone is None else _NO_SHARING
        self._parent = parent

    @property
    def seat(self) -> tuple[int, Array]:
        """The parent's joint that the roots hang on, and (J,) or (0,) the joints that they share with it."""
        return self._bone, self._shared

    def start(self, which: Array, request: Request, phases: Doubles, restart: Array) -> Array:
        """Play on some rows. See `clock.start`."""
        self.tables.prepare(request[0])
        return clock.start(self.state, which, phases, restart, request)

    def join(self, which: Array, request: Request, leaders: "Mixer", theirs: Array) -> None:
        """Start in step with some leading rows, with no fade, as if they had had their request together."""
        self.start(which, request, leaders.phases(theirs), np.ones(len(which), bool))
        self.state["phase"][which] = leaders.state["phase"][theirs]
        self.state["faded"][which] = self.state["fade"][which] = leaders.state["fade"][theirs]

    def snap(self, which: Array, bone: str) -> None:
        """If `bone` is a fast-transition joint, take it out of the running cross-fade."""
        fast = self.tables.model.definition.fast_transition_bones
        if bone in fast:
            self.state["snapped"][which] |= np.uint64(1 << min(fast.index(bone), 63))

    def fit(self) -> None:
        """Give `matrices` a place for each row. A crowd that grows gets room to grow further."""
        count, joints = len(self.state), len(self.tables.model.rig)
        if not count <= len(self._buffer) <= count * 5 // 4:
            room = count + (count // 8 if len(self._buffer) else 0)
            self._buffer = aligned(room * joints * 16).reshape(room, joints, 4, 4)
        self.matrices = self._buffer[:count].reshape(count, joints, 4, 4)

    def advance(self, seconds: float | None) -> None:
        """Run the clocks, unless `seconds` is `None`."""
        if seconds is not None and self.tables.model.clips:
            clock.advance(self.state, seconds)

    def posing(self, span: slice | None = None) -> Callable[[], None]:
        """A call that poses some rows, or all, once their parent rows are posed. It runs no Python."""
        state, out = (self.state, self.matrices) if span is None else (self.state[span], self.matrices[span])
        parents = self._parent.matrices if self._parent else _NO_PARENTS
        rig, clips = self.tables.rig, self.tables.clips
        return partial(pose, state, out, rig, clips, parents, self._bone, self._shared, self.legs, self.turns)

    def step(self, seconds: float | None) -> None:
        """Advance and pose."""
        self.advance(seconds)
        self.posing()()

    def durations(self, which: Array) -> Doubles:
        """Of each row's clip; 0 where none plays."""
        return np.asarray(self.tables.durations[self.state["clip"][which]])

    def times(self, which: Array) -> Doubles:
        """Where in its clip each row is."""
        return clip_times(self.state, which, self.tables.clips[0])

    def phases(self, which: Array) -> Doubles:
        """How far through its cycle each row is, from 0 to 1."""
        durations = self.durations(which)
        cycles = self.state["position"][which] / np.where(durations > 0, durations, np.inf)
        once = self.state["flags"][which] & ONCE
        return np.asarray(np.where(once, np.minimum(cycles, 1), (cycles + clock.SLACK) % 1))

    def authored_rates(self, which: Array) -> Doubles:
        """The part of each clock's rate that descriptions decide: `AnimSpeed` times the links' `Speed`."""
        return np.asarray(self.state["anim_speed"][which] * self.state["link_speed"][which])

    def seek(self, which: Array, positions: Doubles) -> None:
        """Jump, and end any cross-fade."""
        state = self.state
        state["position"][which] = state["previous"][which] = positions
        state["faded"][which] = state["fade"][which]

    def force_group(self, which: Array, group: int, visible: bool | None) -> None:
        """Show or hide a visibility group whatever its track says; `None` hands it back to the track."""
        bit, field = np.uint64(1 << group), "shown" if switch(visible, "visible") else "hidden"
        self.state["shown"][which] &= ~bit
        self.state["hidden"][which] &= ~bit
        if visible is not None:
            self.state[field][which] |= bit

    def masks(self, which: Array) -> Array:
        """(k,) uint64: a bit for each visibility group that shows now."""
        state, visibility = self.state, self.tables.model.visibility
        masks = np.full(len(which), visibility.rest, np.uint64)
        if visibility.animations:
            chosen, times = state["visibility"][which], self.times(which)
            chosen = np.where(chosen == NO_CLIP, state["clip"][which], chosen)
            for animation in set(chosen.tolist()):
                if 0 <= animation < len(visibility.animations):
                    same = chosen == animation
                    masks[same] = visibility.animations[animation].at(times[same])
        return np.asarray((masks | state["shown"][which]) & ~state["hidden"][which])

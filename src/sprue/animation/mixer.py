"""The mixer: it plays clips on rows of one rig, and poses them.

Track 0 gives a row its pose, and each further track replaces that as far as its weight and mask say. Then
joints are turned, and chains are bent towards their goals.
"""

import copy
from collections.abc import Callable, Hashable
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.appearance import Appearance
from sprue.animation.goals import Goals
from sprue.animation.packed_rig import PackedRig
from sprue.animation.records import copied, overwrite, taken
from sprue.animation.team import team
from sprue.animation.tracks import Tracks
from sprue.core.arrays import Array, Doubles, Floats, Ints, aligned
from sprue.kernels.chains import Chains
from sprue.kernels.clock import NEW_ROW, advance_rows
from sprue.kernels.hierarchy import OVERRIDE
from sprue.kernels.ik import solve
from sprue.kernels.palettes import Writing
from sprue.kernels.place import Links, follow_travel, place
from sprue.kernels.pose import pose
from sprue.kernels.sharing import Work
from sprue.kernels.steering import STEERING
from sprue.kernels.travel import travel

ONLY_ROW = np.zeros(1, np.int64)
"""Selects the row of a single instance."""
EVERY_ROW = slice(None)
_NO_PARENTS, _NO_SHARING = np.zeros((0, 1, 4, 4), np.float32), np.zeros(0, np.int32)
_NO_OVERRIDES = np.zeros((1, 0), OVERRIDE)
_FEWEST_SHARED_ROWS = 64
"""A smaller mixer is posed before a second thread could begin."""


class Mixer:
    """Plays clips on rows of one rig. Each part of an instance has one row, and each link of a crowd many.

    `which` is always a (k,) array of rows. The caller has checked the arguments.
    """

    parent_rows: Ints = np.zeros(1, np.int32)
    """(n,): the row of the parent that each row hangs on. Whoever adds or removes rows must set it."""
    appearance: Appearance | None = None
    """The morph weights and tints of its rows, once any has been set. Only a wearer's top mixer has them."""
    goals: Goals | None = None
    """What its rows aim at and reach for, once any does."""
    steering: Array | None = None
    """(n,) `STEERING`, once any row has been told to look or to move."""
    moves: Doubles | None = None
    """(n, 4), while any row has root motion: how the last step changed each position and each facing."""

    def __init__(self, rig: PackedRig) -> None:
        """Create a mixer of one row, frozen at the start of the model's first `Anim`, or else at rest."""
        self.rig, self.model = rig, rig.model
        self.rows, self.overrides = copied(NEW_ROW), _NO_OVERRIDES
        self.tracks = Tracks(rig, copied(rig.first_playheads))
        joints = len(rig.model.rig.names)
        self.matrices: Floats = aligned(joints * 16, zeroed=False).reshape(1, joints, 4, 4)
        """(n, J, 4, 4), as of the last `step`."""
        self._buffer = self.matrices
        self.parent: Mixer | None = None
        self.parent_joint, self.shared_joints = 0, _NO_SHARING

    def copy(self, parent: "Mixer | None") -> Self:
        """Return an independent mixer in the same state, which hangs on `parent` and is not yet posed."""
        other = copy.copy(self)
        other.rows, other.overrides = copied(self.rows), copied(self.overrides)
        other.tracks = self.tracks.copy()
        other.parent = parent
        other._take_extras(np.arange(len(self.rows)))
        other.reserve(anew=True)
        return other

    def checkpoint(self, which: Array) -> Callable[[], None]:
        """Return a call that undoes `take`, `reserve`, and whatever is played or set on some rows."""
        attributes, rows = vars(self).copy(), self.rows.take(which)
        restore_tracks = self.tracks.checkpoint(which)

        def restore() -> None:
            vars(self).clear()
            vars(self).update(attributes)
            self.rows[which] = rows
            restore_tracks()

        return restore

    def take(self, which: Array) -> None:
        """Replace the rows by some of them, in this order. Each -1 among `which` stands for a new row."""
        blank = np.zeros(self.overrides.shape[1], OVERRIDE)
        blank["lane"] = self.overrides["lane"][:1].sum(0)
        self.rows, self.overrides = taken(self.rows, which, NEW_ROW), taken(self.overrides, which, blank)
        self.overrides = self.overrides if len(which) else _NO_OVERRIDES[:0]
        self.tracks = self.tracks.take(which)
        self._take_extras(which)

    def reserve(self, *, anew: bool = False) -> None:
        """Give `matrices` a place for each row. A crowd gets room to grow, and more once it has.

        `anew` leaves the present memory to the mixer that this one was copied from.
        """
        self._buffer = self._buffer[:0] if anew else self._buffer
        count, joints = len(self.rows), len(self.model.rig)
        if not count <= len(self._buffer) <= count * 5 // 4:
            room = count + count // (8 if len(self._buffer) > 1 else 64)
            try:
                self._buffer = aligned(room * joints * 16).reshape(room, joints, 4, 4)
            except MemoryError:
                if count > len(self._buffer):  # a buffer that is too large still serves
                    raise
        self.matrices = self._buffer[:count]

    @property
    def shape(self) -> Hashable:
        """A key that is equal for mixers whose rows have the same form, and so can lie in one mixer."""
        chains = self.goals and tuple(each.chain for each in self.goals.chains)
        extras = chains, self.appearance and self.appearance.names, self.moves is None, self.steering is None
        return self.rig, self.tracks.playheads.shape[1], self.overrides.shape[1], extras

    def move_into(self, pool: "Mixer", row: int) -> None:
        """Copy its one row into a row of a mixer of the same `shape`, and use that memory from now on."""
        views = [None if table is None else table[row : row + 1] for table in pool._tables]
        for view, own in zip(views, self._tables, strict=True):
            if view is not None and view.size:
                overwrite(view, own)
        self._swap_tables(views)

    def move_out(self) -> None:
        """Take memory of its own again, after `move_into`."""
        self._swap_tables([None if table is None else copied(table) for table in self._tables])

    def set_parent(self, parent: "Mixer | None", bone: str | None) -> None:
        """Put the roots on a joint of the parent's rows ("" is their root), or share their skeleton."""
        self.parent_joint = parent.model.joint_named(bone) if parent and bone else 0
        self.shared_joints = self.rig.shared_with(parent.rig) if parent and bone is None else _NO_SHARING
        self.parent = parent

    def set_links(self, which: Array | slice, matrix: Doubles, speed: ArrayLike | None = None) -> None:
        """Give some rows their links' transform, (4, 4) or one for each, and any `Speed`."""
        self.rows["base"][which] = matrix.reshape(-1, 16)
        if speed is not None:
            self.rows["link_speed"][which] = speed

    def place(self, which: Array, placements: Array, links: Links, outer: Doubles) -> None:
        """Set the roots of some rows from the `PLACEMENT` of each. See `kernels.place`."""
        place(self.rows, placements, which, links, outer)

    def set_speed(self, which: Array, speeds: ArrayLike) -> None:
        """Multiply the clocks of all tracks of some rows."""
        self.rows["speed"][which] = speeds

    def set_root_motion(self, which: Array, on: ArrayLike) -> None:
        """Say whether the travel of their clips is taken out of the poses of some rows, for `travel`."""
        if np.any(on):
            self.rig.clips.prepare_root_motion()
            self.moves = np.zeros((len(self.rows), 4)) if self.moves is None else self.moves
        self.rows["root_motion"][which] = on
        self.moves = self.moves if self.rows["root_motion"].any() else None

    def override(
        self, which: Array, joint: int, kind: Literal["twist", "turn"], rotations: ArrayLike
    ) -> None:
        """Set the quaternions that apply before or after a joint's local matrix. Zeros undo them."""
        lane, known = self.rig.lanes[joint], self.overrides
        if not (known["lane"][:1] == lane).any():
            known = np.pad(known, ((0, 0), (0, 1)))
            known["lane"][:, -1] = lane
        known[kind][which, (known["lane"][:1] == lane).any(0).argmax()] = rotations
        used = known["twist"].any((0, 2)) | known["turn"].any((0, 2))
        self.overrides = known if used.all() else np.ascontiguousarray(known[:, used])

    def edit_appearance(self) -> Appearance:
        """Return `appearance`, which is made if there is none yet."""
        self.appearance = self.appearance or Appearance.plain(len(self.rows))
        return self.appearance

    def edit_goals(self) -> Goals:
        """Return `goals`, which are made if there are none yet."""
        self.goals = self.goals or Goals.none(len(self.rows))
        return self.goals

    def edit_steering(self) -> Array:
        """Return `steering`, which is made if there is none yet."""
        self.steering = np.zeros(len(self.rows), STEERING) if self.steering is None else self.steering
        return self.steering

    def travel(self, seconds: float, placements: Array, links: Links) -> Doubles:
        """Let time pass, move the (n,) `placements` of the rows with root motion, and return `moves`.

        The rows must then be placed, and posed by a `step` of no time.
        """
        moves = self.moves = np.empty((len(self.rows), 4)) if self.moves is None else self.moves
        travel(self.rows, self.tracks.playheads, seconds, self.rig.clips.arrays[:], moves)
        follow_travel(placements, links, self.model.upright, moves)
        return moves

    def advance(self, seconds: float) -> None:
        """Let time pass, and leave `matrices` as they are."""
        advance_rows(self.rows, self.tracks.playheads, seconds, self.rig.clips.arrays.cells)

    def step(self, seconds: float, threads: int = 1) -> None:
        """Let time pass, and pose every row. The parent must have been posed."""
        if threads > 1 and len(self.rows) >= _FEWEST_SHARED_ROWS:
            team().pose((self._work(seconds), self._bending, None), threads)
            return
        pose(*self._work(seconds))
        if self.goals:
            solve(self.goals.records, self.goals.arrays, self.matrices)

    def pose_into(self, writing: Writing, threads: int) -> None:
        """Pose just the rows that have palettes to write, and write those. `matrices` stay as they are."""
        is_large = len(writing.jobs) >= _FEWEST_SHARED_ROWS
        team().pose((self._work(0.0), self._bending, writing[:]), threads if is_large else 1)

    def tints(self, which: Array) -> Doubles:
        """(k, 3): the sRGB tint of each row."""
        return self.appearance.tints(which) if self.appearance else np.ones((len(which), 3))

    def bases(self, which: Array) -> Floats:
        """(k, 4, 4): the matrix of each row's root, under its parent's joint if it has one."""
        return np.asarray(self.rows["base"][which].reshape(-1, 4, 4))

    def speeds(self, which: Array) -> Doubles:
        """(k,): what `set_speed` has set."""
        return np.asarray(self.rows["speed"][which])

    def authored_rates(self, which: Array) -> Doubles:
        """(k,): the rate of track 0's clock as descriptions decide it: `AnimSpeed` × the links' `Speed`."""
        return np.asarray(self.tracks.current("anim_speed", which) * self.rows["link_speed"][which])

    @property
    def is_adjusted(self) -> bool:
        """Whether any row has a speed, a turned joint, a goal, a visibility, a morph weight or a tint."""
        own = [self.rows[name] != NEW_ROW[name] for name in ("speed", "shown", "hidden", "visibility")]
        is_bent = self.overrides["turn"].any() or (self.goals and self.goals.records["weight"].any())
        return bool(np.any(own) or is_bent or (self.appearance and self.appearance.is_set))

    @property
    def _tables(self) -> list[Any]:
        """All that has a row for each row, with `None` for a table that is not in use."""
        extras = self.goals and self.goals.records, self.appearance and self.appearance.table, self.moves
        return [self.rows, self.tracks.playheads, self.overrides, self.matrices, *extras]

    def _swap_tables(self, tables: list[Any]) -> None:
        self.rows, self.tracks.playheads, self.overrides, self.matrices, goals, appearance, self.moves = (
            tables
        )
        self._buffer = self.matrices
        if self.goals:
            self.goals.records = goals
        if self.appearance:
            self.appearance.table = appearance

    def _work(self, seconds: float) -> Work:
        parents = self.parent.matrices if self.parent else _NO_PARENTS
        constants = (
            self.rig.arrays[:], self.rig.clips.arrays[:], parents, self.parent_rows, self.parent_joint,
            self.shared_joints,
        )  # fmt: skip
        return self.rows, self.tracks.playheads, self.overrides, self.matrices, seconds, constants

    @property
    def _bending(self) -> tuple[Array, Chains] | None:
        return (self.goals.records, self.goals.arrays) if self.goals else None

    def _take_extras(self, which: Array) -> None:
        """Do `take` for the tables that exist only once they are used."""
        if self.appearance:
            self.appearance = self.appearance.take(which)
        if self.goals:
            self.goals = self.goals.take(which)
        if self.steering is not None:
            self.steering = taken(self.steering, which)
        if self.moves is not None:
            self.moves = taken(self.moves, which)

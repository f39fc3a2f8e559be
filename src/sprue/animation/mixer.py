"""The mixer: it plays clips on rows of one rig, and poses them.

Track 0 gives a row its pose, and each further track replaces that as far as its weight and mask say. A row
has one track until another is asked for. Only this package reads the records of `kernels.clock`.
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.appearance import Appearance
from sprue.animation.packed_clips import Mask
from sprue.animation.packed_rig import PackedRig
from sprue.core.arrays import Array, Doubles, Floats, Ints, aligned
from sprue.kernels import clock
from sprue.kernels.clock import NEW_ROW, NEW_TRACK, NO_PAIR, ONCE, SLACK, TRACK, ClipRequest
from sprue.kernels.curves import play_curves
from sprue.kernels.hierarchy import OVERRIDE
from sprue.kernels.place import place
from sprue.kernels.pose import Constants, pose

ONLY_ROW = np.zeros(1, np.int64)
"""Selects the row of a single instance."""
EVERY_ROW = slice(None)
_NO_PARENTS, _NO_SHARING = np.zeros((0, 1, 4, 4), np.float32), np.zeros(0, np.int32)

_NO_OVERRIDES = np.zeros((1, 0), OVERRIDE)


class Mixer:
    """Plays clips on rows of one rig. Each part of an instance has one row, and each link of a crowd many.

    `which` is always a (k,) array of rows. The caller has checked the arguments.
    """

    appearance: Appearance | None = None
    """The morph weights and tints of its rows, once any has been set. Only a wearer's top mixer has them."""

    def __init__(self, rig: PackedRig) -> None:
        """Create a mixer of one row, frozen at the start of the model's first `Anim`, or else at rest."""
        self.rig, self.model = rig, rig.model
        self.rows, self.tracks, self.overrides = _copied(NEW_ROW), _copied(rig.first_tracks), _NO_OVERRIDES
        joints = len(rig.model.rig.names)
        self.matrices: Floats = aligned(joints * 16, zeroed=False).reshape(1, joints, 4, 4)
        """(n, J, 4, 4), as of the last `step`."""
        self._buffer = self.matrices
        self.parent: Mixer | None = None
        self.parent_joint, self.shared_joints = 0, _NO_SHARING

    def copy(self, parent: "Mixer | None") -> Self:
        """Return an independent mixer in the same state, which hangs on `parent` and is not yet posed."""
        other = copy.copy(self)
        other.rows, other.tracks, other.overrides = map(_copied, (self.rows, self.tracks, self.overrides))
        other.parent, other._buffer = parent, self._buffer[:0]
        if self.appearance:
            other.appearance = self.appearance.take(np.arange(len(self.rows)))
        other.reserve()
        return other

    def checkpoint(self, which: Array) -> Callable[[], None]:
        """Return a call that undoes `take`, `reserve`, and whatever is played or set on some rows."""
        attributes, rows, tracks = vars(self).copy(), self.rows.take(which), self.tracks.take(which, 0)

        def restore() -> None:
            vars(self).update(attributes)
            self.rows[which], self.tracks[which] = rows, tracks

        return restore

    def take(self, which: Array) -> None:
        """Replace the rows by some of them, in this order. Each -1 among `which` stands for a new row."""
        before = self.rows, self.tracks, self.overrides
        if not len(self.rows):
            before = NEW_ROW, NEW_TRACK.repeat(self.tracks.shape[1], 1), _NO_OVERRIDES
        self.rows, self.tracks, self.overrides = (records.take(which, 0) for records in before)
        if self.appearance:
            self.appearance = self.appearance.take(which)
        if len(new := np.flatnonzero(which < 0)):
            tracks = self.rig.first_tracks.tobytes() + NEW_TRACK.tobytes() * (self.tracks.shape[1] - 1)
            for records, blank in ((self.rows, NEW_ROW.tobytes()), (self.tracks, tracks)):
                records.view(np.uint8).reshape(len(which), -1)[new] = np.frombuffer(blank, np.uint8)
            self.overrides["twist"][new] = self.overrides["turn"][new] = 0

    def reserve(self) -> None:
        """Give `matrices` a place for each row. A crowd that grows gets room to grow further."""
        count, joints = len(self.rows), len(self.model.rig)
        if not count <= len(self._buffer) <= count * 5 // 4:
            room = count + (count // 8 if len(self._buffer) > 1 else 0)
            try:
                self._buffer = aligned(room * joints * 16).reshape(room, joints, 4, 4)
            except MemoryError:
                if count > len(self._buffer):  # a buffer that is too large still serves
                    raise
        self.matrices = self._buffer[:count]

    def set_parent(self, parent: "Mixer | None", bone: str | None) -> None:
        """Put the roots on a joint of the parent's rows ("" is their root), or share their skeleton."""
        self.parent_joint = parent.model.joint_named(bone) if parent and bone else 0
        self.shared_joints = self.rig.shared_with(parent.rig) if parent and bone is None else _NO_SHARING
        self.parent = parent

    def set_parent_rows(self, rows: Array) -> None:
        """Say on which of the parent's rows each row hangs."""
        self.rows["parent"] = rows

    def set_links(self, which: Array | slice, matrix: Doubles, speed: float | None = None) -> None:
        """Give some rows the (4, 4) transform of their links, and their `Speed` unless that is `None`."""
        self.rows["base"][which] = matrix.ravel()
        if speed is not None:
            self.rows["link_speed"][which] = speed

    def place(self, which: Array, placements: Array, links: Doubles, outer: Doubles) -> None:
        """Set the roots of some rows from the `PLACEMENT` of each. See `kernels.place`."""
        place(self.rows, placements, which, links, outer)

    def set_speed(self, which: Array, speeds: ArrayLike) -> None:
        """Multiply the clocks of all tracks of some rows."""
        self.rows["speed"][which] = speeds

    def play(
        self, which: Array, request: ClipRequest, phases: Doubles, restart: Array, track: int = 0
    ) -> Array:
        """Start a clip on one track, and return (k,) bool: the rows that were not looping it already."""
        self.rig.clips.prepare(request.clip)
        self._add_tracks(track + 1)
        return clock.start(self.tracks, which, track, phases, restart, request[:])

    def join(self, which: Array, request: ClipRequest, leaders: "Mixer", theirs: Array) -> None:
        """Start a clip in step with some leading rows, with no fade, as if all had started together."""
        self.play(which, request, leaders.phases(theirs), np.ones(len(which), bool))
        fades = leaders.fades(theirs)
        self.set_track(which, 0, phase=leaders.tracks["phase"][:, 0][theirs], fade=fades, faded=fades)

    def set_track(self, which: Array, track: int, **values: ArrayLike) -> None:
        """Set the `weight`, `speed` or `phase` of one track. A phase of -1 lets any request restart it."""
        self._add_tracks(track + 1)
        for name, value in values.items():
            self.tracks[name][:, track][which] = value

    def set_mask(self, which: Array, track: int, mask: Mask | None) -> None:
        """Limit a track to some joints, or with `None` give it all."""
        self.set_track(which, track, mask=self.rig.clips.mask_number(mask))

    def seek(self, which: Array, positions: Doubles) -> None:
        """Move track 0 to so many clip seconds after its start, and end its cross-fade."""
        tracks = self.tracks[:, 0]
        tracks["current"]["position"][which] = tracks["previous"][which] = positions
        tracks["faded"][which] = tracks["fade"][which]

    def snap(self, which: Array, bone: str, track: int = 0) -> None:
        """If `bone` is a fast-transition joint, take it out of a track's cross-fade."""
        fast = self.model.definition.fast_transition_bones
        if bone in fast:
            self.tracks["snapped"][:, track][which] |= np.uint64(1 << min(fast.index(bone), 63))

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

    def step(self, seconds: float) -> None:
        """Let time pass, and pose every row. The parent must have been posed."""
        pose(self.rows, self.tracks, self.overrides, self.matrices, seconds, self._constants())

    def stepping(self, seconds: float, span: slice) -> Callable[[], None]:
        """Return a call that does `step` for some rows, and goes straight into the kernel."""
        arrays = self.rows[span], self.tracks[span], self.overrides[span], self.matrices[span]
        return partial(pose, *arrays, seconds, self._constants())

    def clips(self, which: Array, track: int = 0) -> Array:
        """(k,): the clip that each row plays, or `NO_CLIP`."""
        return np.asarray(self.tracks["current"]["clip"][:, track][which])

    def play_curves(self, which: Array, slots: Ints, weights: Doubles) -> None:
        """Lay what some rows play over their (k, M) morph `weights`. See `kernels.curves`."""
        if curves := self.rig.curves:
            play_curves(self.tracks, which, slots, curves, self.rig.clips.morph_masks, weights)

    def tints(self, which: Array) -> Doubles:
        """(k, 3): the sRGB tint of each row."""
        return self.appearance.tints(which) if self.appearance else np.ones((len(which), 3))

    def flags(self, which: Array, track: int = 0) -> Array:
        """(k,): the flags of each row's clip."""
        return np.asarray(self.tracks["current"]["flags"][:, track][which])

    def durations(self, which: Array, track: int = 0) -> Doubles:
        """(k,): the seconds of each row's clip; 0 where none plays."""
        return np.asarray(self.rig.clips.durations[self.clips(which, track)])

    def finished(self, which: Array, track: int = 0) -> Array:
        """(k,) bool: whether each row plays its clip once, and has reached the end."""
        playheads = self.tracks["current"][:, track]
        ended = playheads["position"][which] + SLACK >= self.rig.clips.durations[playheads["clip"][which]]
        return np.asarray(np.logical_and(ended, playheads["flags"][which] & ONCE))

    def times(self, which: Array) -> Doubles:
        """(k,): where in its clip each row is, in seconds."""
        return clock.clip_times(self.tracks, which, self.rig.clips.durations)

    def phases(self, which: Array) -> Doubles:
        """(k,): how far through its cycle each row is, from 0 to 1."""
        durations = self.durations(which)
        cycles = self.tracks["current"]["position"][:, 0][which] / np.where(durations > 0, durations, np.inf)
        return np.asarray(np.where(self.flags(which) & ONCE, np.minimum(cycles, 1), (cycles + SLACK) % 1))

    def states(self, which: Array) -> Array:
        """(k,): the state of the pair that each row was asked for; 0 for a clip by name."""
        states = self.tracks["state"][:, 0][which]
        return np.where(states == NO_PAIR[0], 0, states)

    def bases(self, which: Array) -> Floats:
        """(k, 4, 4): the matrix of each row's root, under its parent's joint if it has one."""
        return np.asarray(self.rows["base"][which].reshape(-1, 4, 4))

    def fades(self, which: Array) -> Doubles:
        """(k,): how long each row's last cross-fade takes in all, in clip seconds."""
        return np.asarray(self.tracks["fade"][:, 0][which])

    def speeds(self, which: Array) -> Doubles:
        """(k,): what `set_speed` has set."""
        return np.asarray(self.rows["speed"][which])

    def authored_rates(self, which: Array) -> Doubles:
        """(k,): the rate of each clock as descriptions decide it: `AnimSpeed` × the links' `Speed`."""
        return np.asarray(self.tracks["anim_speed"][:, 0][which] * self.rows["link_speed"][which])

    @property
    def is_adjusted(self) -> bool:
        """Whether any row has been given a speed, a turned joint, a visibility, a morph weight or a tint."""
        own = [self.rows[name] != NEW_ROW[name] for name in ("speed", "shown", "hidden", "visibility")]
        return bool(
            np.any(own) or self.overrides["turn"].any() or (self.appearance and self.appearance.is_set)
        )

    def passing(self, at: float, state: int, action: int, clip: int) -> Array:
        """The rows whose last step passed a phase of a matching request. See `clock.passing`."""
        return clock.passing(self.tracks, self.rig.clips.durations, at, state, action, clip)

    def _constants(self) -> Constants:
        parents = self.parent.matrices if self.parent else _NO_PARENTS
        return self.rig.arrays[:], self.rig.clips.arrays[:], parents, self.parent_joint, self.shared_joints

    def _add_tracks(self, count: int) -> None:
        if (more := count - self.tracks.shape[1]) > 0:
            self.tracks = np.hstack([self.tracks, np.tile(NEW_TRACK, (len(self.tracks), more))], dtype=TRACK)


def _copied(records: Array) -> Array:
    """Copy records as plain bytes, which is several times as fast as NumPy's way, field by field."""
    return np.ndarray(records.shape, records.dtype, bytearray(records.tobytes()))

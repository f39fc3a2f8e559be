"""What the rows of a mixer play. `kernels.clock` describes tracks and their playheads."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.packed_rig import PackedRig
from sprue.animation.records import copied, taken, widened
from sprue.core.arrays import Array, Doubles, Ints
from sprue.kernels import clock, start
from sprue.kernels.blend_space import NO_CELL
from sprue.kernels.clock import NO_PLAYHEAD
from sprue.kernels.curves import play_curves
from sprue.kernels.markers import Moment, passing
from sprue.kernels.simd import LANES
from sprue.kernels.start import ClipRequest


class Tracks:
    """The playheads of n rows. A row has room for one until more are needed, or for none if it has no clips.

    `which` is always a (k,) array of rows, and `track` a value of `PLAYHEAD`'s field of that name.
    """

    __slots__ = ("_rig", "playheads")

    def __init__(self, rig: PackedRig, playheads: Array) -> None:
        self._rig, self.playheads = rig, playheads
        """(n, p) `PLAYHEAD`s."""

    def copy(self) -> "Tracks":
        """Return an independent copy."""
        return Tracks(self._rig, copied(self.playheads))

    def take(self, which: Array) -> "Tracks":
        """Return a copy of some rows, in this order. Each -1 among `which` stands for a new row."""
        first, blank = self._rig.first_playheads[0], NO_PLAYHEAD.repeat(self.playheads.shape[1])
        blank[: len(first)] = first
        return Tracks(self._rig, taken(self.playheads, which, blank))

    def checkpoint(self, which: Array) -> Callable[[], None]:
        """Return a call that undoes whatever is played on some rows."""
        playheads, rows = self.playheads, self.playheads.take(which, 0)

        def restore() -> None:
            self.playheads, playheads[which] = playheads, rows

        return restore

    def make_room(self, which: Array, track: int) -> None:
        """See to it that `play` needs no memory for some rows."""
        if start.is_full(self.playheads, which, track):
            self.playheads = widened(self.playheads, NO_PLAYHEAD)

    def play(self, which: Array, request: ClipRequest, options: Array, restart: Array) -> Array:
        """Start a prepared request, after `make_room`. Returns (k,) bool: the rows that did not loop it."""
        clips = self._rig.clips.arrays
        return start.start(self.playheads, which, options, restart, request[:], clips.tables, clips.cells)

    def join(self, which: Array, request: ClipRequest, leaders: "Tracks", theirs: Array) -> None:
        """Start track 0 in step with some leading rows, with no fade, as if all had started together."""
        options = np.zeros(len(which), start.OPTIONS)
        options["phase"] = leaders.phases(theirs)
        options["weight"] = leaders.current("weight", theirs)
        options["speed"] = leaders.current("speed", theirs)
        if request.space != NO_CELL:
            corners = leaders._rig.clips.arrays.cells["points"][leaders.current("cell", theirs)]
            options["x"], options["y"] = np.einsum("kc,kca->ak", leaders.current("shares", theirs), corners)
        self.make_room(which, 0)
        self.play(which, request, options, np.ones(len(which), bool))
        fades = leaders.current("fade", theirs)
        self.set_current(which, phase=leaders.current("phase", theirs), fade=fades, faded=fades)
        if request.space != NO_CELL:
            self.set_current(which, position=leaders.current("position", theirs))

    def replace_row(self, row: int, playheads: Array) -> None:
        """Give one row other playheads."""
        while self.playheads.shape[1] < len(playheads):
            self.playheads = widened(self.playheads, NO_PLAYHEAD)
        self.playheads[row] = NO_PLAYHEAD
        self.playheads[row, : len(playheads)] = playheads

    def adjust(self, which: Array, track: int, weights: Doubles, speeds: Doubles) -> None:
        """Set the (k,) weights and speeds of what a track plays. NaN keeps a value."""
        start.adjust(self.playheads, which, track, weights, speeds)

    def seek(self, which: Array, seconds: Doubles) -> None:
        """Move track 0 to so many clip seconds after its start, and end its fade."""
        if len(self._rig.clips.arrays.cells):
            is_blend, cycles = self.current("cell", which) != NO_CELL, self.durations(which)
            seconds = seconds / np.where(is_blend, np.where(cycles > 0, cycles, np.inf), 1)
        self.set_current(which, position=seconds, faded=self.current("fade", which))

    def snap(self, which: Array, bone: str) -> None:
        """If `bone` is a fast-transition joint, take it out of track 0's fade."""
        fast = self._rig.model.definition.fast_transition_bones
        if bone in fast:
            bit = np.uint64(1 << min(fast.index(bone), 63))
            self.set_current(which, snapped=self.current("snapped", which) | bit)

    def current(self, field: str, which: Array) -> Array:
        """(k,): one field of what track 0 plays."""
        if not self.playheads.shape[1]:
            return np.asarray(NO_PLAYHEAD[field].repeat(len(which), 0))
        return np.asarray(self.playheads[field][:, 0][which])

    def set_current(self, which: Array, **fields: ArrayLike) -> None:
        """Set fields of what track 0 plays."""
        for name, values in fields.items() if self.playheads.shape[1] else ():
            self.playheads[name][:, 0][which] = values

    def numbers(self, which: Array) -> list[int]:
        """List the tracks on which any of some rows has a playhead, without the legs'."""
        return sorted({0, *np.unique(self.playheads["track"][which]).tolist()} - {clock.LEGS, clock.UNUSED})

    def newest(self, which: Array, track: int) -> Array:
        """(k,): a copy of the newest playhead of a track, or `NO_PLAYHEAD`."""
        rows = widened(self.playheads.take(which, 0), NO_PLAYHEAD)
        matches = rows["track"] == track
        matches[:, -1] = True
        return np.asarray(rows[np.arange(len(which)), matches.argmax(1)])

    def times(self, which: Array) -> Doubles:
        """(k,): where in track 0's clip each row is, in seconds."""
        return self._progress(which, 0)[:, clock.TIME]

    def durations(self, which: Array, track: int = 0) -> Doubles:
        """(k,): the seconds of each row's clip, or of its blend's cycle; 0 where nothing plays."""
        return self._progress(which, track)[:, clock.DURATION]

    def phases(self, which: Array) -> Doubles:
        """(k,): how far through track 0's cycle each row is, from 0 to 1."""
        return self._progress(which, 0)[:, clock.PHASE]

    def finished(self, which: Array, track: int = 0) -> Array:
        """(k,) bool: whether each row plays a track's clip once, and has reached the end."""
        return self._progress(which, track)[:, clock.FINISHED] > 0

    def passing(self, moment: Moment) -> Array:
        """The rows whose last step passed a moment."""
        return passing(self.playheads, self._rig.clips.arrays.tables, moment[:])

    def play_curves(self, which: Array, slots: Ints, weights: Doubles) -> None:
        """Lay what some rows play over their (k, M) morph `weights`. See `kernels.curves`."""
        if curves := self._rig.curves:
            clips = self._rig.clips
            play_curves(self.playheads, which, slots, curves, clips.arrays[:], clips.blocks * LANES, weights)

    def _progress(self, which: Array, track: int) -> Doubles:
        clips = self._rig.clips.arrays
        return clock.progress(self.playheads, which, track, clips.tables, clips.cells)

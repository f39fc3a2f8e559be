"""Turns takes into linear keys: the engine's, or ones that are exact at the file's own frames.

This runs in the child process. ufbx bakes each take, but only from a curve's first key to its last, and it
leaves out a frame that lies close to a key. The engine takes those keys as they are. For exact keys, a node
whose curves go on past their keys is sampled anew, and frames left out are put back.
Baked keys and evaluated transforms are counted correctly by the binding, and are too many to hold.
"""

import math
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import ufbx
from numpy.typing import NDArray

from sprue.formats.fbx.child_objects import hold, numbers
from sprue.formats.fbx.child_shapes import Drivers
from sprue.formats.fbx.records import TRANSFORM_PROPERTIES

_Floats = NDArray[np.float64]

_USUAL_RATE = 30.0
_FINE_RATE = 29.0
"""Frames are subdivided until there are at least this many samples a second."""
_FEW_SAMPLES = 2_000_000
"""Frames are not subdivided past this many samples, over all the animated properties of a file."""
_MOST_SAMPLES = 12_000_000
"""Frames are skipped past this many."""
_STEP_SECONDS = 0.001
"""How long a jump takes, as in ufbx's baked keys."""
_SAME_FRAME = 1e-3
_TOLERANCE = 5e-5
"""The error allowed at a frame: in a quaternion, or as a share of a channel's range."""
_PERCENT = 100.0
_ROTATION = 1
_COLUMNS = slice(0, 3), slice(3, 7), slice(7, 10)


class Rates(NamedTuple):
    """How often a second curves are sampled."""

    frames: float
    """The rate of the times that must be exact: the file's own, unless that would take too many keys."""
    samples: float
    """A whole multiple of `frames`."""


def frame_rate(scene: Any) -> float:
    """Return the file's frames a second."""
    rate: float = scene.settings.frames_per_second
    if scene.settings.time_mode == ufbx.TimeMode.CUSTOM:
        return rate if 1e-3 < rate < 1e6 else _USUAL_RATE
    return math.ceil(rate) / 1.001 if rate % 1 else rate  # ufbx rounds the NTSC rates


def sampling_rates(scene: Any) -> Rates:
    """Return the rates at which all the takes of a file are sampled."""
    rate = frame_rate(scene)
    frames = rate * sum(
        max(stack.time_end - stack.time_begin, 0) * len(layer.anim_props)
        for stack in scene.anim_stacks
        for layer in stack.layers
    )
    rate /= max(math.ceil(frames / _MOST_SAMPLES), 1)
    return Rates(rate, rate * max(min(math.ceil(_FINE_RATE / rate), _FEW_SAMPLES // (frames + 1)), 1))


class Take:
    """One stack of a scene, baked as the engine bakes it."""

    def __init__(self, scene: Any, stack: Any, extrapolates: bool) -> None:
        """Bake a stack. Its curves are searched for extrapolation only if the file `extrapolates` any."""
        self._nodes, self._anim = scene.nodes, stack.anim.target
        self._start, self._end = stack.time_begin, max(stack.time_end, stack.time_begin)
        self._baked = hold(ufbx.bake_anim(scene.target, self._anim, **self._bake_options()))
        self._extrapolated = self._extrapolated_curves(stack) if extrapolates else {}

    def other_properties(self, drivers: Drivers) -> list[str]:
        """Return the names of the properties that the take animates, less the weights in `drivers`."""
        keyed = (
            (element.element_id, prop.name) for element in self._baked.elements for prop in element.props
        )
        return sorted({name for owner, name in keyed if (owner, name) not in drivers})

    def channels(self, wanted: Container[int]) -> Iterator[dict[str, Any]]:
        """Yield three of `records.Channel` for each wanted node that the take animates."""
        for baked in self._baked.nodes:
            if baked.typed_id not in wanted:
                continue
            node = hold(self._nodes.target[baked.typed_id])
            lists = [baked.translation_keys.target, baked.rotation_keys.target, baked.scale_keys.target]
            curves = self._curves_behind(node)
            for path, table in enumerate(self._tables(node, lists, curves)):
                yield {"node": node.typed_id, "path": path, "keys": table.data, "extrapolated": bool(curves)}

    def _bake_options(self) -> dict[str, Any]:
        """Return the engine's options. They leave ufbx at 30 samples a second, and 32 between two keys."""
        return {"trim_start_time": True}

    def _tables(self, node: Any, lists: list[Any], curves: list[Any]) -> list[_Floats]:
        """Return a node's three tables of keys, given its baked `lists` and its extrapolated `curves`."""
        return [_table(keys, path) for path, keys in enumerate(lists)]

    def _extrapolated_curves(self, stack: Any) -> dict[int | None, list[Any]]:
        """Return the curves that go on moving past their keys, by node. Layers' weights are under `None`."""
        found: dict[int | None, list[Any]] = {}
        for layer in stack.layers:
            for prop in layer.anim_props:
                element = prop.element
                if isinstance(element.target, ufbx.Node) and TRANSFORM_PROPERTIES.match(prop.prop_name):
                    owner = element.typed_id
                elif element.element_id == layer.element_id:
                    owner = None
                else:
                    continue
                for curve in map(hold, prop.anim_value.curves):
                    if curve and len(curve.keyframes) > 1 and any(self._sides(curve)):
                        found.setdefault(owner, []).append(curve)
        return found

    def _sides(self, curve: Any) -> Iterator[Any]:
        """Yield the extrapolation of each end of a curve that does not hold still within the take."""
        before, after = self._start < curve.min_time, self._end > curve.max_time
        for reached, side in ((before, curve.pre_extrapolation), (after, curve.post_extrapolation)):
            if reached and side.mode != ufbx.ExtrapolationMode.CONSTANT:
                yield side

    def _curves_behind(self, node: Any) -> list[Any]:
        """Return the extrapolated curves that move a node: its own, the layers', and scale helpers'."""
        if not self._extrapolated:
            return []
        curves = [*self._extrapolated.get(None, ()), *self._extrapolated.get(node.typed_id, ())]
        scaled = node.parent
        while scaled and scaled.scale_helper:
            if scaled.scale_helper.typed_id != node.typed_id:
                curves += self._extrapolated.get(scaled.scale_helper.typed_id, ())
            scaled = scaled.inherit_scale_node
        return curves


class ExactTake(Take):
    """One stack of a scene, baked so that it is exact at the file's frames. Times stay on its timeline."""

    def __init__(self, scene: Any, stack: Any, extrapolates: bool, rates: Rates) -> None:
        self._rates, self._ticks = rates, scene.metadata.ktime_second
        super().__init__(scene, stack, extrapolates)

    def weights(self, drivers: Drivers) -> Iterator[tuple[int, bytes]]:
        """Yield the number of each blend shape's channel that the take animates, with its table of keys."""
        for element in self._baked.elements if drivers else ():
            for prop in element.props:
                for channel in drivers.get((element.element_id, prop.name), ()):
                    table = _table(prop.keys.target, 0)[:, :2] / (1, _PERCENT)
                    yield channel.typed_id, self._weight_keys(channel.target, table).tobytes()

    def _weight_keys(self, channel: Any, table: _Floats) -> _Floats:
        """Add to a channel's baked keys the frames of the take, if a straight line is wrong at any."""
        frames = self._grid(self._rates.frames)
        each = (ufbx.evaluate_blend_weight(self._anim, channel, time) for time in frames.tolist())
        exact = np.fromiter(each, np.float64, len(frames))
        if not len(table) or np.abs(np.interp(frames, *table.T) - exact).max(initial=0) > _TOLERANCE:
            added = np.column_stack([frames, exact])[~np.isin(frames, table[:, 0])]
            table = np.insert(table, np.searchsorted(table[:, 0], added[:, 0]), added, axis=0)
        return _without_holds(table) if len(table) else table

    def _grid(self, rate: float) -> _Floats:
        """Return the times in the take that are whole multiples of 1 / `rate`."""
        return np.arange(math.ceil(self._start * rate), math.floor(self._end * rate) + 1) / rate

    def _bake_options(self) -> dict[str, Any]:
        samples = min(int((self._end - self._start) * self._rates.samples), _MOST_SAMPLES)
        return {"resample_rate": self._rates.samples, "max_keyframe_segments": samples + 32}

    def _tables(self, node: Any, lists: list[Any], curves: list[Any]) -> list[_Floats]:
        tables = super()._tables(node, lists, curves)
        if curves:
            return self._resampled(node, curves, [table[:, 0] for table in tables])
        aligned = all(np.array_equal(table[:, 0], tables[0][:, 0]) for table in tables[1:])
        return [self._with_frames(node, p, lists[p], tables[p], aligned) for p in range(3)]

    def _poses(self, node: Any, times: _Floats) -> _Floats:
        """Return a node's exact (n, 10) TRS at (n,) times."""

        def evaluated(target: Any, flags: int) -> _Floats:
            each = (ufbx.evaluate_transform_flags(self._anim, target, time, flags) for time in times.tolist())
            return np.fromiter(chain.from_iterable(chain.from_iterable(each)), np.float64).reshape(-1, 10)

        poses = evaluated(node.target, ufbx.TransformFlags.IGNORE_SCALE_HELPER)
        # As in baked keys, the parent's scale stretches the whole translation, with what pivots add to it.
        if not node.is_scale_helper and node.parent and node.parent.scale_helper:
            poses[:, :3] *= evaluated(node.parent.scale_helper.target, 0)[:, 7:]
        return poses

    def _with_frames(self, node: Any, path: int, baked: Any, table: _Floats, aligned: bool) -> _Floats:
        """Add the frames between two keys, wherever one of them shows that a straight line is wrong.

        Keys that the file itself has `aligned` on a node's three channels stay as they are. The exporter
        sampled them, and a model that plays without interpolation needs just those.
        """
        if (table[1:, 1:] == table[:1, 1:]).all():
            return table
        rate, at = self._rates.frames, table[:, 0] * self._rates.frames
        firsts = np.maximum(np.floor(at[:-1] + _SAME_FRAME) + 1, math.ceil(self._start * rate - _SAME_FRAME))
        lasts = np.minimum(np.ceil(at[1:] - _SAME_FRAME) - 1, math.floor(self._end * rate + _SAME_FRAME))
        gaps = firsts <= lasts
        if not gaps.any() or (aligned and all(key.flags & ufbx.BakedKeyFlags.KEYFRAME for key in baked)):
            return table
        firsts, lasts = firsts[gaps], lasts[gaps]
        probes = (firsts + (lasts - firsts) // 3) / rate  # not the middle, where an ease crosses the line
        between = ufbx.evaluate_baked_quat if path == _ROTATION else ufbx.evaluate_baked_vec3
        exact = self._poses(node, probes)[:, _COLUMNS[path]]
        straight = np.frombuffer(numbers(between(baked, time) for time in probes.tolist())).reshape(
            exact.shape
        )
        size = 1 if path == _ROTATION else np.ptp(table[:, 1:], axis=0).max()
        if path == _ROTATION:
            exact *= np.sign((exact * straight).sum(1, keepdims=True))
        wrong = np.abs(exact - straight).max(1) > _TOLERANCE * size
        if not wrong.any():
            return table
        times = np.concatenate([*map(np.arange, firsts[wrong], lasts[wrong] + 1)]) / rate
        added = np.column_stack([times, self._poses(node, times)[:, _COLUMNS[path]]])
        return np.insert(table, np.searchsorted(table[:, 0], times), added, axis=0)

    def _resampled(self, node: Any, curves: Iterable[Any], baked_times: list[_Floats]) -> list[_Floats]:
        """Return a node's three tables of keys, sampled all through the take and wherever a key recurs."""
        grid = self._grid(self._rates.samples)
        recurring = [self._recurrences(curve, 4 * len(grid) + 1000) for curve in curves]
        times = np.concatenate([(self._start, self._end), grid, *baked_times, *recurring])
        ticks = np.unique(np.rint(times * self._ticks))
        times = ticks / self._ticks
        # ufbx multiplies back to ticks. A product that fell short would be on the wrong side of a jump.
        poses = self._poses(node, np.where(times * self._ticks < ticks, np.nextafter(times, np.inf), times))
        return [_without_holds(np.column_stack([times, poses[:, columns]])) for columns in _COLUMNS]

    def _recurrences(self, curve: Any, most: int) -> _Floats:
        """Return the times in the take at which a curve's keys and jumps recur, unless there are too many."""
        modes, period = {side.mode for side in self._sides(curve)}, curve.max_time - curve.min_time
        if modes == {ufbx.ExtrapolationMode.SLOPE} or period <= 0:
            return np.empty(0)
        low, high = ((time - curve.min_time) // period for time in (self._start, self._end))
        if (high - low) * len(curve.keyframes) > most:
            return np.empty(0)
        keys = [*curve.keyframes]
        phases = np.array([key.time for key in keys]) - curve.min_time
        steps = np.array([key.interpolation <= ufbx.Interpolation.CONSTANT_NEXT for key in keys[:-1]])
        jumps = [*phases[:-1][steps], *phases[1:][steps]]
        if ufbx.ExtrapolationMode.REPEAT in modes and keys[0].value != keys[-1].value:
            jumps += [0, period]
        phases = np.append(phases, np.add.outer(jumps, (-_STEP_SECONDS, _STEP_SECONDS)))
        if ufbx.ExtrapolationMode.MIRROR in modes:
            phases = np.append(phases, period - phases)
        times = curve.min_time + np.add.outer(np.arange(low, high + 1) * period, phases).ravel()
        return np.extract((times > self._start) & (times < self._end), times)


def _table(keys: Any, path: int) -> _Floats:
    """Return baked keys as rows of a time and a value."""
    rows = ((key.time, *key.value) for key in keys)
    return np.frombuffer(numbers(rows)).reshape(-1, 5 if path == _ROTATION else 4)


def _without_holds(table: _Floats) -> _Floats:
    """Drop each key that has the value of both its neighbours."""
    changes = (table[1:, 1:] != table[:-1, 1:]).any(1)
    return table.compress(np.append(True, changes) | np.append(changes, True), axis=0)

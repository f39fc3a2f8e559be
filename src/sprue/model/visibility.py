"""Which mesh groups show when, from a sidecar or from a mesh file's own node visibility."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Clip, VisibilityTrack
from sprue.core import limits
from sprue.core.arrays import Array, Doubles, frozen
from sprue.model.definition import VisibilitySidecar

TICKS_PER_SECOND = 30
ALL_GROUPS = 2**64 - 1

TICK_SLACK = 1e-6
"""Seconds added to a time, since steps of 1/30 that should add up to a tick can fall just short of it."""


class Switches(NamedTuple):
    """One visibility animation, as stepped masks. Bit g is set while group g shows."""

    times: Doubles
    """(K,) seconds, rising from 0."""
    masks: Array
    """(K,) uint64: the mask from each time on."""

    def at(self, times: Array) -> Array:
        """Return the masks at some times, which must not be negative."""
        return np.asarray(self.masks[np.searchsorted(self.times, times + TICK_SLACK, "right") - 1])


class Visibility(NamedTuple):
    """The visibility animations of a model. Animation i accompanies clip i."""

    groups: tuple[int | None, ...]
    """The group of each drawable; `None` for one that always shows."""
    rest: int
    """The mask when no animation plays."""
    animations: tuple[Switches, ...]


def from_sidecar(sidecar: VisibilitySidecar, mesh: Asset) -> Visibility:
    """Build visibility animations from a sidecar, which knows drawables by name."""
    by_name = {name: group for group, names in sidecar.groups.items() for name in names}
    animations = tuple(
        _switches(
            {g: [tuple((t / TICKS_PER_SECOND, on) for t, on in keys)] for g, keys in tracks.items() if keys}
        )
        for tracks in sidecar.animations
    )
    return Visibility(
        tuple(by_name.get(drawable.name) for drawable in mesh.drawables), ALL_GROUPS, animations
    )


def from_nodes(mesh: Asset, clips: Sequence[Clip], name: str) -> Visibility:
    """Build visibility animations in which each controlled node is a group, hidden with its ancestors."""
    controlled = {*mesh.visible, *(joint for clip in clips for joint in clip.visibility)}
    if not controlled:
        return Visibility((None,) * len(mesh.drawables), ALL_GROUPS, ())
    chains: list[tuple[int, ...]] = []
    for joint, parent in enumerate(mesh.skeleton.parents):
        chains.append((chains[parent] if joint else ()) + ((joint,) if joint in controlled else ()))
    nodes = sorted({chains[drawable.joint][-1] for drawable in mesh.drawables if chains[drawable.joint]})
    limits.VISIBILITY_GROUPS.check(len(nodes), name)
    numbers = _group_numbers(nodes, mesh.mesh_groups)

    def animation(tracks: Mapping[int, VisibilityTrack]) -> Switches:
        def track(joint: int) -> VisibilityTrack:
            return tracks.get(joint) or ((0.0, mesh.visible.get(joint, True)),)

        return _switches({numbers[node]: [track(joint) for joint in chains[node]] for node in nodes})

    groups = tuple(numbers[chains[d.joint][-1]] if chains[d.joint] else None for d in mesh.drawables)
    return Visibility(groups, int(animation({}).masks[0]), tuple(animation(c.visibility) for c in clips))


def _group_numbers(nodes: Sequence[int], wanted: Mapping[int, int]) -> dict[int, int]:
    """Number the groups. A node keeps its file's number if that is free; the rest take the lowest left."""
    owners = {wanted[n]: n for n in reversed(nodes) if 0 <= wanted.get(n, -1) < limits.VISIBILITY_GROUPS.most}
    numbers = {node: number for number, node in owners.items()}
    free = (number for number in count() if number not in owners)
    return {node: numbers[node] if node in numbers else next(free) for node in nodes}


def _switches(groups: Mapping[int, Sequence[VisibilityTrack]]) -> Switches:
    """Combine tracks into masks, in which a group shows while all of its tracks do."""
    times = np.unique(
        [0.0, *(max(t, 0.0) for tracks in groups.values() for track in tracks for t, _ in track)]
    )
    masks = np.full(len(times), ALL_GROUPS, np.uint64)
    for group, tracks in groups.items():
        for track in tracks:
            keys, values = np.array(track, float).T
            hidden = values[np.maximum(np.searchsorted(keys, times, "right") - 1, 0)] == 0
            masks[hidden] &= np.uint64(ALL_GROUPS & ~(1 << group))
    return Switches(frozen(times, np.float64), frozen(masks, np.uint64))

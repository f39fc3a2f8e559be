"""Finds the clips that take a model far from its origin, and poses no model that cannot get so far."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sprue.assets.transforms import box_corners, box_of, transform_points
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.engine_keys import as_engine_plays
from sprue.clipops.peaks import inherited_scales, joint_peaks
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Source
from sprue.meshops.bounds import swept_box
from sprue.model.bounds import padded
from sprue.model.links import LARGEST
from sprue.model.poses import sampled_poses
from sprue.model.rig import RigBuilder


class FarPose(NamedTuple):
    """A mapped clip, or the rest pose of a model that maps none."""

    source: Source
    name: str
    box: Doubles
    """The padded (2, 3) box, before any link's transform."""

    @property
    def reach(self) -> float:
        """The largest coordinate of the box, without its sign."""
        return float(np.abs(self.box).max())


def poses_past(model: ResolvedDescription, limit: float, most: float = LARGEST) -> Iterator[FarPose]:
    """Yield the poses of a description in which some coordinate passes a limit.

    A model that might reach past `most` is not posed. Other rules report it.
    """
    word, mesh = model.description.model, model.mesh
    if model.is_bare or not (word and mesh and mesh.read.drawables):
        return
    if limit < _radius(model, mesh) < most:
        yield from (pose for pose in _measured(model, mesh, word.source) if pose.reach > limit)


def _radius(model: ResolvedDescription, mesh: SourceMesh) -> float:
    """Return a distance from the origin that the padded boxes never pass, at rest or in a mapped clip."""
    rig = model.rig
    peaks = joint_peaks(rig, ())
    for _, clip, skeleton, numbers, _ in model.matches:
        keyed = clip.joints.tolist()
        np.maximum.at(peaks, [numbers[joint] for joint in keyed], joint_peaks(skeleton, [clip])[keyed])
    moves, scales = peaks.T.tolist()
    inherited, distances = inherited_scales(rig, scales), [0.0] * len(rig)
    for joint, parent in enumerate(rig.parents.tolist()):
        distances[joint] = distances[parent] + inherited[joint] * moves[joint] * math.sqrt(3)
    radius = 0.0
    for drawable in mesh.asset.drawables:
        corners = transform_points(drawable.offsets, box_corners(box_of(drawable.vertices.morphed({}))))
        lengths = np.hypot.reduce(corners, axis=2).max(1).tolist()
        for joint, length in zip(drawable.joints.tolist(), lengths, strict=True):
            radius = max(radius, distances[joint] + inherited[joint] * scales[joint] * length)
    return float(padded(np.full((2, 3), radius)).max())


def _measured(model: ResolvedDescription, mesh: SourceMesh, source: Source) -> Iterator[FarPose]:
    """Yield every mapped clip with its box, or else the rest pose."""
    drawables, builder = mesh.asset.drawables, RigBuilder(mesh.asset.skeleton)
    shown = [drawable for drawable in drawables if not model.description.default.hides(drawable.name)]
    for (line, file, _), clip, skeleton, *_ in model.matches:
        played = as_engine_plays(clip) if model.settings.flags.engine_sampling else clip
        poses = sampled_poses(played if file is mesh else builder.adopt(played, skeleton), model.rig)
        name = f"clip {clip.name!r} of {file.path}"
        yield FarPose(line.clip.source, name, padded(swept_box(shown or drawables, poses)))
    if not model.matches:
        yield FarPose(source, mesh.path, padded(swept_box(shown or drawables, [model.rig.rest_world[None]])))

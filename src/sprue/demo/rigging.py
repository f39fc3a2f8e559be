"""Binds shapes to joints, and builds the assets that the demo writes as mesh files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Drawable, Material, MorphTarget, Skeleton
from sprue.assets.transforms import ROTATION, continuous, decompose, translation
from sprue.core.arrays import Array, Doubles
from sprue.demo.palette import swatch_uvs
from sprue.demo.shapes import Point, Shape, turn
from sprue.formats.geometry import Faces, make_drawable, smooth_normals
from sprue.formats.skins import Skin

_INFLUENCES = 4


class Joint(NamedTuple):
    """A joint at rest, relative to its parent."""

    parent: str
    """An earlier joint, or "" for the top."""
    offset: Point = (0, 0, 0)
    angles: Point = (0, 0, 0)


class Armature:
    """Named joints, to bind shapes to and to animate."""

    def __init__(self, joints: Mapping[str, Joint] | None = None) -> None:
        self.joints = dict(joints or {})
        self.skeleton = _skeleton(self.joints)

    def bind(self, shape: Shape, joint: str, blend: Mapping[str, float] | None = None) -> Shape:
        """Move a shape that was modelled around the origin to a joint, and weight it to that joint.

        `blend` weights it to several joints instead. From the bottom up, it gives the Y at which each has
        all the weight.
        """
        stops = blend or {joint: 0.0}
        weights = {
            name: np.interp(shape.points[:, 1], list(stops.values()), row)
            for name, row in zip(stops, np.eye(len(stops)), strict=True)
        }
        return replace(shape, weights=weights).transformed(
            self.skeleton.rest_world[self.skeleton.index[joint]]
        )

    def clip(self, name: str, times: Doubles, pose: Mapping[str, Array]) -> Clip:
        """Build a clip from (K,) times, and (K, 4, 4) or (4, 4) matrices that replace joints' rest angles."""
        channels = []
        for joint, move in pose.items():
            trs = decompose(
                np.broadcast_to(translation(*self.joints[joint].offset) @ move, (len(times), 4, 4))
            )
            trs[:, ROTATION] = continuous(trs[:, ROTATION])
            index = self.skeleton.index[joint]
            channels += [
                Channel(index, path, times, trs[:, path.columns])
                for path in ChannelPath
                if path == ChannelPath.ROTATION
                or not np.allclose(trs[:, path.columns], self.skeleton.trs[index, path.columns])
            ]
        return Clip.from_channels(name, float(times[-1]), channels)

    def asset(
        self,
        shapes: Mapping[str, Shape],
        texture: str,
        clips: Sequence[Clip] = (),
        morphs: Mapping[str, Mapping[str, Shape]] = {},
    ) -> Asset:
        """Build an asset with a drawable for each shape. An unbound shape follows the joint of its name.

        `morphs` has other forms of some of the shapes, by the names of their morph targets.
        """
        skeleton = _skeleton(self.joints | {name: Joint("") for name in shapes if name not in self.joints})
        material = Material("Palette", alpha="opaque").with_texture(texture)
        drawables = tuple(
            _drawable(name, shape, skeleton, material, morphs.get(name, {})) for name, shape in shapes.items()
        )
        return Asset(skeleton, drawables, {clip.name: clip for clip in clips})


def _skeleton(joints: Mapping[str, Joint]) -> Skeleton:
    names = ["", *joints]
    parents = [-1, *(names.index(joint.parent) for joint in joints.values())]
    rest = [np.eye(4), *(translation(*joint.offset) @ turn(*joint.angles) for joint in joints.values())]
    return Skeleton.from_matrices(names, parents, rest)


def _drawable(
    name: str, shape: Shape, skeleton: Skeleton, material: Material, morphs: Mapping[str, Shape]
) -> Drawable:
    """Build a shape's drawable. A vertex is split where two colours meet, and keeps one normal."""
    corners = np.column_stack([shape.faces.ravel(), shape.swatches.repeat(3)])
    unique, triangles = np.unique(corners, axis=0, return_inverse=True)
    vertices, swatches = unique.T
    bound = shape.weights or {name: np.ones(len(shape.points))}
    joints = np.array([skeleton.index[joint] for joint in bound], np.int32)
    weights = np.column_stack(list(bound.values()))[vertices]
    influences = np.argsort(-weights, kind="stable")[:, :_INFLUENCES]
    offsets = np.linalg.inv(skeleton.rest_world[joints]) if shape.weights else np.eye(4)[None]
    skin = Skin(joints, offsets, influences, np.take_along_axis(weights, influences, 1))
    attributes = {
        "positions": shape.points[vertices],
        "normals": smooth_normals(shape.points, shape.faces)[vertices],
        "uvs": swatch_uvs(swatches, shape.shades[vertices]),
    }
    faces = Faces(triangles.reshape(-1, 3), [material])
    drawable = make_drawable(name, skeleton.index[name], attributes, faces, skin)
    moves = {target: (form.points - shape.points)[vertices] for target, form in morphs.items()}
    targets = [MorphTarget.from_dense(target, {"positions": own}, 0.0) for target, own in moves.items()]
    return replace(drawable, vertices=drawable.vertices.with_morphs(targets))

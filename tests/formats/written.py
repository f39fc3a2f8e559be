"""Assets for the writers' tests."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from sprue.assets import (
    Asset,
    Channel,
    ChannelPath,
    Clip,
    Drawable,
    Interpolation,
    Material,
    Skeleton,
    Vertices,
)
from sprue.assets.transforms import axis_angle, normalised, rotation, scaling, translation


def image(kind, color=(200, 30, 30)):
    stream = io.BytesIO()
    Image.new("RGB", (4, 2), color).save(stream, kind)
    return stream.getvalue()


def tetrahedron(name, joint, joints, offsets, materials=None):
    """Each corner is split between the first binding and the last."""
    positions = np.array([[0, 0, 0], [0.5, 0, 0], [0, 2, 0], [0, 1, 0.5]])
    materials = materials or (Material("plain", alpha="opaque"),)
    share = np.array([1, 0.75, 0.5, 0.6])
    return Drawable(
        name=name,
        joint=joint,
        vertices=Vertices(
            positions=positions,
            normals=normalised(positions - positions.mean(0)),
            uvs=positions[:, :2] / 2,
            influences=np.tile([0, len(joints) - 1], (4, 1)),
            weights=np.column_stack([share, 1 - share]),
        ),
        triangles=np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        materials=materials,
        triangle_materials=np.arange(4) % len(materials),
        joints=np.array(joints),
        offsets=np.array(offsets),
    )


def turns(joint, times, *axes_and_degrees, **options):
    values = np.array([axis_angle(*turn) for turn in axes_and_degrees])
    return Channel(joint, ChannelPath.ROTATION, np.array(times), values, **options)


def arm():
    """A skinned arm with a rigid tool. One clip has large turns, and the other a step and a spline."""
    rest = [np.eye(4), np.eye(4), rotation(2, 20), translation(0, 1, 0), translation(0, 1, 0), np.eye(4)]
    skeleton = Skeleton.from_matrices(
        ["", "Rig", "Upper", "Lower", "Tool", "Skin"], [-1, 0, 1, 2, 3, 0], rest
    )
    materials = (
        Material("cloth", alpha="opaque").with_texture("cloth.png"),
        Material("paint", color=(0.5, 1.0, 0.0, 0.5), double_sided=True),
    )
    swing = [
        turns(2, [0, 0.5, 1], ((1, 0, 0), 0), ((1, 2, 3), 140), ((-1, 1, 0), 100)),
        turns(3, [0, 1], ((0, 1, 0.01), 30), ((0, 1, 0), 170)),  # past gimbal lock
        Channel(4, ChannelPath.SCALE, np.array([0, 1.0]), np.array([[1, 1, 1], [2.0, 2, 2]])),
    ]
    places = np.array([[0, 0, 0], [1.0, 0, 0]])
    hop = [
        Channel(
            2, ChannelPath.TRANSLATION, np.array([0, 1.0]), places, Interpolation.CUBIC, np.ones((2, 2, 3))
        ),
        turns(3, [0, 0.5], ((1, 0, 0), 0), ((1, 0, 0), 60), interpolation=Interpolation.STEP),
    ]
    return Asset(
        skeleton,
        (
            tetrahedron("Tool", 4, [4], [translation(0.2, 0, 0)]),
            tetrahedron("Skin", 5, [2, 3], [np.eye(4), translation(0, -1, 0)], materials),
        ),
        {
            "Swing": Clip.from_channels("Swing", 1.0, swing),
            "Hop": Clip.from_channels("Hop", 2.0, hop, visibility={4: ((0.0, True), (0.5, False))}),
        },
        {"cloth.png": image("PNG")},
        mesh_groups={4: 3},
    )


def awkward():
    """What neither format can say directly: shear, a mirror, and skins on the root or twice on a joint."""
    asset = arm()
    rest = asset.skeleton.rest.copy()
    rest[3] = rest[3] @ scaling(1, 2, 3) @ rotation(0, 30)
    drawables = (
        tetrahedron("Tool", 4, [4], [scaling(-1, 1, 1)]),
        tetrahedron("Second", 4, [3, 3], [np.eye(4), translation(1, 0, 0)]),
        tetrahedron("Skin", 5, [0, 3], [np.eye(4), translation(0, -1, 0)]),
    )
    clips = {**asset.clips, "Still": Clip.from_channels("Still", 0.5, [])}
    skeleton = Skeleton.from_matrices(asset.skeleton.names, asset.skeleton.parents, rest)
    return replace(asset, skeleton=skeleton, drawables=drawables, clips=clips)


def corners(asset, clip=None, time=0.0):
    """(3T, 3): the posed corners of all faces."""
    world = asset.skeleton.rest_world if clip is None else asset.clips[clip].pose(asset.skeleton, [time])[0]
    return np.concatenate([d.posed(world)[d.triangles.ravel()] for d in asset.drawables])


def distance(a, b):
    """The farthest that a point of either (n, 3) set lies from the other, as a part of a's diagonal."""
    a, b = (np.unique(np.asarray(points, float), axis=0) for points in (a, b))
    squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
    return max(squares.min(0).max(), squares.min(1).max(), 0) ** 0.5 / np.linalg.norm(np.ptp(a, axis=0))


def volume(points):
    """What (3T, 3) corners enclose; negative if the faces are inside out."""
    return np.linalg.det(np.reshape(points, (-1, 3, 3))).sum() / 6

"""Moves a drawable into another geometry space, and gives the joints of an asset other frames."""

from dataclasses import replace

import numpy as np

from sprue.assets import ATTRIBUTES, Asset, Drawable, Skeleton
from sprue.clipops.frames import FrameChange
from sprue.core.arrays import Doubles


def transformed(mesh: Drawable, matrix: Doubles, offsets: Doubles) -> Drawable:
    """Move the vertices by a (4, 4) matrix, and bind them with new (B, 4, 4) `offsets`.

    Under a mirror the faces are rewound, so that they keep facing outwards.
    """
    if np.array_equal(matrix, np.eye(4)):
        return replace(mesh, offsets=offsets)
    triangles = mesh.triangles[:, (0, 2, 1)] if np.linalg.det(matrix) < 0 else mesh.triangles
    return replace(mesh, vertices=mesh.vertices.transformed(matrix), triangles=triangles, offsets=offsets)


def reframed(asset: Asset, frames: Doubles) -> Asset:
    """Return an asset that poses alike, in which a point p of joint j has become `frames[j] · p`.

    The (J, 4, 4) `frames` may swap and scale axes; those of parents scale evenly. The first is the model's.
    """
    old, inverses = asset.skeleton, np.linalg.inv(frames)
    above = frames[np.maximum(old.parents, 0)]
    changes = [*map(FrameChange, above, inverses)]
    trs = np.array([change.of_trs(rest) for change, rest in zip(changes, old.trs, strict=True)])
    return replace(
        asset,
        skeleton=Skeleton(old.names, old.parents, above @ old.rest @ inverses, trs),
        drawables=tuple(
            transformed(d, frames[d.joint], frames[d.joints] @ d.offsets @ inverses[d.joint])
            for d in asset.drawables
        ),
        clips={
            name: clip.with_channels(changes[keys.joint].of_channel(keys) for keys in clip.channels())
            for name, clip in asset.clips.items()
        },
    )


def rewound(mesh: Drawable) -> Drawable:
    """Reverse the winding and the bitangents, which is what a pose that mirrors the drawable calls for."""
    flipped = {
        name: values * (1, 1, 1, -1)
        for name, values in mesh.vertices.attributes.items()
        if ATTRIBUTES[name].kind == "tangent"
    }
    return replace(mesh, vertices=mesh.vertices.replace(**flipped), triangles=mesh.triangles[:, (0, 2, 1)])

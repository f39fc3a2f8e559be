"""Generated motion capture, for the tests and the benchmarks of long clips."""

import numpy as np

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
from sprue.assets.transforms import IDENTITY_TRS, normalised


def captured(seconds, joints, rate=30, *, interpolation=Interpolation.LINEAR, uneven=False, noise=0.002):
    """A rig with a triangle on each joint, and a clip `Take` that sways every joint and moves the first.

    With `uneven`, each channel has times of its own. `noise` is the deviation of a key, in radians.
    """
    rng = np.random.default_rng(0)
    names = ["", *(f"joint{j}" for j in range(joints)), "Body"]
    parents = [-1, 0, *(int(rng.integers(max(1, j - 30), j)) for j in range(2, joints + 1)), 0]
    trs = np.tile(IDENTITY_TRS, (len(names), 1))
    trs[1:-1, :3] = rng.uniform(-0.2, 0.2, (joints, 3))
    rig = Skeleton.from_trs(names, parents, trs)
    count, channels = round(seconds * rate) + 1, []
    for joint, path in [
        (1, ChannelPath.TRANSLATION),
        *((j + 1, ChannelPath.ROTATION) for j in range(joints)),
    ]:
        times = np.linspace(0, seconds, count)
        times[1:-1] += uneven * rng.uniform(-0.45, 0.45, count - 2) / rate
        times = times.astype(np.float32).astype(float)
        values = 0.15 * np.sin(times[:, None] * rng.uniform(1, 5, 3) + rng.uniform(0, 6, 3))
        values += rng.normal(0, noise / 2, values.shape)
        if path == ChannelPath.ROTATION:
            values = normalised(np.column_stack([values, np.ones(count)]))
        cubic = interpolation == Interpolation.CUBIC
        slopes = np.gradient(values, times, axis=0)[:, None].repeat(2, 1) if cubic else None
        channels.append(Channel(joint, path, times, values, interpolation, slopes))
    return Asset(rig, (_body(rig, rng),), {"Take": Clip.from_channels("Take", seconds, channels)})


def _body(rig, rng):
    joints = np.arange(1, len(rig) - 1)
    count = 3 * len(joints)
    vertices = Vertices(
        positions=rig.rest_world[joints, :3, 3].repeat(3, 0) + rng.normal(0, 0.1, (count, 3)),
        normals=normalised(rng.normal(size=(count, 3))),
        uvs=rng.random((count, 2)),
        influences=np.arange(count)[:, None] // 3,
        weights=np.ones((count, 1)),
    )
    return Drawable(
        name="Body",
        joint=len(rig) - 1,
        vertices=vertices,
        triangles=np.arange(count).reshape(-1, 3),
        materials=(Material(),),
        triangle_materials=np.zeros(len(joints), int),
        joints=joints,
        offsets=np.linalg.inv(rig.rest_world[joints]),
    )

"""The IK kernel against its NumPy twin, on rigs whose bones lie every way in their own axes."""

import numpy as np
import pytest

from sprue.assets import ChannelPath
from tests.kernels import ik_twin
from tests.runtime.kit import Kit, asset, close, described, link, random_channels, random_rig

COUNT = 37
"""Two whole groups of sixteen rows, and a part of one."""


def posed_crowd(seed, mirror):
    rng = np.random.default_rng(seed)
    rig = random_rig(rng, 30)
    channels = [channel for channel in random_channels(rng, rig, 1.0) if channel.path != ChannelPath.SCALE]
    hero = described(default=link("default", scale=(mirror, 1, 1)))
    crowd = Kit({"body.glb": asset(rig, A=channels)}, hero).crowd(COUNT)
    crowd.play_clip("A", phase=rng.random(COUNT))
    crowd.place(
        rng.normal(size=(COUNT, 3)), facing=rng.uniform(0, 360, COUNT), scale=rng.uniform(0.5, 2, COUNT)
    )
    end = max(range(24), key=lambda joint: len(rig.paths[joint]))
    weights = np.where(rng.random(COUNT) < 0.5, rng.integers(0, 2, COUNT), rng.random(COUNT))
    return rng, rig, crowd, [rig.index[name] for name in rig.paths[end][-3:]], weights


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(("length", "limit"), [(1, 180), (3, 180), (2, 50)])
def test_aim_agrees_with_the_twin(mirror, length, limit):
    rng, rig, crowd, joints, weights = posed_crowd(length, mirror)
    joints, before = joints[-length:], crowd.matrices.copy()
    own = before[:, joints[-1], :3, :3] @ np.linalg.inv(rig.rest_world[joints[-1], :3, :3])
    seen = rng.uniform((-9, -9, -1), (9, 9, 9), (COUNT, 3)) + np.outer(
        rng.choice([-10, 10], COUNT), (1, 0, 0)
    )
    points = before[:, joints[-1], :3, 3] + np.einsum("nij,nj->ni", own, seen)
    crowd.aim(rig.names[joints[-1]], points, weights, chain=[rig.names[j] for j in joints[:-1]], limit=limit)
    for actual, matrices, point, weight in zip(crowd.matrices, before, points, weights, strict=True):
        close(actual, ik_twin.aim(rig, matrices, joints, point, weight, limit), 1e-4)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(("has_pole", "soften"), [(False, 0.03), (True, 0.03), (True, 0.5)])
def test_reach_agrees_with_the_twin(mirror, has_pole, soften):
    rng, rig, crowd, joints, weights = posed_crowd(4, mirror)
    before = crowd.matrices.copy()
    points, poles = before[:, joints[0], :3, 3] + rng.normal(0, 0.4, (2, COUNT, 3))
    crowd.reach(rig.names[joints[2]], points, poles if has_pole else None, weights, soften=soften)
    bones = np.diff(before[..., :3, 3][:, joints], axis=1)
    is_bent = np.linalg.norm(np.cross(*bones.swapaxes(0, 1)), axis=1) > 0.15 * np.linalg.norm(
        bones, axis=2
    ).prod(1)
    assert is_bent.sum() > 30
    for k in np.flatnonzero(is_bent):
        pole = poles[k] if has_pole else None
        close(
            crowd.matrices[k],
            ik_twin.reach(rig, before[k], joints, points[k], pole, weights[k], soften),
            3e-3,
        )

"""The engine's limits on rest transforms. The verdicts are those of glm 0.9.9 on ufbx's matrices."""

import numpy as np
import pytest

import sprue
from sprue.assets import Asset, Skeleton
from sprue.assets.transforms import axis_angle
from sprue.formats.fbx_writer import write_fbx
from sprue.meshops.rest_limits import has_bad_scale, is_changed_by_split, is_refused, within_rest_limits
from tests.runtime.kit import Y, asset, drawable, turn

X, DIAGONAL = (1, 0, 0), (1, 1, 1)


def trs(axis=X, degrees=0, scale=1, move=(1, 2, 3)):
    return np.array([*move, *axis_angle(axis, degrees), *np.broadcast_to(scale, 3)], float)


@pytest.mark.parametrize(
    ("axis", "degrees", "passes", "fails"),
    [
        (X, -90, 800, 850),
        (Y, 90, 800, 850),
        (X, 89.99, 500, 800),
    ],
)
def test_the_scale_at_which_a_turn_stops_coming_back(axis, degrees, passes, fails):
    nodes = np.array([trs(axis, degrees, passes), trs(axis, degrees, fails)])
    assert is_changed_by_split(nodes).tolist() == [False, True]


def test_the_range_of_scales():
    nodes = np.array([trs(scale=(1, size, 1)) for size in (0, 2**-23, 1.2e-7, -1, 1.8e19, 1.9e19)])
    assert has_bad_scale(nodes).tolist() == [True, True, False, False, False, True]
    assert not is_changed_by_split(nodes).any()


def rig(node):
    return Skeleton.from_trs(("", "Hip", "Hand"), (-1, 0, 1), [trs(move=(0, 0, 0)), node, trs()])


@pytest.mark.parametrize(
    "node",
    [
        trs(X, -90, 1000),
        trs(Y, 90, (-5000, 5000, 2)),
        trs(DIAGONAL, 40, 1e20),
        trs(X, 30, (1e-9, 1, 1e6)),
        trs(X, 90, 1000, move=(0, 70_000, 0)),
        trs(move=(1e12, 0, 1)),
    ],
)
def test_a_written_fbx_is_within_the_limits_and_poses_alike(node, tmp_path):
    skeleton = rig(node)
    model = asset(skeleton, drawable(skeleton, "Hand"), Wave=[turn(skeleton, "Hand", Y, (0, 0), (1, 20))])
    (tmp_path / "m.fbx").write_bytes(write_fbx(model))
    written = sprue.read_asset(tmp_path / "m.fbx")
    assert is_refused(skeleton).any() and not is_refused(written.skeleton).any()
    assert len(set(written.skeleton.names)) == len(written.skeleton)
    for pose in ((), ("Wave", 1.0)):
        np.testing.assert_allclose(written.bounds(*pose), model.bounds(*pose), rtol=1e-5)


@pytest.mark.parametrize("node", [trs(X, -90, 100), trs(scale=60_000), trs(scale=(0, 1, 1))])
def test_other_nodes_are_left_alone(node):
    model = Asset(rig(node), ())
    assert within_rest_limits(model) is model

from dataclasses import replace

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Curve, Interpolation, Skeleton
from sprue.meshops.convert import convert
from sprue.meshops.hierarchy import with_parent
from sprue.meshops.shear import without_shear
from sprue.meshops.writable import for_writing
from sprue.model.rig import RigBuilder
from sprue.pack import pack_asset, unpack_asset
from tests.runtime.faces import morphed, target
from tests.runtime.kit import X, asset, close, drawable, skeleton, slide


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), [0, 1, 4]),
        ((Interpolation.STEP,), [0, 0, 4]),
        ((Interpolation.CUBIC, np.zeros((2, 2))), [0, 4 * (3 / 16 - 2 / 64), 4]),
    ],
)
def test_a_curve_is_sampled_as_a_channel_is(options, expected):
    close(Curve(1, "smile", [0, 2], [0, 4], *options).sample(np.array([-1, 0.5, 9])), expected)


@pytest.mark.parametrize(("times", "values"), [([], []), ([1, 0], [0, 0]), ([0], [0, 1]), ([0], [np.nan])])
def test_a_faulty_curve_is_refused(times, values):
    with pytest.raises(SprueError):
        Curve(1, "smile", times, values)


def test_a_clip_keeps_all_that_it_has_when_it_moves_to_another_rig():
    own, rig = skeleton(A=("", X), B=("", X), C=("", X)), skeleton(C=("", X), A=("", X))
    clip = asset(own, Move=[slide(own, "A", (0, X), (1, 2 * X))]).clips["Move"]
    clip = replace(clip, visibility={2: ((0, False),)}, curves=(Curve(3, "smile", [0], [1]),), start=5.0)
    moved = RigBuilder(rig).adopt(clip, own)
    assert (moved.joints.tolist(), [*moved.visibility], moved.curves[0].joint, moved.start) == (
        [2],
        [3],
        1,
        5,
    )


def sheared(source):
    rest = source.skeleton.rest.copy()
    rest[1, 0, 1] = 0.5
    return replace(source, skeleton=Skeleton(source.skeleton.names, source.skeleton.parents, rest))


@pytest.mark.parametrize(
    "rebuild",
    [
        lambda source: convert(
            replace(source, unit_metres=0.01, axes=("+X", "+Z", "-Y")), metres=True, y_up=True
        ),
        lambda source: with_parent(source, 1, "Above"),
        lambda source: without_shear(sheared(source)),
        lambda source: for_writing(sheared(source)),
        lambda source: unpack_asset(pack_asset(source), "a.pack"),
    ],
    ids=["convert", "renumber", "unshear", "prepare for writing", "pack"],
)
def test_a_curve_stays_on_its_node_with_its_keys_when_a_clip_is_rebuilt(rebuild):
    own = skeleton(A=("", X), B=("A", X))
    source = asset(
        own, morphed(drawable(own, "B"), target("smile", 0, X)), Move=[slide(own, "A", (0, X), (1, 2 * X))]
    )
    smile = Curve(2, "smile", [0, 2], [0, 4], Interpolation.CUBIC, np.zeros((2, 2)))
    rebuilt = rebuild(replace(source, clips={"Move": replace(source.clips["Move"], curves=(smile,))}))
    (curve,) = rebuilt.clips["Move"].curves
    assert (rebuilt.skeleton.names[curve.joint], curve.name) == ("B", "smile")
    close(curve.sample(np.array([0.5])), [4 * (3 / 16 - 2 / 64)])

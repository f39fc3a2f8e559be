from dataclasses import replace

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Curve, Interpolation
from sprue.model.rig import RigBuilder
from tests.runtime.kit import X, asset, close, skeleton, slide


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

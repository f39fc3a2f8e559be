"""Matrices and quaternions, against turns that can be pictured."""

import numpy as np
import pytest

from sprue.assets.transforms import (
    axis_angle,
    compose,
    decompose,
    normalised,
    quaternion_matrix,
    rotation,
    slerp,
)
from tests.runtime.kit import X, Y, Z, close


@pytest.mark.parametrize(("axis", "before", "after"), [(0, Y, Z), (1, Z, X), (2, X, Y)])
def test_turns_are_right_handed(axis, before, after):
    close(rotation(axis, 90)[:3, :3] @ before, after)
    close(quaternion_matrix(axis_angle(np.eye(3)[axis], 90))[:3, :3] @ before, after)


def test_a_trs_scales_then_turns_then_moves():
    close(compose([10, 0, 0, *axis_angle(Z, 90), 2, 3, 4]) @ (1, 1, 1, 1), (7, 2, 4, 1))


def test_decompose_undoes_compose_with_mirrors_and_half_turns():
    rng = np.random.default_rng(0)
    trs = np.column_stack(
        [rng.normal(size=(99, 3)), normalised(rng.normal(size=(99, 4))), rng.normal(size=(99, 3))]
    )
    trs[:3, 3:7] = np.eye(3, 4)
    close(compose(decompose(compose(trs))), compose(trs), 1e-9)


@pytest.mark.parametrize(("end", "quarter"), [(0, 0), (120, 30), (280, -20)])
def test_slerp_is_even_and_takes_the_short_way(end, quarter):
    close(quaternion_matrix(slerp(axis_angle(Y, 0), axis_angle(Y, end), 0.25)), rotation(1, quarter), 1e-9)

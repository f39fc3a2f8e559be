"""The palette, skin and box kernels against their NumPy twins."""

import numpy as np
import pytest

from sprue.assets.transforms import box_corners
from sprue.kernels.skin import fill_palettes, grow_boxes, skin
from tests.runtime.kit import close

RNG = np.random.default_rng(3)


def affine(*shape):
    matrices = RNG.normal(size=(*shape, 4, 4)).astype(np.float32)
    matrices[..., 3, :] = 0, 0, 0, 1
    return matrices


MATRICES, ROWS, JOINTS = affine(5, 7), np.array([4, 0, 2]), np.array([6, 1, 1, 3], np.int32)


def test_palettes():
    offsets, out = affine(4), np.zeros((3, 6, 4, 4), np.float32)
    fill_palettes(MATRICES, ROWS, JOINTS, offsets, out, 1)
    close(out[:, 1:5], MATRICES[ROWS][:, JOINTS] @ offsets)
    assert not out[:, [0, 5]].any()


@pytest.mark.parametrize("influences", [4, 7])
@pytest.mark.parametrize("vertices", [0, 1, 5, 64, 515])
@pytest.mark.parametrize("wearers", [1, 5, 13])
def test_skin(influences, vertices, wearers):
    palettes = affine(wearers, 7)
    bindings = RNG.integers(0, 7, (vertices, influences), np.int32)
    weights = RNG.dirichlet(np.ones(influences), vertices).astype(np.float32)
    points = RNG.normal(size=(vertices, 4)).astype(np.float32)
    out = np.zeros((wearers, vertices + 4, 3), np.float32)
    skin(palettes, bindings, weights, points, out, 2)
    close(out[:, 2:-2], np.einsum("vk,nvkij,vj->nvi", weights, palettes[:, bindings, :3], points))
    assert not out[:, :2].any() and not out[:, -2:].any()


def test_boxes():
    centres, halves = RNG.normal(size=(4, 3)), RNG.random((4, 3))
    boxes = np.stack([np.c_[centres, np.ones(4)], np.c_[halves, np.zeros(4)]], 1).astype(np.float32)
    out = np.tile(np.float32([[np.inf], [-np.inf]]), (3, 1, 3))
    grow_boxes(MATRICES, ROWS, JOINTS, boxes, out)
    corners = box_corners(np.stack([centres - halves, centres + halves], 1))
    chosen = MATRICES[ROWS][:, JOINTS]
    points = np.einsum("nbij,bcj->nbci", chosen[..., :3, :3], corners) + chosen[:, :, None, :3, 3]
    close(out, np.stack([points.min((1, 2)), points.max((1, 2))], 1))

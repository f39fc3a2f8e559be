"""The kernel that morphs and skins against its NumPy twin."""

import numpy as np
import pytest

from sprue.kernels.morph import skin_morphed
from tests.kernels.test_skin import affine
from tests.runtime.kit import close


@pytest.mark.parametrize("vertices", [1, 17, 512, 1301])
@pytest.mark.parametrize("wearers", [2, 5, 13])
def test_scattered_neighbouring_and_empty_targets_add_up(vertices, wearers):
    rng, palettes = np.random.default_rng(vertices), affine(wearers, 7)
    every = np.arange(vertices, dtype=np.int32)
    moved = [
        every,
        every[:0],
        every[vertices // 3 : -5],
        every[::3],
        every[rng.random(vertices) < 0.9],
        every[-1:],
    ]
    starts, rows = np.cumsum([0, *map(len, moved)]), np.concatenate(moved)
    deltas = rng.normal(size=(len(rows) + 2, 3)).astype(np.float32)
    amounts = rng.normal(size=(wearers, len(moved))) * (rng.random((wearers, len(moved))) < 0.6)
    amounts[0], amounts[1] = 0, 1
    bindings = rng.integers(0, 7, (vertices, 4), np.int32)
    weights = rng.dirichlet(np.ones(4), vertices).astype(np.float32)
    points = rng.normal(size=(vertices, 4)).astype(np.float32)
    out = np.zeros((wearers, vertices + 4, 3), np.float32)

    skin_morphed(palettes, bindings, weights, points, out, 2, (starts, rows, deltas), amounts)

    dense = np.zeros((len(moved), vertices, 4))
    dense[np.repeat(range(len(moved)), np.diff(starts)), rows, :3] = deltas[:-2]
    morphed = points + np.tensordot(amounts, dense, 1)
    close(out[:, 2:-2], np.einsum("vk,nvkij,nvj->nvi", weights, palettes[:, bindings, :3], morphed))
    assert not out[:, :2].any() and not out[:, -2:].any()

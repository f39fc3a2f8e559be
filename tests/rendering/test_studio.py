"""The studio's tables against plain sums over the sphere."""

import numpy as np
import pytest

from sprue.rendering import environment
from sprue.rendering.cpu import studio

_ROWS, _COLUMNS = (np.mgrid[:400, :800] + 0.5).reshape(2, -1) * (np.pi / 400)
DIRECTIONS = np.column_stack(
    [np.sin(_ROWS) * np.cos(_COLUMNS), np.cos(_ROWS), np.sin(_ROWS) * np.sin(_COLUMNS)]
)
AREAS = np.sin(_ROWS) * (np.pi / 400) ** 2


def ggx(cosines, roughness):
    """Trowbridge and Reitz's density of facets, as the glTF specification's appendix B gives it."""
    return roughness**4 / (np.pi * (cosines**2 * (roughness**4 - 1) + 1) ** 2)


@pytest.mark.parametrize("roughness", [0.3, 0.6, 1.0])
def test_the_room_is_blurred_by_the_lobe_of_a_surface_seen_head_on(roughness):
    side, light = 16, environment.radiance(DIRECTIONS)
    table = studio.room_table(roughness, side)
    for row, column in [(8, 8), (11, 5), (12, 11), (3, 7), (13, 8), (7, 1)]:
        z, x = (np.array([row, column]) + 0.5) * (2 / side) - 1
        polar, azimuth = 2 * np.arcsin(np.hypot(x, z)), np.arctan2(z, x)  # Lambert's equal-area disc
        normal = np.sin(polar) * np.cos(azimuth), np.cos(polar), np.sin(polar) * np.sin(azimuth)
        cosines = np.maximum(DIRECTIONS @ normal, 0)
        weights = ggx(np.sqrt((1 + cosines) / 2), roughness) * cosines * AREAS
        assert table[row, column] == pytest.approx(weights @ light / weights.sum(), rel=0.02)


@pytest.mark.parametrize(("row", "column"), [(8, 20), (12, 12), (23, 23), (17, 4), (23, 2)])
def test_the_response_is_the_integral_of_the_specular_lobe(row, column):
    table = studio.response_table()
    roughness, seen = (np.array([row, column]) + 0.5) / len(table)
    viewer, above = np.array([np.sqrt(1 - seen**2), seen, 0]), DIRECTIONS[:, 1] > 0
    lit, halves = DIRECTIONS[above, 1], DIRECTIONS[above] + viewer
    halves /= np.linalg.norm(halves, axis=1, keepdims=True)

    def slope(cosine):
        return np.sqrt(roughness**4 + (1 - roughness**4) * cosine**2)

    weights = (
        ggx(halves[:, 1], roughness) * 0.5 / (lit * slope(seen) + seen * slope(lit)) * lit * AREAS[above]
    )
    fresnel = (1 - halves @ viewer) ** 5
    assert table[row, column, :2] == pytest.approx([weights @ (1 - fresnel), weights @ fresnel], abs=0.02)

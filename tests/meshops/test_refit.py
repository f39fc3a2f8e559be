"""Fitting puts the faces of a simplified surface amid the surface that they replace."""

import numpy as np
import pytest

from sprue.meshops.refit import fitting_moves


def prism(sides):
    """The points and faces of an open prism of radius 1 and height 1."""
    angles = np.arange(sides) * 2 * np.pi / sides
    points = np.array([[np.sin(angle), y, np.cos(angle)] for y in (0, 1) for angle in angles])
    a, b = np.arange(sides), np.roll(np.arange(sides), -1)
    return points, np.stack([a, b, b + sides, a, b + sides, a + sides], 1).reshape(-1, 3)


@pytest.mark.parametrize("sides", [6, 8, 12])
def test_a_prism_in_a_cylinder_gets_back_most_of_the_volume_that_it_lost(sides):
    (fine, old), (points, faces) = prism(20 * sides), prism(sides)
    homes = (np.arange(20 * sides) + 10) // 20 % sides
    moved = points + fitting_moves(fine[old], np.r_[homes, homes + sides][old], points, faces)
    section = sides / 2 * np.sin(2 * np.pi / sides)
    radii = np.hypot(moved[:, 0], moved[:, 2])
    assert abs(section * (radii**2).mean() - np.pi) < 0.25 * (np.pi - section)
    assert moved[:, 1] == pytest.approx(points[:, 1])


def test_a_surface_that_has_lost_nothing_stays():
    points, faces = prism(7)
    assert np.abs(fitting_moves(points[faces], faces, points, faces)).max() < 1e-12

"""Frames with a camera: nothing in view is culled, and detail falls with the size on screen."""

import numpy as np
import pytest

import sprue
from sprue import Frustum, SprueError
from tests.runtime import faces
from tests.runtime.frames import skinned
from tests.runtime.kit import IDLE, RUN, WALK, X, Y, Z, close
from tests.runtime.test_crowd import KIT

AHEAD = Frustum.perspective((0, 0, 0), -Z, 90, (100, 100), tolerance=0)
"""It sees where |x| and |y| are less than -z."""


def opengl(near, far):
    rows = [[0, 0, (far + near) / (near - far), 2 * far * near / (near - far)], [0, 0, -1, 0]]
    return np.array([[1, 0, 0, 0], [0, 1, 0, 0], *rows])


def reversed_depth(near):
    return np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, near], [0, 0, -1, 0]])


@pytest.mark.parametrize(
    ("camera", "seen"),
    [
        (AHEAD, [0, 1, 5]),
        (opengl(0.1, 1000), [0, 1]),
        (reversed_depth(0.1), [0, 1, 5]),
        (np.diag([1 / 50, 1 / 50, 1 / 500, 1]), [0, 2]),
    ],
    ids=["frustum", "OpenGL", "reversed", "orthographic"],
)
def test_members_out_of_view_are_left_out(camera, seen):
    crowd = KIT.crowd(6)
    crowd.place([-100 * Z, 99 * X - 100 * Z, 100 * Z, 150 * X - 100 * Z, -150 * Y - 100 * Z, -5000 * Z])
    frame = crowd.frame(camera)
    assert frame.ids.tolist() == seen == sorted({int(i) for draw in frame.draws for i in draw.ids})
    assert frame.palette_count * 6 == len(seen) * crowd.frame().palette_count


def vertices_by_id(frame):
    found = {}
    for draw in frame.draws:
        for wearer, points in zip(draw.ids.tolist(), skinned(frame, draw), strict=True):
            found[wearer] = np.concatenate([found.get(wearer, points[:0]), points])
    return found


@pytest.mark.parametrize("wanted", [IDLE, WALK, RUN, "D"])
def test_nobody_is_culled_who_has_a_vertex_in_view(wanted):
    rng, count = np.random.default_rng(0), 1500
    crowd = KIT.crowd(count, {1: rng.integers(0, 3, count), 2: rng.integers(0, 3, count)})
    offsets = rng.uniform(-1, 1, (count, 1)) ** 3 * 30
    crowd.place(
        (X - Z) * 200 + X * offsets, facing=rng.uniform(0, 360, count), scale=rng.uniform(0.5, 3, count)
    )
    crowd.frame(AHEAD)
    options = {"phase": rng.random(count), "fade": 0}
    crowd.play_clip(wanted, **options) if wanted == "D" else crowd.play(*wanted, **options)
    everyone = vertices_by_id(crowd.frame())
    needed = {i for i, points in everyone.items() if (points[:, 0] < -points[:, 2]).any()}
    kept = vertices_by_id(crowd.frame(AHEAD))
    assert needed < {*kept} < {*everyone}
    for wearer, points in kept.items():
        close(points, everyone[wearer], 1e-3)


def test_a_heavy_morph_weight_brings_a_member_into_view():
    crowd = faces.kit().crowd(1)
    crowd.place(20 * Z)
    assert len(crowd.frame(AHEAD).ids) == 0
    crowd.set_morph("Smile", -25)
    assert crowd.frame(AHEAD).ids.tolist() == [0]


@pytest.fixture(scope="module")
def library(demo_root):
    return sprue.open(demo_root)


def triangles_of_each(crowd, camera):
    counts = np.zeros(len(crowd), int)
    for draw in crowd.frame(camera).draws:
        np.add.at(counts, draw.ids, len(draw.triangles))
    return counts.tolist()


def test_detail_falls_with_the_size_on_screen(library):
    crowd = library.crowd("hero.fo3d", 5, {"outfit": "knight", "weapon": "sword"})
    crowd.place(np.outer([2, 40, 160, 640, 640], -Z), scale=[1, 1, 1, 1, 16])
    whole = triangles_of_each(crowd, None)
    counts = triangles_of_each(crowd, Frustum.perspective((0, 0, 0), -Z))
    assert whole[0] * 0.9 < counts[0] and counts[0] > counts[1] > counts[2] > counts[3] > 0
    assert counts[3] < whole[0] / 10 and counts[4] == counts[1]
    assert triangles_of_each(crowd, Frustum.perspective((0, 0, 0), -Z, tolerance=0)) == whole
    small, rough = (
        triangles_of_each(crowd, Frustum.perspective((0, 0, 0), -Z, **coarser))
        for coarser in ({"size": (480, 270)}, {"tolerance": 4})
    )
    # A member is judged by its nearest point, so a quarter of the size is a little under 4 times as far.
    assert small == rough and counts[2] <= small[1] < counts[1]


@pytest.mark.parametrize("distance", [30, 100, 400])
def test_a_level_strays_by_about_the_tolerance(library, distance):
    """By how many pixels the outline's farthest point in each of 64 directions has moved."""
    crowd = library.crowd("hero.fo3d", 1, {"outfit": "knight", "weapon": "sword"})
    crowd.play("Unarmed", "Walk", phase=0.3, fade=0)
    crowd.place(-distance * Z, facing=40)
    camera, angles = Frustum.perspective((0, 0, 0), -Z, 90, (1000, 1000)), np.linspace(0, 2 * np.pi, 64)
    directions = np.array([np.cos(angles), np.sin(angles)])
    whole, level = (vertices_by_id(crowd.frame(each))[0][:, :2] @ directions for each in (None, camera))
    moved = np.abs(whole.max(0) - level.max(0)) * 500 / distance
    assert len(level) < len(whole) and moved.mean() < 1 and moved.max() < 3


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: KIT.crowd(1).frame("camera"), "camera.*'camera'"),
        (lambda: KIT.crowd(1).frame(np.eye(3)), r"shape \(3, 3\)"),
        (lambda: Frustum(np.zeros((4, 4))), "no camera's"),
        (lambda: Frustum(np.eye(4) * np.nan), "nan"),
        (lambda: Frustum(np.eye(4), (0, 10)), "size"),
        (lambda: Frustum(np.eye(4), tolerance=-1), "tolerance"),
        (lambda: Frustum.perspective(X, X), "same point"),
        (lambda: Frustum.perspective(X, Y, 180), "fov"),
    ],
)
def test_a_wrong_camera_is_refused(call, said):
    with pytest.raises(SprueError, match=said):
        call()

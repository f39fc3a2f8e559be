"""Morph targets and their animation, as Blender and ufbx read them from Sprue's FBX files."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Clip, Curve, Interpolation, MorphTarget
from sprue.formats.fbx_writer import write_fbx
from tests.formats.written import arm, distance
from tests.peers import assimp_info, in_blender
from tests.support import write_tree

TIMES = 0.1, 0.49, 0.51, 0.8


def target(name, rows, move, weight=0.0):
    deltas = {"positions": np.tile(move, (len(rows), 1)), "normals": np.tile([0, 0.1, 0], (len(rows), 1))}
    return MorphTarget(name, np.array(rows, int), deltas, weight)


def morphing():
    """The arm with targets on its skin, and on its rigid tool, which has a geometric offset."""
    asset = arm()
    skin = [
        target("Bulge", [1, 3], (0.5, 0, 0), 0.25),
        target("Smile wide", [2], (0, 0.5, 0)),
        target("Blink", [0], (0, 0, -0.75)),
        target("Idle", [], (0, 0, 0)),
    ]
    drawables = tuple(
        replace(drawable, vertices=drawable.vertices.with_morphs(targets))
        for drawable, targets in zip(asset.drawables, ([target("Open", [2], (1, 0, 0))], skin), strict=True)
    )
    ends, slopes = np.array([0, 1.0]), np.array([[0, 2.0], [0.5, 0]])
    curves = (
        Curve(5, "Smile wide", ends, ends, Interpolation.CUBIC, slopes),
        Curve(5, "Blink", np.array([0, 0.5]), np.array([1, 0.2]), Interpolation.STEP),
        Curve(4, "Open", np.array([0.2, 0.6]), np.array([0.1, 0.9])),
        Curve(5, "Absent", ends, ends),
    )
    bones = [*asset.clips["Swing"].channels()][:2]  # Blender does not animate a mesh's node in an armature
    clip = Clip.from_channels("Swing", 1.0, bones, curves=curves)
    return replace(asset, drawables=drawables, clips={"Swing": clip})


def corners(asset, time):
    clip = asset.clips["Swing"]
    world = clip.pose(asset.skeleton, [time])[0]
    return np.concatenate(
        [d.posed(world, clip.morph_weights(d.joint, time))[d.triangles.ravel()] for d in asset.drawables]
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {"moving.fbx": write_fbx(morphing()), "still.fbx": write_fbx(replace(morphing(), clips={}))}
    return write_tree(tmp_path_factory.mktemp("shapes"), files)


def test_blender_has_the_shapes_and_plays_their_linear_step_and_cubic_keys(folder):
    request = {str(folder / "still.fbx"): [], str(folder / "moving.fbx"): [("Swing", time) for time in TIMES]}
    still, moving = in_blender("fbx_in_blender.py", request)
    assert still["shapes"] == {"Open": 0, "Bulge": 0.25, "Smile wide": 0, "Blink": 0, "Idle": 0}
    for time, points in zip(TIMES, moving["poses"], strict=True):
        assert distance(corners(morphing(), time), points) < 1e-3


def test_assimp_imports_it(folder):
    assert assimp_info(folder / "moving.fbx")["Animations"] == 1

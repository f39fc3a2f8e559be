"""Rebinding drops a joint's further bindings only while no pose moves a vertex past the tolerance."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets.transforms import rotation, translation
from sprue.meshops.rebind import rebound
from tests.runtime.faces import target
from tests.runtime.kit import X, Y, Z, close, drawable, skeleton

RIG = skeleton(Arm=("", 0 * X), Hand=("Arm", X), Finger=("Hand", X))
ARM, HAND, FINGER = {"Arm": 1}, {"Hand": 1}, {"Finger": 1}
WRIST, KNUCKLE = {"Arm": 0.5, "Hand": 0.5}, {"Finger": 0.5, "Hand": 0.5}


def body_and_glove(skin, change):
    """The glove has bindings of its own for the finger and the hand, which differ by `change`."""
    body = drawable(RIG, "Arm", np.eye(3).repeat(3, 0), skin=[ARM, HAND, FINGER] * 3)
    glove = drawable(RIG, "Arm", [X, 2 * X + Y, 2 * X + Z], skin=[ARM, HAND, FINGER])
    weights = [[each.get(name, 0) for name in ("Arm", "Finger", "Hand")] for each in skin]
    vertices = glove.vertices.replace(influences=np.tile([0, 3, 4], (3, 1)), weights=np.array(weights, float))
    glove = replace(glove, vertices=vertices.with_morphs([target("Swell", 1, Y)]), **shared(body, change))
    return [replace(body, **shared(body, change)), glove]


def shared(body, change):
    return {
        "joints": np.r_[body.joints, body.joints[1:]],
        "offsets": np.concatenate([body.offsets, body.offsets[1:] @ change]),
    }


def worst_move(before, after):
    poses = [
        RIG.rest_world @ rotation(axis, 70 * np.arange(4)[turn]) for axis in range(3) for turn in range(4)
    ]
    poses += [
        np.array([own @ rotation(axis, 60 * n) for n, own in enumerate(RIG.rest_world)]) for axis in range(3)
    ]
    return max(
        np.linalg.norm(old.posed(pose, {"Swell": 1}) - new.posed(pose, {"Swell": 1}), axis=1).max()
        for old, new in zip(before, after, strict=True)
        for pose in poses
    )


def test_bindings_that_moved_as_one_go_without_any_error():
    meshes = body_and_glove([HAND, KNUCKLE, FINGER], translation(0.3, 0.1, 0) @ rotation(2, 40))
    done = rebound(meshes, [1e-6] * 2)
    assert [mesh.joints.tolist() for mesh in done] == [[1, 2, 3]] * 2
    assert worst_move(meshes, done) < 1e-5
    close(done[1].normals, [Z] * 3)


def test_under_an_uneven_scale_a_tangent_follows_the_surface():
    body, glove = body_and_glove([HAND, KNUCKLE, FINGER], np.diag([2, 1, 1, 1]))
    glove = replace(glove, vertices=glove.vertices.replace(tangents=np.tile([0.6, 0.8, 0, -1], (3, 1))))
    tangents = rebound([body, glove], [1e-6] * 2)[1].vertices.values("tangents")
    close(tangents, [[*np.divide((1.2, 0.8, 0), np.hypot(1.2, 0.8)), -1]] * 3)


@pytest.mark.parametrize(("tolerance", "joints"), [(0.051, [1, 2, 3]), (0.049, [1, 2, 3, 2])])
def test_a_vertex_between_two_poses_keeps_only_its_own_bindings(tolerance, joints):
    """The wrist's two influences ask for places 0.1 apart, so their mean is 0.05 from each."""
    meshes = body_and_glove([WRIST, KNUCKLE, FINGER], translation(0.1, 0, 0))
    done = rebound(meshes, [tolerance] * 2)
    assert done[1].joints.tolist() == joints
    assert worst_move(meshes, done) < (tolerance if len(joints) == 3 else 1e-5)


@pytest.mark.parametrize("scale", [-1, 0])
def test_a_binding_that_mirrors_or_flattens_stays(scale):
    meshes = body_and_glove([HAND, KNUCKLE, FINGER], np.diag([scale, 1, 1, 1]))
    done = rebound(meshes, [10] * 2)
    assert len(done[0].joints) == 5 and worst_move(meshes, done) == 0

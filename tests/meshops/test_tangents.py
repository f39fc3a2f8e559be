from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.assets import Vertices
from sprue.assets.transforms import normalised
from sprue.meshops.tangents import generate_tangents, with_tangents
from tests.formats.written import tetrahedron
from tests.peers import mikktspace
from tests.support import CORPUS, needs_shared

BODY = "quaternius/Universal Base Characters[Standard]/Base Characters/Superhero_Female_FullBody.gltf"


def hill():
    """A bumpy grid of 7 × 7 vertices, whose warped map is mirrored about its middle column."""
    x, y = np.mgrid[-3:4, -3:4].reshape(2, -1)
    first = np.flatnonzero((x < 3) & (y < 3))[:, None]
    triangles = np.concatenate([first + np.array([0, 7, 8]), first + np.array([0, 8, 1])])
    vertices = Vertices(
        positions=np.column_stack([x, y, np.sin(x) + np.cos(y)]),
        normals=normalised(np.column_stack([-np.cos(x), np.sin(y), np.ones(49)])),
        uvs=np.column_stack([np.abs(x) * (1 + y / 9), x * x / 20 - y]),
        influences=np.zeros((49, 1)),
        weights=np.ones((49, 1)),
    )
    mesh = tetrahedron("Hill", 0, [0], [np.eye(4)])
    return replace(mesh, vertices=vertices, triangles=triangles, triangle_materials=np.zeros(72))


def disagreement(mesh):
    """For each corner, how far its tangent lies from MikkTSpace's."""
    ours = with_tangents(mesh, np.ones(len(mesh.triangles), bool))
    assert np.array_equal(ours.positions[ours.triangles], mesh.positions[mesh.triangles])
    theirs = mikktspace(*(values[mesh.triangles] for values in (mesh.positions, mesh.normals, mesh.uvs)))
    return np.linalg.norm(ours.vertices.values("tangents")[ours.triangles.ravel()] - theirs, axis=1)


def test_tangents_are_those_of_mikktspace_on_both_sides_of_a_mirror():
    assert disagreement(hill()).max() < 1e-4


@needs_shared
@pytest.mark.parametrize("path", [BODY, "khronos/NormalTangentMirrorTest.glb"])
def test_tangents_of_real_meshes_are_those_of_mikktspace(path):
    mesh = max(sprue.read_asset(CORPUS / path).drawables, key=lambda each: len(each.triangles))
    assert (disagreement(mesh) < 1e-3).mean() > 0.999


def test_only_the_vertices_on_the_mirror_are_copied():
    mesh = with_tangents(hill(), np.ones(72, bool))
    assert mesh.positions[49:, 0].tolist() == [0] * 7
    shared = generate_tangents(hill().positions, hill().normals, hill().uvs, hill().triangles)
    assert np.array_equal(mesh.vertices.values("tangents")[:49], shared)


def test_other_faces_stay_without_tangents():
    faces = np.arange(72) < 20
    mesh = with_tangents(hill(), faces)
    signs = mesh.vertices.values("tangents")[mesh.triangles, 3]
    assert signs[faces].all() and not signs[~faces].any()

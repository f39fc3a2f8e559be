"""Selecting and merging change how faces are stored, and never what they show."""

import numpy as np
import pytest

from sprue.assets.transforms import compose, normalised
from sprue.meshops import merge, select
from tests.pack.samples import random_asset

SEEDS = range(6)
WORLD = compose(np.random.default_rng(0).normal(size=(8, 10)))


def faces(*meshes):
    """Each face with its material, and every attribute of its posed corners, in a fixed order."""
    rows = []
    for mesh in meshes:
        columns = [mesh.vertices.values(name) for name in ("normals", "uvs", "colors", "tangents")]
        corners = np.hstack([mesh.posed(WORLD), *columns])[mesh.triangles].reshape(len(mesh.triangles), -1)
        metallic = np.array([material.metallic for material in mesh.materials])[mesh.triangle_materials]
        rows.append(np.column_stack([corners, metallic]))
    table = np.concatenate(rows)
    return table[np.lexsort(table[:, 3:].T)]


def assert_alike(got, expected):
    np.testing.assert_allclose(faces(*got), faces(*expected), atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_selection_has_only_the_vertices_and_bindings_that_it_uses(seed):
    mesh = random_asset(seed).drawables[0]
    some = select.select(mesh, np.s_[:1])
    assert_alike([some], [select.with_faces(mesh, np.s_[:1])])
    assert len(some.vertices) == len(set(mesh.triangles[0]))
    assert set(some.influences[some.weights > 0]) == set(range(len(some.joints)))


@pytest.mark.parametrize("seed", SEEDS)
def test_splitting_and_sorting_keep_every_face(seed):
    mesh = random_asset(seed).drawables[0]
    assert_alike(select.split_by_material(mesh), [mesh])
    assert_alike(select.split_by_bindings(mesh, 3), [mesh])
    ordered, spans = select.sorted_by_material(mesh)
    assert_alike([ordered], [mesh])
    for span in spans:
        assert set(ordered.triangles[span.faces].ravel()) == set(
            range(span.vertices.start, span.vertices.stop)
        )
        assert {ordered.materials[index] for index in ordered.triangle_materials[span.faces]} == {
            span.material
        }


@pytest.mark.parametrize("seed", SEEDS)
def test_merging_keeps_every_face_and_one_copy_of_equal_bindings_and_materials(seed):
    parts = [*random_asset(seed).drawables, *random_asset(seed + 1).drawables]
    merged = merge.merge_materials(merge.merge(parts * 2))
    assert_alike([merged], parts * 2)
    assert len(merged.joints) == sum(len(part.joints) for part in parts)
    assert len(merged.materials) == len({material for part in parts for material in part.materials})


def test_a_matrix_moves_each_attribute_by_its_kind():
    vertices = random_asset(0).drawables[0].vertices.take([0])
    vertices = vertices.replace(positions=[(1, 1, 0)], normals=[(1, 1, 0)], tangents=[(1, -1, 0, 1)])
    moved = vertices.transformed(compose([5, 0, 0, 0, 0, 0, 1, -2, 1, 1])).attributes
    np.testing.assert_allclose(moved["positions"], [(3, 1, 0)])
    np.testing.assert_allclose(moved["normals"], normalised(np.array([(-1, 2, 0)])), atol=1e-6)
    np.testing.assert_allclose(moved["tangents"], [(-2 / 5**0.5, -1 / 5**0.5, 0, -1)], atol=1e-6)
    assert np.array_equal(moved["uvs"], vertices.attributes["uvs"])

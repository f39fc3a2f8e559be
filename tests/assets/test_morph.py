"""Morph targets stay with their vertices through every edit, and hold only the vertices that move."""

import numpy as np
import pytest

from sprue.assets import MorphTarget, Placement, Vertices
from sprue.assets.transforms import scaling, translation
from sprue.core.damage import MalformedError

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)


def lift(name, *heights, weight=0.0):
    return MorphTarget.from_dense(name, {"positions": np.outer(heights, (0, 0, 1))}, weight)


def square(*targets):
    return Vertices(targets, positions=SQUARE, influences=np.zeros((4, 1)), weights=np.ones((4, 1)))


def heights(vertices, **weights):
    return vertices.morphed(weights)[:, 2].tolist()


def test_only_moved_vertices_are_stored():
    target = lift("a", 0, 2, 0, 3)
    assert target.rows.tolist() == [1, 3] and target.deltas["positions"].shape == (2, 3)


def test_targets_add_up_and_one_that_is_not_named_has_its_own_weight():
    assert heights(square(lift("a", 0, 2, 0, 4), lift("b", 8, 8, 0, 0, weight=0.5)), a=-1) == [4, 2, 0, -4]


def test_taking_vertices_takes_their_changes():
    assert heights(square(lift("a", 0, 2, 0, 4)).take(np.array([3, 0, 3, 1])), a=1) == [4, 0, 4, 2]


def test_joined_meshes_share_the_targets_of_one_name():
    parts = [square(lift("a", 1, 0, 0, 0)), square(), square(lift("b", 0, 0, 2, 0), lift("a", 0, 3, 0, 0))]
    joined = Vertices.concatenate(parts, [0, 0, 0])
    assert [target.name for target in joined.morphs] == ["a", "b"]
    assert heights(joined, a=1) == [1, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0]


def test_a_vertex_on_a_split_edge_stays_on_that_edge():
    split = square(lift("a", 0, 4, 0, 0)).split_edges(np.array([0]), np.array([1]), np.array([0.25]))
    assert split.morphed({"a": 1})[4].tolist() == [0.25, 0, 1]


def test_a_matrix_scales_the_changes_and_does_not_move_them():
    moved = square(lift("a", 1, 0, 0, 0)).transformed(translation(0, 0, 5) @ scaling(1, 1, 3))
    assert heights(moved, a=1) == [8, 5, 5, 5]


def test_a_morphed_normal_turns_as_any_normal_does():
    target = MorphTarget("a", [0], {"positions": [(0, 0, 0)], "normals": [(1, 0, 0)]})
    moved = square(target).replace(normals=np.tile((0, 0, 1), (4, 1))).transformed(scaling(2, 1, 8))
    x, _, z = moved.attributes["normals"][0] + moved.morphs[0].deltas["normals"][0]
    assert x / z == pytest.approx((1 / 2) / (1 / 8))


@pytest.mark.parametrize(
    "make",
    [
        lambda: MorphTarget("Smile", [0, 1], {"positions": np.zeros((3, 3))}),
        lambda: MorphTarget("Smile", [1, 0], {"positions": np.zeros((2, 3))}),
        lambda: MorphTarget("Smile", [0], {"positions": [(np.nan, 0, 0)]}),
        lambda: MorphTarget("Smile", [0], {"normals": np.zeros((1, 3))}),
        lambda: lift("Smile", 1, 0, 0, 0, weight=np.nan),
        lambda: square(lift("Smile", 0, 0, 0, 0, 1)),
    ],
)
def test_a_faulty_target_is_refused_by_name(make):
    with pytest.raises(MalformedError, match="Smile"):
        make()


def test_a_placement_scales_then_turns_then_offsets():
    # The example of KHR_texture_transform, which shows the lower left quarter, turned by 90 degrees.
    placement = Placement(0, (0, 1), np.pi / 2, (0.5, 0.5))
    placed = placement.applied_to(np.array([(0, 0), (1, 0), (0, 1)]))
    np.testing.assert_allclose(placed, [(0, 1), (0, 0.5), (0.5, 1)], atol=1e-12)

"""Collapsing edges keeps the surface, its seams, its weights and its morph targets."""

from dataclasses import replace

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Material, MorphTarget
from sprue.meshops.simplify import Collapses, collapses_of, simplified
from tests.outfit.tubes import SKELETON, tube
from tests.runtime.kit import Z, close, drawable, skeleton

RIG = skeleton(Sheet=("", (0, 0, 0)), Left=("", (0, 0, 0)), Right=("", (0, 0, 0)))
PAINTED = Material(alpha="opaque").with_texture("a.png")


def sheet(left=0, right=1, skin=None, **more):
    """A flat grid of 20 by 20 squares that is 1 high. `skin` is a function of x."""
    x, y = (each.ravel() for each in np.meshgrid(np.linspace(left, right, 21), np.linspace(0, 1, 21)))
    grid = np.arange(21 * 21).reshape(21, 21)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return drawable(RIG, "Sheet", np.c_[x, y, 0 * x], triangles, skin=skin and [*map(skin, x)], **more)


def reduced(count, *meshes, rest=RIG.rest_world):
    """Some meshes with at most `count` faces together."""
    collapses = collapses_of(meshes, rest)
    step = int(np.argmax(collapses.counts <= count))
    done = simplified(meshes, rest, collapses, step)
    assert 0 < sum(len(mesh.triangles) for mesh in done) == collapses.counts[step] <= count
    assert (np.diff(collapses.errors) >= 0).all()
    return done


def areas(mesh):
    a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 2] / 2


def test_a_flat_sheet_keeps_its_outline_its_winding_and_its_texture():
    (mesh,) = reduced(24, sheet(texture="a.png"))
    assert (areas(mesh) > 0).all() and areas(mesh).sum() == pytest.approx(1, abs=1e-4)
    close(mesh.uvs, mesh.positions[:, :2], 1e-3)


def test_two_meshes_that_meet_leave_no_crack_and_keep_their_border():
    left, right = reduced(48, sheet(0, 1), sheet(1, 2))
    assert [areas(mesh).sum() for mesh in (left, right)] == pytest.approx([1, 1], abs=1e-3)
    borders = [
        np.unique(mesh.positions[np.abs(mesh.positions[:, 0] - 1) < 1e-3], axis=0) for mesh in (left, right)
    ]
    assert np.array_equal(*borders)


def test_no_face_spans_a_seam_of_the_texture():
    """U runs from 0 to 1 round the tube. A face across the seam would have nearly all of it."""
    (mesh,) = reduced(100, tube(0.2, 0, 2, material=PAINTED), rest=SKELETON.rest_world)
    turns = np.arctan2(mesh.positions[:, 0], mesh.positions[:, 2]) / 2 / np.pi
    assert np.ptp(mesh.uvs[mesh.triangles, 0], axis=1).max() < 0.25
    close((mesh.uvs[:, 0] - turns + 0.5) % 1, 0.5, 0.02)
    close(np.hypot(mesh.positions[:, 0], mesh.positions[:, 2]), 0.2, 0.01)


def test_a_flat_sheet_keeps_the_edges_at_which_it_bends():
    def skin(x):
        return {"Left": 1 - (right := np.clip((x - 0.4) / 0.2, 0, 1)), "Right": right}

    (mesh,) = reduced(40, sheet(skin=skin))
    raised = RIG.rest_world.copy()
    raised[RIG.index["Right"], 2, 3] = 1
    middles = mesh.posed(raised)[mesh.triangles].mean(1)
    close(middles[:, 2], np.clip((middles[:, 0] - 0.4) / 0.2, 0, 1), 0.01)
    close(mesh.weights.sum(1), 1)


def test_a_flat_sheet_keeps_the_vertices_that_a_morph_target_needs():
    flat, middle = sheet(), 21 * 21 // 2
    spike = MorphTarget("Spike", np.array([middle]), {"positions": Z[None] / 2}, 0.0)
    (mesh,) = reduced(60, replace(flat, vertices=flat.vertices.with_morphs([spike])))
    points = mesh.posed(RIG.rest_world, {"Spike": 1})
    (top,) = np.flatnonzero(points[:, 2] > 1e-3)
    close(points[top], (0.5, 0.5, 0.5))
    close(points[mesh.triangles[(mesh.triangles == top).any(1)], :2], 0.5, 0.0501)


@pytest.mark.parametrize(
    "positions",
    [np.zeros((3, 3)), np.eye(3), np.tile(np.eye(3), (9, 1)), np.eye(3) * 1e18, np.eye(3) * 1e-20],
)
def test_odd_meshes_stay_finite(positions):
    meshes = [drawable(RIG, "Sheet", positions)]
    collapses = collapses_of(meshes, RIG.rest_world)
    (mesh,) = simplified(meshes, RIG.rest_world, collapses, len(collapses.counts) - 1)
    assert np.isfinite(mesh.positions).all() and np.isfinite(collapses.errors).all()


def test_stored_arrays_that_do_not_fit_are_refused():
    good = collapses_of([sheet()], RIG.rest_world)._asdict()
    assert Collapses.checked(good, 21 * 21, "a.glb").counts[0] == 800
    for change in (
        {"wedges": good["wedges"][1:]},
        {"targets": good["targets"] + 1000},
        {"points": -good["points"]},
        {"errors": good["errors"][:0]},
        {"steps": good["steps"].astype(float)},
        {"more": good["steps"]},
    ):
        with pytest.raises(SprueError, match=r"a\.glb do not fit.*bake again"):
            Collapses.checked(good | change, 21 * 21, "a.glb")

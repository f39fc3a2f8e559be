"""How drawables are combined, and what a batch offers."""

import subprocess
import sys

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Material
from sprue.core.settings import ModelLimits
from sprue.model import Override
from sprue.outfit import cache, passes
from tests.runtime.kit import (
    HERE,
    TRIANGLE,
    Kit,
    X,
    Y,
    Z,
    asset,
    close,
    described,
    drawable,
    link,
    prop,
    skeleton,
    turn,
)


def batched(textures, *overrides, **settings):
    """The drawables of each batch, for drawables "0", "1", … with these textures."""
    rig = skeleton(**{str(i): ("", i * X) for i in range(len(textures))})
    body = asset(rig, *(drawable(rig, str(i), texture=texture) for i, texture in enumerate(textures)))
    default = link("default", overrides=tuple(Override(*override, HERE) for override in overrides))
    hero = Kit({"body.glb": body}, described(default=default), **settings).instance()
    return [[span.drawable for span in batch.ranges] for batch in hero.batches]


def test_a_drawable_joins_the_first_batch_with_its_textures_and_effect():
    assert batched("abab") == [[0, 2], [1, 3]]
    assert batched("aaa", ("1", None, "glow.fofx")) == [[0, 2], [1]]


def test_only_a_slot_that_both_use_can_conflict():
    assert batched("aaa", ("0", 1, "x"), ("2", 1, "y")) == [[0, 1], [2]]


@pytest.mark.parametrize(("limit", "sizes"), [(54, [54, 6]), (25, [25, 25, 10]), (60, [60])])
def test_a_batch_holds_no_more_bindings_than_the_limit(limit, sizes):
    assert [*map(len, batched("a" * 60, limits=ModelLimits(bones=limit)))] == sizes


def test_a_drawable_with_too_many_bones_is_split_and_poses_the_same():
    rig = skeleton(Snake=("", (0, 0, 0)), **{f"b{i}": (f"b{i - 1}" if i else "", X) for i in range(20)})
    corners = [np.add(corner, i * X) for i in range(19) for corner in TRIANGLE]
    skin = [{f"b{i}": 0.75, f"b{i + 1}": 0.25} for i in range(19) for _ in TRIANGLE]
    bend = [turn(rig, f"b{i}", Z, (0, 9), (1, 9)) for i in range(20)]
    assets = {"snake.glb": asset(rig, drawable(rig, "Snake", corners, skin=skin), Bend=bend)}
    whole, split = (Kit(assets, limits=ModelLimits(bones=n)).instance(path="snake.glb") for n in (54, 6))
    for snake in (whole, split):
        snake.play_clip("Bend")
    assert max(len(batch.palette) for batch in split.batches) == 6
    faces = [np.concatenate([b.positions[b.triangles] for b in snake.batches]) for snake in (whole, split)]
    assert sorted(faces[0].tolist()) == sorted(faces[1].tolist())


def test_the_materials_of_one_drawable_go_to_their_own_batches():
    materials = (Material().with_texture("a.png"), Material().with_texture("b.png"))
    body = prop(positions=TRIANGLE * 3, materials=materials, triangle_materials=np.array([0, 1, 0]))
    batches = Kit({"body.glb": body}).instance(path="body.glb").batches
    assert [(batch.textures[0], len(batch.triangles)) for batch in batches] == [("a.png", 2), ("b.png", 1)]


def armed(**fields):
    rig = skeleton(Body=("", (0, 0, 0)), Arm=("", Y))
    skin = [{"Body": 1}, {"Arm": 1}, {"Body": 0.5, "Arm": 0.5}]
    body = asset(
        rig, drawable(rig, "Body", texture="a.png", skin=skin), Lift=[turn(rig, "Arm", Z, (0, 0), (1, 180))]
    )
    links = [link("attach", 1, value, "prop.glb", bone="Arm", **fields) for value in range(1, 9)]
    return Kit({"body.glb": body, "prop.glb": prop(texture="b.png")}, described(*links))


def test_positions_are_what_a_gpu_would_make_of_the_palette():
    hero = armed().instance()
    hero.play_clip("Lift", phase=0.5)
    (batch,) = hero.batches
    # The arm has turned by 90° about (0, 1, 0), which takes (1, 0, 0) to (1, 2, 0).
    close(batch.positions, [0 * X, (1, 2, 0), Y])
    blended = np.einsum("vk,vkij->vij", batch.weights, batch.palette[batch.joint_indices])
    close(
        np.einsum("vij,vj->vi", blended[:, :3, :3], batch.bind_positions) + blended[:, :3, 3], batch.positions
    )
    close(hero.bounds(), [0 * X, (1, 2, 0)])


def test_posed_arrays_are_fresh_and_shared_ones_cannot_be_written():
    hero = armed().instance()
    (batch,) = hero.batches
    before = batch.positions
    hero.play_clip("Lift", phase=0.5)
    assert not np.allclose(batch.positions, before)
    close(before, TRIANGLE)
    for name in ("bind_positions", "uvs", "triangles", "weights", "joint_indices", "tangents"):
        assert not getattr(batch, name).flags.writeable


def test_geometry_is_shared_and_rebuilt_only_when_the_composition_changes():
    made = armed()
    hero, other = made.instance({1: 1}), made.instance({1: 1, 7: 7})
    batches = hero.batches
    assert [b.geometry for b in batches] == [b.geometry for b in other.batches]
    hero.play_clip("Lift", layers={1: 1, 2: 5})
    hero.update(0.1)
    assert hero.batches == batches
    hero.set_layers({})
    assert len(hero.batches) == 1


def test_colours_are_the_vertices_times_the_materials_and_the_meshes_keep_their_own():
    made = Kit({"p.glb": prop(colors=np.full((3, 4), 0.5), materials=(Material(color=(1, 0.5, 0, 1)),))})
    hero = made.instance(path="p.glb")
    close(hero.batches[0].colors, [(0.5, 0.25, 0, 0.5)] * 3)
    assert not hero.batches[0].colors.flags.writeable
    (item,) = made.context.outfits.meshes(hero.outfit)
    close(item.mesh.vertices.attributes["colors"], np.full((3, 4), 0.5))


def test_a_pass_in_the_list_decides_both_the_meshes_and_the_batches(monkeypatch):
    def bare(meshes, context):
        return [item for item in meshes if context.outfit.parts[item.part].link is None]

    monkeypatch.setattr(passes, "PASSES", [*passes.PASSES, bare])
    made = armed()
    hero = made.instance({1: 1})
    assert [item.textures[0] for item in made.context.outfits.meshes(hero.outfit)] == ["a.png"]
    assert [batch.textures[0] for batch in hero.batches] == ["a.png"]


def test_building_an_outfit_needs_no_numba():
    code = "import sys, sprue.outfit.cache; assert 'numba' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_arrays_that_the_wearers_of_an_outfit_share_are_read_only():
    hero = armed(scale=(2, 2, 2)).instance({1: 1})
    arrays = [array for part in hero.outfit.parts for array in (part.matrix, *part.transform[:3])]
    arrays += [array for batch in hero.batches for run in batch.geometry.joint_boxes for array in run[1:]]
    assert len(arrays) == 12 and not any(array.flags.writeable for array in arrays)


def test_the_cache_of_geometry_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "_GEOMETRIES_KEPT", 3)
    hero, first = armed().instance(), {}
    for value in (1, 2, 3, 4):
        hero.set_layers({1: value})
        first[value] = hero.batches[0].geometry
    for value, kept in [(2, True), (1, False)]:
        hero.set_layers({1: value})
        assert (hero.batches[0].geometry is first[value]) == kept


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, 1, -1), (-1, -2, 1), (-1, -1, -1)])
def test_a_mirrored_part_does_not_turn_inside_out(scale):
    batch = armed(scale=scale).instance({1: 1}).batches[1]
    a, b, c = batch.positions[batch.triangles[0]]
    outwards = np.cross(b - a, c - a)
    close(batch.normals, [Z * scale[2]] * 3)
    close(outwards / np.linalg.norm(outwards), Z * scale[2])


def test_normals_stay_square_to_a_stretched_surface():
    body = prop(normals=np.tile((X + Y) / 2**0.5, (3, 1)))
    hero = Kit({"body.glb": body}, described(default=link("default", scale=(2, 1, 1)))).instance()
    close(hero.batches[0].normals[0], np.array([1, 2, 0]) / 5**0.5)


@pytest.mark.parametrize(
    ("options", "tangent"),
    [
        ({"uvs": np.array([(0, 1), (1, 1), (0, 0)])}, (1, 0, 0, 1)),
        ({"uvs": np.array([(1, 1), (0, 1), (1, 0)])}, (-1, 0, 0, -1)),
        ({"tangents": np.tile((0, 1, 0, -1), (3, 1))}, (0, 1, 0, -1)),
    ],
    ids=["upright image", "mirrored image", "the file's own"],
)
def test_tangents_run_along_u(options, tangent):
    close(Kit({"p.glb": prop(**options)}).instance(path="p.glb").batches[0].tangents, [tangent] * 3)


def test_without_uvs_tangents_still_lie_in_the_surface():
    tangents = Kit({"p.glb": prop(uvs=np.zeros((3, 2)))}).instance(path="p.glb").batches[0].tangents
    close(np.linalg.norm(tangents[:, :2], axis=1), [1] * 3)


def test_textures_on_one_atlas_page_share_a_batch_with_their_uvs_remapped():
    made = armed()
    hero = made.instance({1: 1})
    assert len(hero.batches) == 2
    made.context.outfits.set_atlas(
        {"a.png": ("page", (0, 0, 0.5, 0.5)), "b.png": ("page", (0.5, 0.25, 0.25, 0.75))}
    )
    (batch,) = hero.batches
    assert batch.textures[0] == "page"
    close(batch.uvs, [(0, 0), (0.5, 0), (0, 0.5), (0.5, 0.25), (0.75, 0.25), (0.5, 1)])


@pytest.mark.parametrize("places", [["a.png"], {"a.png": "page"}, {"a.png": ("page", (0, 0, 64, 64))}])
def test_a_wrong_atlas_is_refused(places):
    with pytest.raises(SprueError, match=r"atlas.*a\.png"):
        armed().context.outfits.set_atlas(places)

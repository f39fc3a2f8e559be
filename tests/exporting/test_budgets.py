"""Exports with `atlas`, `lod` and `max_texture`."""

import re
from dataclasses import replace

import numpy as np
import pytest

import sprue
from benchmarks.bench_detail import RANGER, silhouette_change, write_playing_ranger
from benchmarks.bench_shipping import playing, pose_error
from sprue import SprueError
from sprue.api.export import encode
from sprue.assets import Material
from sprue.formats.images import decode_image
from tests.cards import image
from tests.exporting.reading import gltf_json, read_back
from tests.outfit.tubes import glb, tube
from tests.peers import blender_import, validate_gltf
from tests.support import needs_shared, run_sprue, write_tree

KNIGHT = {"outfit": "knight", "hat": "helmet", "weapon": "sword", "fur": "arctic"}
RATIOS = 1, 0.3, 0.1


@pytest.fixture(scope="module")
def knight(demo_root):
    return sprue.open(demo_root).instance("hero.fo3d", KNIGHT)


@pytest.fixture(scope="module")
def levels(knight, tmp_path_factory):
    report = sprue.export(knight, tmp_path_factory.mktemp("out") / "knight.glb", 256, RATIOS, target="three")
    return report, *report.lods


def counted_in(data):
    """The triangles, draws and joints of a GLB, and its texture memory, by its own JSON and images."""
    document = gltf_json(data)
    primitives = [primitive for mesh in document["meshes"] for primitive in mesh["primitives"]]
    triangles = sum(document["accessors"][each["indices"]]["count"] for each in primitives) // 3
    memory = sum(decode_image(each, "image").size for each in read_back(data).images.values()) * 4 / 3
    return triangles, len(primitives), len(document["skins"][0]["joints"]), pytest.approx(memory, rel=0.01)


def test_each_level_is_a_file_of_one_draw_with_its_part_of_the_triangles(levels):
    assert [each.path.name for each in levels] == ["knight.glb", "knight.lod1.glb", "knight.lod2.glb"]
    for level, ratio in zip(levels, RATIOS, strict=True):
        assert level.path.read_bytes() == level.data and level.draws == 1
        assert (level.triangles, level.draws, level.bones, level.texture_bytes) == counted_in(level.data)
        assert level.triangles == pytest.approx(ratio * levels[0].triangles, abs=8)
    assert len(levels[0].data) > len(levels[1].data) > len(levels[2].data)


def test_the_levels_have_the_same_skeleton_skin_and_clips(levels):
    first, *others = (read_back(level.data) for level in levels)
    for other in others:
        assert other.skeleton.names == first.skeleton.names
        assert np.array_equal(other.skeleton.rest, first.skeleton.rest)
        for name, clip in first.clips.items():
            assert np.array_equal(
                clip.pose(first.skeleton, [0.3]), other.clips[name].pose(other.skeleton, [0.3])
            )
    assert len({str(gltf_json(level.data)["skins"][0]["joints"]) for level in levels}) == 1


def test_the_silhouette_of_a_level_holds_in_motion(levels):
    whole, third, tenth = (playing(level.path, "Unarmed:Attack") for level in levels)
    assert silhouette_change(whole, third) < 0.03 < silhouette_change(whole, tenth)


def test_other_programs_take_the_levels(knight, levels, tmp_path):
    assert validate_gltf(*(level.path for level in levels), severity=1) == []
    assert not any("extensionsRequired" in gltf_json(level.data) for level in levels)
    reports = levels[1], sprue.export(knight, tmp_path / "knight.fbx", 256, 0.3, target="unity")
    poses = {levels[1].path: ("Unarmed:Attack", 0.25), reports[1].path: ("Unarmed_Attack", 0.0)}
    for report, found in zip(reports, blender_import(*poses, poses=poses), strict=True):
        box = read_back(report.data, report.path.suffix).bounds(*poses[report.path])
        assert found["faces"] == report.triangles and all(map(all, found["images"]))
        assert np.abs(found["box"] - box).max() < 2e-3 * np.linalg.norm(box[1] - box[0])


def test_a_budget_drops_keys_and_keeps_the_poses(knight):
    exact, small = (read_back(encode(knight, **options).data) for options in ({}, {"lod": 1}))
    keys = [
        sum(len(c.times) for clip in each.clips.values() for c in clip.channels()) for each in (exact, small)
    ]
    assert keys[1] < keys[0] and pose_error(exact, small) < 1e-3


def test_max_texture_shrinks_only_the_larger_textures_and_keeps_their_shapes(tmp_path):
    sizes = {"wide.png": (32, 128, 4), "small.png": (8, 8, 4)}
    meshes = [tube(0.2, 0, 1, material=Material(name).with_texture(name), name=name) for name in sizes]
    files = {name: image(np.full(size, 255, np.uint8)) for name, size in sizes.items()}
    model = sprue.open(write_tree(tmp_path, files | {"x.glb": glb(*meshes)})).instance("x.glb")
    images = read_back(encode(model, max_texture=32).data).images.values()
    assert {decode_image(each, "image").shape for each in images} == {(8, 32, 4), (8, 8, 4)}


def test_a_set_of_uvs_that_no_map_uses_is_dropped_only_under_a_budget_and_reported(tmp_path):
    mesh = tube(0.2, 0, 1)
    mesh = replace(mesh, vertices=mesh.vertices.replace(uvs1=mesh.uvs / 2))
    model = sprue.open(write_tree(tmp_path, {"x.glb": glb(mesh)})).instance("x.glb")
    for options, codes in ({}, []), ({"lod": 1}, ["export-uv-sets"]):
        report = encode(model, **options)
        assert [found.code for found in report.diagnostics] == codes
        assert ("TEXCOORD_1" in gltf_json(report.data)["meshes"][0]["primitives"][0]["attributes"]) != bool(
            codes
        )


@pytest.mark.parametrize("ratios", [(1, 0.001), (0.5, 0.001), 0.001])
def test_a_ratio_that_cannot_be_reached_is_reported(knight, ratios):
    (found,) = (each for each in encode(knight, lod=ratios).diagnostics if each.code == "export-lod-missed")
    assert "0.001" in found.message


def test_the_command_prints_the_figures_of_each_file(demo_root, tmp_path):
    flags = "--atlas", 256, "--lod", "1,0.3", "--max-texture", 128, "--in-place", "--target", "godot"
    result = run_sprue("export", demo_root / "hero.fo3d", *flags, "-o", "fox.glb", cwd=tmp_path)
    for name, line in zip(("fox.glb", "fox.lod1.glb"), result.stdout.splitlines(), strict=True):
        data = (tmp_path / name).read_bytes()
        triangles, _, joints, _ = counted_in(data)
        figures = f"{triangles:,} triangles, 1 material, 1 draw, {joints} joints, 4 clips"
        assert re.fullmatch(rf"{name}: {figures}, 0\.\d MiB of texture memory, {len(data):,} bytes", line)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"atlas": 8}, "padding"),
        ({"atlas": 1024, "max_texture": 8}, "max_texture"),
        ({"atlas": 512.5}, "atlas"),
        ({"lod": (0.3, 1, 0.1)}, "give 1,0.3,0.1"),
        ({"lod": (1, 1)}, "fall"),
        *(({"lod": ratios}, "above 0 and up to 1") for ratios in (0, 30, np.nan, (), (1, "0.3"), True)),
        ({"max_texture": 0}, "max_texture"),
        ({"target": "unreal"}, "godot"),
        ({"in_place": "no"}, "in_place"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(knight, tmp_path, monkeypatch, options, words):
    monkeypatch.setattr("sprue.exporting.files.flatten", None)
    with pytest.raises(SprueError, match=words):
        sprue.export(knight, tmp_path / "x.glb", **options)
    assert not any(tmp_path.iterdir())


def test_no_level_is_written_if_one_cannot_be(knight, tmp_path):
    (tmp_path / "x.lod1.glb").mkdir()
    with pytest.raises(SprueError, match=r"x\.lod1\.glb"):
        sprue.export(knight, tmp_path / "x.glb", lod=(1, 0.5))
    assert not (tmp_path / "x.glb").exists()


@needs_shared
def test_the_ranger_ships_as_one_draw_with_no_duplicate_joint(tmp_path):
    ranger = sprue.open(write_playing_ranger(tmp_path / "ranger")).instance("ranger.fo3d", RANGER)
    report = sprue.export(ranger, tmp_path / "ranger.glb", 1024, (1, 0.3), clip="Jog_Fwd_Loop")
    assert report.draws == report.lods[0].draws == 1 and validate_gltf(report.path, report.lods[0].path) == []
    assert not any("_bind" in name for name in read_back(report.data).skeleton.names)
    assert silhouette_change(*(playing(each.path, "Jog_Fwd_Loop") for each in (report, *report.lods))) < 0.03

"""`sprue.export` on each kind of subject, and with wrong arguments."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.api.export import encode, export
from sprue.assets.transforms import rotation, scaling
from sprue.core.errors import ContentError, UsageError
from sprue.formats.fbx_writer import write_fbx
from tests.exporting.reading import gltf_json, read_back
from tests.exporting.test_scenes import FILES
from tests.formats.test_gltf import document
from tests.likeness import faces_of_asset, faces_of_instance, mismatch
from tests.peers import validate_gltf
from tests.support import write_tree
from tests.x_files import STOCK


def opened(folder, **more):
    return sprue.open(write_tree(folder, STOCK | FILES | more), "legacy")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return opened(tmp_path_factory.mktemp("kit"))


def assert_shows(report, instances, clip=None, time=0.0):
    expected = np.concatenate([faces_of_instance(instance) for instance in instances])
    assert mismatch(expected, faces_of_asset(read_back(report.data), clip, time)) < 1e-3


def test_a_crowd_in_mixed_outfits_stands_and_plays_as_its_members_would(library, tmp_path):
    crowd, twins = library.crowd("hero.fo3d", 0), []
    for number, value in enumerate((0, 2, 3)):
        crowd.place((5 * number, 0, 0), which=crowd.add(1, {1: value}))
        twins.append(library.instance("hero.fo3d", {1: value}))
        twins[-1].position = (5 * number, 0, 0)
    report = export(crowd, str(tmp_path / "crowd.glb"))
    assert report.data == (tmp_path / "crowd.glb").read_bytes()
    assert validate_gltf(tmp_path / "crowd.glb") == []
    assert_shows(report, twins)
    for twin in twins:
        twin.play(1, 3, fade=0)
        twin.update(0.2)
    assert_shows(report, twins, "Unarmed:Walk", 0.2)


def test_a_list_may_mix_trees_whose_textures_have_one_name(library, tmp_path):
    hats = [library.instance("hat.x"), opened(tmp_path, **{"blue.tga": STOCK["red.tga"]}).instance("hat.x")]
    hats[1].position = (3, 0, 0)
    report = encode(hats)
    assert (report.triangles, report.materials, report.clips) == (8, 2, ())
    assert_shows(report, hats)


def test_an_entity_says_that_its_data_is_left_out(tmp_path):
    lua = 'Model "hat" { mesh = "hat.x" }\nObject "stand" { parts = { { "hat" } } }'
    entity = opened(tmp_path, **{"a.lua": lua}).spawn("stand")
    assert [found.code for found in encode([entity]).diagnostics] == ["export-entity-data"]
    assert encode(entity.instance).diagnostics == ()


def test_the_subject_is_left_as_it_was_and_nothing_is_printed(library, tmp_path, capsys):
    hero, fired = library.instance("hero.fo3d", {1: 8}), []
    hero.play(1, 5, phase=0.25)
    hero.on(lambda *_: fired.append(1), 0.5)
    before = hero.snapshot(), hero.matrices.tolist()
    assert export(hero, tmp_path / "a.fbx", anim="Unarmed:Walk").clips == ("Unarmed:Walk",)
    assert (hero.snapshot(), hero.matrices.tolist()) == before
    assert not fired and capsys.readouterr() == ("", "")


def test_rules_can_silence_a_loss_or_make_it_stop_the_export(tmp_path):
    def dressed(severity):
        rules = {"sprue.toml": f'[rules]\nexport-particles = "{severity}"'}
        return opened(tmp_path / severity, **rules).instance("hero.fo3d", {1: 8})

    codes = {found.code for found in encode(dressed("off")).diagnostics}
    assert "export-effects" in codes and "export-particles" not in codes
    with pytest.raises(ContentError, match=r"error\[export-particles\].*smoke\.spk"):
        export(dressed("error"), tmp_path / "a.glb")
    assert not (tmp_path / "a.glb").exists()


@pytest.mark.parametrize(
    "wrong",
    [
        {"subject": "hero.fo3d"},
        {"subject": []},
        {"path": None},
        {"path": "a.gltf"},
        {"anim": 3},
        {"anim": "Walk"},
        {"anim": ("Unarmed", None)},
        {"anim": "Unarmed:Wlak"},
        {"anim": "Unarmed:Idle"},
        {"clip": 3},
        {"clip": "Wlak"},
        {"anim": "Unarmed:Walk", "clip": "Walk"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_named_and_nothing_is_written(library, tmp_path, monkeypatch, wrong):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=f"`{next(iter(wrong))}`") as raised:
        export(**{"subject": library.instance("hero.fo3d"), "path": "new/a.glb"} | wrong)
    assert "--" not in str(raised.value) and not list(tmp_path.iterdir())


def test_the_skins_of_a_crowd_grow_with_its_size_and_not_with_the_square(tmp_path):
    hidden = {"name": "Sail", "mesh": 0, "extensions": {"KHR_node_visibility": {"visible": True}}}
    library = opened(tmp_path, **{"a.gltf": document(nodes=[hidden], scenes=[{"nodes": [0]}])})
    crowd = library.crowd("a.gltf", 6)
    crowd.place([(3 * number, 0, 0) for number in range(6)])
    report = export(crowd, tmp_path / "a.glb")
    # The first member's mesh binds every bone, and each of the others just its own.
    assert [len(skin["joints"]) for skin in gltf_json(report.data)["skins"]] == [report.bones, 1, 1, 1, 1, 1]
    assert validate_gltf(tmp_path / "a.glb") == []
    assert_shows(report, crowd.instances())


@pytest.fixture
def inches(tmp_path):
    """A library whose `hat.fbx` is in inches, with +Z up."""
    hat = replace(opened(tmp_path).instance("hat.x").model.mesh, unit_metres=0.0254, axes=("+X", "+Z", "-Y"))
    return opened(tmp_path, **{"hat.fbx": write_fbx(hat)})


@pytest.mark.parametrize(
    ("name", "value", "unit", "up"),
    [
        ("position", (5, 0, 0), 0.0254, "+Z"),
        ("placement", rotation(2, 40), 0.0254, "+Z"),
        ("placement", rotation(0, -90), 0.0254, "+Y"),
        ("placement", scaling(0.0254, 0.0254, 0.0254), 1, "+Z"),
    ],
    ids=["moved", "turned about its up", "stood upright", "scaled"],
)
def test_a_bare_mesh_keeps_its_unit_until_it_is_scaled_and_its_axes_until_it_is_tipped(
    inches, name, value, unit, up
):
    hat = inches.instance("hat.fbx")
    setattr(hat, name, value)
    asset = read_back(encode(hat, ".fbx").data, ".fbx")
    assert (asset.unit_metres, asset.axes[1]) == (pytest.approx(unit), up)
    assert [found.code for found in encode(hat).diagnostics] == ["export-units"]


@pytest.mark.parametrize("paths", [("hat.fbx", "hat.x"), ("hat.x", "hat.fbx")])
def test_meshes_of_different_units_are_reported_in_either_order(inches, paths):
    report = encode([*map(inches.instance, paths)], ".fbx")
    assert [found.code for found in report.diagnostics] == ["export-units"]
    assert read_back(report.data, ".fbx").unit_metres == 1


def test_a_clip_too_slow_for_a_file_to_time_is_refused(library):
    hero = library.instance("hero.fo3d")
    hero.speed = 1e-12
    with pytest.raises(sprue.SprueError, match="too slowly"):
        encode(hero, ".fbx")


def test_a_cross_fade_is_reported_until_it_has_ended(library):
    def blended():
        return "export-pose-blended" in [found.code for found in encode(hero).diagnostics]

    hero = library.instance("hero.fo3d")
    hero.play(1, 3, fade=0)
    hero.play(1, 5, fade=1)
    hero.update(0.1)
    assert blended()
    hero.update(5)
    assert not blended()

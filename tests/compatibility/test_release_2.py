"""What release 2 reads and writes, for one small project. The files of the `_v2` folders never change.

The post is a tube of eight sides, 2 high, with a ring every 0.25 and a joint at a height of 1. The morph
target `Tall` lifts its top ring by 1. `March` travels 2 along Z in a second, and `Lean.bvh` turns the upper
joint by 90° about Z. A coat hides the post from 0.25 to 1.25.
"""

import json
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import sprue
from fuzz.envelopes import opened_glb
from sprue.core.settings import Bake, Convert
from sprue.migrate.migration import migrate
from sprue.pack.derived import DerivedResults
from tests.sprites.sheets import Sheet

HERE = Path(__file__).parent
PROJECT, BAKED, SHEETS = HERE / "project_v2", HERE / "baked_v2", HERE / "sprites_v2"
SHEET_JOB = {
    "clips": ["March", "Lean"],
    "once": "Lean",
    "directions": 2,
    "first_direction": 90,
    "fps": 2,
    "scale": 8,
    "max_size": 24,
    "pixel_art": True,
    "outline": "black",
    "normals": True,
    "shadow_sheet": True,
    "sockets": ["Top Knot"],
    "in_place": True,
    "workers": 1,
}
RING_FACES = 16


@pytest.fixture(params=[PROJECT, BAKED], ids=["source", "baked"])
def library(request):
    return sprue.open(request.param)


def post(library, **layers):
    return library.instance("post.fo3d", layers)


def faces(batches):
    return sum(len(batch.triangles) for batch in batches)


def test_the_project_is_sound():
    assert [*sprue.check(PROJECT).diagnostics] == []


def test_the_new_tables_of_the_settings(library):
    settings = library.settings
    assert settings.retarget == {"clips/*.bvh": {"Top Knot": "upper"}}
    assert (settings.bake, settings.convert) == (Bake(lod=True), Convert(trim_clips=True))


def test_the_material(library):
    material = post(library).batches[0].ranges[0].material
    factors = material.metallic, material.roughness, material.normal_scale, *material.emissive
    assert (material.alpha, factors) == ("opaque", (0.25, 0.5, 0.5, 0, 0, 0.125))
    bumps = material.map("normal")
    assert (bumps.sampler, bumps.placement.scale) == (("clamp", "mirror", "nearest", "nearest"), (2, 2))
    assert library.texture(material.texture)[0, 0].tolist() == [200, 150, 100, 255]


def test_a_tinted_cover_and_a_drawable_that_is_enabled(library):
    assert faces(post(library).batches) == 8 * RING_FACES
    assert faces(post(library, badge="worn").batches) == 8 * RING_FACES + 2
    spans = {span.tag: (batch, span) for batch in post(library, coat="red").batches for span in batch.ranges}
    (skin, bare), (coat, worn) = spans[0], spans[1]
    rings = np.unique(skin.positions[skin.faces(bare)][..., 1].mean(1) // 0.25)
    assert {0, 5, 6, 7} <= {*rings} and not {2, 3} & {*rings}
    assert coat.colors[worn.vertices][0] == pytest.approx([1, 0.5, 0.25, 1], abs=0.005)


def test_a_morph_line_and_a_morph_curve(library):
    assert post(library, build="tall").bounds()[1, 1] == pytest.approx(2.5)
    stretching = post(library)
    stretching.play_clip("Stretch", fade=0)
    stretching.update(0.25)
    assert stretching.bounds()[1, 1] == pytest.approx(2.25, abs=1e-3)


def test_a_retargeted_clip_and_an_event(library):
    instance, steps = post(library), []
    instance.play_clip("Lean", fade=0)
    instance.update(0.5)
    assert instance.joint("Top Knot")[:3, 1] == pytest.approx([-(0.5**0.5), 0.5**0.5, 0], abs=1e-3)
    instance.on(lambda: steps.append(instance.time), event="left foot")
    instance.play_clip("March", fade=0)
    for _ in range(3):
        instance.update(0.3)
    assert steps == [pytest.approx(0.6)]


def test_the_baked_tree_repeats_none_of_its_slow_work():
    """A recipe whose key had changed would still work, but only by being made anew in each process."""
    look_up, refuse = DerivedResults.__call__, mock.Mock(side_effect=AssertionError("it is made anew"))
    with mock.patch.object(DerivedResults, "__call__", lambda own, recipe, _: look_up(own, recipe, refuse)):
        library = sprue.open(BAKED)
        dressed = post(library, coat="red")
        dressed.play_clip("Lean")
        assert faces(dressed.lod(0.5)) < 0.6 * faces(dressed.batches)
    assert len({type(recipe) for recipe in library.resources.derived.known}) == 3


def test_the_save_restores(library):
    """It was saved after 0.5 s of a blend with 0.75 of `March`, under half of `Lean`, with an aim at 45°."""
    sentry = library.restore((PROJECT / "save.json").read_bytes())
    instance = sentry.parts["post"].instance
    assert (sentry.differences, instance.layers, instance.morph_weight("Tall")) == ((), {1: 1}, 0.75)
    assert [*instance.tint] == [0.5, 1, 1]
    for lean in np.radians([22.5, 45]):  # the upper track ends and holds; the travel goes on
        up = [-np.sin(lean) * 0.5**0.5, np.cos(lean), np.sin(lean) * 0.5**0.5]
        assert instance.joint("Top Knot")[:3, 1] == pytest.approx(up, abs=0.01)
        before = sentry.position.z
        sentry.update(1)
        assert sentry.position.z - before == pytest.approx(
            0.5 * 0.75 * 2
        )  # half, as the mask covers the hips


def assert_holds(now, released):
    """Every released key is still there with its value, in JSON of any depth. Keys may be added."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(now[key], value)
    elif isinstance(released, list):
        for item, value in zip(now, released, strict=True):
            assert_holds(item, value)
    else:
        assert now == pytest.approx(released, abs=0.011)


def extras(glb):
    document = json.loads(opened_glb(glb).partition(b"\0")[0])
    return {
        each["name"]: each["extras"]
        for each in document["nodes"] + document["animations"]
        if "extras" in each
    }


def test_a_game_finds_the_layer_rules_and_the_clips_extras_that_it_was_written_for(tmp_path):
    released = HERE / "exports_v2" / "post.glb"
    options = {"atlas": 64, "all_layers": True, "in_place": True, "target": "godot"}
    report = sprue.export(post(sprue.open(BAKED), coat="red"), tmp_path / "post.glb", **options)
    assert_holds(extras(report.data), extras(released.read_bytes()))
    march, rules = extras(report.data)["March-loop"], extras(report.data)["post"]["layerRules"]
    assert (march["events"], march["travel"]) == ([{"name": "left foot", "time": 0.5}], [0, 0, 2])
    assert rules["morphs"][0]["cases"] == [{"if": [[2, 1]], "weight": 0.5}]
    assert (
        len({material for each in sprue.read_asset(released).drawables for material in each.materials}) == 1
    )


def test_a_game_finds_the_fields_of_sheets_and_the_godot_resources_that_it_was_written_for(tmp_path):
    sprue.sprites(post(sprue.open(BAKED), coat="red"), tmp_path, **SHEET_JOB)
    for file in SHEETS.glob("*.json"):
        released, now = Sheet(file), Sheet(tmp_path / file.name)
        for key in ("recipe", "images", "palette"):  # their values may differ from release to release
            assert type(released.about.pop(key)) is type(now.about[key])
        assert_holds(now.json, released.json)
    for file in SHEETS.glob("*.tres"):
        assert (tmp_path / file.name).read_text() == file.read_text()
    second = Sheet(tmp_path / "post.coat-red.March.json").frames[1]
    assert (second["events"], second["travel"]) == (["left foot"], {"x": 8, "y": 0})


def test_the_sheets_join_a_later_one_that_takes_their_palette(tmp_path):
    folder = shutil.copytree(SHEETS, tmp_path / "sheets")
    job = SHEET_JOB | {"clips": ["Stretch"], "once": False, "max_size": 64, "palette": SHEETS / "post.gpl"}
    report = sprue.sprites(post(sprue.open(BAKED), coat="red"), folder, **job)
    resource = (folder / "post.coat-red.tres").read_text()
    assert '"March_1": [[], ["left foot"]]' in resource and "Lean~2.png" in resource
    assert '&"Stretch_0"' in resource and not report.warnings
    assert {*Sheet(report.sheets[0]).about["palette"]} <= {
        *Sheet(next(SHEETS.glob("*2.json"))).about["palette"]
    }


def test_a_migration_knows_its_own_files_from_edited_ones(tmp_path):
    folder = shutil.copytree(HERE / "migrated_v2", tmp_path / "game")
    (folder / "old/blade.fo3d").write_text("Model blade.obj\nScale 3\n")
    edited = shutil.copytree(folder, tmp_path / "edited")
    migrate(folder / "old", folder / "new")
    assert "Scale 3" in (folder / "new/blade.fo3d").read_text()
    (edited / "new/blade.fo3d").write_text("Model blade.obj\nScale 4\n")
    with pytest.raises(sprue.SprueError, match=r"edited since the last migration: blade\.fo3d"):
        migrate(edited / "old", edited / "new")

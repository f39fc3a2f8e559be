"""`sprue spawn`, and the other commands on Lua files and Objects."""

import json
import re

import msgspec
import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.api.bake import bake
from sprue.api.spawn import describe
from sprue.cli.entity_text import as_text
from sprue.cli.target import dress
from sprue.workspace.project import Project
from sprue.workspace.workspace import Workspace
from tests.entities.kit import FREIGHTER, place, poses
from tests.support import run_sprue


def test_json_has_the_data_and_the_parts(library):
    settings = ["--set", "pod1.cargo_capacity=5", "--set", "muzzle=1,2,3", "--set", "label=a=[b]"]
    result = run_sprue("spawn", "freighter", "--seed", 7, "--format", "json", *settings, cwd=library.root)
    report = json.loads(result.stdout)
    assert report["data"] == {
        "cargo_capacity": 30,
        "armour": 40.0,
        "label": "a=[b]",
        "alert": 0,
        "traverse_speed": 40.0,
        "muzzle": [1, 2, 3],
    }
    assert [(part["name"], part["model"], part["mesh"], part["at"]) for part in report["parts"]] == [
        ("hull", "hull", "hull.x", None),
        ("gun", "heavy_turret", library.spawn("freighter", seed=7).parts["gun"].mesh, "hull.Mount1"),
        ("pod1", "pod", "pod.x", "hull.Bay1"),
        ("pod2", "pod", "pod.x", "hull.Bay2"),
    ]
    assert report["origins"]["armour"]["parts"] == ["hull", "gun"]


def test_text_shows_the_tree_and_where_each_value_came_from(kit):
    tug = kit("""Object "tug" { parts = { "hull", { "turret", at = "hull.Mount1" },
        { "pod", at = "turret.Muzzle" } },
        data = { armour = Sum(5), traverse_speed = 1, raw = Blob("\\1"), fuel = Sum() } }""").spawn("tug")
    tug["cargo_capacity"] = 2
    assert re.sub(r"(?<=\S)  +", " | ", as_text(tug)).splitlines() == [
        "Object tug, seed 0 (test.lua:1:1)",
        "",
        "Parts",
        "  hull | hull | hull.x",
        "    turret | turret | turret.x | at hull.Mount1",
        "      pod | pod | pod.x | at turret.Muzzle",
        "",
        "Data",
        "  armour | 65.0 | Sum of",
        "    (its own) | 5.0 | Object tug, test.lua:3",
        "    hull | 50.0 | Model hull, hulls.lua:1",
        "    turret | 10.0 | Model turret, turrets.lua:2",
        "  traverse_speed | 1.0 | Object tug, test.lua:3, overriding",
        "    turret | 40.0 | Model turret, turrets.lua:2",
        '  raw | Blob("\\x01") | Object tug, test.lua:3',
        "  fuel | 0 | Sum of nothing",
        "  muzzle | Vector(0.0, 0.2, 1.0) | part turret: Model turret, turrets.lua:2",
        "  cargo_capacity | 2 | part pod: assigned; declared at hulls.lua:2",
    ]
    assert json.loads(msgspec.json.encode(describe(tug)))["data"]["raw"] == "AQ=="


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["faulty"], 1, '1 | Object "faulty" { colour = 1 }'),
        (["freighter", "--set", "cargo_capacity=1"], 1, "cannot be assigned"),
        (["freighter", "--set", "traverse_speed=0,5"], 2, "decimal comma"),
    ],
)
def test_spawn_says_why_it_fails(kit, arguments, status, words):
    result = run_sprue("spawn", *arguments, "--root", kit('Object "faulty" { colour = 1 }').root)
    assert (result.returncode, result.stdout) == (status, "") and words in result.stderr


def test_check_and_bake_refuse_a_faulty_lua_file(kit, tmp_path_factory):
    root = kit('Model "m" {\n  parent = "turet" }').root
    result = run_sprue("check", root, "--format", "json")
    [found] = json.loads(result.stdout)["diagnostics"]
    assert (result.returncode, found["code"], found["file"], found["line"]) == (
        1,
        "unknown-parent",
        "test.lua",
        2,
    )
    with pytest.raises(sprue.SprueError, match="unknown-parent"):
        bake(root, tmp_path_factory.mktemp("baked"))


def test_check_spawn_and_the_workbench_name_the_same_faults_of_a_script(kit):
    root = kit(freighter_lua=FREIGHTER.replace(":deploy(", ":delpoy(")).root
    [found] = sprue.check(root).diagnostics
    workspace = Workspace(Project(root))
    [listed] = workspace.faults(workspace.registry.objects["freighter"])
    assert str(listed) == str(found) and (found.code, found.line) == ("function-missing", 6)
    result = run_sprue("spawn", "freighter", "--root", root)
    assert result.returncode == 0 and f"{found.source}: {found.message}" in result.stderr


def test_a_watch_on_a_part_that_only_the_game_attaches_fails_a_check_but_no_bake(kit, tmp_path_factory):
    root = kit("""Object "o" { parts = { { "hull" } }, data = { alert = 0 }, on_spawn = function(entity)
        entity:watch("alert", function() entity:part("extra"):has("mass") end) end }""").root
    assert [found.code for found in sprue.check(root).errors] == ["part-missing"]
    assert bake(root, tmp_path_factory.mktemp("baked")).warnings


def test_a_part_that_a_script_attaches_is_baked_and_exported(kit, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    lua = """Model "mast" { mesh = "stump.x" }
        Object "o" { parts = { "hull" }, on_spawn = function(e) e:attach("mast", "hull.Bay3") end }"""
    bake(kit(lua).root, out / "baked")
    sprue.export(sprue.open(out / "baked").spawn("o"), out / "o.glb")
    exported = sprue.read_asset(out / "o.glb")
    assert exported.triangle_count == 2 and np.ptp(exported.bounds()[:, 0]) == pytest.approx(31)


def test_the_demo_hull_loads_a_pod_that_jettisons_itself(demo_root):
    ship = sprue.open(demo_root).spawn("freighter")
    ship.parts["hull"].call("load_pod", 3)
    assert (ship["cargo_capacity"], ship.parts["freight3"].at) == (5 * 25, "hull.Bay3")
    ship.parts["freight3"].call("jettison")
    assert ship["cargo_capacity"] == 4 * 25 and "freight3" not in ship.parts


def test_a_baked_tree_spawns_and_restores_as_its_source_does(library, ship, tmp_path):
    bake(library.root, tmp_path)
    baked = sprue.open(tmp_path)
    assert baked.spawn("freighter", seed=7).save() == ship.save()
    ship["alert"] = 1
    ship.update(0.5)
    again = baked.restore(ship.save())
    assert np.allclose(poses(again), poses(ship)) and again.differences == ()
    assert np.allclose(again.collision_triangles(), ship.collision_triangles())


def test_a_clip_plays_on_the_parts_that_have_it(library):
    ship = library.spawn("freighter")
    dress(ship, None, None, None, "Deploy")
    assert [part.clip for part in ship.instance.walk()] == [None, "Deploy", None, None]
    with pytest.raises(sprue.SprueError, match=r"freighter has no clip 'Deplyo'.*did you mean 'Deploy'"):
        dress(ship, None, None, None, "Deplyo")


def test_render_and_export_take_an_object(demo_root, tmp_path):
    flags = ["--object", "freighter", "--seed", 7, "--root", demo_root]
    assert run_sprue("render", *flags, "--size", 64, "-o", tmp_path / "ship.png").returncode == 0
    assert np.array(Image.open(tmp_path / "ship.png"))[..., 3].max() == 255
    assert run_sprue("export", *flags, "-o", tmp_path / "ship.glb").returncode == 0
    parts = sprue.open(demo_root).spawn("freighter", seed=7).instance.walk()
    exported, boxes = sprue.read_asset(tmp_path / "ship.glb"), np.array([part.bounds() for part in parts])
    assert exported.triangle_count == sum(part.model.mesh.triangle_count for part in parts)
    assert np.allclose(exported.bounds(), [boxes[:, 0].min(0), boxes[:, 1].max(0)], atol=1e-4)


def test_the_demo_freighter_sums_its_pods_and_deploys_its_guns(demo_root):
    library = sprue.open(demo_root)
    guns = {library.spawn("freighter", seed=seed).parts["gun"].mesh for seed in range(12)}
    assert guns == {"ships/art/heavy_twin.x", "ships/art/heavy_lance.x"}
    ship = library.spawn("freighter", seed=7)
    ship.attach("pod", at="hull.Bay3", name="extra")
    assert ship["cargo_capacity"] == 5 * 25
    ship["alert"], ship["bearing"] = 1, 170
    ship.update(2)
    assert place(ship.parts["gun"], "Lift") == (0, 1.04, 1.72)
    assert place(ship.parts["tail_gun"], "Lift") == (0, 0.98, -2.1)
    assert ship.parts["gun"].instance.joint("Yaw")[0, 2] == pytest.approx(np.sin(np.radians(150)), abs=1e-5)
    ship["alert"] = 0
    ship.update(2)
    assert place(ship.parts["gun"], "Lift") == (0, 0.78, 1.72)

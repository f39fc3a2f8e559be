"""Plans of made-up kits, with the guesses that a user has overruled."""

import numpy as np
import pytest

import sprue
from sprue.assets import Asset
from sprue.core.tree import FolderTree
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.kits.corrections import Correction
from sprue.kits.plan import Plan, first_outfit
from sprue.kits.reading import Kit
from tests.kits.test_init import BODY, SHORT, TALL, garment, prop
from tests.support import write_tree


def kit_of(root, files, progress=None):
    packed = {path: write_glb(each) if isinstance(each, Asset) else each for path, each in files.items()}
    return Kit(FolderTree(write_tree(root, packed)), None, progress)


def layers(plan, description="Hero.fo3d"):
    return {layer: [*values] for layer, values in plan.values(description).items()}


def test_a_plan_writes_nothing_and_reports_its_reading(tmp_path):
    steps = []
    kit = kit_of(
        tmp_path, BODY | {f"{n}.glb": prop(0.3) for n in range(19)}, lambda *step: steps.append(step)
    )
    assert [*Plan(kit).new_files] == ["Hero.fo3d", "sprue.toml"] and len([*tmp_path.iterdir()]) == 20
    assert steps == [(0, 20), (8, 20), (16, 20)]


def test_a_role_and_a_layer_take_the_place_of_the_guesses(tmp_path):
    kit = kit_of(
        tmp_path, BODY | {"Twin.glb": SHORT.asset, "a.glb": garment(TALL, "head"), "b.glb": prop(0.3)}
    )
    assert layers(Plan(kit)) == {"head": ["a"], "weapon": ["b"]} and len(Plan(kit).wardrobes) == 2
    plan = Plan(
        kit,
        {"Twin.glb": Correction("garment"), "a.glb": Correction(layer="hat"), "b.glb": Correction("none")},
    )
    assert layers(plan) == {"outfit": ["twin"], "hat": ["a"]} and [*plan.wardrobes] == ["Hero.fo3d"]
    assert plan.unplaced == {"b.glb": "you have left it out"}


def test_a_rigid_thing_can_be_a_body_but_no_garment(tmp_path):
    kit = kit_of(tmp_path, {"crate.glb": prop(2), "lid.glb": prop(0.3)})
    assert Plan(kit).texts == {}
    plan = Plan(kit, {"crate.glb": Correction("body"), "lid.glb": Correction("garment")})
    write_tree(tmp_path, plan.new_files)
    assert [*plan.wardrobes] == ["crate.fo3d"] and sprue.check(tmp_path).ok


@pytest.mark.parametrize("bone", ["left_foot", "left_hand", "head"])
def test_a_prop_goes_to_the_chosen_bone(tmp_path, bone):
    joint = TALL.asset.skeleton.names[TALL.joints[bone]]
    plan = Plan(kit_of(tmp_path, BODY | {"thing.glb": prop(0.05)}), {"thing.glb": Correction(bone=joint)})
    hero = sprue.open(write_tree(tmp_path, plan.new_files)).instance("Hero.fo3d", {"weapon": "thing"})
    [thing] = hero.children
    assert hero.outfit.parts[1].link.bone == joint and not any("thing" in guess for guess in plan.guesses)
    assert np.linalg.norm(thing.joint("Thing")[:3, 3] - hero.joint(joint)[:3, 3]) < 0.2


def test_a_prop_of_no_known_kind_needs_only_a_bone(tmp_path):
    kit, joint = kit_of(tmp_path, BODY | {"x.glb": prop(0.7)}), TALL.asset.skeleton.names[TALL.joints["hips"]]
    assert "x.glb" in Plan(kit).unplaced
    assert layers(Plan(kit, {"x.glb": Correction(bone=joint)})) == {"other": ["x"]}


def test_a_copy_can_take_the_place_of_its_original_and_brings_its_units(tmp_path):
    kit = kit_of(tmp_path, BODY | {"axe.glb": prop(0.3), "axe.fbx": write_fbx(prop(30, unit_metres=0.01))})
    assert "axe.glb" in Plan(kit).texts["Hero.fo3d"] and "metres" not in Plan(kit).texts["sprue.toml"]
    texts = Plan(kit, {"axe.fbx": Correction("prop"), "axe.glb": Correction("none")}).texts
    assert "axe.fbx" in texts["Hero.fo3d"] and "axe.glb" not in texts["Hero.fo3d"]
    assert "metres = true" in texts["sprue.toml"]


def test_the_first_outfit_has_no_hair_under_its_hat():
    assert first_outfit({"hair": ["bob", "bun"], "feet": ["boots"]}) == {"hair": "bob", "feet": "boots"}
    assert first_outfit({"hair": ["bob"], "hat": ["cap", "hood"]}) == {"hat": "cap"}

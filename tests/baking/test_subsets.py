"""The earliest dialect's meshes and materials by number."""

import pytest

from tests.baking.trees import baker, codes, obj
from tests.x_files import TEXTURES, frame, mesh, x_file

BODY = x_file(
    frame("Top", frame("Skin", mesh("red.tga", "green.tga", "red.tga"))), frame("Hair", mesh("red.tga"))
)
SKIN = {"Skin", "Skin_2", "Skin_3"}


def resources(line, dialect="legacy", body=BODY):
    return baker({"x.fo3d": f"Model body.x\n{line}", "body.x": body, **TEXTURES}, dialect)


@pytest.mark.parametrize(
    ("selection", "painted"),
    [
        ("Mesh 0", SKIN),
        ("Mesh 1", {"Hair"}),
        ("Mesh -1", {""}),
        ("Mesh 0 Subset 0", {"Skin"}),
        ("Mesh 0 Subset 2", {"Skin_3"}),
        ("Mesh 0 Subset 2 Subset -1", SKIN),
        ("Mesh -1 Subset 0", {"Skin", "Hair"}),
        ("Mesh 1 Subset 0 Mesh 0", {"Skin"}),
        ("Mesh 0 Subset 2 Root Mesh 0", SKIN),
    ],
)
def test_numbers_count_from_zero_and_minus_one_is_all(selection, painted):
    tree = resources(f"{selection} Texture 0 blue.tga")
    assert tree.diagnostics("x.fo3d") == []
    assert {override.mesh for override in tree.definition("x.fo3d").default.overrides} == painted


def test_subsets_are_hidden():
    tree = resources("Mesh 0 DisableSubset 0-2")
    assert tree.diagnostics("x.fo3d") == []
    assert [item.mesh for item in tree.definition("x.fo3d").default.disabled_meshes] == ["Skin", "Skin_3"]


def test_a_material_keeps_its_number_when_an_earlier_one_is_unused():
    body = x_file(frame("Skin", mesh("red.tga", "green.tga", "blue.tga"))).replace(
        "4; 0,1,2,0;", "4; 1,1,2,2;"
    )
    (item,) = resources("Mesh 0 DisableSubset 2", body=body).definition("x.fo3d").default.disabled_meshes
    assert item.mesh == "Skin_2"


def test_a_name_that_is_a_number_comes_first():
    tree = baker({"x.fo3d": "Model n.obj Mesh 0 Texture 0 skin.png", "n.obj": obj("A", "0")}, "legacy")
    assert [override.mesh for override in tree.definition("x.fo3d").default.overrides] == ["0"]


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("Mesh 2 Texture 0 blue.tga", "mesh-selector-unknown", "no mesh 2 in body.x"),
        ("Mesh 1 DisableSubset 1", "disabled-mesh-unknown", "no mesh 1, subset 1 in body.x"),
        ("DisableMesh 1", "disabled-mesh-unknown", "no drawable '1'"),
        ("Mesh 0 Mesh All Subset 1", "subset-obsolete", "selects nothing"),
        ("Mesh All DisableSubset 1", "directive-ignored", "no effect"),
        ("Mesh 0 DisableSubset FEET", "directive-ignored", "no effect"),
    ],
)
def test_what_selects_nothing_warns_and_changes_nothing(line, code, said):
    tree = resources(line)
    (fault,) = tree.diagnostics("x.fo3d")
    assert (fault.severity, fault.code) == ("warning", code) and said in fault.message
    link = tree.definition("x.fo3d").default
    assert not link.overrides and not any(map(link.hides, [*SKIN, "Hair"]))


def test_a_stricter_dialect_points_to_legacy():
    faults = resources("Mesh 0 Texture 0 blue.tga", "standard").diagnostics("x.fo3d")
    assert codes(faults) == ["mesh-selector-unknown"] and '`dialect="legacy"`' in faults[0].hint

"""A real game's content, with the faults that its README lists."""

import pytest

import sprue
from sprue.baking.tree_check import check_tree
from sprue.cli.diagnostics import as_text
from tests.support import CORPUS, needs_shared

pytestmark = needs_shared
FOLDER = "art/critters/"


@pytest.fixture(scope="module")
def library():
    return sprue.open(CORPUS / "tla", "legacy", CORPUS / "tla-enums.json")


@pytest.fixture(scope="module")
def checked(library):
    return check_tree(library.resources)


def of(checked, code):
    return [fault for fault in checked.diagnostics if fault.code == code]


def files(faults):
    return {fault.source.file.removeprefix(FOLDER) for fault in faults}


def test_it_has_two_errors_and_44_models(library, checked):
    assert files(checked.errors) == {"VbMaleNormal.fo3d", "VbFemaleNormal.fo3d"} and len(checked.errors) == 2
    faulty = {fault.source.file for fault in checked.errors}
    assert len([library.model(path) for path in library.resources.descriptions() if path not in faulty]) == 44


def test_every_known_fault_is_found(checked):
    assert files(of(checked, "attachment-missing")) == {"_VBHuman.fo3d"}
    assert files(of(checked, "anim-clip-missing")) == {"_VBMob.fo3d", "_VBWeapon.fo3d"}
    in_descriptions = [fault for fault in of(checked, "path-case") if fault.source.line]
    assert any("HaiPonyTail" in fault.message or "HaiPonytail" in fault.message for fault in in_descriptions)
    assert any("ATR_HumFwir_FeeCombatArmor.x" in fault.hint for fault in in_descriptions)
    assert files(of(checked, "texture-name-garbled")) == {"CR_Centipede.x"}
    weapons = {name for name in files(of(checked, "clip-rotation-not-unit")) if name.startswith("WP_")}
    assert "WP_223Minigun.x" in weapons and len([name for name in weapons if "Revolver" in name]) == 3
    assert len([name for name in files(of(checked, "zero-length-clip")) if "CombatArmor" in name]) == 35
    assert [name[-16:] for name in files(of(checked, "node-mirrored"))] == ["ShoCombatArmor.x"] * 7
    (parent,) = of(checked, "parent-mesh-unknown")
    assert parent.excerpt.marked == "Parent_Object01_8" and all("Skeleton" in path for path in parent.models)
    assert "Object01_1" in {fault.excerpt.marked for fault in of(checked, "disabled-mesh-unknown")}


def test_its_report_is_a_short_list_of_causes(checked):
    text = "\n".join(paragraph.plain for paragraph in as_text(checked.diagnostics))
    assert len(checked.diagnostics) > 1000 and len(text.splitlines()) < 120 and "'Object01_1'" in text


def test_a_body_is_split_by_material(library):
    names = [part.name for part in library.model(FOLDER + "VbMaleStrong.fo3d").mesh.drawables]
    assert names == ["Object01", *(f"Object01_{number}" for number in range(2, 10))]

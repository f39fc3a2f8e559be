"""Edits of Lua that keep what was written, and the Fit tab, in the page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import write_tree
from tests.workbench.driver import coloured

X_ARROW = "#ff5d6c"
TUG = """\
local BASE = 12.5

Model "crate" {
  parent = "pod",
  mesh = {
    "art/pod_red.glb", -- the usual one
    -- "art/pod_tank.glb" is too heavy.
    "art/pod_blue.glb",
  },
}

-- The smallest ship.
Object "tug" {
  parts = { { "hull" }, { "crate", at = "hull.Bay1" } },
  data = { mass = Sum(BASE * 2), armour = Average() },
} -- ask before you change it
"""


def test_a_variant_a_flag_and_a_fork_keep_comments_and_expressions(kit, new_tab):
    write_tree(kit, {"ships/tug.lua": TUG})
    tab = new_tab("type=crate&time=0")
    tab.choose("Add a variant", "engine.glb")
    tab.press("tug", tab.page.get_by_role("navigation"))
    tab.choose("Flag of mass", "Average")
    tab.press("Fork this Object")
    tab.field("Name", tab.dialog).fill("tow")
    tab.press("Create", tab.dialog)
    tab.press("Save")
    edited = TUG.replace('blue.glb",\n', 'blue.glb",\n    "art/engine.glb",\n').replace("Sum(", "Average(")
    assert (kit / "ships/tug.lua").read_text() == edited
    forked = edited[edited.index("-- The smallest") :].replace('"tug"', '"tow"')
    forked = forked.replace("} -- ask", '  forked_from = "tug",\n} -- ask')
    assert (kit / "ships/tow.lua").read_text() == f"local BASE = 12.5\n\n{forked}"


def test_a_prop_without_a_link_a_part_and_a_mount_are_fitted(kit, new_tab):
    own = "Model art/fox.glb\nLayer 1 Value 1 Attach art/gear_sword.glb\n"
    write_tree(kit, {"own.fo3d": own, "ships/tug.lua": TUG})
    tab = new_tab("model=own.fo3d&layer.1=1&time=0")
    tab.switch_to("Fit")
    tab.press(re.compile("^gear_sword.glb needs a bone"))
    bones, meshes = (
        tab.field("Link").locator(f"optgroup[label='{group}'] option").all_text_contents()
        for group in ("Bones", "Mesh nodes")
    )
    arm = [bone for bone in bones if bone.strip() in ("R_Forearm", "R_Hand", "R_Grip")]
    assert [bone.strip() for bone in arm] == ["R_Forearm", "R_Hand", "R_Grip"]
    assert np.diff([bone.index("R_") for bone in arm]).tolist() == [2, 2]
    assert "Torso" in meshes and "Torso" not in map(str.strip, bones)
    tab.press("Hang it on R_Grip")
    assert len(coloured(tab.picture(), X_ARROW))
    tab.type("MoveX", "1e30")
    expect(tab.page.get_by_role("alert")).to_contain_text("100 times the model's size away")
    tab.type("MoveX", "0,15")

    tab.press("tug", tab.page.get_by_role("navigation"))
    tab.switch_to("Fit")
    tab.press(re.compile("^crate hull.Bay1"), tab.panel)
    arrow = coloured(tab.picture(), X_ARROW)
    middle, tip = arrow.mean(0), arrow[arrow[:, 0].argmax()]
    tab.drag(middle, 2 * tip - middle)
    move = float(tab.field("MoveX").input_value())
    assert abs(move) > 0.1
    expect(tab.panel).to_contain_text("the mount tug_crate of Model hull")

    tab.press("turret", tab.page.get_by_role("navigation"))
    tab.switch_to("Fit")
    tab.press(re.compile("^Roof"), tab.panel)
    tab.type("MoveY", "0,5")
    tab.press("Save")
    assert (kit / "own.fo3d").read_text() == own.replace("sword.glb", "sword.glb Link R_Grip MoveX 0.15")
    assert (kit / "ships/tug.lua").read_text() == TUG.replace("hull.Bay1", "hull.tug_crate")
    written = re.search(
        r'tug_crate = \{ bone = "Bay1", position = Vector\((.*?),', (kit / "ships/models.lua").read_text()
    )
    assert float(written[1]) == pytest.approx(move)
    assert "position = Vector(0, 0.5, -0.1)" in (kit / "ships/turrets.lua").read_text()

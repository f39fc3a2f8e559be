"""Walks through both builders as a designer would, on the demo's ships."""

import re

import pytest
from playwright.sync_api import expect

from tests.workbench.client import checked

CUT = """root => [...root.querySelectorAll(".attribute :is(.name, input, output), .part span")]
    .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
    .map(each => each.value ?? each.textContent)"""


def double_click(tab, name, within):
    """The second click comes once the answer to the first is on the page, which is when it does harm."""
    button = within.get_by_role("button", name=name, exact=True)
    button.click()
    tab.settle()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.settle()


def new(tab, button, name, **choices):
    tab.press(button)
    tab.type("Name", name, tab.dialog)
    for label, option in choices.items():
        tab.choose(label, option, tab.dialog)
    tab.press("Create")


def add(tab, what, typed=(), chosen=()):
    tab.press(f"New {what}")
    for label, option in dict(chosen).items():
        tab.choose(label, option, tab.panel)
    for label, text in dict(typed).items():
        tab.type(label, text, tab.panel)
    tab.press("Add")


def test_a_fork_is_reworked_without_breaking(new_tab, kit):
    tab = new_tab("object=freighter&time=0&set.pod2.cargo_capacity=5")
    notice, parts = tab.page.get_by_role("alert"), tab.panel.locator(".part")
    tab.press("Shares of cargo_capacity")
    expect(tab.panel.locator(".shares")).to_contain_text("pod125pod25pod425pod525")
    expect(tab.field("Total cargo_capacity")).to_have_text("80")

    new(tab, "Fork this Object", "tug")
    tab.press("Remove tail_gun")
    expect(notice).to_contain_text("Removed tail_gun, with 1 wire")
    add(tab, "attribute", {"Attribute name": "pod1.cargo_capacity", "Value": "100"})
    expect(notice).to_contain_text("hides 'cargo_capacity' of part 'pod1'")
    tab.choose("Type", "Vector")
    tab.type("Attribute name", "docking_port_position")
    tab.type("Value", "-12.125, 100.25, 3000.5")
    tab.press("Add")
    add(tab, "wire", chosen={"Wired attribute": "throttle", "Function": "gun:aim"})
    expect(notice).to_contain_text("fails without 'pitch'")
    tab.type("Argument pitch", "20")
    tab.press("Add")
    expect(tab.panel).to_contain_text("call gun:aim(throttle, 20)")

    tab.choose("Model", "pod")
    tab.choose("At", "hull.Bay3")
    double_click(tab, "Attach", tab.panel)
    expect(parts).to_have_count(10)
    expect(tab.panel.get_by_role("button", name="Attach")).to_be_disabled()
    tab.choose("At", "hull.Bay3 (pod)")
    tab.press("Attach")
    expect(tab.dialog).to_contain_text("hull.Bay3 has pod already")
    tab.press("Cancel", tab.dialog)

    tab.press("Rename gun")
    tab.type("Name", "bow_gun", tab.dialog)
    tab.press("Rename", tab.dialog)

    for width in (1280, 683):
        tab.page.set_viewport_size({"width": width, "height": 500})
        assert tab.panel.evaluate(CUT) == []
    tab.press("Save")
    tug = checked(kit).spawn("tug")
    tug["alert"], tug["throttle"] = 1, 1
    assert (tug["cargo_capacity"], tug.parts["bow_gun"].instance.clip) == (125, "Deploy")


def test_flags_are_answered_one_at_a_time_and_names_change(new_tab, kit):
    tab = new_tab("type=engine&time=0")
    add(tab, "attribute", {"Attribute name": "heat", "Value": "3"})
    expect(tab.dialog).to_contain_text(re.compile("should freighter.*ships/freighter.lua"))
    double_click(tab, "Sum", tab.dialog)
    expect(tab.dialog).to_contain_text("should shuttle")
    tab.press("Average", tab.dialog)
    expect(tab.page.get_by_role("alert")).to_contain_text("Sum() in freighter, heat = Average() in shuttle")

    tab.press("Delete")
    expect(tab.dialog).to_contain_text("Object shuttle has it as engine1, engine2")
    tab.press("Close")
    tab.press("Rename")
    tab.type("Name", "motor", tab.dialog)
    tab.press("Rename", tab.dialog)
    expect(tab.panel.get_by_role("heading", name="motor")).to_be_visible()
    tab.press("freighter")
    tab.press("Delete")
    tab.press("Save")
    shuttle = checked(kit).spawn("shuttle")
    assert (shuttle["heat"], shuttle.parts["engine1"].model.name) == (3, "motor")
    assert not (kit / "ships/freighter.lua").exists()


def test_child_models_keep_their_watches_and_move_their_mounts(new_tab, kit):
    (kit / "broken.lua").write_text('error("unfinished")')
    tab = new_tab("type=engine&time=0")
    tab.press("New child Model")
    tab.type("Name", "booster", tab.dialog)
    tab.type("File", "broken.lua")
    tab.press("Create")
    expect(tab.dialog).to_contain_text("broken.lua does not run")
    tab.type("File", "")
    tab.press("Create")
    add(tab, "watch", {"Watched attribute": "throttle", "Becomes": "0.5"}, {"Clip": "Idle"})
    tab.press("Keep both")
    for text, clip in (("0.75", "Burn"), ("0.5", "Idle")):
        tab.type("Try throttle", text)
        expect(tab.page.get_by_role("region", name="Playback")).to_contain_text(clip)
    tab.press("Spawn it afresh")
    tab.choose("Parent", "pod")
    expect(tab.dialog).to_contain_text("Model 'booster' has no clip 'Idle'")
    tab.press("Cancel", tab.dialog)

    new(tab, "New Model", "bunker", Parent="turret", Mesh="pod_red.glb")
    expect(tab.dialog).to_contain_text("Roof stands on Yaw")
    tab.press("Move to the origin")
    tab.choose("Bone of Roof", "Pod")
    tab.type("Position of Roof", "0, 1, 0")
    tab.press("Save")
    (kit / "broken.lua").unlink()
    catalog = checked(kit).catalog
    bunker = catalog.preview("bunker").instance
    assert bunker.joint("Roof")[:, 3] == pytest.approx(bunker.joint("Pod") @ (0, 1, 0, 1))
    assert catalog.registry.model("booster").parent.name == "engine"

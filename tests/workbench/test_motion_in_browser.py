"""The Clips and Mix tabs and the timeline, worked with the pointer."""

import re
from urllib.parse import parse_qs

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.workbench.motions import odd_dance

_PIXEL = """async ([name, isSource]) => {
  const { tools } = await import("/web/viewport/tools.js");
  const { camera, joints } = await new Promise((resolve) => tools.push({ draw: (_, at) => resolve(at) }));
  tools.pop();
  const { position } = joints.find((joint) => joint.name === name && joint.is_source === isSource);
  return camera.pixel(position).toArray();
}"""


def pixel(tab, joint, *, of_source=False):
    """Where the viewport shows a joint."""
    return np.array(tab.settle().page.evaluate(_PIXEL, [joint, of_source]))


def asked(tab):
    """The parameters of the address that the page is about to show."""
    return parse_qs(tab.page.evaluate("import('/web/connection.js').then(({ store }) => store.view.query)"))


def drag_along(tab, element, start, end):
    """Drag between two parts of an element's width."""
    box = element.bounding_box()
    tab.page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2, steps=2)
    tab.page.mouse.up()
    tab.settle()


def test_a_library_is_added_mapped_by_clicking_and_given_an_event(kit, request):
    (kit / "<i>Odd.bvh").write_text(odd_dance(kit))
    tab = request.getfixturevalue("new_tab")("model=hero.fo3d&time=0")
    tab.switch_to("Clips")
    tab.press("Add a clip library")
    tab.press("<i>Odd.bvh", tab.dialog)
    expect(tab.panel).to_contain_text("These clips cannot play yet")
    tab.press("Front")
    size = tab.page.locator(".canvases").bounding_box()
    source, model = pixel(tab, "RightHand_end", of_source=True), pixel(tab, "L_Hand")
    assert 0 < source[0] < pixel(tab, "LeftHand_end", of_source=True)[0] < model[0] < size["width"]

    tab.press("right upper arm")
    tab.click(pixel(tab, "Bone6", of_source=True))
    expect(tab.page.locator(".banner")).to_contain_text("the source's joint for right lower arm")
    tab.click(pixel(tab, "Bone7", of_source=True))
    expect(tab.panel).to_contain_text("Both are humanoids")
    tab.field("Time").fill("0.4")
    tab.click(pixel(tab, "L_Foot"))
    tab.press("Leave out")

    tab.press("Add an event")
    tab.page.keyboard.type("clap")
    tab.dialog.locator("form").evaluate("form => [1, 2].forEach(() => form.requestSubmit())")  # Enter, twice
    lane = tab.page.locator(".markers")
    expect(lane.get_by_role("button", name="Event clap")).to_be_visible()
    drag_along(tab, lane, 0.25, 0.75)
    tab.press("Event clap")
    tab.type("Event name", "stamp")
    tab.press("Save")
    *_, name, phase = re.search("Event <i>Odd .*", (kit / "hero.fo3d").read_text())[0].split()
    assert (name, float(phase)) == ("stamp", pytest.approx(0.75, abs=0.01))
    table = '[retarget."<i>Odd.bvh"]\nright_upper_arm = "Bone6"\nright_lower_arm = "Bone7"\nleft_foot = ""\n'
    assert (kit / "sprue.toml").read_text().endswith(table)

    tab.field("Time").fill("1.1")
    tab.press("Play")
    tab.page.wait_for_function("document.querySelector('.marker').getAnimations().length")
    tab.press("Pause")
    tab.press("Delete the event")
    expect(lane.get_by_role("button")).to_have_count(0)
    tab.switch_to("Look")
    assert "source" not in asked(tab)


def test_a_mix_is_made_with_the_pointer(new_tab):
    tab = new_tab("model=hero.fo3d&time=0")
    tab.switch_to("Mix")
    tab.press("Front")
    for clip in ("Idle", "Walk"):
        tab.choose("Add a clip to the blend", clip)
    drag_along(tab, tab.page.get_by_role("img", name="Blend pad"), 0.3, 0.5)
    tab.choose("Clip of the track", "Wave")
    tab.press("Pick the mask's joints")
    tab.click(pixel(tab, "L_Arm"))
    tab.page.keyboard.press("Escape")
    assert (asked(tab)["at"], asked(tab)["mask.L_Arm"]) == (["0.5"], ["1.0"])

    tab.press("R foot")
    foot = pixel(tab, "R_Foot")
    tab.drag(foot, foot + np.array([-20, -40]))
    np.testing.assert_allclose(pixel(tab, "R_Foot"), foot + np.array([-20, -40]), atol=1)
    up_arrow = foot + np.array([-20, -100])
    tab.drag(up_arrow, up_arrow + np.array([30, -10]))
    np.testing.assert_allclose(pixel(tab, "R_Foot"), foot + np.array([-20, -50]), atol=1)

    expect(tab.panel.get_by_label("Python", exact=True).locator("code")).to_contain_text(
        ['hero.blend({"Idle": 0, "Walk": 1}, at=0.5', 'track=1, mask=["L_Arm"]', 'hero.reach("R_Foot", (']
    )
    tab.press("Clear the mix")
    assert asked(tab).keys() <= {"model", "anim", "time"}

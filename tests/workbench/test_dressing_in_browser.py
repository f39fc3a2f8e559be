"""The Dress tab in Chromium."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.workbench.client import checked
from tests.workbench.driver import changed, coloured
from tests.workbench.squares import glb, material, square

BONE_DOT = "#7fd4ff"


def tile(tab, path):
    tab.field("Search parts").fill(path)
    return tab.page.get_by_role("button", name=path, exact=True)


def name_it(tab, name, verb):
    tab.field("Name", tab.dialog).fill(name)
    tab.press(verb, tab.dialog)


def test_a_bare_body_is_dressed_tinted_and_saved(new_tab, kit):
    (kit / "bare.fo3d").write_text("Model art/fox.glb\n")
    tab = new_tab("model=bare.fo3d&time=0")
    tab.press("Dress it")
    bare = tab.picture()

    tile(tab, "art/outfit_jerkin.glb").dblclick()
    dressed = tab.picture_when(lambda picture: len(changed(bare, picture)) > 500)
    chest = np.median(changed(bare, dressed), axis=0)
    tint = tab.field("Tint of outfit_jerkin.glb")
    for colour in ("#00ff00", "#0000ff"):  # a drag fires `input` many times, and `change` only at its end
        tint.evaluate("(e, colour) => ((e.value = colour), e.dispatchEvent(new Event('input')))", colour)
        assert tab.picture()[int(chest[1]), int(chest[0])].argmax() == bytes.fromhex(colour[1:]).index(255)
    tint.dispatch_event("change")
    for keys, colour in (("Control+z", "#ffffff"), ("Control+y", "#0000ff")):
        tint.press(keys)
        expect(tint).to_have_value(colour)

    tile(tab, "art/gear_shield.glb").hover()
    tab.page.mouse.down()
    canvas = tab.page.locator(".canvases").bounding_box()
    tab.page.mouse.move(canvas["x"] + 30, canvas["y"] + 200, steps=2)
    dots = coloured(tab.picture_when(lambda picture: len(coloured(picture, BONE_DOT))), BONE_DOT)
    x, y = dots[dots[:, 1].argmin()]
    tab.page.mouse.move(canvas["x"] + float(x), canvas["y"] + float(y) + 3, steps=2)
    tab.page.mouse.up()
    expect(tab.panel.get_by_text("on Crown")).to_be_visible()

    tab.press("Replace this part")
    tile(tab, "art/hat_pointed.glb").click()
    tab.press("Edit hat")
    tab.press("Rename shield")
    name_it(tab, "wizard", "Rename")

    tab.press("Body")
    tab.press("Hide")
    whole = tab.picture()
    tab.click(chest)
    assert len(changed(whole, tab.picture())) > 500
    tab.press(re.compile("^Show "), tab.page.get_by_label("Hidden drawables"))
    tab.page.keyboard.press("Escape")

    tab.panel.get_by_text("Morph targets").click()
    tab.type("Weight of Bushy", "0,5")
    tab.click(chest)
    tab.page.get_by_role("switch", name="Cover").click()
    tab.press("New layer")
    name_it(tab, "<b>mood</b>", "Create")
    tab.press("For a tint or a morph")
    name_it(tab, "proud", "Create")
    tab.switch_to("Morphs")
    tab.field("Bushy").fill("1")
    tab.choose("Where the weights hold", "while <b>mood</b> = proud")
    tab.press("Write")
    tab.press("Save")
    assert (kit / "bare.fo3d").read_text() == (
        "Model art/fox.glb\nMorph Bushy 0.5\n"
        "\nLayer 1  # outfit\nValue 5 Attach art/outfit_jerkin.glb Tint 0 0 1  # jerkin\n"
        "\nLayer 2  # hat\nValue 5 Attach art/hat_pointed.glb Link Crown  # wizard\n"
        "\nLayer 7  # <b>mood</b>\nValue 1 Root Morph Bushy 1  # proud\n"
    )
    checked(kit)


def test_a_long_shelf_holds_only_what_is_in_view_and_follows_its_files(new_tab, kit):
    (kit / "many").mkdir()
    for number in range(600):
        (kit / f"many/part{number:03}.glb").write_bytes(glb(square(material())) if number < 599 else b"glTF")
    tab = new_tab("model=cub.fo3d&time=0")
    tab.switch_to("Dress")
    tab.field("Search parts").fill("many/")
    tab.page.locator(".windowed").evaluate("(grid) => (grid.scrollTop = grid.scrollHeight)")
    last = tab.page.get_by_role("button", name="many/part599.glb")
    expect(last.locator(".thumbnail")).to_have_attribute("title", re.compile("part599.glb"))
    expect(tab.page.get_by_role("button", name="many/part598.glb").locator("img")).to_be_visible()
    assert tab.page.locator(".tile").count() < 40
    (kit / "many/part599.glb").write_bytes(glb(square(material())))
    expect(last.locator("img")).to_be_visible()

"""The five things that an artist does, in Chromium, judged by the canvas's pixels and the files written."""

import io
import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import sprue
from sprue.core.files import write_file
from tests.support import write_tree
from tests.workbench.client import checked, replaced
from tests.workbench.driver import Tab, changed, coloured, serving

HERO = "model=hero.fo3d&anim=Unarmed:Walk&time=0.2"
X_ARROW, Z_RING = "#ff5d6c", "#57a5ff"


def locator(tab, camera, box):
    """From points to pixels. In a flat view, the drawn bounds give the scale of a box that is known."""
    axes = {"Front": [[1, 0, 0], [0, -1, 0]], "Top": [[1, 0, 0], [0, 0, 1]]}[camera]
    tab.press(camera)
    plain = tab.picture()
    tab.press("Bounds")
    drawn = tab.picture()
    tab.press("Bounds")
    lines = np.zeros(plain.shape[:2], bool)
    lines[*changed(plain, drawn).T[::-1]] = True
    xs, ys = (np.flatnonzero(lines.sum(axis) > 0.6 * lines.sum(axis).max()) for axis in (0, 1))
    pixels, units = np.array([[xs[0], ys[0]], [xs[-1], ys[-1]]]), np.sort(box @ np.transpose(axes), 0)
    scale = np.ptp(pixels, axis=0) / np.ptp(units, axis=0)
    assert scale[0] == pytest.approx(scale[1], rel=0.03)
    return lambda point: pixels[0] + (axes @ point - units[0]) * scale + 0.5


def total(tab, attribute):
    return tab.field(f"Total {attribute}")


def test_the_viewer_dresses_and_animates(new_tab, kit):
    tab = new_tab("type=hull")
    tab.field("Search").fill("heavy")
    tab.field("Search").press("Enter")
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("heavy_turret")  # not its ancestor above it
    tab.field("Search").fill("her")
    expect(tab.page.get_by_role("navigation").locator(".entry")).to_have_text([re.compile("hero.fo3d")])
    tab.field("Search").press("Enter")
    tab.press("Pause")
    tab.press("Take everything off")
    tab.press(re.compile("^Unarmed:Walk"))
    tab.page.keyboard.press("Space")  # which must not press the button that was just clicked
    expect(tab.page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    tab.field("Time").fill("0.2")
    hero = sprue.open(kit).instance("hero.fo3d")
    hero.play("Unarmed", "Walk", fade=0)
    hero.update(0.2)
    pixel, bare = locator(tab, "Front", hero.bounds()), tab.picture()

    tab.choose("weapon", "sword")
    hero.set_layers({3: 1})
    [batch] = hero.batches
    blade = np.concatenate([batch.positions[span.vertices] for span in batch.ranges if span.part == 1])
    expected, armed = np.array([pixel(point) for point in blade]), tab.picture()
    seen = changed(bare, armed)
    assert len(seen) > 200 and (seen.min(0) > expected.min(0) - 4).all()
    np.testing.assert_allclose(seen[:, 0].min(), expected[:, 0].min(), atol=4)
    assert (seen.max(0) < expected.max(0) + 4).all()

    for overlay, colour in (("Skeleton", "#7fd4ff"), ("Bone names", "#dfe6f0")):
        tab.press(overlay)
        assert len(changed(armed, picture := tab.picture())) > 300 and len(coloured(picture, colour))
        tab.press(overlay)
    tab.type("Move direction", "0")
    assert len(changed(armed, tab.picture())) > 3000
    tab.press("Sprite frame and view rectangle")
    expect(tab.page.get_by_role("button", name="Game")).to_have_attribute("aria-pressed", "true")
    assert len(coloured(tab.picture(), "#ff8fd0")) > 500
    tab.drag((60, 200), (130, 210))
    expect(tab.page.get_by_role("button", name="Free")).to_have_attribute("aria-pressed", "true")
    tab.choose("Speed", "2×")
    query = "model=hero.fo3d&layer.3=1&anim=Unarmed:Walk&time=0.2&speed=2.0&look=0.0&move=0.0&overlays=frame"
    expect(tab.page).to_have_url(f"{tab.address}?{query}")

    tab.choose("outfit", "knight")
    tab.switch_to("Parts")
    hero.set_layers({1: 2, 3: 1})
    expect(tab.panel.locator("tfoot")).to_contain_text(f"{len(hero.batches[0].triangles):,}")
    expect(tab.panel.locator(".is-hidden").first).to_contain_text(
        re.compile("DisableMesh.*TEMPLATE_fox.fo3d")
    )


def test_a_model_plays_by_itself_with_its_cuts_and_anchors(new_tab, kit):
    more = "Layer 6 Value 1 Root Cut art/hat_cap.glb 0 All - - -\nAttachParticles spark.spk Link R_Hand\n"
    write_tree(kit, {"spark.spk": "", "hero.fo3d": (kit / "hero.fo3d").read_text() + more})
    tab = new_tab(f"{HERO}&layer.6=1&overlays=cuts,particles")
    still = tab.picture()
    assert len(coloured(still, "#ff6b5e")) > 100 and len(coloured(still, "#c79bff")) > 30
    tab.page.keyboard.press("Space")
    tab.picture_when(lambda picture: len(changed(still, picture)) > 1000)
    expect(tab.page).not_to_have_url(re.compile("time="))


def test_saved_files_show_at_once_and_faults_keep_the_last_good_model(new_tab, kit):
    tab = new_tab(f"{HERO}&layer.2=3")
    tab.drag((60, 200), (130, 210))
    before = tab.picture()

    def save_and_take_back(path, data):
        """Coming back to the very same picture shows that camera, layers and time were kept."""
        good = (kit / path).read_bytes()
        write_file(kit / path, data.encode() if isinstance(data, str) else data)
        picture = tab.picture_when(lambda picture: len(changed(before, picture)) > 300)
        (kit / path).write_bytes(good)
        tab.picture_when(lambda picture: picture.shape == before.shape and not len(changed(before, picture)))
        return picture

    template = kit / "TEMPLATE_fox.fo3d"
    save_and_take_back(template.name, replaced(template, "hat_pointed.glb", "hat_pointed.glb Scale 1.5"))
    save_and_take_back("art/hat_pointed.glb", (kit / "art/hat_helmet.glb").read_bytes())
    Image.new("RGB", (4, 4), "lime").save(green := io.BytesIO(), "PNG")
    painted = save_and_take_back("art/palette.png", green.getvalue())
    assert ((painted[..., 1] > 100) & (painted[..., 0] < 20)).sum() > 5000
    expect(tab.page).to_have_url(f"{tab.address}?model=hero.fo3d&layer.2=3&anim=Unarmed:Walk&time=0.2")

    write_file(template, replaced(template, "hat_cap.glb      Link Crown", "hat_cap.glb Link Crwon").encode())
    problems = tab.page.get_by_role("region", name="Problems")
    expect(problems.locator("mark")).to_have_text("Crwon")
    expect(problems).to_contain_text("did you mean 'Crown'?")
    tab.press(re.compile("^1 error"))
    tab.picture_when(lambda picture: picture.shape == before.shape and not len(changed(before, picture)))

    before = tab.go("object=shuttle&time=0").picture()
    swapped = replaced(kit / "ships/shuttle.lua", '"turret"', '"heavy_turret"')
    save_and_take_back("ships/shuttle.lua", swapped)


def test_an_attachment_is_fitted_saved_and_undone(new_tab, kit):
    template = kit / "TEMPLATE_fox.fo3d"
    original = template.read_bytes()
    tab, other = new_tab(f"{HERO}&layer.2=1"), new_tab(f"{HERO}&layer.2=1")
    hero = sprue.open(kit).instance("hero.fo3d", {2: 1})
    hero.play("Unarmed", "Walk", fade=0)
    hero.update(0.2)
    untouched, pixel = other.picture(), locator(tab, "Front", hero.bounds())

    tab.switch_to("Fit")
    tab.click(pixel(hero.bounds()[1] * (0, 1, 0) - (0, 0.2, 0)))
    expect(tab.panel).to_contain_text("also moves the part on cub.fo3d")
    tab.press("Pick")
    tab.click(pixel(hero.joint("L_Thigh")[:3, 3]))
    expect(tab.panel.locator(".excerpt")).to_contain_text("Link L_Thigh")

    bone = hero.joint("L_Thigh")
    start, end = (pixel(bone[:3, 3] + along * bone[:3, 0]) for along in (0.2, 0.5))
    assert np.linalg.norm(coloured(tab.picture(), X_ARROW) - start, axis=1).min() < 3
    tab.drag(start, end)
    move = tab.field("MoveX").input_value()
    assert float(move) == pytest.approx(0.3, abs=0.02)
    tab.press("Rotate")
    ring, centre = coloured(tab.picture(), Z_RING), pixel(bone[:3, 3] + float(move) * bone[:3, 0])
    tab.drag(ring[ring[:, 0].argmax()], np.add(centre, (60, -60)))
    turn = tab.field("RotZ").input_value()
    assert float(turn) == pytest.approx(45, abs=12)
    tab.type("ScaleY", "2")

    assert template.read_bytes() == original and not len(changed(untouched, other.picture()))
    expect(other.page.get_by_role("button", name="Save")).to_be_disabled()
    tab.page.keyboard.press("Control+s")
    expect(tab.dialog).to_contain_text("cub.fo3d")
    tab.press("Save for all")
    line = f"hat_cap.glb      Link L_Thigh MoveX {move} RotZ {turn} ScaleY 2".encode()
    assert template.read_bytes() == original.replace(b"hat_cap.glb      Link Crown", line)
    other.picture_when(lambda picture: len(changed(untouched, picture)) > 500)

    tab.press("Undo")
    assert template.read_bytes() == original
    other.picture_when(lambda picture: not len(changed(untouched, picture)))


def test_a_model_is_built_and_its_watch_is_tried(new_tab, kit):
    tab = new_tab("type=turret")
    tab.press("New Model")
    tab.type("Name", "lance", tab.dialog)
    tab.choose("Parent", "engine", tab.dialog)
    tab.choose("Mesh", "pod_red.glb", tab.dialog)
    tab.press("Create")
    expect(tab.panel).to_contain_text(re.compile("Cannot play: pod_red.glb lacks .*Flame"))
    tab.choose("Mesh 1", "heavy_lance.x")
    tab.choose("Add a variant", "heavy_twin.x")
    tab.choose("Parent", "turret")
    expect(tab.panel).not_to_contain_text("Cannot play")
    tab.choose("Collision", "turret.x")
    tab.press("Frame the model")
    tab.press("Collision mesh")
    assert len(coloured(tab.picture(), "#5ef0a0")) > 300
    tab.press("Collision mesh")

    tab.type("mass", "7.5")
    expect(tab.panel.locator(".overridden")).to_have_text([re.compile("mass.*overrides 2")])
    expect(tab.panel.locator(".inherited").first).to_contain_text("from module")
    tab.press("New attribute")
    tab.type("Attribute name", "muzzle")
    tab.choose("Type", "Vector")
    tab.type("Value", "0, 0.2, 1")
    tab.press("Add")
    tab.press("New watch")
    tab.type("Watched attribute", "alert")
    tab.choose("Other clip", "Stow")
    tab.press("Add")

    stowed = tab.picture()
    tab.press("Toggle alert")
    expect(tab.page.get_by_role("region", name="Playback")).to_contain_text(
        re.compile(r"Deploy.*(\S+) / \1 s")
    )
    assert len(changed(stowed, tab.picture())) > 3000
    tab.press("Save")
    assert "if value == 1 then" in (kit / "ships/lance.lua").read_text()
    lance = checked(kit).catalog.preview("lance")
    lance["alert"] = 1
    assert (lance["mass"], lance["muzzle"], lance.instance.clip) == (7.5, (0, 0.2, 1), "Deploy")


def test_an_object_is_built_wired_and_forked(new_tab, kit):
    tab = new_tab("type=hull")
    tab.press("New Object")
    tab.type("Name", "barge", tab.dialog)
    tab.press("Create")
    tab.choose("Model", "hull")
    tab.press("Attach")
    hull = sprue.open(kit).catalog.preview("hull").instance
    pixel, bare = locator(tab, "Top", hull.bounds()), tab.picture()

    tab.click(pixel(hull.joint("Bay1")[:3, 3]))
    tab.choose("Model", "pod")
    tab.press("Attach")
    for attribute, flag in (("mass", "Sum"), ("armour", "Average")):
        expect(tab.dialog.get_by_role("heading")).to_contain_text(attribute)
        tab.press(flag, tab.dialog)
    expect(total(tab, "mass")).to_have_text("44")
    expect(total(tab, "armour")).to_have_text("30")
    laden = tab.picture()
    middle = np.median(changed(bare, laden), 0)
    assert np.linalg.norm(middle - pixel(hull.joint("Bay1")[:3, 3])) < 30
    meshes = [sprue.open(kit).catalog.preview("pod", seed).parts["pod"].mesh for seed in range(20)]
    tab.type("Seed", str(next(seed for seed, mesh in enumerate(meshes) if mesh != meshes[0])))
    assert len(changed(laden, tab.picture())) > 500
    tab.press("Roll")

    tab.choose("At", "hull.Mount1")
    tab.choose("Model", "turret")
    tab.press("Attach")
    expect(total(tab, "mass")).to_have_text("46")
    tab.press("New attribute")
    tab.type("Attribute name", "alert")
    tab.press("Add")
    tab.press("New wire")
    tab.choose("Wired attribute", "alert")
    tab.choose("Function", "turret:deploy")
    tab.press("Add")
    tab.press("Toggle alert")
    expect(tab.page.get_by_role("region", name="Playback")).to_contain_text(
        re.compile(r"Deploy.*(\S+) / \1 s")
    )

    tab.press("Fork this Object")
    tab.type("Name", "tug", tab.dialog)
    tab.press("Create")
    tab.press("Remove pod")
    tab.press("Save")
    assert 'entity:watch("alert"' in (kit / "barge.lua").read_text()
    library = checked(kit)
    barge, tug = library.spawn("barge"), library.spawn("tug")
    tug["alert"] = 1
    assert (barge["mass"], barge.parts["pod"].at) == (46, "hull.Bay1")
    assert (tug["mass"], tug.parts["turret"].instance.clip) == (42, "Deploy")


def test_names_from_files_stay_text_and_inside_their_panels(new_tab, kit):
    name = "<img src=x onerror=alert(1)>{{7*7}}" + "W" * 60
    lua = f'Model "{name}" {{ data = {{ ["{name}"] = "{name}" }} }}\n'
    lua += f'Object "odd" {{ parts = {{ {{ "{name}" }} }} }}'
    write_tree(kit, {"odd.lua": lua, "broken.lua": f"{name}"})
    tab = new_tab("object=odd")
    for region in (
        tab.page.get_by_role("navigation"),
        tab.panel,
        tab.page.get_by_role("region", name="Problems"),
    ):
        expect(region).to_contain_text(name)
    assert tab.page.locator("img[onerror]").count() == 0
    assert tab.panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")


def test_keys_go_where_they_are_meant_and_unsaved_edits_survive_a_restart(browser, kit):
    template = kit / "TEMPLATE_fox.fo3d"
    with serving(kit) as server:
        tab = Tab(browser, server.address).go(f"{HERO}&layer.2=1")
        keyboard, move = tab.page.keyboard, tab.field("MoveX")
        tab.switch_to("Fit")
        tab.press(re.compile("^hat_cap"))
        whole = tab.picture()
        keyboard.press("f")
        assert len(changed(whole, tab.picture())) > 10_000

        tab.type("MoveX", "0.1")
        move.fill("5")
        keyboard.press("Escape")
        expect(move).to_have_value("0.1")
        move.focus()
        for key in ("End", "5", "Backspace", "Tab", "Control+z"):
            keyboard.press(key)
        expect(move).to_have_value("0")

        tab.type("MoveX", "0.1")
        tab.press("Save")
        tab.press("Save for all")
        saved = template.read_bytes()
        tab.field("Search").press_sequentially("x")
        keyboard.press("Control+z")
        expect(tab.field("Search")).to_have_value("")
        tab.type("MoveX", "0.2")
        assert template.read_bytes() == saved and tab.complaints == []

    expect(tab.page.get_by_text("The workbench has stopped")).to_be_visible()
    tab.type("MoveX", "0.3")
    expect(tab.page.get_by_role("alert")).to_contain_text("That was not done")
    with serving(kit, "--port", str(urlsplit(server.address).port)):
        expect(tab.page.get_by_role("alert")).to_contain_text(
            "Restored the unsaved edits of TEMPLATE_fox.fo3d"
        )
        tab.page.reload()
        tab.settle().press("Save")
        tab.press("Save for all")
        assert template.read_bytes() == saved.replace(b"MoveX 0.1", b"MoveX 0.2") != saved
        tab.page.context.close()

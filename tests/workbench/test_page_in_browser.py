"""The page around the tabs: saving, the problems panel, the browser's history, and the layout."""

import re

import numpy as np
from playwright.sync_api import expect

from sprue.core.files import write_file
from tests.support import write_tree
from tests.workbench.client import replaced
from tests.workbench.driver import changed

CAP, HELMET = "Attach art/hat_cap.glb Link Crown", "Attach art/hat_helmet.glb Link Crown"
WALK = "Anim CritterStateAnim::Unarmed CritterActionAnim::Walk ModelFile Walk"
OWN = f"Model art/fox.glb\n{WALK}\nLayer 2\nValue 1 {CAP}\nValue 2 {HELMET}\n"


def test_what_is_typed_is_saved_merged_or_plainly_refused(new_tab, kit):
    own = write_tree(kit, {"own.fo3d": OWN}) / "own.fo3d"
    tab = new_tab("model=own.fo3d&layer.hat=cap&time=0")
    notice, problems = tab.page.get_by_role("alert"), tab.page.get_by_role("region", name="Problems")
    tab.switch_to("Fit")
    tab.press(re.compile("^hat_cap"))
    tab.field("MoveX").fill("0.1")
    tab.press("Save")
    expect(notice).to_contain_text("Saved own.fo3d")
    assert own.read_text() == OWN.replace(CAP, f"{CAP} MoveX 0.1")

    tab.type("MoveX", "0.2")
    for field, text, reason in (("ScaleX", "0", "cannot be 0"), ("MoveY", "much", "must be a number")):
        tab.field(field).fill(text)
        tab.page.keyboard.press("Control+s")
        expect(notice).to_contain_text(reason)
        tab.settle()
        assert reason in notice.inner_text() and "MoveX 0.1" in own.read_text()

    write_file(own, replaced(own, HELMET, HELMET.replace("Crown", "Crwon")).encode())
    expect(problems.locator("mark")).to_have_text("Crwon")
    write_file(own, replaced(own, "Crwon", "Head").encode())
    expect(problems).to_contain_text("No problems")
    tab.press("Save")
    assert own.read_text() == OWN.replace(CAP, f"{CAP} MoveX 0.2").replace(HELMET, HELMET[:-5] + "Head")

    tab.type("MoveX", "0.3")
    tab.press("hull", tab.page.get_by_role("navigation"))
    tab.field("mass").fill("77")
    write_file(own, theirs := replaced(own, "MoveX 0.2", "MoveX 0.4").encode())
    tab.press("Save")
    expect(tab.dialog).to_contain_text("own.fo3d changed on disk")
    tab.press("Drop my changes")
    expect(tab.page.get_by_text("Unsaved: ships/models.lua")).to_be_visible()
    tab.field("mass").fill("78")
    tab.page.go_back()  # what is being typed goes to what it was typed for
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("own.fo3d")
    tab.press("Save")
    expect(notice).to_contain_text("Saved ships/models.lua")
    assert own.read_bytes() == theirs and "mass = 78" in (kit / "ships/models.lua").read_text()


def test_a_new_warning_comes_first_and_a_paused_time_is_kept(new_tab, kit):
    old = "Layer 1\n" + "".join(f"Value {n} Attach lost{n}.glb\n" for n in range(1, 251))
    settings = replaced(kit / "sprue.toml", '"standard"', '"legacy"')
    own = write_tree(kit, {"own.fo3d": OWN + old, "sprue.toml": settings}) / "own.fo3d"
    tab = new_tab("model=own.fo3d&layer.2=1&anim=Unarmed:Walk&time=0.3")
    problems, clock = tab.page.get_by_role("region", name="Problems"), tab.page.locator(".transport output")
    expect(problems).to_contain_text("250 warnings")
    for good, bad in (("hat_cap", "hat_cpa"), ("ModelFile Walk", "ModelFile Wlak")):
        write_file(own, (OWN.replace(good, bad) + old).encode())
        expect(problems.locator("li").first).to_contain_text(bad.split()[-1])
        expect(problems.locator(".heading").last).to_contain_text("250")
    write_file(own, (OWN + old).encode())
    expect(problems.locator("li")).to_have_count(0)
    expect(clock).to_have_text(re.compile(r"^0\.30 / "))


def test_outfits_are_remembered_back_stays_inside_and_half_a_screen_is_enough(new_tab, kit):
    write_tree(kit, {f"many/part{n:03}.obj": "" for n in range(350)})
    tab = new_tab("model=hero.fo3d&layer.outfit=knight&time=0")
    files, title = tab.page.get_by_role("navigation"), tab.page.get_by_role("heading", level=1)
    outfit = tab.field("outfit").locator("option:checked")
    for name in ("hero.fo3d", "freighter", "hero.fo3d"):
        tab.press(name, files)
    expect(outfit).to_have_text("knight")
    for name in ("freighter", "hero.fo3d"):
        tab.page.go_back()
        expect(title).to_have_text(name)
    expect(outfit).to_have_text("knight")
    tab.settle().page.go_forward()
    expect(title).to_have_text("freighter")

    files.get_by_text("Meshes").click()
    while not files.get_by_text("part349.obj").count():
        files.locator(".scroll").evaluate("list => list.scrollTo(0, list.scrollHeight)")

    for width in (1280, 683):
        tab.page.set_viewport_size({"width": width, "height": 700})
        tab.type("Seed", "soon")
        notice, try_it, panel = (
            tab.page.locator(name).bounding_box() for name in (".notice", ".try-it", ".inspector")
        )
        assert notice["y"] > try_it["y"] + try_it["height"] and panel["x"] + panel["width"] == width
        assert tab.page.locator(".topbar").evaluate("bar => bar.scrollWidth <= bar.clientWidth")
        picture = tab.picture()
        ship = changed(picture, picture[0, 0] + np.zeros_like(picture))
        lit = ship[picture[*ship.T[::-1]].max(-1) > 120]  # which leaves out the grid
        assert picture.shape[1] > 350 and 0 < lit[:, 0].min() < lit[:, 0].max() < picture.shape[1] - 1
        assert np.ptp(lit[:, 0]) > picture.shape[1] / 2
    expect(files).to_be_hidden()
    tab.press("Files")
    tab.press("shuttle", files)
    expect(title).to_have_text("shuttle")
    expect(files).to_be_hidden()

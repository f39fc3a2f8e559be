"""Takes the manual's pictures of the workbench: `python -m docs.images.screenshots`. It needs Chromium."""

import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, expect

from sprue.demo import write_project
from tests.workbench.driver import CHROMIUM_NAMES, Tab, chromium, serving

HERE = Path(__file__).parent
SIZE = 1280, 800
KNIGHT = "model=hero.fo3d&layer.outfit=knight&layer.hat=helmet&layer.weapon=sword&layer.offhand=shield"


def shoot(tab: Tab, name: str) -> None:
    """Save a picture once every job is done, with the pointer out of the way."""
    tab.page.mouse.move(0, 0)
    expect(tab.page.locator("progress")).to_have_count(0)
    tab.page.wait_for_timeout(3000)  # for the thumbnails
    tab.page.locator("[aria-label=Command]").evaluate_all(
        "all => all.forEach((each) => (each.textContent = each.textContent.replace(/\\S+(?=demo\\/)/g, '')))"
    )
    tab.settle().page.screenshot(path=HERE / name)


def shoot_project(browser: Browser, project: Path) -> None:
    with serving(project) as server:
        tab = Tab(browser, server.address, SIZE).go(f"{KNIGHT}&anim=Unarmed:Walk&time=0.2")
        tab.switch_to("Dress")
        shoot(tab, "workbench.png")

        tab.press("Export")
        tab.choose("Atlas", "1024 px")
        for _ in range(2):
            tab.press("Add a level of detail")
        shoot(tab, "workbench-export.png")

        tab.go("model=hero.fo3d&layer.outfit=knight").switch_to("Clips")
        tab.press(re.compile("^Dance"), tab.panel)
        tab.field("Time").fill("0.4")
        tab.press("left lower arm")
        shoot(tab, "workbench-clips.png")

        shoot(tab.go("object=freighter&time=0"), "workbench-object.png")


def shoot_kit(browser: Browser, kit: Path) -> None:
    with serving(kit) as server:
        tab = Tab(browser, server.address, SIZE).go("time=0")
        tab.press("Sort the kit")
        tab.choose("Layer", "back", tab.dialog.get_by_role("listitem", name="gear_axe.glb"))
        tab.press(re.compile("^fox.fo3d"), tab.dialog)
        shoot(tab, "workbench-kit.png")


if __name__ == "__main__":
    program = next(filter(None, map(shutil.which, CHROMIUM_NAMES)))
    with tempfile.TemporaryDirectory() as folder, chromium(program) as launched:
        demo = write_project(Path(folder, "demo"))
        shoot_project(launched, demo)
        shoot_kit(launched, shutil.copytree(demo / "art", Path(folder, "kit")))

"""From a folder of meshes to an exported character, as an artist would go."""

import base64
import io
import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import write_tree
from tests.workbench.client import checked
from tests.workbench.test_exporting import made_by
from tests.workbench.test_starting import contents

MARKUP = "hat_&lt;b&gt;{{1+1}}.glb"


@pytest.fixture
def kit(demo_root, tmp_path):
    """The demo's meshes, as a kit that has just been unpacked."""
    root = shutil.copytree(demo_root / "art", tmp_path / "my kit")
    (root / "hat_pointed.glb").rename(root / MARKUP)
    return write_tree(root, {"four.hex": "1a1423 ffffff aa5533 777777"})


def ready(tab):
    tab.settle()
    expect(tab.dialog.locator("progress")).to_have_count(0)


def downloaded(tab):
    with tab.page.expect_download() as download:
        tab.press("Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pause(tab):
    for button in tab.page.get_by_role("button", name="Pause", exact=True).all():
        button.click()


def test_a_kit_is_sorted_corrected_renamed_and_exported(new_tab, kit, tmp_path):
    files, tab = contents(kit), new_tab("model=hat_cap.glb")
    tab.press("Not now")
    expect(tab.page.get_by_label("Start here")).to_have_count(0)
    tab.press("Sort the kit")
    axe, cap, odd = (
        tab.dialog.get_by_role("listitem", name=n) for n in ("gear_axe.glb", "hat_cap.glb", MARKUP)
    )
    expect(odd).to_contain_text(MARKUP)
    expect(tab.field("Bone", axe).locator(":checked")).to_have_text("R_Grip")
    expect(tab.dialog.get_by_label("Guesses")).to_contain_text("hung on R_Grip")
    tab.choose("Layer", "back", axe)
    tab.choose("Bone", "Head", axe)
    tab.choose("Role", "Left out", cap)
    ready(tab)
    tab.press(re.compile("^fox.fo3d"), tab.dialog)
    text = tab.dialog.get_by_label("Text of fox.fo3d")
    expect(text).to_contain_text("Attach gear_axe.glb Link Head")
    expect(text).not_to_contain_text("hat_cap")
    tab.press("Create 1 character")
    pause(tab)
    expect(tab.field("back").locator(":checked")).to_have_text("axe")
    expect(tab.page.get_by_role("button", name="Sort the kit")).to_have_count(0)

    tab.press("Rename the description")
    tab.field("Name", tab.dialog).fill("../fox")
    tab.press("Rename", tab.dialog)
    expect(tab.dialog.get_by_role("alert")).to_contain_text("inside the root")
    tab.field("Name", tab.dialog).fill("cast/red fox")
    tab.press("Rename", tab.dialog)
    tab.press("New description")
    tab.field("Name", tab.dialog).fill("twin")
    tab.press("Create", tab.dialog)
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("twin.fo3d")
    tab.press("Delete the description")
    tab.press("Delete", tab.dialog)
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("cast/red fox.fo3d")
    assert contents(kit) == files
    tab.press("Save")
    assert contents(kit).keys() - files.keys() == {"cast/red fox.fo3d", "sprue.toml"} and checked(kit)

    tab.press("Export")
    tab.press("Add a level of detail")
    tab.type("Detail 1", "1,5")
    expect(tab.dialog.get_by_role("alert")).to_contain_text("“Detail” must be ratios above 0 and up to 1")
    expect(tab.dialog.get_by_role("button", name="Download")).to_be_disabled()
    tab.type("Detail 1", "0,5")
    ready(tab)
    row = tab.dialog.get_by_role("row", name="Triangles").inner_text()
    plain, whole, half = (int(n.replace(",", "")) for n in re.findall(r"\d,\d{3}", row))
    assert plain == whole and half == pytest.approx(whole / 2, rel=0.1)
    command = tab.dialog.get_by_label("Command", exact=True)
    assert downloaded(tab) == made_by(command.text_content(), tmp_path / "meshes")

    tab.press("Sprite sheets")
    for label, value in {"Frame rate": "2", "Directions": "3", "Height": "24"}.items():
        tab.type(label, value)
    tab.choose("Palette", "four.hex")
    tab.type("Outline", "blue")
    ready(tab)
    expect(tab.dialog.get_by_label("Losses")).to_contain_text("is added to those of “Palette”")
    tab.press("Pause the preview")
    tab.field("Frame").fill("1")
    sheets = downloaded(tab)
    assert sheets == made_by(command.text_content(), tmp_path / "sprites")
    [sheet] = [json.loads(data) for name, data in sheets.items() if name.endswith(".json")]
    image, canvases = (
        Image.open(io.BytesIO(sheets[sheet["meta"]["image"]])),
        tab.dialog.locator("canvas").all(),
    )
    for keys, canvas in zip(sheet["animations"].values(), canvases, strict=True):
        x, y, w, h = sheet["frames"][keys[1]]["frame"].values()
        shown = Image.open(
            io.BytesIO(base64.b64decode(canvas.evaluate("c => c.toDataURL()").partition(",")[2]))
        )
        np.testing.assert_array_equal(
            shown.crop(shown.getbbox()), image.convert("RGBA").crop((x, y, x + w, y + h))
        )
        zoom = canvas.bounding_box()["width"] / shown.width
        assert zoom > 1 and zoom.is_integer()
        expect(canvas).to_have_css("image-rendering", "pixelated")

    tab.page.set_viewport_size({"width": 683, "height": 680})
    tab.press("GIF")
    expect(tab.field("Animation", tab.dialog)).not_to_contain_text("the blend space")
    tab.type("Size", "40")
    ready(tab)
    with tab.page.expect_download() as download:
        tab.press("Download")
    gif = Image.open(io.BytesIO(download.value.path().read_bytes()))
    assert download.value.suggested_filename == "red_fox.gif" and gif.size == (40, 40) and gif.n_frames > 5
    assert tab.dialog.evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")

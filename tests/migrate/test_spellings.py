"""Spellings that old descriptions got away with, and that the engine refuses or misreads."""

import pytest

from tests.migrate.kit import Migration
from tests.x_files import STOCK, bones, clip, frame, mesh, x_file

FILES = {
    **{f"art/{name}": data for name, data in STOCK.items()},
    "art/_Part.fo3d": "Layer 2 Value 1 Attach %dir%/hat.x Link Arm\n",
    "ru.x": x_file(bones(frame("Skin", mesh())), clip("Бег", "Arm")),
}


@pytest.mark.parametrize("folder", ["", "npc/"])
@pytest.mark.parametrize("art", ["/art/", "\\art\\", "art//", "art\\\\", ".//art/", "art/x//../"])
def test_a_path_is_respelt(tmp_path, folder, art):
    text = f"""Model {art}body.x
Anim 1 3 {art}body.x/ Walk
Texture 0 .//red.tga
Layer 1 Value 1 Attach {art}hat.x Link Arm Cut {art}hat.x 0 All - - -
Include {art}_Part.fo3d dir {art}
"""
    files = {folder + path: data for path, data in FILES.items()} | {f"{folder}a.fo3d": text}
    done = Migration(tmp_path, files, stock={})
    assert "MIGRATE" not in done.text(f"{folder}a.fo3d") + done.text(f"{folder}art/TEMPLATE_Part.fo3d")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("MoveX 1e-400 Layer 1e-400", "MoveX 0 Layer 0"),
        ("RotX 0x10000000000000000 RotX 0x10", "RotX 18446744000000000000 RotX 0x10"),
        (
            "Anim 1 3 ModelFile ~бег Anim 1 1 ModelFile Base",
            "Anim 1 3 ModelFile ~Бег Anim 1 1 ModelFile Base",
        ),
    ],
)
def test_a_number_or_a_clip_is_respelt(tmp_path, old, new):
    done = Migration(tmp_path, FILES | {"a.fo3d": f"Model ru.x {old}\n"})
    assert done.text("a.fo3d") == f"Model ru.fbx {new}\n"

"""A baked tree and a folder of sheets, as release 1 wrote them. The files of both never change.

The tree is the one in `tests/pack/kit.py`: a unit square whose top edge moves 2 along Z in a second.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import sprue
from sprue.rendering.sheets.document import Document
from tests.pack.kit import contents
from tests.sprites.sheets import Sheet, draw

BAKED, SHEETS = Path(__file__).parent / "baked_v1", Path(__file__).parent / "sprites_v1"


def test_the_baked_tree_plays():
    library = sprue.open(BAKED)
    flag = library.instance("flag.fo3d", {"tool": "blade", 3: 1})
    assert flag.play("Unarmed", "Wave", fade=0)
    flag.update(0.5)
    assert flag.joint("Tip")[:3, 3] == pytest.approx([0, 1, 1], abs=1e-4)
    assert flag.children[0].model.path == "art/blade.obj"
    assert "effects/glow.fofx" in [batch.effect for batch in flag.batches]
    assert library.texture("art/blue.png")[0, 0].tolist() == [0, 0, 255, 255]
    assert flag.play("Unarmed", "Walk", fade=0) and (flag.rate, len(flag.particles)) == (2, 1)
    assert library.spawn("mast")["weight"] == 2


def test_its_boxes_and_its_sidecar():
    library = sprue.open(BAKED)
    model = library.model("flag.fo3d")
    box = library.resources.bounds(model).aggregate
    assert np.allclose(box, [[-0.01, -0.01, -0.01], [1.01, 1.01, 2.01]], atol=1e-6)
    assert model.definition.sidecar.animations[0] == {0: ((0, True), (24, False))}


def test_the_sheet_is_read_and_joins_later_ones(tmp_path):
    name = "flag.Unarmed_Wave.json"
    sheet = Document.decode((SHEETS / name).read_bytes(), name)
    assert sheet.animations == {"Unarmed_Wave_0": ["0", "1"], "Unarmed_Wave_1": ["2", "3"]}
    assert (sheet.frames["0"].frame.w, sheet.frames["0"].frame.h, sheet.frames["0"].duration) == (8, 8, 500)
    folder = shutil.copytree(SHEETS, tmp_path / "sheets")
    draw(BAKED / "flag.fo3d", folder, anims=["Unarmed:Walk"], directions=1, fps=2)
    resource = (folder / "flag.tres").read_text()
    assert '&"Unarmed_Wave_1"' in resource and '&"Unarmed_Walk_0"' in resource


def test_a_job_that_release_1_began_is_finished_with_the_same_frames(tmp_path):
    """It was killed after one sheet. That has another version's recipe, and so is drawn once more."""
    stopped, name = SHEETS.with_name("stopped_sprites_v1"), "flag.Unarmed_Wave.json"
    job = {"anims": ["Unarmed:Wave", "Unarmed:Walk"], "directions": 2, "fps": 2, "scale": 8, "shadow": True}
    folder = shutil.copytree(stopped, tmp_path / "sheets")
    resumed, again, fresh = (
        draw(BAKED / "flag.fo3d", out, **job) for out in (folder, folder, tmp_path / "new")
    )
    assert (resumed.drawn, again.kept, resumed.warnings) == (2, 2, fresh.warnings)
    assert contents(folder) == contents(fresh.folder)
    released, now = Sheet(stopped / name), Sheet(folder / name)
    for about in (released.about, now.about):
        del about["recipe"], about["images"]
    assert now.json == released.json and np.abs(now.color.astype(int) - released.color).max() <= 1

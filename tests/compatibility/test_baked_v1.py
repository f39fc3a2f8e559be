"""A baked tree and a folder of sheets, as release 1 wrote them. The files of both never change.

The tree is the one in `tests/pack/kit.py`: a unit square whose top edge moves 2 along Z in a second.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import sprue
from sprue.rendering.sheets.document import Document
from tests.sprites.sheets import draw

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

"""`python dev.py baseline` notices a changed picture or export, and ignores a change of bytes alone."""

import shutil

import numpy as np
import pytest
from PIL import Image

from benchmarks.baseline.contents import differences
from tests.support import run_sprue


@pytest.mark.parametrize(("count", "levels", "is_rounding"), [(1, 2, True), (1, 3, False), (2, 1, False)])
def test_only_a_faint_change_of_under_a_thousandth_of_the_pixels_is_rounding(
    count, levels, is_rounding, tmp_path
):
    pixels = np.full((40, 50, 4), 200, np.uint8)
    Image.fromarray(pixels).save(tmp_path / "old.png", compress_level=0)
    Image.fromarray(pixels).save(tmp_path / "same.png", compress_level=9)
    pixels[1, :count, :3] -= levels
    Image.fromarray(pixels).save(tmp_path / "new.png")
    assert [*differences(tmp_path / "old.png", tmp_path / "same.png")] == []
    assert [*differences(tmp_path / "old.png", tmp_path / "new.png")] == [
        (f"/pixels differs in {count} of 2,000 pixels, by up to {levels}", is_rounding)
    ]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_an_export_differs_only_where_the_description_was_changed(suffix, demo_root, tmp_path):
    shutil.copytree(demo_root / "art", tmp_path / "art")

    def export(name, words):
        (tmp_path / "fox.fo3d").write_text(f"Model art/fox.glb Layer 1 Value 1 Attach {words} Link Crown")
        output = tmp_path / name / f"fox{suffix}"
        assert run_sprue("export", tmp_path / "fox.fo3d", "--layer=1=1", "-o", output).returncode == 0
        return output

    old, new = export("old", "art/hat_cap.glb"), export("new", "art/hat_cap.glb MoveY 0.01")
    assert [*differences(old, old)] == []
    found = [*differences(old, new)]
    assert found and not [text for text, is_rounding in found if "Torso" in text or is_rounding]

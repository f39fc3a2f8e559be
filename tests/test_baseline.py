"""`python dev.py baseline` notices a changed picture or export, and ignores a change of bytes alone."""

import shutil

import numpy as np
import pytest
from PIL import Image

from benchmarks.baseline.contents import differences
from tests.support import run_sprue


def test_one_changed_pixel_is_a_difference_and_another_compression_is_not(tmp_path):
    pixels = np.full((4, 5, 4), 200, np.uint8)
    Image.fromarray(pixels).save(tmp_path / "old.png", compress_level=0)
    Image.fromarray(pixels).save(tmp_path / "same.png", compress_level=9)
    pixels[1, 2, 0] = 199
    Image.fromarray(pixels).save(tmp_path / "new.png")
    assert [*differences(tmp_path / "old.png", tmp_path / "same.png")] == []
    assert [*differences(tmp_path / "old.png", tmp_path / "new.png")] == [
        "/pixels differs in 1 of 80 numbers, by up to 1"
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
    assert found and not [line for line in found if "Torso" in line]

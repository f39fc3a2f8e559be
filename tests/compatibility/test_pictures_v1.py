"""Lit pictures of the sample project, as release 1 drew them. Other processors round a little differently."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import run_sprue

PICTURES = {
    "knight.png": "hero.fo3d --layer outfit=knight --layer weapon=sword --clip Walk --time 0.25",
    "freighter.png": "--object freighter",
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_look_is_that_of_release_1(name, demo_root, tmp_path):
    run_sprue("render", *PICTURES[name].split(), "--size", 160, "-o", tmp_path / name, cwd=demo_root)
    drawn, released = (
        np.asarray(Image.open(folder / name).convert("RGBa"), int)
        for folder in (tmp_path, Path(__file__).with_name("pictures_v1"))
    )
    assert (np.abs(drawn - released).max(-1) > 2).mean() < 0.002

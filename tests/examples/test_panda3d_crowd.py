"""The example's crowd, skinned by Mesa in a real window, beside single instances in our own renderer."""

import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import sprue
from examples import panda3d_crowd as example
from sprue.assets.transforms import rotation
from sprue.rendering.camera import Camera
from tests.rendering.scenes import render
from tests.support import program

COUNT, TIME = 16, 1.3


@pytest.fixture(scope="module")
def theirs(demo_root, tmp_path_factory):
    """(H, W, 3)."""
    path = tmp_path_factory.mktemp("panda3d") / "frame.png"
    screen = "-screen 0 {}x{}x24 -nolisten tcp".format(*example.WINDOW)
    command = [
        program("xvfb-run"),
        "--auto-servernum",
        "--server-args",
        screen,
        sys.executable,
        example.__file__,
    ]
    options = [demo_root, f"--count={COUNT}", f"--time={TIME}", "--screenshot", path]
    result = subprocess.run([*command, *options], capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    with Image.open(path) as image:
        return np.array(image.convert("RGB"))


def ours(root, *, late=0.0, both_hands=False):
    """(H, W, 4), with one sample to a pixel."""
    library, parade, foxes = sprue.open(root), example.Parade(COUNT), []
    for outfit, action, phase, position, facing in zip(
        parade.outfits, parade.actions, parade.phases, *parade.places(TIME), strict=True
    ):
        fox = library.instance("hero.fo3d", example.OUTFITS[outfit])
        fox.play("Unarmed", str(action), phase=phase, fade=0)
        fox.position, fox.facing = position, facing
        fox.update(TIME + late)
        for group in (0, 1) if both_hands else ():
            fox.show_group(group, True)
        foxes.append(fox)
    (width, height), distance = example.WINDOW, parade.camera_distance
    zoom = height / 2 / (distance * math.tan(math.radians(example.FIELD_OF_VIEW / 2)))
    view = rotation(0, example.PITCH)
    camera = Camera(width, height, (width / 2, height / 2), zoom, view, distance, example.PITCH)
    return render(foxes, camera, samples=1).pixels


def mismatches(theirs, pixels):
    return ((theirs != theirs[0, 0]).any(-1) != (pixels[..., 3] > 0)).sum()


def test_the_silhouettes_agree(theirs, demo_root):
    pixels = ours(demo_root)
    covered = pixels[..., 3] > 0
    assert 0.1 < covered.mean() < 0.5
    assert mismatches(theirs, pixels) < 5e-4 * covered.sum()
    # The lights differ, so only the make-up of each colour can be compared.
    hues = [rgb / np.maximum(rgb.sum(1, keepdims=True), 1) for rgb in (theirs[covered], pixels[covered, :3])]
    assert np.abs(hues[0] - hues[1]).mean() < 0.02


@pytest.mark.parametrize("fault", [{"late": 1 / 60}, {"both_hands": True}])
def test_the_comparison_notices_small_faults(theirs, demo_root, fault):
    assert mismatches(theirs, ours(demo_root, **fault)) > 2 * mismatches(theirs, ours(demo_root)) + 50

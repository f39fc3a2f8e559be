"""The example's crowd, skinned by Mesa in a real window, beside single instances in our own renderer."""

import math
import shutil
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
from tests.support import REPOSITORY, program, write_tree

COUNT, TIME = 16, 1.3


def run_example(name, *options):
    """Run an example in a window of its own, and return what it prints."""
    screen = "-screen 0 {}x{}x24 -nolisten tcp".format(*example.WINDOW)
    command = [program("xvfb-run"), "--auto-servernum", "--server-args", screen, sys.executable]
    script = REPOSITORY / "examples" / name
    result = subprocess.run(
        [*command, script, *options], capture_output=True, text=True, timeout=300, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def screenshot(root, path, tolerance=0):
    """(H, W, 3)."""
    options = f"--count={COUNT}", f"--time={TIME}", f"--tolerance={tolerance}"
    run_example("panda3d_crowd.py", root, *options, "--screenshot", path)
    with Image.open(path) as image:
        return np.array(image.convert("RGB"))


@pytest.fixture(scope="module")
def theirs(demo_root, tmp_path_factory):
    return screenshot(demo_root, tmp_path_factory.mktemp("panda3d") / "frame.png")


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


def test_levels_of_detail_change_little_of_the_silhouettes(theirs, demo_root, tmp_path):
    simpler, pixels = screenshot(demo_root, tmp_path / "frame.png", tolerance=2), ours(demo_root)
    assert mismatches(theirs, pixels) < mismatches(simpler, pixels) < 0.01 * (pixels[..., 3] > 0).sum()


def test_a_material_with_no_texture_shows_its_own_colour(demo_root, tmp_path):
    """Every fox gets a magenta card."""
    root = shutil.copytree(demo_root, tmp_path / "demo")
    link = "Layer 7 Value 1 Attach card.obj Link Crown"
    forced = "".join(f"AnimLayerValue 1 {action} 7 1\n" for action in (1, 3, 40, 41))
    card = "mtllib card.mtl\nusemtl Plain\nv -1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 3 2 1\n"
    hero = f"{(root / 'hero.fo3d').read_text()}\n{forced}{link}\n"
    write_tree(root, {"hero.fo3d": hero, "card.obj": card, "card.mtl": "newmtl Plain\nKd 1 0 1\n"})
    red, green, blue = np.moveaxis(screenshot(root, tmp_path / "frame.png"), -1, 0)
    assert ((red == blue) & (red > 120) & (green == 0)).mean() > 0.02

"""The game: its rules with no window, and key presses in a real one."""

import importlib
import re

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.assets.transforms import normalised
from tests.examples.test_panda3d_crowd import run_example
from tests.runtime.kit import close
from tests.support import REPOSITORY


@pytest.fixture
def field(demo_root, monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "examples")
    return importlib.import_module("panda3d_game").Field(sprue.open(demo_root), 2000)


def play(field, seconds, way=(1, 0), runs=False):
    """Return (frames, 3): where the hero's left foot is in each frame."""
    places = []
    for _ in range(round(seconds * 60)):
        field.advance(1 / 60, way, runs)
        places.append(field.crowd.joint("L_Foot", field.hero)[0, :3, 3])
    return np.array(places)


@pytest.mark.parametrize(("runs", "clip", "speed"), [(False, "Walk", 0.675), (True, "Run", 2)])
def test_the_hero_walks_or_runs_and_his_planted_foot_does_not_slide(field, runs, clip, speed):
    play(field, 1, runs=runs)
    start = field.position
    feet = play(field, 2, runs=runs)
    close(field.position - start, (2 * speed, 0, 0))
    assert field.crowd.instances(field.hero)[0].clip == clip
    assert np.percentile(np.abs(np.diff(feet[:, 0])), 15) < 0.05 * speed / 60


def test_he_attacks_while_his_legs_run_on(field):
    play(field, 1, runs=True)
    plain = field.crowd.instances(field.hero)[0]
    field.attack()
    play(field, 0.3, runs=True)
    plain.position = field.position
    plain.update(0.3)
    hero = field.crowd.instances(field.hero)[0]
    close(hero.joint("L_Foot"), plain.joint("L_Foot"))
    assert np.linalg.norm(hero.joint("R_Grip")[:3, 3] - plain.joint("R_Grip")[:3, 3]) > 0.15


def test_the_others_turn_their_heads_to_him(field):
    play(field, 0.1)
    heads = field.crowd.joint("Head", field.others)
    close(heads[:, :3, 2], normalised(field.position + np.array([0, 0.9, 0]) - heads[:, :3, 3]), 1e-3)


def test_keys_drive_him_in_a_real_window(demo_root, tmp_path):
    said = run_example("panda3d_game.py", demo_root, "--screenshot", tmp_path / "game.png")
    # A second of walking and 1.35 of running, less what it takes to turn and to gain speed.
    x, hits = re.search(r"x = ([\d.]+) m, and has hit (\d+)", said).groups()
    assert 3 < float(x) < 0.675 + 1.35 * 2 and int(hits) > 0
    with Image.open(tmp_path / "game.png") as image:
        red, green, blue = np.moveaxis(np.array(image.convert("RGB"), int), -1, 0)
    is_plume = (blue > red + 80) & (blue > green) & (green > red + 40)
    assert is_plume[240:360, 580:700].sum() > 200, "the knight's blue plume is just above the middle"
    assert 0.05 < (green < red).mean() < 0.4

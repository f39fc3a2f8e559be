"""`sprue.render` on live subjects."""

import shutil

import numpy as np
import pytest

import sprue
from sprue.api.render import render
from sprue.rendering.cpu import meshes
from tests.rendering.scenes import decoded
from tests.runtime.kit import close

OUTFITS = ["ranger", "knight", "wizard", "pirate"]


@pytest.fixture(scope="module")
def library(demo_root):
    return sprue.open(demo_root)


def foxes(library, count):
    """A walking crowd in mixed outfits, and an instance like each member."""
    crowd, instances = library.crowd("hero.fo3d", count), []
    for number in range(count):
        layers = {"outfit": OUTFITS[number % 4], "hat": number % 5}
        position, phase = (1.5 * (number % 10), 0, -1.5 * (number // 10)), number / count
        crowd.play("Unarmed", "Walk", which=number, layers=layers, phase=phase, fade=0)
        crowd.place(position, which=number, facing=7 * number)
        instances.append(hero := library.instance("hero.fo3d"))
        hero.play("Unarmed", "Walk", layers=layers, phase=phase, fade=0)
        hero.position, hero.facing = position, 7 * number
    return crowd, instances


def test_a_hundred_foxes_in_mixed_outfits_look_as_a_hundred_instances_do(library):
    crowd, instances = foxes(library, 100)
    for hero in instances:
        hero.speed = 0  # a crowd is framed by fewer moments of its clips
    crowd.set_speed(0)
    picture, expected = (render(subject, (320, 200), pitch=35) for subject in (crowd, instances))
    assert picture.triangle_count == sum(len(batch.triangles) for hero in instances for batch in hero.batches)
    assert picture.pixels.shape == (200, 320, 4) and (picture.pixels[..., 3] == 255).mean() > 0.1
    assert (np.abs(picture.pixels.astype(int) - expected.pixels).max(-1) > 2).mean() < 0.001


def test_a_crowd_too_large_to_keep_skinned_looks_the_same(library, monkeypatch):
    crowd, _ = foxes(library, 3)
    kept = render(crowd, 64).pixels
    monkeypatch.setattr(meshes, "_MOST_KEPT_VERTICES", 0)
    assert np.array_equal(render(crowd, 64).pixels, kept)


def test_rendering_leaves_a_moving_instance_as_it_was_and_fires_no_marker(library):
    hero, twin, heard = library.instance("hero.fo3d"), library.instance("hero.fo3d"), []
    for each in (hero, twin):
        each.play("Unarmed", "Walk", phase=0.25)
        each.move(90, speed=60)
        each.update(0.01)
    hero.on(lambda: heard.append("step"), 0.5)
    render(hero, 32, time=2)
    render(hero, 32, animated=True, fps=3)
    assert heard == [] and hero.facing == twin.facing == pytest.approx(150 - 60 * 0.1)
    assert hero.snapshot() == twin.snapshot() and np.array_equal(hero.matrices, twin.matrices)
    hero.update(hero.duration / 2)
    twin.update(hero.duration / 2)
    assert heard == ["step"]
    close(hero.matrices, twin.matrices, 0)


def test_a_still_shows_the_present_moment_of_a_clip_that_plays_once(library):
    hero = library.instance("hero.fo3d")
    hero.play("Unarmed", "Attack", once=True, fade=0)
    ahead = render(hero, 64, time=0.4).pixels
    hero.update(0.4)
    now, ended = (render(hero, 64, time=time).pixels[..., 3] > 128 for time in (0, None))
    assert (now != (ahead[..., 3] > 128)).mean() < (now != ended).mean()


def test_a_picture_is_saved_and_shown_as_its_pixels(library, tmp_path):
    picture = render(library.spawn("shuttle"), (48, 32))
    picture.save(str(tmp_path / "new" / "ship.PNG"))
    for data in (picture._repr_png_(), (tmp_path / "new" / "ship.PNG").read_bytes()):
        assert np.array_equal(decoded(data)[0][0], picture.pixels)
    assert repr(picture).startswith("<Picture 48 × 32, ")


@pytest.mark.parametrize(
    ("name", "said"), [("a.jpg", "`path`"), ("a.png", "3 frames"), ("art/palette.png", "texture")]
)
def test_a_picture_is_not_saved_where_something_would_be_lost(demo_root, tmp_path, name, said):
    root = shutil.copytree(demo_root, tmp_path / "demo")
    library = sprue.open(root)
    library.set_atlas({"art/palette.png": ("page", (0, 0, 1, 1))})
    hero = library.instance("hero.fo3d")
    hero.play("Unarmed", "Attack")
    loop, before = render(hero, 16, animated=True, fps=3), {f: f.read_bytes() for f in root.rglob("*.*")}
    with pytest.raises(sprue.SprueError, match=said):
        loop.save(root / name)
    assert {file: file.read_bytes() for file in root.rglob("*.*")} == before

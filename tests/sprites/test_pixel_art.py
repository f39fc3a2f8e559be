"""What makes a sheet pixel art: its alpha, its palette, its clusters, and pixels that keep still."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import sprue
from sprue.api.sprites import sprites
from sprue.assets import Channel, ChannelPath, Clip
from sprue.formats.gltf_writer import write_glb
from sprue.rendering.sheets.oklab import from_oklab, to_oklab
from sprue.rendering.sheets.palette_files import read_palette
from sprue.rendering.sheets.pixel_art import PixelArt
from tests.cards import card, image
from tests.pack.kit import contents
from tests.pack.samples import slide, solid_cube
from tests.sprites.sheets import Sheet, ball, colours, draw, wholes
from tests.support import run_sprue, write_tree

KNIGHT = {"outfit": "knight", "hat": "helmet", "weapon": "sword", "offhand": "shield"}
FRONT = {"directions": 1, "camera_angle": 0, "pixel_art": True}
AROUND = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]


def test_oklab_has_its_authors_values():
    primaries = [(255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)]
    published = [(1, 0, 0), (0.628, 0.2249, 0.1258), (0.8664, -0.2339, 0.1795), (0.452, -0.0325, -0.3115)]
    assert to_oklab(primaries) == pytest.approx(np.array(published), abs=1e-3)
    some = np.random.default_rng(0).integers(0, 256, (99, 3))
    assert (from_oklab(to_oklab(some)) == some).all()


def test_a_whole_wardrobe_has_hard_alpha_and_one_palette_of_32_colours(demo_root, tmp_path):
    layers = {"outfit": "all", "hat": ["cap", "pointed"], "fur": [0, "arctic"]}
    options = {"pixel_art": True, "outline": "1a1c2c", "shadow": True, "directions": 2, "fps": 1}
    job = draw(demo_root / "hero.fo3d", tmp_path, layers=layers, anims=["Unarmed:Walk"], **options)
    sheets = [*map(Sheet, job.sheets)]
    pixels = np.concatenate([sheet.color.reshape(-1, 4) for sheet in sheets])
    [palette] = {tuple(sheet.about["palette"]) for sheet in sheets}
    assert {*pixels[:, 3].tolist()} == {0, 255} and 24 < len(np.unique(pixels, axis=0)) <= 32
    assert "#1a1c2c" in colours(pixels) <= {*palette} and len(palette) < 32
    assert [f"#{bytes(colour).hex()}" for colour in read_palette(tmp_path / "hero.gpl")] == [*palette]


def test_workers_and_a_resumed_job_have_the_same_palette_and_pixels(demo_root, tmp_path):
    layers = {"outfit": ["knight", "wizard"], "hat": ["cap", "helmet"]}
    job = partial(draw, demo_root / "hero.fo3d", layers=layers, directions=2, fps=3, scale=24, pixel_art=True)
    expected = contents(job(tmp_path / "one").folder)

    def stop(done, _):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job(tmp_path / "resumed", progress=stop)
    assert job(tmp_path / "resumed").kept == 5 and contents(tmp_path / "resumed") == expected
    assert contents(job(tmp_path / "two", workers=2).folder) == expected
    other = job(tmp_path / "other", clips=["Wave"], scale=10, directions=1)
    assert (other.folder / "hero.gpl").read_bytes() == expected["hero.gpl"]


def test_a_ball_has_three_steps_of_light_from_the_upper_left(tmp_path):
    source = write_tree(tmp_path / "source", ball())
    pixels = Sheet(draw(source / "ball.obj", tmp_path / "out", scale=24, **FRONT).sheets[0]).color
    assert pixels.shape == (48, 48, 4) and len(colours(pixels)) == 3
    assert (pixels[..., 3] > 0).sum() == pytest.approx(np.pi * 24**2, rel=0.02)
    light, base, shade = to_oklab(pixels[[9, 24, 38], [13, 24, 38], :3])
    assert light[0] > base[0] + 0.05 > shade[0] + 0.1 and light[2] > base[2] > shade[2]


@pytest.mark.parametrize("scale", [20, 30, 40], ids=["32 pixels", "48 pixels", "64 pixels"])
def test_the_knight_is_made_of_clusters(demo_root, tmp_path, scale):
    """An orphan is a pixel whose eight neighbours all have other colours. Eyes are meant to be such."""
    job = {"layers": KNIGHT, "anims": ["Unarmed:Walk"], "fps": 3, "scale": scale}
    frames = wholes(draw(demo_root / "hero.fo3d", tmp_path, pixel_art=True, **job).sheets[0]).view(np.uint32)[
        ..., 0
    ]
    others = np.array([np.roll(frames, step, (1, 2)) for step in AROUND])
    assert ((others != frames).all(0) & (frames > 0)).sum() < 0.012 * (frames > 0).sum()
    assert not ((others == 0).all(0) & (frames > 0)).any()


@pytest.mark.parametrize("lean", [0, 0.13, 0.5, 1, 2.5])
@pytest.mark.parametrize("shift", [0, 0.3, 0.5])
def test_a_rod_of_half_a_pixel_is_one_unbroken_line(tmp_path, lean, shift):
    ends = np.array([[shift, shift], [shift + 20 * lean / max(lean, 1), shift + 20 / max(lean, 1)]])
    side = 0.25 * np.array([1, -lean]) / np.hypot(1, lean)
    corners = ends[0] - side, ends[0] + side, ends[1] + side, ends[1] - side
    source = write_tree(tmp_path, {"rod.obj": "".join(f"v {x} {y} 0\n" for x, y in corners) + "f 1 2 3 4\n"})
    drawn = Sheet(draw(source / "rod.obj", tmp_path / "out", scale=1, **FRONT).sheets[0]).color[..., 3] > 0
    along = drawn.T if lean > 1 else drawn
    assert len(along) >= 19 and along.any(1).all() and along.sum() <= len(along) + 2
    assert np.abs(np.diff(along.argmax(1))).max() <= 1


def test_a_dark_dot_smaller_than_a_pixel_survives(tmp_path):
    face = np.full((64, 64, 4), (240, 200, 160, 255), np.uint8)
    face[29:32, 20:23, :3] = 0
    source = write_tree(tmp_path / "source", card("face.png", "card") | {"face.png": image(face)})
    pixels = Sheet(draw(source / "card.obj", tmp_path / "out", scale=16, **FRONT).sheets[0]).color
    assert np.argwhere(pixels[..., 0] < 100).tolist() == [[7, 5]]


def striped_ball(folder, walk):
    """A library with a ball of two colours, and a cube that has the clip `walk`."""
    cube = replace(solid_cube(), clips={"Walk": walk})
    files = ball((-1.53, 1.21, 0)) | {"cube.glb": write_glb(cube)}
    head, faces = files["ball.obj"].split("\nf ", 1)
    bands = [
        f"usemtl {'paint' if n // 192 % 2 else 'blue'}\nf {face}"
        for n, face in enumerate(faces.split("\nf "))
    ]
    files["ball.obj"], files["ball.mtl"] = (
        "\n".join([head, *bands]),
        files["ball.mtl"] + "newmtl blue\nKd 0 0 1\n",
    )
    return sprue.open(write_tree(folder, files))


def test_what_stands_still_does_not_change_while_trim_and_canvas_do(tmp_path):
    library = striped_ball(tmp_path / "source", slide("Walk", 3.3))
    scene = library.instance("ball.obj")
    scene.attach(library.instance("cube.glb"), "")
    options = {"scale": 13.7, "camera_angle": 20, "outline": "black", "normals": True, "workers": 1}
    sheet = Sheet(sprites(scene, tmp_path / "out", **FRONT | options).sheets[0])
    assert len({frame["frame"]["w"] for frame in sheet.frames}) == 12
    for picture in (sheet.color, sheet.normal):
        left = np.array([sheet.whole(n, picture) * (sheet.whole(n)[..., 3:] > 0) for n in range(12)])[
            :, :, : sheet.about["origin"][0] - 2
        ]
        assert left[0].any(2).sum() > 500 and (left == left[0]).all()


def test_what_trembles_by_a_tenth_of_a_pixel_does_not_shimmer(tmp_path, monkeypatch):
    library = striped_ball(tmp_path / "source", slide("Walk", 0.1 / 20))
    cube, planes = library.instance("cube.glb"), PixelArt.planes
    cube.attach(library.instance("ball.obj"), "Cube")

    def changed(name):
        frames = wholes(sprites(cube, tmp_path / name, scale=20, workers=1, **FRONT).sheets[0])
        return (frames != frames[0]).any((0, 3)).sum()

    def with_no_memory(self, *arguments):
        self._camera = None
        return planes(self, *arguments)

    assert changed("held") == 0
    monkeypatch.setattr(PixelArt, "planes", with_no_memory)
    assert changed("each by itself") > 10


def test_what_rests_across_the_end_of_a_loop_does_not_flicker_there(tmp_path):
    """The ball rests until 0.4 s, slides 0.7 of a pixel and back, and rests from 0.9 s."""
    times, places = np.array([0, 0.4, 0.6, 0.9, 1]), np.outer([0, 0, 0.7 / 20, 0, 0], [1, 0, 0])
    sway = Clip.from_channels("Walk", 1, [Channel(1, ChannelPath.TRANSLATION, times, places)])
    library = striped_ball(tmp_path / "source", sway)
    cube = library.instance("cube.glb")
    cube.attach(library.instance("ball.obj"), "Cube")
    frames = wholes(sprites(cube, tmp_path / "out", scale=20, fps=20, workers=1, **FRONT).sheets[0])
    assert (frames[-2:] == frames[0]).all() and (frames[:9] == frames[0]).all()
    assert (frames[12] != frames[0]).any()


def test_a_given_palette_is_all_that_is_used_and_keeps_the_hues(demo_root, tmp_path):
    palette = [
        "#000000",
        "#1d2b53",
        "#ab5236",
        "#5f574f",
        "#c2c3c7",
        "#fff1e8",
        "#ffa300",
        "#29adff",
        "#00e436",
    ]
    (tmp_path / "few.hex").write_text("\n".join(palette))
    job = (
        "--layer",
        "outfit=knight",
        "--layer",
        "hat=helmet",
        "--anim",
        "Unarmed:Walk",
        "--fps",
        2,
        "--shadow-sheet",
    )
    art = "--palette", tmp_path / "few.hex", "--outline", "black", "--normals"
    assert run_sprue("sprites", demo_root / "hero.fo3d", *job, *art, "-o", tmp_path / "out").returncode == 0
    body, shadow = map(Sheet, sorted(tmp_path.glob("out/*.json")))
    assert colours(body.color) == {*palette} - {"#00e436"} and body.about["palette"] == palette
    assert len(colours(shadow.color)) == 1 and colours(shadow.color) <= {*palette}
    assert {*shadow.color[..., 3].ravel().tolist()} == {0, 255}


def test_an_outline_that_the_palette_lacks_is_added_with_a_warning(cube, tmp_path):
    job = draw(cube, tmp_path / "out", palette=["red", (255, 128, 0)], outline="navy", once=True, **FRONT)
    assert job.warnings == ("the colour of `outline`, #000080, is added to those of `palette`",)
    assert Sheet(job.sheets[0]).about["palette"] == ["#ff0000", "#ff8000", "#000080"]


def test_another_palette_draws_the_sheets_again(cube, tmp_path):
    job, file = partial(draw, cube, tmp_path / "out", fps=1, **FRONT), tmp_path / "palette.hex"
    for text, drawn in ("ff0000\n0000ff", 1), ("#FF0000, #0000FF", 0), ("ff0000\n00ff00", 1):
        file.write_text(text)
        assert job(palette=file).drawn == drawn


def test_an_outfit_that_shows_nothing_is_drawn_clear(cube, tmp_path):
    job = draw(cube, tmp_path / "out", layers={2: 7}, outline="black", normals=True, **FRONT)
    assert not Sheet(job.sheets[0]).color.any()

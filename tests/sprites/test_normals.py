"""Normal sheets, unlit sheets, outlines and shadow sheets, by arithmetic on a ball and on cards."""

import re

import numpy as np
import pytest
from PIL import Image

from sprue.api.sprites import sprites
from tests.cards import card, image
from tests.pack.kit import contents
from tests.sprites.sheets import Sheet, ball, ball_normals, colours, draw, instance, wholes
from tests.support import write_tree


@pytest.fixture
def sphere(tmp_path):
    return write_tree(tmp_path / "source", ball()) / "ball.obj"


def decoded(sheet, index):
    return sheet.whole(index, sheet.normal, 128) / 127.5 - 1


@pytest.mark.parametrize("options", [{}, {"pixel_art": True}, {"split": True, "outline": "black"}])
def test_a_balls_normals_point_right_up_and_to_the_viewer_from_any_side(sphere, tmp_path, options):
    job = draw(sphere, tmp_path / "out", directions=3, camera_angle=60, scale=24, normals=True, **options)
    sheet = Sheet(job.sheets[0])
    (x, y), size = sheet.about["origin"], sheet.whole(0).shape[:2]
    expected = ball_normals(size, (x, y - 12), 24)
    inside = np.isfinite(expected[..., 2])
    for index in range(3):
        normals, drawn = decoded(sheet, index), sheet.whole(index)[..., 3] > 0
        assert np.abs(normals - expected)[inside].max() < 0.025
        assert np.linalg.norm(normals[drawn], axis=1) == pytest.approx(1, abs=0.02)
        rim = drawn & ~inside
        assert (normals[rim, :2] * expected[rim, :2]).sum(1).min() > 0.7


def test_the_normal_image_is_opaque_and_flat_where_the_sheet_is_clear(sphere, tmp_path):
    """Browsers premultiply a texture, which would bend any normal that had an alpha."""
    sheet = Sheet(draw(sphere, tmp_path / "out", directions=2, normals=True).sheets[0])
    pixels = np.asarray(Image.open(tmp_path / "out/ball.still.normal.png").convert("RGBA"))
    assert pixels.shape == sheet.color.shape and (pixels[..., 3] == 255).all()
    assert (pixels[sheet.color[..., 3] == 0] == (128, 128, 255, 255)).all()


def test_a_materials_normal_map_bends_the_normals(tmp_path):
    """The texel (0.6, 0, 0.8) leans along U, which runs to the right."""
    files = card("white.png", "card") | {
        "white.png": image((255,) * 4),
        "bump.png": image((204, 128, 230, 255)),
    }
    files["card.mtl"] += "norm bump.png\n"
    job = draw(
        write_tree(tmp_path / "source", files) / "card.obj",
        tmp_path / "out",
        directions=1,
        camera_angle=0,
        normals=True,
    )
    assert np.abs(Sheet(job.sheets[0]).normal / 127.5 - 1 - (0.6, 0, 0.8)).max() < 0.02


def test_normals_change_no_colour_and_a_damaged_normal_image_is_drawn_again(demo_root, tmp_path):
    job = {"anims": ["Unarmed:Walk"], "directions": 2, "fps": 2, "shadow": True}
    plain, lit = (draw(demo_root / "hero.fo3d", tmp_path / str(n), normals=n, **job) for n in (False, True))
    assert (wholes(plain.sheets[0]) == wholes(lit.sheets[0])).all()
    assert "normalImage" not in Sheet(plain.sheets[0]).about
    before = contents(lit.folder)
    (lit.folder / "hero.Unarmed_Walk.normal.png").unlink()
    assert draw(demo_root / "hero.fo3d", lit.folder, normals=True, **job).drawn == 1
    assert contents(lit.folder) == before
    draw(demo_root / "hero.fo3d", lit.folder, **job)
    assert contents(lit.folder) == contents(plain.folder)


def test_godot_gets_a_canvas_texture_with_both_images(sphere, tmp_path):
    draw(sphere, tmp_path / "out", directions=2, normals=True, pixel_art=True)
    text = (tmp_path / "out/ball.tres").read_text()
    images = dict(map(reversed, re.findall(r'path="(.+)" id="(.+)"', text)))
    pattern = (
        r'"CanvasTexture" id="(\w+)"\]\ndiffuse_texture = ExtResource\("(\w+)"\)\n'
        r'normal_texture = ExtResource\("(\w+)"\)\ntexture_filter = 1'
    )
    canvas, diffuse, normal = re.search(pattern, text).groups()
    assert (images[diffuse], images[normal]) == ("ball.still.png", "ball.still.normal.png")
    assert text.count(f'atlas = SubResource("{canvas}")') == 2 and "load_steps=6 " in text


@pytest.mark.parametrize("pixel_art", [False, True])
@pytest.mark.parametrize("extra", ["", "Pm 1\nPr 0.2\n"], ids=["plain", "metal"])
def test_an_unlit_sheet_has_the_base_colour(tmp_path, extra, pixel_art):
    files = card("paint.png", "card") | {"paint.png": image((200, 90, 30, 255))}
    files["card.mtl"] += extra
    source = write_tree(tmp_path / "source", files)
    job = draw(
        source / "card.obj", tmp_path / "out", directions=1, camera_angle=0, unlit=True, pixel_art=pixel_art
    )
    assert np.abs(Sheet(job.sheets[0]).color.astype(int) - (200, 90, 30, 255)).max() <= 1


@pytest.mark.parametrize("pixel_art", [False, True])
def test_an_outline_is_one_pixel_wide_and_has_no_corners(cube, tmp_path, pixel_art):
    job = {"directions": 1, "camera_angle": 0, "scale": 8, "fps": 1, "pixel_art": pixel_art}
    sheet = Sheet(draw(cube, tmp_path / "out", outline="102030", **job).sheets[0])
    expected = np.pad(np.zeros((8, 8), bool), 1, constant_values=True)
    expected[::9, ::9] = False
    assert sheet.extent(0) == pytest.approx((-1, -9, 9, 1)) and not sheet.color[::9, ::9].any()
    assert ((sheet.color == (16, 32, 48, 255)).all(2) == expected).all()


def test_an_outline_goes_round_the_body_and_not_its_shadow(sphere, tmp_path):
    def frame(name, **options):
        sheet = Sheet(draw(sphere, tmp_path / name, directions=1, scale=20, **options).sheets[0])
        return np.roll(
            np.pad(sheet.whole(0), ((0, 99), (0, 99), (0, 0)))[:99, :99],
            50 - np.array(sheet.about["origin"]),
            (1, 0),
        )

    body, both = frame("body", outline="red"), frame("both", outline="red", shadow=True)
    assert (both[body[..., 3] == 255] == body[body[..., 3] == 255]).all()
    assert colours(both[body[..., 3] == 0]) == {"#000000"}


def test_a_body_over_its_shadow_sheet_is_the_sheet_with_a_shadow(demo_root, tmp_path):
    hero = instance(demo_root / "hero.fo3d")
    job = {"layers": {"weapon": "sword"}, "anims": ["Unarmed:Walk"], "directions": 2, "fps": 2, "workers": 1}
    [whole] = sprites(hero, tmp_path / "whole", shadow=True, **job).sheets
    [body] = sprites(hero, tmp_path / "apart", shadow_sheet=True, **job).sheets
    stems = "hero.weapon-sword", "hero.weapon-sword.shadow"
    endings = "tres", "Unarmed_Walk.json", "Unarmed_Walk.png"
    assert {*contents(body.parent)} == {".sprue-sprites", *(f"{s}.{e}" for s in stems for e in endings)}
    shadow = body.with_name(Sheet(body).about["shadowSheet"])
    assert colours(wholes(shadow)) == {"#000000"} and Sheet(shadow).about["part"] == "shadow"
    for expected, over, under in zip(wholes(whole), wholes(body), wholes(shadow), strict=True):
        stacked = Image.alpha_composite(Image.fromarray(under), Image.fromarray(over))
        assert np.abs(np.asarray(stacked, int) - expected).max() <= 2
    shadow.unlink()
    assert sprites(hero, body.parent, shadow_sheet=True, **job).drawn == 1 and shadow.exists()


def test_what_the_gpu_cannot_draw_is_drawn_on_the_cpu_with_a_warning(sphere, tmp_path):
    cpu, gpu = (draw(sphere, tmp_path / d, directions=1, normals=True, device=d) for d in ("cpu", "gpu"))
    assert gpu.warnings == ("the sheets are drawn on the CPU, since the GPU does not do `normals`",)
    assert contents(cpu.folder) == contents(gpu.folder)

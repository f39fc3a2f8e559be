"""Materials and morph targets in Chromium, held to `sprue.render` and to arithmetic."""

import re

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

import sprue
from sprue.assets import Placement, Sampler, TextureRef
from tests.cards import card, image
from tests.support import write_tree
from tests.workbench.driver import changed, coloured
from tests.workbench.squares import UVS, glb, material, rising, square, stretch

COLUMNS, ROWS, TILE_PIXELS = 6, 4, 8
MAGENTA = material(color=(1, 0, 1, 1), unlit=True)
GREY = material(color=(0.6, 0.6, 0.6, 1), roughness=0.6)


def quarters(*colours, side=64):
    """A PNG of four squares, from the top left."""
    pixels = np.array([(*colour, 255)[:4] for colour in colours], np.uint8).reshape(2, 2, 4)
    return image(pixels.repeat(side // 2, 0).repeat(side // 2, 1))


PAINT = (220, 40, 30), (30, 200, 60), (40, 70, 230), (240, 220, 90)
IMAGES = {
    "paint": quarters(*PAINT),
    "large": quarters(*PAINT[:3], (*PAINT[3], 0), side=1024),
    "tiny": quarters(*PAINT, side=2),
    "bumps": quarters((218, 128, 218), (37, 128, 218), (128, 218, 218), (128, 37, 218)),
    "packed": quarters((0, 255, 0), (90, 255, 255), (170, 90, 255), (255, 90, 0)),
}


def mapped(name, key, factors=(), sampler=(), **placement):
    ref = TextureRef(key, Placement(**placement), Sampler(*sampler))
    return replace(GREY, **dict(factors)).with_map(name, ref)


def swatches():
    """For each feature: a material with it, one without it, and the attributes that the first needs."""
    paint, bumps = mapped("base_color", "paint"), mapped("normal", "bumps")
    shade, glow = mapped("occlusion", "packed"), mapped("emissive", "paint", {"emissive": (0.3, 0.3, 0.3)})
    metal = mapped("metallic_roughness", "packed", {"metallic": 1, "roughness": 1, "color": (1, 0.6, 0.2, 1)})
    tiled, steel = mapped("base_color", "paint", scale=(2, 2)), replace(GREY, metallic=1, roughness=0.1)
    flipped = {"uvs1": 1 - UVS}
    return {
        "colour map": (paint, GREY),
        "colour": (replace(paint, color=(1, 0.5, 0.3, 1)), paint),
        "vertex colours": (paint, paint, {"colors": np.tile([0.4, 1, 0.5, 1], (4, 1))}),
        "large cut-out": (mapped("base_color", "large", {"alpha": "mask"}), mapped("base_color", "large")),
        "second set": (mapped("base_color", "paint", uv_set=1), paint, flipped),
        "transform": (mapped("base_color", "paint", rotation=np.pi / 2, offset=(0.5, 0)), paint),
        "repeat": (tiled, paint),
        "clamp": (mapped("base_color", "paint", sampler=("clamp", "repeat"), scale=(2, 2)), tiled),
        "mirror": (mapped("base_color", "paint", sampler=("repeat", "mirror"), scale=(2, 2)), tiled),
        "nearest": (
            mapped("base_color", "tiny", sampler=("repeat", "repeat", "nearest")),
            mapped("base_color", "tiny"),
        ),
        "normal map": (bumps, GREY),
        "normal scale": (replace(bumps, normal_scale=-1), bumps),
        "tangents": (bumps, bumps, {"tangents": np.tile([0, 1, 0, -1], (4, 1))}),
        "normal map's set": (
            mapped("normal", "bumps", uv_set=1),
            bumps,
            flipped | {"tangents": np.tile([1, 0, 0, 1], (4, 1))},
        ),
        "metal": (
            replace(GREY, metallic=1, color=(0.9, 0.1, 0.1, 1)),
            replace(GREY, color=(0.9, 0.1, 0.1, 1)),
        ),
        "roughness": (
            steel.with_map("normal", bumps.map("normal")),
            replace(bumps, metallic=1, roughness=0.9),
        ),
        "metal and roughness map": (metal, metal.with_map("metallic_roughness", None)),
        "occlusion": (shade, GREY),
        "occlusion strength": (replace(shade, occlusion_strength=0.2), shade),
        "emissive": (replace(GREY, emissive=(0.5, 0.1, 0)), GREY),
        "emissive map": (glow, glow.with_map("emissive", None)),
        "emissive strength": (replace(glow, emissive_strength=3), glow),
        "emissive map's transform": (
            mapped("emissive", "paint", {"emissive": glow.emissive}, offset=(0.5, 0)),
            glow,
        ),
        "unlit": (replace(paint, unlit=True), paint),
    }


def sheet(tiles):
    """A GLB of squares in rows, in front of a magenta one that is a tenth larger each way."""
    back = square(MAGENTA, (-0.1, -0.1, -0.002), (COLUMNS + 0.2, ROWS + 0.2, 1))
    squares = [
        square(look, (n % COLUMNS, ROWS - 1 - n // COLUMNS, 0), **attributes)
        for n, (look, attributes) in enumerate(tiles)
    ]
    return glb(back, *squares, images=IMAGES)


def tiles_of(picture):
    """(tiles, 8, 8, 3): a picture of a sheet, cut up."""
    frame = coloured(picture.astype(int), "#ff00ff")
    low, high = frame.min(0), frame.max(0) + 1
    margin = 0.1 * (high - low) / (COLUMNS + 0.2, ROWS + 0.2)
    size, box = (COLUMNS * TILE_PIXELS, ROWS * TILE_PIXELS), (*low + margin, *high - margin)
    small = np.asarray(
        Image.fromarray(picture.astype(np.uint8)).resize(size, Image.Resampling.BOX, box), float
    )
    return small.reshape(ROWS, TILE_PIXELS, COLUMNS, TILE_PIXELS, 3).swapaxes(1, 2).reshape(-1, 8, 8, 3)


def from_the_front(tab):
    tab.press("Front")
    return tab.picture()


def middle(picture):
    return picture[len(picture) // 2 - 20, picture.shape[1] // 2]


def test_each_feature_of_a_material_looks_as_it_does_in_a_render(new_tab, kit):
    """A swatch must be near the render's, and far nearer to it than the swatch without the feature is."""
    features = swatches()
    whole = sheet([(look, more[0] if more else {}) for look, _, *more in features.values()])
    write_tree(kit, {"whole.glb": whole, "bare.glb": sheet([(each[1], {}) for each in features.values()])})
    tab = new_tab("model=whole.glb")
    tab.page.set_viewport_size({"width": 1300, "height": 760})
    seen = tiles_of(from_the_front(tab))
    expected, without = (
        tiles_of(sprue.render(sprue.open(kit).instance(name), 600, 0, 0, shadow=False).pixels[..., :3])
        for name in ("whole.glb", "bare.glb")
    )
    errors, effects = (np.abs(tiles - expected).mean((1, 2, 3)).round(1) for tiles in (seen, without))
    measured = zip(features, errors.tolist(), effects.tolist(), strict=True)
    assert [(name, error, effect) for name, error, effect in measured if error > min(6, effect / 2)] == []


def test_the_studio_turns_with_the_camera(new_tab, kit):
    write_tree(kit, {"steel.glb": glb(square(replace(GREY, metallic=1, roughness=0.4), (-0.5, 0, 0)))})
    tab = new_tab("model=steel.glb")
    front = middle(from_the_front(tab))
    tab.type("Move direction", "90")
    tab.press("Side")
    np.testing.assert_allclose(middle(tab.picture()), front, atol=2)


def test_a_colour_map_keeps_its_plain_light_beside_metal_and_takes_a_tint(new_tab, kit):
    steel = glb(square(replace(GREY, metallic=1), (0, 0, -1), 0.1))
    lines = "Model Models/card.obj\nLayer 1 Value 1 Attach steel.glb\nLayer 2 Value 1 Root Tint 0.5 1 0\n"
    files = {"Models/paint.png": image((200, 100, 50, 255)), "steel.glb": steel, "card.fo3d": lines}
    write_tree(kit, card("paint.png") | files)
    sky, sun, lamp = np.array([[217.5, 215.5, 221.5], [255, 244, 230], [230, 238, 255]]) / 255
    lit = (200, 100, 50) * (0.54 * sky + 0.42 * sun * 0.4 / np.linalg.norm([0.4, 0.9, 0.4]) + 0.28 * lamp)
    tab = new_tab()
    for layers, tint in (("", 1), ("&layer.1=1", 1), ("&layer.2=1", (0.5, 1, 0))):
        np.testing.assert_allclose(
            middle(from_the_front(tab.go(f"model=card.fo3d{layers}"))), lit * tint, atol=1.5
        )


def test_an_opacity_map_lets_the_backdrop_through(new_tab, kit):
    files = card("paint.png") | {"Models/paint.png": image()}
    files["Models/card.mtl"] += "map_d mask.png\n"
    write_tree(kit, files | {"Models/mask.png": quarters((255,) * 3, (0,) * 3, (0,) * 3, (0,) * 3)})
    picture = from_the_front(new_tab("model=Models/card.obj"))
    green = np.argwhere((picture[..., 1] > 150) & (picture[..., 0] < 20))
    assert len(green) > 10_000 and (green < np.array(picture.shape[:2]) / 2 + 3).all()


def test_sliders_follow_hold_and_let_go_and_their_names_stay_text(new_tab, kit):
    odd = ["<img src=x onerror=alert(1)>{{7*7}}" + "W" * 60, "$array", "__proto__", "a&b=c #"]
    others = [stretch(name, 0, (0, 0, 0.01)) for name in (*odd, *(f"Shape {n}" for n in range(60)))]
    face = square(MAGENTA, morphs=[stretch("Tall", 3, (0, 2, 0)), *others])
    write_tree(kit, {"face.glb": glb(face, clips=rising("Tall")), "still.fo3d": "Model art/hat_cap.glb"})

    def height():
        """In widths of the square."""
        width, height = np.ptp(coloured(tab.picture(), "#ff00ff"), axis=0)
        return pytest.approx(height / width, abs=0.06)

    tab = new_tab("model=face.glb&clip=Rise&time=0&morph.Tall=1")
    tab.press("Front")
    assert height() == 3  # so the camera has made room for it
    tab.switch_to("Morphs")
    expect(tab.panel.get_by_role("slider")).to_have_count(65)
    tab.press("Let go of Tall")
    tab.field("Time").fill("1")
    expect(tab.field("Weight of Tall")).to_have_value("0.5")
    assert height() == 2
    tab.field("Tall").fill("0.25")
    assert height() == 1.5
    tab.type("Weight of Tall", "0.75")

    for name in odd:
        tab.field(name).fill("1")
    assert tab.page.locator("img[onerror]").count() == 0
    assert tab.panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    expect(tab.page).to_have_url(re.compile("morph.Tall=0.75&.*morph.a%26b"))
    tab.page.reload()
    tab.settle().press("Front")
    tab.switch_to("Morphs")
    expect(tab.panel.locator(".held .name")).to_have_text(["Tall", *odd])
    tab.field("Filter morph targets").fill("shape 5")
    expect(tab.panel.get_by_role("slider")).to_have_count(15)  # 5, 15, 25, 35, 45 and 50 to 59
    held = tab.picture()
    assert height() == 2.5
    tab.press("Let go of all")
    assert len(changed(held, tab.picture())) and height() == 2

    tab.press(re.compile("still.fo3d"))
    expect(tab.page.get_by_role("tab")).to_have_text(["Look", "Dress", "Fit", "Clips", "Mix", "Parts"])
    expect(tab.page.get_by_role("tab", selected=True)).to_have_text("Look")

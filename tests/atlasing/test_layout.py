"""How much room an atlas gives to what, and how far apart it keeps things."""

import re

import numpy as np
import pytest

from sprue.assets import Sampler
from sprue.atlasing import atlas, atlas_asset, check_size
from sprue.atlasing.skyline import pack
from sprue.core.errors import UsageError
from tests.atlasing.cards import box, cards, decoded, differences, noise, paint, sizes, surface, waves
from tests.cards import image

WHITE = paint("white")


def area(asset):
    return max(width * height for width, height in sizes(asset))


def near_colours(count, rng):
    """Cards whose textures each stay within 2 of one colour, and those colours."""
    colours = rng.integers(0, 250, (count, 3))
    images = {
        f"{n}.png": noise(int(rng.integers(9, 70)), n) % 3 + np.append(c, 0).astype("u1")
        for n, c in enumerate(colours)
    }
    items = [
        (paint(key, base_color=key), box(*rng.uniform(0, 0.3, 2), *rng.uniform(0.6, 1, 2))) for key in images
    ]
    return cards(*items, images=images), colours + 1


@pytest.mark.parametrize("size", [1024, 200, 128])
def test_no_chart_reaches_another_down_to_mipmap_3(size):
    before, colours = near_colours(24, np.random.default_rng(size))
    after, _ = atlas_asset(before, size)
    assert max(*sizes(after)[0]) <= size
    for level in range(4):
        shown = surface(after, level=level)["color"].reshape(len(colours), -1, 3)
        assert np.abs(shown - colours[:, None]).max() < 1.01, level


def test_flat_colours_stay_apart_down_to_mipmap_4_where_room_is_cheap():
    colours = np.random.default_rng(0).integers(0, 256, (20, 3))
    after, _ = atlas_asset(cards(*(paint(color=(*colour / 255, 1)) for colour in colours)), 1024)
    shown = surface(after, level=4)["color"].reshape(20, -1, 3)
    assert np.abs(shown - colours[:, None]).max() < 0.01 and area(after) == 20 * 16**2


def test_a_texture_at_full_size_has_the_mipmaps_that_it_had():
    before = cards(paint(base_color="a.png"), WHITE, images={"a.png": noise(64)})
    inside = np.array([(0.34, 0.33, 0.33), (0.5, 0.25, 0.25), (0.25, 0.25, 0.5)])
    assert differences(before, atlas_asset(before, 256)[0], weights=inside, level=3)["color"] < 0.01


def test_texels_that_no_face_shows_take_no_room():
    pixels = noise(512) // 2 + np.array([0, 0, 0, 128], "u1")
    pixels[:, 120:400] = pixels[120:400] = 255, 0, 255, 255
    corners = (
        (paint(base_color="a.png"), box(0, 0, 0.2, 0.2)),
        (paint(base_color="a.png"), box(0.8, 0.8, 1, 1)),
    )
    before = cards(*corners, WHITE, images={"a.png": pixels})
    after, _ = atlas_asset(before, 2048)
    (page,) = map(decoded, after.images.values())
    assert area(after) < 3 * 128**2 and not (page == (255, 0, 255, 255)).all(2).any()
    assert differences(before, after)["color"] < 0.1


def test_islands_that_overlap_or_lie_whole_repeats_apart_share_their_texels():
    one, images = paint(base_color="a.png"), {"a.png": noise(128)}
    stacked = [(one, box(0.2, 0.2, 0.7, 0.7) + shift) for shift in (0, 0, 1, -5)] + [
        (one, box(0.3, 0.6, 0.6, 0.3))
    ]
    alone, together = (
        atlas_asset(cards(*own, WHITE, images=images), 512)[0] for own in (stacked[:1], stacked)
    )
    assert sizes(together) == sizes(alone)


def test_a_larger_atlas_magnifies_nothing():
    before = cards(paint(base_color="a.png"), WHITE, images={"a.png": noise(64)})
    after, _ = atlas_asset(before, 16384)
    assert (
        np.allclose(np.ptp(after.drawables[0].uvs[:4], axis=0) * sizes(after)[0], 64) and area(after) < 128**2
    )


def test_one_material_whose_texture_is_all_used_stays_as_it_is():
    before = cards(paint(base_color="a.png"), images={"a.png": noise(64)})
    after, notes = atlas_asset(before, 64)
    assert after.images == before.images and not notes and not any(differences(before, after).values())


def test_textures_are_shrunk_to_fill_a_small_atlas_and_that_is_said():
    images = {f"{n}.png": waves(256, n) for n in range(4)}
    before = cards(*(paint(key, base_color=key) for key in images), images=images)
    after, (note,) = atlas_asset(before, 256)
    # Four squares of 128, less 8 pixels of padding on each side, are 112 / 256 of what they were.
    assert sizes(after) == [(256, 256)] and note.code == "export-atlas-shrunk"
    assert 43 <= int(re.search(r"(\d+)%", note.message)[1]) <= 48 and differences(before, after)["color"] < 6


def test_many_scattered_islands_fit_a_small_atlas_together():
    one, rng = paint(base_color="a.png"), np.random.default_rng(0)
    items = [(one, box(0, 0, 0.01, 0.01) + rng.random(2) * 0.99) for _ in range(100)]
    before = cards(*items, WHITE, images={"a.png": waves(512)})
    after, _ = atlas_asset(before, 64)
    assert area(after) <= 64**2 and differences(before, after)["color"] < 12


@pytest.mark.parametrize("size", [512, 64])
@pytest.mark.parametrize("sampler", [Sampler(), Sampler(mag_filter="nearest")], ids=["linear", "nearest"])
def test_a_palette_keeps_its_exact_colours_at_any_size(size, sampler):
    swatches = noise(4).repeat(128, 0).repeat(128, 1)
    one = paint(base_color="palette.png", sampler=sampler)
    items = [(one, (box(0.01, 0.01, 0.99, 0.99) + place) / 4) for place in np.ndindex(4, 4)]
    before = cards(
        *items,
        paint(base_color="a.png", sampler=sampler),
        images={"palette.png": swatches, "a.png": waves(256)},
    )
    errors = np.abs(surface(before)["color"] - surface(atlas_asset(before, size)[0])["color"])
    assert errors.reshape(17, -1)[:16].max() < 0.01


def test_a_cut_out_keeps_its_coverage_and_lends_no_hidden_colour_when_it_is_shrunk():
    pixels = np.where(
        (noise(64)[..., :1] < 77).repeat(4, 0).repeat(4, 1), (0, 200, 0, 255), (255, 0, 0, 0)
    ).astype("u1")
    before = cards(paint(base_color="a.png", alpha="mask"), images={"a.png": pixels})
    shown = surface(atlas_asset(before, 128)[0], np.random.default_rng(0).dirichlet([1] * 3, 4000))
    solid = shown["alpha"] > 0
    assert abs(solid.mean() - 77 / 256) < 0.03 and np.median(shown["color"][solid, 0]) < 8


def test_pages_have_only_the_maps_channels_and_texels_that_vary():
    images = {
        "a.png": noise(512),
        "rough.png": noise(256),
        "flat.png": np.full((8, 8, 4), (128, 128, 255, 255), "u1"),
    }
    material = paint(
        base_color="a.png",
        metallic_roughness="rough.png",
        normal="flat.png",
        occlusion="flat.png",
        occlusion_strength=0,
    )
    before = cards(material, WHITE, images=images)
    after, _ = atlas_asset(before, 1024)
    colour, rough = sizes(after)
    assert colour == (2 * rough[0], 2 * rough[1]) and max(differences(before, after).values()) < 0.51
    assert [data[25] for data in after.images.values()] == [2, 0]  # PNG's types for RGB and for grey


@pytest.mark.parametrize(
    ("name", "kind", "grain", "suffix"),
    [
        ("base_color", "PNG", 3, ".jpg"),
        ("base_color", "PNG", 40, ".png"),
        ("base_color", "JPEG", 40, ".jpg"),
        ("normal", "PNG", 3, ".png"),
    ],
)
def test_a_page_is_jpeg_only_if_its_sources_were_or_that_loses_little(name, kind, grain, suffix):
    pixels = waves(256) + noise(256) % grain * np.array([1, 1, 1, 0], "u1")
    before = cards(paint(**{name: "a"}), WHITE, images={"a": image(pixels, kind)})
    after, _ = atlas_asset(before, 512)
    errors = surface(before)["color"] - surface(after)["color"]
    assert [key[-4:] for key in after.images] == [suffix] and np.sqrt(np.square(errors).mean()) < 1.5


@pytest.mark.parametrize(
    ("size", "message"),
    [
        (16, "at least 32 pixels to leave room for padding, not 16"),
        *((size, "a whole number from 32 to 16,384") for size in (0, -1, 512.0, "512", True, 1 << 20, None)),
    ],
)
def test_a_wrong_size_is_refused(size, message):
    with pytest.raises(UsageError, match=f"`atlas` must be {message}"):
        check_size(size, "atlas")


def test_an_atlas_too_small_for_the_padding_is_refused_before_painting_with_a_size_that_does(monkeypatch):
    before, _ = near_colours(24, np.random.default_rng(0))
    monkeypatch.setattr(atlas, "paint", None)
    with pytest.raises(UsageError, match="48 pixels is too small") as refusal:
        atlas_asset(before, 48)
    monkeypatch.undo()
    size = int(re.search(r"make it (\d+) or more", refusal.value.hint)[1])
    assert max(*sizes(atlas_asset(before, size)[0])[0]) <= size <= 128


def test_rectangles_do_not_overlap_and_fill_most_of_their_page():
    rectangles = np.random.default_rng(0).integers(1, 20, (80, 2))
    places = pack(rectangles, 128)
    uses = np.zeros((places + rectangles).max(0), int)
    for (x, y), (width, height) in zip(places, rectangles, strict=True):
        uses[x : x + width, y : y + height] += 1
    assert uses.max() == 1 and uses.mean() > 0.8 and pack(rectangles, 80) is None

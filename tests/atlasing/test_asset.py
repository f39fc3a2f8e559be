"""An atlas leaves each point of each face as it looked, or says why a material stays out of it."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import MorphTarget, Placement, Sampler, TextureRef
from sprue.atlasing import atlas_asset
from sprue.core.rules import RULES
from sprue.formats.gltf_writer import write_glb
from sprue.meshops.merge import concatenate
from sprue.meshops.select import select, with_material
from sprue.meshops.tangents import generate_tangents
from tests.atlasing.cards import (
    RIG,
    SQUARE,
    box,
    cards,
    differences,
    draws,
    noise,
    paint,
    sizes,
    surface,
    waves,
)
from tests.cards import image
from tests.exporting.reading import gltf_json
from tests.runtime.kit import drawable

IMAGES = {
    "a.png": noise(32, 1),
    "b.png": noise(48, 2, height=20),
    "c.png": noise(32, 3),
    "clear.png": noise(32, 4, alpha=True),
    "grey.png": noise(32, 5)[..., [0, 0, 0, 3]],
    "bumps.png": np.maximum(waves(32, 6), np.array([0, 0, 200, 0], "u1")),
    "waves.png": waves(64),
    "coarse.png": waves(32, 1),
    "teal.png": image((0, 128, 128, 255)),
}
OTHER = paint("other", base_color="b.png")
NEAREST = Sampler(mag_filter="nearest", min_filter="nearest")
INSIDE = np.random.default_rng(1).dirichlet([1] * 3, 200)


def packed(*items, size=512, **attributes):
    """Return an asset of cards, the same with an atlas, and the codes of the notes."""
    before = cards(*items, images=IMAGES, **attributes)
    after, notes = atlas_asset(before, size)
    assert all(note.code in RULES and note.hint for note in notes)
    return before, after, [note.code for note in notes]


def primitives(asset):
    return [each for mesh in gltf_json(write_glb(asset))["meshes"] for each in mesh["primitives"]]


CARRIED = {
    "a texture": paint(base_color="a.png"),
    "a part of a texture": (paint(base_color="a.png"), box(0.21, 0.33, 0.58, 0.9)),
    "a sliver": (paint(base_color="a.png"), np.array([(0, 0.1), (1, 0.2), (1, 0.201), (0, 0.101)])),
    "one point between texels": (paint(base_color="a.png"), box(0.3, 0.6, 0.3, 0.6)),
    "a flat colour": paint(color=(0.9, 0.3, 0.1, 1)),
    "a tint": paint(base_color="a.png", color=(0.9, 0.5, 0.2, 1)),
    "a tinted texture of one colour": paint(base_color="teal.png", color=(1, 0.5, 1, 1)),
    "factors": paint(metallic=0.7, roughness=0.3, emissive=(0.2, 0.9, 0), emissive_strength=3),
    "metal and roughness": paint(metallic_roughness="c.png", metallic=0.8, roughness=0.6),
    "roughness alone": paint(metallic_roughness="c.png"),
    "occlusion": paint(occlusion="c.png", occlusion_strength=0.6),
    "emission": paint(emissive=(1, 0.5, 0.2), emissive_strength=4).with_texture("c.png", "emissive"),
    "normals": paint(normal="bumps.png"),
    "scaled normals": paint(normal="bumps.png", normal_scale=-0.5),
    "every map": paint(
        base_color="a.png", normal="bumps.png", occlusion="c.png", metallic_roughness="c.png", metallic=1
    ),
    "loose maps": paint(metallic=1)
    .with_texture("grey.png", "metallic")
    .with_texture("grey.png", "roughness"),
    "a few repeats": (paint(base_color="a.png"), box(-1.3, 0.2, 1.4, 3)),
    "a far tile": (paint(base_color="a.png"), box(100.25, -7.5, 100.75, -7.25)),
    "clamping": (paint(base_color="a.png", sampler=Sampler("clamp", "clamp")), box(-0.5, 0.5, 1.5, 1.7)),
    "mirroring": (paint(base_color="a.png", sampler=Sampler("mirror", "mirror")), box(2.5, -1.7, 4.2, 0.5)),
    "a transform": paint(base_color="a.png", placement=Placement(0, (0.3, 0.1), 0.6, (0.5, -1.2))),
    "a second set of UVs": paint(base_color="a.png", placement=Placement(1)),
    "maps that wrap differently": (
        paint(base_color="a.png", occlusion=TextureRef("c.png", sampler=Sampler("clamp", "mirror"))),
        box(1.2, 0.5, 1.9, 1.5),
    ),
}


@pytest.mark.parametrize("item", CARRIED.values(), ids=CARRIED)
def test_each_point_looks_as_it_did_to_within_rounding(item):
    is_second = item is CARRIED["a second set of UVs"]
    more = {"uvs1": np.vstack([box(0.9, 0.1, 0.2, 0.7), SQUARE])} if is_second else {}
    before, after, codes = packed(item, OTHER, **more)
    assert draws(after) == 1 and not codes
    assert max(differences(before, after).values()) < (2.5 if item is CARRIED["scaled normals"] else 1)


def test_all_of_those_are_one_draw_call_together():
    before, after, codes = packed(*CARRIED.values(), size=1024)
    assert len(primitives(after)) == 1 and not codes and len(after.images) == 4
    assert max(differences(before, after).values()) < 2.5


@pytest.mark.parametrize(
    "occlusion",
    [TextureRef("coarse.png"), TextureRef("waves.png", Placement(0, (0.2, 0.4), 1.0, (0.5, 0.7)))],
    ids=["of another size", "with a transform of its own"],
)
def test_a_map_that_lies_differently_is_resampled(occlusion):
    before, after, codes = packed(paint(base_color="waves.png", occlusion=occlusion), OTHER)
    assert draws(after) == 1 and not codes and max(differences(before, after).values()) < 1.5


def test_each_alpha_mode_is_one_draw_call_and_cutoffs_are_kept():
    items = [
        paint(base_color="clear.png"),
        paint("solid after all", base_color="a.png", alpha="blend"),
        *(paint(base_color="clear.png", alpha="mask", alpha_cutoff=cutoff) for cutoff in (0.1, 0.5, 0.8)),
        paint(base_color="clear.png", alpha="blend", color=(1, 1, 1, 0.5)),
        paint(alpha="blend", color=(1, 0, 0, 0.3)),
        paint(alpha="blend", base_color="a.png").with_texture("grey.png", "opacity"),
    ]
    before, after, codes = packed(*items)
    assert [each.alpha for each in after.drawables[0].materials] == ["opaque", "mask", "blend"] and not codes
    errors = np.abs(surface(before, INSIDE)["alpha"] - surface(after, INSIDE)["alpha"]).reshape(
        len(items), -1
    )
    assert errors[[0, 1, 5, 6, 7]].max() < 1
    assert (errors[2:5] > 0).mean(1).max() < 0.05  # the edge of a cut-out moves by less than a texel


def test_unfiltered_textures_stay_unfiltered_and_take_flat_colours_along():
    sharp = (paint(name, NEAREST, base_color=f"{name}.png") for name in "ab")
    before, after, codes = packed(*sharp, paint(color=(1, 0, 0, 1)))
    assert draws(after) == 1 and not codes and differences(before, after, weights=INSIDE)["color"] < 1e-6


COAT = (("KHR_materials_clearcoat", '{"clearcoatFactor":1}'),)
COAT_MAP = "extensions/KHR_materials_clearcoat/clearcoatTexture"
APART = {
    "many repeats": ((paint(base_color="a.png"), box(0, 0, 30, 30)), "export-atlas-repeats"),
    "a long strip": ((paint(base_color="a.png"), box(0, 0, 500, 0.001)), "export-atlas-repeats"),
    "UVs past all precision": ((paint(base_color="a.png"), SQUARE * 1e30), "export-atlas-repeats"),
    "two sets of UVs": (
        paint(base_color="a.png", occlusion=TextureRef("c.png", Placement(1))),
        "export-atlas-uv-sets",
    ),
    "unlit": (paint(base_color="a.png", unlit=True), "export-atlas-unlit"),
    "unfiltered": (paint(base_color="a.png", sampler=NEAREST), "export-atlas-filter"),
    "half unfiltered": (
        paint(base_color="a.png", occlusion=TextureRef("c.png", sampler=NEAREST)),
        "export-atlas-filter",
    ),
    "an extension": (paint(base_color="a.png", extensions=COAT), "export-atlas-extension"),
    "an extension's map": (paint(extensions=COAT).with_texture("a.png", COAT_MAP), "export-atlas-extension"),
}


@pytest.mark.parametrize(("item", "code"), APART.values(), ids=APART)
def test_what_cannot_share_is_reported_and_looks_as_it_did(item, code):
    more = {"uvs1": np.vstack([box(0.5, 0, 0, 0.5), SQUARE, SQUARE])} if "uv-sets" in code else {}
    before = cards(item, OTHER, paint("flat"), images=IMAGES, **more)
    after, (note,) = atlas_asset(before, 512)
    assert draws(after) == 2 and note.code == code and note.message.endswith(": paint")
    assert max(differences(before, after, weights=INSIDE).values()) < 1
    was, now = (asset.drawables[0].materials[0] for asset in (before, after))
    assert (now.unlit, now.extensions, now.map(COAT_MAP)) == (was.unlit, was.extensions, was.map(COAT_MAP))


def test_a_texture_that_stays_out_is_held_to_the_size_too():
    _, after, codes = packed((paint(base_color="waves.png"), box(0, 0, 30, 30)), size=32)
    assert sizes(after) == [(32, 32)] and codes == ["export-atlas-repeats", "export-atlas-shrunk"]


def test_a_damaged_texture_is_named():
    images = IMAGES | {"cut.png": image(noise(64))[:-4000]}
    after, (note,) = atlas_asset(cards(paint(base_color="cut.png"), OTHER, images=images), 512)
    assert note.code == "export-texture-unreadable" and "cut.png is damaged" in note.message
    assert draws(after) == 2


def test_unused_uvs_are_dropped():
    _, after, codes = packed(paint(), OTHER, uvs1=np.vstack([SQUARE / 2, SQUARE]))
    assert not codes and "uvs1" not in after.drawables[0].vertices.attributes


def test_single_sided_materials_join_double_sided_ones_with_a_note():
    after, (note,) = atlas_asset(cards(paint(double_sided=True), OTHER, images=IMAGES), 256)
    (material,) = after.drawables[0].materials
    assert material.double_sided and note.code == "export-atlas-sides" and note.message.endswith(": other")


@pytest.mark.parametrize(("side", "expected"), [(1, [True]), (-1, [True, False])], ids=["solid", "outline"])
def test_a_shell_that_is_inside_out_stays_single_sided(side, expected):
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
    faces = np.array([(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])[:, ::side]
    shell = drawable(RIG, "Cards", corners, faces, normals=corners * side, materials=(paint("shell"),))
    before = cards(paint(double_sided=True, color=(1, 0, 0, 1)))
    after, (note,) = atlas_asset(replace(before, drawables=(concatenate([*before.drawables, shell]),)), 64)
    assert [each.double_sided for each in after.drawables[0].materials] == expected
    assert ("inside out" in note.message) == (side < 0)


def test_tangents_under_a_turned_normal_map_keep_their_direction():
    turned = TextureRef("bumps.png", Placement(0, (0.1, 0), 0.9, (1, -0.5)))
    before, after, _ = packed(paint(base_color="waves.png", normal=turned), OTHER)
    old, new = (
        generate_tangents(mesh.positions, mesh.normals, mesh.map_uvs("normal"), mesh.triangles)
        for mesh in (before.drawables[0], after.drawables[0])
    )
    assert np.allclose(old[:4], new[:4], atol=1e-5) and differences(before, after)["normal"] < 2


@pytest.mark.parametrize("material", [paint(normal="bumps.png"), paint()], ids=["normal map", "none"])
def test_faces_with_and_without_tangents_are_one_primitive(material):
    _, after, _ = packed(material, OTHER, tangents=np.repeat([(0, 1, 0, -1), (0, 0, 0, 0)], 4, 0))
    (primitive,) = primitives(after)
    assert ("TANGENT" in primitive["attributes"]) == bool(material.maps)
    assert after.drawables[0].vertices.values("tangents")[0].tolist() == [
        0,
        *np.multiply([1, 0, -1], bool(material.maps)),
    ]


def test_drawables_keep_their_faces_colours_and_morphs_and_share_the_material():
    before = cards(paint(base_color="a.png"), OTHER, images=IMAGES, colors=noise(8)[0] / 255)
    mesh, lift = before.drawables[0], MorphTarget("Lift", [0, 2, 5], {"positions": np.eye(3)})
    # The two faces of the first card share vertices, but not their material.
    mesh = replace(mesh, vertices=mesh.vertices.with_morphs([lift]), triangle_materials=[0, 1, 1, 1])
    before = replace(before, drawables=(mesh, with_material(select(mesh, [0]), paint(color=(0, 0, 1, 1)))))
    after, _ = atlas_asset(before, 256)
    assert draws(after) == 1 and max(differences(before, after).values()) < 1
    for old, new in zip(before.drawables, after.drawables, strict=True):
        assert (old.joint, old.joints.tolist()) == (new.joint, new.joints.tolist())
        for values in (lambda v: v.morphed({"Lift": 1}), lambda v: v.values("colors")):
            assert np.array_equal(values(old.vertices)[old.triangles], values(new.vertices)[new.triangles])


def test_an_atlas_is_always_the_same_bytes_and_can_be_packed_again():
    before, once, _ = packed(*CARRIED.values(), APART["many repeats"][0], size=1024)
    assert write_glb(atlas_asset(before, 1024)[0]) == write_glb(once)
    assert max(differences(once, atlas_asset(once, 1024)[0]).values()) < 1.5

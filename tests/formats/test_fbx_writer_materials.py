"""What Blender makes of the materials and UVs that Sprue writes to FBX."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from sprue.assets import Material, MorphTarget, Placement, Sampler, TextureRef
from sprue.core.png import encode_png
from sprue.formats.fbx_writer import fbx_losses, write_fbx
from sprue.formats.fbx_writer.maps import MapBaker
from sprue.formats.fbx_writer.uv_sets import uv_layout
from sprue.formats.images import decode_image
from tests.formats.written import arm, tetrahedron
from tests.peers import in_blender
from tests.support import write_tree

IMAGES = {
    name: encode_png(np.array([row], np.uint8))
    for name, row in {
        "paint.png": [(255, 188, 0), (0, 0, 255)],
        "leaf.png": [(10, 200, 10, 255), (10, 200, 10, 100)],
        "padded.png": [(10, 200, 10, 255)] * 2,
        "packed.png": [(1, 200, 100), (2, 50, 250)],
        "bumps.png": [(128, 128, 255), (200, 128, 230)],
        "grey.png": [(255, 255, 255), (60, 60, 60)],
    }.items()
}
HALF = 0.7353569830524495
"""The sRGB of half the light. As a level of an image it is 188, and that of a quarter is 137."""
SECOND_SET = np.array([[0.1, 0.2], [0.3, 0.4], [0.5, 0.6], [0.7, 0.9]])


def material(name="m", maps=None, **factors):
    refs = {own: TextureRef(ref) if isinstance(ref, str) else ref for own, ref in (maps or {}).items()}
    return Material(name, maps=tuple(sorted(refs.items())), **factors)


def mesh(*materials):
    drawable = tetrahedron("Skin", 5, [5], [np.eye(4)], materials)
    return replace(drawable, vertices=drawable.vertices.replace(uvs1=SECOND_SET))


def file_of(*materials):
    return write_fbx(replace(arm(), drawables=(mesh(*materials),), clips={}, images=IMAGES))


ALL_MAPS = {
    "base_color": "paint.png",
    "metallic_roughness": "packed.png",
    "normal": "bumps.png",
    "emissive": "paint.png",
}
MATERIALS = (
    Material("plain"),
    Material(
        "numbers", (HALF, 1, 0, 0.25), metallic=0.75, roughness=0.3, emissive=(0, 0.5, 1), emissive_strength=4
    ),
    material("mapped", ALL_MAPS, metallic=1, emissive=(1, 1, 1), emissive_strength=3, normal_scale=0.5),
    material(
        "scaled", ALL_MAPS, color=(HALF, HALF, 1, 0.4), metallic=0.5, roughness=0.2, emissive=(0.5, 0.5, 0)
    ),
    material("dull", ALL_MAPS, metallic=0),
    material("leaf", {"base_color": "leaf.png"}),
    material("faint", {"base_color": "leaf.png"}, color=(1, 1, 1, 0.4)),
    material("padded", {"base_color": "padded.png"}, color=(1, 1, 1, 0.5)),
    material("solid", {"base_color": "leaf.png"}, alpha="opaque", color=(1, 1, 1, 0.5)),
    material(
        "loose", {"base_color": "paint.png", "opacity": "grey.png", "roughness": "grey.png"}, roughness=0.2
    ),
    material("stencil", {"opacity": "grey.png"}, color=(1, HALF, 0, 1)),
    material(
        "tiled",
        {
            "base_color": TextureRef("paint.png", sampler=Sampler("clamp", "clamp")),
            "normal": TextureRef("bumps.png", Placement(scale=(4, 2))),
        },
    ),
)
FIRST, SECOND = Placement(), Placement(1)
DOUBLED, UNEVEN = Placement(scale=(2, 2)), Placement(scale=(2, 2.5))
TURNED = Placement(1, (0.25, 0.5), np.pi / 2, (2, 3))
PLACED = (
    material("turned", {"base_color": TextureRef("paint.png", TURNED), "normal": "bumps.png"}),
    material("straight", {"base_color": "paint.png"}),
)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    files = {"materials.fbx": file_of(*MATERIALS), "placed.fbx": file_of(*PLACED)}
    folder = write_tree(tmp_path_factory.mktemp("fbx"), files)
    return in_blender("fbx_in_blender.py", {str(folder / name): [] for name in files})


@pytest.fixture
def nodes(imported):
    return imported[0]["materials"]


def levels(socket, channel=0):
    return [pixel[channel] for pixel in socket["row"]]


def test_factors_arrive_with_linear_colours(nodes):
    found = nodes["numbers"]
    assert found["Base Color"] == pytest.approx([0.5, 1, 0, 1])
    assert [found[name] for name in ("Alpha", "Metallic", "Roughness")] == pytest.approx([0.25, 0.75, 0.3])
    assert (found["Emission"][:3], found["Emission Strength"]) == ([0, 0.5, 1], 4)
    plain = nodes["plain"]
    assert [plain[name] for name in ("Alpha", "Metallic", "Roughness", "Specular")] == [1, 0, 1, 0.5]
    assert plain["Emission"][:3] == [0, 0, 0]


def test_each_map_feeds_its_socket_and_the_packed_one_is_split(nodes):
    found = nodes["mapped"]
    assert found["Base Color"]["row"] == found["Emission"]["row"] == [[255, 188, 0, 255], [0, 0, 255, 255]]
    assert found["Roughness"]["row"] == [[200, 200, 200, 255], [50, 50, 50, 255]]
    assert found["Metallic"]["row"] == [[100, 100, 100, 255], [250, 250, 250, 255]]
    assert levels(found["Normal"]) == [128, 200]
    assert (found["Normal Strength"], found["Emission Strength"], found["Alpha"]) == (0.5, 3, 1)


def test_a_factor_beside_a_map_is_multiplied_into_it(nodes):
    found = nodes["scaled"]
    assert found["Base Color"]["row"] == [[188, 137, 0, 255], [0, 0, 255, 255]]
    assert found["Alpha"] == pytest.approx(0.4)
    assert found["Emission"]["row"] == [[188, 137, 0, 255], [0, 0, 0, 255]]
    assert (levels(found["Metallic"]), levels(found["Roughness"])) == ([50, 125], [40, 10])
    assert (nodes["dull"]["Metallic"], nodes["dull"]["Emission Strength"]) == (0, 0)
    assert levels(nodes["loose"]["Roughness"]) == [51, 12]


@pytest.mark.parametrize(
    ("name", "alphas"),
    [("leaf", [255, 100]), ("loose", [255, 60]), ("stencil", [255, 60]), ("faint", [102, 40])],
)
def test_opacity_is_the_colour_maps_alpha(nodes, name, alphas):
    assert (nodes[name]["Alpha"]["output"], levels(nodes[name]["Alpha"], 3)) == ("Alpha", alphas)


def test_an_opacity_map_alone_takes_the_colour(nodes):
    assert nodes["stencil"]["Base Color"]["row"][0] == [255, 188, 0, 255]


def test_an_alpha_channel_that_is_solid_does_not_hide_the_opacity(nodes):
    assert nodes["padded"]["Alpha"] == 0.5


def test_an_opaque_material_has_no_alpha(nodes):
    assert nodes["solid"]["Alpha"] == 1 and nodes["solid"]["Base Color"]["row"] == [[10, 200, 10, 255]] * 2


def test_clamping_and_tiling_are_the_textures_own(nodes):
    color, normal = nodes["tiled"]["Base Color"], nodes["tiled"]["Normal"]
    assert (color["extension"], normal["extension"]) == ("EXTEND", "REPEAT")
    assert normal["mapping"] == {"Location": [0, 0, 0], "Scale": [0.25, 0.5, 1]}  # Blender divides by it


def test_the_first_uvs_are_the_colour_maps_after_its_transform(imported):
    drawable = mesh(*PLACED)
    first, second = (uvs[drawable.triangles] for uvs in (drawable.positions[:, :2] / 2, SECOND_SET))
    u, v = second.T * np.array([2, 3])[:, None, None]
    turned = np.array([v + 0.25, 0.5 - u]).T  # by the matrices of KHR_texture_transform
    is_turned = (drawable.triangle_materials == 0)[:, None, None]
    expected = {"UVMap": np.where(is_turned, turned, first), "UVMap1": np.where(is_turned, first, second)}
    assert imported[1]["uvs"].keys() == expected.keys()
    for name, uvs in expected.items():
        assert np.allclose(imported[1]["uvs"][name], uvs.reshape(-1, 2) * (1, -1) + (0, 1), atol=1e-6)


@pytest.mark.parametrize(
    ("color", "normal", "wrap", "sets", "used"),
    [
        (FIRST, SECOND, "repeat", [FIRST, SECOND], (1, (1, 1))),
        (FIRST, TURNED, "repeat", [FIRST, TURNED], (1, (1, 1))),
        (SECOND, TURNED, "repeat", [SECOND, FIRST, TURNED], (2, (1, 1))),
        (TURNED, TURNED, "repeat", [TURNED, FIRST], (0, (1, 1))),
        (DOUBLED, Placement(scale=(8, 6)), "repeat", [DOUBLED, SECOND], (0, (4, 3))),
        # FBX scales V about the image's lower edge, so these would be shifted.
        (FIRST, UNEVEN, "repeat", [FIRST, SECOND, UNEVEN], (2, (1, 1))),
        (FIRST, DOUBLED, "clamp", [FIRST, SECOND, DOUBLED], (2, (1, 1))),
    ],
)
def test_a_map_that_lies_elsewhere_names_a_set_of_its_own(color, normal, wrap, sets, used):
    maps = {"base_color": TextureRef("a", color), "normal": TextureRef("b", normal, Sampler(wrap, wrap))}
    layout = uv_layout(material(maps=maps), mesh(Material()))
    assert layout.sets == sets and layout.maps == {"base_color": (0, (1, 1)), "normal": used}


def test_an_image_that_needs_no_change_is_embedded_as_it_is_and_once():
    data = file_of(MATERIALS[2], MATERIALS[5], *PLACED)
    assert [data.count(IMAGES[name]) for name in ("paint.png", "bumps.png", "leaf.png")] == [1, 1, 1]


def test_an_opacity_map_that_lies_elsewhere_stays_apart():
    apart = material(maps={"base_color": "paint.png", "opacity": TextureRef("grey.png", Placement(1))})
    assert MapBaker(IMAGES.get).baked(apart) == apart


def test_baking_twice_changes_nothing_more():
    baker = MapBaker(IMAGES.get)
    for once in map(baker.baked, MATERIALS):
        assert baker.baked(once) == once
        assert all(decode_image(baker.image(key), key).shape == (1, 2, 4) for key in once.texture_keys())


def test_what_is_written_is_no_loss():
    smooth = TextureRef("paint.png", TURNED, Sampler("clamp", "repeat", "linear", "linear_mipmap_linear"))
    kept = (*MATERIALS, *PLACED, material(maps={"base_color": smooth}))
    assert list(fbx_losses([mesh(each) for each in kept])) == []


@pytest.mark.parametrize(
    ("changes", "word"),
    [
        ({"double_sided": True}, "double-sided"),
        ({"alpha": "mask"}, "cut out"),
        ({"unlit": True}, "unlit"),
        ({"maps": (("occlusion", TextureRef("a", sampler=Sampler("mirror"))),)}, "occlusion"),
        ({"maps": (("normal", TextureRef("a", sampler=Sampler(wrap_v="mirror"))),)}, "mirrored"),
        ({"maps": (("base_color", TextureRef("a", sampler=Sampler(mag_filter="nearest"))),)}, "filters"),
        ({"maps": (("emissive", TextureRef("a", sampler=Sampler(min_filter="linear"))),)}, "filters"),
        (
            {
                "extensions": (("KHR_materials_sheen", "{}"),),
                "maps": (("extensions/KHR_materials_sheen/sheenColorTexture", TextureRef("a")),),
            },
            "KHR_materials_sheen",
        ),
    ],
)
def test_each_loss_is_reported_once_with_its_materials(changes, word):
    first, second = (msgspec.structs.replace(Material(name), **changes) for name in ("cloak", "hood"))
    (loss,) = fbx_losses([mesh(first, Material("skin")), mesh(second, first)])
    assert word in loss and "cloak" in loss and "hood" in loss and "skin" not in loss


def test_a_material_that_no_face_has_loses_nothing():
    assert list(fbx_losses([mesh(*MATERIALS[:4], Material(unlit=True))])) == []


def test_the_tangents_of_a_morph_target_are_a_loss():
    drawable, ones = mesh(Material()), np.ones((4, 3))
    targets = [
        MorphTarget.from_dense("Smile", {"positions": ones, "normals": ones, "tangents": 0 * ones}),
        MorphTarget.from_dense("Twist", {"positions": ones, "tangents": ones}),
    ]
    (loss,) = fbx_losses([replace(drawable, vertices=drawable.vertices.with_morphs(targets))])
    assert "tangents" in loss and "Twist" in loss and "Smile" not in loss

"""FBX materials, as each program writes them."""

import numpy as np
import pytest

from sprue.assets import Material
from sprue.assets.material import Sampler
from sprue.core.tree import FolderTree, MemoryTree
from sprue.formats import parse_assets
from sprue.formats.fbx_writer.records import Record, fields
from tests.cards import image
from tests.formats.fbx_files import ROOT, Fbx, corner_layer
from tests.formats.reading import HALF, close, map_keys, notes, read
from tests.support import CORPUS, needs_shared

BLENDER, OLD_BLENDER = (f"Blender (stable FBX IO) - {v} - 4.37.1" for v in ("3.4.1", "2.79 (sub 0)"))
UVS = np.array([[0, 0], [1, 0], [0, 1]])
PHYSICAL = {"3dsMax|ClassIDa": 0x3D6B1CEC, "3dsMax|ClassIDb": 0xDEADC001 - 2**32}


def painted(*layers, creator="", maps=None, **values):
    fbx = Fbx(creator=creator)
    node = fbx.node("Card", kind="Mesh")
    fbx.triangle(node, *layers)
    fbx.paint = fbx.material(node, **values)
    for target, file in (maps or {}).items():
        fbx.texture(fbx.paint, target, file)
    return fbx


def material_of(fbx):
    asset = read("a.fbx", fbx.binary())
    assert not asset.notes
    return asset.drawables[0].materials[0]


def uv_sets(*names):
    return [corner_layer("UV", "UV", UVS + 10 * n, n, name) for n, name in enumerate(names)]


@pytest.mark.parametrize(
    ("creator", "is_linear"),
    [(BLENDER, True), (OLD_BLENDER, True), ("Sprue linear", True), ("Sprue", False), ("FBX SDK", False)],
)
def test_colours_are_linear_from_blender_and_from_sprue_that_says_so(creator, is_linear):
    stored = (HALF if is_linear else 0.5, 0, 1)
    material = material_of(painted(creator=creator, DiffuseColor=stored, EmissiveColor=stored))
    close([*material.color, *material.emissive], [0.5, 0, 1, 1, HALF, 0, 1])


@pytest.mark.parametrize("creator", ["FBX SDK", OLD_BLENDER, "Sprue"])
def test_what_old_exporters_write_unasked_changes_nothing(creator):
    phong = {"Shininess": 50.0, "ReflectionFactor": 1.0, "SpecularColor": (1, 1, 1), "BumpFactor": 0.3}
    fbx = painted(creator=creator, EmissiveColor=(1, 1, 1), EmissiveFactor=0.0, DiffuseFactor=0.8, **phong)
    asset = read("a.fbx", fbx.binary())
    assert asset.drawables[0].materials[0] == Material("Paint")
    assert [note.code for note in asset.notes] == ["material-highlight-dropped"]


@pytest.mark.parametrize(
    ("values", "alpha"),
    [
        ({"TransparencyFactor": 0.6, "TransparentColor": (1, 1, 1)}, 0.4),
        ({"TransparencyFactor": 0.6}, 0.4),
        ({"TransparencyFactor": 1.0, "TransparentColor": (0.25, 0.25, 0.25)}, 0.75),
        ({"TransparencyFactor": 1.0, "TransparentColor": (0, 0, 0)}, 1),
        ({"TransparentColor": (1, 1, 1)}, 1),
        ({"TransparencyFactor": 0.6, "Opacity": 0.9}, 0.9),
    ],
)
def test_opacity_is_stated_or_is_what_transparency_leaves(values, alpha):
    close(material_of(painted(**values)).color[3], alpha)


def test_a_phong_materials_maps_replace_their_factors():
    maps = {"DiffuseColor": "c.png", "NormalMap": "b.png", "EmissiveColor": "e.png"}
    maps |= {"TransparentColor": "t.png", "AmbientColor": "wall_ao.png"}
    fbx = painted(maps=maps, EmissiveColor=(0, 0, 0), EmissiveFactor=3.0, Opacity=0.5, BumpFactor=0.25)
    material = material_of(fbx)
    names = "base_color", "normal", "emissive", "opacity", "occlusion"
    assert map_keys(material) == dict(zip(names, maps.values(), strict=True))
    assert (material.emissive, material.emissive_strength) == ((1, 1, 1), 3)
    assert (material.color, material.normal_scale) == ((1, 1, 1, 1), 0.25)


def test_sprues_own_factors_multiply_their_maps():
    maps = {"DiffuseColor": "c.png", "ReflectionFactor": "m.png"}
    material = material_of(
        painted(creator="Sprue linear", maps=maps, DiffuseColor=(HALF, 1, 1), ReflectionFactor=0.5)
    )
    close([*material.color, material.metallic], [0.5, 1, 1, 1, 0.5])


def test_the_colour_map_on_other_properties_is_only_the_colour_map():
    fbx = painted(
        maps=dict.fromkeys(["DiffuseColor", "TransparentColor", "AmbientColor"], "c.png"), Opacity=0.5
    )
    assert material_of(fbx) == Material("Paint").with_texture("c.png")  # its alpha replaces the opacity


def test_a_physical_material_has_metal_and_roughness():
    own = {"metalness": 0.75, "roughness": 0.25, "emit_color": (1, 0, 0), "emission": 2.0, "ao_map_on": 0}
    own |= {"cutout_map_on": 0, "coating": 1.0}
    values = PHYSICAL | {f"3dsMax|Parameters|{name}": value for name, value in own.items()}
    maps = {f"3dsMax|Parameters|{name}_map": f"{name}.png" for name in ("roughness", "cutout", "bump")}
    asset = read("a.fbx", painted(model="unknown", maps=maps, **values).binary())
    (material,) = asset.drawables[0].materials
    assert map_keys(material) == {"roughness": "roughness.png"}
    assert (material.metallic, material.roughness, material.emissive_strength) == (0.75, 1, 2)
    assert [note.message for note in asset.notes] == [
        "the 3dsMax|Parameters|bump_map map of 'Paint' is not read",
        "the clear coat of 'Paint' is not read",
    ]


@pytest.mark.parametrize(
    "target", ["SpecularColor", "Bump", "DisplacementColor", "Shininess", "AmbientColor"]
)
def test_a_map_without_a_place_is_noted_and_its_image_left_out(target):
    fbx = painted()
    fbx.texture(fbx.paint, target, "grey.png", image((90, 90, 90, 255)))
    asset = read("a.fbx", fbx.binary())
    assert notes(asset) == {"mesh-content-dropped": f"the {target} map of 'Paint' is not read"}
    assert not asset.images and not asset.drawables[0].materials[0].maps


@pytest.mark.parametrize(("file", "content"), [("wall_N.png", b""), ("b.png", image((128, 128, 255, 255)))])
def test_a_bump_map_holds_normals_by_its_name_or_its_colour(file, content):
    fbx = painted()
    fbx.texture(fbx.paint, "Bump", file, content)
    assert map_keys(material_of(fbx)) == {"normal": file}


def test_a_layered_texture_gives_its_first_layer_with_a_note():
    fbx = painted()
    layers = fbx.add("LayeredTexture", "", "", parent=fbx.paint, target="DiffuseColor")
    for file in ("under.png", "over.png"):
        fbx.texture(layers, "", file)
    asset = read("a.fbx", fbx.binary())
    assert asset.drawables[0].materials[0].texture == "under.png"
    assert "first layer of the DiffuseColor map of 'Paint'" in notes(asset)["mesh-content-dropped"]


def test_a_texture_is_scaled_turned_and_offset_with_v_upwards():
    fbx = painted(*uv_sets("map1"))
    place = {"Translation": (0.1, 0.2, 0), "Rotation": (0, 0, 90), "Scaling": (2, 3, 1)}
    fbx.texture(fbx.paint, "DiffuseColor", "c.png", WrapModeV=1, **place)
    (card,) = read("a.fbx", fbx.binary()).drawables
    close(card.uvs * (1, -1) + (0, 1), [[0.1, 0.2], [0.1, 2.2], [-2.9, 0.2]])
    assert card.materials[0].map("base_color").sampler == Sampler("repeat", "clamp")


@pytest.mark.parametrize("values", [{"UVSwap": 1}, {"Scaling": (np.nan, 1, 1)}, {"Rotation": (30, 0, 0)}])
def test_a_transform_that_is_not_read_is_noted(values):
    fbx = painted(*uv_sets("map1"))
    fbx.texture(fbx.paint, "DiffuseColor", "c.png", **values)
    asset = read("a.fbx", fbx.binary())
    assert "'c.png'" in notes(asset)["mesh-content-dropped"]
    close(asset.drawables[0].uvs, UVS * (1, -1) + (0, 1))


def test_each_mesh_finds_a_named_uv_set_among_its_own():
    fbx = painted(*uv_sets("Light", "Paint"))
    fbx.texture(fbx.paint, "DiffuseColor", "c.png", UVSet="Paint")
    for names in (["Paint", "Light"], ["map1"], [*"abc", "Paint"], [*"abcd", "Paint"]):
        fbx.triangle(node := fbx.node("Other", kind="Mesh"), *uv_sets(*names))
        fbx.connect(fbx.paint, node)
    asset = read("a.fbx", fbx.binary())
    assert [card.uvs[0, 0] for card in asset.drawables] == [10, 0, 0, 30, 0]
    assert "the UV set 'Paint' of 'c.png'" in notes(asset)["mesh-content-dropped"]


def test_tangents_are_those_of_the_normal_maps_set():
    layers = [corner_layer("Normal", "Normals", [[0, 0, 1]] * 3), *uv_sets("First", "Second")]
    for number, (along, across) in enumerate([([1, 0, 0], [0, 1, 0]), ([0, 1, 0], [1, 0, 0])]):
        layers += [corner_layer("Tangent", "Tangents", [along] * 3, number)]
        layers += [corner_layer("Binormal", "Binormals", [across] * 3, number)]
        kinds = [
            fields(Type=f"LayerElement{kind}", TypedIndex=number) for kind in ("UV", "Tangent", "Binormal")
        ]
        layers += [Record("Layer", (number,), [Record("LayerElement", (), kind) for kind in kinds])]
    for name, tangent in (("First", [1, 0, 0, 1]), ("Second", [0, 1, 0, -1])):
        fbx = painted(*layers)
        fbx.texture(fbx.paint, "NormalMap", "n.png", UVSet=name)
        close(read("a.fbx", fbx.binary()).drawables[0].vertices.values("tangents"), [tangent] * 3)


def test_maps_that_are_packed_together_but_lie_apart_are_noted():
    fbx = painted(maps={"DiffuseColor": "c.png"})
    fbx.texture(fbx.paint, "TransparentColor", "t.png", Scaling=(2, 2, 1))
    assert "opacity map of 'Paint' takes" in notes(read("a.fbx", fbx.binary()))["mesh-content-dropped"]


def test_the_engine_has_only_the_colour_map_on_the_first_set():
    fbx = painted(*uv_sets("Light", "Paint"), creator=BLENDER, maps={"NormalMap": "n.png"}, Shininess=25.0)
    fbx.texture(fbx.paint, "DiffuseColor", "c.png", UVSet="Paint", Scaling=(2, 2, 1), WrapModeU=1)
    files = {"a.fbx": fbx.binary()}
    asset = parse_assets(files, MemoryTree(files), as_engine=True)["a.fbx"]
    assert asset.drawables[0].materials == (Material("Paint").with_texture("c.png"),)
    assert "uvs1" not in asset.drawables[0].vertices.attributes
    assert [note.code for note in asset.notes] == ["mesh-content-dropped"] * 3


@needs_shared
def test_mayas_and_blenders_textured_cubes():
    paths = "maya_textured_cube_7500_binary.fbx", "blender_293_embedded_textures_7400_binary.fbx"
    maya, blender = parse_assets(paths, FolderTree(CORPUS / "fbx")).values()
    assert [*map_keys(maya.drawables[0].materials[0])] == ["base_color", "emissive", "opacity"]
    unread = [note.message.split()[1] for note in maya.notes if note.code == "mesh-content-dropped"]
    assert unread == ["AmbientColor", "ReflectionColor", "SpecularColor"]
    keys = map_keys(blender.drawables[0].materials[0])
    assert [*keys] == ["base_color", "emissive", "metallic", "opacity", "roughness"]
    assert set(blender.images) == set(keys.values()) and "mesh-content-dropped" not in notes(blender)


def test_custom_properties_are_noted_except_the_tools_own():
    fbx = painted()
    names = "HitPoints", "MaxHandle", "mr|displacement"
    custom = [Record("P", (name, "double", "Number", "A+U", 3.0)) for name in names]
    fbx.add("Model", "Spawn", "Null", Record("Properties70", (), custom), parent=ROOT)
    said = notes(read("a.fbx", fbx.binary()))
    assert said == {"mesh-extras-dropped": "these custom properties are not read: 'HitPoints'"}

"""Materials, from a glTF file to a GLB. What is expected is the source's own JSON, or the specification's."""

import copy
import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import sprue
from sprue.assets import Placement, Sampler
from sprue.formats.gltf_writer import write_glb
from sprue.formats.images import decode_image
from tests.exporting.reading import gltf_json, read_back
from tests.formats.gltf_files import COLORS, Gltf
from tests.formats.reading import close, notes, read, refusal
from tests.peers import validate_gltf
from tests.support import CORPUS, needs_shared, run_sprue, write_tree

MOVED = {"KHR_texture_transform": {"offset": [0.5, 0.25], "rotation": 1.5, "scale": [2, 3]}}
WHOLE = {
    "name": "Whole",
    "pbrMetallicRoughness": {
        "baseColorFactor": [1, 0, 1, 0.5],
        "metallicFactor": 0.25,
        "roughnessFactor": 0.75,
        "baseColorTexture": {"index": 0, "extensions": MOVED},
        "metallicRoughnessTexture": {"index": 1, "texCoord": 1},
    },
    "normalTexture": {"index": 2, "scale": -2},
    "occlusionTexture": {"index": 1, "texCoord": 3, "strength": 0.5},
    "emissiveTexture": {"index": 0, "texCoord": 2},
    "emissiveFactor": [1, 0.5, 0],
    "alphaMode": "MASK",
    "alphaCutoff": 0.25,
    "doubleSided": True,
    "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
}
COATED = {
    "KHR_materials_clearcoat": {
        "clearcoatFactor": 0.5,
        "clearcoatNormalTexture": {"index": 2, "scale": 3, "texCoord": 1, "extensions": MOVED},
    },
    "KHR_materials_ior": {"ior": 1.25},
}
TOON = {"VRMC_materials_mtoon": {"specVersion": "1.0", "shadingShiftTexture": {"index": 2, "scale": 0.5}}}
LAYERED = {"ACME_layers": {"layers": [{"gain": 2, "mask/map": {"index": 2}}], "textures": [{"index": 1}]}}
SETS = {f"TEXCOORD_{n}": [(n, 0), (n, 1), (0, n)] for n in range(1, 7)}


def card(material, **changes):
    """A triangle that has every UV set."""
    return read("a.gltf", Gltf().primitive(copy.deepcopy(material), **SETS).text(**changes))


def material_of(asset):
    return asset.drawables[0].materials[0]


def with_material(asset, material):
    return replace(asset, drawables=(replace(asset.drawables[0], materials=(material,)),))


def written(asset):
    """The JSON of the asset's material in a GLB, with each texture's index as it is in `Gltf`."""
    document, images = gltf_json(data := write_glb(asset)), read_back(data).images

    def as_in_source(item):
        if "index" not in item:
            return item
        name = document["images"][document["textures"][item["index"]]["source"]]["name"]
        return item | {"index": COLORS.index(tuple(decode_image(images[name], name)[0, 0, :3]))}

    return json.loads(json.dumps(document["materials"][0]), object_hook=as_in_source)


def test_every_map_and_factor_is_read():
    material = material_of(card(WHOLE))
    assert {name: (ref.key, ref.placement) for name, ref in material.maps} == {
        "base_color": ("i0.png", Placement(0, (0.5, 0.25), 1.5, (2, 3))),
        "metallic_roughness": ("i1.png", Placement(1)),
        "normal": ("i2.png", Placement(0)),
        "occlusion": ("i1.png", Placement(3)),
        "emissive": ("i0.png", Placement(2)),
    }
    assert (material.metallic, material.roughness, material.emissive) == (0.25, 0.75, (1, 0.5, 0))
    assert (material.normal_scale, material.occlusion_strength, material.emissive_strength) == (-2, 0.5, 8)


def test_every_map_and_factor_is_written_with_its_uv_set():
    asset = card(WHOLE)
    assert written(asset) == WHOLE
    (back,) = read_back(write_glb(asset)).drawables
    for number, name in enumerate(("metallic_roughness", "emissive", "occlusion"), 1):
        close(back.map_uvs(name), SETS[f"TEXCOORD_{number}"])


@pytest.mark.parametrize(
    ("source", "sampler"),
    [
        ({"wrapS": 33071, "wrapT": 33648}, Sampler("clamp", "mirror")),
        ({"magFilter": 9728, "minFilter": 9728}, Sampler(mag_filter="nearest", min_filter="nearest")),
        (
            {"magFilter": 9729, "minFilter": 9984},
            Sampler("repeat", "repeat", "linear", "nearest_mipmap_nearest"),
        ),
        ({"minFilter": 9985}, Sampler(min_filter="linear_mipmap_nearest")),
        ({"minFilter": 9986}, Sampler(min_filter="nearest_mipmap_linear")),
        ({"minFilter": 9987}, Sampler(min_filter="linear_mipmap_linear")),
    ],
)
def test_samplers_come_out_again(source, sampler):
    material = {"emissiveTexture": {"index": 0}, "normalTexture": {"index": 1}}
    asset = card(material, samplers=[source], textures=[{"source": 0, "sampler": 0}, {"source": 0}])
    assert [ref.sampler for _, ref in material_of(asset).maps] == [sampler, Sampler()]
    document = gltf_json(write_glb(asset))
    assert document["samplers"] == [{"wrapS": 10497, "wrapT": 10497} | source]
    assert (len(document["textures"]), len(document["images"])) == (2, 1)


def test_a_transform_may_choose_the_uv_set():
    use = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"texCoord": 2}}}
    assert written(card({"emissiveTexture": use}))["emissiveTexture"] == {"index": 0, "texCoord": 2}


def test_a_map_on_a_far_uv_set_takes_the_place_of_one_that_no_map_uses():
    asset = card(
        {"normalTexture": {"index": 0, "texCoord": 6}, "emissiveTexture": {"index": 0, "texCoord": 3}}
    )
    (back,) = read_back(write_glb(asset)).drawables
    close(back.map_uvs("normal"), SETS["TEXCOORD_6"])
    close(back.map_uvs("emissive"), SETS["TEXCOORD_3"])
    assert notes(asset)["mesh-extras-dropped"].endswith("'TEXCOORD_2', 'TEXCOORD_4', 'TEXCOORD_5'")


def test_a_map_on_a_fifth_uv_set_is_dropped_with_a_note():
    asset = card(WHOLE | {"normalTexture": {"index": 0, "texCoord": 4}})
    assert material_of(asset).map("normal") is None
    assert "the normalTexture of 'Whole' is not read" in notes(asset)["mesh-content-dropped"]


def test_a_glow_past_1_becomes_its_strength():
    material = material_of(card({"emissiveFactor": [4, 2, 0]}))
    assert (material.emissive, material.emissive_strength) == ((1, 0.5, 0), 4)


def test_unlit_is_kept_with_no_note():
    names = ["KHR_materials_unlit"]
    source = Gltf().primitive({"extensions": {names[0]: {}}})
    asset = read("a.gltf", source.text(extensionsUsed=names, extensionsRequired=names))
    assert material_of(asset).unlit and not asset.notes
    assert (
        written(asset)["extensions"] == {names[0]: {}}
        and gltf_json(write_glb(asset))["extensionsUsed"] == names
    )


@pytest.mark.parametrize("extensions", [COATED, TOON, LAYERED], ids=["Khronos's", "MToon", "in lists"])
def test_other_extensions_travel_untouched_with_their_textures(extensions):
    asset = card({"extensions": extensions}, extensionsUsed=[*extensions])
    assert written(asset)["extensions"] == extensions
    assert {*extensions} <= {*gltf_json(write_glb(asset))["extensionsUsed"]}
    assert repr(min(extensions)) in notes(asset)["material-not-drawn"]
    assert not any("extensions" in note.message for note in asset.notes if note.code.endswith("-dropped"))


def test_an_extension_within_another_is_declared():
    asset = card({"extensions": {"ACME_outer": {"extensions": {"ACME_inner": {"gain": 1}}}}})
    assert gltf_json(write_glb(asset))["extensionsUsed"] == ["ACME_inner", "ACME_outer"]


def test_an_extension_does_not_refer_to_a_texture_that_was_lost():
    asset = card({"extensions": COATED})
    bare = with_material(asset, material_of(asset).with_keys(lambda _: None))
    assert written(bare)["extensions"]["KHR_materials_clearcoat"] == {"clearcoatFactor": 0.5}


@pytest.mark.parametrize(
    ("name", "body", "root"),
    [
        ("MSFT_lod", {"ids": [1, 2]}, {}),
        ("ACME_table", {"rows": {"bufferView": 0}}, {}),
        ("ACME_deep", json.loads('{"a":' * 40 + "{}" + "}" * 40), {}),
        ("ACME_glaze", {"glazeTexture": 1}, {}),
        ("NV_materials_mdl", {"functionCall": 0}, {"NV_materials_mdl": {"functionCalls": [{}]}}),
    ],
)
def test_an_extension_that_refers_to_the_rest_of_its_file_is_noted_and_not_written(name, body, root):
    asset = card({"extensions": {name: body}}, extensions=root)
    assert repr(name) in notes(asset)["mesh-content-dropped"] and "extensions" not in written(asset)


@pytest.mark.parametrize(
    "name",
    ["KHR_materials_transmission", "KHR_materials_variants", "VRMC_materials_mtoon", "KHR_lights_punctual"],
)
def test_a_file_that_requires_only_shading_loads_with_a_note(name):
    asset = read("a.gltf", Gltf().primitive().text(extensionsRequired=[name]))
    assert asset.triangle_count == 1 and repr(name) in asset.notes[0].message


def test_check_warns_of_what_is_not_drawn_and_export_does_not_call_it_lost(tmp_path):
    glass = Gltf().primitive({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})
    write_tree(tmp_path, {"a.gltf": glass.text(extensionsUsed=["KHR_materials_transmission"])})
    assert "warning[material-not-drawn]" in run_sprue("check", tmp_path / "a.gltf").stdout
    assert not sprue.export(sprue.open(tmp_path).instance("a.gltf"), tmp_path / "out.glb").diagnostics


def test_specular_glossiness_follows_a_new_base_colour_and_map():
    name = "KHR_materials_pbrSpecularGlossiness"
    rest = {"glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 1}}
    body = rest | {"diffuseFactor": [1, 0, 0, 1], "diffuseTexture": {"index": 0, "texCoord": 1}}
    asset = card({"extensions": {name: body}})
    assert written(asset)["extensions"] == {name: body}

    dyed = msgspec.structs.replace(material_of(asset).with_texture("i2.png"), color=(0.0, 1.0, 0.0, 1.0))
    images = asset.images | card(WHOLE).images
    out = written(replace(with_material(asset, dyed), images=images))
    use = {"index": 2, "texCoord": 1}
    assert out["extensions"] == {name: rest | {"diffuseFactor": [0, 1, 0, 1], "diffuseTexture": use}}
    assert out["pbrMetallicRoughness"]["baseColorTexture"] == use


@pytest.mark.parametrize(
    ("image", "words"),
    [
        ({"uri": "data:;base64,A"}, "not valid Base64"),
        ({"bufferView": 99}, "buffer view 99"),
        ({"uri": "https://example.invalid/a.png"}, "on the network"),
        ({}, "neither a URI nor a buffer view"),
    ],
)
def test_a_broken_image_stops_the_file_only_as_its_base_colour(image, words):
    asset = card(
        {"name": "Lamp", "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}, images=[image]
    )
    assert material_of(asset).maps == () and material_of(asset).emissive == (0, 0, 0)
    note = notes(asset)["mesh-content-dropped"]
    assert "the emissiveTexture of 'Lamp'" in note and words in note
    source = Gltf().primitive({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
    assert words in refusal("a.gltf", source.text(images=[image]))


@pytest.mark.parametrize(
    "material", [{"alphaCutoff": "NaN"}, {"normalTexture": {"index": 0, "scale": 1e300}}]
)
def test_an_impossible_factor_is_refused_with_its_material(material):
    assert "'Tin'" in refusal("a.gltf", Gltf().primitive(material | {"name": "Tin"}).text())


def test_too_many_maps_are_refused():
    source = Gltf().primitive({"extensions": {"ACME_x": {"textures": [{"index": 0}] * 65}}})
    assert "maps of one material" in refusal("a.gltf", source.text())


def test_the_validator_finds_nothing_in_any_of_these(tmp_path):
    lacking = read("a.gltf", Gltf().primitive({"emissiveTexture": {"index": 0, "texCoord": 2}}).text())
    coat = {"KHR_materials_clearcoat": {"clearcoatNormalTexture": {"index": 2}}}
    assets = [card(WHOLE), card(WHOLE | {"extensions": coat}), card({"extensions": TOON}), lacking]
    files = {f"{n}.glb": write_glb(asset) for n, asset in enumerate(assets)}
    assert validate_gltf(*(write_tree(tmp_path, files) / name for name in files), severity=1) == []


def test_normal_maps_that_lie_differently_get_no_shared_tangents():
    document = gltf_json(write_glb(card({"normalTexture": {"index": 0}, "extensions": COATED})))
    assert "TANGENT" not in document["meshes"][0]["primitives"][0]["attributes"]


@needs_shared
def test_the_khronos_samples_keep_their_materials_and_gain_no_warning(tmp_path):
    sources = sorted((CORPUS / "khronos").glob("*.glb"))
    for source in sources:
        asset = sprue.read_asset(source)
        (tmp_path / source.name).write_bytes(write_glb(asset))
        back = sprue.read_asset(tmp_path / source.name)
        for ours, theirs in zip(sorted(asset.drawables, key=lambda d: d.joint), back.drawables, strict=True):
            for a, b in zip(ours.materials, theirs.materials, strict=True):
                np.testing.assert_allclose(a.color, b.color, atol=1e-6)
                b = msgspec.structs.replace(b, color=a.color)
                assert a.with_keys(asset.images.get) == b.with_keys(back.images.get)
    found = validate_gltf(*sources, *tmp_path.iterdir(), severity=1)
    kinds = [
        {(m["file"].rpartition("/")[2], m["code"]) for m in found if (str(tmp_path) in m["file"]) == new}
        for new in (False, True)
    ]
    assert len(sources) > 5 and kinds[1] <= kinds[0]

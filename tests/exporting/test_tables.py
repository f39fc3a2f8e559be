"""What a glTF file holds comes out again: its tangents and factors, and whatever gets a row in a table."""

import numpy as np
import pytest

import sprue
from sprue.api.bake import bake
from sprue.api.export import encode
from sprue.assets import ATTRIBUTES, MAPS, Attribute
from tests.exporting.reading import assert_plays_alike, gltf_json, read_back
from tests.formats.test_gltf import accessor, document
from tests.formats.written import image
from tests.peers import validate_gltf
from tests.support import run_sprue, write_tree

RED, GREEN = image("PNG", (255, 0, 0)), image("PNG", (0, 255, 0))
BALL = "o Ball\nv -.5 0 0\nv .5 0 0\nv 0 .5 0\nv 0 -.5 0\nf 1 2 3\nf 1 2 4\n"
"""As a cut, a sphere of radius 0.5 about the origin."""


def sail(material=None, **attributes):
    """The triangle (0, 0, 0), (1, 0, 0), (0, 1, 0), facing +Z, with three rows of each further attribute."""
    arrays = {"NORMAL": [(0, 0, 1)] * 3, "TEXCOORD_0": [(0, 0), (1, 0), (0, 1)]} | attributes
    extra, accessors = b"", []
    for rows in arrays.values():
        accessors.append(accessor(3, f"VEC{len(rows[0])}", byteOffset=len(extra)))
        extra += np.array(rows, "<f4").tobytes()
    return document(
        {"attributes": {"POSITION": 0} | {name: n for n, name in enumerate(arrays, 2)}, "material": 0},
        accessors=accessors,
        extra=extra,
        materials=[material or {}],
        textures=[{"source": 0}, {"source": 1}],
        images=[{"uri": "red.png"}, {"uri": "green.png"}],
    )


def opened(folder, **files):
    named = {name.replace("_", "."): content for name, content in files.items()}
    return sprue.open(write_tree(folder, named | {"red.png": RED, "green.png": GREEN, "ball.obj": BALL}))


def codes(report):
    return [diagnostic.code for diagnostic in report.diagnostics]


@pytest.fixture
def made_up(monkeypatch):
    """One row in each table, and nothing else."""
    monkeypatch.setitem(ATTRIBUTES, "wind", Attribute("_WIND", (7, 7), on_split="lerp"))
    monkeypatch.setitem(MAPS, "rust", "extensions/EXT_rust/rustTexture")


def rusty(texture):
    return {"extensions": {"EXT_rust": {"rustTexture": {"index": texture}}}}


def test_a_made_up_attribute_and_map_survive_read_bake_pack_cut_batch_and_export(made_up, tmp_path):
    opened(
        tmp_path / "source",
        windy_gltf=sail(rusty(1), _WIND=[(0, 0), (10, 0), (0, 20)]),
        calm_gltf=sail(rusty(1)),
        flag_fo3d="Model windy.gltf\nCut ball.obj 0 All - - -\nLayer 1 Value 1 Attach calm.gltf Link Sail",
    )
    bake(tmp_path / "source", tmp_path / "baked", workers=1)
    flag = sprue.open(tmp_path / "baked").instance("flag.fo3d", {1: 1})

    # The cut takes the corner at the origin, and adds a vertex half way along each of its edges.
    expected = {(1, 0, 10, 0), (0, 1, 0, 20), (0.5, 0, 5, 0), (0, 0.5, 0, 10)}
    expected |= {(0, 0, 7, 7), (1, 0, 7, 7), (0, 1, 7, 7)}  # the attachment has none, so the row's default
    (batch,) = flag.batches
    rows = np.hstack([batch.positions[:, :2], batch.geometry.attributes["wind"]])
    assert set(map(tuple, rows.tolist())) == expected
    assert [span.material.texture_keys() for span in batch.ranges] == [["green.png"]] * 2

    report = encode(flag)
    json, asset = gltf_json(report.data), read_back(report.data)
    assert "_WIND" in json["meshes"][0]["primitives"][0]["attributes"] and codes(report) == []
    assert json["materials"][0]["extensions"] == rusty(0)["extensions"]
    assert json["extensionsUsed"] == ["EXT_rust"] and [*asset.images.values()] == [GREEN]
    (mesh,) = asset.drawables
    rows = np.hstack([mesh.positions[:, :2], mesh.vertices.attributes["wind"]])
    assert set(map(tuple, rows.tolist())) == expected

    said = [diagnostic.message for diagnostic in encode(flag, ".fbx").diagnostics]
    assert "no place for EXT_rust" in said[-2] and said[-1].endswith("FBX: wind")


def test_materials_whose_maps_differ_do_not_share_a_batch(made_up, tmp_path):
    attach = "".join(f" Attach {name}.gltf Link Sail" for name in "bac")
    files = {"a_gltf": sail(rusty(0)), "b_gltf": sail(rusty(1)), "c_gltf": sail()}
    library = opened(tmp_path, m_fo3d=f"Model a.gltf\nLayer 1 Value 1{attach}", **files)
    batches = library.instance("m.fo3d", {1: 1}).batches
    assert [[span.part for span in batch.ranges] for batch in batches] == [[0, 2], [1], [3]]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("link", ["RotZ 30", "ScaleX -1"])
def test_the_files_tangents_are_exported_and_generated_ones_are_not(tmp_path, suffix, link):
    library = opened(
        tmp_path,
        own_gltf=sail(TANGENT=[(0, 1, 0, -1)] * 3),
        none_gltf=sail(),
        m_fo3d=f"Model none.gltf\nLayer 1 Value 1 Attach own.gltf Link Sail MoveX 5 {link}",
    )
    asset = read_back(encode(library.instance("m.fo3d", {1: 1}), suffix).data, suffix)
    assert_plays_alike(lambda: library.instance("m.fo3d", {1: 1}), asset)
    turned = (-0.5, 0.75**0.5, 0, -1) if link == "RotZ 30" else (0, 1, 0, 1)
    tangents = asset.drawables[0].vertices.attributes["tangents"]
    np.testing.assert_allclose(tangents, [(0, 0, 0, 0)] * 3 + [turned] * 3, atol=1e-6)
    bare = read_back(encode(library.instance("none.gltf"), suffix).data, suffix)
    assert "tangents" not in bare.drawables[0].vertices.attributes


def test_faces_with_and_without_tangents_make_a_valid_glb(tmp_path):
    text = "Model none.gltf\nLayer 1 Value 1 Attach own.gltf Link Sail"
    library = opened(tmp_path, own_gltf=sail(TANGENT=[(0, 1, 0, -1)] * 3), none_gltf=sail(), m_fo3d=text)
    data = encode(library.instance("m.fo3d", {1: 1})).data
    primitives = gltf_json(data)["meshes"][0]["primitives"]
    assert ["TANGENT" in primitive["attributes"] for primitive in primitives] == [False, True]
    assert validate_gltf(write_tree(tmp_path, {"out.glb": data}) / "out.glb") == []


def pbr(**factors):
    return {"pbrMetallicRoughness": factors}


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        (
            pbr(metallicFactor=0.75, roughnessFactor=0.1) | {"emissiveFactor": [1, 0.5, 0]},
            (0.75, 0.1, [1, 0.5, 0]),
        ),
        (pbr(roughnessFactor=0.1), (1, 0.1, None)),
        (pbr(metallicFactor=9, roughnessFactor=-1), (1, 0, None)),
        (pbr(baseColorFactor=[1, 0, 0, 1]), (1, None, None)),
        (pbr(baseColorTexture={"index": 0}), (1, None, None)),
        ({"emissiveFactor": [1, 0.5, 0]}, (1, None, [1, 0.5, 0])),
        (pbr(baseColorFactor=[1, 0, 0, 1]) | {"extensions": {"KHR_materials_unlit": {}}}, (0, None, None)),
        ({}, (0, None, None)),
        (pbr(metallicFactor=1, metallicRoughnessTexture={"index": 9}), (0, None, None)),
        (
            pbr(metallicFactor=0) | {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 9}},
            (0, None, None),
        ),
    ],
    ids=[
        "all",
        "glTF's default metal",
        "out of range",
        "only a colour",
        "only a map",
        "only a glow",
        "unlit",
        "none",
        "metal of a lost map",
        "glow of a lost map",
    ],
)
def test_factors_reach_a_glb_and_an_fbx(tmp_path, material, expected):
    instance = opened(tmp_path, a_gltf=sail(material)).instance("a.gltf")
    (written,) = gltf_json(encode(instance).data)["materials"]
    surface = written["pbrMetallicRoughness"]
    assert (
        surface["metallicFactor"],
        surface.get("roughnessFactor"),
        written.get("emissiveFactor"),
    ) == expected
    (again,) = read_back(encode(instance, ".fbx").data, ".fbx").drawables[0].materials
    metallic, roughness, emissive = expected
    stated = [metallic, 1 if roughness is None else roughness, *(emissive or [0, 0, 0])]
    assert [again.metallic, again.roughness, *again.emissive] == pytest.approx(stated, abs=1e-6)


@pytest.mark.parametrize("dialect", ["standard", "legacy"])
def test_a_dropped_map_is_a_warning_of_check_and_of_export(tmp_path, dialect):
    library = opened(
        tmp_path, a_gltf=sail({"name": "Cloth", "normalTexture": {"index": 9}}), a_fo3d="Model a.gltf"
    )
    done = run_sprue("check", tmp_path, "--dialect", dialect)
    assert done.returncode == 0 and "warning[mesh-content-dropped]" in done.stdout
    assert "the normalTexture of 'Cloth' is not read" in done.stdout
    assert codes(encode(library.instance("a.fo3d"))) == ["export-not-read"]

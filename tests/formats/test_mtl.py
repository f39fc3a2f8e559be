"""MTL materials."""

import pytest

from sprue.assets import Material
from sprue.assets.material import Sampler
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from tests.cards import image
from tests.formats.reading import HALF, close, map_keys, notes, read, saved_every_way

CARD = "mtllib a.mtl\nusemtl M\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
BLENDER = "# Blender 3.4.1 MTL File: 'None'\n"
IMAGES = {"blue.png": image((128, 128, 255, 255)), "grey.png": image((128, 128, 128, 255))}


def card(lines, header="", obj_header=""):
    return read("a.obj", obj_header + CARD, {"a.mtl": f"{header}newmtl M\n{lines}\n".encode(), **IMAGES})


def material_of(*arguments):
    asset = card(*arguments)
    assert not asset.notes
    return asset.drawables[0].materials[0]


@pytest.mark.parametrize(("header", "stored"), [(BLENDER, HALF), ("", 0.5), ("# made with Blender\n", 0.5)])
def test_blenders_colours_are_linear(header, stored):
    material = material_of(f"Kd {stored} 0 1\nKe {stored} 0 1", header)
    close([*material.color, *material.emissive], [0.5, 0, 1, 1, HALF, 0, 1])


@saved_every_way
def test_text_as_people_save_it(save):
    text = f"{BLENDER}# comment\nnewmtl M\nKd {HALF} 0 1\nNs 250\nmap_Bump -bm 0.5 -s 2 2 1 b.png\n"
    (material,) = read("a.obj", CARD, {"a.mtl": save(text)}).drawables[0].materials
    close([material.color[0], material.roughness, material.normal_scale], [0.5, 0.5, 0.5])
    assert map_keys(material) == {"normal": "b.png"}


def test_a_phong_material_stays_matt_and_only_its_highlight_is_noted():
    lines = "Ns 96,0\nKa 1 1 1\nKs 1 1 1\nKe 0 0 0\nNi 1.5\nTf 1 1 1\nillum 3\nmap_Ka c.png\nmap_Kd c.png"
    asset = card(lines + "\nmap_d c.png\nmap_Ks")
    assert asset.drawables[0].materials[0] == Material("M").with_texture("c.png")
    assert [note.code for note in asset.notes] == ["material-highlight-dropped"]


@pytest.mark.parametrize(
    ("version", "shininess", "factors"),
    [("2.79 (sub 0)", 96, (0, 1)), ("2.93.1", 225, (0.25, 0.5)), ("3.4.1", 250, (0.25, 0.5))],
)
def test_blenders_shininess_is_read_by_its_version(version, shininess, factors):
    headers = "# Blender MTL File: 'kit 1.5.blend'\n", f"# Blender v{version} OBJ File: ''\n"
    material = material_of(f"Ns {shininess}\nKa 0.25 0.25 0.25\nillum 3", *headers)
    close([material.metallic, material.roughness], factors)


def test_the_pbr_words_and_their_maps():
    maps = "map_Pr r.png\nmap_Pm m.png\nmap_Ke e.png\nnorm -bm 2 b.png\nmap_d d.png\nmap_Ka wall_AO.png"
    material = material_of(f"Pr 0.5\nPm 0\nKe 0 0 0\nd 0.5\n{maps}")
    names = "roughness", "metallic", "emissive", "normal", "opacity", "occlusion"
    assert map_keys(material) == dict(
        zip(names, (line.split()[-1] for line in maps.split("\n")), strict=True)
    )
    assert (material.roughness, material.metallic, material.emissive) == (0.5, 1, (1, 1, 1))
    assert (material.color[3], material.normal_scale) == (0.5, 2)


def test_one_image_for_metal_and_roughness_is_packed_already():
    material = material_of("map_Pr -imfchan g orm.png\nmap_Pm -imfchan b orm.png\nmap_ao -imfchan r orm.png")
    assert map_keys(material) == {"metallic_roughness": "orm.png", "occlusion": "orm.png"}


@pytest.mark.parametrize(
    ("options", "uvs"),
    [
        ("-s 2 3 1 -o 0.1 0.2 0", [[0.1, 0.2], [2.1, 0.2], [0.1, 3.2]]),
        ("-o .5 -s 2", [[0.5, 0], [2.5, 0], [0.5, 1]]),
    ],
)
def test_a_map_is_scaled_then_offset_with_v_upwards(options, uvs):
    asset = card(f"map_Kd {options} -clamp on 2 planks.png")
    close(asset.drawables[0].uvs * (1, -1) + (0, 1), uvs)
    texture = asset.drawables[0].materials[0].map("base_color")
    assert (texture.key, texture.sampler, asset.notes) == ("2 planks.png", Sampler("clamp", "clamp"), ())


@pytest.mark.parametrize(("file", "header"), [("blue.png", ""), ("wall_ddn.tga", ""), ("grey.png", BLENDER)])
def test_a_bump_map_holds_normals_by_its_colour_its_name_or_its_writer(file, header):
    assert map_keys(material_of(f"map_Bump {file}\nbump {file}", header)) == {"normal": file}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("bump grey.png", "the bump map of 'M'"),
        ("map_Bump absent.png", "the map_Bump map of 'M'"),
        ("norm a.png\nbump blue.png", "the bump map of 'M'"),
        ("map_Ks s.png", "map_Ks"),
        ("map_Ns s.png", "map_Ns"),
        ("map_Ka a.png", "map_Ka"),
        ("refl -type sphere sky.png", "refl"),
        ("disp h.png", "disp"),
        ("Pc 1", "clear coat"),
        ("map_Kd -mm 0.2 1 c.png", "-mm of 'c.png'"),
        ("map_Kd -s 1e999 c.png", "-s of 'c.png'"),
        ("map_Pr -imfchan r c.png", "-imfchan"),
    ],
)
def test_what_has_no_place_is_noted(line, words):
    assert words in notes(card(line))["mesh-content-dropped"]


def test_a_material_that_no_face_uses_gets_no_note():
    assert material_of("newmtl Unused\nmap_Ks s.png") == Material("M")


def test_a_faulty_line_of_a_secondary_factor_costs_only_that_factor():
    asset = card("Kd 1 0 0\nKe spectral lamp.rfl\nPm nan\nPr -3")
    assert [note.message for note in asset.notes] == [
        f"a.mtl has a faulty `{keyword}` line in 'M', which is left out" for keyword in ("Ke", "Pm")
    ]
    assert asset.drawables[0].materials == (Material("M", (1, 0, 0, 1), roughness=0),)


def test_the_engine_is_not_shown_secondary_maps():
    files = {"a.obj": CARD.encode(), "a.mtl": b"newmtl M\nnorm n.png\nPm 1\n"}
    asset = parse_assets(["a.obj"], MemoryTree(files), as_engine=True)["a.obj"]
    assert asset.drawables[0].materials == (Material("M"),) and "mesh-content-dropped" in notes(asset)

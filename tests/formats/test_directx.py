import struct

import numpy as np
import pytest

from fuzz import oddities
from fuzz.samples import X, flag, x_binary, x_compressed, x_objects, x_text
from sprue import SprueError
from sprue.assets import Material
from tests.formats.reading import HALF, areas, close, corners, map_keys, notes, read, refusal, saved_every_way

HEADER = "xof 0303txt 0032\n"
IDENTITY = "1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;;"
ENCODINGS = {
    "text": x_text,
    "binary": x_binary,
    "binary-64": lambda objects: x_binary(objects, 64),
    "compressed-text": lambda objects: x_compressed(x_text(objects), 100),
    "compressed-binary": lambda objects: x_compressed(x_binary(objects), 100),
}


def triangle(parts=""):
    """Clockwise from −Z, where Direct3D's camera stands."""
    return f"Mesh {{ 3; 0;0;5;, 0;1;5;, 1;0;5;; 1; 3;0,1,2;; {parts} }}"


def model(parts="", after=""):
    return f"{HEADER}Frame Hub {{ {triangle(parts)} }}\n{after}"


def animation(keys, frame="Hub"):
    return f"AnimationSet Go {{ Animation {{ {{ {frame} }} AnimationKey {{ {keys} }} }} }}"


def hub(asset, time):
    return asset.clips["Go"].pose(asset.skeleton, [time])[0, 1]


@pytest.mark.parametrize("write", ENCODINGS.values(), ids=ENCODINGS)
def test_every_encoding_gives_the_same_model(write):
    asset = read("flag.x", write(x_objects(flag())))
    assert asset.skeleton.names == ("", "Pole", "Tip", "Cloth") and not asset.notes
    (cloth,) = asset.drawables
    close(areas(cloth), [[0, 0, 0.5]] * 2)
    close(corners(cloth, "uvs"), corners(cloth)[..., :2])
    assert [cloth.materials[index].texture for index in cloth.triangle_materials] == [None, "crest.png"]
    close(asset.bounds("Wave", 0.5), [[0, 0, 0], [1, 1, 1]])
    close(asset.bounds("Wave", 1), [[0, 0, 0], [1, 1, 2]])


def test_z_is_mirrored_and_the_front_stays_the_front():
    asset = read("a.x", model("FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1;; }"))
    close(asset.bounds(), [[0, 0, -5], [1, 1, -5]])  # a matrix within a mesh means nothing
    close(areas(asset.drawables[0]), [[0, 0, 0.5]])
    close(asset.drawables[0].normals, [[0, 0, 1]] * 3)
    moved = (
        f"{HEADER}Frame {{ FrameTransformMatrix {{ 1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1;; }} {triangle()} }}"
    )
    close(read("a.x", moved).bounds(), [[1, 2, -8], [2, 3, -8]])


@saved_every_way
def test_text_as_people_save_it(save):
    asset = read("a.X", save(oddities.X.decode().replace("xof 0303txt 0032", "xof 0303txt 0032 # comment")))
    (dented,) = asset.drawables
    close(areas(dented).sum(0), [0, 0, -3])
    assert dented.materials[0].texture == "crest.png"
    close(asset.bounds("clip0"), [[3, 0, 0], [5, 2, 0]])


def test_names_may_be_in_a_code_page():
    text = f"{HEADER}Frame Голова {{ {triangle()} }}"
    binary = x_binary([X("Frame", "abcdef")]).replace(b"abcdef", "Голова".encode("cp1251"))
    assert read("a.x", text.encode("cp1251")).skeleton.names == read("a.x", binary).skeleton.names
    assert read("a.x", binary).skeleton.names == ("", "Голова")


def test_normals_with_faces_of_their_own_split_vertices():
    mesh = "4; 0;0;0;, 1;0;0;, 0;1;0;, 0;0;1;; 2; 3;0,2,1;, 3;0,1,3;;"
    normals = "MeshNormals { 2; 0;0;-1;, 0;-1;0;; 2; 3;0,0,0;, 3;1,1,1;; }"
    (drawable,) = read("a.x", f"{HEADER}Mesh Roof {{ {mesh} {normals} }}").drawables
    assert drawable.name == "Roof" and len(drawable.positions) == 6
    close(corners(drawable, "normals"), [[[0, 0, 1]] * 3, [[0, -1, 0]] * 3])


def test_a_material_is_found_at_the_top_or_in_an_earlier_mesh():
    inline = "MeshMaterialList { 1; 1; 0;; Material Red { 1;0;0;0.5;; } }"
    second = f"Frame {{ {triangle('MeshMaterialList { 2; 1; 1;; { Blue } { Red } }')} }}"
    asset = read("a.x", model(inline, second + "Material Blue { 0;0;1;1;; }"))
    assert [material.color for material in asset.drawables[1].materials] == [(0, 0, 1, 1), (1, 0, 0, 0.5)]
    assert asset.drawables[1].triangle_materials.tolist() == [1] and not asset.notes


def test_weights_are_normalised_and_sorted_and_an_empty_list_is_passed_over():
    lists = ('"Gone"; 0;;;', '"Hub"; 3; 0,1,2; 1,1,1;', '"Arm"; 1; 1; 3;')
    asset = read("a.x", model("".join(f"SkinWeights {{ {w} {IDENTITY} }}" for w in lists), "Frame Arm {}"))
    (drawable,) = asset.drawables
    assert drawable.joints[drawable.influences[1]].tolist() == [2, 1] and not asset.notes
    close(drawable.weights, [[1, 0], [0.75, 0.25], [1, 0]])


def test_only_the_sixteen_heaviest_weights_are_kept():
    lists = "".join(f'SkinWeights {{ "B{n}"; 3; 0,1,2; {n},1,1; {IDENTITY} }}' for n in range(1, 19))
    asset = read("a.x", model(lists, "".join(f"Frame B{n} {{}}" for n in range(1, 19))))
    close(asset.drawables[0].weights[0], np.arange(18, 2, -1) / 168)
    assert "16 heaviest" in notes(asset)["mesh-content-dropped"]


@pytest.mark.parametrize(("rate", "duration"), [("", 0.5), ("AnimTicksPerSecond { 24; }", 100)])
def test_the_tick_rate_defaults_to_4800(rate, duration):
    asset = read("a.x", model(after=rate + animation("2; 2; 0;3;0,0,0;;, 2400;3;2,0,4;;;")))
    assert asset.clips["Go"].duration == duration
    close(hub(asset, duration / 2)[:3, 3], [1, 0, -2])


@pytest.mark.parametrize("kind", [3, 4])
def test_matrix_keys_are_interpolated_in_parts(kind):
    turned = "0,2,0,0, -2,0,0,0, 0,0,2,0, 4,0,6,1;;"  # a quarter turn about Z, at twice the size
    asset = read("a.x", model(after=animation(f"{kind}; 2; 0;16;{IDENTITY}, 4800;16;{turned};")))
    side = 1.5 * np.sqrt(0.5)
    close(hub(asset, 0.5)[:3], [[side, -side, 0, 2], [side, side, 0, 0], [0, 0, 1.5, -3]])


def test_keys_that_look_like_tokens_are_still_numbers():
    time, (odd,) = 0x0002_0006, struct.unpack("<f", b"\x07\0\x03\0")
    keys = X("AnimationKey", "", [2, 2, 0, 3, odd, 0.0, 0.0, time, 3, 8.0, odd, 0.0])
    data = x_binary([X("Frame", "Hub"), X("AnimationSet", "Go", [X("Animation", "", [X("", "Hub"), keys])])])
    close(hub(read("a.x", data), time / 9600)[:3, 3], [4, 0, 0])


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (model(after=animation("0; 1; 0;4;2,0,0,0;;;")), "clip-rotation-not-unit", "'Go'"),
        (model(after=animation("1; 2; 9;3;1,1,1;;, 0;3;2,2,2;;;")), "mesh-repaired", "out of order"),
        (model(after=animation("1; 1; 0;3;1,1,1;;;", "Lost")), "clip-node-missing", "'Lost'"),
        (model(after=animation("1; 1; 0;3;1,1,1;;;") * 2), "clip-renamed", "'Go_2'"),
        (model(after="CompressedAnimationSet A { 0; }"), "mesh-content-dropped", "CompressedAnimationSet"),
        (model("FVFData { 256; 0; }"), "mesh-content-dropped", "FVFData"),
        (model("MeshNormals { 1; 0;0;1;; 1; 2;0,0;; }"), "mesh-repaired", "made anew"),
        (model("MeshNormals { 1; 0;0;1;; 1; 3;0,1,2;; }"), "mesh-repaired", "made anew"),
        (model("MeshMaterialList { 1; 1; 0;; { Lost } }"), "material-unreadable", "'Lost'"),
        (model(f'SkinWeights {{ "Lost"; 3; 0,1,2; 1,1,1; {IDENTITY} }}'), "skin-bone-missing", "'Lost'"),
        (model(f'SkinWeights {{ "Hub"; 1; 0; 1; {IDENTITY} }}'), "skin-unweighted", "'Hub'"),
        (model(f'SkinWeights {{ "Hub"; 1; 7; 1; {IDENTITY} }}'), "mesh-repaired", "name no vertex"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_is_repaired_or_dropped_is_noted(text, code, words):
    assert words in notes(read("a.x", text))[code]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hello", "not a DirectX .x file"),
        (HEADER, "no frame, mesh or animation"),
        (model(after="by Ann"), "ends in 'by Ann', which is no whole object"),
        (HEADER + "Mesh { 2000000000; }", "fewer numbers than it claims"),
        (HEADER + "Mesh { 1; 0,000000;1,500000;0,000000;; 0; }", "'0,000000' has a decimal comma"),
        (model().replace("0,1,2", "0,1,3"), "vertex 3 is referred to, but there are only 3"),
        (model().replace("0;1;5", "0;1e99;5"), "not finite"),
        (model().replace("0;1;5", "0;1x;5"), "in the mesh, '1x' is not a number"),
        (model("MeshTextureCoords { 1; 0;0;; }"), "3 vertices but 1 texture coordinates"),
        (model(after=animation("7; 0;")), "unknown type"),
        (model(after=animation("2; 9; 0;3;0,0,0;;;")), "fewer numbers than it claims"),
        (model(after=animation("2; 1; 0;4;0,0,0,0;;;")), "wrong number of values"),
        (model(after=animation("0; 1; 0;4;1e30,0,0,0;;;")), "far too large"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_are_named(text, words):
    assert words in refusal("a.x", text)


@pytest.mark.parametrize("write", ENCODINGS.values(), ids=ENCODINGS)
def test_a_file_cut_anywhere_within_its_frames_is_refused(write):
    data = write([X("Frame", "All", x_objects(flag())[1:-1])]).rstrip()
    for length in range(len(data) - 1):  # the last byte of a deflate stream may be only its end mark
        with pytest.raises(SprueError, match=r"a\.x"):
            read("a.x", data[:length])


@pytest.mark.parametrize("write", ENCODINGS.values(), ids=ENCODINGS)
def test_animations_of_every_layout_may_follow_each_other(write):
    def keys(kind, *values):
        return X("AnimationKey", "", [kind, 2, 0, len(values), *values, 4800, len(values), *values])

    turn, size, place = keys(0, 1.0, 0.0, 0.0, 0.0), keys(1, 2.0, 2.0, 2.0), keys(2, 1.0, 2.0, 3.0)
    layouts = [
        [X("", "A"), turn, size, place],
        [X("", "Lost"), place],
        [X("", "B"), X("AnimationOptions", "", [1, 0]), size, place],
        [place, turn, X("", "C")],
        [X("", "Gone")],
        [X("", "D"), X("AnimationKey", "", [0, 0]), size],
        [X("", "E"), place],
    ]
    clip = X("AnimationSet", "Go", [X("Animation", "", layout) for layout in layouts])
    stray = X("Animation", "", layouts[0])
    asset = read("a.x", write([*(X("Frame", name) for name in "ABCDE"), clip, stray]))
    channels = [*asset.clips["Go"].channels()]
    assert [(asset.skeleton.names[c.joint] + c.path.name[0]) for c in channels] == (
        ["AR", "AS", "AT", "BS", "BT", "CT", "CR", "DS", "ET"]
    )
    for channel in channels:
        close(channel.values, [([1, 2, -3], [0, 0, 0, 1], [2, 2, 2])[channel.path]] * 2)
    assert "'Lost', 'Gone'" in notes(asset)["clip-node-missing"]
    assert "'Animation'" in notes(asset)["mesh-content-dropped"]


def nested_frames(depth):
    matrix = X("FrameTransformMatrix", "", np.eye(4).ravel().tolist())
    opening = x_binary([X("Frame", "A", [matrix])])[16:-2]
    return x_binary([]) + opening * depth + b"\v\0" * depth


def test_a_run_of_frames_is_held_to_its_braces_and_to_the_limit():
    assert read("a.x", nested_frames(3)).skeleton.parents.tolist() == [-1, 0, 1, 2]
    assert f"damaged at byte {len(nested_frames(3))}" in refusal("a.x", nested_frames(3) + b"\v\0")
    assert "cut short" in refusal("a.x", nested_frames(3)[:-2])
    assert len(read("a.x", nested_frames(256)).skeleton) == 257
    assert "levels of nested" in refusal("a.x", nested_frames(257))


@pytest.mark.parametrize(("last", "alphas"), [(0, [1, 1, 1]), (0.5, [0, 0, 0.5])])
def test_a_vertex_alpha_that_is_zero_throughout_is_solid(last, alphas):
    asset = read("a.x", model(f"MeshVertexColors {{ 3; 0;1;0;0;0;;, 1;1;0;0;0;;, 2;1;0;0;{last};;; }}"))
    close(asset.drawables[0].vertices.attributes["colors"][:, 3], alphas)
    assert [note.code for note in asset.notes] == ["mesh-repaired"] * (not last)


def painted(emissive, *files, specular="0;0;0", said=()):
    named = "".join(f'{kind} {{ "{name}"; }}' for kind, name in files)
    material = f"Material {{ 1;1;1;1;; 50; {specular};; {emissive};; {named} }}"
    asset = read("a.x", model(f"MeshMaterialList {{ 1; 1; 0;; {material} }}"))
    assert [note.message for note in asset.notes] == [*said]
    return asset.drawables[0].materials[0]


def test_an_object_of_an_exporters_own_template_is_noted():
    asset = read("a.x", model("FurSettings { 3; }"))
    assert "FurSettings".lower() in notes(asset)["mesh-extras-dropped"].lower()


def test_a_highlight_is_noted_and_a_normal_map_is_read():
    said = ["the specular highlight of an unnamed material is not read"]
    assert painted("0;0;0", specular="1;1;1", said=said) == Material()
    assert map_keys(painted("0;0;0", ("NormalmapFilename", "n.png"))) == {"normal": "n.png"}


def test_emission_is_multiplied_by_the_texture_and_in_full_is_unlit():
    close(painted("0.5;0;1").emissive, [HALF, 0, 1])
    texture = "TextureFilename", "c.png"
    assert map_keys(painted("0.5;0;1", texture)) == {"base_color": "c.png", "emissive": "c.png"}
    assert painted("1;1;1", texture) == Material(unlit=True).with_texture("c.png")


@pytest.mark.parametrize("sign", [1, -1])
def test_declared_tangents_are_mirrored_with_their_binormals(sign):
    bits = ",".join(map(str, np.array([0.6, 0, 0.8, 0, sign, 0] * 3, np.float32).view(np.uint32)))
    (card,) = read("a.x", model(f"DeclData {{ 2; 2;0;6;0;, 2;0;7;0;; 18; {bits}; }}")).drawables
    close(card.vertices.values("tangents"), [[0.6, 0, -0.8, sign]] * 3)

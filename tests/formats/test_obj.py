import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue.assets import Material
from tests.formats.reading import areas, close, corners, notes, read, refusal, saved_every_way

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
FULL = f"""\
mtllib kit.mtl
# a comment
{POINTS}vt 0.25 1
vn 0 0 -1
o Left hand
usemtl Glass #2
f 1/1/1 2/1/1 \\
 -1/-1/-1  # a comment
"""
MTL = "newmtl Glass\n# a comment\nKd 0.5 0.25 1\nd 0.5\n"


@saved_every_way
def test_text_as_people_save_it(save):
    (hand,) = read("art/a.OBJ", save(FULL), {"art/Kit.MTL": save(MTL)}).drawables
    assert hand.name == "Left hand" and hand.materials == (Material("Glass", (0.5, 0.25, 1, 0.5)),)
    close(corners(hand), [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]])
    close(hand.uvs, [[0.25, 0]] * 3)
    close(hand.normals, [[0, 0, -1]] * 3)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Голова", "utf-8"), ("Голова", "cp1251"), ("Tête", "cp1252")]
)
@pytest.mark.parametrize("start", [8189, 8191, 8192, 20_000])
def test_one_name_far_into_a_file_decides_its_encoding(name, encoding, start):
    text = f"{POINTS}#".ljust(start - 3, ".") + f"\no {name}\nf 1 2 3\n#" + "." * 9000
    assert read("a.obj", text.encode(encoding)).drawables[0].name == name


def test_objects_hold_their_groups_and_other_groups_stand_alone():
    asset = read("a.obj", POINTS + "f 1 2 3\ng A#1\nf 1 2 3\no B\ng C\nf 1 2 3\ng D\nf 1 2 3\n")
    assert [(d.name, len(d.triangles)) for d in asset.drawables] == [("", 1), ("A#1", 1), ("B", 2)]


@pytest.mark.parametrize(("group", "vertices"), [("off", 6), ("1", 4)])
def test_missing_normals_follow_the_smoothing_groups(group, vertices):
    (roof,) = read("a.obj", f"{POINTS}v 0 0 1\ns {group}\nf 1 2 3\nf 1 4 2\n").drawables
    assert len(roof.positions) == vertices
    close(roof.normals[0], [0, 0, 1] if group == "off" else [0, 0.5**0.5, 0.5**0.5])


@given(st.lists(st.integers(1, 9), min_size=4, max_size=24), st.integers(0, 2), st.booleans())
def test_a_star_is_covered_exactly_whichever_way_it_faces(radii, axis, backwards):
    angles = np.arange(len(radii)) * 2 * np.pi / len(radii) * (-1 if backwards else 1)
    points = np.roll([radii * np.cos(angles), radii * np.sin(angles), angles * 0], axis + 1, 0).T
    text = (
        "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f " + " ".join(map(str, range(-len(radii), 0)))
    )
    signed = areas(read("a.obj", text).drawables[0])[:, axis] * (-1 if backwards else 1)
    assert len(signed) == len(radii) - 2 and signed.min() > -1e-4
    assert signed.sum() == pytest.approx(np.roll(radii, 1) @ radii * abs(np.sin(angles[1])) / 2, rel=1e-4)


@pytest.mark.parametrize(
    ("line", "texture"),
    [
        ("map_Kd old wood.png", "old wood.png"),
        ('map_Kd "C:\\Users\\Ann\\wood.png"', "C:\\Users\\Ann\\wood.png"),
        ("map_Kd -bm 1 -s 1 1 1 -clamp off 2 planks#3.png # a comment", "2 planks#3.png"),
    ],
)
def test_a_texture_keeps_its_name_and_replaces_the_colour(line, texture):
    files = {"my kit.mtl": f"newmtl M\nKd 0 0 0\n{line}".encode()}
    asset = read("a.obj", f"mtllib D:\\art\\my kit.mtl\n{POINTS}usemtl M\nf 1 2 3", files)
    assert asset.drawables[0].materials == (Material("M").with_texture(texture),)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("mtllib kitt.mtl", "material-unreadable", "'kitt.mtl', which does not exist"),
        ("mtllib comma.mtl", "material-unreadable", "comma.mtl:2: '0,5' has a decimal comma"),
        ("mtllib kit.mtl\nusemtl Wood", "material-unreadable", "no material library defines 'Wood'"),
        ("l 1 2", "mesh-lines", "lines or points"),
        ("curv 0 1 1 2", "mesh-content-dropped", "'curv'"),
        ("v 1 1 0 255 0 0\nf 2 4 3", "mesh-color-range", "clamped"),
    ],
)
def test_what_is_repaired_or_dropped_is_noted(line, code, words):
    files = {"kit.mtl": MTL.encode(), "comma.mtl": b"newmtl M\nKd 0,5 0 0"}
    assert words in notes(read("a.obj", f"{POINTS}{line}\nf 1 2 3\n", files))[code]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (POINTS + "v 1,5 0 0", "line 4: '1,5' has a decimal comma (write 1.5)"),
        (POINTS + "v 1 0", "line 4: a number is missing"),
        (POINTS + "f 1 2 x", "line 4: 'x' is not a corner"),
        (POINTS + "f 0 1 2", "OBJ counts from 1"),
        (POINTS + "f 1 2 4", "vertex 4, of 3"),
        (POINTS + "f 1 2 -4", "vertex before the first"),
        (POINTS + "v nan 0 0\nf 1 2 4", "not finite"),
        ("Dear Ann,\nhere is the model.", "there are no vertices"),
        (bytes(range(256)), "not a text file"),
        (b"v 0 0 0\0v 1 1 1\n", "not OBJ text"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults_are_named(text, words):
    assert words in refusal("a.obj", text)

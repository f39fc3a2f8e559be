"""OBJ text that the engine refuses or misreads. The verdicts are ufbx 0.21.2's, with the engine's options."""

import pytest

import sprue
from tests.baking.trees import baker, codes, errors, found
from tests.support import write_tree

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
SOUND = f"o A\n{POINTS}f 1 2 3\n"
ZBRUSH = "# File exported by ZBrush version 4.4\n"


def check(text, dialect="fonline", lines=""):
    return found(f"Model m.obj {lines}", dialect, {"m.obj": text})


def after_comment(length):
    """A file whose first typical line, `v 0 0 0`, ends at this many bytes."""
    return "#" * (length - len("\no A\nv 0 0 0")) + "\n" + SOUND


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (f"o A\n{POINTS}f 1/1 2/1 3/1\n", "mesh-syntax", "'A' refers to a texture coordinate"),
        (f"o A\n{POINTS}vt 0 0\nf 1/1/1 2/1/1 3/1/1\n", "mesh-syntax", "refers to a normal"),
        ("vt 0.5\n" + SOUND, "mesh-syntax", "only one number"),
        ("mtllib # none\n" + SOUND, "mesh-syntax", "names no file"),
        (after_comment(16_385), "mesh-syntax", "first 16 KiB"),
        ("o A\n" + "v .5 .5 .5\n" * 1500 + POINTS + "f -3 -2 -1\n", "mesh-syntax", "first 16 KiB"),
        ("newmtl Red\nKd 1 0 0\n# the mesh follows\n" + SOUND, "mesh-syntax", "first 16 KiB"),
        (SOUND.replace("1 0 0", "1 0 0#right"), "mesh-syntax", "line 3 has a comment"),
        (SOUND.replace("2 3", "2 3#the top"), "mesh-syntax", "line 5 has a comment"),
        ("# from C:\\art\\\r\n" + SOUND, "mesh-syntax", "line 1 has a comment that ends in a backslash"),
        (SOUND.replace("f 1 2", "f 1 2 \\ \n"), "mesh-syntax", "line 5 has a backslash"),
        (SOUND.replace("1 0 0", "1_0 0 0"), "mesh-syntax", "line 3 has a number"),
        (SOUND.replace("1 0 0", "\\\n\uff11 0 0"), "mesh-syntax", "line 4 has a number"),
        (SOUND + "v 0 0 1\0", "mesh-syntax", "line 6 ends in a NUL"),
        (SOUND.rstrip() + " \x1a", "mesh-syntax", "line 5 ends in a NUL"),
        (SOUND.replace("1 0 0", "1 0 0 1 1 1") + "v 0 0 1 255 0 0\n", "mesh-syntax", "outside 0..1"),
        (SOUND.replace("\n", "\r"), "mesh-encoding", "carriage return"),
        (SOUND.replace("\nf", "\rf"), "mesh-encoding", "carriage return"),
        ("\ufeff " + SOUND, "mesh-encoding", "byte-order mark"),
        (SOUND.replace("v 1 0", "v 1\u30000"), "mesh-encoding", "line 3 has no-break spaces"),
        ("\f" + SOUND, "mesh-encoding", "line 1 has no-break spaces"),
        (SOUND.replace("A", "A\xa0"), "mesh-encoding", "line 1 has no-break spaces"),
        (ZBRUSH + SOUND.replace("o A", "g A"), "node-name-invalid", "without a name"),
        (f"o Меч\n{POINTS}f 1 2 3\no Щит\nf 3 2 1\n".encode("cp1251"), "node-name-invalid", "2 nodes"),
        (SOUND.replace("1 0 0", "3.4e38 0 0"), "mesh-too-large", "3.4e+38"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_only_the_engine_refuses(text, code, words):
    (fault,) = errors(check(text))
    assert fault.code == code and words in fault.message and fault.hint
    assert errors(check(text, "standard")) == []


@pytest.mark.parametrize(
    "text",
    [
        after_comment(16_384),
        "mtllib a.mtl\n" + after_comment(20_000),
        SOUND.replace("\n", "\r\n"),
        SOUND.replace("\n", "\r\r\n"),
        SOUND.replace("\n", "\n\r"),
        "\ufeff# a comment\n" + SOUND,
        "# from C:\\art\\\n# by Ann\n" + SOUND,
        SOUND.replace("2 3", "2 3#top"),
        SOUND.replace("1 0 0", "1 0 0 # 1_000\xa0mm"),
        SOUND.replace("f 1 2", "f 1 2 \\\r\n"),
        SOUND.replace("o A", "o Left\u3000hand_1_2#3\nusemtl Dark\xa0red"),
        SOUND.replace("f 1 2 3", "f 1/-1 2/0 3//"),
        SOUND + "\0\x1a",
        SOUND + "o\nf 3 2 1\n",
        ZBRUSH + SOUND.replace("f 1", "g Group1\nf 1"),
        SOUND.replace("1 0 0", "3.39e38 0 0"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_the_engine_bakes(text):
    assert errors(check(text)) == []


def test_a_name_that_is_not_utf8_bakes_and_cannot_be_referred_to():
    text = SOUND.replace("A", "Меч1").encode("cp1251")
    assert [(fault.code, fault.severity) for fault in check(text)] == [("mesh-name-garbled", "warning")]
    assert baker({"m.obj": text}, "fonline").asset("m.obj").drawables[0].name == "\ufffd\ufffd\ufffd1"
    assert codes(errors(check(text, lines="RotationBone Меч1"))) == ["bone-missing"]
    assert check(text, "standard", "RotationBone Меч1") == []


def test_the_groups_of_a_zbrush_file_are_nodes_only_outside_the_engine(tmp_path):
    """The tree is on disk, so that the second reading could come from the cache of the first."""
    root = write_tree(tmp_path, {"m.obj": f"{ZBRUSH}{POINTS}g Head\nf 1 2 3\ng Hair\nf 3 2 1\n"})
    assert sprue.open(root, "standard").resources.asset("m.obj").skeleton.names == ("", "Head", "Hair")
    assert sprue.open(root, "fonline").resources.asset("m.obj").skeleton.names == ("", "")


@pytest.mark.parametrize(("size", "ending"), [(49.96, "the margin of its box is added"), (51, "limit of 50")])
def test_an_attachment_that_only_its_margin_takes_past_the_limit_says_so(size, ending):
    text = SOUND.replace("1 0 0", f"{size} 0 0")
    (fault,) = errors(found("Model body.obj Layer 1 Value 1 Attach m.obj", "fonline", {"m.obj": text}))
    assert fault.message.endswith(ending)

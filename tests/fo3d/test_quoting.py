"""Double quotes: what they join, what they leave alone, and the warning where they are lacking."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprue
from sprue.core.dialects import DIALECTS
from sprue.core.errors import SprueError
from sprue.fo3d import set_link_fields
from sprue.fo3d.quoting import spelt, spelt_list
from sprue.formats.gltf_writer import write_glb
from sprue.migrate import migrate
from tests.baking.trees import codes, found, image, obj
from tests.fo3d.texts import faults, parse, tree_of
from tests.formats.written import arm
from tests.support import SHARED, needs_shared, write_tree

IDLE = "Anim CritterStateAnim::Unarmed CritterActionAnim::Idle"
WEAR = "Layer 1 Value 1 Attach hat.obj "
CLIPS = ("Attack", "Attack #2", "Sword Slash")
SWING = arm().clips["Swing"]
FILES = {
    "odd.obj": obj("Hair", "Hair#1", "T", "T-Shirt", "Left", "Left Arm", "a;b", "a"),
    "moves.glb": write_glb(replace(arm(), clips={name: replace(SWING, name=name) for name in CLIPS})),
    "My Kit/a hat.obj": obj("Brim"),
    "My Kit/red felt.png": image(),
    "hat#2.obj": obj("Brim"),
    "TEMPLATE_t.fo3d": "RotationBone %bone%",
}

names = st.text(st.sampled_from('ab #;-"~/\\\t\xa0é_'), min_size=1, max_size=8)


@given(names, st.lists(names, min_size=1, max_size=3))
def test_any_name_and_any_list_can_be_spelt(name, items):
    description = parse(f"RotationBone {spelt(name)} DisableMesh {spelt_list(items)} Scale 2 # end")
    assert faults(description) == [] and description.default.scale == (2, 2, 2)
    assert description.rotation_bone.text == name
    assert [item.mesh for item in description.default.disabled_meshes] == items


@pytest.mark.parametrize("dialect", ["standard", "legacy"])
def test_quotes_hold_spaces_comment_marks_and_hyphens(dialect):
    text = f"""
        "Model" "My Kit"/"a b.glb"# a "comment
        DisableMesh Hair-"T-Shirt"-"a;b #1"
        {IDLE} ModelFile ~"Sword Slash"
        Layer "1" Value 1 Attach "x - y.glb" Link "Bip01 R Hand" Cover "0-2"
    """
    description = parse(text, dialect=dialect)
    (link,), (anim,) = description.links, description.anims
    assert faults(description) == [] and description.model.text == "My Kit/a b.glb"
    assert [item.mesh for item in description.default.disabled_meshes] == ["Hair", "T-Shirt", "a;b #1"]
    assert (anim.clip.text, anim.reversed, link.child, link.bone) == (
        "Sword Slash",
        True,
        "x - y.glb",
        "Bip01 R Hand",
    )
    assert [cover.layer for cover in link.covers] == [0, 2]


def test_a_quote_inside_a_word_is_a_plain_character():
    description = parse('RotationBone Barrel_5" FastTransitionBone Door_"A" # 6"')
    assert faults(description) == [] and description.rotation_bone.text == 'Barrel_5"'
    assert description.fast_transition_bones[0].text == 'Door_"A"'


def test_the_values_of_an_include_keep_their_quoting():
    template = {"t.fo3d": 'RotationBone "%side% Hand" DisableMesh %list%-"%one%"'}
    description = parse('Include t.fo3d side "Bip01 R" list "T-Shirt"-Hair one a-b', template)
    assert description.rotation_bone.text == "Bip01 R Hand"
    assert [item.mesh for item in description.default.disabled_meshes] == ["T-Shirt", "Hair", "a-b"]


@pytest.mark.parametrize("words", ['"Left Arm Scale 2', 'Head-"Left Arm', '""', '"Left"Arm'])
def test_an_unclosed_quote_is_one_located_error(words):
    (fault,) = found(f"Model body.obj\nDisableMesh {words}\nScale 3")
    assert (fault.code, fault.line, fault.column) == ("quote-unclosed", 2, 13)


def test_text_that_an_old_file_skips_may_have_any_quotes():
    assert faults(parse('StopParsing he said "hello\nContinueParsing', dialect="legacy")) == []


@pytest.mark.parametrize(
    ("line", "spelling"),
    [
        ("RotationBone Hair#1", '"Hair#1"'),
        ("FastTransitionBone a;b", '"a;b"'),
        ("DisableMesh Hair-T-Shirt", '"T-Shirt"'),
        ("DisableMesh Hair#1", '"Hair#1"'),
        ("Mesh Hair#1\nTint 1 1 1", '"Hair#1"'),
        (WEAR + "Link Left Arm", '"Left Arm"'),
        (WEAR + "Link Hair Texture 0 Parent_Hair#1", '"Hair#1"'),
        ("Cut odd.obj 0 T-Shirt - - -", '"T-Shirt"'),
        (f"{IDLE} moves.glb Attack #2", '"Attack #2"'),
        (f"{IDLE} moves.glb ~attack #2 is a good one", '"attack #2"'),
        ("Include TEMPLATE_t.fo3d bone Hair#1", '"Hair#1"'),
    ],
)
def test_a_split_name_that_exists_is_warned_of(line, spelling):
    (warning,) = (
        fault for fault in found(f"Model odd.obj\n{line}", files=FILES) if fault.code == "name-split"
    )
    assert (warning.file, warning.line) == ("x.fo3d", 2) and spelling in warning.hint


@pytest.mark.parametrize(
    "line", ['RotationBone "Hair"#1', "RotationBone Hair #1", "DisableMesh T-Hair", "Mesh T-Shirt Tint 1 1 1"]
)
def test_a_name_that_is_whole_is_not(line):
    assert codes(found(f"Model odd.obj\n{line}", files=FILES)) == []


@pytest.mark.parametrize(
    ("start", "wrong"),
    [
        ("RotationBone", "Left_Arm"),
        ("DisableMesh", "TShirt"),
        ("DisableMesh", "Shirt"),
        (f"{IDLE} moves.glb", "Sword_Slash"),
        ("Model", "My Kit/a hat.obj"),
        ("Model", "hat#2.obj"),
        ("Model", "hat_2.obj"),
        ("Texture 0", "My Kit/red felt.png"),
    ],
)
def test_a_hint_gives_a_spelling_that_works(start, wrong):
    hints = " ".join(fault.hint for fault in found(f"Model odd.obj\n{start} {wrong}", files=FILES))
    spelling = re.search(r'did you mean (".*?")', hints)[1]
    assert set(codes(found(f"Model odd.obj\n{start} {spelling}", files=FILES))) <= {"clip-moves-nothing"}


def test_the_engines_hints_offer_no_quotes():
    (fault,) = (
        f for f in found("Model odd.obj RotationBone Left_Arm", "fonline", FILES) if f.code == "bone-missing"
    )
    assert '"' not in fault.hint and "renamed" in fault.hint


def test_an_edit_quotes_where_it_must():
    text = 'Layer 1 Value 1 Attach a.obj Link "Old Name" # stays'
    description = parse(text)
    arguments = tree_of(text), description, description.links[0]
    assert set_link_fields(*arguments, {"Link": "R #1"}) == {
        "x.fo3d": text.replace("Old Name", "R #1").encode()
    }
    assert set_link_fields(*arguments, {"Link": "R-1"}) == {
        "x.fo3d": text.replace('"Old Name"', "R-1").encode()
    }
    with pytest.raises(SprueError, match="the engine cannot name"):
        set_link_fields(*arguments, {"Link": "R #1"}, DIALECTS["fonline"])


def test_an_edit_between_quotes_is_baked_again(tmp_path):
    for name in ("Hair#1", "Hair#2"):
        files = {"a.obj": obj("Hair#1", "Hair#2"), "a.fo3d": f'Model a.obj DisableMesh "{name}"'}
        sprue.bake(write_tree(tmp_path / "source", files), tmp_path / "baked", workers=1)
        assert (
            sprue.open(tmp_path / "baked").model("a.fo3d").definition.default.disabled_meshes[0].mesh == name
        )


def test_migration_renames_what_needs_quotes(tmp_path):
    text = """
        Model odd.obj DisableMesh "T-Shirt"-"Hair#1"
        Layer 1 Value 1 Attach "My Kit/a hat.obj" Link "Left Arm" Texture 0 "red felt.png"
    """
    files = FILES | {"odd.obj": FILES["odd.obj"] + obj("Left_Arm"), "x.fo3d": text}
    files["y.fo3d"] = f'Model moves.glb {IDLE} ModelFile ~"Attack #2"'
    assert migrate(write_tree(tmp_path / "old", files), tmp_path / "new", "standard").errors == []
    assert '"' not in (tmp_path / "new/x.fo3d").read_text() + (tmp_path / "new/y.fo3d").read_text()
    old, new = (sprue.open(tmp_path / name).instance("x.fo3d", {1: 1}) for name in ("old", "new"))
    assert (new.model.definition.links[0].bone, new.children[0].model.path) == (
        "Left__Arm",
        "My__Kit/a__hat.obj",
    )
    assert sum(len(b.triangles) for b in new.batches) == sum(len(b.triangles) for b in old.batches) == 8
    (anim,) = sprue.open(tmp_path / "new").model("y.fo3d").definition.anims
    assert (anim.clip.name, anim.reversed) == ("Attack____2", True)


@needs_shared
def test_the_case_of_names_with_spaces():
    report = sprue.check(SHARED / "cases/names-with-spaces")
    assert {fault.file for fault in report.diagnostics} == {"underscores.fo3d"}
    assert ['"Sword Slash"' in report.errors[0].hint, '"Bip01 R Hand"' in report.errors[1].hint] == [
        True,
        True,
    ]

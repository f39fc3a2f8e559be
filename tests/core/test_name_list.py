"""`DefineNames.lst`, as old engines read it."""

import pytest

from sprue.core.config import find_root, load_settings
from sprue.core.enums import ACTION, BUILT_IN, LISTED, STATE, pair_of
from sprue.core.errors import ContentError
from sprue.core.tree import MemoryTree
from tests.support import write_tree

LIST = """\
#
# Имена для моделей
#

*0
0      ---STATS---
0      StatStrength
1      StatPerception ; seen first

*200
0      ---SKILLS---
0      SkillSmallGuns
-1\tSkillNone
0      -

*0     ---ANIMS/STATES---
1      Anim1Unarmed
4      Anim1Knife   the short one
3      Anim2Walk
27     Anim2PickUp
27     Anim2Take
99     Anim2Walk
**
- 0
Backwards 7
"""
NAMES = {
    "StatStrength": 0,
    "StatPerception": 1,
    "SkillSmallGuns": 200,
    "SkillNone": 199,
    "Anim1Unarmed": 1,
    "Anim1Knife": 4,
    "Anim2Walk": 3,
    "Anim2PickUp": 27,
    "Anim2Take": 27,
    "Backwards": 7,
}


def enums(files, dialect="legacy", **options):
    tree = MemoryTree({k: v.encode() if isinstance(v, str) else v for k, v in files.items()})
    return load_settings(tree, dialect, **options).enums


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_offsets_swaps_and_repeats_in_any_encoding(encoding, ending):
    assert enums({"DefineNames.lst": LIST.replace("\n", ending).encode(encoding)})[LISTED] == NAMES


def test_listed_states_and_actions_join_their_enums():
    found = enums({"DefineNames.lst": LIST + "ANIM2_USE 28\nAnim2Idle 50"})
    assert found[STATE] == {**BUILT_IN[STATE], "Knife": 4}
    assert found[ACTION] == {**BUILT_IN[ACTION], "PickUp": 27, "USE": 28, "Anim2Idle": 50}
    assert pair_of(found, "Knife:PickUp") == pair_of(found, "Anim1Knife:Anim2Take") == (4, 27)


@pytest.mark.parametrize("name", ["DefineNames.lst", "definenames.lst", "DEFINENAMES.LST"])
def test_only_legacy_finds_the_list_by_itself(name):
    assert enums({name: LIST})[LISTED] == NAMES
    assert enums({name: "damaged"}, "standard") == enums({name: "damaged"}, "fonline") == BUILT_IN


def test_a_named_list_takes_the_place_of_the_roots_and_other_enums_do_not(tmp_path):
    files = {"DefineNames.lst": "1 Root", "data/own.lst": "2 Own"}
    assert enums(files | {"sprue.toml": 'enums = "data/own.lst"'})[LISTED] == {"Own": 2}
    assert enums(files, enums=write_tree(tmp_path, files) / "data/own.lst")[LISTED] == {"Own": 2}
    both = enums({"DefineNames.lst": "4 Anim1Knife", "sprue.toml": "[enums.CritterStateAnim]\nBlade = 4"})
    assert both[LISTED] == {"Anim1Knife": 4} and both[STATE] == {**BUILT_IN[STATE], "Blade": 4}


@pytest.mark.parametrize("text", ['{"Hat": {"Cap": 1}}', "///@ Enum Hat Cap = 1"])
def test_other_enums_may_have_the_extension_of_a_list(text):
    assert enums({"sprue.toml": 'enums = "a.lst"', "a.lst": text})["Hat"] == {"Cap": 1}


@pytest.mark.parametrize(
    ("line", "cause", "fix"),
    [
        ("3", "'3' has no name", "3 Anim2Walk"),
        ("Anim2Walk", "has no number", "a comment starts with #"),
        ("3;Anim2Walk", "'3' has no name", "3 Anim2Walk"),
        ("Anim2Walk 3", "'Anim2Walk' is not a whole number", "3 Anim2Walk"),
        ("0x3 Anim2Walk", "'0x3' is not a whole number", "3 Anim2Walk"),
        ("3 = Anim2Walk", "'=' is not a name", "3 Anim2Walk"),
        ("3 Anim2Walk 5 Anim2Run", "two entries", "new line"),
        ("2147483648 Anim2Walk", "32 bits", "lower"),
        ("9" * 5000 + " Anim2Walk", "is not a whole number", "3 Anim2Walk"),
        ("*two", "'two' is not a whole number", "*200"),
        ("  *200", "indented", "remove the indent"),
        ("3 Anim2W\0\0\0", "not text", "restore"),
    ],
    ids=lambda value: value[:24].replace("\0", ""),
)
def test_a_damaged_line_is_refused_with_its_place_and_fix(line, cause, fix):
    with pytest.raises(ContentError) as caught:
        enums({"DefineNames.lst": f"*0\n1 Anim2Idle\n{line}\n4 Anim2Limp\n"})
    (fault,) = caught.value.diagnostics
    assert (fault.code, fault.file, fault.line) == ("enums-faulty", "DefineNames.lst", 3)
    assert cause in fault.message and fix in fault.hint


def test_a_list_without_names_is_refused_only_if_it_is_named():
    assert enums({"DefineNames.lst": "# none yet"})[LISTED] == {}
    with pytest.raises(ContentError, match="has no names"):
        enums({"DefineNames.lst": "# none yet", "sprue.toml": 'enums = "DefineNames.lst"'})


@pytest.mark.parametrize(
    ("files", "folder", "root"),
    [
        (["data/definenames.lst", "data/a/b/textures/t.tga"], "data/a/b", "data"),
        (["data/Textures/t.tga"], "data/Art/misc/3d", "data"),
        (["data/effects/e.fx"], "data/critters", "data"),
        (["data/textures/t.tga", "data/mod/textures/t.tga"], "data/mod", "data/mod"),
        (["data/textures/t.tga"], "data/other/game", "data/other/game"),
        (["data/DefineNames.lst", "data/a/sprue.toml"], "data/a/b", "data/a"),
    ],
)
def test_legacy_finds_an_old_games_data_folder(tmp_path, files, folder, root):
    write_tree(tmp_path, dict.fromkeys([*files, f"{folder}/x.fo3d"], ""))
    assert find_root(tmp_path / folder, "legacy") == tmp_path.resolve() / root


def test_other_dialects_do_not_climb(tmp_path):
    write_tree(tmp_path, {"DefineNames.lst": "", "art/x.fo3d": ""})
    assert find_root(tmp_path / "art") == find_root(tmp_path / "art", "fonline") == tmp_path.resolve() / "art"

"""A game of 2012: its folders, its list of names and its numbers."""

import pytest

import sprue
from sprue.core.errors import ContentError
from sprue.migrate import migrate
from tests.migrate.kit import Migration
from tests.old_game import GAME, LIST, MAN, YELLOW
from tests.support import write_tree
from tests.x_files import TEXTURES

# Each row is a line of an old description, and what it must become.
LINES = [
    ("Model art\\critters\\body.x", "Model body.fbx"),
    ("MoveX +0.5", "MoveX 0.5"),
    (
        "Anim Anim1Unarmed Anim2Walk modelfile -Walk",
        "Anim CritterStateAnim::Unarmed CritterActionAnim::Walk ModelFile Walk",
    ),
    ("Anim Anim1Knife Dance ModelFile Gone", "# MIGRATE missing: Anim Anim1Knife Dance ModelFile Gone"),
    (
        "Anim Anim1Knife Dance ModelFile Run",
        "Anim CritterStateAnim::Knife CritterActionAnim::Dance ModelFile Run",
    ),
    ("Anim 9 200 ModelFile 1", "Anim 9 200 ModelFile Run"),
    ("Anim No Such ModelFile Run", "# MIGRATE faulty: Anim No Such ModelFile Run"),
    ("AnimEqual 1 Anim1Club Anim1Knife", "StateAnimEqual CritterStateAnim::Club CritterStateAnim::Knife"),
    (
        "Subset 1 Texture 0 yellow.tga Subset -1 Effect glow",
        "Mesh Skin_2 Texture 0 yellow.tga Mesh All Effect effects/glow.fx",
    ),
    ("Layer LayerBody", "Layer 3"),
    (
        "Value Vest Root DisableSubset 0-2 Attach vest.x Subset Legs Texture 0 Parent0-1",
        "Value 2 Root DisableMesh Skin-Skin_3 Attach vest.fbx Mesh Vest_2 Texture 0 Parent_Skin_2",
    ),
    (
        "Value 3 Root Mesh MainMesh DisableSubset Legs Subset 0",
        "Value 3 Root # MIGRATE removed: Mesh MainMesh \nDisableMesh Skin_2 # MIGRATE removed: Subset 0",
    ),
    (
        "Value 4 Attach art/items/hat.x Link Arm Texture 0 yellow.tga",
        "Value 4 Attach ../items/hat.fbx Link Arm Texture 0 yellow.tga",
    ),
    ("Value 5 Attach vest.x Texture 0 parent", "Value 5 Attach vest.fbx Texture 0 Parent"),
    (
        "Value 7 Root DisableLayer 40-Legs DisableLayer 30",
        "Value 7 Root DisableLayer 1 # MIGRATE no effect: DisableLayer 30",
    ),
    ("Value 6 Root Texture 0 red.tga", "Value 6 Root Texture 0 red_2.tga"),
]
ENUMS = """\

[enums.CritterStateAnim]
Knife = 4
Club = 5
State9 = 9

[enums.CritterActionAnim]
PickUp = 27
Dance = 101
Action200 = 200
"""
TEXT = "\n".join(old for old, _ in LINES)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return Migration(tmp_path_factory.mktemp("game"), {MAN: TEXT, "art/critters/red.tga": YELLOW}, stock=GAME)


def test_each_line_is_rewritten_in_its_place(game):
    assert game.text(MAN) == "\n".join(new for _, new in LINES)
    assert game.text("sprue.toml") == f'dialect = "fonline"\n{ENUMS}'


def test_each_mesh_has_its_textures_beside_it(game):
    for folder in ("critters", "items"):
        assert (game.output / "art" / folder / "blue.tga").read_bytes() == TEXTURES["blue.tga"]
        assert (game.output / "art" / folder / "yellow.tga").read_bytes() == YELLOW


def test_a_texture_that_the_folder_shadowed_stays_and_is_not_used(game):
    assert (game.output / "art/critters/red.tga").read_bytes() == YELLOW
    assert game.asset("art/critters/body.fbx").drawables[0].materials[0].texture == "art/critters/red_2.tga"


def test_a_copy_that_is_beside_the_mesh_already_is_used(tmp_path):
    done = Migration(tmp_path, {MAN: "Model body.x", "art/critters/red.tga": TEXTURES["red.tga"]}, stock=GAME)
    assert done.files("red*") == ["art/critters/red.tga", "textures/red.tga"]


@pytest.mark.parametrize(
    "declared",
    [
        'enums = "DefineNames.lst"\n',
        "enums = [  # ours\n  'DefineNames.lst',\n]\n",
        "[enums.CritterStateAnim]\nKnife = 4\n",
        "enums = { CritterStateAnim = { Knife = 4 } }\n",
    ],
)
def test_the_new_settings_need_no_list(tmp_path, declared):
    config = f'dialect = "legacy"\n{declared}[limits]\nlayers = 40\n'
    done = Migration(tmp_path, {MAN: TEXT, "sprue.toml": config}, stock=GAME)
    assert done.text("sprue.toml") == f'dialect = "fonline"\n[limits]\nlayers = 40\n{ENUMS}'


def test_the_new_tree_passes_with_the_list_or_without(tmp_path):
    names = write_tree(tmp_path, {"names.lst": LIST}) / "names.lst"
    files = {MAN: "Model body.x Anim Anim1Knife Dance ModelFile Run", "DefineNames.lst": "unread"}
    assert sprue.check(Migration(tmp_path, files, stock=GAME, enums=names).output).ok


def test_a_template_stays_shared_when_it_spells_textures_through_a_placeholder(tmp_path):
    files = {"art/critters/_skin.fo3d": "Layer 1 Value 1 Root Texture 0 %skin%.tga"}
    for skin in ("Yellow", "blue"):
        files[f"art/critters/{skin}.fo3d"] = f"Model body.x\nInclude _skin.fo3d skin {skin}"
    done = Migration(tmp_path, files, stock=GAME)
    assert done.files("TEMPLATE_*") == ["art/critters/TEMPLATE_skin.fo3d"]
    assert done.text("art/critters/TEMPLATE_skin.fo3d") == files["art/critters/_skin.fo3d"]


def test_layer_minus_one_returns_to_the_default_link(tmp_path):
    files = {
        "art/_gear.fo3d": "Layer 1 Value 1 Attach items/hat.x Link Arm MoveX 9\n",
        MAN: "Model body.x MoveX 1\nLayer -1 Root MoveX+ 2\nInclude ../_gear.fo3d\n"
        "Layer -1 MoveX 7 Attach vest.x Root MoveX* 4 Subset 1 Texture 0 yellow.tga Cut vest.x 5 All - - -\n"
        "DisableSubset 2 Layer 2 Root MoveY 5",
    }
    done = Migration(tmp_path, files, stock=GAME)
    for library in (done.old, done.new):
        model = library.model(MAN)
        default = model.definition.default
        assert default.move == ((1 + 2) * 4, 0, 0) and model.layer_values == {1: [1], 2: [1]}
        assert [override.mesh for override in default.overrides] == ["Skin_2"] and len(default.cuts) == 1
    assert done.text("art/TEMPLATE_gear.fo3d").startswith(
        "Root MoveX* 4 Mesh Skin_2 Texture 0 yellow.tga Cut critters/vest.fbx 5 All - - - "
        "DisableMesh Skin_3 Layer 1 "
    )


def test_a_damaged_list_writes_nothing(tmp_path):
    source = write_tree(tmp_path / "old", GAME | {MAN: TEXT, "DefineNames.lst": "1 Anim2Idle\nAnim2Walk\n"})
    for write in (migrate, lambda *folders: sprue.bake(*folders, dialect="legacy")):
        with pytest.raises(ContentError, match=r"DefineNames\.lst:2"):
            write(source, tmp_path / "new")
        assert not (tmp_path / "new").exists()


def test_a_folder_below_the_games_root_is_warned_of(tmp_path):
    source = write_tree(tmp_path / "old", GAME | {MAN: "Model body.x"}) / "art" / "critters"
    assert "\n../..: the game's textures" in migrate(source, tmp_path / "new").report.text()

"""Old words, and statements that never worked."""

import json

import pytest

from sprue.migrate import migrate
from tests.migrate.kit import Migration
from tests.support import write_tree
from tests.x_files import HAT, STOCK, frame, mesh, x_file

BALL = x_file(frame("Ball", mesh(), at=(0, 0.4, 0)), frame("Core", mesh()))
EACH_PART = " Mesh Skin_2 Texture 0 red.tga Mesh Skin_3 Texture 0 red.tga"

# Each row is a line of an old description, and what it must become.
WORDS = [
    ("model\tbody.x   # the body", "Model\tbody.fbx   # the body"),
    ("  anim Unarmed Walk gone.x Walk", "  # MIGRATE missing: anim Unarmed Walk gone.x Walk"),
    ("Anim 1 3 ModelFile Walk ; would win", "# MIGRATE missing: Anim 1 3 ModelFile Walk ; would win"),
    (
        "Anim CritterStateAnim.Unarmed Run body.x ~run",
        "Anim CritterStateAnim::Unarmed CritterActionAnim::Run body.fbx ~run",
    ),
    ("AnimExt 1 1 ModelFile Walk ModelFile Run", "Anim 1 1 ModelFile Walk"),
    ("AnimSpeedExt 1 1 2 3", "AnimSpeed 1 1 2"),
    ("AnimEqual 1 0 1", "StateAnimEqual 0 1"),
    ("AnimEqual 2  Limp Run", "ActionAnimEqual  CritterActionAnim::Limp CritterActionAnim::Run"),
    ("AnimEqual 3 1 1", "# MIGRATE removed: AnimEqual 3 1 1"),
    ("Speed 2 Speed+ 3", "Speed 2 Speed* 3"),
    ("Mesh -1 Texture 0 RED.tga", "Mesh All Texture 0 red.tga"),
    ("DrawSize 64 64 Scale 2", "# MIGRATE removed: DrawSize 64 64 \nScale 2"),
    ("CalculateTangentSpace", "# MIGRATE removed: CalculateTangentSpace"),
    ("RenderFrames a b 0 100", "# MIGRATE removed: RenderFrames a b 0 100"),
    (
        "StopParsing Scale 5\nRotX 9 ContinueParsing",
        "# MIGRATE removed: StopParsing Scale 5\n# MIGRATE removed: RotX 9 ContinueParsing",
    ),
    ("Glow 1 2", "# MIGRATE faulty: Glow 1 2"),
    ("Include gone.fo3d", "# MIGRATE faulty: Include gone.fo3d"),
    ("Texture 9 red.tga", "# MIGRATE faulty: Texture 9 red.tga"),
    ("RotationBone Hip RotationBone Gone", "# MIGRATE missing: RotationBone Hip RotationBone Gone"),
    ("FastTransitionBone Arm", "FastTransitionBone Arm"),
    ("Attach hat.x Link Arm", "# MIGRATE faulty: Attach hat.x Link Arm"),
    ("MoveY # how far\n  0.5", "# MIGRATE faulty: MoveY # how far\n  # MIGRATE faulty: 0.5"),
    ("Root MoveX # how far\n  0.5 RotY 20", "Root MoveX 0.5 # how far\n   RotY 20"),
    ("Layer 1 Scale 3", "Layer 1 # MIGRATE no effect: Scale 3"),
    ("Value 0 Attach hat.x Link Arm", "Value 0 # MIGRATE faulty: Attach hat.x Link Arm"),
    ("Value 1 Attach HAT.X Link Skin_2", "Value 1 Attach hat.fbx Link Skin"),
    (
        "Value 2 Root DisableMesh Skin_2 Attach gone.x Texture 0 blue.tga Attach hat.x Link Arm",
        "Value 2 Root DisableMesh Skin_2 # MIGRATE missing: Attach gone.x Texture 0 blue.tga \n"
        "Attach hat.fbx Link Arm",
    ),
    ("Value 3 Attach hat.x Link Leg", "Value 3 # MIGRATE missing: Attach hat.x Link Leg"),
    ("Value 4 Root DisableMesh Skin_1", "Value 4 Root DisableMesh Skin_1"),
    (
        "Value 5 Root Mesh Gone Texture 0 red.tga",
        "Value 5 Root # MIGRATE missing: Mesh Gone Texture 0 red.tga",
    ),
    (
        "Value 6 Attach hat.x Link Arm Texture 0 Parent_Skin_2 Texture 0 Parent_Skin_9",
        "Value 6 Attach hat.fbx Link Arm Texture 0 Parent_Skin_2 # MIGRATE missing: Texture 0 Parent_Skin_9",
    ),
    (
        "Value 7 Root Effect FX\\Glow.fofx Effect gone.fofx",
        "Value 7 Root Effect fx/glow.fofx # MIGRATE missing: Effect gone.fofx",
    ),
    ("Value 8 AttachParticles fx\\smoke.spk Link Arm", "Value 8 AttachParticles fx/smoke.spk Link Arm"),
    ("Value 9 Root Cut ball.x 0 Ball Arm Core", "Value 9 Root Cut ball.fbx 0 Ball Arm Arm Core"),
    ("Value 10 Root Cut ball.x All Ball-Gone Leg Leg ~Core", "Value 10 Root Cut ball.fbx All Ball - - -"),
    ("Value 11 Root Cut gone.x 0 All - - -", "Value 11 Root # MIGRATE missing: Cut gone.x 0 All - - -"),
    (
        "Value 12 Root Link Leg DisableLayer Walk-NO_SUCH_NAME",
        "Value 12 Root # MIGRATE no effect: Link Leg \nDisableLayer CritterActionAnim::Walk-0",
    ),
    ("Value 13 Root Mesh 0 Texture 0 red.tga", "Value 13 Root Mesh Skin Texture 0 red.tga" + EACH_PART),
    (
        "Value 14 Root Mesh 0 Subset 2 Texture 0 red.tga DisableSubset 0-1 DisableSubset 7",
        "Value 14 Root # MIGRATE removed: Mesh 0 \n"
        "Mesh Skin_3 Texture 0 red.tga DisableMesh Skin-Skin_2 # MIGRATE missing: DisableSubset 7",
    ),
    ("Value 15 Root DisableSubset 1", "Value 15 Root DisableMesh Skin_2"),
]


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    files = {"hero.fo3d": "\n".join(old for old, _ in WORDS), "ball.x": BALL}
    return Migration(
        tmp_path_factory.mktemp("words"), files | {"fx/glow.fofx": "glow", "fx/smoke.spk": "smoke"}
    )


def test_each_line_is_rewritten_in_its_place(words):
    assert words.text("hero.fo3d") == "\n".join(new for _, new in WORDS)


@pytest.mark.parametrize(
    ("kind", "entry"),
    [
        ("loss", "hero.fo3d:2: commented out: Unarmed:Walk has no clip"),
        ("loss", "hero.fo3d:5: the combat variant, ModelFile Run"),
        ("loss", "commented out: DrawSize 64 64"),
        ("loss", "commented out: gone.x does not exist"),
        ("loss", "commented out: no bone 'Leg' in body.x"),
        ("loss", "no shape 'Gone' in ball.x"),
        ("loss", "'NO_SUCH_NAME' is not a number or a known name, and counts as 0"),
        ("warning", "no drawable 'Skin_1' in body.x"),
        ("change", "hero.fo3d:7: AnimEqual 1 0 1 → StateAnimEqual 0 1"),
        ("change", "body.x:0: written as binary FBX, to body.fbx"),
    ],
)
def test_the_report_has(words, kind, entry):
    assert entry in words.said(kind)
    assert entry.replace(":0:", ":") in words.report


def test_every_line_that_changes_is_in_the_report(words):
    reported = {
        e.line for entries in words.result.report.entries.values() for e in entries if e.file == "hero.fo3d"
    }
    line = 1
    for old, new in WORDS:
        assert old == new or line in reported, old
        line += 1 + old.count("\n")


def test_a_line_that_stopped_the_old_engine_costs_only_itself(tmp_path):
    lines = [
        "Model body.x",
        "Scale 1,5",
        "Speed -1",
        "AnimSpeed 1 1 0",
        "Layer 1 Value 1 Attach hat.x Link Arm",
    ]
    lines += ["Layer 99 Value 1 Attach hat.x Link Hip", "Include"]
    done = Migration(tmp_path, {"hero.fo3d": "\n".join(lines)}, alike=())
    definition = done.new.model("hero.fo3d").definition
    assert [(link.layer, link.bone) for link in definition.links] == [(1, "Arm")]
    assert (definition.default.scale, definition.default.speed) == ((0, 0, 0), 0)
    assert {entry.line for entry in done.result.report.entries["loss"]} == {2, 3, 4, 6, 7}


def test_files_as_people_save_them(tmp_path):
    text = "# Привет, это тело\r\nModel\u00a0body.x # да\u00a0нет\r\n"
    plain = "# Привет, это тело\r\nModel body.fbx # да\u00a0нет\r\n"
    files = {f"{name}.fo3d": text.encode(name) for name in ("utf-8-sig", "utf-16", "cp1251")}
    files["mac.fo3d"] = b"# old\rModel body.x\r"
    files |= {"named.fo3d": "Model Тело.x".encode("cp1251"), "Тело.x": HAT}
    done = Migration(tmp_path, files)
    assert done.text("utf-8-sig.fo3d") == done.text("utf-16.fo3d") == plain
    assert (done.output / "cp1251.fo3d").read_bytes() == plain.encode("cp1251")
    assert done.text("mac.fo3d") == "# old\nModel body.fbx\n"
    assert done.text("named.fo3d") == "Model Тело.fbx"


ANIMS = """\
Model body.x
Anim CritterStateAnim::Knife 3 ModelFile Walk
Anim CritterStateAnim::Club 77 ModelFile Run
"""


def test_the_games_enums_decide_what_exists_and_go_into_the_new_tree(tmp_path):
    enums = (
        write_tree(tmp_path, {"enums.json": json.dumps({"CritterStateAnim": {"Knife": 4}})}) / "enums.json"
    )
    done = Migration(tmp_path, {"hero.fo3d": ANIMS}, enums=enums, alike=())
    assert list(done.new.model("hero.fo3d").anims) == [(4, 3)]
    assert "CritterStateAnim has no member 'Club'" in done.said("loss")
    assert done.text("sprue.toml") == 'dialect = "fonline"\n\n[enums.CritterStateAnim]\nKnife = 4\n'


def test_a_clip_file_whose_mapping_is_lost_gets_no_exception(tmp_path):
    enums = write_tree(tmp_path, {"enums.json": "{}"}) / "enums.json"
    done = Migration(tmp_path, {"hero.fo3d": "Model hat.x\nAnim 1 77 body.x Walk"}, enums=enums, alike=())
    assert done.text("hero.fo3d") == "Model hat.fbx\n# MIGRATE faulty: Anim 1 77 body.x Walk"


def test_without_enums_no_mapping_is_lost(tmp_path):
    result = migrate(write_tree(tmp_path / "old", STOCK | {"hero.fo3d": ANIMS}), tmp_path / "new")
    assert (tmp_path / "new/hero.fo3d").read_text() == ANIMS.replace(".x", ".fbx")
    assert (tmp_path / "new/sprue.toml").read_text() == 'dialect = "fonline"\n'
    assert not result.errors and not result.knew_enums

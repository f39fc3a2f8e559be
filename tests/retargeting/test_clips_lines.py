"""`Clips` in descriptions: checked, played, baked, exported, drawn, inspected and migrated."""

import json

import numpy as np
import pytest

import sprue
from sprue.formats.gltf_writer import write_glb
from sprue.migrate import migrate
from sprue.model import recipes
from tests.baking.trees import obj
from tests.formats.written import arm
from tests.retargeting.people import person, squat, with_clips, worst_angle
from tests.support import needs_lupa, run_sprue, write_tree

ACTOR, HERO = person("mixamo"), person("unreal", leg=0.6, droop=45, seed=4)
SQUAT = squat(ACTOR)
FILES = {
    "hero.glb": write_glb(HERO.asset),
    "My Clips [v2]/low bow.glb": write_glb(with_clips(ACTOR, squat(ACTOR, "mixamo.com"))),
    "My Clips [v2]/more.glb": write_glb(with_clips(ACTOR, SQUAT, squat(ACTOR, "Far #2", stride=4))),
    "My Clips [v2]/deep/last.glb": write_glb(with_clips(ACTOR, squat(ACTOR, "Squat", stride=0))),
    "arm.glb": write_glb(arm()),
    "stone.obj": obj("Stone"),
}
ALL = 'Clips "My Clips [v2]/*.glb"'
IDLE = "Anim CritterStateAnim::Unarmed CritterActionAnim::Idle"


def project(root, text=ALL, **files):
    return write_tree(root, FILES | {"hero.fo3d": f"Model hero.glb\n{text}\n"} | files)


def faults(root, dialect=None):
    return [
        d for d in sprue.check(root, dialect=dialect).diagnostics if d.file in ("hero.fo3d", "sprue.toml")
    ]


def assert_squats(hero, time=0.3):
    hero.update(time)
    ours = {bone: hero.joint(HERO.asset.skeleton.names[j])[None, :3, 3] for bone, j in HERO.joints.items()}
    assert worst_angle(ACTOR.places(SQUAT, [time]), ours) < 2


def playing(root, clip="Squat"):
    hero = sprue.open(root).instance("hero.fo3d")
    hero.play_clip(clip, fade=0)
    return hero


@pytest.mark.parametrize("dialect", ["standard", "legacy"])
def test_every_clip_plays_by_name(tmp_path, dialect):
    assert faults(project(tmp_path), dialect) == []
    model = sprue.open(tmp_path, dialect).model("hero.fo3d")
    assert model.clip_names == ("low bow", "Squat", "Far #2")
    assert model.rig.names == sprue.read_asset(tmp_path / "hero.glb").skeleton.names
    assert_squats(playing(tmp_path, "low bow"))


def test_a_name_that_is_taken_goes_by_its_file(tmp_path):
    names = sprue.open(project(tmp_path, f"{ALL} Clips **/L?st.GLB")).model("hero.fo3d").clip_names
    assert names[3:] == ("My Clips [v2]/deep/last.glb:Squat",)


@pytest.mark.parametrize("clip", ["Base", "mixamo.com", '"low bow"'])
def test_an_anim_that_names_such_a_file_gets_the_retargeted_clip(tmp_path, clip):
    assert faults(project(tmp_path, f'{IDLE} "My Clips [v2]/low bow.glb" {clip}\n{ALL}')) == []
    hero = sprue.open(tmp_path).instance("hero.fo3d")
    hero.play("Unarmed", "Idle", fade=0)
    assert_squats(hero)


@pytest.mark.parametrize(
    ("line", "code", "marked", "words"),
    [
        ("Clips anims/*.fbx", "clips-missing", "anims/*.fbx", "matches no mesh file"),
        ("Clips las*.glb", "clips-missing", "las*.glb", "deep/last.glb"),
        ("Clips ram.glb", "clips-missing", "ram.glb", "'arm.glb'"),
        ("Clips stone.obj", "clips-missing", "stone.obj", "no clips"),
        ("Clips arm.glb", "clips-unmappable", "arm.glb", "arm.glb lacks the bones hips, left_upper_arm"),
        ("Clips arm.glb", "clips-unmappable", "arm.glb", "no joint named 'Upper', 'Lower'"),
    ],
)
def test_a_faulty_line_is_located(tmp_path, line, code, marked, words):
    (fault,) = faults(project(tmp_path, line))
    assert (fault.code, fault.severity, fault.line, fault.excerpt.marked) == (code, "error", 2, marked)
    assert words in f"{fault.message} {fault.hint}"
    assert sprue.open(tmp_path, "legacy").model("hero.fo3d").clip_names == ()


def test_the_engine_does_not_know_it(tmp_path):
    assert "directive-not-in-engine" in [fault.code for fault in faults(project(tmp_path), "fonline")]


def test_moving_bones_without_a_counterpart_are_reported_until_they_are_left_out(tmp_path):
    project(tmp_path, **{"hero.glb": write_glb(person("bvh").asset)})
    (fault,) = faults(tmp_path)
    assert fault.code == "bones-unmapped" and "'mixamorig:LeftHandIndex1'" in fault.message
    write_tree(tmp_path, {"sprue.toml": '[retarget."My Clips [v2]/*"]\nleft_index = ""\nright_index = ""'})
    assert faults(tmp_path) == []


@pytest.mark.parametrize("key", ["{}_{}_arm", "{1}arm_{0[0]}"], ids=["bones", "the model's joints"])
def test_a_table_overrides_the_map(tmp_path, key):
    swapped = [
        f'{key.format(side, half)} = "mixamorig:{other}{bone}"'
        for side, other in (("left", "Right"), ("right", "Left"))
        for half, bone in (("upper", "Arm"), ("lower", "ForeArm"))
    ]
    project(tmp_path, **{"sprue.toml": "\n".join(['[retarget."My Clips [v2]/more.glb"]', *swapped])})
    rows = [line.split() for line in run_sprue("inspect", tmp_path / "hero.fo3d").stdout.splitlines()]
    assert ["left_upper_arm", "upperarm_l", "mixamorig:RightArm"] in rows
    assert ["left_upper_arm", "upperarm_l", "mixamorig:LeftArm"] in rows  # the other file is as it was
    assert not np.allclose(
        playing(tmp_path).joint("hand_l"), playing(tmp_path, "low bow").joint("hand_l"), atol=0.1
    )


@pytest.mark.parametrize(
    ("table", "line", "words"),
    [
        ('[retarget."hero.glb"]\nhead = "haed"', 2, "'head'"),
        ('[retarget."hero.glb"]\nleft_uper_arm = "head"', 2, "'left_upper_arm'"),
        ('[retarget."heor.glb"]\nhead = "head"', 1, "'hero.glb'"),
    ],
)
def test_a_faulty_table_is_located(tmp_path, table, line, words):
    (fault,) = faults(project(tmp_path, **{"sprue.toml": table}))
    assert (fault.code, fault.file, fault.line) == (
        "retarget-unknown",
        "sprue.toml",
        line,
    ) and words in fault.hint


def test_inspect_and_explain_show_the_map_and_the_source(tmp_path):
    project(tmp_path, **{"hero.glb": write_glb(person("bvh").asset)})
    shown = " ".join(run_sprue("inspect", tmp_path / "hero.fo3d").stdout.split())
    assert "left_lower_leg LeftKnee mixamorig:LeftLeg" in shown and "Far #2 1.000 s" in shown
    assert "left_index (unmapped) mixamorig:LeftHandIndex1" in shown
    assert "left_upper_arm LeftShoulder" in " ".join(
        run_sprue("inspect", tmp_path / "hero.glb").stdout.split()
    )
    assert (
        "retargeted from My Clips" in run_sprue("explain", tmp_path / "hero.fo3d", "--clip", "Squat").stdout
    )


def test_it_runs_once_and_a_bake_stores_it(tmp_path, monkeypatch):
    source = project(tmp_path / "source")
    sprue.bake(source, tmp_path / "baked", workers=1)
    monkeypatch.setattr(recipes, "retargeted", None)
    assert_squats(playing(source))
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "empty"))
    assert_squats(playing(tmp_path / "baked"))


def test_a_file_that_comes_or_changes_reaches_checks_bakes_and_open_trees(tmp_path):
    source, baked = project(tmp_path / "source"), tmp_path / "baked"
    library = sprue.open(source)
    assert sprue.bake(source, baked, workers=1) and len(library.model("hero.fo3d").clips) == 3
    added = {"My Clips [v2]/new.glb": write_glb(with_clips(ACTOR, squat(ACTOR, "New")))}
    changed = {"My Clips [v2]/more.glb": write_glb(with_clips(ACTOR, squat(ACTOR, "Other")))}
    for files, names in ((added, ("Squat", "Far #2", "New")), (changed, ("Other", "New"))):
        write_tree(source, files)
        library.resources.forget(files)
        sprue.bake(source, baked, workers=1)
        for each in (library, sprue.open(source), sprue.open(baked)):
            assert each.model("hero.fo3d").clip_names[1:] == names
    write_tree(source, {"My Clips [v2]/arm.glb": FILES["arm.glb"]})
    assert [fault.code for fault in faults(source)] == ["clips-unmappable"]


def test_a_crowd_plays_it(tmp_path):
    crowd, hero = sprue.open(project(tmp_path)).crowd("hero.fo3d", 3), playing(tmp_path)
    crowd.play_clip("Squat", fade=0)
    crowd.update(0.3)
    assert_squats(hero)
    assert np.allclose(crowd.matrices, hero.matrices, atol=1e-5)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_it_is_exported(tmp_path, suffix):
    sprue.export(sprue.open(project(tmp_path / "kit")).instance("hero.fo3d"), tmp_path / f"out{suffix}")
    out = sprue.open(tmp_path).instance(f"out{suffix}")
    out.play_clip("low bow", fade=0)
    assert_squats(out)


def test_it_makes_sprites(tmp_path):
    hero = sprue.open(project(tmp_path / "kit")).instance("hero.fo3d")
    sprue.sprites(hero, tmp_path / "sheets", clips=["low bow"], directions=1, fps=2, workers=2)
    (sheet,) = (tmp_path / "sheets").glob("hero*.json")
    standing, bent = (frame["frame"]["h"] for frame in json.loads(sheet.read_text())["frames"].values())
    assert bent < 0.9 * standing


def test_migration_writes_the_mapped_clips_and_reports_the_others(tmp_path):
    text = f'{IDLE} "My Clips [v2]/more.glb" Squat\n{ALL}'
    source = project(
        tmp_path / "old", text, **{"sprue.toml": '[retarget."My Clips [v2]/more.glb"]\nleft_toes = ""\n'}
    )
    migrated = migrate(source, tmp_path / "new", "standard")
    assert migrated.errors == [] and "none maps mixamo.com, Far #2" in migrated.report.text()
    hero = sprue.open(tmp_path / "new").instance("hero.fo3d")
    hero.play("Unarmed", "Idle", fade=0)
    assert_squats(hero)


@needs_lupa
def test_a_model_in_lua_inherits_them_onto_its_own_skeleton(tmp_path):
    lua = """
        Model "person" { mesh = "base.fo3d" }
        Model "hero" { parent = "person", mesh = "hero.glb" }
        Object "one" { parts = { { "hero", name = "body" } } }
    """
    base = {"base.glb": write_glb(person("vrm").asset), "base.fo3d": f"Model base.glb {ALL}", "a.lua": lua}
    body = sprue.open(project(tmp_path, **base)).spawn("one").parts["body"].instance
    body.play_clip("Squat", fade=0)
    assert_squats(body)

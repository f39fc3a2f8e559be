"""The real TLA tree, with all its descriptions and creatures but the gear of only two builds of human."""

import re
import shutil

import numpy as np
import pytest

import sprue
from sprue.core.tree import FolderTree
from sprue.migrate import migrate
from sprue.model import foinfo
from tests.engine_bake import refusal, ufbx_clips
from tests.foinfo_text import assert_same_section, sections
from tests.migrate.kit import assert_alike
from tests.peers import assimp_info, blender_import
from tests.support import CORPUS, SHARED, needs_shared

pytestmark = needs_shared

FOLDER, ENUMS = "art/critters", CORPUS / "tla-enums.json"
LEFT_OUT = re.compile(r"ATR_(?!Hum(FWir|MNor)_(Bod|Fee|Sho|Van|HaiPony|HaiBowl))", re.IGNORECASE)


@pytest.fixture(scope="module")
def tla(tmp_path_factory):
    source, output = tmp_path_factory.mktemp("tla"), tmp_path_factory.mktemp("migrated")
    (source / FOLDER).mkdir(parents=True)
    for file in (CORPUS / "tla" / FOLDER).iterdir():
        if not LEFT_OUT.match(file.name):
            shutil.copyfile(file, source / FOLDER / file.name)
    result = migrate(source, output, enums=ENUMS)
    return sprue.open(source, "legacy", ENUMS), sprue.open(output, "fonline", ENUMS), result


def test_the_engines_rules_are_met_and_every_model_is_as_it_was(tla):
    old, new, result = tla
    models = new.resources.descriptions()
    assert result.errors == [] and len(models) == 44
    assert sum(len(new.model(path).anims) for path in models) == 173
    for path in models:
        assert_alike(old, new, path, phases=[0.37], every=1 if "FemaleWiry" in path else 23)


def test_the_engines_steps_take_every_clip(tla):
    _, new, _ = tla
    files = {
        ref.file for path in new.resources.descriptions() for ref in new.model(path).definition.clip_refs
    }
    assert f"{FOLDER}/CR_Beetle.fbx" in files
    for file in files:
        for name, clip in ufbx_clips((new.root / file).read_bytes()).items():
            assert refusal(*clip) is None, (file, name)


def test_the_foinfo_is_the_one_that_the_engine_wrote(tla, tmp_path):
    sprue.bake(tla[1].root, tmp_path, "fonline", enums=ENUMS, workers=1)
    ours = sections((tmp_path / foinfo.FILE_NAME).read_text("utf-8").replace(f"[{FOLDER}/", "["))
    engines = sections((SHARED / "conformance" / "engine-tla.foinfo").read_text("utf-8"))
    assert len(engines) == 43 and [path for path in ours if "VbBeetle" not in path] == list(engines)
    for path, section in engines.items():
        assert_same_section(ours[path], section)


def test_what_the_corpus_notes_list_is_in_the_report(tla):
    _, new, result = tla
    report = result.report.text()
    for said in (
        "VbMaleNormal.fo3d: omitted",
        "no drawable 'Object01_1'",
        "no longer mirrored",
        "normalised",
    ):
        assert said in report
    tree = FolderTree(new.root)
    assert tree.exists(f"{FOLDER}/ATR_HumFWir_FeeCombatArmor.fbx") and not tree.paths(".x")
    assert b"Root DisableMesh Object01_1 " in tree.read(f"{FOLDER}/TEMPLATE_VBHuman.fo3d")
    assert "Frame_SCENE_ROOT" in new.resources.asset(f"{FOLDER}/WP_Spear.fbx").skeleton.names


def test_blender_and_assimp_import_the_meshes(tla):
    old, new, _ = tla
    poses = {
        "CR_Dog": ("CR_Dog_Com_Una_Walk_01", 0.4),
        "CR_HumanMaleFat": (),
        "ATR_HumFWir_ShoCombatArmor": (),
    }
    paths = {new.root / FOLDER / f"{name}.fbx": pose for name, pose in poses.items()}
    for (path, pose), found in zip(paths.items(), blender_import(*paths, poses=paths), strict=True):
        asset = old.resources.asset(f"{FOLDER}/{path.stem}.x")
        assert found["faces"] == assimp_info(path)["Faces"] == asset.triangle_count
        assert len(found["armatures"]) == 1 and found["images"] and all(map(all, found["images"]))
        assert np.allclose(found["box"], asset.bounds(*pose), atol=1e-3)

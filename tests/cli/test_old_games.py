"""Old games as they were shipped, through the commands."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.workspace.project import Project
from sprue.workspace.workspace import Workspace
from tests.old_game import GAME, LIST, MAN, YELLOW
from tests.support import REPOSITORY, run_sprue, write_tree

CASES = REPOSITORY / "tests" / "cases"
WALKER = GAME | {MAN: "Model body.x Anim Anim1Knife Dance ModelFile Walk"}


@pytest.mark.parametrize("root", [["--root", "."], []])
def test_the_rat_is_red(tmp_path, root):
    case = shutil.copytree(CASES / "legacy-textures-folder", tmp_path / "data")
    words = "art/critters/rat.fo3d", *root, "--dialect", "legacy"
    assert "fur.tga" not in run_sprue("render", *words, "--facing", 0, "-o", "o.png", cwd=case).stderr
    pixels = np.asarray(Image.open(case / "o.png"))
    red, green, blue, _ = np.median(pixels[pixels[..., 3] == 255], axis=0)
    assert red > 100 and green == blue == 0
    assert json.loads(run_sprue("check", *words, "--format", "json", cwd=case).stdout) == {"diagnostics": []}


@pytest.mark.parametrize("enums", [None, CASES / "legacy-define-names" / "DefineNames.lst"])
def test_the_rat_has_two_pairs(enums):
    case = CASES / "legacy-define-names"
    assert sprue.check(case, dialect="legacy", enums=enums).diagnostics == []
    assert list(sprue.open(case, "legacy", enums).model("rat.fo3d").anims) == [(1, 1), (1, 3)]


def test_the_man_keeps_one_triangle():
    case = CASES / "legacy-subset-without-mesh"
    man = sprue.open(case, "legacy").instance("man.fo3d")
    man.set_layers({3: 1})
    assert sum(len(batch.triangles) for batch in man.batches) == 1
    assert sprue.check(case, dialect="legacy").diagnostics == []


def state(library):
    """The pairs of the man, and the texture of his first faces."""
    return list(library.model(MAN).anims), library.model(MAN).mesh.drawables[0].materials[0].texture


def test_a_bake_and_a_workspace_follow_the_list_and_the_textures(tmp_path):
    root = write_tree(tmp_path / "data", WALKER | {"art/critters/red.tga": YELLOW})
    workspace = Workspace(Project.locate(root, "legacy", None))

    def both(*changed):
        sprue.bake(root, tmp_path / "baked", dialect="legacy", workers=1)
        workspace.forget(workspace.tree.reload(changed))
        assert state(workspace.library) == state(sprue.open(tmp_path / "baked"))
        return state(workspace.library)

    assert both() == ([(4, 101)], "textures/red.tga")
    (root / "textures/red.tga").unlink()
    assert both("textures/red.tga") == ([(4, 101)], "art/critters/red.tga")
    write_tree(root, {"textures/RED.tga": YELLOW})
    assert both("textures/RED.tga") == ([(4, 101)], "textures/RED.tga")
    write_tree(root, {"DefineNames.lst": LIST.replace("*100", "*150")})
    assert both("DefineNames.lst") == ([(4, 151)], "textures/RED.tga")
    assert sprue.open(tmp_path / "baked").instance(MAN).play("Anim1Knife", "Dance")

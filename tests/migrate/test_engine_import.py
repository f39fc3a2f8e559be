"""Meshes that the engine refuses or changes. `Migration` checks the rules, and that nothing has moved."""

import numpy as np
import pytest

from tests.baking.test_engine_fbx_meshes import skinned, textured, with_node
from tests.baking.test_engine_obj import POINTS, SOUND, ZBRUSH
from tests.baking.trees import image
from tests.migrate.kit import Migration
from tests.x_files import clip, frame, mesh, x_file

QUARTER_TURN = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def rig(*contents, **placement):
    return frame("Top", frame("Hip", *contents, at=(0.001, 0, 0)), **placement)


@pytest.mark.parametrize(
    "placement",
    [{"basis": 1000 * QUARTER_TURN}, {"basis": 1e5 * np.eye(3)}, {"basis": 1e-8 * np.eye(3)}],
    ids=["turned", "large", "tiny"],
)
def test_a_node_past_the_limits_gets_a_parent(placement, tmp_path):
    files = {
        "m.x": x_file(rig(mesh(), **placement), clip("Walk", "Hip")),
        "same.x": x_file(rig(**placement), clip("Run", "Hip")),
        "plain.x": x_file(rig(), clip("Turn", "Top", "Hip")),
        "m.fo3d": "Model m.x\nAnim 1 1 plain.x Turn\nAnim 1 3 ModelFile Walk\nAnim 1 5 same.x Run",
    }
    done = Migration(tmp_path, files, stock={})
    assert done.asset("m.fbx").skeleton.names == ("", "Top_outer", "Top", "Hip")
    assert "the node 'Top' got a parent" in done.said("change")


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("m.obj", SOUND.replace("f 1 2 3", "f 1/1 2/1 3/1"), ""),
        ("m.obj", SOUND.replace("\n", "\r"), ""),
        ("m.obj", SOUND.replace("A", "Меч").encode("cp1251"), "RotationBone Меч"),
        ("m.obj", f"{ZBRUSH}{POINTS}g Head\nf 1 2 3\n", "RotationBone Head"),
        ("m.fbx", b"\xef\xbb\xbf" + with_node().text(), ""),
        ("m.fbx", with_node(Lcl_Translation=(7e4, 0, 0)).text(), "Anim 1 1 ModelFile Move"),
        ("m.fbx", with_node(Lcl_Rotation=(0, 90, 0), Lcl_Scaling=(5000,) * 3).text(), ""),
        ("m.fbx", skinned([1, 1, 1e-50]).text(), ""),
        ("m.fbx", skinned([1, 1, 1], [3, 3, 3]).text(), ""),
    ],
    ids=["uvs", "cr", "name", "zbrush", "mark", "far", "turned", "weight", "boneless"],
)
def test_a_file_that_the_engine_reads_otherwise_is_rewritten(name, content, lines, tmp_path):
    done = Migration(tmp_path, {name: content, "m.fo3d": f"Model {name}\n{lines}"}, stock={})
    assert "written as binary FBX" in done.said("change")


def test_a_texture_with_no_relative_path_still_shows(tmp_path):
    files = {"m.fbx": textured("", absolute="c:/a/skin.png").text(), "skin.png": image()}
    done = Migration(tmp_path, files | {"m.fo3d": "Model m.fbx"}, stock={})
    assert done.asset("m.fbx").drawables[0].materials[0].texture == "skin.png"

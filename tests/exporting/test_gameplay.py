"""What an export keeps and reports of tracks, goals, `look` and root motion."""

import numpy as np
import pytest

import sprue
from sprue.api.export import encode
from sprue.assets import Asset
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import read_back
from tests.runtime.kit import at, close, drawable
from tests.runtime.test_root_motion import BODY, RIG
from tests.support import write_tree

GAITS = {"Walk": 0.7, "Run": 2.0}


@pytest.fixture
def hero(demo_root):
    fox = sprue.open(demo_root).instance("hero.fo3d")
    fox.play_clip("Walk", phase=0.3, fade=0)
    return fox


def exported(hero):
    """The default pose of an export, as the matrix of each node's name, and whether a loss is reported."""
    report = encode(hero)
    rig = read_back(report.data).skeleton
    is_reported = "export-pose-blended" in [found.code for found in report.diagnostics]
    return dict(zip(rig.names, rig.rest_world, strict=True)), is_reported


@pytest.mark.parametrize(
    "change",
    [
        lambda hero: hero.blend(GAITS, 1.0, fade=0),
        lambda hero: hero.play_clip("Attack", track=1, mask="Spine", phase=0.4, fade=0),
        lambda hero: hero.aim("Head", (3, 1, 0)),
        lambda hero: hero.reach("L_Foot", (0.1, 0.2, 0.2)),
    ],
)
def test_the_pose_is_that_of_the_main_clip_and_the_rest_is_reported(hero, change):
    before = {name: hero.joint(name) for name in ("Head", "L_Foot", "R_Hand")}
    change(hero)
    assert any(abs(hero.joint(name) - matrix).max() > 0.02 for name, matrix in before.items())
    nodes, is_reported = exported(hero)
    assert is_reported
    close([nodes[name] for name in before], [*before.values()], 1e-3)


def test_a_stopped_model_is_written_at_rest(hero):
    hero.stop(fade=0)
    nodes, is_reported = exported(hero)
    assert not is_reported
    close(nodes["L_Foot"], hero.model.rig.rest_world[hero.model.rig.index["L_Foot"]])


@pytest.fixture
def runner(tmp_path):
    body = write_glb(Asset(RIG, (drawable(RIG, "Hips"),), BODY.clips))
    files = {"body.glb": body, "runner.fo3d": "Model body.glb RotationBone Spine"}
    return sprue.open(write_tree(tmp_path, files)).instance("runner.fo3d")


@pytest.mark.parametrize("direction", [120, 230])
def test_the_twist_of_look_is_kept(runner, direction):
    runner.play_clip("Tumble", phase=0.1, fade=0)
    runner.move(180, smooth=False)
    before = at(runner, "Arm")
    runner.look(direction)
    nodes, is_reported = exported(runner)
    assert not is_reported and np.linalg.norm(at(runner, "Arm") - before) > 0.3
    close(nodes["Arm"], runner.joint("Arm"), 1e-3)


@pytest.mark.parametrize("clip", ["Walk", "Veer", "Climb", "Stride", "Wheel", "Idle"])
def test_a_model_that_has_travelled_is_written_where_it_stands(runner, clip):
    runner.root_motion = True
    runner.play_clip(clip, fade=0)
    runner.update(3.5)
    close(exported(runner)[0]["Arm"], runner.joint("Arm"), 1e-3)

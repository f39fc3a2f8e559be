"""Clips too long to resample play, render and export as their source keys say, to their very end."""

import numpy as np
import pytest

import sprue
from sprue.api.export import encode
from sprue.assets import Interpolation
from sprue.assets.transforms import ROTATION, normalised, quaternion_matrix, rotation
from sprue.clipops.linearize import rising
from sprue.formats.fbx_writer import curves
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import read_back
from tests.long_clips import captured
from tests.peers import blender_import, validate_gltf
from tests.runtime.kit import close
from tests.support import write_tree

SECONDS = 600
TIMES = np.random.default_rng(1).uniform([0, SECONDS - 5], SECONDS, (100, 2)).ravel()
KINDS = {
    "linear": {},
    "stepped": {"interpolation": Interpolation.STEP},
    "cubic": {"interpolation": Interpolation.CUBIC},
    "uneven": {"uneven": True},
    "sparse": {"uneven": True, "rate": 0.5, "noise": 1},
}


def opened(folder, asset, **files):
    return sprue.open(write_tree(folder, {"take.glb": write_glb(asset)} | files))


def playing(library):
    instance = library.instance("take.glb")
    instance.play_clip("Take", fade=0)
    return instance


def worst_turn(source, exported, times, source_times=None):
    """The most radians between a joint's own rotation in `Take` and in the export's only clip."""
    (clip,) = exported.clips.values()
    joints = [exported.skeleton.index[name] for name in source.skeleton.names[1:-1]]
    ours = source.clips["Take"].sample(source.skeleton.trs, times if source_times is None else source_times)
    a = normalised(ours[:, 1:-1, ROTATION])
    b = normalised(clip.sample(exported.skeleton.trs, times)[:, joints, ROTATION])
    return 2 * np.minimum(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1)).max()


def test_ten_minutes_on_200_joints_pass_check_and_then_play_render_and_export(tmp_path):
    library = opened(tmp_path, captured(SECONDS, 200))
    asset = library.model("take.glb").mesh
    exact = asset.clips["Take"].pose(asset.skeleton, TIMES)
    assert sprue.check(tmp_path).diagnostics == []
    crowd = library.crowd("take.glb", len(TIMES))
    crowd.play_clip("Take", fade=0)
    crowd.seek(TIMES)
    close(crowd.matrices, exact)
    hero = playing(library)
    early, late = (sprue.render(hero, 64, time=time).frames[0] for time in (0, 599))
    assert early[..., 3].any() and late[..., 3].any() and (early != late).any()
    assert worst_turn(asset, read_back(encode(hero).data), TIMES) < 1e-6
    hero.update(TIMES[-1])
    close(hero.matrices, exact[-1])


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_key_plays_exactly(tmp_path, kind):
    library = opened(tmp_path, captured(SECONDS, 120, **KINDS[kind]))
    asset = library.model("take.glb").mesh
    times = np.append(TIMES, asset.clips["Take"].times[-9:-1])
    crowd = library.crowd("take.glb", len(times))
    crowd.play_clip("Take", fade=0)
    crowd.seek(times)
    close(crowd.matrices, asset.clips["Take"].pose(asset.skeleton, times), 2e-4)


def test_a_short_clip_of_another_file_plays_on_a_rig_of_thousands(tmp_path):
    files = {"clip.glb": write_glb(captured(30, 1)), "big.fo3d": "Model take.glb Anim 1 1 clip.glb Take"}
    hero = opened(tmp_path, captured(0.1, 2500), **files).instance("big.fo3d")
    hero.seek(20.01)
    close(hero.matrices, hero.model.clips[-1].pose(hero.model.rig, [20.01])[0])


@pytest.mark.parametrize(("suffix", "radians"), [(".glb", 1e-6), (".fbx", 2e-4)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_key_exports_closely(tmp_path, kind, suffix, radians):
    asset = captured(SECONDS, 2, **{"rate": 3} | KINDS[kind])
    report = encode(playing(opened(tmp_path, asset)), suffix)
    keys = asset.clips["Take"].times[-50:-1]
    times = np.concatenate([TIMES, keys + 1e-6, keys - 1.5e-4])  # a step takes one float32 of time, 6e-5 s
    assert report.diagnostics == () and worst_turn(asset, read_back(report.data, suffix), times) < radians
    if suffix == ".glb":
        assert validate_gltf(write_tree(tmp_path, {"out.glb": report.data}) / "out.glb") == []


def test_a_long_cubic_clip_is_reversed_without_further_keys(tmp_path):
    asset = captured(SECONDS, 2, 2, **KINDS["cubic"], uneven=True)
    library = opened(tmp_path, asset, **{"back.fo3d": "Model take.glb Anim 1 1 ModelFile ~Take"})
    exported = read_back(encode(library.instance("back.fo3d")).data)
    assert len(exported.clips["Unarmed:Idle"].times) == len(asset.clips["Take"].times)
    assert worst_turn(asset, exported, TIMES, SECONDS - TIMES) < 2e-4


@pytest.mark.parametrize("kind", ["linear", "cubic"])
def test_fbx_keeps_to_its_budget_of_keys_and_says_what_that_costs(tmp_path, monkeypatch, kind):
    for name, keys in {"_MOST_KEYS": 30_000, "_LEAST_ADDED": 0, "_FEW_KEYS": 0}.items():
        monkeypatch.setattr(curves, name, keys)
    asset = captured(SECONDS, 4, 3, noise=0.2, **KINDS[kind])
    report = encode(playing(opened(tmp_path, asset)), ".fbx")
    (loss,), clip = report.diagnostics, asset.clips["Take"]
    assert loss.code == "export-fbx-precision"
    channels = list(clip.channels())
    written = list(curves.linear_curves(channels, SECONDS, curves.coarseness_of(clip)))
    assert 20_000 < sum(len(times) for times, _ in written) < 33_000
    # Other programs run each Euler angle straight from key to key.
    times, degrees = written[-1]
    x, y, z = (rotation(axis, np.interp(TIMES, times, degrees[:, axis])) for axis in range(3))
    worst = np.abs(z @ y @ x - quaternion_matrix(channels[-1].sample(TIMES))).max()
    said = np.radians(float(loss.message.rpartition(" ")[2].removesuffix("°")))
    assert said / 4 < worst < said * 1.5


def test_blender_plays_the_end_of_a_long_clip_alike(tmp_path):
    asset = captured(SECONDS, 3, 5, noise=0.3)
    hero = playing(opened(tmp_path, asset))
    poses = {tmp_path / name: ("Take", 599.3) for name in ("out.glb", "out.fbx")}
    for path in poses:
        sprue.export(hero, path)
    for found, slack in zip(blender_import(*poses, poses=poses), (5e-3, 1e-3), strict=True):
        close(found["box"], asset.bounds("Take", 599.3), slack)  # its glTF importer does not slerp


def test_early_keys_stay_where_they_are_however_late_the_last_one_is():
    times = np.array([0, 0.001, 0.002, 1e6, 1e6])
    moved = rising(times)
    close(moved[[0, 1, 2, 4]], times[[0, 1, 2, 4]], 1e-9)
    assert 1e6 - 0.125 <= np.float32(moved[3]) < 1e6  # float32 steps by 0.0625 there

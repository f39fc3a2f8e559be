"""Where FBX nodes are, at rest and in takes. Expected values come from the FBX formulas, and from Maya."""

from functools import cache, reduce
from itertools import product

import numpy as np
import pytest

from sprue import read_asset
from sprue.assets.transforms import rotation, translation
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from tests.formats.fbx_files import EASED, LINEAR, STEPPED, Fbx, curve, in_both_encodings
from tests.formats.reading import close, notes, read
from tests.support import CORPUS, needs_shared


def loaded(fbx, encoding="binary"):
    return read("scene.fbx", getattr(fbx, encoding)())


def posed(asset, name, times):
    """(n, 4, 4): a node's matrix at times on the file's timeline."""
    clip = asset.clips["Move"]
    return clip.pose(asset.skeleton, np.subtract(times, clip.start))[:, asset.skeleton.index[name]]


def euler(angles, order="XYZ"):
    return reduce(np.matmul, [rotation("XYZ".index(a), angles["XYZ".index(a)]) for a in order[::-1]])


def eased(share):
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX")
PRE, POST, PIVOT, ANGLES = (90, 10, 0), (0, 20, 30), (1, 2, 3), (15, 40, 70)


def placed(angles, order, counts):
    turn = euler(PRE) @ euler(angles, order) @ euler(POST).T if counts else euler(angles)
    return translation(5, 0, 0) @ translation(*PIVOT) @ turn @ np.linalg.inv(translation(*PIVOT))


@in_both_encodings
@pytest.mark.parametrize("template", [{}, {"RotationActive": 0}, {"RotationSpaceForLimitOnly": 1}])
def test_the_rotation_space_counts_only_where_it_is_active(encoding, template):
    fbx, cases = Fbx(template), {}
    fbx.take(0, 1)
    for order, active, limit in product(range(6), (None, 0, 1), (None, 0, 1)):
        own = {"RotationActive": active, "RotationSpaceForLimitOnly": limit}
        own = {name: value for name, value in own.items() if value is not None}
        space = {"RotationOrder": order, "PreRotation": PRE, "PostRotation": POST, "RotationPivot": PIVOT}
        name = f"PreRotation {order} {active} {limit}"
        node = fbx.mesh(name, Lcl_Translation=(5, 0, 0), Lcl_Rotation=ANGLES, **space, **own)
        fbx.animate(node, "Lcl Rotation", 25.0, X=curve({0: 0, 1: 120}), Z=curve({0: 60, 1: 0}))
        stated = template | own
        counts = stated.get("RotationActive", 1) and not stated.get("RotationSpaceForLimitOnly")
        cases[name] = ORDERS[order], counts
    asset = loaded(fbx, encoding)
    for name, case in cases.items():
        close(asset.skeleton.rest[asset.skeleton.index[name]], placed(ANGLES, *case))
        close(posed(asset, name, [5 / 24])[0], placed((25, 25, 47.5), *case))


@in_both_encodings
def test_an_idle_pre_rotation_may_come_from_the_template_or_from_a_curve(encoding):
    fbx = Fbx({"RotationActive": 0, "PostRotation": (0, 0, 0)})
    fbx.take(0, 1)
    fbx.animate(fbx.mesh("Keyed", PreRotation=(0, 0, 0)), "PreRotation", X=curve({0: 0, 1: 90}))
    close(posed(loaded(fbx, encoding), "Keyed", [1])[0], np.eye(4))
    fbx = Fbx({"RotationActive": 0, "PreRotation": PRE})
    fbx.mesh("Plain")
    close(loaded(fbx, encoding).skeleton.rest[1], np.eye(4))


# The curve goes 1, 3, 2 at 0, 0.5 and 1 s. Each row has its value at these times, worked out by hand.
TIMES = (-2.25, -1.25, -0.25, 0.25, 1.25, 2.25, 3.25)
EXTRAPOLATED = {
    ("C", -1): (1, 1, 1, 2, 2, 2, 2),
    ("R", -1): (2.5, 2.5, 2.5, 2, 2, 2, 2),
    ("R", 0): (1, 1, 1, 2, 2, 2, 2),
    ("R", 1): (1, 1, 2.5, 2, 2, 2, 2),
    ("A", -1): (-0.5, 0.5, 1.5, 2, 3, 4, 5),
    ("A", 2): (-1, 0.5, 1.5, 2, 3, 4, 4),
    ("M", -1): (2, 2.5, 2, 2, 2.5, 2, 2.5),
    ("M", 1): (2, 2, 2, 2, 2.5, 1, 1),
    ("M", 2): (1, 2.5, 2, 2, 2.5, 2, 2),
    ("K", -1): (-8, -4, 0, 2, 1.5, -0.5, -2.5),
}


@in_both_encodings
def test_curves_go_on_before_and_after_their_keys(encoding):
    fbx, ends = Fbx(), [*product(EXTRAPOLATED, repeat=2)]
    fbx.take(-3, 4)
    for before, after in ends:
        keys = curve({0: 1, 0.5: 3, 1: 2}, before=before, after=after)
        fbx.animate(fbx.node(f"{before}{after}"), "Lcl Translation", Y=keys)
    asset = loaded(fbx, encoding)
    for before, after in ends:
        wanted = EXTRAPOLATED[before][:4] + EXTRAPOLATED[after][4:]
        close(posed(asset, f"{before}{after}", TIMES)[:, 1, 3], wanted)
    assert "clip-extrapolated" in notes(asset)


def test_each_curve_repeats_with_its_own_period_and_its_corners_and_jumps_stay_sharp():
    fbx = Fbx()
    fbx.take(0, 20)
    zigzag = curve({0: 0, 0.13: 1, 0.37: 0}, after=("R", -1))
    saw = curve({0: 0, 0.7: 7}, after=("R", -1))
    steps = curve({0: 0, 7 / 24: 1, 11 / 24: 0}, STEPPED, after=("R", -1))
    fbx.animate(fbx.node("Node"), "Lcl Translation", X=zigzag, Y=saw, Z=steps)
    asset, times, frames = loaded(fbx), np.arange(0.0033, 20, 0.01), np.arange(480)
    close(posed(asset, "Node", times)[:, 0, 3], np.interp(times % 0.37, (0, 0.13, 0.37), (0, 1, 0)))
    close(posed(asset, "Node", times)[:, 1, 3], times % 0.7 * 10)
    close(posed(asset, "Node", frames / 24)[:, 2, 3], frames % 11 >= 7)


def test_a_wheel_turns_on_about_its_pivot():
    fbx = Fbx({"RotationActive": 0})
    fbx.take(0, 10)
    wheel = fbx.node("Wheel", RotationPivot=(1, 0, 0), PreRotation=PRE)
    fbx.animate(wheel, "Lcl Rotation", Z=curve({0: 0, 1: 100}, after=("A", -1)))
    times = np.arange(241) / 24
    wanted = translation(1, 0, 0) @ rotation(2, 100 * times) @ translation(-1, 0, 0)
    close(posed(loaded(fbx), "Wheel", times), wanted)


def test_a_repeating_scale_moves_a_child_that_does_not_inherit_it():
    fbx = Fbx()
    fbx.take(0, 3)
    parent = fbx.node("Parent", Lcl_Scaling=(1, 1, 1))
    fbx.node("Child", parent, InheritType=2, Lcl_Translation=(2, 0, 0))
    fbx.animate(parent, "Lcl Scaling", 1.0, X=curve({0: 1, 1: 3}, after=("M", -1)))
    close(posed(loaded(fbx), "Child", [1.5, 2.25]), [translation(4, 0, 0), translation(3, 0, 0)])


def test_a_layers_weight_repeats():
    fbx = Fbx()
    fbx.take(0, 3)
    node = fbx.node("Node")
    fbx.animate(node, "Lcl Translation", X=curve({0: 1}))
    fbx.add_layer(BlendMode=0, Weight=100.0)
    fbx.animate(node, "Lcl Translation", X=curve({0: 4}))
    fbx.animate(fbx.layer, "Weight", Weight=curve({0: 0, 1: 100}, after=("M", -1)))
    close(posed(loaded(fbx), "Node", [1.5, 2.25])[:, 0, 3], [3, 2])


def test_a_take_within_the_keys_is_not_said_to_extrapolate():
    fbx = Fbx()
    fbx.take(0, 1)
    fbx.animate(fbx.node("Node"), "Lcl Translation", X=curve({0: 0, 1: 1}, after=("R", -1)))
    assert not loaded(fbx).notes


VERSION_6 = """\
; FBX 6.1.0 project file
FBXHeaderExtension: {
 FBXVersion: 6100
}
Objects: {
 Model: "Model::Node", "Null" {
  Properties60: {
   Property: "RotationActive", "bool", "",0
   Property: "PreRotation", "Vector3D", "",90,0,0
  }
 }
}
Connections: {
 Connect: "OO", "Model::Node", "Model::Scene"
}
Takes: {
 Take: "Move" {
  LocalTime: 0,138558474000
  Model: "Model::Node" {
   Channel: "Transform" {
    Channel: "T" {
     Channel: "Y" {
      Default: 0
      KeyVer: 4005
      KeyCount: 2
      Key: 0,0,L,46186158000,2,L
      Post-Extrapolation: {
       Type: A
       Repetition: -1
      }
     }
    }
   }
  }
 }
}
"""


def test_version_6_has_the_same_rules():
    close(posed(read("old.fbx", VERSION_6), "Node", [2.5])[0], translation(0, 5, 0))


RATES = {
    24: {"TimeMode": 11},
    25: {"TimeMode": 10},
    30: {"TimeMode": 6},
    30 / 1.001: {"TimeMode": 9},
    24 / 1.001: {"TimeMode": 13},
    60: {"TimeMode": 3},
    120: {"TimeMode": 1},
    1000: {"TimeMode": 12},
    12.5: {"TimeMode": 14, "CustomFrameRate": 12.5},
    77: {"TimeMode": 14, "CustomFrameRate": 77.0},
}
SPANS = {
    "short": (4, 6),
    "long": (3, 190),
    "off the frames": (4.8, 9.1),
    "longer than the take": (-900, 2000),
}


@cache
def eased_at_every_rate(encoding):
    files = {}
    for rate, settings in RATES.items():
        fbx = Fbx(**settings)
        fbx.take(1 / rate, 200 / rate)
        for name, (first, last) in SPANS.items():
            node = fbx.node(name, RotationPivot=(1, 0, 0))
            fbx.animate(node, "Lcl Rotation", Z=curve({first / rate: 0, last / rate: 500}, EASED))
            fbx.animate(node, "Lcl Translation", Z=curve({first / rate: 0, last / rate: 2}, EASED))
        files[f"{rate}.fbx"] = getattr(fbx, encoding)()
    return parse_assets(files, MemoryTree(files))


@in_both_encodings
@pytest.mark.parametrize("rate", RATES)
def test_the_files_own_frames_are_exact(encoding, rate):
    asset, frames = eased_at_every_rate(encoding)[f"{rate}.fbx"], np.arange(1, 201)
    for name, (first, last) in SPANS.items():
        share = eased((frames - first) / (last - first))
        wanted = translation(1, 0, 0) @ rotation(2, 500 * share) @ translation(-1, 0, 0)
        wanted[:, 2, 3] = 2 * share
        np.testing.assert_allclose(posed(asset, name, frames / rate), wanted, atol=2e-4, err_msg=name)


def test_straight_lines_and_keys_on_every_frame_get_no_more_keys():
    fbx = Fbx(TimeMode=11)
    fbx.take(0, 2)
    node = fbx.node("Node")
    fbx.animate(node, "Lcl Translation", X=curve({0: 0, 0.3: 5, 2: 1}))
    fbx.animate(node, "Lcl Rotation", X=curve({frame / 24: frame**2 for frame in range(49)}))
    assert [len(channel.times) for channel in loaded(fbx).clips["Move"].channels()] == [3, 49, 2]


def test_keys_that_an_exporter_sampled_at_another_rate_stay_aligned():
    fbx, times = Fbx(TimeMode=3), np.arange(26) / 25
    fbx.take(0, 1)
    node, keys = fbx.node("Node"), curve(dict(zip(times, 1 + 900 * times**2, strict=True)))
    for target in ("Lcl Translation", "Lcl Rotation", "Lcl Scaling"):
        fbx.animate(node, target, X=keys, Y=keys, Z=keys)
    close(loaded(fbx).clips["Move"].times, np.tile(times, 3))


@pytest.mark.parametrize("rate", [0.0, -5.0, 1e30])
def test_an_impossible_frame_rate_is_passed_over(rate):
    fbx = Fbx(TimeMode=14, CustomFrameRate=rate)
    fbx.take(0, 1)
    fbx.animate(fbx.node("Node"), "Lcl Translation", X=curve({0: 0, 1: 1}, EASED))
    close(posed(loaded(fbx), "Node", [0.2])[0, 0, 3], eased(0.2))


def test_takes_too_long_for_every_frame_say_so():
    fbx = Fbx(TimeMode=12)
    fbx.take(0, 20_000)
    fbx.animate(fbx.node("Node"), "Lcl Translation", X=curve({0: 0, 20_000: 1}, LINEAR))
    assert "only 500 times a second" in notes(loaded(fbx))["mesh-content-dropped"]


@needs_shared
@pytest.mark.parametrize(
    ("name", "truth", "frame"),
    [
        ("casegen_rotation_space_7500_ascii", "casegen_rotation_space", None),
        ("maya_extrapolate_cube_7700_ascii", "maya_extrapolate_cube_100", 100),
        ("maya_null_pivots_7700_ascii", "maya_null_pivots_6", 6),
        ("maya_transformed_skin_7700_binary", "maya_transformed_skin_0", 0),
    ],
)
def test_vertices_lie_where_autodesks_tools_put_them(name, truth, frame):
    asset, exported = (read_asset(CORPUS / "fbx-motion" / file) for file in (f"{name}.fbx", f"{truth}.obj"))
    world = asset.skeleton.rest_world
    if frame is not None:
        clip = asset.clips["Take 001"]
        world = clip.pose(asset.skeleton, [frame / 24 - clip.start])[0]
    wanted = np.concatenate([drawable.positions for drawable in exported.drawables])
    gaps = np.linalg.norm(wanted[:, None] - np.concatenate([d.posed(world) for d in asset.drawables]), axis=2)
    assert max(gaps.min(0).max(), gaps.min(1).max()) < 1e-5 * np.linalg.norm(np.ptp(wanted, axis=0))

"""Things that do not move as they were made to are reported, and things that do are not."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.assets import Channel, ChannelPath
from sprue.assets.transforms import axis_angle
from sprue.baking import Baker
from sprue.core.config import load_settings
from sprue.core.tree import MemoryTree
from tests.baking.trees import codes, found
from tests.meshops.test_unscale import scaled
from tests.runtime.kit import X, Y, asset, close, drawable, skeleton, slide, turn
from tests.support import CORPUS, needs_shared

NOWHERE, UP = (0, 0, 0), (0, 1, 0)


def rig(prefix="", top="Armature", bone=(0, 0.4, 0), **more):
    """Hips, Spine and Head in a line under a wrapper, a Leg, and a node for a mesh."""
    hips, spine = prefix + "Hips", prefix + "Spine"
    joints = {top: ("", NOWHERE), hips: (top, UP), spine: (hips, bone), prefix + "Head": (spine, bone)}
    return skeleton(**joints, **{prefix + "Leg": (hips, -np.array(bone))}, Mesh=("", NOWHERE), **more)


def skinned(bones, *weights):
    """A triangle for each mapping of joint to weight."""
    corners = [(0, 0, 0), (0.5, 0, 0), (0, 1.8, 0)] * len(weights)
    return asset(bones, drawable(bones, "Mesh", corners, skin=[w for w in weights for _ in range(3)]))


def bending(bones, *joints, more=()):
    return asset(bones, Bend=[*(turn(bones, joint, X, (0, 0), (1, 90)) for joint in joints), *more])


PREFIXED, CAPED, OTHER = rig("mixamorig1:"), rig(Cape=("Spine", UP)), rig("b_", Prop=("Armature", UP))
HALF = rig(**{"x:Arm": ("Spine", UP)})
PROPPED = rig(Prop=("Armature", UP))
HIPS_ALONE = skeleton(Armature=("", NOWHERE), Hips=("Armature", UP), A=("Hips", UP), B=("A", UP))
HELD = slide(PREFIXED, "Armature", (0, NOWHERE), (1, NOWHERE))
TRAVEL = slide(PREFIXED, "Armature", (0, NOWHERE), (1, X))
BODY = skinned(rig(Arm=("Spine", UP)), *({name: 1} for name in ("Hips", "Spine", "Head", "Leg", "Arm")))
ASSETS = {
    "body": BODY,
    "bend": bending(rig(), "Spine"),
    "prefixed_bend": bending(PREFIXED, "mixamorig1:Spine"),
    "prefixed_held": bending(PREFIXED, "mixamorig1:Spine", more=[HELD]),
    "prefixed_travel": bending(PREFIXED, "mixamorig1:Spine", "mixamorig1:Head", more=[TRAVEL]),
    "hips_alone": bending(HIPS_ALONE, "Hips", "A", "B"),
    "travel": asset(rig(), Bend=[TRAVEL]),
    "flutter": bending(CAPED, "Cape"),
    "throw": bending(PROPPED, "Spine", "Prop"),
    "other_bend": bending(OTHER, "b_Spine"),
    "shirt": skinned(rig(), {"Spine": 1}),
    "cape": skinned(CAPED, {"Cape": 1}),
    "ball": skinned(PROPPED, {"Prop": 1}),
    "prefixed_shirt": skinned(PREFIXED, {"mixamorig1:Spine": 1}),
    "other_shirt": skinned(OTHER, {"b_Spine": 1}),
    "half_shirt": skinned(HALF, {"Spine": 0.75, "x:Arm": 0.25}),
    "z_shirt": skinned(rig(bone=(0, 0, 0.4)), {"Spine": 0.5, "Head": 0.5}),
    "long_shirt": skinned(rig(bone=(0.05, 0.5, 0)), {"Spine": 0.5, "Head": 0.5}),
    "cm_bend": asset(rig(bone=(0, 40, 0)), Bend=[turn(rig(), "Spine", X, (0, 0), (1, 9))]),
    "grow": asset(
        rig(), Bend=[Channel(2, ChannelPath.SCALE, np.array([0, 1]), np.array([[0.01] * 3, [1] * 3]))]
    ),
}


def bakery(text, assets=ASSETS, toml=""):
    files = {f"{name}.glb": b"" for name in assets} | {"x.fo3d": text.encode(), "sprue.toml": toml.encode()}
    tree = MemoryTree(files)
    return Baker(tree, load_settings(tree), lambda paths, _: {p: assets[p[:-4]] for p in paths})


def faults(text, **options):
    return bakery("Model body.glb " + text, **options).diagnostics("x.fo3d")


WEAR = "Layer 1 Value 1 Attach "


@pytest.mark.parametrize(
    "text",
    [
        "Anim 1 1 bend.glb Bend",
        "Anim 1 1 travel.glb Bend",
        "Anim 1 1 grow.glb Bend",
        "Anim 1 1 flutter.glb Bend " + WEAR + "cape.glb",
        "Anim 1 1 throw.glb Bend " + WEAR + "ball.glb",
        WEAR + "shirt.glb",
        WEAR + "cape.glb",
        WEAR + "long_shirt.glb",
        WEAR + "prefixed_shirt.glb Link Spine",
    ],
)
def test_what_moves_is_not_reported(text):
    assert faults(text) == []


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("Anim 1 1 prefixed_bend.glb Bend", "clip-moves-nothing", "'mixamorig1:Spine' is 'Spine'"),
        ("Anim 1 1 prefixed_held.glb Bend", "clip-moves-nothing", "moves none"),
        ("Anim 1 1 prefixed_travel.glb Bend", "clip-moves-nothing", "hardly any"),
        ("Anim 1 1 hips_alone.glb Bend", "clip-moves-nothing", "hardly any"),
        ("Anim 1 1 flutter.glb Bend", "clip-moves-nothing", "'Cape'"),
        ("Anim 1 1 cm_bend.glb Bend", "clip-units", "different units"),
        (WEAR + "prefixed_shirt.glb", "skeleton-not-shared", "'mixamorig1:Spine' is 'Spine'"),
        (WEAR + "other_shirt.glb", "skeleton-not-shared", "no weighted joint"),
        (WEAR + "other_shirt.glb Anim 1 1 other_bend.glb Bend", "skeleton-not-shared", "no weighted joint"),
        (WEAR + "ball.glb", "skeleton-not-shared", "no weighted joint"),
        (WEAR + "half_shirt.glb", "skeleton-not-shared", "25% of the weight"),
        (WEAR + "z_shirt.glb", "skeleton-axes-differ", "worn turned"),
    ],
)
def test_what_does_not_move_is_a_warning(text, code, said):
    (fault,) = faults(text)
    assert (fault.code, fault.severity) == (code, "warning") and said in str(fault)


def test_a_garment_of_another_rig_is_reported_on_a_body_of_rigid_parts():
    bones = rig()
    robot = asset(bones, *(drawable(bones, name) for name in ("Hips", "Spine", "Head")))
    for shirt, expected in (("shirt", []), ("cape", []), ("other_shirt", ["skeleton-not-shared"])):
        assert codes(faults(f"{WEAR}{shirt}.glb", assets=ASSETS | {"body": robot})) == expected


@pytest.mark.parametrize(
    ("text", "code"), [("Anim 1 1 bend.glb Bend", "clip-units"), (WEAR + "shirt.glb", "attachment-units")]
)
def test_files_that_fit_until_convert_applies_their_unlike_scales_are_reported(text, code):
    assets = ASSETS | {"body": replace(BODY, skeleton=scaled(BODY.skeleton, Armature=1.25))}
    assert faults(text, assets=assets) == []
    (fault,) = faults(text, assets=assets, toml="convert.metres = true")
    assert fault.code == code and "80% as long" in fault.message


@needs_shared
def test_a_real_garment_fits_its_own_kit_and_is_reported_on_other_rigs(tmp_path):
    (shirt,) = CORPUS.glob("quaternius/*/*/Male_Ranger_Body.gltf")
    (own,) = CORPUS.glob("quaternius/*/*/Superhero_Male_FullBody.gltf")
    others = [CORPUS / "kaykit/characters/Knight.glb", *CORPUS.glob("rigs/rigify/*.gltf")]
    for body, expected in (
        (own, ["skin-shows-through"]),
        *((other, ["skeleton-not-shared"]) for other in others),
    ):
        assets = {"body": sprue.read_asset(body), "shirt": sprue.read_asset(shirt)}
        assert codes(f for f in faults(WEAR + "shirt.glb", assets=assets) if f.line) == expected


@pytest.mark.parametrize(
    ("start", "degrees", "warned"), [(0, 0, False), (4, 90, True), (1 / 24, 0, True), (1 / 24, 90, False)]
)
def test_a_late_start_is_reported_if_it_is_long_or_the_clip_loops(start, degrees, warned):
    keys = turn(BODY.skeleton, "Spine", X, (start, 0), (start + 0.5, 45), (start + 1, degrees))
    assets = {"body": replace(BODY, clips=asset(BODY.skeleton, Bend=[keys]).clips)}
    assert codes(faults("", assets=assets)) == ["clip-starts-late"] * warned

    trimming = bakery("Model body.glb", assets, "convert.trim_clips = true")
    (clip,) = trimming.model("x.fo3d").clips
    assert trimming.diagnostics("x.fo3d") == [] and clip.duration == pytest.approx(1)
    close(next(clip.channels()).sample(np.array([0.5]))[0], axis_angle(X, 45))


def test_a_clip_in_which_one_joint_waits_does_not_start_late():
    keys = [turn(BODY.skeleton, "Spine", X, (0, 0), (2, 9)), turn(BODY.skeleton, "Head", Y, (1, 0), (2, 9))]
    assert faults("", assets={"body": replace(BODY, clips=asset(BODY.skeleton, Bend=keys).clips)}) == []


@pytest.mark.parametrize(
    ("last", "kept", "lost"), [(0.1, 3, "10%"), (0.1, 2, "30%"), (0.1, 4, ""), (0.01, 3, "")]
)
def test_weight_beyond_the_joints_that_are_kept_is_reported(last, kept, lost):
    assets = {"body": skinned(rig(), {"Hips": 0.5 - last, "Spine": 0.3, "Head": 0.2, "Leg": last})}
    reported = faults("", assets=assets, toml=f"limits.bones_per_vertex = {kept}")
    assert codes(reported) == ["weights-dropped"] * bool(lost)
    assert all(lost in fault.message and "bones_per_vertex to 4" in fault.hint for fault in reported)


SHIRT = "Model body.obj Layer 1 Value 1 Root DisableMesh Torso Attach coat.obj\n"


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        (SHIRT + "Layer 2 Value 1 Root DisableLayer 1", True),
        (SHIRT.replace("Layer", "DisableLayer 1 Layer"), True),
        (SHIRT.replace("Torso", "All") + "Layer 2 Value 1 Root DisableLayer 1 DisableMesh Torso", True),
        (SHIRT + "Layer 2 Value 1 Root DisableLayer 1 DisableMesh Torso", False),
        (SHIRT + "Layer 2 Value 1 Root DisableLayer 1 Root DisableMesh Torso", False),
        (SHIRT + "Layer 2 Value 1 Root DisableLayer 3", False),
        (SHIRT.replace("Attach coat.obj", "") + "Layer 2 Value 1 Root DisableLayer 1", False),
    ],
)
def test_a_garment_that_is_switched_off_and_still_hides_the_body_is_reported(text, warned):
    assert codes(found(text)) == ["disabled-layer-still-hides"] * warned

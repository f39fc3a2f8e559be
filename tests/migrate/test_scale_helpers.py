"""Files of one rig, of which only some scale a joint whose child does not inherit that."""

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import rotation, scaling, transform_points, translation
from sprue.formats.fbx_writer.records import fields
from tests.formats.fbx_files import CORNERS, Fbx, curve
from tests.formats.reading import close
from tests.migrate.kit import Migration

BONES = "Arm", "Hand", "Cuff"
ONE, STRETCHED = (1, 1, 1), (2, 1, 1)
TO_HAND, TO_CUFF = translation(1, 0, 0) @ rotation(2, 30), translation(0, 1, 0) @ rotation(1, 40)
DRESSED = "Model m.fbx\nAnim 1 1 c.fbx Move\nAnim 1 3 still.fbx Move\nLayer 1 Value 1 Attach g.fbx\n"


def limb(inherit_type=2, scale=ONE, *, grows=False, faces=False):
    """An arm with a hand that has the type, and a cuff that inherits as usual. Each may have a face.

    Without faces it has a take that keys all three. In it the arm may grow along X, from 1 to 3.
    """
    fbx = Fbx(creator="Blender")
    arm = fbx.node("Arm", kind="LimbNode", Lcl_Scaling=scale)
    placed = {"Lcl_Translation": (1, 0, 0), "Lcl_Rotation": (0, 0, 30)}
    hand = fbx.node("Hand", arm, "LimbNode", InheritType=inherit_type, **placed)
    cuff = fbx.node("Cuff", arm, "LimbNode", Lcl_Translation=(0, 1, 0), Lcl_Rotation=(0, 40, 0))
    if faces:
        for name, bone in zip(BONES, (arm, hand, cuff), strict=True):
            fbx.skin(fbx.triangle(fbx.node(f"{name}Skin", kind="Mesh")), np.eye(4), {bone: np.eye(4)})
        return fbx.binary()
    fbx.take(0, 1)
    for bone, axis, angle in ((arm, "X", 0), (hand, "Z", 30), (cuff, "Y", 40)):
        fbx.animate(bone, "Lcl Rotation", **{axis: curve({0: angle, 1: angle})})
    if grows:
        fbx.animate(arm, "Lcl Scaling", 1.0, X=curve({0: 1, 1: 3}))
    return fbx.binary()


def in_tool(inherit_type, scale):
    """The corners of the three faces, as FBX defines the type."""
    inherited = scaling(*scale) if inherit_type == 0 else np.eye(4)
    hand = translation(scale[0] - 1, 0, 0) @ TO_HAND @ inherited
    return np.concatenate(
        [transform_points(m, CORNERS) for m in (scaling(*scale), hand, scaling(*scale) @ TO_CUFF)]
    )


def assert_shows(instance, action, wanted, copies):
    instance.play(1, action, phase=0.5, freeze=True, fade=0)
    shown = np.concatenate([batch.positions for part in instance.walk() for batch in part.batches])
    assert len(shown) == copies * len(wanted)
    close(np.linalg.norm(shown[:, None] - wanted, axis=-1).min(1), 0)


@pytest.mark.parametrize("inherit_type", [0, 2])
@pytest.mark.parametrize("body", [ONE, (1, 4, 2)])
@pytest.mark.parametrize("garment", [ONE, (3, 1, 5)])
def test_the_clip_sets_the_scale_of_body_and_garment(tmp_path, inherit_type, body, garment):
    files = {
        "m.fbx": limb(inherit_type, body, faces=True),
        "g.fbx": limb(inherit_type, garment, faces=True),
        "c.fbx": limb(inherit_type, grows=True),
        "still.fbx": limb(inherit_type),
        "x.fo3d": DRESSED,
    }
    done = Migration(tmp_path, files, stock={})
    assert not done.said("loss") and not done.said("warning")
    assert sprue.check(done.source, dialect="standard").errors == []
    sprue.bake(done.source, tmp_path / "baked", "standard", workers=1)
    for library in (sprue.open(done.source, "standard"), sprue.open(tmp_path / "baked"), done.old, done.new):
        instance = library.instance("x.fo3d", layers={1: 1})
        assert_shows(instance, 1, in_tool(inherit_type, STRETCHED), 2)
        assert_shows(instance, 3, in_tool(inherit_type, ONE), 2)


def test_every_wearer_of_a_garment_gets_the_helpers_that_it_needs(tmp_path):
    files = {name: limb(faces=True) for name in ("m.fbx", "other.fbx", "h.fbx")} | {
        "g.fbx": limb(scale=STRETCHED, faces=True),
        "still.fbx": limb(),
        "x.fo3d": "Model m.fbx\nAnim 1 1 still.fbx Move\nLayer 1 Value 1 Attach g.fbx\nValue 2 Attach h.fbx",
        "y.fo3d": "Model other.fbx\nAnim 1 1 still.fbx Move\nLayer 1 Value 1 Attach h.fbx",
    }
    done = Migration(tmp_path, files, stock={})
    assert "joints-left-behind" not in done.report
    assert "other.fbx:0: it gained 'Arm:scale'" in done.said("change")


def test_the_engine_matches_helpers_by_name_alone(tmp_path):
    files = {
        "m.fbx": limb(faces=True),
        "c.fbx": limb(grows=True),
        "x.fo3d": "Model m.fbx\nAnim 1 1 c.fbx Move",
    }
    output = Migration(tmp_path, files, stock={}).output
    (output / "g.fbx").write_bytes(files["m.fbx"])
    (output / "x.fo3d").write_text(
        (output / "x.fo3d").read_text() + "\nLayer 1 Value 1 Root DisableMesh All Attach g.fbx"
    )
    wanted = in_tool(2, STRETCHED)
    wanted[:3] = CORNERS
    assert_shows(sprue.open(output).instance("x.fo3d", layers={1: 1}), 1, wanted, 1)


def test_a_cut_that_can_no_longer_unskin_is_a_loss(tmp_path):
    text = "Model m.fbx\nAnim 1 1 c.fbx Move\nCut m.fbx 0 CuffSkin Arm Hand HandSkin"
    files = {"m.fbx": limb(faces=True), "c.fbx": limb(grows=True), "x.fo3d": text}
    assert "x.fo3d:3: the engine does not unskin at 'Arm'" in Migration(tmp_path, files, stock={}).said(
        "loss"
    )


def test_a_cut_still_unskins_if_only_its_second_bone_has_a_helper(tmp_path):
    fbx = Fbx(creator="Blender")
    arm = fbx.node("Arm", kind="LimbNode", Lcl_Scaling=STRETCHED)
    hand = fbx.node("Hand", arm, "LimbNode", InheritType=2, Lcl_Translation=(1, 0, 0))
    skin = fbx.add("Deformer", "", "Skin", parent=fbx.triangle(fbx.node("Skin", kind="Mesh")))
    halves = fields(Indexes=np.arange(3, dtype=np.int32), Weights=np.full(3, 0.5))
    bound = fields(Transform=np.eye(4).ravel(), TransformLink=np.eye(4).ravel())
    for bone in (arm, hand):
        fbx.connect(bone, fbx.add("Deformer", "", "Cluster", *halves, *bound, parent=skin))
    files = {"m.fbx": fbx.binary(), "s.obj": "o Ball\nv 9 0 0\nv 10 0 0\nv 9 1 0\nf 1 2 3\n"}
    done = Migration(tmp_path, files | {"x.fo3d": "Model m.fbx\nCut s.obj 0 Ball Hand Arm Ball"}, stock={})
    assert "Ball Hand Arm:scale Ball" in done.text("x.fo3d") and not done.said("loss")
    for library in (done.old, done.new):  # every corner is outside the ball, so it follows the arm alone
        close(library.instance("x.fo3d").batches[0].positions, CORNERS * np.array(STRETCHED))

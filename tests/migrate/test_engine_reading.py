"""FBX files that the engine accepts, but would show otherwise. `Migration` checks that nothing has moved."""

import numpy as np
import pytest

from sprue import check
from sprue.assets.transforms import box_of
from tests.formats.fbx_files import EASED, Fbx, curve
from tests.formats.reading import close
from tests.formats.test_fbx_as_engine import EVEN, UNEVEN, arm, in_tool, shown
from tests.formats.test_fbx_meshes import leg, lod_group
from tests.migrate.kit import Migration
from tests.peers import blender_import

MODEL = "Model m.fbx\nAnim 1 1 ModelFile Move\n"
PLAIN_NODES = "its inherit modes were worked into plain nodes"


def migrated(folder, text, **files):
    done = Migration(
        folder, {f"{n}.fbx": fbx.binary() for n, fbx in files.items()} | {"x.fo3d": text}, stock={}
    )
    assert "inherit-type-ignored" not in [found.code for found in check(done.output).diagnostics]
    return done


def limb(inherit_type, scale, grows, *, faces=True):
    """A skinned arm, with a hand that has the type and a cuff that inherits as usual."""
    fbx = Fbx(creator="Blender")
    upper = fbx.node("Arm", kind="LimbNode", Lcl_Scaling=scale, Lcl_Rotation=(10, 0, 0))
    hand = fbx.node("Hand", upper, "LimbNode", InheritType=inherit_type, Lcl_Translation=(1, 0, 0))
    cuff = fbx.node("Cuff", upper, "LimbNode", Lcl_Translation=(0, 1, 0), Lcl_Rotation=(0, 40, 0))
    if faces:
        fbx.skin(
            fbx.triangle(fbx.node("Skin", kind="Mesh")),
            np.eye(4),
            dict.fromkeys((upper, hand, cuff), np.eye(4)),
        )
    fbx.take(0, 1)
    fbx.animate(hand, "Lcl Rotation", Z=curve({0: 20, 1: 80}))
    fbx.animate(cuff, "Lcl Rotation", Y=curve({0: 40, 1: 0}))
    if grows:
        fbx.animate(upper, "Lcl Scaling", 1.0, **dict.fromkeys(grows, curve({0: 1, 1: 3})))
    return fbx


@pytest.mark.parametrize("inherit_type", [0, 2])
@pytest.mark.parametrize(("scale", "grows"), [(EVEN, ""), (UNEVEN, ""), ((1, 1, 1), "XYZ"), (UNEVEN, "Y")])
def test_models_clips_garments_and_attachments_pose_as_they_did(tmp_path, inherit_type, scale, grows):
    links = "".join(
        f"Value {n} Attach a.fbx Link {bone}\n" for n, bone in enumerate(("Arm", "Hand", "Cuff"), 2)
    )
    done = migrated(
        tmp_path,
        f"{MODEL}Anim 1 3 c.fbx Move\nAnim 1 4 still.fbx Move\nLayer 1 Value 1 Attach g.fbx\n{links}",
        m=limb(inherit_type, scale, grows),
        g=limb(inherit_type, scale, grows),
        c=limb(inherit_type, scale, "XZ", faces=False),
        still=limb(inherit_type, (1, 1, 1), "", faces=False),
        a=arm(inherit_type, scale, grows=grows),
    )
    for name in "mgca":
        assert f"{name}.fbx:0: {PLAIN_NODES}" in done.said("change")
    assert "scales are now held by" in done.report and not done.said("loss")


@pytest.mark.parametrize("inherit_type", [0, 2])
def test_the_engine_and_blender_show_what_the_modelling_tool_did(tmp_path, inherit_type):
    done, wanted = migrated(tmp_path, MODEL, m=arm(inherit_type, grows="X")), in_tool(inherit_type, (2, 1, 1))
    close(shown(done.new, 0.5), box_of(wanted))
    (found,) = blender_import(done.output / "m.fbx", poses={done.output / "m.fbx": ("Move", 0.5)})
    np.testing.assert_allclose(np.array(found["box"]) * 100, box_of(wanted), atol=1e-3)


def test_a_scaled_mesh_with_such_a_child_is_still_hidden_and_linked_by_its_name(tmp_path):
    fbx = Fbx()
    fbx.mesh("Hand", fbx.mesh("Arm", Lcl_Scaling=UNEVEN), InheritType=2, Lcl_Translation=(1, 0, 0))
    text = "Model m.fbx\nLayer 1 Value 1 Root DisableMesh Arm\nValue 2 Attach m.fbx Link Arm"
    assert "DisableMesh Arm:scale\nValue 2 Attach m.fbx Link Arm" in migrated(tmp_path, text, m=fbx).text(
        "x.fo3d"
    )


@pytest.mark.parametrize("geometric", [(0, 0, 0), (0, 5, 0)])
def test_a_cut_stays_where_it_was(tmp_path, geometric):
    body, shapes = Fbx(), Fbx()
    body.mesh("Body")
    holder = shapes.node("Holder", Lcl_Scaling=(4, 4, 4), Lcl_Translation=(0.5, -1, -1.5))
    shapes.mesh("Ball", holder, InheritType=2, GeometricTranslation=geometric)
    done = migrated(tmp_path, "Model m.fbx\nCut s.fbx 0 Ball - - -", m=body, s=shapes)
    assert len(done.new.instance("x.fo3d").batches[0].positions) == 4  # one corner is cut off


def test_a_file_whose_types_change_nothing_is_copied(tmp_path):
    fbx = arm(2)
    fbx.animate(fbx.hand, "Lcl Rotation", Z=curve({0: 0, 1: 90}))
    assert (migrated(tmp_path, MODEL, m=fbx).output / "m.fbx").read_bytes() == fbx.binary()


@pytest.mark.parametrize(
    ("start", "keys"),
    [
        (0, curve({0: 0, 0.5: 1, 1: 0}, after=("R", -1))),
        (0, curve({0: 0, 0.1: 9, 4: 0}, EASED)),
        (-1, curve({-1: 0, 4: 1})),
    ],
)
def test_curves_that_the_engine_would_play_otherwise_become_keys(tmp_path, start, keys):
    fbx = Fbx()
    fbx.take(start, 4)
    fbx.animate(fbx.mesh("Node"), "Lcl Translation", X=keys)
    assert "the curves of 'Move' became keys" in migrated(tmp_path, MODEL, m=fbx).said("change")


def test_coarse_levels_of_detail_are_left_out(tmp_path):
    fbx = Fbx()
    group = lod_group(fbx, "Tree")
    for name in ("Fine", "Coarse"):
        fbx.mesh(name, group)
    done = migrated(tmp_path, "Model m.fbx", m=fbx)
    assert [drawable.name for drawable in done.asset("m.fbx").drawables] == ["Fine"]


def test_a_moved_skin_plays_the_clips_of_another_file(tmp_path):
    body, clips = Fbx(), Fbx()
    leg(body, Lcl_Translation=(0, 0, 7))
    clips.take(0, 1)
    clips.animate(clips.node("Hip"), "Lcl Translation", X=curve({0: 0, 1: 3}))
    assert "c_m_clips.fbx" in migrated(tmp_path, MODEL + "Anim 1 3 c.fbx Move", m=body, c=clips).text(
        "x.fo3d"
    )


@pytest.mark.parametrize("file", ["ModelFile", "c.fbx"])
def test_clips_whose_names_differ_only_in_case_each_keep_their_mapping(tmp_path, file):
    fbx = Fbx()
    node = fbx.mesh("Node")
    for name, reach in (("Walk", 1), ("WALK", 5), ("walk_2", 9)):
        fbx.take(0, 1, name)
        fbx.animate(node, "Lcl Translation", X=curve({0: 0, 1: reach}))
    anims = "".join(f"Anim 1 {n} {file} {name}\n" for n, name in ((1, "Walk"), (3, "WALK"), (4, "walk_2")))
    assert f"Anim 1 3 {file} WALK_3" in migrated(tmp_path, f"Model m.fbx\n{anims}", m=fbx, c=fbx).text(
        "x.fo3d"
    )

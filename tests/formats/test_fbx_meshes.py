"""What an FBX file draws: skins whose nodes were moved, levels of detail, and vertex alpha."""

import numpy as np
import pytest

from sprue import read_asset
from sprue.assets.transforms import rotation, scaling, transform_points, translation
from sprue.clipops.copied_bones import copied_bones
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.fbx_writer.builder import ROOT
from sprue.formats.fbx_writer.records import Record, fields
from sprue.formats.gltf_writer import write_glb
from tests.formats.fbx_files import CORNERS, Fbx, curve, in_both_encodings
from tests.formats.reading import close, notes, read
from tests.support import CORPUS, needs_shared

BOUND, HIP, KNEE = translation(4, 0, 0) @ scaling(1, 2, 1), translation(0, 1, 0), translation(0, 3, 0)
AT_BIND = {"Lcl_Translation": (4, 0, 0), "Lcl_Scaling": (1, 2, 1)}


def leg(fbx, parent=ROOT, hip=None, **placement):
    """A mesh that was bound at `BOUND` to a hip and a knee. The knee bends by 90° in a second."""
    hip = fbx.node("Hip", parent, "LimbNode", **(hip or {"Lcl_Translation": (0, 1, 0)}))
    knee = fbx.node("Knee", hip, "LimbNode", Lcl_Translation=(0, 2, 0))
    node = fbx.node("Leg", parent, "Mesh", **placement)
    geometry = fbx.triangle(node)
    fbx.skin(geometry, BOUND, {hip: HIP, knee: KNEE})
    fbx.take(0, 1)
    fbx.animate(knee, "Lcl Rotation", Z=curve({0: 0, 1: 90}))
    return node, geometry


def skinned(time):
    """The corners of the leg, if its node stays where it was bound."""
    points = transform_points(BOUND, CORNERS)
    points[1] = transform_points(KNEE @ rotation(2, 90 * time) @ np.linalg.inv(KNEE), points)[1]
    return points


def moved(node, time):
    """The corners as Maya has them: skinned in the space of the mesh's node, and then placed by it."""
    return transform_points(node @ np.linalg.inv(BOUND), skinned(time))


def drawn(asset, time=None, which=0):
    world = asset.skeleton.rest_world if time is None else asset.clips["Move"].pose(asset.skeleton, [time])[0]
    drawable = asset.drawables[which]
    return drawable.posed(world)[drawable.triangles[0]]


@in_both_encodings
@pytest.mark.parametrize(
    "writer", [{}, {"creator": "FBX SDK/FBX Plugins version 2020", "application": "Maya"}]
)
def test_each_instance_of_a_skin_follows_its_own_node(encoding, writer):
    fbx = Fbx(**writer)
    _, geometry = leg(fbx, Lcl_Translation=(0, 0, 7), Lcl_Rotation=(0, 30, 0))
    fbx.connect(geometry, fbx.node("Still", kind="Mesh", **AT_BIND))
    fbx.connect(geometry, fbx.node("Big", fbx.node("Group", Lcl_Scaling=(3, 3, 3)), "Mesh"))
    asset = read("leg.fbx", getattr(fbx, encoding)())
    for which, node in enumerate([translation(0, 0, 7) @ rotation(1, 30), BOUND, scaling(3, 3, 3)]):
        close(drawn(asset, None, which), moved(node, 0))
        close(drawn(asset, 0.5, which), moved(node, 0.5))
    assert notes(asset)["skin-node-moved"].startswith("'Leg', 'Big' was moved")
    close(asset.skeleton.rest_world[asset.skeleton.index["Knee"]], KNEE)
    assert {asset.skeleton.paths[joint] for joint in copied_bones(asset.skeleton).values()} == {
        ("Hip",),
        ("Hip", "Knee"),
    }


def test_a_skin_follows_its_animated_node_and_is_exported_so():
    fbx = Fbx()
    node, _ = leg(fbx, **AT_BIND)
    fbx.animate(node, "Lcl Translation", X=curve({0: 4, 1: 10}))
    asset = read("leg.fbx", fbx.binary())
    for result in (asset, read("again.fbx", write_fbx(asset)), read("again.glb", write_glb(asset))):
        close(drawn(result, 0.5), np.add(skinned(0.5), (3, 0, 0)))


def test_an_instance_has_its_own_geometric_transform():
    fbx = Fbx()
    _, geometry = leg(fbx, **AT_BIND)
    fbx.connect(geometry, fbx.node("Raised", kind="Mesh", GeometricTranslation=(0, 0, 1), **AT_BIND))
    close(drawn(read("leg.fbx", fbx.binary()), None, 1), np.add(skinned(0), (0, 0, 1)))


def test_a_node_that_is_keyed_where_it_was_bound_adds_no_joints():
    fbx = Fbx()
    node, _ = leg(fbx, hip={"Lcl_Rotation": (0, 0, 20)}, **AT_BIND)
    fbx.animate(node, "Lcl Translation", X=curve({0: 4, 1: 4}))
    asset = read("leg.fbx", fbx.binary())
    assert sorted(asset.skeleton.names) == ["", "Hip", "Knee", "Leg"] and not asset.notes


@pytest.mark.parametrize("lift", [0, 5])
def test_a_move_that_mesh_and_bones_share_counts_once(lift):
    fbx = Fbx()
    group = fbx.node("Group", Lcl_Translation=(0, 0, 2))
    leg(fbx, group, {"Lcl_Translation": (0, 1 + lift, 0)}, **AT_BIND)
    fbx.animate(group, "Lcl Translation", Z=curve({0: 2, 1: 8}))
    fbx.bind_pose({group: np.eye(4)})
    asset = read("leg.fbx", fbx.binary())
    close(drawn(asset, 0.5), np.add(skinned(0.5), (0, lift, 5)))
    assert not asset.notes


def test_mesh_and_bones_moved_alike_side_by_side_count_once():
    fbx = Fbx()
    leg(fbx, hip={"Lcl_Translation": (0, 1, 6)}, Lcl_Translation=(4, 0, 6), Lcl_Scaling=(1, 2, 1))
    close(drawn(read("leg.fbx", fbx.binary()), 0.5), np.add(skinned(0.5), (0, 0, 6)))


@pytest.mark.parametrize(
    "writer", [{"creator": "Blender (stable FBX IO)"}, {"creator": "FBX SDK", "application": "3ds Max"}]
)
def test_other_programs_skins_follow_only_their_bones_with_a_note(writer):
    fbx = Fbx(**writer)
    leg(fbx, Lcl_Translation=(0, 0, 7))
    asset = read("leg.fbx", fbx.binary())
    close(drawn(asset, 0.5), skinned(0.5))
    assert "left out" in notes(asset)["skin-node-moved"]


def lod_group(fbx, name, parent=ROOT, **values):
    group = fbx.node(name, parent, "LodGroup", **values)
    fbx.add("NodeAttribute", "", "LodGroup", parent=group)
    return group


@in_both_encodings
def test_only_the_finest_level_of_each_group_is_drawn(encoding):
    fbx = Fbx()
    tree = lod_group(fbx, "Tree")
    fine, coarse = fbx.node("LOD_0", tree), fbx.node("LOD_1", tree)
    fbx.mesh("Trunk", fine)
    fbx.mesh("Stick", fbx.node("Deeper", coarse), Visibility=0.0)
    leaves = lod_group(fbx, "Leaves", fine, Lcl_Scaling=(2, 2, 2))
    fbx.node("Empty", leaves)
    fbx.mesh("Many", leaves, InheritType=2)
    fbx.mesh("Few", leaves)
    rock, far = lod_group(fbx, "Rock"), fbx.node("Far", None, "Mesh")
    fbx.triangle(far)
    fbx.mesh("Near", rock)
    fbx.connect(far, rock)
    fbx.mesh("Ground")
    asset = read("tree.fbx", getattr(fbx, encoding)())
    assert sorted(drawable.name for drawable in asset.drawables) == ["Ground", "Many", "Near", "Trunk"]
    assert notes(asset) == {
        "mesh-lod-dropped": "only the finest level of detail of 'Tree', 'Rock', 'Leaves' is read"
    }


@needs_shared
def test_mayas_groups_keep_their_first_levels():
    asset = read_asset(CORPUS / "fbx-motion" / "maya_lod_group_7500_ascii.fbx")
    assert [asset.skeleton.paths[drawable.joint] for drawable in asset.drawables] == [
        ("LOD_Group_1", "LOD_0", "pPlatonic1"),
        ("LOD_Group_2", "LOD_0", "pSphere1"),
    ]


@in_both_encodings
def test_an_alpha_of_zero_throughout_is_solid(encoding):
    fbx = Fbx()
    for name, alphas in {"Mask": (0, 0, 0, 1), "Faded": (0, 0.5, 0, 1)}.items():  # no corner has the fourth
        colors = fields(
            MappingInformationType="ByPolygonVertex",
            ReferenceInformationType="IndexToDirect",
            Colors=np.array([(1.0, 0.5, 0.25, alpha) for alpha in alphas]).ravel(),
            ColorIndex=np.arange(3, dtype=np.int32),
        )
        fbx.triangle(fbx.node(name, kind="Mesh"), Record("LayerElementColor", (0,), colors))
    asset = read("cards.fbx", getattr(fbx, encoding)())
    mask, faded = (drawable.vertices.attributes["colors"] for drawable in asset.drawables)
    close(mask, [(1, 0.5, 0.25, 1)] * 3)
    close(sorted(faded[:, 3]), [0, 0, 0.5])
    assert "of 'Mask' have an alpha of 0" in notes(asset)["mesh-repaired"]

"""FBX files under `fonline`, which has what the engine finds in them. Expected values are by arithmetic."""

from functools import partial

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import box_of, rotation, scaling, transform_points, translation
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from sprue.model import foinfo
from tests.baking.test_engine_cases import CASES, written
from tests.foinfo_text import assert_same_section, sections
from tests.formats.fbx_files import CORNERS, EASED, Fbx, curve
from tests.formats.reading import close, notes
from tests.formats.test_fbx_meshes import AT_BIND, drawn, leg, lod_group, skinned
from tests.peers import blender_import
from tests.support import write_tree

UNEVEN, EVEN = (1, 2, 3), (2, 2, 2)
TO_HAND, TURN = translation(1, 0, 0), rotation(2, 30)


def as_engine(fbx):
    return parse_assets(["m.fbx"], MemoryTree({"m.fbx": fbx.binary()}), as_engine=True)["m.fbx"]


def arm(inherit_type, scale=(1, 1, 1), turn=30, grows="", **hand):
    """A hand on a scaled arm. In a second, the axes in `grows` go from a scale of 1 to one of 3."""
    fbx = Fbx()
    upper = fbx.node("Arm", Lcl_Scaling=scale)
    placed = {"Lcl_Translation": (1, 0, 0), "Lcl_Rotation": (0, 0, turn)}
    fbx.hand = fbx.mesh("Hand", upper, InheritType=inherit_type, **placed, **hand)
    fbx.take(0, 1)
    if grows:
        fbx.animate(upper, "Lcl Scaling", 1.0, **dict.fromkeys(grows, curve({0: 1, 1: 3})))
    return fbx


def in_engine(scale):
    return transform_points(scaling(*scale) @ TO_HAND @ TURN, CORNERS)


def in_tool(inherit_type, scale):
    inherited = scaling(*scale) if inherit_type == 0 else np.eye(4)
    return transform_points(translation(scale[0], 0, 0) @ TURN @ inherited, CORNERS)


def tree(folder, fbx, text="Model m.fbx\nAnim 1 1 ModelFile Move\n", **others):
    files = {f"{name}.fbx": other.binary() for name, other in {"m": fbx, **others}.items()}
    return write_tree(folder, files | {"x.fo3d": text})


def shown(library, phase):
    instance = library.instance("x.fo3d")
    instance.play(1, 1, fade=0)
    instance.play(1, 1, phase=phase, freeze=True)
    return box_of(instance.batches[0].positions)


def codes(root):
    return [found.code for found in sprue.check(root, dialect="fonline").diagnostics]


@pytest.mark.parametrize("inherit_type", [0, 2])
def test_only_fonline_ignores_the_type_though_the_dialects_share_a_cache(tmp_path, inherit_type):
    root = tree(tmp_path / "source", arm(inherit_type, UNEVEN, grows="X"))
    for dialect in ("standard", "fonline", "legacy", "fonline", "standard"):
        sprue.bake(root, tmp_path / "baked", dialect, workers=1)
        corners = in_engine if dialect == "fonline" else partial(in_tool, inherit_type)
        for library in (sprue.open(root, dialect), sprue.open(tmp_path / "baked")):
            close(library.model("x.fo3d").mesh.bounds(), box_of(corners(UNEVEN)))
            close(shown(library, 0.5), box_of(corners((2, 1, 1))))


def test_the_warning_names_the_nodes_and_the_modelling_tool(tmp_path):
    root = tree(tmp_path, arm(2, EVEN))
    (found,) = sprue.check(root, dialect="fonline").diagnostics
    assert (found.severity, found.code, found.source.file) == ("warning", "inherit-type-ignored", "m.fbx")
    assert "InheritType of 'Hand' in m.fbx" in found.message
    assert "the modelling tool shows otherwise" in found.message
    assert not sprue.check(root, dialect="standard").diagnostics


@pytest.mark.parametrize(
    ("fbx", "matters"),
    [
        (arm(1, UNEVEN, grows="X"), False),
        (arm(0, UNEVEN), True),
        (arm(0, EVEN), False),
        (arm(0, UNEVEN, turn=0), False),
        (arm(0, (2, 2, 5)), False),
        (arm(0, grows="XYZ"), False),
        (arm(0, grows="X"), True),
        (arm(2), False),
        (arm(2, (1.00001, 1, 0.99999)), False),
        (arm(2, EVEN), True),
        (arm(2, grows="XYZ"), True),
    ],
)
def test_the_type_is_noted_only_where_it_matters(fbx, matters):
    assert [*notes(as_engine(fbx))] == ["inherit-type-ignored"] * matters


def test_a_turn_in_a_clip_can_make_the_type_matter():
    fbx = arm(0, UNEVEN, turn=0)
    fbx.animate(fbx.hand, "Lcl Rotation", Z=curve({0: 0, 0.04: 180}))  # at its keys the two agree
    assert "inherit-type-ignored" in notes(as_engine(fbx))


def test_a_scale_counts_as_far_down_as_it_is_handed():
    fbx = arm(0, UNEVEN, turn=0)
    fbx.node("Turned", fbx.hand, InheritType=0, Lcl_Rotation=(0, 0, 30))
    fbx.node("Straight", fbx.hand, InheritType=2)  # it leaves out only the hand's own scale, which is 1
    assert "InheritType of 'Turned' in" in notes(as_engine(fbx))["inherit-type-ignored"]


def test_no_helper_counts_as_a_node_a_level_or_a_name(tmp_path):
    fbx = Fbx()
    parent = fbx.mesh("Top")
    for level in range(120):
        fbx.node(f"Side{level}", parent, InheritType=2)
        parent = fbx.node(f"Bone{level}", parent, Lcl_Scaling=(1.01, 1.01, 1.01))
    fbx.node("Bone0:scale")
    root = tree(tmp_path, fbx, "Model m.fbx")
    assert codes(root) == ["inherit-type-ignored"]
    assert len(sprue.open(root, "fonline").model("x.fo3d").rig) == 243


def test_a_clip_file_that_scales_a_bone_fits_a_model_that_does_not(tmp_path):
    def bones(fbx):
        upper = fbx.node("Arm")
        fbx.node("Free", upper, InheritType=2)
        return upper, fbx.node("Hand", upper, Lcl_Translation=(1, 0, 0), Lcl_Rotation=(0, 0, 30))

    model, clips = Fbx(), Fbx()
    model.triangle(bones(model)[1])
    clips.take(0, 1)
    upper, hand = bones(clips)
    clips.animate(upper, "Lcl Scaling", 1.0, X=curve({0: 1, 1: 3}))
    clips.animate(hand, "Lcl Translation", X=curve({0: 1, 1: 1}))
    root = tree(tmp_path, model, "Model m.fbx\nAnim 1 1 c.fbx Move", c=clips)
    assert codes(root) == ["inherit-type-ignored"]
    close(shown(sprue.open(root, "fonline"), 0.5), box_of(in_engine((2, 1, 1))))


@pytest.mark.parametrize(
    ("fbx", "mirrored"),
    [
        (arm(1, (-1, 1, 1)), True),
        (arm(0, (-1, 1, 1)), True),
        (arm(2, (-1, 1, 1)), False),
        (arm(2, (-1, 1, 1), Lcl_Scaling=(-1, 1, 1)), True),
    ],
)
def test_the_engine_heeds_the_type_only_in_its_test_for_mirrors(tmp_path, fbx, mirrored):
    assert codes(tree(tmp_path, fbx)).count("node-mirrored") == mirrored


def test_a_skin_is_mirrored_by_its_geometric_transform():
    fbx = Fbx()
    leg(fbx, GeometricScaling=(-1, 1, 1), **AT_BIND)
    assert notes(as_engine(fbx))["node-mirrored"] == "the node 'Leg' of m.fbx is mirrored"


@pytest.mark.parametrize("dialect", ["standard", "fonline"])
@pytest.mark.parametrize("inherit_type", [0, 2])
def test_an_export_poses_alike_whether_or_not_the_type_is_heeded(tmp_path, dialect, inherit_type):
    library = sprue.open(tree(tmp_path / "old", arm(inherit_type, UNEVEN, grows="X")), dialect)
    (root := tmp_path / "new").mkdir()
    (name,) = sprue.export(library.instance("x.fo3d"), root / "m.fbx", anim=(1, 1)).clips
    write_tree(root, {"x.fo3d": "Model m.fbx\nAnim 1 1 ModelFile Base"})
    wanted = box_of(in_engine((2, 1, 1)) if dialect == "fonline" else in_tool(inherit_type, (2, 1, 1)))
    assert codes(root) == []
    for reader in ("standard", "fonline"):
        close(shown(sprue.open(root, reader), 0.5), wanted)
    if dialect == "standard":  # Blender's bones cannot be sheared
        (found,) = blender_import(root / "m.fbx", poses={root / "m.fbx": (name, 0.5)})
        np.testing.assert_allclose(np.array(found["box"]) * 100, wanted, atol=1e-3)


def test_keys_and_boxes_are_sampled_at_the_engines_times(tmp_path):
    (case,) = (case for case in CASES if case["name"] == "rig-1-72")
    sprue.bake(written(case, tmp_path / "source"), tmp_path / "baked", "fonline", workers=1)
    ours = sections((tmp_path / "baked" / foinfo.FILE_NAME).read_text("utf-8"))
    assert_same_section(ours["x.fo3d"], sections(case["foinfo"])["x.fo3d"], tolerance=1e-6)


def test_two_keys_get_at_most_32_samples_between_them():
    fbx = Fbx()
    fbx.take(1, 5)
    fbx.animate(fbx.node("Node"), "Lcl Translation", X=curve({1: 0, 5: 1}, EASED))
    clip = as_engine(fbx).clips["Move"]
    close(next(clip.channels()).times, [0, *np.arange(32, 150, 4) / 30 - 1, 4])
    assert (clip.start, clip.duration) == (1, 4)


def test_a_take_that_starts_before_frame_0_is_not_moved():
    fbx = Fbx()
    fbx.take(-1, 2)
    fbx.animate(fbx.mesh("Node"), "Lcl Translation", X=curve({-1: 10, 2: 40}))
    asset = as_engine(fbx)
    assert [asset.bounds("Move", time)[0, 0] for time in (0, 1, 3)] == [20, 30, 40]
    assert asset.clips["Move"].duration == 3 and [*notes(asset)] == ["clip-starts-early"]


def test_a_curve_that_repeats_holds_its_last_key():
    fbx = Fbx()
    fbx.take(0, 3)
    fbx.animate(fbx.mesh("Node"), "Lcl Translation", X=curve({0: 0, 0.5: 1, 1: 0}, after=("R", -1)))
    asset = as_engine(fbx)
    assert [asset.bounds("Move", time)[0, 0] for time in (0.5, 1.5)] == [1, 0]
    assert [*notes(asset)] == ["clip-extrapolated"]


def test_every_level_of_detail_is_drawn():
    fbx = Fbx()
    group = lod_group(fbx, "Tree")
    for name in ("Fine", "Middling", "Coarse"):
        fbx.mesh(name, group)
    asset = as_engine(fbx)
    assert sorted(drawable.name for drawable in asset.drawables) == ["Coarse", "Fine", "Middling"]
    assert notes(asset) == {
        "mesh-lod-overlaid": "the engine draws all the levels of detail of 'Tree' at once"
    }


def test_every_instance_of_a_skin_follows_only_its_bones():
    fbx = Fbx(application="Maya")
    _, geometry = leg(fbx, Lcl_Translation=(0, 0, 7))
    fbx.connect(geometry, fbx.node("Raised", kind="Mesh", GeometricTranslation=(0, 0, 1), **AT_BIND))
    asset = as_engine(fbx)
    assert sorted(asset.skeleton.names) == ["", "Hip", "Knee", "Leg", "Raised"]
    for which in range(2):
        close(drawn(asset, 0.5, which), skinned(0.5))
    assert "left out" in notes(asset)["skin-node-moved"]

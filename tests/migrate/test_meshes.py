"""Meshes that the engine refuses. `Migration` checks that the rules are met and that nothing has moved."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from tests.formats.written import arm, image, volume
from tests.migrate.kit import Migration
from tests.x_files import BODY, CORNERS, TEXTURES, bones, clip, frame, mesh, x_file

MIRROR = np.diag([-1, 1, 1])
WALKER = "Model m.x\nAnim 1 3 ModelFile Walk\n"


def names(asset):
    return [drawable.name for drawable in asset.drawables]


def test_roots(tmp_path):
    roots = {"none": frame("", bones(frame("Hand", mesh())))}
    roots["named"] = frame("Scene", bones(frame("Hand", mesh())))
    roots["moved"] = frame("", bones(frame("Hand", mesh())), at=(1, 2, 3))
    files = {f"{name}.x": x_file(root, clip("Walk", "Arm")) for name, root in roots.items()}
    done = Migration(tmp_path, files | {f"{name}.fo3d": WALKER.replace("m.x", f"{name}.x") for name in roots})
    assert done.asset("none.fbx").skeleton.names == ("", "Hip", "Arm", "Hand")
    assert done.asset("named.fbx").skeleton.names == ("", "Scene", "Hip", "Arm", "Hand")
    assert done.asset("moved.fbx").skeleton.names == ("", "Node_moved", "Hip", "Arm", "Hand")


def test_material_parts_become_nodes(tmp_path):
    lines = "Model body.x\nAnim 1 3 ModelFile Walk\nLayer 1 Value 1 Root DisableMesh Skin-Skin_3"
    asset = Migration(tmp_path, {"hero.fo3d": lines}).asset("body.fbx")
    found = {d.name: (asset.skeleton.names[d.joint], d.materials[0].texture) for d in asset.drawables}
    assert found == {
        "Skin": ("Skin", "red.tga"),
        "Skin_2": ("Skin_2", "green.tga"),
        "Skin_3": ("Skin_3", "blue.tga"),
    }


def test_mirrored_nodes_are_turned_back_without_moving_a_vertex(tmp_path):
    hand = frame("Hand", mesh("red.tga", "blue.tga"), frame("Nail", mesh(), at=(0.2, 0.1, 0)), basis=MIRROR)
    cape = frame("Cape", mesh(bones=("Hip", "Arm")), basis=MIRROR)
    done = Migration(
        tmp_path, {"m.x": x_file(bones(hand), cape, clip("Walk", "Arm", "Nail")), "m.fo3d": WALKER}
    )
    asset = done.asset("m.fbx")
    assert sorted(names(asset)) == ["Cape", "Hand", "Hand_2", "Nail"]
    assert (np.linalg.det(asset.skeleton.rest_world) > 0).all()
    # The engine does not turn faces by itself, so they must face outwards as they are stored.
    for name in ("Cape", "Nail"):
        (drawable,) = (d for d in asset.drawables if d.name == name)
        assert volume(drawable.posed(asset.skeleton.rest_world)[drawable.triangles]) > 0


def test_a_mirrored_node_that_carries_an_attachment_stays_and_its_faces_move(tmp_path):
    lines = "Layer 1 Value 1 Attach hat.x Link Hand\nValue 2 Root DisableMesh Hand"
    body = x_file(frame("Chest", mesh()), bones(frame("Hand", mesh(), basis=MIRROR)), clip("Walk", "Arm"))
    done = Migration(tmp_path, {"m.x": body, "m.fo3d": WALKER + lines})
    assert done.text("m.fo3d").endswith("Link Hand\nValue 2 Root DisableMesh Hand_part")


def test_shear_zero_scale_polygons_and_repeated_names(tmp_path):
    quad = mesh("red.tga", corners=[(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], faces=[(0, 1, 3, 2)])
    parts = [
        frame("Slant", mesh(), frame("Tip", mesh()), basis=[(1, 0.4, 0), (0, 1, 0), (0, 0, 2)]),
        frame("Flat", frame("Below"), basis=np.diag([1, 0, 1])),
        frame("Twin", quad, at=(1, 0, 0)),
        frame("Twin", mesh("blue.tga"), at=(2, 0, 0)),
    ]
    lines = (
        "Layer 1 Value 1 Root DisableMesh Twin\nValue 2 Root Mesh Twin Texture 0 green.tga Texture 1 red.tga"
    )
    done = Migration(tmp_path, {"m.x": x_file(bones(*parts), clip("Walk", "Arm")), "m.fo3d": WALKER + lines})
    assert done.text("m.fo3d").splitlines()[-2:] == [
        "Layer 1 Value 1 Root DisableMesh Twin-Twin_m",
        "Value 2 Root Mesh Twin Texture 0 green.tga Mesh Twin_m Texture 0 green.tga"
        " Texture 1 red.tga Mesh Twin Texture 1 red.tga",
    ]


def test_a_skin_of_too_many_bones_is_split(tmp_path):
    rng, joints = np.random.default_rng(0), [f"B{n}" for n in range(70)]
    skin = mesh(bones=joints, corners=rng.random((70, 3)), faces=[(n, n + 1, n + 2) for n in range(68)])
    body = x_file(frame("Top", *map(frame, joints)), frame("Skin", skin), clip("Walk", *joints[::9]))
    lines = "Layer 1 Value 1 Root DisableMesh Skin Attach hat.x Link B3"
    done = Migration(tmp_path, {"m.x": body, "m.fo3d": WALKER + lines})
    assert names(done.asset("m.fbx")) == ["Skin", "Skin_part"]


def test_too_many_vertices_are_split(tmp_path):
    count = 22_000
    points = np.random.default_rng(0).random((3 * count, 3)).round(4)
    lines = [f"v {x} {y} {z}" for x, y, z in points] + [
        f"f {n + 1} {n + 2} {n + 3}" for n in range(0, 3 * count, 3)
    ]
    done = Migration(tmp_path, {"m.obj": "\n".join(["o Dust", *lines]), "m.fo3d": "Model m.obj"}, stock={})
    assert [len(d.triangles) for d in done.asset("m.fbx").drawables] == [65_536 // 3, count - 65_536 // 3]


def test_zero_length_clips_go_unless_they_are_mapped_and_rotations_are_normalised(tmp_path):
    clips = clip("Pose", "Arm", ticks=[0]), clip("Dead", "Hip", ticks=[0]), clip("Walk", "Arm", length=0.5)
    files = {
        "m.x": x_file(bones(frame("Hand", mesh())), *clips),
        "m.fo3d": WALKER + "Anim 1 102 ModelFile Dead",
    }
    done = Migration(tmp_path, files)
    durations = {name: found.duration for name, found in done.asset("m.fbx").clips.items()}
    assert durations == pytest.approx({"Dead": 1 / 30, "Walk": 1})
    assert "'Pose' was dropped" in done.said("change") and "normalised" in done.said("change")


def test_attachments_with_clips_or_out_of_size_get_a_description(tmp_path):
    files = {
        "m.fo3d": "Model body.x\nLayer 1 Value 1 Attach fan.x Link Arm Texture 0 red.tga\n"
        "Value 2 Attach huge.x Link Arm Scale 0.01\nValue 3 Attach still.x Link Arm",
        "fan.x": x_file(frame("Fan", mesh()), clip("Spin", "Fan")),
        "huge.x": x_file(frame("Huge", mesh(corners=CORNERS * 100))),
        "still.x": x_file(frame("Still", mesh()), clip("Idle", "Still", ticks=[0])),
    }
    done = Migration(tmp_path, files)
    children = [link.child for link in done.new.model("m.fo3d").definition.links]
    assert children == ["fan_attached.fo3d", "huge_attached.fo3d", "still.fbx"]


def test_clip_files_with_faces_or_with_another_hierarchy(tmp_path):
    files = {
        "thin.x": x_file(bones(), frame("Skin", mesh(bones=("Hip", "Arm")))),
        "other.x": x_file(frame("Scene", bones(frame("Tail"))), clip("Limp", "Hip", "Arm", "Tail")),
        "m.fo3d": "Model thin.x\nAnim 1 3 body.x Walk\nAnim 1 4 other.x Limp\nAllowAnimationGeometry hat.x",
    }
    assert Migration(tmp_path, files).text("m.fo3d").splitlines() == [
        "Model thin.fbx",
        "Anim 1 3 body.fbx Walk",
        "Anim 1 4 other_thin_clips.fbx Limp",
        "# MIGRATE no effect: AllowAnimationGeometry hat.x",
        "AllowAnimationGeometry body.fbx",
    ]


def test_a_model_without_interpolation_holds_the_same_keys(tmp_path):
    files = {"m.x": BODY, "m.fo3d": WALKER + "DisableAnimationInterpolation", "smooth.fo3d": WALKER}
    done = Migration(tmp_path, files)
    assert "Anim 1 3 m_clips.fbx Walk" in done.text("m.fo3d") and "ModelFile" in done.text("smooth.fo3d")
    before, after = done.old.instance("m.fo3d"), done.new.instance("m.fo3d")
    for phase in (0.195, 0.205, 0.695, 0.705):  # either side of the midpoints between its keys
        for instance in (before, after):
            instance.play(1, 3, phase=phase, freeze=True)
        assert np.allclose(before.joint("Arm"), after.joint("Arm"), atol=1e-4)


def test_textures_end_up_where_and_as_the_engine_looks_for_them(tmp_path):
    wanted = ("RED.TGA", "C:/art/maps/far.tga", "old.bmp", "gone.tga")
    files = {"m.x": x_file(frame("Skin", mesh(*wanted))), "maps/far.tga": TEXTURES["green.tga"]}
    files |= {"old.bmp": image("BMP"), "m.fo3d": "Model m.x\nLayer 1 Value 1 Root Texture 0 maps\\skin.jpg"}
    done = Migration(tmp_path, files | {"maps/skin.jpg": image("JPEG")})
    textures = [drawable.materials[0].texture for drawable in done.asset("m.fbx").drawables]
    assert textures == ["red.tga", "far.tga", "old.png", None]
    assert done.text("m.fo3d").endswith("Texture 0 maps\\skin.png")
    assert "gone.tga does not exist" in done.said("loss")


def test_what_the_engine_takes_already_is_copied(tmp_path):
    tool = replace(arm().drawables[0], materials=arm().drawables[1].materials[:1])
    files = {
        "m.fbx": write_fbx(replace(arm(), drawables=(tool,), images={})),
        "cloth.png": image("PNG"),
        "cube.obj": "o Cube\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "notes/readme.txt": "hello",
        "m.fo3d": "Model m.fbx\nAnim 1 3 ModelFile Swing\nLayer 1 Value 1 Attach cube.obj Link Tool\n",
    }
    done = Migration(tmp_path, files, stock={})
    assert all((done.output / path).read_bytes() == (done.source / path).read_bytes() for path in files)
    assert [entry.file for entry in done.result.report.entries["change"]] == ["sprue.toml"]


def test_other_formats_and_embedded_images_whose_names_lead_elsewhere(tmp_path):
    skin = arm().drawables[1]
    asset = replace(arm(), drawables=(skin,), clips={"Swing": arm().clips["Swing"]}, mesh_groups={})
    files = {
        "art/m.glb": write_glb(asset).replace(b'"cloth.png"', b'"../../a.b"'),
        "art/m.fo3d": "Model m.glb\nAnim 1 3 ModelFile Swing\nLayer 1 Value 1 Attach pin.obj Link Tool\n"
        "Value 2 Attach pin.obj Link Tool Texture 0 Parent\nValue 3 Root DisableMesh Skin",
        "art/pin.obj": "mtllib pin.mtl\no Pin\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "art/pin.mtl": "newmtl a\nKd 1 0 0\n",
    }
    done = Migration(tmp_path, files, stock={})
    assert [path.parent.name for path in tmp_path.rglob("*.png")] == ["art"]
    assert done.text("art/m.fo3d").endswith("DisableMesh Skin-Skin_part")
    assert "double-sided" in done.said("loss")


def test_a_damaged_mesh_costs_only_what_uses_it(tmp_path):
    files = {
        "bad.x": "xof 0303txt 0032 Frame {",
        "gun.3ds": b"MM",
        "bad.fo3d": "Model bad.x",
        "m.fo3d": "Model body.x\nAnim 1 3 bad.x Walk\nLayer 1 Value 1 Attach bad.x Link Arm\n"
        "Value 2 Attach gun.3ds Link Arm\nValue 3 Attach hat.x Link Arm",
    }
    done = Migration(tmp_path, files, alike=())
    assert done.files("*.fo3d") == ["m.fo3d"] and done.new.model("m.fo3d").layer_values == {1: [3]}
    assert "bad.x:0: omitted" in done.said("loss") and "gun.3ds cannot be read" in done.said("loss")


def test_the_parts_of_a_garments_unnamed_mesh_do_not_follow_those_of_its_wearers(tmp_path):
    def dressed(at):
        return x_file(frame("Top", bones(), frame("", mesh("red.tga", "blue.tga"), at=at)))

    hero = "Model man.x\nLayer 1 Value 1 Attach coat.x"
    Migration(tmp_path, {"man.x": dressed((1, 0, 0)), "coat.x": dressed((0, 0, 2)), "hero.fo3d": hero})


@pytest.mark.parametrize(
    "cut", ["All Hip Nose Big", "All Hip Arm Big", "Big-Small Hip Arm Big", "Big Hip Arm Big"]
)
def test_no_drawable_named_as_the_unskin_shape_begins_to_cut(tmp_path, cut):
    sizes = ("Big", 1), ("Big", 1.6), ("Small", 0.3)
    around_origin = CORNERS - (0.25, 0.5, 0.25)
    shapes = x_file(frame("Top", *(frame(n, mesh(corners=around_origin * size)) for n, size in sizes)))
    Migration(tmp_path, {"cut.x": shapes, "hero.fo3d": f"Model body.x\nRoot Cut cut.x All {cut}"})


@pytest.mark.parametrize("line", ["Mesh 0 DisableSubset 1", "Cut m.x All All Hip Nose Skin"])
def test_a_name_with_a_hyphen_is_not_put_into_a_list(tmp_path, line):
    hand = frame("Left-Hand", mesh("red.tga", "blue.tga", corners=CORNERS * 0.5))
    body = x_file(frame("Top", hand, bones(), frame("Skin", mesh("red.tga"))))
    done = Migration(tmp_path, {"m.x": body, "hero.fo3d": f"Model m.x\nRoot {line}"})
    assert "Left_Hand_2_part" in done.text("hero.fo3d")

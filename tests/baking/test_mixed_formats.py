"""FBX and GLB files that Blender exports from one scene fit each other, and pose as they do in Blender."""

from itertools import product

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import box_around
from sprue.scene import capture_rigs
from tests.peers import blender_import, in_blender
from tests.runtime.kit import close
from tests.support import write_tree

SCENES = {
    "plain": {},
    "in centimetres, as Mixamo's is": {"unit": 0.01},
    "larger and turned": {"size": 1.2, "turn": 30},
    "under an empty": {"nested": True, "unit": 0.01},
    "travelling as an object": {"travels": True},
    "written with Z up": {"fbx": {"axis_up": "Z", "axis_forward": "Y"}},
    "written with its transform applied": {"fbx": {"bake_space_transform": True}},
    "written in metres": {"fbx": {"apply_scale_options": "FBX_SCALE_ALL"}},
}
FORMATS = ("fbx", "glb")
CONVERT = "[convert]\nmetres = true\ny_up = true\n"
DRESSED = {1: 1, 2: 1}


@pytest.fixture(scope="module")
def kits(tmp_path_factory):
    """For each scene, its folder, and the boxes that Blender shows half a second into the clip."""
    folders = [tmp_path_factory.mktemp("kit") for _ in SCENES]
    scenes = [{"folder": str(f), **options} for f, options in zip(folders, SCENES.values(), strict=True)]
    return dict(zip(SCENES, zip(folders, in_blender("blender_kit.py", scenes), strict=True), strict=True))


def described(body, shirt, sword, clip):
    return f"""
        Model body.{body}
        Anim 1 1 clip.{clip} {"Armature|" * (clip == "fbx")}ArmatureAction
        Anim 1 3 clip.{clip} Base
        Layer 1 Value 1 Attach shirt.{shirt}
        Layer 2 Value 1 Attach sword.{sword} Link Hand
        Layer 2 Value 2 Attach sword.{sword} Link Socket
    """


def posed(library, path, layers=DRESSED):
    hero = library.instance(path, layers)
    hero.play(1, 1, phase=0.5, fade=0)
    return hero


def box_of(hero, triangles):
    """Around the part that has this many triangles."""
    rigs = capture_rigs(hero)
    (rig,) = (rig for rig in rigs if rig.part.model.mesh.triangle_count == triangles)
    return box_around(drawable.posed(rig.matrices) for drawable in rig.part.model.mesh.drawables)


@pytest.mark.parametrize("scene", SCENES)
def test_with_convert_every_mix_of_formats_is_as_in_blender(kits, scene):
    folder, expected = kits[scene]
    mixes = {"_".join(mix) + ".fo3d": described(*mix) for mix in product(FORMATS, repeat=4)}
    library = sprue.open(write_tree(folder, mixes | {"sprue.toml": CONVERT}))
    assert list(sprue.check(folder, list(mixes)).diagnostics) == []
    for path in mixes:
        hero = posed(library, path)
        for part, triangles in (("body", 36), ("shirt", 24), ("sword", 12)):
            np.testing.assert_allclose(box_of(hero, triangles), expected[part], atol=2e-3, err_msg=path)
        hero.set_layers({2: 2})
        np.testing.assert_allclose(box_of(hero, 12), expected["sheathed"], atol=2e-3, err_msg=path)
        hero.play(1, 3, fade=0)  # under an empty, the GLB's first clip only holds that still
        assert box_of(hero, 36)[1, 1] == pytest.approx(1.8 * SCENES[scene].get("size", 1), abs=2e-3)


@pytest.mark.parametrize("scene", ["plain", "written with Z up"])
def test_with_convert_a_rigid_object_plays_a_clip_of_either_format(kits, scene):
    folder, expected = kits[scene]
    for door, swing in product(FORMATS, repeat=2):
        write_tree(
            folder, {"sprue.toml": CONVERT, "door.fo3d": f"Model door.{door} Anim 1 1 swing.{swing} Base"}
        )
        close(box_of(posed(sprue.open(folder), "door.fo3d", {}), 12), expected["door"], 2e-3)


@pytest.mark.parametrize(("scene", "suffix"), [*product(SCENES, FORMATS)])
def test_convert_leaves_no_scale_in_the_rig_or_the_bindings(kits, scene, suffix):
    body = sprue.open(write_tree(kits[scene][0], {"sprue.toml": CONVERT})).model(f"body.{suffix}").mesh
    close(np.linalg.norm(body.skeleton.rest_world[:, :3, :3], axis=1), 1)
    close(np.linalg.norm(body.drawables[0].offsets[:, :3, :3], axis=1), 1)


@pytest.mark.parametrize("mix", [("fbx", "glb"), ("glb", "fbx")])
def test_a_fade_from_the_rest_pose_to_a_clip_of_the_other_format_keeps_the_hips_up(kits, mix):
    files = {"sprue.toml": CONVERT, "fade.fo3d": f"Model body.{mix[0]} Anim 1 1 clip.{mix[1]} Base"}
    model = sprue.open(write_tree(kits["plain"][0], files)).model("fade.fo3d")
    clip = model.clips[model.animation((1, 1)).clip]
    first, hips = clip.sample(model.rig.trs, [0])[0], model.rig.index["Hips"]
    close(first[: hips + 1, :3], model.rig.trs[: hips + 1, :3])
    close(np.abs((first * model.rig.trs)[: hips + 1, 3:7].sum(1)), 1)


@pytest.mark.parametrize(
    ("mix", "causes"),
    [
        (("glb", "glb", "glb", "glb"), {}),
        (("fbx", "glb", "glb", "glb"), {}),
        (("glb", "fbx", "glb", "glb"), {}),
        (("fbx", "fbx", "fbx", "fbx"), {"attachment-units": "inherits a scale of 100 from 'Armature'"}),
        (("glb", "glb", "fbx", "glb"), {"attachment-units": "1 m in body.glb, and 0.01 m in sword.fbx"}),
        (("glb", "glb", "glb", "fbx"), {"clip-units": "1 m in body.glb, and 0.01 m in clip.fbx"}),
    ],
)
def test_without_convert_check_names_the_cause_of_just_the_mixes_that_do_not_fit(kits, mix, causes):
    folder, expected = kits["plain"]
    write_tree(folder, {"sprue.toml": '[rules]\nattachment-extent = "off"', "mix.fo3d": described(*mix)})
    found = sprue.check(folder, ["mix.fo3d"]).diagnostics
    assert {fault.code for fault in found} == causes.keys()
    for fault in found:
        assert causes[fault.code] in fault.message and "metres = true" in fault.hint
    hero, unit = posed(sprue.open(folder), "mix.fo3d"), 0.01 if mix[0] == "fbx" else 1
    parts = (("body", 36), ("shirt", 24), ("sword", 12))
    fits = all(np.allclose(box_of(hero, count) * unit, expected[part], atol=2e-3) for part, count in parts)
    assert fits == (not causes)


def test_a_description_of_a_centimetre_file_arrives_in_blender_at_its_size(kits, tmp_path):
    heights = {"": 1.8, "Scale 1.5": 2.7, "Scale 0.01": 1.8, "Scale 0.02": 3.6}
    files = {f"size{n}.fo3d": f"Model body.fbx {line}" for n, line in enumerate(heights)}
    library = sprue.open(write_tree(kits["plain"][0], files | {"sprue.toml": ""}))
    outputs = [tmp_path / f"{path}.{suffix}" for path in files for suffix in FORMATS]
    for output in outputs:
        report = sprue.export(library.instance(output.stem), output)
        assert "export-units" not in [loss.code for loss in report.diagnostics]
    close([seen["box"][1][1] for seen in blender_import(*outputs)], np.repeat([*heights.values()], 2), 1e-3)

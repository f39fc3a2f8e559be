"""The rules about skins, clips and skeletons, on FBX files from our writer that ufbx reads back."""

from dataclasses import replace

import numpy as np
import pytest

from sprue.assets import Asset, Clip, Material, Skeleton
from sprue.baking import Baker
from sprue.core.settings import ModelLimits, Settings
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.runtime import Context, Instance
from tests.baking.trees import codes, errors, image
from tests.runtime.kit import TRIANGLE, Y, asset, at, close, drawable, prop, skeleton, slide, turn

UP, NOWHERE = (0, 1, 0), (0, 0, 0)
RIG = skeleton(Hips=("", UP), Spine=("Hips", UP), Body=("", NOWHERE))
BONES = skeleton(Hips=("", NOWHERE), Spine=("Hips", NOWHERE))
TAILED = skeleton(Hips=("", UP), Tail=("Hips", UP), Skirt=("", NOWHERE))
SKIN = [{"Hips": 1}, {"Hips": 0.5, "Spine": 0.5}, {"Spine": 1}]


def moving(rig, joint, seconds=1.0):
    return [slide(rig, joint, (0, NOWHERE), (seconds, (1, 0, 0)))]


def body(**options):
    return asset(RIG, drawable(RIG, "Body", skin=SKIN, **options), Idle=moving(RIG, "Hips"))


def scaled(model, joint, scale):
    trs = model.skeleton.trs.copy()
    trs[model.skeleton.index[joint], 7:] = scale
    return replace(model, skeleton=Skeleton.from_trs(model.skeleton.names, model.skeleton.parents, trs))


def skinned_to(count):
    rig = skeleton(Body=("", NOWHERE), **{f"B{n}": ("", NOWHERE) for n in range(count)})
    skin = [{f"B{n}": 1} for n in range(count) for _ in TRIANGLE]
    return asset(rig, drawable(rig, "Body", TRIANGLE * count, skin=skin))


def nested(count, deep):
    rig = skeleton(**{f"N{n}": (f"N{n - 1}" if deep and n else "", NOWHERE) for n in range(count)})
    return asset(rig, drawable(rig, "N0"))


def clips(rig, **channels):
    return asset(rig, **channels)


def with_clip(model, clip):
    return replace(model, clips={**model.clips, clip.name: clip})


def cloud(count):
    corners = np.resize(np.arange(count), (-(-count // 3), 3))
    return prop("Cloud", positions=np.random.default_rng(0).random((count, 3)), triangles=corners)


MOVED = skeleton(Spine=("", UP))
TAIL_ELSEWHERE = skeleton(Tail=("", UP))
STRAY = skeleton(Hips=("", UP), Camera=("", UP), Spine=("Camera", UP))
ASSETS = {
    "body": body(),
    "walk": clips(BONES, Walk=moving(BONES, "Spine"), Run=moving(BONES, "Hips", 0.5)),
    "walk_with_body": body(),
    "tail": clips(TAILED, Wag=moving(TAILED, "Tail")),
    "tail_elsewhere": clips(TAIL_ELSEWHERE, Wag=moving(TAIL_ELSEWHERE, "Tail")),
    "moved": clips(MOVED, Walk=moving(MOVED, "Spine")),
    "stray": clips(STRAY, Walk=moving(STRAY, "Hips")),
    "far": clips(BONES, Walk=[slide(BONES, "Hips", (0, NOWHERE), (1, (70_000, 0, 0)))]),
    "still": with_clip(clips(BONES, Walk=moving(BONES, "Hips")), Clip.from_channels("Pose", 0.0, [])),
    "still_body": with_clip(body(), Clip.from_channels("Pose", 0.0, [])),
    "twice": clips(BONES, Walk=moving(BONES, "Hips"), WALK=moving(BONES, "Spine")),
    "uneven": clips(BONES, Walk=[*moving(BONES, "Hips"), turn(BONES, "Spine", Y, (0, 0), (0.3, 5), (1, 0))]),
    "mirrored": scaled(prop(), "Prop", (-1, 1, 1)),
    "turned": scaled(prop(), "Prop", (-1, -1, 1)),
    "flat": scaled(body(), "Spine", (1, 0, 1)),
    "bones54": skinned_to(54),
    "bones55": skinned_to(55),
    "wide": nested(1024, deep=False),
    "deep": nested(129, deep=True),
    "dense": cloud(65_537),
    "textured": body(texture="C:\\Art\\skin.png"),
    "untextured": prop(texture="ghost.png"),
    "embedded": replace(prop(texture="inside.png"), images={"inside.png": image()}),
    "two_materials": prop(
        positions=TRIANGLE * 2,
        materials=(Material("A").with_texture("skin.png"), Material("B").with_texture("ghost.png")),
        triangle_materials=[0, 1],
    ),
    "skirt": asset(TAILED, drawable(TAILED, "Skirt", skin=[{"Tail": 1}] * 3)),
}


@pytest.fixture(scope="module")
def bakery():
    """Makes a baker for a description. The meshes are parsed once, by one process."""
    files = {f"{name}.fbx": write_fbx(model) for name, model in ASSETS.items()}
    late = clips(BONES, Walk=[slide(BONES, "Hips", (0.5, NOWHERE), (1, UP))])
    files |= {"body.glb": write_glb(body()), "late.fbx": b""}
    parsed = parse_assets(files, MemoryTree(files), as_engine=True) | {
        "late.fbx": late
    }  # our writers key the start

    def make(text, dialect="fonline", **settings):
        tree = MemoryTree(files | {"skin.png": image(), "x.fo3d": text.encode()})
        return Baker(
            tree, Settings(dialect=dialect, **settings), lambda paths, _: {p: parsed[p] for p in paths}
        )

    return make


BODY = "Model body.fbx "
WEAR = BODY + "Layer 1 Value 1 Attach "
ALLOW = " AllowAnimationGeometry "


@pytest.mark.parametrize(
    "text",
    [
        BODY + "Anim 1 1 ModelFile Base Anim 1 3 walk.fbx wALK Anim 1 5 walk.fbx ~Base",
        BODY + "Anim 1 1 body.fbx Idle",
        BODY + "Anim 1 1 stray.fbx Walk",
        BODY + "Anim 1 1 walk_with_body.fbx Idle" + ALLOW + "./walk_with_body.fbx",
        BODY + "Anim 1 1 uneven.fbx Walk",
        BODY + "Anim 1 1 ModelFile Idle AnimSpeed 1 1 1999",
        "Model still_body.fbx",
        "Model turned.fbx",
        "Model bones54.fbx",
        "Model textured.fbx",
    ],
)
def test_the_engine_accepts(bakery, text):
    assert bakery(text).diagnostics("x.fo3d") == []


@pytest.mark.parametrize(
    ("text", "code", "also_standard"),
    [
        ("Model body.glb", "mesh-format", False),
        ("Model mirrored.fbx", "node-mirrored", False),
        (WEAR + "mirrored.fbx Link Hips", "node-mirrored", False),
        (BODY + "Cut mirrored.fbx 0 All - - -", "node-mirrored", False),
        ("Model flat.fbx", "rest-pose-invalid", False),
        ("Model bones55.fbx", "bones-too-many", False),
        ("Model wide.fbx", "hierarchy-too-large", False),
        ("Model deep.fbx", "hierarchy-too-large", False),
        ("Model dense.fbx", "vertices-too-many", False),
        ("Model embedded.fbx", "model-texture-missing", False),
        ("Model untextured.fbx Texture 0 skin.png", "model-texture-missing", True),
        ("Model walk.fbx", "model-empty", True),
        (WEAR + "walk_with_body.fbx", "attachment-has-clips", False),
        (BODY + "Anim 1 1 walk.fbx base", "anim-clip-missing", True),
        (BODY + "Anim 1 1 moved.fbx Walk", "skeleton-mismatch", True),
        (BODY + "Anim 1 1 tail.fbx Wag Anim 1 3 tail_elsewhere.fbx Wag", "skeleton-mismatch", True),
        (BODY + "Anim 1 1 tail.fbx Wag RotationBone Tail", "bone-missing", True),
        (BODY + "Anim 1 1 still.fbx Walk", "zero-length-clip", False),
        ("Model still_body.fbx Anim 1 1 ModelFile Idle", "zero-length-clip", False),
        (BODY + "Anim 1 1 twice.fbx Walk", "clip-name-ambiguous", False),
        (BODY + "Anim 1 1 far.fbx Walk", "keys-invalid", False),
        (BODY + "Anim 1 1 late.fbx Walk", "keys-start-late", False),
        (BODY + "Anim 1 1 uneven.fbx Walk DisableAnimationInterpolation", "keys-not-aligned", False),
        (BODY + "Anim 1 1 ModelFile Idle AnimSpeed 1 1 2001", "anim-duration", False),
        (BODY + "Anim 1 1 ModelFile Idle AnimSpeed 1 1 1e-7", "anim-duration", False),
        (BODY + "Anim 1 1 walk_with_body.fbx Idle", "anim-file-has-geometry", False),
        (BODY + "Anim 1 1 walk.fbx Walk" + ALLOW + "walk.fbx", "geometry-exception-stale", True),
        (BODY + "Anim 1 1 body.fbx Idle" + ALLOW + "body.fbx", "geometry-exception-stale", True),
        (BODY + "Anim 1 1 walk_with_body.fbx Idle" + ALLOW + "Walk_With_Body.fbx", "path-case", False),
        (
            BODY + "Anim 1 1 ModelFile Idle Anim 1 1 walk_with_body.fbx Idle" + ALLOW + "walk_with_body.fbx",
            "geometry-exception-stale",
            True,
        ),
    ],
)
def test_the_engine_refuses(bakery, text, code, also_standard):
    assert codes(errors(bakery(text).diagnostics("x.fo3d"))) == [code]
    standard = bakery(text, "standard")
    assert codes(errors(standard.diagnostics("x.fo3d"))) == [code] * also_standard
    if not also_standard:
        assert standard.model("x.fo3d").mesh.drawables


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Model two_materials.fbx", "materials-merged"),
        (WEAR + "untextured.fbx Link Hips", "mesh-texture-missing"),
        (WEAR + "skirt.fbx", "joints-left-behind"),
        (BODY + "Anim 1 1 tail.fbx Wag", "clip-moves-nothing"),
        (BODY + "Anim 1 1 ModelFile Idle Anim 1 1 moved.fbx Walk", "anim-duplicate"),
    ],
)
def test_the_engine_bakes_it_and_gets_it_wrong(bakery, text, code):
    assert [(fault.code, fault.severity) for fault in bakery(text).diagnostics("x.fo3d")] == [
        (code, "warning")
    ]


def test_a_clip_of_another_file_plays_on_the_models_rest_pose(bakery):
    baker = bakery(BODY + "Anim 1 1 tail.fbx Wag Anim 1 5 walk.fbx ~Run AnimSpeed 1 5 2")
    hero = Instance(Context(baker), baker.model("x.fo3d"))
    hero.play(1, 1, phase=0.5, fade=0)
    close(at(hero, "Tail"), (0.5, 1, 0))
    hero.play(1, 5, fade=0)
    hero.update(0.05)  # a fifth of the clip, from its end
    close([at(hero, "Spine"), at(hero, "Tail")], [(0.8, 1, 0), (0.8, 0, 0)])


def test_the_engine_shows_the_first_material_and_others_show_each(bakery):
    for dialect, names in (("fonline", ["A"]), ("standard", ["A", "B"])):
        (part,) = bakery("", dialect).asset("two_materials.fbx").drawables
        assert [material.name for material in part.materials] == names


def test_the_limit_on_bones_is_a_setting(bakery):
    assert bakery("Model bones55.fbx", limits=ModelLimits(bones=55)).diagnostics("x.fo3d") == []
    assert codes(bakery(BODY, limits=ModelLimits(bones=1)).diagnostics("x.fo3d")) == ["bones-too-many"]


def test_too_many_visibility_groups_are_found_before_run_time():
    rig = skeleton(**{f"N{n}": ("", NOWHERE) for n in range(65)})
    blinking = Asset(
        rig, tuple(drawable(rig, name) for name in rig.names[1:]), visible=dict.fromkeys(range(1, 66), False)
    )
    (fault,) = Baker(MemoryTree({"a.glb": write_glb(blinking)}), Settings()).diagnostics("a.glb")
    assert fault.severity == "error" and "64 visibility groups" in fault.message

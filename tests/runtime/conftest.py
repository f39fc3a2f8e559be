"""One small project on disk, opened as a user would: in each dialect, as source and baked."""

import pytest

import sprue
from sprue.api.bake import bake
from sprue.formats.fbx_writer.scene import write_fbx
from tests.baking.trees import DIALECTS, image
from tests.runtime.files import ball, cube, glb, obj, triangle
from tests.support import write_tree

BONES = {
    "Hips": ("", (0, 1, 0)),
    "Spine": ("Hips", (0, 1, 0)),
    "Hand": ("Spine", (1, 0, 0)),
    "Leg": ("Hips", (0, -1, 0)),
}
MESHES = {
    "body": glb(
        BONES | {"Torso": ("Hips", (0, 0, 0)), "Face": ("Spine", (0, 0, 0))},
        ("Torso", "Face"),
        {
            "Idle": {"Hips": {0: (0, 1, 0), 2: (0, 3, 0)}, "Hand": {0: (1, 0, 0), 2: (1, 0, 0)}},
            "Walk": {"Hips": {0: (0, 1, 0), 1: (4, 1, 0)}, "Hand": {0: (2, 0, 0), 1: (2, 0, 0)}},
        },
    ),
    "moves": glb(
        BONES | {"Tail": ("Hips", (0, 0, -1))},
        ("Tail",),
        {"Kick": {"Leg": {0: (0, -1, 0), 1: (0, -1, 2)}, "Tail": {0: (0, 0, -1), 1: (0, 0, -3)}}},
    ),
    "flag": glb({"Cloth": ("", (0, 0, 0))}, ("Cloth",), {"Flap": {"Cloth": {0: (0, 0, 0), 1: (0, 0, 1)}}}),
    "wig": glb({"Spine": ("", (0, 2, 0)), "Braid": ("Spine", (0, 0, -1))}, ("Braid",)),
}
TEXTS = {
    "sprue.toml": '[limits]\nlayers = 40\ntextures = 10\n[engine]\nleg_bones = ["Leg"]\n',
    "hero.fo3d": """
        Model body.EXT
        Anim 1 1 ModelFile Base
        Anim 1 3 ModelFile walk
        Anim 1 15 ModelFile ~Walk
        Anim 1 4 moves.EXT Base
        AllowAnimationGeometry moves.EXT
        Anim 1 7 ModelFile Walk
        AnimSpeed 1 7 0.5
        ActionAnimEqual 5 3
        ActionAnimEqual 6 5
        ActionAnimEqual 8 7
        StateAnimEqual 0 1
        AnimLayerValue 1 5 1 1
        RotationBone Spine
        FastTransitionBone Hand
        Root Mesh Torso Texture 0 skin.png Mesh Face Texture 0 face.png Effect glow.fofx
        Layer 1
        Value 1 Attach knife.obj Link Hand MoveZ 1 Scale 2 Texture 0 Parent_Face Effect Parent_Face
        Value 2 Attach flag.fo3d Link Hand Speed 2
        Value 3 Attach flag.fo3d Link Hand Speed -1
        Value 4 Attach flag.fo3d Link Hand
        Value 5 Attach knife.obj Link Hand ScaleX -1
        Layer 2
        Value 1 Root DisableLayer 1 DisableMesh Face
        Value 2 Root Speed 3 MoveX 5 RotY 90
        Value 3 Attach wig.EXT
        Layer 3
        Value 1 AttachParticles smoke.spk Link Hand MoveZ 1
        Value 2 AttachParticles fire.spk Link Hand
        Layer 39 Value -1 Root Mesh Face Texture 9 skin.png
    """,
    "flag.fo3d": "Model flag.EXT\nAnim 1 1 ModelFile Flap\nAnim 1 3 ModelFile Flap\n",
    "sheet.fo3d": """
        Model sheet.obj
        Layer 1
        Value 1 Root Cut shapes.obj 0 Ball - - -
        Value 2 Root Cut shapes.obj 0 Box - - -
        Value 3 Root Cut shapes.obj 2 Ball - - -
        Layer 2 Value 1 Attach sheet.obj Link Sheet
    """,
    "knife.obj": obj(Blade=triangle()),
    "sheet.obj": obj(Sheet=triangle(4)),
    "shapes.obj": obj(Ball=ball((4, 0, 0), 1), Box=cube((0, 4, 0), 0.5)),
    **dict.fromkeys(("glow.fofx", "smoke.spk", "fire.spk"), ""),
}


@pytest.fixture(scope="session")
def projects(tmp_path_factory):
    """The source tree of each dialect. The engine reads no glTF, so its meshes are FBX."""

    def project(dialect, suffix, meshes):
        files = {path: text.replace(".EXT", suffix) for path, text in TEXTS.items()}
        files |= {name + suffix: data for name, data in meshes.items()}
        files |= dict.fromkeys(("skin.png", "face.png"), image())
        return write_tree(tmp_path_factory.mktemp(dialect), files)

    roots = {dialect: project(dialect, ".glb", MESHES) for dialect in DIALECTS if dialect != "fonline"}
    fbx = {name: write_fbx(sprue.read_asset(roots["standard"] / f"{name}.glb")) for name in MESHES}
    return roots | {"fonline": project("fonline", ".fbx", fbx)}


@pytest.fixture(scope="session", params=[(dialect, baked) for dialect in DIALECTS for baked in (False, True)])
def any_lib(request, projects, tmp_path_factory):
    dialect, baked = request.param
    if not baked:
        return sprue.open(projects[dialect], dialect=dialect)
    output = tmp_path_factory.mktemp("baked") / dialect
    bake(projects[dialect], output, dialect=dialect)
    return sprue.open(output)


@pytest.fixture
def lib(projects):
    """A library of the test's own, in which nothing has been played yet."""
    return sprue.open(projects["standard"])

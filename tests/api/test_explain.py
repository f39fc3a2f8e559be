import pytest

from sprue.api.explain import explain
from sprue.formats.gltf_writer import write_glb
from sprue.runtime import Context, Instance
from tests.baking.trees import baker, obj
from tests.runtime.kit import asset, drawable, skeleton, slide
from tests.support import run_sprue

RIG = skeleton(Torso=("", (0, 0, 0)), Head=("", (0, 0, 0)))
BODY = asset(
    RIG,
    drawable(RIG, "Torso"),
    drawable(RIG, "Head"),
    Swim=[slide(RIG, "Head", (0, (0, 0, 0)), (1, (0, 1, 0)))],
)
FILES = {
    "body.glb": write_glb(BODY),
    "big.obj": "o Big\nv -9 0 0\nv 9 0 0\nv 0 0.1 0\nf 1 2 3\n",
    "wig.obj": obj("Wig"),
    "cap.fo3d": "Model hat.obj\nLayer 6 Value 1 Attach wig.obj Link Brim",
    "sprue.toml": 'dialect = "legacy"\nlayers.hair = { index = 2, values = { long = 1 } }',
    "x.fo3d": """Model body.glb Texture 0 skin.png Anim 1 3 ModelFile ~Swim ActionAnimEqual 5 3
        AnimLayerValue 1 5 1 0
        Layer 1 Value 1 Root DisableMesh Torso Attach coat.obj
        Layer 2 Value 1 Attach wig.obj Link Head Root DisableMesh Head
        Layer 3 Value 1 Root DisableLayer 2
                Value 2 Attach cap.fo3d Link Head Scale 2 DisableMesh Crown
                Value 3 Attach hat.obj
                Value 4 Attach ghost.obj
        Layer 4 Value 1 Root Cut big.obj 1 All - - -
        Layer 5 Value 1 AttachParticles fx/smoke.spk Link Head""",
}


@pytest.fixture(scope="module")
def resources():
    return baker(FILES)


def explained(resources, layers, *pair):
    hero = Instance(Context(resources), resources.model("x.fo3d"), layers)
    if pair:
        hero.play(*pair)
    return explain(hero)


def walk(entry):
    return [entry, *(below for child in entry.children for below in walk(child))]


def hidden(entry):
    return {
        item.name: (item.source and item.source.line, item.detail)
        for item in walk(entry)
        if item.state == "hidden"
    }


@pytest.mark.parametrize(
    ("layers", "name", "line", "words"),
    [
        ({1: 1}, "Torso", 3, "DisableMesh Torso on the Root of layer 1=1"),
        ({2: 1, 3: 1}, "layer 2=1 (hair=long)", 5, "DisableLayer 2 on the Root of layer 3=1"),
        ({2: 1, 3: 1}, "wig.obj", 4, "its layer is off"),
        ({2: 1, 3: 1}, "Head", 4, "Root of layer 2=1"),
        ({3: 2}, "Crown", 6, "on the Attach of layer 3=2"),
        ({3: 3}, "hat.obj", 7, "no joint in common"),
        ({3: 4}, "left out", 8, "ghost.obj does not exist"),
        ({3: 9}, "layer 3=9", None, "it has 1, 2, 3"),
        ({6: 1}, "layer 6=1", None, "no link for this layer"),
    ],
)
def test_what_is_hidden_has_the_line_that_did_it(resources, layers, name, line, words):
    found_line, detail = hidden(explained(resources, layers))[name]
    assert found_line == line and words in detail


def test_a_garment_that_is_cut_away(resources):
    coat = next(item for item in walk(explained(resources, {1: 1, 4: 1})) if item.name == "coat.obj")
    assert hidden(coat) == {"Torso": (9, "all of it is cut away")}


def test_an_animation_with_its_alias_and_the_layer_that_it_forces(resources):
    entry = explained(resources, {1: 1}, "Unarmed", "Run")
    animation = entry.children[0]
    assert animation.name == "Unarmed:Run, an alias of Unarmed:Walk"
    assert animation.detail == "clip 'Swim' of body.glb, reversed"
    assert hidden(entry) == {"layer 1=1": (2, "AnimLayerValue of Unarmed:Run sets it to 0")}


def test_the_tree_shows_what_is_attached(resources):
    entry = explained(resources, {3: 2, 5: 1, 6: 1})
    assert [(item.name, item.detail) for item in walk(entry) if item.state == "shown"] == [
        ("x.fo3d", "body.glb, 4 triangles in all"),
        ("Torso", "1 triangle, skin.png"),
        ("Head", "1 triangle, skin.png"),
        ("cap.fo3d", "at Head, Scale 2, hat.obj"),
        ("Brim", "1 triangle"),
        ("wig.obj", "at Brim"),
        ("Wig", "1 triangle"),
        ("fx/smoke.spk", "particles at Head"),
    ]


def test_the_command_on_a_model_and_on_an_object(demo_root):
    lines = run_sprue("explain", demo_root / "hero.fo3d", "--layer", "hat=tricorne", "--clip", "Idle").stdout
    template = (demo_root / "TEMPLATE_fox.fo3d").read_text().splitlines()
    line = next(number for number, text in enumerate(template, 1) if "DisableMesh Ears" in text)
    (ears,) = (text for text in lines.splitlines() if "Ears  hidden" in text)
    assert f"TEMPLATE_fox.fo3d:{line}:" in ears and "included from hero.fo3d" in ears
    assert lines.count("hidden: visibility group") == 1  # the left hand is a fist or a palm

    ship = run_sprue("explain", "--object", "freighter", cwd=demo_root).stdout
    assert "gun  Model heavy_turret, at hull.Mount1" in ship and "ships/freighter.lua:" in ship

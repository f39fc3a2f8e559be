"""The directives `Tint` and `Morph`, in a source tree and in a baked one."""

import numpy as np
import pytest

import sprue
from sprue.assets import Material
from sprue.formats.gltf_writer import write_glb
from tests.runtime.faces import Y, Z, garment, head, target
from tests.runtime.kit import asset, drawable, skeleton
from tests.support import run_sprue, write_tree

RIG = skeleton(Neck=("", (0, 0, 0)), Shirt=("Neck", (0, 0, 0)), Belt=("Neck", (0, 0, 0)))
GREY = Material(color=(0.5, 0.5, 0.5, 0.75))
MESHES = {
    "head.glb": head(),
    "mask.glb": garment(target("Smile", 0, 2 * Z, 0.5), target("Flap", 2, Y)),
    "hat.glb": garment(),
    "suit.glb": asset(RIG, drawable(RIG, "Shirt", materials=(GREY,)), drawable(RIG, "Belt")),
}
FILES = {name: write_glb(mesh) for name, mesh in MESHES.items()}
DOLL = """
Model suit.glb  Mesh Belt Tint 1 0.5 1
Layer 1 Value 1 Root Tint 0.5 1 0
Layer 2 Value 1 Attach hat.glb Link Neck Tint 0 0 1
        Value 2 Attach hat.glb Link Neck
Layer 3 Value 1 Root DisableLayer 1
"""
FACE = """
Model head.glb  Morph Frown 0.5
Layer 1 Value 1 Root Morph Smile 0.25 Morph Frown -1
        Value 2 Root Morph Flap 2
Layer 2 Value 1 Attach mask.glb
        Value 2 Attach mask.glb Morph Smile 0.75
Layer 3 Value 1 Attach hat.glb Link Neck Morph Smile 1 Morph Flap 0.5
Layer 4 Value 1 Root DisableLayer 1
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("kit"), FILES | {"doll.fo3d": DOLL, "face.fo3d": FACE})


@pytest.fixture(scope="module", params=["source", "baked"])
def library(request, root, tmp_path_factory):
    if request.param == "baked":
        sprue.bake(root, root := tmp_path_factory.mktemp("baked"), workers=1)
    return sprue.open(root)


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ({}, [(0.5, 0.5, 0.5, 0.75), (1, 0.5, 1, 1)]),
        ({1: 1}, [(0.25, 0.5, 0, 0.75), (0.5, 0.5, 0, 1)]),
        ({2: 1}, [(0, 0, 1, 1), (0.5, 0.5, 0.5, 0.75), (1, 0.5, 1, 1)]),
        ({1: 1, 2: 2}, [(0.25, 0.5, 0, 0.75), (0.5, 0.5, 0, 1), (1, 1, 1, 1)]),
        ({1: 1, 3: 1}, [(0.5, 0.5, 0.5, 0.75), (1, 0.5, 1, 1)]),
    ],
    ids=["one mesh", "tints multiply", "after Attach", "not the attachments", "layer off"],
)
def test_a_tint_multiplies_the_colour_of_what_it_selects(library, layers, expected):
    colors = np.vstack([batch.colors for batch in library.instance("doll.fo3d", layers).batches])
    np.testing.assert_allclose(np.unique(colors.round(4), axis=0), expected, atol=1e-4)


def test_a_tint_shows_in_the_picture(library):
    def mean(layers):
        pixels = sprue.render(library.instance("doll.fo3d", layers), size=32, shadow=False).pixels
        return pixels[pixels[..., 3] == 255].mean(0)

    assert mean({})[2] > 100 and mean({1: 1})[2] == 0


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ({}, [{"Smile": 0.5, "Frown": 0.5}]),
        ({1: 1, 2: 1}, [{"Smile": 0.25, "Frown": -1}, {"Smile": 0.25, "Flap": 0}]),
        ({1: 2, 2: 1}, [{"Smile": 0.5, "Frown": 0.5}, {"Smile": 0.5, "Flap": 2}]),
        ({2: 2}, [{"Smile": 0.5, "Frown": 0.5}, {"Smile": 0.75, "Flap": 0}]),
        ({1: 1, 2: 1, 3: 1}, [{"Smile": 1, "Frown": -1}, {"Smile": 1, "Flap": 0.5}, {}]),
        ({1: 1, 4: 1}, [{"Smile": 0.5, "Frown": 0.5}]),
    ],
    ids=["always", "over the clip", "a garment's own", "the child's", "else the wearer's", "layer off"],
)
def test_a_morph_line_sets_the_weight_while_its_link_is_active(library, layers, expected):
    face = library.instance("face.fo3d", layers)
    face.play_clip("Grin", fade=0)
    face.update(1)  # halfway to a whole smile
    weights = [face.part_morph_weights(part) for part in range(len(face.parts))]
    assert [{slot.name: weight for slot, weight in each.items()} for each in weights] == expected


def test_set_morph_overrules_a_morph_line(library):
    face = library.instance("face.fo3d", {1: 1})
    face.set_morph("Smile", 0.875)
    assert face.morph_weight("Smile") == 0.875
    face.set_morph("Smile", None)
    assert face.morph_weight("Smile") == 0.25


def test_these_descriptions_are_sound(root):
    assert sprue.check(root).diagnostics == []


@pytest.mark.parametrize(
    ("line", "nearest"),
    [("Morph Smiel 1", "Smile"), ("Layer 1 Value 1 Attach mask.glb Morph flap 1", "Flap")],
)
def test_an_unknown_morph_suggests_the_nearest(tmp_path, line, nearest):
    (fault,) = sprue.check(write_tree(tmp_path, FILES | {"a.fo3d": f"Model head.glb {line}"})).diagnostics
    assert (fault.code, fault.hint) == ("morph-unknown", f"did you mean {nearest!r}?")


def test_a_rebake_notices_that_another_garment_has_lost_the_target(tmp_path):
    root = write_tree(tmp_path / "kit", FILES | {"face.fo3d": FACE.replace("Root Morph Flap 2", "Root")})
    sprue.bake(root, tmp_path / "baked", workers=1)
    write_tree(root, {"mask.glb": write_glb(garment(target("Smile", 0, Z)))})
    with pytest.raises(sprue.SprueError, match="no morph target 'Flap'"):
        sprue.bake(root, tmp_path / "baked", workers=1)


def test_explain_and_inspect_name_the_lines(root):
    explained = run_sprue("explain", root / "face.fo3d", "--layer", "1=1").stdout
    assert "Morph Smile 0.25" in " ".join(explained.split())
    assert "tint 0.5" in run_sprue("inspect", root / "doll.fo3d").stdout

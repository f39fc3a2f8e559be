"""What the engine of 2012 did with a description. Each expectation is read from its source."""

import pytest

from tests.baking.trees import baker, codes
from tests.old_game import GAME, MAN, YELLOW
from tests.x_files import frame, mesh, x_file

TWO = x_file(frame("A", mesh("red.tga", "green.tga")), frame("B", mesh("blue.tga", "red.tga")))


def game(text, files=None, dialect="legacy"):
    return baker(GAME | {MAN: f"Model body.x\n{text}"} | (files or {}), dialect)


def sound(text, files=None):
    """The definition of a description that has no faults."""
    tree = game(text, files)
    assert tree.diagnostics(MAN) == []
    return tree.definition(MAN)


def own_textures(tree):
    return [drawable.materials[0].texture for drawable in tree.asset("art/critters/body.x").drawables]


def test_the_textures_folder_comes_first_and_then_the_meshs():
    files = {"art/critters/red.tga": YELLOW, "art/critters/own.tga": YELLOW, "textures/a/b.tga": YELLOW}
    overrides = sound("Texture 1 red.tga Texture 2 own.tga Texture 3 a\\b.tga", files).default.overrides
    assert [o.name for o in overrides] == ["textures/red.tga", "art/critters/own.tga", "textures/a/b.tga"]
    assert own_textures(game("", files))[0] == "textures/red.tga"
    assert own_textures(game("", files, "standard"))[0] == "art/critters/red.tga"


def test_the_folders_letter_case_is_no_fault():
    files = {path.replace("textures/", "Textures/"): data for path, data in GAME.items()}
    tree = baker(files | {MAN: "Model body.x Texture 1 yellow.tga"}, "legacy")
    assert tree.diagnostics(MAN) == [] and own_textures(tree)[1] == "Textures/green.tga"


def test_a_missing_texture_names_both_places():
    (fault,) = game("Texture 0 gone.tga").diagnostics(MAN)
    assert "art/critters/gone.tga" in fault.message and "textures/" in fault.hint


@pytest.mark.parametrize(
    ("written", "files", "found"),
    [
        ("glow.fx", ["art/critters/glow.fx"], "effects/glow.fx"),
        ("glow", [], "effects/glow.fx"),
        ("wave.fx", ["effects/wave.glsl"], "effects/wave.glsl"),
        ("own.fx", ["art/critters/own.fx"], "art/critters/own.fx"),
        ("fx/glow.fofx", [], "fx/glow.fofx"),
    ],
)
def test_effects(written, files, found):
    assert sound(f"Effect {written}", dict.fromkeys(files, "")).default.overrides[0].name == found


def test_a_path_with_a_folder_may_start_at_the_root():
    text = "Include art\\_more.fo3d\nValue 1 Attach art/items/hat.x Link Arm"
    found = sound(text, {"art/_more.fo3d": "Anim 1 3 art\\critters\\body.x Walk Layer 2"})
    assert (found.links[0].child, found.anims[0].clip.file) == ("art/items/hat.x", "art/critters/body.x")
    assert codes(game("Layer 1 Value 1 Attach ./art/items/hat.x").diagnostics(MAN)) == ["attachment-missing"]


@pytest.mark.parametrize(
    ("selection", "painted"),
    [
        ("Subset 1", ["A_2"]),
        ("Subset Legs", ["A_2"]),
        ("Subset 1 Subset -1", [""]),
        ("Subset 1 Mesh 1", ["B_2"]),
        ("Mesh Legs", ["B", "B_2"]),
        ("Mesh 1 Subset -1", ["B", "B_2"]),
        ("Mesh 1 Subset 1 Root", [""]),
        ("Mesh 1 Root Subset 0", ["A"]),
        ("Mesh All Root Subset 1", ["A_2"]),
        ("Mesh ALL", [""]),
    ],
)
def test_the_mesh_number_starts_at_zero_on_each_link(selection, painted):
    found = sound(f"{selection} Texture 0 yellow.tga", {"art/critters/body.x": TWO})
    assert [override.mesh for override in found.default.overrides] == painted


@pytest.mark.parametrize(
    ("words", "hidden"),
    [
        ("DisableSubset 0-Legs", ["A", "A_2"]),
        ("DisableSubset -1", ["A_2"]),
        ("Mesh -1 DisableSubset 1", ["A_2", "B_2"]),
        ("Mesh 1 Value 2 Root DisableSubset 0", ["A"]),
    ],
)
def test_hidden_subsets(words, hidden):
    link = sound(f"Layer LayerBody Value 1 Root {words}", {"art/critters/body.x": TWO}).links[-1]
    assert link.layer == 3 and [item.mesh for item in link.disabled_meshes] == hidden


def test_a_material_without_faces_is_not_counted():
    body = x_file(frame("A", mesh("red.tga", "green.tga", "blue.tga"))).replace("4; 0,1,2,0;", "4; 1,1,2,2;")
    found = sound("DisableSubset 0 DisableSubset 1", {"art/critters/body.x": body})
    assert [item.mesh for item in found.default.disabled_meshes] == ["A", "A_2"]


def test_a_drawable_comes_before_a_listed_name():
    found = sound("Mesh B Texture 0 red.tga", {"art/critters/body.x": TWO, "DefineNames.lst": "0 B"})
    assert [override.mesh for override in found.default.overrides] == ["B"]


@pytest.mark.parametrize("directive", ["Texture 0", "Effect"])
@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("Parent0-1", "Parent_A_2"),
        ("Parent1-1", "Parent_B_2"),
        ("Parent1", "Parent_B"),
        ("Parent1-", "Parent_B"),
        ("Parent-1", "Parent_A_2"),
        ("PARENT0-0", "Parent_A"),
        ("parent_B_2", "Parent_B_2"),
        ("parent", "Parent"),
    ],
)
def test_parent_by_number(directive, word, meant):
    text = f"Effect glow Layer 1 Value 1 Attach ../items/hat.x Link A {directive} {word}"
    (override,) = sound(text, {"art/critters/body.x": TWO}).links[0].overrides
    assert (override.name, override.from_parent) == (meant, True)


def test_a_file_whose_name_only_starts_like_parent_is_a_file():
    (override,) = sound("Texture 0 parent_1.tga", {"textures/parent_1.tga": YELLOW}).default.overrides
    assert override.name == "textures/parent_1.tga"


def test_a_parent_subset_that_does_not_exist_is_skipped_with_the_count():
    tree = game("Layer 1 Value 1 Attach vest.x Texture 0 Parent0-7")
    (fault,) = tree.diagnostics(MAN)
    assert (fault.code, fault.message) == (
        "parent-mesh-unknown",
        "no mesh 0, subset 7 in art/critters/body.x",
    )
    assert "3 subsets" in fault.hint and not tree.definition(MAN).links[0].overrides


def test_a_layer_that_is_out_of_range_is_passed_over():
    tree = game("Layer 1 Value 1 Root DisableLayer 2-30-LayerBody")
    assert codes(tree.diagnostics(MAN)) == ["directive-ignored"]
    assert [item.layer for item in tree.definition(MAN).links[0].disabled_layers] == [2, 3]


def clips(definition):
    return {anim.pair: (anim.clip.name, anim.reversed) for anim in definition.anims}


def test_any_listed_name_is_a_state_or_an_action():
    found = sound("Anim Anim1Knife Anim2PickUp MODELFILE -Walk\nAnim Anim1Unarmed Dance modelfile Run")
    assert clips(found) == {(4, 27): ("Walk", False), (1, 101): ("Run", False)}


def test_a_number_counts_among_the_clips_that_were_loaded():
    tree = game(
        "Anim 1 1 ModelFile 1\nAnim 1 4 ModelFile Gone\nAnim 1 5 ModelFile Run\nAnim 1 3 ModelFile Walk"
    )
    assert codes(tree.diagnostics(MAN)) == ["anim-clip-missing"]
    assert clips(tree.definition(MAN))[1, 1] == ("Walk", False)


def test_a_mapping_without_its_clip_yields_to_the_next():
    tree = game("Anim 1 3 ModelFile Gone\nAnim 1 3 ModelFile Run\nAnim 1 3 ModelFile Walk")
    assert clips(tree.definition(MAN)) == {(1, 3): ("Run", False)}
    hints = [fault.hint for fault in tree.diagnostics(MAN)]
    assert hints == ["that one has no clip 'Gone', so this counts", "the first one wins"]


def test_unknown_names_warn_once_each_and_map_nothing():
    tree = game("Anim Anim1Knif Anim2Wlak ModelFile Walk\nAnim A B ModelFile Run\nAnimEqual 1 C D")
    faults = tree.diagnostics(MAN)
    assert codes(faults) == ["name-undefined"] * 6 and faults[0].hint == "did you mean 'Anim1Knife'?"
    assert not tree.definition(MAN).anims and not tree.definition(MAN).state_aliases


def test_plus_signs_and_the_end_of_skipping():
    assert sound("stopparsing Scale 5 CONTINUEPARSING MoveX +1.5").default.move == (1.5, 0, 0)
    assert "number-invalid" in codes(game("MoveX +1.5", dialect="standard").diagnostics(MAN))

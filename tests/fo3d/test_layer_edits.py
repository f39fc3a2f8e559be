"""Layers, values and modifiers are written as small edits, wherever their lines stand."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.fo3d import Parser
from sprue.fo3d.layer_edits import NewLink, add_layer, add_link, add_value, delete_link, delete_values
from sprue.fo3d.modifier_edits import (
    list_mesh,
    particular_to_child,
    replace_child,
    roots_of,
    set_cover,
    set_morph,
    set_tint,
    unlist_mesh,
)
from sprue.fo3d.rewriting import Rewriter
from tests.fo3d.texts import meaning, parse, statements, tree_of

HAT = "Layer 1 Value 1 Attach hat.obj"
CAP = NewLink("cap.obj", "Link Head")


def opened(text, files=None, dialect="standard", path="x.fo3d"):
    tree, settings = tree_of(text, files, path), Settings(dialect=dialect)
    parser = Parser(tree, settings)
    others = [parser.parse(other) for other in files or () if "TEMPLATE" not in other]
    return Rewriter(tree, settings, parser.parse(path), others)


def texts(files):
    return {path: data.decode() for path, data in files.items()}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Model a", "Model a\n\nLayer 1  # hat\nValue 9 Attach cap.obj Link Head  # cap\n"),
        (
            "Layer 1\r\n\tValue 1 Root\r\n\t\tRotX 1 ; x\r\nLayer 2 Value 1 Root",
            "Layer 1\r\n\tValue 1 Root\r\n\t\tRotX 1 ; x\r\n\tValue 9 Attach cap.obj Link Head  # cap\r\n"
            "Layer 2 Value 1 Root",
        ),
        (f"{HAT}\n# end\n", f"{HAT}\nLayer 1 Value 9 Attach cap.obj Link Head  # cap\n# end\n"),
        (  # the second layer relies on the selected value
            f"{HAT}\nLayer 2 Root\n",
            f"{HAT}\nLayer 2 Root\n\nLayer 1  # hat\nValue 9 Attach cap.obj Link Head  # cap\n",
        ),
    ],
)
def test_a_new_value_goes_below_the_last_of_its_layer_and_looks_like_it(before, after):
    assert texts(add_value(opened(before), 1, 9, CAP, ("hat", "cap"))) == {"x.fo3d": after}


def test_new_values_stay_out_of_templates_but_a_further_link_joins_its_value():
    files = {"t/TEMPLATE_t.fo3d": f"{HAT}\n"}
    text = opened("Include ../t/TEMPLATE_t.fo3d\n", files, path="a/x.fo3d")
    assert texts(add_value(text, 1, 2, NewLink("t/my cap.obj"), ("", ""))) == {
        "a/x.fo3d": 'Include ../t/TEMPLATE_t.fo3d\n\nLayer 1\nValue 2 Attach "../t/my cap.obj"\n'
    }
    assert texts(add_link(text, 1, 1, NewLink("t/cap.obj"))) == {
        "t/TEMPLATE_t.fo3d": f"{HAT}\n        Attach cap.obj\n"
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{HAT} Value 2 Root\n", f"{HAT} Attach cap.obj Link Head Value 2 Root\n"),
        ("Layer 1 Value 1 Root # x\n", "Layer 1 Value 1 Attach cap.obj Link Head # x\n"),
        ("Layer 1 Value 1\n  Attach a\n", "Layer 1 Value 1\n  Attach a\n  Attach cap.obj Link Head\n"),
    ],
)
def test_a_further_link_stays_with_its_value(before, after):
    assert texts(add_link(opened(before), 1, 1, CAP)) == {"x.fo3d": after}


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        (f"{HAT}  # cap\nValue 2 Root\n", 1, "Layer 1  # cap\nValue 2 Root\n"),
        ("Layer 1\nValue 1 Root  # cap\nValue 2 Root\n", 1, "Layer 1\nValue 2 Root\n"),
        ("Layer 1\nValue 1 Root  # a remark\n", 1, "Layer 1\n# a remark\n"),
        (f"{HAT}\nLayer 1 Value 2 Root\n", 1, "Layer 1 Value 2 Root\n"),
        (f"{HAT} Value 2 Root RotX 1 Value 3 Root\n", 2, f"{HAT} Value 3 Root\n"),
        (f"{HAT}\nLayer 2 Root\n", 1, "Layer 1 Value 1\nLayer 2 Root\n"),
        (f"{HAT}\nClips a\nRotX 1\nValue 2 Root\nValue 1 Root\n", 1, "Layer 1\nClips a\nValue 2 Root\n"),
        (f"Model a\n\n{HAT}\nValue 2 Root\n\nLayer 2\n", None, "Model a\n\nLayer 2\n"),
        (
            f"DisableLayer 1\n{HAT}\nLayer 2 Value 1 Attach b Cover 0-1 DisableLayer 3-0x1 "
            "Cut c 1 All - - -\n"
            "Value 2 Attach c Cover All\nAnimLayerValue 1 1 1 1\nAnimLayerValue 1 1 2 1\n",
            None,
            "Layer 2 Value 1 Attach b Cover 0 DisableLayer 3\nValue 2 Attach c Cover All\n"
            "AnimLayerValue 1 1 2 1\n",
        ),
    ],
)
def test_deleting_takes_the_words_of_a_value_or_a_layer_and_no_others(before, value, after):
    assert texts(delete_values(opened(before), 1, value, ["cap"])) == {"x.fo3d": after}


def test_to_cover_layer_0_is_the_body_which_stays():
    text = opened(f"Layer 0 Value 1 Root\n{HAT} Cover 0 DisableLayer 0\n")
    assert texts(delete_values(text, 0, None)) == {"x.fo3d": f"{HAT} Cover 0\n"}


def test_an_include_that_brings_only_one_value_goes_in_place_of_its_lines():
    text = "Layer 1\nValue 1\nInclude TEMPLATE_t.fo3d n a\nValue 2\nInclude TEMPLATE_t.fo3d n b\n"
    deleted = delete_values(opened(text, {"TEMPLATE_t.fo3d": "Attach %n%.obj"}), 1, 1)
    assert texts(deleted) == {"x.fo3d": "Layer 1\nValue 2\nInclude TEMPLATE_t.fo3d n b\n"}


def test_a_line_that_serves_two_values_is_not_changed_for_one():
    text = "Layer 1\nValue 1\nInclude TEMPLATE_t.fo3d n a\nValue 2\nInclude TEMPLATE_t.fo3d n b\n"
    text = opened(text, {"TEMPLATE_t.fo3d": "Attach %n%.obj"})
    with pytest.raises(SprueError, match="without changing more"):
        set_cover(text, text.links[1], [0])
    with pytest.raises(SprueError, match="comes from a %name%"):
        replace_child(text, text.links[1], CAP, [])


def test_selectors_that_another_description_relies_on_stay():
    files = {
        "TEMPLATE_t.fo3d": f"Layer 2 Value 1 Root DisableLayer 1\n{HAT}\n",
        "y.fo3d": "Include TEMPLATE_t.fo3d\nValue 5 Attach own.obj\n",
    }
    assert texts(delete_values(opened("Include TEMPLATE_t.fo3d", files), 1, None)) == {
        "TEMPLATE_t.fo3d": "Layer 2 Value 1 Root DisableLayer 1\nLayer 1 Value 1\n"
    }


def tint(drawable, colour, link=-1):
    return lambda text: set_tint(text, [text.links[link]], drawable, colour)


def hide(name, link=-1):
    return lambda text: list_mesh(text, text.links[link], "DisableMesh", name)


def show(name, link=-1):
    return lambda text: unlist_mesh(text, text.links[link], "DisableMesh", name, ["A", "B", "C"])


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (f"{HAT} # x", tint("", (1, 0.5, 0)), f"{HAT} Tint 1 0.5 0 # x"),
        (f"{HAT} Tint 1.0 0 0", tint("", (1, 1 / 3, 0)), f"{HAT} Tint 1.0 0.333 0"),
        (f"{HAT} Mesh A Texture 0 t", tint("", (0, 0, 0)), f"{HAT} Mesh A Texture 0 t Mesh All Tint 0 0 0"),
        (HAT, tint("A b", (0, 0, 0)), f'{HAT} Mesh "A b" Tint 0 0 0'),
        (f"{HAT} Mesh A Tint 0 0 0 RotX 1", tint("A", None), f"{HAT} RotX 1"),
        (f"{HAT} Mesh A Tint 0 0 0 Texture 0 t", tint("A", None), f"{HAT} Mesh A Texture 0 t"),
        (f"Model a\n{HAT}", tint("", (0, 0, 0), 0), f"Model a\nTint 0 0 0\n{HAT}"),
        (f"Model a {HAT}", tint("", (0, 0, 0), 0), f"Tint 0 0 0\nModel a {HAT}"),
        (f"{HAT} DisableMesh A # x", hide("B-1"), f'{HAT} DisableMesh A-"B-1" # x'),
        (f"Model a\nScale 2\n{HAT}", hide("A", 0), f"Model a\nScale 2\nDisableMesh A\n{HAT}"),
        (f"{HAT} DisableMesh A-B DisableMesh B", show("B"), f"{HAT} DisableMesh A"),
        (f"{HAT} DisableMesh All", show("B"), f"{HAT} DisableMesh A-C"),
        (f"{HAT}\n  Root DisableMesh A\n", show("A"), f"{HAT}\n"),
        ("Layer 1 Value 1 Root DisableMesh A", show("A"), "Layer 1 Value 1 Root"),
        (
            f"{HAT} Cover 2 RotX 1 Cover 3",
            lambda t: set_cover(t, t.links[1], [4, 0]),
            f"{HAT} Cover 0-4 RotX 1",
        ),
        (f"{HAT} Cover All", lambda t: set_cover(t, t.links[1], []), HAT),
        (
            HAT,
            lambda t: set_morph(t, roots_of(t, 1, 1), "Fat", 0.25),
            f"{HAT}\n        Root Morph Fat 0.25\n",
        ),
        (f"{HAT} Morph A 1 Morph B 1", lambda t: set_morph(t, t.links[1:], "A", None), f"{HAT} Morph B 1"),
        (f"{HAT} RotX 1 # x", lambda t: delete_link(t, t.links[1]), "Layer 1 Value 1 Root # x"),
        ("Model a\n\n", lambda t: add_layer(t, 3, "hat"), "Model a\n\nLayer 3  # hat\n"),
    ],
)
def test_a_modifier_is_written_where_it_means_what_was_asked(before, edit, after):
    assert texts(edit(opened(before))) == {"x.fo3d": after}


def test_a_selected_mesh_does_not_leak_into_an_include():
    text = opened("Model a\nInclude TEMPLATE_t.fo3d\n", {"TEMPLATE_t.fo3d": "Texture 0 t.png"})
    assert texts(tint("A", (0, 0, 0))(text)) == {
        "x.fo3d": "Model a\nMesh A Tint 0 0 0 Mesh All\nInclude TEMPLATE_t.fo3d\n"
    }


def test_a_replaced_part_loses_only_what_named_its_drawables_and_textures():
    text = opened(f"{HAT} Tint 0 0 0 Texture 0 t.png DisableMesh A Mesh A Tint 1 0 0 Mesh B Tint 0 1 0 # x")
    stale = list(particular_to_child(text, text.links[1], ["B"]))
    assert texts(replace_child(text, text.links[1], CAP, stale)) == {
        "x.fo3d": "Layer 1 Value 1 Attach cap.obj Link Head Tint 0 0 0 Mesh B Tint 0 1 0 # x"
    }


@pytest.mark.parametrize(
    ("dialect", "edit", "reason"),
    [
        ("fonline", tint("", (0, 0, 0)), "fonline dialect lacks"),
        ("fonline", hide("A b"), "the engine cannot name"),
        ("fonline", hide("A-b"), "knows no quotes"),
        ("standard", hide("All"), "cannot pick out"),
        ("standard", hide("A\nModel b"), "one line of text"),
        ("standard", hide("%x%"), "nothing replaces"),
    ],
)
def test_what_cannot_be_written_is_refused(dialect, edit, reason):
    with pytest.raises(SprueError) as caught:
        edit(opened(HAT, dialect=dialect))
    assert reason in f"{caught.value.message} {caught.value.hint}"


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-8-sig"])
def test_adding_and_deleting_gives_back_every_byte(encoding):
    before = f"# шлем героя\r\nModel a\r\n\r\n{HAT} ; шапка\r\n".encode(encoding)
    added = add_value(opened(before), 2, 1, CAP, ("шлем", "кепка"))["x.fo3d"]
    assert added.decode(encoding).endswith("Value 1 Attach cap.obj Link Head  # кепка\r\n")
    assert delete_values(opened(added), 2, None, ["шлем", "кепка"]) == {"x.fo3d": before}


@given(statements, st.lists(st.sampled_from([" ", "\n", " # note\n"]), min_size=14, max_size=14))
def test_in_any_text_a_value_comes_and_goes_and_the_other_links_stay(words, gaps):
    before = "Model a\nLayer 2 Value 1\n" + "".join(
        " ".join(s) + gap for s, gap in zip(words, gaps, strict=False)
    )
    links = meaning(parse(before))["links"]
    added = add_value(opened(before), 2, 77, CAP, ("", "cap"))["x.fo3d"]
    assert [link for link in meaning(parse(added))["links"] if link[0][2] != 77] == links
    assert meaning(parse(delete_values(opened(added), 2, 77)["x.fo3d"]))["links"] == links
    with contextlib.suppress(SprueError):
        deleted = delete_values(opened(before), 2, 1).get("x.fo3d", before.encode())
        assert meaning(parse(deleted))["links"] == [link for link in links if link[0][1:3] != (2, 1)]
        assert deleted.count(b"# note") == before.count("# note")

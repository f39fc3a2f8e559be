"""The Dress tab's actions, from a bare body to a dressed and tinted character."""

import tomllib

import numpy as np
import pytest

import sprue
from tests.workbench.client import Client, checked, points_of
from tests.workbench.squares import glb, material, square

BARE = "Model art/fox.glb\n"
TEMPLATE = "TEMPLATE_fox.fo3d"


def dressing(kit, query, dialect=None):
    client = Client(kit, dialect).go(f"{query}&time=0")
    client.do("dress.show", shown=True)
    return client


@pytest.fixture
def hero(kit):
    return dressing(kit, "model=hero.fo3d&layer.2=1")


@pytest.fixture
def bare(kit):
    """The fox, alone in a project without names."""
    for path in (*kit.glob("*.fo3d"), kit / "sprue.toml"):
        path.unlink()
    (kit / "fox.fo3d").write_text(BARE)
    return dressing(kit, "model=fox.fo3d")


def text(client, path=None):
    return client.session.workspace.tree.read(path or client["view"]["name"]).decode()


def names(client):
    return tomllib.loads(text(client, "sprue.toml")).get("layers", {})


def drawable(client, name, part=0):
    return [each["name"] for each in client["dress"]["outfit"][part]["drawables"]].index(name)


def hidden(client, part=0):
    drawables = client["dress"]["outfit"][part]["drawables"]
    return {each["name"]: each["hidden"] for each in drawables if each["hidden"]}


def on_disk(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_bare_body_is_dressed_as_init_would_and_nothing_is_written_before_save(bare):
    before = on_disk(bare.root)
    for part in ("outfit_knight", "hat_cap", "gear_sword", "hat_helmet"):
        bare.do("attaching.wear", path=f"art/{part}.glb")
    bare.do("modifiers.tint", part=1, colour="#ff3300")
    assert text(bare) == (
        f"{BARE}\nLayer 1  # outfit\nValue 1 Attach art/outfit_knight.glb Cover 0 Tint 1 0.2 0  # knight\n"
        "\nLayer 2  # hat\nValue 1 Attach art/hat_cap.glb Link Crown  # cap\n"
        "Value 2 Attach art/hat_helmet.glb Link Crown  # helmet\n"
        "\nLayer 3  # weapon\nValue 1 Attach art/gear_sword.glb Link R_Grip  # sword\n"
    )
    assert on_disk(bare.root) == before
    bare.do("edits.save")
    saved = sprue.open(bare.root).instance(
        "fox.fo3d", {"outfit": "knight", "hat": "helmet", "weapon": "sword"}
    )
    assert len(points_of(saved)) == len(bare.points)


def test_each_edit_is_one_undo_step(hero):
    before = on_disk(hero.root)
    edits = [
        ("layering.add_layer", {"name": "mood"}),
        ("layering.add_value", {"layer": 7, "name": "grim"}),
        ("attaching.add", {"layer": 7, "path": "art/gear_axe.glb"}),
        ("modifiers.morph", {"weights": {"Bushy": 0.5}, "layer": 7}),
        ("layering.rename", {"layer": 7, "value": 1, "name": "angry"}),
        ("layering.delete", {"layer": 5, "value": None}),
    ]
    for action, args in edits:
        hero.do(action, **args)
    assert text(hero).endswith(
        "Layer 7  # mood\nValue 1 Attach art/gear_axe.glb Link R_Grip  # angry\n"
        "        Root Morph Bushy 0.5\n"
    )
    assert names(hero)["mood"] == {"index": 7, "values": {"angry": 1}} and "fur" not in names(hero)
    for _ in edits:
        assert hero["edits"]["unsaved"]
        hero.do("edits.undo")
    assert not hero["edits"]["unsaved"] and on_disk(hero.root) == before


def test_a_part_that_a_value_has_is_only_worn(hero):
    hero.do("attaching.wear", path="art/gear_staff.glb")
    assert hero["view"]["layers"] == {"2": 1, "3": 2} and not hero["edits"]["unsaved"]
    assert hero["dress"]["chosen"] == 3 and hero["dress"]["cards"][0]["bone"] == "R_Grip"


def test_a_part_is_known_whatever_the_letter_case_of_its_line(bare):
    bare.save_file("fox.fo3d", f"{BARE}Layer 1 Value 1 Attach ART/Hat_Cap.glb Link Crown\n")
    client = dressing(bare.root, "model=fox.fo3d", "legacy")
    client.do("attaching.wear", path="art/hat_cap.glb")
    assert not client["edits"]["unsaved"] and client["dress"]["cards"][0]["path"] == "art/hat_cap.glb"


def test_a_new_value_takes_a_number_that_no_description_and_no_name_has(hero):
    hero.save_file("cub.fo3d", text(hero, "cub.fo3d") + "\nLayer 4 Value 8 Root\n")
    hero.do("attaching.wear", path="art/gear_sword.glb", layer=4, bone="L_Grip")
    assert text(hero).endswith("Layer 4  # offhand\nValue 9 Attach art/gear_sword.glb Link L_Grip  # sword\n")
    assert TEMPLATE not in hero["edits"]["unsaved"]


def test_a_drop_decides_the_bone_of_a_prop_but_not_of_a_garment(bare):
    bare.save_file("thing.glb", glb(square(material(), size=20)))
    bare.do("attaching.wear", path="art/outfit_jerkin.glb", bone="Crown")
    bare.do("attaching.wear", path="art/gear_axe.glb", nearest="Crown")
    bare.do("attaching.wear", path="thing.glb", nearest="L_Forearm")
    assert [part.bone for part in bare.session.viewer.preview.top.outfit.parts[1:]] == [
        None,
        "R_Grip",
        "L_Forearm",
    ]
    bare.do("attaching.wear", path="art/gear_sword.glb", bone="L_Grip")
    assert [*names(bare)] == ["outfit", "weapon", "on_l_forearm", "offhand"]
    assert "Link L_Forearm Scale 0.01  # thing" in text(bare)  # 20 units are centimetres, beside a fox


def test_a_prop_hangs_as_most_of_its_neighbours_do(bare):
    lines = (f"Value {n} Attach art/gear_axe.glb Link R_Grip RotY 180 Scale 2\n" for n in (1, 2, 3))
    bare.save_file("fox.fo3d", f"{BARE}Layer 9\n{''.join(lines)}")
    bare.do("attaching.wear", path="art/gear_sword.glb")
    assert text(bare).endswith("Value 4 Attach art/gear_sword.glb Link R_Grip RotY 180 Scale 2\n")
    assert bare["edits"]["unsaved"] == ["fox.fo3d"]


def test_a_garment_finds_the_layer_of_its_kind_under_any_name(bare):
    bare.do("attaching.wear", path="art/outfit_knight.glb")
    bare.do("layering.rename", layer=1, value=None, name="clothes")
    bare.do("attaching.wear", path="art/outfit_pirate.glb")
    assert names(bare) == {"clothes": {"index": 1, "values": {"knight": 1, "pirate": 2}}}
    assert "Layer 1  # clothes\n" in text(bare)


def test_a_replaced_prop_keeps_its_fitting_and_a_garment_has_none(hero):
    hero.do("attaching.wear", path="art/gear_shield.glb")
    link = hero["dress"]["cards"][0]["link"]
    hero.do("attaching.replace", path="art/gear_axe.glb", link=link)
    assert "Attach art/gear_axe.glb  Link L_Forearm  MoveX 0.09 MoveY -0.1 RotY 90" in text(hero, TEMPLATE)
    assert "cub.fo3d" in hero["dress"]["shared"]
    hero.do("attaching.replace", path="art/outfit_jerkin.glb", link=link)
    assert text(hero, TEMPLATE).endswith("Value 1 Attach art/outfit_jerkin.glb Cover 0\n")
    hero.do("attaching.remove", link=link)
    assert text(hero, TEMPLATE).endswith("Layer 4\nValue 1 Root\n")


def test_a_value_whose_file_is_gone_can_be_mended(hero):
    hero.save_file("hero.fo3d", f"{BARE}Layer 2 Value 1 Attach gone.glb Link Crown\n")
    hero.do("dress.choose", layer=2)
    hero.do("attaching.replace", path="art/hat_cap.glb", link=hero["dress"]["cards"][0]["link"])
    assert hero["problems"]["errors"] == 0 and len(hero["dress"]["outfit"]) == 2


def test_a_part_that_cannot_be_worn_is_refused_with_the_reason(hero, tmp_path):
    outside = tmp_path / "outside.glb"
    outside.write_bytes((hero.root / "art/hat_cap.glb").read_bytes())
    (hero.root / "link.glb").symlink_to(outside)
    (hero.root / ".hidden").mkdir()
    hero.save_file(".hidden/cap.glb", outside.read_bytes())
    hero.save_file("broken.glb", b"glTF")
    hero.save_file("huge.glb", glb(square(material(), size=1e9)))
    hero.save_file("rider.fo3d", "Model art/hat_cap.glb Layer 9 Value 1 Attach hero.fo3d")
    reasons = {
        "art/Dance.bvh": "Clips tab",
        "art/fox.glb": "being dressed",
        "broken.glb": "broken.glb",
        "huge.glb": "drag it onto a bone",
        "rider.fo3d": "wear itself",
        **dict.fromkeys(
            ["../outside.glb", str(outside), "link.glb", ".hidden/cap.glb", TEMPLATE], "no mesh file"
        ),
    }
    for path, reason in reasons.items():
        assert reason in hero.refused("attaching.wear", path=path)
    assert "did you mean 'Crown'" in hero.refused("attaching.wear", path="art/gear_axe.glb", bone="Crwn")
    assert not hero["edits"]["unsaved"]


def test_a_garment_of_another_rig_is_refused(hero):
    hero.save_file("box.glb", glb(square(material())))
    hero.save_file("box.fo3d", "Model box.glb")
    hero.go("model=box.fo3d")
    assert "does not fit the skeleton" in hero.refused("attaching.wear", path="art/outfit_knight.glb")


def test_names_are_shared_so_renaming_asks_and_deleting_spares_them(hero):
    cub = text(hero, "cub.fo3d") + "\nLayer 5  # fur\nValue 1 Root  # arctic\n"
    hero.save_file("cub.fo3d", cub)
    hero.save_file("coats.lua", '-- local coat = "arctic"')
    asked = hero.attempt("layering.rename", layer=5, value=1, name="snow")
    assert asked["question"]["items"] == ["cub.fo3d", "coats.lua"] and not hero["edits"]["unsaved"]
    hero.answer(asked, "Rename for all")
    assert text(hero, "cub.fo3d") == cub.replace("arctic", "snow")
    assert "cub.fo3d" in hero.do("layering.delete", layer=5, value=None)["notice"]["hint"]
    assert names(hero)["fur"] == {"index": 5, "values": {"snow": 1}}
    hero.do("layering.add_layer", name="fur")
    hero.do("layering.add_value", layer=5, name="snow")
    assert text(hero).endswith("Layer 5  # fur\nValue 1 Root  # snow\n")


def test_deleting_what_is_worn_takes_it_off_and_tells_who_else_loses_it(hero):
    assert "cub.fo3d" in hero.do("layering.delete", layer=2, value=1)["notice"]["hint"]
    assert hero["view"]["layers"] == {} and "cap" not in names(hero)["hat"]["values"]
    hero.answer(hero.attempt("edits.save"), "Save for all")
    checked(hero.root)


def test_names_stay_text_and_those_that_would_be_misread_are_refused(hero):
    for name in ("", " a", "a\nModel b", "7", "all", "a=b", "a,b", "x" * 65, "helmet"):
        hero.refused("layering.rename", layer=2, value=1, name=name, everywhere=True)
    assert "already" in hero.refused("layering.add_layer", name="hat")
    odd = 'шлем "x".y] # <b>\\'
    hero.do("layering.add_layer", name=odd)
    hero.do("layering.add_value", layer=7, name=odd)
    assert names(hero)[odd] == {"index": 7, "values": {odd: 1}} and hero["problems"]["errors"] == 0


def test_actions_on_what_is_not_there_are_refused(hero):
    calls = [
        ("layering.delete", {"layer": 20, "value": None}),
        ("layering.rename", {"layer": 2, "value": 9, "name": "x"}),
        ("attaching.remove", {"link": -1}),
        ("attaching.add", {"layer": 3, "path": "art/gear_axe.glb"}),
        ("modifiers.hide", {"part": 9, "drawable": 0}),
        ("modifiers.hide", {"part": 0, "drawable": -1}),
        ("modifiers.tint", {"part": 0, "colour": "#fff\nModel"}),
        ("modifiers.cover", {"link": 1, "layers": [99]}),
        ("modifiers.morph", {"weights": {"Bushi": 1}}),
        ("modifiers.morph", {"weights": {"Bushy": 1e9}}),
    ]
    for query in ("model=hero.fo3d", "model=art/fox.glb", "object=freighter"):
        hero.go(query)
        for action, args in calls:
            hero.refused(action, **args)
    assert not hero["edits"]["unsaved"] and hero["dress"] is None


def test_a_drawable_is_hidden_always_or_with_a_value_and_shown_again(hero):
    ears, legs, whole = drawable(hero, "Ears"), drawable(hero, "Legs"), len(hero.points)
    hero.do("modifiers.hide", part=0, drawable=ears, layer=2)
    hero.do("modifiers.hide", part=0, drawable=legs)
    assert hidden(hero) == {"Ears": "with hat = cap", "Legs": "always"} and len(hero.points) < whole
    hero.do("view.wear", layers={2: 2})
    assert hidden(hero) == {"Legs": "always"}
    hero.do("modifiers.show", part=0, drawable=legs, layer=2)
    assert hidden(hero) == {} and "Root EnableMesh Legs" in text(hero, TEMPLATE)
    assert "only hat = helmet shows it" in hero.refused("modifiers.hide", part=0, drawable=legs)
    hero.do("modifiers.hide", part=0, drawable=legs, layer=2)
    hero.do("view.wear", layers={2: 1})
    for each in (ears, legs):
        hero.do("modifiers.show", part=0, drawable=each)
    assert len(hero.points) == whole and not hero["edits"]["unsaved"]


def test_a_drawable_of_a_part_is_hidden_on_its_attach_however_deep(hero):
    hero.save_file(
        "cap.fo3d", "Model art/outfit_jerkin.glb\nLayer 2 Value 1 Attach art/hat_cap.glb Link Crown\n"
    )
    hero.save_file("hero.fo3d", f"{BARE}Layer 2 Value 1 Attach cap.fo3d\n")
    for part in (1, 2):
        hero.do("modifiers.hide", part=part, drawable=0)
    coat, cap = ([*hidden(hero, part)] for part in (1, 2))
    assert text(hero).endswith(f"Attach cap.fo3d DisableMesh {coat[0]}\n")
    assert text(hero, "cap.fo3d").endswith(f"Link Crown DisableMesh {cap[0]}\n")
    for part in (1, 2):
        hero.do("modifiers.show", part=part, drawable=0)
    assert not hero["edits"]["unsaved"]


def test_cover_is_switched_and_shows_at_once(hero):
    hero.do("attaching.wear", path="art/outfit_jerkin.glb")
    link, covered = hero["dress"]["cards"][0]["link"], len(hero.points)
    hero.do("modifiers.cover", link=link, layers=[])
    assert len(hero.points) > covered
    hero.do("modifiers.cover", link=link, layers=[3, 0])
    assert len(hero.points) == covered and hero["dress"]["cards"][0]["covered"] == [0, 3]


def test_a_drag_of_a_tint_shows_each_colour_and_is_one_undo_step(bare):
    bare.save_file("box.glb", glb(square(material())))
    bare.save_file("fox.fo3d", "Model box.glb\n")
    for drag, colours in enumerate((["#ff0000", "#ff0000", "#ff3300"], ["#000000", "#0033ff"])):
        for colour in colours:
            bare.do("modifiers.tint", part=0, colour=colour, drag=drag)
            shown = bare.last["scene"]["batches"][0]["colors"][:3]
            np.testing.assert_allclose(shown * 255, [*bytes.fromhex(colour[1:])], atol=0.3)
    bare.do("edits.undo")
    assert text(bare) == "Model box.glb\nTint 1 0.2 0\n" and bare["dress"]["cards"][0]["tints"] == {
        "": "#ff3300"
    }
    bare.do("edits.undo")
    assert not bare["edits"]["undo"]


def test_held_weights_are_written_and_their_sliders_let_go(hero):
    def weight():
        return hero.last["frame"]["morphs"][hero["morphs"]["names"].index("Bushy")]

    hero.do("view.morph", name="Bushy", weight=0.25)
    hero.do("modifiers.morph", weights={"Bushy": 0.25})
    assert weight() == 0.25 and hero["view"]["morphs"] == {} and "\nMorph Bushy 0.25\n" in text(hero)
    hero.do("view.wear", layers={6: 1})
    assert [option["label"] for option in hero["morphs"]["values"]] == [
        "while hat = cap",
        "while tail = bushy",
    ]
    assert "sets it to 1" in hero.do("modifiers.morph", weights={"Bushy": 0.5})["notice"]["hint"]
    hero.do("modifiers.morph", weights={"Bushy": 0.75}, layer=6)
    assert weight() == 0.75 and text(hero).endswith("Value 1 Root Morph Bushy 0.75\n")
    hero.do("modifiers.morph", weights={"Bushy": None}, layer=6)
    assert weight() == 0.5


def test_the_engines_dialect_gets_only_words_that_it_knows(tmp_path):
    triangle = "o {}\nv 0 0 0\nv {size} 0 0\nv 0 {size} 1\nf 1 2 3\n".format
    files = {
        "a.fo3d": "Model body.obj\n",
        "body.obj": triangle("Body", size=4),
        "hat.obj": triangle("Hat", size=2),
    }
    for path, content in files.items():
        (tmp_path / path).write_text(content)
    client = dressing(tmp_path, "model=a.fo3d", "fonline")
    client.do("attaching.wear", path="hat.obj", bone="Body")
    client.do("modifiers.hide", part=0, drawable=0, layer=1)
    assert [*client["dress"]["lacking"]] == ["Cover", "Tint", "Morph", "EnableMesh"] and client["morphs"][
        "lacking"
    ]
    assert "fonline dialect lacks" in client.refused("modifiers.tint", part=1, colour="#ff0000")
    assert "fonline dialect lacks" in client.refused("modifiers.cover", link=0, layers=[0])
    client.save_file("huge.obj", triangle("Huge", size=1e12))
    assert "huge.obj" in client.refused("attaching.wear", path="huge.obj", bone="Body")
    client.do("edits.save")
    assert sprue.check(tmp_path, dialect="fonline").ok


def test_a_value_moves_to_another_layer_with_all_its_words_and_its_name(bare):
    lines = "Value 1 Root DisableMesh Ears  # cap\n  Attach art/hat_cap.glb Link Crown\n  RotY 1.50 RotY+ 2\n"
    other = "Value 1 Attach art/gear_axe.glb Link R_Grip  # axe\n"
    bare.save_file("fox.fo3d", f"{BARE}Layer 1\n{lines}Layer 2\n{other}")
    bare.save_file(
        "sprue.toml", "[layers]\ngear = { index = 1, values = { cap = 1 } }\nhat = { index = 2 }\n"
    )
    before = bare.go("model=fox.fo3d&layer.1=1&time=0").points
    bare.do("layering.move", layer=1, value=1, to=2)
    assert text(bare) == (
        f"{BARE}Layer 1\nLayer 2\n{other}Value 2 Root DisableMesh Ears  # cap\n"
        "        Attach art/hat_cap.glb Link Crown RotY 1.50 RotY+ 2\n"
    )
    assert [layer.get("values", {}) for layer in names(bare).values()] == [{}, {"cap": 2}]
    assert bare["view"]["layers"] == {"2": 2} and np.allclose(bare.points, before, atol=1e-6)
    assert "already" in bare.refused("layering.move", layer=2, value=2, to=2)
    assert "has no layer 9" in bare.refused("layering.move", layer=2, value=2, to=9)
    bare.do("edits.undo")
    assert not bare["edits"]["unsaved"]


def test_a_value_of_a_template_is_not_moved_away_from_other_descriptions(hero):
    assert TEMPLATE in hero.refused("layering.move", layer=2, value=1, to=5)


def test_a_click_that_comes_before_the_page_has_caught_up_removes_no_other_part(hero):
    hero.do("dress.choose", layer=2)
    hero.do("attaching.add", layer=2, path="art/gear_axe.glb")
    cap, axe, _ = hero["dress"]["cards"]
    hero.do("attaching.remove", link=cap["link"], child=cap["path"])
    assert "text has changed" in hero.refused("attaching.remove", link=axe["link"], child=axe["path"])


def test_write_takes_the_weight_that_was_typed_just_before(bare):
    bare.do("view.morph", name="Bushy", weight=0.25)
    bare.do("view.morph", name="Absent", weight=1)
    bare.do("modifiers.keep_morphs")
    assert text(bare) == f"{BARE}Morph Bushy 0.25\n" and bare["view"]["morphs"] == {"Absent": 1}

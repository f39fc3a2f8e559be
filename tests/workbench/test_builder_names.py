"""Renaming and deleting Models and Objects."""

import pytest

from tests.workbench.client import checked


def texts(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*.lua")}


def test_every_reference_follows_a_rename_in_one_step(client, kit):
    before, values = texts(kit), checked(kit).spawn("freighter", 7).items()
    client.go("type=turret").do("type.rename", name="cannon")
    assert client["view"]["name"] == "cannon" and client["view"]["is_shown"] and texts(kit) == before
    client.do("edits.undo")
    assert client["edits"]["unsaved"] == [] and client["view"]["name"] == "turret"
    client.do("edits.redo")
    client.do("edits.save")
    assert texts(kit) == {path: text.replace(b'"turret"', b'"cannon"') for path, text in before.items()}
    assert checked(kit).spawn("freighter", 7).items() == values


@pytest.mark.parametrize("model", ["hull", "pod", "module"])
def test_a_renamed_models_parts_keep_their_names_variants_and_scripts(client, kit, model):
    def state():
        ship = checked(kit).spawn("freighter", 7)
        ship.parts["hull"].call("load_pod", 3)
        return ship.items(), [(part.name, part.mesh) for part in ship.parts.values()]

    before = state()
    client.go(f"type={model}").do("type.rename", name='a "new" name')
    client.do("edits.save")
    assert state() == before and model not in checked(kit).catalog.registry.models


def test_forks_follow_a_renamed_object(client, kit):
    client.go("object=shuttle").do("object.rename", name="ferry")
    client.do("edits.save")
    assert checked(kit).spawn("freighter").type.forked_from == "ferry"


@pytest.mark.parametrize(
    ("lua", "told"),
    [
        ('local BASE = "bea" .. "con"\nModel "x" { parent = BASE }', "x.lua:2: no Model is named 'beacon'"),
        ('\nSLOTS = { { model = "beacon" } }', "x.lua:2: the string 'beacon' may mean the Model"),
        ('\nModel "x" { parent = "beacon" ', "x.lua:2: this file cannot be edited, and has 'beacon' in it"),
    ],
)
def test_a_reference_that_cannot_be_rewritten_is_named_first(client, lua, told):
    client.go("type=beacon").save_file("x.lua", lua)
    asked = client.attempt("type.rename", name="lamp")
    assert asked["question"]["items"] == [told] and not client["edits"]["unsaved"]
    assert client.answer(asked, "Rename anyway")["succeeded"] and "x.lua" not in client["edits"]["unsaved"]


@pytest.mark.parametrize(("name", "told"), [("pod", "already"), (" ", "printable"), ("a\nb", "printable")])
def test_a_bad_name_is_refused(client, name, told):
    assert told in client.go("type=beacon").refused("type.rename", name=name)


def test_a_model_in_use_is_not_deleted(client):
    question = client.go("type=turret").attempt("type.delete")["question"]
    assert question["answers"] == [] and not client["edits"]["unsaved"]
    assert question["items"] == [
        "Model heavy_turret inherits from it",
        "Object freighter has it as tail_gun",
        "Object shuttle has it as gun",
    ]


def test_a_delete_takes_its_file_only_if_nothing_else_is_in_it(client, kit):
    before = texts(kit)
    client.go("object=freighter").do("object.delete")
    asked = client.go("type=pod").attempt("type.delete")
    assert asked["question"]["items"] == ["ships/models.lua:16: no Model is named 'pod'"]
    client.go("type=beacon").do("type.delete")
    assert client["view"]["is_shown"] and client["view"]["name"] == "pod" and texts(kit) == before
    client.do("edits.save")
    assert "ships/freighter.lua" not in texts(kit) and "beacon" not in checked(kit).catalog.registry.models
    kept = before["ships/models.lua"].partition(b'Model "beacon"')[0]
    assert texts(kit)["ships/models.lua"].rstrip() == kept.rstrip()
    client.do("edits.undo")
    assert texts(kit) == before


def test_a_comment_that_stands_apart_keeps_its_file(client):
    client.go("").save_file("x.lua", '-- Model "old" {}\n\nModel "x" {}\n')
    client.go("type=x").do("type.delete")
    client.do("edits.save")
    assert (client.root / "x.lua").read_text().strip() == '-- Model "old" {}'


def test_the_forks_of_a_deleted_object_pass_to_its_template(client, kit):
    client.go("").do("object.create", name="tug", template="freighter", path="")
    asked = client.go("object=freighter").attempt("object.delete")
    assert asked["question"]["items"] == ["Object tug is a fork of it"]
    client.answer(asked, "Delete")
    client.do("edits.save")
    assert checked(kit).spawn("tug").type.forked_from == "shuttle"


def test_places_wires_and_paths_follow_a_renamed_part(client, kit):
    lua = """Object "o" { parts = { "hull", { "turret", at = "hull.Mount1" }, { "beacon", at = 'hull' } },
      data = { mass = Sum(), armour = Sum(), label = "hull", hull = { paint = 1 } },
      on_spawn = function(e) e:set("hull.mass", e:get("hull.paint")) e:part "hull":load_pod(1) end }"""
    client.save_file("o.lua", lua)
    assert "already" in client.go("object=o").refused("object.rename_part", part="hull", name="turret")
    assert "without a dot" in client.refused("object.rename_part", part="hull", name="a.b")
    client.do("object.rename_part", part="hull", name="keel")
    client.do("edits.save")
    ship = checked(kit).spawn("o")
    assert [part.at for part in ship.parts.values()] == [None, "keel.Mount1", "keel", "keel.Bay1"]
    assert (ship["label"], ship["hull.paint"], ship["mass"]) == ("hull", 1, 1 + 2 + 4)

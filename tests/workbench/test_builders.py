import pytest

from tests.support import write_tree
from tests.workbench.client import Client, checked

MODELS = """\
Model "base" { mesh = "ships/art/turret.x", data = { mass = 2.0, label = "gun" },
  functions = { deploy = function(self, on) self:play(on == 1 and "Deploy" or "Stow") end } }
Model "frame" { mesh = "ships/art/freighter.x", data = { mass = 40.0, label = "frame" } }
Model "box" { mesh = { "ships/art/pod_red.glb", "ships/art/pod_blue.glb" }, data = { space = 25 } }
"""
BARGE = """\
Object "barge" {
  parts = { { "frame" }, { "box", name = "a", at = "frame.Bay1" }, { "box", name = "b", at = "frame.Bay2" } },
  data = { space = Sum(), alert = 0, speed = 3 },
}
"""


@pytest.fixture
def client(kit):
    for script in kit.rglob("*.lua"):
        script.unlink()
    return Client(write_tree(kit, {"models.lua": MODELS, "barge.lua": BARGE})).go("")


def rows(client, field):
    return {row["path"]: row[field] for row in client["builder"]["attributes"]}


def test_a_new_model_is_readable_lua(client, kit):
    client.do("type.create", name="twin", parent="base", mesh="ships/art/heavy_twin.x", path="ships/twin.lua")
    client.do("type.set_meshes", meshes=["ships/art/heavy_twin.x", "ships/art/heavy_lance.x"])
    client.do("type.set_collision", mesh="ships/art/turret_collision.x")
    client.do("type.set_attribute", path="mass", text="5")
    client.do("type.add_attribute", path="muzzle", type_name="Vector", text="0, 0.2, 1")
    client.do("type.add_attribute", path="crew", type_name="integer", text="1 .. 3")
    client.do("type.add_watch", attribute="alert", clip="Deploy", when="1", otherwise="Stow")
    assert rows(client, "inheritance") == {
        "mass": "overridden",
        "label": "inherited",
        "muzzle": "own",
        "crew": "own",
    }
    client.do("edits.save")
    checked(kit)
    assert (kit / "ships/twin.lua").read_text() == (
        'Model "twin" {\n'
        '  parent = "base",\n'
        '  mesh = { "art/heavy_twin.x", "art/heavy_lance.x" },\n'
        '  collision = "art/turret_collision.x",\n'
        "  data = {\n"
        "    mass = 5.0,\n"
        "    muzzle = Vector(0.0, 0.2, 1.0),\n"
        "    crew = Random(1, 3),\n"
        "  },\n"
        "  watch = {\n"
        "    alert = function(self, value)\n"
        '      if value == 1 then self:play("Deploy") else self:play("Stow") end\n'
        "    end,\n"
        "  },\n"
        "}\n"
    )
    client.do("type.set_attribute", path="mass", text=None)
    assert (rows(client, "inheritance")["mass"], rows(client, "text")["mass"]) == ("inherited", "2")


def test_a_watch_can_be_tried_and_removed(client, kit):
    client.go("type=base").do("type.add_watch", attribute="alert", clip="Deploy", when="1", otherwise="Stow")
    for text, clip in (("1", "Deploy"), ("0", "Stow")):
        assert client.do("view.assign", path="alert", text=text)["frame"]["clock"]["clip"] == clip
    client.do("view.tick", seconds=5)
    assert not client["view"]["is_playing"], "a clip that has ended must not keep the page drawing"
    client.do("type.remove_watch", watch=client["builder"]["watches"][0])
    assert client["attributes"] == client["builder"]["watches"] == client["problems"]["items"] == []


def test_inherited_clips_that_cannot_play_name_the_bones_that_they_lack(client):
    client.do("type.create", name="odd", parent="base", mesh="ships/art/pod_red.glb", path="")
    deploy = next(clip for clip in client["builder"]["clips"] if clip["name"] == "Deploy")
    assert not deploy["plays"] and deploy["is_inherited"] and "Lift" in deploy["lacks"][0]["bones"]


@pytest.mark.parametrize(
    ("query", "action", "args", "told"),
    [
        ("type=base", "type.set_attribute", {"path": "mass", "text": "1,5"}, "decimal"),
        ("type=base", "type.set_attribute", {"path": "mass", "text": "5 .. 1"}, "Not applied"),
        ("type=base", "type.set_parent", {"parent": "base"}, "descend"),
        ("type=base", "type.add_attribute", {"path": "mass", "type_name": "string", "text": ""}, "already"),
        ("type=base", "type.add_attribute", {"path": "a..b", "type_name": "float", "text": ""}, "name"),
        ("type=frame", "type.set_meshes", {"meshes": ["ships/art/engine.glb"]}, "no bone 'Bay"),
        (
            "type=frame",
            "type.add_attribute",
            {"path": "alert", "type_name": "string", "text": "x"},
            "Not applied",
        ),
        ("", "type.create", {"name": "base", "parent": None, "mesh": None, "path": ""}, "already"),
        (
            "",
            "type.create",
            {"name": "x", "parent": None, "mesh": None, "path": "../x.lua"},
            "inside the root",
        ),
        ("", "type.create", {"name": "x", "parent": None, "mesh": None, "path": "hero.fo3d"}, ".lua"),
        ("", "type.create", {"name": "x", "parent": None, "mesh": None, "path": "hero.fo3d/x.lua"}, "folder"),
        ("", "object.create", {"name": "x", "template": None, "path": "/ships/x.lua"}, "from the root"),
        ("", "object.create", {"name": "x", "template": "barge", "path": "models.lua"}, "its own"),
        ("object=barge", "object.attach", {"model": "box", "at": "frame.Nowhere"}, "no bone"),
        ("object=barge", "object.attach", {"model": "box", "at": "frame.Bay3", "name": "a"}, "already"),
        ("object=barge", "object.set_flag", {"path": "label", "flag": "Sum"}, "Override"),
        ("object=barge", "object.add_wire", {"wire": ["alert", "a", "deploy"]}, "no function"),
    ],
)
def test_an_edit_that_would_not_pass_the_check_is_refused(client, query, action, args, told):
    assert told in client.go(query).refused(action, **args)
    assert not client["edits"]["unsaved"] and not client["edits"]["undo"]


def test_a_model_edit_asks_for_the_flag_that_its_objects_then_need(client, kit):
    asked = client.go("type=box").attempt("type.add_attribute", path="heat", type_name="float", text="1.5")
    assert asked["question"]["items"] == ["a: 1.5", "b: 1.5"]
    assert client.answer(asked, "Sum")["succeeded"]
    client.do("edits.save")
    assert checked(kit).spawn("barge")["heat"] == 3.0


@pytest.mark.parametrize(("flag", "mass"), [("Sum", 42), ("Average", 21), ("Override", 2)])
def test_attaching_asks_for_each_flag_that_the_type_allows(client, kit, flag, mass):
    asked = client.go("object=barge").attempt("object.attach", model="base", at="frame.Mount1")
    assert "mass" in asked["question"]["title"] and not client["edits"]["unsaved"]
    asked = client.answer(asked, flag)
    assert [answer["label"] for answer in asked["question"]["answers"]] == ["Override"]
    client.answer(asked, "Override")
    assert (rows(client, "total")["mass"], rows(client, "total")["label"]) == (str(mass), "gun")
    client.do("edits.save")
    assert checked(kit).spawn("barge")["mass"] == mass


def test_the_objects_own_value_collides_too(client):
    client.do("type.create", name="motor", parent=None, mesh=None, path="")
    client.do("type.add_attribute", path="speed", type_name="integer", text="4")
    asked = client.go("object=barge").attempt("object.attach", model="motor", at="frame.Engine1")
    assert asked["question"]["items"] == ["barge: 3", "motor: 4"]
    client.answer(asked, "Sum")
    client.answer(client.attempt("object.set_attribute", path="mass", text="10"), "Average")
    client.do("object.set_attribute", path="space", text="1")
    assert [rows(client, "total")[path] for path in ("speed", "mass", "space")] == ["7", "25", "51"]
    client.do("object.set_attribute", path="space", text=None)
    assert rows(client, "total")["space"] == "50"


def test_a_wire_calls_a_part_and_leaves_with_it(client, kit):
    client.do("object.create", name="tower", template=None, path="")
    client.do("object.attach", model="box", at=None)
    client.do("object.attach", model="base", at="box", name="gun")
    client.do("object.add_attribute", path="alert", type_name="integer", text="")
    client.do("object.add_wire", wire=["alert", "gun", "deploy"])
    client.do("edits.save")
    tower = checked(kit).spawn("tower")
    tower["alert"] = 1
    assert tower.parts["gun"].instance.clip == "Deploy"
    assert "alert" in client.refused("object.set_attribute", path="alert", text=None)
    client.do("object.detach", part="gun")
    assert "gun" not in client["builder"]["lua"]


def test_a_fork_owes_its_template_nothing_and_undo_takes_it_away(client, kit):
    client.do("object.create", name="tug", template="barge", path="")
    client.do("object.detach", part="b")
    client.do("edits.save")
    library = checked(kit)
    assert [library.spawn(name)["space"] for name in ("barge", "tug")] == [50, 25]
    assert [(row["name"], row["depth"]) for row in client["browser"]["objects"]] == [("barge", 0), ("tug", 1)]
    client.do("edits.undo")
    assert not (kit / "tug.lua").exists() and client["view"]["is_shown"] and client["view"]["name"] != "tug"


def test_seeds_show_the_variants_that_a_game_would_get(client, kit):
    library, seen = checked(kit), set()
    client.go("object=barge")
    for seed in range(8):
        client.do("view.seed", seed=seed)
        seen.add(client["builder"]["parts"][1]["mesh"])
        assert client["builder"]["parts"][1]["mesh"] == library.spawn("barge", seed=seed).parts["a"].mesh
    assert len(seen) == 2


def test_a_missing_flag_in_a_file_can_be_given_in_the_builder(client):
    client.save_file("barge.lua", BARGE.replace("space = Sum(), ", ""))
    assert rows(client.go("object=barge"), "needs_flag")["space"] and not client["view"]["is_shown"]
    client.do("object.set_flag", path="space", flag="Average")
    assert client["view"]["is_shown"] and rows(client, "total")["space"] == "25"


def test_names_stay_text_in_the_lua(client, kit):
    name = 'x" } error("boom") --/../<b>'
    client.do("type.create", name=name, parent=None, mesh=None, path="")
    client.do("type.add_attribute", path="end", type_name="string", text=name)
    client.do("edits.save")
    assert checked(kit).catalog.preview(name)["end"] == name


def test_what_a_loop_declares_is_shown_but_not_edited(client):
    client.save_file("loop.lua", 'for i = 1, 2 do Model("m" .. i) { data = { n = i } } end')
    assert rows(client.go("type=m2"), "text") == {"n": "2"} and client["builder"]["read_only"]
    assert "by hand" in client.refused("type.set_attribute", path="n", text="3")


def test_a_part_that_a_hand_written_watch_names_can_be_replaced(client, kit):
    watch = 'on_spawn = function(e) e:watch("alert", function() e:part("b"):get("space") end) end,'
    client = Client(write_tree(kit, {"barge.lua": BARGE.replace("  data", f"  {watch}\n  data")}))
    asked = client.go("object=barge").attempt("object.detach", part="b")
    assert asked["question"]["items"] == ["barge.lua:3:56: Object 'barge' has no part 'b'"]
    client.answer(asked, "Apply anyway")
    assert [item["code"] for item in client["problems"]["items"]] == ["part-missing"]
    client.do("object.attach", model="box", at="frame.Bay3", name="b")
    assert client["problems"]["items"] == []

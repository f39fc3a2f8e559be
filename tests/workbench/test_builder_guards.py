"""What the builders refuse, ask and announce, on the demo's ships."""

import pytest

from tests.workbench.client import checked, replaced

POD = "ships/art/pod_red.glb"


def labels(asked):
    return [answer["label"] for answer in asked["question"]["answers"]]


def said(asked):
    question = asked["question"]
    return " ".join([question["title"], question["text"], *question["items"]])


def row(client, path):
    return next(row for row in client["builder"]["attributes"] if row["path"] == path)


def saved(client):
    client.do("edits.save")
    return checked(client.root)


def child(client, parent, name="heir"):
    client.go("").do("type.create", name=name, parent=parent, mesh=None, path="")
    return client


def test_a_part_takes_its_calls_out_of_a_shared_watch(client, kit):
    client.go("").do("object.create", name="tug", template="freighter", path="")
    assert client.do("object.detach", part="tail_gun")["notice"]["text"] == "Removed tail_gun, with 1 wire"
    tug = saved(client).spawn("tug")
    tug["alert"] = 1
    assert (
        tug.parts["gun"].instance.clip == "Deploy" and "tail_gun" not in (kit / "ships/tug.lua").read_text()
    )
    assert client.do("object.detach", part="gun")["notice"]["text"] == "Removed gun, with beacon and 2 wires"
    assert "on_spawn" not in client["builder"]["lua"]


@pytest.mark.parametrize(
    ("action", "args"), [("type.set_parent", {"parent": "pod"}), ("type.set_parent", {"parent": None})]
)
def test_losing_the_clip_of_a_watch_is_asked_about_and_then_listed(client, action, args):
    child(client, "turret").do("type.add_watch", attribute="alert", clip="Deploy", when="1", otherwise=None)
    asked = client.attempt(action, **args)
    assert "has no clip 'Deploy'" in said(asked) and client["builder"]["parent"] == "turret"
    client.answer(asked, "Apply anyway")
    assert [item["code"] for item in client["problems"]["items"]] == ["script-clip-doubtful", "lua-error"]


def test_an_edit_that_makes_another_objects_watch_fail_is_asked_about(client):
    asked = client.go("type=turret").attempt("type.set_attribute", path="limits.yaw", text=None)
    assert not asked.get("question"), "the freighter's flag keeps the attribute there"
    client.save_file(
        "lamp.lua",
        """Model "lamp" { data = { watts = 5 }, functions = { on = function(self) self:get("watts") end } }
        Object "post" { parts = { "lamp" }, data = { night = 0 },
          on_spawn = function(e) e:watch("night", function() e:part("lamp"):on() end) end }""",
    )
    asked = client.go("type=lamp").attempt("type.set_attribute", path="watts", text=None)
    assert "post fails when 'night' becomes 1" in said(asked) and "lamp.lua" not in client["edits"]["unsaved"]


def test_a_wire_gives_a_function_all_its_arguments(client):
    wire = ["throttle", "tail_gun", "aim"]
    client.go("object=freighter")
    assert "fails without 'pitch'" in client.refused("object.add_wire", wire=wire, arguments=["throttle", ""])
    assert "did you mean 'bearing'" in client.refused("object.add_wire", wire=wire, arguments=["bering", "0"])
    assert "decimal" in client.refused("object.add_wire", wire=wire, arguments=["0,5", "0"])
    asked = client.attempt("object.add_wire", wire=wire, arguments=["label", "0"])
    assert "fails when 'throttle' becomes" in said(asked)
    client.do("object.add_wire", wire=wire, arguments=["bearing", "throttle"])
    ship, twin = (saved(client).spawn("freighter") for _ in range(2))
    ship["bearing"], ship["throttle"] = 90, 30
    twin.parts["tail_gun"].call("aim", 90, 30)
    assert ship.parts["tail_gun"].instance.joint("Pitch") == pytest.approx(
        twin.parts["tail_gun"].instance.joint("Pitch")
    )


@pytest.mark.parametrize(
    ("answer", "clip", "note"), [("Keep both", "Burn", ""), ("Replace it", None, ", replaced")]
)
def test_a_childs_watch_asks_about_the_inherited_one(client, answer, clip, note):
    watch = {"attribute": "throttle", "clip": "Idle", "otherwise": None}
    client.answer(child(client, "engine").attempt("type.add_watch", **watch, when="0.25"), answer)
    client.do("type.add_watch", **watch, when="0.5")
    assert [watch["note"] for watch in client["builder"]["other_watches"]] == [f"from engine{note}"]
    heir, played = saved(client).catalog.preview("heir"), []
    for heir["throttle"] in (1, 0.5):
        played.append(heir.instance.clip)
    assert played == [clip, "Idle"]


def test_a_parents_new_watch_names_the_children_that_replace_it(client):
    watch = {"attribute": "alert", "clip": "Stow", "when": "", "otherwise": None}
    client.go("type=heavy_turret").do("type.add_watch", **watch)
    assert (
        "not run in heavy_turret" in client.go("type=turret").do("type.add_watch", **watch)["notice"]["text"]
    )


@pytest.mark.parametrize(("when", "value"), [("2", 2), ("0.5", 0.5), ("red", "red")])
def test_a_watch_of_a_new_attribute_takes_its_type_from_the_value(client, when, value):
    client.go("type=turret").do("type.add_watch", attribute="mood", clip="Deploy", when=when, otherwise=None)
    assert client["builder"]["watches"] == [["mood", "Deploy", value, None]]
    assert client.do("view.assign", path="mood", text=when)["frame"]["clock"]["clip"] == "Deploy"


def test_a_watch_has_the_type_that_the_objects_give_its_attribute(client):
    assert (
        client.go("type=engine").do("view.assign", path="throttle", text="0.5")["frame"]["clock"]["clip"]
        == "Burn"
    )
    watch = {"clip": "Idle", "otherwise": None}
    assert "not an integer" in client.refused("type.add_watch", attribute="alert", when="0.5", **watch)
    assert "decimal" in client.refused("type.add_watch", attribute="mood", when="0,5", **watch)


def test_no_attribute_hides_a_parts_value(client):
    new = {"type_name": "integer", "text": "100"}
    client.go("object=freighter")
    assert "of part 'pod1'" in client.refused("object.add_attribute", path="pod1.cargo_capacity", **new)
    client.do("object.add_attribute", path="pod.cargo_capacity", **new)
    assert "of part 'pod'" in client.refused("object.attach", model="pod", at="hull.Bay3")
    assert "of part 'gun'" in client.go("type=hull").refused(
        "type.add_attribute", path="gun.firepower", **new
    )


def test_shares_are_those_of_the_entity_on_screen(client, kit):
    client.go("object=freighter&seed=3&set.pod2.cargo_capacity=5")
    assert row(client, "cargo_capacity")["total"] == "80"
    assert row(client, "cargo_capacity")["shares"] == [
        ["pod1", "25"],
        ["pod2", "5"],
        ["pod4", "25"],
        ["pod5", "25"],
    ]
    assert row(client, "crew")["shares"] == [["hull", str(checked(kit).spawn("freighter", 3)["crew"])]]
    client.do("object.detach", part="pod2")
    assert client["view"]["values"] == {} and client["problems"]["items"] == []


def test_each_object_gets_the_flag_that_was_chosen_for_it(client):
    for name in ("tug", "yacht"):
        client.go("").do("object.create", name=name, template="shuttle", path="")
    asked = client.go("type=engine").attempt("type.add_attribute", path="heat", type_name="float", text="3")
    assert all(
        words in said(asked) for words in ("should freighter", "ships/freighter.lua", "shuttle, tug, yacht")
    )
    asked = client.answer(asked, "Sum")
    assert "should shuttle" in said(asked) and labels(asked)[-1] == "Sum for all 3"
    done = client.answer(client.answer(asked, "Average"), "Average for all 2")
    assert "heat = Sum() in freighter, heat = Average() in shuttle" in done["notice"]["text"]
    library = saved(client)
    assert [library.spawn(name)["heat"] for name in ("freighter", "shuttle", "tug", "yacht")] == [6, 3, 3, 3]


def test_a_models_new_attribute_is_not_silently_overridden_by_an_objects_own(client):
    asked = client.go("type=hull").attempt("type.add_attribute", path="bearing", type_name="float", text="9")
    assert asked["question"]["items"] == ["freighter: 0", "hull: 9"]
    client.answer(asked, "Sum")
    assert saved(client).spawn("freighter")["bearing"] == 9


def test_attaching_to_a_taken_bone_asks(client):
    asked = client.go("object=shuttle").attempt("object.attach", model="engine", at="hull.Engine1")
    assert "hull.Engine1 has engine1 already" in said(asked) and labels(asked) == ["Attach both"]
    client.answer(client.attempt("object.attach", model="heavy_turret", at="hull.Mount1"), "Replace gun")
    shuttle = saved(client).spawn("shuttle")
    shuttle["alert"] = 1
    assert (shuttle["firepower"], shuttle.parts["gun"].instance.clip) == (12, "Deploy")
    asked = client.attempt("object.attach", model="pod", at="hull.Mount1")
    assert "also removes 1 wire" in said(asked)
    client.answer(asked, "Replace gun")
    assert list(saved(client).spawn("shuttle").parts) == ["hull", "engine1", "engine2", "pod"]


def test_a_child_can_take_a_mesh_without_the_bone_of_an_inherited_mount(client, kit):
    asked = client.go("").attempt("type.create", name="box", parent="turret", mesh=POD, path="")
    assert "Roof stands on Yaw" in said(asked)
    client.answer(asked, "Move to the origin")
    [roof] = client["builder"]["mounts"]
    assert (roof["bone"], roof["position"], roof["inheritance"]) == (None, "0, 0.33, -0.1", "overridden")
    assert [bone["value"] for bone in roof["bones"]] == ["Pod"]
    client.do("type.set_mount_bone", name="Roof", bone="Pod")
    client.do("type.set_mount_position", name="Roof", text="0, 2, 0")
    client.do("type.add_mount", name="Flag", bone="Roof")
    box = saved(client).catalog.preview("box").instance
    assert box.joint("Flag")[:3, 3] == pytest.approx((box.joint("Pod") @ (0, 2, 0, 1))[:3])
    assert "no bone of" in client.refused("type.remove_mount", name="Roof")
    client.do("type.remove_mount", name="Flag")
    assert [mount["name"] for mount in client["builder"]["mounts"]] == ["Roof"]


@pytest.mark.parametrize(
    ("action", "args", "told"),
    [
        ("type.remove_mount", {"name": "Roof"}, "no bone 'Roof'"),
        ("type.add_mount", {"name": "Yaw", "bone": None}, "has a bone named 'Yaw'"),
        ("type.add_mount", {"name": "Roof", "bone": None}, "already"),
        ("type.add_mount", {"name": "", "bone": None}, "named"),
        ("type.set_mount_bone", {"name": "Roof", "bone": "Roof"}, "no bone of"),
        ("type.set_mount_bone", {"name": "Rof", "bone": None}, "did you mean 'Roof'"),
        ("type.set_mount_position", {"name": "Roof", "text": "1e30, 0, 0"}, "100 times the model's size"),
        ("type.set_mount_position", {"name": "Roof", "text": "0,15, 0, 0"}, "x,y,z"),
        ("object.detach", {"part": "gun"}, "no Object is open"),
    ],
)
def test_a_bad_edit_of_a_mount_is_refused(client, action, args, told):
    assert told in client.go("type=turret").refused(action, **args) and not client["edits"]["unsaved"]


@pytest.mark.parametrize(
    ("text", "name", "path", "told"),
    [
        ('error("no")', "x", "old.lua", "old.lua does not run"),
        ("Model {", "old", "", "old.lua does not run"),
        ('Model "x" {} error("no")', "x", "new.lua", "declared already, in old.lua"),
        ("do return end", "x", "old.lua", "never run"),
    ],
)
def test_nothing_is_created_where_it_would_not_count(client, text, name, path, told):
    client.go("").save_file("old.lua", text)
    assert told in client.refused("type.create", name=name, parent=None, mesh=None, path=path)
    assert not client["edits"]["unsaved"]


def test_a_broken_model_can_be_mended_one_fault_at_a_time(client):
    client.go("").save_file(
        "odd.lua", 'Model "odd" { mesh = "gone.glb", mounts = { Top = { bone = "Yaw" } } }'
    )
    client.answer(client.go("type=odd").attempt("type.set_meshes", meshes=[POD]), "Move to the origin")
    assert client["view"]["is_shown"] and client["problems"]["items"] == []


def test_an_object_that_only_attaches_a_model_is_guarded_too(client):
    lua = """Object "o" { parts = { "hull" }, data = { mass = Sum(), armour = Sum() },
        on_spawn = function(e) e:attach("pod", "hull.Bay1") end }"""
    client.go("object=freighter").do("object.delete")
    client.save_file("o.lua", lua)
    told = client.go("type=pod").refused("type.add_attribute", path="crew", type_name="integer", text="1")
    assert "cannot attach 'pod'" in told and "o.lua:2" in told


def test_an_attribute_that_a_part_watches_is_offered(client):
    client.go("object=shuttle").do("object.set_attribute", path="throttle", text=None)
    assert client["builder"]["lacking"] == [{"path": "throttle", "model": "engine", "type": "float"}]
    assert "wired to gun:deploy" in client.refused("object.set_attribute", path="alert", text=None)


def test_a_tried_value_gives_way_only_to_an_edit_that_is_made(client):
    client.go("object=shuttle&set.alert=1").refused("object.set_attribute", path="alert", text="x")
    assert client["view"]["values"] == {"alert": "1"}
    client.do("object.set_attribute", path="alert", text="2")
    assert client["view"]["values"] == {} and row(client, "alert")["total"] == "2"


def listed_faults(client):
    return {(item["code"], item["place"].partition(":")[0]) for item in client["problems"]["items"]}


def test_removing_a_part_that_only_a_branch_names_is_asked_about(client, kit):
    call = 'entity:part("tail_gun"):deploy(value)'
    text = replaced(kit / "ships/freighter.lua", call, f"if value == 2 then {call} end")
    client.go("object=freighter").save_file("ships/freighter.lua", text)
    assert "has no part 'tail_gun'" in said(client.attempt("object.detach", part="tail_gun"))


@pytest.mark.parametrize(
    ("opened", "old", "new", "code"),
    [
        ("turret", "deploy =", "raise =", "function-missing"),
        ("pod", 'Model "turret"', 'Model "t"', "unknown-model"),
    ],
)
def test_an_open_model_shows_the_objects_that_a_save_has_broken(client, kit, opened, old, new, code):
    client.go(f"type={opened}").save_file("ships/turrets.lua", replaced(kit / "ships/turrets.lua", old, new))
    assert {(code, "ships/freighter.lua"), (code, "ships/shuttle.lua")} <= listed_faults(client)


def test_a_watch_of_a_mistyped_attribute_is_listed(client):
    client.go("type=engine").do("type.add_watch", attribute="thrtle", clip="Idle", when="1", otherwise=None)
    assert listed_faults(client) == {("watch-unknown", "ships/models.lua")}


def test_a_new_parents_watch_is_not_cancelled_silently(client):
    client.save_file("m.lua", 'Model "m" { watch = { throttle = function() end } }')
    notice = client.go("type=m").do("type.set_parent", parent="engine")["notice"]
    assert notice["text"] == "The watch of throttle in engine does not run"


def test_a_model_that_is_written_in_two_branches_is_not_edited_in_the_wrong_one(client):
    client.save_file("m.lua", 'if false then Model "m" {} else Model "m" { data = { a = 1 } } end')
    assert "more than once" in client.go("type=m").refused("type.set_attribute", path="a", text="2")

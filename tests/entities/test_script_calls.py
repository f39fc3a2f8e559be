"""Scripts that walk the data tree, move their Entity, and attach and detach Models."""

import logging

import numpy as np
import pytest

import sprue
from sprue import SprueError
from sprue.core import limits
from sprue.entities import Quaternion, Vector
from tests.entities.kit import faults, place, poses, warnings

MODELS = """
    Model "probe" { data = { drive = { power = 2, nozzle = { width = 0.5 } }, tag = "p" } }
    Model "deep_probe" { parent = "probe", data = { drive = { power = 3 }, luck = Random(1, 1) } }
    Model "crate" { parent = "pod", mesh = { "pod.x", "heavy_a.x", "heavy_b.x" },
      data = { cargo_capacity = Random(1, 1000), armour = 20.0 },
      watch = { alert = function(self, value) self:set("cargo_capacity", value) end } }
"""


def ship(on_alert, more="", on_spawn=""):
    """An Object that runs `on_alert`, from line 2, when `alert` changes."""
    return f"""Object "o" {{ on_spawn = function(e) {on_spawn} e:watch("alert", function(v)
        {on_alert}
        end) end,
        parts = {{ "hull", {{ "turret", name = "gun", at = "hull.Mount1" }},
          {{ "pod", name = "pod1", at = "hull.Bay1" }}, {{ "deep_probe", name = "probe" }} }},
        data = {{ alert = 0, armour = Average(), cargo_capacity = Sum(), log = "",
          all = {{ i = 1, f = 1.5, s = "x", b = Blob("\\0"), v = Vector(1, 2, 3),
            q = Quaternion(0, 0, 0, 1) }} }} }}
        {MODELS} {more}"""


@pytest.fixture
def printed(kit, caplog):
    """Runs Lua in a watch, and returns what it printed."""

    def run(lua):
        caplog.set_level(logging.INFO)
        kit(ship(lua)).spawn("o")["alert"] = 1
        return [text.partition(": ")[2] for text in caplog.messages]

    return run


def test_a_script_walks_the_tree_in_sorted_order(printed):
    assert printed("""local function walk(holder)
          for name, variable in pairs(holder:variables()) do
            print(holder:path(), name, variable.type, variable.value)
          end
          for name, child in pairs(holder:children()) do
            assert(child:parent() == holder and child == holder:get(name))
            walk(child)
          end
        end
        walk(e:get("drive")) walk(e:get("probe.drive.nozzle"))
        for name, child in pairs(e:children()) do print(name, child.name, child:parent() == e) end
        for name, part in pairs(e:parts()) do print(name, part:at(), part:mesh(), part:parent() == e) end
        for path, value in pairs(e:get("drive"):items()) do print(path, value) end
        print(e:parent(), e:path() == "", e:flags().armour, e:seed())""") == [
        "drive power integer 3",
        "drive.nozzle width float 0.5",
        "probe.drive.nozzle width float 0.5",
        "all o.all true",
        "drive o.drive true",
        "gun hull.Mount1 turret.x true",
        "hull nil hull.x true",
        "pod1 hull.Bay1 pod.x true",
        "probe nil nil true",
        "nozzle.width 0.5",
        "power 3",
        "nil true Average 0",
    ]


def test_a_script_reads_a_models_data_and_its_ancestors(printed):
    assert printed("""local model = e:part("probe"):model()
        print(model.name, model:get("drive.power"), model:get("luck"), model:variable("tag").origin)
        print(model:parent().name, model:parent():get("drive"):get("power"), model:parent():parent())""") == [
        "deep_probe 3 Random(1, 1) Model probe",
        "probe 2 nil",
    ]


def test_python_walks_the_same_tree(kit):
    entity = kit(ship("")).spawn("o")
    nozzle = entity["probe.drive"].children["nozzle"]
    assert (nozzle.path, nozzle.parent.path, list(nozzle.variables)) == (
        "probe.drive.nozzle",
        "probe.drive",
        ["width"],
    )
    assert nozzle.parent.parent is entity.part("probe") and entity.part("probe").parent is entity
    assert list(entity.children) == ["all", "drive"] and entity.parent is None and "probe" not in entity


def test_a_holder_sets_all_six_types_by_the_same_rules_and_fires_watches(kit, caplog):
    entity = kit(
        ship("""local all = e:get("all")
        assert(all:set("i", all:get("i") + 1) and all:set("f", 2) and all:set("s", "ü"))
        assert(all:set("b", Blob(all:get("b").bytes .. "\\255")) and all:set("q", Quaternion(1, 0, 0, 0)))
        assert(all:set("v", Vector(all:get("v").z, 0, 0)) and all:set("i", 0.5) == false)
        e:part("probe"):get("drive"):set("power", 9)""")
    ).spawn("o")
    heard = []
    entity.watch("drive.power", heard.append)
    entity["alert"] = 1
    expected = {"i": 2, "f": 2.0, "s": "ü", "b": b"\0\xff", "v": Vector(3.0, 0.0, 0.0)}
    assert repr(dict(entity["all"].items())) == repr(expected | {"q": Quaternion(1.0, 0.0, 0.0, 0.0)})
    assert heard == [9] and "test.lua:5: 'i' is an integer" in warnings(caplog)[0]


def test_a_script_moves_and_turns_its_entity(kit):
    entity = kit(
        ship("""local at = e:position()
        e:set_position(Vector(at.x + 90, at.y, at.z))
        assert(e:orientation() == Quaternion(0, 0, 0, 1))
        e:set_orientation(Quaternion(0, 1, 0, 1))""")
    ).spawn("o")
    entity.position = (10, 0, 0)
    entity["alert"] = 1
    assert entity.position == (100, 0, 0) and place(entity.parts["pod1"], "Hook") == (100, -2, -10)


@pytest.mark.parametrize("seed", range(4))
def test_attach_and_detach_do_what_they_do_in_python(kit, seed):
    library = kit(
        ship("""if v ~= 1 then return end
        e:attach("crate", "hull.Bay2")
        e:attach("probe", { at = "crate", name = "spare",
          flags = { tag = "Override", drive = { power = Sum(), ["nozzle.width"] = "average" } } })
        e:detach("pod1")""")
    )
    scripted, twin = library.spawn("o", seed=seed), library.spawn("o", seed=seed)
    scripted["alert"] = 1
    twin.attach("crate", "hull.Bay2")
    flags = {"drive.nozzle.width": "Average", "drive.power": "Sum", "tag": "Override"}
    twin.attach("probe", "crate", name="spare", flags=flags)
    twin.detach("pod1")
    assert (scripted["drive.power"], scripted["armour"]) == (5, pytest.approx(80 / 3))
    assert scripted["cargo_capacity"] == twin["cargo_capacity"]
    assert np.array_equal(*(sprue.render(each, size=32).pixels for each in (scripted, twin)))
    scripted["alert"] = twin["alert"] = 7
    assert scripted["cargo_capacity"] == 7 and scripted.save() == twin.save()


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ('e:attach("pdo")', "did you mean 'pod'"),
        ("e:attach()", "name of a Model"),
        ('e:attach("pod", "hull.Bay9")', "no joint 'Bay9'"),
        ('e:attach("pod", 3)', "a place is text"),
        ('e:attach("pod", e:part("hull"))', "a place is text, and not a part"),
        ("print(e.position.x)", r"write :position\(\)"),
        ('e:attach("pod", nil, "extra")', "options of attach are a table"),
        ('e:attach("pod", { nmae = "x" })', "did you mean 'name'"),
        ('e:attach("pod", "hull", { at = "gun" })', "`at` twice"),
        ('e:attach("pod", { name = "gun" })', "another name"),
        ('e:attach("pod", { name = {} })', "must be text"),
        ('e:attach("pod", { flags = "Sum" })', "flags of attach are a table"),
        ('e:attach("pod", { flags = { cargo_capacity = Sum(1) } })', "not a flag"),
        ('e:attach("probe", { name = "b" })', r"flag-needed.*cannot attach 'probe'.*flags = \{"),
        ('e:attach("wordy")', "type-mismatch.*keep the type"),
        ('e:detach("hull")', "carries the rest"),
        ('e:detach(e:part("gun"))', "name of a part"),
        ("e:set_position(1, 2, 3)", r"write Vector\(x, y, z\)"),
        ("e:set_position(Vector(1e300, 0, 0))", "placement"),
        ("e:set_orientation(Quaternion(0, 0, 0, 0))", "no orientation"),
        ('e:part("probe"):model():set("tag", "x")', "set it on an Entity"),
        ('e:get("drive"):get("pwoer")', "did you mean 'power'"),
        ('e:get("drive").get({ __handle = e.__handle + 1e6 }, "x")', "another Entity"),
        ('e.attach(e:get("drive"), "pod")', "no method 'attach'"),
    ],
)
def test_a_failed_call_names_its_line_and_changes_nothing(kit, statement, words):
    library = kit(ship(f"if v == 1 then {statement} end", 'Model "wordy" { data = { armour = "thick" } }'))
    entity, twin = library.spawn("o"), library.spawn("o")
    with pytest.raises(SprueError, match=f"test.lua:2: .*{words}"):
        entity["alert"] = 1
    entity["alert"] = twin["alert"] = 2
    assert entity.save() == twin.save()


def test_a_failed_attach_undoes_what_its_script_attached_detached_and_moved(kit):
    saboteur = """Model "saboteur" { on_spawn = function(self) local e = self:entity()
        e:attach("crate", "hull.Bay3") e:set_position(Vector(5, 5, 5)) e:part("gun"):deploy(1)
        e:part("box"):set_variant(e:part("box"):variant() % 3 + 1)
        e:detach("gun") e:attach("pod", { name = "gun" })
        error("boom") end }"""
    on_spawn = 'local gun = e:part("gun") e:attach("crate", "gun.Muzzle", { name = "box" })'
    entity = kit(ship("gun:deploy(v)", saboteur, on_spawn)).spawn("o")
    before, posed, instances = entity.save(), poses(entity), entity.instance.walk()
    with pytest.raises(SprueError, match="boom"):
        entity.attach("saboteur")
    assert entity.save() == before and entity.instance.walk() == instances
    assert np.array_equal(poses(entity), posed)
    entity["alert"] = 1
    entity.update(1)
    assert entity["box.cargo_capacity"] == 1 and place(entity.parts["gun"], "Barrel") == (0, 8, 0)


def test_a_part_may_detach_itself_or_one_that_has_yet_to_start(kit):
    library = kit("""
        Model "flare" { data = { cargo_capacity = 1 }, watch = { alert = function(self)
          local e = self:entity() e:detach(self.name) e:set("log", e:get("log") .. self.name) end } }
        Model "dud" { on_spawn = function(self) self:entity():detach(self.name) end }
        Model "bully" { on_spawn = function(self) self:entity():detach("victim") end }
        Model "victim" { on_spawn = function() error("started") end }
        Object "o" { parts = { "hull", "flare", "dud", "bully", "victim" },
          data = { alert = 0, log = "", cargo_capacity = Sum() },
          on_spawn = function(e) assert(e:attach("dud").name == "dud") end }""")
    entity = library.spawn("o")
    assert list(entity.parts) == ["hull", "flare", "bully"]
    entity["alert"], entity["alert"] = 1, 2
    assert (entity["log"], entity["cargo_capacity"]) == ("flare", 0)
    assert library.restore(entity.save()).save() == entity.save()


@pytest.mark.parametrize(
    ("kept", "words"),
    [
        ('e:part("probe")', "has been detached"),
        ('e:get("probe.drive")', "has been detached"),
        ('e:get("drive")', r'o.drive is gone.*has\("drive"\)'),
    ],
)
def test_what_was_detached_is_refused_by_name(kit, kept, words):
    entity = kit(ship(f'local kept = {kept} e:detach("probe") kept:items()')).spawn("o")
    with pytest.raises(SprueError, match=f"test.lua:2: .*{words}"):
        entity["alert"] = 1


BREEDER = """Model "breeder" {{ on_spawn = function(self)
    for i = 1, {} do self:entity():attach("breeder", {{ name = self.name .. i }}) end end }}"""


@pytest.mark.parametrize("litter", [1, 3])
def test_a_model_that_attaches_itself_is_stopped_and_undone(kit, litter):
    entity = kit(ship("", BREEDER.format(litter))).spawn("o")
    before = entity.save()
    with pytest.raises(SprueError, match=r"test.lua:\d+: error\[lua-limit\].*16 levels.*attaches that Model"):
        entity.attach("breeder")
    assert entity.save() == before


def test_attaching_without_end_is_stopped(kit, monkeypatch, caplog):
    monkeypatch.setattr(limits, "ATTACHMENTS", limits.ATTACHMENTS._replace(most=50))
    monkeypatch.setattr(limits, "LUA_SECONDS", limits.LUA_SECONDS._replace(most=1))
    library = kit(
        ship(
            """if v == 1 then for i = 1, 1e9 do e:attach("pod", { name = "p" .. i }) end end
            if v == 2 then while true do e:attach("pod") e:detach("pod") end end
            e:watch("cargo_capacity", function(total) e:attach("pod", { name = "p" .. total }) end)"""
        )
    )
    for alert, words in [(1, "limit of 50 attachments"), (2, "seconds of Lua")]:
        with pytest.raises(SprueError, match=f"lua-limit.*{words}"):
            library.spawn("o")["alert"] = alert
    entity = library.spawn("o")
    entity["alert"] = 3
    entity.attach("pod")
    assert "limit of 16 levels of watches" in warnings(caplog)[-1]


CARRIER = """Model "carrier" { mesh = "pod.x", on_spawn = function(self)
      local e = self:entity()
      local drone = e:attach("crate", self.name .. ".Hook", { name = "drone" })
      e:set_position(Vector(e:position().x + 1, 0, 0))
      e:set("log", "took " .. e:part("pod1"):get("cargo_capacity"))
      e:detach("pod1")
      e:watch("all.i", function(v) if e:has_part("drone") then drone:set("armour", v) end end)
    end }"""


@pytest.mark.parametrize("where", ["on_spawn", "watch", "python"])
@pytest.mark.parametrize("then", ["", "drone", "carrier", "replace"])
def test_a_restore_attaches_nothing_twice_and_moves_nothing_back(kit, where, then):
    attach = 'e:attach("carrier", "hull.Bay2")'
    library = kit(ship(attach * (where == "watch"), CARRIER, attach * (where == "on_spawn")))
    entity = library.spawn("o", seed=3)
    entity["alert"] = 1
    if where == "python":
        entity.attach("carrier", "hull.Bay2")
    assert entity.position == (1, 0, 0) and list(entity.parts) == ["hull", "gun", "probe", "carrier", "drone"]
    entity.position = (0, 7, 0)
    if then:
        entity.detach("drone" if then == "replace" else then)
    if then == "replace":
        entity.attach("pod", name="drone")
    again = library.restore(entity.save())
    assert again.save() == entity.save() and again.differences == () and again.position == (0, 7, 0)
    assert len(again.instance.walk()) == len(entity.parts)
    if not then:
        again["all.i"] = 90
        assert again["armour"] == (50 + 10 + 90) / 3


def test_a_restored_part_whose_script_now_fails_keeps_its_values(kit):
    library = kit(
        ship("", 'Model "fussy" { parent = "pod", on_spawn = function(s) assert(s:get("alert") == 0) end }')
    )
    entity = library.spawn("o")
    entity.attach("fussy")
    entity["alert"] = 1
    again = library.restore(entity.save())
    assert again.save() == entity.save() and "on_spawn of part fussy now stops" in again.differences[0]


def test_a_scripts_own_fields_and_functions_go_before_the_calls_of_those_names(kit):
    library = kit(
        """Model "hold" { functions = {
          attach = function(self) return "own" end,
          mesh = function(self) return "own" end,
          stow = function(self)
            self.items = self.items or {}
            table.insert(self.items, 1)
            return #self.items .. self:attach() .. self:mesh() .. tostring(self.parent)
          end } }"""
    )
    hold = library.catalog.preview("hold").parts["hold"]
    assert [hold.call("stow"), hold.call("stow")] == ["1ownownnil", "2ownownnil"] and faults(library) == []


def test_a_field_may_have_the_name_of_a_call_that_other_lines_of_its_file_make(kit):
    library = kit(
        """local util = { path = function(name) return name .. "!" end }
        Model "hold" { data = { size = 3 }, functions = {
          stow = function(self)
            self.items, self["at"] = self.items or "items", self["at"] or "at"
            self.path = self.path
              or "path"
            return self.items .. self["at"] .. self.path
              .. util.path("") .. self:entity()
                :items().size
          end } }"""
    )
    assert library.catalog.preview("hold").parts["hold"].call("stow") == "itemsatpath!3"


def test_the_tables_that_a_script_gets_are_its_own(printed):
    assert printed("""local parts, flags = e:parts(), e:flags()
        parts.gun, flags.armour, e:variable("alert").value = nil, nil, 5
        print(type(parts), type(e:items()), type(e:variables().alert), type(e:children().all))
        print(e:has_part("gun"), e:flags().armour, e:get("alert"))""") == [
        "table table table table",
        "true Average 1",
    ]

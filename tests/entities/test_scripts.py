"""What scripts can do to a live Entity, and the order in which they run."""

import logging

import pytest

from sprue import SprueError
from sprue.core import limits
from tests.entities.kit import faults, place, warnings

GUNNER = """
    Model "gunner" { parent = "turret", mesh = "gunner.fo3d", data = { most = 90.0 }, functions = {
      run = function(self, ...) return self:play(...) end,
      walk = function(self) return self:play("Unarmed", "Walk", { fade = 0, phase = 0.5 }) end,
      loop = function(self) self:play("Deploy", { once = false }) end,
      typo = function(self) self:play("Deploy", { onse = true }) end,
      wear = function(self, layer, value) self:set_layer(layer, value) end,
      only = function(self, layer, value) self:set_layers { [layer] = value } end,
      aim = function(self, degrees)
        self:turn_joint("Barrel", Vector(0, 0, 1), math.min(degrees, self:get("most")))
      end,
      rest = function(self) self:turn_joint("Barrel") end } }
"""
DESCRIPTION = """Model turret.x
Anim CritterStateAnim::Unarmed CritterActionAnim::Walk ModelFile Deploy
Layer 1 Value 1 Attach pod.x Link Muzzle
Layer 2 Value 1 Attach stump.x Link Base
"""


@pytest.fixture
def gunner(kit):
    return kit(GUNNER, gunner_fo3d=DESCRIPTION).catalog.preview("gunner").parts["gunner"]


@pytest.mark.parametrize(
    ("call", "height"),
    [(("run", "Deploy"), 3), (("run", "Bob"), 1.5), (("loop",), 1.5), (("walk",), 2.5)],
)
def test_a_clip_that_ends_elsewhere_than_it_starts_plays_once(gunner, call, height):
    gunner.call(*call)
    gunner.entity.update(1.25)
    assert place(gunner, "Barrel") == (0, height, 0)


def test_scripts_set_layers(gunner):
    gunner.call("wear", 1, 1)
    gunner.call("wear", 2, 1)
    assert [child.model.path for child in gunner.instance.children] == ["pod.x", "stump.x"]
    gunner.call("only", 2, 1)
    assert gunner.instance.layers == {2: 1}


def test_a_turret_aims_within_the_limit_in_its_data(gunner):
    gunner.call("aim", 170)
    assert place(gunner, "Muzzle") == (0, 2, 0)
    gunner["most"] = 180
    gunner.call("aim", 500)
    assert place(gunner, "Muzzle") == (-1, 1, 0)
    gunner.call("rest")
    assert place(gunner, "Muzzle") == (1, 1, 0)


def test_a_wrong_request_names_the_line_and_the_fix(gunner):
    for call, words in [
        (("run", "Deplyo"), "test.lua:3: .*did you mean 'Deploy'"),
        (("run",), "test.lua:3: .*no clip None"),
        (("typo",), "test.lua:6: .*did you mean 'once'"),
        (("wear", 99, 1), "test.lua:7: .*out of range"),
        (("aim", "left"), "test.lua:10: "),
        (("fly",), "no function 'fly'"),
    ]:
        with pytest.raises(SprueError, match=words):
            gunner.call(*call)


def test_a_models_inherited_on_spawn_runs_first_and_may_choose_the_variant(kit):
    library = kit("""
        Model "chooser" { on_spawn = function(self)
          self:set("trail", self:get("trail") .. "model ")
          self:set_variant("heavy_b.x")
        end }
        Model "heir" { parent = "chooser", mesh = { "heavy_a.x", "heavy_b.x" } }
        Object "thing" { parts = { "heir", { "pod", at = "heir.Muzzle" } }, data = { trail = "" },
          on_spawn = function(entity) entity:set("trail", entity:get("trail") .. "object") end }""")
    for seed in range(6):
        thing = library.spawn("thing", seed=seed)
        assert (thing["trail"], thing.parts["heir"].mesh) == ("model object", "heavy_b.x")
        thing.position = (5, 0, 0)
        assert place(thing.parts["pod"], "Hook") == (6, -1, 0) and len(thing.instance.walk()) == 2


LISTENERS = """
    local function note(holder, text) holder:set("trail", holder:get("trail") .. text) end
    Model "bell" { watch = { alert = function(self, value) note(self, self.name .. value .. " ") end } }
    Model "bigger_bell" { parent = "bell" }
    Object "tower" { parts = { "bell" }, data = { alert = 0, trail = "" }, on_spawn = function(entity)
      entity:watch("alert", function(value) note(entity, "first ") end)
      entity:watch("alert", function(value) note(entity, "second ") end)
    end }
"""


def test_watches_fire_on_change_only_in_the_order_of_registration(kit):
    tower = kit(LISTENERS).spawn("tower")
    tower["alert"] = 0
    assert tower["trail"] == ""
    tower.attach("bigger_bell")
    tower["alert"] = 1
    tower["alert"] = 1
    assert tower["trail"] == "bell1 first second bigger_bell1 "
    tower.detach("bigger_bell")
    tower["trail"], tower["alert"] = "", 2
    assert tower["trail"] == "bell2 first second "


def test_watches_follow_totals_until_they_are_cancelled(ship):
    heard = []
    cancel = ship.watch("cargo_capacity", heard.append)
    ship["pod1.cargo_capacity"] = 5
    ship.attach("pod")
    ship.detach("pod2")
    cancel()
    ship.detach("pod")
    assert heard == [30, 55, 30]
    for path, callback in [("pod1.cargo_capacity", print), ("alret", print), ("alert", None)]:
        with pytest.raises(SprueError):
            ship.watch(path, callback)


def test_update_runs_no_lua(library, ship):
    sandbox = library.catalog.registry.sandbox
    before = sandbox.calls
    ship["alert"] = 1
    for _ in range(50):
        ship.update(0.1)
    assert sandbox.calls == before + 1


def watching(*bodies):
    watches = "\n".join(f'e:watch("{body[0]}", function(v) {body[2:]} end)' for body in bodies)
    return f'Object "w" {{ data = {{ a = 0, b = 0, c = 0 }}, on_spawn = function(e)\n{watches}\nend }}'


def test_watches_that_trigger_each_other_stop_at_the_stated_depth(kit):
    entity = kit(watching('a e:set("b", v + 1)', 'b e:set("a", v + 1)')).spawn("w")
    for start in (1, 101):
        with pytest.raises(SprueError, match=r"limit of 16 levels.*a -> b -> a"):
            entity["a"] = start
        assert entity["a"] == start + limits.WATCH_DEPTH.most


def test_watches_that_fan_out_stop_too(kit):
    entity = kit(watching('a for i = 1, 50 do e:set("a", e:get("a") + 1) end')).spawn("w")
    with pytest.raises(SprueError, match="limit of 10,000 calls of watches"):
        entity["a"] = 1


def test_a_watch_may_clamp_its_own_attribute(kit):
    entity = kit(watching('a e:set("a", math.min(v, 10))')).spawn("w")
    entity["a"] = 99
    assert entity["a"] == 10


def test_failing_watches_do_not_silence_the_others(kit):
    entity = kit(watching('a error("one")', "a while true do end", 'a e:set("b", v)')).spawn("w")
    for value in (1, 2):
        with pytest.raises(SprueError) as failure:
            entity["a"] = value
        assert [(d.code, d.source.line) for d in failure.value.diagnostics] == [
            ("lua-error", 2),
            ("lua-limit", 3),
        ]
        assert entity["a"] == entity["b"] == value


def test_a_python_watch_raises_its_own_exception_after_the_others_have_run(ship):
    heard = []
    ship.watch("alert", lambda value: 1 / 0)
    ship.watch("alert", heard.append)
    with pytest.raises(ZeroDivisionError):
        ship["alert"] = 1
    assert heard == [1]


def test_a_lua_watch_behind_a_python_one_has_a_budget_of_its_own(kit):
    library = kit("""Model "hungry" { watch = { a = function(self) self:has(("x"):rep(20 << 20)) end } }
        Object "w" { data = { a = 0 } }""")
    entity, heard = library.spawn("w"), []
    entity.watch("a", heard.append)
    entity.attach("hungry")
    for value in range(1, 6):
        entity["a"] = value
    assert heard == [1, 2, 3, 4, 5]


def test_a_watch_that_fails_after_an_attach_is_logged_and_the_part_stays(kit, caplog):
    entity = kit("""Object "w" { data = { cargo_capacity = Sum() }, on_spawn = function(e)
        e:watch("cargo_capacity", function() error("full") end) end }""").spawn("w")
    entity.attach("pod")
    assert entity["cargo_capacity"] == 25 and "test.lua:2" in warnings(caplog)[0]


def test_a_proxy_works_only_for_its_own_entity(kit):
    library = kit("""Object "w" { data = { a = 0 }, on_spawn = function(e)
        if kept then kept:set("a", 1) end
        kept = e end }""")
    first = library.spawn("w")
    with pytest.raises(SprueError, match="another Entity"):
        library.spawn("w")
    assert first["a"] == 0


def test_get_takes_a_default_and_print_goes_to_the_log(kit, caplog):
    caplog.set_level(logging.INFO)
    kit("""Object "w" { parts = { "pod" }, on_spawn = function(e)
        print(e:get("none", 4), e:has("cargo_capacity"), e:has_part("gun"), Vector(1, 2, 3), "\\27[2J")
        for i = 1, 1000 do print(i) end end }""").spawn("w")
    assert caplog.messages[0] == "test.lua:2: 4 true false Vector(1, 2, 3)  [2J"
    assert len(caplog.messages) == limits.LUA_PRINTS.most


@pytest.mark.parametrize(
    "statement",
    [
        'e:part("gnu")',
        'e:get("nothing")',
        'e.get("a")',
        'e:set("a", {})',
        'e:watch("a")',
        'e:watch("typo", print)',
        'e:part("pod"):deploy(1)',
        'e:part("pod"):set_variant(2)',
        'e:part("pod"):turn_joint("Hook", Vector(0, 0, 0), 1)',
        'e:part("pod"):set_layers(3)',
        "math.random(2, 1)",
        'Model "late" {}',
    ],
)
def test_check_finds_the_run_time_errors_of_on_spawn(kit, statement):
    lua = (
        f'Object "w" {{ parts = {{ "pod" }}, data = {{ a = 0 }}, on_spawn = function(e)\n{statement}\nend }}'
    )
    assert faults(kit(lua)) == [("lua-error", "test.lua", 2)]

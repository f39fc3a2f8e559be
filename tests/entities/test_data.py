"""The data tree, inheritance, and the flags that combine values."""

import math

import numpy as np
import pytest

from sprue import SprueError
from sprue.entities import DataHolder, Quaternion, Vector
from tests.entities.kit import faults, warnings

EVERY_TYPE = r"""
Model "box" { data = { count = 3, mass = 2.0, offset = Vector(1, 2, 3), turn = Quaternion(0, 0, 0, 1),
  title = "Ящик", raw = Blob("\0\255"), engine = { thrust = 5.0, fuel = { left = 7 } } },
  functions = { get_it = function(self, path) return self:get(path) end,
                set_it = function(self, path, value) return self:set(path, value) end } }
Object "box" { parts = { { "box" } } }
"""
VALUES = {
    "count": 3,
    "mass": 2.0,
    "offset": Vector(1.0, 2.0, 3.0),
    "turn": Quaternion(0.0, 0.0, 0.0, 1.0),
    "title": "Ящик",
    "raw": b"\0\xff",
    "engine.thrust": 5.0,
    "engine.fuel.left": 7,
}


def test_every_type_reaches_python_and_lua_and_comes_back(kit):
    box = kit(EVERY_TYPE).spawn("box")
    assert repr(box.items()) == repr(list(VALUES.items()))
    for path, value in VALUES.items():
        assert repr(box.parts["box"].call("get_it", path)) == repr(value)
        assert box.parts["box"].call("set_it", path, value) is True
        assert repr(box[path]) == repr(value)


def test_a_holder_is_a_live_view_of_what_lies_below_it(kit):
    box = kit(EVERY_TYPE).spawn("box")
    engine = box["engine"]
    assert isinstance(engine, DataHolder) and list(engine) == ["thrust", "fuel.left"]
    engine["fuel"]["left"] = 1
    assert box["engine.fuel.left"] == box["box.engine.fuel.left"] == engine.get("fuel.left") == 1
    assert "engine.fuel" in box and "engine.fu" not in box and 3 not in box


@pytest.mark.parametrize(
    ("path", "given", "kept"),
    [
        ("mass", 4, 4.0),
        ("count", np.int16(4), 4),
        ("offset", np.arange(3), Vector(0.0, 1.0, 2.0)),
        ("turn", [0, 1, 0, 0], Quaternion(0.0, 1.0, 0.0, 0.0)),
        ("raw", bytearray(b"x"), b"x"),
    ],
)
def test_a_value_takes_the_type_of_its_variable(kit, path, given, kept):
    box = kit(EVERY_TYPE).spawn("box")
    box[path] = given
    assert repr(box[path]) == repr(kept)


def test_what_cannot_be_set_changes_nothing(kit):
    box = kit(EVERY_TYPE).spawn("box")
    for path, value, words in [
        ("count", 1.0, "'count' is an integer at test.lua:2:24, so a float is not applied"),
        ("count", True, "true and false"),
        ("count", 2**63, "64 bits"),
        ("mass", math.nan, "finite"),
        ("mass", None, "not a value"),
        ("title", b"x", "a Blob is not applied"),
        ("title", "\ud800", "UTF-8"),
        ("offset", (1, 2), "not a value"),
        ("offset", (0, 0, 0, 1), "a Quaternion is not applied"),
        ("engine", 1, "holds other values"),
        ("cuont", 1, "did you mean 'count'"),
        (5, 1, "no attribute 5"),
    ]:
        with pytest.raises(SprueError, match=words):
            box[path] = value
    assert dict(box.items()) == VALUES


def test_a_script_that_sets_another_type_is_logged_once_with_both_places(kit, caplog):
    box = kit(EVERY_TYPE).spawn("box")
    assert [box.parts["box"].call("set_it", "count", "x") for _ in range(2)] == [False, False]
    [message] = warnings(caplog)
    assert box["count"] == 3 and message.startswith("test.lua:5:") and "test.lua:2" in message


def test_a_model_inherits_adds_and_overrides_in_any_order_of_files(kit):
    library = kit(
        'Model "child" { parent = "parent", data = { a = 2, c = "new", t = { y = 9 } } }',
        z_lua='Model "parent" { data = { a = 1.5, b = 1, t = { x = 1, y = 2 } } }',
    )
    child = library.catalog.registry.model("child")
    assert repr(child.data.items()) == repr([("a", 2.0), ("b", 1), ("t.x", 1), ("t.y", 9), ("c", "new")])
    assert [child.inheritance(path) for path in "abc"] == ["overridden", "inherited", "own"]
    assert child.parent.data["a"] == 1.5 and "c" not in child.parent.data
    with pytest.raises(SprueError, match="cannot be set"):
        child.data["a"] = 1.0


@pytest.mark.parametrize(
    "override", ['a = "x"', "a = 1.5", "a = { deeper = 1 }", "t = 4", "a = Random(0.0, 1)"]
)
def test_an_override_of_another_type_is_refused_and_logged(kit, caplog, override):
    library = kit(
        f"""Model "parent" {{ data = {{ a = 1, t = {{ x = 2 }} }} }}
        Model "child" {{ parent = "parent", data = {{ {override} }} }}
        Object "thing" {{ parts = {{ "child" }} }}"""
    )
    assert library.spawn("thing").items() == library.spawn("thing").items() == [("a", 1), ("t.x", 2)]
    [message] = warnings(caplog)
    assert "type-mismatch" in message and "test.lua:1:" in message and message.startswith("test.lua:2:")
    assert faults(library) == [("type-mismatch", "test.lua", 2)]


def test_a_line_of_ancestors_may_be_longer_than_the_stack(kit):
    library = kit("""for i = 3000, 1, -1 do Model("m" .. i) { parent = i > 1 and "m" .. (i - 1) or "pod" } end
        Object "heir" { parts = { "m3000" } }""")
    part = library.spawn("heir").parts["m3000"]
    assert (part["cargo_capacity"], part.mesh) == (25, "pod.x")


def two_parts(first, second, flag):
    return f"""Model "a" {{ data = {{ v = {first} }} }}
        Model "b" {{ data = {{ v = {second} }} }}
        Object "both" {{ parts = {{ "a", "b" }}, data = {{ v = {flag} }} }}"""


@pytest.mark.parametrize(
    ("first", "second", "flag", "total"),
    [
        (1, 2, "Sum()", 3),
        (1, 2, "Sum(10)", 13),
        (1.0, 2, "Sum(10)", 13.0),
        (1, 2.5, "Sum()", 3.5),
        (1, 2, "Average()", 2),
        (-1, -2, "Average()", -2),
        (1, 1, "Average(2)", 1),
        (2**62, 2**62 + 2, "Average()", 2**62 + 1),
        (1.0, 2.0, "Average(6)", 3.0),
        (1, 2, "Override()", 2),
        (1, 2, "Override(7)", 7),
        (1.0, 2.0, "7", 7.0),
        ("'x'", "'y'", "Override()", "y"),
        ("Blob('x')", "Blob('y')", "Blob('z')", b"z"),
        ("Vector(1, 2, 3)", "Vector(3, 0, 1)", "Sum()", Vector(4.0, 2.0, 4.0)),
        ("Vector(1, 2, 3)", "Vector(3, 0, 1)", "Average()", Vector(2.0, 1.0, 2.0)),
    ],
)
def test_flags_combine_and_keep_the_type(kit, first, second, flag, total):
    assert repr(kit(two_parts(first, second, flag)).spawn("both")["v"]) == repr(total)


def test_quaternions_average_by_the_short_way(kit):
    half = math.sqrt(0.5)
    both = kit(two_parts("Quaternion(0, 0, 0, 1)", f"Quaternion(0, -{half}, 0, -{half})", "Average()"))
    assert both.spawn("both")["v"] == pytest.approx((0, math.sin(math.pi / 8), 0, math.cos(math.pi / 8)))


@pytest.mark.parametrize(
    ("value", "flag"),
    [("Quaternion(0, 0, 0, 1)", "Sum()"), ("'x'", "Sum()"), ("Blob('x')", "Average()"), (2**62, "Sum()")],
)
def test_a_flag_that_the_values_cannot_take_is_an_error(kit, value, flag):
    assert faults(kit(two_parts(value, value, flag))) == [("flag-unfit", "test.lua", 3)]


def test_a_conflict_without_a_flag_names_both_parts(kit):
    library = kit(two_parts(1, 2, "nil"))
    with pytest.raises(SprueError, match=r"flag-needed.*'v' is in parts 'a' and 'b'"):
        library.spawn("both")
    assert library.catalog.registry.objects["both"].conflicts == {"v": ["a", "b"]}


def test_a_part_of_another_type_is_left_out_of_a_total(kit):
    library = kit(two_parts(1, "'x'", "Sum(4)"))
    assert library.spawn("both")["v"] == 5 and faults(library) == [("type-mismatch", "test.lua", 2)]


def test_a_part_sees_the_override_while_its_model_stays_as_it_is(kit):
    library = kit(two_parts(1, 2, "7"))
    both = library.spawn("both")
    both.parts["b"]["v"] = 8
    assert both["v"] == both["a.v"] == 8
    assert both.parts["a"].model.data["v"] == 1 and library.spawn("both")["v"] == 7


def test_a_total_cannot_be_assigned_but_follows_its_parts(library, ship):
    with pytest.raises(SprueError, match=r"Sum of the parts.*pod1\.cargo_capacity"):
        ship["cargo_capacity"] = 1
    ship["pod1.cargo_capacity"] = 5
    assert (ship["cargo_capacity"], ship.parts["pod2"]["cargo_capacity"]) == (30, 25)
    assert library.spawn("freighter")["cargo_capacity"] == 50


def test_a_total_that_would_overflow_changes_nothing(ship):
    with pytest.raises(SprueError, match="too large"):
        ship["pod1.cargo_capacity"] = 2**63 - 1
    assert (ship["cargo_capacity"], ship["pod1.cargo_capacity"]) == (50, 25)

"""Saving and restoring, also after the Lua files have changed."""

import json
import random
from collections import Counter
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sprue import SprueError
from sprue.entities import Quaternion, Vector
from tests.entities.kit import FREIGHTER, HULLS, TURRETS, open_kit, place, poses, warnings

CARGO = """
    Model "crate" { parent = "pod", mesh = { "pod.x", "carrier.fo3d" },
      data = { cargo_capacity = Random(1, 99), i = 0, f = 0.0, s = "", b = Blob(""), v = Vector(0, 0, 0),
               q = Quaternion(0, 0, 0, 1) },
      on_spawn = function(self) self:set("i", math.random(100)) end,
      watch = { alert = function(self) self:set("i", math.random(100)) end } }
    Model "gunner" { mesh = "gunner.fo3d" }
"""
DESCRIPTIONS = {
    "carrier_fo3d": "Model pod.x\nScale 2\n",
    "gunner_fo3d": """Model turret.x
        Anim 1 1 ModelFile Bob
        Anim 1 3 ModelFile ~Deploy
        AnimSpeed 1 3 0.5
        Layer 1 Value 1 Attach small.fo3d Link Muzzle""",
    "small_fo3d": "Model turret.x\nAnim 1 3 ModelFile Bob\nAnim 1 1 ModelFile Stow\n",
}
FLAGS = dict.fromkeys("ifsbvq", "Override")

numbers = st.floats(-1e6, 1e6)
values = st.one_of(
    st.tuples(st.just("i"), st.integers(-(2**63), 2**63 - 1)),
    st.tuples(st.just("f"), st.floats(allow_nan=False, allow_infinity=False)),
    st.tuples(st.just("s"), st.text()),
    st.tuples(st.just("b"), st.binary()),
    st.tuples(st.just("v"), st.builds(Vector, numbers, numbers, numbers)),
    st.tuples(st.just("q"), st.builds(Quaternion, numbers, numbers, numbers, numbers)),
)
steps = st.one_of(
    st.tuples(st.just("set"), values),
    st.tuples(st.just("alert"), st.integers(0, 2)),
    st.tuples(st.just("update"), st.sampled_from([0.05, 0.3, 1.1])),
    st.tuples(st.just("attach"), st.sampled_from(["hull.Bay3", "gun.Muzzle", None])),
    st.tuples(st.just("detach"), st.sampled_from(["pod1", "pod2"])),
    st.tuples(st.just("play"), st.tuples(st.sampled_from([1, 3]), st.booleans())),
    st.tuples(st.just("layer"), st.integers(0, 1)),
    st.tuples(st.just("turn"), st.floats(-1, 1)),
    st.tuples(st.just("speed"), st.floats(0, 3)),
    st.tuples(st.just("move"), st.floats(-100, 100)),
)


def take(ship, step):
    gunner = ship.parts["gunner"].instance
    match step:
        case "set", (path, value):
            ship.parts["crate"][path] = value
        case "alert", level:
            ship["alert"] = level
        case "update", seconds:
            ship.update(seconds)
        case "attach", at:
            free = next(f"pod{n}" for n in range(1, 99) if f"pod{n}" not in ship.parts)
            ship.attach("crate", at=at, name=free)
        case "detach", name if name in ship.parts:
            ship.detach(name)
        case "play", (action, once):
            gunner.play(1, action, once=once)
        case "layer", value:
            gunner.set_layers({1: value})
        case "turn", amount:
            gunner.turn_joint("Base", (0, amount, 0, 1))
            gunner.facing = 90 * amount
        case "speed", speed:
            gunner.speed = speed
        case "move", amount:
            ship.position, ship.orientation = (amount, 1, 2), (amount, 0, 0, 1)


def state(ship):
    return repr(
        [ship.items(), ship.position, *((p.name, p.mesh, p.at, p.items()) for p in ship.parts.values())]
    )


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """One tree, opened twice."""
    root = tmp_path_factory.mktemp("cargo")
    return [open_kit(root, CARGO, **DESCRIPTIONS) for _ in range(2)]


def laden(library, seed=7):
    ship = library.spawn("freighter", seed=seed)
    ship.attach("crate", at="hull.Bay3", flags=FLAGS)
    ship.attach("gunner", at="crate.Hook")
    return ship


@settings(max_examples=40)
@given(st.integers(0, 2**64 - 1), st.lists(steps, max_size=14), st.lists(steps, max_size=6))
@example(0, [("set", ("s", "null")), ("layer", 1), ("play", (3, True)), ("update", 0.05)], [("update", 0.05)])
def test_a_restored_entity_goes_on_as_the_original_does(libraries, seed, before, after):
    ship = laden(libraries[0], seed)
    for step in before:
        take(ship, step)
    twin = libraries[1].restore(ship.save())
    assert twin.save() == ship.save() and twin.differences == ()
    for step in [("update", 0), *after]:
        take(ship, step)
        take(twin, step)
        assert state(twin) == state(ship)
        assert np.allclose(poses(twin), poses(ship), atol=1e-4)


def test_restoring_fires_no_watch_and_sets_them_up_again(kit):
    library = kit("""Object "counter" { data = { alert = 0, heard = 0, spawned = 0 }, on_spawn = function(e)
        e:set("spawned", 1)
        e:watch("alert", function() e:set("heard", e:get("heard") + 1) end) end }""")
    counter = library.spawn("counter")
    counter["alert"], counter["spawned"] = 5, 9
    again = library.restore(counter.save())
    assert again.items() == [("alert", 5), ("heard", 1), ("spawned", 9)]
    again["alert"] = 6
    assert (again["heard"], counter["heard"]) == (2, 1)


def test_a_save_as_people_and_their_tools_keep_it(library, ship):
    ship["label"] = "Грузовик"
    text = ship.save()
    pretty = json.dumps(json.loads(text), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    forms = [pretty, "\ufeff" + text, text.encode(), pretty.encode("utf-8-sig"), pretty.encode("utf-16")]
    forms.append(json.dumps(json.loads(text, parse_int=float)))
    for form in [*forms, json.loads(text), text.replace(".0", "")]:
        assert library.restore(form).save() == text
    resorted = library.restore(json.dumps(json.loads(text), sort_keys=True))
    assert dict(resorted.items()) == dict(ship.items())


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("freighter", '"Freighter"', '"Hauler"', 'attribute label was "Freighter" and is now "Hauler"'),
        ("freighter", 'label = "Freighter", ', "", 'attribute label ("Freighter") is no longer declared'),
        ("freighter", '"Freighter"', "3", "is now 3"),
        ("freighter", "Sum()", "Average()", "attribute cargo_capacity was Sum() and is now Average()"),
        (
            "freighter",
            ', { "pod", name = "pod2", at = "hull.Bay2" }',
            "",
            "part pod2 (pod at hull.Bay2) is no",
        ),
        (
            "freighter",
            '"hull.Bay2" }',
            '"hull.Bay2" }, { "pod", at = "hull.Bay3" }',
            "part pod (pod at hull.Bay3)",
        ),
        ("freighter", "hull.Bay2", "hull.Bay3", "part pod2 was pod at hull.Bay2 and is now pod at hull.Bay3"),
        ("freighter", '"heavy_turret"', '"turret"', "part gun was heavy_turret"),
        ("hulls", "= 25", "= 1000", "attribute cargo_capacity of Model pod was 25 and is now 1000"),
        ("hulls", "cargo_capacity = 25", "", "cargo_capacity of Model pod (25) is no longer declared"),
        ("hulls", "= 25", "= 25, armour = 1.0", "attribute armour of Model pod (1.0) is new"),
        ("turrets", '{ "heavy_a.x", "heavy_b.x" }', '"stump.x"', "part gun no longer has the clip 'Deploy'"),
    ],
)
def test_a_changed_object_says_what_differs_and_loses_no_value(kit, caplog, file, old, new, words):
    ship = kit().spawn("freighter", seed=7)
    ship["label"], ship["alert"], ship["pod2.cargo_capacity"] = "Nostromo", 1, 3
    text = {"freighter": FREIGHTER, "hulls": HULLS, "turrets": TURRETS}[file]
    changed = kit(**{f"{file}_lua": text.replace(old, new)})
    again = changed.restore(ship.save())
    assert words in "; ".join(again.differences) and words in warnings(caplog)[-1]
    for entity in (again, changed.restore(again.save())):
        assert {path: entity[path] for path in ship} == dict(ship.items())
        assert entity["pod2.cargo_capacity"] == 3 and list(entity.parts) == list(ship.parts)


def test_what_the_object_has_gained_takes_its_declared_value(kit):
    save = kit().spawn("freighter").save()
    again = kit(freighter_lua=FREIGHTER.replace("alert = 0", "alert = 0, crew = 4").replace("Bay2", "Bay3"))
    ship = again.restore(save)
    assert ship["crew"] == 4 and place(ship.parts["pod2"], "Pod") == (30, 0, 0)


def test_a_save_that_no_longer_fits_is_refused_with_what_differs(kit):
    ship = kit('Model "crate" { parent = "pod" }').spawn("freighter")
    ship.attach("crate")
    with pytest.raises(
        SprueError, match=r"cannot restore freighter: no Model is named 'crate'.*no longer declared"
    ):
        kit().restore(ship.save())
    with pytest.raises(SprueError, match="no Object is named 'freighter'"):
        kit(freighter_lua="").restore(ship.save())


def test_a_newer_version_and_other_things_are_refused_by_name(library, ship):
    text = ship.save()
    for save, words in [
        (text.replace('"version":2', '"version":3,"new":0'), "format version 3.*up to version 2"),
        (text.replace("sprue-entity", "sprue-pack"), "not the save of an Entity"),
        (text[:-40], "damaged"),
        (text.replace('{"integer":0}', "{}"), "no type"),
        (text.replace('"name":"pod2"', '"name":"pod1"'), "one name"),
        ("[" * 100_000, "damaged"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (None, "not NoneType"),
    ]:
        with pytest.raises(SprueError, match=words):
            library.restore(save)


def slots(tree):
    for key, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(item, dict | list):
            yield from slots(item)


STRAYS = [None, "", "gun", "gun.Muzzle", "gunner.Base", "crate", "Sum", -1, 0, 1e308, 2**64, True, [], {}]
STRAYS += ["nan", "inf", "null"]
STRAYS += [[0, 0, 0, 0], [2**40, 1], {"string": "x"}, {"Base": [0, 0, 0, 0]}, {"99": 1}, {"": {"integer": 1}}]


def test_a_damaged_save_gives_a_working_entity_or_a_sprue_error(libraries):
    library, dice, outcomes = libraries[0], random.Random(0), Counter()
    ship = laden(library)
    for step in [("alert", 1), ("layer", 1), ("play", (3, False)), ("turn", 0.5), ("update", 0.05)]:
        take(ship, step)
    for _ in range(800):
        save = json.loads(ship.save())
        for holder, key in dice.sample(list(slots(save)), dice.randint(1, 2)):
            holder[key] = deepcopy(dice.choice(STRAYS))
        try:
            again = library.restore(json.dumps(save))
        except SprueError:
            outcomes["refused"] += 1
            continue
        outcomes["restored"] += 1
        again.update(0.1)
        assert np.isfinite(poses(again)).all()
        assert state(library.restore(again.save())) == state(again)
    # Most strays have the wrong type for their place, but a text or a number often fits.
    assert outcomes["refused"] > 300 and outcomes["restored"] > 30, outcomes

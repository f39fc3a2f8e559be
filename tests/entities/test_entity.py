"""Entities: their parts, meshes, seeds and places, and parts that come and go."""

import hashlib
import math
from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue import SprueError
from sprue.formats.gltf_writer import write_glb
from tests.entities.kit import GUN, faults, place, poses, slide, warnings, x_file
from tests.support import CORPUS, needs_shared


def test_the_freighter_from_spawn_to_restore(library):
    ship = library.spawn("freighter", seed=7)
    assert (ship["cargo_capacity"], ship["armour"], ship["label"]) == (50, 40.0, "Freighter")
    assert (ship["traverse_speed"], ship["muzzle"], ship.type.forked_from) == (40.0, (0, 0.2, 1), "shuttle")
    assert place(ship.parts["gun"], "Barrel") == (0, 6, 0)
    ship["alert"] = 1
    ship.attach("pod", at="hull.Bay3", name="extra")
    assert ship["cargo_capacity"] == 75 and place(ship.parts["extra"], "Hook") == (30, -2, 0)
    ship.detach("extra")
    ship.update(0.5)
    for entity in (ship, library.restore(ship.save())):
        assert (entity["cargo_capacity"], entity["alert"]) == (50, 1)
        assert place(entity.parts["gun"], "Barrel") == (0, 7, 0)


def test_parts_join_to_any_depth_in_any_order_and_at_mounts(kit):
    chain = kit("""
        Model "carrier" { parent = "pod", mounts = {
          Tip = { bone = "Arm", position = Vector(1, 0, 0) },
          Arm = { bone = "Hook", rotation = Quaternion(0, 0, math.sqrt(0.5), math.sqrt(0.5)), scale = 2 },
          Top = Vector(0, 9, 0) } }
        Object "chain" { data = { cargo_capacity = Sum() }, parts = {
          { "pod", name = "last", at = "carrier.Tip" }, { "carrier", at = "pod.Hook" },
          { "pod", at = "hull.Bay2" }, { "hull" }, { "pod", name = "top", at = "carrier.Top" } } }
    """).spawn("chain")
    assert place(chain.parts["carrier"], "Hook") == (20, -4, 0)
    assert place(chain.parts["last"], "Pod") == (20, -2, 0)
    assert place(chain.parts["last"], "Hook") == (24, -2, 0)
    assert place(chain.parts["top"], "Pod") == (20, 7, 0)
    assert len(chain.instance.walk()) == 5


@pytest.mark.parametrize("size", [math.sqrt(0.5), 1e308, 1e-300])
def test_position_and_orientation_carry_every_part(ship, size):
    ship.position, ship.orientation = (100, 0, 0), (0, size, 0, size)
    assert place(ship.parts["pod1"], "Hook") == (100, -2, -10)
    for name, value in [("position", (1, 2)), ("position", (1e300, 0, 0)), ("orientation", (0, 0, 0, 0))]:
        with pytest.raises(SprueError):
            setattr(ship, name, value)
    assert ship.position == (100, 0, 0) and place(ship.parts["pod1"], "Hook") == (100, -2, -10)


LOTTERY = """
    Model "ticket" { mesh = { "pod.x", "hull.x", "stump.x" },
      data = { number = Random(1, 6), weight = Random(1, 2.0),
               spot = Random(Vector(0, 1, 2), Vector(1, 2, 2)) } }
    Object "lottery" { parts = { "ticket" }, data = { prize = Random(10, 20), roll = 0 },
      on_spawn = function(entity) entity:set("roll", math.random(1000)) end }
"""


def test_draws_are_the_blake2b_of_the_seed_and_a_label(kit):
    def share(label):
        return int(hashlib.blake2b(f"42/{label}".encode(), digest_size=16).hexdigest(), 16) / 2**128

    lottery = kit(LOTTERY).spawn("lottery", seed=42)
    assert lottery.parts["ticket"].mesh == ["pod.x", "hull.x", "stump.x"][int(3 * share("variant/ticket"))]
    assert lottery["number"] == 1 + int(6 * share("part/ticket/number"))
    assert lottery["weight"] == pytest.approx(1 + share("part/ticket/weight"))
    assert lottery["prize"] == 10 + int(11 * share("object/prize"))
    assert lottery["roll"] == 1 + int(1000 * share("math.random/1"))


def test_seeds_cover_the_ranges_whatever_was_spawned_before(kit):
    library = kit(LOTTERY)
    fleet = [library.spawn("lottery", seed=seed) for seed in range(-50, 50)]
    assert {entity["number"] for entity in fleet} == {1, 2, 3, 4, 5, 6}
    assert {entity.parts["ticket"].mesh for entity in fleet} == {"pod.x", "hull.x", "stump.x"}
    assert all(0 <= x < 1 <= y < 2 == z for x, y, z in (entity["spot"] for entity in fleet))
    assert kit(LOTTERY).spawn("lottery", seed=49).save() == fleet[-1].save()
    for seed in (1.5, "7", None, 2**64):
        with pytest.raises(SprueError, match="seed"):
            library.spawn("lottery", seed=seed)


def test_a_total_takes_each_parts_own_draw(kit):
    dice = kit("""Model "die" { data = { pips = Random(1, 1000000) } }
        Object "dice" { parts = { "die", { "die", name = "other" } }, data = { pips = Sum() } }""").spawn(
        "dice"
    )
    assert dice["die.pips"] != dice["other.pips"] and dice["pips"] == dice["die.pips"] + dice["other.pips"]


def test_entities_share_meshes_but_no_state(library):
    one, other = library.spawn("freighter", seed=7), library.spawn("freighter", seed=7)
    one["alert"] = 1
    one.update(1)
    assert one.parts["gun"].instance.model is other.parts["gun"].instance.model
    assert one.parts["pod1"].instance.model is library.model("pod.x")
    assert other["alert"] == 0 and place(other.parts["gun"], "Barrel") == (0, 6, 0)


def test_the_collision_mesh_follows_the_visible_one_and_is_not_drawn(ship):
    ship["alert"] = 1
    ship.update(1)
    [triangle] = ship.collision_triangles()
    assert sorted(np.round(triangle, 4).tolist()) == [[0, 8, 0], [0, 9, 0], [1, 8, 0]]
    assert len(ship.instance.walk()) == 4 and ship.parts["hull"].collision_triangles().shape == (0, 3, 3)


def test_writing_to_collision_triangles_changes_no_entity(ship):
    before = ship.collision_triangles().copy()
    for holder in (ship, ship.parts["gun"]):
        holder.collision_triangles()[:] = 99
    assert len(before) and np.array_equal(ship.collision_triangles(), before)


def test_a_clip_whose_bones_are_missing_is_reported_once_and_moves_nothing(kit, caplog):
    library = kit("""Model "stump" { parent = "turret", mesh = "stump.x" }
        Model "regrown" { parent = "stump", mesh = "heavy_a.x" }
        Object "stump" { parts = { "stump" } }
        Object "regrown" { parts = { "regrown" } }""")
    stump, regrown = library.spawn("stump"), library.spawn("regrown")
    resting = stump.collision_triangles()
    for entity in (stump, regrown, library.spawn("stump")):
        entity.parts[entity.name].call("deploy", 1)
        entity.update(1)
    assert np.array_equal(stump.collision_triangles(), resting) and not stump.instance.clip_names
    assert place(regrown.parts["regrown"], "Barrel") == (0, 3, 0)
    assert (
        len(warnings(caplog)) == 3 and "'Deploy' cannot play: stump.x lacks 'Barrel'" in warnings(caplog)[0]
    )
    assert faults(library) == [("clip-not-inherited", "test.lua", 1)] * 3


def test_a_meshs_own_clip_goes_before_an_inherited_one(kit):
    gun = kit(
        'Model "tall" { parent = "turret", mesh = "tall.x" }',
        tall_x=x_file(GUN, slide("Deploy", "Barrel", 1, 9)),
    ).catalog.preview("tall")
    gun.parts["tall"].call("deploy", 1)
    gun.update(1)
    assert place(gun.parts["tall"], "Barrel") == (0, 9, 0)
    assert gun.instance.clip_names == ("Deploy", "Bob", "Stow")


def test_attaching_asks_for_flags_and_they_persist(kit):
    library = kit('Object "lone" { parts = { "hull" } }')
    lone = library.spawn("lone")
    with pytest.raises(SprueError, match=r"flag-needed.*'armour' is in parts 'hull' and 'turret'"):
        lone.attach("turret", at="hull.Mount1")
    lone.attach("turret", at="hull.Mount1", flags={"armour": "sum"})
    assert (lone["armour"], lone["traverse_speed"]) == (60.0, 40.0)
    lone.detach("turret")
    assert lone.items() == [("armour", 50.0)]
    lone = library.restore(lone.save())
    lone.attach("heavy_turret", at="hull.Mount1")
    assert lone["armour"] == 80.0


def test_detaching_takes_what_hangs_from_the_part(ship):
    ship.attach("pod", at="pod1.Hook", name="trailer")
    pod1 = ship.parts["pod1"]
    ship.detach("pod1")
    ship.detach("pod2")
    assert list(ship.parts) == ["hull", "gun"] and len(ship.instance.walk()) == 2
    assert repr(ship["cargo_capacity"]) == "0"
    with pytest.raises(SprueError, match="detached"):
        pod1["cargo_capacity"] = 1
    for name, words in [("hull", "carries the rest"), ("gnu", "did you mean 'gun'"), ([], "no part")]:
        with pytest.raises(SprueError, match=words):
            ship.detach(name)


def test_a_failed_attach_changes_nothing(kit):
    ship = kit("""Model "wordy" { data = { armour = "thick", label = "x" } }
        Model "saboteur" { mesh = "pod.x", data = { cargo_capacity = 1, novel = 1 }, on_spawn = function(self)
          local entity = self:entity()
          entity:watch("alert", function() error("left behind") end)
          entity:set("label", "Wreck") entity:set("pod1.cargo_capacity", math.random(9))
          local gun = entity:part("gun")
          gun:deploy(1) gun:turn_joint("Base", Vector(0, 1, 0), 90) gun:set_variant(3 - gun:variant())
          error("boom")
        end }""").spawn("freighter")
    before, posed, heard = ship.save(), poses(ship), []
    for path in ("label", "cargo_capacity"):
        ship.watch(path, heard.append)
    for model, options, words in [
        ("pdo", {}, "did you mean 'pod'"),
        ("pod", {"at": "hull.Bay9"}, "no joint 'Bay9'"),
        ("pod", {"at": "hul.Bay3"}, "did you mean 'hull'"),
        ("pod", {"at": 3}, "a place is text"),
        ("pod", {"name": "gun"}, "already"),
        ("pod", {"name": "a.b"}, "without a dot"),
        ("pod", {"flags": {"cargo_capacity": "Average"}}, "flags persist"),
        ("pod", {"flags": {"cargo_capacity": "Total"}}, "not a flag"),
        ("pod", {"flags": {"cargo": "Sum"}}, "no attribute 'cargo'"),
        ("pod", {"flags": "Sum"}, "must map"),
        ("pod", {"flags": {"label": "Sum"}}, "takes Override"),
        ("turret", {}, "flag-needed"),
        ("wordy", {}, "type-mismatch"),
        ("saboteur", {"at": "hull.Bay3"}, "test.lua:8: .*boom"),
    ]:
        with pytest.raises(SprueError, match=words):
            ship.attach(model, **options)
        assert ship.save() == before and len(ship.instance.walk()) == 4
    ship.update(1)
    assert np.allclose(poses(ship), posed) and not heard
    ship["alert"] = 1


def test_parts_stop_at_the_limit_on_depth(ship):
    ship.attach("pod", at="hull.Bay3", name="1")
    for depth in range(2, 65):
        ship.attach("pod", at=f"{depth - 1}.Hook", name=str(depth))
    assert place(ship.parts["64"], "Hook") == (30, -128, 0)
    with pytest.raises(SprueError, match="limit of 64"):
        ship.attach("pod", at="64.Hook")


def test_an_object_may_have_no_parts_at_first(kit):
    library = kit('Object "empty" { data = { cargo_capacity = Sum(1) } }')
    empty = library.spawn("empty")
    empty.position = (1, 0, 0)
    empty.attach("pod")
    again = library.restore(empty.save())
    assert again["cargo_capacity"] == 26 and place(again.parts["pod"], "Hook") == (1, -2, 0)


@needs_shared
def test_real_meshes_inherit_clips_and_carry_parts(kit):
    """A character with its clips stripped moves as the one that it inherits them from."""
    data = (CORPUS / "kaykit/characters/Knight.glb").read_bytes()
    knight = sprue.read_asset(CORPUS / "kaykit/characters/Knight.glb")
    library = kit(
        """Model "knight" { mesh = "knight.glb" }
        Model "squire" { parent = "knight", mesh = "squire.glb" }
        Object "squire" { parts = { "squire", { "pod", at = "squire.handslot.r" } },
          on_spawn = function(entity) entity:part("squire"):play("Walking_A", { fade = 0 }) end }""",
        knight_glb=data,
        squire_glb=write_glb(replace(knight, clips={})),
    )
    squire = library.spawn("squire")
    squire.update(0.4)
    expected = knight.clips["Walking_A"].pose(knight.skeleton, [0.4])[0, knight.skeleton.index["handslot.r"]]
    assert np.allclose(squire.parts["pod"].instance.joint("Pod"), expected, atol=5e-3)

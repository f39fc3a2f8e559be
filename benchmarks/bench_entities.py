"""What an Entity costs beyond its instances, and what a read costs at any depth of inheritance."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import sprue
from benchmarks.harness import Result, race
from sprue.demo import write_project

FLEET = 10_000
DEPTH = 1_000
READS = 2_000
BATTERY = """
Model "ready_gun" { mesh = "ships/art/turret.x", on_spawn = function(self) self:play("Deploy") end }
local guns = {}
for i = 1, 10 do guns[i] = { "ready_gun", name = "gun" .. i, at = i > 1 and "gun1.Base" or nil } end
Object "battery" { parts = guns }
"""
LINEAGE = f"""
Model "level0" {{ data = {{ armour = 7.0 }} }}
for level = 1, {DEPTH} do
  Model("level" .. level) {{ parent = "level" .. (level - 1), data = {{ ["extra" .. level] = level }} }}
end
Object "shallow" {{ parts = {{ {{ "level0", name = "body" }} }} }}
Object "deep" {{ parts = {{ {{ "level{DEPTH}", name = "body" }} }} }}
"""


def spawning(library: sprue.Library) -> Result:
    """Time the freighter, which has variants, a random value, five totals, five watches and an `on_spawn`."""
    meshes = [part.mesh for part in library.spawn("freighter", seed=7).parts.values()]
    assert len(meshes) == 10 and [library.instance(mesh).model.path for mesh in meshes] == meshes
    spawned, made = race(
        lambda: library.spawn("freighter", seed=7),
        lambda: [library.instance(mesh) for mesh in meshes],
        rounds=400,
        calls=5,
    )
    detail = f"{spawned * 1e6:.0f} µs against {made * 1e6:.0f} µs"
    return Result("Spawning a ten-part Entity", spawned / made, "the cost of its instances", detail)


def scripting(library: sprue.Library) -> Result:
    """Time the slowest kind of spawn, in which every part has a script of its own."""
    mesh = library.spawn("battery").parts["gun1"].mesh
    assert [part.clip for part in library.spawn("battery").instance.walk()] == ["Deploy"] * 10
    spawned, made = race(
        lambda: library.spawn("battery"),
        lambda: [library.instance(mesh).play_clip("Deploy", once=True) for _ in range(10)],
        rounds=400,
        calls=3,
    )
    work = "Spawning ten parts whose `on_spawn` each play a clip"
    detail = f"{spawned * 1e6:.0f} µs against {made * 1e6:.0f} µs"
    return Result(work, spawned / made, "the cost of its playing instances", detail)


def sharing(library: sprue.Library) -> Result:
    sandbox = library.catalog.registry.sandbox
    before = sandbox.bytes_used
    fleet = [library.spawn("freighter", seed=seed) for seed in range(FLEET)]
    assert all(ship.registry.sandbox is sandbox for ship in fleet)
    parts = [part for ship in fleet for part in ship.parts.values()]
    loaded, files = {id(part.instance.model.mesh) for part in parts}, {part.mesh for part in parts}
    lua = (sandbox.bytes_used - before) / FLEET
    detail = f"{len(parts):,} parts on {len(loaded)} meshes; one Lua state, {lua:,.0f} bytes for each Entity"
    return Result(f"{FLEET:,} Entities", len(loaded) / len(files), "copies of each mesh", detail)


def reading(library: sprue.Library) -> Result:
    deep, shallow = (library.spawn(name).parts["body"] for name in ("deep", "shallow"))
    assert deep["armour"] == shallow["armour"] == 7.0
    far, near = race(lambda: deep["armour"], lambda: shallow["armour"], rounds=100, calls=READS)
    detail = f"{far * 1e9:.0f} ns against {near * 1e9:.0f} ns"
    work = f"Reading an attribute inherited through {DEPTH:,} Models"
    return Result(work, far / near, "the cost of a Model's own", detail)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        root = write_project(Path(folder))
        (root / "bench.lua").write_text(BATTERY + LINEAGE)
        library = sprue.open(root)
        yield spawning(library)
        yield scripting(library)
        yield reading(library)
        yield sharing(library)

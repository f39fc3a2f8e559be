"""The whole frame of a crowd or a fleet: placing, posing, and the palettes and draws that an engine takes."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import sprue
from benchmarks import kits, rigs
from benchmarks.baseline import speed, versions
from benchmarks.bench_crowd import MEMBERS, STEP, blending, frames, peer_of
from benchmarks.harness import Result, peak_memory, race
from sprue.demo import write_project

CROWD = 10_000
KNIGHT = {"outfit": "knight", "hat": "helmet", "weapon": "sword"}
RELEASE_1 = "63b420e"
CALLS = 10
"""Frames in each round. They follow each other, as a game's do."""


def foxes(library: sprue.Library, count: int, outfits: int) -> sprue.Crowd:
    """Walking foxes in 256 outfits or in 1,000, which are dealt out at random; or all as knights."""
    sizes = {1: (), 256: (4, 4, 4, 4), 1000: (5, 5, 5, 4, 2)}[outfits]
    picks = np.unravel_index(np.random.default_rng(0).permutation(count) % outfits, sizes) if sizes else ()
    names = ("outfit", "hat", "weapon", "fur", "offhand")
    firsts = (1, 1, 1, 0, 0) if outfits == 256 else (0,) * 5
    layers = {name: pick + first for name, first, pick in zip(names, firsts, picks, strict=False)}
    crowd = library.crowd("hero.fo3d", count, layers or KNIGHT)
    crowd.play("Unarmed", "Walk", phase=np.random.default_rng(0).random(count), fade=0)
    return crowd


def whole_frame(crowd: sprue.Crowd, camera: sprue.Frustum | None = None) -> Callable[[], sprue.Frame]:
    """Return a call that places, updates and frames a crowd, and reads what changes in each draw."""
    rng, side = np.random.default_rng(0), len(crowd) ** 0.5
    positions = rng.uniform(-side, side, (len(crowd), 3)) * (1, 0, 1)
    facings = rng.uniform(0, 360, len(crowd))

    def run() -> sprue.Frame:
        crowd.place(positions, facing=facings)
        crowd.update(STEP)
        frame = crowd.frame(camera)
        assert sum(len(draw.palette_starts) + draw.morph_weights.size for draw in frame.draws) >= len(
            frame.ids
        )
        return frame

    for _ in range(CALLS):
        run()
    return run


def dressed_foxes(library: sprue.Library) -> Iterator[Result]:
    many, one = foxes(library, CROWD, 256), foxes(library, CROWD, 1)
    plain = whole_frame(many)
    ours, update = race(plain, partial(one.update, STEP), rounds=30, calls=CALLS)
    work = f"{CROWD:,} foxes in 256 outfits: `place`, `update` and `frame`"
    detail = f"{_ms(ours)} against {_ms(update)}; {len(plain().draws)} draws"
    yield Result(work, ours / update, "the time of `update` in one outfit", detail)

    triangles = plain().triangle_count
    seen = whole_frame(many, sprue.Frustum.perspective((0, 12, 100), (0, 0, 60)))
    (culled,), frame = race(seen, rounds=30, calls=CALLS), seen()
    detail = (
        f"{_ms(culled)}; {len(frame.ids):,} in view, {frame.triangle_count / triangles:.0%} of all triangles"
    )
    yield Result(
        "the same with a 1080p camera at the crowd's edge", culled / ours, "the time without", detail
    )

    large = foxes(library, 10 * CROWD, 256)
    (single,), large.threads = race(run := whole_frame(large), calls=CALLS), 2
    detail = f"{_ms(single)}; {_ms(race(run, calls=CALLS)[0])} on two threads"
    yield Result(
        f"{10 * CROWD:,} of those foxes", single / ours / 10, f"the time per member of {CROWD:,}", detail
    )


def against_panda() -> Result:
    with rigs.synthetic() as rig:
        crowd, times = blending(rig, MEMBERS)
        actors, run = peer_of(rig, crowd.matrices, times), whole_frame(crowd)
        ours, theirs = race(lambda: [run() for _ in range(50)], frames(actors.update, 1), rounds=30)
    work = f"the whole frame of {MEMBERS:,} × {rig.name}, two clips blended"
    return Result(
        work, theirs / ours * 50, "faster than Panda3D poses them", f"{_ms(ours / 50)} against {_ms(theirs)}"
    )


def after_adding(library: sprue.Library) -> Result:
    crowd, usual, after = foxes(library, CROWD, 1000), [], []

    def timed() -> float:
        start = time.perf_counter()
        crowd.update(STEP)
        crowd.frame()
        return time.perf_counter() - start

    for _ in range(30):
        usual.append([timed() for _ in range(4)][-1])
        crowd.add(1, KNIGHT)
        after.append(timed())
    ours, theirs = float(np.median(after)), float(np.median(usual))
    work = f"the frame after `add(1)`, with 1,000 outfits on {CROWD:,} foxes"
    return Result(work, ours / theirs, "the time of any other", f"medians of {_ms(ours)} and {_ms(theirs)}")


def all_different(root: Path) -> list[Result]:
    """Runs in a process of its own, whose peak memory is then that of this work."""
    library, rng, layers = sprue.open(root), np.random.default_rng(0), range(1, kits.LAYERS + 1)
    start = time.perf_counter()
    library.crowd("hero0.fo3d", 10, dict.fromkeys(layers, range(1, 11)))
    loading, values = time.perf_counter() - start, rng.integers(1, 11, (kits.LAYERS, CROWD))
    assert len(np.unique(values, axis=1).T) == CROWD
    start = time.perf_counter()
    many = library.crowd("hero0.fo3d", CROWD, dict(zip(layers, values, strict=True)))
    adding = time.perf_counter() - start
    many.play(1, 1000, phase=rng.random(CROWD), fade=0)
    start = time.perf_counter()
    draws = len(many.frame().draws)
    first, run = time.perf_counter() - start, whole_frame(many)
    memory, one = peak_memory(), library.crowd("hero0.fo3d", CROWD, dict.fromkeys(layers, 1))
    one.play(1, 1000, phase=rng.random(CROWD), fade=0)
    ours, theirs = race(run, whole_frame(one), rounds=20, calls=CALLS)
    work = f"{CROWD:,} members, each in {kits.LAYERS} of 200 parts and all different"
    detail = f"{_ms(ours)} against {_ms(theirs)}; {draws} draws; a peak of {memory / 1e6:.0f} MB"
    added = f"{adding / CROWD * 1e6:.0f} µs each; their first frame takes {first:.1f} s"
    return [
        Result(work, ours / theirs, "the whole frame in one outfit", detail),
        Result("adding them in one call", adding / loading, "the time of first loading the parts", added),
    ]


def entities(library: sprue.Library) -> Iterator[Result]:
    ships, rng = [library.spawn("freighter", seed) for seed in range(CROWD)], np.random.default_rng(0)
    fleet = library.fleet(ships)
    positions = rng.normal(0, 100, (CROWD, 3))
    turns = rng.normal(size=(CROWD, 4))
    rows = sum(len(ship.parts) for ship in ships)
    crowd, places = library.crowd("ships/art/engine.glb", rows), rng.normal(0, 100, (rows, 3))
    crowd.play_clip(crowd.model.clip_names[0], phase=rng.random(rows), fade=0)

    def together() -> None:
        fleet.place(positions, turns)
        fleet.update(STEP)

    ours, theirs, framed = race(
        together, lambda: (crowd.place(places), crowd.update(STEP)), fleet.frame, rounds=30
    )
    work, detail = f"{CROWD:,} ten-part Entities, moved and updated", f"{_ms(ours)} against {_ms(theirs)}"
    yield Result(work, ours / theirs, f"the time of a crowd of {rows:,} of their engines", detail)
    yield Result(
        "their `frame`", framed / ours, "that time", f"{_ms(framed)}; {len(fleet.frame().draws)} draws"
    )


def against_release_1(folder: Path) -> Iterator[Result]:
    works = {
        "crowd-update-1000": "`Crowd.update`: 1,000 × 64 joints, two clips blended",
        "crowd-skin": "`Crowd.skin`",
    }
    for name, was, now in speed.best_times([*works], *versions.unpack(RELEASE_1, folder), seconds=6):
        yield Result(works[name], was / now, "the speed of release 1", f"{_ms(now)} against {_ms(was)}")


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        library = sprue.open(write_project(Path(folder, "demo")))
        yield from dressed_foxes(library)
        yield against_panda()
        yield after_adding(library)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield from process.submit(all_different, kits.write_kit(Path(folder, "kit"), 200, 2)).result()
        yield from entities(library)
        yield from against_release_1(Path(folder))

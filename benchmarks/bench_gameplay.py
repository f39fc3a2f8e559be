"""Blend spaces, masked tracks, IK and root motion for a crowd, beside two plain clips in the same run."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np

import sprue
from benchmarks import rigs
from benchmarks.bench_crowd import MEMBERS, ROUNDS, STEP, blending, frames
from benchmarks.harness import Result, race
from sprue.runtime import Crowd

LINE = {"clip0": 0.0, "clip1": 1.4, "clip2": 4.0}
PLANE = {"clip0": (0, 0), "clip1": (0, 1), "clip2": (1, 0), "clip3": (-1, 0), "clip4": (0, -1)}
ATTACK = "clip5"
CALLS = 20


def limbs(crowd: Crowd) -> tuple[str, str, list[str], list[str]]:
    """Return a spine that carries half of the rig, a head, the two joints above that, and two feet."""
    rig = crowd.model.rig
    sizes, depths = [rig.subtree(j).sum() for j in range(len(rig))], [*map(len, rig.paths)]
    spine = min(range(1, len(rig)), key=lambda joint: abs(sizes[joint] - rigs.JOINTS / 2))
    tips = [joint for joint in range(1, len(rig)) if sizes[joint] == 1 and depths[joint] > 3]
    head = max(tips, key=depths.__getitem__)
    return rig.names[spine], rig.names[head], [*rig.paths[head][-3:-1]], [rig.names[j] for j in tips[:2]]


class Scene:
    """A crowd in a blend space with a masked attack, which aims a head and reaches with two feet."""

    def __init__(self, rig: rigs.Rig, space: dict) -> None:
        crowd, rng = rig.library.crowd(rig.path, MEMBERS), np.random.default_rng(2)
        self.crowd, self.space = crowd, space
        spine, self.head, self.neck, self.feet = limbs(crowd)
        self.at = rng.uniform(0, 4, MEMBERS) if space is LINE else rng.uniform(-0.5, 0.5, (MEMBERS, 2))
        crowd.blend(space, self.at, phase=rng.random(MEMBERS))
        crowd.play_clip(ATTACK, track=1, mask=spine, phase=rng.random(MEMBERS), fade=0)
        self.points = rng.normal(size=(MEMBERS, 3))
        self.aim()
        for foot in self.feet:
            crowd.reach(foot, crowd.joint(foot)[:, :3, 3] + rng.normal(0, 0.03, (MEMBERS, 3)))
        crowd.update(STEP)

    def blend(self) -> None:
        self.crowd.blend(self.space, self.at)

    def aim(self) -> None:
        self.crowd.aim(self.head, self.points, chain=self.neck, limit=90)


def repeated(call: Callable[[], object]) -> Callable[[], None]:
    return frames(lambda _: call(), CALLS)


def gameplay(rig: rigs.Rig) -> Iterator[Result]:
    plain, line, plane = blending(rig, MEMBERS)[0], Scene(rig, LINE), Scene(rig, PLANE)
    updates = (frames(crowd.update, CALLS) for crowd in (plain, line.crowd, plane.crowd))
    calls = map(repeated, (line.blend, plane.blend, line.aim))
    two, *times = (seconds / CALLS for seconds in race(*updates, *calls, rounds=ROUNDS))
    works = (
        f"{MEMBERS:,} × {rig.name}: a 1D blend space, a masked attack, a three-joint aim, two reaches",
        "the same with a 2D blend space",
        "`Crowd.blend` with an array, in 1D",
        "the same in 2D",
        "`Crowd.aim` with an array",
    )
    for work, seconds in zip(works, times, strict=True):
        detail = f"{seconds * 1e3:.3f} ms against {two * 1e3:.2f} ms"
        yield Result(work, seconds / two, "the time of an `update` of two clips", detail)


def root_motion() -> Result:
    with rigs.synthetic(3, stride=1.0) as rig:
        still, moving = (rig.library.crowd(rig.path, MEMBERS) for _ in range(2))
        moving.root_motion, rng = True, np.random.default_rng(3)
        for crowd in still, moving:
            crowd.blend(LINE, rng.uniform(0, 4, MEMBERS), phase=rng.random(MEMBERS))
        without, with_it = race(frames(still.update, CALLS), frames(moving.update, CALLS), rounds=ROUNDS)
    assert np.allclose(moving.positions()[:, 2], ROUNDS * CALLS * STEP, rtol=0.05)
    detail = f"{with_it / CALLS * 1e3:.2f} ms against {without / CALLS * 1e3:.2f} ms"
    return Result("a blend space with root motion", with_it / without, "the time without it", detail)


def repeating(rig: rigs.Rig) -> Result:
    """Four layers of ten values each make 10,000 outfits."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rig.glb").write_bytes(rig.library.resources.tree.read(rig.path))
        Path(folder, "sprue.toml").write_text(f"[limits]\nbones = {rigs.JOINTS}\n")
        Path(folder, "gem.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        slots = product(range(1, 5), range(1, 11))
        links = (
            f"Layer {layer} Value {value} Attach gem.obj Link joint{layer * value}" for layer, value in slots
        )
        Path(folder, "hero.fo3d").write_text("\n".join(["Model rig.glb", "Anim 1 3 ModelFile clip0", *links]))
        crowd = sprue.open(folder).crowd("hero.fo3d", 0)
        for values in product(range(1, 11), repeat=4):
            crowd.add(1, dict(enumerate(values, 1)))
        crowd.play(1, 3)
        update, play = race(lambda: crowd.update(STEP), lambda: crowd.play(1, 3), rounds=ROUNDS)
    work = f"repeating the running `play` for {len(crowd):,} members, all dressed differently"
    return Result(
        work,
        play / update,
        "the time of their `update`",
        f"{play * 1e3:.2f} ms against {update * 1e3:.1f} ms",
    )


def run() -> Iterator[Result]:
    with rigs.synthetic(6) as rig:
        yield from gameplay(rig)
        yield root_motion()
        yield repeating(rig)

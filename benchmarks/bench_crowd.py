"""Crowds and single instances beside Panda3D's actors, and skinning beside NumPy."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import rigs
from benchmarks.harness import Result, race
from benchmarks.panda_actors import Actors
from sprue.runtime import Crowd

MEMBERS = 1000
ROUNDS = 50
STEP = 1 / 60
FADE = 1e6
"""Seconds. Half way through so long a fade, two clips stay evenly blended while they are timed."""


def blending(
    rig: rigs.Rig, count: int, names: list[tuple[str, str]] | None = None
) -> tuple[Crowd, np.ndarray]:
    """A crowd whose members each blend two clips at phases of their own, and their (n, 2) times."""
    crowd, rng = rig.library.crowd(rig.path, count), np.random.default_rng(1)
    names, phases = names or [rig.clips], rng.uniform(0, 0.9, (2, count))
    pairs = rng.permutation(count) % len(names)
    times = np.zeros((count, 2))
    for number, pair in enumerate(names):
        which = np.flatnonzero(pairs == number)
        for track, name in enumerate(pair):
            duration = crowd.model.clips[crowd.model.clip_named(name)].duration
            # By the middle of the fade the old track has run for 3/8 of it, and the new one for 1/2.
            start = (phases[track, which] - (3 + track) / 8 * FADE / duration) % 1
            crowd.play_clip(name, which=which, phase=start, fade=FADE * track)
            times[which, track] = phases[track, which] * duration
    crowd.update(FADE / 2 / rig.library.instance(rig.path).rate)
    return crowd, times


def peer_of(rig: rigs.Rig, matrices: np.ndarray, times: np.ndarray) -> Actors:
    """Actors that are checked to stand as our members do, in the space of the root."""
    actors = Actors(rig.library.model(rig.path), rig.clips, len(times))
    actors.loop(times)
    actors.update(0)
    ours = (np.linalg.inv(matrices[:, :1]) @ matrices[:, actors.joints])[..., :3, 3]
    theirs = np.array([actors.positions(actor) for actor in range(len(times))])
    error = np.abs(ours - theirs).max((1, 2)) / np.linalg.norm(np.ptp(ours, axis=(0, 1)))
    assert error.max() < 1e-3, f"Panda3D poses {rig.name} differently, by {error.max():.2g} of the diagonal"
    return actors


def frames(update: Callable[[float], object], count: int) -> Callable[[], None]:
    def run() -> None:
        for _ in range(count):
            update(STEP)

    return run


def against_panda(rig: rigs.Rig) -> Result:
    crowd, times = blending(rig, MEMBERS)
    actors = peer_of(rig, crowd.matrices, times)
    ours, theirs = race(frames(crowd.update, 50), frames(actors.update, 1), rounds=ROUNDS)
    work = f"`Crowd.update`: {MEMBERS:,} × {rig.name}, two clips blended"
    detail = f"{ours / 50 * 1e3:.2f} ms against {theirs * 1e3:.0f} ms"
    return Result(work, theirs / ours * 50, "faster than Panda3D", detail)


def one_instance(rig: rigs.Rig) -> Result:
    hero = rig.library.instance(rig.path)
    hero.play_clip(rig.clips[0], phase=0.25)
    hero.play_clip(rig.clips[1], phase=0.5, fade=FADE)
    hero.update(FADE / 2)
    actor = peer_of(rig, hero.matrices[None], np.array([[0.25, 0.5]]))
    ours, theirs = race(partial(hero.update, STEP), partial(actor.update, STEP), rounds=ROUNDS, calls=500)
    detail = f"{ours * 1e6:.1f} µs against {theirs * 1e6:.0f} µs"
    return Result(f"one `Instance.update`, {rig.name}", theirs / ours, "faster than Panda3D", detail)


def ten_times_the_members(rig: rigs.Rig) -> Result:
    small, large = (blending(rig, count)[0] for count in (MEMBERS, 10 * MEMBERS))
    few, many = race(frames(small.update, 30), frames(large.update, 3), rounds=ROUNDS)
    work, detail = f"{10 * MEMBERS:,} members", f"{many / 3 * 1e3:.1f} ms"
    return Result(work, many / few, f"the time per member of {MEMBERS:,}", detail)


def two_threads(rig: rigs.Rig, count: int) -> Result:
    plain, threaded, calls = blending(rig, count)[0], blending(rig, count)[0], 20 * MEMBERS // count
    threaded.threads = 2
    # Turns are long, because a virtual machine takes a while to find a free core for one that was idle.
    turns = [
        [race(frames(each.update, calls), rounds=200)[0] for each in (plain, threaded)] for _ in range(3)
    ]
    one, two = np.min(turns, 0)
    assert np.array_equal(plain.matrices, threaded.matrices)
    detail = f"{two / calls * 1e3:.2f} ms against {one / calls * 1e3:.2f} ms"
    return Result(f"{count:,} members on two threads", one / two, "faster than on one", detail)


def many_clips() -> Result:
    with rigs.synthetic(256) as rig:
        names = [(f"clip{k}", f"clip{(k + 128) % 256}") for k in range(256)]
        two, many = (frames(blending(rig, MEMBERS, pairs)[0].update, 30) for pairs in (None, names))
        few, all_of_them = race(two, many, rounds=ROUNDS)
    detail = f"{all_of_them / 30 * 1e3:.2f} ms"
    return Result("the same with 256 clips", all_of_them / few, "the time of two clips", detail)


def skinning(rig: rigs.Rig) -> Result:
    crowd = blending(rig, 100)[0]
    (batch,) = crowd.groups[0].batches
    points = np.pad(batch.bind_positions, ((0, 0), (0, 1)), constant_values=1)

    def with_numpy() -> np.ndarray:
        palettes = batch.palettes[:, :, :3].reshape(len(crowd), -1, 12)
        blended = np.einsum("vk,nvkm->nvm", batch.weights, palettes[:, batch.joint_indices])
        return np.einsum("nvij,vj->nvi", blended.reshape(len(crowd), -1, 3, 4), points)

    np.testing.assert_allclose(crowd.skin(), with_numpy(), atol=1e-4)
    ours, theirs = (seconds / len(crowd) / len(points) * 1e9 for seconds in race(crowd.skin, with_numpy))
    detail = f"{ours:.1f} ns a vertex against {theirs:.0f}"
    return Result("`Crowd.skin`, four weights", theirs / ours, "faster than batched NumPy", detail)


def run() -> Iterator[Result]:
    with rigs.synthetic() as rig:
        yield against_panda(rig)
        yield many_clips()
        yield ten_times_the_members(rig)
        yield two_threads(rig, MEMBERS)
        yield two_threads(rig, 10 * MEMBERS)
        yield skinning(rig)
        yield one_instance(rig)
    for rig in rigs.real():
        yield against_panda(rig)

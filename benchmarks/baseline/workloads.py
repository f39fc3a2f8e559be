"""The work that is timed, through the promised API and commands alone.

Each version runs this module in a process of its own, in a folder that holds the inputs. For each name on
standard input it runs one trial of that workload, and prints the seconds. A workload's function sets it up,
and returns the trial.
"""

import gc
import io
import itertools
import logging
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np

import sprue
from benchmarks.harness import CORPUS, POWER_ARMOUR
from sprue.playback import choose_default_animation, phase_for_instance

Trial = Callable[[], float]
"""Does the work, and returns the seconds for one unit of it."""

_STEP = 1 / 60
_FADE = 1e6
"""Seconds. Half way through so long a fade, two clips stay evenly blended while they are timed."""
_KNIGHT = {"outfit": "knight", "hat": "helmet", "weapon": "sword"}
_LOOK = "demo/hero.fo3d --layer=outfit=knight --layer=hat=helmet --layer=weapon=sword --anim=Unarmed:Walk"
_LEGACY = "--dialect=legacy --enums=enums.json"
_SHEETS = "sprites demo/hero.fo3d --layer=outfit=all --layer=hat=helmet,cap --layer=weapon=sword -o {new}"


def _timed(work: Callable[[], object], calls: int = 1) -> Trial:
    def trial() -> float:
        start = perf_counter()
        for _ in range(calls):
            work()
        return (perf_counter() - start) / calls

    return trial


def _in_turn(work: Callable[..., object], *arguments: object, calls: int) -> Trial:
    """Time `work` on each of the arguments in turn, since a request that repeats the last is ignored."""
    cycle = itertools.cycle(arguments)
    return _timed(lambda: work(next(cycle)), calls)


def _blending(count: int, clips: int = 2) -> sprue.Crowd:
    """Create a crowd of the 64-joint rig, whose members each blend two clips at phases of their own."""
    crowd, rng = sprue.open(f"rig{clips}").crowd("rig.glb", count), np.random.default_rng(1)
    for first in range(clips):
        which = crowd.ids[first::clips]
        crowd.play_clip(f"clip{first}", which=which, phase=rng.random(len(which)), fade=0)
        second = (first + clips // 2) % clips
        crowd.play_clip(f"clip{second}", which=which, phase=rng.random(len(which)), fade=_FADE)
    crowd.update(_FADE / 2)
    return crowd


def _crowd_update(count: int, clips: int = 2, threads: int = 1) -> Trial:
    crowd = _blending(count, clips)
    crowd.threads = threads
    return _timed(partial(crowd.update, _STEP), 5)


def _foxes() -> sprue.Crowd:
    crowd = sprue.open("demo").crowd("hero.fo3d", 1000, _KNIGHT)
    crowd.play("Unarmed", "Walk", phase=np.random.default_rng(1).random(1000))
    return crowd


def _crowd_add() -> Trial:
    crowd = _foxes()
    return _timed(lambda: crowd.remove(crowd.add(100, _KNIGHT)), 3)


def _instance_update() -> Trial:
    hero = sprue.open("rig2").instance("rig.glb")
    hero.play_clip("clip0", phase=0.25)
    hero.play_clip("clip1", phase=0.5, fade=_FADE)
    hero.update(_FADE / 2)
    return _timed(partial(hero.update, _STEP), 500)


def _fox() -> sprue.Instance:
    hero = sprue.open("demo").instance("hero.fo3d", _KNIGHT)
    hero.play("Unarmed", "Walk")
    return hero


def _outfit(*, first: bool) -> Trial:
    library = sprue.open("tla", "legacy", "enums.json")
    hero = library.instance("art/critters/VbMaleStrong.fo3d", POWER_ARMOUR)
    layers = POWER_ARMOUR | {29: 1}
    dress = _timed(lambda: (hero.set_layers(layers), hero.batches))

    def trial() -> float:
        if first:
            layers[29] += 1  # new values, even on an unused layer, must be composed
            library.set_atlas({})  # drops the batches that are kept, and leaves the meshes loaded
        hero.set_layers({})
        return dress()

    return trial


def _read(pattern: str) -> Trial:
    files = sorted(CORPUS.glob(pattern))
    assert files, pattern
    return _timed(lambda: [sprue.read_asset(file).triangle_count for file in files])


def _playback() -> Trial:
    clips, path = ["Attack", "FlyStand", "Run", "Stand", "Swim", "Walk"], "world/critter/birds/bird01.m2"
    return _timed(lambda: (phase_for_instance(path, 7), choose_default_animation(clips, path)), 500)


def _command(line: str, *, cold: bool = False) -> Trial:
    """Time a command in a new process. `{new}` is an empty folder, and `cold` empties the cache too."""

    def trial() -> float:
        with tempfile.TemporaryDirectory() as new, tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "sprue", *(word.format(new=new) for word in line.split())]
            environment = os.environ | ({"SPRUE_CACHE_DIR": cache} if cold else {})
            start = perf_counter()
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
            if result.returncode:
                raise RuntimeError(result.stdout + result.stderr)
            return perf_counter() - start

    return trial


def _command_here(line: str, edited: str = "") -> Trial:
    """Time a command in this process, and so without start-up. A line is first added to the `edited` file."""

    def trial() -> float:
        if edited:
            with Path("tla/art/critters", edited).open("a") as description:
                description.write("\nRoot RotY 5\n")
        thresholds, printed = gc.get_threshold(), io.StringIO()
        with patch.multiple(sys, argv=["sprue", *line.split()], stdout=printed, stderr=printed):
            start = perf_counter()
            try:
                runpy.run_module("sprue", run_name="__main__")
            except SystemExit as end:
                if end.code:
                    raise RuntimeError(printed.getvalue()) from None
            seconds = perf_counter() - start
        gc.set_threshold(*thresholds)  # the command changes both for its whole process
        logging.getLogger("sprue").handlers.clear()
        return seconds

    return trial


ON_THE_DEMO: dict[str, Callable[[], Trial]] = {
    "crowd-update-1000": lambda: _crowd_update(1000),
    "crowd-update-10000": lambda: _crowd_update(10_000),
    "crowd-update-256-clips": lambda: _crowd_update(1000, clips=256),
    "crowd-update-1000-two-threads": lambda: _crowd_update(1000, threads=2),
    "crowd-update-10000-two-threads": lambda: _crowd_update(10_000, threads=2),
    "crowd-update-dressed": lambda: _timed(partial(_foxes().update, _STEP), 5),
    "crowd-play": lambda: _in_turn(partial(_foxes().play, "Unarmed"), "Attack", "Walk", calls=10),
    "crowd-place": lambda: _timed(partial(_foxes().place, np.ones((1000, 3)), facing=np.arange(1000.0)), 20),
    "crowd-add": _crowd_add,
    "crowd-skin": lambda: _timed(_blending(100).skin, 5),
    "instance-update": _instance_update,
    "instance-update-dressed": lambda: _timed(partial(_fox().update, _STEP), 200),
    "instance-play": lambda: _in_turn(partial(_fox().play, "Unarmed"), "Attack", "Walk", calls=100),
    "instance-create": lambda: _timed(partial(sprue.open("demo").instance, "hero.fo3d", _KNIGHT), 30),
    "instance-set-layers": lambda: _in_turn(_fox().set_layers, {"outfit": "wizard"}, _KNIGHT, calls=30),
    "entity-spawn": lambda: _timed(partial(sprue.open("demo").spawn, "freighter", seed=7), 10),
    "entity-update": lambda: _timed(partial(sprue.open("demo").spawn("freighter").update, _STEP), 50),
    "entity-read": lambda: _timed(partial(sprue.open("demo").spawn("freighter").get, "bearing"), 2000),
    "playback": _playback,
    "help": lambda: _command("--help"),
    "render-command": lambda: _command(f"render {_LOOK} --size=256 -o {{new}}/hero.png"),
    "render-rasteriser": lambda: _command_here(f"render {_LOOK} -o hero.png"),
    "sprites-one-worker": lambda: _command(f"{_SHEETS} --fps=6 --workers=1"),
    "sprites-two-workers": lambda: _command(f"{_SHEETS} --workers=2"),
}
ON_THE_CORPUS: dict[str, Callable[[], Trial]] = {
    "sprites-ant": lambda: _command(f"sprites tla/art/critters/VbAnt.fo3d {_LEGACY} --workers=1 -o {{new}}"),
    "outfit-first": lambda: _outfit(first=True),
    "outfit-again": lambda: _outfit(first=False),
    "read-x": lambda: _read("tla/art/critters/*.[xX]"),
    "read-text-x": lambda: _read("x/*.X"),
    "read-glb": lambda: _read("kaykit/characters/Knight.glb"),
    "read-obj": lambda: _read("fbx/*.obj"),
    "read-fbx": lambda: _read("kaykit/fbx/shield_round.fbx"),
    "check-cold": lambda: _command(f"check tla {_LEGACY}", cold=True),
    "check-warm": lambda: _command(f"check tla {_LEGACY}"),
    "check-edited-description": lambda: _command_here(f"check tla {_LEGACY}", "VbDeathclaw.fo3d"),
    "check-edited-template": lambda: _command_here(f"check tla {_LEGACY}", "_VBHuman.fo3d"),
    "bake-cold": lambda: _command(f"bake tla {_LEGACY} -o {{new}}", cold=True),
    "bake-unchanged": lambda: _command_here(f"bake tla {_LEGACY} -o baked"),
    "bake-edited": lambda: _command_here(f"bake tla {_LEGACY} -o baked", "VbAnt.fo3d"),
}
WORKLOADS = ON_THE_DEMO | ON_THE_CORPUS


def _move_to_core(number: int) -> None:
    """Move to a core, where the system allows it, and stay free to use the others.

    Cores of a shared machine differ in speed, and a process tends to stay on one. So both versions try each.
    """
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[number % len(cores)]])
        os.sched_setaffinity(0, cores)


if __name__ == "__main__":
    for name, requests in itertools.groupby(sys.stdin):
        trial = WORKLOADS[name.strip()]()
        gc.collect()
        for number, _ in enumerate(requests):
            _move_to_core(number // 2)  # twice on each, so that the second finds its caches warm
            print(trial(), flush=True)

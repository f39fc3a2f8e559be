"""Default playback against the budget of its specification."""

from collections.abc import Iterator

from benchmarks.harness import Result, race
from sprue.playback import choose_default_animation, phase_for_instance

PAIRS = 20_000
BUDGET_SECONDS = 1.0
PATHS = ("world/tree.m2", "creature/fish/fish.m2", "world/critter/birds/bird01.m2")
CLIPS = ["Attack", "Death", "FlyStand", "Run", "Stand", "Swim", "Walk"]


def choose_all() -> None:
    for index in range(PAIRS):
        path = PATHS[index % len(PATHS)]
        phase_for_instance(path, index)
        choose_default_animation(CLIPS, path)


def run() -> Iterator[Result]:
    (seconds,) = race(choose_all, rounds=5)
    work = f"{PAIRS:,} phase-and-selection pairs"
    yield Result(work, BUDGET_SECONDS / seconds, "under the one-second budget", f"{seconds * 1000:.0f} ms")

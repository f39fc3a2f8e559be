"""Default playback beside the hash that its phases need."""

from collections.abc import Iterator

from benchmarks.harness import Result, race
from sprue.playback import choose_default_animation, phase_for_instance

PAIRS = 20_000
PATHS = ("world/tree.m2", "creature/fish/fish.m2", "world/critter/birds/bird01.m2")
CLIPS = ["Attack", "Death", "FlyStand", "Run", "Stand", "Swim", "Walk"]


def choose_all() -> None:
    for index in range(PAIRS):
        path = PATHS[index % len(PATHS)]
        phase_for_instance(path, index)
        choose_default_animation(CLIPS, path)


def hash_all() -> None:
    for index in range(PAIRS):
        value = 5381
        for letter in PATHS[index % len(PATHS)]:
            value = (value * 33 + ord(letter)) & 0xFFFFFFFF


def run() -> Iterator[Result]:
    ours, bare = race(choose_all, hash_all, rounds=5)
    work, detail = f"choosing {PAIRS:,} phases and clips", f"{ours * 1e3:.0f} ms against {bare * 1e3:.0f} ms"
    yield Result(work, ours / bare, "the time of a plain loop that only hashes their paths", detail)

"""Time the workloads with two versions, which take turns so that both meet the same noise."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import rigs
from benchmarks.baseline.versions import Version
from benchmarks.baseline.workloads import ON_THE_CORPUS
from benchmarks.harness import CORPUS

LIMIT = 1.10
"""The most time that the working tree may take, as a multiple of the old version's."""
_ROUNDS, _SECONDS = 3, 1.5
"""Each workload gets at least this many rounds, and this much time."""
_ATTEMPTS = 3
"""A workload that is over the limit gets its rounds up to this many times, since noise only adds time."""


def compare(names: list[str], old: Version, new: Version) -> list[str]:
    """Print a table of each workload's best times. Returns the names of those that are over the limit."""
    slower, skipped = [], [name for name in names if name in ON_THE_CORPUS and not CORPUS.is_dir()]
    print("\n| Workload | Before | Now | Ratio |\n|---|---|---|---|")
    for name, was, now in best_times([name for name in names if name not in skipped], old, new):
        slower += [name] * (now > LIMIT * was)
        verdict = " **slower**" * (name in slower)
        print(f"| {name} | {_duration(was)} | {_duration(now)} | {now / was:.2f}{verdict} |", flush=True)
    for name in skipped:
        print(f"| {name} | | | skipped, since ../shared/corpus is absent |")
    return slower


def best_times(
    names: list[str], old: Version, new: Version, seconds: float = _SECONDS
) -> Iterator[tuple[str, float, float]]:
    """Yield each workload's name with its best time in each version, after at least so many `seconds`."""
    _write_inputs(old, new)
    with _worker(old) as before, _worker(new) as after:
        for name in names:
            yield name, *_race(name, seconds, before, after)


def _write_inputs(old: Version, new: Version) -> None:
    """Give each version its own copy of the same inputs, since some workloads edit them."""
    inputs = old.results / "inputs"
    shutil.copytree(
        old.demo(), inputs / "demo", ignore=shutil.ignore_patterns("baked", "pictures", "cut.fo3d")
    )
    for clips in (2, 256):
        with rigs.synthetic(clips) as rig:
            shutil.copytree(rig.library.root, inputs / f"rig{clips}")
    if CORPUS.is_dir():
        critters = inputs / "tla/art/critters"
        critters.mkdir(parents=True)
        for file in (CORPUS / "tla/art/critters").iterdir():
            if not file.match("Vb*aleNormal.fo3d"):  # their meshes are missing, which is an error
                shutil.copyfile(file, critters / file.name)
        shutil.copyfile(CORPUS / "tla-enums.json", inputs / "enums.json")
    shutil.copytree(inputs, new.results / "inputs")


@contextmanager
def _worker(version: Version) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", "benchmarks.baseline.workloads"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=version.results / "inputs", env=version.environment, **pipes
    ) as process:
        yield process


def _race(name: str, seconds: float, *workers: subprocess.Popen[str]) -> tuple[float, float]:
    """Return each worker's best time. The first round also sets the workload up and warms its caches."""
    best = [_trial(name, worker) for worker in workers]
    for _ in range(_ATTEMPTS):
        rounds, end = 1, time.monotonic() + seconds
        while rounds < _ROUNDS or time.monotonic() < end:
            for index in (0, 1)[:: (-1) ** rounds]:
                best[index] = min(best[index], _trial(name, workers[index]))
            rounds += 1
        if best[1] <= LIMIT * best[0]:
            break
    return best[0], best[1]


def _trial(name: str, worker: subprocess.Popen[str]) -> float:
    print(name, file=worker.stdin, flush=True)
    return float(worker.stdout.readline() or sys.exit(f"the workload {name} failed, as shown above"))


def _duration(seconds: float) -> str:
    unit, scale = next((pair for pair in (("s", 1), ("ms", 1e3)) if seconds * pair[1] >= 1), ("µs", 1e6))
    return f"{seconds * scale:.3g} {unit}"

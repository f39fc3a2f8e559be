"""Timing, and the form of a result."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
POWER_ARMOUR = {1: 30, 3: 2, 4: 2, 5: 2, 6: 2, 7: 10, 12: 2}
"""The layer values that dress TLA's `VbMaleStrong.fo3d` in power armour."""


class Result(NamedTuple):
    """One row of a benchmark's table."""

    work: str
    ratio: float
    meaning: str
    """What the ratio compares, such as "faster than Panda3D"."""
    detail: str = ""
    """The measurements behind it."""


def race(*contenders: Callable[[], object], rounds: int = 7, calls: int = 1) -> list[float]:
    """Return each contender's best seconds per call. They take turns, so that all meet the same noise."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            for _ in range(calls):
                contender()
            best[index] = min(best[index], (time.perf_counter() - start) / calls)
    return best


def peak_memory() -> int:
    """Return this process's peak memory in bytes on Linux, and its present memory elsewhere."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    import psutil

    return int(psutil.Process().memory_info().rss)

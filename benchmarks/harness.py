"""Timing, and the form of a result."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


class Result(NamedTuple):
    """One ratio, with the target that it is held to."""

    work: str
    ratio: float
    meaning: str
    """What the ratio compares, such as "faster than Panda3D"."""
    detail: str = ""
    """The measurements behind it."""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"≥ {self.at_least:g}"
        return "" if self.at_most is None else f"≤ {self.at_most:g}"

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or float("inf"))


def race(*contenders: Callable[[], object], rounds: int = 7, calls: int = 1) -> list[float]:
    """The best seconds per call of each contender. They take turns, so that all meet the same noise."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            for _ in range(calls):
                contender()
            best[index] = min(best[index], (time.perf_counter() - start) / calls)
    return best

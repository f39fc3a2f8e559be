"""`sprue bake` on the TLA tree: a rebake beside a cold one, and how time and memory grow with the tree."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import CORPUS, Result, peak_memory
from sprue.api.bake import bake

GROWTH = 10
OPTIONS = "legacy", CORPUS / "tla-enums.json"
FAULTY = shutil.ignore_patterns("VbMaleNormal.fo3d", "VbFemaleNormal.fo3d")


def timed(source: Path) -> tuple[float, int, int]:
    """Seconds, models, and how many descriptions and meshes were baked anew."""
    start = time.perf_counter()
    outcome = bake(source, source.with_suffix(".out"), *OPTIONS)
    return time.perf_counter() - start, outcome.models, len(outcome.made)


def cold(source: Path) -> tuple[float, int, float]:
    """Seconds, models and the leading process's peak bytes, in a new process with a new cache."""
    environment = os.environ | {"SPRUE_CACHE_DIR": str(source.with_suffix(".cache"))}
    command = [sys.executable, "-m", __name__, str(source)]
    seconds, models, peak = subprocess.check_output(command, env=environment).split()
    return float(seconds), int(models), float(peak)


def rebakes(source: Path, cold_seconds: float) -> Iterator[Result]:
    with patch.dict(os.environ, SPRUE_CACHE_DIR=str(source.with_suffix(".cache"))):
        unchanged, _, made = min(timed(source) for _ in range(5))
        with (source / "art/critters/VbAnt.fo3d").open("a") as description:
            description.write("\nRoot RotY 5\n")
        edited, _, made_after_edit = timed(source)
    assert (made, made_after_edit) == (0, 1)
    for work, seconds in ("nothing changed", unchanged), ("one line changed", edited):
        detail = f"{seconds * 1e3:.0f} ms, against {cold_seconds:.1f} s"
        yield Result(f"TLA rebake, {work}", seconds / cold_seconds, "a cold bake's time", detail)


def run() -> Iterator[Result]:
    if not CORPUS.is_dir():
        return
    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder, "one"), Path(folder, "many")
        for place in (one, *(many / str(copy) for copy in range(GROWTH))):
            shutil.copytree(CORPUS / "tla", place, ignore=FAULTY, copy_function=shutil.copyfile)
        seconds, models, peak = cold(one)
        yield from rebakes(one, seconds)
        more_seconds, more_models, more_peak = cold(many)
    assert (models, more_models) == (44, 44 * GROWTH)
    work = f"cold bake of {GROWTH} TLA trees"
    detail = f"{more_seconds:.1f} s, against {seconds:.1f} s"
    yield Result(work, more_seconds / seconds, "the time of one", detail)
    detail = f"{more_peak / 1e6:.0f} MB, against {peak / 1e6:.0f} MB"
    yield Result(work, more_peak / peak, "the peak memory of one", detail)


if __name__ == "__main__":
    print(*timed(Path(sys.argv[1]))[:2], peak_memory())

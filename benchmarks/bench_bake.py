"""`sprue bake` on the TLA tree and on generated kits: rebakes beside cold bakes, and growth with size."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import kits
from benchmarks.harness import CORPUS, Result, peak_memory
from sprue.api.bake import bake

GROWTH = 10
OPTIONS = "legacy", CORPUS / "tla-enums.json"
WEARERS = {1: "one description", 4: "4 bodies that share a template"}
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


def command(source: Path, name: str = "first") -> float:
    """Seconds of `sprue bake`, start-up included. Each `name` has an output and a cache of its own."""
    environment = os.environ | {"SPRUE_CACHE_DIR": f"{source}.{name}.cache", "PYTHONDONTWRITEBYTECODE": ""}
    arguments = [sys.executable, "-m", "sprue", "bake", str(source), "-o", f"{source}.{name}"]
    start = time.perf_counter()
    subprocess.run(arguments, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def more_clips(folder: Path, bodies: int) -> Result:
    few, many = (command(kits.write_kit(folder / f"clips{count}", 200, count, bodies)) for count in (3, 103))
    work = f"200 parts and 103 clips, {WEARERS[bodies]}"
    return Result(work, many / few, "the time with 3 clips", f"{many:.1f} s, against {few:.1f} s")


def kit_rebakes(folder: Path, bodies: int) -> Iterator[Result]:
    source = kits.write_kit(folder / "parts", 2000, 20, bodies)
    text, rng = source / (kits.TEMPLATE if bodies > 1 else "hero0.fo3d"), np.random.default_rng(1)
    edits = {
        "a comment added": lambda: text.write_bytes(b"# a remark\n" + text.read_bytes()),
        "one mesh changed": lambda: kits.write_part(source, kits.skeleton(64), 1000, rng),
        "one link changed": lambda: text.write_bytes(text.read_bytes().replace(b"X 0.1 ", b"X 0.2 ", 1)),
    }
    cold_seconds = command(source)
    for what, edit in edits.items():
        edit()
        seconds = command(source)
        work, detail = (
            f"2,000 parts, {WEARERS[bodies]}: {what}",
            f"{seconds:.2f} s, against {cold_seconds:.1f} s",
        )
        yield Result(work, seconds / cold_seconds, "a cold bake's time", detail)
    command(source, "second")
    for name in ("sprue-bake.json", "ModelAnimationInfo.foinfo"):  # the first has a digest of each pack
        assert Path(f"{source}.first", name).read_bytes() == Path(f"{source}.second", name).read_bytes()


def long_clip(folder: Path) -> Result:
    one, ten = (
        command(kits.write_kit(folder / f"long{minutes}", 20, 1, joints=200, seconds=60 * minutes))
        for minutes in (1, 10)
    )
    detail = f"{ten:.1f} s, against {one:.1f} s"
    return Result("a ten-minute clip on 200 joints", ten / one, "the time of a one-minute clip", detail)


def run() -> Iterator[Result]:
    if CORPUS.is_dir():
        yield from tla()
    with tempfile.TemporaryDirectory() as folder:  # leaves the bytecode that an installed Sprue has
        command(kits.write_kit(Path(folder, "small"), 2, 1))
    for bodies in WEARERS:
        with tempfile.TemporaryDirectory() as folder:
            yield more_clips(Path(folder), bodies)
            yield from kit_rebakes(Path(folder), bodies)
    with tempfile.TemporaryDirectory() as folder:
        yield long_clip(Path(folder))


def tla() -> Iterator[Result]:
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

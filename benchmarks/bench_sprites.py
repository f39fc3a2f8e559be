"""`sprue sprites`: the kernels' share of a job, a second worker's gain, memory, and the time to refuse."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import sprue
from benchmarks.harness import CORPUS, Result, peak_memory, race
from sprue.animation import mixer
from sprue.api.sprites import sprites
from sprue.api.sprites.plan import JobSize
from sprue.core.workers import core_count
from sprue.demo import write_project
from sprue.kernels import raster
from sprue.runtime import batch

Options = dict[str, Any]
KERNELS = {mixer: ["pose"], batch: ["fill_palettes", "skin"], raster: ["transform", "draw", "resolve"]}
"""By the module in which their callers look them up."""
FEW = ["outfit", "hat", "weapon"]
MANY = dict.fromkeys(FEW, "all") | {"fur": [0, "all"], "offhand": [0, "all"]}
REFUSALS = {
    "a sheet of large frames": ("--anim Unarmed:Walk --scale 600 --fps 120", "do not fit"),
    "a sheet of many small frames": (
        "--anim Unarmed:Walk --fps 1000 --directions 64 --scale 60",
        "do not fit",
    ),
    "a frame that is too large": ("--layer outfit=all --layer hat=all --scale 4000", "needs frames of"),
}
"""The options of each job that cannot fit, and words of its message."""
KNIGHT = CORPUS / "kaykit/characters/Knight.glb"
ANT = CORPUS / "tla/art/critters/VbAnt.fo3d"


def job(model: Path, request: Options, workers: int = 1, **options: Any) -> tuple[float, JobSize, int]:
    """Return the seconds from opening the tree to the last file, the plan, and a hash of the files."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        library = sprue.open(root := options.pop("root", model.parent), **options)
        plan = sprites(library.instance(model.relative_to(root)), folder, workers=workers, **request).plan
        seconds = time.perf_counter() - start
        return seconds, plan, sum(hash(path.read_bytes()) for path in Path(folder).iterdir())


def kernel_share(work: str, model: Path, request: Options, **options: Any) -> Result:
    inside = {name: 0.0 for names in KERNELS.values() for name in names}

    def timed(name: str, kernel: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: object) -> None:
            start = time.perf_counter()
            kernel(*arguments)
            inside[name] += time.perf_counter() - start

        return call

    warm_up = {"directions": 1, "fps": 1, "clips": request.get("clips")}
    job(model, warm_up, **options)
    with ExitStack() as stack:
        for module, name in ((module, name) for module, names in KERNELS.items() for name in names):
            stack.enter_context(patch.object(module, name, timed(name, getattr(module, name))))
        seconds, plan, _ = job(model, request, **options)
    assert all(inside.values()), f"a kernel is no longer looked up where KERNELS says: {inside}"
    detail = f"{plan}; {plan.frames / seconds:,.0f} frames/s"
    return Result(f"{work}: time in kernels", sum(inside.values()) / seconds, "the whole job's", detail)


def two_workers(hero: Path) -> Result:
    request = {"layers": {"outfit": "all", "hat": "all", "weapon": ["sword", "axe"]}}
    (one, plan, files), (two, _, same) = job(hero, request), job(hero, request, 2)
    assert files == same
    detail = f"{plan.frames:,} frames in {two:.1f} s, against {one:.1f} s"
    return Result("demo fox, two workers", one / two, "as fast as one", detail)


def memory(hero: Path) -> Result:
    peaks = []
    for layers in (FEW, MANY):
        outfits, peak = subprocess.check_output([sys.executable, "-m", __name__, hero, *layers]).split()
        peaks.append((int(outfits), int(peak)))
    (few, low), (many, high) = peaks
    detail = f"{high / 1e6:.0f} MB, against {low / 1e6:.0f} MB"
    return Result(f"demo fox, {many} outfits", high / low, f"the peak memory of {few}", detail)


def refusals(hero: Path) -> Iterator[Result]:
    """Time whole commands, since starting Python and loading the kernels is half of what the user waits."""

    def command(options: str, expected: str) -> Callable[[], None]:
        def call() -> None:
            words = ["sprites", str(hero), "-o", str(hero.parents[1] / "refused"), *options.split()]
            result = subprocess.run([sys.executable, "-m", "sprue", *words], capture_output=True, check=False)
            assert expected.encode() in result.stdout + result.stderr, result.stderr

        return call

    calls = [command(*refusal) for refusal in REFUSALS.values()]
    least, *times = race(command("--anim Unarmed:Walk --dry-run", "8 directions"), *calls, rounds=3)
    for work, seconds in zip(REFUSALS, times, strict=True):
        detail = f"{seconds:.1f} s, against {least:.1f} s"
        yield Result(f"refusing {work}", seconds / least, "the time of a small dry run", detail)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        hero = write_project(Path(folder, "demo")) / "hero.fo3d"
        yield kernel_share(
            "demo fox", hero, {"layers": {"outfit": "all", "hat": "helmet", "weapon": "sword"}}
        )
        if CORPUS.is_dir():
            clips = ["Idle", "Walking_A", "Running_A", "Cheer", "Block", "Hit_A"]
            yield kernel_share("KayKit knight", KNIGHT, {"clips": clips})
            legacy = {"root": CORPUS / "tla", "dialect": "legacy", "enums": CORPUS / "tla-enums.json"}
            yield kernel_share("TLA ant", ANT, {}, **legacy)
        if core_count() > 1:
            yield two_workers(hero)
        yield memory(hero)
        yield from refusals(hero)


if __name__ == "__main__":
    wanted = {
        "layers": {name: MANY[name] for name in sys.argv[2:]},
        "anims": ["Unarmed:Walk"],
        "directions": 2,
        "fps": 2,
    }
    print(job(Path(sys.argv[1]), wanted)[1].outfits, peak_memory())

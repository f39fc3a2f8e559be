"""`sprue sprites`: the kernels' share of a job, what a second worker gives, and memory against outfits."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.harness import CORPUS, Result, peak_memory
from sprue.animation import mixer
from sprue.api.sprites import Plan, Request, make_sprites
from sprue.api.target import Target
from sprue.core.workers import core_count
from sprue.demo import write_project
from sprue.kernels import raster
from sprue.runtime import batch

KERNELS = {mixer: ["pose"], batch: ["fill_palettes", "skin"], raster: ["transform", "draw", "resolve"]}
"""By the module in which their callers look them up."""
FEW = ["outfit=all", "hat=all", "weapon=all"]
KNIGHT = CORPUS / "kaykit/characters/Knight.glb"
ANT = CORPUS / "tla/art/critters/VbAnt.fo3d"


def job(model: Path, request: Request, workers: int = 1, **options: Any) -> tuple[float, Plan, int]:
    """Seconds from opening the tree to the last file written, the plan, and a hash of the files."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        plan = Plan(Target.locate(model, **options), request)
        make_sprites(plan, Path(folder), workers=workers)
        seconds = time.perf_counter() - start
        return seconds, plan, sum(hash(path.read_bytes()) for path in Path(folder).iterdir())


def kernel_share(work: str, model: Path, request: Request, target: float | None, **options: Any) -> Result:
    inside = 0.0

    def timed(kernel: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: object) -> None:
            nonlocal inside
            start = time.perf_counter()
            kernel(*arguments)
            inside += time.perf_counter() - start

        return call

    job(model, Request(directions=1, fps=1, clips=request.clips), **options)  # compiles, and fills the caches
    with ExitStack() as stack:
        for module, name in ((module, name) for module, names in KERNELS.items() for name in names):
            stack.enter_context(patch.object(module, name, timed(getattr(module, name))))
        seconds, plan, _ = job(model, request, **options)
    detail = f"{plan}; {plan.frames / seconds:,.0f} frames/s"
    return Result(f"{work}: time in kernels", inside / seconds, "the whole job's", detail, at_least=target)


def two_workers(hero: Path) -> Result:
    request = Request(layers=["outfit=all", "hat=all", "weapon=sword,axe"])
    (one, plan, files), (two, _, same) = job(hero, request), job(hero, request, 2)
    assert files == same
    detail = f"{plan.frames:,} frames in {two:.1f} s, against {one:.1f} s"
    return Result("demo fox, two workers", one / two, "as fast as one", detail, at_least=1.6)


def memory(hero: Path) -> Result:
    peaks = []
    for layers in (FEW, [*FEW, "fur=0,all", "offhand=0,all"]):
        outfits, peak = subprocess.check_output([sys.executable, "-m", __name__, hero, *layers]).split()
        peaks.append((int(outfits), int(peak)))
    (few, low), (many, high) = peaks
    detail = f"{high / 1e6:.0f} MB, against {low / 1e6:.0f} MB"
    return Result(f"demo fox, {many} outfits", high / low, f"the peak memory of {few}", detail, at_most=1.1)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        hero = write_project(Path(folder, "demo")) / "hero.fo3d"
        yield kernel_share(
            "demo fox", hero, Request(layers=["outfit=all", "hat=helmet", "weapon=sword"]), 0.5
        )
        if CORPUS.is_dir():
            clips = ["Idle", "Walking_A", "Running_A", "Cheer", "Block", "Hit_A"]
            yield kernel_share("KayKit knight", KNIGHT, Request(clips=clips), 0.5)
            legacy = {"root": CORPUS / "tla", "dialect": "legacy", "enums": CORPUS / "tla-enums.json"}
            yield kernel_share("TLA ant", ANT, Request(), 0.5, **legacy)
        if core_count() > 1:
            yield two_workers(hero)
        yield memory(hero)


if __name__ == "__main__":
    wanted = Request(layers=sys.argv[2:], anims=["Unarmed:Walk"], directions=2, fps=2)
    print(job(Path(sys.argv[1]), wanted)[1].outfits, peak_memory())

"""`sprue sprites`: the kernels' share, the cost of normals, the serial part, memory, and refusals."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import msgspec
from numba.core.dispatcher import Dispatcher

import sprue
from benchmarks.harness import CORPUS, Result, peak_memory, race
from sprue.api.sprites import sprites
from sprue.api.sprites.plan import JobSize
from sprue.core import workers
from sprue.demo import write_project

Options = dict[str, Any]
KINDS: dict[str, Options] = {
    "": {},
    " with normals": {"normals": True},
    " as pixel art": {"pixel_art": True, "outline": "black"},
}
LARGE = {"layers": {"outfit": [1, 2, 3, 4], "hat": "all", "weapon": ["sword", "axe"]}}
"""17,920 frames."""
FEW = ["outfit", "hat", "weapon"]
MANY = dict.fromkeys(FEW, "all") | {"fur": [0, "all"], "offhand": [0, "all"]}
REFUSALS = {
    "a sheet of too many pixels": ("--anim Unarmed:Walk --scale 600 --fps 1000", "do not fit in memory"),
    "a frame that no page can hold": ("--anim Unarmed:Walk --max-size 40", "do not fit in a sheet"),
    "a frame that is too large": ("--layer outfit=all --layer hat=all --scale 4000", "needs frames of"),
}
"""The options of each job that cannot fit, and words of its message."""
KNIGHT = CORPUS / "kaykit/characters/Knight.glb"
ANT = CORPUS / "tla/art/critters/VbAnt.fo3d"


def job(model: Path, request: Options, count: int = 1, **options: Any) -> tuple[float, JobSize, int]:
    """Return the seconds from opening the tree to the last file, the plan, and a hash of the files."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        library = sprue.open(root := options.pop("root", model.parent), **options)
        plan = sprites(library.instance(model.relative_to(root)), folder, workers=count, **request).plan
        seconds = time.perf_counter() - start
        return seconds, plan, sum(hash(path.read_bytes()) for path in Path(folder).iterdir())


def stopwatch(stack: ExitStack, places: Iterable[tuple[object, str]]) -> list[float]:
    """Time some functions until a stack closes. Returns a list that takes the seconds of each call."""
    calls: list[float] = []

    def timed(function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            start = time.perf_counter()
            result = function(*arguments)
            calls.append(time.perf_counter() - start)
            return result

        return call

    for owner, name in places:
        stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
    return calls


def kernels() -> list[tuple[object, str]]:
    """List each name by which Python may look up a kernel that has been compiled."""
    modules = [module for name, module in sys.modules.items() if name.startswith("sprue.")]
    return [
        (module, name)
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, Dispatcher) and value.signatures and not value.targetoptions.get("forceinline")
    ]


def kernel_share(model: Path, request: Options, **options: Any) -> tuple[float, float, JobSize]:
    """Return the seconds of a whole job, those in kernels, and its size."""
    with ExitStack() as stack:
        calls = stopwatch(stack, kernels())
        seconds, plan, _ = job(model, request, **options)
    return seconds, sum(calls), plan


def kinds(work: str, model: Path, request: Options, **options: Any) -> Iterator[Result]:
    """Give the fastest of three runs of each kind. They take turns, so that all meet the same noise."""
    requests, times = [request | extra for extra in KINDS.values()], {}
    for each in requests:
        job(model, each | {"directions": 1, "fps": 1}, **options)
    rounds = [[kernel_share(model, each, **options) for each in requests] for _ in range(3)]
    for kind, runs in zip(KINDS, zip(*rounds, strict=True), strict=True):
        times[kind], inside, plan = min(runs)
        detail = f"{plan}; " * (not kind) + f"{plan.frames / times[kind]:,.0f} frames/s"
        yield Result(f"{work}{kind}: time in kernels", inside / times[kind], "the whole job's", detail)
    lit, plain = times[" with normals"], times[""]
    yield Result(
        f"{work} with normals", lit / plain, "the time without", f"{lit:.2f} s, against {plain:.2f} s"
    )


def serial_part(hero: Path) -> Iterator[Result]:
    """Split a job on one worker into what more workers would share, and what they would not."""
    first, last, started = [], [], time.perf_counter()
    run_tasks, sent = workers.run, dict[str, bytes]()

    def noted(
        job: workers.Job, setup: bytes, here: workers.Work, tasks: list[bytes], *others: Any
    ) -> workers.Results:
        def work(task: bytes) -> bytes:
            first.append(time.perf_counter())
            result = here(task)
            last.append(time.perf_counter())
            return result

        sent.update(setup=setup, task=tasks[0])
        return run_tasks(job, setup, work, tasks, *others)

    with patch.object(workers, "run", noted):
        seconds, plan, _ = job(hero, LARGE)
    before, after = first[0] - started, started + seconds - last[-1]
    writing = seconds - before - after - (sum(last) - sum(first))
    name, whole = f"demo fox, {plan.frames:,} frames", "one worker's time"
    detail = f"{before:.2f} s to open and measure, and {after:.2f} s after the last sheet, of {seconds:.1f} s"
    yield Result(f"{name}: while no worker can draw", (before + after) / seconds, whole, detail)
    detail = f"{writing:.2f} s more, while the others draw"
    yield Result(f"{name}: that, and writing the files", (before + after + writing) / seconds, whole, detail)
    script = "import sys, msgspec; from sprue.api.sprites import drawing; "
    script += "setup, task = msgspec.msgpack.decode(sys.stdin.buffer.read()); drawing.start(setup)(task)"
    message = msgspec.msgpack.encode([*sent.values()])
    [fresh] = race(
        lambda: subprocess.run([sys.executable, "-c", script], input=message, check=True), rounds=3
    )
    fresh -= last[0] - first[0]
    detail = f"{fresh:.2f} s to load Python, Numba and the kernels; all start at once, before the measuring"
    yield Result(f"{name}: the start of a worker", fresh / seconds, whole, detail)


def two_workers(hero: Path) -> Result:
    (one, plan, files), (two, _, same) = job(hero, LARGE), job(hero, LARGE, 2)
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
        yield from kinds("demo fox", hero, {"layers": {"outfit": [2, 3], "hat": "helmet", "weapon": "sword"}})
        if CORPUS.is_dir():
            clips = ["Idle", "Walking_A", "Running_A", "Cheer", "Block", "Hit_A"]
            yield from kinds("KayKit knight", KNIGHT, {"clips": clips})
            legacy = {"root": CORPUS / "tla", "dialect": "legacy", "enums": CORPUS / "tla-enums.json"}
            yield from kinds("TLA ant", ANT, {}, **legacy)
        yield from serial_part(hero)
        if workers.core_count() > 1:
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

"""The Dress tab on a kit of 2,000 parts, beside the same on one of 20, in Chromium.

Each time runs from a user's act until the page has drawn the result. The cache starts without thumbnails.
"""

import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.harness import Result
from benchmarks.kits import write_kit
from sprue.core.files import cache_dir
from tests.workbench.driver import CHROMIUM_NAMES, Tab, chromium, serving

MANY, FEW = 2000, 20
ROUNDS = 5

TIMED = """async ([act, argument]) => {
  const $ = (selector) => document.querySelector(selector);
  const frame = () => new Promise(requestAnimationFrame);
  const tab = (name) => [...document.querySelectorAll('[role=tab]')].find((t) => t.textContent === name);
  const inView = () => [...document.querySelectorAll('.tile')].filter((tile) => {
    const [own, grid] = [tile, $('.windowed')].map((element) => element.getBoundingClientRect());
    return own.top < grid.bottom - 8 && own.bottom > grid.top + 40;
  });
  const search = (text) => {
    $('.shelf input').value = text;
    $('.shelf input').dispatchEvent(new Event('input'));
  };
  const until = async (condition) => { do await frame(); while (!condition()); };
  const isIdle = () => !$('[aria-busy=true]');
  const hasPictures = () => inView().every((tile) => tile.querySelector('img'));
  const acts = {
    leave: () => (tab('Look').click(), until(() => !$('.dress') && isIdle())),
    list: () => (tab('Dress').click(), until(() => $('.tile'))),
    search: () => (search(argument), until(() => inView().every((t) => t.ariaLabel.includes(argument)))),
    rest: () => until(() => hasPictures() && isIdle()),
    scroll: async () => { $('.windowed').scrollTop = argument; await frame(); await until(hasPictures); },
    wear: () => (inView()[argument].click(), until(() => inView()[argument].ariaCurrent === 'true')),
  };
  const start = performance.now();
  await acts[act]();
  return [performance.now() - start, inView().length];
}"""


def run() -> Iterator[Result]:
    program = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if program is None:
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium(program) as browser,
        mock.patch.dict(os.environ, SPRUE_CACHE_DIR=_cache_with_kernels(Path(folder))),
    ):
        few, many = (_measure(browser, Path(folder) / str(parts), parts) for parts in (FEW, MANY))
    works = {
        "list": "the parts are listed",
        "search": "a search shows its parts",
        "wear": "a clicked part is written and worn",
    }
    for key, work in works.items():
        detail = f"{many[key]:.0f} ms for {MANY:,} parts, {few[key]:.0f} ms for {FEW}"
        yield Result(f"Workbench: {work}", many[key] / few[key], f"the time that {FEW} parts take", detail)
    detail = f"{many['drawn']:.0f} ms each among {MANY:,} parts, {few['drawn']:.0f} ms among {FEW}"
    work = "Workbench: thumbnails that scroll into view are drawn"
    yield Result(work, many["drawn"] / few["drawn"], f"the time that {FEW} parts take", detail)
    detail = f"{many['cached']:.1f} ms each, {many['drawn']:.0f} ms to draw"
    work = "Workbench: thumbnails come from the cache"
    yield Result(work, many["drawn"] / many["cached"], "faster than drawing them", detail)


def _cache_with_kernels(folder: Path) -> str:
    """Return an empty cache but for a copy of the compiled kernels of the real one."""
    (folder / "cache").mkdir()
    if (kernels := cache_dir() / "kernels").is_dir():
        shutil.copytree(kernels, folder / "cache" / "kernels")
    return str(folder / "cache")


def _measure(browser: object, root: Path, parts: int) -> dict[str, float]:
    """Return the median milliseconds of each act, on a bare body in a kit of so many parts."""
    write_kit(root, parts, clips=0)
    (root / "hero0.fo3d").write_text("Model art/body0.glb\n", "utf-8")
    with serving(root) as server:
        tab = Tab(browser, server.address, (1280, 760)).go("model=hero0.fo3d")

        def ms(act: str, argument: object = None, *, each: bool = False) -> float:
            taken, tiles = tab.page.evaluate(TIMED, [act, argument])
            tab.page.evaluate(TIMED, ["rest", None])
            return float(taken / tiles if each else taken)

        ms("list")  # the first thumbnail loads the renderer's kernels
        places = [300] if parts == FEW else [300 + 9000 * n for n in range(ROUNDS)]
        times = {
            "drawn": [ms("scroll", place, each=True) for place in places],
            "list": [(ms("leave"), ms("list"))[1] for _ in range(ROUNDS)],
        }
        tab.go("model=hero0.fo3d")
        ms("list")
        times["cached"] = [ms("scroll", place, each=True) for place in places]
        times["search"] = [ms("search", text) for text in ("part1", "part") * ROUNDS]  # each fills the view
        times["wear"] = [ms("wear", number) for number in range(0, 2 * ROUNDS, 2)]
        assert not tab.complaints, tab.complaints
        tab.page.close()
    return {act: statistics.median(taken) for act, taken in times.items()}

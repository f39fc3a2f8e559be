"""The workbench with the TLA human, from a user's act until Chromium has drawn the result.

The first load is the first page of a fresh server, with its kernels compiled and its meshes in the cache.
"""

import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.harness import CORPUS, Result
from sprue.core.files import write_file
from tests.workbench.client import Client
from tests.workbench.driver import CHROMIUM_NAMES, Tab, changed, chromium, serving

ENUMS = CORPUS / "tla-enums.json"
QUERY = "model=art/critters/VbMaleStrong.fo3d&layer.1=1&layer.3=1&layer.7=10&time=0"
TEMPLATE = "art/critters/_VBHuman.fo3d"
WEAPONS = [b"WP_15mmArtemisRailGun.x", b"WP_Crowbar.x"]
ROUNDS = 5
VALUES = 6
"""Of each of the 16 layers, for the outfits that memory is measured over."""

EXPECT_SCENE = """async () => {
  const { listen } = await import('/web/connection.js');
  window.isAwaited = true;
  const stop = listen(({ scene }) => scene && stop() && (window.isAwaited = false));
}"""
IS_DRAWN = """!window.isAwaited && document.querySelector('.caption')
  && !document.querySelector('[aria-busy=true]')"""

WEAR = """async (changes) => {
  const { send, store } = await import('/web/connection.js');
  for (const layers of changes) {
    if (!(await send('view.wear', { layers }))) throw new Error(store.notice.text);
  }
}"""


def run() -> Iterator[Result]:
    program = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if program is None or not CORPUS.is_dir():
        return
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(CORPUS / "tla", Path(folder) / "tla", copy_function=shutil.copyfile)
        (root / TEMPLATE).parent.chmod(0o755)
        layers = Client(root, "legacy", ENUMS).go(QUERY)["layers"]
        choices = {str(row["index"]): [o["value"] for o in row["options"][:VALUES]] for row in layers}
        with chromium(program) as browser, serving(root, "--dialect", "legacy", "--enums", ENUMS) as server:
            tab = Tab(browser, server.address)
            yield from _latencies(tab, root / TEMPLATE)
            yield _memory(tab, psutil.Process(server.process.pid), choices)
            assert not tab.complaints, tab.complaints


def _latencies(tab: Tab, template: Path) -> Iterator[Result]:
    def seconds(act: Callable[[], object], *, loads: bool = False) -> float:
        picture = None if loads else tab.picture()
        if not loads:
            tab.page.evaluate(EXPECT_SCENE)
        start = time.perf_counter()
        act()
        tab.page.wait_for_function(IS_DRAWN)
        tab.page.evaluate("new Promise(requestAnimationFrame)")
        taken = time.perf_counter() - start
        assert picture is None or len(changed(picture, tab.picture())) > 20
        tab.page.get_by_text("warnings").wait_for()
        return taken

    def edit(old: bytes, new: bytes) -> None:
        write_file(template, template.read_bytes().replace(old, new, 1))

    first, again = (seconds(lambda: tab.page.goto(f"{tab.address}?{QUERY}"), loads=True) for _ in range(2))
    edits = [seconds(lambda n=n: edit(*WEAPONS[:: (-1) ** n])) for n in range(ROUNDS)]
    armour = tab.page.locator(".layer select").nth(3)
    outfits = [seconds(lambda n=n: armour.select_option(index=n % 4 + 2)) for n in range(ROUNDS)]
    loads = f"first load {first * 1000:,.0f} ms; a second page of the same server {again * 1000:,.0f} ms"
    for work, times in (("a saved edit of the template", edits), ("an outfit change", outfits)):
        taken = statistics.median(times)
        detail = f"{taken * 1000:.0f} ms; {loads}"
        yield Result(f"Workbench: {work} shows", taken / first, "of the first load's time", detail)


def _memory(tab: Tab, server: psutil.Process, choices: dict[str, list[int]]) -> Result:
    """Measure growth over 500 changes. Each value is worn once first, since what is read stays loaded."""
    # Software WebGL would take minutes to draw every outfit, so the page gets a frame every two seconds.
    tab.page.evaluate("() => { window.requestAnimationFrame = (draw) => setTimeout(draw, 2000); }")
    devtools, dice = tab.page.context.new_cdp_session(tab.page), random.Random(0)

    def megabytes(changes: list[dict[str, int]]) -> tuple[float, float]:
        tab.page.evaluate(WEAR, changes)
        devtools.send("HeapProfiler.collectGarbage")
        heap = devtools.send("Runtime.getHeapUsage")
        return server.memory_info().rss / 1e6, (heap["usedSize"] + heap.get("backingStorageSize", 0)) / 1e6

    every = [{layer: value} for layer, values in choices.items() for value in values]
    before, after = megabytes(every), megabytes(dice.choices(every, k=500))
    detail = f"server {before[0]:.0f} to {after[0]:.0f} MB, page {before[1]:.0f} to {after[1]:.0f} MB"
    work = "Workbench: memory after 500 outfit changes"
    return Result(work, sum(after) / sum(before), "of that before", detail)

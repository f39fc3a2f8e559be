"""Putting on an outfit that has been seen before, beside building it first."""

import time
from collections.abc import Iterator

from benchmarks import rigs
from benchmarks.harness import CORPUS, POWER_ARMOUR, Result


def run() -> Iterator[Result]:
    if not CORPUS.is_dir():
        return
    library = rigs.tla()
    hero = library.instance("VbMaleStrong.fo3d", POWER_ARMOUR)

    def dress() -> tuple[float, int]:
        hero.set_layers({})
        start = time.perf_counter()
        hero.set_layers(POWER_ARMOUR)
        batches = hero.batches
        return time.perf_counter() - start, sum(len(batch.triangles) for batch in batches)

    firsts, agains = [], []
    for _ in range(15):
        library.context.forget()  # its meshes stay loaded, so only composing and batching are timed
        firsts.append(dress())
        agains += [dress() for _ in range(5)]
    (first, triangles), (again, same_triangles) = min(firsts), min(agains)
    assert triangles == same_triangles
    work, detail = "returning to the TLA power armour", f"{again * 1e6:.0f} µs against {first * 1e3:.1f} ms"
    yield Result(work, first / again, "faster than building it", detail)

"""The GPU back end. What a card does is timed only on a card, and never on a software adapter."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import sprue
from benchmarks import rigs
from benchmarks.bench_crowd import STEP, blending
from benchmarks.bench_frames import foxes, whole_frame
from benchmarks.harness import Result, race
from sprue.demo import write_project
from sprue.gpu.device import Gpu, default_gpu
from sprue.gpu.show import Show


def share_of_the_cpu(rig: rigs.Rig, count: int) -> Result:
    """Time all that `GpuCrowd.update` and `frame` do before they call `wgpu`."""
    remote, local, sizes = blending(rig, count)[0], blending(rig, count)[0], []

    def prepare() -> None:
        remote.advance(STEP)
        links = remote.remote_frame(None).links
        sizes[:] = [each.nbytes for link in links for each in (link.jobs, *link.orders(all_given=False))]

    ours, theirs = race(prepare, lambda: (local.update(STEP), local.frame()), calls=5)
    work = f"the CPU's share of posing {count:,} × {rig.name} on a GPU, two clips blended"
    detail = f"{ours * 1e3:.3g} ms against {theirs * 1e3:.3g} ms; {sum(sizes) / count:.0f} bytes a member"
    return Result(work, ours / theirs, "the time of `update` and `frame`", detail)


def posing(gpu: Gpu, rig: rigs.Rig, count: int) -> Result:
    remote, local = sprue.GpuCrowd(blending(rig, count)[0]), blending(rig, count)[0]

    def pose() -> None:
        remote.update(STEP)
        gpu.device.queue.read_buffer(remote.frame().palettes, 0, 4)  # waits for the card

    ours, theirs = race(pose, lambda: (local.update(STEP), local.frame()), calls=5)
    detail = f"{ours * 1e3:.3g} ms against {theirs * 1e3:.3g} ms"
    return Result(f"posing {count:,} × {rig.name} on {gpu.name}", theirs / ours, "as fast as the CPU", detail)


def drawing(gpu: Gpu, library: sprue.Library, count: int) -> Result:
    crowd = foxes(library, count, 256)
    whole_frame(crowd)
    show = Show(gpu, [crowd])
    screen = gpu.device.create_texture(
        size=(1920, 1080, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC"
    )

    def draw() -> None:
        show.update(STEP)
        show.draw(screen)
        gpu.device.queue.read_texture({"texture": screen}, {"bytes_per_row": 4}, (1, 1, 1))

    (seconds,) = race(draw, calls=3)
    detail = f"{1 / seconds:.3g} frames a second; {show.triangle_count:,} triangles"
    return Result(f"{count:,} foxes at 1080p on {gpu.name}", 1 / 60 / seconds, "60 frames a second", detail)


def sprites(gpu: Gpu, library: sprue.Library) -> Result:
    def job(**options: object) -> None:
        with tempfile.TemporaryDirectory() as out:
            sprue.sprites(
                library.instance("hero.fo3d"), out, layers={"outfit": "all", "hat": "all"}, **options
            )

    ours, theirs = race(partial(job, device="gpu"), partial(job, workers=1), rounds=1)
    detail = f"{ours:.1f} s against {theirs:.1f} s"
    return Result(f"a sprite job on {gpu.name}", theirs / ours, "as fast as one worker on the CPU", detail)


def run() -> Iterator[Result]:
    with rigs.synthetic() as rig, tempfile.TemporaryDirectory() as folder:
        yield share_of_the_cpu(rig, 100_000)
        try:
            gpu = default_gpu()
        except sprue.SprueError:
            return
        if not gpu.is_software:
            library = sprue.open(write_project(Path(folder)))
            yield from (posing(gpu, rig, 100_000), drawing(gpu, library, 10_000), sprites(gpu, library))

"""The rasteriser beside Mesa's llvmpipe, and the start-up cost and the memory of `sprue render`."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import llvmpipe
from benchmarks.harness import Result, race
from sprue.assets import Material, TextureRef
from sprue.assets.material import BASE_COLOR, EMISSIVE, NORMAL
from sprue.assets.transforms import normalised, rotation
from sprue.core.arrays import Pixels, frozen
from sprue.kernels.raster_pbr import Varyings
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Mesh, Patch
from sprue.rendering.cpu.mipmaps import mipmaps_of
from sprue.rendering.cpu.renderer import draw
from sprue.rendering.cpu.surfaces import DRAWN_MAPS, surface_from
from sprue.rendering.cpu.textures import Texture

SIDE = 256
CAMERA = Camera(SIDE, SIDE, (SIDE / 2, SIDE / 2), SIDE / 2, view=rotation(0, -45), distance=4.0)

MAPPED = Material(
    metallic=1.0,
    emissive=(0.1, 0.1, 0.1),
    normal_scale=0.5,
    maps=tuple((name, TextureRef(name)) for name in sorted(DRAWN_MAPS)),
)

_BARE = """
import msgspec, numpy, PIL.Image, platformdirs, rich.console, typer, numba
@numba.njit(cache=True)
def total(values):
    return values.sum()
total(numpy.zeros(4))
"""
_MEASURED = f"""
import atexit, runpy, sys
sys.path.append({str(Path(__file__).resolve().parents[1])!r})
from benchmarks.harness import peak_memory
atexit.register(lambda: print(peak_memory()))
runpy.run_module("sprue", run_name="__main__")
"""


def torus(image: Pixels) -> Mesh:
    """3,000 triangles, which cover half of the picture."""
    u, v = np.mgrid[0:1:51j, 0:1:31j].reshape(2, -1)
    ring = np.column_stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u])
    normals = ring * np.cos(2 * np.pi * v)[:, None] + np.outer(np.sin(2 * np.pi * v), (0, 0, 1))
    corners = (np.arange(50)[:, None] * 31 + np.arange(30)).reshape(-1, 1)
    faces = np.add(corners, [0, 31, 32, 0, 32, 1]).reshape(-1, 3).astype(np.int32)
    arrays = 0.62 * ring + 0.3 * normals, normals, np.column_stack([2 * u, v]), np.ones((len(u), 4))
    return Mesh(*(array.astype(np.float32) for array in arrays), [Patch(faces, mipmaps_of(image))])


def blotches(side: int) -> Pixels:
    """An opaque texture."""
    coarse = Image.fromarray(np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8))
    return np.array(coarse.resize((side, side), Image.Resampling.BICUBIC).convert("RGBA"))


def mapped(mesh: Mesh, images: dict[str, Pixels]) -> Mesh:
    """The torus with tangents, and with an image for each map of `MAPPED`."""
    tangents = np.insert(normalised(np.cross((0, 0, 1), mesh.positions)), 3, 1, axis=1)
    positions, normals, tangents, colors, uvs = (
        frozen(array, np.float32) for array in (*mesh[:2], tangents, mesh.colors, mesh.uvs)
    )
    maps = [Texture(mipmaps_of(images[name], linear=name in (BASE_COLOR, EMISSIVE))) for name in DRAWN_MAPS]
    return mesh._replace(
        patches=[mesh.patches[0]._replace(surface=surface_from(MAPPED, maps))],
        varyings=Varyings(positions, normals, tangents, colors, (uvs,) * len(maps)),
    )


def check_alike(pixels: Pixels, samples: Pixels) -> None:
    """The outline is the same, and colours differ only by the choice of mipmap."""
    theirs = samples.reshape(SIDE, 2, SIDE, 2, 4).mean((1, 3))
    assert theirs[..., 3].mean() > 100 and (np.abs(pixels[..., 3] - theirs[..., 3]) > 1).mean() < 1e-3
    difference = np.abs(pixels[..., :3] * (pixels[..., 3:] / 255) - theirs[..., :3])[theirs[..., 3] > 0]
    assert difference.mean() < 1 and np.percentile(difference, 99) < 6, difference.mean()


def _plain(side: int) -> Result:
    mesh = torus(image := blotches(side))
    return _against_llvmpipe(f"a {side}² texture", mesh, llvmpipe.plain(mesh, image, CAMERA))


def _physical(side: int) -> Result:
    images = {name: np.roll(blotches(side), n * side // 5, (0, 1)) for n, name in enumerate(DRAWN_MAPS)}
    images[NORMAL][..., 2] = 255
    mesh = mapped(torus(images[BASE_COLOR]), images)
    return _against_llvmpipe(f"five {side}² maps", mesh, llvmpipe.physical(mesh, MAPPED, images, CAMERA))


def _against_llvmpipe(textures: str, mesh: Mesh, peer: llvmpipe.Draw) -> Result:
    check_alike(draw([mesh], CAMERA).pixels, peer())
    ours, theirs = race(lambda: draw([mesh], CAMERA), peer, rounds=15, calls=10)
    work = f"3,000 triangles with {textures}, 256², 2× supersampled"
    detail = f"{1 / ours:.0f} and {1 / theirs:.0f} frames a second"
    return Result(work, theirs / ours, "faster than llvmpipe on one thread", detail)


def _warm_start() -> Result:
    from sprue.demo import write_project

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_project(folder / "demo")
        (folder / "bare.py").write_text(_BARE)

        def python(*arguments: str) -> Callable[[], object]:
            return lambda: subprocess.run(
                [sys.executable, *arguments], cwd=folder, check=True, capture_output=True
            )

        look = "--layer=outfit=knight", "--layer=hat=helmet", "--layer=weapon=sword", "--anim=Unarmed:Walk"
        render = python("-m", "sprue", "render", "demo/hero.fo3d", *look, "--size=256", "-o", "hero.png")
        ours, bare = race(render, python("bare.py"), rounds=6)
    meaning = "the time of a script that imports our dependencies and calls one cached kernel"
    return Result("a warm 256² render of the demo", ours / bare, meaning, f"{ours:.2f} and {bare:.2f} s")


def _write_cards(folder: Path, side: int) -> None:
    """Write `cards.obj`: ten squares side by side, each with a texture of its own."""
    obj, mtl = ["mtllib cards.mtl", "vt 0 0", "vt 1 0", "vt 1 1", "vt 0 1"], []
    pixels = blotches(side)
    for n in range(10):
        Image.fromarray(np.roll(pixels, n * side // 10, 0)).save(folder / f"{n}.png", compress_level=1)
        corners = (f"v {n % 4 + x} {n // 4 + y} 0" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
        obj += [f"o card{n}", f"usemtl paint{n}", *corners, "f -4/1 -3/2 -2/3 -1/4"]
        mtl += [f"newmtl paint{n}", f"map_Kd {n}.png"]
    (folder / "cards.obj").write_text("\n".join(obj))
    (folder / "cards.mtl").write_text("\n".join(mtl))


def _large_textures() -> Result:
    def peak(side: int) -> int:
        with tempfile.TemporaryDirectory() as folder:
            _write_cards(Path(folder), side)
            command = sys.executable, "-c", _MEASURED, "render", "cards.obj", "-o", "cards.png"
            printed = subprocess.check_output(command, cwd=folder)
            with Image.open(Path(folder, "cards.png")) as picture:
                assert np.asarray(picture)[..., :3].any(2).mean() > 0.3
            return int(printed.split()[-1])

    _, small, large = peak(64), peak(64), peak(4096)  # the first run may compile
    meaning = "the peak memory of the same command with 64² textures"
    detail = f"{large / 1e6:.0f} and {small / 1e6:.0f} MB"
    return Result("a 512² picture with ten 4096² textures", large / small, meaning, detail)


def run() -> Iterator[Result]:
    yield from map(_plain, (256, 1024))
    yield from map(_physical, (256, 1024))
    yield _warm_start()
    yield _large_textures()

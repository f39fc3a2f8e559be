"""The rasteriser beside Mesa's llvmpipe, and the start-up cost and the memory of `sprue render`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import Result, race
from sprue.assets.transforms import rotation
from sprue.core.arrays import Pixels
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Mesh, Patch
from sprue.rendering.cpu.mipmaps import mipmaps_of
from sprue.rendering.cpu.renderer import draw
from sprue.rendering.lights import LIGHTS, lights_for

SIDE = 256
CAMERA = Camera(SIDE, SIDE, (SIDE / 2, SIDE / 2), SIDE / 2, view=rotation(0, -45), distance=4.0)

_VERTEX = f"""#version 330
uniform mat4 matrix; uniform vec4 directions[{len(LIGHTS)}]; uniform vec3 colours[{len(LIGHTS)}];
in vec3 position; in vec3 normal; in vec2 uv; out vec2 place; out vec3 shade;
void main() {{
    vec3 light = vec3(0);
    for (int i = 0; i < {len(LIGHTS)}; i++) light += colours[i] * max(0, dot(vec4(normal, 1), directions[i]));
    gl_Position = matrix * vec4(position, 1); place = uv; shade = sqrt(light);
}}"""
_FRAGMENT = """#version 330
uniform sampler2D image; in vec2 place; in vec3 shade; out vec4 colour;
void main() { colour = vec4(texture(image, place).rgb * shade, 1); }"""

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


def llvmpipe(mesh: Mesh, image: Pixels) -> Callable[[], Pixels]:
    """The same work in OpenGL on the calling thread. It gives the samples, and is spared averaging them."""
    os.environ.update(LP_NUM_THREADS="0", LIBGL_ALWAYS_SOFTWARE="1", GALLIUM_DRIVER="llvmpipe")
    import moderngl

    context = moderngl.create_standalone_context(backend="egl")
    assert "llvmpipe" in context.info["GL_RENDERER"]
    program = context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
    to_clip = np.array([[2 / SIDE, 0, 0, -1], [0, 2 / SIDE, 0, -1], [0, 0, -0.5, 0], [0, 0, 0, 1]])
    program["matrix"].write((to_clip @ CAMERA.matrix).T.astype(np.float32).tobytes())
    program["directions"].write(lights_for(CAMERA)[:, :4].tobytes())
    program["colours"].write(lights_for(CAMERA)[:, 4:].tobytes())
    texture = context.texture(image.shape[1::-1], 4, image.tobytes())
    texture.build_mipmaps()
    vertices = context.buffer(np.hstack(mesh[:3]).tobytes()), "3f 3f 2f", "position", "normal", "uv"
    shape = context.vertex_array(program, [vertices], context.buffer(mesh.patches[0].faces.tobytes()))
    target = context.simple_framebuffer((2 * SIDE, 2 * SIDE))
    context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    context.front_face = "cw"  # rows run down

    def frame() -> Pixels:
        target.use()
        target.clear()
        texture.use()
        shape.render()
        return np.frombuffer(target.read(components=4), np.uint8).reshape(2 * SIDE, 2 * SIDE, 4)

    return frame


def check_alike(pixels: Pixels, samples: Pixels) -> None:
    """The outline is the same, and colours differ only by the choice of mipmap."""
    theirs = samples.reshape(SIDE, 2, SIDE, 2, 4).mean((1, 3))
    assert theirs[..., 3].mean() > 100 and (np.abs(pixels[..., 3] - theirs[..., 3]) > 1).mean() < 1e-3
    difference = np.abs(pixels[..., :3] * (pixels[..., 3:] / 255) - theirs[..., :3])[theirs[..., 3] > 0]
    assert difference.mean() < 1 and np.percentile(difference, 99) < 6, difference.mean()


def _against_llvmpipe(side: int) -> Result:
    image = blotches(side)
    mesh = torus(image)
    peer = llvmpipe(mesh, image)
    check_alike(draw([mesh], CAMERA).pixels, peer())
    ours, theirs = race(lambda: draw([mesh], CAMERA), peer, rounds=15, calls=10)
    work = f"3,000 triangles with a {side}² texture, 256², 2× supersampled"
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
    yield _against_llvmpipe(256)
    yield _against_llvmpipe(1024)
    yield _warm_start()
    yield _large_textures()

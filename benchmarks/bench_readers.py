"""The mesh readers: `.x` beside assimp, how time and memory grow with a mesh, and refusing a huge OBJ."""

import ctypes
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.harness import CORPUS, Result, race
from fuzz.samples import obj_text, x_binary, x_objects, x_text
from sprue.assets import Asset
from sprue.core import limits
from sprue.core.tree import MemoryTree
from sprue.formats import parse_asset, read_asset
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.meshops.merge import merge

GROWTH = 10
TLA_MESH = re.compile(r"tla/.*\.[xX]")
WRITERS: dict[str, Callable[[Asset], bytes]] = {
    "binary.x": lambda asset: x_binary(x_objects(asset)),
    "text.x": lambda asset: x_text(x_objects(asset)),
    "mesh.glb": write_glb,
    "mesh.obj": obj_text,
    "mesh.fbx": write_fbx,
}
NO_FILES = MemoryTree({})


def assimp_reader() -> Callable[[Path], None]:
    """Reads a file with no post-processing, and frees the result."""
    folder = Path(sysconfig.get_path("platlib"), "cmeel.prefix", "lib")
    assimp = ctypes.CDLL(str(min(folder.glob("libassimp.*"))))
    assimp.aiImportFile.restype = ctypes.c_void_p

    def read(file: Path) -> None:
        scene = assimp.aiImportFile(bytes(file), 0)
        assert scene, f"assimp refused {file}"
        assimp.aiReleaseImport(ctypes.c_void_p(scene))

    return read


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def more_faces(asset: Asset, times: int) -> Asset:
    """Its largest drawable, repeated side by side."""
    drawable = max(asset.drawables, key=lambda drawable: len(drawable.triangles))
    copies = [
        replace(drawable, vertices=drawable.vertices.replace(positions=drawable.positions + index))
        for index in range(times)
    ]
    return replace(asset, drawables=(merge(copies),), clips={})


def more_clips(asset: Asset, times: int) -> Asset:
    clips = (replace(clip, name=f"{clip.name}.{n}") for n in range(times) for clip in asset.clips.values())
    return replace(asset, clips={clip.name: clip for clip in clips})


def growth(name: str, assets: Iterable[Asset], what: str) -> Iterator[Result]:
    """From the first asset to the second, which is `GROWTH` times as large."""
    readers = [partial(parse_asset, WRITERS[name](asset), name, NO_FILES) for asset in assets]
    work = f"{name}: {GROWTH} × {what}"
    before, after = race(*readers, rounds=5)
    yield Result(work, after / before, "the time", f"{before * 1e3:.1f} to {after * 1e3:.0f} ms")
    before, after = map(peak_bytes, readers)
    detail = f"{before / 1e6:.1f} to {after / 1e6:.0f} MB"
    yield Result(work, after / before, "the memory", detail)


def inspect(file: Path, words: str) -> None:
    """Run `sprue inspect` in a new process, which must print `words`."""
    done = subprocess.run([sys.executable, "-m", "sprue", "inspect", file], capture_output=True, text=True)
    assert words in done.stdout + done.stderr, done


def refusals() -> Iterator[Result]:
    """An OBJ with a vertex for every two triangles, as in a closed surface, and one face past the limit."""
    vertex = b"v 0.123456 -1.234567 12.345678\n"
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.obj"), Path(folder, "large.obj")
        small.write_bytes(vertex * 3 + b"f 1 2 3\n")
        for corners, faces in ((3, "triangles"), (4, "quads"), (8, "octagons")):
            face = b"f%b\n" % b"".join(b" %d" % (1_000_000 + corner) for corner in range(corners))
            most = limits.TRIANGLES.most
            size = large.write_bytes(vertex * (most // 2) + face * (most // (corners - 2) + 1))
            commands = partial(inspect, large, limits.TRIANGLES.what), partial(inspect, small, "1 triangle")
            refusing, least = race(*commands, rounds=3)
            work = f"`sprue inspect` refuses an OBJ of too many {faces} ({size / 1e6:.0f} MB)"
            detail = f"{refusing:.1f} s against {least:.1f} s, from the command's start"
            yield Result(work, refusing / least, "the time for one triangle", detail)


def corpus() -> Iterator[Result]:
    expected = json.loads((CORPUS / "expected.json").read_bytes())["files"]
    counts = {CORPUS / path: expected[path]["triangles"] for path in expected if TLA_MESH.fullmatch(path)}
    assert all(read_asset(file).triangle_count == count for file, count in counts.items())  # as assimp counts

    def each(read: Callable[[Path], object]) -> Callable[[], object]:
        return lambda: deque(map(read, counts), maxlen=0)

    ours, theirs = race(each(read_asset), each(assimp_reader()))
    work, detail = (
        f"{len(counts)} TLA .x files, clips included",
        f"{ours * 1e3:.0f} ms against {theirs * 1e3:.0f} ms",
    )
    yield Result(work, ours / theirs, "assimp's time", detail)
    densest = read_asset(max(counts, key=counts.__getitem__))
    meshes = [more_faces(densest, times) for times in (1, GROWTH)]
    for name in WRITERS:
        yield from growth(name, meshes, f"{meshes[0].triangle_count:,} triangles")
    longest = read_asset(max(counts, key=lambda file: file.stat().st_size))
    keys = sum(len(clip.times) for clip in longest.clips.values())
    yield from growth("binary.x", [more_clips(longest, times) for times in (1, GROWTH)], f"{keys:,} keys")


def run() -> Iterator[Result]:
    if CORPUS.is_dir():
        yield from corpus()
    yield from refusals()

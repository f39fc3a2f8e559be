"""The mesh readers: `.x` beside assimp, and how time and memory grow with the size of a mesh."""

import ctypes
import sysconfig
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import CORPUS, Result, race
from fuzz.samples import obj_text, x_binary, x_objects, x_text
from sprue.assets import Asset
from sprue.core.tree import FolderTree, MemoryTree
from sprue.formats import parse_asset
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.geometry import merge
from sprue.formats.gltf_writer import write_glb

GROWTH = 10
WRITERS: dict[str, Callable[[Asset], bytes]] = {
    "binary.x": lambda asset: x_binary(x_objects(asset)),
    "text.x": lambda asset: x_text(x_objects(asset)),
    "mesh.glb": write_glb,
    "mesh.obj": obj_text,
    "mesh.fbx": write_fbx,
}
NO_FILES = MemoryTree({})


def assimp_reader() -> Callable[[bytes], None]:
    """Reads an `.x` file from memory, with no post-processing, and frees the result."""
    folder = Path(sysconfig.get_path("platlib"), "cmeel.prefix", "lib")
    assimp = ctypes.CDLL(str(min(folder.glob("libassimp.*"))))
    assimp.aiImportFileFromMemory.restype = ctypes.c_void_p

    def read(data: bytes) -> None:
        scene = assimp.aiImportFileFromMemory(data, len(data), 0, b"x")
        assert scene, "assimp refused a file"
        assimp.aiReleaseImport(ctypes.c_void_p(scene))

    return read


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth(asset: Asset, name: str) -> Iterator[Result]:
    """The same mesh with its faces repeated side by side."""
    drawable = max(asset.drawables, key=lambda drawable: len(drawable.triangles))
    copies = [replace(drawable, positions=drawable.positions + index) for index in range(GROWTH)]
    small, large = (
        WRITERS[name](replace(asset, drawables=(merge(parts),), clips={})) for parts in (copies[:1], copies)
    )
    readers = [lambda data=data: parse_asset(data, name, NO_FILES) for data in (small, large)]
    work = f"{name}: {GROWTH} × {len(drawable.triangles):,} triangles"
    before, after = race(*readers, rounds=3)
    yield Result(work, after / before, "the time", f"{before * 1e3:.1f} to {after * 1e3:.0f} ms", at_most=15)
    before, after = map(peak_bytes, readers)
    yield Result(
        work, after / before, "the memory", f"{before / 1e6:.1f} to {after / 1e6:.0f} MB", at_most=12
    )


def run() -> Iterator[Result]:
    if not CORPUS.is_dir():
        return
    tree = FolderTree(CORPUS / "tla")
    files = {path: tree.read(path) for path in tree.paths(".x")}
    peer = assimp_reader()

    def ours() -> None:
        for path, data in files.items():
            parse_asset(data, path, tree)

    mine, theirs = race(ours, lambda: [*map(peer, files.values())])
    detail = f"{mine * 1e3:.0f} ms against {theirs * 1e3:.0f} ms"
    yield Result(
        f"{len(files)} TLA .x files, clips included", mine / theirs, "assimp's time", detail, at_most=4
    )
    assets = (parse_asset(data, path, tree) for path, data in files.items())
    largest = max(assets, key=lambda asset: asset.triangle_count)
    for name in WRITERS:
        yield from growth(largest, name)

"""Chooses the reader for a mesh file, and puts the file's name in any error."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar

import numpy as np

from sprue.assets import Asset
from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.core.errors import LimitError, SprueError
from sprue.core.files import read_file
from sprue.core.suggest import nearest_or_all
from sprue.core.text import refuse_lfs_pointer
from sprue.core.tree import FolderTree, Tree, suffix
from sprue.formats.reading import Reading

T = TypeVar("T")

_READERS = {
    ".bvh": "sprue.formats.bvh:read_bvh",
    ".fbx": "sprue.formats.fbx.scene:read_fbx",
    ".glb": "sprue.formats.gltf.scene:read_gltf",
    ".gltf": "sprue.formats.gltf.scene:read_gltf",
    ".obj": "sprue.formats.obj:read_obj",
    ".vrm": "sprue.formats.gltf.scene:read_gltf",
    ".x": "sprue.formats.directx.scene:read_x",
}
"""The reader of each extension. It is imported on first use, which spares a warm cache that time."""
MESH_SUFFIXES = tuple(_READERS)

_SIGNATURES = {
    b"Kaydara FBX Binary": (".fbx",),
    b"; FBX ": (".fbx",),
    b"glTF": (".glb", ".gltf", ".vrm"),
    b"xof ": (".x",),
    b"HIERARCHY": (".bvh",),
    b"\x89PNG": (".png",),
    b"\xff\xd8\xff": (".jpg", ".jpeg"),
    b"DDS ": (".dds",),
    b"PK\x03\x04": (".zip",),
    b"BLENDER": (".blend",),
}


def read_asset(path: str | os.PathLike[str], root: str | os.PathLike[str] | None = None) -> Asset:
    """Read an FBX, DirectX `.x`, glTF, VRM, OBJ or BVH file, and keep its own axes and units.

    Args:
        path: The mesh file.
        root: The folder that its side files (`.bin`, `.mtl`) must lie under. By default, the file's own.

    Raises:
        SprueError: If the file is missing, damaged, outside `root` or past a limit.
    """
    file = path if isinstance(path, Path) else Path(path)
    data = read_file(file)
    if root is None:
        return _parse(data, Reading(file.name, file.parent))
    tree, folder = FolderTree(Path(root)), file.parent.resolve()
    if not folder.is_relative_to(tree.root):
        raise SprueError(f"{file} lies outside the root, {tree.root}")
    return parse_asset(data, (folder / file.name).relative_to(tree.root).as_posix(), tree)


def parse_asset(data: bytes, path: str, tree: Tree) -> Asset:
    """Read the bytes of the mesh file at a resource path. Side files come from `tree`."""
    return _parse(data, Reading(path, tree))


def parse_assets(
    paths: Iterable[str], tree: Tree, *, as_engine: bool = False
) -> dict[str, Asset | SprueError]:
    """Read many mesh files, and return an asset or an error for each. FBX files share child processes.

    With `as_engine`, FBX and OBJ are read as the FOnline engine reads them, and not as modelling tools do.
    """
    from sprue.formats.fbx.process import extract_all
    from sprue.formats.fbx.scene import build_asset
    from sprue.formats.fbx.vetting import note_misread_text

    paths = [*dict.fromkeys(paths)]
    results: dict[str, Asset | SprueError] = {}
    readings = {path: Reading(path, tree, as_engine=as_engine) for path in paths}

    def fbx_files() -> Iterator[tuple[str, bytes]]:
        """Yield each FBX file, and read the files of other formats into `results` meanwhile."""
        for path in paths:
            try:
                data = tree.read(path)
                if _checked_suffix(data, path) == ".fbx":
                    note_misread_text(data, readings[path])
                    yield path, data
                else:
                    results[path] = _parse(data, readings[path])
            except SprueError as error:
                results[path] = error

    for path, scene in extract_all(fbx_files(), as_engine=as_engine):
        try:
            results[path] = _run(build_asset, scene, readings[path])
        except SprueError as error:
            results[path] = error
    return {path: results[path] for path in paths}


def refuse_misnamed(data: bytes, path: str) -> None:
    """Refuse a file whose first bytes are those of another format than its extension says."""
    for signature, extensions in _SIGNATURES.items():
        if data.startswith(signature) and suffix(path) not in extensions:
            hint = f"rename it to end in {extensions[0]}" if extensions[0] in MESH_SUFFIXES else ""
            raise SprueError(f"{path} is really a {extensions[0]} file", hint)


def _parse(data: bytes, reading: Reading) -> Asset:
    return _run(resolve_name(_READERS[_checked_suffix(data, reading.path)]), data, reading)


def _run(reader: Callable[[T, Reading], Asset], data: T, reading: Reading) -> Asset:
    try:
        with np.errstate(all="ignore"):  # what overflows is not finite, and the asset refuses it
            return reader(data, reading)
    except MalformedError as error:
        raise SprueError(f"{reading.path}: {error.message}", error.hint) from None
    except MemoryError:
        raise LimitError(f"{reading.path} does not fit in memory", "split it or make it smaller") from None


def _checked_suffix(data: bytes, path: str) -> str:
    """Return a mesh file's extension, and refuse a file that is plainly not a mesh of that format."""
    limits.FILE_BYTES.check(len(data), path)
    refuse_lfs_pointer(data, path)
    refuse_misnamed(data, path)
    if (extension := suffix(path)) not in MESH_SUFFIXES:
        hint = nearest_or_all(extension, MESH_SUFFIXES)
        raise SprueError(f"{path} does not have a mesh file's extension", hint)
    if not data:
        raise SprueError(f"{path} is empty", "export it again")
    return extension

"""Compare two files by what they hold, whatever their bytes and the order of their tables."""

import io
import json
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageSequence

import sprue

_TOLERANCE = 1e-5
"""For real numbers, as a share of an array's largest value. Whole numbers must be equal."""
_ROUNDING_LEVELS, _ROUNDING_SHARE = 2, 1e-3
"""A change in a matrix's last bit may move this share of the pixels, by this many levels of 255."""
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MATERIAL_FIELDS = "name", "color", "texture", "alpha", "alpha_cutoff", "double_sided"


class Difference(NamedTuple):
    """One place where two files differ."""

    text: str
    is_rounding: bool = False
    """Whether it is too small to count as a change."""


def differences(old: Path, new: Path) -> Iterator[Difference]:
    """Yield each place where two files of one format differ."""
    read = _READERS[old.suffix]
    return _differences(read(old), read(new), "")


def _differences(old: Any, new: Any, place: str) -> Iterator[Difference]:
    if isinstance(old, list) and isinstance(new, list) and any(isinstance(item, dict) for item in old):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if key in old and key in new:
                yield from _differences(old[key], new[key], f"{place}/{key}")
            else:
                yield Difference(f"{place}/{key} is {'gone' if key in old else 'new'}")
        return
    old, new = np.asarray(old), np.asarray(new)
    if old.shape != new.shape:
        yield Difference(f"{place} had the shape {old.shape}, and has {new.shape}")
        return
    is_real = old.dtype.kind in "fiu" and new.dtype.kind in "fiu" and "f" in old.dtype.kind + new.dtype.kind
    margin = _TOLERANCE * max(1, np.abs(old).max(initial=0)) if is_real else 0
    unequal = ~(np.abs(old - new) <= margin) if is_real else old != new
    if not unequal.any():
        return
    if old.size <= 4 or old.dtype.kind not in "fiu":
        yield Difference(f"{place} was {old.tolist()}, and is {new.tolist()}")
        return
    most, is_picture = np.abs(old.astype(float) - new).max(), place.endswith("/pixels")
    changed, what = (unequal.any(-1), "pixels") if is_picture else (unequal, "numbers")
    is_rounding = is_picture and most <= _ROUNDING_LEVELS and changed.mean() < _ROUNDING_SHARE
    yield Difference(
        f"{place} differs in {changed.sum():,} of {changed.size:,} {what}, by up to {most:.3g}", is_rounding
    )


def _picture(file: Path | io.BytesIO) -> dict[str, Any]:
    with Image.open(file) as image:
        frames = [
            (np.array(f.convert("RGBA")), f.info.get("duration")) for f in ImageSequence.Iterator(image)
        ]
    return {"pixels": np.array([pixels for pixels, _ in frames]), "durations": [ms for _, ms in frames]}


def _sheet(file: Path) -> dict[str, Any]:
    sheet = json.loads(file.read_bytes())
    del sheet["meta"]["sprue"]["recipe"], sheet["meta"]["sprue"]["images"]  # digests of code and bytes
    return sheet


def _unique(names: Iterable[str]) -> list[str]:
    """Number the second and later uses of each name."""
    seen: Counter[str] = Counter()
    return [f"{name}#{seen[name]}" if seen.update([name]) or seen[name] > 1 else name for name in names]


def _glb(file: Path) -> dict[str, Any]:
    """Read a GLB's nodes and clips, with each index replaced by the name or the data that it points at."""
    data = file.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    names = _unique(node.get("name", "") for node in gltf["nodes"])

    def view(index: int) -> bytes:
        row = gltf["bufferViews"][index]
        return binary[row.get("byteOffset", 0) :][: row["byteLength"]]

    def accessor(index: int) -> np.ndarray:
        row = gltf["accessors"][index]
        shape, kind = (row["count"], _WIDTHS[row["type"]]), np.dtype(_COMPONENTS[row["componentType"]])
        stride = gltf["bufferViews"][row["bufferView"]].get("byteStride", shape[1] * kind.itemsize)
        return np.ndarray(
            shape, kind, view(row["bufferView"]), row.get("byteOffset", 0), (stride, kind.itemsize)
        )

    def row_of(table: str) -> Any:
        return lambda index: resolve(gltf[table][index])

    tables = {
        "mesh": "meshes",
        "skin": "skins",
        "material": "materials",
        "index": "textures",
        "source": "images",
        "sampler": "samplers",
    }
    resolvers = {key: row_of(table) for key, table in tables.items()}
    resolvers |= dict.fromkeys(("indices", "inverseBindMatrices", "input", "output"), accessor)
    resolvers |= dict.fromkeys(("children", "joints"), lambda nodes: [names[node] for node in nodes])
    resolvers["skeleton"] = names.__getitem__
    resolvers["attributes"] = lambda attributes: {name: accessor(index) for name, index in attributes.items()}
    resolvers["bufferView"] = lambda index: _picture(io.BytesIO(view(index)))

    def resolve(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: resolvers.get(key, resolve)(item) for key, item in value.items()}
        return [*map(resolve, value)] if isinstance(value, list) else value

    def target_name(target: dict[str, Any]) -> str:
        if "node" in target:
            return f"{names[target['node']]}.{target['path']}"
        _, _, node, path = target["extensions"]["KHR_animation_pointer"]["pointer"].split("/", 3)
        return f"{names[int(node)]}.{path}"

    clips = {
        clip["name"]: {
            target_name(c["target"]): resolve(clip["samplers"][c["sampler"]]) for c in clip["channels"]
        }
        for clip in gltf.get("animations", ())
    }
    nodes = dict(zip(names, resolve(gltf["nodes"]), strict=True))
    return {"nodes": nodes, "clips": clips, "extensions": sorted(gltf.get("extensionsUsed", ()))}


def _mesh(drawable: Any) -> dict[str, Any]:
    """Return a drawable's materials, and the corners of its faces, sorted so that order does not count."""
    corners = np.hstack([drawable.positions, drawable.normals, drawable.uvs])[drawable.triangles]
    faces = np.dstack([corners, drawable.triangle_materials.repeat(3).reshape(-1, 3)]).reshape(
        len(corners), -1
    )
    materials = [{field: getattr(m, field) for field in _MATERIAL_FIELDS} for m in drawable.materials]
    return {"faces": faces[np.lexsort(faces.round(3).T)], "materials": materials}


def _fbx(file: Path) -> dict[str, Any]:
    """Read an FBX file's nodes, meshes, materials and sampled clips, with the working tree's reader."""
    asset = sprue.read_asset(file)
    skeleton, names = asset.skeleton, _unique(asset.skeleton.names)
    nodes = {
        name: {"parent": names[parent], "matrix": matrix}
        for name, parent, matrix in zip(names, skeleton.parents, skeleton.rest_world, strict=True)
    }
    meshes = dict(zip(_unique(d.name for d in asset.drawables), map(_mesh, asset.drawables), strict=True))
    clips = {}
    for name, clip in asset.clips.items():
        times = np.linspace(0, clip.duration, 7)
        poses = dict(zip(names, clip.pose(skeleton, times).swapaxes(0, 1), strict=True))
        clips[name] = {
            "duration": clip.duration,
            "poses": poses,
            "bounds": [asset.bounds(name, t) for t in times],
        }
    return {"nodes": nodes, "meshes": meshes, "clips": clips}


_READERS = dict.fromkeys((".png", ".gif", ".webp"), _picture) | {
    ".json": _sheet,
    ".tres": lambda file: dict(enumerate(file.read_text("utf-8").splitlines(), 1)),
    ".glb": _glb,
    ".fbx": _fbx,
}

"""Converts `Mesh` objects to drawables."""

from collections.abc import Mapping

import numpy as np

from sprue.assets import Drawable, Material
from sprue.assets.checks import all_finite
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.formats import skins
from sprue.formats.directx.faces import FaceList
from sprue.formats.directx.materials import read_material
from sprue.formats.directx.objects import (
    NO_MATRIX,
    NUMBER_BYTES,
    REFERENCE,
    Cursor,
    DataObject,
    XFile,
    note_unread,
    text,
    too_short,
)
from sprue.formats.geometry import (
    DEFAULT_MATERIAL,
    Faces,
    check_range,
    make_drawable,
    painted_colors,
    present,
    signed_tangents,
    smooth_normals,
    take,
)
from sprue.formats.reading import Reading
from sprue.meshops.merge import weld

_MIRROR = np.array([1, 1, -1], np.float32)
_DECLARED_WIDTHS = (1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2)
"""The 32-bit words that each Direct3D vertex type takes. The first four are floats."""
_DECLARED_NORMAL, _DECLARED_UV = (2, 3, 0), (1, 5, 0)
_DECLARED_TANGENTS = {"tangents": (2, 6, 0), "binormals": (2, 7, 0)}
"""Type, usage and usage index."""


class Meshes:
    """Builds the drawables of one file. `joints` gives the joint for each frame's name."""

    def __init__(self, file: XFile, joints: Mapping[bytes, int], reading: Reading) -> None:
        self._file = file
        self._joints = joints
        self._reading = reading
        self._named = {item.name: item for item in file.objects if item.kind == b"material"}
        """The materials that a reference may name: those at the top level, and those of earlier meshes."""
        self._made: set[DataObject] = set()
        self._material_of: dict[DataObject, Material] = {}

    def drawable(self, mesh: DataObject, name: str, joint: int) -> Drawable | None:
        """Build the drawable of a mesh in the frame called `name`, or return `None` if it has no triangle."""
        if mesh in self._made:
            self._spend_again(mesh)
        self._made.add(mesh)
        cursor = Cursor(self._file, mesh)
        positions = _mirrored_vectors(cursor)
        count, listed = len(positions), cursor.rest()
        self._reading.spend(limits.VERTICES, count)
        faces = FaceList(listed, mesh, positions, name, self._reading)
        if not len(triangles := faces.triangles):
            return None
        parts = {child.kind: child for child in reversed(mesh.children)}
        note_unread(parts.values(), self._reading)
        declared = self._declared(parts.get(b"decldata"), count)
        if declared.keys() - {_DECLARED_NORMAL, _DECLARED_UV, *_DECLARED_TANGENTS.values()}:
            message = "only normals, tangents and the first UVs are read from the DeclData of {}"
            self._reading.note("mesh-extras-dropped", message, name)
        normals, normal_triangles = self._normals(parts.get(b"meshnormals"), faces, declared, name)
        if normals is None:
            normals = smooth_normals(positions, triangles)
        uvs = self._uvs(parts.get(b"meshtexturecoords"), count, declared, name)
        colors = self._colors(parts.get(b"meshvertexcolors"), count, name)
        vertices = present(positions=positions, uvs=uvs, colors=colors)
        if all(key in declared for key in _DECLARED_TANGENTS.values()):
            vertices |= {attribute: declared[key] for attribute, key in _DECLARED_TANGENTS.items()}
        skin = self._skin(mesh, count, name, joint)
        if normal_triangles is not triangles or len(normals) != count:  # a vertex may have several normals
            corners, normals = triangles.ravel(), normals[normal_triangles.ravel()]
            firsts, numbers = weld(corners, normals)
            self._reading.spend(limits.VERTICES, max(len(firsts) - count, 0))
            vertices, skin = take(vertices, corners[firsts]), skin.take(corners[firsts])
            normals, triangles = normals[firsts], numbers.reshape(-1, 3)
        vertices["normals"] = normals
        if "tangents" in vertices:
            vertices["tangents"] = _tangents(vertices["tangents"], vertices.pop("binormals"), normals)
        materials, slots = self._materials(parts.get(b"meshmateriallist"), faces)
        return make_drawable(name, joint, vertices, Faces(triangles, materials, slots), skin)

    def _spend_again(self, item: DataObject) -> None:
        """Count a mesh against the limits again, since repeated instances could make a small file huge."""
        self._reading.spend(limits.DATA_OBJECTS, 1)
        self._reading.spend(limits.DECOMPRESSED_BYTES, (item.last - item.first) * NUMBER_BYTES)
        for child in item.children:
            self._spend_again(child)

    def _normals(
        self, item: DataObject | None, faces: FaceList, declared: Mapping[tuple[int, ...], Array], name: str
    ) -> tuple[Array | None, Array]:
        """Return the normals, if there are any, and the (T, 3) numbers of those at the triangles' corners."""
        if item is None:
            stored = declared.get(_DECLARED_NORMAL)
            return None if stored is None else stored * _MIRROR, faces.triangles
        cursor = Cursor(self._file, item)
        normals = _mirrored_vectors(cursor)
        numbers = faces.matching(cursor.rest(), item, len(normals)) if len(normals) else None
        if numbers is None or not all_finite(normals):
            self._reading.note("mesh-repaired", "the normals of {} do not fit it, and were made anew", name)
            return None, faces.triangles
        return normals, numbers

    def _uvs(
        self, item: DataObject | None, count: int, declared: Mapping[tuple[int, ...], Array], name: str
    ) -> Array | None:
        if item is None:
            return declared.get(_DECLARED_UV)
        cursor = Cursor(self._file, item)
        if (stored := cursor.count()) != count:
            raise MalformedError(f"{name!r} has {count} vertices but {stored} texture coordinates")
        return cursor.floats(count * 2).reshape(-1, 2).copy()

    def _colors(self, item: DataObject | None, count: int, name: str) -> Array | None:
        if item is None:
            return None
        numbers, values = Cursor(self._file, item), Cursor(self._file, item)
        rows = check_range(numbers.integers(numbers.count() * 5)[::5], count, "coloured vertex")
        colors = np.ones((count, 4), np.float32)
        colors[rows] = values.floats(values.count() * 5).reshape(-1, 5)[:, 1:]
        return painted_colors(colors, name, self._reading)

    def _declared(self, item: DataObject | None, count: int) -> dict[tuple[int, ...], Array]:
        """Return the attributes in a `DeclData`, which stores the bits of interleaved floats as integers."""
        if item is None:
            return {}
        cursor = Cursor(self._file, item)
        elements = cursor.integers(cursor.count() * 4).reshape(-1, 4)[:, (0, 2, 3)]
        widths = np.take(_DECLARED_WIDTHS, check_range(elements[:, 0], len(_DECLARED_WIDTHS), "vertex type"))
        if cursor.count() != count * int(widths.sum()):
            raise too_short(item)
        table = cursor.integers(count * int(widths.sum())).view(np.float32).reshape(count, -1)
        columns = np.split(table, np.cumsum(widths)[:-1], axis=1)
        return dict(zip(map(tuple, elements.tolist()), columns, strict=False))

    def _skin(self, mesh: DataObject, count: int, name: str, joint: int) -> skins.Skin:
        integers, floats = self._file.integers, self._file.floats
        joints, sizes, vertices, amounts, offsets = [], [], [], [], []
        for item in mesh.children:
            if item.kind == b"skinweights" and (size := (cursor := Cursor(self._file, item)).count()):
                bone = item.strings[0] if item.strings else b""
                if bone not in self._joints:
                    skins.note_missing_bone(text(bone), self._reading)
                joints.append(self._joints.get(bone, joint))
                sizes.append(size)
                first, middle = cursor.skip(size), cursor.skip(size + 16)
                vertices.append(integers[first:middle])
                amounts.append(floats[middle : middle + size])
                offsets.append(middle + size if bone in self._joints else NO_MATRIX)
        if not joints:
            return skins.rigid(count, skins.Binding(joint))
        self._reading.spend(limits.WEIGHTS, sum(sizes))
        slots = np.arange(len(joints), dtype=np.int32).repeat(sizes)
        weights = skins.Weights(np.concatenate(vertices, dtype=np.intp), slots, np.concatenate(amounts))
        bindings = skins.Bindings(joints, self._file.matrices(offsets))
        return skins.weighted(count, weights, bindings, skins.Binding(joint), name, self._reading)

    def _materials(self, item: DataObject | None, faces: FaceList) -> tuple[list[Material], Array | None]:
        """Return the materials, and each triangle's index in them. A short list repeats its last index."""
        if item is None:
            return [DEFAULT_MATERIAL], None
        cursor = Cursor(self._file, item)
        cursor.count()
        numbers = cursor.integers(cursor.count())
        materials = [
            self._material(child) for child in item.children if child.kind in (REFERENCE, b"material")
        ]
        if len(materials) < 2 or not len(numbers):
            return materials or [DEFAULT_MATERIAL], None
        return materials, numbers.take(faces.sources, mode="clip")

    def _material(self, item: DataObject) -> Material:
        item = self._named.get(item.name, item) if item.kind == REFERENCE else item
        if item not in self._material_of:
            self._material_of[item] = self._read_material(item)
        return self._material_of[item]

    def _read_material(self, item: DataObject) -> Material:
        name = text(item.name)
        if item.kind != b"material":
            self._reading.note("material-unreadable", "no material is named {}", name)
            return Material(name)
        self._named.setdefault(item.name, item)
        return read_material(self._file, item, self._reading)


def _mirrored_vectors(cursor: Cursor) -> Array:
    """Read a count and that many vectors, and return them as (n, 3) with Z negated."""
    vectors = cursor.floats(cursor.count() * 3).copy()
    depths = vectors[2::3]
    np.negative(depths, depths)
    return vectors.reshape(-1, 3)


def _tangents(along: Array, across: Array, normals: Array) -> Array:
    """Return (V, 4) tangents from the stored (V, 3) tangents and binormals, and the mirrored normals."""
    along, across = np.nan_to_num(along * _MIRROR, posinf=0, neginf=0), across * _MIRROR
    return signed_tangents(along, across, normals)

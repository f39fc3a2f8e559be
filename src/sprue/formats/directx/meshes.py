"""`Mesh` objects to drawables."""

from collections.abc import Mapping

import numpy as np

from sprue.assets import Drawable, Material
from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats import skins
from sprue.formats.directx.objects import REFERENCE, Cursor, DataObject, Document, matrices, text, too_short
from sprue.formats.geometry import (
    DEFAULT_MATERIAL,
    Faces,
    Vertices,
    check_range,
    clamped_colors,
    make_drawable,
    plain_material,
    smooth_normals,
    weld,
)
from sprue.formats.polygons import runs, triangulate
from sprue.formats.reading import Reading

_MIRROR = np.array([1, 1, -1], np.float32)
_DECLARED_WIDTHS = (1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2)
"""The 32-bit words that each Direct3D vertex type takes. The first four are floats."""
_DECLARED_NORMAL, _DECLARED_UV = (2, 3, 0), (1, 5, 0)
"""Type, usage and usage index."""


class Meshes:
    """Makes drawables. `joints` gives the joint of each frame's name, and `named` what references mean."""

    def __init__(
        self,
        document: Document,
        joints: Mapping[bytes, int],
        named: Mapping[bytes, DataObject],
        reading: Reading,
    ) -> None:
        self._document = document
        self._joints = joints
        self._named = named
        self._reading = reading

    def drawable(self, mesh: DataObject, name: str, joint: int) -> Drawable | None:
        """One mesh, in the frame of this name; `None` if it has no triangle."""
        self._reading.spend(limits.MESH_PARTS, 1)
        cursor = Cursor(self._document, mesh)
        positions = cursor.floats(cursor.count(), 3) * _MIRROR
        self._reading.spend(limits.VERTICES, len(positions))
        sizes, corners = _faces(cursor, mesh)
        check_range(corners, len(positions), "vertex")
        split, sources = triangulate(positions[corners], sizes, name, self._reading)
        if not len(split):
            return None
        split = split[:, ::-1]
        parts = {child.kind: child for child in reversed(mesh.children)}
        declared = self._declared(parts.get(b"decldata"), len(positions))
        normals, normal_corners = self._normals(parts.get(b"meshnormals"), corners, declared, name)
        if normals is None:
            normals = smooth_normals(positions, corners[split])
        uvs = self._uvs(parts.get(b"meshtexturecoords"), len(positions), declared, name)
        colors = self._colors(parts.get(b"meshvertexcolors"), len(positions), name)
        vertices = Vertices(positions, positions, uvs, colors)
        skin = self._skin(mesh, len(positions), name, joint)
        if len(normals) != len(positions) or not np.array_equal(corners, normal_corners):
            firsts, numbers = weld(corners, normals[normal_corners])
            self._reading.spend(limits.VERTICES, max(len(firsts) - len(positions), 0))
            vertices, skin = vertices.take(corners[firsts]), skin.take(corners[firsts])
            normals, corners = normals[normal_corners[firsts]], numbers
        materials, numbers = self._materials(parts.get(b"meshmateriallist"), sources)
        faces = Faces(corners[split], materials, numbers)
        return make_drawable(name, joint, vertices._replace(normals=normals), faces, skin)

    def _normals(
        self, item: DataObject | None, corners: Array, declared: Mapping[tuple[int, ...], Array], name: str
    ) -> tuple[Array | None, Array]:
        """The normals, if there are any, and the number of each corner's."""
        if item is None:
            return declared[_DECLARED_NORMAL] * _MIRROR if _DECLARED_NORMAL in declared else None, corners
        cursor = Cursor(self._document, item)
        normals = cursor.floats(cursor.count(), 3) * _MIRROR
        numbers = _faces(cursor, item)[1] if len(normals) else corners[:0]
        if len(numbers) != len(corners) or not np.isfinite(normals).all():
            self._reading.note("mesh-repaired", "the normals of {} do not fit it, and were made anew", name)
            return None, corners
        return normals, check_range(numbers, len(normals), "normal")

    def _uvs(
        self, item: DataObject | None, count: int, declared: Mapping[tuple[int, ...], Array], name: str
    ) -> Array | None:
        if item is None:
            return declared.get(_DECLARED_UV)
        cursor = Cursor(self._document, item)
        if (stored := cursor.count()) != count:
            raise MalformedError(f"{name!r} has {count} vertices but {stored} texture coordinates")
        return cursor.floats(count, 2).copy()

    def _colors(self, item: DataObject | None, count: int, name: str) -> Array | None:
        if item is None:
            return None
        numbers, values = Cursor(self._document, item), Cursor(self._document, item)
        rows = check_range(numbers.integers(numbers.count() * 5)[::5], count, "coloured vertex")
        colors = np.ones((count, 4), np.float32)
        colors[rows] = values.floats(values.count(), 5)[:, 1:]
        return clamped_colors(colors, name, self._reading)

    def _declared(self, item: DataObject | None, count: int) -> dict[tuple[int, ...], Array]:
        """The attributes in a `DeclData`, which stores the bits of interleaved floats as integers."""
        if item is None:
            return {}
        cursor = Cursor(self._document, item)
        elements = cursor.integers(cursor.count() * 4).reshape(-1, 4)[:, (0, 2, 3)]
        widths = np.take(_DECLARED_WIDTHS, check_range(elements[:, 0], len(_DECLARED_WIDTHS), "vertex type"))
        if cursor.count() != count * int(widths.sum()):
            raise too_short(item)
        table = cursor.integers(count * int(widths.sum())).view(np.float32).reshape(count, -1)
        columns = np.split(table, np.cumsum(widths)[:-1], axis=1)
        return dict(zip(map(tuple, elements.tolist()), columns, strict=False))

    def _skin(self, mesh: DataObject, count: int, name: str, joint: int) -> skins.Skin:
        own = skins.Binding(joint)
        bones, vertices, amounts, offsets = [], [], [], []
        for item in mesh.children:
            if item.kind == b"skinweights" and (size := (cursor := Cursor(self._document, item)).count()):
                self._reading.spend(limits.WEIGHTS, size)
                bones.append(item.strings[0].partition(b"\0")[0] if item.strings else b"")
                vertices.append(cursor.integers(size))
                amounts.append(cursor.floats(size))
                offsets.append(cursor.floats(1, 16))
        if not bones:
            return skins.rigid(count, own)
        bindings = []
        for bone, offset in zip(bones, matrices(np.concatenate(offsets)), strict=True):
            if bone not in self._joints:
                skins.note_missing_bone(text(bone), self._reading)
            bindings.append(skins.Binding(self._joints[bone], offset) if bone in self._joints else own)
        slots = np.repeat(np.arange(len(bones)), [*map(len, vertices)])
        weights = skins.Weights(np.concatenate(vertices), slots, np.concatenate(amounts)[:, 0])
        return skins.weighted(count, weights, bindings, own, name, self._reading)

    def _materials(self, item: DataObject | None, faces: Array) -> tuple[list[Material], Array | None]:
        """The materials, and the number of each triangle's. The last number holds for the faces after it."""
        if item is None:
            return [DEFAULT_MATERIAL], None
        cursor = Cursor(self._document, item)
        cursor.count()
        numbers = cursor.integers(cursor.count())
        materials = [
            self._material(child) for child in item.children if child.kind in (REFERENCE, b"material")
        ]
        if not materials or not len(numbers):
            return materials or [DEFAULT_MATERIAL], None
        return materials, numbers.take(faces, mode="clip")

    def _material(self, item: DataObject) -> Material:
        name = text(item.name)
        item = self._named.get(item.name, item) if item.kind == REFERENCE else item
        if item.kind != b"material":
            self._reading.note("material-unreadable", "no material is named {}", name)
            return Material(name)
        files = (child.strings for child in item.children if child.kind == b"texturefilename")
        texture = next((strings[0].rstrip(b"\0") for strings in files if strings), b"")
        if texture and not _is_file_name(texture):
            message = f"the texture of material {name!r} is named by the bytes {texture[:16].hex(' ')}"
            self._reading.note("texture-name-garbled", message, hint="assign the texture and export it again")
            texture = b""
        color = Cursor(self._document, item).floats(1, 4)[0].tolist()
        return plain_material(name, color, text(texture).replace("\\\\", "\\"))


def _faces(cursor: Cursor, item: DataObject) -> tuple[Array, Array]:
    """The size of each face, and the corners of all."""
    count, numbers = cursor.count(), cursor.rest()
    if count > 0 and len(numbers) == count * 4 and (numbers[::4] == 3).all():
        return numbers[::4], numbers.reshape(-1, 4)[:, 1:].ravel()
    starts, at, listed = [], 0, memoryview(np.ascontiguousarray(numbers, np.int32))
    while len(starts) < count and at < len(listed) and listed[at] >= 0:
        starts.append(at)
        at += listed[at] + 1
    if len(starts) != count or at > len(listed):
        raise too_short(item)
    firsts = np.array(starts, int)
    faces, steps = runs(numbers[firsts])
    return numbers[firsts], numbers[firsts[faces] + 1 + steps]


def _is_file_name(name: bytes) -> bool:
    """Some exporters write uninitialised memory where a material has no texture."""
    return min(name) >= 0x20 and (name.isascii() or b"." in name)

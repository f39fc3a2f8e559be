"""Reads Wavefront OBJ. Each `o`, and each `g` outside any `o`, becomes a child of the root."""

from array import array
from dataclasses import dataclass, field

import numpy as np

from sprue.assets import Asset, Drawable, Skeleton
from sprue.assets.transforms import IDENTITY_TRS, area_normals, normalised
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.core.text import decode
from sprue.formats.geometry import Faces, clamped_colors, make_drawable, present
from sprue.formats.mtl import Libraries
from sprue.formats.obj_engine import engine_name, is_from_zbrush, note_misread_text
from sprue.formats.obj_limits import check_limits
from sprue.formats.polygons import Triangulation, group_sums, note_lines, triangulate
from sprue.formats.reading import Reading
from sprue.formats.skins import Binding, rigid
from sprue.formats.text import parse_numbers, refuse_nul, statements, without_padding
from sprue.meshops.merge import weld

_HARMLESS = frozenset({"vp", "mg", "usemap", "maplib", "lod", "bevel", "c_interp", "d_interp"})
_ATTRIBUTES = ("vertex", "texture coordinate", "normal")


@dataclass
class _Object:
    name: str
    corners: "array[int]" = field(default_factory=lambda: array("q"))
    """Position, UV and normal of each corner, counted from 1; 0 where there is none."""
    faces: "array[int]" = field(default_factory=lambda: array("q"))
    """Size, material and smoothing group of each face."""
    materials: dict[str, int] = field(default_factory=dict)


def read_obj(data: bytes, reading: Reading) -> Asset:
    """Read the asset in an OBJ file."""
    decoded = decode(data, reading.path)
    text = without_padding(decoded.text)
    refuse_nul(text, "OBJ")
    check_limits(text, reading.path)
    note_misread_text(data, decoded, reading)
    parser = _Parser(reading, decoded.encoding, text)
    for number, statement in statements(text, reading.path):
        keyword, *words = statement.split()
        try:
            parser.take(keyword, words)
        except MalformedError as error:
            raise MalformedError(f"line {number}: {error.message}", error.hint) from error
    if not parser.positions:
        raise MalformedError("there are no vertices", "is it really an OBJ file?")
    names = ["", *(item.name for item in parser.objects)]
    skeleton = Skeleton.from_trs(names, [-1] + [0] * len(parser.objects), [IDENTITY_TRS] * len(names))
    drawables = tuple(parser.drawable(item, joint) for joint, item in enumerate(parser.objects, 1))
    return Asset(skeleton, drawables, notes=reading.notes)


class _Parser:
    def __init__(self, reading: Reading, encoding: str, text: str) -> None:
        self.reading, self._encoding, self._from_zbrush = reading, encoding, is_from_zbrush(text)
        self.positions, self.uvs, self.normals = array("d"), array("d"), array("d")
        self.colors = array("d")
        """The number of each coloured vertex, then its RGBA."""
        self.objects: list[_Object] = []
        self._libraries = Libraries(reading, text)
        self._open: _Object | None = None
        self._object = self._group = self._material = ""
        self._smoothing = 0
        self._smoothing_groups = {"off": 0, "0": 0, "": 0}
        self._vertex_colors: Array | None = None

    def take(self, keyword: str, words: list[str]) -> None:
        """Apply one statement."""
        if keyword == "v":
            self._vertex(_numbers(words, 3))
        elif keyword == "vt":
            u, v, *_ = *_numbers(words, 1), 0.0
            if len(words) == 1:
                self.reading.note("mesh-syntax", "a `vt` line has only one number", hint="add a 0 to it")
            self.uvs.extend((u, 1 - v))
        elif keyword == "vn":
            self.normals.extend(_numbers(words, 3)[:3])
        elif keyword == "f" and len(words) >= 3:
            self._face(words)
        elif keyword in ("f", "l", "p"):
            note_lines(self._object or self._group, self.reading)
        else:
            self._state(keyword, " ".join(words))

    def _state(self, keyword: str, argument: str) -> None:
        if keyword == "o":
            if argument or not self.reading.as_engine:
                self._object, self._group, self._open = argument, "", None
        elif keyword == "g":
            self._start_group(argument)
        elif keyword == "s":
            self._smoothing = self._smoothing_groups.setdefault(argument, len(self._smoothing_groups))
        elif keyword == "usemtl":
            self._material = argument
        elif keyword == "mtllib":
            if not argument:
                self.reading.note("mesh-syntax", "an `mtllib` line names no file", hint="remove that line")
            self._libraries.load(argument)
        elif keyword not in _HARMLESS:
            self.reading.note("mesh-content-dropped", "statements of the kind {} are not read", keyword)

    def _start_group(self, name: str) -> None:
        if self._from_zbrush and not self._object:
            message = "the engine makes no node of a group in a file from ZBrush, such as {}"
            self.reading.note("mesh-groups-merged", message, name, "name the mesh with an `o` line")
            if self.reading.as_engine:
                return
        self._group, self._open = name, self._open if self._object else None

    def _node_name(self) -> str:
        """Return the name of the node that a face would start now."""
        name = self._object or self._group
        if self._encoding.startswith("utf") or name.isascii():
            return name
        self.reading.note("mesh-name-garbled", "the engine cannot read the name {}", name, "save it as UTF-8")
        return engine_name(name, self._encoding) if self.reading.as_engine else name

    def _vertex(self, numbers: list[float]) -> None:
        if len(numbers) >= 6:
            self.colors.extend((len(self.positions) // 3, *numbers[3:7], 1.0)[:5])
        self.positions.extend(numbers[:3])

    def _face(self, words: list[str]) -> None:
        if self._open is None:
            self._open = _Object(self._node_name())
            self.objects.append(self._open)
        counts = len(self.positions) // 3, len(self.uvs) // 2, len(self.normals) // 3
        for word in words:
            try:
                corner = [int(part or 0) for part in f"{word}//".split("/")[:3]]
                if "-" in word:
                    corner = [i if i >= 0 else i + n + 1 or -1 for i, n in zip(corner, counts, strict=True)]
                self._open.corners.extend(corner)
            except (ValueError, OverflowError):
                raise MalformedError(f"{word[:40]!r} is not a corner of a face") from None
        material = self._open.materials.setdefault(self._material, len(self._open.materials))
        self._open.faces.extend((len(words), material, self._smoothing))

    def drawable(self, item: _Object, joint: int) -> Drawable:
        """Build the drawable of one object, with identical vertices merged."""
        corners = np.frombuffer(item.corners, np.int64).reshape(-1, 3)
        sizes, materials, smoothing = np.frombuffer(item.faces, np.int64).reshape(-1, 3).T
        if not corners[:, 0].all():
            raise MalformedError(f"a face of {item.name!r} refers to vertex 0", "OBJ counts from 1")
        for attribute, table in ((1, self.uvs), (2, self.normals)):
            if not table:  # some exporters leave the indices of an attribute that they did not write
                self._drop_indices(corners[:, attribute], _ATTRIBUTES[attribute], item.name)
        points = _look_up(self.positions, 3, corners, 0)
        split = triangulate(points, sizes, item.name, self.reading)
        normals = _look_up(self.normals, 3, corners, 2)
        if not corners[:, 2].all():
            generated = _generated_normals(points, corners[:, 0], split, sizes, smoothing)
            normals = np.where(corners[:, 2:] > 0, normals, generated)
        colors = self._colors(corners[:, 0] - 1, item.name)
        vertices = present(
            positions=points, normals=normals, uvs=_look_up(self.uvs, 2, corners, 1), colors=colors
        )
        firsts, numbers = weld(*vertices.values())
        self.reading.spend(limits.VERTICES, len(firsts))
        faces = Faces(
            numbers[split.corners], [*map(self._libraries.find, item.materials)], materials[split.faces]
        )
        return make_drawable(item.name, joint, vertices, faces, rigid(len(points), Binding(joint)), firsts)

    def _drop_indices(self, numbers: Array, attribute: str, name: str) -> None:
        if (numbers > 0).any():
            message = f"a face of {{}} refers to a {attribute}, and the file has none"
            self.reading.note("mesh-syntax", message, name, f"export it again, with its {attribute}s")
        numbers[:] = 0

    def _colors(self, vertices: Array, name: str) -> Array | None:
        if not self.colors:
            return None
        if self._vertex_colors is None:
            rows = np.frombuffer(self.colors).reshape(-1, 5)
            self._vertex_colors = np.ones((len(self.positions) // 3, 4))
            self._vertex_colors[rows[:, 0].astype(int)] = rows[:, 1:]
            if len(rows) < len(self._vertex_colors) and (np.abs(rows[:, 1:] - 0.5) > 0.5).any():
                message = "a vertex has a colour outside 0..1, which the engine may give to those without one"
                self.reading.note("mesh-syntax", message, hint="write colours from 0 to 1")
        return clamped_colors(self._vertex_colors[vertices], name, self.reading)


def _numbers(words: list[str], least: int) -> list[float]:
    if len(words) < least:
        raise MalformedError("a number is missing", "the file may be cut short")
    try:
        return [*map(float, words)]
    except ValueError:
        return [*parse_numbers(words)]


def _look_up(values: "array[float]", width: int, corners: Array, attribute: int) -> Array:
    """Return (C, width): one attribute of each corner, or zero where the corner has none."""
    table, numbers = np.frombuffer(values).reshape(-1, width), corners[:, attribute]
    if (wrong := numbers[(numbers < 0) | (numbers > len(table))]).size:
        which = wrong[0] if wrong[0] > 0 else "before the first"
        raise MalformedError(f"a face refers to {_ATTRIBUTES[attribute]} {which}, of {len(table)}")
    found = np.zeros((len(numbers), width))
    found[numbers > 0] = table[numbers[numbers > 0] - 1]
    return found


def _generated_normals(
    points: Array, vertices: Array, split: Triangulation, sizes: Array, groups: Array
) -> Array:
    """Return (C, 3) normals for the corners. A face is flat unless it is in a smoothing group."""
    flat = np.zeros(points.shape)
    flat[split.corners] = group_sums(area_normals(points[split.corners]), split.faces)[:, None]
    groups = np.repeat(groups, sizes)
    _, shared = weld(vertices, groups)
    return normalised(np.where(groups[:, None] > 0, group_sums(flat, shared), flat))

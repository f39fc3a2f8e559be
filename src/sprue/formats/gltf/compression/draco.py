"""Decodes primitives that Draco has compressed.

A few damaged bytes can make the decoder take gigabytes, so it runs in a child process, one for each file.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from sprue.core import contained, limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.core.extras import DRACO
from sprue.formats.gltf import schema
from sprue.formats.gltf.compression import records
from sprue.formats.gltf.compression.refusals import conversion, damaged
from sprue.formats.gltf.file import GltfFile, pick

_COMMAND = "npx @gltf-transform/cli copy {} {}"
_TRIANGLES = 4
_UNSIGNED_INT: schema.ComponentType = 5125
_FLOAT: schema.ComponentType = 5126
_SIGNATURE, _KIND, _MESH = b"DRACO", slice(7, 8), b"\x01"
_BASE_MEMORY, _MEMORY_PER_BYTE = 512 * limits.MIB, 32
"""The child's address space: room for Python and NumPy, and for each byte of the largest decoded mesh."""


class Rows(msgspec.Struct):
    """An (n, width) array."""

    dtype: str
    width: int
    data: bytes

    def array(self) -> Array:
        return np.frombuffer(self.data, self.dtype).reshape(-1, self.width)


class Decoded(msgspec.Struct):
    """A decoded mesh, with its attributes by their unique ids."""

    triangles: Rows
    attributes: dict[int, Rows]


class _Packed(NamedTuple):
    """A primitive that has to be decoded."""

    place: tuple[int, int]
    """The index of its mesh, and its own index in that."""
    what: str
    primitive: schema.Primitive
    view: int
    attributes: dict[str, tuple[int, schema.Accessor]]
    """The unique id and the stated accessor of each compressed attribute."""
    vertices: int
    triangles: int
    """The most triangles that it may have. An encoder drops those without an area."""

    @property
    def size(self) -> int:
        """The bytes that its stated vertices and triangles take, at four bytes a number."""
        numbers = sum(schema.WIDTHS.get(accessor.type, 16) for _, accessor in self.attributes.values())
        return 4 * (self.vertices * numbers + self.triangles * 3)


def decode_primitives(gltf: GltfFile, stated: records.Root) -> list[records.DecodedPositions]:
    """Give new accessors to each compressed primitive without a fallback. Returns their positions."""
    if not (packed := [*_packed(gltf, stated)]):
        return []
    root, data, positions = gltf.root, bytearray(), []
    accessors, views = [*root.accessors], [*root.buffer_views]
    primitives = [[*mesh.primitives] for mesh in root.meshes]

    def add(accessor: schema.Accessor, values: Array) -> int:
        body = values.astype(schema.DTYPES[accessor.component_type]).tobytes()
        gltf.reading.spend(limits.DECOMPRESSED_BYTES, len(body))
        accessors.append(replace(accessor, buffer_view=len(views), byte_offset=0, count=len(values)))
        views.append(schema.BufferView(len(root.buffers), len(body), len(data)))
        data.extend(body + bytes(-len(body) % 4))
        return len(accessors) - 1

    for each, decoded in zip(packed, _decoded(gltf, packed), strict=True):
        new = {name: add(*_attribute(each, name, decoded)) for name in each.attributes}
        corners = _triangles(each, decoded).ravel()
        indices = add(schema.Accessor(_UNSIGNED_INT, len(corners), "SCALAR"), corners)
        (mesh, number), old = each.place, each.primitive.attributes
        primitives[mesh][number] = replace(
            each.primitive, attributes=old | new, indices=indices, mode=_TRIANGLES
        )
        if "POSITION" in new:
            positions.append(records.DecodedPositions(each.what, new["POSITION"], old["POSITION"]))
    meshes = (replace(mesh, primitives=tuple(own)) for mesh, own in zip(root.meshes, primitives, strict=True))
    gltf.add_buffer(data, accessors=tuple(accessors), buffer_views=tuple(views), meshes=tuple(meshes))
    return positions


def _packed(gltf: GltfFile, stated: records.Root) -> Iterator[_Packed]:
    """Yield the compressed primitives that have faces and no fallback."""
    accessors, is_optional = gltf.root.accessors, records.DRACO not in stated.extensions_required
    for index, (mesh, twin) in enumerate(zip(gltf.root.meshes, stated.meshes, strict=True)):
        for number, primitive in enumerate(mesh.primitives):
            draco = twin.primitives[number].extensions.draco
            if not draco or primitive.mode < _TRIANGLES or "POSITION" not in primitive.attributes:
                continue
            own = {name: pick(accessors, at, "accessor") for name, at in primitive.attributes.items()}
            order = (
                own["POSITION"]
                if primitive.indices is None
                else pick(accessors, primitive.indices, "accessor")
            )
            attributes = {
                name: (unique, own[name]) for name, unique in draco.attributes.items() if name in own
            }
            needed = order, *(accessor for _, accessor in attributes.values())
            if is_optional and all(accessor.buffer_view is not None for accessor in needed):
                continue
            label = repr(mesh.name[:80]) if mesh.name else index
            what = f"the Draco data of mesh {label}, in buffer view {draco.buffer_view},"
            triangles = order.count // 3 if primitive.mode == _TRIANGLES else order.count
            vertices = own["POSITION"].count
            yield _Packed(
                (index, number), what, primitive, draco.buffer_view, attributes, vertices, triangles
            )


def _decoded(gltf: GltfFile, packed: Sequence[_Packed]) -> Iterator[Decoded]:
    """Yield each primitive's mesh. Primitives that share a buffer view share its decoding."""
    path, views = gltf.reading.path, {each.view: each for each in reversed(packed)}
    DRACO.load(f"reading {path}, which uses {records.DRACO},", conversion(_COMMAND, path))
    limits.MESH_PARTS.check(len(packed), path)
    limits.DECOMPRESSED_BYTES.check(sum(each.size for each in packed), path)
    requests = {view: _request(gltf, views[view]) for view in sorted(views)}
    memory = _BASE_MEMORY + _MEMORY_PER_BYTE * max(each.size for each in packed)
    script = Path(__file__).with_name("draco_child.py")
    child = contained.ask(script, [str(memory)], [*requests.values()], "Draco")
    if len(child.answers) < len(requests):
        raise damaged(views[[*requests][len(child.answers)]].what, child.cause)
    answers = dict(zip(requests, child.answers, strict=True))
    for each in packed:
        answer = msgspec.msgpack.decode(answers[each.view], type=Decoded | str)
        if isinstance(answer, str):
            raise damaged(each.what, answer)
        yield answer


def _request(gltf: GltfFile, packed: _Packed) -> bytes:
    try:
        data = gltf.view(packed.view)
    except MalformedError as error:
        raise damaged(packed.what, error.message) from None
    if data[: len(_SIGNATURE)] != _SIGNATURE or data[_KIND] != _MESH:
        raise damaged(packed.what, "it does not start as a Draco mesh does")
    gltf.reading.spend(limits.DECOMPRESSED_BYTES, len(data))  # views may overlap
    return bytes(data)


def _triangles(packed: _Packed, decoded: Decoded) -> Array:
    triangles = decoded.triangles.array()
    if len(triangles) > packed.triangles:
        raise damaged(packed.what, f"it has {len(triangles):,} triangles, and not {packed.triangles:,}")
    if any(triangles.max() >= len(rows.array()) for rows in decoded.attributes.values()):
        raise damaged(packed.what, "a triangle has a vertex that it lacks")
    return triangles


def _attribute(packed: _Packed, name: str, decoded: Decoded) -> tuple[schema.Accessor, Array]:
    """Return an attribute's (V, width) values, and an accessor of a component type that holds them.

    V need not be the stated count. Encoders split and join vertices, and many leave that count as it was.
    """
    unique, accessor = packed.attributes[name]
    rows = decoded.attributes.get(unique)
    if rows is None or rows.width != schema.WIDTHS.get(accessor.type):
        raise damaged(packed.what, f"it has no {name[:80]} of the type {accessor.type}")
    values = rows.array()
    if len(values) > max(packed.vertices, 3 * packed.triangles):
        raise damaged(packed.what, f"it has {len(values):,} vertices, and not {packed.vertices:,}")
    if not np.isfinite(values).all():
        raise damaged(packed.what, f"its {name[:80]} is not finite")
    if accessor.component_type == _FLOAT or (accessor.normalized and values.dtype.kind == "f"):
        return replace(accessor, component_type=_FLOAT, normalized=False), values
    whole = np.rint(values) if values.dtype.kind == "f" else values
    fits = np.iinfo(schema.DTYPES[accessor.component_type])
    if len(whole) and not fits.min <= whole.min().item() <= whole.max().item() <= fits.max:
        raise damaged(packed.what, f"its {name[:80]} does not fit its accessor's component type")
    return accessor, whole

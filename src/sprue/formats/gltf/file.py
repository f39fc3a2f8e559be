"""A glTF file's JSON, and the bytes and numbers that it refers to."""

import base64
import re
import struct
from collections.abc import Sequence
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import msgspec
import numpy as np

from sprue.assets import Asset
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError
from sprue.core.text import decode, plain_spaces
from sprue.formats.geometry import check_range
from sprue.formats.gltf import schema, vrm
from sprue.formats.gltf.schema import DTYPES, WIDTHS
from sprue.formats.reading import Reading

T = TypeVar("T")

_UNDERSTOOD = frozenset(
    {
        "EXT_meshopt_compression",
        "EXT_texture_avif",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "KHR_draco_mesh_compression",
        "KHR_materials_emissive_strength",
        "KHR_materials_unlit",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_texture_transform",
        "MSFT_texture_dds",
        *vrm.EXTENSIONS,
    }
)
_SHADING_ONLY = re.compile(r"_(materials?|lights?|techniques)_|^MSFT_packing_")
"""Finds the extensions without which a file still has its shape and its motion."""
_JSON_CHUNK, _BINARY_CHUNK = b"JSON", b"BIN\0"
_WEIGHTS, _NOT_FINITE = re.compile(r'"weights"\s*:\s*\[[^]"]*]'), re.compile("NaN|-?Infinity")
"""JSON has no such numbers. In quotes they reach their morph target, which is then refused by its name."""
_REMOTE = re.compile(r"[a-z][a-z\d+.-]+://", re.IGNORECASE)


def pick(items: Sequence[T], index: int, what: str) -> T:
    """Return the item at an index from the file. `what` names the kind of item if there is none."""
    if index >= len(items):
        raise MalformedError(f"{what} {index} is referred to, but there are only {len(items)}")
    return items[index]


def file_name(uri: str) -> str:
    """Return the path that a URI spells, and refuse one on the network. Nothing is ever fetched."""
    if _REMOTE.match(uri) and not uri.lower().startswith("file:"):
        raise MalformedError(f"{uri[:200]!r} is on the network", "put the file beside the model")
    return unquote(uri)


def embedded(uri: str) -> bytes | None:
    """Return the bytes of a `data:` URI, or `None` for any other URI."""
    if uri[:5].lower() != "data:":
        return None
    kind, _, body = uri.partition(",")
    data = unquote_to_bytes(body)
    try:
        return (
            base64.b64decode(b"".join(data.split()).rstrip(b"=") + b"==")
            if kind.endswith(";base64")
            else data
        )
    except ValueError as error:
        raise MalformedError("a data URI is not valid Base64") from error


class GltfFile:
    """A parsed glTF or GLB file. Its buffers are loaded when first used."""

    def __init__(self, data: bytes, reading: Reading) -> None:
        self.reading = reading
        text, self._chunk = _chunks(data) if data.startswith(b"glTF") else (data, None)
        limits.GLTF_VALUES.check(sum(map(text.count, b",[{")), reading.path)
        json = plain_spaces(decode(text, reading.path).text.rstrip("\0"))
        self._json = _WEIGHTS.sub(lambda weights: _NOT_FINITE.sub(r'"\g<0>"', weights[0]), json)
        _check_preamble(preamble := self.parse(schema.Preamble))
        self.about = preamble.asset
        declared = dict.fromkeys((*preamble.extensions_used, *preamble.extensions_required))
        self.unknown_extensions = [name for name in declared if name not in _UNDERSTOOD]
        self.axes = vrm.OLD_AXES if vrm.OLD in declared else Asset.axes
        if vrm.OLD in declared:
            self._json = vrm.mended(self._json)
        self.root = self.parse(schema.Root)
        if not vrm.EXTENSIONS.isdisjoint(declared):
            vrm.note_avatar(self.parse(vrm.Root).extensions, declared, reading)
        self._buffers: dict[int, memoryview] = {}
        self._accessors: dict[int, Array] = {}

    def parse(self, kind: type[T]) -> T:
        """Return the parts of the file's JSON that a type has fields for."""
        try:
            return msgspec.json.decode(self._json, type=kind, strict=False)
        except msgspec.DecodeError as error:
            raise MalformedError(f"this is not valid glTF: {error}") from error
        except RecursionError as error:
            raise MalformedError("the JSON is nested too deeply") from error

    def mentions(self, text: str) -> bool:
        """Return whether the file's JSON holds some text, which is far quicker to tell than to `parse`."""
        return text in self._json

    def add_buffer(self, data: bytearray, **lists: Any) -> None:
        """Append a buffer of decoded bytes, and replace the `lists` of `root` with ones that refer to it."""
        self._buffers[len(self.root.buffers)] = memoryview(data).toreadonly()
        buffers = (*self.root.buffers, schema.Buffer(len(data)))
        self.root = msgspec.structs.replace(self.root, buffers=buffers, **lists)

    def view(self, index: int) -> memoryview:
        """Return the bytes of a buffer view."""
        view = pick(self.root.buffer_views, index, "buffer view")
        data = self.buffer(view.buffer)[view.byte_offset : view.byte_offset + view.byte_length]
        if len(data) < view.byte_length:
            raise MalformedError(f"buffer view {index} runs past the end of its buffer")
        return data

    def stored(self, index: int, *types: str) -> Array:
        """Return an accessor's (count, width) values as stored. Its type must be one of `types`."""
        accessor = pick(self.root.accessors, index, "accessor")
        if accessor.type not in types:
            raise MalformedError(f"accessor {index} is {accessor.type} where {' or '.join(types)} is needed")
        if index not in self._accessors:
            self._accessors[index] = self._load(accessor)
        return self._accessors[index]

    def integers(self, index: int, *types: str) -> Array:
        """Return an accessor's (count, width) values, which must be unsigned integers."""
        values = self.stored(index, *types)
        if values.dtype.kind != "u":
            raise MalformedError(f"accessor {index} must hold unsigned integers")
        return values

    def floats(self, index: int, *types: str, rows: Array | slice = slice(None)) -> Array:
        """Return (rows, width) float32, with normalised integers scaled."""
        return _scaled(self.stored(index, *types)[rows], self.root.accessors[index])

    def sparse_floats(self, index: int, kind: str) -> tuple[Array, Array]:
        """Return the (n,) rows that an accessor stores and their (n, width) `floats`. The others are 0."""
        accessor = pick(self.root.accessors, index, "accessor")
        if accessor.buffer_view is not None or accessor.type != kind:
            values = self.floats(index, kind)
            return np.arange(len(values)), values
        if not accessor.sparse:
            return np.zeros(0, int), np.zeros((0, WIDTHS[kind]), np.float32)
        rows, values = self._changes(accessor, accessor.sparse)
        return rows, _scaled(values, accessor)

    def _load(self, accessor: schema.Accessor) -> Array:
        dtype, shape = np.dtype(DTYPES[accessor.component_type]), (accessor.count, WIDTHS[accessor.type])
        if accessor.buffer_view is None or accessor.sparse:
            self.reading.spend(limits.DECOMPRESSED_BYTES, shape[0] * shape[1] * dtype.itemsize)
        if accessor.buffer_view is None:
            values = np.zeros(shape, dtype)
        else:
            values = self._rows(accessor.buffer_view, accessor.byte_offset, shape, dtype)
        if sparse := accessor.sparse:
            rows, changes = self._changes(accessor, sparse)
            values = values.copy()
            values[rows] = changes
        return values

    def _changes(self, accessor: schema.Accessor, sparse: schema.Sparse) -> tuple[Array, Array]:
        """Return the (n,) rows that a sparse accessor replaces, and their (n, width) values as stored."""
        dtype, where, what = np.dtype(DTYPES[accessor.component_type]), sparse.indices, sparse.values
        self.reading.spend(limits.DECOMPRESSED_BYTES, sparse.count * dtype.itemsize)
        kind = np.dtype(DTYPES[where.component_type])
        rows = self._rows(where.buffer_view, where.byte_offset, (sparse.count, 1), kind)[:, 0]
        changes = self._rows(what.buffer_view, what.byte_offset, (sparse.count, WIDTHS[accessor.type]), dtype)
        return check_range(rows, accessor.count, "sparse element"), changes

    def _rows(self, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype[np.generic]) -> Array:
        data, size = self.view(view), shape[1] * dtype.itemsize
        stride = self.root.buffer_views[view].byte_stride or size
        if not shape[0]:
            return np.zeros(shape, dtype)
        if stride < size or offset + (shape[0] - 1) * stride + size > len(data):
            raise MalformedError(f"an accessor of {shape[0]:,} elements does not fit in buffer view {view}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))

    def buffer(self, index: int) -> memoryview:
        """Return the bytes of a buffer."""
        if index not in self._buffers:
            buffer = pick(self.root.buffers, index, "buffer")
            name, data = f"buffer {index}", self._chunk if buffer.uri is None else embedded(buffer.uri)
            if data is None:
                if buffer.uri is None:
                    raise MalformedError(f"{name} has no URI, and the file has no binary chunk")
                name, data = self.reading.side_file(file_name(buffer.uri))
            if len(data) < buffer.byte_length:
                raise MalformedError(f"{name} is cut short: {len(data):,} of {buffer.byte_length:,} bytes")
            self._buffers[index] = memoryview(data)
        return self._buffers[index]


def _scaled(stored: Array, accessor: schema.Accessor) -> Array:
    values = stored.astype(np.float32)
    if accessor.normalized and stored.dtype.kind != "f":
        return np.maximum(values / np.iinfo(stored.dtype).max, -1)
    return values


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """Return the JSON and the binary chunk of a GLB file."""
    version, length = struct.unpack("<II", data[4:12].ljust(8, b"\xff"))
    if version != 2 and len(data) >= 20:
        raise MalformedError(f"this is GLB version {version}", "export it as glTF 2.0")
    if len(data) < max(length, 20):
        raise MalformedError(f"the file is cut short, at {len(data):,} bytes", "export it again")
    chunks: dict[bytes, memoryview] = {}
    at = 12
    while at + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, at)
        at += 8 + size
        if at > length:
            raise MalformedError("a chunk runs past the end of the file")
        chunks[kind] = memoryview(data)[at - size : at]
    if _JSON_CHUNK not in chunks:
        raise MalformedError("the JSON chunk is missing")
    return bytes(chunks[_JSON_CHUNK]), chunks.get(_BINARY_CHUNK)


def _check_preamble(preamble: schema.Preamble) -> None:
    if not str(preamble.asset.version).startswith("2."):
        raise MalformedError(f"this is glTF version {preamble.asset.version}", "export it as glTF 2.0")
    unknown = set(preamble.extensions_required) - _UNDERSTOOD
    if lacking := sorted(name for name in unknown if not _SHADING_ONLY.search(name)):
        hint = "export it without that extension"
        raise MalformedError(f"it requires {', '.join(lacking)}, which Sprue does not read", hint)

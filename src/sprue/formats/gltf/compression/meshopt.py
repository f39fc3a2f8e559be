"""Decodes buffer views that meshoptimizer has compressed.

Its decoders write only to an output of the stated size, and are made for untrusted data, so they run here.
"""

from functools import cache

from msgspec.structs import replace

from sprue.core import limits
from sprue.core.errors import LimitError, SprueError
from sprue.core.extras import MESHOPT
from sprue.formats.gltf.compression import records
from sprue.formats.gltf.compression.refusals import conversion, damaged
from sprue.formats.gltf.file import GltfFile, pick

_COMMAND = "npx gltfpack -i {} -o {} -noq -kn -km -ke -kv -ac -af 0"
"""The flags keep the precision, names, materials, extras, attributes, tracks and key times."""


def decode_views(gltf: GltfFile, stated: records.Root) -> list[records.DecodedPositions]:
    """Point each compressed view without a fallback at its decoded bytes. Returns the positions in them."""
    is_required = not {records.EXT_MESHOPT, records.KHR_MESHOPT}.isdisjoint(stated.extensions_required)
    has_fallback = cache(lambda buffer: not is_required and _has_bytes(gltf, buffer))
    views, decoded, names = [*gltf.root.buffer_views], bytearray(), {}
    for index, view in enumerate(stated.buffer_views):
        if (packed := view.extensions.khr or view.extensions.ext) and not has_fallback(views[index].buffer):
            extension = records.KHR_MESHOPT if view.extensions.khr else records.EXT_MESHOPT
            names[index] = f"the meshopt data ({extension}) of buffer view {index}"
            if (size := packed.count * packed.byte_stride) != views[index].byte_length:
                raise damaged(
                    names[index], f"it has {size:,} bytes for a view of {views[index].byte_length:,}"
                )
            gltf.reading.spend(limits.DECOMPRESSED_BYTES, size)
            views[index] = replace(views[index], buffer=len(gltf.root.buffers), byte_offset=len(decoded))
            decoded += _decoded(gltf, packed, extension, names[index]) + bytes(-size % 4)
    gltf.add_buffer(decoded, buffer_views=tuple(views))
    positions = (each.attributes.get("POSITION") for mesh in gltf.root.meshes for each in mesh.primitives)
    return [
        records.DecodedPositions(names[held], index, index)
        for index in dict.fromkeys(positions)
        if index is not None and (held := pick(gltf.root.accessors, index, "accessor").buffer_view) in names
    ]


def _has_bytes(gltf: GltfFile, buffer: int) -> bool:
    """Return whether a buffer can be read. One without a URI is a placeholder, unless it is a GLB's first."""
    if buffer and pick(gltf.root.buffers, buffer, "buffer").uri is None:
        return False
    try:
        gltf.buffer(buffer)
    except LimitError:
        raise
    except SprueError:
        return False
    return True


def _decoded(gltf: GltfFile, packed: records.MeshoptView, extension: str, what: str) -> bytes:
    path = gltf.reading.path
    library = MESHOPT.load(f"reading {path}, which uses {extension},", conversion(_COMMAND, path))
    data = gltf.buffer(packed.buffer)[packed.byte_offset : packed.byte_offset + packed.byte_length]
    if len(data) < packed.byte_length:
        raise damaged(what, "it runs past the end of its buffer")
    if not packed.count:
        return b""
    try:
        rows = library.decode_gltf_buffer(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError) as error:
        raise damaged(what, str(error)) from None
    return bytes(rows.tobytes())

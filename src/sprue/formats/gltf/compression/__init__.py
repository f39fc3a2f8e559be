"""Turns a compressed glTF file into a plain one, so that the rest of the reader meets no compression.

An uncompressed fallback is always preferred. It needs no library, and has lost no precision.
"""

from sprue.formats.gltf.compression import records
from sprue.formats.gltf.compression.draco import decode_primitives
from sprue.formats.gltf.compression.meshopt import decode_views
from sprue.formats.gltf.compression.positions import check_positions
from sprue.formats.gltf.file import GltfFile


def decompress(gltf: GltfFile) -> None:
    """Decode a file's meshopt buffer views and Draco primitives, and point its `root` at the results."""
    if gltf.mentions("_compression"):
        stated = gltf.parse(records.Root)
        check_positions(gltf, stated, [*decode_views(gltf, stated), *decode_primitives(gltf, stated)])

"""PNG files, written two or three times as fast as Pillow writes them, and a few percent larger.

Pillow tries every filter on every row, and would take a fifth of a sprite job's time.
"""

import struct
import zlib

import numpy as np

from sprue.core.arrays import Pixels

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {3: 2, 4: 6}
"""By the number of channels."""
_MINUS_LEFT = 1
"""The filter that stores each pixel's difference from the one before it."""


def encode(pixels: Pixels) -> bytes:
    """(height, width, 3 or 4) RGB or RGBA."""
    height, width, channels = pixels.shape
    rows = pixels.reshape(height, -1)
    lines = np.empty((height, 1 + width * channels), np.uint8)
    lines[:, 0], lines[:, 1 : 1 + channels] = _MINUS_LEFT, rows[:, :channels]
    np.subtract(rows[:, channels:], rows[:, :-channels], out=lines[:, 1 + channels :])
    packer = zlib.compressobj(1, memLevel=9, strategy=zlib.Z_RLE)
    header = struct.pack(">IIBB3x", width, height, 8, _COLOUR_TYPES[channels])
    data = packer.compress(lines.data) + packer.flush()
    return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))

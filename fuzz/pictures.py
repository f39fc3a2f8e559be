"""Seeds for the readers of images and of palettes."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image

SEEDS = Path(__file__).with_name("seeds")
PALETTES = [
    b"GIMP Palette\nName: Two\nColumns: 2\nChannels: RGBA\n#\n 26  28  44 255\tNight\n255 0 77 0\tClear\n",
    b"JASC-PAL\r\n0100\r\n2\r\n26 28 44\r\n255 0 77 255\r\n",
    b"; paint.net Palette File\nFF1a1c2c\n80ff004d\n",
    b'["#1a1c2c", "#f04", "0x5d275d", "#b13e53ff"]  // from a page\n',
]


def saved(kind: str, mode: str = "RGBA", **options: object) -> bytes:
    """Return an image of 4 × 4 pixels as Pillow writes it."""
    pixels = (np.arange(64, dtype=np.uint8) * 4 + 3).reshape(4, 4, 4)
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def dds_files() -> list[bytes]:
    """Return files with masks, with four-letter codes, and with the header of Direct3D 10."""
    blocks = saved("DDS", pixel_format="DXT5")
    header, pixels = blocks[:128].replace(b"DXT5", b"DX10"), blocks[128:] * 8
    newer = [header + struct.pack("<5I", number, 3, 0, 1, 2) + pixels for number in (11, 28, 83, 95, 98)]
    return [saved("DDS"), saved("DDS", "RGB"), blocks, blocks.replace(b"DXT5", b"DXT4"), *newer]


def ktx2_files() -> list[bytes]:
    return [file.read_bytes() for file in sorted(SEEDS.glob("*.ktx2"))]

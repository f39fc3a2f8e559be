"""The files are laid out here byte by byte, from each format's description."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from sprue import SprueError
from sprue.core.errors import LimitError
from sprue.formats.images import check_image, decode_image
from tests.cards import image

RED_OVER_BLUE = [[[255, 0, 0, 255]], [[0, 0, 255, 255]]]
RED, BLUE = b"\0\0\xff", b"\xff\0\0"
"""As BGR."""


def tga(kind, bits, flags, pixels, size=(1, 2)):
    return struct.pack("<3B2HB4H2B", 0, 0, kind, 0, 0, 0, 0, 0, *size, bits, flags) + pixels


def png(size, bits, kind, rows):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = chunk(b"IHDR", struct.pack(">2I5B", *size, bits, kind, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def bmp(pixels):
    header = struct.pack("<I2i2H6I", 40, 1, 2, 1, 24, 0, 0, 0, 0, 0, 0)
    return struct.pack("<2sI4xI", b"BM", 54 + len(pixels), 54) + header + pixels


def dds(code, pixels):
    layout = struct.pack("<2I4s5I", 32, 4, code, 0, 0, 0, 0, 0)
    return b"DDS " + struct.pack("<7I44x", 124, 0x1007, 2, 1, 0, 0, 0) + layout + bytes(20) + pixels


FILES = {
    "bottom-up.tga": tga(2, 24, 0, BLUE + RED),
    "top-down.tga": tga(2, 24, 0x20, RED + BLUE),
    "run-length.tga": tga(10, 32, 0x28, b"\x80" + RED + b"\xff\x80" + BLUE + b"\xff"),
    "unused-alpha.tga": tga(2, 32, 0x20, RED + b"\0" + BLUE + b"\0"),
    "a.bmp": bmp(BLUE + b"\0" + RED + b"\0"),
    "a.png": png((1, 2), 8, 2, b"\0\xff\0\0\0\0\0\xff"),
    "really-png.tga": png((1, 2), 8, 2, b"\0\xff\0\0\0\0\0\xff"),
    "dxt1.dds": dds(b"DXT1", struct.pack("<2H4B", 0xF800, 0x001F, 0, 0x55, 0, 0)),
}


@pytest.mark.parametrize("name", FILES)
def test_the_top_row_comes_first_as_rgba(name):
    assert decode_image(FILES[name], name).tolist() == RED_OVER_BLUE


def test_alpha_is_kept():
    assert decode_image(tga(2, 32, 0x28, RED + b"\x80" + BLUE + b"\0"), "a.tga")[:, 0, 3].tolist() == [128, 0]


def test_sixteen_bits_are_scaled():
    assert decode_image(png((1, 1), 16, 0, b"\0\x80\x00"), "a.png").tolist() == [[[128, 128, 128, 255]]]


def test_jpeg():
    stream = io.BytesIO()
    Image.new("RGB", (8, 8), (200, 100, 50)).save(stream, "JPEG")
    np.testing.assert_allclose(decode_image(stream.getvalue(), "a.jpg")[0, 0], [200, 100, 50, 255], atol=3)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is not a PNG, TGA"),
        (b"Dear Ann, here is the texture.", "is not a PNG, TGA"),
        (FILES["a.png"][:45], "is damaged"),
        (FILES["bottom-up.tga"][:-2], "is damaged"),
        (dds(b"ETC9", bytes(8)), "of an unusual kind"),
        (b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ],
)
@pytest.mark.parametrize("call", [decode_image, check_image])
def test_faults_are_named(call, data, words):
    with pytest.raises(SprueError, match=rf"skin\.tga .*{words}"):
        call(data, "skin.tga")


NOISE = np.random.default_rng(0).integers(0, 256, (301, 303, 4), np.uint8)


@pytest.mark.parametrize(
    ("kind", "options"),
    [*((kind, {}) for kind in ("PNG", "JPEG", "TGA", "BMP", "WEBP", "DDS")), ("TGA", {"rle": True})],
)
def test_a_check_passes_a_whole_file_and_refuses_one_that_is_cut_short(kind, options):
    data = image(NOISE, kind, **options)
    check_image(data, "a")
    with pytest.raises(SprueError, match="is damaged"):
        check_image(data[:-200], "a")


def test_a_check_refuses_damage_within_a_png_but_not_what_decoding_overlooks():
    data = image(NOISE)
    check_image(data[:-12], "a")
    for damaged in (data[:50] + bytes(4096) + data[4146:], png((4096, 4096), 8, 6, b"")):
        with pytest.raises(SprueError, match="is damaged"):
            check_image(damaged, "a")


@pytest.mark.parametrize("size", [(16_385, 1), (9_000, 20_000), (2**30, 2**30)])
def test_a_huge_image_is_refused_by_its_header(size):
    with pytest.raises(LimitError, match=r"a\.png.*past the limit"):
        decode_image(png(size, 8, 6, b""), "a.png")

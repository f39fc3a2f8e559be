"""The files are laid out byte by byte, and their pixels worked out from Direct3D's rules for each format."""

import struct

import pytest

from sprue import SprueError
from sprue.formats.images import check_image, decode_image

# Red and blue ends. Each row takes one index: the ends, then two thirds and one third of the way to red.
COLOURS = struct.pack("<2H4B", 0xF800, 0x001F, 0x00, 0x55, 0xAA, 0xFF)
RAMP = [(255, 0, 0), (0, 0, 255), (170, 0, 85), (85, 0, 170)]
EXPLICIT_ALPHA = struct.pack("<4H", 0xFFFF, 0xAAAA, 0x5555, 0)
# Ends of 210 and 0, and the indices 0, 1, 2 and 7: the ends, then six sevenths and one seventh of 210.
RAMPED = bytes([210, 0]) + sum(i * 0o1111 << 12 * row for row, i in enumerate((0, 1, 2, 7))).to_bytes(
    6, "little"
)
LEVELS = 210, 0, 180, 30


def dds(pixels, code=b"DX10", flags=4, masks=(0,) * 5):
    layout = struct.pack("<2I4s5I", 32, flags, code, *masks)
    return b"DDS " + struct.pack("<7I44x", 124, 0x1007, 4, 4, 0, 0, 0) + layout + bytes(20) + pixels


def dx10(number, pixels, alpha_mode=0):
    return dds(struct.pack("<5I", number, 3, 0, 1, alpha_mode) + pixels)


def rows_of(data):
    """The one colour of each row."""
    pixels = decode_image(data, "a.dds")
    assert pixels.shape == (4, 4, 4) and (pixels == pixels[:, :1]).all()
    return list(map(tuple, pixels[:, 0].tolist()))


def with_alphas(alphas):
    return [(*colour, alpha) for colour, alpha in zip(RAMP, alphas, strict=True)]


FAMILIES = {
    (70, 71, 72): (COLOURS, with_alphas([255] * 4)),
    (73, 74, 75): (EXPLICIT_ALPHA + COLOURS, with_alphas([255, 170, 85, 0])),
    (76, 77, 78): (RAMPED + COLOURS, with_alphas(LEVELS)),
    (79, 80): (RAMPED, [(n, n, n, 255) for n in LEVELS]),
    (82, 83): (RAMPED * 2, [(n, n, 0, 255) for n in LEVELS]),
    (27, 28, 29): (b"\1\2\3\4" * 16, [(1, 2, 3, 4)] * 4),
    (87, 90, 91): (b"\1\2\3\4" * 4 + b"\5\6\7\0" * 12, [(3, 2, 1, 4), *[(7, 6, 5, 0)] * 3]),
    (88, 92, 93): (b"\1\2\3\4" * 16, [(3, 2, 1, 255)] * 4),
    (60, 61): (b"\x09" * 16, [(9, 9, 9, 255)] * 4),
    (85,): (b"\xe0\xff" * 16, [(255, 255, 0, 255)] * 4),
    (86,): (b"\x00\xfc" * 8 + b"\x1f\x00" * 8, [(255, 0, 0, 255)] * 2 + [(0, 0, 255, 0)] * 2),
    (11,): (struct.pack("<4H", 0xFFFF, 0x8080, 0, 0x4040) * 16, [(255, 128, 0, 64)] * 4),
}


@pytest.mark.parametrize(("number", "family"), [(n, family) for family in FAMILIES for n in family])
def test_a_dxgi_format_decodes_and_its_truncation_is_noticed(number, family):
    pixels, rows = FAMILIES[family]
    assert rows_of(dx10(number, pixels)) == rows
    check_image(dx10(number, pixels), "a.dds")
    with pytest.raises(SprueError, match="is damaged"):
        check_image(dx10(number, pixels[:-1]), "a.dds")


@pytest.mark.parametrize(
    ("mode", "pixel"), [(1, (51, 17, 0, 51)), (2, (255, 85, 0, 51)), (3, (51, 17, 0, 255))]
)
def test_alpha_is_straight_premultiplied_or_unused_as_the_header_says(mode, pixel):
    assert rows_of(dx10(28, bytes([51, 17, 0, 51]) * 16, mode)) == [pixel] * 4


def test_dxt2_is_premultiplied():
    third_red = struct.pack("<2H4B", 0xF800, 0, *[0xFF] * 4)
    assert rows_of(dds(b"\x55" * 8 + third_red, b"DXT2")) == [(255, 0, 0, 85)] * 4


@pytest.mark.parametrize(
    ("flags", "masks", "stored", "pixel"),
    [
        (0x41, (32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000), b"\1\2\3\4", (3, 2, 1, 4)),
        (0x40, (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000), b"\1\2\3\4", (1, 2, 3, 255)),
        (0x40, (24, 0xFF0000, 0xFF00, 0xFF, 0), b"\1\2\3", (3, 2, 1, 255)),
        (0x41, (16, 0xF00, 0xF0, 0xF, 0xF000), b"\x0f\xf0", (0, 0, 255, 255)),
    ],
)
def test_channels_lie_where_the_masks_say(flags, masks, stored, pixel):
    assert rows_of(dds(stored * 16, bytes(4), flags, masks)) == [pixel] * 4


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (dx10(2, bytes(256)), r"DXGI format 2 \(R32G32B32A32_FLOAT\)"),
        (dx10(999, bytes(256)), "DXGI format 999"),
        (dds(bytes(8), b"ETC1"), "DDS format ETC1"),
        (dds(bytes(128), struct.pack("<I", 113)), "DDS format 113"),
    ],
)
@pytest.mark.parametrize("call", [decode_image, check_image])
def test_another_format_is_refused_by_name(call, data, name):
    with pytest.raises(SprueError, match=rf"a\.dds .*{name} is not read"):
        call(data, "a.dds")

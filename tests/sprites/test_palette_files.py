"""Palette files, as their programs and their users write them."""

import io

import numpy as np
import pytest
from PIL import GimpPaletteFile, Image

from sprue.core.errors import SprueError
from sprue.rendering.sheets.palette_files import gimp_palette, read_palette
from tests.cards import image, saved

COLOURS = (26, 28, 44), (255, 0, 68), (0, 153, 221)
TEXTS = {
    "Lospec.hex": "1a1c2c\nff0044\n0099dd\n",
    "marks.hex": "#1A1C2C\n\n  #F04\n0x0099DD",
    "comments.hex": "# mine\n// v2\n1a1c2c ; night\nff0044 // red\n0099dd;sky\n1a1c2c # again\n",
    "list.txt": '["#1a1c2c", "#ff0044", "#0099dd"]',
    "row.txt": "1a1c2c;ff0044; 0099dd;\t#ffffff00",
    "Paint.NET.txt": ";paint.net Palette File\n;Colors: 3\n"
    ";FF00FF00\nFF1a1c2c\nFFff0044\nFF0099dd\n00FFFFFF\n",
    "Lospec.gpl": "GIMP Palette\n#Palette Name: Три\n#Colors: 3\n"
    "26\t28\t44\t1a1c2c\n255\t0\t68\tff0044\n0\t153\t221\t0099dd\n",
    "GIMP.gpl": "GIMP Palette\nName: Mine #2\nColumns: 4\n#\n"
    " 26  28  44\tUntitled\n255   0  68 0 red\n  0 153 221\n",
    "Aseprite.gpl": "GIMP Palette\nChannels: RGBA\n#\n  0 0 0 0\tClear\n"
    " 26 28 44 255\tA\n255 0 68 255\tB\n0 153 221 255\tC\n",
    "Aseprite.pal": "JASC-PAL\n0100\n4\n26 28 44\n9 9 9 0\n255 0 68 255\n0 153 221\n",
}


def read(folder, name, data):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_palette(folder / name)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1251", "\r")]
)
def test_each_text_has_the_same_colours(tmp_path, name, encoding, end):
    assert read(tmp_path, name, TEXTS[name].replace("\n", end).encode(encoding)) == COLOURS


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
@pytest.mark.parametrize("zoom", [1, 8])
def test_an_image_has_the_colours_of_its_swatches(tmp_path, mode, zoom):
    swatches = [(*colour, 255) for colour in COLOURS] + [
        (9, 9, 9, 0) if mode == "RGBA" else (*COLOURS[0], 255)
    ]
    picture = Image.fromarray(np.array(swatches, np.uint8).reshape(2, 2, 4).repeat(zoom, 0).repeat(zoom, 1))
    (picture.convert("RGB").quantize(4) if mode == "P" else picture.convert(mode)).save(tmp_path / "a.png")
    assert read_palette(tmp_path / "a.png") == COLOURS


def test_pillow_reads_the_palette_that_is_written():
    data = GimpPaletteFile.GimpPaletteFile(io.BytesIO(gimp_palette("hero", COLOURS))).getpalette()[0]
    assert data[:9] == bytes(np.ravel(COLOURS).tolist())


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.hex", "", r"a\.hex has no colours \(give a PNG"),
        ("a.hex", "1a1c2c\n#ff00g4\n", r"a\.hex:2: '#ff00g4' is not a colour"),
        ("a.hex", "1a1c2\n", r"a\.hex:1: '1a1c2' is not a colour"),
        ("a.hex", "26 28 44\n", r"a\.hex:1: '26' is not a colour"),
        ("a.hex", "ff0044ff\n", r"a\.hex:1: 'ff0044ff' may have its alpha first or last \(write six"),
        ("a.gpl", "GIMP Palette\n#\n", r"a\.gpl has no colours"),
        ("a.gpl", "GIMP Palette\n\n26 28\n", r"a\.gpl:3: '26 28' is not a colour \(each colour is a line"),
        ("a.gpl", "GIMP Palette\n26 28 256 x\n", r"a\.gpl:2: .* from 0 to 255"),
        ("a.png", image()[:40], r"a\.png.*give a PNG of swatches"),
        ("a.png", "1a1c2c", r"a\.png.*give a PNG of swatches"),
        ("a.png", image((1, 2, 3, 0)), r"a\.png has no colours"),
        ("a.png", saved("RGB", "PNG"), r"a\.png has more than 256 colours.*flat swatches"),
        ("a.ase", b"ASEF\0\1\0\0\0\0\0\3\xc0\x01", r"a\.ase .*give a PNG of swatches"),
    ],
    ids=range(13),
)
def test_an_unreadable_palette_is_refused_with_the_fix(tmp_path, name, data, message):
    with pytest.raises(SprueError, match=message):
        read(tmp_path, name, data)


@pytest.mark.parametrize(("name", "cause"), [("1a1c2c,ff0044", "does not exist"), ("", "is not a file")])
def test_what_is_no_file_is_refused_with_the_fix(tmp_path, name, cause):
    with pytest.raises(SprueError, match=rf"{cause} \(give a PNG"):
        read_palette(tmp_path / name)

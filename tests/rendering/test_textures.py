"""Large textures are drawn as small ones are, without being held in memory."""

import gc
import subprocess
import sys
import tempfile
import weakref

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.formats.images import decode_strips
from sprue.rendering.cpu.mipmaps import mipmaps_of
from tests.cards import RED, card, image, is_green
from tests.formats.test_images import png
from tests.support import REPOSITORY, write_tree


@pytest.mark.parametrize("size", [(1, 1), (1, 200), (130, 3), (70, 131), (1100, 1000), (1031, 1025)])
def test_mipmaps_made_in_strips_are_those_of_the_whole_image(size):
    pixels = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 4), np.uint8)
    texels, levels = mipmaps_of(decode_strips(image(pixels, "TGA"), "a.tga"))
    whole = Image.fromarray(pixels).convert("RGBa")
    for start, width, height in levels.tolist():
        expected = np.pad(np.frombuffer(whole.tobytes(), np.uint32).reshape(height, width), 1, "wrap")
        assert np.array_equal(texels[start : start + expected.size], expected.ravel())
        whole = whole.resize((max(1, width // 2), max(1, height // 2)), Image.Resampling.BOX)
    assert (width, height) == (1, 1)


def test_a_magnified_corner_of_a_large_texture_stays_sharp(tmp_path):
    pixels = np.full((2048, 2048, 4), RED, np.uint8)
    pixels[-5:-3, 3:5] = 0, 255, 0, 255
    files = card("a.png", "card")
    files["card.obj"] = files["card.obj"].replace("vt 1 0\nvt 1 1\nvt 0 1", "vt {0} 0\nvt {0} {0}\nvt 0 {0}")
    write_tree(tmp_path, {**files, "card.obj": files["card.obj"].format(8 / 2048), "a.png": image(pixels)})
    assert is_green(sprue.render(sprue.open(tmp_path).instance("card.obj"), 64, 0, 0, False).pixels)


def test_a_16k_texture_passes_the_check_and_renders_and_exports(tmp_path):
    stripes = png((16_384, 16_384), 1, 0, (b"\0" + b"\x55" * 2048) * 16_384)  # they average to grey
    write_tree(tmp_path, {**card("a.png", "card"), "a.png": stripes})
    assert not sprue.check(tmp_path).diagnostics
    instance = sprue.open(tmp_path).instance("card.obj")
    assert stripes in sprue.export(instance, tmp_path / "a.glb").data
    write_tree(tmp_path, {"a.png": image((128, 128, 128, 255))})
    grey = sprue.render(sprue.open(tmp_path).instance("card.obj"), 16).pixels
    write_tree(tmp_path, {"a.png": stripes})
    np.testing.assert_allclose(sprue.render(instance, 16).pixels, grey, atol=1)


_GROWTH = """
import sprue
from benchmarks.harness import peak_memory
library, peaks = sprue.open("."), []
for count in (2, 8):
    cards = [library.instance(f"{n}.obj") for n in range(count)]
    sprue.render(cards, 64)
    sprue.sprites(cards, f"sheets{count}", directions=1, workers=1)
    peaks.append(peak_memory())
print(peaks[1] - peaks[0])
"""


def test_memory_does_not_grow_by_the_size_of_each_texture(tmp_path):
    data = image(size=(2048, 2048))
    for n in range(8):
        write_tree(tmp_path, {**card(f"{n}.png", str(n)), f"{n}.png": data})
    script = f"import sys; sys.path.append({str(REPOSITORY)!r}){_GROWTH}"
    sprue.render(sprue.open(tmp_path).instance("0.obj"), 8)  # compiling would raise the first peak
    growth = int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert growth < 6 * 2048 * 2048 * 4 / 2


def test_a_large_texture_is_drawn_without_a_temporary_folder_too(tmp_path, monkeypatch):
    write_tree(tmp_path, {**card("a.png", "card"), "a.png": image(size=(2048, 1024))})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert is_green(sprue.render(sprue.open(tmp_path).instance("card.obj"), 16).pixels)


def test_a_texture_is_read_again_once_forgotten_and_keeps_no_library_alive(tmp_path):
    library = sprue.open(write_tree(tmp_path, {**card("a.png", "card"), "a.png": image(RED)}))
    assert not is_green(sprue.render(library.instance("card.obj"), 16).pixels)
    write_tree(tmp_path, {"a.png": image()})
    library.context.forget()
    assert is_green(sprue.render(library.instance("card.obj"), 16).pixels)
    context = weakref.ref(library.context)
    del library
    gc.collect()
    assert context() is None

"""Textures as KTX2, which Basis Universal's own encoder writes here, and as WebP and AVIF."""

import io
import json
import os
import struct
import sys

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue import SprueError
from sprue.core.errors import LimitError
from sprue.formats.images import check_image, decode_image
from tests.formats.compressed_files import mutations, sail, uninstall
from tests.formats.reading import read
from tests.peers import encode_ktx2
from tests.support import run_sprue, write_tree

_Y, _X = np.mgrid[:42, :62]
PIXELS = np.dstack([_X * 4, 40 + _X + _Y, 250 - _Y * 3, 255 - _X * 2]).astype(np.uint8)
CODECS = {
    "etc1s": {"isUASTC": False, "qualityLevel": 255},
    "uastc": {"isUASTC": True, "needSupercompression": False},
    "zstd": {"isUASTC": True, "needSupercompression": True},
}
EXTENSIONS = {"etc1s": "KHR_texture_basisu", "webp": "EXT_texture_webp", "avif": "EXT_texture_avif"}


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    found = {name: encode_ktx2(PIXELS, folder, generateMipmap=True, **own) for name, own in CODECS.items()}
    for kind in ("png", "webp", "avif"):
        Image.fromarray(PIXELS).save(file := io.BytesIO(), kind, quality=90)
        found[kind] = file.getvalue()
    return found


def textured(extension, image, fallback=None):
    """The sail with a texture, which is a file's name or an embedded image."""
    glb = sail()
    glb.json["images"] = [
        {"uri": each} if isinstance(each, str) else {"bufferView": glb.add_view(each)}
        for each in filter(None, (image, fallback))
    ]
    glb.json["textures"] = [{"extensions": {extension: {"source": 0}}} | ({"source": 1} if fallback else {})]
    glb.json["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    glb.primitive["material"] = 0
    glb.declare(extension, required=not fallback)
    return bytes(glb)


def assert_is_the_picture(data):
    assert np.abs(decode_image(data, "a") - PIXELS.astype(int)).mean((0, 1)).max() < 5


@pytest.mark.parametrize("kind", [*CODECS, "avif"])
def test_the_pixels_are_those_that_were_encoded(images, kind):
    check_image(images[kind], "a")
    assert_is_the_picture(images[kind])


@pytest.mark.parametrize("is_embedded", [True, False])
@pytest.mark.parametrize("kind", EXTENSIONS)
def test_a_required_texture_is_checked_baked_and_exported_as_png(tmp_path, images, kind, is_embedded):
    name = f"image0.{'ktx2' if kind in CODECS else kind}"
    glb = textured(EXTENSIONS[kind], images[kind] if is_embedded else name)
    assert read("a.glb", glb).drawables[0].materials[0].texture == name
    root = write_tree(tmp_path / "art", {"a.glb": glb} | ({} if is_embedded else {name: images[kind]}))
    assert not sprue.check(root).diagnostics
    sprue.bake(root, tmp_path / "baked")
    sprue.export(sprue.open(tmp_path / "baked").instance("a.glb"), tmp_path / "out.glb")
    (exported,) = sprue.read_asset(tmp_path / "out.glb").images.values()
    assert exported.startswith(b"\x89PNG")
    assert_is_the_picture(exported)


@pytest.mark.parametrize("kind", EXTENSIONS)
def test_a_fallback_is_preferred(images, monkeypatch, kind):
    uninstall(monkeypatch, "opengl_basisu")
    asset = read("a.glb", textured(EXTENSIONS[kind], images[kind], images["png"]))
    assert [*asset.images.values()] == [images["png"]] and not asset.notes


def test_a_check_names_the_extra_and_forgets_that_once_it_is_installed(tmp_path, images):
    files = {"a.glb": textured("KHR_texture_basisu", images["etc1s"]), "a.fo3d": "Model a.glb"}
    root = write_tree(tmp_path / "art", files)
    for file in root.iterdir():
        os.utime(file, (1e9 + 0.5, 1e9 + 0.5))
    site = write_tree(tmp_path / "site", {"opengl_basisu.py": "raise ModuleNotFoundError"})
    without = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}
    (found,) = json.loads(run_sprue("check", root, "--format=json", env=without).stdout)["diagnostics"]
    assert (found["severity"], found["hint"]) == ("error", 'run pip install "sprue[ktx2]"')
    assert "a.glb#image0.ktx2, a KTX2 texture, needs opengl_basisu" in found["message"]
    assert run_sprue("check", root).returncode == 0


@pytest.mark.parametrize(
    ("at", "number", "words"),
    [
        (12, 37, "only KTX2 files of ETC1S or UASTC are read"),
        (20, 16_000, "bytes for 16000 × 42 pixels"),
        (36, 6, "cube map"),
        (88, 10**6, "cut short"),
        (96, 2**31, "2,147,483,648 bytes for 62 × 42 pixels"),
    ],
)
def test_a_header_that_cannot_be_right_is_refused_by_name(images, at, number, words):
    data = bytearray(images["zstd"])
    struct.pack_into("<I", data, at, number)
    with pytest.raises(SprueError, match=f"^a.ktx2 is damaged.*{words}"):
        check_image(bytes(data), "a.ktx2")


def test_a_ktx2_file_past_the_limit_is_refused(images):
    with pytest.raises(LimitError, match="20,000 is past the limit"):
        check_image(images["etc1s"][:20] + struct.pack("<I", 20_000) + images["etc1s"][24:], "a.ktx2")


@pytest.mark.parametrize("kind", [*CODECS, "avif"])
def test_a_mutated_image_is_decoded_or_refused_by_name(images, kind):
    refusals = []
    for data in (images[kind][:40], images[kind][:-9], *mutations(images[kind], 200)):
        try:
            decode_image(data, "worn.img")
        except SprueError as error:
            refusals.append(error.message)
    assert len(refusals) > 20 and all(message.startswith("worn.img") for message in refusals)

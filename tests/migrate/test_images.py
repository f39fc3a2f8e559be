"""The new tree holds only images that the engine's baker of images takes."""

import io

import numpy as np
import pytest
from PIL import Image

from sprue.migrate import migrate
from tests.baking.test_engine_fbx_meshes import textured
from tests.cards import saved
from tests.migrate.kit import Migration
from tests.support import write_tree


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tga", saved("P", "TGA")),
        ("a.TGA", saved("L", "TGA", compression="tga_rle")),
        ("a.tga", saved("RGBA", "PNG")),
        ("a.png", saved("RGB", "BMP")),
    ],
    ids=["palette", "grey", "png as tga", "bmp as png"],
)
def test_an_image_that_the_engine_refuses_keeps_its_name_and_pixels(tmp_path, name, data):
    files = {"art/x.fo3d": "Model m.fbx", "art/m.fbx": textured(name).text()}
    done = Migration(tmp_path, files | {f"textures/{name}": data, f"unused/{name}": data}, stock={})
    for folder in ("art", "textures", "unused"):
        new = (done.output / folder / name).read_bytes()
        assert np.array_equal(pixels(new), pixels(data))
        if name.endswith("png"):
            assert new.startswith(b"\x89PNG")
        else:
            assert (new[2], new[16]) == (2, 32)  # the header's type and bits: plain true colour
    assert f"unused/{name}:0: saved anew for the engine" in done.said("change")


def test_a_dds_texture_becomes_png(tmp_path):
    files = {"x.fo3d": "Model m.fbx\nLayer 1 Value 1 Root Texture 0 a.dds", "m.fbx": textured("a.dds").text()}
    done = Migration(tmp_path, files | {"a.dds": (data := saved("RGBA", "DDS"))}, stock={})
    assert done.text("x.fo3d").endswith("Texture 0 a.png")
    assert done.asset("m.fbx").drawables[0].materials[0].texture == "a.png"
    assert np.array_equal(pixels((done.output / "a.png").read_bytes()), pixels(data))


def test_a_damaged_image_is_copied_and_remains_an_error(tmp_path):
    files = {"x.fo3d": "Model m.fbx", "m.fbx": textured("a.tga").text(), "a.tga": saved("L", "TGA")[:500]}
    result = migrate(write_tree(tmp_path / "old", files), tmp_path / "new")
    assert [error.code for error in result.errors] == ["texture-undrawable"]
    assert (tmp_path / "new/a.tga").read_bytes() == files["a.tga"]

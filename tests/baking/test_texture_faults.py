"""A check reports the images that cannot be drawn."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.core.errors import ContentError
from sprue.formats.gltf_writer import write_glb
from tests.baking.test_engine_fbx_meshes import textured
from tests.baking.trees import found
from tests.cards import card, image
from tests.support import write_tree

WHOLE = image(np.random.default_rng(0).integers(0, 256, (300, 300, 4), np.uint8))
FAULTS = {"placeholder": WHOLE[:40], "cut short": WHOLE[:9000], "too large": image(size=(16_385, 1))}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("way", ["named", "embedded", "overriding"])
def test_an_image_that_cannot_be_drawn_is_reported_and_its_model_still_opens(tmp_path, fault, way):
    write_tree(tmp_path, {**card("a.png", "card"), "a.png": FAULTS[fault] if way == "named" else WHOLE})
    model = {"named": "card.obj", "embedded": "card.glb", "overriding": "card.fo3d"}[way]
    if way == "embedded":
        asset = replace(sprue.read_asset(tmp_path / "card.obj"), images={"a.png": FAULTS[fault]})
        write_tree(tmp_path, {model: write_glb(asset)})
    if way == "overriding":
        write_tree(tmp_path, {model: "Model card.obj\nTexture 0 b.png\n", "b.png": FAULTS[fault]})
    report = sprue.check(tmp_path)
    (reported,) = report.diagnostics
    expected = ("texture-unreadable", True) if fault == "placeholder" else ("texture-undrawable", False)
    assert (reported.code, report.ok) == expected
    with pytest.raises(sprue.SprueError) as raised:
        sprue.render(sprue.open(tmp_path).instance(model), size=8)
    assert raised.value.message == reported.message


def test_a_rebake_notices_that_an_image_has_gone_bad_and_ignores_repainting(tmp_path):
    root = write_tree(tmp_path / "kit", card("a.png", "card"))

    def baked(data):
        return sprue.bake(write_tree(root, {"a.png": data}), tmp_path / "baked", workers=1)

    assert not baked(WHOLE).warnings and not baked(image()).made
    assert baked(FAULTS["placeholder"]).warnings
    with pytest.raises(ContentError, match="16,385 is past the limit"):
        baked(FAULTS["too large"])
    assert not baked(WHOLE).warnings


def saved(mode, kind, **options):
    data = io.BytesIO()
    Image.new(mode, (4, 4)).save(data, kind, **options)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.png", saved("P", "PNG"), None),
        ("a.tga", saved("RGB", "TGA"), None),
        ("a.TGA", saved("RGBA", "TGA", compression="tga_rle"), None),
        ("a.tga", saved("P", "TGA"), "a palette"),
        ("a.tga", saved("L", "TGA"), "in grey"),
        ("a.tga", bytes([0, 0, 2, *[0] * 9, 1, 0, 1, 0, 16, 0, 0, 0]), "16 bits"),
        ("a.tga", saved("RGB", "PNG"), "is PNG, and not TGA"),
        ("a.PNG", saved("RGB", "JPEG"), "is JPEG, and not PNG"),
        ("a.dds", saved("RGBA", "DDS"), "a loader for DDS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_that_the_engine_does_not_bake_is_a_warning(name, data, words):
    files = {name: data, "m.fbx": textured(name).text()}
    for text in ("Model m.fbx", f"Model body.obj Texture 0 {name}"):
        faults = [(f.code, f.severity, words in f.message) for f in found(text, "fonline", files)]
        assert faults == [("texture-not-baked", "warning", True)] * bool(words)
        assert found(text, "standard", files) == []


def test_a_rebake_notices_that_a_tga_has_turned_grey(tmp_path):
    root = write_tree(tmp_path / "kit", {"x.fo3d": "Model m.fbx", "m.fbx": textured("a.tga").text()})
    for mode in ("RGB", "L", "RGB"):
        write_tree(root, {"a.tga": saved(mode, "TGA")})
        assert bool(sprue.bake(root, tmp_path / "baked", "fonline", workers=1).warnings) == (mode == "L")

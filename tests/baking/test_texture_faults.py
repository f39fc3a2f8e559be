"""A check reports the images that cannot be drawn."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.core.errors import ContentError
from sprue.formats.gltf_writer import write_glb
from tests.baking.test_engine_fbx_meshes import textured
from tests.baking.trees import found
from tests.cards import card, image, saved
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


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.png", saved("P", "PNG"), None),
        ("a.tga", saved("RGB", "TGA"), None),
        ("a.TGA", saved("RGBA", "TGA", compression="tga_rle"), None),
        ("a.tga", saved("P", "TGA"), "a palette"),
        ("a.tga", saved("L", "TGA"), "in grey"),
        ("a.tga", bytes([0, 0, 2, *[0] * 9, 16, 0, 16, 0, 16, 0, *[0] * 512]), "16 bits"),
        ("a.tga", saved("RGB", "PNG"), "is PNG, and not TGA"),
        ("a.PNG", saved("RGB", "JPEG"), "is JPEG, and not PNG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_image_that_stops_the_engine_is_an_error(name, data, words):
    assert_reported(name, data, [("texture-refused", "error")] * bool(words), words)


def test_dds_and_a_placeholder_of_another_format_are_warnings():
    assert_reported("a.dds", saved("RGBA", "DDS"), [("texture-not-baked", "warning")], "a loader for DDS")
    assert_reported("a.tga", image(), [("texture-not-baked", "warning")], "is PNG, and not TGA")


def test_a_damaged_image_stops_the_engine_too():
    faults = found("Model body.obj Texture 0 a.png", "fonline", {"a.png": FAULTS["cut short"]})
    assert [(fault.code, fault.severity) for fault in faults] == [("texture-undrawable", "error")]


def assert_reported(name, data, wanted, words):
    files = {name: data, "m.fbx": textured(name).text()}
    for text in ("Model m.fbx", f"Model body.obj Texture 0 {name}"):
        faults = found(text, "fonline", files)
        assert [(fault.code, fault.severity) for fault in faults] == wanted
        assert all(words in fault.message for fault in faults)
        assert found(text, "standard", files) == []


def test_a_rebake_notices_that_a_tga_has_turned_grey(tmp_path):
    root = write_tree(tmp_path / "kit", {"x.fo3d": "Model m.fbx", "m.fbx": textured("a.tga").text()})

    def baked(mode):
        write_tree(root, {"a.tga": saved(mode, "TGA")})
        return sprue.bake(root, tmp_path / "baked", "fonline", workers=1)

    assert not baked("RGB").warnings
    with pytest.raises(ContentError, match="in grey"):
        baked("L")
    assert not baked("RGB").warnings

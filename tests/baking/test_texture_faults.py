"""A check reports the images that cannot be drawn."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.core.errors import ContentError
from sprue.formats.gltf_writer import write_glb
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
    (found,) = report.diagnostics
    expected = ("texture-unreadable", True) if fault == "placeholder" else ("texture-undrawable", False)
    assert (found.code, report.ok) == expected
    with pytest.raises(sprue.SprueError) as raised:
        sprue.render(sprue.open(tmp_path).instance(model), size=8)
    assert raised.value.message == found.message


def test_a_rebake_notices_that_an_image_has_gone_bad_and_ignores_repainting(tmp_path):
    root = write_tree(tmp_path / "kit", card("a.png", "card"))

    def baked(data):
        return sprue.bake(write_tree(root, {"a.png": data}), tmp_path / "baked", workers=1)

    assert not baked(WHOLE).warnings and not baked(image()).made
    assert baked(FAULTS["placeholder"]).warnings
    with pytest.raises(ContentError, match="16,385 is past the limit"):
        baked(FAULTS["too large"])
    assert not baked(WHOLE).warnings

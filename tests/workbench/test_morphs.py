"""Morph targets and tints, as a session sends them."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image

import sprue
from tests.support import write_tree
from tests.workbench.client import Client
from tests.workbench.squares import glb, material, rising, square, stretch

DESCRIPTION = """Model body.glb
Layer 1 Value 1 Attach cape.glb
Layer 2 Value 1 Root Morph Wide 1
Layer 2 Value 2 Root Tint 1 0.2 0
Layer 3 Value 1 Attach cape.glb Link Body Tint 0 1 0 MoveX 1 Morph Flap 0.5 # as it was
"""


@pytest.fixture
def client(tmp_path):
    """The body is 1 + 2 Tall high and 1 + 4 Wide wide. The cape is 1 + 6 Tall high and Flap deep."""
    body = square(material(), morphs=[stretch("Tall", 3, (0, 2, 0)), stretch("Wide", 1, (4, 0, 0), 0.25)])
    cape = square(material(), morphs=[stretch("Tall", 3, (0, 6, 0)), stretch("Flap", 0, (0, 0, 1))])
    files = {"body.glb": glb(body, clips=rising("Tall")), "cape.glb": glb(cape), "hero.fo3d": DESCRIPTION}
    return Client(write_tree(tmp_path / "kit", files)).go("model=hero.fo3d&clip=Rise&time=0")


def size(client):
    return pytest.approx(client.points.max(0).tolist(), abs=1e-4)


def weights(client):
    return dict(zip(client["morphs"]["names"], client.last["frame"]["morphs"], strict=True))


def test_files_clips_and_lines_set_weights_and_garments_follow(client):
    assert size(client) == [2, 1, 0]
    client.do("view.seek", seconds=1)
    assert size(client) == [2, 2, 0] and weights(client) == {"Tall": 0.5, "Wide": 0.25}
    client.do("view.wear", layers={1: 1, 2: 1})
    assert size(client) == [5, 4, 0] and weights(client) == {"Tall": 0.5, "Wide": 1, "Flap": 0}


def test_a_slider_holds_its_weight_until_it_is_let_go(client):
    client.do("view.seek", seconds=1)
    client.do("view.wear", layers={2: 1})
    assert "scene" not in client.do("view.morph", name="Tall", weight=1)
    client.do("view.morph", name="Wide", weight=0)
    assert size(client) == [1, 3, 0]
    client.do("view.release_morphs", names=["Wide"])
    assert size(client) == [5, 3, 0]
    client.do("view.release_morphs", names=["Tall"])
    assert size(client) == [5, 2, 0] and "morph." not in client["view"]["query"]


def test_a_held_weight_outlasts_outfits_reloads_and_the_tab_but_not_its_model(client):
    client.do("view.wear", layers={1: 1})
    client.do("view.morph", name="Flap", weight=0.5)
    client.do("view.wear", layers={1: 0})
    client.save_file("hero.fo3d", DESCRIPTION + "\n")
    assert [row["name"] for row in client["morphs"]["absent"]] == ["Flap"]
    client.do("view.wear", layers={1: 1})
    for shown in (client, Client(client.root).go(client["view"]["query"])):
        assert size(shown) == [2, 1, 0.5] and shown["morphs"]["absent"] == []
    client.do("view.open", kind="model", name="cape.glb")
    assert size(client) == [1, 1, 0]


def test_a_weight_that_is_let_go_while_its_garment_is_off_does_not_come_back(client):
    client.go("model=hero.fo3d&layer.1=1&morph.Flap=1").do("view.wear", layers={1: 0})
    client.do("view.release_morphs", names=["Flap"])
    client.do("view.wear", layers={1: 1})
    assert weights(client)["Flap"] == 0


def test_an_unknown_name_suggests_the_nearest_and_a_wild_weight_is_refused(client):
    assert client.go("model=hero.fo3d&morph.Tal=1")["morphs"]["absent"] == [
        {"name": "Tal", "hint": "did you mean 'Tall'?"}
    ]
    for weight in (1e30, float("nan"), None):
        client.refused("view.morph", name="Tall", weight=weight)
    assert client["view"]["morphs"] == {"Tal": 1}


def test_a_slider_reaches_every_part_of_an_entity(client):
    lua = 'Model "body" { mesh = "body.glb" } Model "cape" { mesh = "cape.glb" }\n'
    client.save_file(
        "all.lua", lua + 'Object "pair" { parts = { { "body" }, { "cape", at = "body.Body" } } }'
    )
    assert size(client.go("object=pair&morph.Tall=1&morph.Flap=1")) == [2, 7, 1]


def test_held_weights_reach_every_download(client, tmp_path):
    def shapes():
        archive = zipfile.ZipFile(io.BytesIO(client.exported("sprites")))
        [sheet] = [name for name in archive.namelist() if name.endswith(".png")]
        gif = Image.open(io.BytesIO(client.exported("gif")))
        return np.asarray(gif.convert("RGBA")), np.asarray(Image.open(archive.open(sheet)))

    client.save_file("hero.fo3d", "Model cape.glb")
    client.go("model=hero.fo3d")
    before = shapes()
    client.do("view.morph", name="Tall", weight=0.5)
    assert not any(map(np.array_equal, before, shapes()))
    asset = sprue.read_asset(write_tree(tmp_path, {"out.glb": client.exported("glb")}) / "out.glb")
    np.testing.assert_allclose(asset.bounds()[1], [1, 4, 0], atol=1e-5)


def test_lines_and_calls_tint_what_is_sent(client):
    def colours():
        return np.unique(client.last["scene"]["batches"][0]["colors"].reshape(-1, 4), axis=0)

    client.do("view.wear", layers={2: 2})
    np.testing.assert_allclose(colours(), [[1, 0.2, 0, 1]], atol=1e-6)
    client.session.viewer.preview.top.set_tint((0.5, 0.5, 1))
    client.do("view.tick", seconds=0)
    np.testing.assert_allclose(colours(), [[0.5, 0.1, 0, 1]], atol=1e-6)


def test_pickers_and_the_parts_tab_name_tints_and_morphs(client):
    labels = [option["label"] for option in client["layers"][1]["options"]]
    assert labels == ["none", "1 · Wide 1", "2 · tint #ff3300"]
    for value, words in ((1, "Morph Wide 1"), (2, "Tint 1 0.2 0")):
        client.do("view.wear", layers={2: value})
        assert any(words in row["detail"] for row in client["parts"]["rows"])


def test_fitting_keeps_the_tint_and_the_morph_of_its_line(client):
    client.do("view.wear", layers={3: 1})
    client.do("fit.choose", part=1)
    client.do("fit.set", field="MoveX", value=7)
    client.do("fit.set", field="RotZ", value=90)
    assert weights(client)["Flap"] == 0.5
    client.do("fit.reset")
    client.do("edits.save")
    line = (client.root / "hero.fo3d").read_text().splitlines()[-1]
    assert "Link Body Tint 0 1 0 " in line and "Morph Flap 0.5 " in line and line.endswith("# as it was")
    assert sprue.check(client.root).ok and size(client) == [2, 1, 0.5]

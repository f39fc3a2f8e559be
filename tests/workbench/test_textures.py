"""Which images a session sends, in what form, and what it does about those that it cannot read."""

import numpy as np
import pytest
from PIL import ExifTags, Image

from sprue.workbench import textures
from tests.cards import GREEN, RED, card, image
from tests.support import write_tree
from tests.workbench.client import Client
from tests.workbench.squares import linking, material, square

LARGE = (1024, 512)
MAPS = ("base_color", "normal", "occlusion", "metallic_roughness", "emissive")


@pytest.fixture
def client(tmp_path):
    """A bare square, and two fully mapped ones that it can wear."""
    files = {"body.glb": linking(square(material(maps={"base_color": "skin.png"}))), "skin.png": image()}
    for value in (1, 2):
        maps = {name: f"{name}{value}.png" for name in MAPS}
        files[f"coat{value}.glb"] = linking(square(material(maps=maps, emissive=(1, 1, 1), metallic=1)))
        files |= {key: image((value, n, 0, 255), size=LARGE) for n, key in enumerate(maps.values())}
    files["hero.fo3d"] = "Model body.glb\nLayer 1 Value 1 Attach coat1.glb\nValue 2 Attach coat2.glb\n"
    return Client(write_tree(tmp_path, files)).go("model=hero.fo3d")


def sent(message):
    return sorted(each["key"] for each in message["scene"]["textures"])


def wear(client, value):
    return client.do("view.wear", layers={1: value})


def test_each_map_and_the_studio_are_sent_once(client):
    assert client.last["scene"]["studio"] is None and "tangents" not in client.last["frame"]["poses"][0]
    first, second = wear(client, 1), wear(client, 2)
    assert len(sent(first)) == len(sent(second)) == 5
    assert first["scene"]["studio"] and not second["scene"]["studio"]
    assert sent(wear(client, 0)) == sent(wear(client, 1)) == []
    assert sent(client.save_file("hero.fo3d", (client.root / "hero.fo3d").read_text() + "\n")) == []
    assert sent(client.save_file("normal1.png", image(RED))) == ["normal1.png"]


def test_the_page_keeps_only_so_many_unused_pixels(client, monkeypatch):
    monkeypatch.setattr(textures, "_SPARE_PIXELS", 2 * LARGE[0] * LARGE[1])
    wear(client, 1)
    assert len(wear(client, 0)["scene"]["kept"]) == 1 + 2
    assert len(sent(wear(client, 1))) == 3


def turned():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return exif


@pytest.mark.parametrize(
    ("data", "size"),
    [
        (image(size=LARGE), None),
        (image(kind="JPEG", size=LARGE), None),
        (image(kind="JPEG", size=LARGE, exif=turned()), LARGE),
        (image(kind="TGA", size=LARGE), LARGE),
        (image(size=(8192, 64)), (4096, 32)),
        (image(size=(8, 2)), (8, 2)),
    ],
    ids=["png", "jpeg", "turned", "tga", "too long", "small"],
)
def test_a_large_image_goes_as_its_file_if_a_browser_decodes_it_alike(client, data, size):
    [texture] = client.save_file("skin.png", data)["scene"]["textures"]
    if size is None:
        assert texture["file"].tobytes() == data
    else:
        assert (texture["width"], texture["height"]) == size
        np.testing.assert_allclose(texture["pixels"].reshape(-1, 4)[-1], GREEN, atol=2)


@pytest.mark.parametrize("name", MAPS[1:])
@pytest.mark.parametrize("damage", ["missing", "cut short"])
def test_a_faulty_secondary_map_is_one_warning_and_the_rest_is_drawn(client, name, damage):
    path = client.root / f"{name}1.png"
    path.unlink() if damage == "missing" else path.write_bytes(path.read_bytes()[:200])
    client = Client(client.root).go("model=hero.fo3d&layer.1=1")
    [problem], coat = client["problems"]["items"], client.materials[-1]
    assert problem["severity"] == "warning" and path.name in problem["message"]
    assert coat["maps"].keys() == {*MAPS} - {name}
    assert any(coat["emissive"]) == (name != "emissive")


def test_an_opacity_map_goes_into_the_alpha_unless_it_is_damaged(tmp_path):
    files = card("leaf.png", "card") | {"leaf.png": image(), "mask.png": image((51, 51, 51, 255))}
    files["card.mtl"] += "map_d mask.png\n"
    client = Client(write_tree(tmp_path, files)).go("model=card.obj")
    [texture] = client.last["scene"]["textures"]
    assert texture["pixels"][:4].tolist() == [0, 255, 0, 51] and client.materials[0]["alpha"] == "blend"
    assert sent(client.save_file("mask.png", "x")) == ["leaf.png"]
    [problem] = client["problems"]["items"]
    assert "mask.png" in problem["message"] and client.materials[0]["alpha"] == "opaque"
    client.save_file("mask.png", files["mask.png"])
    client.save_file("leaf.png", "x")
    [problem] = client["problems"]["items"]
    assert "leaf.png" in problem["message"] and len(client.points) == 6

"""`--morph`, on each command that takes it."""

import pytest
from PIL import Image

import sprue
from tests.sprites.sheets import Sheet
from tests.support import run_sprue, write_tree
from tests.workbench.squares import glb, material, square, stretch


@pytest.fixture
def model(tmp_path):
    """A unit square. At a weight of 1, "Tall = yes" takes a corner to a height of 3."""
    mesh = square(material(double_sided=True), morphs=[stretch("Tall = yes", 2, (0, 2, 0))])
    return write_tree(tmp_path / "kit", {"card.glb": glb(mesh)}) / "card.glb"


def test_render(model, tmp_path):
    view = "--facing", 0, "--pitch", 0, "--no-shadow", "--size", 128
    assert (
        run_sprue("render", model, "--morph", "Tall = yes=1", *view, "-o", tmp_path / "a.png").returncode == 0
    )
    with Image.open(tmp_path / "a.png") as picture:
        left, top, right, bottom = picture.getbbox()
    assert (bottom - top) / (right - left) == pytest.approx(3, abs=0.15)


def test_export(model, tmp_path):
    assert run_sprue("export", model, "--morph", "Tall = yes=0.5", "-o", tmp_path / "a.glb").returncode == 0
    assert sprue.read_asset(tmp_path / "a.glb").bounds()[1, 1] == pytest.approx(2)


def test_sprites(model, tmp_path):
    def height(name, *flags):
        assert run_sprue("sprites", model, *flags, "--directions", 1, "-o", tmp_path / name).returncode == 0
        (path,) = (path for path in (tmp_path / name).glob("card*.json"))
        _, top, _, bottom = Sheet(path).extent(0)
        return bottom - top

    assert height("tall", "--morph", "Tall = yes=1") > 2 * height("plain")


@pytest.mark.parametrize("command", ["render", "export", "sprites"])
@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("Tall = yse=1", "did you mean 'Tall = yes'"),
        ("Tall = yes=nan", "the weight of morph target 'Tall = yes'"),
        ("Tall", "--morph takes NAME=WEIGHT, not 'Tall'"),
    ],
)
def test_a_wrong_argument_is_refused_and_nothing_is_written(model, tmp_path, command, argument, words):
    output = tmp_path / {"render": "a.png", "export": "a.glb", "sprites": "a"}[command]
    result = run_sprue(command, model, "--morph", argument, "-o", output)
    assert result.returncode and words in result.stderr and not output.exists()

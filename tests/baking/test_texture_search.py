"""Where the textures that a mesh names are found, and where they must not be."""

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.api.lookup import open_model
from tests.cards import GREEN, RED, card, image, is_green
from tests.support import REPOSITORY, run_sprue, write_tree

CASE = REPOSITORY / "tests" / "cases" / "texture-in-sibling-folder"


def key_of(library, path="Models/card.obj"):
    return library.instance(path).batches[0].textures[0]


def alone(file):
    """The instance of a mesh file, as a command opens it without --root."""
    library, path = open_model(file, None, None, None)
    return library.instance(path)


def codes(root, **options):
    return [found.code for found in sprue.check(root, **options).diagnostics]


@pytest.mark.parametrize("words", [["Models/card.fbx"], ["Models/psd.fbx", "--root=."], ["Models/psd.fbx"]])
def test_the_card_is_green(words, tmp_path):
    result = run_sprue("render", *words, "--size=32", "-o", tmp_path / "o.png", cwd=CASE)
    assert is_green(np.array(Image.open(tmp_path / "o.png")))
    assert ("lr.png stands in for" in result.stderr) == ("psd" in words[0])


def test_check_sees_what_render_does():
    assert "no faults" in run_sprue("check", "Models/card.fbx", cwd=CASE).stdout


@pytest.mark.parametrize("command", ["check", "explain"])
def test_a_given_root_is_never_left_and_the_message_names_its_flag(command):
    result = run_sprue(command, "Models/card.fbx", "--root=Models", cwd=CASE)
    said = " ".join((result.stdout + result.stderr).split())
    assert "outside the root; choose a higher one with --root" in said and "not exist" not in said


def test_exports_and_sheets_carry_the_image(tmp_path):
    instance = alone(CASE / "Models" / "card.fbx")
    for name in ("a.glb", "a.fbx"):
        assert (CASE / "Textures" / "lr.png").read_bytes() in sprue.export(instance, tmp_path / name).data
    (sheet,) = sprue.sprites(instance, tmp_path / "out", directions=1, workers=1).sheets
    assert is_green(np.array(Image.open(sheet.with_suffix(".png"))))


@pytest.mark.parametrize(
    ("name", "file", "said"),
    [
        (r"..\Textures\a.png", "Textures/a.png", []),
        (r"..\textures\A.PNG", "Textures/a.png", ["path-case"]),
        (r"D:\kit\Skins\a.png", "Skins/a.png", []),
        ("{root}/one/two/three/four/a.png", "one/two/three/four/a.png", []),
        ("a.png", "Textures/a.png", ["texture-guessed"]),
        ("a.png", "Models/textures/a.png", ["texture-guessed"]),
        ("a.png", "Models/card.fbm/a.png", ["texture-guessed"]),
        ("a.tga", "Models/a.png", ["texture-guessed"]),
        (r"D:\work\A.PSD", "TEXTURES/a.tga", ["texture-guessed"]),
        ("../Skins/a.v2.tif", "Skins/a.v2.png", ["texture-guessed"]),
    ],
)
def test_a_texture_is_found_and_a_guess_is_reported(tmp_path, name, file, said):
    write_tree(tmp_path, {**card(name.format(root=tmp_path.resolve())), file: image()})
    assert key_of(sprue.open(tmp_path)) == file and codes(tmp_path) == said


@pytest.mark.parametrize(
    ("name", "best", "other"),
    [
        ("a.tga", "Models/a.tga", "Textures/a.tga"),
        ("a.tga", "Textures/a.tga", "Models/a.png"),
        ("a.psd", "Textures/a.png", "Models/a.psd"),
        ("../Skins/a.psd", "Skins/a.tga", "Textures/a.png"),
    ],
)
def test_the_likelier_file_wins(tmp_path, name, best, other):
    assert key_of(sprue.open(write_tree(tmp_path, {**card(name), best: image(), other: image()}))) == best


def test_an_authoring_file_alone_is_unreadable_and_not_missing(tmp_path):
    assert codes(write_tree(tmp_path, {**card("a.psd"), "Models/a.psd": b"8BPS"})) == ["texture-unreadable"]


def test_the_engine_looks_only_beside_the_mesh():
    for library in (
        sprue.open(CASE, "fonline"),
        open_model(CASE / "Models/card.fbx", None, "fonline", None)[0],
    ):
        for path in library.resources.mesh_files():
            assert library.resources.asset(path).drawables[0].materials[0].texture is None


@pytest.mark.parametrize(
    ("mesh", "name", "followed"),
    [
        ("kit/Models", "../Shared/deep/a.png", True),
        ("kit/hero", "../hero_textures/a.png", True),
        ("kit/Models/FBX", "../../Textures/a.png", True),
        ("Models", "../Textures/a.png", True),
        ("kit/hero", "../Private/a.png", False),
        ("kit/Models/FBX", "../../Private/a.png", False),
        ("kit/Models", "../a.png", False),
        ("kit/Models", "../Textures/a.txt", False),
        ("kit/Models", "../.textures/a.png", False),
        ("kit/a/b/Models", "../../../Textures/a.png", False),
        ("Models", "../Private/a.png", False),
        ("kit/Models", "{home}/Private/a.png", False),
    ],
)
def test_a_mesh_alone_reaches_only_the_images_of_its_pack(
    tmp_path, monkeypatch, caplog, mesh, name, followed
):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    name = name.format(home=tmp_path.resolve())
    write_tree(tmp_path, card(name, f"{mesh}/card"))
    write_tree(tmp_path / mesh, {name: image()})
    assert (image() in sprue.export(alone(tmp_path / mesh / "card.obj"), tmp_path / "o.glb").data) == followed
    assert ("outside the root" in caplog.text) != followed and "not exist" not in caplog.text


def test_a_project_is_a_root_that_was_given(tmp_path):
    write_tree(tmp_path, {**card("../Textures/a.png"), "Models/sprue.toml": "", "Textures/a.png": image()})
    assert alone(tmp_path / "Models" / "card.obj").batches[0].textures[0] is None


@pytest.mark.parametrize("link", ["kit/Textures", "kit/Textures/a.png"])
def test_a_link_is_not_followed_out(tmp_path, caplog, link):
    write_tree(tmp_path, {**card("../Textures/a.png", "kit/Models/card"), "private/a.png": image()})
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / link.replace("kit/Textures", "private"))
    assert alone(tmp_path / "kit/Models/card.obj").batches[0].textures[0] is None
    assert key_of(sprue.open(tmp_path / "kit")) is None
    assert caplog.text.count("outside the root") == 2


def test_what_is_really_missing_is_called_so(tmp_path, caplog):
    alone(write_tree(tmp_path, {**card("../Textures/a.png"), "Textures/b.png": image()}) / "Models/card.obj")
    assert "../Textures/a.png does not exist" in caplog.text


def test_all_the_textures_that_an_outfit_lacks_take_one_line(tmp_path):
    files = {**card("skin.png", "body"), **card("cloth.png", "coat"), **card("cloth.png", "hat")}
    text = "Model body.obj\nLayer 1 Value 1 Attach coat.obj\nLayer 2 Value 1 Attach hat.obj"
    write_tree(tmp_path, files | {"a.fo3d": text, "sprue.toml": '[rules]\nmodel-texture-missing = "warning"'})
    done = run_sprue(
        "render", "a.fo3d", "--layer=1=1", "--layer=2=1", "--size=16", "-o", "a.png", cwd=tmp_path
    )
    [line] = [line for line in done.stderr.splitlines() if "exist" in line]
    assert "a.fo3d: 2 textures that its meshes name do not exist: skin.png, cloth.png" in line
    report = sprue.export(sprue.open(tmp_path).instance("a.fo3d", {1: 1, 2: 1}), tmp_path / "a.glb")
    lost = [found.message for found in report.diagnostics if "not found" in found.message]
    assert lost == ["these textures were not found: skin.png, cloth.png"]


def test_checks_and_bakes_notice_files_that_come_and_go(tmp_path):
    root = write_tree(tmp_path / "kit", card("a.psd"))

    def state():
        sprue.bake(root, tmp_path / "baked", workers=1)
        key = key_of(baked := sprue.open(tmp_path / "baked"))
        return codes(root), key and tuple(baked.texture(key)[0, 0])

    assert state() == (["mesh-texture-missing"], None)
    write_tree(root, {"TEXTURES/A.tga": image(RED, "TGA")})
    assert state() == (["texture-guessed"], RED)
    write_tree(root, {"Models/a.png": image()})
    assert state() == (["texture-guessed"], GREEN)
    for path in ("TEXTURES/A.tga", "Models/a.png"):
        (root / path).unlink()
    assert state() == (["mesh-texture-missing"], None)

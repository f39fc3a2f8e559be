import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

import sprue
from sprue.cli.app import build
from sprue.core.errors import SprueError, UsageError
from tests.rendering.scenes import decoded, extent
from tests.support import CORPUS, needs_shared, run_sprue, write_tree

TLA = "--dialect", "legacy", "--enums", CORPUS / "tla-enums.json"
CRITTERS = CORPUS / "tla" / "art" / "critters"


@pytest.fixture
def render(tmp_path):
    """Runs the command in this process, and gives what it printed, its frames and their milliseconds."""

    def run(*arguments, name="out.png"):
        words = ["render", "--size=96", "-o", tmp_path / name, *arguments]
        result = CliRunner().invoke(build(), list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout, *decoded((tmp_path / name).read_bytes())

    return run


def test_the_command_writes_a_picture_and_names_it(demo_root, tmp_path):
    result = run_sprue("render", demo_root / "hero.fo3d", "-o", "new/fox.PNG", "--size=80x60", cwd=tmp_path)
    assert result.returncode == 0 and "fox.PNG: 80 × 60" in result.stdout
    (frame,), _ = decoded((tmp_path / "new" / "fox.PNG").read_bytes())
    alpha = frame[..., 3]
    assert alpha.shape == (60, 80) and alpha[30, 40] == 255 and not alpha[[0, -1]].any()


@pytest.mark.parametrize(("name", "status"), [("x.png", 1), ("x.jpg", 2)])
def test_a_failure_has_its_status_and_writes_nothing(demo_root, tmp_path, name, status):
    result = run_sprue("render", demo_root / "hero.fo3d", "--clip=Wlak", "-o", tmp_path / name)
    assert result.returncode == status and not list(tmp_path.iterdir())


def test_a_loop_lasts_as_long_as_the_description_plays_it(render, demo_root):
    _, frames, durations = render(demo_root / "cub.fo3d", "--anim=Unarmed:Attack", "--fps=9", name="a.webp")
    assert len(frames) == 6 and sum(durations) == 667  # one second at Speed 1.5


@pytest.mark.parametrize(
    ("model", "clip"), [("hero.fo3d", "Idle"), ("art/fox.glb", "Idle"), ("ships/art/turret.x", "Deploy")]
)
def test_a_loop_plays_something_unasked(render, demo_root, model, clip, caplog):
    """A description's first Anim, a mesh's Idle, or the first of its clips."""
    with caplog.at_level("INFO", "sprue"):
        _, frames, _ = render(demo_root / model, "--fps=5", name="a.gif")
    assert f"Playing {clip}." in caplog.text and len(frames) > 1


def test_the_background_and_the_shadow_are_choices(render, demo_root):
    usual, bare, green = (
        render(demo_root / "hero.fo3d", *options)[1][0]
        for options in ([], ["--no-shadow"], ["--background=0f0"])
    )
    shadows = [((frame[..., 3] > 0) & ~frame[..., :3].any(-1)).sum() for frame in (usual, bare)]
    assert shadows[0] > 100 and shadows[1] == 0
    assert green[0, 0].tolist() == [0, 255, 0, 255] and green[..., 3].min() == 255


def test_a_still_of_an_object_waits_for_its_guns_to_rise(render, demo_root):
    ship = "--object=freighter", "--root", demo_root, "--set=alert=1", "--facing=90", "--pitch=0"
    tops = [extent(render(*ship, *time)[1][0][..., 3] > 128)[1] for time in ([], ["--time=0"], ["--time=60"])]
    assert tops[0] == tops[2] < tops[1]


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ("heor.fo3d", SprueError, "heor.fo3d does not exist.*'hero.fo3d'"),
        ("art", UsageError, "art is a folder"),
        ("art/palette.png", SprueError, "palette.png does not have a mesh file's extension"),
        ("cut.glb", SprueError, "cut.glb.*cut short"),
        ("hidden.fo3d", SprueError, "hidden.fo3d shows nothing"),
        ("hero.fo3d --layer hta=cap", SprueError, "'hta'.*'hat'"),
        ("hero.fo3d --layer hat=helmut", SprueError, "'helmut'.*'helmet'"),
        ("hero.fo3d --layer hat", UsageError, "NAME=VALUE, not 'hat'"),
        ("hero.fo3d --clip Wlak", SprueError, "'Wlak'.*'Walk'"),
        ("hero.fo3d --anim Unarmed:Run", SprueError, "no animation Unarmed:Run"),
        ("hero.fo3d --size big", UsageError, "--size.*'big'"),
        ("hero.fo3d --size 9x0", UsageError, "`size`.*not 0"),
        ("hero.fo3d --size 5000", UsageError, "`size`.*4,096"),
        ("hero.fo3d --time nan", UsageError, "`time`.*nan"),
        ("hero.fo3d --time -1", UsageError, "`time`.*-1"),
        ("hero.fo3d --facing inf", UsageError, "`facing`.*inf"),
        ("hero.fo3d --pitch 91", UsageError, "`pitch`.*91"),
        ("hero.fo3d --fps 0", UsageError, "`fps`.*0"),
        ("hero.fo3d --background whte", UsageError, "'whte'.*'white'"),
        ("hero.fo3d -o out.jpg", UsageError, r"\.png.*out\.jpg"),
        ("hero.fo3d -o art/palette.png", UsageError, "palette.png, a texture"),
        ("hero.fo3d -o hero.fo3d/out.png", UsageError, "hero.fo3d is a file"),
        ("--object freigter", SprueError, "'freigter'.*'freighter'"),
        ("", UsageError, "MODEL"),
    ],
)
def test_bad_input_is_named(render, demo_root, tmp_path, monkeypatch, arguments, kind, words):
    root = shutil.copytree(demo_root, tmp_path / "demo")
    cut = (root / "art" / "fox.glb").read_bytes()[:5000]
    monkeypatch.chdir(write_tree(root, {"cut.glb": cut, "hidden.fo3d": "Model art/fox.glb DisableMesh All"}))
    with pytest.raises(SprueError, match=words) as caught:
        render(*arguments.split())
    assert isinstance(caught.value, UsageError) == (kind is UsageError)


@needs_shared
def test_the_deathclaw_walks(render):
    _, frames, _ = render(CRITTERS / "VbDeathclaw.fo3d", *TLA, "--anim=Unarmed:Walk", name="walk.gif")
    red, _, blue, _ = frames[0][frames[0][..., :3].any(-1) & (frames[0][..., 3] > 0)].mean(0)
    assert red > 2 * blue  # its hide is brown, and its material white
    assert len(frames) > 10 and (frames[0][..., 3] != frames[len(frames) // 2][..., 3]).mean() > 0.05


@needs_shared
def test_power_armour_leaves_no_skin(render):
    def skin(frame):
        red, green, _, alpha = frame.astype(int).transpose(2, 0, 1)
        return (red > green + 35)[alpha == 255].mean()

    layers = [f"--layer={value}" for value in ("1=30", "3=2", "4=2", "5=2", "6=2", "7=10", "12=2")]
    printed, (armoured,), _ = render(CRITTERS / "VbMaleStrong.fo3d", *TLA, *layers)
    # Its parts show whole, and of the body only the two drawables that the layers' Root lines leave.
    counts = json.loads((CORPUS / "expected.json").read_text("utf-8"))["files"]
    parts = ["WP_Crowbar", *(f"ATR_HumMStr_{part}PowerArmor" for part in ("Bod", "Fee", "Han", "Hea", "Sho"))]
    body = sprue.read_asset(CRITTERS / "CR_HumanMaleStrong.x")
    assert body.triangle_count == counts["tla/art/critters/CR_HumanMaleStrong.x"]["triangles"]
    total = sum(counts[f"tla/art/critters/{part}.x"]["triangles"] for part in parts)
    total += np.isin(body.drawables[0].triangle_materials, (1, 4)).sum()  # Object01_2 and Object01_5
    assert f"{total:,} triangles" in printed
    assert skin(armoured) < 0.005 and skin(render(CRITTERS / "VbMaleStrong.fo3d", *TLA)[1][0]) > 0.5


@needs_shared
def test_the_knight_walks_inside_the_frame(render):
    knight = CORPUS / "kaykit" / "characters" / "Knight.glb"
    _, frames, durations = render(knight, "--clip=Walking_A", "--fps=10", name="knight.webp")
    left, top, right, bottom = extent(np.max(frames, 0)[..., 3] == 255)
    assert len(frames) == 11 and sum(durations) == 1067
    assert min(left, top) > 0 and max(right, bottom) < 96 and bottom - top > 64


@needs_shared
def test_a_mesh_that_has_z_up_stands_upright(render):
    """It is a cone that floats over a cube."""
    _, (frame,), _ = render(CORPUS / "fbx" / "blender_340_z_up_7400_binary.fbx", "--pitch=0", "--no-shadow")
    left, top, right, bottom = extent(frame[..., 3])
    assert bottom - top > 1.3 * (right - left)


def test_an_animation_that_an_alias_hides_is_not_suggested(demo_root, tmp_path):
    text = "Model fox.glb\nAnim 1 1 ModelFile Idle\nAnim 1 3 ModelFile Walk\nActionAnimEqual 3 4"
    art = {name: (demo_root / "art" / name).read_bytes() for name in ("fox.glb", "palette.png")}
    root = write_tree(tmp_path, {"x.fo3d": text, **art})
    with pytest.raises(SprueError, match="has no animation Unarmed:Walk") as raised:
        sprue.export(sprue.open(root).instance("x.fo3d"), root / "x.glb", anim=("Unarmed", "Walk"))
    assert "Unarmed:Idle" in raised.value.hint and "Walk" not in raised.value.hint

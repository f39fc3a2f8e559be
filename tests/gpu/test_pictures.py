"""Pictures and sprites beside the CPU's, by the measure of docs/gpu.md."""

import os
import sys

import numpy as np
import pytest

import sprue
from benchmarks import rigs
from benchmarks.harness import POWER_ARMOUR
from sprue.assets import Placement, Sampler, TextureRef
from sprue.assets.material import BASE_COLOR, EMISSIVE, METALLIC_ROUGHNESS, NORMAL, OCCLUSION
from sprue.gpu.device import default_gpu
from tests.cards import image
from tests.outfit import tubes
from tests.runtime.kit import X, Z
from tests.sprites.sheets import Sheet
from tests.support import CORPUS, needs_shared, run_sprue, write_tree
from tests.workbench.squares import glb, material, square, stretch

KNIGHT = {"outfit": "knight", "hat": "helmet", "weapon": "sword"}
WAVES = np.sin(np.arange(32)[:, None, None] * (0.4, 0, 0.2, 0.2) + np.arange(32)[:, None] * (0, 0.4, 0.2, 0))
IMAGES = {
    "waves.png": image((WAVES * 127 + 128).astype(np.uint8)),
    "bumps.png": image((WAVES * (70, 70, 0, 0) + (128, 128, 230, 255)).astype(np.uint8)),
}
PAINT = {BASE_COLOR: "waves.png"}
EVERY_MAP = {NORMAL: "bumps.png"} | dict.fromkeys(
    [BASE_COLOR, METALLIC_ROUGHNESS, OCCLUSION, EMISSIVE], "waves.png"
)
LOOKS = {
    "plain": material(maps=PAINT, color=(1.0, 0.6, 0.8, 1.0)),
    "unlit": material(maps=PAINT, unlit=True),
    "metal": material(color=(0.9, 0.7, 0.3, 1.0), metallic=1.0, roughness=0.3),
    "bumps": material(maps={NORMAL: "bumps.png"}, roughness=0.3, normal_scale=1.5),
    "every map": material(maps=EVERY_MAP, metallic=0.8, emissive=(0.3, 0.1, 0.0), occlusion_strength=0.7),
    "mask": material(maps=PAINT, alpha="mask", double_sided=True),
    "blend": material(maps=PAINT, alpha="blend", double_sided=True),
    **{
        wrap: material(maps={BASE_COLOR: TextureRef("waves.png", Placement(scale=(2.5, 1.5)), sampler)})
        for wrap, sampler in [
            ("mirror", Sampler("mirror", "clamp")),
            ("nearest", Sampler(mag_filter="nearest")),
        ]
    },
}


def differences(a, b):
    """The largest difference of each pixel that either covers, in premultiplied RGBA."""
    ours, theirs = (np.dstack([each[..., :3] * (each[..., 3:] / 255), each[..., 3]]) for each in (a, b))
    return np.abs(ours - theirs).max(2)[(a[..., 3] > 0) | (b[..., 3] > 0)]


def is_alike(a, b):
    found = differences(a, b)
    return len(found) > 100 and found.mean() < 2 and (found > 16).mean() < 0.01


def assert_drawn_alike(subject, **options):
    pictures = (sprue.render(subject, 192, device=device, **options) for device in ("cpu", "gpu"))
    for cpu, gpu in zip(*(picture.frames for picture in pictures), strict=True):
        found = differences(cpu, gpu)
        assert is_alike(cpu, gpu), (found.mean(), (found > 16).mean())


def opened(folder, data):
    return sprue.open(write_tree(folder, {"a.glb": data})).instance("a.glb")


def test_the_measure_sees_a_small_turn_a_small_tint_and_a_lacking_shadow(library):
    hero = library.instance("hero.fo3d", KNIGHT)
    usual = sprue.render(hero, 192).pixels
    assert not is_alike(usual, sprue.render(hero, 192, facing=31).pixels)
    assert not is_alike(usual, sprue.render(hero, 192, shadow=False).pixels)
    hero.set_tint((1, 1, 0.95))
    assert not is_alike(usual, sprue.render(hero, 192).pixels)


@pytest.mark.parametrize("options", [{}, {"shadow": False, "facing": 200}, {"animated": True, "fps": 3}])
def test_a_dressed_and_tinted_fox(library, options):
    hero = library.instance("hero.fo3d", KNIGHT)
    hero.play("Unarmed", "Attack", phase=0.4, fade=0)
    hero.set_tint((1, 0.8, 0.8))
    assert_drawn_alike(hero, **options)


def test_a_crowd_and_an_entity(library):
    crowd = library.crowd("hero.fo3d", 3, {"outfit": [1, 2, 2]})
    crowd.place(np.outer(range(3), X), facing=[0, 40, 80])
    crowd.set_tint([(1, 1, 1), (1, 0.5, 0.5), (0.5, 0.5, 1)])
    assert_drawn_alike(crowd)
    assert_drawn_alike(library.spawn("freighter", 7))


@pytest.mark.parametrize("look", LOOKS)
def test_each_kind_of_material_on_a_tube(tmp_path, look):
    assert_drawn_alike(
        opened(tmp_path, tubes.glb(tubes.tube(0.6, 0, 1, material=LOOKS[look]), images=IMAGES))
    )


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_files_own_tangents_on_a_mirrored_model(tmp_path, mirror, sign):
    card = square(LOOKS["bumps"], tangents=np.tile([0, 1, 0, sign], (4, 1)))
    hero = opened(tmp_path, glb(card, images=IMAGES))
    hero.placement = np.diag([mirror, 1, 1, 1])
    assert_drawn_alike(hero)


def test_translucent_cards_in_any_order(tmp_path):
    colours = [(1.0, 0, 0, 0.5), (0, 1.0, 0, 0.3), (0, 0, 1.0, 0.6), (1.0, 1.0, 0, 0.4)]
    cards = [
        square(material(color=c, alpha="blend"), z * Z / 4)
        for c, z in zip(colours, [2, 0, 3, 1], strict=True)
    ]
    assert_drawn_alike(opened(tmp_path, glb(*cards, square(LOOKS["plain"], Z * 0.1, 0.6), images=IMAGES)))


def test_morph_targets(tmp_path):
    card = square(LOOKS["plain"], morphs=[stretch("Wide", 1, X), stretch("Out", 3, Z, 0.5)])
    hero = opened(tmp_path, glb(card, images=IMAGES))
    hero.set_morph("Wide", 0.7)
    assert_drawn_alike(hero)


@needs_shared
def test_real_characters():
    assert_drawn_alike(rigs.tla().instance("VbMaleStrong.fo3d", POWER_ARMOUR))
    assert_drawn_alike(sprue.open(CORPUS / "kaykit/characters").instance("Knight.glb"))


@pytest.mark.parametrize("options", [{"shadow": True}, {"split": True, "shadow": True}])
def test_sprite_sheets(library, tmp_path, options):
    job = {"layers": {"weapon": ["sword"]}, "anims": [("Unarmed", "Attack")], "directions": 3, "fps": 4}
    for device in "cpu", "gpu":
        hero = library.instance("hero.fo3d", {"outfit": "knight"})
        sprue.sprites(hero, tmp_path / device, device=device, workers=1, scale=96, **job, **options)
    names = [path.relative_to(tmp_path / "cpu") for path in (tmp_path / "cpu").rglob("*Attack*.json")]
    assert len(names) >= 1 + ("split" in options)
    for name in names:
        cpu, gpu = (Sheet(tmp_path / device / name) for device in ("cpu", "gpu"))
        frames = range(len(cpu.frames))
        assert [*cpu.json["frames"]] == [*gpu.json["frames"]]
        assert is_alike(*(np.vstack([sheet.whole(n) for n in frames]) for sheet in (cpu, gpu)))
        if cpu.about["depthImage"]:
            ours, theirs = (np.vstack([s.whole(n, s.depth, np.inf) for n in frames]) for s in (cpu, gpu))
            both = np.isfinite(ours) & np.isfinite(theirs)
            assert not both.any() or np.percentile(np.abs(ours[both] - theirs[both]), 95) < 0.5


def test_the_commands(demo_root, tmp_path):
    hero = demo_root / "hero.fo3d"
    assert (
        run_sprue("render", hero, "--device", "gpu", "--size", 64, "-o", tmp_path / "a.png").returncode == 0
    )
    job = "--anim", "Unarmed:Walk", "--layer", "hat=1,2", "--fps", 2, "--workers", 2
    assert run_sprue("sprites", hero, "--device", "gpu", *job, "-o", tmp_path / "sheets").returncode == 0
    assert (tmp_path / "a.png").is_file() and len([*tmp_path.glob("sheets/*.png")]) == 2


def test_a_device_that_is_lost_leaves_no_file_and_the_next_call_opens_another(library, tmp_path):
    hero = library.instance("hero.fo3d")
    job = {"layers": {"hat": [1, 2]}, "anims": [("Unarmed", "Walk")], "fps": 2, "workers": 1, "device": "gpu"}
    gpu = default_gpu()
    with pytest.raises(sprue.SprueError, match=r"was lost.*cpu"):
        sprue.sprites(hero, tmp_path, progress=lambda done, _: done and gpu.device.destroy(), **job)
    whole = [Sheet(path) for path in tmp_path.glob("*Walk*.json")]
    assert len(whole) == len([*tmp_path.glob("*.png")]) < 2
    assert sprue.sprites(hero, tmp_path, **job).drawn == 2 - len(whole)


@pytest.mark.skipif(sys.platform != "linux", reason="only Vulkan's drivers can be hidden")
@pytest.mark.parametrize("command", ["render", "sprites", "view"])
def test_with_no_adapter_a_command_says_what_to_install(demo_root, tmp_path, command):
    options = () if command == "view" else ("--device", "gpu", "-o", tmp_path / "out.png")
    hidden = os.environ | dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(tmp_path / "none.json"))
    result = run_sprue(command, demo_root / "hero.fo3d", *options, env=hidden)
    assert (
        result.returncode and "no GPU was found" in result.stderr and "mesa-vulkan-drivers" in result.stderr
    )
    assert [*tmp_path.iterdir()] == []

"""Real models look the same with an atlas, in Sprue's renderer and in three.js."""

import shutil

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.atlasing import atlas_asset, texture_bytes
from sprue.rendering.framing import steady_camera
from sprue.scene import Timeline
from tests.atlasing.cards import differences, draws
from tests.exporting.reading import gltf_json, read_back
from tests.peers import validate_gltf
from tests.peers.three import three_js
from tests.support import CORPUS, needs_shared

pytestmark = needs_shared

RANGER = (
    "Superhero_Male_FullBody.fo3d",
    dict.fromkeys(("torso", "arms", "shoulders", "legs", "feet", "hat"), "ranger"),
)
VIEWS = (512, 0), (384, 120), (256, 240), (48, 30)
"""The size and the facing of each picture."""


def assert_alike(one, other):
    """Hold two premultiplied pictures to the manual's measure, over the pixels that either covers."""
    errors = np.abs(one - other)[(one[..., 3] > 0) | (other[..., 3] > 0), :3]
    assert errors.mean() < 0.5 and np.percentile(errors, 99) <= 4


def picture(instance, size, facing):
    pixels = sprue.render(instance, size, facing, shadow=False).pixels
    return np.asarray(Image.fromarray(pixels).convert("RGBa"), float)


def exported(instance, folder, size):
    """Return the reports of an export without an atlas and of one with it."""
    options = {"clip": instance.clip_names[0]} if instance.clip_names else {}
    return [sprue.export(instance, folder / f"{own}.glb", own, **options) for own in (None, size)]


def opened(report):
    return sprue.open(report.path.parent).instance(report.path.name)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """The kit without its clips, which only take time."""
    skipped, root = (
        shutil.ignore_patterns("*Animation*", "*Female*"),
        tmp_path_factory.mktemp("atlas") / "kit",
    )
    shutil.copytree(CORPUS / "quaternius", root, ignore=skipped, copy_function=shutil.copyfile)
    for path in (root, *root.rglob("*")):
        path.chmod(0o755)
    sprue.init(root)
    with (root / "sprue.toml").open("a") as settings:
        settings.write("\n[limits]\nbones = 128\n")
    return root


@pytest.fixture(scope="module")
def ranger(kit):
    return exported(sprue.open(kit).instance(*RANGER), kit.parent, 1024)


def test_the_ranger_is_one_draw_call_with_less_memory_and_a_third_of_the_images_bytes(ranger):
    plain, packed = (read_back(report.data) for report in ranger)
    assert [len(mesh["primitives"]) for mesh in gltf_json(ranger[1].data)["meshes"]] == [1]
    assert packed.triangle_count == plain.triangle_count and texture_bytes(packed) < texture_bytes(plain)
    assert 3 * sum(map(len, packed.images.values())) < sum(map(len, plain.images.values()))
    assert not validate_gltf(ranger[1].path)


@pytest.mark.parametrize("view", VIEWS)
def test_the_ranger_looks_the_same(ranger, view):
    assert_alike(*(picture(opened(report), *view) for report in ranger))


def test_the_ranger_looks_the_same_in_three_js(ranger):
    camera = steady_camera(Timeline(opened(ranger[0])), [0], 256, 256, facing=20, pitch=10, shadow=False)
    with three_js() as three:
        assert_alike(*(three(report.path, camera) for report in ranger))


def test_the_live_ranger_is_one_batch_and_looks_the_same(kit):
    library = sprue.open(kit)
    hero = library.instance(*RANGER)
    before = picture(hero, 384, 30)
    library.pack_textures(1024)
    assert len(hero.batches) == 1
    assert_alike(before, picture(hero, 384, 30))


def test_kaykits_palette_keeps_its_colours():
    plain = read_back((CORPUS / "kaykit/characters/Knight.glb").read_bytes())
    packed, notes = atlas_asset(plain, 1024)
    corners_and_middle = np.vstack([np.eye(3), np.full(3, 1 / 3)])
    assert differences(plain, packed, weights=corners_and_middle)["color"] < 0.01 and not notes
    assert 3 * texture_bytes(packed) < texture_bytes(plain)


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("khronos/TextureEncodingTest.glb", 2),
        ("khronos/EmissiveStrengthTest.glb", 2),
        ("khronos/MorphPrimitivesTest/MorphPrimitivesTest.gltf", 1),
        ("rigs/Swat.glb", 1),
        ("x/kwxport_test_cubewithvcolors.x", 1),
    ],
)
def test_other_models_look_the_same(path, count, tmp_path):
    reports = exported(sprue.open((CORPUS / path).parent).instance((CORPUS / path).name), tmp_path, 2048)
    assert draws(read_back(reports[1].data)) == count
    assert_alike(*(picture(opened(report), 256, 20) for report in reports))

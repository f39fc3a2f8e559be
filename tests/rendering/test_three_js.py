"""Pictures and exports beside three.js in Chromium. `docs/verification.md` states the measure."""

from dataclasses import replace
from functools import cache

import msgspec
import numpy as np
import pytest

import sprue
from sprue.assets import Placement, Sampler
from sprue.formats.gltf_writer import write_glb
from sprue.rendering.framing import steady_camera
from sprue.scene import Timeline, materials
from tests.peers.three import three_js
from tests.rendering.scenes import render
from tests.support import CORPUS, needs_shared

pytestmark = needs_shared

SIDE, TILE = 320, 16
MOST_MEAN, MOST_IN_A_TILE = 2.5, 9
"""How many levels of 255 may lie between two pictures: over all that is covered, and in the worst tile."""

FEMALE, ROBOT = "Superhero_Female_FullBody", "RobotExpressive"
FILES = (
    *("ClearCoatTest", "EmissiveStrengthTest", "MetalRoughSpheresNoTextures", "MorphPrimitivesTest"),
    *("MultiUVTest", "NormalTangentMirrorTest", "RiggedFigure", "SimpleMorph", "TextureEncodingTest"),
    *("TextureSettingsTest", "TextureTransformMultiTest", "UnlitTest", FEMALE, ROBOT),
)


@pytest.fixture(scope="module")
def three():
    with three_js() as picture:
        yield picture


@pytest.fixture(scope="module")
def original(three):
    """Returns three.js's picture of a corpus file, with or without clear coats. Each is drawn once."""

    @cache
    def picture(name, coats):
        path, _, camera = opened(name)
        return three(path, camera, coats=coats)

    return lambda name, coats=True: picture(name, coats and b"_clearcoat" in path_of(name).read_bytes())


@pytest.fixture(autouse=True)
def _light_every_file_as_three_js_does(monkeypatch):
    monkeypatch.setattr(materials, "_needs_pbr", lambda _: True)


@cache
def path_of(name):
    return next(CORPUS.rglob(f"{name}.gl*"))


def opened(name):
    """A corpus file's path, an instance of it, and a camera that sees it."""
    path = path_of(name)
    instance = sprue.open(path.parent).instance(path.name)
    camera = steady_camera(Timeline(instance), [0], SIDE, SIDE, facing=20, pitch=10, shadow=False)
    return path, instance, camera


def ours(instance, camera):
    pixels = render(instance, camera).pixels.astype(float)
    return np.dstack([pixels[..., :3] * pixels[..., 3:] / 255, pixels[..., 3]])


def distance(one, other):
    """The mean difference of red, green and blue where either picture shows, and that in the worst tile."""
    errors, covered = np.abs(one - other)[..., :3].mean(2), (one[..., 3] > 0) | (other[..., 3] > 0)
    tiles = errors.reshape(-1, TILE, SIDE // TILE, TILE).mean((1, 3))
    return round(errors[covered].mean(), 2), round(tiles.max(), 2)


def is_near(one, other):
    return np.less(distance(one, other), (MOST_MEAN, MOST_IN_A_TILE)).all()


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_drawn_as_three_js_draws_it(original, name):
    _, instance, camera = opened(name)
    assert is_near(ours(instance, camera), original(name, coats=False))


@pytest.mark.parametrize("name", FILES)
def test_three_js_draws_an_export_as_it_draws_the_original(three, original, name, tmp_path):
    _, instance, camera = opened(name)
    sprue.export(instance, tmp_path / "out.glb")
    mean, worst = distance(three(tmp_path / "out.glb", camera), original(name))
    assert mean < 0.6 and worst < 5  # the export has MikkTSpace's tangents, where three.js guessed its own


def with_each_map(**changes):
    def change(material):
        maps = ((name, msgspec.structs.replace(ref, **changes)) for name, ref in material.maps)
        return msgspec.structs.replace(material, maps=tuple(maps))

    return change


def with_factors(**changes):
    return lambda material: msgspec.structs.replace(material, **changes)


FAULTS = {
    "no normal map": ("NormalTangentMirrorTest", with_factors(normal_scale=0.0)),
    "an inverted normal map": ("NormalTangentMirrorTest", with_factors(normal_scale=-1.0)),
    "no metal": ("MetalRoughSpheresNoTextures", with_factors(metallic=0.0)),
    "one roughness": ("MetalRoughSpheresNoTextures", with_factors(roughness=0.5)),
    "no occlusion": ("TextureTransformMultiTest", with_factors(occlusion_strength=0.0)),
    "no emissive strength": ("EmissiveStrengthTest", with_factors(emissive_strength=1.0)),
    "no unlit": ("UnlitTest", with_factors(unlit=False)),
    "one UV set": ("MultiUVTest", with_each_map(placement=Placement())),
    "no transforms": ("TextureTransformMultiTest", with_each_map(placement=Placement())),
    "no wraps": ("TextureSettingsTest", with_each_map(sampler=Sampler())),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_measure_sees_a_fault(original, fault, tmp_path):
    name, change = FAULTS[fault]
    path, _, camera = opened(name)
    asset = sprue.read_asset(path)
    drawables = (replace(d, materials=tuple(map(change, d.materials))) for d in asset.drawables)
    (tmp_path / f"{name}.glb").write_bytes(write_glb(replace(asset, drawables=tuple(drawables))))
    faulty = ours(sprue.open(tmp_path).instance(f"{name}.glb"), camera)
    assert not is_near(faulty, original(name, coats=False))


@pytest.mark.parametrize("expression", ["Angry", "Surprised", "Sad"])
def test_the_robot_pulls_a_face_in_a_picture_and_in_its_export(three, expression, tmp_path):
    path, robot, camera = opened(ROBOT)
    calm, expected = ours(robot, camera), three(path, camera, morphs={expression: 1})
    robot.set_morph(expression, 1)
    sprue.export(robot, tmp_path / "out.glb")
    assert is_near(ours(robot, camera), expected) and is_near(three(tmp_path / "out.glb", camera), expected)
    assert not is_near(calm, expected)


def test_animated_weights_play_as_in_three_js(three, tmp_path):
    path, triangle, camera = opened("SimpleMorph")
    sprue.export(triangle, tmp_path / "out.glb")
    triangle.play_clip("clip0", fade=0)
    still = ours(triangle, camera)
    triangle.update(1.4)
    expected = three(path, camera, "animation_0", 1.4)
    assert is_near(ours(triangle, camera), expected) and not is_near(still, expected)
    assert is_near(three(tmp_path / "out.glb", camera, "clip0", 1.4), expected)

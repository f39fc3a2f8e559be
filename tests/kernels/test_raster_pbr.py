import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from msgspec.structs import replace

from sprue.assets import Material, Sampler, TextureRef
from sprue.assets.transforms import normalised, rotation
from sprue.core.arrays import frozen
from sprue.kernels.raster_pbr import Varyings
from sprue.rendering.camera import Camera
from sprue.rendering.cpu import canvas
from sprue.rendering.cpu.meshes import NO_TANGENTS
from sprue.rendering.cpu.mipmaps import mipmaps_of
from sprue.rendering.cpu.renderer import draw
from sprue.rendering.cpu.studio import studio_for
from sprue.rendering.cpu.surfaces import DRAWN_MAPS, surface_from
from sprue.rendering.cpu.textures import Texture, filtering_of
from tests.kernels import light_twin, raster_twin
from tests.kernels.soups import SAMPLERS, SIZE, mismatches, random_image, soup

CAMERA = Camera(*SIZE, (28, 25), 22, rotation(0, 20) @ rotation(1, 30), distance=4.0, pitch=20)
BRASS = Material(
    color=(0.9, 0.7, 0.4, 1),
    metallic=0.8,
    roughness=0.7,
    emissive=(0.02, 0.1, 0.05),
    emissive_strength=1.5,
    normal_scale=0.6,
    occlusion_strength=0.7,
)


def mapped(names=DRAWN_MAPS, samplers=(), side=16, least_alpha=255, **factors):
    """A material, and the images of its maps."""
    material, images = replace(BRASS, **factors), {}
    for number, name in enumerate(names):
        sampler = samplers[number] if samplers else Sampler()
        images[name] = np.roll(random_image(side, 255 if number else least_alpha), number, (0, 1))
        material = material.with_map(name, TextureRef(name, sampler=sampler))
    if "normal" in images:
        images["normal"][..., 2] |= 0xC0
    return material, images


def shaded_soup(material, images, tangents=True, **patch):
    mesh, random = soup(3, None, cull=False, **patch), np.random.default_rng(0)
    count = len(mesh.positions)
    signs = random.choice([-1, 1], count // 3).repeat(3)
    own = np.column_stack([normalised(random.normal(size=(count, 3))), signs]) if tangents else NO_TANGENTS
    *values, uvs = mesh.positions, mesh.normals, own, mesh.colors, random.uniform(-1, 2, (5, count, 2))
    varyings = Varyings(*(frozen(v, np.float32) for v in values), tuple(frozen(v, np.float32) for v in uvs))
    textures = dict.fromkeys(DRAWN_MAPS, Texture())
    for name, ref in material.maps:
        mipmaps = mipmaps_of(images[name], linear=name in ("base_color", "emissive"))
        textures[name] = Texture(mipmaps, filtering=filtering_of(ref.sampler))
    surface = surface_from(material, [*textures.values()])
    return mesh._replace(patches=[mesh.patches[0]._replace(surface=surface)], varyings=varyings)


def expected(mesh, material, images, blend=False):
    shader = light_twin.shader(mesh.varyings, material, images, CAMERA, studio_for(CAMERA).lamps)
    return raster_twin.draw(mesh, shader, CAMERA.matrix, SIZE, blend)[0]


def drawn(*meshes):
    return draw(meshes, CAMERA, samples=1).pixels


CASES = {
    "no maps": mapped(()),
    "a mirror": mapped((), metallic=1, roughness=0),
    "matt": mapped((), metallic=0, roughness=1),
    **{name: mapped([name]) for name in DRAWN_MAPS},
    "all maps": mapped(),
    "magnified": mapped(side=2),
    "samplers": mapped(samplers=SAMPLERS),
    "other samplers": mapped(samplers=SAMPLERS[::-1], side=4),
    "unlit": mapped(["base_color"], unlit=True),
}


@pytest.mark.parametrize("case", CASES)
def test_solid_faces_match_the_twin(case):
    mesh = shaded_soup(*CASES[case])
    colours = expected(mesh, *CASES[case])
    assert 0.1 < colours[..., 3].mean() / 255 < 0.9
    assert mismatches(drawn(mesh), colours) < 0.003


def test_faces_without_tangents_find_their_own():
    mesh = shaded_soup(*CASES["normal"], tangents=False)
    assert mismatches(drawn(mesh), expected(mesh, *CASES["normal"])) < 0.003
    assert mismatches(drawn(mesh), drawn(shaded_soup(*CASES["normal"]))) > 0.1


def test_masked_faces_match_the_twin():
    case = mapped(least_alpha=40)
    mesh = shaded_soup(*case, cutoff=100)
    colours = expected(mesh, *case)
    assert 0.2 < colours[..., 3].sum() / expected(shaded_soup(*case), *case)[..., 3].sum() < 0.8
    assert mismatches(drawn(mesh), colours) < 0.006


def test_blended_faces_match_the_twin_when_it_draws_the_farthest_first():
    case = mapped(least_alpha=40, color=(1, 1, 1, 0.9))
    mesh = shaded_soup(*case, cutoff=255, blend=True)
    (patch,), clip = mesh.patches, np.insert(mesh.positions, 3, 1, 1) @ CAMERA.matrix.T
    order = np.argsort((clip[:, 2] / clip[:, 3])[patch.faces].mean(1))
    ordered = mesh._replace(patches=[patch._replace(faces=patch.faces[order], cutoff=1)])
    pixels = drawn(mesh).astype(float)
    pixels[..., :3] *= pixels[..., 3:] / 255
    assert mismatches(pixels, expected(ordered, *case, blend=True), 4) < 0.003


def test_the_order_of_plain_and_shaded_meshes_and_of_shading_them_does_not_matter(monkeypatch):
    shaded, plain = shaded_soup(*mapped()), soup(4, random_image(8))
    other = shaded._replace(positions=-shaded.positions)
    pixels = drawn(shaded, plain, other)
    assert all(mismatches(pixels, drawn(alone)) > 0.05 for alone in (shaded, plain, other))
    np.testing.assert_array_equal(drawn(other, shaded, plain), pixels)
    monkeypatch.setattr(canvas, "_MOST_WAITING_VERTICES", 1)
    np.testing.assert_array_equal(drawn(plain, other, shaded), pixels)


@settings(max_examples=60)
@given(arrays(np.float32, (6, 22), elements=st.floats(width=32) | st.floats(-1, 1, width=32)), st.booleans())
def test_any_numbers_are_safe_and_give_the_same_picture_twice(numbers, usable):
    mesh = shaded_soup(*mapped(samplers=SAMPLERS))
    positions = mesh.positions[:6] if usable else numbers[:, :3]
    values = positions, numbers[:, 3:6], numbers[:, 6:10], numbers[:, 10:14]
    uvs = tuple(frozen(numbers[:, 12 + 2 * n :][:, :2], np.float32) for n in range(5))
    mesh = mesh._replace(
        positions=positions,
        patches=[mesh.patches[0]._replace(faces=np.arange(6).reshape(2, 3))],
        varyings=Varyings(*(frozen(each, np.float32) for each in values), uvs),
    )
    np.testing.assert_array_equal(drawn(mesh), drawn(mesh))

import numpy as np
import pytest

from sprue.assets.transforms import normal_matrices, normalised, rotation
from sprue.core.arrays import frozen
from sprue.kernels import raster_normals
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.renderer import paint
from sprue.rendering.cpu.studio import studio_for
from sprue.rendering.lights import EVEN_WHITE
from tests.kernels import raster_twin as twin
from tests.kernels.soups import SIZE, mismatches, soup
from tests.kernels.test_raster_pbr import mapped, shaded_soup

CAMERA = Camera(*SIZE, (28, 25), 22, rotation(0, 20) @ rotation(1, 30), pitch=20)
SOUPS = {
    "plain": lambda: soup(1, None, cull=False),
    "physical": lambda: shaded_soup(*mapped(())),
    "masked": lambda: shaded_soup(*mapped(()), cutoff=1),
    "unlit": lambda: shaded_soup(*mapped((), unlit=True)),
}


def bytes_of(words):
    return words[..., None].view(np.uint8)


def test_palettes_and_lengths_match_numpy():
    palette = np.random.default_rng(0).normal(size=(50, 4, 4)).astype(np.float32)
    palette[0] = 0
    raster_normals.normal_palette(frozen(palette, np.float32), out := np.empty_like(palette))
    np.testing.assert_allclose(out[:, :3, :3], normal_matrices(palette.astype(float)), atol=1e-6)
    assert (
        raster_normals.mirrors(frozen(palette, np.float32)) == (np.linalg.det(palette[:, :3, :3]) < 0)
    ).all()
    raster_normals.normalise(vectors := palette[:, 0, :3].copy())
    np.testing.assert_allclose(vectors, normalised(palette[:, 0, :3]), atol=1e-6)


@pytest.mark.parametrize("name", SOUPS)
def test_the_normals_of_samples_match_the_twin(name):
    mesh = SOUPS[name]()

    def shader(face, weights, area):
        normals = weights @ mesh.normals[face] * -np.sign(area)
        return np.insert((normals if name == "plain" else normalised(normals)) / 2 + 0.5, 3, 1, 1)

    expected = twin.draw(mesh, shader, CAMERA.matrix, SIZE)[0]
    expected[..., 3] = (expected[..., 3] > 0) * (
        raster_normals.UNLIT if name == "unlit" else raster_normals.LIT
    )
    facings = paint([mesh], CAMERA, EVEN_WHITE, 1, studio_for(CAMERA), normals=True).samples()[2]
    assert 0.1 < (facings > 0).mean() < 0.9 and mismatches(bytes_of(facings), expected, 1) < 0.002


@pytest.mark.parametrize(("alpha", "expected"), [(0.4, (0, 0, 1)), (0.6, (1, 0, 0))])
def test_glass_that_is_more_than_half_clear_leaves_the_normal_behind_it(alpha, expected):
    def wall(z, normal, alpha, **patch):
        mesh = soup(0, None, count=1, cull=False, **patch)
        positions = np.array([[-9, -9, z], [9, -9, z], [0, 9, z]])
        return mesh._replace(
            positions=positions, normals=np.tile(normal, (3, 1)), colors=np.full((3, 4), alpha)
        )

    camera = Camera(2, 2, (1, 1), 1)
    walls = wall(0, (0, 0, 1), 1), wall(1, (1, 0, 0), alpha, blend=True, cutoff=255)
    normals = paint(walls, camera, EVEN_WHITE, 2, normals=True).normals(camera.turn)
    assert np.abs(bytes_of(normals)[..., :3] / 127.5 - 1 - expected).max() < 0.01


@pytest.mark.parametrize("side", [1, 2, 3])
def test_a_pixels_normal_is_the_mean_of_its_samples_in_eye_space(side):
    random = np.random.default_rng(side)
    samples = random.integers(0, 256, (9, side, 11, side, 4), np.uint8) | np.uint8([0, 0, 0, 1])
    samples[random.random(samples.shape[:4]) < 0.7] = 0
    total = ((samples[..., :3] - 127.5) * (samples[..., 3:] > 0)).sum((1, 3)) @ CAMERA.turn.T
    total[..., 2] = total[..., 2].clip(1e-3)
    words, pixels = samples.view(np.uint32).reshape(9 * side, 11 * side), np.empty((9, 11), np.uint32)
    raster_normals.resolve_normals(words, CAMERA.turn, pixels)
    np.testing.assert_allclose(
        bytes_of(pixels), np.insert(normalised(total) * 127.5 + 127.5, 3, 255, 2), atol=0.51
    )

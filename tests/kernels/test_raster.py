import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sprue.core.arrays import frozen
from sprue.rendering.cpu.canvas import Canvas
from sprue.rendering.cpu.meshes import Mesh, Patch
from sprue.rendering.cpu.mipmaps import mipmaps_of
from sprue.rendering.cpu.textures import filtering_of
from tests.kernels import raster_twin as twin
from tests.kernels.soups import PERSPECTIVE, SAMPLERS, SIZE, mismatches, random_image, soup

LIGHTS = frozen([[0, 0.6, 0.8, 0.1, 0.9, 0.7, 0.5], [0, 0, 0, 1, 0.2, 0.3, 0.4]], np.float32)
WHITE = frozen([[0, 0, 0, 1, 1, 1, 1]], np.float32)


def flat(positions, faces, alpha=1.0):
    count = len(positions)
    colors = np.tile([1, 1, 1, alpha], (count, 1))
    return Mesh(positions, np.zeros((count, 3)), np.zeros((count, 2)), colors, [Patch(faces, cull=False)])


def drawn(mesh, matrix=PERSPECTIVE, lights=LIGHTS, size=SIZE, samples=1, blend=False):
    canvas = Canvas(*size, samples)
    (canvas.blend if blend else canvas.draw)(canvas.transform(mesh, matrix, lights), mesh.patches[0])
    return canvas


def expected(mesh, image, sampler=twin.SMOOTH, blend=False):
    return twin.draw(mesh, twin.plain(mesh, image, LIGHTS, sampler), PERSPECTIVE, SIZE, blend)


@pytest.mark.parametrize("cull", [True, False])
@pytest.mark.parametrize("side", [0, 1, 8, 128])
def test_solid_faces_match_the_twin(side, cull):
    image = random_image(side) if side else None
    mesh = soup(side, image, cull=cull)
    colours, nearness = expected(mesh, image)
    canvas = drawn(mesh)
    assert 0.1 < np.isfinite(nearness).mean() < 0.9
    np.testing.assert_allclose(canvas.nearness(), nearness, atol=1e-4)
    np.testing.assert_allclose(canvas.pixels(), colours, atol=2.5)


@pytest.mark.parametrize("side", [4, 64])
@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: " ".join(sampler))
def test_wraps_and_filters_match_the_twin(sampler, side):
    image = random_image(side)
    mesh = soup(side, image, cull=False, filtering=filtering_of(sampler))
    pixels, smooth = drawn(mesh).pixels(), expected(mesh, image)[0]
    assert mismatches(pixels, expected(mesh, image, sampler)[0]) < 0.002 < 0.02 < mismatches(pixels, smooth)


def test_masked_faces_match_the_twin():
    image = random_image(8, least_alpha=40)
    mesh = soup(5, image, cull=False, cutoff=100)
    colours, _ = expected(mesh, image)
    whole, _ = expected(soup(5, image, cull=False), image)
    assert 0.2 < colours[..., 3].sum() / whole[..., 3].sum() < 0.8
    assert mismatches(drawn(mesh).pixels(), colours) < 0.002  # alphas on the cutoff itself


def test_blended_faces_match_the_twin_when_it_draws_the_farthest_first():
    image = random_image(8, least_alpha=40)
    mesh = soup(6, image, cull=False)
    z, faces = mesh.positions[:, 2], mesh.patches[0].faces
    ordered = mesh._replace(
        patches=[Patch(faces[np.argsort((z / (1 - 0.3 * z))[faces].mean(1))], cull=False)]
    )
    colours, nearness = expected(ordered, image, blend=True)
    canvas = drawn(mesh, blend=True)
    pixels = canvas.pixels()
    np.testing.assert_allclose(pixels[..., 3], colours[..., 3], atol=2.5)
    np.testing.assert_allclose(pixels[..., :3] * (pixels[..., 3:] / 255), colours[..., :3], atol=3)
    np.testing.assert_allclose(canvas.nearness(), nearness, atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_mesh_covers_each_sample_exactly_once(seed):
    # Corners on sample centres put many samples exactly on edges.
    grid = np.dstack(np.meshgrid(np.arange(-14, 85, 7), np.arange(-14, 85, 7), [0])).reshape(15, 15, 3) + 0.5
    positions = (grid + np.random.default_rng(seed).integers(-1, 2, grid.shape)).reshape(-1, 3)
    first = (np.arange(14)[:, None] * 15 + np.arange(14)).reshape(-1, 1)
    faces = np.add(first, [0, 1, 16, 0, 16, 15]).reshape(-1, 3)
    canvas = drawn(flat(positions, faces, alpha=0.4), np.eye(4), WHITE, blend=True)
    assert (canvas.pixels()[..., 3] == 102).all()


def test_a_face_larger_than_the_queue_is_drawn_whole():
    mesh = flat(np.array([[-1e6, -1, 0], [1e6, -1, 0], [0, 1e6, 0]]), np.array([[0, 1, 2]]))
    assert (drawn(mesh, np.eye(4), WHITE, (1500, 3)).pixels() == 255).all()


@pytest.mark.parametrize("samples", [2, 3, 16])
def test_pixels_are_the_mean_of_their_samples(samples):
    mesh = soup(samples, None, count=10)
    matrix = np.diag([0.2, 0.2, 1, 1]) @ PERSPECTIVE
    fine = drawn(mesh, np.diag([samples, samples, 1, 1]) @ matrix, size=(12 * samples, 9 * samples))
    canvas = drawn(mesh, matrix, size=(12, 9), samples=samples)
    mean = fine.pixels().reshape(9, samples, 12, samples, 4).mean((1, 3))
    expected = np.dstack([mean[..., :3] * 255 / np.maximum(mean[..., 3:], 1e-9), mean[..., 3]])
    np.testing.assert_allclose(canvas.pixels(), expected, atol=0.51)
    assert (canvas.nearness() == fine.nearness().reshape(9, samples, 12, samples).max((1, 3))).all()


@pytest.mark.parametrize("corner", [(np.nan, 0, 0), (0, np.inf, 0), (3e38, 0, 0), (0, 0, 4), (0, 0, 1 / 0.3)])
def test_a_face_with_an_unusable_corner_is_left_out(corner):
    good = flat(np.array([[-1, -1, 0], [1, -1, 0], [0, 1, 0], corner]), np.array([[0, 1, 2]]))
    both = good._replace(patches=[Patch(np.array([[0, 1, 3], [3, 2, 1], [0, 1, 2]]), cull=False)])
    assert drawn(good).pixels().any() and (drawn(both).pixels() == drawn(good).pixels()).all()


@settings(max_examples=150)
@given(arrays(np.float32, (3, 12), elements=st.floats(width=32) | st.floats(-2, 2, width=32)), st.booleans())
def test_any_numbers_are_safe_and_give_the_same_picture_twice(numbers, blend):
    image = random_image(4, least_alpha=0)
    patch = Patch(np.array([[0, 1, 2]]), mipmaps_of(image), cull=False)
    mesh = Mesh(*np.split(numbers, [3, 6, 8], axis=1), [patch])
    assert (drawn(mesh, blend=blend).pixels() == drawn(mesh, blend=blend).pixels()).all()

import numpy as np
import pytest

from sprue.core.arrays import frozen
from sprue.kernels import raster_ramps, raster_thin, raster_votes
from sprue.kernels.raster_normals import FLAT, UNLIT
from tests.kernels import pixel_art_twin as twin

HEIGHT, WIDTH = 14, 17
LIGHTNESS = np.array([0, 0.1, 0.18, 0.37, 0.7, 0.9])
DISTANCES = frozen(np.abs(LIGHTNESS[:, None] - LIGHTNESS), np.float32)
WEIGHTS = frozen([0, 39, 35, 27, 19, 16], np.int32)


def strokes(seed, shift=0.0):
    """The swatches, nearness and normals of samples under ellipses of every width."""
    random, (y, x) = np.random.default_rng(seed), np.indices((4 * HEIGHT, 4 * WIDTH))
    swatches, nearness, facings = (
        np.zeros(y.shape, np.uint8),
        np.zeros(y.shape, np.float32),
        np.zeros((*y.shape, 4), np.uint8),
    )
    for width in np.geomspace(18, 0.6, 24):
        place = (x + shift + 1j * y - complex(*random.uniform(8, 56, 2))) * np.exp(1j * random.uniform(0, 7))
        inside = np.hypot(place.real / 22, place.imag / width) < 1
        swatches[inside], nearness[inside] = (
            random.integers(1, 6),
            (random.uniform(0, 7) + place.real / 9)[inside],
        )
        facings[inside] = *random.integers(0, 256, 2), 230, UNLIT if random.random() < 0.1 else 255
    return swatches, nearness, facings


def voted(samples, votes):
    swatches, nearness, facings = samples
    raster_thin.find_thin(swatches, nearness, 1.0, DISTANCES, picks := np.empty((HEIGHT, WIDTH, 2), np.int32))
    view = frozen(np.eye(3), np.float32)
    raster_votes.vote(swatches, nearness, facings.view(np.uint32)[..., 0], picks, WEIGHTS, view, 1.0, votes)
    return picks


def test_labels_match_the_twin():
    random = np.random.default_rng(0)
    pixels, table = (
        random.integers(0, 256, (40, 50, 4), np.uint8),
        frozen(random.integers(1, 99, 64**3), np.uint8),
    )
    pixels[:20, :, 3] = 255
    raster_votes.label(pixels.view(np.uint32)[..., 0], table, swatches := np.empty((40, 50), np.uint8))
    assert (swatches == twin.label(pixels, table)).all()


@pytest.mark.parametrize("seed", range(4))
def test_picks_and_votes_match_the_twin_over_some_frames(seed):
    votes = np.zeros((HEIGHT, WIDTH), raster_votes.VOTE)
    for shift in (0, 0.6, 2.5):
        samples, before = strokes(seed, shift), votes.copy()
        picks = voted(samples, votes)
        assert (picks == twin.find_thin(*samples[:2], DISTANCES)).all() and (picks >= 0).sum() > 20
        expected = twin.vote(*samples, picks, WEIGHTS, before)
        for field in votes.dtype.names:
            np.testing.assert_allclose(votes[field], expected[field], atol=1e-4, err_msg=field)
        assert 0 < (votes["samples"] == before["samples"]).all(2).mean() < 1


@pytest.mark.parametrize("seed", range(4))
def test_steps_colours_and_orphans_match_the_twin(seed):
    voted(strokes(seed), votes := np.zeros((HEIGHT, WIDTH), raster_votes.VOTE))
    light, steps = np.float32([-0.48, 0.6, 0.64]), np.full(votes.shape, raster_ramps.BASE, np.uint8)
    raster_ramps.choose_steps(votes, light, steps)
    assert (steps == twin.choose_steps(votes, light))[1:-1, 1:-1].all() and len(np.unique(steps)) > 2
    ramps, drawn = (
        frozen(np.arange(24).reshape(6, 4) * (LIGHTNESS[:, None] > 0), np.uint32),
        votes["swatch"] > 0,
    )
    pixels, normals, nearness = (np.empty(votes.shape, kind) for kind in (np.uint32, np.uint32, np.float32))
    raster_ramps.colour(votes, steps, ramps, pixels, normals, nearness)
    assert (pixels == ramps[votes["swatch"], steps]).all() and (normals[~drawn] == FLAT).all()
    assert (nearness == np.where(drawn, votes["nearness"], -np.inf)).all()
    assert (
        np.abs(normals[drawn, None].view(np.uint8)[:, :3] / 127.5 - 1 - votes["normal"][drawn]).max() < 0.004
    )
    expected = twin.remove_orphans(votes["swatch"], DISTANCES, pixels)
    assert (expected != pixels).any()
    raster_ramps.remove_orphans(votes, DISTANCES, pixels)
    assert (pixels == expected).all()

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue.assets import Channel, ChannelPath, Clip, Interpolation
from sprue.core import limits
from sprue.model.poses import sample_times, sampled_poses
from tests.pack.samples import body, random_asset, slide


def keyed(times, duration, interpolation=Interpolation.LINEAR):
    values = np.arange(len(times))[:, None] * [1.0, 0, 0]
    keys = Channel(1, ChannelPath.TRANSLATION, np.array(times, float), values, interpolation)
    return Clip.from_channels("c", duration, [keys])


def assert_as_exact_sampling(clip, rig, nearest):
    poses = np.concatenate([*sampled_poses(clip, rig, nearest=nearest)])
    np.testing.assert_allclose(poses, clip.pose(rig, sample_times(clip), nearest=nearest), 1e-6, 1e-6)


def test_samples_are_keys_midpoints_and_sixtieths():
    expected = [0, 0.005, 0.01, 0.04 / 3, 0.025, 0.08 / 3, 0.04]
    np.testing.assert_allclose(sample_times(keyed([0, 0.01, 0.04], 0.04)), expected)


def test_the_engine_counts_its_steps_from_a_float32_duration():
    clip = keyed([0, 0.4], 0.4)  # as a float32, that is a little over 24 sixtieths
    np.testing.assert_allclose(sample_times(clip, as_engine=True), sorted([0.2, *np.linspace(0, 0.4, 26)]))


def test_an_endless_clip_keeps_its_keys_and_has_fewer_steps():
    times = sample_times(keyed([0.3, 0.7, 0.9], 1e8))
    assert len(times) == limits.MEASURED_POSES.most
    assert np.isin([0, 0.3, 0.7, 0.9, 1e8], times).all()


def test_keys_past_the_limit_are_thinned_evenly(monkeypatch):
    monkeypatch.setattr(limits, "MEASURED_POSES", limits.MEASURED_POSES._replace(most=6))
    assert sample_times(keyed(range(11), 10)).tolist() == [0, 2, 4, 6, 8, 10]


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.booleans())
def test_every_kind_of_channel_is_posed_as_exact_sampling_has_it(seed, nearest):
    asset = random_asset(seed)
    assert_as_exact_sampling(asset.clips["clip0"], asset.skeleton, nearest)


@pytest.mark.parametrize("nearest", [False, True])
@pytest.mark.parametrize(
    "clip",
    [
        Clip.from_channels("no channels", 1, []),
        slide("several batches", 3, seconds=400),
        keyed([0.5], 1),
        keyed([0], 0),
        keyed([0.2, 0.2, 0.5, 0.5, 0.5, 0.8, 0.8], 1),
        keyed([0.2, 0.2, 0.5, 0.5, 0.5, 0.8, 0.8], 1, Interpolation.STEP),
    ],
)
def test_odd_clips_too(clip, nearest):
    assert_as_exact_sampling(clip, body().skeleton, nearest)
